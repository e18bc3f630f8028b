"""Pictures from files of text and links."""

import json
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from aligner.evaluation.scoring import read_gold
from aligner.pipeline.inputs import read_input
from aligner.view.picture import LinkedText, Picture, PictureStream, Reference, Texts
from bitext.errors import UserError
from bitext.formats.headings import Columns
from bitext.formats.link_files import format_of, not_a_record
from bitext.links import LinkFile, check_against, read_link_file
from bitext.text.lines import TextSource, check_one_stdin, name_of, read_lines

_RANGE = re.compile(r"\s*([0-9]{1,12})(?:\s*(-)\s*([0-9]{0,12}))?\s*")
_NO_END = 10**12


def read_pictures(
    links: TextSource,
    source: TextSource | None = None,
    target: TextSource | None = None,
    *,
    gold: TextSource | None = None,
    gold_base: int = 0,
    compare: TextSource | None = None,
    lines: str = "1-",
    encoding: str = "utf-8",
    columns: Columns | None = None,
) -> PictureStream:
    """Read text and links, and yield a picture of each pair.

    Args:
        links: Links in any format. The output of `align --format jsonl` needs no text beside it.
        source: The source's lines, or one file with both sides.
        target: The target's lines.
        gold: Links to judge these by. They may label only some of the pairs.
        gold_base: The number that the gold gives to the first token, 0 or 1.
        compare: A second system's links.
        lines: The pairs to show, counted from 1, such as `3,10-20,90-`.
        encoding: The encoding of the files.
        columns: The two columns, keys or languages to read from one file with both sides.
    """
    if gold is not None and compare is not None:
        raise UserError("give --gold or --compare, not both")
    check_one_stdin(links, source, target, gold, compare)
    ranges, name = _parse_ranges(lines), name_of(links, "the links")
    style, content = format_of(read_lines(links, encoding))
    if style != "jsonl" and source is None:
        raise UserError(f"{name} is not from `align --format jsonl`, so give SOURCE TARGET LINKS")
    file = None if style == "jsonl" else read_link_file(content, name=name)
    if source is None and columns:
        raise UserError("--columns is for one file that holds both sides")
    texts = None if source is None else read_input(source, target, encoding, columns=columns).texts
    reference = None
    if gold is not None:
        other, other_name = read_gold(gold, gold_base, encoding)
        reference = Reference(other, True, other_name)
    elif compare is not None:
        other_name = name_of(compare, "the second system")
        reference = Reference(read_link_file(compare, 0, encoding, other_name), False, other_name)
    if reference and texts:
        check_against(reference.file.possible, *texts, reference.name)
    if file and texts:
        linked = _linked_text(file, texts, name, ranges, reference)
        return PictureStream(map(linked.picture, linked.rows.tolist()), texts[0].__len__, linked)
    records = _Records(content)
    pictures = (picture.beside(reference) for picture in _of_records(records, texts, name, ranges))
    return PictureStream(pictures, records.count)


class _Records(Iterator[tuple[int, str]]):
    """The lines of a JSON Lines file that are not blank, each with its number in the file."""

    def __init__(self, content: Iterator[str]) -> None:
        self._numbered = (item for item in enumerate(content, 1) if item[1].strip())
        self.read = 0

    def __next__(self) -> tuple[int, str]:
        record = next(self._numbered)
        self.read += 1
        return record

    def count(self) -> int:
        """Read to the end, and count them all."""
        deque(self, maxlen=0)
        return self.read


def _parse_ranges(lines: str) -> list[range]:
    ranges = []
    for part in lines.split(","):
        if match := _RANGE.fullmatch(part):
            last = int(match[3] or _NO_END) if match[2] else int(match[1])
            ranges.append(range(int(match[1]), last + 1))
        if not match or not ranges[-1] or 0 in ranges[-1]:
            raise UserError(f"--lines takes numbers from 1, as in 3 or 1-20,35,90-, not '{part}'")
    return ranges


def _check_reach(ranges: Sequence[range], count: int) -> None:
    first = max(lines.start for lines in ranges)
    if first > max(count, 1):
        raise UserError(f"there is no line {first}: the text has {count}")


def _linked_text(
    file: LinkFile, texts: Texts, name: str, ranges: Sequence[range], reference: Reference | None
) -> LinkedText:
    count = len(texts[0])
    check_against(file.possible, *texts, name)
    if len(file.possible) < count and not file.numbered:
        wanted = max(min(lines.stop - 1, count) for lines in ranges)
        if wanted > len(file.possible):
            raise UserError(
                f"{name} has {len(file.possible)} lines but the text has {count}. "
                "If it covers only the first lines, choose those with --lines"
            )
    _check_reach(ranges, count)
    is_chosen = np.zeros(count, bool)
    for lines in ranges:
        is_chosen[lines.start - 1 : lines.stop - 1] = True
    whole = replace(file, sure=file.sure.resized(count), possible=file.possible.resized(count))
    return LinkedText(texts, whole, np.flatnonzero(is_chosen), reference)


def _of_records(
    records: _Records, texts: Texts | None, name: str, ranges: Sequence[range]
) -> Iterator[Picture]:
    end = max(lines.stop for lines in ranges)
    for number, record in records:
        if (line := records.read) == end:
            return
        if not any(line in lines for lines in ranges):
            continue
        try:
            picture = Picture.of_record(line, json.loads(record))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise not_a_record(name, number) from None
        tokens = [picture.source.tokens, picture.target.tokens]
        if texts and (line > len(texts[0]) or [t.tokens(line - 1) for t in texts] != tokens):
            raise UserError.at(name, number, "its words are not those of the text. Give it alone")
        yield picture
    _check_reach(ranges, records.read)

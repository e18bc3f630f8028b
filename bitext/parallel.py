"""The one reader of sentence pairs: from two files, one that holds both sides, or folders."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, starmap
from pathlib import Path

from bitext.errors import UserError
from bitext.formats import folders
from bitext.formats.folder_pairs import open_folder, without_notes
from bitext.formats.given_pairs import open_given
from bitext.formats.headings import Columns, languages_named
from bitext.formats.input_files import InputFile, OpenedPairs, PairBlock
from bitext.formats.opening import open_file
from bitext.formats.two_files import two_files
from bitext.text.lines import (
    PathLike,
    TextSource,
    as_list,
    check_one_stdin,
    from_system,
)
from bitext.text.utf8_lines import Utf8Lines, as_utf8
from bitext.text.vocabulary import TokenizedText

_LINES_TO_TOKENIZE = 2_048


@dataclass(frozen=True)
class Bitext:
    """Two texts that match line by line."""

    source: TokenizedText
    target: TokenizedText

    def __len__(self) -> int:
        return len(self.source)


def read_bitext(
    source: TextSource,
    target: TextSource | None = None,
    encoding: str = "utf-8",
    columns: Columns | None = None,
) -> Bitext:
    """Read and check all pairs, and split them into tokens. The arguments are `read_pairs`'s."""
    blocks = list(read_utf8_pair_blocks(source, target, encoding, columns, _LINES_TO_TOKENIZE))
    sides = (b"".join(block[side].text for block in blocks) for side in (0, 1))
    return Bitext(*map(TokenizedText.from_utf8, sides))


def read_pairs(
    source: TextSource,
    target: TextSource | None = None,
    encoding: str = "utf-8",
    columns: Columns | None = None,
) -> Iterator[tuple[str, str]]:
    """Yield one pair for every line, blank ones included, or for every row, object or unit.

    Args:
        source: With `target`, the source's lines: a file, a folder of files, or any iterable of
            lines or of lists of tokens. Alone, it holds both sides: lines with `|||` or a tab,
            CSV, TSV, JSON, TMX, XLIFF, PO, a workbook, a folder of these, or an iterable of
            `(source, target)` or of dictionaries.
        target: The target's lines, which match the source's one by one.
        encoding: The encoding of files that state none.
        columns: The two headings, column numbers, keys or languages to take from `source`.
    """
    return chain.from_iterable(starmap(zip, read_pair_blocks(source, target, encoding, columns)))


def read_pair_blocks(
    source: TextSource,
    target: TextSource | None = None,
    encoding: str = "utf-8",
    columns: Columns | None = None,
) -> Iterator[PairBlock]:
    """The pairs of `read_pairs` as they arrive, as (source lines, target lines), never empty."""
    if columns is not None:
        names = [from_system(str(name)) for name in as_list(columns, "columns")]
        if len(names) != 2:
            raise UserError("--columns takes two names: the source's and the target's")
        if target is not None:
            raise UserError("--columns is for one file that holds both sides")
        columns = names[0], names[1]
    if target is None:
        return chain.from_iterable(_open(each, encoding, columns).blocks for each in [source])
    check_one_stdin(source, target)
    if folders.is_folder(source) and folders.is_folder(target):
        matches = folders.matched_files(source, target)  # type: ignore[arg-type]
        return chain.from_iterable(two_files(*match, encoding) for match in matches)
    return two_files(source, target, encoding)


def read_utf8_pair_blocks(
    source: TextSource,
    target: TextSource | None = None,
    encoding: str = "utf-8",
    columns: Columns | None = None,
    least_lines: int = 1,
) -> Iterator[tuple[Utf8Lines, Utf8Lines]]:
    """The pairs of `read_pair_blocks` as UTF-8. Two plain files are read many times faster so.

    A block waits for `least_lines` from a pipe or a generator, since each has a fixed cost.
    """
    blocks = _gathered(read_pair_blocks(source, target, encoding, columns), least_lines)
    return ((left, right) for left, right in as_utf8(blocks, (source, target), encoding))


def language_codes(
    source: PathLike,
    target: PathLike | None = None,
    encoding: str = "utf-8",
    columns: Columns | None = None,
) -> Columns | None:
    """The two languages, if a file states them, or `columns` or the files' names do.

    The arguments are `read_pairs`'s.
    """
    if target is not None:
        return languages_named(*(folders.language_in_name(path) for path in (source, target)))
    stated = None
    if Path(source).is_file() or folders.is_folder(source):  # A pipe can't be read twice.
        with without_notes(logging.ERROR):  # It will be read again, and reported on then.
            stated = _open(source, encoding, columns).languages
    return stated or (languages_named(*columns) if columns else None)


def _gathered(blocks: Iterator[PairBlock], least_lines: int) -> Iterator[PairBlock]:
    sources: list[str] = []
    targets: list[str] = []
    for left, right in blocks:
        sources += left
        targets += right
        if len(sources) >= least_lines:
            yield sources, targets
            sources, targets = [], []
    if sources:
        yield sources, targets


def _open(source: TextSource, encoding: str, columns: Columns | None) -> OpenedPairs:
    """Open anything that holds both sides."""
    if not isinstance(source, str | os.PathLike):
        return open_given(source, columns)
    if folders.is_folder(source):
        return open_folder(source, encoding, columns)
    return open_file(InputFile(source, encoding), columns)

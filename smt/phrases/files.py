"""Moses' phrase table and reordering table as text."""

from array import array
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.text import PathLike, TextSource, name_of, read_lines, split_tokens
from bitext.vocabulary import TextBuilder, bounds_of
from smt.hashing import find_keys
from smt.mosesfiles.columns import Block, Column, join_columns, write_blocks
from smt.phrases.table import NO_REORDERING, PAIR, Pairs, PhraseTable, PhraseText

_Columns = list[Column | str]
_MAX_WORDS = 1000


def write_phrase_table(table: PhraseTable, path: PathLike, threads: int | None = None) -> None:
    phrases = _phrase_columns(table.text)
    width = int(table.pairs["target_length"].max())
    offsets = np.ndindex(int(table.pairs["source_length"].max()), width)
    labels = Column.of_strings(f"{source}-{target} " for source, target in offsets)

    def columns(rows: slice) -> _Columns:
        bounds, sources, targets = table.text.links(table.pairs[rows])
        links = join_columns([labels.take(sources * width + targets)])
        edges = np.append(0, links.ends)[bounds]
        row = [*phrases(table.pairs[rows]), *_number_columns(table.scores[rows]), "||| "]
        row += [Column(links.text, edges[:-1], edges[1:]), "||| "]
        if table.counts is not None:
            row += _number_columns(table.counts[rows], digits=9)
        return [*row, "||| |||\n"]

    write_blocks(path, [Block(0, len(table), columns)], threads)


def write_reordering_table(table: PhraseTable, path: PathLike, threads: int | None = None) -> None:
    phrases = _phrase_columns(table.text)
    scores = join_columns([*_number_columns(table.reordering)[:-1], "\n"])

    def columns(rows: slice) -> _Columns:
        return [*phrases(table.pairs[rows]), scores.take(table.pairs["reordering"][rows])]

    write_blocks(path, [Block(0, len(table), columns)], threads)


def _number_columns(numbers: NDArray[np.number], digits: int = 6) -> _Columns:
    return [part for column in numbers.T for part in (Column.of_numbers(column, digits), " ")]


def _phrase_columns(text: PhraseText) -> Callable[[Pairs], _Columns]:
    source, target = (
        join_columns([Column.of_strings(f"{word} " for word in words).take(ids)])
        for words, ids in ((text.source_words, text.source), (text.target_words, text.target))
    )
    return lambda pairs: [
        source.runs(pairs["source_start"], pairs["source_length"]),
        "||| ",
        target.runs(pairs["target_start"], pairs["target_length"]),
        "||| ",
    ]


def read_tables(
    phrase_table: TextSource, score_count: int, reordering_table: TextSource | None = None
) -> PhraseTable:
    """Read a phrase table and its reordering table, each in any order."""
    name = name_of(phrase_table, "the phrase table")
    sources, targets = TextBuilder(), TextBuilder()
    scores, identities, offsets, link_counts = array("f"), array("q"), array("i"), array("i")
    parse_links = cache(_parse_links)
    for number, fields in _rows(phrase_table, name):
        source, target = split_tokens(fields[0]), split_tokens(fields[1])
        try:
            scores.extend(_parse_scores(fields[2], score_count))
            links = parse_links("".join(fields[3:4]), len(source), len(target))
        except ValueError as error:
            raise UserError.at(name, number, str(error)) from None
        sources.add(source)
        targets.add(target)
        identities.append(_identity(fields))
        offsets.extend(links)
        link_counts.append(len(links) // 2)
    if not identities:
        raise UserError(f"{name} has no phrase pairs")

    source_text, target_text = sources.build(), targets.build()
    pairs = np.zeros(len(identities), PAIR)
    for side, bounds in (("source", source_text.bounds), ("target", target_text.bounds)):
        pairs[f"{side}_start"], pairs[f"{side}_length"] = bounds[:-1], np.diff(bounds)
    owners = pairs["target_start"].repeat(np.asarray(link_counts)) + np.asarray(offsets)[::2]
    text = PhraseText(
        source_text.types,
        target_text.types,
        source_text.ids,
        target_text.ids,
        bounds_of(np.bincount(owners, minlength=len(target_text.ids))),
        pairs["source_start"].repeat(np.asarray(link_counts)) + np.asarray(offsets)[1::2],
    )
    pairs["reordering"], reordering = _read_reordering(
        reordering_table or [], np.asarray(identities)
    )
    return PhraseTable.indexed(text, pairs, np.asarray(scores).reshape(-1, score_count), reordering)


def _read_reordering(
    source: TextSource, wanted: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Each wanted pair's row, and the distinct rows."""
    name = name_of(source, "the reordering table")
    distinct, row_of = [[1.0] * 6], dict[str, int]()
    identities, rows = array("q"), array("q")
    for number, fields in _rows(source, name):
        if fields[2] not in row_of:
            row_of[fields[2]] = len(distinct)
            try:
                distinct.append(_parse_scores(fields[2], 6))
            except ValueError as error:
                raise UserError.at(name, number, str(error)) from None
        identities.append(_identity(fields))
        rows.append(row_of[fields[2]])
    order = np.argsort(identities, kind="stable")
    places = find_keys(np.asarray(identities)[order], wanted)
    return np.append(np.asarray(rows)[order], NO_REORDERING)[places], np.array(distinct, np.float32)


def _rows(source: TextSource, name: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(read_lines(source), 1):
        fields = line.split("|||", 4)
        if len(fields) >= 3:
            yield number, fields
        elif line.strip():
            raise UserError.at(name, number, "expected 'source ||| target ||| scores'")


def _identity(fields: list[str]) -> int:
    """Matches the rows of the two files. It means nothing outside this process."""
    return hash((fields[0].strip(" \t"), fields[1].strip(" \t")))


def _parse_scores(field: str, count: int) -> list[float]:
    try:
        scores = list(map(float, field.split()))
    except ValueError:
        scores = []
    if len(scores) != count or min(scores) < 0 or not sum(scores) < 1e38:
        raise ValueError(f"expected {count} probabilities, not '{field.strip()[:80]}'")
    return scores


def _parse_links(field: str, source_length: int, target_length: int) -> list[int]:
    """Target offset, source offset, target offset and so on, sorted."""
    if not 0 < source_length <= _MAX_WORDS or target_length > _MAX_WORDS:
        raise ValueError(f"a source phrase needs a word, and no phrase may have over {_MAX_WORDS}")
    links = []
    for link in field.split():
        source, _, target = link.partition("-")
        if not (source.isdecimal() and target.isdecimal()):
            raise ValueError(f"'{link[:40]}' is not a link such as 0-1")
        if int(source) >= source_length or int(target) >= target_length:
            raise ValueError(f"the link {link} lies outside its phrases")
        links.append((int(target), int(source)))
    return [offset for link in sorted(links) for offset in link]

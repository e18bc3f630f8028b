"""Files with a token on each line: CoNLL columns and CoNLL-U."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.analysis.words import renumber
from aligner.projection.pairing import Place
from aligner.projection.schemes import OUTSIDE, detect_scheme
from aligner.projection.sentences import Flags, Ints, TokenizedSentence, per_token, token_lists
from aligner.projection.spool import SpooledLines
from bitext.errors import UserError
from bitext.text.lines import split_tokens
from bitext.text.vocabulary import TokenizedText, bounds_of, lengths_of, number_strings
from bitext.text.word_array import number_spans

DOCUMENT_START = "-DOCSTART-"
CONLLU_COLUMNS = {"lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "deprel": 7}

Column = int | str
"""A column's index from 0, or a key of CoNLL-U's MISC."""

_MISC, _CONLLU_WIDTH = 9, 10
_EMPTY_NODE = "0.1"  # Valid CoNLL-U needs a row even in a sentence with no words.
_SAMPLE_LINES = 20_000
_CHARACTERS_IN_A_BATCH = 2_000_000
_COMMENT = re.compile(r"#(?: ?[\w.:\[\] -]+ =(?: .*)?| new(?:doc|par)\b.*)")
_SENTENCE_COMMENT = re.compile(r"# *(?:text|sent_id) *=")
_QUOTED = re.compile(r'".+"')  # R and spreadsheets may quote every cell.
_NOT_A_WORD = re.compile(r"[0-9]+[-.][0-9]+")  # A multiword token or an empty node.
_TOKEN_HEADINGS = {"token", "tokens", "word", "words", "form"}
_LABEL_HEADINGS = {"label", "labels", "tag", "tags", "ner", "ner_tags", "pos", "upos"}


class _Line(IntEnum):
    """What a line looks like. Within a sentence, a comment or a heading is a row all the same."""

    ROW = 0
    BLANK = 1
    DOCUMENT = 2
    COMMENT = 3
    SENTENCE_COMMENT = 4
    HEADING = 5


class ColumnBatch(NamedTuple):
    """Blocks of lines, each a sentence with the comments before it and the blank line after it.

    Each distinct line is split only once: line n is `lines.types[lines.ids[n]]`, and has the cells
    `cells[lines.ids[n]]`. `lines.bounds` has the lines at which the blocks start.
    """

    first_line: int  # From 1.
    lines: TokenizedText
    cells: list[list[str]]
    rows: NDArray[np.intp]  # The lines that hold a word.
    places: NDArray[np.uint8]  # Each block's `Place`.
    starts_document: Flags

    @property
    def row_bounds(self) -> NDArray[np.int64]:
        """Where each block starts among the `rows`."""
        return self.rows.searchsorted(self.lines.bounds)

    def distinct_rows(self) -> tuple[list[list[str]], Ints]:
        """Return the cells of the distinct rows, and each row's index among them."""
        used, index = renumber(self.lines.ids[self.rows], len(self.cells))
        return [self.cells[line] for line in used.tolist()], index

    def column(self, column: Column) -> TokenizedText:
        """Take one column, with a line for each block."""
        rows, index = self.distinct_rows()
        if isinstance(column, int):
            types, ids = number_strings([cells[column] or "_" for cells in rows])
        else:
            types, ids = number_strings([_in_misc(cells[_MISC], column) for cells in rows])
        return TokenizedText(types, ids[index], self.row_bounds)

    def block_of(self, row: int) -> int:
        return int(self.row_bounds.searchsorted(row, "right")) - 1

    def line_of(self, row: int) -> int:
        """Return the number of a row's line in the file."""
        return self.first_line + int(self.rows[row])


class ColumnFile:
    """A file of columns. Its layout is judged from its start, and its lines are read as needed.

    Attributes:
        name: What messages call it.
        width: The number of columns.
        is_numbered: The first column numbers the words, and the second has the tokens.
    """

    def __init__(self, lines: SpooledLines, name: str) -> None:
        self.lines, self.name = lines, name
        sample = islice(filter(str.strip, lines), _SAMPLE_LINES)
        tabs = ["\t" in line.strip() for line in sample if not line.startswith("#")]
        self.separator = "\t" if 2 * sum(tabs) > len(tabs) else " "
        self.width, self.is_numbered = 0, False
        # The first batch is read again and again while the layout is worked out.
        self._start: ColumnBatch | None
        self._resume: _Progress | None
        self._start, self._resume = next(
            _split(lines.texts, self.separator, _Progress()), (None, None)
        )
        if self._start is not None and len(self._start.rows):
            rows, index = self._start.distinct_rows()
            widths = np.array(list(map(len, rows)))[index]
            self.width = int(widths[np.bincount(widths)[widths].argmax()])
            words = _without_other_nodes(self._start)
            misnumbered = np.diff(bounds_of(_is_misnumbered(words))[words.row_bounds]) > 0
            sentences = int(np.count_nonzero(lengths_of(words.row_bounds)))
            self.is_numbered = self.width > 1 and 2 * int(misnumbered.sum()) < sentences

    @property
    def is_conllu(self) -> bool:
        return self.is_numbered and self.width == _CONLLU_WIDTH

    @property
    def token_column(self) -> int:
        return int(self.is_numbered)

    def batches(self) -> Iterator[ColumnBatch]:
        """Yield batches that together hold every line, and refuse rows that do not fit."""
        if self._resume is not None:
            yield self._checked_start
            rest = _split(self.lines.texts, self.separator, self._resume)
            yield from (self._checked(batch) for batch, _ in rest)

    def column(self, column: Column) -> Iterator[TokenizedText]:
        """Yield one column of each batch."""
        return (batch.column(column) for batch in self.batches())

    def sentences(self, column: Column) -> Iterator[list[str]]:
        """Yield one column of each block, which is empty if the block has no words."""
        return chain.from_iterable(map(token_lists, self.column(column)))

    def find_column(self, wanted: int | str | None) -> Column:
        """Find a column by its number from 1 or its name. By default UPOS, or one with spans."""
        if self.width and self.width <= self.token_column + 1:
            cause = "expected a token and its label, with a tab or a space between them"
            raise UserError.at(self.name, self._checked_start.line_of(0), cause)
        tokens = set(
            chain.from_iterable(islice(filter(None, self.sentences(self.token_column)), 100))
        )
        labels = [token for token in tokens if token == OUTSIDE or token.startswith(("B-", "I-"))]
        if len(labels) > 1 and len(labels) == len(tokens):
            raise UserError(f"{self.name} has labels where tokens belong. Put the tokens first")
        if wanted is None:
            if self.is_conllu:
                return CONLLU_COLUMNS["upos"]
            columns = range(self.width - 1, self.token_column, -1)
            used = [n for n in columns if any(set(it.types) - {"_", "-"} for it in self.column(n))]
            with_spans = (n for n in used if detect_scheme(self.column(n)) != "tags")
            return used[0] if len(used) == 1 else next(with_spans, (used or [self.width - 1])[0])
        wanted = str(wanted)
        if wanted.isdecimal() and 1 <= int(wanted[:9]) <= self.width:
            return int(wanted) - 1
        if self.is_conllu and wanted.lower() in CONLLU_COLUMNS:
            return CONLLU_COLUMNS[wanted.lower()]
        if self.is_conllu and any(set(it.types) - {OUTSIDE} for it in self.column(wanted)):
            return wanted
        names = f", {', '.join(CONLLU_COLUMNS)} or a key of MISC" * self.is_conllu
        raise UserError(f"{self.name} has no column '{wanted}'. Choose 1 to {self.width}{names}")

    def with_labels(self, labels: Iterator[str], column: Column) -> Iterator[str]:
        """Yield the lines, with each word's label in CoNLL-U's `column` or in a new last one."""
        for batch in self.batches():
            is_row = np.zeros(len(batch.lines.ids), bool)
            is_row[batch.rows] = True
            for number, has_word in zip(batch.lines.ids.tolist(), is_row.tolist(), strict=True):
                if not has_word:
                    line = batch.lines.types[number]
                    yield f"{line}{self.separator}O" if line.startswith(DOCUMENT_START) else line
                elif self.is_conllu:
                    yield _conllu_row(batch.cells[number], column, next(labels))
                else:
                    yield self.separator.join([*batch.cells[number], next(labels)])

    @cached_property
    def _checked_start(self) -> ColumnBatch:
        assert self._start is not None
        return self._checked(self._start)

    def _checked(self, batch: ColumnBatch) -> ColumnBatch:
        if self.is_numbered:
            batch = _without_other_nodes(batch)
        width, token, faults = self.width, self.token_column, []
        rows, index = batch.distinct_rows()
        is_bad = np.array([len(cells) != width or not cells[token] for cells in rows], bool)
        for row in np.flatnonzero(is_bad[index])[:1]:
            found = size if (size := len(rows[index[row]])) != width else "no token"
            cause = (
                f"expected {width} columns, but found {found}. Give each token a line of its own"
            )
            faults.append((batch.block_of(row), batch.line_of(row), cause))
        for row in np.flatnonzero(_is_misnumbered(batch))[:1] if self.is_numbered else ():
            cause = "this sentence's words are not numbered 1, 2, 3. Is a blank line missing?"
            block = batch.block_of(row)
            faults.append((block, batch.line_of(batch.row_bounds[block]), cause))
        if faults:
            raise UserError.at(self.name, *min(faults, key=lambda fault: fault[0])[1:])
        places = batch.places.copy()
        places[(places == Place.SENTENCE) & (lengths_of(batch.row_bounds) == 0)] = (
            Place.EMPTY_SENTENCE
        )
        if self.is_conllu:  # It has comments for an empty sentence, so a bare blank line is none.
            places[places == Place.GAP] = Place.SPACING
        return batch._replace(places=places)


def new_conllu_rows(
    sentence: TokenizedSentence, labels: Sequence[str], column: Column
) -> Iterator[str]:
    """Yield a row for each token of a sentence, with its label in `column`."""
    if not sentence.tokens:
        yield "\t".join([_EMPTY_NODE, *"_" * (_CONLLU_WIDTH - 1)])
    starts = set(sentence.starts)
    for n, (token, label) in enumerate(zip(sentence.tokens, labels, strict=True)):
        misc = "SpaceAfter=No" if sentence.end(n) in starts else "_"
        yield _conllu_row([str(n + 1), token, *"_" * (_CONLLU_WIDTH - 3), misc], column, label)


class _Progress(NamedTuple):
    """Where the splitting of a file stands after a batch."""

    texts_read: int = 0
    rest: str = ""  # The lines of the block that is still open.
    first_line: int = 1
    has_begun: bool = False  # Whether there has been a row.
    starts_document: bool = False


def _split(
    texts: Iterable[str], separator: str, progress: _Progress
) -> Iterator[tuple[ColumnBatch, _Progress]]:
    held, size = [progress.rest], 0
    for number, text in enumerate(
        islice(texts, progress.texts_read, None), progress.texts_read + 1
    ):
        held.append(text)
        size += len(text)
        # A block that goes on and on is read again only when it has doubled.
        if size >= max(_CHARACTERS_IN_A_BATCH, len(progress.rest)):
            batch, progress = _batch("".join(held), separator, progress, is_last=False)
            held, size, progress = [progress.rest], 0, progress._replace(texts_read=number)
            if len(batch.places):
                yield batch, progress
    if any(held):
        batch, progress = _batch("".join(held), separator, progress, is_last=True)
        yield batch, progress._replace(texts_read=sys.maxsize)


def _batch(
    text: str, separator: str, before: _Progress, is_last: bool
) -> tuple[ColumnBatch, _Progress]:
    """Find the blocks of whole lines. Only the lines that are no plain rows are visited."""
    utf8 = np.frombuffer(bytearray(text, "utf-8", "surrogatepass"), np.uint8)
    line_ends = np.flatnonzero(utf8 == ord("\n"))
    distinct, ids = number_spans(utf8, np.append(0, line_ends[:-1] + 1), line_ends)
    types = distinct.strings
    cells = [_cells(line, separator) for line in types]
    kinds = np.array(list(map(_kind, types, cells, repeat(separator))), np.uint8)[ids]
    is_row, unusual = kinds == _Line.ROW, np.flatnonzero(kinds)
    visits = list(zip(unusual.tolist(), kinds[unusual].tolist(), strict=True))
    visits += [(len(ids), _Line.BLANK)] * is_last  # The end of the file closes a block too.
    ends, places, documents = [0], [], []
    has_begun, starts_document = at_last_end = before.has_begun, before.starts_document
    place, last = Place.GAP, -1
    for line, kind in visits:
        if line > last + 1:
            place, has_begun = Place.SENTENCE, True
        last, has_rows = line, place is Place.SENTENCE
        if kind == _Line.BLANK or (kind == _Line.DOCUMENT and has_rows):
            ends.append(min(line + (kind == _Line.BLANK), len(ids)))
            places.append(place)
            documents.append(starts_document and place < Place.GAP)
            place, starts_document = Place.GAP, starts_document and not documents[-1]
            at_last_end = has_begun, starts_document
        elif has_rows or (kind == _Line.HEADING and has_begun):
            is_row[line], place = True, Place.SENTENCE
        if kind != _Line.BLANK and not is_row[line]:
            starts_document |= kind == _Line.DOCUMENT
            is_empty = kind == _Line.SENTENCE_COMMENT or place is Place.EMPTY_SENTENCE
            place = Place.EMPTY_SENTENCE if is_empty else Place.SPACING
    if len(ends) > 1 and ends[-1] == ends[-2]:
        del ends[-1], places[-1], documents[-1]
    end = ends[-1]
    batch = ColumnBatch(
        before.first_line,
        TokenizedText(types, ids[:end], np.array(ends)),
        cells,
        np.flatnonzero(is_row[:end]),
        np.array(places, np.uint8),
        np.array(documents, bool),
    )
    rest = "".join(f"{types[line]}\n" for line in ids[end:].tolist())
    return batch, _Progress(0, rest, before.first_line + end, *at_last_end)


def _cells(line: str, separator: str) -> list[str]:
    if separator == "\t" and "\t" in line:
        cells = line.rstrip(" \t").split("\t")
        cells = [cell.strip(" ") for cell in cells] if " " in line else cells
    else:
        cells = split_tokens(line)
    if line[:1] == '"' and len(cells) > 1 and all(map(_QUOTED.fullmatch, cells)):
        return [cell[1:-1].replace('""', '"') for cell in cells]
    return cells


def _kind(line: str, cells: list[str], separator: str) -> int:
    if not line.strip():
        return _Line.BLANK
    if cells[0] == DOCUMENT_START:
        return _Line.DOCUMENT
    # `#` and `#tag` are also tokens.
    if line[0] == "#" and (
        "\t" not in line.rstrip() if separator == "\t" else _COMMENT.fullmatch(line)
    ):
        return _Line.SENTENCE_COMMENT if _SENTENCE_COMMENT.match(line) else _Line.COMMENT
    if cells[0].lower() in _TOKEN_HEADINGS and cells[-1].lower() in _LABEL_HEADINGS:
        return _Line.HEADING
    return _Line.ROW


def _without_other_nodes(batch: ColumnBatch) -> ColumnBatch:
    """Leave out of the rows the multiword tokens and empty nodes."""
    firsts = batch.column(0)
    return batch._replace(rows=batch.rows[~per_token(firsts, _is_other_node, bool)])


def _is_other_node(number: str) -> bool:
    return number[:1].isdigit() and _NOT_A_WORD.fullmatch(number) is not None


def _is_misnumbered(batch: ColumnBatch) -> Flags:
    """Tell for each row whether its first cell is not its place in its sentence, from 1."""
    firsts, bounds = batch.column(0), batch.row_bounds
    places = np.arange(1, len(batch.rows) + 1) - bounds[:-1].repeat(lengths_of(bounds))
    numbers = {str(place): place for place in range(1, places.max(initial=0) + 1)}
    return per_token(firsts, lambda cell: numbers.get(cell, 0), np.int64) != places


def _in_misc(misc: str, key: str) -> str:
    entries = (entry.partition("=") for entry in misc.split("|"))
    return next((v for name, _, v in entries if v and name.lower() == key.lower()), OUTSIDE)


def _conllu_row(cells: list[str], column: Column, label: str) -> str:
    if isinstance(column, int):
        return "\t".join([*cells[:column], label, *cells[column + 1 :]])
    replaced = column.lower(), "_"
    entries = [e for e in cells[_MISC].split("|") if e.partition("=")[0].lower() not in replaced]
    entries += [f"{column}={label}"] * (label not in (OUTSIDE, "_"))
    return "\t".join([*cells[:_MISC], "|".join(entries) or "_"])

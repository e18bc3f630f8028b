"""Cutting a file of columns into lines, cells and sentences."""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.projection.pairing import Place
from aligner.projection.sentences import Flags
from aligner.projection.splicing import IS_SPACE, Ints, words_at
from bitext.kernels.compiling import kernel
from bitext.text.code_points import LINE_FEED, Codes, encode
from bitext.text.lines import split_tokens
from bitext.text.vocabulary import TokenizedText

DOCUMENT_START = "-DOCSTART-"

Offsets = NDArray[np.int64]

_CHARACTERS_IN_A_BATCH = 2_000_000
_COMMENT = re.compile(r"#(?: ?[\w.:\[\] -]+ =(?: .*)?| new(?:doc|par)\b.*)")
_SENTENCE_COMMENT = re.compile(r"# *(?:text|sent_id) *=")
_QUOTED = re.compile(r'".+"')  # R and spreadsheets may quote every cell.
_OPENS_WITH_QUOTE = re.compile(r'\n"[^\n]+"[ \t]+"[^\n]*')
_TOKEN_HEADINGS = {"token", "tokens", "word", "words", "form"}
_LABEL_HEADINGS = {"label", "labels", "tag", "tags", "ner", "ner_tags", "pos", "upos"}
_SPACE, _TAB = b" \t"

# What a line looks like. Within a sentence, a comment is a row all the same.
_ROW, _BLANK, _DOCUMENT, _NOTE, _SENTENCE_NOTE = range(5)
_SENTENCE, _EMPTY_SENTENCE, _GAP, _SPACING = map(int, Place)


class Cells(NamedTuple):
    """Line n has the cells `bounds[n]:bounds[n + 1]`. Cell c is `codes[start[c]:end[c]]`."""

    codes: Codes
    line_starts: Offsets  # With the end of the last line after them.
    bounds: Offsets
    start: Offsets
    end: Offsets


class ColumnBatch(NamedTuple):
    """Blocks of lines, each a sentence with the comments before it and the blank line after it."""

    first_line: int  # From 1.
    cells: Cells
    blocks: Offsets  # The lines at which they start, and at which the last ends.
    rows: NDArray[np.intp]  # The lines that hold a word.
    document_lines: NDArray[np.intp]
    places: NDArray[np.uint8]  # Each block's `Place`.
    starts_document: Flags

    @property
    def row_bounds(self) -> Offsets:
        """Where each block starts among the `rows`."""
        return self.rows.searchsorted(self.blocks)

    @property
    def widths(self) -> Offsets:
        """The number of cells in each row."""
        return self.cells.bounds[self.rows + 1] - self.cells.bounds[self.rows]

    def extent(self, column: int) -> tuple[Ints, Ints]:
        """Return where each row's cell starts and ends. A short row gives its last cell."""
        cell = self.cells.bounds[self.rows] + np.minimum(column, self.widths - 1)
        return self.cells.start[cell], self.cells.end[cell]

    def column(self, column: int) -> TokenizedText:
        """Take one column, with a line for each block. An empty cell reads as `_`."""
        types, ids = words_at(self.cells.codes, *self.extent(column)).numbered()
        empty = np.flatnonzero(types.lengths == 0)
        return TokenizedText(types.replaced(empty, ["_"] * len(empty)), ids, self.row_bounds)

    def block_of(self, row: int) -> int:
        return int(self.row_bounds.searchsorted(row, "right")) - 1

    def line_of(self, row: int) -> int:
        """Return the number of a row's line in the file."""
        return self.first_line + int(self.rows[row])


class SplitState(NamedTuple):
    """Where the splitting of a file stands after a batch."""

    texts_read: int = 0
    rest: str = ""  # The lines of the block that is still open.
    first_line: int = 1
    has_begun: bool = False  # Whether there has been a row.
    starts_document: bool = False


def split_batches(
    texts: Iterable[str], separator: str, state: SplitState
) -> Iterator[tuple[ColumnBatch, SplitState]]:
    """Yield the batches that follow `state`. Each of the file's `texts` is some whole lines."""
    held, size = [state.rest], 0
    unread = islice(texts, state.texts_read, None)
    for number, text in enumerate(unread, state.texts_read + 1):
        held.append(_OPENS_WITH_QUOTE.sub(lambda it: _unquoted(it[0], separator), f"\n{text}")[1:])
        size += len(text)
        # A block that goes on and on is read again only when it has doubled.
        if size >= max(_CHARACTERS_IN_A_BATCH, len(state.rest)):
            batch, state = _batch("".join(held), separator, state, is_last=False)
            held, size, state = [state.rest], 0, state._replace(texts_read=number)
            if len(batch.places):
                yield batch, state
    if any(held):
        batch, state = _batch("".join(held), separator, state, is_last=True)
        yield batch, state._replace(texts_read=sys.maxsize)


def _unquoted(line: str, separator: str) -> str:
    """The line has its line feed before it."""
    has_tabs = separator == "\t" and "\t" in line
    cells = line.strip().split("\t") if has_tabs else split_tokens(line[1:])
    if not all(_QUOTED.fullmatch(cell.strip()) for cell in cells):
        return line
    return "\n" + separator.join(cell.strip()[1:-1].replace('""', '"') for cell in cells)


def _batch(
    text: str, separator: str, before: SplitState, is_last: bool
) -> tuple[ColumnBatch, SplitState]:
    """Find the blocks of whole lines. The end of the file closes a block too."""
    codes = encode(text)
    line_starts = np.append(0, np.flatnonzero(codes == LINE_FEED) + 1)
    edges = np.empty((2, np.count_nonzero(codes <= _SPACE)), np.int64)
    cells = Cells(codes, line_starts, np.zeros(len(line_starts), np.int64), *edges)
    _find_cells(cells, separator == "\t")
    kinds = _kinds(text, cells, separator, before.has_begun)
    kinds = np.append(kinds, np.uint8(_BLANK)) if is_last else kinds
    blocks, places = np.zeros(len(kinds) + 1, np.int64), np.empty(len(kinds), np.uint8)
    opens = np.empty(len(kinds), bool)
    count, starts_document = _find_blocks(kinds, before.starts_document, blocks, places, opens)
    blocks = blocks[: count + 1].clip(max=len(line_starts) - 1)
    if count and blocks[-1] == blocks[-2]:
        blocks, count = blocks[:-1], count - 1
    end = int(blocks[-1])
    rows, documents = (np.flatnonzero(kinds[:end] == kind) for kind in (_ROW, _DOCUMENT))
    cells = cells._replace(codes=codes[: line_starts[end]])
    first, has_begun = before.first_line, before.has_begun or len(rows) > 0
    return (
        ColumnBatch(first, cells, blocks, rows, documents, places[:count], opens[:count]),
        SplitState(0, text[line_starts[end] :], first + end, has_begun, starts_document),
    )


def _kinds(text: str, cells: Cells, separator: str, has_begun: bool) -> NDArray[np.uint8]:
    """Only the lines that may be no plain rows are read as strings."""
    starts = cells.line_starts
    initials = cells.codes[starts[:-1]]
    kinds = np.where(initials == LINE_FEED, _BLANK, _ROW).astype(np.uint8)
    may_differ = (initials == ord("#")) | (initials == ord("-")) | (IS_SPACE[initials] > 0)
    unusual = np.flatnonzero(may_differ & (kinds == _ROW))
    edges = zip(starts[unusual].tolist(), starts[unusual + 1].tolist(), strict=True)
    kinds[unusual] = [_kind(text[start : end - 1], separator) for start, end in edges]
    for line in () if has_begun else np.flatnonzero(kinds == _ROW):
        outer = cells.bounds[line], cells.bounds[line + 1] - 1
        first, last = (text[cells.start[cell] : cells.end[cell]].lower() for cell in outer)
        if first not in _TOKEN_HEADINGS or last not in _LABEL_HEADINGS:
            break
        kinds[line] = _NOTE
    return kinds


def _kind(line: str, separator: str) -> int:
    if line[0] != "#":
        words = line.split(maxsplit=1)
        return _BLANK if not words else _DOCUMENT if words[0] == DOCUMENT_START else _ROW
    # `#` and `#tag` are also tokens.
    if "\t" not in line.rstrip() if separator == "\t" else _COMMENT.fullmatch(line):
        return _SENTENCE_NOTE if _SENTENCE_COMMENT.match(line) else _NOTE
    return _ROW


@kernel
def _find_cells(cells: Cells, by_tabs: bool) -> None:
    """Cut each line at its tabs, or at any blanks if it has no tab or the file is not `by_tabs`."""
    codes, count = cells.codes, 0
    for line in range(len(cells.bounds) - 1):
        at, stop, has_tab = cells.line_starts[line], cells.line_starts[line + 1] - 1, False
        for code in codes[at:stop]:
            has_tab |= by_tabs and code == _TAB
        while at < stop and (codes[stop - 1] == _SPACE or codes[stop - 1] == _TAB):
            stop -= 1
        while at < stop:
            while codes[at] == _SPACE or (codes[at] == _TAB and not has_tab):
                at += 1
            cells.start[count] = end = at
            while at < stop and codes[at] != _TAB and (has_tab or codes[at] != _SPACE):
                at += 1
                end = end if codes[at - 1] == _SPACE else at
            cells.end[count], count, at = end, count + 1, at + 1
        cells.bounds[line + 1] = count


@kernel
def _find_blocks(
    kinds: NDArray[np.uint8],
    starts_document: bool,
    blocks: Offsets,
    places: NDArray[np.uint8],
    opens: Flags,
) -> tuple[int, bool]:
    """Return the number of blocks, and whether the next sentence after them opens a document.

    The comments within sentences become rows in `kinds`.
    """
    count, place, at_last_end = 0, _GAP, starts_document
    for line, kind in enumerate(kinds):
        if kind == _BLANK or (kind == _DOCUMENT and place == _SENTENCE):
            blocks[count + 1], places[count] = line + (kind == _BLANK), place
            opens[count] = starts_document and place < _GAP
            starts_document = at_last_end = starts_document and not opens[count]
            count, place = count + 1, _GAP
        if kind == _ROW or place == _SENTENCE:
            kinds[line], place = _ROW, _SENTENCE
        elif kind != _BLANK:
            starts_document |= kind == _DOCUMENT
            is_empty = kind == _SENTENCE_NOTE or place == _EMPTY_SENTENCE
            place = _EMPTY_SENTENCE if is_empty else _SPACING
    return count, at_last_end

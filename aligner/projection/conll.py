"""Files with a token on each line: CoNLL columns and CoNLL-U."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

import numpy as np

from aligner.projection.column_batches import ColumnBatch, SplitState, split_batches
from aligner.projection.pairing import Place
from aligner.projection.schemes import OUTSIDE, detect_scheme
from aligner.projection.sentences import Flags, TokenizedSentence, per_token
from aligner.projection.splicing import splice
from aligner.projection.spool import RereadableLines
from bitext.errors import UserError
from bitext.kernels.hashing import number_keys
from bitext.text.vocabulary import TokenizedText, expand_ranges, lengths_of, run_sums
from bitext.text.word_array import WordArray

CONLLU_COLUMNS = {"lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "deprel": 7}

Column = int | str
"""A column's index from 0, or a key of CoNLL-U's MISC."""

_MISC, _CONLLU_WIDTH = 9, 10
_EMPTY_NODE = "0.1"  # Valid CoNLL-U needs a row even in a sentence with no words.
_SAMPLE_LINES = 20_000
_NOT_A_WORD = re.compile(r"[0-9]+[-.][0-9]+")  # A multiword token or an empty node.


class ColumnFile:
    """A file of columns. Its layout is judged from its start, and its lines are read as needed.

    Attributes:
        name: What messages call it.
        width: The number of columns.
        is_numbered: The first column numbers the words, and the second has the tokens.
    """

    def __init__(self, lines: RereadableLines, name: str) -> None:
        self.lines, self.name = lines, name
        sample = islice(filter(str.strip, lines), _SAMPLE_LINES)
        tabs = ["\t" in line.strip() for line in sample if not line.startswith("#")]
        self.separator = "\t" if 2 * sum(tabs) > len(tabs) else " "
        self.width, self.is_numbered = 0, False
        # The first batch is read again and again while the layout is worked out.
        self._start = next(split_batches(lines.texts, self.separator, SplitState()), None)
        if self._start and len(widths := self._start[0].widths):
            self.width = int(widths[np.bincount(widths)[widths].argmax()])
            words = _without_other_nodes(self._start[0])
            misnumbered = run_sums(_is_misnumbered(words), words.row_bounds) > 0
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
        if self._start:
            yield self._checked_start
            rest = split_batches(self.lines.texts, self.separator, self._start[1])
            yield from (self._checked(batch) for batch, _ in rest)

    def column(self, column: Column) -> Iterator[TokenizedText]:
        """Yield one column of each batch."""
        return (column_of(batch, column) for batch in self.batches())

    def sentences(self, column: Column) -> Iterator[list[str]]:
        """Yield one column of each block, which is empty if the block has no words."""
        return chain.from_iterable(map(TokenizedText.token_lists, self.column(column)))

    def find_column(self, wanted: int | str | None) -> Column:
        """Find a column by its number from 1 or its name. By default UPOS, or one with spans."""
        if self.width and self.width <= self.token_column + 1:
            cause = "expected a token and its label, with a tab or a space between them"
            raise UserError.at(self.name, self._checked_start.line_of(0), cause)
        first_sentences = islice(filter(None, self.sentences(self.token_column)), 100)
        tokens = set(chain.from_iterable(first_sentences))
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

    def with_labels(self, all_labels: Iterator[TokenizedText], column: Column) -> Iterator[str]:
        """Yield the file in pieces, with each word's label in CoNLL-U's `column` or a new last one.

        `all_labels` has those of the words in order, in batches of any size.
        """
        numbers, waiting = dict[str, int](), np.empty(0, np.int32)
        for batch in self.batches():
            while len(waiting) < len(batch.rows):
                more = next(all_labels)
                added = per_token(more, lambda it: numbers.setdefault(it, len(numbers)), np.int32)
                waiting = np.append(waiting, added)
            own, waiting = np.split(waiting, [len(batch.rows)])
            labels = TokenizedText(list(numbers), own, batch.row_bounds)
            if not self.is_conllu:
                yield self._with_new_column(batch, labels)
                continue
            new, ids, index = labels.types, labels.ids, column
            if not isinstance(index, int):
                old, index = batch.column(_MISC), _MISC
                ids, first = number_keys(old.ids, labels.ids)
                pairs = (
                    old.type_array.take(old.ids[first]),
                    labels.type_array.take(labels.ids[first]),
                )
                new = [_set_in_misc(misc, str(column), to) for misc, to in zip(*pairs, strict=True)]
            yield splice(batch.cells.codes, *batch.extent(index), new, ids)

    def _with_new_column(self, batch: ColumnBatch, labels: TokenizedText) -> str:
        """Whatever parts two cells becomes one separator."""
        cells, gap = batch.cells, self.separator
        inserts = [*(gap + label for label in labels.types), gap + OUTSIDE, gap]
        firsts, lines = cells.bounds[batch.rows], np.append(batch.rows, batch.document_lines)
        inner = expand_ranges(firsts, batch.widths - 1)
        start = cells.end[np.append(cells.bounds[lines + 1] - 1, inner)]
        end = np.append(cells.line_starts[lines + 1] - 1, cells.start[inner + 1])
        which = np.full(len(start), len(inserts) - 1)
        which[: len(lines)] = len(inserts) - 2
        which[: len(batch.rows)] = labels.ids
        order = start.argsort(kind="stable")
        return splice(cells.codes, start[order], end[order], inserts, which[order])

    @cached_property
    def _checked_start(self) -> ColumnBatch:
        assert self._start is not None
        return self._checked(self._start[0])

    def _checked(self, batch: ColumnBatch) -> ColumnBatch:
        if self.is_numbered:
            batch = _without_other_nodes(batch)
        width, widths, faults = self.width, batch.widths, []
        lacks_token = np.equal(*batch.extent(self.token_column))
        for row in np.flatnonzero((widths != width) | lacks_token)[:1]:
            found = widths[row] if widths[row] != width else "no token"
            cause = f"expected {width} columns, but found {found}."
            cause += " Give each token a line of its own"
            faults.append((batch.block_of(row), batch.line_of(row), cause))
        for row in np.flatnonzero(_is_misnumbered(batch))[:1] if self.is_numbered else ():
            cause = "this sentence's words are not numbered 1, 2, 3. Is a blank line missing?"
            block = batch.block_of(row)
            faults.append((block, batch.line_of(batch.row_bounds[block]), cause))
        if faults:
            raise UserError.at(self.name, *min(faults, key=lambda fault: fault[0])[1:])
        places = batch.places.copy()
        has_no_words = lengths_of(batch.row_bounds) == 0
        places[(places == Place.SENTENCE) & has_no_words] = Place.EMPTY_SENTENCE
        if self.is_conllu:  # It has comments for an empty sentence, so a bare blank line is none.
            places[places == Place.GAP] = Place.SPACING
        return batch._replace(places=places)


def column_of(batch: ColumnBatch, column: Column) -> TokenizedText:
    """Take one column, or one key's values from MISC, with a line for each block."""
    if isinstance(column, int):
        return batch.column(column)
    misc = batch.column(_MISC)
    types, ids = WordArray.of([_in_misc(entries, column) for entries in misc.types]).numbered()
    return TokenizedText(types, ids[misc.ids], misc.bounds)


def new_conllu_rows(
    sentence: TokenizedSentence, labels: Sequence[str], column: Column
) -> Iterator[str]:
    """Yield a row for each token of a sentence, with its label in `column`."""
    if not sentence.tokens:
        yield "\t".join([_EMPTY_NODE, *"_" * (_CONLLU_WIDTH - 1)])
    starts = set(sentence.starts)
    for n, (token, label) in enumerate(zip(sentence.tokens, labels, strict=True)):
        misc = "SpaceAfter=No" if sentence.end(n) in starts else "_"
        cells = [str(n + 1), token, *"_" * (_CONLLU_WIDTH - 3), misc]
        if isinstance(column, int):
            cells[column] = label
        else:
            cells[_MISC] = _set_in_misc(misc, column, label)
        yield "\t".join(cells)


def _without_other_nodes(batch: ColumnBatch) -> ColumnBatch:
    """Leave out of the rows the multiword tokens and empty nodes."""
    return batch._replace(rows=batch.rows[~per_token(batch.column(0), _NOT_A_WORD.fullmatch, bool)])


def _is_misnumbered(batch: ColumnBatch) -> Flags:
    """Tell for each row whether its first cell is not its place in its sentence, from 1."""
    firsts, bounds = batch.column(0), batch.row_bounds
    places = np.arange(1, len(batch.rows) + 1) - bounds[:-1].repeat(lengths_of(bounds))
    numbers = {str(place): place for place in range(1, places.max(initial=0) + 1)}
    return per_token(firsts, lambda cell: numbers.get(cell, 0), np.int64) != places


def _in_misc(misc: str, key: str) -> str:
    entries = (entry.partition("=") for entry in misc.split("|"))
    return next((v for name, _, v in entries if v and name.lower() == key.lower()), OUTSIDE)


def _set_in_misc(misc: str, key: str, label: str) -> str:
    replaced = key.lower(), "_"
    entries = [it for it in misc.split("|") if it.partition("=")[0].lower() not in replaced]
    entries += [f"{key}={label}"] * (label not in (OUTSIDE, "_"))
    return "|".join(entries) or "_"

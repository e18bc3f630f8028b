"""The three kinds of source: labels in columns, spans in JSON records, and inline tags."""

import logging
import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, islice
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from aligner.analysis import UPOS
from aligner.projection import records, schemes
from aligner.projection.carrying import carry_characters, carry_spans, carry_tags
from aligner.projection.column_batches import ColumnBatch
from aligner.projection.conll import CONLLU_COLUMNS, Column, ColumnFile, column_of
from aligner.projection.cutting import cut_texts
from aligner.projection.elements import Elements, take_tags_off
from aligner.projection.linked import LinkedBatch
from aligner.projection.markup import put_tags_on
from aligner.projection.pairing import places_of_texts
from aligner.projection.record_files import RecordFile, is_json, json_lines
from aligner.projection.sentences import (
    Flags,
    SentenceBatch,
    SpanTable,
    per_token,
)
from aligner.projection.spool import RereadableLines
from bitext.errors import UserError
from bitext.languages import Language
from bitext.runtime.workers import Workers
from bitext.text.lines import split_tokens, suffix_of
from bitext.text.scanner import tags_of_lines
from bitext.text.vocabulary import TokenizedText, in_blocks

Item = TypeVar("Item")

NO_TAG = "_"

_log = logging.getLogger(__name__)

_CHARACTERS_IN_A_BATCH = 1_500_000
_LINE_WEIGHT = 30  # What a line costs besides its characters.
_SAMPLE_ROWS = 2_000
_SHARE_OF_REGULAR_ROWS = 0.9
_LINES_NAMED = 10


class Annotated(NamedTuple):
    """A batch of the source. Only the `Source` that read it can read its `annotations`."""

    places: bytes  # Each sentence's `Place`.
    texts: list[str]
    annotations: Any


class Carried(NamedTuple):
    """A batch of the target with its annotations.

    Attributes:
        annotations: A label for each token, or spans of characters.
        lines: Each sentence in the source's format, if that has a line for each.
        document_starts: The sentences that open a document.
    """

    sentences: SentenceBatch
    annotations: TokenizedText | SpanTable
    lines: Sequence[str] = ()
    document_starts: Sequence[int] = ()


class Source(Protocol):
    """A kind of annotated file. Several threads may `tokenize` and `carry` at once."""

    name: str
    scheme: str

    def read(self, workers: Workers) -> Iterator[Annotated]:
        """Yield the file's sentences in batches, and refuse bad ones."""

    def tokenize(
        self, batch: Annotated, chosen: Flags, language: Language
    ) -> tuple[SentenceBatch, Any]:
        """Return the `chosen` sentences and their annotations. Only empty ones are left out."""

    def carry(self, annotations: Any, batch: LinkedBatch) -> Carried:
        """Carry one batch's annotations to its translation."""

    def report(self) -> None:
        """Log what could not be carried."""


def open_source(
    lines: RereadableLines, name: str, target_lines: int, column: Column | None, scheme: str | None
) -> Source:
    """Tell the kind of a source from its content, unless the options tell it."""
    if scheme not in (None, *schemes.SCHEMES):
        raise UserError(f"unknown scheme '{scheme}'. Choose from {', '.join(schemes.SCHEMES)}")
    source: Source
    is_named_json = suffix_of(name) in (".json", ".jsonl") and any(map(str.strip, lines))
    if scheme != "markup" and (is_named_json or is_json(lines)):
        if scheme == "tags":
            raise UserError(f"{name} has spans, so --scheme cannot be tags")
        source = RecordSource(RecordFile(lines, name), scheme or "bio")
    elif scheme == "markup" or (not scheme and column is None and _is_markup(lines, target_lines)):
        source = MarkupSource(lines, name)
    else:
        return ColumnSource(ColumnFile(lines, name), column, scheme)
    if column is not None:
        raise UserError(f"{name} has no columns, so --column cannot be used")
    return source


def _is_markup(lines: RereadableLines, target_lines: int) -> bool:
    """Tokens in columns may be tags too, but their rows are regular and outnumber the sentences."""
    sample = list(islice(lines, _SAMPLE_ROWS))
    rows = [line for line in sample if line.strip() and not line.startswith("#")]
    widths = Counter(len(row.split("\t") if "\t" in row else split_tokens(row)) for row in rows)
    width, count = max(widths.items(), key=lambda item: item[1], default=(0, 0))
    if width > 1 and count >= _SHARE_OF_REGULAR_ROWS * len(rows):
        has_tabs = 2 * sum("\t" in row.strip() for row in rows) > len(rows)
        has_tag_for_label = bool(tags_of_lines([row.split()[-1] for row in rows]))
        if has_tabs or not (has_tag_for_label or len(lines) == target_lines == len(rows)):
            return False
    return any(map(tags_of_lines, in_blocks(lines)))


def _in_batches(items: Iterable[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + length(item) + _LINE_WEIGHT) >= _CHARACTERS_IN_A_BATCH:
            yield batch
            batch, size = [], 0
    yield from [batch] * bool(batch)


def _report_lost(counts: Sequence[tuple[int, int]]) -> None:
    """Each batch has its numbers of given and of carried spans."""
    total = sum(given for given, _ in counts)
    if lost := total - sum(carried for _, carried in counts):
        _log.info(f"{lost:,} of {total:,} spans have no linked word of their own, and are left out")


class _Columns(NamedTuple):
    tokens: TokenizedText
    labels: TokenizedText
    starts_document: Flags


class ColumnSource:
    """A label for each token, in CoNLL columns or CoNLL-U."""

    def __init__(self, table: ColumnFile, column: Column | None, scheme: str | None) -> None:
        self.table, self.name, self.column = table, table.name, table.find_column(column)
        shown = schemes.detect_scheme(table.column(self.column))
        self.scheme = scheme or shown
        # Bare classes are converted to the scheme that is asked for.
        self._read_as = "io" if shown == "io" and self.scheme != "tags" else self.scheme
        self._labels_seen: set[str] = set()
        self._span_counts: list[tuple[int, int]] = []

    @property
    def conllu_column(self) -> Column:
        """Where the labels go in a target of CoNLL-U. It is known once the source is read."""
        column = self.column
        if self.table.is_conllu and (isinstance(column, str) or column in CONLLU_COLUMNS.values()):
            return column
        if self.scheme != "tags":
            return "NER"
        return CONLLU_COLUMNS["upos" if self._labels_seen <= {*UPOS, NO_TAG} else "xpos"]

    def read(self, workers: Workers) -> Iterator[Annotated]:
        return workers.map("reading", self._annotated, self.table.batches())

    def _annotated(self, batch: ColumnBatch) -> Annotated:
        tokens, labels = batch.column(self.table.token_column), column_of(batch, self.column)
        self._labels_seen.update(labels.types)
        if self._read_as not in ("io", "tags"):
            for row in np.flatnonzero(~per_token(labels, schemes.fits_prefixes, bool)):
                label = labels.types[labels.ids[row]]
                cause = f"'{label[:40]}' is not a label such as B-PER or O. See --scheme"
                raise UserError.at(self.name, batch.line_of(int(row)), cause)
        columns = _Columns(tokens, labels, batch.starts_document)
        return Annotated(batch.places.tobytes(), tokens.spaced_lines(), columns)

    def tokenize(
        self, batch: Annotated, chosen: Flags, language: Language
    ) -> tuple[SentenceBatch, _Columns]:
        tokens, labels = (column.take(chosen.nonzero()[0]) for column in batch.annotations[:2])
        sentences = SentenceBatch.of_tokens(tokens, list(compress(batch.texts, chosen.tolist())))
        return sentences, _Columns(tokens, labels, batch.annotations.starts_document[chosen])

    def carry(self, annotations: _Columns, batch: LinkedBatch) -> Carried:
        if self.scheme == "tags":
            labels = carry_tags(annotations.labels, batch)
        else:
            given = schemes.spans_of(annotations.labels, self._read_as)
            spans = carry_spans(given, batch)
            self._span_counts.append((len(given.first), len(spans.first)))
            if self._read_as != self.scheme:
                spans = spans._replace(kinds=[f"-{kind}" for kind in spans.kinds])
            labels = schemes.labels_of(spans, batch.target.tokens.bounds, self.scheme)
        documents = np.flatnonzero(annotations.starts_document).tolist()
        return Carried(batch.target, labels, document_starts=documents)

    def report(self) -> None:
        _report_lost(self._span_counts)


class _Records(NamedTuple):
    """A batch of records. They are needed only at the end, so they stay pickled until then."""

    spans: SpanTable
    pickled: bytes  # Each record with its slots.
    may_be_stale: bool


class RecordSource:
    """Spans by character offsets, in JSON Lines or one JSON array."""

    def __init__(self, file: RecordFile, scheme: str) -> None:
        self.file, self.name, self.scheme = file, file.name, scheme
        self._span_counts: list[tuple[int, int]] = []

    def read(self, workers: Workers) -> Iterator[Annotated]:
        batches = _in_batches(self.file.numbered(), lambda numbered: len(numbered[1]))
        return map(self._annotated, batches)

    def _annotated(self, lines: list[tuple[int, str]]) -> Annotated:
        texts, parsed, spans = [], [], []
        for number, line in lines:
            record = self.file.parse(line, number)
            try:
                texts.append(text := records.text_of(record))
                parsed.append((record, slots := records.find_slots(record)))
                for slot in slots:
                    spans.append(records.span_in(slot, text))
            except records.BadRecord as fault:
                raise self.file.error(number, fault) from None
        starts, ends, labels = zip(*spans, strict=True) if spans else ((), (), ())
        holders = np.arange(len(texts)).repeat([len(slots) for _, slots in parsed])
        table = SpanTable(holders, np.array(starts, int), np.array(ends, int), list(labels))
        is_stale = records.may_have_stale_keys("".join(line for _, line in lines))
        annotations = _Records(table, pickle.dumps(parsed), is_stale)
        return Annotated(places_of_texts(texts), texts, annotations)

    def tokenize(
        self, batch: Annotated, chosen: Flags, language: Language
    ) -> tuple[SentenceBatch, _Records]:
        given, count = batch.annotations, int(chosen.sum())  # The others are all at the end.
        sentences = cut_texts(batch.texts[:count], language, for_columns=False)
        return sentences, given._replace(spans=given.spans.only(given.spans.line < count))

    def carry(self, annotations: _Records, batch: LinkedBatch) -> Carried:
        given, target = annotations.spans, batch.target
        parsed = pickle.loads(annotations.pickled)[: len(target)]
        # spaCy cuts the text of a bare [text, annotations] itself, and drops spans within words.
        may_cut_words = np.array([type(record) is dict for record, _ in parsed], bool)
        spans = carry_characters(given, batch, may_cut_words)
        is_kept = spans.start < spans.end
        edges = zip(spans.start.tolist(), spans.end.tolist(), strict=True)
        found, done = [it if it[0] < it[1] else None for it in edges], 0
        for line, (record, slots) in enumerate(parsed):
            own = found[done : (done := done + len(slots))]
            records.translate_record(record, slots, own, target, line)
            if annotations.may_be_stale:
                records.drop_stale(record)
        self._span_counts.append((len(is_kept), int(is_kept.sum())))
        return Carried(target, spans.only(is_kept), json_lines(record for record, _ in parsed))

    def report(self) -> None:
        if not any(given for given, _ in self._span_counts):
            _log.warning(f"{self.name} has no spans with a start and an end, so none are carried")
        _report_lost(self._span_counts)


class MarkupSource:
    """A sentence on each line, with inline tags."""

    scheme = "bio"

    def __init__(self, lines: RereadableLines, name: str) -> None:
        self._lines, self.name = lines, name
        self._doubtful_lines: list[int] = []

    def read(self, workers: Workers) -> Iterator[Annotated]:
        found = workers.map("reading", take_tags_off, _in_batches(self._lines, len))
        return (Annotated(places_of_texts(texts), texts, elements) for texts, elements in found)

    def tokenize(
        self, batch: Annotated, chosen: Flags, language: Language
    ) -> tuple[SentenceBatch, Elements]:
        count = int(chosen.sum())  # The others are all at the end.
        sentences = cut_texts(batch.texts[:count], language, for_columns=False)
        return sentences, batch.annotations.of_first(count)

    def carry(self, annotations: Elements, batch: LinkedBatch) -> Carried:
        lines, spans, doubtful = put_tags_on(annotations, batch)
        self._doubtful_lines.extend((batch.first_line + 1 + doubtful).tolist())
        return Carried(batch.target, spans, lines)

    def report(self) -> None:
        if lines := sorted(self._doubtful_lines):
            named, more = ", ".join(map(str, lines[:_LINES_NAMED])), len(lines) - _LINES_NAMED
            named += f" and {more:,} more" * (more > 0)
            _log.warning(f"some tags found no words to hold. Check these lines: {named}")

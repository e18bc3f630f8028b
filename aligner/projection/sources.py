"""The three kinds of source: labels in columns, spans in JSON records, and inline tags."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice
from typing import Any, NamedTuple, Protocol

import numpy as np

from aligner.analysis import UPOS
from aligner.projection import markup, records, schemes
from aligner.projection.carrying import UsualTags, carry_spans, carry_tags
from aligner.projection.clitics import own_start
from aligner.projection.conll import CONLLU_COLUMNS, Column, ColumnBatch, ColumnFile
from aligner.projection.linked import LinkedBatch, LinkedPair
from aligner.projection.pairing import Place
from aligner.projection.placing import Phrase, nest, place_phrases
from aligner.projection.records import CharacterSpan
from aligner.projection.sentences import (
    Flags,
    SentenceBatch,
    cut_texts,
    language_of,
    only_lines,
    per_token,
)
from aligner.projection.spool import SpooledLines
from bitext.errors import UserError
from bitext.languages import Language
from bitext.runtime.workers import Workers
from bitext.text.lines import split_tokens
from bitext.text.vocabulary import TokenizedText

NO_TAG = "_"

_log = logging.getLogger(__name__)

_CHARACTERS_IN_A_BATCH = 1_500_000
_TEXT_WEIGHT = 30  # What a text costs besides its characters.
_SAMPLE_ROWS = 2_000
_SHARE_OF_REGULAR_ROWS = 0.9


class Annotated(NamedTuple):
    """A batch of the source, with what its kind of file says about it."""

    places: bytes  # Each sentence's `Place`.
    sentences: SentenceBatch
    annotations: list[Any]  # Of each sentence. In columns, whether it starts a document.
    labels: TokenizedText | None = None

    def only(self, chosen: Flags) -> "Annotated":
        """Keep the sentences that have a flag."""
        if chosen.all():
            return self
        return Annotated(
            bytes(compress(self.places, chosen)),
            self.sentences.only(chosen),
            list(compress(self.annotations, chosen)),
            None if self.labels is None else only_lines(self.labels, chosen),
        )


class Carried(NamedTuple):
    """A batch of the target with its annotations, as token labels or as each sentence's spans."""

    sentences: SentenceBatch
    labels: TokenizedText | None = None
    spans: Sequence[list[CharacterSpan]] = ()
    lines: Sequence[
        str
    ] = ()  # As the source's format has them, if it has a line for each sentence.
    document_starts: Sequence[int] = ()


class Source(Protocol):
    """A kind of annotated file."""

    name: str
    scheme: str

    def read(self, workers: Workers) -> Iterator[Annotated]:
        """Yield the file's sentences in batches, and refuse bad ones."""

    def carry(self, source: Annotated, batch: LinkedBatch) -> Carried:
        """Carry one batch's annotations to its translation."""

    def report(self) -> None:
        """Log what could not be carried."""


def open_source(
    lines: SpooledLines, name: str, target_lines: int, column: Column | None, scheme: str | None
) -> Source:
    """Tell the kind of a source from its content, unless the options tell it."""
    if scheme not in (None, *schemes.SCHEMES):
        raise UserError(f"unknown scheme '{scheme}'. Choose from {', '.join(schemes.SCHEMES)}")
    source: Source
    if scheme != "markup" and records.is_json(lines):
        if scheme == "tags":
            raise UserError(f"{name} has spans, so --scheme cannot be tags")
        source = RecordSource(lines, name, scheme or "bio")
    elif scheme == "markup" or (not scheme and column is None and _is_markup(lines, target_lines)):
        source = MarkupSource(lines, name)
    else:
        return ColumnSource(ColumnFile(lines, name), column, scheme)
    if column is not None:
        raise UserError(f"{name} has no columns, so --column cannot be used")
    return source


def _is_markup(lines: SpooledLines, target_lines: int) -> bool:
    """Tokens in columns may be tags too, but their rows are regular and outnumber the sentences."""
    sample = list(islice(lines, _SAMPLE_ROWS))
    rows = [line for line in sample if line.strip() and not line.startswith("#")]
    widths = Counter(len(row.split("\t") if "\t" in row else split_tokens(row)) for row in rows)
    width, count = max(widths.items(), key=lambda item: item[1], default=(0, 0))
    if width > 1 and count >= _SHARE_OF_REGULAR_ROWS * len(rows):
        has_tabs = 2 * sum("\t" in row.strip() for row in rows) > len(rows)
        has_tag_for_label = any(markup.find_tags(row.split()[-1]) for row in rows)
        if has_tabs or not (has_tag_for_label or len(lines) == target_lines == len(rows)):
            return False
    return any(map(markup.find_tags, lines))


def _with_tokens(
    texts: Iterable[tuple[str, Any]], language: Language, workers: Workers
) -> Iterator[Annotated]:
    """Cut texts, each of which comes with its annotations."""

    def batches() -> Iterator[list[tuple[str, Any]]]:
        batch, size = [], 0
        for text in texts:
            batch.append(text)
            if (size := size + len(text[0]) + _TEXT_WEIGHT) >= _CHARACTERS_IN_A_BATCH:
                yield batch
                batch, size = [], 0
        yield from [batch] * bool(batch)

    def cut(batch: list[tuple[str, Any]]) -> Annotated:
        plain, annotations = map(list, zip(*batch, strict=True))
        sentences = cut_texts(plain, language, for_columns=False)
        return Annotated(bytes(map(place_of_text, plain)), sentences, annotations)

    return workers.map("reading", cut, batches())


def _report_lost(lost: int, total: int) -> None:
    if lost:
        _log.info(f"{lost:,} of {total:,} spans have no linked word of their own, and are left out")


class ColumnSource:
    """A label for each token, in CoNLL columns or CoNLL-U."""

    def __init__(self, table: ColumnFile, column: Column | None, scheme: str | None) -> None:
        self.table, self.name, self.column = table, table.name, table.find_column(column)
        shown = schemes.detect_scheme(table.column(self.column))
        self.scheme = scheme or shown
        # Bare classes are converted to the scheme that is asked for.
        self._read_as = "io" if shown == "io" and self.scheme != "tags" else self.scheme
        self.usual_tags = UsualTags()
        self._labels_seen: set[str] = set()
        self._lost = self._total = 0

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
        for batch in self.table.batches():
            labels = batch.column(self.column)
            self._labels_seen.update(labels.types)
            if self._read_as not in ("io", "tags"):
                self._check_prefixes(labels, batch)
            sentences = SentenceBatch.of_tokens(batch.column(self.table.token_column))
            yield Annotated(
                batch.places.tobytes(), sentences, batch.starts_document.tolist(), labels
            )

    def _check_prefixes(self, labels: TokenizedText, batch: ColumnBatch) -> None:
        for row in np.flatnonzero(~per_token(labels, schemes.fits_prefixes, bool)):
            label = labels.types[labels.ids[row]]
            cause = f"'{label[:40]}' is not a label such as B-PER or O. See --scheme"
            raise UserError.at(self.name, batch.line_of(int(row)), cause)

    def carry(self, source: Annotated, batch: LinkedBatch) -> Carried:
        assert source.labels is not None
        if self.scheme == "tags":
            labels = carry_tags(source.labels, batch)
            self.usual_tags.count(batch.target.tokens, labels, batch.languages[1])
        else:
            given = schemes.spans_of(source.labels, self._read_as)
            spans = carry_spans(given, batch)
            self._lost += len(given.first) - len(spans.first)
            self._total += len(given.first)
            if self._read_as != self.scheme:
                spans = spans._replace(kinds=[f"-{kind}" for kind in spans.kinds])
            labels = schemes.labels_of(spans, batch.target.tokens.bounds, self.scheme)
        return Carried(
            batch.target, labels, document_starts=np.flatnonzero(source.annotations).tolist()
        )

    def report(self) -> None:
        _report_lost(self._lost, self._total)


class RecordSource:
    """Spans by character offsets, in JSON Lines or one JSON array."""

    def __init__(self, lines: SpooledLines, name: str, scheme: str) -> None:
        self._lines, self.name, self.scheme = lines, name, scheme
        self.is_one_array = records.is_one_array(lines)
        self._lost = self._total = 0

    def read(self, workers: Workers) -> Iterator[Annotated]:
        found = records.read_records(self._lines, self.name)
        language = language_of((records.text_of(it, at) for at, it in found), len(self._lines))
        return _with_tokens(self._annotated_texts(), language, workers)

    def _annotated_texts(self) -> Iterator[tuple[str, Any]]:
        for where, record in records.read_records(self._lines, self.name):
            text = records.text_of(record, where)
            yield text, (record, records.spans_in(record, text, where))

    def carry(self, source: Annotated, batch: LinkedBatch) -> Carried:
        carried = list(map(self._carry_record, source.annotations, batch.pairs()))
        return Carried(
            batch.target, None, [spans for spans, _ in carried], [it for _, it in carried]
        )

    def _carry_record(
        self, annotations: tuple[Any, list[CharacterSpan]], pair: LinkedPair
    ) -> tuple[list[CharacterSpan], str]:
        (record, given), target = annotations, pair.target
        phrases = [Phrase(*pair.source.tokens_within(start, end)) for start, end, _ in given]
        for outermost in nest(phrase for phrase in phrases if phrase.first < phrase.end):
            place_phrases(outermost, pair, keep_unlinked=False)
        # spaCy cuts the text of a bare [text, annotations] itself, and drops spans within words.
        may_cut_words = isinstance(record, dict)
        starts = {p: own_start(p, pair) * may_cut_words for p in phrases if p.place}
        for holder in sorted(starts, key=lambda phrase: (phrase.first, -phrase.end)):
            for child in holder.children:
                if holder.place and child.place and child.place[0] == holder.place[0]:
                    starts[child] = max(starts[child], starts[holder])
        spans = [
            CharacterSpan(target.starts[p.place[0]] + starts[p], target.end(p.place[1] - 1), label)
            if p.place
            else None
            for p, (_, _, label) in zip(phrases, given, strict=True)
        ]
        self._lost, self._total = self._lost + spans.count(None), self._total + len(spans)
        line = records.json_line(records.translate_record(record, target, spans))
        return list(filter(None, spans)), line

    def report(self) -> None:
        if not self._total:
            _log.warning(f"{self.name} has no spans with a start and an end, so none are carried")
        _report_lost(self._lost, self._total)


class MarkupSource:
    """A sentence on each line, with inline tags."""

    scheme = "bio"

    def __init__(self, lines: SpooledLines, name: str) -> None:
        self._lines, self.name = lines, name
        self._lines_done = 0
        self._doubtful_lines: list[int] = []

    def read(self, workers: Workers) -> Iterator[Annotated]:
        language = language_of(self._lines, len(self._lines))
        return _with_tokens(map(markup.take_tags_off, self._lines), language, workers)

    def carry(self, source: Annotated, batch: LinkedBatch) -> Carried:
        marked = list(map(markup.put_tags_on, source.annotations, batch.pairs()))
        numbered = enumerate(marked, self._lines_done + 1)
        self._doubtful_lines += [number for number, each in numbered if each.emptied]
        self._lines_done += len(marked)
        return Carried(batch.target, None, [it.spans for it in marked], [it.line for it in marked])

    def report(self) -> None:
        if lines := self._doubtful_lines:
            named = ", ".join(map(str, lines[:10])) + f" and {len(lines) - 10:,} more" * (
                len(lines) > 10
            )
            _log.warning(f"some tags found no words to hold. Check these lines: {named}")


def place_of_text(text: str) -> Place:
    """Tell whether running text is an empty sentence."""
    return Place.SENTENCE if text.strip() else Place.EMPTY_SENTENCE

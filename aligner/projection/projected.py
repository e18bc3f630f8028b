"""The result of a projection, and the formats in which it is written."""

import logging
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, count, pairwise

import numpy as np

from aligner.projection import records, schemes
from aligner.projection.carrying import UsualTags
from aligner.projection.column_batches import DOCUMENT_START
from aligner.projection.conll import new_conllu_rows
from aligner.projection.record_files import json_lines
from aligner.projection.sentences import CharacterSpan, SentenceBatch, SpanTable, per_token
from aligner.projection.sources import (
    NO_TAG,
    Carried,
    ColumnSource,
    MarkupSource,
    RecordSource,
    Source,
)
from aligner.projection.spool import SpooledItems
from aligner.projection.targets import Target
from bitext.errors import UserError
from bitext.formats.registry import output_format
from bitext.languages import Language
from bitext.storage.output import write_lines
from bitext.text.code_points import decode
from bitext.text.lines import PathLike
from bitext.text.vocabulary import TokenizedText, number_strings
from bitext.text.word_array import WordArray

TOOLS = ("spacy", "doccano", "label-studio")
STYLES = ("columns", "conllu", *TOOLS, "markup")
SUFFIX_FORMATS = ("text", "tsv", "conllu", "jsonl", "json", "html", "xml", "markdown")
"""The formats whose suffixes an output may have, if it is in a style that suits them."""
_TAB = ord("\t")
_STYLES_OF_SUFFIX = {"tsv": ("columns",), "conllu": ("conllu",), "json": TOOLS, "jsonl": TOOLS}

_log = logging.getLogger(__name__)


class Projected:
    """The translation with its annotations. A long one stays on disk until a list is asked for."""

    def __init__(
        self,
        batches: Iterable[Carried],
        source: Source,
        target: Target,
        language: Language,
        fill: bool,
    ) -> None:
        self._source, self._table, self._size = source, target.table, int(target.chosen.sum())
        usual = UsualTags(language)
        self._usual = usual if fill and source.scheme == "tags" else None

        def counted(batch: Carried) -> Carried:
            if source.scheme == "tags" and isinstance(batch.annotations, TokenizedText):
                usual.count(batch.sentences.tokens, batch.annotations)
            return batch

        self._batches = SpooledItems(map(counted, batches), target.texts.blocks.temp_dir)
        source.report()
        if missing := usual.count_untagged(fill):
            _log.info(f"{missing:,} of {usual.tokens:,} tokens have no link, and get {NO_TAG}")

    @cached_property
    def texts(self) -> list[str]:
        """Each sentence's plain text."""
        return [text for batch in self._batches for text in batch.sentences.texts]

    @cached_property
    def tokens(self) -> list[list[str]]:
        """Each sentence's tokens."""
        return [it for batch in self._batches for it in batch.sentences.tokens.token_lists()]

    @cached_property
    def labels(self) -> list[list[str]]:
        """A label for each token. Of spans that overlap, the first and longest gives it."""
        return [it for batch in self._batches for it in self._labels_of(batch).token_lists()]

    @cached_property
    def spans(self) -> list[list[CharacterSpan]]:
        """Each sentence's spans, as (start, end, label) in the characters of its text."""
        return [spans for batch in self._batches for spans in self._spans_of(batch)]

    def lines(self, style: str | None = None) -> Iterator[str]:
        """Yield the lines of the output.

        Args:
            style: One of `columns`, `conllu`, `spacy`, `doccano`, `label-studio` and `markup`. By
                default the output has the source's form, or the target's if both are in columns.
        """
        return chain.from_iterable(text.split("\n") for text in self._as_plain_file(style))

    def write(self, path: PathLike | None, style: str | None = None) -> None:
        """Write the output, in a form that suits the file's suffix.

        Args:
            path: The file, or None for standard output.
            style: As for `lines`.
        """
        named = output_format(path, SUFFIX_FORMATS)
        if named == "text":
            write_lines(path, self._as_plain_file(style))
            return
        suitable = _STYLES_OF_SUFFIX.get(named, ("markup",))
        if style not in (None, *suitable):
            raise UserError(
                f"cannot write {path}: its name says {named}, but --format says {style}"
            )
        own_form_suits = isinstance(self._source, RecordSource) and suitable == TOOLS
        own_form_suits |= isinstance(self._source, ColumnSource) and named == "tsv"
        lines = self._lines(style or (None if own_form_suits else suitable[0]))
        write_lines(path, _as_array(lines) if named == "json" else lines)

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<Projected: {len(self)} sentences>"

    def _as_plain_file(self, style: str | None) -> Iterator[str]:
        source = self._source
        is_array = style == "label-studio" or (
            not style and isinstance(source, RecordSource) and source.file.is_one_array
        )
        return _as_array(self._lines(style)) if is_array else self._lines(style)

    def _lines(self, style: str | None) -> Iterator[str]:
        """Yield the output by lines. Many may come in one string."""
        table, has_columns = self._table, isinstance(self._source, ColumnSource)
        if style not in (None, *STYLES):
            raise UserError(f"--format must be one of {', '.join(STYLES)}")
        if style == "markup" and not isinstance(self._source, MarkupSource):
            raise UserError(f"{self._source.name} has no inline tags, so no markup can be written")
        if style in TOOLS:
            return self._new_records(style)
        if style == "markup" or not (style or has_columns):
            return ("\n".join(batch.lines) for batch in self._batches if batch.lines)
        if table and (style is None or table.is_conllu == (style == "conllu")):
            pieces = table.with_labels(map(self._labels_of, self._batches), self._conllu_column)
            return (piece[:-1] for piece in pieces)
        return self._new_conllu() if style == "conllu" else self._new_columns()

    def _new_records(self, tool: str) -> Iterator[str]:
        for batch in self._batches:
            tools = [tool] * len(batch.sentences)
            yield from json_lines(
                map(records.new_record, tools, batch.sentences, self._spans_of(batch))
            )

    def _new_columns(self) -> Iterator[str]:
        for batch in self._batches:
            tokens, labels = batch.sentences.tokens, self._labels_of(batch)
            words, lines = (
                tokens.type_array,
                [*labels.types, f"{DOCUMENT_START}\t{schemes.OUTSIDE}", ""],
            )
            pieces = WordArray.joined([words, WordArray.of(lines)])
            own = pieces.codes[: len(words.codes)]
            own[own == _TAB] = ord(" ")
            own[words.bounds[1:] - 1] = _TAB
            rows = np.column_stack([tokens.ids, len(words) + labels.ids]).ravel()
            # A blank line ends each sentence. Two more lines follow it if a document opens there.
            documents = 3 * np.array(batch.document_starts, int)
            ends = 3 * np.arange(1, len(tokens) + 1)
            order = np.sort(np.concatenate([ends, documents + 1, documents + 2]))
            rows = np.insert(rows, 2 * tokens.bounds[order // 3], len(pieces) - 1 - order % 3 % 2)
            if len(rows):
                yield decode(pieces.take(rows).codes[:-1])

    def _new_conllu(self) -> Iterator[str]:
        numbers = count(1)
        for batch in self._batches:
            labelled = zip(batch.sentences, self._labels_of(batch).token_lists(), strict=True)
            documents = set(batch.document_starts)
            for line, (sentence, labels) in enumerate(labelled):
                yield from ["# newdoc"] * (line in documents)
                yield f"# sent_id = {next(numbers)}"
                yield f"# text = {' '.join(sentence.text.split())}"
                yield from new_conllu_rows(sentence, labels, self._conllu_column)
                yield ""

    @cached_property
    def _conllu_column(self) -> int | str:
        return self._source.conllu_column if isinstance(self._source, ColumnSource) else "NER"

    def _labels_of(self, batch: Carried) -> TokenizedText:
        labels = batch.annotations
        if isinstance(labels, SpanTable):
            return _as_labels(labels, batch.sentences, self._source.scheme)
        if self._usual:
            labels = self._usual.fill(batch.sentences.tokens, labels)
        return TokenizedText([label or NO_TAG for label in labels.types], labels.ids, labels.bounds)

    def _spans_of(self, batch: Carried) -> Iterator[list[CharacterSpan]]:
        spans = batch.annotations
        if not isinstance(spans, SpanTable):
            spans = _as_spans(self._labels_of(batch), batch.sentences, self._source.scheme)
        return spans.by_line(len(batch.sentences))


def _as_labels(spans: SpanTable, sentences: SentenceBatch, scheme: str) -> TokenizedText:
    (first, end), kept, done = sentences.tokens_of(spans), [], 0
    for span in np.lexsort((-spans.end, spans.start, spans.line)).tolist():
        if done <= first[span] < end[span]:
            kept.append(span)
            done = end[span]
    names = ("-" * (scheme != "io") + "_".join(spans.labels[span].split()) for span in kept)
    kinds, kind = number_strings(names)
    found = schemes.LabelledSpans(first[kept], end[kept], kind, kinds)
    return schemes.labels_of(found, sentences.tokens.bounds, scheme)


def _as_spans(labels: TokenizedText, sentences: SentenceBatch, scheme: str) -> SpanTable:
    if scheme == "tags":
        first = np.flatnonzero(per_token(labels, NO_TAG.__ne__, bool))
        found = schemes.LabelledSpans(first, first + 1, labels.ids[first], labels.types)
    else:
        found = schemes.spans_of(labels, scheme)
    names = [kind[scheme not in ("io", "tags") :] for kind in found.kinds]
    line = labels.bounds.searchsorted(found.first, "right") - 1
    start, end = sentences.starts[found.first], sentences.ends[found.end - 1]
    return sentences.spans(line, start, end, [names[kind] for kind in found.kind.tolist()])


def _as_array(pieces: Iterator[str]) -> Iterator[str]:
    """Each piece is one line of JSON or more."""
    yield "["
    for piece, following in pairwise(chain(pieces, [""])):
        yield piece.replace("\n", ",\n") + "," * bool(following)
    yield "]"

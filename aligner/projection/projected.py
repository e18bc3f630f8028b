"""The result of a projection, and the formats in which it is written."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, count, pairwise

import numpy as np

from aligner.projection import records, schemes
from aligner.projection.conll import DOCUMENT_START, new_conllu_rows
from aligner.projection.records import CharacterSpan
from aligner.projection.sentences import per_token, token_lists
from aligner.projection.sources import (
    NO_TAG,
    Carried,
    ColumnSource,
    MarkupSource,
    RecordSource,
    Source,
)
from aligner.projection.targets import Target
from bitext.errors import UserError
from bitext.formats.registry import output_format
from bitext.storage.output import write_lines
from bitext.text.lines import PathLike
from bitext.text.vocabulary import TokenizedText, number_strings

TOOLS = ("spacy", "doccano", "label-studio")
STYLES = ("columns", "conllu", *TOOLS, "markup")
SUFFIX_FORMATS = ("text", "tsv", "conllu", "jsonl", "json", "html", "xml", "markdown")
"""The formats whose suffixes an output may have, if it is in a style that suits them."""
_STYLES_OF_SUFFIX = {"tsv": ("columns",), "conllu": ("conllu",), "json": TOOLS, "jsonl": TOOLS}

_log = logging.getLogger(__name__)


class Projected:
    """The translation with its annotations. A long one stays on disk until a list is asked for."""

    def __init__(self, batches: Iterable[Carried], source: Source, target: Target, fill: bool):
        self._batches, self._source, self._target, self._fill = batches, source, target, fill

    @cached_property
    def texts(self) -> list[str]:
        """Each sentence's plain text."""
        return [text for batch in self._batches for text in batch.sentences.texts]

    @cached_property
    def tokens(self) -> list[list[str]]:
        """Each sentence's tokens."""
        return [it for batch in self._batches for it in token_lists(batch.sentences.tokens)]

    @cached_property
    def labels(self) -> list[list[str]]:
        """A label for each token. Of spans that overlap, the first and longest gives it."""
        return [it for batch in self._batches for it in token_lists(self._labels_of(batch))]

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
        return int(self._target.chosen.sum())

    def __repr__(self) -> str:
        return f"<Projected: {len(self)} sentences>"

    def _as_plain_file(self, style: str | None) -> Iterator[str]:
        source = self._source
        is_array = style == "label-studio" or (
            not style and isinstance(source, RecordSource) and source.is_one_array
        )
        return _as_array(self._lines(style)) if is_array else self._lines(style)

    def _lines(self, style: str | None) -> Iterator[str]:
        """Yield the output by lines. Those of new columns come many in one string."""
        table, has_columns = self._target.table, isinstance(self._source, ColumnSource)
        if style not in (None, *STYLES):
            raise UserError(f"--format must be one of {', '.join(STYLES)}")
        if style == "markup" and not isinstance(self._source, MarkupSource):
            raise UserError(f"{self._source.name} has no inline tags, so no markup can be written")
        if style in TOOLS:
            return self._new_records(style)
        if style == "markup" or not (style or has_columns):
            return (line for batch in self._batches for line in batch.lines)
        if table and (style is None or table.is_conllu == (style == "conllu")):
            labelled = (token_lists(self._labels_of(batch)) for batch in self._batches)
            labels = chain.from_iterable(chain.from_iterable(labelled))
            return table.with_labels(labels, self._conllu_column)
        return self._new_conllu() if style == "conllu" else self._new_columns()

    def _new_records(self, tool: str) -> Iterator[str]:
        for batch in self._batches:
            for sentence, spans in zip(batch.sentences, self._spans_of(batch), strict=True):
                yield records.json_line(records.new_record(tool, sentence, spans))

    def _new_columns(self) -> Iterator[str]:
        for batch in self._batches:
            tokens, labels = batch.sentences.tokens, self._labels_of(batch)
            pieces = [token.replace("\t", " ") for token in tokens.types]
            pieces += [f"\t{label}\n" for label in labels.types]
            pieces += ["\n", f"{DOCUMENT_START}\t{schemes.OUTSIDE}\n\n"]
            rows = np.column_stack([tokens.ids, len(tokens.types) + labels.ids]).ravel()
            # The blank line after sentence n, and the opening of a document that follows it.
            documents = np.array(batch.document_starts, int)
            order = np.sort(np.append(2 * np.arange(1, len(tokens) + 1), 2 * documents + 1))
            rows = np.insert(rows, 2 * tokens.bounds[order // 2], len(pieces) - 2 + order % 2)
            if len(rows):
                yield "".join(np.array(pieces, object)[rows].tolist())[:-1]

    def _new_conllu(self) -> Iterator[str]:
        numbers = count(1)
        for batch in self._batches:
            labelled = zip(batch.sentences, token_lists(self._labels_of(batch)), strict=True)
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
        tokens, labels, source = batch.sentences.tokens, batch.labels, self._source
        if labels is not None:
            if self._fill and isinstance(source, ColumnSource) and source.scheme == "tags":
                labels = source.usual_tags.fill(tokens, labels)
            return replace(labels, types=[label or NO_TAG for label in labels.types])
        edges, names = [(0, 0)], []
        for sentence, spans, before in zip(
            batch.sentences, batch.spans, tokens.bounds.tolist(), strict=False
        ):
            for start, end, label in sorted(spans, key=lambda it: (it.start, -it.end)):
                first, last = sentence.tokens_within(start, end)
                if edges[-1][1] <= before + first and first < last:
                    edges.append((before + first, before + last))
                    names.append("-" * (source.scheme != "io") + "_".join(label.split()))
        (firsts, ends), (kinds, kind) = np.array(edges)[1:].T, number_strings(names)
        found = schemes.LabelledSpans(firsts, ends, kind, kinds)
        return schemes.labels_of(found, tokens.bounds, source.scheme)

    def _spans_of(self, batch: Carried) -> Iterable[list[CharacterSpan]]:
        if batch.labels is None:
            return batch.spans
        sentences, scheme, labels = batch.sentences, self._source.scheme, self._labels_of(batch)
        if scheme == "tags":
            first = np.flatnonzero(per_token(labels, NO_TAG.__ne__, bool))
            found = schemes.LabelledSpans(first, first + 1, labels.ids[first], labels.types)
        else:
            found = schemes.spans_of(labels, scheme)
        names = [kind[scheme not in ("io", "tags") :] for kind in found.kinds]
        ends = sentences.starts + per_token(sentences.tokens, len, np.int32)
        columns = sentences.starts[found.first].tolist(), ends[found.end - 1].tolist()
        spans = list(map(CharacterSpan, *columns, map(names.__getitem__, found.kind.tolist())))
        return (spans[a:b] for a, b in pairwise(found.first.searchsorted(labels.bounds).tolist()))

    def report_untagged(self) -> None:
        """Log how many tokens are left without a tag."""
        if self._source.scheme == "tags" and isinstance(self._source, ColumnSource):
            usual = self._source.usual_tags
            if missing := usual.count_untagged(self._fill):
                _log.info(f"{missing:,} of {usual.tokens:,} tokens have no link, and get {NO_TAG}")


def _as_array(lines: Iterator[str]) -> Iterator[str]:
    yield "["
    for line, following in pairwise(chain(lines, [""])):
        yield line + "," * bool(following)
    yield "]"

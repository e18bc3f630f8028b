"""The translation that annotations are carried to, in whichever form fits the source."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, islice
from typing import NamedTuple

import numpy as np

from aligner.projection import records
from aligner.projection.conll import DOCUMENT_START, ColumnFile
from aligner.projection.pairing import AmbiguousGaps, Chosen, Place, count_sentences, pair_places
from aligner.projection.sentences import SentenceBatch, language_of
from aligner.projection.sources import place_of_text
from aligner.projection.spool import SpooledLines
from bitext.errors import UserError
from bitext.languages import Language
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import TokenizedText, number_strings


class Target(NamedTuple):
    """Running texts, or a file of columns, and which of their places face the source's."""

    name: str
    texts: Callable[[], Iterator[str]]
    table: ColumnFile | None
    chosen: Chosen
    chosen_in_source: Chosen

    def language(self) -> Language:
        """Tell the translation's language."""
        if self.table is None:
            return language_of(self.texts(), len(self.chosen))
        return language_of(
            map(" ".join, filter(None, self.table.sentences(self.table.token_column))),
            len(self.chosen),
        )

    def batches(
        self, sizes: Iterable[int], cut: Callable[[list[str]], SentenceBatch], workers: Workers
    ) -> Iterator[SentenceBatch]:
        """Yield the sentences that face the source's, so many at a time, in tokens from `cut`."""
        if self.table is None:
            texts = compress(self.texts(), self.chosen)
            return workers.map("reading", cut, ([*islice(texts, size)] for size in sizes))
        sentences = compress(self.table.sentences(self.table.token_column), self.chosen)
        return (_batch_of([*islice(sentences, size)]) for size in sizes)


def _batch_of(sentences: list[list[str]]) -> SentenceBatch:
    bounds = np.cumsum([0, *map(len, sentences)])
    tokens = TokenizedText(*number_strings(chain.from_iterable(sentences)), bounds)
    return SentenceBatch.of_tokens(tokens)


def open_target(lines: SpooledLines, name: str, source: bytes, source_name: str) -> Target:
    """Read a target in the form in which it has as many sentences as `source` has places for."""
    is_json = records.is_json(lines)

    def texts() -> Iterator[str]:
        if is_json:
            return (records.text_of(it, where) for where, it in records.read_records(lines, name))
        return (line for line in lines if not line.startswith(DOCUMENT_START))

    places = bytes(map(place_of_text, texts()))
    if paired := pair_places(source, places):
        return Target(name, texts, None, paired[1], paired[0])
    wanted, found = count_sentences(source), f"{len(places)} {'records' if is_json else 'lines'}"
    # Columns have tabs, or else a blank line after each sentence.
    runs = (bytes([Place.EMPTY_SENTENCE]) + places).count(bytes([Place.EMPTY_SENTENCE, 0]))
    has_tabs = any("\t" in line for line in islice(texts(), 1000))
    if not is_json and (has_tabs or source.count(Place.SENTENCE) <= runs <= len(source)):
        table = ColumnFile(lines, name)
        places = b"".join(batch.places.tobytes() for batch in table.batches())
        try:
            if paired := pair_places(source, places):
                return Target(name, texts, table, paired[1], paired[0])
        except AmbiguousGaps:
            batch = next(batch for batch in table.batches() if Place.GAP in batch.places)
            end = int(batch.lines.bounds[1:][batch.places == Place.GAP][0])
            cause = (
                f"this blank line may be an empty sentence or spacing, and {source_name} has such "
                "lines in other places. Delete spacing, or write '# text =' for an empty sentence"
            )
            raise UserError.at(name, batch.first_line + end - 1, cause) from None
        found = f"{count_sentences(places)}" if runs > 1 else found
    raise UserError(f"{source_name} has {wanted} sentences but {name} has {found}")

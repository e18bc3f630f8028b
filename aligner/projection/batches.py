"""A source and its translation, paired in batches that wait on disk for their links."""

from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.projection.cutting import cut_texts
from aligner.projection.given_links import GivenLinks
from aligner.projection.linked import LinkedBatch, LinkQueue, WeightedLinks
from aligner.projection.passages import passage_bounds
from aligner.projection.sentences import Flags, SentenceBatch, TextSample
from aligner.projection.sources import Annotated, Carried, ColumnSource, Source
from aligner.projection.spool import RereadableLines, SpooledItems
from aligner.projection.targets import cut_cells, open_target
from bitext.errors import UserError
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import bounds_of, lengths_of


class _Batch(NamedTuple):
    """Some pairs. `passages` has a row for each side, with the tokens at which passages start."""

    first_line: int
    sides: tuple[SentenceBatch, SentenceBatch]
    annotations: Any
    passages: NDArray[np.int64]


class PairedText:
    """Reads both files, and pairs their sentences.

    Args:
        source: The annotated file.
        lines, name: The translation, and what messages call it.
        tokenize: Split punctuation from the words of a target that is to get token labels.
        whole: Do not cut long pairs into passages.
        workers: As many threads as can each hold a batch.

    Attributes:
        aligner_lines: Each side, with a line for each passage and spaces between its tokens.
    """

    def __init__(
        self,
        source: Source,
        lines: RereadableLines,
        name: str,
        tokenize: bool,
        whole: bool,
        workers: Workers,
    ) -> None:
        self._source, self._tokenize, self._whole, self._workers = source, tokenize, whole, workers
        read, places, sample = SpooledItems[Annotated]((), lines.temp_dir), [], TextSample()
        for annotated in source.read(workers):
            read.append(annotated)
            places.append(annotated.places)
            sample.add(annotated.texts)
        self.target = target = open_target(lines, name, b"".join(places), source.name)
        if tokenize and target.table:
            raise UserError(f"{name} has a token on each line, so --tokenize cannot be used")
        self.languages = sample.language(), target.texts.sample.language()

        chosen = np.split(target.chosen_in_source, np.cumsum([*map(len, places)], dtype=int))[:-1]
        sizes = np.array([flags.sum() for flags in chosen], np.int64)
        work = zip(bounds_of(sizes).tolist(), read, chosen, target.batches(sizes), strict=False)
        self._batches = SpooledItems[_Batch]((), lines.temp_dir)
        self.aligner_lines = (
            RereadableLines((), lines.temp_dir),
            RereadableLines((), lines.temp_dir),
        )
        for batch, both in workers.map("cutting words", lambda given: self._paired(*given), work):
            self._batches.append(batch)
            for side, written in zip(self.aligner_lines, both, strict=True):
                side.extend(written)

    def __len__(self) -> int:
        return int(self.target.chosen.sum())

    def carried(self, parts: Iterator[WeightedLinks]) -> Iterator[Carried]:
        """Carry the annotations by the links of the `aligner_lines`, which come in any parts."""
        queue = LinkQueue(parts)
        linked = ((batch, queue.take(batch.passages.shape[1] - 1)) for batch in self._batches)
        yield from self._workers.map("projecting", lambda given: self._carry(*given), linked)
        deque(parts, maxlen=0)  # The aligner reports, and saves its model, once it is read through.

    def carried_by(self, given: GivenLinks) -> Iterator[Carried]:
        """Carry the annotations by the user's own links."""
        source, by_spaces = self._source, not isinstance(self._source, ColumnSource)
        if isinstance(source, ColumnSource):
            given = given.counting_words(source.table, self.target.table)

        def carry(batch: _Batch, found: WeightedLinks) -> Carried:
            links = given.checked(found.links, batch.first_line, batch.sides, by_spaces)
            return self._carry(batch, WeightedLinks.certain(links))

        queue = given.queue()
        linked = ((batch, queue.take(len(batch.sides[0]))) for batch in self._batches)
        return self._workers.map("projecting", lambda both: carry(*both), linked)

    def _paired(
        self, first: int, batch: Annotated, chosen: Flags, texts: list[str]
    ) -> tuple[_Batch, list[list[str]]]:
        source, annotations = self._source.tokenize(batch, chosen, self.languages[0])
        has_columns = isinstance(self._source, ColumnSource)
        if self.target.table:
            target = cut_cells(texts)
        elif self._tokenize or not has_columns:
            target = cut_texts(texts, self.languages[1], for_columns=has_columns)
        else:
            target = SentenceBatch.at_spaces(texts)
        passages = np.stack([source.tokens.bounds, target.tokens.bounds])
        if not self._whole:
            passages = passage_bounds(source, target, self.languages)
        written = list(map(SentenceBatch.aligner_lines, (source, target), passages))
        return _Batch(first, (source, target), annotations, passages), written

    def _carry(self, batch: _Batch, found: WeightedLinks) -> Carried:
        links, probability = found
        before = batch.passages[:, :-1].repeat(lengths_of(links.bounds), axis=1)
        i, j = before[0] + links.source, before[1] + links.target
        linked = LinkedBatch(batch.first_line, *batch.sides, i, j, probability, self.languages)
        return self._source.carry(batch.annotations, linked)

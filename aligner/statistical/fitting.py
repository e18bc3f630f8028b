"""From a corpus to each shard's posteriors, with a model that is given or trained on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from aligner.corpus import Corpus
from aligner.evidence import Evidence
from aligner.statistical.hmm import Hints
from aligner.statistical.model import Model, Tables
from aligner.statistical.pairs import find, number_pairs
from aligner.statistical.passes import Grid, Posteriors, Sentences, decode_shard
from aligner.statistical.stems import RunningIds, StemmedText
from aligner.statistical.table import PairTable
from aligner.statistical.training import train
from bitext.shards import Workers
from bitext.spill import Store, in_memory

PRIOR_LINKS = 4.0
"""Sure evidence for a cell weighs as much as having seen its two words linked this often."""


@dataclass(frozen=True)
class Layout:
    """A corpus with a word id for each running segment, and each shard's prior evidence."""

    corpus: Corpus
    source_words: RunningIds
    target_words: RunningIds
    priors: Sequence[Evidence]

    def grid(self, index: int, store: Store) -> Grid:
        """One shard's grid. Its `pairs` are still keys, until a table gives them ids."""
        shard, (cells, strength) = self.corpus.shard(index), self.priors[index]
        source = Sentences(self.source_words[shard.source.rows], shard.source.bounds)
        target = Sentences(self.target_words[shard.target.rows], shard.target.bounds)
        keys, bases, offsets = number_pairs(*source, *target)
        bounds = cells.sentence.searchsorted(np.arange(len(shard.lines) + 1))
        hints = Hints(bounds, cells.source, cells.target, strength * np.float32(PRIOR_LINKS))
        return Grid(source, target, hints, store(bases), store(offsets), store(keys))


@dataclass(frozen=True)
class Decoder:
    """A model together with the corpus that it is to align."""

    model: Model
    layout: Layout
    training: tuple[Sequence[Grid], Tables] | None = None
    """The grids that the model was trained on, which need not be made again."""

    @classmethod
    def of(
        cls, model: Model, corpus: Corpus, stems: Sequence[StemmedText], priors: Sequence[Evidence]
    ) -> "Decoder":
        source, target = (
            text.ids.through(language.ids_of(text.stems))
            for language, text in zip((model.source, model.target), stems, strict=True)
        )
        return cls(model, Layout(corpus, source, target, priors))

    def posteriors(self, index: int) -> Posteriors:
        if self.training:
            grids, tables = self.training
            return decode_shard(grids[index], tables)
        grid = self.layout.grid(index, in_memory)
        grid = replace(grid, pairs=in_memory(find(self.model.pairs, grid.pairs())))
        return decode_shard(grid, self.model.tables)

    def word_counts(self, side: int, running: NDArray[np.int32]) -> NDArray[np.float32]:
        """Two rows: how often the model saw each of these segments' words, and saw it linked."""
        language = self.model.target if side else self.model.source
        words = self.layout.target_words if side else self.layout.source_words
        return language.word_counts.take(words[running], axis=1)


def fit(
    start: Model,
    corpus: Corpus,
    stems: Sequence[StemmedText],
    priors: Sequence[Evidence],
    store: Store,
    workers: Workers,
) -> Decoder:
    """Train on the corpus. The decoder needs `store` for as long as it is used."""
    source, target = (
        language.meeting(stems[side].stems, _frequencies(corpus, side, stems[side]))
        for side, language in enumerate((start.source, start.target))
    )
    start = replace(start, source=source, target=target)
    layout = Decoder.of(start, corpus, stems, priors).layout
    grids = list(
        workers.map("pairing words", partial(layout.grid, store=store), corpus.shard_indices)
    )
    keys = [in_memory(start.pairs), *(grid.pairs for grid in grids)]
    table = PairTable.of(keys, len(source.words), store, workers)
    ids = workers.map("pairing words", lambda grid: store(table.find(grid.pairs())), grids)
    grids = [replace(grid, pairs=pairs) for grid, pairs in zip(grids, ids, strict=True)]
    model, tables = train(start, table, grids, workers)
    return Decoder(model, layout, (grids, tables))


def _frequencies(corpus: Corpus, side: int, text: StemmedText) -> NDArray[np.int64]:
    """Of each stem, in the pairs that are aligned."""
    counts = np.zeros(len(text.stems), np.int64)
    for index in corpus.shard_indices:
        np.add.at(counts, text.ids[corpus.shard(index).spans[side].rows], 1)
    return counts

"""From a corpus to each shard's posteriors, with a model that is given or trained on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from aligner.corpus import Corpus
from aligner.evidence import Evidence
from aligner.statistical.hmm import Hints
from aligner.statistical.model import Model
from aligner.statistical.pairs import Keys, find, number_pairs, union
from aligner.statistical.passes import Grid, Posteriors, Sentences, decode_shard
from aligner.statistical.stems import StemmedText
from aligner.statistical.training import train
from bitext.shards import Workers
from bitext.spill import Store, in_memory

PRIOR_LINKS = 4.0
"""Sure evidence for a cell weighs as much as having seen its two words linked this often."""


@dataclass(frozen=True)
class Layout:
    """A corpus with a word id for each running segment, and each shard's prior evidence."""

    corpus: Corpus
    source_words: NDArray[np.int32]
    target_words: NDArray[np.int32]
    priors: Sequence[Evidence]

    def grid(self, index: int, store: Store) -> Grid:
        """One shard's grid. Its `pairs` are still keys, until `_bind` gives them ids."""
        shard, (cells, strength) = self.corpus.shard(index), self.priors[index]
        source = Sentences(self.source_words[shard.source.rows], shard.source.bounds)
        target = Sentences(self.target_words[shard.target.rows], shard.target.bounds)
        keys, pair_ids = number_pairs(*source, *target)
        bounds = np.searchsorted(cells.sentence, np.arange(len(shard.lines) + 1))
        hints = Hints(bounds, cells.source, cells.target, strength * np.float32(PRIOR_LINKS))
        return Grid(source, target, hints, store(pair_ids), store(keys))


@dataclass(frozen=True)
class Decoder:
    """A model together with the corpus that it is to align."""

    model: Model
    layout: Layout
    grids: Sequence[Grid] = ()
    """Those of training, if they are still at hand."""

    @classmethod
    def of(
        cls, model: Model, corpus: Corpus, stems: Sequence[StemmedText], priors: Sequence[Evidence]
    ) -> "Decoder":
        source, target = (
            language.ids_of(text.stems)[text.ids]
            for language, text in zip((model.source, model.target), stems, strict=True)
        )
        return cls(model, Layout(corpus, source, target, priors))

    def posteriors(self, index: int) -> Posteriors:
        if self.grids:
            return decode_shard(self.grids[index], self.model)
        grid = _bind(self.layout.grid(index, in_memory), self.model.pairs, in_memory)
        return decode_shard(grid, self.model)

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
        language.meeting(stemmed.stems, _frequencies(corpus, text.bounds, stemmed))
        for language, stemmed, text in zip(
            (start.source, start.target), stems, corpus.texts, strict=True
        )
    )
    start = replace(start, source=source, target=target)
    layout = Decoder.of(start, corpus, stems, priors).layout
    grids = list(
        workers.map("pairing words", partial(layout.grid, store=store), corpus.shard_indices)
    )
    pairs = union(chain((grid.pairs() for grid in grids), [start.pairs]))
    grids = list(workers.map("pairing words", partial(_bind, table=pairs, store=store), grids))
    return Decoder(train(start, pairs, grids, workers), layout, grids)


def _bind(grid: Grid, table: Keys, store: Store) -> Grid:
    return replace(grid, pairs=store(find(table, grid.pairs())))


def _frequencies(corpus: Corpus, bounds: NDArray[np.int64], text: StemmedText) -> NDArray[np.int64]:
    """Of each stem, in the pairs that are aligned."""
    aligned = np.zeros(len(bounds) - 1, bool)
    for lines in corpus.shard_lines:
        aligned[lines] = True
    return np.bincount(text.ids[np.repeat(aligned, np.diff(bounds))], minlength=len(text.stems))

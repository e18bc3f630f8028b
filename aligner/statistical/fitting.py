"""From a corpus to each shard's posteriors, with a model that is given or trained on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from aligner.corpus import Corpus
from aligner.evidence import Evidence
from aligner.statistical.hmm import Hints
from aligner.statistical.model import Language, Model
from aligner.statistical.pairs import Keys, find, number_pairs, union
from aligner.statistical.passes import Grid, Posteriors, Sentences, decode_shard
from aligner.statistical.stems import StemmedText
from aligner.statistical.training import train
from bitext.shards import Workers
from bitext.spill import Store, array_store
from bitext.vocabulary import expand_ranges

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
        with array_store(on_disk=False) as store:
            grid = _bind(self.layout.grid(index, store), self.model.pairs, store)
        return decode_shard(grid, self.model)


def fit(
    corpus: Corpus, stems: Sequence[StemmedText], priors: Sequence[Evidence], workers: Workers
) -> Decoder:
    """Train on the corpus. Its links then come from the pruned model, just as after a reload."""
    lines = np.concatenate([np.empty(0, np.int64), *corpus.shard_lines])
    source, target = (
        _language(stemmed, expand_ranges(text.bounds[lines], np.diff(text.bounds)[lines]))
        for stemmed, text in zip(stems, (corpus.source, corpus.target), strict=True)
    )
    untrained = Model(source, target, np.empty(0, np.int64), np.zeros(1, np.float32))
    layout = Decoder.of(untrained, corpus, stems, priors).layout
    with array_store(on_disk=len(corpus.shard_lines) > 1) as store:
        grids = list(
            workers.map("pairing words", lambda n: layout.grid(n, store), corpus.shard_indices)
        )
        pairs = union(grid.pairs() for grid in grids)
        grids = list(workers.map("pairing words", lambda grid: _bind(grid, pairs, store), grids))
        model = train(replace(untrained, pairs=pairs), grids, workers)
    return Decoder(model, layout)


def _bind(grid: Grid, table: Keys, store: Store) -> Grid:
    return replace(grid, pairs=store(find(table, grid.pairs())))


def _language(text: StemmedText, used: NDArray[np.int32]) -> Language:
    """The words of the `used` segments, in an order that no skipped line can change."""
    frequency = np.bincount(text.ids[used], minlength=len(text.stems))
    alphabetical = np.array(
        sorted(np.flatnonzero(frequency).tolist(), key=text.stems.__getitem__), int
    )
    order = alphabetical[np.argsort(-frequency[alphabetical], kind="stable")]
    return Language.unlinked([text.stems[w] for w in order.tolist()], frequency[order].astype("f4"))

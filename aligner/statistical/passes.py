"""The passes over some sentence pairs. Each needs nothing but those and the model's tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.evidence import Evidence
from aligner.corpus.shards import Cells, Shard
from aligner.statistical import hmm
from aligner.statistical.counts import Counts, add_counts
from aligner.statistical.hmm import Hints, Query, Sentences, Tables
from aligner.statistical.stems import RunningIds
from bitext.runtime.workers import add_in_tree
from bitext.text.vocabulary import bounds_of, lengths_of

PRIOR_LINKS = 4.0
"""Sure evidence for a cell weighs as much as having seen its two words linked this often."""

_LEAST_POSTERIOR = 0.02
"""A cell may become a link if its two posteriors sum to more."""
_LEAST_AGREEMENT = 0.02
"""A cell is counted if it has this share of what it would get with no knowledge at all."""
_CELLS_AT_A_TIME = 500_000
_PLACE = (1 << hmm.PLACE_BITS) - 1


class PairBatch(NamedTuple):
    """Sentence pairs as EM sees them."""

    source: Sentences
    target: Sentences
    hints: Hints

    @classmethod
    def of(
        cls, shards: Sequence[Shard], words: Sequence[RunningIds], priors: Sequence[Evidence]
    ) -> "PairBatch":
        source, target = (
            Sentences(
                np.concatenate([words[side][shard.spans[side].rows] for shard in shards]),
                bounds_of(
                    np.concatenate([lengths_of(shard.spans[side].bounds) for shard in shards])
                ),
            )
            for side in range(2)
        )
        columns = (
            (np.bincount(cells.sentence, minlength=len(shard.lines)), *cells[1:], strength)
            for shard, (cells, strength) in zip(shards, priors, strict=True)
        )
        sizes, left, right, strength = map(np.concatenate, zip(*columns, strict=True))
        hints = Hints(bounds_of(sizes), left, right, strength * np.float32(PRIOR_LINKS))
        return cls(source, target, hints)

    def lengths(self, chosen: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        return [
            side.bounds[chosen + 1] - side.bounds[chosen] for side in (self.source, self.target)
        ]


class Posteriors(NamedTuple):
    """The cells that either direction finds at all likely, in order."""

    cells: Cells
    forward: NDArray[np.float32]  # P(the target word comes from the source word)
    reverse: NDArray[np.float32]
    pair_count: NDArray[np.float32]  # The model's count for the pair of words.

    @property
    def mean(self) -> NDArray[np.float32]:
        return (self.forward + self.reverse) / np.float32(2)


def count_links(
    batch: PairBatch, chosen: NDArray[np.int64], tables: Tables, use_jumps: bool, softened: bool
) -> Counts:
    """The E step of IBM 1, or with `use_jumps` of the HMM, on one sentence pair or more.

    By agreement (Liang, Taskar and Klein 2006), a cell counts the product of its two posteriors.
    A `softened` count is that to the power of 3/4, which keeps early guesses open to doubt.
    """

    def count(sentences: NDArray[np.int64]) -> Counts:
        query = Query(use_jumps, use_jumps, True, np.inf, _LEAST_AGREEMENT)
        keys, (agreed, reverse), jumps = _infer(batch, sentences, tables, query)
        agreed *= reverse
        if softened:  # Square roots, unlike powers, give the same bits on every machine.
            agreed *= np.sqrt(agreed, out=reverse)
            np.sqrt(agreed, out=agreed)
        return Counts.of(keys, agreed, jumps)

    cuts = np.flatnonzero(np.diff(np.multiply(*batch.lengths(chosen)).cumsum() // _CELLS_AT_A_TIME))
    return add_in_tree(map(count, np.split(chosen, cuts + 1)), add_counts)


def decode(batch: PairBatch, tables: Tables) -> Posteriors:
    every = np.arange(len(batch.source.bounds) - 1)
    query = Query(True, False, False, _LEAST_POSTERIOR, np.inf)
    keys, values, _ = _infer(batch, every, tables, query)
    columns = keys >> 2 * hmm.PLACE_BITS, keys >> hmm.PLACE_BITS & _PLACE, keys & _PLACE
    cells = Cells(*(column.astype(np.int32) for column in columns))
    source, target = (
        side.words.take(side.bounds.take(cells.sentence) + at)
        for side, at in ((batch.source, cells.source), (batch.target, cells.target))
    )
    forward, reverse = values.copy()
    return Posteriors(cells, forward, reverse, tables.pairs.counts(source, target))


def _infer(
    batch: PairBatch, chosen: NDArray[np.int64], tables: Tables, query: Query
) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.int64]]:
    """The keys and values of `hmm.list_posteriors`, and the expected jumps."""
    sources, targets = batch.lengths(chosen)
    capacity = int(sources @ targets)  # Only what is written takes up memory.
    keys, values = np.empty(capacity, np.int64), np.empty((2, capacity), np.float32)
    jumps = np.zeros((2, hmm.JUMP_ROWS * hmm.JUMPS), np.int64)
    work = hmm.workspace(sources, targets)
    size = hmm.list_posteriors(*batch, chosen, tables, query, work, jumps, keys, values)
    return keys[:size], values[:, :size], jumps.reshape(2, -1, hmm.JUMPS)

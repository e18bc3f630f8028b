"""The passes over some sentence pairs. Each needs nothing but those and the model's tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.evidence import Evidence
from aligner.corpus.shards import Cells
from aligner.statistical import hmm
from aligner.statistical.counts import Counts, add_counts
from aligner.statistical.hmm import Hints, Query, Sentences, Tables
from aligner.statistical.stems import RunningIds
from bitext.runtime.workers import add_in_tree
from bitext.text.vocabulary import bounds_of

PRIOR_LINKS = 4.0
"""Sure evidence for a cell weighs as much as having seen its two words linked this often."""

_LEAST_POSTERIOR = 0.02
"""A cell may become a link if its two posteriors sum to more."""
_LEAST_AGREEMENT = 0.02
"""A cell is counted if it has this share of what it would get with no knowledge at all."""
_CELLS_AT_A_TIME = 500_000
_CELLS_AT_A_TIME_WITH_JUMPS = 2_000_000  # The HMM counts far fewer of them.


class PairBatch(NamedTuple):
    """Sentence pairs as EM sees them."""

    source: Sentences
    target: Sentences
    hints: Hints

    @classmethod
    def of(
        cls,
        words: Sequence[RunningIds],
        shard_lines: Sequence[NDArray[np.int64]],
        priors: Sequence[Evidence],
    ) -> "PairBatch":
        """Take the pairs of some shards, each of which has its own `priors`."""
        lines = np.concatenate(shard_lines)
        columns = (
            (np.bincount(cells.sentence, minlength=len(own)), *cells[1:], strength)
            for own, (cells, strength) in zip(shard_lines, priors, strict=True)
        )
        sizes, left, right, strength = map(np.concatenate, zip(*columns, strict=True))
        hints = Hints(bounds_of(sizes), left, right, strength * np.float32(PRIOR_LINKS))
        return cls(
            Sentences(*words[0].of_lines(lines)), Sentences(*words[1].of_lines(lines)), hints
        )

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
        query = Query(use_jumps, True, softened, np.inf, _LEAST_AGREEMENT)
        cells, _, jumps = _infer(batch, sentences, tables, query)
        return Counts.of(cells, jumps)

    most = _CELLS_AT_A_TIME_WITH_JUMPS if use_jumps else _CELLS_AT_A_TIME
    cuts = np.flatnonzero(np.diff(np.multiply(*batch.lengths(chosen)).cumsum() // most))
    return add_in_tree(map(count, np.split(chosen, cuts + 1)), add_counts)


def decode(batch: PairBatch, tables: Tables) -> Posteriors:
    every = np.arange(len(batch.source.bounds) - 1)
    query = Query(True, False, False, _LEAST_POSTERIOR, np.inf)
    keys, values, _ = _infer(batch, every, tables, query)
    cells, counts = np.empty((3, len(keys)), np.int32), np.empty(len(keys), np.float32)
    hmm.list_cells(keys, batch.source, batch.target, tables.pairs, cells, counts.view(np.uint32))
    forward, reverse = values.copy()
    return Posteriors(Cells(*cells), forward, reverse, counts)


def _infer(
    batch: PairBatch, chosen: NDArray[np.int64], tables: Tables, query: Query
) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.int64]]:
    """The keys and values of `hmm.list_posteriors`, and the expected jumps."""
    capacity, cells, longest = hmm.measure(batch.source, batch.target, chosen)
    keys = np.empty(capacity, np.int64)  # Only what is written takes up memory.
    values = np.empty((2, 0 if query.counts else capacity), np.float32)
    jumps = np.zeros((2, hmm.JUMP_ROWS * hmm.JUMPS), np.int64)
    work = hmm.workspace(cells, longest)
    size = hmm.list_posteriors(*batch, chosen, tables, query, work, jumps, keys, values)
    return keys[:size], values[:, :size], jumps.reshape(2, -1, hmm.JUMPS)

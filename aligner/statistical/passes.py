"""The passes over one shard. Each needs nothing but that shard and the model's tables."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus import Cells
from aligner.statistical import hmm
from aligner.statistical.model import JUMP_ROWS, Tables
from bitext.compiled import kernel
from bitext.spill import Stored
from bitext.vocabulary import lengths_of

UNIT = 2**28
"""Counts are multiples of 1 / UNIT, so adding them in any order gives the same bits."""

_LEAST_POSTERIOR = 0.02
"""A cell is listed if its two posteriors sum to this."""


class Sentences(NamedTuple):
    """Sentence n is the word ids `words[bounds[n]:bounds[n + 1]]`."""

    words: NDArray[np.int32]
    bounds: NDArray[np.int64]


@dataclass(frozen=True)
class Grid:
    """A shard as EM sees it. `bases` and `offsets` index `pairs`, which index `Tables.counts`."""

    source: Sentences
    target: Sentences
    hints: hmm.Hints
    bases: Stored
    offsets: Stored
    pairs: Stored


class Counts(NamedTuple):
    """What one shard expects, in units of 1 / UNIT."""

    pairs: NDArray[np.int32]
    links: NDArray[np.int64]
    jumps: NDArray[np.int64]  # (2, JUMP_ROWS, JUMPS): from source words, from target words.


class Posteriors(NamedTuple):
    """The cells that either direction finds at all likely, in order."""

    cells: Cells
    forward: NDArray[np.float32]  # P(the target word comes from the source word)
    reverse: NDArray[np.float32]
    pair_count: NDArray[np.float32]  # The model's count for the pair of words.

    @property
    def mean(self) -> NDArray[np.float32]:
        return (self.forward + self.reverse) / np.float32(2)


def count_shard(grid: Grid, tables: Tables, use_jumps: bool) -> Counts:
    """The E step: of IBM 1, or with `use_jumps` of the HMM."""
    pairs = grid.pairs()
    counts, jumps = np.zeros(len(pairs), np.float32), np.zeros((2, JUMP_ROWS, hmm.JUMPS))
    hmm.count_pairs(_problem(grid, tables), use_jumps, _workspace(grid), counts, *jumps)
    room = np.count_nonzero(counts >= np.float32(1 / UNIT)) + 1
    counted, links = np.empty(room, np.int32), np.empty(room, np.int64)
    size = _to_units(pairs, counts, counted, links)
    return Counts(counted[:size], links[:size], (jumps * UNIT).astype(np.int64))


def decode_shard(grid: Grid, tables: Tables) -> Posteriors:
    problem = _problem(grid, tables)
    # Each word's posteriors sum to at most one, which bounds the number of cells listed.
    words = len(grid.source.words) + len(grid.target.words)
    room = min(len(problem.offsets), int(words / _LEAST_POSTERIOR * 1.01))
    places, values = np.empty((3, room), np.int32), np.empty((3, room), np.float32)
    size = hmm.list_posteriors(
        problem, True, _workspace(grid), np.empty((0, 0)), _LEAST_POSTERIOR, places, values
    )
    return Posteriors(Cells(*places[:, :size].copy()), *values[:, :size].copy())


def _problem(grid: Grid, tables: Tables) -> hmm.Problem:
    pairs = grid.pairs()
    weights = np.empty(len(pairs), np.float32)
    _gather(tables.counts, pairs, weights)
    sides = tables.source.side(*grid.source), tables.target.side(*grid.target)
    return hmm.Problem(*sides, grid.bases(), grid.offsets(), weights, grid.hints)


def _workspace(grid: Grid) -> hmm.Workspace:
    return hmm.workspace(lengths_of(grid.source.bounds), lengths_of(grid.target.bounds))


@kernel
def _gather(counts: hmm.Floats, pairs: hmm.Ints, weights: hmm.Floats) -> None:
    for k in range(len(pairs)):
        weights[k] = counts[np.uint32(pairs[k])]


@kernel
def _to_units(
    pairs: hmm.Ints, counts: hmm.Floats, counted: hmm.Ints, links: NDArray[np.int64]
) -> int:
    """Keep only the pairs whose count is not zero in whole units."""
    size = 0
    for k in range(len(pairs)):
        units = int(counts[k] * np.float32(UNIT))
        counted[np.uint64(size)], links[np.uint64(size)] = pairs[k], units
        size += units > 0
    return size

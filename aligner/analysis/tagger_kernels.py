"""Compiled loops of the taggers. Weight row 0 is all zeros, and stands for an unknown feature."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.intrinsics import prefetch, trailing_zeros
from bitext.kernels.simd import LANES, above, greatest, load, maximum, spread, store, widen

Array = NDArray[Any]

REACH = 2
"""How many words on either side a feature can see."""

PLACES = 2 * REACH + 1
_AHEAD = 6  # The scores of the word this far on are prefetched.
_SCORES_IN_CACHE_LINE = 32


@kernel
def find_neighbours(entry: Array, bounds: Array, beyond: int, window: Array) -> None:
    """For each word from `bounds[0]` on, write the entries within reach, or `beyond` the line."""
    for line in range(len(bounds) - 1):
        for word in range(bounds[line], bounds[line + 1]):
            for place in range(PLACES):
                at = word + place - REACH
                inside = bounds[line] <= at and at < bounds[line + 1]
                window[word - bounds[0], place] = entry[at] if inside else beyond


@kernel
def gather_facts(window: Array, facts: Array, wanted: Array, gathered: Array) -> None:
    """For each word, write the facts `wanted`, which are rows of (place in window, column)."""
    for word in range(len(window)):
        for slot in range(len(wanted)):
            gathered[word, slot] = facts[window[word, wanted[slot, 0]], wanted[slot, 1]]


@kernel
def score_entries(features: Array, places: Array, weights: Array, scores: Array) -> None:
    """Add up what each entry says of a word's labels, from each place in that word's window."""
    for entry in range(len(features)):
        for t in range(len(places)):
            row, place = features[entry, t], places[t]
            if row:
                for label in range(weights.shape[1]):
                    scores[entry, place, label] += weights[row, label]


class Weights(NamedTuple):
    """A tagger's weights, flat and padded so that whole `LANES` of labels can be read.

    `leaving[a, b]` and `arriving[b, a]` score label b after a. They and `start` are minus infinity
    past the last label. No label that is more than `beam` behind the best can lead to a better one.
    """

    of_features: NDArray[np.int8]
    leaving: NDArray[np.float32]
    arriving: NDArray[np.float32]
    start: NDArray[np.float32]
    beam: int

    @classmethod
    def of(cls, weights: NDArray[np.int8], transitions: NDArray[np.int32]) -> "Weights":
        def padded(rows: Array) -> NDArray[np.float32]:
            widths = (0, 0), (0, -len(transitions) % LANES)
            return np.pad(np.ascontiguousarray(rows, np.float32), widths, constant_values=-np.inf)

        start = padded(np.zeros((1, len(transitions))))[0]
        beam = int(np.ptp(transitions, axis=0).max())
        flat = np.pad(weights.ravel(), (0, LANES))
        return cls(flat, padded(transitions), padded(transitions.T), start, beam)


@kernel
def best_labels(
    window: Array,
    bounds: Array,
    entry_scores: Array,
    features: Array,
    weights: Weights,
    lattice: Array,
    labels: Array,
) -> None:
    """Viterbi search, in which the lower label wins a tie. All scores are small whole numbers.

    `lattice` is scratch space with a padded row for each word. `entry_scores` has `LANES` to spare.
    """
    count, width = weights.leaving.shape
    for line in range(len(bounds) - 1):
        first, last = bounds[line] - bounds[0], bounds[line + 1] - bounds[0]
        top = np.float32(0)
        for word in range(first, last):
            ahead = window[min(word + _AHEAD, len(window) - 1), REACH] * PLACES * count
            for at in range(0, PLACES * count + _SCORES_IN_CACHE_LINE, _SCORES_IN_CACHE_LINE):
                prefetch(entry_scores, ahead + at)
            highest = spread(-np.inf)
            for k in range(0, width, LANES):
                scores = load(weights.start, k)
                if word > first:
                    scores = _arrivals(lattice, word - 1, top, weights, k) + spread(-top)
                for place in range(PLACES):
                    row = window[word, place] * PLACES + place
                    scores = scores + widen(entry_scores, row * count + k)
                for t in range(features.shape[1]):
                    scores = scores + widen(weights.of_features, features[word, t] * count + k)
                store(lattice, word * width + k, scores)
                highest = maximum(highest, scores)
            top = greatest(highest)
        for word in range(last - 1, first - 1, -1):
            onward = weights.arriving[labels[word + 1]] if word + 1 < last else weights.start
            top = np.float32(-np.inf)
            for k in range(0, width, LANES):
                scores = load(lattice, word * width + k) + load(onward, k)
                if greatest(scores) > top:
                    top = greatest(scores)
                    labels[word] = k + trailing_zeros(~above(spread(top), scores))


@lean_kernel
def _arrivals(lattice: Array, before: int, top: np.float32, weights: Weights, k: int) -> Any:
    """The best score with which the labels from `k` on can follow the word `before`."""
    width, best = len(weights.start), spread(-np.inf)
    for first in range(0, width, LANES):
        hopeful = above(load(lattice, before * width + first), spread(top - weights.beam - 1))
        while hopeful:
            label = np.uint64(first + trailing_zeros(hopeful))
            onward = load(weights.leaving, np.int64(label) * width + k)
            best = maximum(best, spread(lattice[before, label]) + onward)
            hopeful &= hopeful - 1
    return best

"""Expected counts as integers, so that they add up to the same bits in any order and grouping."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.compiled import kernel

Longs = NDArray[np.int64]

UNIT = 2**24
"""Counts are multiples of 1 / UNIT."""


class Counts(NamedTuple):
    pairs: Longs  # Sorted and distinct: `source word << 32 | target word`.
    links: Longs
    jumps: Longs  # (2, JUMP_ROWS, JUMPS): from source words, from target words.

    @classmethod
    def of(cls, pairs: Longs, links: Longs, jumps: Longs) -> "Counts":
        """From pairs in any order, with repeats."""
        order = pairs.argsort()
        pairs, links = pairs.take(order), links.take(order)
        size = _sum_runs(pairs, links)
        return cls(pairs[:size].copy(), links[:size].copy(), jumps)


def add_counts(left: Counts, right: Counts) -> Counts:
    pairs, links = (np.empty(len(left.pairs) + len(right.pairs), np.int64) for _ in range(2))
    size = _merge(left.pairs, left.links, right.pairs, right.links, pairs, links)
    return Counts(pairs[:size], links[:size], left.jumps + right.jumps)


def to_units(counts: NDArray[np.float32]) -> Longs:
    return (counts * np.float32(UNIT)).astype(np.int64)


def from_units(counts: NDArray[np.number]) -> NDArray[np.float32]:
    return counts.astype(np.float32) * np.float32(1 / UNIT)


@kernel
def _sum_runs(pairs: Longs, links: Longs) -> int:
    last = 0
    for k in range(1, len(pairs)):
        same = pairs[k] == pairs[k - 1]
        summed = links[k] + links[last] * same
        last += not same
        pairs[last], links[last] = pairs[k], summed
    return min(last + 1, len(pairs))


@kernel
def _merge(
    left: Longs, left_links: Longs, right: Longs, right_links: Longs, pairs: Longs, links: Longs
) -> int:
    i = j = size = 0
    while i < len(left) and j < len(right):
        a, b = left[i], right[j]
        pairs[size], links[size] = min(a, b), left_links[i] * (a <= b) + right_links[j] * (b <= a)
        i, j, size = i + (a <= b), j + (b <= a), size + 1  # No branch to mispredict.
    for k in range(i, len(left)):
        pairs[size], links[size], size = left[k], left_links[k], size + 1
    for k in range(j, len(right)):
        pairs[size], links[size], size = right[k], right_links[k], size + 1
    return size

"""Expected counts as integers, so that they add up to the same bits in any order and grouping."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.intrinsics import pick
from bitext.runtime.workers import map_shards, together

Longs = NDArray[np.int64]

UNIT = 2**24
"""Counts are multiples of 1 / UNIT."""
MOST_WORDS = 2**24
"""In each language of a model."""

SOURCE_SHIFT, TARGET_SHIFT = 40, 16
"""Where a cell's two words lie in its key. The lowest bits are left for its count."""

_DROPPED_BITS = 14
_PAIRS_IN_A_PIECE = 100_000
_FEWEST_PIECES = 4  # Pieces are read twice, so fewer would gain nothing.


class Counts(NamedTuple):
    pairs: Longs  # Sorted and distinct: `source word << 32 | target word`.
    links: Longs
    jumps: Longs  # (2, JUMP_ROWS, JUMPS): from source words, from target words.

    @classmethod
    def of(cls, cells: Longs, jumps: Longs) -> "Counts":
        """Add up results of `counted_cell`, in any order. They are overwritten."""
        cells.view(np.uint64).sort()
        links = np.empty(len(cells), np.int64)
        size = _sum_runs(cells, links)
        return cls(cells[:size].copy(), links[:size].copy(), jumps)


@lean_kernel
def counted_cell(words: int, count: np.float32) -> int:
    """Put a count below 2 into the lowest bits of a cell's key.

    A cell is sorted as one number, several times faster than by its index. That leaves 16 bits of
    its count: three significant digits.
    """
    return words | int(np.int64(np.float32(count).view(np.uint32))) >> _DROPPED_BITS


def add_counts(left: Counts, right: Counts, threads: int = 1) -> Counts:
    """Large counts are cut at the same pairs, and the pieces are merged on `threads`."""
    jumps, most = left.jumps + right.jumps, len(left.pairs) + len(right.pairs)
    if not len(left.pairs):
        return right._replace(jumps=jumps)
    pieces = min(threads, most // _PAIRS_IN_A_PIECE)
    if pieces < _FEWEST_PIECES:
        pairs, links = np.empty(most, np.int64), np.empty(most, np.int64)
        size = _merge(left.pairs, left.links, right.pairs, right.links, pairs, links)
        return Counts(pairs[:size], links[:size], jumps)
    longer = max(left.pairs, right.pairs, key=len)
    pivots = longer[np.arange(1, pieces) * len(longer) // pieces]
    columns = (
        np.split(column, side.pairs.searchsorted(pivots))
        for side in (left, right)
        for column in (side.pairs, side.links)
    )
    given = list(zip(*columns, strict=True))
    ends = np.cumsum(list(map_shards(lambda cut: _merged_size(*cut[::2]), given, threads)))
    pairs, links = np.empty(ends[-1], np.int64), np.empty(ends[-1], np.int64)
    work = zip(given, np.split(pairs, ends[:-1]), np.split(links, ends[:-1]), strict=True)
    together(*(partial(_merge, *cut, *into) for cut, *into in work), threads=threads)
    return Counts(pairs, links, jumps)


class KeptCounts(NamedTuple):
    """The pairs that a pass keeps. `linked` holds each side's links by word, in units."""

    pairs: Longs
    links: NDArray[np.float32]
    linked: list[Longs]
    jumps: Longs


def prune(counts: Counts, least: float, sizes: tuple[int, int]) -> KeptCounts:
    """Keep the pairs whose count is above `least`. `sizes` are those of the two vocabularies."""
    pairs, links = np.empty(len(counts.pairs), np.int64), np.empty(len(counts.pairs), np.float32)
    linked = [np.zeros(size, np.int64) for size in sizes]
    size = _prune(counts.pairs, counts.links, int(least * UNIT), pairs, links, *linked)
    return KeptCounts(pairs[:size], links[:size], linked, counts.jumps)


def to_units(counts: NDArray[np.float32]) -> Longs:
    return (counts * np.float32(UNIT)).astype(np.int64)


def from_units(counts: NDArray[np.number]) -> NDArray[np.float32]:
    return counts.astype(np.float32) * np.float32(1 / UNIT)


@kernel
def _sum_runs(cells: Longs, links: Longs) -> int:
    """Turn sorted cells into distinct pairs, in place, and return their number."""
    last, previous, summed = -1, -1, 0
    for cell in cells:
        pair = (cell >> SOURCE_SHIFT & MOST_WORDS - 1) << 32 | cell >> TARGET_SHIFT & MOST_WORDS - 1
        count = np.uint32((cell & 0xFFFF) << _DROPPED_BITS).view(np.float32)
        summed = int(count * np.float32(UNIT)) + pick(pair == previous, summed, 0)
        last, previous = last + (pair != previous), pair
        cells[np.uint64(last)], links[np.uint64(last)] = pair, summed
    return last + 1


@kernel
def _prune(
    pairs: Longs,
    links: Longs,
    least: int,
    kept: Longs,
    counts: NDArray[np.float32],
    of_source: Longs,
    of_target: Longs,
) -> int:
    size = 0
    for k in range(len(pairs)):
        count = pick(links[k] > least, links[k], 0)
        of_source[np.uint64(pairs[k] >> 32)] += count
        of_target[np.uint32(pairs[k])] += count
        kept[size], counts[size] = pairs[k], np.float32(count) * np.float32(1 / UNIT)
        size += count > 0
    return size


@kernel
def _merged_size(left: Longs, right: Longs) -> int:
    i = j = size = 0
    while i < len(left) and j < len(right):
        a, b = left[np.uint64(i)], right[np.uint64(j)]
        i, j, size = i + (a <= b), j + (b <= a), size + 1
    return size + len(left) - i + len(right) - j


@kernel
def _merge(
    left: Longs, left_links: Longs, right: Longs, right_links: Longs, pairs: Longs, links: Longs
) -> int:
    i = j = size = 0
    while i < len(left) and j < len(right):
        a, b = left[np.uint64(i)], right[np.uint64(j)]
        pairs[size] = min(a, b)
        links[size] = pick(a <= b, left_links[np.uint64(i)], 0) + pick(
            b <= a, right_links[np.uint64(j)], 0
        )
        i, j, size = i + (a <= b), j + (b <= a), size + 1  # No branch to mispredict.
    for k in range(i, len(left)):
        pairs[size], links[size], size = left[k], left_links[k], size + 1
    for k in range(j, len(right)):
        pairs[size], links[size], size = right[k], right_links[k], size + 1
    return size

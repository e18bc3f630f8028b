"""A small feed-forward network that corrects a link's log odds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import lean_kernel
from bitext.kernels.intrinsics import trailing_zeros
from bitext.kernels.simd import LANES, above, aligned_zeros, load, positive, spread, store, total

Floats = NDArray[np.float32]
Index = int | np.unsignedinteger
"""An unsigned index spares a kernel the test for a negative one."""

WIDTH = 4 * LANES
NARROW = LANES
LOG_ODDS_SCALE = 4.0
"""Column 0 holds the log odds divided by this, which keeps it in the range of the others."""

_ZEROS = np.zeros(WIDTH, np.float32)


class Inputs(NamedTuple):
    """One row for each candidate link. Column 0 of `numbers` is its log odds so far."""

    numbers: Floats
    categories: NDArray[np.uint16]


class Weights(NamedTuple):
    table: Floats
    first: Floats
    second: Floats
    last: Floats
    inputs: int


@dataclass(frozen=True)
class ScorerNetwork:
    """Two hidden layers with ReLU. Each category adds a row of `table` to the first."""

    table: Floats  # (categories, WIDTH)
    first: Floats  # (numbers, WIDTH)
    second: Floats  # (WIDTH + 1, NARROW); the last row is the bias.
    last: Floats  # (NARROW + 1,); likewise.

    @classmethod
    def untrained(cls, numbers: int, categories: int, seed: int = 0) -> "ScorerNetwork":
        """A network that leaves the odds as they are."""
        random = np.random.default_rng(seed)
        first = random.normal(0, numbers**-0.5, (numbers, WIDTH))
        second = random.normal(0, WIDTH**-0.5, (WIDTH + 1, NARROW))
        parts = np.zeros((categories, WIDTH)), first, second, np.zeros(NARROW + 1)
        return cls(*(part.astype(np.float32) for part in parts))

    @property
    def parts(self) -> tuple[Floats, Floats, Floats, Floats]:
        return self.table, self.first, self.second, self.last

    def rounded(self) -> "ScorerNetwork":
        """Round the weights to half precision, as saving does, so that saving changes no link."""
        return ScorerNetwork(*(part.astype(np.float16).astype(np.float32) for part in self.parts))

    @cached_property
    def weights(self) -> Weights:
        """The parts as `correction` reads them: flat, and starting on cache lines."""
        table, first, second, last = (aligned_zeros(part.size) for part in self.parts)
        weights = Weights(table, first, second, last, len(self.first))
        for flat, part in zip(weights[:4], self.parts, strict=True):
            flat[:] = part.ravel()
        return weights

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the parts without what is cached."""
        return ScorerNetwork, self.parts


@lean_kernel
def sum_categories(
    table: Floats, categories: NDArray[np.uint16], looks: NDArray[np.intp], into: Floats, at: int
) -> None:
    """Add up the table's rows for some of a word's categories."""
    summed = _load_wide(_ZEROS, 0)
    for look in looks:
        summed = _add_wide(summed, table, categories[np.uint64(look)] * WIDTH)
    for part in range(4):
        store(into, at + part * LANES, summed[part])


@lean_kernel
def correction(
    weights: Weights,
    numbers: Floats,
    at: int,
    word_sums: Floats,
    words: tuple[int, int],
    pair_categories: NDArray[np.uint16],
    hidden: Floats,
) -> np.float32:
    """What the network adds to one candidate's log odds.

    The candidate's inputs start `at` that place in `numbers`, which must run on for `LANES` more.
    `words` says where its two words' results of `sum_categories` lie in `word_sums`.
    """
    table, first, second, last, inputs = weights
    summed = _add_wide(_load_wide(word_sums, words[0]), word_sums, words[1])
    for column in range(2):
        summed = _add_wide(summed, table, pair_categories[column] * WIDTH)
    a, b, c, d = summed
    zero = spread(0)
    for block in range(0, inputs, 64):
        present = 0  # Most inputs are zero, so only the others are visited.
        for lane in range(0, min(inputs - block, 64), LANES):
            values = load(numbers, at + block + lane)
            present |= above(values * values, zero) << lane
        if inputs - block < 64:
            present &= (1 << inputs - block) - 1
        while present:
            column = block + trailing_zeros(present)
            value, row = spread(numbers[np.uint64(at + column)]), column * WIDTH
            a, b = a + value * load(first, row), b + value * load(first, row + LANES)
            c = c + value * load(first, row + 2 * LANES)
            d = d + value * load(first, row + 3 * LANES)
            present = int(np.int64(np.uint64(present) & np.uint64(present) - np.uint64(1)))
    for part, values in enumerate((a, b, c, d)):
        store(hidden, part * LANES, positive(values))
    a, b, c, d = load(second, WIDTH * NARROW), zero, zero, zero
    for unit in range(0, WIDTH, 4):
        a = a + spread(hidden[unit]) * load(second, unit * NARROW)
        b = b + spread(hidden[unit + 1]) * load(second, (unit + 1) * NARROW)
        c = c + spread(hidden[unit + 2]) * load(second, (unit + 2) * NARROW)
        d = d + spread(hidden[unit + 3]) * load(second, (unit + 3) * NARROW)
    return total(positive(a + b + (c + d)) * load(last, 0)) + last[NARROW]


@lean_kernel
def _load_wide(array: Floats, at: int) -> tuple[Any, ...]:
    """`WIDTH` values, as four vectors."""
    return (
        load(array, at),
        load(array, at + LANES),
        load(array, at + 2 * LANES),
        load(array, at + 3 * LANES),
    )


@lean_kernel
def _add_wide(summed: tuple[Any, ...], array: Floats, at: int) -> tuple[Any, ...]:
    a, b, c, d = _load_wide(array, at)
    return summed[0] + a, summed[1] + b, summed[2] + c, summed[3] + d

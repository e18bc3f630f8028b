"""Phrase probabilities, smoothed as Moses does it (Foster, Kuhn and Johnson 2006)."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smt.lm.kneser_ney import FIXED_DISCOUNTS, estimate_discounts

Smoothing = Literal["none", "good-turing", "kneser-ney"]
_GOOD_TURING_UP_TO = 8
_LARGEST_DISCOUNTS = np.array([0, 0.9, 1.9, 2.9])

HIGHEST_COUNT = _GOOD_TURING_UP_TO + 2
"""Smoothing need not tell larger counts apart."""


class Totals(NamedTuple):
    """For each pair, how often its phrase on one side occurs, and in how many distinct pairs."""

    tokens: NDArray[np.int32]
    types: NDArray[np.int32]

    @classmethod
    def of(cls, phrases: NDArray[np.int32], counts: NDArray[np.int32]) -> "Totals":
        totals = np.bincount(phrases, counts), np.bincount(phrases, counts > 0)
        return cls(*(total.astype(np.int32).take(phrases) for total in totals))

    def take(self, rows: NDArray[np.int32]) -> "Totals":
        return Totals(self.tokens.take(rows), self.types.take(rows))


def smooth_counts(
    counts: NDArray[np.int32],
    sources: Totals,
    targets: Totals,
    smoothing: Smoothing,
    counts_of_counts: NDArray[np.int64],
) -> NDArray[np.float64]:
    """What to divide by either phrase's total. `counts_of_counts` are of the whole table."""
    if smoothing == "good-turing":
        return counts * _good_turing_shares(counts_of_counts).take(counts, mode="clip")
    if smoothing == "kneser-ney":
        estimated = estimate_discounts(counts_of_counts)
        discounts = FIXED_DISCOUNTS if estimated is None else estimated
        taken = np.minimum(discounts, _LARGEST_DISCOUNTS).take(counts, mode="clip")
        return counts + taken * (sources.types * (targets.types / counts_of_counts.sum()) - 1)
    return counts.astype(np.float64)


def _good_turing_shares(counts_of_counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """The share of each small count that is kept, and 1 for all larger ones."""
    sizes, seen = np.arange(1, _GOOD_TURING_UP_TO + 1), counts_of_counts + 0.1
    shares = np.minimum((sizes + 1) / sizes * seen[sizes + 1] / seen[sizes], 1)
    return np.maximum.accumulate(np.concatenate([[0.01], shares, [1]]))

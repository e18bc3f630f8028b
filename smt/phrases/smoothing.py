"""Phrase probabilities, smoothed as Moses does it (Foster, Kuhn and Johnson 2006)."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smt.lm.kneser_ney import FIXED_DISCOUNTS, estimate_discounts

Smoothing = Literal["none", "good-turing", "kneser-ney"]
_GOOD_TURING_UP_TO = 8
_LARGEST_DISCOUNTS = np.array([0, 0.9, 1.9, 2.9])


class Totals(NamedTuple):
    """For each pair, how often its phrase on one side occurs, and in how many distinct pairs."""

    tokens: NDArray[np.int32]
    types: NDArray[np.int32]

    @classmethod
    def of(cls, phrases: NDArray[np.int32], counts: NDArray[np.int32]) -> "Totals":
        tokens, types = np.bincount(phrases, counts), np.bincount(phrases)
        return cls(tokens.astype(np.int32)[phrases], types.astype(np.int32)[phrases])


def phrase_probabilities(
    counts: NDArray[np.int32], given: Totals, predicted: Totals, smoothing: Smoothing
) -> NDArray[np.float64]:
    """P(predicted phrase | given phrase) for each pair."""
    adjusted = counts.astype(np.float64)
    if smoothing == "good-turing":
        adjusted *= _good_turing_shares(counts)[np.minimum(counts, _GOOD_TURING_UP_TO + 1)]
    elif smoothing == "kneser-ney":
        estimated = estimate_discounts(counts)
        discounts = FIXED_DISCOUNTS if estimated is None else estimated
        taken = np.minimum(discounts, _LARGEST_DISCOUNTS)[np.minimum(counts, 3)]
        adjusted += taken * (given.types * (predicted.types / len(counts)) - 1)
    return adjusted / given.tokens


def _good_turing_shares(counts: NDArray[np.int32]) -> NDArray[np.float64]:
    """The share of each small count that is kept, and 1 for all larger ones."""
    sizes = np.arange(1, _GOOD_TURING_UP_TO + 1)
    seen = np.bincount(counts, minlength=_GOOD_TURING_UP_TO + 2) + 0.1
    shares = np.minimum((sizes + 1) / sizes * seen[sizes + 1] / seen[sizes], 1)
    return np.maximum.accumulate(np.concatenate([[0.01], shares, [1]]))

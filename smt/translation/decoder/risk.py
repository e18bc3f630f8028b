"""Minimum Bayes risk: of some likely translations, the one that agrees best with the others.

Each is scored by BLEU against the n-grams that the list as a whole expects (DeNero et al. 2009).
"""

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from bitext.kernels.hashing import Slots, claim, mix, new_slots
from bitext.text.vocabulary import lengths_of
from smt.significance.bleu import ORDER

_NGRAM = np.dtype([("expected", np.float64), ("last_seen", np.int64)])
_SMOOTHING = 0.1


def least_risky(
    words: NDArray[np.int32], bounds: NDArray[np.int64], scores: NDArray[np.float64]
) -> int:
    """The number of the best translation. `scores` are logs of unnormalised probabilities."""
    shares, lengths = np.exp(scores - scores.max()), lengths_of(bounds)
    shares /= shares.sum()
    most, matches = ORDER * len(words), np.zeros((len(scores), ORDER))
    _match(words, bounds, shares, new_slots(most), np.zeros(most + 1, _NGRAM), matches)
    possible = np.maximum(lengths[:, None] - np.arange(ORDER), 0)
    precision = np.log((matches + _SMOOTHING) / (possible + _SMOOTHING)).mean(1)
    brevity = np.minimum(1 - (shares * lengths).sum() / np.maximum(lengths, _SMOOTHING), 0)
    return int(np.argmax(precision + brevity))


@kernel
def _match(
    words: NDArray[np.int32],
    bounds: NDArray[np.int64],
    shares: NDArray[np.float64],
    slots: Slots,
    ngrams: NDArray[np.void],
    matches: NDArray[np.float64],
) -> None:
    """A first pass finds each n-gram's probability, and a second adds those up by translation."""
    listed = 0
    for visit in range(2 * len(shares)):
        is_second, own = divmod(visit, len(shares))
        for start in range(bounds[own], bounds[own + 1]):
            key = 0
            for extra in range(min(ORDER, bounds[own + 1] - start)):
                key = mix(key, words[start + extra])
                number = slots[claim(slots, 1, key, listed)]["value"]
                ngram, listed = ngrams[number], listed + (number == listed)
                if ngram["last_seen"] <= visit:
                    ngram["last_seen"] = visit + 1
                    if is_second:
                        matches[own, extra] += ngram["expected"]
                    else:
                        ngram["expected"] += shares[own]

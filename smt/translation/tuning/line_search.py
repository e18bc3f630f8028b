"""Och's (2003) exact search for the best step along one direction in weight space.

Along it, each translation's score is a straight line, so a sentence's best translation changes only
where the upper envelope of its lines bends.
"""

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import lean_kernel
from smt.significance.bleu import bleu
from smt.translation.tuning.pool import Values
from smt.translation.tuning.references import Statistics

_NARROWEST = 1e-5  # A narrower interval is an artefact of rounding.


def best_step(
    scores: Values,
    slopes: Values,
    bounds: NDArray[np.int64],
    statistics: Statistics,
    limits: tuple[float, float],
) -> tuple[float, float]:
    """The step within `limits` that gives the highest BLEU, and that BLEU.

    Sentence n has the translations `bounds[n]:bounds[n + 1]`.
    """
    winners, steps = np.empty(len(scores), np.int32), np.empty(len(scores))
    size = _envelopes(scores, slopes, bounds, np.empty(len(scores), np.int32), winners, steps)
    rows, steps = statistics.take(winners[:size], 0), steps[:size]
    is_bend = steps > -np.inf
    bends = np.flatnonzero(is_bend)
    bends = bends[steps[bends].argsort(kind="stable")]
    totals = np.vstack([rows[~is_bend].sum(0), rows[bends] - rows[bends - 1]]).cumsum(0)
    edges = np.clip(np.concatenate([[-np.inf], steps[bends], [np.inf]]), *limits)
    low, high = edges[:-1], edges[1:]
    values = np.where(high - low > _NARROWEST, bleu(totals), -1)
    middles = (low + high) / 2
    best = np.flatnonzero(values == values.max())
    nearest = best[np.abs(middles[best]).argmin()]
    return float(middles[nearest]), float(values[nearest])


@lean_kernel
def _contenders(
    scores: Values, slopes: Values, first: int, end: int, kept: NDArray[np.int32]
) -> int:
    """List the lines that the flattest, the steepest and the highest at 0 do not hide together."""
    flat = steep = top = first
    for line in range(first, end):
        flat = line if slopes[line] < slopes[flat] else flat
        steep = line if slopes[line] > slopes[steep] else steep
        top = line if scores[line] > scores[top] else top
    size = 0
    for line in range(first, end):
        outer = flat if slopes[line] < slopes[top] else steep
        drop = (np.float64(scores[line]) - scores[top]) * abs(
            np.float64(slopes[outer]) - slopes[top]
        )
        allowed = (np.float64(scores[outer]) - scores[top]) * abs(
            np.float64(slopes[line]) - slopes[top]
        )
        kept[size] = line
        size += drop >= allowed
    return size


@lean_kernel
def _envelopes(
    scores: Values,
    slopes: Values,
    bounds: NDArray[np.int64],
    kept: NDArray[np.int32],
    winners: NDArray[np.int32],
    steps: NDArray[np.float64],
) -> int:
    """For each sentence, the winning lines from left to right, and where each starts to win."""
    size = 0
    for sentence in range(len(bounds) - 1):
        left = _contenders(scores, slopes, bounds[sentence], bounds[sentence + 1], kept)
        winner, step = kept[0], -np.inf
        for line in kept[:left]:
            if (slopes[line], -scores[line]) < (slopes[winner], -scores[winner]):
                winner = line
        while winner >= 0:
            winners[size], steps[size] = winner, step
            size += 1
            # Only steeper lines can overtake it; the first to do so wins next.
            steeper, successor, step = 0, -1, np.inf
            for line in kept[:left]:
                gain = np.float64(slopes[line]) - slopes[winner]
                if gain > 0:
                    kept[steeper] = line
                    steeper += 1
                    crossing = (np.float64(scores[winner]) - scores[line]) / gain
                    if crossing < step:
                        successor, step = line, crossing
            left, winner = steeper, successor
    return size

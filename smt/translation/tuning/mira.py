"""k-best batch MIRA (Cherry and Foster 2012).

For each sentence in turn, the weights move so that a translation which is both likely and good, the
hope, outscores one that is likely and bad, the fear. A translation's BLEU is that of a background
of recent translations with it added.
"""

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.runtime.workers import map_shards
from smt.significance.bleu import ORDER
from smt.translation.tuning.pool import Pool, Values, Weights
from smt.translation.tuning.references import Statistics

_RUNS, _EPOCHS = 4, 10
_LARGEST_STEP = 0.001  # Moses steps ten times as far, which did worse on held-out text.
_DECAY = 0.999


def mira(
    pool: Pool,
    start: Weights,
    tunable: NDArray[np.bool_],
    random: np.random.Generator,
    threads: int | None,
) -> Weights:
    """The mean of several runs, each of which visits the sentences in its own order."""
    differences, sentences = np.ascontiguousarray(pool.differences.T), len(pool.bounds) - 1

    def run(visits: NDArray[np.int64]) -> Weights:
        total, background = np.zeros(len(start)), np.ones(pool.statistics.shape[1])
        arrays = differences, pool.statistics, pool.bounds
        _run(*arrays, visits.ravel(), tunable, start.copy(), background, total)
        return total / visits.size

    visits = random.permuted(np.tile(np.arange(sentences), (_RUNS, _EPOCHS, 1)), axis=2)
    return np.where(tunable, np.mean(list(map_shards(run, visits, threads)), axis=0), start)


@lean_kernel
def _gain(background: NDArray[np.float64], row: Statistics) -> float:
    """BLEU with this row added, times the length, so that it is on the scale of one sentence."""
    matched = possible = 1.0
    for extra in range(ORDER):
        matched *= background[extra] + row[extra]
        possible *= background[ORDER + extra] + row[ORDER + extra]
    wanted = background[-1] + row[-1]
    brevity = np.exp(min(1 - wanted / (background[ORDER] + row[ORDER]), 0.0))
    return float((matched / possible) ** (1 / ORDER) * brevity * wanted)


@kernel
def _run(
    features: Values,
    statistics: Statistics,
    bounds: NDArray[np.int64],
    visits: NDArray[np.int64],
    tunable: NDArray[np.bool_],
    weights: Weights,
    background: NDArray[np.float64],
    total: Weights,
) -> None:
    """`total` gets the sum of the weights after each visit."""
    for sentence in visits:
        best = hope = fear = (-np.inf, 0.0, bounds[sentence])
        for row in range(bounds[sentence], bounds[sentence + 1]):
            score, gain = 0.0, _gain(background, statistics[row])
            for column in range(len(weights)):
                score += weights[column] * features[row, column]
            best = (score, gain, row) if score > best[0] else best
            hope = (score + gain, gain, row) if score + gain > hope[0] else hope
            fear = (score - gain, gain, row) if score - gain > fear[0] else fear
        loss, square = hope[1] - fear[1], 0.0
        for column in range(len(weights)):
            difference = features[hope[2], column] - features[fear[2], column]
            loss -= weights[column] * difference
            square += tunable[column] * difference * difference
        step = min(loss / square, _LARGEST_STEP) if loss > 0 and square > 0 else 0.0
        for column in range(len(weights)):
            difference = features[hope[2], column] - features[fear[2], column]
            weights[column] += tunable[column] * step * difference
            total[column] += weights[column]
        for column in range(len(background)):
            background[column] = _DECAY * background[column] + statistics[best[2], column]

"""Minimum error rate training (Och 2003): the weights that rank a pool of translations best."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from bitext.runtime.workers import map_shards
from smt.translation.tuning.line_search import best_step
from smt.translation.tuning.pool import Pool, Values, Weights

_RESTARTS = 3
_RANDOM_DIRECTIONS = 6
_MOST_SWEEPS = 8
_LEAST_GAIN = 0.01  # BLEU points that make another sweep worth while


def mert(
    pool: Pool,
    start: Weights,
    tunable: NDArray[np.bool_],
    reach: float,
    random: np.random.Generator,
    threads: int | None,
) -> Weights:
    """Climb from `start` and from random points. A feature that never varies is held fixed.

    The pool says little about distant weights, so none moves by more than `reach` times their mean.
    """
    free = tunable & pool.differences.any(axis=1)
    if not free.any():
        return start
    size = np.abs(start[free]).mean() or 1.0
    slanted = random.normal(size=(_RANDOM_DIRECTIONS, len(start))) * free / np.sqrt(free.sum())
    directions = [(d, pool.scores(d)) for d in np.vstack([np.eye(len(start))[free], slanted])]
    box = start + reach * size * np.array([-1.0 * free, free])
    points = [start, *random.uniform(box[0], box[1], (_RESTARTS, len(start)))]
    climbs = map_shards(partial(_climb, pool, directions, box), points, threads)
    best = max(climbs, key=lambda climb: climb[0])[1]
    # Only the ratios matter, so the scale is kept as it was beside the fixed weights.
    return np.where(free, best * size / (np.abs(best[free]).mean() or size), start)


def _climb(
    pool: Pool, directions: list[tuple[Weights, Values]], box: Weights, weights: Weights
) -> tuple[float, Weights]:
    reached = -np.inf
    for _ in range(_MOST_SWEEPS):
        scores, before = pool.scores(weights), reached
        for direction, slopes in directions:
            moving = direction != 0
            walls = (box - weights)[:, moving] / direction[moving]
            limits = walls.min(axis=0).max(), walls.max(axis=0).min()
            step, value = best_step(scores, slopes, pool.bounds, pool.statistics, limits)
            if value > reached:
                reached, weights = value, weights + step * direction
                scores += np.float32(step) * slopes
        if reached - before < _LEAST_GAIN:
            break
    return reached, weights

"""The weights that rank a pool of translations best."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from bitext.shards import map_shards
from smt.tuning.line_search import Values, best_step
from smt.tuning.pool import Pool

Weights = NDArray[np.float64]
_RANDOM_DIRECTIONS = 6
_MOST_SWEEPS = 8
_LEAST_GAIN = 0.01  # BLEU points that make another sweep worth while


def optimize(
    pool: Pool,
    start: Weights,
    tunable: NDArray[np.bool_],
    restarts: int,
    random: np.random.Generator,
    threads: int | None,
) -> Weights:
    """Climb from `start` and from random points near it. A feature that never varies is held fixed."""
    free = tunable & pool.differences.any(axis=1)
    if not free.any():
        return start
    size = np.abs(start[free]).sum() or 1.0
    slanted = random.normal(size=(_RANDOM_DIRECTIONS, len(start))) * free / np.sqrt(free.sum())
    directions = [(d, pool.scores(d)) for d in np.vstack([np.eye(len(start))[free], slanted])]
    offsets = random.uniform(-1, 1, (restarts, len(start))) * free * size / free.sum()
    climbs = map_shards(partial(_climb, pool, directions), [start, *(start + offsets)], threads)
    best = max(climbs, key=lambda climb: climb[0])[1]
    # Only the ratios matter, so the scale is kept as it was beside the fixed weights.
    return np.where(free, best * size / (np.abs(best[free]).sum() or size), start)


def _climb(
    pool: Pool, directions: list[tuple[Weights, Values]], weights: Weights
) -> tuple[float, Weights]:
    reached = -np.inf
    for _ in range(_MOST_SWEEPS):
        scores, before = pool.scores(weights), reached
        for direction, slopes in directions:
            step, value = best_step(scores, slopes, pool.bounds, pool.statistics)
            if value > reached:
                reached, weights = value, weights + step * direction
                scores += np.float32(step) * slopes
        if reached - before < _LEAST_GAIN:
            break
    return reached, weights

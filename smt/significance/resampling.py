"""The two tests, as arithmetic on each sentence's row of counts."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Score = Callable[[Floats], Floats]
"""From sums of rows, along the last axis, to scores."""

_DRAWS_AT_A_TIME = 1_000_000
_TIE = 1e-9  # Scores closer than this differ only by rounding.


class Measured(NamedTuple):
    """One metric's counts. Each system, baseline first, is an array (runs, sentences, counts)."""

    name: str
    signature: str
    lower_is_better: bool
    score: Score
    systems: Sequence[Floats]

    def run_scores(self, system: int) -> Floats:
        return self.score(self.systems[system].sum(axis=1))


def resampled_scores(measured: Measured, samples: int, seed: int) -> Floats:
    """Each system's mean score over its runs, on each resampled test set (Koehn 2004).

    All systems get the same sentences. Runs are resampled too, so their spread counts; systems
    with equal counts draw the same runs.
    """
    runs = np.concatenate(measured.systems)
    sentences, random = runs.shape[1], np.random.default_rng(seed)
    side_by_side = runs.transpose(1, 0, 2).reshape(sentences, -1)
    by_run = []
    for size in _batches(samples, sentences):
        drawn = random.integers(0, sentences, (size, sentences))
        drawn += np.arange(size)[:, None] * sentences
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(size, sentences)
        by_run.append(
            measured.score((times.astype(float) @ side_by_side).reshape(size, len(runs), -1))
        )
    ends = np.cumsum([len(system) for system in measured.systems])
    means = []
    for system, scores in zip(
        measured.systems, np.split(np.vstack(by_run), ends[:-1], 1), strict=True
    ):
        twin = next(n for n, other in enumerate(measured.systems) if np.array_equal(system, other))
        # Drawing one run fewer than there are undoes the bootstrap's bias to a small variance.
        shape = samples, max(len(system) - 1, 1)
        picks = np.random.default_rng([seed, twin]).integers(0, len(system), shape)
        means.append(np.take_along_axis(scores, picks, axis=1).mean(axis=1))
    return np.array(means)


def shuffled_differences(
    score: Score, baseline: Floats, system: Floats, samples: int, seed: int
) -> Floats:
    """The difference after a coin has exchanged each sentence's two outputs, run by run.

    This is approximate randomisation, stratified by run as in Clark et al. (2011).
    """
    random, gaps = np.random.default_rng(seed), baseline - system
    sums = baseline.sum(axis=1, keepdims=True), system.sum(axis=1, keepdims=True)
    runs, sentences, _ = gaps.shape
    differences = []
    for size in _batches(samples, runs * sentences):
        moved = random.integers(0, 2, (runs, size, sentences), np.uint8).astype(float) @ gaps
        differences.append((score(sums[1] + moved) - score(sums[0] - moved)).mean(axis=0))
    return np.concatenate(differences)


def p_value(by_chance: Floats, observed: float) -> float:
    """The share of chance differences at least as large as the observed one, itself counted."""
    return (1 + int(np.sum(abs(by_chance) >= abs(observed) - _TIE))) / (1 + len(by_chance))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them stays within the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def _batches(samples: int, draws_each: int) -> Iterator[int]:
    size = max(_DRAWS_AT_A_TIME // draws_each, 1)
    return (min(size, samples - done) for done in range(0, samples, size))

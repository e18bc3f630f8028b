"""Hashed features and the tables that they index, for the segmenter and the models built on it."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitext.segmenter import kernels
from bitext.text.code_points import Codes

Keys = NDArray[np.uint32]

_SPARE_KEYS = 3


class KeyTable:
    """Small numbers under sorted 32-bit hashes. It holds no words, and what it lacks is 0."""

    def __init__(self, keys: Keys, entries: NDArray[np.integer]) -> None:
        buckets = np.zeros((1 << 16) + 1, np.int32)
        np.cumsum(np.bincount(keys >> 16, minlength=1 << 16), out=buckets[1:])
        # What kernels read: where the keys with each upper half start, the keys, and the entries.
        self.arrays = (
            buckets,
            np.append(keys, np.full(_SPARE_KEYS, 0xFFFFFFFF, np.uint32)),
            np.pad(entries.astype(np.int32), (0, _SPARE_KEYS)),
        )
        self.keys, self.entries = (array[:-_SPARE_KEYS] for array in self.arrays[1:])

    @classmethod
    def numbering(cls, keys: Keys) -> "KeyTable":
        """The table that gives each key its place, counted from 1."""
        return cls(keys, np.arange(1, len(keys) + 1))

    def look_up(self, keys: Keys) -> NDArray[np.int32]:
        found = np.empty(keys.shape, np.int32)
        kernels.look_up(keys.ravel(), *self.arrays, found.ravel())
        return found


def hash_words(codes: Codes, bounds: NDArray[np.int64]) -> Keys:
    """A key for each word of `codes`, where each has one separator after it."""
    keys = np.empty(len(bounds) - 1, np.uint32)
    kernels.hash_words(codes, bounds, keys)
    return keys


def compile_templates(
    templates: Sequence[Sequence[Any]], facts: Sequence[Any]
) -> NDArray[np.int64]:
    """Each template as the columns of its facts, padded with -1."""
    columns = np.full((len(templates), max(map(len, templates))), -1, np.int64)
    for row, template in zip(columns, templates, strict=True):
        row[: len(template)] = [facts.index(fact) for fact in template]
    return columns


def hash_features(facts: NDArray[np.int32], templates: NDArray[np.int64], bits: int = 32) -> Keys:
    """For each row of facts, a hash of each template's combination of them."""
    features = np.empty((len(facts), len(templates)), np.uint32)
    kernels.hash_features(facts, templates, bits, features)
    return features


def choose(
    features: Keys, groups: NDArray[np.int32], weights: NDArray[np.int16]
) -> NDArray[np.int32]:
    """The best row of each group. Groups are numbered in order from 0, and none is empty."""
    best = np.empty(groups[-1] + 1, np.int32)
    kernels.choose(features, groups, weights, best)
    return best


class Ranking:
    """Learns weights by which `choose` prefers the right rows: a log-linear model, with AdaGrad."""

    GROUPS_IN_BATCH, STEP, DAMPING = 500, 0.15, 1.0

    def __init__(self, bits: int) -> None:
        self._size = 1 << bits
        self._batches: list[tuple[NDArray[Any], ...]] = []

    def add(
        self,
        features: Keys,
        groups: NDArray[np.int32],
        right: NDArray[np.bool_],
        importance: NDArray[np.float64],
    ) -> None:
        """Several rows of a group may be right. `importance` has an entry for each group."""
        telling = (np.bincount(groups, right) % np.bincount(groups) > 0)[groups].nonzero()[0]
        edges = groups[telling].searchsorted(np.arange(0, len(importance), self.GROUPS_IN_BATCH))
        for rows in np.split(telling, edges):
            if len(rows):
                group = groups[rows]
                self._batches.append(
                    (features[rows], group - group[0], right[rows], importance[group])
                )

    def fit(self, epochs: int, seed: int) -> NDArray[np.int16]:
        weights, squares = np.zeros(self._size), np.full(self._size, self.DAMPING)
        generator = random.Random(seed)
        for _ in range(epochs):
            generator.shuffle(self._batches)
            for features, groups, right, importance in self._batches:
                odds = np.exp(weights[features].sum(axis=1))
                errors = importance * (_shares(odds * right, groups) - _shares(odds, groups))
                gradient = np.bincount(features.ravel(), errors.repeat(features.shape[1]))
                moved = (gradient != 0).nonzero()[0]
                squares[moved] += gradient[moved] ** 2
                weights[moved] += self.STEP * gradient[moved] / np.sqrt(squares[moved])
        return np.round(weights * 64).astype(np.int16)


def _shares(odds: NDArray[np.float64], groups: NDArray[np.int32]) -> NDArray[np.float64]:
    return odds / np.bincount(groups, odds)[groups]

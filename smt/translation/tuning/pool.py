"""The n-best lists of all rounds, merged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.hashing import number_keys, row_keys
from bitext.text.vocabulary import bounds_of
from smt.translation.tuning.references import Statistics

Values = NDArray[np.float32]
Weights = NDArray[np.float64]


@dataclass(frozen=True)
class Pool:
    """One row for each translation, in order of sentence."""

    sentences: NDArray[np.int64]
    features: Values
    statistics: Statistics

    @classmethod
    def merge(cls, pools: list["Pool"]) -> "Pool":
        sentences = np.concatenate([pool.sentences for pool in pools])
        features = np.concatenate([pool.features for pool in pools])
        statistics = np.concatenate([pool.statistics for pool in pools])
        _, distinct = number_keys(sentences, row_keys(features), row_keys(statistics))
        rows = distinct[sentences[distinct].argsort(kind="stable")]
        return cls(sentences[rows], features.take(rows, 0), statistics.take(rows, 0))

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def bounds(self) -> NDArray[np.int64]:
        return bounds_of(np.bincount(self.sentences))

    @cached_property
    def differences(self) -> Values:
        """Shape (features, rows): each value less that of its sentence's first translation.

        Only these decide the ranking, and they are small enough for float32 to hold precisely.
        """
        firsts = self.features.take(self.bounds[self.sentences], 0)
        return np.ascontiguousarray((self.features - firsts).T)

    def scores(self, weights: NDArray[np.float64]) -> Values:
        return np.asarray(np.einsum("f,fr->r", weights.astype(np.float32), self.differences))

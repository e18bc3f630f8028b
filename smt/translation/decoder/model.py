"""What the decoder searches with."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smt.lm import LanguageModel
from smt.translation.context.networks import Networks
from smt.translation.context.traits import CLASS_NAMES, classes_in
from smt.translation.moses_ini import CLASS_MODEL, FeatureKind, MosesConfig
from smt.translation.phrases import PhraseTable

LN_10 = math.log(10)


@dataclass(frozen=True, eq=False)
class Model:
    config: MosesConfig
    table: PhraseTable
    language_models: list[LanguageModel]
    networks: Networks | None = None
    reopen: Callable[[MosesConfig], "Model"] | None = None
    """Opens it from its files. This is sent to a cluster's workers in place of the tables."""

    def __reduce__(self) -> tuple[Any, ...]:
        if self.reopen is None:
            return Model, (self.config, self.table, self.language_models, self.networks)
        return self.reopen, (self.config,)

    def shortlists(self, weights: NDArray[np.float64]) -> dict[int, NDArray[np.int32]]:
        """A cache of each phrase's best pairs, keyed by its first pair. New weights empty it."""
        return self._shortlists(weights.tobytes())

    @cached_property
    def _shortlists(self) -> Callable[[bytes], dict[int, NDArray[np.int32]]]:
        return lru_cache(maxsize=1)(lambda _: {})

    @cached_property
    def early_models(self) -> int:
        """How many language models are of words. Those of classes come after them."""
        features = self.config.of_kind(FeatureKind.LANGUAGE_MODEL)
        return sum(feature.function != CLASS_MODEL for feature in features)

    def lm_words(self, words: list[str], traits: NDArray[np.int32]) -> NDArray[np.int32]:
        """Each word's number in each language model: shape (models, words)."""
        rows = [model.word_ids(words) for model in self.language_models[: self.early_models]]
        for model in self.language_models[self.early_models :]:
            rows.append(model.word_ids(CLASS_NAMES).take(classes_in(traits)))
        return np.array(rows, np.int32).reshape(len(rows), len(words))

    @cached_property
    def table_lm_words(self) -> NDArray[np.int32]:
        return self.lm_words(self.table.text.target_words, self.table_traits)

    def traits(self, words: list[str], side: int) -> NDArray[np.int32]:
        """What the networks see of source (0) or target (1) words. Without any it is nothing."""
        if self.networks is None:
            return np.zeros((0, 4), np.int32)
        return (self.networks.source, self.networks.target)[side].of(words)

    @cached_property
    def table_traits(self) -> NDArray[np.int32]:
        return self.traits(self.table.text.target_words, 1)

    def lm_features(
        self, lm_words: NDArray[np.int32], bounds: NDArray[np.int64], first_state: int
    ) -> NDArray[np.float64]:
        """Each language model's feature value for each run of words: shape (runs, models)."""
        runs = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
        values = np.empty((len(bounds) - 1, len(self.language_models)))
        for column, model in enumerate(self.language_models):
            scores = model.score_runs(np.ascontiguousarray(lm_words[column]), bounds, first_state)
            values[:, column] = LN_10 * np.bincount(runs, scores, len(values))
        return values

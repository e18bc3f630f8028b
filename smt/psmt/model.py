"""A trained phrase-based transliterator, and its folder."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bitext.storage.model_checks import check_shapes, opening, require
from bitext.storage.model_folders import load_folder, save_folder
from bitext.text.lines import PathLike
from fsa_translit.automaton.rules import Script
from fsa_translit.names.learned import (
    LearnedTransliterator,
    Support,
    prefixed,
    unprefixed,
)
from smt.lm import LanguageModel
from smt.psmt.words import DecoderWords
from smt.translation.decoder import Model
from smt.translation.model_folder import untuned_config
from smt.translation.moses_ini import MosesConfig
from smt.translation.phrases import PhraseTable

ORDER, LONGEST_PHRASE = 3, 7
_KIND, _FORMAT_VERSION = "psmt-transliterator", 1


def monotone_config() -> MosesConfig:
    return untuned_config(ORDER, distortion_limit=0)


def _config_with(saved_weights: list[float]) -> MosesConfig:
    config, weights = monotone_config(), np.array(saved_weights, float)
    fits = weights.shape == config.weights.shape and np.isfinite(weights).all()
    require(fits, "its weights do not fit the decoder's features")
    return config.with_weights(weights)


@dataclass(frozen=True)
class PsmtModel:
    """The decoder's models of letters, and what every learned backend saves beside its own."""

    models: Mapping[Script, Model]
    """By the script that each writes."""
    support: Support

    def transliterator(
        self, rescore: str | None = None, beam: int | None = None, threads: int | None = 1
    ) -> LearnedTransliterator:
        return LearnedTransliterator(
            DecoderWords(self.models), self.support, rescore, beam, threads
        )

    def save(self, folder: PathLike, overwrite: bool = False) -> None:
        settings, arrays = self.support.to_folder()
        settings["weights"] = {to: m.config.weights.tolist() for to, m in self.models.items()}
        for to, model in self.models.items():
            arrays |= prefixed(f"{to}.table", model.table.arrays())
            arrays |= prefixed(f"{to}.lm", model.language_models[0].arrays())
        save_folder(
            folder, _KIND, _FORMAT_VERSION, settings, arrays, self.support.inputs, overwrite
        )

    @classmethod
    def load(cls, folder: PathLike) -> "PsmtModel":
        saved = load_folder(folder, _KIND, _FORMAT_VERSION)
        with opening(folder):
            support = Support.from_folder(saved)
            for to in support.directions:
                check_shapes(saved.arrays, {f"{to}.table.scores": ("float32", "pairs", 4)})
            models = {
                to: Model(
                    _config_with(saved.settings["weights"][to]),
                    PhraseTable.from_arrays(unprefixed(f"{to}.table", saved.arrays)),
                    [LanguageModel.from_arrays(unprefixed(f"{to}.lm", saved.arrays))],
                )
                for to in support.directions
            }
        return cls(models, support)

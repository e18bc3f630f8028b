"""Training with this package's own code."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bitext.runtime.spooling.lines import SpooledText
from bitext.runtime.workers import Workers
from smt.lm.spooled import SpooledModel
from smt.lm.training import estimate_model, write_model
from smt.translation.decoder.binary import save_binary, saving_binary, texts_among
from smt.translation.phrases import Extras, LinkedCorpus, TableFiles, train_tables
from smt.translation.preparation.classes import class_keys
from smt.translation.training.engines.protocol import Pairs, TuningSet
from smt.translation.training.settings import TrainingSettings
from smt.translation.translating.translator import Translator
from smt.translation.tuning import References, tune

_log = logging.getLogger(__name__)
_LEAST_GAINS = {"mert": 0.03, "mira": 0.1}  # In BLEU points. MIRA settles sooner.


def save_language_model(model: SpooledModel, folder: Path, path: Path, workers: Workers) -> None:
    """Save it in its mapped form, and as ARPA unless `path` is that of the mapped form."""
    if texts_among(folder, [path]):
        write_model(model, path, workers)
    save_binary(folder, [path], model.pieces(workers))


@dataclass(frozen=True)
class BuiltinEngine:
    settings: TrainingSettings
    folder: Path

    def language_model(self, text: SpooledText, path: Path, workers: Workers) -> None:
        model = estimate_model(text, self.settings.order, workers)
        save_language_model(model, self.folder, path, workers)

    def tables(self, pairs: Pairs, extras: Extras, files: TableFiles, workers: Workers) -> None:
        assert pairs.links is not None, "Settings allow GIZA only with the Moses engine"
        keys = [class_keys(text.types) for text in (pairs.source, pairs.target)]
        has_classes = not self.settings.tokenized
        corpus = LinkedCorpus(
            pairs.source, pairs.target, pairs.links, keys if has_classes else (None, None)
        )
        longest, smoothing = self.settings.max_phrase_length, self.settings.smoothing
        if prune := self.settings.prunes(pairs.target.tokens):
            _log.info("leaving out most phrase pairs that occur only once (see --no-prune)")
        with saving_binary(self.folder, files.decoded) as save:
            files = files._replace(decoded=texts_among(self.folder, files.decoded))
            train_tables(corpus, files, save, workers, longest, smoothing, extras, prune)

    def tune(self, tuning: TuningSet, workers: Workers) -> NDArray[np.float64]:
        return tune_translator(Translator(self.folder), tuning, self.settings, workers)


def tune_translator(
    translator: Translator,
    tuning: TuningSet,
    settings: TrainingSettings,
    workers: Workers,
    is_fixed: NDArray[np.bool_] | None = None,
) -> NDArray[np.float64]:
    """The best weights for a loaded model. Those that `is_fixed` marks stay as they are."""
    job, target = translator.job(tuning.sources), translator.target
    wanted = target.prepare_lines(tuning.references)
    return tune(
        translator.decoder,
        job,
        References.of(wanted, job.target_words, target.segmentation),
        workers,
        settings.tune_rounds,
        settings.seed,
        workers.scratch.once,
        _LEAST_GAINS[settings.chosen_optimizer],
        settings.chosen_optimizer,
        is_fixed,
    ).weights

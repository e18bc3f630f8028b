"""Training with this package's own code."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bitext.links import Links
from bitext.parallel import Bitext
from bitext.shards import Workers
from bitext.vocabulary import TokenizedText
from smt.lm import LanguageModel, train_language_model
from smt.phrases import LexicalTable, LinkedText, PhraseTable, train_phrase_table
from smt.training.engines.protocol import LexicalFiles, TuningSet
from smt.training.settings import Settings
from smt.translation.translator import Translator
from smt.tuning import References, tune


@dataclass(frozen=True)
class BuiltinEngine:
    settings: Settings
    workers: Workers

    def language_model(self, text: TokenizedText) -> LanguageModel:
        return train_language_model(text, self.settings.order, self.workers.threads)

    def phrase_table(
        self, pairs: Bitext, links: Links | None, lexical: LexicalFiles
    ) -> PhraseTable:
        assert links is not None, "Settings allow GIZA only with the Moses engine"
        linked = LinkedText.of(pairs.source, pairs.target, links)
        tables, threads = LexicalTable.both(linked), self.workers.threads
        for table, path in zip(tables, lexical, strict=True):
            table.write(path, threads)
        longest, smoothing = self.settings.max_phrase_length, self.settings.smoothing
        return train_phrase_table(linked, tables, longest, smoothing, threads)

    def tune(self, folder: Path, tuning: TuningSet) -> NDArray[np.float64]:
        translator = Translator(folder, threads=self.workers.threads)
        job, target = translator.job(tuning.sources), translator.target
        wanted = target.prepare_lines(tuning.references)
        references = References.of(wanted, job.target_words, target.segmentation)
        rounds, seed = self.settings.tune_rounds, self.settings.seed
        return tune(
            translator.decoder, job, references, rounds, seed, self.workers.progress
        ).weights

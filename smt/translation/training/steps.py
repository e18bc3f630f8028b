"""The steps from a prepared corpus to the files of a tuned model."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aligner import Entry
from bitext.runtime.spooling.lines import SpooledLinks
from bitext.runtime.workers import Workers, stage
from smt.lm import LanguageModel, write_arpa
from smt.lm.training import estimate_model
from smt.translation import model_folder as names
from smt.translation.context.networks import FOLDER as NETWORKS
from smt.translation.context.networks import Networks
from smt.translation.context.training import text_of_classes, train_networks
from smt.translation.decoder.binary import has_binary, save_binary
from smt.translation.morphology import model as lemmas
from smt.translation.morphology.training import train_factored_model
from smt.translation.moses_ini import write_config
from smt.translation.phrases import Extras, LexiconPair, LinkedCorpus, Listing, TableFiles
from smt.translation.phrases.columns import counting_words
from smt.translation.training.corpus import TrainingCorpus
from smt.translation.training.engines import Engine, Pairs, TuningSet
from smt.translation.training.engines.builtin import save_language_model
from smt.translation.training.lexicons import prepare_lexicon, with_extra_pairs
from smt.translation.training.linking import links_and_mined_pairs
from smt.translation.training.mining import mined_listing
from smt.translation.training.settings import TrainingSettings
from smt.translation.training.staging import Staging

_log = logging.getLogger(__name__)
_BOUND_PIECE_WEIGHT = -0.5  # A clitic should not earn the reward that a word gets.


@dataclass(frozen=True)
class Steps:
    """Each step is skipped if its last product is already in the folder."""

    staging: Staging
    corpus: TrainingCorpus
    settings: TrainingSettings
    engine: Engine
    workers: Workers

    @property
    def folder(self) -> Path:
        return self.staging.folder

    @property
    def has_lemmas(self) -> bool:
        return not self.settings.is_plain and self.corpus.preparers[0].is_analysed

    def run(
        self,
        glossary: list[Entry],
        further: list[tuple[str, str]],
        users_lm: LanguageModel | None,
        tuning: TuningSet,
    ) -> None:
        corpus, settings = self.corpus, self.settings
        for name, preparer in zip(names.PREPARERS, corpus.preparers, strict=True):
            if not (self.folder / name).exists():
                preparer.save(self.folder / name)
        links, mined = links_and_mined_pairs(
            corpus, glossary, settings, self.folder, self.workers, further
        )
        self.staging.keep("links")
        self._language_model(users_lm)
        self.staging.keep("language model")
        lexicon = prepare_lexicon(glossary, corpus)
        extras = self._extras(lexicon, prepare_lexicon(mined, corpus))
        self._tables(links, [] if settings.lexicon_as == "table" else lexicon, extras)
        self.staging.keep("tables")
        order = users_lm.order if users_lm else settings.order
        config = names.untuned_config(order, settings.distortion_limit)
        config = config.with_table_scores(extras.weights)
        if not settings.is_plain:
            assert links is not None, "Settings allow GIZA only with the Moses engine"
            self._networks(links)
            self.staging.keep("networks")
            self._class_model()
            self.staging.keep("class language model")
            config = names.with_networks(config)
            if self.has_lemmas:
                self._lemmas(links)
                self.staging.keep("lemmas")
                config = config.adding(lemmas.FEATURE)
        write_config(config, self.folder / names.CONFIG)
        if tuning.sources and settings.tune_rounds:
            weights = self.engine.tune(tuning, self.workers)
            write_config(config.with_weights(weights), self.folder / names.CONFIG)

    def _extras(self, lexicon: list[LexiconPair], mined: list[LexiconPair]) -> Extras:
        listings, columns = [], []
        if lexicon and self.settings.lexicon_as != "pairs":
            listings.append(Listing.by_weight(lexicon))
        if mined:
            listings.append(mined_listing(mined))
        if not self.settings.is_plain and (is_bound := bound_pieces(self.corpus)).any():
            columns.append(counting_words(is_bound, _BOUND_PIECE_WEIGHT))
        return Extras(listings, columns)

    def _language_model(self, users: LanguageModel | None) -> None:
        path = self.folder / names.LANGUAGE_MODEL
        if has_binary(self.folder, [path]):
            return
        if users is not None:
            write_arpa(users, path, self.workers.threads)
            save_binary(self.folder, [path], [users.arrays()])
            return
        _log.info("building the language model")
        with stage(self.workers, "language model") as workers:
            self.engine.language_model(self.corpus.target_text, path, workers)

    def _networks(self, links: SpooledLinks) -> None:
        corpus, path = self.corpus, self.folder / NETWORKS
        if not path.exists():
            _log.info("training the networks")
            texts = corpus.source, corpus.target
            train_networks(*texts, links, corpus.target_text, self.workers).save(path)

    def _class_model(self) -> None:
        text, path = self.corpus.target_text, self.folder / names.CLASS_LANGUAGE_MODEL
        if has_binary(self.folder, [path]):
            return
        with stage(self.workers, "class language model") as workers:
            classes = text_of_classes(text, Networks.load(self.folder / NETWORKS).target, workers)
            prune = self.settings.prunes(text.tokens)
            model = estimate_model(classes, names.CLASS_ORDER, workers, prune)
            save_language_model(model, path, workers)

    def _lemmas(self, links: SpooledLinks) -> None:
        corpus, path = self.corpus, self.folder / lemmas.FOLDER
        if not path.exists():
            linked = LinkedCorpus(corpus.source, corpus.target, links)
            with stage(self.workers, "lemmas") as workers:
                model = train_factored_model(linked, corpus.target_text, corpus.preparers, workers)
            model.save(path)

    def _tables(self, links: SpooledLinks | None, extra: list[LexiconPair], extras: Extras) -> None:
        decoded = [
            names.PHRASE_TABLE,
            *[names.REORDERING_TABLE] * bool(self.settings.distortion_limit),
        ]
        files = TableFiles(
            *([self.folder / n for n in kind] for kind in (names.LEXICAL_TABLES, decoded))
        )
        if has_binary(self.folder, files.decoded):
            return
        _log.info("extracting phrases")
        with stage(self.workers, "phrases") as workers:
            pairs = Pairs(self.corpus.source, self.corpus.target, links)
            if extra:
                pairs = with_extra_pairs(pairs, extra, workers.scratch.spill_folder)
            self.engine.tables(pairs, extras, files, workers)


def bound_pieces(corpus: TrainingCorpus) -> NDArray[np.bool_]:
    """Which target types are joined to a neighbour, as clitics are."""
    binds = corpus.preparers[1].segmentation.binds
    return np.array([any(binds(word)) for word in corpus.target.types])

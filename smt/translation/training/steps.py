"""The steps from a prepared corpus to the files of a tuned model."""

import logging
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aligner import Entry
from bitext.runtime.spooling.lines import SpooledLinks
from bitext.runtime.workers import Workers, stage
from smt.lm import LanguageModel, write_arpa
from smt.lm.training import estimate_model
from smt.translation import model_folder as names
from smt.translation.context import training as context
from smt.translation.context.networks import FOLDER as NETWORKS
from smt.translation.context.networks import Networks
from smt.translation.decoder.binary import has_binary, save_binary, texts_among
from smt.translation.morphology import model as lemmas
from smt.translation.morphology.training import train_factored_model
from smt.translation.moses_ini import MosesConfig, write_config
from smt.translation.phrases import (
    Extras,
    LexiconPair,
    LinkedCorpus,
    Listing,
    TableFiles,
    WordCount,
)
from smt.translation.training.background import Background, open_background
from smt.translation.training.corpus import TrainingCorpus
from smt.translation.training.engines import Engine, Pairs, TuningSet
from smt.translation.training.engines.builtin import save_language_model
from smt.translation.training.lexicons import prepare_lexicon, with_extra_pairs
from smt.translation.training.linking import links_and_mined_pairs
from smt.translation.training.mining import mined_listing
from smt.translation.training.settings import TrainingSettings
from smt.translation.training.staging import Staging

_log = logging.getLogger(__name__)
_BOUND_PIECE_WEIGHTS = {"clitics": -1.4, "bpe": -0.5}  # No piece should earn a whole word's reward.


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

    @property
    def paths(self) -> names.TablePaths:
        """Moses cannot load any but a plain model, so a large one is spared the text files."""
        is_pruned = self.settings.prunes(self.corpus.target.tokens)
        return names.MAPPED_ONLY if is_pruned and not self.settings.is_plain else names.AS_TEXT

    def run(
        self,
        glossary: list[Entry],
        further: list[tuple[str, str]],
        users_lm: LanguageModel | None,
        tuning: TuningSet,
    ) -> None:
        """Write the model's files, and then tune it."""
        corpus = self.corpus
        for name, preparer in zip(names.PREPARERS, corpus.preparers, strict=True):
            if not (self.folder / name).exists():
                preparer.save(self.folder / name)
        threads = context.MOST_THREADS * self._lacks_networks
        memory = context.memory_needed(corpus.target.tokens, corpus.target_text.tokens)
        with open_background(self.workers, threads, memory) as background:
            steps = replace(self, workers=background.rest)
            extras = steps._build(glossary, further, users_lm, background)
        config = self._untuned_config(users_lm.order if users_lm else self.settings.order, extras)
        write_config(config, self.folder / names.CONFIG)
        if tuning.sources and self.settings.tune_rounds:
            weights = self.engine.tune(tuning, self.workers)
            write_config(config.with_weights(weights), self.folder / names.CONFIG)

    @property
    def _lacks_networks(self) -> bool:
        return not self.settings.is_plain and not (self.folder / NETWORKS).exists()

    def _build(
        self,
        glossary: list[Entry],
        further: list[tuple[str, str]],
        users_lm: LanguageModel | None,
        background: Background,
    ) -> Extras:
        """Return what the phrase table was given beside the corpus."""
        corpus, settings, keep = self.corpus, self.settings, self.staging.keep
        if self._lacks_networks:
            texts = corpus.source, corpus.target, corpus.target_text
            traits = background.start(partial(context.learn_traits, *texts))
        links, mined = links_and_mined_pairs(
            corpus, glossary, settings, self.folder, self.workers, further
        )
        keep("links")
        if self._lacks_networks:
            linked = self._linked(links)
            networks = background.start(lambda own: context.train_networks(linked, traits(), own))
        self._language_model(users_lm)
        keep("language model")
        lexicon = prepare_lexicon(glossary, corpus)
        extras = self._extras(lexicon, prepare_lexicon(mined, corpus))
        self._tables(links, [] if settings.lexicon_as == "table" else lexicon, extras)
        keep("tables")
        if self.has_lemmas:
            self._lemmas(self._linked(links))
            keep("lemmas")
        if self._lacks_networks:
            _log.info("training the networks")
            networks().save(self.folder / NETWORKS)
            keep("networks")
        if not settings.is_plain:
            self._class_model()
            keep("class language model")
        return extras

    def _linked(self, links: SpooledLinks | None) -> LinkedCorpus:
        assert links is not None, "Settings allow GIZA only with the Moses engine"
        return LinkedCorpus(self.corpus.source, self.corpus.target, links)

    def _untuned_config(self, order: int, extras: Extras) -> MosesConfig:
        config = names.untuned_config(order, self.settings.distortion_limit, self.paths)
        config = config.with_table_scores(extras.weights)
        has_clitics = self.corpus.preparers[1].segment == "clitics"
        if self.settings.is_plain:
            return names.for_clitics(config) if has_clitics else config
        config = names.with_networks(config, self.paths, has_clitics and bool(extras.word_count))
        return config.adding(lemmas.FEATURE) if self.has_lemmas else config

    def _extras(self, lexicon: list[LexiconPair], mined: list[LexiconPair]) -> Extras:
        listings = []
        if lexicon and self.settings.lexicon_as != "pairs":
            listings.append(Listing.by_weight(lexicon))
        if mined:
            listings.append(mined_listing(mined))
        if self.settings.is_plain or not (is_bound := bound_pieces(self.corpus)).any():
            return Extras(listings)
        weight = _BOUND_PIECE_WEIGHTS[self.corpus.preparers[1].segment]
        return Extras(listings, WordCount(is_bound, weight))

    def _language_model(self, users: LanguageModel | None) -> None:
        path = self.folder / self.paths.language_model
        if has_binary(self.folder, [path]):
            return
        if users is not None:
            if texts_among(self.folder, [path]):
                write_arpa(users, path, self.workers.threads)
            save_binary(self.folder, [path], [users.arrays()])
            return
        _log.info("building the language model")
        with stage(self.workers, "language model") as workers:
            self.engine.language_model(self.corpus.target_text, path, workers)

    def _class_model(self) -> None:
        text, path = self.corpus.target_text, self.folder / self.paths.class_model
        if has_binary(self.folder, [path]):
            return
        with stage(self.workers, "class language model") as workers:
            classes = context.text_of_classes(
                text, Networks.load(self.folder / NETWORKS).target, workers
            )
            prune = self.settings.prunes(text.tokens)
            model = estimate_model(classes, names.CLASS_ORDER, workers, prune)
            save_language_model(model, self.folder, path, workers)

    def _lemmas(self, linked: LinkedCorpus) -> None:
        corpus, path = self.corpus, self.folder / lemmas.FOLDER
        if not path.exists():
            with stage(self.workers, "lemmas") as workers:
                model = train_factored_model(linked, corpus.target_text, corpus.preparers, workers)
            model.save(path)

    def _tables(self, links: SpooledLinks | None, extra: list[LexiconPair], extras: Extras) -> None:
        decoded = self.paths[: 2 if self.settings.distortion_limit else 1]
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

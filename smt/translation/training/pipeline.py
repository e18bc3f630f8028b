"""From parallel text to a tuned model folder, step by step."""

import logging
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from aligner import Entry, read_glossary
from bitext.errors import UserError
from bitext.parallel import Columns
from bitext.runtime.fingerprints import fingerprint
from bitext.runtime.spooling.lines import SpooledLinks
from bitext.runtime.workers import Resources, Workers, open_workers, stage, thread_count
from bitext.storage.digests import hash_lines
from bitext.text.lines import PathLike, TextSource, as_list
from smt.lm import LanguageModel, read_arpa, write_arpa
from smt.lm.training import estimate_model
from smt.lm.trie import UNKNOWN
from smt.translation import model_folder as names
from smt.translation.context.networks import FOLDER as NETWORKS
from smt.translation.context.training import text_of_classes, train_networks
from smt.translation.decoder.binary import has_binary, save_binary
from smt.translation.morphology import model as lemmas
from smt.translation.morphology.training import train_factored_model
from smt.translation.moses_ini import write_config
from smt.translation.phrases import Extras, LexiconPair, LinkedCorpus, Listing, TableFiles
from smt.translation.phrases.columns import counting_words
from smt.translation.training.corpus import TrainingCorpus, prepare_corpus
from smt.translation.training.engines import BuiltinEngine, Engine, MosesEngine, Pairs, TuningSet
from smt.translation.training.engines.builtin import save_language_model
from smt.translation.training.engines.programs import Programs, check_safe
from smt.translation.training.lexicons import prepare_lexicon, with_extra_pairs
from smt.translation.training.linking import links_and_mined_pairs
from smt.translation.training.memory_estimates import workers_that_fit
from smt.translation.training.mining import mined_listing, read_further_text
from smt.translation.training.raw import RawCorpus
from smt.translation.training.settings import TrainingOptions, TrainingSettings
from smt.translation.training.staging import Staging, staging_for
from smt.translation.training.tuning_set import oriented, read_tuning_set

_log = logging.getLogger(__name__)
_DESTINATION = ("output", "overwrite")
_TUNING = ("tune", "tune_rounds", "optimizer", "seed")
_DIGESTED = ("source", "target", "mono", "links", "lm", "mine")
_MOST_UNKNOWN = 0.2
_BOUND_PIECE_WEIGHT = -0.5  # A clitic should not earn the reward that a word gets.


def moses_train(
    source: TextSource,
    target: TextSource | None,
    output: PathLike,
    *,
    mono: PathLike | Iterable[TextSource] | None = (),
    tune: PathLike | tuple[TextSource, TextSource | None] | None = None,
    mine: PathLike | tuple[TextSource, TextSource | None] | None = None,
    links: TextSource | None = None,
    lexicon: TextSource | None = None,
    lm: PathLike | None = None,
    moses_home: PathLike | None = None,
    overwrite: bool = False,
    encoding: str = "utf-8",
    columns: Columns | None = None,
    **options: Unpack[TrainingOptions],
) -> None:
    """Train a phrase-based system into the folder `output`.

    Each text is a path or any iterable of lines.

    Args:
        source, target: The parallel text. `target` is None if `source` holds both sides.
        output: The model folder to make.
        mono: More target text for the language model: a path, or any iterable of texts.
        tune: A source and its reference to tune on, or one file that holds both. By default,
            pairs are held out of the corpus.
        mine: Further parallel text, in the same forms, whose word, compound and name pairs are
            added to the phrase table.
        links: The corpus's word links, in place of an aligner's.
        lexicon: A glossary, or the output of `lexicon`.
        lm: An ARPA language model, in place of one that is trained.
        moses_home: The folder of an installed Moses, for `engine="moses"`.
        overwrite: Whether to replace a model that `output` already holds.
        encoding, columns: How to read the files.
        options: The fields of `TrainingSettings` and of `Resources`.
    """
    mono = as_list(mono, "mono")
    tune, mine = _two_sides(tune), _two_sides(mine)
    job = dict(locals())  # Every argument, so that a new one enters the fingerprint unasked.
    rest: dict[str, Any] = dict(job.pop("options"))
    resources = {name: rest.pop(name) for name in Resources.__optional_keys__ & options.keys()}
    settings = TrainingSettings(**rest)
    if links is not None and settings.aligner == "giza":
        raise UserError("give either --links or --aligner giza")
    if lm is not None and mono:
        raise UserError("give either --lm or --mono, the text to learn a language model from")
    inputs = [source, target, links, lm, *mono, lexicon, *(tune or ()), *(mine or ())]
    with staging_for(output, overwrite, inputs) as staging, open_workers(**resources) as workers:
        engine: Engine = BuiltinEngine(settings, staging.folder)
        if settings.engine == "moses":
            programs = Programs.find(moses_home, settings, needs_lmplz=lm is None)
            threads = thread_count(resources.get("threads"))
            engine = MosesEngine(settings, programs, check_safe(staging.folder), threads)
            job["moses_home"] = programs
        tuning = None if tune is None else read_tuning_set(*tune, encoding)
        glossary = [] if lexicon is None else read_glossary(lexicon, encoding)
        further = [] if mine is None else read_further_text(*mine, encoding)
        job |= asdict(settings) | {"tune": tuning, "lexicon": glossary, "mine": further}
        workers.scratch.name_job(_without(job, _DESTINATION))

        def read_and_prepare() -> TrainingCorpus:
            raw = RawCorpus.read_from(
                (source, target), mono, links, settings, encoding, columns, workers
            )
            fitting = workers_that_fit(raw, settings, staging.folder, workers)
            corpus = prepare_corpus(
                raw, settings, tune is None and settings.tune_rounds > 0, fitting
            )
            raw.discard()
            return corpus

        corpus = workers.scratch.once("corpus", read_and_prepare)
        if tune and tuning:
            tuning = oriented(tuning, corpus, is_one_file=tune[1] is None)
        users_lm = None if lm is None else _read_users_lm(lm, corpus, workers.threads)
        digests = corpus.digests | _digests(glossary, further, users_lm)
        # The folder keeps only what comes before tuning. Digests stand in for texts from pipes.
        before_tuning = fingerprint(_without(job, _DESTINATION + _TUNING + _DIGESTED), digests)
        steps = _Steps(staging, corpus, settings, engine, workers)
        recorded = _without(asdict(settings), _TUNING) | {"lemmas": steps.has_lemmas}
        staging.open(before_tuning, recorded, digests)
        steps.run(glossary, further, users_lm, tuning or TuningSet(*corpus.held_out))
        staging.finish()


def _two_sides(
    text: PathLike | tuple[TextSource, TextSource | None] | None,
) -> tuple[TextSource, TextSource | None] | None:
    if text is None:
        return None
    source, target = (text, None) if isinstance(text, str | os.PathLike) else text
    return source, target


def _without(options: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in names}


@dataclass(frozen=True)
class _Steps:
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
        is_listed = lexicon and settings.lexicon_as != "pairs"
        listings = [Listing.by_weight(lexicon)] if is_listed else []
        if mined_pairs := prepare_lexicon(mined, corpus):
            listings.append(mined_listing(mined_pairs))
        extras = Extras(listings)
        if not settings.is_plain and (is_bound := _bound_pieces(corpus)).any():
            pieces = counting_words(is_bound, _BOUND_PIECE_WEIGHT)
            extras = extras._replace(columns=[*extras.columns, pieces])
        self._tables(links, [] if settings.lexicon_as == "table" else lexicon, extras)
        self.staging.keep("tables")
        order = users_lm.order if users_lm else settings.order
        config = names.untuned_config(order, False, settings.distortion_limit)
        config = config.with_table_scores(extras.weights)
        if not settings.is_plain:
            assert links is not None, "Settings allow GIZA only with the Moses engine"
            self._networks(links)
            self.staging.keep("networks")
            config = names.with_networks(config)
            if self.has_lemmas:
                self._lemmas(links)
                self.staging.keep("lemmas")
                config = config.adding(lemmas.FEATURE)
        write_config(config, self.folder / names.CONFIG)
        if tuning.sources and settings.tune_rounds:
            weights = self.engine.tune(tuning, self.workers)
            write_config(config.with_weights(weights), self.folder / names.CONFIG)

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
        corpus, path = self.corpus, self.folder / names.CLASS_LANGUAGE_MODEL
        if has_binary(self.folder, [path]):
            return
        _log.info("training the networks")
        with stage(self.workers, "networks") as workers:
            text = corpus.target_text
            networks = train_networks(corpus.source, corpus.target, links, text, workers)
            networks.save(self.folder / NETWORKS)
            classes = text_of_classes(text, networks.target, workers)
            del networks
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


def _bound_pieces(corpus: TrainingCorpus) -> NDArray[np.bool_]:
    """Which target types are joined to a neighbour, as clitics are."""
    binds = corpus.preparers[1].segmentation.binds
    return np.array([any(binds(word)) for word in corpus.target.types])


def _read_users_lm(path: PathLike, corpus: TrainingCorpus, threads: int | None) -> LanguageModel:
    """Refuse a model whose words are not cut as ours are, and warn of one that lacks many."""
    model, text, preparer = read_arpa(path, threads), corpus.target, corpus.preparers[1]
    unknown = model.word_ids(text.types) == UNKNOWN
    marked = _bound_pieces(corpus)
    if marked.any() and unknown[marked].all():
        raise UserError(
            f"{path} has whole words, but the corpus is cut into {preparer.segment}. "
            "Add --segment none, or give the model's text with --mono instead"
        )
    if (share := text.counts[unknown].sum() / text.tokens) > _MOST_UNKNOWN:
        _log.warning("%s lacks %.0f%% of the corpus's target words", path, 100 * share)
    return model


def _digests(
    glossary: list[Entry], further: list[tuple[str, str]], lm: LanguageModel | None
) -> dict[str, str]:
    return {
        "lexicon": hash_lines(map(repr, glossary)),
        "mine": hash_lines(map(repr, further)) if further else "",
        "lm": hash_lines(lm.words, [lm.nodes]) if lm else "",
    }

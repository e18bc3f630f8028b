"""`moses_train`: checking the inputs, preparing the corpus, and handing it to the steps."""

import logging
import os
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, Unpack

from aligner import Entry, read_glossary
from bitext.errors import UserError
from bitext.formats.headings import Columns
from bitext.runtime.fingerprints import fingerprint
from bitext.runtime.workers import Resources, open_workers, thread_count
from bitext.storage.digests import hash_lines
from bitext.text.lines import PathLike, TextSource, as_list
from smt.lm import LanguageModel, read_arpa
from smt.lm.trie import UNKNOWN
from smt.translation.model_folder import MAPPED_ONLY
from smt.translation.training.corpus import TrainingCorpus, prepare_corpus
from smt.translation.training.engines import BuiltinEngine, Engine, MosesEngine, TuningSet
from smt.translation.training.engines.programs import Programs, check_safe
from smt.translation.training.memory_estimates import workers_that_fit
from smt.translation.training.mining import read_further_text
from smt.translation.training.raw import RawCorpus
from smt.translation.training.settings import TrainingOptions, TrainingSettings
from smt.translation.training.staging import staging_for
from smt.translation.training.steps import Steps, bound_pieces
from smt.translation.training.tuning_set import checked_tuning_set, read_tuning_set

_log = logging.getLogger(__name__)
_DESTINATION = ("output", "overwrite")
_TUNING = ("tune", "tune_rounds", "optimizer", "seed")
_DIGESTED = ("source", "target", "mono", "links", "lm", "mine")
_MOST_UNKNOWN = 0.2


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
            tuning = checked_tuning_set(tuning, corpus, is_one_file=tune[1] is None)
        users_lm = None if lm is None else _read_users_lm(lm, corpus, workers.threads)
        digests = corpus.digests | _digests(glossary, further, users_lm)
        # The folder keeps only what comes before tuning. Digests stand in for texts from pipes.
        before_tuning = fingerprint(_without(job, _DESTINATION + _TUNING + _DIGESTED), digests)
        steps = Steps(staging, corpus, settings, engine, workers)
        recorded = _without(asdict(settings), _TUNING) | {"lemmas": steps.has_lemmas}
        recorded["mapped_only"] = steps.paths == MAPPED_ONLY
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


def _read_users_lm(path: PathLike, corpus: TrainingCorpus, threads: int | None) -> LanguageModel:
    """Refuse a model whose words are not cut as ours are, and warn of one that lacks many."""
    model, text, preparer = read_arpa(path, threads), corpus.target, corpus.preparers[1]
    unknown = model.word_ids(text.types) == UNKNOWN
    marked = bound_pieces(corpus)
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

"""Aligning letters, extracting phrases of them, and tuning on the dev pairs."""

from collections.abc import Sequence
from dataclasses import replace

from bitext.links import Links
from bitext.runtime.workers import Workers
from fsa_translit.automaton.rules import OTHER_SCRIPT, Script
from fsa_translit.names.learned import Support
from fsa_translit.names.training_data import TrainingData
from smt.api.aligning import align
from smt.lm import train_language_model
from smt.psmt.model import LONGEST_PHRASE, ORDER, PsmtModel, monotone_config
from smt.psmt.words import POP_LIMIT, DecoderWords, job_of
from smt.translation.decoder import Decoder, Model
from smt.translation.phrases import train_phrase_table
from smt.translation.preparation.segmentation import WholeWords
from smt.translation.tuning import References, tune


def train(
    training_data: TrainingData,
    directions: Sequence[Script],
    rescore: str,
    seed: int,
    workers: Workers,
) -> PsmtModel:
    """Learn to write each script of `directions`, and fit the rescoring up to level `rescore`."""
    arabic, latin = (
        [" ".join(pair[side]) for pair in sorted(training_data.words)] for side in (0, 1)
    )
    links = _link_letters(latin, arabic, workers)
    texts, models, threads = {"latin": latin, "arabic": arabic}, {}, workers.threads
    for to in directions:
        source, oriented = texts[OTHER_SCRIPT[to]], links if to == "arabic" else links.swapped()
        # Unsmoothed, a long phrase from one oddly spelled name would have a probability of 1.
        table = train_phrase_table(
            source, texts[to], oriented, LONGEST_PHRASE, "kneser-ney", threads=threads
        )
        letter_model = train_language_model(texts[to], ORDER, threads=threads)
        untuned = Model(monotone_config(), table, [letter_model])
        models[to] = _tuned(untuned, training_data, to, seed, workers)
    support = Support.fit(
        DecoderWords(models), training_data, training_data.dev_words, rescore, workers.progress
    )
    return PsmtModel(models, support)


def _link_letters(latin: list[str], arabic: list[str], workers: Workers) -> Links:
    return align(
        latin,
        arabic,
        method="statistical",
        languages="other",
        symmetrize="grow-diag-final-and",
        with_translit=False,
        from_scratch=True,
        threads=workers.threads,
        progress=workers.progress,
    ).links


def _tuned(
    model: Model, training_data: TrainingData, to: Script, seed: int, workers: Workers
) -> Model:
    """MERT on the BLEU of letters, as Moses does it."""
    dev = sorted(training_data.dev_words)
    job = job_of(model, [pair[to == "arabic"] for pair in dev])
    wanted = [list(pair[to == "latin"]) for pair in dev]
    references = References.of(wanted, job.target_words, WholeWords())
    weights = tune(Decoder(model, POP_LIMIT), job, references, workers, seed=seed).weights
    return replace(model, config=model.config.with_weights(weights))

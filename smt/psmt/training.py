"""Aligning letters, extracting phrases of them, and tuning on the dev pairs."""

from collections.abc import Sequence
from dataclasses import replace

from bitext.links import Links
from bitext.shards import Workers
from bitext.vocabulary import TokenizedText
from fsa_translit.learned import Support
from fsa_translit.lessons import Lessons
from fsa_translit.rules import OTHER_SCRIPT, Script
from smt.aligning import align
from smt.decoder import Decoder, Model
from smt.lm import train_language_model
from smt.phrases import LexicalTable, LinkedText, train_phrase_table
from smt.preparation.segmentation import WholeWords
from smt.psmt.model import LONGEST_PHRASE, ORDER, PsmtModel, monotone_config
from smt.psmt.words import POP_LIMIT, DecoderWords, job_of
from smt.tuning import References, tune


def train(
    lessons: Lessons, directions: Sequence[Script], rescore: str, seed: int, workers: Workers
) -> PsmtModel:
    arabic, latin = ([" ".join(pair[side]) for pair in sorted(lessons.words)] for side in (0, 1))
    links = _link_letters(latin, arabic, workers)
    texts = {"latin": TokenizedText.from_lines(latin), "arabic": TokenizedText.from_lines(arabic)}
    models = {}
    for to in directions:
        oriented = links if to == "arabic" else links.swapped()
        linked = LinkedText.of(texts[OTHER_SCRIPT[to]], texts[to], oriented)
        lexical = LexicalTable.both(linked)
        table = train_phrase_table(linked, lexical, LONGEST_PHRASE, threads=workers.threads)
        letter_model = train_language_model(texts[to], ORDER, workers.threads)
        untuned = Model(monotone_config(), table, [letter_model])
        models[to] = _tuned(untuned, lessons, to, seed, workers)
    support = Support.fit(
        DecoderWords(models), lessons, lessons.dev_words, rescore, workers.progress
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


def _tuned(model: Model, lessons: Lessons, to: Script, seed: int, workers: Workers) -> Model:
    """MERT on the BLEU of letters, as Moses does it."""
    dev = sorted(lessons.dev_words)
    job = job_of(model, [pair[to == "arabic"] for pair in dev])
    wanted = [list(pair[to == "latin"]) for pair in dev]
    references = References.of(wanted, job.target_words, WholeWords())
    decoder = Decoder(model, POP_LIMIT, workers.threads)
    weights = tune(decoder, job, references, seed=seed, progress=workers.progress).weights
    return replace(model, config=model.config.with_weights(weights))

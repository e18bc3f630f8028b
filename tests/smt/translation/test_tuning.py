from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from bitext import UserError
from bitext.arabic import fold
from bitext.runtime.workers import Workers
from smt import Translator
from smt.significance.bleu import bleu
from smt.translation.moses_ini import FeatureKind
from smt.translation.tuning import References, tune
from smt.translation.tuning.line_search import best_step
from smt.translation.tuning.mert import mert
from smt.translation.tuning.mira import mira
from smt.translation.tuning.pool import Pool


@given(st.integers(0, 10**6), st.booleans())
def test_the_line_search_finds_the_best_of_all_steps(seed, whole_slopes):
    random = np.random.default_rng(seed)
    bounds = np.append(0, random.integers(1, 12, 4).cumsum())
    scores, slopes = random.normal(size=(2, bounds[-1])).astype(np.float32)
    slopes = slopes.round() if whole_slopes else slopes
    statistics = np.hstack(
        [random.integers(0, 9, (bounds[-1], 4)), random.integers(9, 14, (bounds[-1], 5))]
    )

    def bleu_at(step):
        lists = np.split(np.arange(bounds[-1]), bounds[1:-1])
        return bleu(
            sum(statistics[rows[(scores + step * slopes)[rows].argmax()]] for rows in lists)
        )

    step, value = best_step(scores, slopes, bounds, statistics.astype(np.int32), (-3, 3))
    assert -3 < step < 3 and value == pytest.approx(bleu_at(step))
    assert value >= max(map(bleu_at, np.linspace(-3, 3, 150))) - 1e-9


@pytest.fixture(scope="module")
def translator(toy_model):
    return Translator(toy_model)


def prepare(translator, sources, references):
    job, target = translator.job(sources), translator.target
    return job, References.of(
        target.prepare_lines(references), job.target_words, target.segmentation
    )


def real_bleu(decoder, job, references, weights):
    found = decoder.decode(job, weights, 2)  # Tuning scores the best of a list, whatever its risk.
    return bleu(sum(references.statistics(own)[own.bounds[:-1]].sum(0) for own in found))


def test_bleu_is_sacrebleus_on_whole_words(translator, toy):
    sources, wanted = toy[1][0], [f"{a} {b}" for a, b in zip(toy[1][1], toy[0][1], strict=False)]
    job, references = prepare(translator, sources, wanted)
    outputs, wanted = (
        [fold(" ".join(words)) for words in translator.target.segmentation.join(sentences)]
        for sentences in (
            [c.tokens for c in (next(translator.nbest([s], 2)) for s in sources)],
            translator.target.prepare_lines(wanted),
        )
    )
    expected = sacrebleu.corpus_bleu(outputs, [wanted], tokenize="none").score
    found = real_bleu(translator.decoder, job, references, translator.decoder.model.config.weights)
    assert 0 < expected < 100 and found == pytest.approx(expected)


@pytest.fixture(scope="module")
def mistuned(translator):
    """A decoder that wants long output and jumps."""
    model = translator.decoder.model
    weights = np.zeros(len(model.config.weights))
    for kind in FeatureKind.LANGUAGE_MODEL, FeatureKind.TABLE, FeatureKind.UNKNOWN:
        weights[model.config.columns(kind).start] = 0.1
    for kind in FeatureKind.DISTORTION, FeatureKind.WORDS:
        weights[model.config.columns(kind)] = -0.3
    return replace(
        translator.decoder, model=replace(model, config=model.config.with_weights(weights))
    )


@pytest.mark.parametrize("optimizer", ["mert", "mira"])
def test_tuning_returns_the_best_real_decoding_on_any_threads(translator, mistuned, toy, optimizer):
    job, references = prepare(translator, *toy[1])
    one, three = (
        tune(mistuned, job, references, Workers(n), seed=5, optimizer=optimizer) for n in (1, 3)
    )
    assert one.weights.tobytes() == three.weights.tobytes()
    assert real_bleu(mistuned, job, references, one.weights) == max(one.scores) > one.scores[0] + 20


def test_weights_that_cannot_be_bettered_are_kept(translator, toy):
    job, references = prepare(translator, toy[1][0], translator.translate(toy[1][0]))
    tuned = tune(translator.decoder, job, references, Workers(), rounds=2)
    assert tuned.weights.tolist() == translator.decoder.model.config.weights.tolist()


@pytest.mark.parametrize("optimizer", [partial(mert, reach=2.0), mira])
def test_a_feature_that_never_varies_keeps_its_weight(optimizer):
    random = np.random.default_rng(0)
    features = random.normal(size=(60, 3)).astype(np.float32)
    features[:, 1] = np.arange(6).repeat(10)  # It differs only between sentences.
    matches = np.where(features[:, :1] > 0.5, 9, 2).repeat(4, axis=1)
    statistics = np.hstack([matches, np.full((60, 5), 10)]).astype(np.int32)
    pool, start = Pool(np.arange(6).repeat(10), features, statistics), np.array([0.1, 0.3, 0.5])
    found = optimizer(pool, start, np.ones(3, bool), random=random, threads=1)
    assert found[1] == pytest.approx(0.3) and found[0] / found[2] > start[0] / start[2]


def test_references_that_match_nothing_stop_it(translator):
    with pytest.raises(UserError, match="no translation shares a word"):
        tune(translator.decoder, *prepare(translator, ["the book"], ["le livre"]), Workers())

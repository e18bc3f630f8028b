"""The scorer's kernels, each beside an obvious version."""

from dataclasses import replace

import numpy as np
import pytest

from aligner import Aligner
from aligner.hybrid.context import CONTEXT_COLUMNS
from aligner.hybrid.descent import LabelledLinks, loss_gradients
from aligner.hybrid.features import LAYOUTS, Layout, describe
from aligner.hybrid.network import LOG_ODDS_SCALE, WIDTH, Inputs, ScorerNetwork
from aligner.hybrid.scorer import Scorer
from aligner.hybrid.spelling import Shape, SpellingFeatures, likeness
from aligner.hybrid.traits import BASIC_CATEGORIES, CATEGORIES
from aligner.pipeline.pretraining_samples import Situation, TeachingCorpus
from bitext.languages import ENGLISH
from bitext.runtime.workers import Workers


class RandomEncoder:
    def similarities(self, source, target, workers):
        random = np.random.default_rng(0)
        shapes = ((len(left), len(right), 6) for left, right in zip(source, target, strict=True))
        return [random.random(shape, "f4") ** 4 for shape in shapes]


def candidates_of(pairs, encoder=None):
    lines = np.arange(len(pairs))
    situation = Situation(Aligner(encoder=encoder), lines, lines[:0])
    (offered,) = TeachingCorpus(pairs, Workers()).offered(situation)
    return offered.candidates


def described(candidates, layout):
    return describe(candidates, candidates.posterior, np.ones(len(candidates.facts), bool), layout)


def random_network(numbers, categories, spread):
    random = np.random.default_rng(0)
    shapes = [part.shape for part in ScorerNetwork.untrained(numbers, categories).parts]
    return ScorerNetwork(*(random.normal(0, spread, shape).astype("f4") for shape in shapes))


def obvious_log_odds(parts, inputs):
    table, first, second, last = parts
    wide = np.maximum(inputs.numbers @ first + table[inputs.categories].sum(axis=1), 0)
    narrow = np.maximum(wide @ second[:-1] + second[-1], 0)
    return inputs.numbers[:, 0] * LOG_ODDS_SCALE + narrow @ last[:-1] + last[-1]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=str)
def test_the_scorer_matches_the_obvious_network(example, layout):
    candidates = candidates_of(list(zip(*example, strict=True)), RandomEncoder())
    network = random_network(layout.columns, CATEGORIES, 0.2)
    expected = 1 / (1 + np.exp(-obvious_log_odds(network.parts, described(candidates, layout))))
    hopeful = expected > 0.011
    assert hopeful.sum() > 50
    found = Scorer([network]).score(candidates)
    np.testing.assert_allclose(found[hopeful], expected[hopeful], atol=1e-4)


def test_the_inputs_are_those_that_saved_scorers_read():
    """A change to these numbers needs a migration."""
    assert (BASIC_CATEGORIES, CATEGORIES) == (3610, 4441)
    assert sorted(LAYOUTS) == [68, 91, 122, 145]


def test_gradients_match_finite_differences():
    random, network = np.random.default_rng(1), random_network(5, 7, 0.3)
    inputs = Inputs(random.normal(size=(20, 5)).astype("f4"), random.integers(0, 7, (20, 3), "u2"))
    batch = LabelledLinks(inputs, *random.random((2, 20), "f4"))

    def loss(parts):
        odds = obvious_log_odds(parts, batch.inputs)
        return np.mean(batch.weights * (np.logaddexp(0, odds) - batch.labels * odds))

    for which, gradient in enumerate(loss_gradients(network, batch, np.ones((20, WIDTH), "f4"))):
        parts = [part.astype(float) for part in network.parts]
        before, step = loss(parts), random.normal(0, 1e-7, gradient.shape)
        parts[which] += step
        assert loss(parts) - before == pytest.approx((gradient * step).sum(), rel=1e-2)


def test_features_never_cross_into_another_sentence(example):
    pairs, layout = list(zip(*example, strict=True)), Layout(embeddings=False)
    together, alone = (described(candidates_of(text), layout) for text in (pairs, pairs[-1:]))
    for whole, last in zip(together, alone, strict=True):
        np.testing.assert_array_equal(whole[-len(last) :], last)


def test_the_context_adds_up_a_words_other_links(example):
    candidates = candidates_of(list(zip(*example, strict=True)))
    context = described(candidates, Layout(embeddings=False)).numbers[:, :CONTEXT_COLUMNS]
    for column, words in (3, candidates.cells.source), (11, candidates.cells.target):
        others = np.bincount(words, candidates.posterior)[words] - candidates.posterior
        np.testing.assert_allclose(context[:, column], np.minimum(others, 3), atol=1e-5)


def test_function_words_point_to_the_content_words_around_them():
    pair = "He sold it to the old city council, in May", "باعه لمجلس المدينة القديم في مايو"
    heads = candidates_of([pair]).heads[0].tolist()
    assert heads[3] == [-2, 2, 4]  # From "to": "sold", "old" and "council".
    assert heads[7] == [-1, 0, 0]  # The comma bars the way from "council".


def test_a_pair_of_repeated_words_gets_room_for_all_its_candidates():
    candidates = candidates_of([(" ".join(["7"] * 40),) * 2])
    assert len(set(candidates.cells.keys())) == 40 * 40


@pytest.mark.parametrize(
    ("word", "like", "unlike"),
    [
        ("Parliament", "парламента", "правительство"),
        ("democracy", "δημοκρατία", "διαφορά"),
        ("Kazakhstan", "ყაზახეთი", "საქართველო"),
        ("photograph", "fotografía", "fortaleza"),
    ],
)
def test_spellings_are_compared_across_scripts(word, like, unlike):
    signature = SpellingFeatures.of([word, like, unlike], ENGLISH).signature
    assert likeness(signature, 0, signature, 1) > max(likeness(signature, 0, signature, 2), 0.3)


def test_a_spelling_has_a_shape_and_only_an_english_one_has_an_ending():
    words = ["Cairo", "UN", "a", "walking", "singing", "walked"]
    english = SpellingFeatures.of(words, ENGLISH)
    assert english.shape[:3].tolist() == [Shape.CAPITALISED, Shape.CAPITALS, Shape.PLAIN]
    assert english.ending[3] == english.ending[4] != english.ending[5]
    assert not SpellingFeatures.of(words, replace(ENGLISH, code="de")).ending.any()

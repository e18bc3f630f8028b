"""The reranker: what it learns, and that it changes nothing but the order."""

from dataclasses import replace
from itertools import product
from zlib import crc32

import numpy as np
import pytest

from bitext.text.code_points import encode
from fsa_translit import AutomatonModel, FsaTransliterator, NamePair, read_pairs, train
from fsa_translit.automaton import reranker_training, training
from fsa_translit.automaton.alphabet import Alphabet, CodedWords
from fsa_translit.automaton.reranker import (
    IS_LOCATION,
    MAX_FEATURES,
    WEIGHT_STEP,
    Candidates,
    base_score,
    spelling_features,
    word_features,
)
from fsa_translit.automaton.search import WordSearch
from fsa_translit.automaton.search_kernels import NO_STEP, slot_of
from fsa_translit.automaton.weighted import COST_PER_NAT

LETTERS = dict(zip("حقصطبدرلمن", "hqstbdrlmn", strict=True))
UNLISTED = ["زعطوطي", "خربوطة", "قنطوش", "شلحوب"]


def made_up_pairs():
    """People write ou and places u, and only the last letter, far from it, tells which is which."""
    for first, second, third in product(LETTERS, "بدرل", "حقصطمن"):
        arabic, latin = (
            f"{first}و{second}ا{third}ا{second}",
            "{}{{}}{}a{}a{}".format(*map(LETTERS.get, (first, second, third, second))),
        )
        yield NamePair(latin.format("ou") + "i", arabic + "ي", 1, True, "person")
        yield NamePair(latin.format("u") + "ah", arabic + "ة", 1, True, "location")
        yield NamePair(f"{LETTERS[second]}ov{LETTERS[third]}i", f"{second}وف{third}ي")


@pytest.fixture
def few_are_enough(monkeypatch):
    monkeypatch.setattr(training, "_MIN_PAIRS_OF_AN_ORIGIN", 5)
    monkeypatch.setattr(reranker_training, "_MIN_WORDS", 100)


def test_it_learns_a_habit_that_the_transducer_cannot_see(few_are_enough, tmp_path):
    train(made_up_pairs()).save(tmp_path / "model")
    model = AutomatonModel.load(tmp_path / "model")
    stems = [f"{first}وباتاد" for first in "حقصطبدرل"]

    def spelled_with_ou(model, ending):
        found = FsaTransliterator(model).transliterate([stem + ending for stem in stems])
        return sum("ou" in best.text for (best,) in found)

    assert (spelled_with_ou(model, "ي"), spelled_with_ou(model, "ة")) == (len(stems), 0)
    plain = replace(model, reranker=None)
    assert spelled_with_ou(plain, "ي") == spelled_with_ou(plain, "ة")


def test_it_needs_names_of_both_classes(few_are_enough):
    assert train(p._replace(name_class="person") for p in made_up_pairs()).reranker is None


def test_a_table_may_give_each_pair_its_class():
    rows = [
        "Class,Latin,Arabic",
        "Person,Omar,عمر",
        "location,Sur,صور",
        "other,May,مايو",
        ",Ali,علي",
    ]
    assert [pair.name_class for pair in read_pairs(rows)] == ["person", "location", "", ""]


def test_costs_are_those_of_the_mixture(shipped):
    model, features = shipped.model, np.empty(MAX_FEATURES, np.int64)
    weights, traits = model.reranker
    search = WordSearch(model, Alphabet(model.rules), "arabic")
    (found,) = search.candidates(UNLISTED, 1, are_stems=True, to_rerank=True)

    def summed(count):
        return WEIGHT_STEP * weights[[slot_of(f, len(weights)) for f in features[:count]]].sum(0)

    for word, (start, stop) in enumerate(zip(found.bounds, found.bounds[1:], strict=False)):
        location = 1 / (1 + np.exp(-summed(word_features(found, word, features))[IS_LOCATION]))
        rows = range(start, stop)
        scores = [
            base_score(found, r) + summed(spelling_features(found, traits, r, features))
            for r in rows
        ]
        shares = np.exp(scores)[:, :IS_LOCATION]
        mixed = shares / shares.sum(0) @ [1 - location, location]
        expected = found.costs[start] + COST_PER_NAT * np.log(mixed.max() / mixed)
        np.testing.assert_allclose(model.reranker.costs(found)[start:stop], expected, atol=0.51)


def test_features_have_the_hashes_that_saved_weights_belong_to():
    steps = np.array([[0, 1, NO_STEP, 2]], np.int32)
    words = CodedWords(np.array([5, 9, 7, 0], np.uint8), np.array([0, 4]))
    one, no_entries = np.zeros(1, np.int64), np.zeros(1, np.uint32)
    found = Candidates(
        *(words, encode("CCt!"), True, np.array([False]), (no_entries, no_entries)),
        *(np.array([0, 1]), one, one, one, steps, np.array([True])),
    )
    traits, features = np.arange(12, dtype=np.int32).reshape(4, 3), np.zeros(MAX_FEATURES, np.int64)
    assert crc32(features[: word_features(found, 0, features)].tobytes()) == 1440976363
    assert crc32(features[: spelling_features(found, traits, 0, features)].tobytes()) == 1999206857


def test_the_best_spelling_is_the_same_however_many_are_asked_for(shipped):
    names = [f"ال{name}" for name in UNLISTED]
    firsts = [[found[0].text for found in shipped.transliterate(names, top)] for top in (1, 40)]
    assert firsts[0] == firsts[1]


def test_a_common_name_keeps_the_order_of_its_counts(shipped):
    plain = FsaTransliterator(replace(shipped.model, reranker=None))
    names = ["محمد", "فاطمة", "Kosovo"]
    assert shipped.transliterate(names, 5) == plain.transliterate(names, 5)

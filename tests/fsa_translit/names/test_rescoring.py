from itertools import product

import numpy as np
import pytest

from fsa_translit import NamePair, read_pairs
from fsa_translit.names.learned import LearnedTransliterator, Support
from fsa_translit.names.rescoring import FEATURES, CandidateSpellings, fit_weights
from fsa_translit.names.statistics import HashedCounts, NameStatistics
from fsa_translit.names.training_data import TrainingData
from fsa_translit.names.writing import RuleWriting, Writing


def fitted(true_weights):
    """Fit weights to choices that were drawn under the true ones."""
    random, words, each = np.random.default_rng(0), 4000, 5
    features = random.normal(size=(words * each, len(FEATURES)))
    drawn = (features @ true_weights + random.gumbel(size=len(features))).reshape(words, each)
    letters = list("abcde") * words
    candidates = CandidateSpellings(
        np.arange(words + 1) * each, letters, letters, letters, features
    )
    return fit_weights(candidates, [{"abcde"[best]} for best in drawn.argmax(1)], "joined")


def test_fitting_recovers_the_weights():
    true = np.array([0.6, -0.4, 0.5, 0.3, 0.0, 0.2, 1.0, 0.0, 0.1])
    assert fitted(true) == pytest.approx(true, abs=0.07)


def test_a_known_name_is_never_held_against_a_spelling():
    true = np.eye(len(FEATURES))[0] - np.eye(len(FEATURES))[FEATURES.index("is_paired")]
    assert fitted(true)[FEATURES.index("is_paired")] == 0


def test_counts_are_found_by_their_strings():
    counts = HashedCounts.of({"omar": 9, "عمر": 1})
    assert counts.find(["عمر", "umar", "omar"]) == pytest.approx(np.log([2, 1, 10]), abs=0.01)


def test_a_script_may_have_thousands_of_letters():
    letters = "".join(map(chr, range(0x4E00, 0x4E00 + 3000)))
    writing = Writing({"latin": "il", "arabic": letters})
    statistics = NameStatistics.of(writing, {(letters[-2:], "li"): 1}, {}, {})
    seen, other = statistics.log_probabilities([letters[-2:], letters[183:185]], "arabic")
    assert seen > other


@pytest.mark.parametrize(
    ("latin", "arabic", "has_rules"),
    [("Omar", "عمر", True), ("ʿUthmān", "عثمان", False), ("Peter", "پیٹر", False)],
)
def test_rules_are_used_only_if_they_keep_the_letters(latin, arabic, has_rules):
    assert isinstance(TrainingData.of([NamePair(latin, arabic)]).writing, RuleWriting) == has_rules


def test_dev_pairs_are_held_out_from_the_rare_ones():
    pairs = [NamePair("b" * n, "ب" * n, 1 if n > 38 else 5) for n in range(1, 41)]
    training_data = TrainingData.of(pairs)
    assert sorted(len(latin) for _, latin in training_data.dev_words) == [39, 40]
    assert training_data.words.keys().isdisjoint(training_data.dev_words)


def test_two_scripts_take_the_same_sides_in_either_order():
    rows = ["Russian\tGreek", "Иван\tΙβάν", "Ιβάν\tИван"]
    assert read_pairs(rows, any_scripts=True) == [NamePair("Иван", "Ιβάν")] * 2


class OneVowel:
    """A word model that likes one vowel after every consonant, and allows the other."""

    directions, words_at_a_time = ["latin"], 100

    def __init__(self, liked, other):
        self.shares = {liked: -0.1, other: -2.4}

    def propose(self, words, to, beam):
        return [{vowelled(word, v): share for v, share in self.shares.items()} for word in words]


def vowelled(word, vowel):
    return "".join(dict(zip("حمدرسك", "hmdrsk", strict=True))[letter] + vowel for letter in word)


@pytest.mark.parametrize("letters_in_dev", [2, 4])
def test_stems_and_words_with_a_native_letter_are_read_as_native(letters_in_dev):
    """With few dev pairs, native words share the weights of the others."""
    words = ["".join(letters) for letters in product("حمدرس", repeat=letters_in_dev)]
    dev = [NamePair(vowelled(word, "a" if "ح" in word else "o"), word) for word in words]
    training_data = TrainingData.of([NamePair("koko", "كك")], dev)
    model, native = OneVowel("o", "a"), OneVowel("a", "o")
    support = Support.fit(
        model, training_data, training_data.dev_words, "none", native_model=native
    )
    assert (support.native_weights == support.weights) == (letters_in_dev == 2)
    names = ["كمر", "حمر", "عبد الكمر"]
    for given, spelled in (native, ["Hamara", "Kamara"]), (None, ["Homoro", "Komoro"]):
        found = LearnedTransliterator(model, support, native_model=given).transliterate(names)
        assert [s[0].text.split()[-1].split("-")[-1] for s in found] == ["Komoro", *spelled]

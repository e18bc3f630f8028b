import jellyfish
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import smt
from aligner.cognates import CognateTests, find_cognates
from aligner.cognates.candidates import matching_entries
from aligner.cognates.similarity import compare
from aligner.cognates.skeletons import skeletons_of
from aligner.corpus.shards import make_corpus
from bitext.parallel import read_bitext
from bitext.runtime.workers import Workers
from bitext.text.segmented import segment_text
from fsa_translit import Spelling


def cognates(source, target, transliterator):
    bitext = read_bitext([source], [target])
    corpus = make_corpus(segment_text(bitext.source), segment_text(bitext.target), 100)
    ((cells, _),) = find_cognates(corpus, transliterator, CognateTests(), Workers())
    left, right = corpus.shard(0).rows(cells)
    pairs = zip(corpus.source.token[left], corpus.target.token[right], strict=True)
    return {(source.split()[i], target.split()[j]) for i, j in pairs}


@pytest.fixture(scope="module")
def romaniser():
    return smt.load_transliterator()


class Listed:
    """Knows a few spellings and scores no pair, which leaves all to the two tests."""

    def __init__(self, spellings):
        self.spellings = spellings

    def transliterate(self, names, top=1):
        return [[Spelling(self.spellings.get(name, "x"), 1.0)] for name in names]

    def score_pairs(self, latin, arabic):
        return np.full(len(latin), -np.inf, np.float32)


word = st.text("abcde", min_size=1, max_size=9)


@given(word, word)
def test_jaro_winkler_agrees_with_jellyfish(left, right):
    jaro = jellyfish.jaro_similarity(left, right)
    prefix = 0 if left[0] != right[0] else 2 if len(left) > 1 and left[:2] == right[:2] else 1
    _, (similarity,) = compare([left], [right], CognateTests())
    assert similarity == pytest.approx(jaro + prefix * 0.1 * (1 - jaro), abs=1e-6)


skeleton = st.text("btkl", max_size=4).map("a".join)


@given(st.lists(skeleton, min_size=1, max_size=5), st.lists(skeleton, min_size=1, max_size=5))
def test_the_sieve_passes_one_edit(left, right):
    found = matching_entries(
        skeletons_of(left),
        np.array([0, len(left)]),
        np.ones(len(left), bool),
        skeletons_of(right),
        np.array([0, len(right)]),
    )
    assert found.T.tolist() == [
        [i, j]
        for i, a in enumerate(left)
        for j, b in enumerate(right)
        if Levenshtein.distance(a[::2], b[::2]) <= 1
    ]


def test_the_two_tests_of_the_paper():
    spellings = {"كوسوفو": "kosoufou", "الجزائر": "aljazair", "الجسر": "aljisr"}
    found = cognates("Kosovo and Algeria", "الجسر الجزائر كوسوفو", Listed(spellings))
    assert found == {("Kosovo", "كوسوفو"), ("Algeria", "الجزائر")}


@pytest.mark.parametrize(
    ("english", "arabic"),
    [
        ("Kosovo", "كوسوفو"),
        ("Kosovo", "لكوسوفو"),
        ("Algeria", "الجزائر"),
        ("Baghdad,", "وبغداد"),
        ("baghdad", "بَغْدَاد"),
        ("2018", "٢٠١٨"),
        ("2018", "و۲۰۱۸"),
        ("1,000", "١٠٠٠"),
        ("CNN", "لـCNN"),
    ],
)
def test_names_and_numbers_match(romaniser, english, arabic):
    assert cognates(f"we saw {english} there", f"هناك {arabic} رأينا", romaniser) == {
        (english, arabic)
    }


def test_names_that_are_split_on_one_side(romaniser):
    assert cognates("BBC", "قال لبي بي سي", romaniser) == {("BBC", w) for w in ("لبي", "بي", "سي")}
    assert cognates("Sri Lanka", "سريلانكا", romaniser) == {
        ("Sri", "سريلانكا"),
        ("Lanka", "سريلانكا"),
    }
    assert cognates("Facebook", "فيس بوك", romaniser) == {("Facebook", "فيس"), ("Facebook", "بوك")}


def test_without_a_transliterator_only_one_script_matches():
    assert cognates("Kosovo 7", "٧ كوسوفو", None) == {("7", "٧")}
    assert cognates("the president", "le président", None) == {("president", "président")}


def test_cognates_steer_em_against_word_order():
    pair = ["Kosovo thanked Baghdad"], ["بغداد شكرتها كوسوفو"]
    assert {(0, 2), (2, 0)} <= set(smt.align(*pair, method="statistical").links[0])
    assert (0, 2) not in smt.align(*pair, method="statistical", with_translit=False).links[0]

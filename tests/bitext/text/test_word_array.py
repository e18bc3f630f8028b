"""Each operation on arrays of words against the same one on strings."""

import pickle
import re
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext.languages import ARABIC, ENGLISH
from bitext.languages.spelling import Orthography
from bitext.segmenter.literals import scan_tokens
from bitext.text.code_points import Trait
from bitext.text.folding import fold_words, stem_words
from bitext.text.scanner import find_literals
from bitext.text.vocabulary import number_strings
from bitext.text.word_array import Respelling, WordArray, WordIndex

WORDS = st.lists(st.text("abSß ΣéاأتةيونA1٣😀\0\ud800", max_size=11), max_size=12)


@given(WORDS)
def test_words_are_numbered_by_first_sight(words):
    distinct, ids = WordArray.of(words * 2).numbered()
    expected, expected_ids = number_strings(words * 2)
    assert (list(distinct), ids.tolist()) == (expected, expected_ids.tolist())


@given(WORDS, WORDS)
def test_an_index_finds_the_first_place(listed, asked):
    asked += listed
    expected = [listed.index(word) if word in listed else len(listed) for word in asked]
    assert WordIndex(listed).find(asked).tolist() == expected


@given(WORDS)
def test_words_are_taken_replaced_and_pickled(words):
    array, odd = WordArray.of(words), np.arange(1, len(words), 2)
    assert list(array.take(odd)) == words[1::2]
    assert list(array.part(0, 3)) == words[:3]
    assert list(array.replaced(odd, ["x"] * len(odd))) == [
        "x" if n % 2 else word for n, word in enumerate(words)
    ]
    assert list(pickle.loads(pickle.dumps(array))) == words


def test_a_place_past_the_end_is_refused():
    with pytest.raises(IndexError):
        WordArray.of(["a"]).take(np.array([1]))


def test_a_line_feed_cannot_part_a_word():
    assert WordArray.of(["a\nb", "c"]).lengths.tolist() == [3, 1]


@given(WORDS)
def test_traits_are_what_strings_say(words):
    some, every, first, last = WordArray.of(words).traits
    assert (every & Trait.ALPHABETIC > 0).tolist() == [word.isalpha() for word in words]
    assert (first & Trait.UPPER > 0).tolist() == [word[:1].isupper() for word in words]
    assert (last & Trait.DIGIT > 0).tolist() == [word[-1:].isdigit() for word in words]
    assert (some & Trait.ARABIC > 0).tolist() == [bool(re.search("[أ-ي]", w)) for w in words]


@given(WORDS)
def test_respelling_is_the_function_of_each_word(words):
    def decomposed(text):
        return unicodedata.normalize("NFD", text.lower())

    assert list(Respelling(decomposed, "Σ".__eq__)(words)) == list(map(decomposed, words))
    for language in ARABIC, replace(ENGLISH, spelling=Orthography(folded=(("ab", "c"),))):
        assert list(fold_words(words, language)) == list(map(language.fold, words))


@given(WORDS)
def test_stems_lose_the_longest_ending_and_keep_five_letters(words):
    ending = re.compile(f"(?<=...)(?:{'|'.join(ARABIC.stem_endings)})$")
    bare = [ending.sub("", ARABIC.fold(word)) for word in words]
    assert list(stem_words(words, ARABIC)) == [w if w[-1:].isdigit() else w[:5] for w in bare]


def test_tokens_that_differ_in_digits_have_the_literals_of_their_own():
    parts = [*"0123456789" * 3, *"-/.,:%$+(){}#&;<>", "mp", "L", "a.", "T", "S/", "٣", "x"]
    chance = np.random.default_rng(0)
    tokens = ["".join(chance.choice(parts, chance.integers(1, 9))) for _ in range(3_000)]
    tokens = [f"{token}-" for token in tokens] + ["song.mp3", "song.mp7"]
    found = scan_tokens(WordArray.of(tokens))
    for number, token in enumerate(tokens):
        ours, own = found.get(number, []), find_literals(token)
        assert [s._replace(text="") for s in ours] == [s._replace(text="") for s in own], token

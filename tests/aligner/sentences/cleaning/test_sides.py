"""What a side works out for its distinct tokens, beside the same for one string at a time."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.sentences.cleaning.sides import Side, matching
from bitext.languages import language_named
from bitext.text.code_points import CharacterTable
from bitext.text.vocabulary import TokenizedText

CHARACTERS = "aEße\u0301Σ1٢.,-#\xa0أىﻻ\u064e\u0654ـ\u200c\u1100\u1161ｶﾞ "
LINES = st.lists(st.text(CHARACTERS, max_size=12), max_size=5)


@pytest.mark.parametrize("code", ["en", "ar", "fa"])
@given(lines=LINES)
def test_plain_forms_are_cleaned_and_folded_without_punctuation(code, lines):
    language = language_named(code)
    side = Side(TokenizedText.from_lines(lines), language)
    folded = (language.fold(language.clean(token)) for token in side.types)
    expected = [re.sub(r"(?<!\d)[-.,\s]|[-.,\s](?!\d)", " ", word).strip() for word in folded]
    assert list(side.plain) == expected
    words, types = side.plain_words
    assert list(zip(types, words, strict=True)) == [
        (n, word) for n, plain in enumerate(expected) for word in plain.split(" ") if word
    ]
    assert side.is_lower.tolist() == [token.islower() for token in side.types]


@given(LINES)
def test_lines_are_written_and_counted_by_their_tokens(lines):
    side = Side(TokenizedText.from_lines(lines), language_named("en"))
    tokens = [list(filter(None, line.split(" "))) for line in lines]
    assert side.lines(np.arange(len(lines))) == list(map(" ".join, tokens))
    (has_a,) = matching(side.types, [re.compile("a", re.MULTILINE)])
    assert (has_a == side.types.holds(CharacterTable(lambda c: c == "a"))).all()
    assert side.per_line(has_a).tolist() == [sum("a" in token for token in t) for t in tokens]

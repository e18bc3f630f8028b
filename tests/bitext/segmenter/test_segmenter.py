import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext import arabic
from bitext.languages import ARABIC
from bitext.segmenter import Kind, Segmenter, evidence, segment_tokens
from bitext.segmenter.clitics import load_clitics
from bitext.text.word_array import WordArray

ARABIC_WORDS = st.text("وفبلكسالهمنيتةىأئؤعد", min_size=1, max_size=8)
TOKENS = st.text("وبلالهكتيأََّٰٔـﻻﷺ\u200f\u00a0\u0301\n،٣anst'.-,:3", max_size=10) | st.text(max_size=6)


def cut(token):
    return segment_tokens([token]).forms_of(0)


def rows(segments, token):
    span = slice(*segments.bounds[token : token + 2])
    columns = (column[span].tolist() for column in (segments.start, segments.end, segments.kind))
    return list(zip(*columns, segments.forms_of(token), strict=True))


@pytest.mark.parametrize(
    "token, pieces",
    [
        ("(a-b)...", "( a - b ) ..."),
        ("3.5,", "3.5 ,"),
        ("1,000.", "1,000 ."),
        ("٢٠١٨", "2018"),
        ("٣٫٥٪", "3.5 %"),
        ("$3.5bn", "$ 3.5 bn"),
        ("1990s", "1990s"),
        ("don't", "do n't"),
        ("John’s", "John ’s"),
        ("'quoted'", "' quoted '"),
        ("O'Brien", "O'Brien"),
        ("l'homme", "l' homme"),
        ("U.S.,", "U.S. ,"),
        ("(https://a.org/b?c=1).", "( https://a.org/b?c=1 ) ."),
        ("10\u00a0kg", "10 kg"),
        ("हिन्दी।", "हिन्दी ।"),
        ("e\u0301te\u0301", "été"),
        ("محمّد", "محمد"),
        ("للكتاب", "ل ال كتاب"),
        ("للغة", "ل ال لغة"),
        ("لله", "ل الله"),
        ("حكومته", "حكومة ه"),
        ("بيته", "بيت ه"),
        ("أعضائه", "أعضاء ه"),
        ("عليها", "على ها"),
        ("وسيكتبونها،", "و س يكتبون ها ،"),
        ("وبغداد", "و بغداد"),
        ("لكوسوفو", "ل كوسوفو"),
        ("و2018", "و 2018"),
        ("لـCNN", "ل CNN"),
        ("ﺑﺎﻷﻣﺲ", "ب ال أمس"),
    ],
)
def test_cuts_and_tokenised_text_is_cut_alike(token, pieces):
    assert cut(token) == pieces.split()
    if not arabic.has_arabic(token):
        assert [form for piece in pieces.split() for form in cut(piece)] == pieces.split()


@pytest.mark.parametrize(
    "word", ["بغداد", "لندن", "واشنطن", "بريطانيا", "كوسوفو", "لبنان", "فرنسا", "الذي", "الله"]
)
def test_names_and_function_words_stay_whole(word):
    assert cut(word) == [word]


def test_kinds_and_offsets_keep_marks_with_their_letter():
    token = "\u200fوَبِالكِتابِ،"
    found = [(token[a:b], kind) for a, b, kind, _ in rows(segment_tokens([token]), 0)]
    assert found == [
        ("\u200fوَ", Kind.CONJUNCTION),
        ("بِ", Kind.PREPOSITION),
        ("ال", Kind.ARTICLE),
        ("كِتابِ", Kind.WORD),
        ("،", Kind.PUNCTUATION),
    ]
    assert segment_tokens(["له", "3"]).kind.tolist() == [
        Kind.PREPOSITION,
        Kind.PRONOUN,
        Kind.NUMBER,
    ]


def test_a_token_that_spells_nothing_keeps_its_place():
    assert segment_tokens(["a", "\u0670", "", "b"]).bounds.tolist() == [0, 1, 1, 1, 2]
    assert segment_tokens([]).bounds.tolist() == [0]


def test_very_long_tokens():
    assert len(cut("كتاب،" * 20_000)) == 40_000
    assert "".join(cut("وب" * 50_000)) == "وب" * 50_000


@given(st.lists(TOKENS, max_size=6))
def test_a_token_is_cut_alike_in_any_list_and_its_rows_cover_it(tokens):
    together = segment_tokens(tokens)
    assert len(set(together.forms)) == len(together.forms)
    for number, token in enumerate(tokens):
        found = rows(together, number)
        assert found == rows(segment_tokens([token]), 0)
        edges = [0, *(edge for row in found for edge in row[:2]), len(token)]
        assert edges == sorted(edges)
        gaps = "".join(token[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        assert not arabic.clean(gaps).strip()
        assert all(form and not any(map(str.isspace, form)) for *_, form in found)


@given(ARABIC_WORDS)
def test_storage_does_not_change_the_cut(word):
    assert cut(unicodedata.normalize("NFD", word)) == cut(word)
    assert cut("\u064e".join(word)) == cut("\u0640".join(word)) == cut(word)


def slow_cuts(word):
    clitics = load_clitics()
    for p, prefix in enumerate(clitics.prefixes):
        if prefix.alone and word == prefix.letters:
            return [(p, 0)]
    found = []
    for p, prefix in enumerate(clitics.prefixes):
        rest = word.removeprefix(prefix.letters)
        for s, suffix in enumerate(clitics.suffixes):
            ending = suffix.written + suffix.letters
            if not (word.startswith(prefix.letters + prefix.before) and rest.endswith(ending)):
                continue
            middle = rest.removesuffix(ending)
            has_stem = middle and len(prefix.free + middle + suffix.free) > 1
            fits = not middle if suffix.host is not None else has_stem or p == s == 0
            if fits and not (prefix.has(Kind.ARTICLE) and s):
                found.append((p, s))
    return found


@given(st.lists(ARABIC_WORDS | st.sampled_from(["للتي", "وعليهما", "فبه"]), min_size=1, max_size=5))
def test_possible_cuts_match_a_slow_search(words):
    array = WordArray.of(words)
    cuts = evidence.list_cuts(array.codes, array.bounds[:-1], array.bounds[1:] - 1)
    expected = [[w, *cut] for w, word in enumerate(words) for cut in slow_cuts(word)]
    assert cuts.tolist() == expected


def test_attaching_undoes_the_spelling_changes():
    attach = load_clitics().attach
    assert attach(["ل", "ال"], "كتاب") == "للكتاب"
    assert attach(["و", "ل", "ال"], "لغة") == "وللغة"
    assert attach([], "حكومة", "ه") == "حكومته"
    assert attach(["ف"], "على", "هم") == "فعليهم"


def test_a_saved_model_is_the_same(tmp_path):
    Segmenter.load(ARABIC.segmenter).save(tmp_path / "model")
    loaded = Segmenter.load(tmp_path / "model")
    assert np.array_equal(loaded.stems.entries, Segmenter.load(ARABIC.segmenter).stems.entries)
    assert loaded.segment(["وبحكومتها"]).forms == cut("وبحكومتها")

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext.arabic import clean, fold


@pytest.mark.parametrize(
    ("stored", "plain"),
    [
        ("مُحَمَّد", "محمد"),
        ("كتـــاب", "كتاب"),
        ("\ufedb\ufe98\ufe8e\ufe8f", "كتاب"),
        ("\ufefb", "لا"),
        ("ب\ufe76ن", "بن"),
        ("ا\u0654حمد ا\u0653ب", "أحمد آب"),
        ("\u200fنعم\u200e", "نعم"),
        ("کریم", "كريم"),
        ("ری\u0654یس", "رئيس"),
        ("٢٠١٨ ۲۰۱۸ ٣٫٥٪", "2018 2018 3.5%"),
        ("ٱلله", "الله"),
        ("\u0670", ""),
    ],
)
def test_clean_undoes_storage_forms(stored, plain):
    assert clean(stored) == plain


def test_fold_merges_spellings_but_not_different_words():
    assert fold("أ إ آ على مدرسة Book،؛؟") == "ا ا ا علي مدرسه book,;?"
    assert fold("إلى") != fold("إلا")


@given(st.text(st.characters(min_codepoint=0x600, max_codepoint=0x6FF), max_size=8))
def test_cleaning_twice_changes_nothing_more(text):
    assert clean(clean(text)) == clean(text)


def test_a_letter_keeps_thirty_marks_at_most():
    assert len(clean("ب" + "\u0651\u064e" * 500_000 + "ا", keep_marks=True)) == 32

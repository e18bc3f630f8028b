"""However Arabic is stored, every stage treats it as the clean text."""

import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import smt
from aligner.analysis import analyze
from bitext.arabic import clean
from smt.transliterators import load_transliterator

ENGLISH = [
    "The minister visited Baghdad in 2018.",
    "Ahmad wrote 35 books, and his brother read them.",
    "Did the prime minister go to America?",
    "The question of Allah is not in the last lesson.",
]
ARABIC = [
    "زار الوزير بغداد في 2018.",
    "كتب أحمد 35 كتابا، وقرأها أخوه.",
    "هل ذهب رئيس الوزراء إلى أمريكا؟",
    "سؤال الله ليس في الدرس الآخر.",
]
LINKS = ["1-1 2-0 3-2 4-3 5-4", "0-1 1-0 2-2 3-3 6-5 7-4", "2-2 3-3 4-1 5-4 6-5", "1-0 3-1 5-2 6-3"]
NAMES = ["أحمد", "عبد الكريم", "إيلاف", "آمال", "لؤي", "وائل", "مكة", "ليلى"]

MARKS = "\u064e\u064f\u0650\u0651\u0652\u064c\u0670"
UNSPOKEN = "\u0640\u200c\u200d\u200e\u200f\u202b\u202c\u061c\u2067\u2069"
SHAPES = {}
for shape in map(chr, [*range(0xFE80, 0xFEFD), 0xFDF2]):
    SHAPES.setdefault(unicodedata.normalize("NFKC", shape), []).append(shape)
OTHER_CODES = {"ك": "ک", "ي": "ی"} | {str(n): chr(0x660 + n) + chr(0x6F0 + n) for n in range(10)}


@st.composite
def stored(draw, lines, marks=MARKS):
    """The lines with each letter in some other form, and perhaps with something after it."""
    random = draw(st.randoms(use_true_random=True))

    def respell(found):
        plain = found[0]
        if len(plain) > 1 and random.random() < 0.5:
            return "".join(re.sub(".", respell, letter) for letter in plain)
        forms = [plain, unicodedata.normalize("NFD", plain)]
        form = random.choice([*forms, *SHAPES.get(plain, ()), *OTHER_CODES.get(plain, ())])
        extras = UNSPOKEN + marks if plain.isalpha() else "\u200e\u200f"
        return form + "".join(random.choices(extras, k=random.randrange(3)))

    return [random.choice(["", "\u200f"]) + re.sub(r"الله|ل[اأإآ]|\S", respell, s) for s in lines]


@given(stored(ARABIC))
def test_stored_arabic_cleans_to_the_same_text(lines):
    assert lines != ARABIC and list(map(clean, lines)) == ARABIC


@settings(max_examples=8)
@pytest.mark.parametrize("method", ["hybrid", "rules", "statistical"])
@given(stored(ARABIC))
def test_stored_arabic_aligns_alike(method, lines):
    found, expected = (smt.align(ENGLISH, side, method=method) for side in (lines, ARABIC))
    assert list(found) == list(expected)


@settings(max_examples=8)
@given(stored(ARABIC))
def test_stored_arabic_is_analysed_alike(lines):
    found, expected = analyze(lines), analyze(ARABIC)
    assert [found.words(n) for n in range(4)] == [expected.words(n) for n in range(4)]
    assert found.name_class.tolist() == expected.name_class.tolist()


@settings(max_examples=8)
@given(stored(NAMES, marks=""))  # A romaniser obeys vowel marks.
def test_stored_arabic_is_transliterated_alike(names):
    transliterator = load_transliterator()
    assert transliterator.transliterate(names, 3) == transliterator.transliterate(NAMES, 3)


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    def train(arabic, english=ENGLISH, links=LINKS):
        folder = tmp_path_factory.mktemp("stored") / "model"
        swapped = [re.sub(r"(\d)-(\d)", r"\2-\1", line) for line in links]
        smt.moses_train(arabic, english, folder, links=swapped, tune_rounds=0, order=2)
        return folder

    return train


@pytest.fixture(scope="module")
def clean_model(train):
    return train(ARABIC)


@settings(max_examples=8)
@given(stored([*ARABIC, "زار وائل مكة"]))
def test_stored_arabic_is_translated_alike(clean_model, lines):
    translator = smt.Translator(clean_model)
    assert translator.translate(lines) == translator.translate(list(map(clean, lines)))


@settings(max_examples=3)
@given(stored(ARABIC))
def test_stored_arabic_trains_the_same_model(train, clean_model, lines):
    table = "phrase-table.gz"
    assert (train(lines) / table).read_bytes() == (clean_model / table).read_bytes()


def test_no_break_spaces_do_not_make_a_pair_lopsided(train, caplog):
    caplog.set_level("INFO")
    english, arabic = " ".join(ENGLISH[:2]), " ".join(ARABIC[:2]).replace(" ", "\u00a0")
    train([*ARABIC, arabic], [*ENGLISH, english], [*LINKS, "0-0"])
    assert "left out" not in caplog.text

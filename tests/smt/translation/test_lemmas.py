"""Translating rare and unseen words through their lemmas."""

import pytest

import smt
from bitext import UserError
from smt.translation.morphology.factors import factor_of
from smt.translation.morphology.model import FOLDER, FactoredModel

NOUNS = [
    ("government", "حكومة", "حكومات"),
    ("car", "سيارة", "سيارات"),
    ("university", "جامعة", "جامعات"),
    ("farm", "مزرعة", "مزارع"),
    ("plane", "طائرة", "طائرات"),
    ("station", "محطة", "محطات"),
]
VERBS = [("saw", "رأى"), ("left", "ترك"), ("found", "وجد"), ("loved", "أحب")]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The plural of the last noun is only in the text for the language model."""
    pairs = []
    for verb, arabic_verb in VERBS * 2:
        for noun, singular, plural in NOUNS:
            nouns = noun.removesuffix("y") + ("ies" if noun.endswith("y") else "s")
            forms = [(noun, singular), (nouns, plural)][: 1 + (noun != "station")]
            pairs += [
                (f"Omar {verb} the {en} .", f"{arabic_verb} عمر ال{ar} .") for en, ar in forms
            ]
    english, arabic = zip(*pairs, strict=True)
    folder = tmp_path_factory.mktemp("lemmas")
    for name, texts, links, mono in (
        ("en-ar", (english, arabic), "0-1 1-0 2-2 3-2 4-3", "في المحطات"),
        ("ar-en", (arabic, english), "1-0 0-1 2-2 2-3 3-4", "at the stations"),
    ):
        options = {"links": [links] * len(pairs), "mono": [[mono] * 2], "tune_rounds": 0}
        smt.moses_train(*texts, folder / name, **options)
    return folder


@pytest.mark.parametrize(
    ("word", "lemma", "factor"),
    [
        ("city", "city", "*"),
        ("cities", "city", "*ies"),
        ("walking", "walk", "*ing"),
        ("went", "go", "w~"),
        ("الحكومات", "حكومه", "ال*ات"),
        ("يستخدمون", "استخدم", "ي*ون"),
        ("الاقلام", "قلم", "ال~"),
    ],
)
def test_a_factor_is_what_a_word_adds_to_its_lemma(word, lemma, factor):
    assert factor_of(word, lemma) == factor


def test_an_unseen_form_is_translated_by_one_that_no_pair_has(models):
    (arabic,) = smt.Translator(models / "en-ar").translate(["Omar saw the stations."])
    assert "المحطات" in arabic
    (english,) = smt.Translator(models / "ar-en").translate(["رأى عمر المحطات."])
    assert "the stations" in english


def test_a_glossary_and_the_wish_to_copy_come_first(models):
    line = ["Omar saw the stations."]
    assert "stations" in smt.Translator(models / "en-ar", unknown="copy").translate(line)[0]
    translator = smt.Translator(models / "en-ar", glossary={"station": "الموقف"})
    assert "الموقف" in translator.translate(line)[0]


def test_the_phrases_of_a_lemma_share_its_probability(models):
    model = FactoredModel.load(models / "en-ar" / FOLDER)
    found, *others = model.translate(["car", "zebra", "car"], ["the *s", "the *s", "the *ing"])
    assert found[0].words == ["السيارات"] and others == [[], []]
    assert sum(phrase.forward for phrase in found) == pytest.approx((16 - 0.5) / (16 + 0.5))


def test_damage_is_reported(models, tmp_path):
    FactoredModel.load(models / "en-ar" / FOLDER).save(tmp_path / "copy")
    (tmp_path / "copy" / "forms.npy").write_bytes(b"")
    with pytest.raises(UserError, match="damaged"):
        FactoredModel.load(tmp_path / "copy")

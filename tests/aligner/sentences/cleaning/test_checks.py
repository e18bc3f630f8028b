"""The faults that show in a pair by itself. The sample text is model-written."""

from random import Random

import pytest

from aligner.sentences.cleaning.checks import check_pairs
from aligner.sentences.cleaning.numbers import numbers_agree
from aligner.sentences.cleaning.sides import Side
from aligner.sentences.cleaning.verdicts import Verdict
from bitext.languages import ARABIC, ENGLISH, language_named
from bitext.text.vocabulary import TokenizedText

SENTENCE = "The minister visited the new hospital on Monday."
ARABIC_SENTENCE = "زار الوزير المستشفى الجديد يوم الاثنين."


def side(lines, code):
    return Side(TokenizedText.from_lines(lines), language_named(code))


def verdict(source, target, codes=("en", "ar")):
    """It must be the same whichever side comes first."""
    sides = side([source], codes[0]), side([target], codes[1])
    (forward,), (backward,) = check_pairs(*sides, True), check_pairs(*sides[::-1], True)
    assert forward == backward
    return Verdict(forward).label


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("It hired 250 workers in 2019.", "وظفت ٢٥٠ عاملا في عام ٢٠١٩."),
        ("It cost 12,500 dollars.", "كلف ١٢٬٥٠٠ دولار."),
        ("It cost 19,715,553 riyals.", "كلف 553 715 19 ريالا."),
        ("It cost 1 , 500 dollars .", "كلف 1500 دولار ."),
        ("He has twenty-five books.", "لديه 25 كتابا."),
        ("He has 25 books.", "لديه خمسة وعشرون كتابا."),
        ("He has 313 books.", "لديه ثلاثمائة وثلاثة عشر كتابا."),
        ("They paid $375,000.", "دفعوا 375 ألف دولار."),
        ("They paid $5.3 million.", "دفعوا 5 ملايين و300 ألف دولار."),
        ("They paid $2bn.", "دفعوا ملياري دولار."),
        ("Some 1.5 million came.", "جاء نحو مليون ونصف."),
        ("He stayed for 2 nights.", "بقي ليلتين."),
        ("It was her 36th meeting.", "كان اجتماعها السادس والثلاثين."),
        ("He worked there in the 1980s.", "عمل هناك في الثمانينيات."),
        ("It starts at 8.30 p.m.", "يبدأ الساعة 30/20"),
        ("It starts at 16:00.", "يبدأ في الرابعة."),
        ("It is due on 3 May 2019.", "يستحق في 2019/05/03."),
        ("The 2018-19 season ended.", "انتهى موسم 2018-2019."),
        ("He walked 10 miles.", "مشى 16 كيلومترا."),
        ("Louis XIV died.", "مات لويس 14."),
        ("COVID-19 spread.", "انتشر فيروس كورونا."),
        ("14. The court met.", "اجتمعت المحكمة."),
        ("He died in 1998.", "توفي عام 1998 (1419 هـ)."),
    ],
)
def test_numbers_agree_however_they_are_written(source, target):
    assert verdict(source, target) == "keep"


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("It hired 250 workers in 2019.", "وظفت 730 عاملا في عام 2004."),
        ("It hired 250 workers.", "وظفت ٢٥ عاملا."),
        ("It hired 250 workers.", "وظفت عمالا."),
        ("It rose by 1.5 points.", "ارتفع 15 نقطة."),
        ("It was built in 1919.", "بني عام 2019."),
        ("He has twenty-five books.", "لديه 35 كتابا."),
        ("He has three books.", "لديه أربعة كتب."),
        ("They paid $200 million.", "دفعوا 200 مليار دولار."),
        ("They paid 5,000 dollars.", "دفعوا 5 دولارات."),
        ("It ended 5 to 5.", "انتهت 5 مقابل 31."),
        ("Board flight BA249.", "اصعد إلى الرحلة BA294."),
    ],
)
def test_numbers_that_disagree(source, target):
    assert verdict(source, target) == "number"


def test_hundreds_of_years_may_be_given_as_a_century():
    assert verdict("He lived in the 1600s.", "عاش في القرن السابع عشر.") == "keep"
    assert verdict("He lived in the 1600s.", "عاش في القرن 17.") == "keep"
    assert verdict("He lived in the 1600s.", "عاش في القرن 19.") == "number"


def test_a_language_without_number_words_gets_the_benefit_of_the_doubt():
    assert verdict("He has 25 books.", "Er hat fünfundzwanzig Bücher.", ("en", "de")) == "keep"
    assert verdict("It has 120 million users.", "它有1.2亿用户。", ("en", "zh")) == "keep"
    assert verdict("It sold 4.072 billion.", "售出40.72亿。", ("en", "zh")) == "keep"
    assert verdict("He has 25 books.", "Er hat 52 Bücher.", ("en", "de")) == "number"
    assert verdict("He has 92 books.", "Il a quatre-vingt-douze livres.", ("en", "fr")) == "keep"


def test_any_text_agrees_with_itself_and_a_changed_figure_does_not():
    random = Random(0)
    pieces = ["3", "1,200", "4.75", "twenty", "million", "and", "8:30", "B52", "cats", "9" * 60]
    for _ in range(200):
        text = " ".join(random.choices(pieces, k=random.randrange(8)))
        assert numbers_agree((text, text), (ENGLISH, ENGLISH))
        assert not numbers_agree((f"{text} for 617", f"{text} for 619"), (ENGLISH, ENGLISH))


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Hello, %(name)s", "مرحبا %(name)s", "keep"),
        ("Copy %s to %s", "انسخ إلى %2$s الملف %1$s", "keep"),
        ("%(count)d file", "ملف واحد", "keep"),
        ("%(count)d results", "نتيجتان", "keep"),
        ("%(count)d results", "نتائج", "placeholder"),
        ("{n, plural, one {# file} other {# files}}", "{n, plural, other {# ملف}}", "keep"),
        ("Read <b>this</b><br>now", "اقرأ <b>هذا</b> الآن", "keep"),
        ("<None>", "<لا شيء>", "keep"),
        ("Hello, %(name)s", "مرحبا %(nom)s", "placeholder"),
        ("Hello, {name}", "مرحبا", "placeholder"),
        ("Copy %s to %s", "انسخ %s", "placeholder"),
        ("Read <b>this</b>", "اقرأ هذا", "placeholder"),
    ],
)
def test_placeholders_and_tags_must_agree(source, target, expected):
    assert verdict(source, target) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("iPhone 15 Pro", "PDF", "New York", "Rio de Janeiro", "Microsoft Office", "B52", "2019"),
        *("Windows 10", "WHO"),
        *("https://example.com/help", "%(first)s %(last)s", "COVID-19", "25 kg", "Jane Austen"),
    ],
)
def test_a_name_or_a_code_may_be_the_same_on_both_sides(text):
    assert verdict(text, text) == "keep"


@pytest.mark.parametrize(
    "text",
    [
        SENTENCE,
        SENTENCE.upper(),
        SENTENCE.title(),
        ARABIC_SENTENCE,
        "Cancel",
        "Order Notes",
        "SAVE",
    ],
)
def test_untranslated_text_is_a_copy(text):
    assert verdict(text, text) == verdict(text, f"{text} !") == "copy"


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (SENTENCE, "وزیر روز دوشنبه از بیمارستان جدید بازدید کرد.", "language"),
        (SENTENCE, "وزیر نے پیر کو نئے ہسپتال کا دورہ کیا۔", "language"),
        (SENTENCE, "Министр посетил новую больницу.", "language"),
        (SENTENCE, "Please enable scripts to see this page.", "language"),
        ("Le ministre a visité le nouvel hôpital lundi.", ARABIC_SENTENCE, "language"),
        ("El ministro visitó ayer el nuevo hospital de la ciudad.", ARABIC_SENTENCE, "language"),
        (SENTENCE, ARABIC_SENTENCE.replace("ي", "ی").replace("ك", "ک"), "keep"),
        ("Where are they?", "أين هم؟", "keep"),
        ("I don't want to go now.", "أنا مش عايز أروح دلوقتي.", "keep"),
        ("Install Microsoft Visual Studio Code", "ثبّت Microsoft Visual Studio Code", "keep"),
        (
            '<a href="/a" class="big red round button">Go</a>',
            '<a href="/a" class="big red round button">اذهب</a>',
            "keep",
        ),
    ],
)
def test_a_side_in_another_language_is_noticed(source, target, expected):
    assert verdict(source, target) == expected


@pytest.mark.parametrize(
    "target",
    [
        ARABIC_SENTENCE.encode().decode("cp1252", "ignore"),
        ARABIC_SENTENCE.encode().decode("latin-1"),
        ARABIC_SENTENCE.encode().decode("cp1256"),
        ARABIC_SENTENCE.encode("cp1256").decode("cp1252"),
        ARABIC_SENTENCE.encode("ascii", "replace").decode(),
        ARABIC_SENTENCE.encode("unicode_escape").decode(),
        ARABIC_SENTENCE.replace("ز", "\ufffd"),
        "وافقت اللجنة على ميزانية السنة"[::-1],
        " ".join(ARABIC_SENTENCE),
    ],
)
def test_garbled_text(target):
    assert verdict(SENTENCE, target) == "garbled"


@pytest.mark.parametrize(
    "text",
    ["« Il a été créé à l’école »", "SÃO JOÃO NÃO", "„Größe“ und „Maß“", "Þjóðfélag", "Quoi ???"],
)
def test_accents_are_not_garbling(text):
    assert verdict(SENTENCE, text, ("en", "fr")) != "garbled"


@pytest.mark.parametrize("target", ["", " ", "...", "\u200f"])
def test_a_side_without_text_is_empty(target):
    assert verdict(SENTENCE, target) == "empty"


def test_other_pairs_show_which_words_are_names():
    pairs = [
        ("Apple", "Apple"),
        ("Voucher", "Voucher"),
        ("Apple sells a voucher today.", "تبيع شركة Apple قسيمة اليوم."),
    ]
    source, target = map(side, zip(*pairs, strict=True), ("en", "ar"))
    assert check_pairs(source, target, True).tolist() == [Verdict.KEEP, Verdict.COPY, Verdict.KEEP]


def test_keys_ignore_only_what_changes_no_meaning():
    same = ["Go home, Sam.", "GO  HOME SAM", "go home , sam !"]
    assert len(set(side(same, "en").keys)) == 1
    assert len(set(side(["كَتَبَ أحمد", "كتب احمد."], ARABIC.code).keys)) == 1
    different = ["C", "C#", "C++", "1.5", "15", "Sam, go home."]
    assert len(set(side(different + same, "en").keys)) == len(different) + 1

import pickle
import subprocess
import sys

import pytest

import smt
from bitext.languages import ARABIC, detect_language, detect_pair, language_named, main_script
from bitext.languages.catalogue import full_tag
from bitext.segmenter import segment_tokens

# Model-written.
SENTENCES = {
    "en": "The minister said that he would visit the city with his wife.",
    "fr": "Le ministre est arrivé dans la ville avec les membres du conseil.",
    "ar": "قال الوزير إنه سيزور المدينة مع زوجته.",
    "fa": "وزیر گفت که با همسرش از این شهر دیدن می‌کند.",
    "ur": "وزیر نے کہا کہ وہ اپنی بیوی کے ساتھ شہر کا دورہ کریں گے۔",
    "ps": "وزیر وویل چې هغه به له خپلې مېرمنې سره ښار ته ځي.",
    "zh": "部长说他将和妻子一起访问这座城市。",
    "ja": "大臣は妻と一緒に市を訪問すると述べた。",
    "ko": "장관은 아내와 함께 도시를 방문하겠다고 말했다.",
    "th": "รัฐมนตรีกล่าวว่าเขาจะไปเยือนเมืองนี้",
    "he": "השר אמר שיבקר בעיר עם אשתו.",
}


@pytest.mark.parametrize("code", SENTENCES)
def test_one_sentence_tells_its_language(code):
    assert detect_language(SENTENCES[code]).code == code
    assert detect_language([""] * 50_000 + [SENTENCES[code]]).code == code


@pytest.mark.parametrize(
    "text, tag",
    [
        ("قناة CNN الأمريكية", "ar"),
        ("قال الوزیر إن الکتاب فی المکتبة", "ar"),  # Typed on a Persian keyboard.
        ("ﻗﺎﻝ ﺍﻟﻮﺯﻳﺮ", "ar"),
        ("محمد أحمد زينب خالد " * 30, "ar"),
        ("Omar Samir Nadia Karim " * 30, "en"),
        ("привет", "und-Cyrl"),
        ("12 + 3", "und-Zzzz"),
        ("", "und-Zzzz"),
        ("Министр сказал, что он приедет в этот город вместе со своей женой. " * 5, "ru"),
        ("Der Minister sagte, dass er die Stadt mit seiner Frau besuchen wird. " * 6, "de"),
    ],
)
def test_mixed_short_or_unusual_text_tells_its_language(text, tag):
    assert detect_language(text).tag == tag


def test_a_pair_is_told_though_half_of_it_is_the_wrong_way_round():
    english, persian = SENTENCES["en"], SENTENCES["fa"]
    found = detect_pair([english] * 6 + [persian] * 5, [persian] * 6 + [english] * 5)
    assert [language.code for language in found] == ["en", "fa"]
    named = detect_pair([persian], [english], [language_named("en"), language_named("ur")])
    assert [language.code for language in named] == ["ur", "en"]


@pytest.mark.parametrize(
    "tag, code, script, is_arabic",
    [
        ("ara", "ar", "Arab", True),
        ("AR", "ar", "Arab", True),
        ("ar-EG", "ar", "Arab", True),
        ("arz", "arz", "Arab", True),
        ("fa_IR", "fa", "Arab", False),
        ("ms-Arab", "ms", "Arab", False),
        ("zh-TW", "zh", "Hani", False),
        ("sr-Latn", "sr", "Latn", False),
        ("ru", "ru", "Cyrl", False),
    ],
)
def test_a_language_is_named_by_its_usual_tags(tag, code, script, is_arabic):
    language = language_named(tag)
    assert (language.code, language.script, language.is_arabic) == (code, script, is_arabic)
    assert language_named(full_tag(language)) == language == pickle.loads(pickle.dumps(language))


@pytest.mark.parametrize("name", ["qq", "english", "", "no/such/folder"])
def test_an_unknown_language_is_refused(name):
    with pytest.raises(smt.UserError, match="no language tag"):
        language_named(name)


def test_arabic_rules_apply_to_arabic_alone():
    words = ["کتاب‌ها", "می‌خواهم", "وزیر", "البته"]
    segments = segment_tokens(words, "fa")
    assert [segments.forms_of(n) for n in range(4)] == [[word] for word in words]
    assert language_named("ur").clean("کھانا") == "کھانا" != ARABIC.clean("کھانا")
    persian = language_named("fa")
    assert persian.fold("کتاب‌ها") == persian.fold("كتابها")


@pytest.mark.parametrize(
    "code, token, pieces",
    [
        ("zh", "市长在2018年说OK。", "市 长 在 2018 年 说 OK 。"),
        ("ja", "東京でコーヒーを", "東 京 で コーヒー を"),
        ("th", "เขาทำน้ำแข็ง", "เขา ทำ น้ำ แข็ ง"),
    ],
)
def test_text_without_spaces_is_cut_into_characters(code, token, pieces):
    assert segment_tokens([token], code).forms_of(0) == pieces.split()


def test_chinese_that_is_cut_into_words_keeps_them():
    assert not detect_language("部长 说 他 将 访问 这 座 城市 。").cuts_characters
    assert detect_language(SENTENCES["zh"]).cuts_characters


def test_the_main_script_ignores_digits_and_tells_japanese_from_chinese():
    texts = "a", "١٢", "文字", "文字を", "𐌰𐌱"
    assert list(map(main_script, texts)) == ["Latn", None, "Hani", "Jpan", "Zzzz"]


@pytest.mark.parametrize(
    "rules, cause",
    [
        ("code = ", "language.toml"),
        ('code = "x"', "needs a 'code'"),
        ('code = "x"\nscript = "Latn"\nstem_leters = 3', "'stem_leters' is none of"),
        ('code = "x"\nscript = "Latn"\nstem_letters = "3"', "whole number"),
        ('code = "x"\nscript = "Latn"\ntelltale = "("', "no regular expression"),
    ],
)
def test_a_faulty_folder_is_refused(write, tmp_path, rules, cause):
    write("language.toml", rules)
    with pytest.raises(smt.UserError, match=cause):
        language_named(tmp_path)


def test_the_usual_languages_need_no_slow_library():
    code = f"""
import sys
from bitext.languages import detect_language
for text in {[SENTENCES[code] * 20 for code in ("en", "fr", "ar", "fa")]!a}:
    detect_language(text)
sys.exit(bool({{"langcodes", "py3langid"}} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_any_iterable_of_lines_or_tokens():
    assert detect_language(iter([SENTENCES["fa"].split()])).code == "fa"
    with pytest.raises(smt.UserError, match="lists of tokens"):
        detect_language(["a", None])

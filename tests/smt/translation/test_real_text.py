"""Numbers, placeholders, tags, terms and names on their way through translation."""

import random
import re
import tarfile
from collections import Counter
from pathlib import Path

import pytest

import smt
from bitext import UserError, read_lines
from bitext.text.scanner import find_literals, pair_tags

LITERALS = [
    *["120", "7", "250,000", "3.5", "10:30", "1990-1995", "2020-03-01", "+971 4 123 4567"],
    *["%s", "%d", "%1$s", "%(name)s", "{city}", "{{ user }}", "__count__", "&amp;", "<br>"],
    *["{n, plural, one {# file} other {# files}}", '<x id="1"/>', "<code>the book</code>"],
    *["example.org/help", "https://example.org/wiki/Page_(city)?ids=1,2", "a.b@example.com"],
    *["👍🏽", "🇪🇬", "👨‍👩‍👧", "#the_city", "@nadia_k", "B52", "model_name"],
]


@pytest.fixture(scope="module")
def corpus(toy):
    """One pair has the wrong number, as happens in real corpora."""
    english = [*toy[0][0], *(f"Omar read {n} pages." for n in (120, 130, 450, 700))]
    arabic = [*toy[0][1], *(f"قرأ عمر {n} صفحة." for n in (210, 130, 450, 700))]
    return english, arabic


@pytest.fixture(scope="module")
def model(corpus, toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real") / "model"
    smt.moses_train(*corpus, folder, tune=toy[1], tune_rounds=2)
    return folder


@pytest.fixture(scope="module")
def into_english(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real") / "model"
    extra = [("رقم زائد رقم", "number plus number"), ("زايد", "plus"), ("بن", "bin")]
    extra += [("محمد", "Mohammed")]
    arabic, english = zip(*extra * 3, strict=True)
    smt.moses_train([*corpus[1], *arabic], [*corpus[0], *english], folder, tune_rounds=0)
    return folder


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).parents[1] / "models" / "translation-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return next(folder.rglob("moses.ini")).parent


def translate(model, line, **options):
    (found,) = smt.Translator(model, threads=1, **options).translate([line])
    return found


def test_a_number_is_never_learned_as_another(model):
    assert translate(model, "Omar read 120 pages.") == "قرأ عمر 120 صفحة."
    assert translate(model, "Omar read 250,000 pages.") == "قرأ عمر 250,000 صفحة."
    rows = [row.split(" ||| ")[:2] for row in read_lines(model / "phrase-table.gz")]
    assert all(a.count("@large@") == b.count("@large@") for a, b in rows)
    assert not any(re.search(r"\d", a + b) for a, b in rows)


def test_no_word_of_scale_is_added_or_lost(tmp_path):
    english = ["300,000 people", "200,000 people", "people", "5 million", "7 million"]
    arabic = ["300 ألف شخص", "200 ألف شخص", "ألف شخص", "5", "7"]
    links = ["0-0 1-2", "0-0 1-2", "0-1", "0-0 1-0", "0-0 1-0"]
    smt.moses_train(english, arabic, tmp_path / "m", links=links)
    found = smt.Translator(tmp_path / "m").translate(["250,000 people", "4 million", "£4m"])
    assert found[:2] == ["250,000 شخص", "4 مليون"] and "4 مليون" in found[2]


def test_a_pages_markup_may_run_over_several_lines(model):
    page = ["<!DOCTYPE html>", "<!-- the book", "the book -->the city<style>", "book { a: b }"]
    page += ['</style><a href="/book"', '   title="the book">the city</a>', "the city"]
    found = smt.Translator(model).translate(page)
    assert found == [line.replace("the city", "المدينة") for line in page]
    assert smt.Translator(model).translate(["<style>", "the city"]) == ["<style>", "المدينة"]


def test_a_table_that_changes_numbers_is_not_obeyed(corpus, tmp_path):
    smt.moses_train(["read 120", "read"], ["قرأ 210", "قرأ"], tmp_path / "m", tokenized=True)
    assert translate(tmp_path / "m", "read 120") == "قرأ 120"


@pytest.mark.parametrize(
    ("written", "english"),
    [
        ("12،500", "12,500"),
        ("3،5", "3.5"),
        ("١٢٬٥٠٠", "12,500"),
        ("100 1", "1,100"),
        ("۱۲۳", "123"),
    ],
)
def test_arabic_numbers_are_written_for_an_english_reader(into_english, written, english):
    assert translate(into_english, f"قرأ عمر {written} صفحة.") == f"Omar read {english} pages."


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Omar visited <b>the city</b>.", "زار عمر <b>المدينة</b>."),
        (
            '<i>Omar</i> <a href="/x">visited</a> the city.',
            '<a href="/x">زار</a> <i>عمر</i> المدينة.',
        ),
        ("Omar found a book for the <b>school</b>.", "وجد عمر كتاب <b>للمدرسة</b>."),
        ("Omar saw the book and <b>the city</b>.", "رأى عمر الكتاب و<b>المدينة</b>."),
        ("Omar left their <u>house</u>.", "ترك عمر <u>بيتهم</u>."),
        ("Omar left their %s.", "ترك عمر %s الخاص بهم."),
        ("Omar visited **the city**.", "زار عمر **المدينة**."),
        ("  <li>the city</li> <li>the book</li>", "  <li>المدينة</li> <li>الكتاب</li>"),
        ("the ci&ty", "&المدينة"),
        ("Omar visited&nbsp;the city 👍🏽 🇪🇬", "زار عمر&nbsp;المدينة 👍🏽 🇪🇬"),
        ("the city\\nthe book", "المدينة\\nالكتاب"),
        ("“%(a)s”: %(b)s-%(c)s", "“%(a)s”: %(b)s-%(c)s"),
        ("Omar read 420 000 pages.", "قرأ عمر \u200e420 000 صفحة."),
        ("Omar left the city. 학교에 간다", "ترك عمر المدينة. 학교에 간다"),
        ("Omar visited a&m :D", "زار عمر a&m :D"),
        ("Omar left school A.", "ترك عمر مدرسة A."),
        ("Omar visited (the city).", "زار عمر (المدينة)."),
    ],
)
def test_markup_goes_where_the_translation_needs_it(model, line, expected):
    assert translate(model, line) == expected


def random_line(rng, words):
    parts = rng.choices(words, k=rng.randrange(8)) + rng.choices(LITERALS, k=rng.randrange(5))
    rng.shuffle(parts)
    for name in rng.sample(["b", "i", "a", "li"], rng.randrange(4)):
        start, end = sorted(rng.choices(range(len(parts) + 1), k=2))
        parts[start:end] = [f"<{name}>{' , '.join(parts[start:end])}</{name}>"]
    return " , ".join(parts)


@pytest.mark.parametrize("name", ["model", "into_english", "first_release"])
def test_any_mix_of_literals_comes_through(request, corpus, name):
    rng, words = random.Random(1), " ".join(corpus[name == "into_english"][:50]).split()
    lines = [random_line(rng, words) for _ in range(150)]
    translator = smt.Translator(request.getfixturevalue(name), pop_limit=20, threads=1)
    translations = list(zip(lines, translator.translate(lines), strict=True))
    translations += [(lines[found.line], found.text) for found in translator.nbest(lines[:30], 3)]
    for line, translation in translations:
        before, after = find_literals(line), find_literals(translation)
        assert Counter(span.text for span in before) == Counter(span.text for span in after)
        assert len(pair_tags(before)) == len(pair_tags(after))
        assert re.findall("%[sd]", line) == re.findall("%[sd]", translation)


def test_odd_text_gives_a_line_for_each_line(model):
    rng = random.Random(2)
    parts = [*LITERALS, *"<>&_%{}()\"'-. \t\u200b\u00a0\ufffe\uffff", "</b>", "<b>", "the", "book"]
    parts += ["<wall/>", "<zone>", "</zone>", '<n translation="بيت">', "</n>", "&nbsp;", "&eacute;"]
    lines = ["".join(rng.choices(parts, k=rng.randrange(14))) for _ in range(400)]
    found = smt.Translator(model, pop_limit=5, glossary=[("book", "سفر")]).translate(lines)
    assert len(found) == len(lines) and not re.search("[\ufffe\uffff\n]", "".join(found))


GLOSSARY = {"client": "الموكل", "client account": "حساب الموكل", "teacher": "مدرّس", "app": "iApp"}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Omar saw the client.", "رأى عمر الموكل."),
        ("Omar saw the Clients.", "رأى عمر الموكل."),
        ("Omar saw the <b>client accounts</b>.", "رأى عمر <b>حساب الموكل</b>."),
        ("Omar found a book for the client.", "وجد عمر كتاب للموكل."),
        ("Omar saw the city and the teacher.", "رأى عمر المدينة والمدرّس."),
        ("Omar saw their teacher.", "رأى عمر مدرّسهم."),
        ("Omar saw their client.", "رأى عمر الموكل الخاص بهم."),
        ("Omar saw {client} and the app.", "رأى عمر {client} و iApp."),
    ],
)
def test_a_glossary_is_enforced(model, line, expected):
    assert translate(model, line, glossary=GLOSSARY) == expected


def test_a_glossary_serves_the_other_direction_and_an_old_model(
    run, write, into_english, first_release
):
    terms = write(
        "terms.csv", "\ufeffEnglish,Arabic\r\n" + "\r\n".join(map(",".join, GLOSSARY.items()))
    )
    found = run("translate", into_english, "--glossary", terms, stdin="وجد عمر كتاب للموكل.").stdout
    assert found == "Omar found a book for the client.\n"
    assert "الموكل" in translate(first_release, "the clients", glossary=terms)


@pytest.mark.parametrize("segment", ["bpe", "none"])
def test_a_glossary_needs_no_clitics_in_the_model(toy, tmp_path, segment):
    smt.moses_train(*toy[0][::-1], tmp_path / "m", segment=segment, bpe_merges=9, tune_rounds=0)
    found = translate(tmp_path / "m", "رأى عمر المدينة والموكل.", glossary=GLOSSARY)
    assert re.search("and (the )?client", found)


@pytest.mark.parametrize(
    ("line", "mode", "expected"),
    [
        ('Omar saw <n translation="دبي">the city</n>.', None, "رأى عمر دبي."),
        ('Omar saw <n translation="دبي||مصر" prob="0.1||0.9">the city</n>.', None, "رأى عمر مصر."),
        (
            'Omar saw <n translation="دبي" prob="1e-30">the city</n>.',
            "inclusive",
            "رأى عمر المدينة.",
        ),
        ('Omar saw <n translation="دبي" prob="1e-30">the city</n>.', "constraint", "رأى عمر دبي."),
        ('Omar saw the <n translation="المدينة">city</n>.', "constraint", "رأى عمر المدينة."),
        ('Omar saw <n translation="دبي">the city</n>.', "ignore", "رأى عمر المدينة."),
        ("Omar <wall/> saw the city.", None, "عمر رأى المدينة."),
        ("<zone>Omar <wall /> saw</zone> the city.", None, "عمر رأى المدينة."),
        ("Omar saw <zone>the city</zone>.", "pass-through", "رأى عمر <zone>المدينة</zone>."),
    ],
)
def test_moses_xml_input(model, line, mode, expected):
    assert translate(model, line, xml_input=mode) == expected


def test_bad_xml_input_is_refused_with_its_line(model):
    with pytest.raises(UserError, match='line 2: prob="high"'):
        smt.Translator(model).translate(["", '<n translation="a" prob="high">b</n>'])


def test_a_model_from_moses_takes_xml_input_and_a_glossary(write):
    write("table", "a ||| x ||| 1\nb ||| y ||| 1\n")
    ini = write(
        "moses.ini",
        "[feature]\nPhraseDictionaryMemory name=T num-features=1 path=table\n"
        "[distortion-limit]\n0\n[xml-input]\nexclusive\n[weight]\nT= 1\n",
    )
    line = 'a <n translation="P &amp; Q">b</n> <b> cats'
    assert translate(ini, line, glossary=iter([("cat", "chat")])) == "x P & Q <b> chat"


def test_a_common_word_is_not_spelled_as_a_name(model, into_english):
    found = translate(into_english, "وجد عمر ثلاجة ومكنسة والحكومات.")
    assert re.search("refrigerator|fridge", found) and "مكنسة" in found and "government" in found
    assert "مدرس" in translate(model, "Omar visited schools.")


def test_an_article_gets_no_stray_word(tmp_path):
    english = ["The Rock", *["the book", "clerics arrived", "Omar arrived"] * 200]
    arabic = ["ذا روك", *["الكتاب", "وصل الشيوخ", "وصل عمر"] * 200]
    links = ["0-0 1-1", *["0-0 1-0", "0-1 1-0", "0-1 1-0"] * 200]
    smt.moses_train(english, arabic, tmp_path / "m", links=links, tune_rounds=0)
    found = smt.Translator(tmp_path / "m").translate(
        ["The clerics arrived", "The ambassador arrived", "The"]
    )
    assert found[0] == "وصل الشيوخ" and set(found[1].split()) == {"وصل", "السفير"} and found[2]


@pytest.mark.parametrize("gap", ["", " "])
def test_a_conjunction_stands_by_a_number_as_in_the_corpus(tmp_path, gap):
    arabic = [f"{n} و{gap}{n + 100}" for n in range(200, 210)]
    english = [f"{n} and {n + 100}" for n in range(200, 210)]
    smt.moses_train(english, arabic, tmp_path / "m", links=["0-0 1-1"] * 10, plain=True)
    assert translate(tmp_path / "m", "400 and 500") == f"400 و{gap}500"


def test_a_line_ends_as_its_source_does(tmp_path):
    english = ["30 May", "20 May", "room", "in room 14."]
    arabic = ["30 أيار/مايو", "20 أيار/مايو", "غرفة", "في غرفة 14"]
    links = ["0-0 1-1", "0-0 1-1", "0-0", "0-0 1-1 2-2"]
    smt.moses_train(english, arabic, tmp_path / "m", links=links)
    english, arabic = ["room 45 days", "room"] * 9, ["غرفة 45 أيار يوما", "غرفة"] * 9
    smt.moses_train(english, arabic, tmp_path / "n", links=["0-0 1-1 2-3", "0-0"] * 9)
    assert translate(tmp_path / "m", "in room 45.") == "في غرفة 45."
    assert translate(tmp_path / "n", "room 45") == "غرفة 45"


def test_the_label_of_an_item_is_no_pronoun(tmp_path):
    smt.moses_train(["I", "book"], ["أنا", "كتاب"], tmp_path / "m", links=["0-0"] * 2, plain=True)
    assert translate(tmp_path / "m", "(i) book") == "(i) كتاب"


def test_words_with_no_space_between_them_are_parted(into_english):
    found = translate(into_english, "وجدعمر <b>المدرسةوالحكومة</b> %s.")
    assert found == "Omar found <b>the school and the government</b> %s."
    assert translate(into_english, "زار عمرالمدينة.", unknown="copy").count("عمرالمدينة") == 1
    glossary = {"عمرالمدينة": "Omarcity"}
    assert "Omarcity" in translate(into_english, "زار خالد عمرالمدينة.", glossary=glossary)


@pytest.mark.parametrize("word", ["Guéhenno", "Достопримечательности", "iPhoneX"])
def test_a_word_in_another_script_is_parted_only_from_arabic(into_english, word):
    found = translate(into_english, f"زار عمر{word} و{word} {word}.")
    assert found.count(word) == 3 and "Omar" in found


def test_an_opening_conjunction_is_not_translated(into_english):
    found = translate(into_english, "وزار عمر <b>المدينة</b> والسوق 12.")
    assert found.startswith("Omar visited <b>the city</b> and the market")
    assert translate(into_english, "و").lower() == "and"


def test_quotations_follow_the_targets_habits(model, into_english):
    found = translate(model, "Omar saw 'the city,' the book.")
    assert found.count('"') == 2 and "'" not in found
    assert translate(model, '"Omar saw the city and the book," Samir left').count('"،') == 1
    assert translate(into_english, '"زار عمر المدينة والسوق".').endswith('market."')
    assert translate(into_english, 'زار عمر "المدينة".').endswith('city".')
    assert translate(into_english, 'زار عمر المدينة."').endswith('city."')


MEETINGS = [
    ("The meeting rose at 10.30 a.m.", "رفعت الجلسة الساعة 30/10"),
    ("The meeting rose at 3.15 p.m.", "رفعت الجلسة الساعة 15/15"),
    ("The meeting rose at 4 p.m.", "رفعت الجلسة الساعة 00/16"),
]


def test_the_uns_times_keep_their_value_in_both_directions(tmp_path):
    english, arabic = zip(*MEETINGS * 3, strict=True)
    links = ["1-1 2-0 3-2 4-3 5-3"] * len(english)
    smt.moses_train(english, arabic, tmp_path / "en-ar", links=links, plain=True)
    found = smt.Translator(tmp_path / "en-ar").translate(
        ["The meeting rose at 12.05 p.m.", "The meeting rose at 6 p.m.", "4.45 p.m."]
    )
    assert found == ["رفعت الجلسة الساعة 12.05 مساء", "رفعت الجلسة الساعة 6 مساء", "4.45 مساء"]
    links = ["1-1 0-2 2-3 3-4 3-5"] * len(english)
    smt.moses_train(arabic, english, tmp_path / "ar-en", links=links, plain=True)
    found = smt.Translator(tmp_path / "ar-en").translate(
        ["رفعت الجلسة الساعة ٤٥/١٧", "الجلسة 15/15"]
    )
    assert found[0].endswith("rose at 5.45 p.m.") and "15/15" in found[1]


def test_a_name_is_not_translated(into_english):
    found = translate(into_english, "زار محمد بن زايد المدينة.")
    assert re.search("Zay[ei]d", found) and "plus" not in found


def test_the_users_names_come_first(run, write, model, into_english):
    names = write("names.csv", "Omar,عُمَر\nJo Zelenko,جو زيلينكو\n")
    found = run("translate", model, "--names", names, stdin="Omar saw Jo Zelenko.").stdout
    assert sorted(found[:-2].split()) == sorted(["رأى", "عُمَر", "جو", "زيلينكو"])
    assert "Jo Zelenko" in translate(into_english, "رأى خالد الكتاب وجو زيلينكو.", names=names)

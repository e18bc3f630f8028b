import random
import re
from decimal import Decimal

import pytest

from bitext.text.scanner import (
    Kind,
    comparable_numbers,
    find_literals,
    literals_by_index,
    pair_tags,
    plain_text,
    scan,
    scanning,
)

each = str.split
LITERALS = {
    "number": [
        *each("120 250,000 3.5 12،500 ١٢٬٥٠٠ ۱۲۳ ٣٫٥ -5 .5 10:30 1990-1995 9:00–17:30 1/3/2020"),
        *["2020-03-01T10:30:00Z", "+971 4 123 4567", "(555) 123-4567", "420 000", "1'000"],
    ],
    "placeholder": [
        *each(r"%s %d %1$s %(name)s %(review.id)s %.2f %05d %lld %@ %1 %% %USER% __count__ \n"),
        *each("{} {0} {city} {0:.2f} {{name}} ${name} %{name} $HOME $user$"),
        *["{{ user.name }}", '{% url "home" %}', "{n, number, integer}"],
        "{n, plural, one {# file} other {{who} has # files}}",
    ],
    "tag": [
        *each("\x1b[1;32m <b> </b> <br> <0>"),
        *["<br />", '<x id="1"/>', "<!-- a <b> note -->"],
        *['<a href="/x?a=1&b=%(b)s" title="1 > 0">', "<script>if (a < b) go()</script>"],
    ],
    "entity": ["&amp;", "&nbsp;", "&#160;", "&#xA0;"],
    "address": [
        *each("example.org example.org/help www.example.de example.de/hilfe bbc.co.uk"),
        *each("https://example.org/wiki/Page_(city)?ids=1,2 https://ar.example.org/wiki/دبي"),
        *each(r"first.last+tag@example.com /usr/local/bin C:\Users\nadia settings.py"),
    ],
    "emoji": ["👍🏽", "🇪🇬", "❤️", "👨‍👩‍👧", "1️⃣", "☀"],
    "hashtag": ["#نيو_يورك", "#MeToo", "#2020vision"],
    "handle": ["@nadia_k", "@nadia@example.social"],
    "code": [*each("B52 H1N1 4G v2.1.3 S/2001/15/Add.4 model_name --dry-run"), "`make test`"],
}
SAMPLES = [(kind, text) for kind, texts in LITERALS.items() for text in texts]


def found(text):
    return [(span.kind, span.text) for span in find_literals(text)]


@pytest.mark.parametrize("frame", ["{}", "See {} now", "See ({}).", "انظر {}، ثم عد", "a, {}!"])
def test_each_literal_is_one_span(frame):
    for kind, text in SAMPLES:
        assert found(frame.format(text)) == [(kind, text)]


@pytest.mark.parametrize(
    "text",
    [
        "AT&T, Johnson&Johnson and R&D, Q&A & more",
        "a&m, r&b, at&t and q&as",
        "he said :( as usual ) see :Data; (a:) b",
        "a < b and c > d",
        "It was late.it rained, e.g. in the U.S. and/or here",
        "well-known -- and--so on",
        "C# is _very_ good © ™",
        "قال {إن الله غفور رحيم} ثم <سكت>",
        "a@@ b ##ing @-@ US$ [s]he",
    ],
)
def test_prose_has_no_literals(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "literals"),
    [
        ("$250,000, or 20%of it", ["250,000", "20"]),
        ("the 3rd, 10km, COVID-19 and #1.", ["3", "10", "19", "1"]),
        ("و12 بـ%s و#دبي", ["12", "%s", "#دبي"]),
        ("in 2010 8 came", ["2010", "8"]),
        ("فيه 100 1 من 17، 21", ["100 1", "17", "21"]),
        ("%s%s <b>%d</b>", ["%s", "%s", "<b>", "%d", "</b>"]),
        ("**Read** [the page](/a?b=1), 2**8", ["**", "**", "[", "](/a?b=1)", "2", "8"]),
        ("great :D, really ;-) ^_^ but :(", [":D", ";-)", "^_^", ":("]),
        ("<nadia@example.com>", ["nadia@example.com"]),
    ],
)
def test_literals_part_from_what_touches_them(text, literals):
    assert [span.text for span in find_literals(text)] == literals


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12،500", "12500"),
        ("3،5", "3.5"),
        ("١٢٬٥٠٠٫٢٥", "12500.25"),
        ("۱۲۳", "123"),
        ("٢\u200f٠١٨", "2018"),
        ("1,234.5", "1234.5"),
        ("1.234.567,5", "1234567.5"),
        ("0,125", "0.125"),
        ("1,00,000", "100000"),
        ("-.5", "-.5"),
        ("−4", "-4"),
        ("نحو 100 1", "1100"),
        ("000 425 1 ريال", "1425000"),
        ("نحو 642.19 4", "4642.19"),
        ("نحو 300 000", "300000"),
        ("about 540 283", "540283"),
        ("10:30", "10 30"),
        ("14½-13¼", "14.5 13.25"),
        ("1,000-2,500", "1000 2500"),
        ("1.2.3", "1 2 3"),
        ("+971 4 123 4567", "971 4 123 4567"),
    ],
)
def test_a_number_has_its_value(text, value):
    [span] = find_literals(text)
    assert span.value == tuple(map(Decimal, value.split()))


def test_numbers_compare_across_ways_of_writing():
    english = comparable_numbers("1,100 of the 12,500 B52s, in 1990-1995")
    assert english == comparable_numbers("في ١٩٩٥-١٩٩٠، 100 1 من 12.500 طائرة بي 52")
    assert comparable_numbers("1.5") != comparable_numbers("15")


def test_markup_comes_off():
    for marked in ["&Save file", "Sa&ve file", "Sa_ve file", "Save _file", "Save file(&S)"]:
        assert plain_text(marked) == "Save file"
    assert plain_text("ال_تالية ا&فتح و<b>دبي</b>") == "التالية افتح ودبي"
    assert plain_text("<p>A &amp; <b>%s</b>.</p><p>B<br>C</p>") == "A & %s. B C"


def test_tags_pair_up_well_nested():
    assert pair_tags(find_literals("<p><B>a</b><br><i>b</p></i><u>")) == [(0, 5), (1, 2)]


def test_the_shortcut_for_plain_amounts_changes_nothing(monkeypatch):
    rng = random.Random(2)
    parts = [*"0123456789", *each("120 050 2010 ,500 .5"), *" " * 8, *"().,:;،-+%xوm"]
    texts = ["".join(rng.choices(parts, k=rng.randrange(10))) for _ in range(5000)]
    quick, shortcut = literals_by_index(texts), scanning._shortcut
    never = re.compile("(?!)")
    monkeypatch.setattr(scanning, "_shortcut", lambda n: shortcut(n) if n == "clue" else never)
    assert literals_by_index(texts) == quick


def test_no_character_is_lost():
    rng = random.Random(1)
    parts = [text for _, text in SAMPLES] + [*"<>{}%&_#@.,-/\\\"'`  \t\n0٣aZبَ\u200d\ud800\0"] * 4
    texts = ["".join(rng.choices(parts, k=rng.randrange(12))) for _ in range(2000)]
    by_index = literals_by_index(texts)
    for index, text in enumerate(texts):
        spans = scan(text)
        assert "".join(span.text for span in spans) == text
        assert all(span.text and text[span.start : span.end] == span.text for span in spans)
        assert all(bool(span.value) == (span.kind is Kind.NUMBER) for span in spans)
        assert by_index.get(index, []) == find_literals(text)

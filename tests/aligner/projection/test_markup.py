import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import smt
from aligner.projection.elements import take_tags_off
from bitext.text.scanner import Kind, find_literals, pair_tags, tags_of_lines


def find_tags(line):
    return [span for span in find_literals(line) if span.kind is Kind.TAG]


def carried(source, target, links=None, **options):
    [line] = smt.project([source], [target], links and [links], **options).lines()
    return line


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        (
            'The <b>minister</b> visited <a href="/x?a=1&amp;b=2" title="a b">New York</a>.',
            'زار <b>الوزير</b> <a href="/x?a=1&amp;b=2" title="a b">نيويورك</a>.',
        ),
        ("I bought <b>a <i>big</i> house</b>.", "اشتريت <b>بيتا <i>كبيرا</i></b>."),
        ("Hello <b>%(name)s</b>, welcome!", "مرحبا يا <b>%(name)s</b>، أهلا بك!"),
        ("Visit Egypt and <em>Iraq</em>.", "زر مصر و<em>العراق</em>."),
        ("<p>Thank you.</p><p>See you tomorrow.</p>", "<p>شكرا لك.</p> <p>أراك غدا.</p>"),
        ("Thank you.<br/>See you tomorrow.", "شكرا لك.<br/> أراك غدا."),
        ('<i class="icon"></i> Save the file', '<i class="icon"></i>احفظ الملف'),
        ("<b>Warning:</b> the disk is full", "<b>تحذير:</b> القرص ممتلئ"),
        ("Please <0>edit the file</0> now", "من فضلك <0>قم بتعديل الملف</0> الآن"),
        (
            "The **minister** visited [Baghdad](http://a.org/b).",
            "زار **الوزير** [بغداد](http://a.org/b).",
        ),
        ("Open [b]Google[/b] and [i]Skype[/i]", "افتح [b]Google[/b] و[i]Skype[/i]"),
    ],
)
def test_tags_go_round_the_same_words(source, wanted):
    plain = wanted
    for tag in find_tags(wanted):
        plain = plain.replace(tag.text, "")
    assert carried(source, plain) == wanted


def test_given_links_count_the_words_between_spaces():
    assert carried("a <b>big</b> house.", "بيت كبير.", "1-1 2-0") == "بيت <b>كبير</b>."
    assert carried("<u>S</u>ave <b>it</b>", "x y", "0-1 1-0") == "<b>x</b> <u>y</u>"


def test_raw_chinese_is_marked_within_its_text():
    assert carried("<b>2024</b> and <i>iPhone</i>", "我在2024年买了iPhone手机") == (
        "我在<b>2024</b>年买了<i>iPhone</i>手机"
    )


def test_every_line_keeps_its_place(run, write):
    source = write("en", "Log out\n\n<b>Yes</b>\n<hr>\nSign in\n<b>No</b>\n")
    target = write("ar", "تسجيل الخروج\n\nنعم\n\nتسجيل  الدخول\n\n")
    assert (
        run("project", source, target).stdout
        == "تسجيل الخروج\n\n<b>نعم</b>\n<hr>\nتسجيل  الدخول\n\n"
    )
    assert "has 6 sentences but" in run("project", source, write("short", "نعم\n")).stderr


def test_text_without_tags_passes_through_if_it_is_said_to_be_markup():
    assert carried("Log out", "تسجيل الخروج", "0-1", scheme="markup") == "تسجيل الخروج"


def test_tags_that_the_translation_has_are_not_doubled():
    assert carried("a <b>b</b> <i>c</i>", "x <b>y</b> z", "0-0 1-1 2-2") == "x <b>y</b> <i>z</i>"
    assert carried("<no name>", "<بلا اسم>", " ", scheme="markup") == "<بلا اسم>"


def test_tags_with_no_words_left_are_kept_and_reported(caplog):
    assert carried("<b>in</b> <i>it</i>", "فيه", "0-0 1-0") == "<b>فيه</b><i></i>"
    assert "Check these lines: 1" in caplog.text


def test_columns_whose_tokens_are_tags_are_still_columns():
    source = ["<b> O", "Omar B-PER", "</b> O"]
    assert smt.project(source, ["عمر"], ["1-0"]).labels == [["B-PER"]]


WORDS = st.sampled_from(["a", "bc ", " d", ", ", "%s", " ", "&amp;"])
MARKUP = st.recursive(
    WORDS | st.sampled_from(["<br>", "<x/>", "<!-- c -->"]),
    lambda inner: st.builds(
        lambda name, parts: f"<{name}>{''.join(parts)}</{name}>" if name else "".join(parts),
        st.sampled_from(["", "b", "i", "li"]),
        st.lists(inner, max_size=4),
    ),
    max_leaves=12,
)


@given(
    st.lists(
        st.tuples(MARKUP, st.integers(1, 6), st.randoms(use_true_random=True)),
        min_size=1,
        max_size=8,
    )
)
def test_each_tag_comes_through_once_and_well_nested(cases):
    sources, targets, links = [], [], []
    for source, size, random in cases:
        sources.append(source)
        targets.append(" ".join(random.choices(["والبيت", "في", "%s", "نعم،", "."], k=size)))
        words = range(len(take_tags_off([source])[0][0].split()))
        links.append(
            " ".join(f"{i}-{random.randrange(size)}" for i in words if random.random() < 0.7)
        )
    lines = smt.project(sources, targets, links, scheme="markup").lines()
    for source, target, line in zip(sources, targets, lines, strict=True):
        before, after = find_tags(source), find_tags(line)
        assert sorted(tag.text for tag in after) == sorted(tag.text for tag in before)
        assert len(pair_tags(after)) == len(pair_tags(before))
        assert re.sub("<[^>]*>", "", line) == target


def test_the_tags_of_many_lines_are_those_of_each():
    pieces = """<b> </b> <a_href="x>y"> <br/> < > _ a 1_ { } ` ** [a](b) [b] [/b] <!-- --> <script>
        </script> <STYLE> </style> http://a.b/ % &amp; <1> <3_> " \x1b[0m <?x?> <a_b>"""
    random, pieces = Random(0), [piece.replace("_", " ") for piece in pieces.split()]
    lines = ["".join(random.choices(pieces, k=random.randrange(7))) for _ in range(3_000)]
    wanted, before = [], 0
    for line in lines:
        wanted += [(before + tag.start, tag.text, tag.form) for tag in find_tags(line)]
        before += len(line) + 1
    assert [(at, tag.text, tag.form) for at, tag in tags_of_lines(lines)] == wanted

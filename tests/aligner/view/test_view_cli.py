import json
from xml.etree import ElementTree

import pytest

import smt
from aligner.view import page

SVG = "{http://www.w3.org/2000/svg}"


def rows(result):
    """The lines printed, with single spaces between their words."""
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_the_terminal_shows_linked_words_side_by_side(run, files, gold):
    assert rows(run("view", *files, "--lines", "2", "--gold", gold)) == [
        "Pair 2, score 0.25",
        "the book of Omar",
        "كِتَابُ عمر",
        "0-0 possible the ·?· كِتَابُ",
        "1-0 right book ─── كِتَابُ",
        "3-1 missed Omar ··· عمر",
        "unlinked in the source: the of Omar",
        "unlinked in the target: عمر",
        "",
    ]
    matrix = rows(run("view", *files, "--lines", "1", "--gold", gold, "--matrix"))
    assert matrix[3:7] == ["0 1", "a × ·", "big · ■", "house ■ ·"]


def test_control_characters_do_not_reach_the_terminal(run, files):
    shown = run("view", *files).stdout
    assert "<b>bold</b>" in shown
    assert not {"\x1b", "\u202e"} & set(shown)


def test_records_need_no_text_and_add_reasons(run, records, files):
    alone = run("view", records[2], "--lines", "1,6-")
    assert [row for row in rows(alone) if row.startswith("Pair")][1].startswith("Pair 6,")
    assert any(row.endswith("lexicon minister ─── الوزير") for row in rows(alone))
    assert run("view", *records, "--lines", "1,6-").stdout == alone.stdout
    assert "line 1: its words are not those" in run("view", *files[:2], records[2]).stderr


@pytest.mark.parametrize("options", [[], ["--matrix"]])
def test_a_drawing_is_xml_whose_words_are_text(run, files, options):
    drawing = ElementTree.fromstring(run("view", *files, "--svg", "--lines", 3, *options).stdout)
    assert {element.tag for element in drawing} <= {
        SVG + n for n in ("title", "rect", "text", "path")
    }
    assert {"<b>bold</b>", "&amp;"} <= {text.text for text in drawing.iter(f"{SVG}text")}


def test_arabic_is_drawn_from_the_right(run, files):
    drawing = ElementTree.fromstring(run("view", *files, "--svg").stdout)
    x = {text.text.strip("\u200f"): float(text.get("x")) for text in drawing.iter(f"{SVG}text")}
    assert x["big"] < x["house"] and x["بيت"] > x["كبير"]
    assert len(drawing.findall(f"{SVG}path")) == 3
    assert run("view", *files, "--svg", "--lines", 4).exit_code == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--lines", "0"], "numbers from 1"),
        (["--lines", "3-2"], "numbers from 1"),
        (["--lines", "9"], "no line 9: the text has 4"),
        (["--svg", "--lines", "1-2"], "shows one pair"),
        (["--svg", "--html"], "not both"),
        (["--gold", "a", "--compare", "b"], "not both"),
        (["--svg", "pair.svg"], "Name the output with -o"),
        (["-o", "pair.pdf"], "End its name in .txt, .html or .svg"),
    ],
)
def test_bad_requests(run, files, options, message):
    assert message in run("view", *files, *options).stderr


def test_links_that_do_not_fit_the_text(run, files, records, write):
    short, outside = write("short", "0-0\n"), write("outside", "0-0\n0-99\n\n\n")
    assert "has 1 lines but the text has 4" in run("view", *files[:2], short).stderr
    assert run("view", *files[:2], short, "--lines", 1).exit_code == 0
    assert "has 1 lines" in run("view", *files, "--compare", short).stderr
    assert "line 2: the link 0-99" in run("view", *files[:2], outside).stderr
    assert "line 2: the link 0-99" in run("view", records[2], "--gold", outside).stderr
    assert "give SOURCE TARGET LINKS" in run("view", files[2]).stderr
    assert "line 1: this is not a line" in run("view", write("other", '{"text": 1}')).stderr


def test_text_in_named_columns(run, write):
    table, links = write("t.csv", "id,fr,en,ar\n1,maison,house,بيت\n"), write("links", "0-0")
    assert "0-0 house ─── بيت" in rows(run("view", table, links, "--columns", "en", "ar"))


def test_a_page_has_a_limit(run, files, monkeypatch, tmp_path):
    monkeypatch.setattr(page, "MAX_PAIRS", 3)
    assert "a page holds 3 pairs" in run("view", *files, "-o", tmp_path / "page.html").stderr
    assert not (tmp_path / "page.html").exists()


def test_a_latin_title_is_drawn_from_the_left_inside_arabic():
    for matrix in False, True:
        drawing = smt.view(["0-0"], ["x"], ["فيلم Strikes Again"]).svg(matrix)
        places = {
            text.text.strip("\u200f"): float(text.get("x") or text.get("transform")[10:].split()[0])
            for text in ElementTree.fromstring(drawing).iter(f"{SVG}text")
        }
        assert places["Strikes"] < places["Again"] < places["فيلم"]


def test_the_suffix_names_the_format(run, files, gold, tmp_path):
    assert "cannot be a .xlsx file" in run("view", *files, "-o", tmp_path / "links.xlsx").stderr
    assert "its name says svg" in run("view", *files, "--html", "-o", tmp_path / "a.svg").stderr
    scoring = "score", files[2], gold, "--first-lines", "-o"
    assert "cannot be a .csv file" in run(*scoring, tmp_path / "scores.csv").stderr
    run(*scoring, tmp_path / "scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())["found"] == 4


def test_python_shows_an_alignment_or_any_iterables_more_than_once():
    alignment = smt.align(["the minister", "big house"], ["الوزير", "بيت كبير"])
    shown = smt.view(alignment, gold=iter(["", "1-0"]), lines=2)
    assert "right" in str(shown) and "wrong" in str(shown)
    assert '"lineCount":2' in shown.html()
    plain = smt.view(alignment.links, iter(["the minister", "big house"]), iter(["و", "بيت كبير"]))
    assert str(plain) == str(plain) != ""


def test_a_page_of_some_records_knows_how_long_the_text_is(records, example):
    assert f'"lineCount":{len(example[0])},' in smt.view(records[2], lines=2).html()

import pytest

import smt
from aligner.formats import FORMATS, records
from bitext.links import read_links


@pytest.fixture(scope="module")
def parts(example):
    english, arabic = (["", *side[:3], "({ NULL })", *side[3:]] for side in example)
    aligner = smt.WordAligner(method="rules")
    return [
        aligner.align(english[at], arabic[at]) for at in (slice(3), slice(3, None), slice(None))
    ]


@pytest.mark.parametrize("style", FORMATS)
def test_parts_are_written_as_their_whole_is(parts, style):
    assert list(FORMATS[style](parts[:2])) == list(FORMATS[style](parts[2:]))


@pytest.mark.parametrize("style", ["links", "jsonl", "giza", "wpt"])
def test_what_is_written_is_read_as_links(parts, style):
    assert list(read_links(FORMATS[style](parts[:2]))) == list(parts[2].links)


def test_a3_is_laid_out_as_giza_does():
    alignment = smt.align(["a big house"], ["بيت كبير جدا"], method="rules")
    header, target, source = FORMATS["giza"]([alignment])
    assert header.startswith("# Sentence pair (1) source length 3 target length 3 alignment score")
    assert target == "بيت كبير جدا "
    assert source == "NULL ({ 3 }) a ({ }) big ({ 2 }) house ({ 1 }) "


def test_an_alignment_shows_itself_in_a_notebook(example):
    page = smt.align(*example)._repr_html_()
    assert page.startswith("<iframe") and "Baghdad" in page


def test_a_record_of_pieces_keeps_its_words_apart():
    (record,) = records(smt.align(["the cent@@ ral bank"], ["البنك المركزي"]))
    assert record["source"]["tokens"] == ["the", "cent@@", "ral", "bank"]
    assert record["source"]["words"]["tokens"] == ["the", "central", "bank"]
    assert len(record["target"]["segments"]) == 4


@pytest.mark.parametrize("step", [1, -1], ids=["English first", "Chinese first"])
def test_the_table_of_words_shows_runs_of_chinese_characters(chinese, step):
    lines = list(FORMATS["words"]([smt.align(*chinese[::step])]))
    rows = [line.split() for line in lines[: lines.index("")]]
    assert [row[0][::step] for row in rows] == ["0-0", "1-0", "2-0"]
    assert [row[3:][::step] for row in rows[:2]] == [["mayor", "市长"], ["saw", "看见"]]

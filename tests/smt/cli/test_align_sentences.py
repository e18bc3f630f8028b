"""`smt-suite align-sentences`. The sample text is model-written."""

import pytest
from lxml import html

import smt
from tests.helpers import EXAMPLES

CONTRACT = EXAMPLES / "contract.en.docx", EXAMPLES / "contract.ar.docx"
ENGLISH = "Omar bought a new book. He read it in the garden.\nThe train leaves at 7:30.\n"
ARABIC = "اشترى عمر كتابا جديدا وقرأه في الحديقة.\nيغادر القطار في الساعة 7:30.\n"


@pytest.fixture(scope="module")
def contract():
    return smt.align_sentences(*CONTRACT, threads=1)


def test_the_example_contract_is_paired_less_the_translators_note(contract):
    assert len(contract.pairs(min_score=0.9)) == 16
    assert [bead.target.partition(":")[0] for bead in contract if not bead.is_pair] == [
        "ملاحظة المترجم"
    ]
    # The English clauses are numbered by Word, and the Arabic ones by hand.
    assert contract.pairs()[4] == (
        "The Tenant shall use the office for translation services only.",
        "يستخدم المستأجر المكتب لخدمات الترجمة فقط.",
    )


@pytest.mark.parametrize("suffix", ["tsv", "txt", "csv", "xlsx", "tmx", "jsonl"])
def test_every_table_is_read_back_as_parallel_text(run, tmp_path, contract, suffix):
    result = run("align-sentences", *CONTRACT, "-o", tmp_path / f"pairs.{suffix}")
    assert "16 pairs" in result.stderr
    assert list(smt.read_pairs(tmp_path / f"pairs.{suffix}")) == contract.pairs()


def test_a_memory_states_its_languages(run, tmp_path):
    run(
        "align-sentences", *CONTRACT, "-o", tmp_path / "a.tmx", "--language-codes", "en-GB", "ar-SA"
    )
    assert 'xml:lang="ar-SA"' in (tmp_path / "a.tmx").read_text("utf-8")


def test_rows_have_three_cells(run, write):
    result = run("align-sentences", "-", write("ar", ARABIC), stdin=ENGLISH)
    rows = [row.split("\t") for row in result.stdout.splitlines()]
    assert [row[:2] for row in rows] == list(
        map(list, zip(ENGLISH.splitlines(), ARABIC.splitlines(), strict=True))
    )
    assert all(0.5 < float(score) <= 1 for _, _, score in rows)


def test_beads_count_lines_from_zero(run, write):
    files = (
        write("en", ENGLISH.replace(". ", ".\n").replace("\nThe", "\n\nThe")),
        write("ar", ARABIC),
    )
    arguments = "align-sentences", *files, "--sentences", "--format", "beads"
    assert run(*arguments).stdout == "[0, 1]:[0]\n[2]:[]\n[3]:[1]\n"
    assert run(*arguments, "--min-score", 1).stdout.splitlines()[:3] == [
        "[0]:[]",
        "[1]:[]",
        "[]:[0]",
    ]


def test_folders_are_matched_by_name_whatever_their_formats(run, tmp_path, write):
    for folder in "en", "ar":
        (tmp_path / folder).mkdir()
    for line, other, name in zip(ENGLISH.splitlines(), ARABIC.splitlines(), "ab", strict=True):
        write(f"en/{name}_en.txt", line), write(f"ar/{name}_ar.html", f"<p>{other}")
    write("en/alone.txt", "Nothing matches this.")
    write("en/logo.png", b"\x89PNG\0"), write("ar/logo.png", b"\x89PNG\0")
    write("en/site.css", "p {}"), write("ar/site.css", "p {}")
    result = run("align-sentences", tmp_path / "en", tmp_path / "ar", "--format", "beads")
    assert result.stdout == "# a_en.txt\n[0, 1]:[0]\n# b_en.txt\n[0]:[0]\n"
    assert "alone.txt" in result.stderr
    assert "one of each" in run("align-sentences", tmp_path / "en", CONTRACT[1]).stderr


def test_the_page_shows_the_worst_first_and_keeps_text_as_text(contract, tmp_path):
    beads = list(contract)
    beads[3] = beads[3]._replace(score=0.8)
    beads[9] = beads[9]._replace(score=0.3, source="<script>alert('$title')</script>")
    smt.SentenceAlignment(beads, contract.languages).write(tmp_path / "a.html")
    page = html.parse(tmp_path / "a.html").getroot()
    marked = page.xpath(
        "//div[not(@id) and contains(@class, 'bead') and not(contains(@class, 'context'))]"
    )
    assert [row[0].text for row in marked] == ["10", "4", "2"]
    assert marked[0][1].text == beads[9].source
    assert marked[0][2].get("dir") == "rtl"
    assert not page.xpath("//script")
    assert len(page.xpath("//div[@id]")) == len(beads)


def test_outputs_that_would_mislead_or_destroy_are_refused(run, write, tmp_path):
    files = write("en", ENGLISH), write("ar", ARABIC)
    assert "also an input" in run("align-sentences", *files, "-o", files[1]).stderr
    assert "cannot be a .docx" in run("align-sentences", *files, "-o", tmp_path / "a.docx").stderr

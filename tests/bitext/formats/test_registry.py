import click
import pytest
from click.testing import CliRunner

from bitext import UserError
from bitext.formats.registry import FORMATS, PLOTS, load, output_format
from bitext.parallel import language_codes, read_pairs
from smt.cli.file_options import CommandWithTextOptions, parallel_text_option

LINKS = ("links", "jsonl", "html", "words")


def test_every_function_in_the_table_exists_and_no_suffix_is_shared():
    for each in FORMATS:
        names = filter(None, (each.pairs, each.units, each.sheets, each.writer))
        assert all(callable(load(name)) for name in names)
    suffixes = [suffix for each in FORMATS for suffix in each.suffixes]
    assert len(set(suffixes)) == len(suffixes)


@pytest.mark.parametrize(
    ("path", "asked", "expected"),
    [
        (None, None, "links"),
        ("x.ar", None, "links"),
        ("x.txt", "html", "html"),
        ("X.HTM.gz", None, "html"),
        ("x.jsonl", "jsonl", "jsonl"),
        ("x.json", "jsonl", "jsonl"),
        ("x.tsv", "words", "words"),
    ],
)
def test_a_suffix_gets_its_format(path, asked, expected):
    assert output_format(path, LINKS, asked) == expected


@pytest.mark.parametrize(
    ("path", "asked", "message"),
    [
        ("x.xlsx", None, "cannot be a .xlsx file. End its name in .txt, .jsonl or .html"),
        ("x.json", None, "cannot be a .json file"),
        ("x.html", "jsonl", "its name says html, but --format says jsonl"),
        ("x.docx", "html", "End its name in .html"),
        ("x", "pdf", "--format must be one of"),
    ],
)
def test_a_suffix_that_cannot_be_written_is_refused(path, asked, message):
    with pytest.raises(UserError, match=message):
        output_format(path, LINKS, asked)


def test_a_plot_needs_a_suffix_and_a_workbook_a_file():
    assert output_format("a.PNG", PLOTS, suffix_required=True) == "png"
    for name in ("a", "a.txt", "a.jpg", "a.png.gz"):
        with pytest.raises(UserError, match="End its name in .png, .svg or .pdf"):
            output_format(name, PLOTS, suffix_required=True)
    with pytest.raises(UserError, match="needs a file"):
        output_format(None, ("tsv", "xlsx"), "xlsx")


@pytest.mark.parametrize("suffix", ["txt", "tsv", "csv", "xlsx", "tmx", "tbx", "jsonl"])
def test_pairs_converts_to_what_the_suffix_names(run, write, tmp_path, suffix):
    source, output = write("in.csv", "fr,ar\nun livre,كتاب\n"), tmp_path / f"out.{suffix}"
    assert run("pairs", source, "-o", output).exit_code == 0
    assert list(read_pairs(output)) == [("un livre", "كتاب")]
    assert (b"|||" in output.read_bytes()) == (suffix == "txt")
    assert language_codes(output) == (("fr", "ar") if suffix in ("tmx", "tbx") else None)


def test_pairs_refuses_what_it_cannot_write_and_a_file_of_its_folder(run, write, tmp_path):
    source = write("in.tsv", "a\tb\n")
    assert "cannot be a .po" in run("pairs", source, "-o", tmp_path / "out.po").output
    assert "cannot be a .csv" in run("pairs", source, "--split", tmp_path / "a.csv", "-").output
    assert "also an input" in run("pairs", tmp_path, "-o", source).output
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("train", (("train",), None)),
        ("train --tune a.en a.ar", (("train",), ("a.en", "a.ar"))),
        ("--tune a.en a.ar train", (("train",), ("a.en", "a.ar"))),
        ("--tune a.tmx train", (("train",), ("a.tmx", None))),
        ("--tune=a.xlsx train", (("train",), ("a.xlsx", None))),
        ("--tune . train", (("train",), (".", None))),
        ("--tune . .. train", (("train",), (".", ".."))),
        ("train --tune a.txt", (("train",), ("a.txt", None))),
        ("--tune a.txt --quiet train", (("train",), ("a.txt", None))),
    ],
)
def test_an_option_takes_two_files_or_one_with_both_sides(line, expected):
    @click.command(cls=CommandWithTextOptions)
    @click.argument("files", nargs=-1)
    @click.option("--quiet", is_flag=True)
    @parallel_text_option("--tune")
    def command(files, quiet, tune):
        return files, tune

    assert CliRunner().invoke(command, line, standalone_mode=False).return_value == expected

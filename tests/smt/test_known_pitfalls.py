"""Inputs that have broken other tools, taken through whole commands."""

import json

import numpy as np
import pytest

import smt
from aligner.analysis import read_conllu
from bitext import split_tokens

ODD_LINES = {
    "Unicode line ends": "a\u2028b c\x85d\x0ce",
    "control characters": "a\x01  b\x1b\x7f \x1f c\rd",
    "a lone mark": "\u0670 محمّد \u0653",
    "markers": "<s> see [1] or [] | </s> <unk> &amp;",
    "bars": "a ||| b ||| c",
    "nothing": " \t",
}


@pytest.fixture(scope="module")
def odd_model(tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("odd") / "model", list(ODD_LINES.values())
    links = [" ".join(f"{n}-{n}" for n in range(len(split_tokens(line)))) for line in lines]
    smt.moses_train(lines, lines, folder, links=links, tune_rounds=0, tokenized=True)
    return folder


@pytest.mark.parametrize("line", ODD_LINES.values(), ids=ODD_LINES)
def test_three_lines_in_give_three_out(run, write, odd_model, line):
    text, arabic = write("text", f"book\n{line}\nhouse\n"), write("ar", "كتاب\nو\nبيت\n")
    for command in (
        ["align", text, arabic],
        ["align", arabic, text, "--format=jsonl"],
        ["translate", odd_model, text],
        ["prepare", odd_model, text],
        ["translit"],
    ):
        assert run(*command, stdin=text.read_bytes()).stdout_bytes.count(b"\n") == 3, command
    assert len(read_conllu(run("analyze", text).stdout.split("\n"))[0]) == 3
    scores = json.loads(run("lm", "score", odd_model / "lm.arpa.gz", text, "--json").stdout)
    assert len(scores["log10_by_line"]) == 3 and np.isfinite(scores["log10_by_line"]).all()


def test_odd_tokens_survive_a_saved_model(odd_model, tmp_path):
    lines = list(ODD_LINES.values())
    for line, translation in zip(lines, smt.Translator(odd_model).translate(lines), strict=True):
        assert sorted(translation.split()) == sorted(line.split())
    trained = smt.align(lines, lines, save=tmp_path / "model")
    assert list(smt.align(lines, lines, model=tmp_path / "model")) == list(trained)


def test_a_no_break_space_is_inside_a_token_at_every_stage(run, write, odd_model):
    english, arabic = write("en", "10\u00a0kg rice\n"), write("ar", "أرز\n")
    assert run("align", english, arabic, "--threshold", 0.9).stdout == "1-0\n"
    gold = write("gold", "2-0\n")
    assert "2 and 1 tokens" in run("score", gold, gold, "--text", english, arabic).stderr
    assert "\t10\u00a0kg\t" in run("lm", "train", english).stdout
    assert run("prepare", odd_model, english).stdout == "10\u00a0kg rice\n"


@pytest.mark.parametrize("command", ["align", "lexicon", "moses-train"])
@pytest.mark.parametrize("line", ["book||| كتاب", "a ||| b ||| c"])
def test_a_bad_line_stops_the_run_before_training(run, write, tmp_path, command, line):
    result = run(command, write("both", f"a ||| b\n{line}\n"), "-o", tmp_path / "out")
    assert result.exit_code == 1 and not (tmp_path / "out").exists()
    assert "both, line 2" in result.stderr and "source ||| target" in result.stderr


def test_an_empty_side_changes_no_other_pairs_links(example):
    english, arabic = example
    padded = smt.align(["book", *english, ""], ["", *arabic, "كتاب"])
    assert list(padded) == [[], *smt.align(english, arabic), []]


def test_a_saved_model_answers_for_words_it_never_saw(example, tmp_path):
    smt.align(*example, save=tmp_path / "model")
    found = smt.align(["zorb quilp", "", "book"], ["ظغث", "ضصث", "كتاب"], model=tmp_path / "model")
    assert len(found) == 3 and found.links[2] == [(0, 0)]


def test_composed_and_decomposed_madda_are_romanised_alike(run):
    rows = [row.split("\t")[1:] for row in run("translit", "آدم", "ا\u0653دم").stdout.splitlines()]
    assert rows[0] == rows[1] and rows[0][0] == "Adam"

import json
import math
import subprocess
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bitext import UserError, read_lines
from bitext.runtime.spooling.lines import spool_columns
from bitext.runtime.workers import open_workers
from smt.lm import read_arpa, score_text, train_arpa, train_language_model, write_arpa
from smt.lm.training import estimate_model
from smt.lm.trie import ROOT, START

sentences = st.lists(
    st.lists(st.sampled_from("abcde"), min_size=1, max_size=7), min_size=1, max_size=25
)
ARPA = "\\data\\\nngram 1=4\nngram 2=2\n\n\\1-grams:\n-99 <s> -0.5\n-1 </s>\n-0.7 a -0.2\n-0.9 b\n\n\\2-grams:\n-0.3 a b\n-0.1 <s> a\n\n\\end\\\n"  # noqa: E501


def entries(path):
    rows = (line.split("\t") for line in read_lines(path) if "\t" in line)
    return {tuple(r[1].split(" ")): (float(r[0]), float(r[2]) if r[2:] else 0.0) for r in rows}


def slow_kneser_ney(lines, order, prune=False):
    """P(word | context), straight from Chen and Goodman's formulas."""
    raw = Counter(
        tuple(padded[i : i + n])
        for padded in (["<s>", *line, "</s>"] for line in lines)
        for n in range(1, order + 1)
        for i in range(len(padded) - n + 1)
    )
    order = max(map(len, raw))
    del raw[("<s>",)]
    counts = {
        gram: count if len(gram) == order or gram[0] == "<s>" else sum(g[1:] == gram for g in raw)
        for gram, count in raw.items()
    }

    def discount(gram):
        if prune and len(gram) >= 4 and raw[gram] == 1:
            return 1
        n = Counter(count for other, count in counts.items() if len(other) == len(gram))
        amounts = [0.5, 1, 1.5]
        if n[1] and n[2] and n[3]:
            estimated = [
                k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)
            ]
            amounts = estimated if min(estimated) > 0 else amounts
        return amounts[min(counts[gram], 3) - 1]

    def probability(context, word):
        context = context[max(len(context) - order + 1, 0) :]
        words = sum(len(gram) == 1 for gram in counts) + 1
        lower = probability(context[1:], word) if context else 1 / words
        seen = [gram for gram in counts if gram[:-1] == context]
        if not seen:
            return lower
        own = counts[gram] - discount(gram) if (gram := (*context, word)) in counts else 0
        return (own + lower * sum(map(discount, seen))) / sum(map(counts.get, seen))

    return probability


@given(sentences, st.integers(1, 6), st.lists(st.sampled_from("abcdez"), min_size=1, max_size=6))
def test_scores_follow_the_formulas(lines, order, probe):
    model = train_language_model([" ".join(line) for line in lines], order)
    probability, padded = slow_kneser_ney(lines, order), ("<s>", *probe, "</s>")
    expected = sum(math.log10(probability(padded[:i], padded[i])) for i in range(1, len(padded)))
    assert score_text(model, [" ".join(probe)]).log10 == pytest.approx(expected, abs=1e-4)


@given(sentences, st.integers(4, 6))
def test_a_pruned_model_gives_what_it_left_out_to_the_back_off(lines, order):
    lines = [*lines, *(["e", *line] for line in lines[::2])]
    with open_workers(threads=1) as workers:
        (text,) = spool_columns([[list(map(" ".join, lines))]], 1, workers)
        model = estimate_model(text, order, workers, prune=True).load(workers)
    assume(model.order == order)
    probability, padded = slow_kneser_ney(lines, order, prune=True), ("<s>", *lines[0], "</s>")
    expected = sum(math.log10(probability(padded[:i], padded[i])) for i in range(1, len(padded)))
    assert score_text(model, [" ".join(lines[0])]).log10 == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "lines",
    [
        ["the cat sat", "the dog sat", "a cat ran", "the cat ran"],
        [" ".join(name) for name in ("omar", "amar", "rama", "omar", "ramo", "maro")],
    ],
    ids=["four lines", "characters"],
)
def test_tiny_text_warns_once_and_each_context_sums_to_one(lines, caplog):
    model = train_language_model(lines)
    assert len(caplog.records) == 1 and "0.5, 1 and 1.5" in caplog.text
    words = np.delete(np.arange(len(model.words), dtype=np.int32), START)
    for context in [ROOT, *range(model.levels[-2])]:
        total = (10 ** model.score_runs(words, np.arange(len(words) + 1), context)).sum()
        assert total == pytest.approx(1, abs=1e-5)


def test_counts_of_counts_are_exact_in_any_line_order(tmp_path):
    lines = ["r o t", "o a r", "o a t"]
    write_arpa(train_language_model(lines, 2), tmp_path / "one")
    write_arpa(train_language_model(lines[::-1], 2), tmp_path / "other")
    found = entries(tmp_path / "one")
    assert found == entries(tmp_path / "other")
    # `a` follows one word; r, o, t and </s> follow two. Fixed discounts leave half for six words.
    assert 10 ** found["a",][0] == pytest.approx(0.5 / 9 + 0.5 / 6)
    assert 10 ** found["t",][0] == pytest.approx(1 / 9 + 0.5 / 6)


def test_the_same_ngrams_and_scores_as_lmplz(moses_data, tmp_path):
    write_arpa(train_language_model(moses_data / "corpus.ar"), tmp_path / "lm.gz")
    ours, theirs = entries(tmp_path / "lm.gz"), entries(moses_data / "model/lm.arpa.gz")
    assert ours.keys() == theirs.keys()
    assert np.abs(np.array([ours[gram] for gram in theirs]) - list(theirs.values())).max() < 1e-3


def test_kenlm_scores_our_file_as_we_do(toy, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    model, lines = train_language_model(toy[0][1], 6), [*toy[1][1], "كلمة غريبة"]
    write_arpa(model, tmp_path / "lm")
    expected = list(map(kenlm.Model(str(tmp_path / "lm")).score, lines))
    assert score_text(model, lines).log10_by_line == pytest.approx(expected, abs=1e-4)


def test_a_kenlm_binary_is_scored_like_its_arpa_file(toy, tmp_path, moses_home):
    pytest.importorskip("kenlm")
    write_arpa(train_language_model(toy[0][1]), tmp_path / "lm")
    subprocess.run([moses_home / "bin/build_binary", "lm", "binary"], cwd=tmp_path, check=True)
    lines = [*toy[1][1], "", "<s> غريبة"]
    text, binary = (score_text(tmp_path / name, lines) for name in ("lm", "binary"))
    assert binary.log10_by_line == pytest.approx(text.log10_by_line, abs=1e-4)
    assert binary.unknown == text.unknown == 2


def test_any_token_survives_and_markers_are_plain_words(tmp_path):
    lines = ["a\u2028b 10\u00a0kg c\rd", "<s> x </s> <unk> \\end\\"]
    model = train_language_model(lines, 3)
    write_arpa(model, tmp_path / "lm")
    before, after = score_text(model, lines), score_text(tmp_path / "lm", lines)
    assert after.log10_by_line == pytest.approx(before.log10_by_line)
    assert (after.unknown, after.tokens) == (0, 10)
    assert entries(tmp_path / "lm")["&lt;s&gt;",][0] < 0


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_the_text_does_not_depend_on_threads_or_shards(toy, tmp_path, monkeypatch, suffix):
    lines = ["", *toy[0][0], *[""] * 200, "a " * 300]
    whole = train_language_model(lines, threads=1)
    write_arpa(whole, tmp_path / "one", 1)
    monkeypatch.setattr("smt.lm.training._TOKENS_IN_SLICE", 8)
    monkeypatch.setattr("bitext.formats.row_printing._BYTES_AT_A_TIME", 100)
    train_arpa(lines, tmp_path / f"three{suffix}", threads=3)
    assert list(read_lines(tmp_path / "one")) == list(read_lines(tmp_path / f"three{suffix}"))
    assert (train_language_model(lines).nodes == whole.nodes).all()


def test_a_trained_trie_is_the_one_that_its_file_gives(toy, tmp_path, monkeypatch):
    monkeypatch.setattr("smt.lm.model._ROWS_IN_BLOCK", 7)
    model = train_language_model(toy[0][0], 6)
    write_arpa(model, tmp_path / "lm")
    read = read_arpa(tmp_path / "lm")
    for field in model.nodes.dtype.names:
        np.testing.assert_allclose(read.nodes[field], model.nodes[field], 2e-7)


@pytest.mark.parametrize("text", [ARPA, "\ufeff" + ARPA.replace("\n", "\r\n").replace(" a", "\ta")])
def test_another_toolkits_file_backs_off(write, text):
    found = score_text(write("lm", text), ["a b", "b a", "z"])
    assert found.log10_by_line == pytest.approx([-1.4, -0.5 - 0.9 - 0.7 - 0.2 - 1, -101.5])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", "not an ARPA file"),
        ("\\end\\", "", "cut short"),
        ("2=2", "2=3", "line 15: 2 2-grams end here"),
        ("-0.3 a b", "-0.3 a c", "line 12: 'c' is not among"),
        ("-0.3 a b", "-0.3 a", "line 12: expected a log probability"),
        ("-0.3 a b", "nan a b", "line 12: a score is not a finite"),
        ("<s> a\n", "a b\n", "line 13: this n-gram is listed twice"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(write, old, new, message):
    with pytest.raises(UserError, match=message):
        read_arpa(write("lm", ARPA.replace(old, new)))


def test_commands_report_log10_and_unknown_words(run, write, tmp_path):
    clean, saved = write("clean", "a b\nb a c\n"), write("saved", "\ufeffa  b\r\n\r\nb a c\r\n")
    assert run("lm", "train", saved).stdout == run("lm", "train", clean).stdout
    assert run("lm", "train", clean, "-o", tmp_path / "lm.gz", "--order", 7).exit_code == 0
    found = json.loads(
        run("lm", "score", tmp_path / "lm.gz", "--json", stdin="a b\n\nz a\n").stdout
    )
    assert (len(found["log10_by_line"]), found["tokens"], found["unknown"]) == (3, 6, 1)
    assert found["perplexity"] == pytest.approx(10 ** (-found["log10"] / 6))
    assert found["perplexity_without_unknown"] < found["perplexity"]
    assert "without the 0 unknown" in run("lm", "score", tmp_path / "lm.gz", clean).stdout
    assert "no words" in run("lm", "train", write("empty", "\n")).stderr
    assert "from 1 to 12" in run("lm", "train", clean, "--order", 99).stderr


def test_a_capital_unk_is_the_unknown_word_as_in_kenlm():
    small = ARPA.replace("1=4", "1=5").replace("2=2", "2=4").replace("-99", "-1.5 <unk> -0.4\n-99")
    small = small.replace("-0.3 a b", "-0.3 a b\n-0.6 a <unk>\n-0.2 <unk> b")
    text = ["a x b", "x", "b <UNK>"]
    expected = score_text(read_arpa(small.splitlines()), text)
    assert expected.log10_by_line[1] == pytest.approx(-0.5 - 1.5 - 0.4 - 1)
    assert score_text(read_arpa(small.replace("<unk>", "<UNK>").splitlines()), text) == expected


def test_a_capital_unk_in_the_text_is_written_as_a_plain_word(tmp_path):
    write_arpa(train_language_model(["a <UNK> b"], 2), tmp_path / "lm")
    assert "<UNK>" not in (tmp_path / "lm").read_text()
    assert score_text(tmp_path / "lm", ["a <UNK>"]).unknown == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "iARPA\n\n\\data\\", "line 1: IRSTLM"),
        ("-0.9 b", "0.9 b", "line 9: a log probability cannot be above 0"),
        ("</s>", "c", "no 1-gram </s>"),
        ("\\2-grams:", "\\3-grams:", "line 11: expected '.2-grams:'"),
        ("\\end\\", "\\3-grams:\n-0.1 <s> a b\n\\end\\", "line 15: expected '.end.'"),
    ],
)
def test_what_kenlm_refuses_is_refused(old, new, message):
    with pytest.raises(UserError, match=message):
        read_arpa(ARPA.replace(old, new).splitlines())


def test_a_pruned_model_may_lack_an_ngrams_suffix():
    lines = ARPA.replace("2=2", "2=2\nngram 3=1").replace(
        "\\end", "\\3-grams:\n-0.05 <s> a a\n\\end"
    )
    score = score_text(read_arpa(lines.splitlines()), ["a a b"]).log10
    assert score == pytest.approx(-0.1 - 0.05 - 0.3 - 1)

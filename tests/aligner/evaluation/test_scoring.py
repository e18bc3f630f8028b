import json

import pytest

from aligner import score
from aligner.evaluation.scoring import read_gold
from aligner.pipeline.inputs import read_input
from bitext import UserError

GOLD = ["0-0 1-1 2?2", "0-1"]


def test_counts_are_pooled_over_the_corpus():
    scores = score(["0-0 2-2 3-3", "0-1 1-0"], GOLD)
    assert (scores.precision, scores.recall) == pytest.approx((100 * 3 / 5, 100 * 2 / 3))
    assert scores.f == pytest.approx(100 * 2 * (3 / 5) * (2 / 3) / (3 / 5 + 2 / 3))
    assert scores.aer == pytest.approx(100 * (1 - (2 + 3) / (5 + 3)))


@pytest.mark.parametrize("found", [[], ["", ""]])
def test_empty_output_has_full_error(found, caplog):
    assert score(found, GOLD).aer == 100
    assert ("the output is empty" in caplog.text) == (not found)


def test_line_counts_must_agree_unless_gold_is_a_prefix():
    found = ["0-0 1-1", "0-1", "5-5"]
    with pytest.raises(UserError, match="3 lines but the gold has 2.*--first-lines"):
        score(found, GOLD)
    with pytest.raises(UserError, match="1 lines but the gold has 2"):
        score(found[:1], GOLD, first_lines=True)
    assert score(found, GOLD, first_lines=True).aer == 0
    assert score(found[:2], [*GOLD, "", ""]).aer == 0


def test_incomplete_gold_ignores_unlinked_tokens():
    assert score(["0-0 1-1 0-1 1-7 7-1", "0-1"], GOLD, linked_only=True).precision == 75


def test_one_based_gold_is_noticed(caplog):
    assert score(["0-0 1-2"], ["1-1 2-3"], gold_base=1).aer == 0
    assert not caplog.text
    score(["0-0 1-2"], ["1-1 2-3"])
    assert "--gold-base 1" in caplog.text
    with pytest.raises(UserError, match="line 1: position 0"):
        score(["0-0"], ["0-0"], gold_base=1)


def test_swapped_gold_is_noticed(caplog):
    assert score(["0-1 1-2 2-3"], ["1-0 2-1 3-2"]).aer == 100
    assert "looks swapped" in caplog.text


def test_gold_given_first_is_noticed(caplog):
    score(GOLD, ["0-0 1-1", "0-1"])
    assert "The gold goes second" in caplog.text


def test_links_outside_the_text_are_refused():
    with pytest.raises(UserError, match="the gold, line 1: the link 2-2 .* outside"):
        score(["0-0", ""], GOLD, text=read_input(["a b", "c"], ["x y", "z w"]).texts)


def test_the_command(run, write):
    result = run("score", "-", write("gold", "\n".join(GOLD)), "--json", stdin="0-0\n0-1\n")
    scores = json.loads(result.stdout)
    assert [round(scores[key]) for key in ("precision", "recall", "f", "aer")] == [100, 67, 80, 20]


@pytest.mark.parametrize("gold", ["test.links", "wpt03/test.wa.nullalign"])
@pytest.mark.parametrize(
    ("output", "aer"),
    [
        ("fast_align.forward", 16.39),
        ("fast_align.reverse", 15.89),
        ("fast_align.grow-diag", 10.48),
        ("mgiza.forward", 7.99),
        ("mgiza.reverse", 9.75),
        ("mgiza.grow-diag", 5.94),
    ],
)
def test_published_error_rates(shared_data, gold, output, aer):
    folder = shared_data / "hansards"
    scores = score(folder / f"outputs/{output}.links", folder / gold, swap="reverse" in output)
    assert round(scores.aer, 2) == aer


def test_only_labelled_pairs_are_scored(caplog):
    caplog.set_level("INFO")
    found = ["0-0 1-1", "0-1", "0-0 1-1 2-2", "0-0"]
    scores = score(found, ["", "0-1", "", ""])
    assert (scores.aer, scores.found) == (0, 1)
    assert "labels 1 of its 4 pairs" in caplog.text
    assert score(found, ["", "0-1", "none", ""]).precision == 25
    assert score(found, ["", "", "", "none"]).aer == 100
    with pytest.raises(UserError, match="2 lines but the gold has 3"):
        score(found[:2], ["", "0-1", "none"])


def test_a_pair_without_links_is_labelled_far_into_a_file():
    found, gold = ["0-0"] * 9_000, ["0-0", *[""] * 8_998, "none"]
    assert score(found, gold).precision == 50


def test_gold_covers_the_lines_up_to_its_last_label():
    gold = read_gold(["", "0-0", "none", "", ""], 0, "utf-8").without_unlabelled_end()
    assert gold.links.labelled.tolist() == [False, True, True]

"""Mining pairs from further text, or from the corpus, while a system is trained."""

import pytest

import smt
from bitext import UserError, read_lines

FURTHER = [
    ("Omar visited the hospital.", "زار عمر المستشفى."),
    ("Zelenko saw the hospital.", "رأى زيلينكو المستشفى."),
]


def rows_of(model):
    rows = (row.split(" ||| ") for row in read_lines(model / "phrase-table.gz"))
    return {(source, target): scores.split() for source, target, scores, *_ in rows}


@pytest.fixture(scope="module")
def plain(toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain") / "model"
    smt.moses_train(*toy[0], folder, plain=True, tune_rounds=0)
    return folder


def test_further_text_adds_pairs_and_changes_no_other_score(run, write, toy_files, plain, tmp_path):
    further = write("further.tsv", "".join(f"{en}\t{ar}\n" for en, ar in FURTHER))
    run("moses-train", *toy_files, "-o", tmp_path / "m", "--mine", further, "--no-tune", "--plain")
    before, after = rows_of(plain), rows_of(tmp_path / "m")
    assert all(after[pair][:4] == scores for pair, scores in before.items())
    assert ("zelenko", "زيلينكو") in after.keys() - before.keys()
    (found,) = smt.Translator(tmp_path / "m", unknown="copy").translate(
        ["Samir left the hospital and the city."]
    )
    assert "المستشفى" in found


def test_further_text_may_be_the_other_way_round(toy, tmp_path):
    english, arabic = zip(*FURTHER, strict=True)
    for name, mine in ("usual", (english, arabic)), ("turned", (arabic, english)):
        smt.moses_train(*toy[0], tmp_path / name, mine=mine, plain=True, tune_rounds=0)
    assert rows_of(tmp_path / "turned") == rows_of(tmp_path / "usual")


def test_pairs_from_the_corpus_change_nothing_until_tuning_wants_them(toy, plain, tmp_path):
    smt.moses_train(*toy[0], tmp_path / "m", with_translit=True, plain=True, tune_rounds=0)
    mined, usual = (smt.Translator(model).translate(toy[1][0]) for model in (tmp_path / "m", plain))
    assert mined == usual
    assert any(float(scores[4]) > 1 for scores in rows_of(tmp_path / "m").values())


def test_further_text_with_no_pair_is_refused(toy, tmp_path):
    with pytest.raises(UserError, match="no sentence pair to mine"):
        smt.moses_train(*toy[0], tmp_path / "m", mine=(["a"], [""]))

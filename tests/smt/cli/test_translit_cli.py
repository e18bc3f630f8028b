import json

import pytest

from bitext.errors import UserError
from smt.transliterators import load_transliterator
from tests.helpers import rows_of

PAIRS = "Rachid\tرشيد\nBachir\tبشير\n"


def test_names_as_arguments_go_both_ways(run):
    found = rows_of(run("translit", "--top", 2, "بغداد", "Kosovo"))
    assert [row[0] for row in found] == ["بغداد", "بغداد", "Kosovo", "Kosovo"]
    assert (found[0][1], found[2][1]) == ("Baghdad", "كوسوفو")
    assert 1 >= float(found[0][2]) >= float(found[1][2]) > 0


def test_each_line_of_standard_input_gets_a_row(run):
    found = rows_of(run("translit", stdin="\ufeffبغداد\r\n\r\n1\t2\r\n".encode()))
    assert [row[:2] for row in found] == [["بغداد", "Baghdad"], ["", ""], ["1 2", "1 2"]]


def test_another_encoding_is_named_or_refused(run):
    stored = "بغداد\n".encode("windows-1256")
    assert rows_of(run("translit", "--encoding", "windows-1256", stdin=stored))[0][1] == "Baghdad"
    for refused in (run("translit", stdin=stored), run("translit", "\udcff")):
        assert refused.exit_code == 1
        assert "--encoding" in refused.stderr


def test_train_then_use_then_measure(run, write, tmp_path):
    pairs, model = write("pairs.tsv", PAIRS), tmp_path / "model"
    assert (
        run("translit-train", pairs, "-o", model, "--backend", "fsa", "--to", "latin").exit_code
        == 0
    )
    assert rows_of(run("translit", "--model", model, "رشيد"))[0][1] == "Rachid"
    for script in ("latin", "arabic"):
        result = run("translit-eval", pairs, "--model", model, "--to", script, "--json")
        perfect = {"items": 2, "wer": 0, "cer": 0, "top_k": 100, "mrr": 1}
        assert json.loads(result.stdout) == {"per_row": perfect, "any_attested": perfect}
    assert "any attested" in run("translit-eval", pairs, "--model", model).stdout
    assert "--overwrite" in run("translit-train", pairs, "-o", model).stderr
    assert run("translit-train", pairs, "-o", model, "--overwrite").exit_code == 0


def test_a_bad_row_leaves_no_model(run, write, tmp_path):
    result = run("translit-train", write("pairs.tsv", PAIRS + "Omar\n"), "-o", tmp_path / "model")
    assert result.exit_code == 1
    assert "pairs.tsv, line 3" in result.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["pairs.tsv"]


def test_an_unknown_model_or_backend_is_refused(run, tmp_path):
    assert "not a model folder" in run("translit", "--model", tmp_path, "Omar").stderr
    with pytest.raises(UserError, match="unknown transliteration backend"):
        load_transliterator("morse")


def test_own_names_exonyms_and_schemes(run, write):
    own = write("own.csv", "\ufeffArabic;;English;Notes\r\nجدة;;Jedda;checked\r\n")
    assert [row[1] for row in rows_of(run("translit", "--names", own, "جدة", "دبي"))] == [
        "Jedda",
        "Dubai",
    ]
    assert rows_of(run("translit", "--exonyms", "القاهرة"))[0][1] == "Cairo"
    assert rows_of(run("translit", "--scheme", "bgn", "القاهرة"))[0][1] == "Al Qāhirah"
    assert rows_of(run("translit", "--scheme", "buckwalter", "AlqAhrp"))[0][1] == "القاهرة"
    assert "--exonyms cannot" in run("translit", "--scheme", "din", "--exonyms", "جدة").stderr
    assert run("translit", "--names", own, "-o", own, "جدة").exit_code == 1


def test_an_output_has_the_format_that_its_suffix_names(run, write, tmp_path):
    pairs = write("pairs.tsv", PAIRS)
    assert run("translit-eval", pairs, "-o", tmp_path / "scores.json").exit_code == 0
    assert json.loads((tmp_path / "scores.json").read_text())["per_row"]["items"] == 2
    assert run("translit", "Omar", "-o", tmp_path / "names.xlsx").exit_code == 0
    assert (tmp_path / "names.xlsx").read_bytes().startswith(b"PK")
    for command in (["translit-eval", pairs], ["translit", "Omar"]):
        assert run(*command, "-o", tmp_path / "out.html").exit_code == 1
    assert not (tmp_path / "out.html").exists()

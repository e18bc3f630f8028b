"""All but the first test need the real programs."""

import subprocess

import numpy as np
import pytest

import smt
from bitext import UserError, read_lines
from smt.translation.model_folder import untuned_config
from smt.translation.moses_ini import read_config


def test_every_missing_program_is_named_before_any_work(run, toy_files, tmp_path):
    options = ["--engine", "moses", "--moses-home", tmp_path, "--aligner", "giza"]
    result = run("moses-train", *toy_files, "-o", tmp_path / "m", *options)
    assert all(name in result.stderr for name in ("train-model.perl", "mert-moses.pl", "symal"))
    assert result.exit_code == 1 and not list(tmp_path.glob("m*"))


def test_a_path_that_moses_would_give_to_a_shell_is_refused(toy, tmp_path, moses_home):
    with pytest.raises(UserError, match="cannot work with the path"):
        smt.moses_train(*toy[0], tmp_path / "a model", engine="moses")


def test_moses_decodes_our_folder_as_we_do(moses_data, moses_home, tmp_path, compare_nbest):
    folder, corpus = tmp_path / "m", (moses_data / "corpus.en", moses_data / "corpus.ar")
    mono = [moses_data / "output.ar"]
    smt.moses_train(*corpus, folder, mono=mono, lexicon=["virus\tفيروس"], tune_rounds=0, plain=True)
    translator, lines = (
        smt.Translator(folder, unknown="copy", pop_limit=1000),
        list(read_lines(moses_data / "input.en")),
    )
    tokens = "".join(" ".join(line) + "\n" for line in translator.source.prepare_lines(lines))
    command = [moses_home / "bin/moses", "-f", "moses.ini", "-v", "0", "-threads", "2"]
    command += ["-n-best-list", "-", "10", "distinct", "-print-alignment-info-in-n-best"]
    output = subprocess.run(
        command, cwd=folder, input=tokens, text=True, capture_output=True, check=True
    )
    theirs = [line for line in output.stdout.splitlines() if "|||" in line]
    assert compare_nbest([c.in_moses_format() for c in translator.nbest(lines, 10)], theirs) >= 0.99


@pytest.mark.parametrize("smoothing", ["good-turing", "kneser-ney"])
def test_both_engines_build_the_same_tables(moses_data, moses_home, tmp_path, smoothing):
    corpus = [list(read_lines(moses_data / f"corpus.{side}"))[:300] for side in ("en", "ar")]
    tables = []
    for engine in ("builtin", "moses"):
        smt.moses_train(
            *corpus,
            tmp_path / engine,
            engine=engine,
            plain=True,
            smoothing=smoothing,
            lexicon=["virus\tفيروس"],
        )
        rows = (row.split(" ||| ") for row in read_lines(tmp_path / engine / "phrase-table.gz"))
        tables.append({(row[0], row[1], row[3]): list(map(float, row[2].split())) for row in rows})
    assert tables[0].keys() == tables[1].keys()
    np.testing.assert_allclose(
        [tables[0][key] for key in tables[1]], list(tables[1].values()), 1e-3
    )


def test_giza_and_mert_moses_make_a_working_model(toy, moses_home, tmp_path):
    smt.moses_train(
        *toy[0], tmp_path / "m", engine="moses", aligner="giza", tune=toy[1], tune_rounds=1
    )
    assert smt.Translator(tmp_path / "m").translate(toy[0][0][:3]) == toy[0][1][:3]
    assert {"giza.log", "tuning.log"} <= {log.name for log in (tmp_path / "m/logs").iterdir()}


def test_mert_moses_changes_the_weights(moses_data, moses_home, tmp_path):
    corpus = [list(read_lines(moses_data / f"corpus.{side}")) for side in ("en", "ar")]
    train = [side[:300] for side in corpus]
    # References of twice the length leave much to gain from longer output.
    tune = corpus[0][300:315], [f"{line} {line}" for line in corpus[1][300:315]]
    smt.moses_train(*train, tmp_path / "m", engine="moses", tune=tune, tune_rounds=4)
    tuned, start = read_config(tmp_path / "m/moses.ini"), untuned_config(6, 6)
    assert tuned.with_weights(start.weights) == start != tuned


def test_a_failed_step_is_named_and_leaves_no_model(moses_home, tmp_path):
    # These links allow no phrase, and train-model.perl itself would carry on.
    with pytest.raises(UserError, match="'phrase extraction' failed.*phrase-extraction.log"):
        smt.moses_train(
            ["a b"],
            ["x y"],
            tmp_path / "m",
            links=["0-0 0-1 1-0"],
            max_phrase_length=1,
            engine="moses",
        )
    assert not (tmp_path / "m").exists()

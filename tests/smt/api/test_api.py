"""The Python API as a user's program meets it."""

from dataclasses import fields

import pytest

import smt
from bitext.runtime.workers import Resources
from smt.translation.training import settings
from tests.helpers import MEMORY

NAMES = ["omar\tعمر", "samir\tسمير"]


def test_long_calls_report_progress_and_print_nothing(example, tmp_path, capfd):
    english, arabic = example
    calls = {
        "align": lambda **told: smt.align(english, arabic, **told),
        "lexicon": lambda **told: list(smt.mine_lexicon(english, arabic, **told)),
        "names": lambda **told: smt.mine_names(english, arabic, **told),
        "project": lambda **told: smt.project(["Omar B-PER"], ["عمر"], **told),
        "spell": lambda **told: smt.load_transliterator().transliterate(["عمر"], **told),
        "learn": lambda **told: smt.train_transliterator(NAMES, tmp_path / "names", **told),
        "train": lambda **told: smt.moses_train(english, arabic, tmp_path / "model", **told),
        "translate": lambda **told: smt.Translator(tmp_path / "model").translate(english, **told),
        "test": lambda **told: smt.bootstrap(arabic, [arabic, english], samples=100, **told),
    }
    for name, call in calls.items():
        heard = []
        call(progress=lambda *report, heard=heard: heard.append(report))
        assert heard, name
        assert all(step and (done <= total or not total) for step, done, total in heard)
        assert capfd.readouterr().out == ""


def test_every_exported_name_loads():
    assert all(callable(getattr(smt, name)) for name in dir(smt)) and "align" in dir(smt)
    with pytest.raises(AttributeError):
        smt.allign  # noqa: B018


def test_the_typed_options_of_training_are_its_settings():
    typed = settings.TrainingOptions.__optional_keys__ - Resources.__optional_keys__
    assert typed == {field.name for field in fields(settings.TrainingSettings)}


def test_a_lexicon_of_some_kinds(run):
    pairs = list(smt.mine_lexicon(MEMORY))
    assert list(smt.mine_lexicon(MEMORY, kinds=["name"])) == [p for p in pairs if p.kind == "name"]
    rows = run("lexicon", MEMORY, "--kind", "compound").stdout.splitlines()[1:]
    assert {row.split("\t")[2] for row in rows} == {"compound"}
    with pytest.raises(smt.UserError, match="list of some of"):
        list(smt.mine_lexicon(MEMORY, kinds="name"))


def test_bad_input_leaves_no_header(run):
    assert run("lexicon", "absent.tmx").stdout == ""

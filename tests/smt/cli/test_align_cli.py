import json
import shutil

import pytest

import smt
from aligner import formats, settings
from aligner.rules.cascade import STEP_NAMES
from bitext.links import read_links
from fsa_translit.automaton import model as translit_model
from smt.api import mining
from smt.cli import aligner_options
from tests.helpers import SAVED_MODELS, contents


@pytest.fixture
def files(write_sides, example):
    return write_sides(*example)


def test_the_command_offers_what_the_library_does():
    assert (aligner_options.METHODS, aligner_options.DECODINGS) == (
        settings.METHODS,
        settings.DECODINGS,
    )
    assert aligner_options.KINDS == mining.KINDS
    assert (STEP_NAMES, tuple(formats.FORMATS)) == (aligner_options.STEPS, aligner_options.FORMATS)


def test_every_kind_of_input_gives_the_same_links(run, write, files, example):
    expected = "".join(f"{line}\n" for line in smt.align(*example).links.lines())
    pairs = list(zip(*example, strict=True))
    bars = "".join(f"{a} ||| {b}\n" for a, b in pairs)
    tabs = "".join(f"{a}\t{b}\r\n" for a, b in pairs)
    assert run("align", *files).stdout == expected
    assert run("align", "-", stdin=bars).stdout == expected
    assert run("align", write("both.tsv", tabs)).stdout == expected


def test_conllu_gives_the_links_of_its_text(run, files, tmp_path):
    tagged = [tmp_path / f"{file.name}.conllu" for file in files]
    for file, output in zip(files, tagged, strict=True):
        run("analyze", file, "-o", output)
    expected = run("align", *files).stdout
    assert run("align", *tagged).stdout == run("align", files[0], tagged[1]).stdout == expected


def test_conllu_lemmas_are_used(run, write):
    def conllu(*words):
        return "".join(
            f"{n}\t{form}\t{lemma}\tNOUN" + "\t_" * 6 + "\n"
            for n, (form, lemma) in enumerate(words, 1)
        )

    english = write("en", conllu(("zorbs", "book"), ("quilps", "house")))
    arabic = write("ar", conllu(("بيت", "بيت"), ("كتاب", "كتاب")))
    assert run("align", english, arabic, "--conllu", "--method=rules").stdout == "0-1 1-0\n"


@pytest.mark.parametrize("method", aligner_options.METHODS)
def test_no_lines_and_empty_lines(run, write, method):
    for text in "", "\n\n":
        assert run("align", write("both", text), "--method", method).stdout == text
        assert run("lexicon", write("both", text), "--method", method).stdout.count("\n") == 1


def test_the_formats_agree(run, files, example):
    links = list(read_links(run("align", *files).stdout.splitlines()))
    assert list(read_links(run("align", *files, "--format=wpt").stdout.splitlines())) == links
    records = list(map(json.loads, run("align", *files, "--format=jsonl").stdout.splitlines()))
    assert [[(k["source"], k["target"]) for k in r["links"]] for r in records] == links
    arabic = records[2]["target"]
    assert arabic["tokens"] == example[1][2].split()
    pieces = [s for s in arabic["segments"] if s["token"] == 3]
    assert [arabic["tokens"][3][s["start"] : s["end"]] for s in pieces] == ["و", "أخو", "ه"]
    assert {"متحف وطني"} == {" ".join(c["target"]["lemmas"]) for c in records[4]["compounds"]}


def test_the_lexicon_command(run, files):
    header, *rows = (line.split("\t") for line in run("lexicon", *files).stdout.splitlines())
    assert header == ["source", "target", "kind", "count", "weight"]
    assert ["Baghdad", "بغداد", "name", "1"] in [row[:4] for row in rows]
    assert run("lexicon", *files, "--min-count=2").stdout.count("\n") == 1


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"from_scratch": True, "with_translit": False, "threshold": 0.3},
        {"lexicon": [("trade", "جديد")], "gold": ["1-1 2-0 4-3"]},
        {"method": "statistical"},
        {"method": "statistical", "symmetrize": "grow-diag-final-and"},
    ],
    ids=str,
)
def test_a_reloaded_model_gives_the_links_of_training(example, tmp_path, options):
    english, arabic = ([f"{a} {b}" for a in side for b in side[:4]] for side in example)
    trained = smt.align(english, arabic, save=tmp_path / "model", **options)
    aligner = smt.WordAligner(model=(tmp_path / "model").rename(tmp_path / "moved"))
    assert list(aligner.align(english, arabic)) == list(trained)
    assert aligner.align(english[7:8], arabic[7:8])[0] == trained[7]
    assert len(aligner.align(["qqq\u2028zzz", "", "x"], ["ظظظ", "", "y"])) == 3


def test_a_model_serves_its_languages_in_either_order(cipher, example, tmp_path, caplog):
    sources, targets, _ = cipher
    trained = smt.align(sources, targets, save=tmp_path / "model").links
    aligner = smt.WordAligner(model=tmp_path / "model")
    assert list(aligner.align(targets, sources).links) == list(trained.swapped())
    assert "knows few" not in caplog.text
    assert len(aligner.align(*example)) == len(example[0])
    assert "knows few of these words" in caplog.text


def test_a_model_of_format_version_1_still_opens():
    model = SAVED_MODELS / "aligner-1"
    links = smt.align(["haus ein", "zorb"], ["a house", "the quilp"], model=model).links
    assert list(links) == [[(0, 1), (1, 0)], [(0, 1)]]


def test_a_saved_model_keeps_its_own_transliterator(run, files, tmp_path):
    own = shutil.copytree(translit_model.SHIPPED_MODEL, tmp_path / "own")
    first = run("align", *files, "--translit-model", own, "--save", tmp_path / "model")
    shutil.rmtree(own)
    assert run("align", *files, "--model", tmp_path / "model").stdout == first.stdout
    (tmp_path / "model/translit/manifest.json").unlink()
    assert "translit is not a model" in run("align", *files, "--model", tmp_path / "model").stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--max-length=0"], "--max-length"),
        (["--threshold=50"], "above 0 and below 1"),
        (["--method=rules", "--save=model"], "learns nothing"),
        (["--method=rules", "--symmetrize=union"], "no directions"),
        (["--method=statistical", "--gold=gold"], "only with --method hybrid"),
        (["--gold=gold"], "gold, line 1: the link 0-99"),
        (["--model=."], "not a model folder"),
        (["--save=."], "not a model folder"),
        (["--lexicon=absent"], "cannot read absent"),
        (["-o", "source"], "also an input"),
        (["-o", "absent/out"], "does not exist"),
    ],
)
def test_bad_requests_change_nothing(run, write, files, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    write("gold", "0-99\n")
    before = contents(tmp_path)
    result = run("align", *files, *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
    assert contents(tmp_path) == before

"""Models of format version 1, trained on a few model-written lines. They are never made again."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import smt
from aligner.analysis import Analyzer
from bitext.segmenter import Segmenter
from smt.transliterators import load_transliterator

MODELS = Path(__file__).parent / "models"
ENGLISH = ["Samir saw the book.", "Omar visited the house and the market."]
ARABIC = ["رأى سمير الكتاب.", "زار عمر البيت والسوق."]


@pytest.fixture
def saved(tmp_path):
    def unpack(name):
        if (MODELS / name).is_dir():
            return shutil.copytree(MODELS / name, tmp_path / name)
        with tarfile.open(MODELS / f"{name}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
        return tmp_path / name

    return unpack


def test_a_transliterator_gives_the_same_spellings(saved):
    transliterator = load_transliterator("fsa", saved("fsa-transliterator-1"))
    best = [found[0] for found in transliterator.transliterate(["سمير", "Khalid", "نبال"], 2)]
    assert [spelling.text for spelling in best] == ["Samir", "خالد", "Nabali"]
    assert [s.probability for s in best] == pytest.approx([0.99996, 0.99975, 0.53788], abs=1e-4)


@pytest.mark.parametrize("backend", ["psmt", "neural"])
def test_the_learned_backends_give_the_same_spellings(saved, backend):
    if backend == "neural":
        pytest.importorskip("torch", reason="needs the neural extra")
    transliterator = load_transliterator(model=saved(f"{backend}-transliterator-1"))
    best = [found[0] for found in transliterator.transliterate(["Shamiru", "باتو"], 2)]
    assert [spelling.text for spelling in best] == ["شاميرو", "Batu"]
    assert all(spelling.probability > 0.95 for spelling in best)


@pytest.mark.parametrize("tables", ["mapped", "text"])
def test_a_translation_model_gives_the_same_translations(saved, tables, caplog):
    model = saved("translation-1")
    if tables == "text":
        shutil.rmtree(model / "binary")
    translator = smt.Translator(model, threads=1)
    assert list(translator.stream(ENGLISH)) == ARABIC
    (best,) = translator.nbest(ENGLISH[:1], 1)
    assert float(best.in_moses_format().split("|||")[3]) == pytest.approx(-1.51743, abs=1e-3)
    assert "has changed" not in caplog.text


def test_a_segmenter_makes_the_same_cuts(saved):
    segments = Segmenter.load(saved("segmenter-1")).segment(["وكتب", "كتابه", "الوزير"])
    assert segments.forms == ["و", "كتب", "كتاب", "ه", "ال", "وزير"]


def test_an_analyzer_gives_the_same_tags(saved):
    words = Analyzer.load(saved("analyzer-1")).analyze(["وكتب الوزير كتابه ."]).words(0)
    assert " ".join(tag for _, _, tag in words) == "PART VERB DET NOUN NOUN PRON PUNCT"


def edited(change):
    def edit(content):
        manifest = json.loads(content)
        change(manifest)
        return json.dumps(manifest).encode()

    return edit


def damages(model):
    """Each file with a way to spoil it, and what the refusal has to say."""
    for manifest in model.rglob("manifest.json"):
        yield manifest, lambda content: content[:-9], "damaged"
        yield manifest, edited(lambda m: m.update(format_version=999)), "Upgrade smt-suite"
        yield manifest, edited(lambda m: m.update(parts=7)), "damaged"
        if arrays := sorted(manifest.parent.glob("*.npy"), key=lambda file: file.stat().st_size):
            yield manifest, edited(lambda m: m["arrays"].pop(next(iter(m["arrays"])))), "damaged"
            yield arrays[-1], lambda content: content[:-1], "damaged"
            yield arrays[-1], lambda content: content[:-1] + bytes([content[-1] ^ 1]), "damaged"
            yield arrays[-1], lambda content: content.replace(b"}", b"(", 1), "damaged"


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("aligner-1", "align - --model"),
        ("analyzer-1", "analyze - --model"),
        ("fsa-transliterator-1", "translit --model"),
        ("translation-1", "translate"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(run, saved, name, command):
    model = saved(name)
    for file, spoil, message in damages(model):
        content = file.read_bytes()
        file.write_bytes(spoil(content))
        result = run(*command.split(), model, stdin="haus ||| house\n")
        assert (result.exit_code, result.stdout) == (1, ""), file
        assert message in result.stderr and name in result.stderr
        file.write_bytes(content)


def test_a_translation_model_without_its_manifest_is_not_taken_for_one_from_moses(run, saved):
    model = saved("translation-1")
    (model / "manifest.json").unlink()
    assert "has no manifest.json" in run("translate", model, stdin=ENGLISH[0]).stderr

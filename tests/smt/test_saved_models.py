"""A model of each kind as the first release saves it, trained on a few model-written lines.

They are never made again. The expected answers are those that the first release gives.
"""

import json
import shutil

import numpy as np
import pytest

import smt
from aligner.analysis import Analyzer
from aligner.pipeline.pretrained import Pretrained
from bitext import UserError
from bitext.segmenter import Segmenter
from bitext.storage.manifests import manifest_text
from bitext.storage.model_folders import GrowingFolder
from smt.transliterators import load_transliterator
from tests.helpers import saved_model

ENGLISH = ["Samir saw the book.", "Omar visited the house and the market."]
ARABIC = ["رأى سمير الكتاب.", "زار عمر البيت والسوق."]


@pytest.fixture
def saved(tmp_path):
    return lambda name: saved_model(name, tmp_path)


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
    assert float(best.in_moses_format().split("|||")[3]) == pytest.approx(1.64757, abs=1e-3)
    assert "has changed" not in caplog.text


def test_a_tuned_model_with_subwords_and_a_lexicon_gives_the_same_translations(saved):
    translator = smt.Translator(saved("translation-bpe-1"), threads=1)
    assert translator.translate(ENGLISH) == ARABIC
    assert next(translator.nbest(ENGLISH[:1], 1)).score == pytest.approx(3.10596, abs=1e-3)


def test_an_analysed_aligner_with_a_refitted_scorer_gives_the_same_links(saved, tmp_path):
    """It also holds a glossary and its own transliterator, and survives being saved again."""
    model = saved("aligner-refitted-1")
    for _ in range(2):
        found = smt.align(ENGLISH, ARABIC, model=model, save=model, overwrite=True)
        assert list(found.links.lines()) == ["0-1 1-0 2-2 3-2", "0-1 1-0 2-2 3-2 4-3 5-3 6-3"]
        expected = [0.99921, 0.99924, 0.99950, 0.99988]
        assert [link.probability for link in found[0]] == pytest.approx(expected, abs=2e-4)
    assert b"market" in (model / "terms.npy").read_bytes() and (model / "translit").is_dir()


def test_a_pretrained_aligner_opens_whole(saved, tmp_path):
    model = saved("aligner-knowledge-1")
    Pretrained.load(model).save(tmp_path / "again", {})
    for file in model.glob("*.npy"):
        assert file.read_bytes() == (tmp_path / "again" / file.name).read_bytes()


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


OPENERS = {
    "aligner-1": lambda model: smt.WordAligner(model=model),
    "aligner-refitted-1": lambda model: smt.WordAligner(model=model),
    "aligner-knowledge-1": Pretrained.load,
    "analyzer-1": Analyzer.load,
    "segmenter-1": Segmenter.load,
    "fsa-transliterator-1": lambda model: load_transliterator(model=model),
    "neural-transliterator-1": lambda model: load_transliterator(model=model),
    "psmt-transliterator-1": lambda model: load_transliterator(model=model),
    "translation-1": smt.Translator,
}
# Nothing else in a model says how long these must be, and no kernel reads past them.
ANY_LENGTH = ("words", "irregular", "patterns", "rules", "entries", "bounds", "source", "profiles")


def resave(file, array):
    """Replace an array as other code might have saved it, with all checksums right."""
    growing, path = GrowingFolder(file.parent), file.with_name("manifest.json")
    growing.append({file.stem: array})
    manifest = json.loads(path.read_bytes())
    manifest["arrays"] |= growing.descriptions()
    path.write_text(manifest_text(manifest), "utf-8")


@pytest.mark.parametrize("name", OPENERS)
def test_every_array_of_another_shape_or_type_is_refused(saved, name):
    if name.startswith("neural"):
        pytest.importorskip("torch", reason="needs the neural extra")
    model = saved(name)
    for file in sorted(model.rglob("*.npy")):
        array = np.load(file)
        misfits = [np.zeros(array.shape, np.float64)]
        is_text = array.dtype == np.uint8 and array.ndim == 1
        if array.size and not is_text and (array.ndim > 1 or not file.stem.endswith(ANY_LENGTH)):
            misfits.append(array[..., :-1] if array.shape[-1] > 1 else np.tile(array, 2))
        if file.match("binary/*/scores.npy"):
            misfits.pop()  # With another number of scores, the table is read from its text.
        for misfit in misfits:
            resave(file, misfit)
            with pytest.raises(UserError, match=name):
                OPENERS[name](model)
                pytest.fail(f"{file} was accepted as {misfit.dtype} {misfit.shape}")
        resave(file, array)
    OPENERS[name](model)


@pytest.mark.parametrize(
    ("name", "signature"),
    [
        ("aligner-refitted-1", "smt.api.aligner_folder.FEATURE_SIGNATURE"),
        ("aligner-knowledge-1", "aligner.pipeline.pretrained.FEATURE_SIGNATURE"),
        ("analyzer-1", "aligner.analysis.analyzer.FACTS"),
        ("segmenter-1", "bitext.segmenter.kernels.FACTS"),
    ],
)
def test_a_model_of_other_features_is_refused(saved, name, signature, monkeypatch):
    monkeypatch.setattr(signature, "changed")
    with pytest.raises(UserError, match="trained on other features"):
        OPENERS[name](saved(name))


@pytest.mark.parametrize("name", ["aligner-1", "aligner-refitted-1"])
@pytest.mark.parametrize("saved_again", [False, True])
def test_an_edited_manifest_is_refused(saved, name, saved_again):
    file = (model := saved(name)) / "manifest.json"
    if saved_again:
        smt.align(ENGLISH, ARABIC, model=model, save=model, overwrite=True)
    flip = edited(lambda m: m["settings"].update(analysed=not m["settings"]["analysed"]))
    file.write_bytes(flip(file.read_bytes()))
    with pytest.raises(UserError, match="damaged"):
        OPENERS[name](model)

"""A corpus's languages, and the models for them, as the aligner decides and keeps them."""

import shutil
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import smt
from aligner.analysis import Analyzer
from aligner.lexicon.glossary import pack_entries
from aligner.pipeline.inputs import Input
from aligner.pipeline.pretrained import Pretrained
from aligner.pipeline.sampling import Sample
from bitext.languages import ARABIC, ENGLISH
from bitext.segmenter import Segmenter
from bitext.text import lines as text
from tests.helpers import use_small_parts

NAMES = {"Omar": "عمر", "Samir": "سمير", "Nadia": "نادية", "Karim": "كريم"}


@pytest.mark.parametrize("method", ["hybrid", "rules"])
@pytest.mark.parametrize("start", [[("", "")] * 900, [*NAMES.items()] * 60, [("1", "1")] * 300])
def test_the_first_part_does_not_decide_the_languages(example, write, monkeypatch, start, method):
    pairs = start + [*zip(*example, strict=True)] * 5
    files = [write(f"side{n}", "\n".join(pair[n] for pair in pairs)) for n in (1, 0)]
    whole = smt.align(*files, method=method)
    use_small_parts(monkeypatch, 3_000, 500)
    parts = list(smt.WordAligner(method=method).align_parts(*files))
    lines = [line for part in parts for line in part.links.lines()]
    assert len(parts) > 2 and lines == list(whole.links.lines())
    assert all(part.analyses and part.languages == (ARABIC, ENGLISH) for part in parts)


def test_a_sample_is_the_same_however_the_text_is_cut(write, monkeypatch):
    random = Random(0)
    lines = [f"{n} " + "é" * random.choice([0, 5, 80]) if n % 7 else "" for n in range(3_000)]
    file = write("text", "\n".join(lines))
    monkeypatch.setattr(text, "_BLOCK_BYTES", 700)
    for limit in None, 20_000:
        samples = [Sample(limit) for _ in range(3)]
        for sample, size in zip(samples, (None, 1_000, 37_000), strict=True):
            for part in Input(file, file).parts(size):
                sample.add(part)
        assert samples[0].sides == samples[1].sides == samples[2].sides
        assert 50 < len(samples[0].sides[0]) <= 400 and all(samples[0].sides[0])
    assert int(Sample.of(Input(file, file).parts(1_000)).sides[0][-1].split()[0]) > 2_900


@pytest.fixture
def suffixing(tmp_path):
    """An invented language, whose words differ only after a long shared prefix, and its folder."""
    random, folder = Random(1), tmp_path / "new language"
    roots = ["".join(random.choices("bdgklmnprst", k=3)) for _ in range(40)]
    glosses = ["".join(random.choices("aeiouwy", k=5)) for _ in roots]
    source, target, links = [], [], []
    for _ in range(150):
        chosen = random.sample(range(len(roots)), 5)
        order = random.sample(range(5), 5)
        source.append(" ".join(glosses[word] for word in chosen))
        endings = random.choices(["ka", "lu", "mi"], k=5)
        target.append(" ".join(f"xoxoxo{roots[chosen[i]]}{endings[i]}" for i in order))
        links.append(" ".join(f"{i}-{j}" for j, i in enumerate(order)))
    folder.mkdir()
    rules = 'code = "qaa"\nscript = "Latn"\nstem_letters = 20\nstem_endings = "ka lu mi"\n'
    (folder / "language.toml").write_text(rules + 'telltale = "^xoxo"\n', "utf-8")
    return folder, source, target, links


def test_a_language_is_added_from_one_folder(suffixing, run, write_sides, tmp_path):
    folder, source, target, links = suffixing
    assert smt.score(smt.align(source, target, languages="other").links, links).aer > 50
    files = write_sides(source, target)
    model = tmp_path / "model"
    found = run("align", *files, "--languages", f"{folder},en", "--save", model).stdout
    assert smt.score(found.splitlines(), links).aer < 2
    shutil.rmtree(folder)
    moved = model.rename(tmp_path / "moved")
    assert run("align", *files, "--model", moved).stdout == found
    backwards = smt.align(target, source, model=moved)
    assert list(backwards.links.swapped().lines()) == found.splitlines()
    assert [language.code for language in backwards.languages] == ["qaa", "en"]


def test_a_new_language_gets_an_analyser_from_a_treebank(suffixing, run, write):
    folder, source, target, _ = suffixing
    tags, rest = {"ka": "NOUN", "lu": "NOUN", "mi": "VERB"}, "\t_" * 6
    sentences = (
        "".join(
            f"{n}\t{word}\t{word[:-2]}\t{tags[word[-2:]]}{rest}\n"
            for n, word in enumerate(line.split(), 1)
        )
        for line in target
    )
    treebank = write("treebank.conllu", "\n".join(sentences))
    ran = run("analyzer-train", treebank, "--language", folder, "-o", folder / "analyzer")
    assert ran.exit_code == 0, ran.stderr
    for _, lemma, tag in smt.analyze(target[:1], folder).words(0):
        assert len(lemma) == len("xoxoxo") + 3 and tag in ("NOUN", "VERB")
    alignment = smt.align(source, target, languages=("en", folder))
    assert [analysis.language for analysis in alignment.analyses] == ["en", "qaa"]


def test_own_models_are_used_and_saved(example, run, write_sides, tmp_path):
    segmenter, analyzer = Segmenter.load(ARABIC.segmenter), Analyzer.of("en")
    replace(segmenter, weights=np.zeros_like(segmenter.weights)).save(tmp_path / "segmenter")
    blank = replace(analyzer.tagger, weights=np.zeros_like(analyzer.tagger.weights))
    replace(analyzer, tagger=blank).save(tmp_path / "analyzer")
    replace(Pretrained.shipped(), entries=pack_entries([])).save(tmp_path / "pretrained", {})
    files = write_sides(example[0] * 4, example[1] * 4)
    usual = run("align", *files, "--format", "jsonl").stdout
    for name in "segmenter", "analyzer", "pretrained":
        model = tmp_path / f"with {name}"
        own = run(
            "align", *files, "--format", "jsonl", f"--{name}", tmp_path / name, "--save", model
        )
        assert own.exit_code == 0 and own.stdout != usual
        if name == "segmenter":
            cut = run("analyze", files[1], "--segmenter", tmp_path / name)
            assert cut.exit_code == 0 and cut.stdout != run("analyze", files[1]).stdout
        shutil.rmtree(tmp_path / name)
        assert run("align", *files, "--format", "jsonl", "--model", model).stdout == own.stdout
    assert "not 'segmenter'" in run("align", *files, "--segmenter", model).stderr


def test_own_names_link_and_are_saved(tmp_path):
    pair = ["Blorp met Smith and Quax"], ["التقى سميث بغندور وزعتر"]
    names = {"Blorp": "زعتر", "Quax": "غندور"}
    assert (0, 3) not in smt.align(*pair).links[0]
    own = smt.align(*pair, names=names, save=tmp_path / "model")
    assert {(0, 3), (4, 2)} <= set(own.links[0])
    assert smt.align(*pair, model=tmp_path / "model")[0] == own[0]


def test_raw_chinese_links_as_characters(run, write_sides, chinese, tmp_path):
    files = write_sides(*chinese)
    plain = run("align", *files, "--save", tmp_path / "model").stdout
    assert plain.splitlines()[0] == "0-0 1-0 2-0"
    fine = run("align", *files, "--format", "tokenized").stdout.splitlines()[0]
    source, target, links = fine.split("\t")
    assert (source, target) == ("mayor saw doctor", "市 长 看 见 医 生")
    assert {link[0] for link in links.split()} == {"0", "1", "2"}
    assert set(links.split()) <= {"0-0", "0-1", "1-2", "1-3", "2-4", "2-5"}
    (short,) = smt.align(["doctor"], ["医生 "], model=tmp_path / "model").tokenized()
    assert short.target == ["医", "生"]


@pytest.mark.parametrize("option", ["en", "en,ar,fr", "en,qq", "english-arabic"])
def test_wrong_languages_are_refused(example, option):
    with pytest.raises(smt.UserError, match="languages must be|no language tag"):
        smt.align(*example, languages=option)


@pytest.mark.parametrize("entry", [("a", None), ("a", float("nan")), ("a", 1), ("a",), 3])
def test_a_faulty_entry_of_a_lexicon_is_refused(entry):
    with pytest.raises(smt.UserError, match="lexicon"):
        smt.WordAligner(lexicon=[entry])

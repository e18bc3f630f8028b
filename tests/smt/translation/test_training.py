import json
import random
import re
import shutil
from itertools import product

import pytest

import smt
from bitext import UserError, read_lines
from smt.lm import train_language_model, write_arpa
from smt.translation.training.engines import BuiltinEngine

SENTENCE, TRANSLATION = "Omar found a book for the school.", "وجد عمر كتاب للمدرسة."


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_raw_text_comes_back_as_ordinary_text_line_for_line(run, toy_model):
    lines = [SENTENCE, "", "Ahmad saw the family, the city?", "Samir left their government."]
    found = run("translate", toy_model, stdin="\ufeff" + "\r\n".join(lines) + "\r\n").stdout
    assert found.split("\n") == [
        TRANSLATION,
        "",
        "رأى أحمد الأسرة، المدينة؟",
        "ترك سمير حكومتهم.",
        "",
    ]


def test_markup_and_odd_separators_stay_text(toy_model):
    (marked, split) = smt.Translator(toy_model).translate(["see [1] or [] | <s> <unk>", "a\u2028b"])
    assert all(part in marked for part in ("[1]", "[]", "|", "<s>", "<unk>")) and "&" not in marked
    assert "b" in split


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("translit", "زار مارتن المدينة 42 xyz"),
        ("copy", "زار Martin المدينة 42 xyz"),
        ("drop", "زار المدينة 42"),
    ],
)
def test_unknown_words(toy_model, policy, expected):
    (found,) = smt.Translator(toy_model, unknown=policy).translate(
        ["Martin visited the city 42 xyz"]
    )
    assert sorted(found.split()) == sorted(expected.split())


def test_the_language_model_chooses_a_names_spelling(toy, tmp_path):
    second = smt.load_transliterator().transliterate(["Martin"], 2)[0][1].text
    mono = [line.replace("عمر", second) for line in toy[0][1]]
    smt.moses_train(*toy[0], tmp_path / "m", mono=[mono], tune_rounds=0)
    assert (
        second in smt.Translator(tmp_path / "m").translate(["Martin visited the city."])[0].split()
    )


@pytest.mark.parametrize("segment", ["clitics", "bpe", "none"])
def test_arabic_works_as_the_source(toy, tmp_path, segment):
    smt.moses_train(
        *toy[0][::-1], tmp_path / "m", segment=segment, tune=toy[1][::-1], tune_rounds=2
    )
    assert smt.Translator(tmp_path / "m").translate(toy[0][1][:5]) == toy[0][0][:5]


def test_any_two_languages_and_four_lines(tmp_path):
    english = ["The cat sleeps.", "The dog sleeps.", "The cat eats.", "We see the dog."]
    french = ["Le chat dort.", "Le chien dort.", "Le chat mange.", "Nous voyons le chien."]
    smt.moses_train(
        english,
        french,
        tmp_path / "m",
        target_lang="fr",
        links=["0-0 1-1 2-2"] * 3 + ["0-0 1-1 2-2 3-3"],
    )
    assert smt.Translator(tmp_path / "m").translate(["The cat sleeps. The dog sleeps."]) == [
        "Le chat dort. Le chien dort."
    ]


def test_tokenised_text_keeps_its_tokens_and_links(tmp_path):
    source, target = ["A 10\u00a0kg |||", "", "A <s>"], ["x [y] z", "", "x NULL"]
    links = ["0-0 1-1 2-2", "", "0-0 1-1"]
    smt.moses_train(source, target, tmp_path / "m", tokenized=True, links=links, distortion_limit=0)
    assert smt.Translator(tmp_path / "m").translate(["||| <s> 10\u00a0kg A"]) == ["z NULL [y] x"]
    assert all(row.count("|||") == 6 for row in read_lines(tmp_path / "m/phrase-table.gz"))


def test_the_folder_is_the_same_for_any_threads_and_line_ends(toy, toy_model, write, tmp_path):
    files = [
        write(f"{n}", "\ufeff" + "\r\n".join([*lines, "", ""])) for n, lines in enumerate(toy[0])
    ]
    smt.moses_train(*files, tmp_path / "m", tune=toy[1], tune_rounds=2, threads=3)
    ours, theirs = contents(tmp_path / "m"), contents(toy_model)
    assert {name for name in ours if ours[name] != theirs[name]} <= {"manifest.json"}


def test_a_moved_folder_translates_alike_from_its_text_files(toy, toy_model, tmp_path):
    moved = shutil.copytree(toy_model, tmp_path / "moved", ignore=shutil.ignore_patterns("binary"))
    mapped, read = (list(smt.Translator(m).nbest(toy[1][0], 1)) for m in (toy_model, moved))
    assert [(c.text, c.links) for c in mapped] == [(c.text, c.links) for c in read]
    assert [c.score for c in mapped] == pytest.approx([c.score for c in read], abs=1e-3)


def test_a_stopped_run_leaves_no_model_and_resumes(toy, toy_model, tmp_path, monkeypatch, caplog):
    def train():
        smt.moses_train(*toy[0], tmp_path / "m", tune=toy[1], tune_rounds=2)

    def stop(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(BuiltinEngine, "tables", stop)
        train()
    assert not (tmp_path / "m").exists()
    caplog.clear()
    caplog.set_level("INFO", "smt")
    train()
    assert "resuming" in caplog.text and {"aligning", "building the language model"}.isdisjoint(
        caplog.messages
    )
    assert contents(tmp_path / "m") == contents(toy_model)


def test_failed_tuning_keeps_the_old_model_and_other_text_starts_again(toy, toy_model, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "m")
    with pytest.raises(UserError, match="cannot tune"):
        smt.moses_train(*toy[0], folder, tune=(["book"], ["livre"]), overwrite=True)
    assert contents(folder) == contents(toy_model)
    smt.moses_train(["a book"], ["un livre"], folder, links=["0-0 1-1"], overwrite=True)
    assert smt.Translator(folder).translate(["a book"]) == ["Un livre"]
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_pairs_are_held_out_when_there_is_nothing_to_tune_on(run, write, toy, tmp_path):
    labels = ["".join(letters) for letters in product("bcdfghjklm", repeat=3)][:800]
    pairs = 2 * list(zip(*toy[0], strict=True))
    rows = [f"{e} {label}\t{a} {label}\n" for label, (e, a) in zip(labels, pairs, strict=True)]
    result = run(
        "moses-train", write("pairs.tsv", "".join(rows)), "-o", tmp_path / "m", "--tune-rounds", 1
    )
    assert "40 pairs are held out" in result.stderr and "tuning round 0" in result.stderr
    words = {word for row in read_lines(tmp_path / "m/lm.arpa.gz") for word in row.split()}
    assert sum(label not in words for label in labels) == 40


@pytest.mark.parametrize("way", ["pairs", "table", "both"])
def test_a_glossary_is_used_in_either_column_order(run, write, toy_files, tmp_path, way):
    glossary = write("terms.csv", "\ufeffالمستشفى الميداني,the field hospital\r\n")
    run(
        "moses-train",
        *toy_files,
        "-o",
        tmp_path / "m",
        "--no-tune",
        "--lexicon",
        glossary,
        "--lexicon-as",
        way,
    )
    found = run("translate", tmp_path / "m", stdin="Omar visited the field hospital.\n").stdout
    assert "المستشفى الميداني" in found
    scores = next(read_lines(tmp_path / "m/phrase-table.gz")).split("|||")[2].split()
    assert len(scores) == 5 + (way != "pairs")


def test_a_glossarys_names_keep_their_capitals(toy, tmp_path):
    smt.moses_train(*toy[0][::-1], tmp_path / "m", lexicon=["Zelenko\tزلنكو"], tune_rounds=0)
    assert "Zelenko" in smt.Translator(tmp_path / "m").translate(["زار عمر زلنكو."])[0]


def test_the_lexicon_can_be_mined_in_the_same_run(toy, tmp_path):
    smt.moses_train(*toy[0], tmp_path / "m", with_translit=True, tune=toy[1], tune_rounds=1)
    assert any(
        row.startswith("Khalid\tخالد\tname") for row in read_lines(tmp_path / "m/lexicon.tsv")
    )
    row = next(
        r for r in read_lines(tmp_path / "m/phrase-table.gz") if r.startswith("Khalid ||| خالد |")
    )
    assert float(row.split("|||")[2].split()[4]) > 2


def test_a_users_language_model_must_match_the_segmentation(toy, tmp_path):
    write_arpa(train_language_model(toy[0][1], 3), tmp_path / "lm")
    with pytest.raises(UserError, match="Add --segment none"):
        smt.moses_train(*toy[0], tmp_path / "m", lm=tmp_path / "lm")
    smt.moses_train(*toy[0], tmp_path / "m", lm=tmp_path / "lm", segment="none")
    assert list(read_lines(tmp_path / "m/lm.arpa.gz")) == list(read_lines(tmp_path / "lm"))
    assert json.loads((tmp_path / "m/manifest.json").read_text())["settings"]["segment"] == "none"


def test_prepare_goes_both_ways(run, toy_model):
    tokens = run("prepare", toy_model, "--target", stdin=TRANSLATION).stdout
    assert "ل+ " in tokens
    assert (
        run("prepare", toy_model, "--target", "--undo", stdin=tokens).stdout == TRANSLATION + "\n"
    )


@pytest.mark.parametrize(
    ("source", "target", "options", "message"),
    [
        ("a\nb\n", "x\n", [], "line 2: no line to match"),
        ("", "", [], "no sentence pair"),
        ("a\n", "x\n", ["--segment", "clitics"], "needs Arabic"),
        ("a\n", "x\n", ["--aligner", "giza"], "needs --engine moses"),
        ("a\n", "x\n", ["--order", 0], "--order must be from 1"),
        ("a\n", "x\n", ["--links", "0-1\n"], "line 1: the link 0-1"),
        ("a\n", "x\n", ["--links", "0-0\n0-0\n"], "has 2 lines"),
        ("a\n", "x\n", ["--links", "\n"], "no words are linked"),
        ("a\n", "x\n", ["--lm", "text\n"], "not an ARPA file"),
    ],
)
def test_bad_training_input_is_refused(run, write, tmp_path, source, target, options, message):
    options = [write("file", o) if str(o).endswith("\n") else o for o in options]
    result = run(
        "moses-train", write("s", source), write("t", target), "-o", tmp_path / "m", *options
    )
    assert (result.exit_code, message in result.stderr, (tmp_path / "m").exists()) == (
        1,
        True,
        False,
    )


def test_nothing_of_the_users_is_overwritten(run, toy_files, toy_model, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "m")
    assert "--overwrite" in run("moses-train", *toy_files, "-o", folder).stderr
    (folder / "notes.txt").touch()
    assert "notes.txt" in run("moses-train", *toy_files, "-o", folder, "--overwrite").stderr


def test_bad_translation_input_is_refused(run, toy_model, tmp_path):
    result = run("translate", toy_model, "-o", tmp_path / "out", stdin="a\n" + "book " * 2001)
    assert "line 2: 2,001 tokens" in result.stderr and not (tmp_path / "out").exists()
    assert "not a translation model" in run("translate", tmp_path, stdin="").stderr
    folder = shutil.copytree(toy_model, tmp_path / "m")
    (folder / "binary/lm.arpa.gz/nodes.npy").write_bytes(b"cut")
    assert "damaged" in run("translate", folder, stdin="a\n").stderr


def test_pairs_the_wrong_way_round_are_turned_and_counted(toy, toy_model, tmp_path, caplog):
    caplog.set_level("INFO", "smt")
    pairs = [pair[::-1] if n < 150 else pair for n, pair in enumerate(zip(*toy[0], strict=True))]
    smt.moses_train(*zip(*pairs, strict=True), tmp_path / "m", tune=toy[1], tune_rounds=2)
    assert "turned round 150 pair(s)" in caplog.text
    for name in "phrase-table.gz", "lm.arpa.gz", "moses.ini":
        assert list(read_lines(tmp_path / "m" / name)) == list(read_lines(toy_model / name))


def test_the_users_links_are_turned_with_their_pairs_and_fit_round_markup(tmp_path):
    source = ['<a href="x">red</a> book', "بيت جديد", "big city"]
    target = ["كتاب أحمر", "a new house", "مدينة كبيرة"]
    links = ["1-1 2-0", "0-2 1-1", "0-1 1-0"]
    smt.moses_train(source, target, tmp_path / "m", links=links)
    found = smt.Translator(tmp_path / "m").translate(["red", "book", "house", "new"])
    assert found == ["أحمر", "كتاب", "بيت", "جديد"]


def test_swapped_tuning_files_are_refused_before_any_training(toy, tmp_path, caplog):
    caplog.set_level("INFO", "smt")
    with pytest.raises(UserError, match="wrong way round"):
        smt.moses_train(*toy[0], tmp_path / "m", tune=toy[1][::-1])
    assert "aligning" not in caplog.messages


def test_shifted_files_get_a_warning_with_their_names_and_the_line(run, write, tmp_path):
    sizes = random.Random(1).choices(range(2, 30), k=301)
    source = write("s.en", "".join("book " * size + "\n" for size in sizes[:300]))
    target = write("s.ar", "".join("كتاب " * size + "\n" for size in sizes[:100] + sizes[101:]))
    links = write("links", "0-0\n" * 300)
    said = run("moses-train", source, target, "-o", tmp_path / "m", "--links", links).stderr
    assert re.search(r"stop matching at about line (99|10\d).*s\.en.*s\.ar", said, re.DOTALL)


@pytest.mark.parametrize(
    "lines",
    [
        ["چرا پدر یک کتاب می‌خواند؟", "او به مدرسه می‌رود و در را می‌بندد.", "این خانه از من است."],
        ["医生读了这本书。", "市长去了学校。", "这是我的家。"],
        ["หมออ่านหนังสือ", "นายกไปโรงเรียน", "นี่คือบ้านของฉัน"],
        ["의사는 책을 읽는다.", "나는 학교에 간다.", "이것은 내 집이다."],
    ],
)
def test_each_language_is_prepared_by_its_own_rules(lines, tmp_path):
    english = ["He reads the book.", "He goes to school.", "This is my house."]
    smt.moses_train(english, lines, tmp_path / "m", links=["0-0"] * 3, max_phrase_length=20)
    target = smt.Translator(tmp_path / "m").target
    tokens = target.prepare_lines(lines)
    assert target.restore(tokens) == lines
    assert len(tokens[0]) > 3 and not any("+" in token for token in tokens[0])


def test_one_file_may_hold_the_tuning_text_in_either_order(toy, toy_model, write, tmp_path):
    both = write("dev.tsv", "".join(f"{a}\t{e}\n" for e, a in zip(*toy[1], strict=True)))
    smt.moses_train(*toy[0], tmp_path / "m", tune=str(both), tune_rounds=2)
    assert contents(tmp_path / "m")["moses.ini"] == contents(toy_model)["moses.ini"]


def test_a_corpus_that_needs_cleaning_is_said_to(toy, tmp_path, caplog):
    smt.moses_train(*toy[0], tmp_path / "clean", tune_rounds=0)
    assert "smt-suite clean" not in caplog.text
    copies = [pair[n % 3 > 0] for n, pair in enumerate(zip(*toy[0], strict=True))]
    smt.moses_train(toy[0][0], copies, tmp_path / "m", tune_rounds=0)
    assert "smt-suite clean" in caplog.text

import pytest

from aligner.analysis import NameClass, read_conllu
from bitext.segmenter import Segmenter

ARABIC = ["زار جون باريس .", "قرأت الكتب في لندن .", "وكتب مايكل رسالته ."] * 5
ENGLISH = ["John visited Paris .", "I read books in London .", "Michael wrote his letter ."] * 5
LINKS = ["0-1 1-0 2-2 3-3", "1-0 2-1 3-2 4-3 5-4", "0-1 1-0 3-2 4-3"] * 5


@pytest.fixture
def treebank(run, write):
    return write("ar.conllu", run("analyze", "-", stdin="\n".join(ARABIC)).stdout)


def test_every_line_gives_a_sentence(run):
    result = run("analyze", "-", stdin="Cats sleep.\n\na\u2028b\n")
    text, analysis = read_conllu(result.stdout.split("\n"))
    assert (result.exit_code, len(text)) == (0, 3)
    assert analysis.words(0)[0] == ("Cats", "cat", "NOUN")


def test_training_a_segmenter(run, treebank, write, tmp_path):
    options = "--names", write("names", "باريس\n"), "--text", write("text", "\n".join(ARABIC))
    assert run("segmenter-train", treebank, *options, "-o", tmp_path / "model").exit_code == 0
    assert Segmenter.load(tmp_path / "model").segment(["وكتب"]).forms == ["و", "كتب"]
    assert "not 'analyzer'" in run("analyze", treebank, "--model", tmp_path / "model").stderr


def test_a_treebank_alone_trains_an_analyzer(run, treebank, tmp_path):
    run("analyzer-train", treebank, "-o", tmp_path / "model")
    output = run("analyze", "-", "--model", tmp_path / "model", stdin=ARABIC[1]).stdout
    assert read_conllu(output.split("\n"))[1].words(0) == read_conllu(treebank)[1].words(1)
    assert (
        "already holds a model" in run("analyzer-train", treebank, "-o", tmp_path / "model").stderr
    )


@pytest.mark.parametrize("source", ["labels", "links"])
def test_name_classes_are_learned(run, treebank, write, tmp_path, source):
    files = {
        "labels": {"labelled-names": ["زار O", "جون B-PER", "باريس B-LOC", ". O", ""] * 5},
        "links": {"text": ARABIC, "translation": ENGLISH, "links": LINKS, "persons": ["مريم"]},
    }[source]
    options = [f"--{name}={write(name, chr(10).join(lines))}" for name, lines in files.items()]
    run("analyzer-train", treebank, *options, "-o", tmp_path / "model")
    output = run("analyze", "-", "--model", tmp_path / "model", stdin=ARABIC[0]).stdout
    classes = read_conllu(output.split("\n"))[1].name_class.tolist()
    assert classes == [NameClass.NONE, NameClass.PERSON, NameClass.LOCATION, NameClass.NONE]


@pytest.mark.parametrize(
    "files, message",
    [
        ({"text": ARABIC, "links": LINKS}, "go together"),
        ({"text": ARABIC, "translation": ENGLISH, "links": LINKS[:2]}, "has 2 lines"),
        ({"text": ARABIC[:1], "translation": ENGLISH[:1], "links": ["9-0"]}, "links, line 1"),
        ({"labelled-names": ["جون"]}, "line 1: expected a token and its label"),
    ],
)
def test_bad_training_files_leave_no_model(run, treebank, write, tmp_path, files, message):
    options = [f"--{name}={write(name, chr(10).join(lines))}" for name, lines in files.items()]
    result = run("analyzer-train", treebank, *options, "-o", tmp_path / "model")
    assert result.exit_code == 1 and message in result.stderr
    assert not (tmp_path / "model").exists()

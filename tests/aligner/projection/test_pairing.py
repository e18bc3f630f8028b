"""Empty sentences keep their places."""

import pytest

import smt
from aligner.projection import column_batches, spool
from bitext import UserError

EMPTY_NODE = "\t".join(["0.1", *"_" * 9])


def conllu(words, empty=()):
    """A sentence for each word, which is its own tag. A dash is an empty sentence."""
    lines = []
    for number, word in enumerate(words, 1):
        rows = empty if word == "-" else ["\t".join(["1", word, "_", word, *"_" * 6])]
        lines += [f"# sent_id = {number}", f"# text = {word.strip('-')}", *rows, ""]
    return lines


def columns(words):
    return [line for word in words for line in ([""] if word == "-" else [f"{word}\t{word}", ""])]


def plain(words):
    return [word.strip("-") for word in words]


def labels(source, target, pairs):
    links = ["" if "-" in pair else "0-0" for pair in zip(*pairs, strict=True)]
    found = smt.project(source, target, links, scheme="tags", fill=False).labels
    return "".join("".join(tags) or "-" for tags in found)


@pytest.mark.parametrize("source", [conllu, lambda words: conllu(words, [EMPTY_NODE]), columns])
@pytest.mark.parametrize("target", [conllu, plain])
@pytest.mark.parametrize(
    ("ours", "theirs", "wanted"),
    [
        ("A-BC", "a-bc", "A-BC"),
        ("A-BC", "a-b-", "A-B-"),
        ("A-BCD", "axb-d", "A_B-D"),
        ("-A-", "-a-", "-A-"),
    ],
)
def test_later_sentences_do_not_shift(source, target, ours, theirs, wanted):
    assert labels(source(ours), target(theirs), (ours, theirs)) == wanted


def test_a_second_blank_line_is_spacing_if_the_target_says_so():
    assert labels(columns("A-BC"), plain("abc-"), ("ABC", "abc")) == "ABC"
    assert labels(columns("A-B-C-"), conllu("abc"), ("ABC", "abc")) == "ABC"
    assert labels(columns("A-BC"), columns("a-bc"), ("A-BC", "a-bc")) == "A-BC"


def test_blank_lines_that_could_be_either_are_refused():
    with pytest.raises(UserError, match="line 7: this blank line may be an empty sentence"):
        smt.project(columns("A-BCD"), columns("axb-d"))
    with pytest.raises(UserError, match="has 2 sentences but the target has 3 lines"):
        smt.project(columns("AB-"), plain("abc"))


def test_an_empty_sentence_is_written_in_its_place():
    source, links = conllu("A-B"), ["0-0", "", "0-0"]
    assert list(smt.project(source, plain("a-b"), links).lines()) == ["a\tA", "", "", "b\tB", ""]
    target = conllu("A-B", [EMPTY_NODE])
    assert list(smt.project(source, target, links).lines()) == target
    assert list(smt.project(source, plain("A-B"), links).lines("conllu")) == target


def test_the_analysers_output_with_a_blank_line(run, write, tmp_path):
    english = write("en", "The minister visited Baghdad.\n\nOmar lives in Paris.\nHe left.\n")
    run("analyze", english, "-o", tmp_path / "en.conllu")
    arabic = ["زار الوزير بغداد.", "", "يعيش عمر في باريس.", ""]
    found = smt.project(
        tmp_path / "en.conllu", arabic, column="NameClass", scheme="bio", tokenize=True
    )
    assert found.labels[1:] == [[], ["O", "B-person", "O", "B-location", "O"], []]


@pytest.mark.parametrize("source", [columns, conllu])
@pytest.mark.parametrize("target", [plain, columns])
def test_many_batches_on_disk_give_what_one_in_memory_does(monkeypatch, source, target):
    ours, theirs = "AB-C" * 20, "ab-c" * 20
    monkeypatch.setattr(spool, "_BYTES_IN_MEMORY", 100)
    monkeypatch.setattr(column_batches, "_CHARACTERS_IN_A_BATCH", 150 if source is conllu else 10)
    assert labels(iter(source(ours)), iter(target(theirs)), (ours, theirs)) == ours

import re
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import smt
from aligner.projection import schemes
from aligner.projection.projected import STYLES as ALL_STYLES
from bitext import UserError
from bitext.links import Links
from smt.cli.project import SCHEMES, STYLES

BIO = "Abdul B-PER\nRashid I-PER\nvisited O\nBaghdad B-LOC\n. O\n\nYes O\n"
ARABIC, LINKS = ["زار عبد الرشيد بغداد .", "نعم"], ["0-1 1-2 2-0 3-3 4-4", "0-0"]
WANTED = [["O", "B-PER", "I-PER", "B-LOC", "O"], ["O"]]


def conllu(*words):
    rows = ("\t".join([n, form, "_", tag, *"_____", misc]) for n, form, tag, misc in words)
    return ["# text = x", *rows, ""]


@pytest.mark.parametrize(
    "text",
    [
        BIO,
        BIO.replace(" ", "\t").replace("\n\n", "\n\t\n\n"),
        re.sub(r"(\S+) (\S+)", r'"\1"\t"\2"', BIO),
        "token\tlabel\n" + BIO.replace(" ", "\t"),
        "-DOCSTART- -X- -X- O\n\n" + BIO.replace(" ", " NN B-NP "),
        "# sent_id = 1\n" + BIO.replace("B-", "b-").replace(" O", " o") + "\n\n",
        BIO.replace("Yes", "#yes").replace("visited", "#"),
        "# text = a b\n1\tAbdul\tB-PER\t-\n2\tRashid\tI-PER\t-\n3\tvisited\tO\t-\n"
        "4\tNew Baghdad\tB-LOC\t-\n5\t.\tO\t-\n\n1\tYes\tO\t-\n",
    ],
)
def test_columns_as_people_have_them(text):
    assert smt.project(text.split("\n"), ARABIC, LINKS).labels == WANTED


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("B-PER E-PER O S-LOC O", "O B-PER E-PER S-LOC O"),
        ("B-PER L-PER O U-LOC O", "O B-PER L-PER U-LOC O"),
        ("I-PER I-PER O I-PER O", "O I-PER I-PER B-PER O"),
        ("PER PER O LOC O", "O PER PER LOC O"),
        ("NNP NNP VBD NNP .", "VBD NNP NNP NNP ."),
    ],
)
def test_the_scheme_is_kept(given, wanted):
    source = [f"w {label}" for label in given.split()]
    assert smt.project(source, ["a b c d e"], LINKS[:1]).labels == [wanted.split()]
    assert SCHEMES == schemes.SCHEMES


@pytest.mark.parametrize(
    ("target", "links", "wanted"),
    [
        ("a b c d e f", "0-2 1-0", "B-X I-X I-X O O O"),  # Reordered, around an unlinked word.
        ("a b c d e f", "0-0 1-1 1-5", "B-X I-X O O O O"),  # A stray link far away.
        ("a b c d e f", "0-0 1-2 2-1", "B-X I-X I-X O O O"),
        ("a b c d e f", "0-0 1-0 1-2 2-1", "B-X O O O O O"),
        ("a , c d e f", "0-0 1-1", "B-X O O O O O"),
        ("a b c d e f", "2-0", "O O O O O O"),
    ],
)
def test_spans_stay_whole(target, links, wanted):
    assert smt.project(["p B-X", "q I-X", "r O"], [target], [links]).labels == [wanted.split()]


@given(
    st.lists(st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y"]), min_size=8, max_size=8),
    st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7))),
    st.sampled_from(SCHEMES[:4]),
)
def test_spans_never_multiply_or_overlap_and_survive_writing(labels, links, scheme):
    def spans(source, links):
        rows = [f"w {label}" for label in source]
        projected = smt.project(rows, ["w " * 8], Links.from_lists([links]), scheme=scheme)
        return projected.spans[0], projected.labels[0]

    same = [(n, n) for n in range(8)]
    (given, _), (carried, written) = spans(labels, same), spans(labels, links)
    assert Counter(span.label for span in carried) <= Counter(span.label for span in given)
    assert all(left.end < right.start for left, right in pairwise(carried))
    assert spans(written, same) == (carried, written)


def test_a_content_word_gives_the_tag_and_unlinked_words_are_filled():
    source = ["through ADP", "the DET", "area NOUN", "", "x X"]
    arguments = source, ["بالمنطقة", "بالمنطقة جدا"], ["0-0 1-0 2-0", ""]
    assert smt.project(*arguments).labels == [["NOUN"], ["NOUN", "_"]]
    assert smt.project(*arguments, fill=False).labels == [["NOUN"], ["_", "_"]]


def test_a_target_in_columns_keeps_its_form():
    source = conllu(("1", "to", "ADP", "_"), ("2", "Oman", "PROPN", "NE=B-LOC|SpaceAfter=No"))
    words = [("1-2", "لعمان", "_", "_"), ("1", "ل", "_", "_"), ("2", "عمان", "_", "SpaceAfter=No")]
    target, links = conllu(*words), ["0-0 1-1"]
    tagged = conllu(words[0], ("1", "ل", "ADP", "_"), ("2", "عمان", "PROPN", "SpaceAfter=No"))
    assert list(smt.project(source, target, links).lines()) == tagged
    named = conllu(*words[:2], ("2", "عمان", "_", "SpaceAfter=No|NE=B-LOC"))
    assert list(smt.project(source, target, links, column="NE").lines()) == named
    columns = smt.project(source, ["ل P", "عمان N"], links, column="NE")
    assert list(columns.lines()) == ["ل P O", "عمان N B-LOC"]


def test_the_command_aligns_raw_text_by_itself(run, write):
    files = write("en.bio", f"-DOCSTART- O\n\n{BIO}"), write("ar", "زار عبد الرشيد بغداد.\nنعم\n")
    assert run("project", *files, "--tokenize").stdout == (
        "-DOCSTART-\tO\n\nزار\tO\nعبد\tB-PER\nالرشيد\tI-PER\nبغداد\tB-LOC\n.\tO\n\nنعم\tO\n\n"
    )
    assert "بغداد.\tB-LOC" in run("project", *files, "--links", write("l", "3-3\n\n")).stdout
    assert "Missing argument 'TARGET'" in run("project", files[0]).stderr


def test_bare_classes_are_converted_to_the_scheme_asked_for():
    source = ["Abdul person", "Rashid person", "came O", "home O"]
    projected = smt.project(source, ["جاء عبد الرشيد"], ["0-1 1-2 2-0"], scheme="bio")
    assert projected.labels == [["O", "B-person", "I-person"]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"source": ["a O", "b", "c O"]}, "line 2: expected 2 columns, but found 1"),
        ({"source": ["a", "b"]}, "line 1: expected a token and its label"),
        ({"source": ["a B-X", "b I-X", "c X"]}, "line 3: 'X' is not a label"),
        ({"target": [*ARABIC, "لا"]}, "has 2 sentences but the target has 3 lines"),
        ({"links": LINKS[:1]}, "has 1 lines but the text has 2 sentences"),
        ({"links": ["0-0", "0-1"]}, "line 2: the link 0-1"),
        ({"source": ["B-PER Omar", "O came", "", "O Yes"]}, "Put the tokens first"),
        ({"column": 3}, "no column '3'. Choose 1 to 2"),
        ({"tokenize": True}, "--tokenize cannot be used with --links"),
        ({"method": "rules"}, "--method cannot be used with --links"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(UserError, match=message):
        smt.project(**{"source": BIO.split("\n"), "target": ARABIC, "links": LINKS} | changes)


def test_hashtags_handles_and_numbers_stay_whole():
    source = ["#New_York B-LOC", "is O", "big O", "", "Thanks O", "@nadia_k B-PER"]
    projected = smt.project(source, ["#نيو_يورك كبيرة", "شكرا @nadia_k."], tokenize=True)
    assert projected.tokens == [["#نيو_يورك", "كبيرة"], ["شكرا", "@nadia_k", "."]]
    assert projected.labels == [["B-LOC", "O"], ["O", "B-PER", "O"]]
    line = "(و2018) 12،500 example.org/a?b=1، 👍🏽لـCNN"
    wanted = ["(", "و2018", ")", "12،500", "example.org/a?b=1", "،", "👍🏽", "لـCNN"]
    assert smt.project(["a O"], [line], tokenize=True).tokens == [wanted]


def test_the_command_offers_every_style():
    assert STYLES == ALL_STYLES

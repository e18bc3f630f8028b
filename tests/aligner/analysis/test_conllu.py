import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.analysis import NameClass, analyze, format_conllu, read_conllu
from bitext.errors import UserError
from bitext.text.lines import split_tokens

TOKENS = [
    *("وللدول", "حقوق", "الإنسان", "حكومته،", "ال", "لـCNN", "ﻷوباما", "\u0670"),
    *("\xa0كتابه\u2009", "10\xa0kg", "don't", "Paris.", "#", "_"),
]
# Writing changes these: they are not in NFC, or they hold white space that CoNLL-U forbids.
ODD = [
    *("إن\u0651\u064e", "e\u0301"),
    *("وصل\xa0", "\xa0", "\u2028", "a\rb", "وكتابه\xa0\u200f", "1\xa0\xa02"),
]
LINES = st.lists(st.lists(st.sampled_from(TOKENS), max_size=6).map("  ".join), max_size=4)


def conllu(*rows):
    """From rows of number, form, lemma, tag and perhaps MISC, parted by commas."""
    cells = [[*row.split(","), "_"] for row in rows]
    return ["\t".join([*c[:4], *"_____", c[4]]) if len(c) > 4 else c[0] for c in cells]


def test_writing_clitics_offsets_names_and_compounds():
    lines = ["زار  بغداد لوزارة الصحة."]
    (sentence,) = format_conllu(lines, analyze(lines))
    rows = [line.split("\t") for line in sentence.splitlines()[2:-1]]
    assert sentence.startswith(f"# sent_id = 1\n# text = {lines[0]}\n")
    assert [row[:3] for row in rows] == [
        ["1", "زار", "زار"],
        ["2", "بغداد", "بغداد"],
        ["3-4", "لوزارة", "_"],
        ["3", "ل", "ل"],
        ["4", "وزارة", "وزارة"],
        ["5", "الصحة", "صحة"],
        ["6", ".", "."],
    ]
    assert rows[1][9] == "NameClass=location|TokenRange=5:10"
    assert rows[4][9].startswith("Compound=idafa:4-5|")
    assert rows[5][9].endswith("SpaceAfter=No|TokenRange=18:23")


@given(LINES)
def test_what_is_written_reads_back(lines):
    analysis = analyze(lines, "ar")
    text, read = read_conllu("".join(format_conllu(lines, analysis)).split("\n"), language="ar")
    assert [text.tokens(n) for n in range(len(text))] == list(map(split_tokens, lines))
    assert all(read.words(n) == analysis.words(n) for n in range(len(lines)))
    assert np.array_equal(read.name_class, analysis.name_class)
    assert np.array_equal(read.compounds.end, analysis.compounds.end)


@given(st.lists(st.lists(st.sampled_from(TOKENS + ODD), max_size=4).map(" ".join), max_size=3))
def test_what_is_written_keeps_the_formats_rules_and_every_position(lines):
    written = "".join(format_conllu(iter(lines), analyze(lines, "ar")))
    assert unicodedata.is_normalized("NFC", written)
    for sentence in written.split("\n\n")[:-1]:
        rows = [line.split("\t") for line in sentence.splitlines() if not line.startswith("#")]
        assert rows and all(len(row) == 10 for row in rows)
        assert all(re.fullmatch(r"\S+(\s\S+)*", cell) for row in rows for cell in row)
        assert not any(re.search(r"\s", row[1]) for row in rows if "-" in row[0])
    text, _ = read_conllu(written.split("\n"), language="ar")
    assert np.diff(text.bounds).tolist() == [len(split_tokens(line)) for line in lines]


def test_an_empty_sentence_keeps_its_place_however_it_is_written():
    rows = "1,a,a,DET", "", "# text = ", "", "# sent_id = 3", "", "0.1,_,_,_", "", "1,b,b,NOUN"
    text, analysis = read_conllu(conllu("# newdoc", "", *rows))
    assert [text.tokens(n) for n in range(len(analysis))] == [["a"], [], [], [], ["b"]]


def test_multiword_tokens_vowelled_lemmas_and_empty_nodes():
    text, analysis = read_conllu(
        conllu(
            "# text = وللحكومات سيارته.",
            "1-3,وللحكومات,_,_",
            "1,و,وَ,CONJ",
            "2,ل,لِ,ADP",
            "3,الحكومات,حُكُومَة_1,NOUN,ner=S-ORG",
            "3.1,كان,كان,AUX",
            "4-5,سيارته,_,_,SpaceAfter=No",
            "4,سيارة,سَيَّارَة,NOUN",
            "5,ه,هُوَ,PRON",
            "6,.,_,PUNCT",
        )
    )
    assert text.tokens(0) == ["وللحكومات", "سيارته."]
    assert [(lemma, tag) for _, lemma, tag in analysis.words(0)] == [
        *(("و", "CCONJ"), ("ل", "ADP"), ("ال", "DET"), ("حكومة", "NOUN")),
        *(("سيارة", "NOUN"), ("هو", "PRON"), (".", "PUNCT")),
    ]
    assert analysis.name_class.tolist() == [0, 0, *[NameClass.ORGANISATION] * 2, 0, 0, 0]


def test_a_word_that_we_cut_gives_its_labels_to_the_stem():
    _, analysis = read_conllu(conllu("1,وبالكتب,كتاب,NOUN", "", "1,e-mails,e-mail,NOUN"))
    assert [tag for _, _, tag in analysis.words(0)] == ["CCONJ", "ADP", "DET", "NOUN"]
    assert analysis.words(0)[-1][1] == "كتاب"
    assert analysis.words(1) == [
        ("e", "e", "NOUN"),
        ("-", "-", "PUNCT"),
        ("mails", "mails", "NOUN"),
    ]


def test_compounds_follow_the_files_tags_and_a_word_with_a_space_is_one_token():
    text, analysis = read_conllu(conllu("1,10 000,10 000,NUM", "2,the,the,ADJ", "3,of,of,NOUN"))
    assert len(text.tokens(0)) == 3
    assert (analysis.compounds.first.tolist(), analysis.compounds.end.tolist()) == ([1], [3])


@pytest.mark.parametrize(
    "rows, message",
    [
        (["A plain sentence."], "line 1: CoNLL-U has 10 columns"),
        (["1,a,a,DET", "1,b,b,NOUN"], "line 2: expected word 2"),
        (["x,a,a,DET"], "line 1: expected word 1"),
        (["1,,a,DET"], "line 1: the word's form is empty"),
        (["1,a,a,DET", "2,b,b,NN"], "line 2: .* not 'NN'"),
        (["1-2,ab,_,_", "1,a,a,DET"], "line 3: word 2 of a range is missing"),
        (["1-3,abc,_,_", "1,a,a,DET", "2-3,bc,_,_"], "line 3: .* overlaps"),
    ],
)
def test_errors_name_the_line(write, rows, message):
    with pytest.raises(UserError, match=f"bad.conllu, {message}"):
        read_conllu(write("bad.conllu", "\n".join(conllu(*rows))))

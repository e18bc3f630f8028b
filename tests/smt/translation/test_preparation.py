from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesTokenizer, MosesTruecaser

from bitext.text.scanner import find_literals
from bitext.text.vocabulary import TokenizedText
from smt.translation.preparation import Preparer
from smt.translation.preparation.clock_times import read_styled
from smt.translation.preparation.marking import unmark
from smt.translation.preparation.spelling import learn_spellings

ARABIC, ENGLISH = Preparer("ar", False, "clitics"), Preparer("en", False)


def learn(preparer, lines, merges=20):
    text = TokenizedText.from_lines(preparer.mark(lines))
    return preparer.learn(text.types, [text], merges)[0]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("وللكتاب", "و+ ل+ الكتاب"),
        ("حكومتهم", "حكومة +هم"),
        ("عليه", "على +ه"),
        ("للغة", "ل+ اللغة"),
        ("نعم، لماذا؟ هذا؛", "نعم ، لماذا ؟ هذا ؛"),
        ("و2018", "و+ 2018"),
    ],
)
def test_clitics_and_punctuation_are_split_and_rejoined(text, tokens):
    assert ARABIC.prepare_lines([text]) == [tokens.split()]
    assert ARABIC.restore([tokens.split()]) == [text]


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("ل+ التزام", "لالتزام"),
        ("ل+ الذين", "للذين"),
        ("+ها في و+", "ها في و"),
        ('و+ " كتاب "', 'و "كتاب"'),
        ("CNN +ه", "CNN ه"),
        ("تموز / يوليه", "تموز/يوليه"),
        ("1 + 2", "1 + 2"),
    ],
)
def test_whatever_a_decoder_writes_is_joined_sensibly(tokens, text):
    assert ARABIC.restore([tokens.split()]) == [text]


@given(st.lists(st.text("وفبلكساهمنيةىتءئؤع", min_size=1, max_size=7), max_size=6))
def test_splitting_any_arabic_words_can_be_undone(words):
    preparer, line = replace(ARABIC, tokenized=True), " ".join(words)
    assert preparer.restore(preparer.prepare_lines([line])) == [line]


@given(st.lists(st.text("ab@|<", min_size=1, max_size=6), min_size=1, max_size=8))
def test_bpe_can_be_undone(words):
    line = " ".join(word for word in words if not word.endswith("@@"))
    preparer = learn(Preparer("en", True, "bpe"), [line, "abab abab aab"], merges=2)
    assert preparer.restore(preparer.prepare_lines([line])) == [line]
    assert len(preparer.prepare_lines(["babbab"])[0]) > 1


@pytest.mark.parametrize(
    "line",
    [
        "Yes, Mr. Smith's well-known \"plan\" (cost: $5,300.50) isn't in the U.S. Army... Why?",
        "In the 1990's, 'they' said: don't; A.B. and/or the dogs' 5% [sic].",
    ],
)
def test_words_are_tokenised_as_sacremoses_tokenises_lines(line):
    expected = MosesTokenizer("en").tokenize(f"so {line} ", aggressive_dash_splits=True)
    (found,) = ENGLISH.prepare_lines([f"so {line}"])
    assert [t.lower() for t in found] == [
        t.lower().replace("&apos;", "'").replace("&quot;", '"') for t in expected
    ]


def test_truecasing_agrees_with_sacremoses():
    corpus = [
        "The cat saw Omar .",
        "Omar saw the cat . Then the US saw us , us",
        "So then ( The end",
    ]
    corpus += ["we saw the Cat"]
    truecaser, lines = MosesTruecaser(), ["The Cat saw us . Omar : Then US", '" The cat']
    truecaser.train([line.split() for line in corpus])
    assert learn(ENGLISH, corpus).prepare_lines(lines) == [
        truecaser.truecase(line, use_known=True) for line in lines
    ]


def test_markup_and_addresses_stay_text():
    line = "See [1] or [] | <s> <unk> at https://a.org/b?c=1, or a@b.org at 3:30."
    line += " \U0001f468\u200d\U0001f4bb می\u200cشود"
    (tokens,) = ENGLISH.prepare_lines([line])
    assert set("".join(tokens)).isdisjoint("[]|<>")
    assert ENGLISH.restore([tokens]) == [line]


def test_careless_spellings_give_way_but_real_pairs_stay():
    counts = {"إلى": 900, "الى": 300, "على": 900, "علي": 60, "مدرسة": 90, "مدرسه": 2}
    counts |= {"كان": 900, "كأن": 9, "أن": 900, "إن": 200, "استخدام": 90, "إستخدام": 3}
    assert learn_spellings(counts) == {"الى": "إلى", "مدرسه": "مدرسة", "إستخدام": "استخدام"}


def test_a_training_line_that_lost_its_capitals_gets_them_back():
    lines = ["We saw Omar's house.", *["we saw omar s house", "so omar left"] * 3, "A s B"]
    preparer = replace(ENGLISH, role="target")
    text = TokenizedText.from_lines(preparer.mark(lines))
    learned, recipe = preparer.learn(text.types, [text], 0)
    found = recipe.apply(text, learned.mends_case).text
    assert found.tokens(1)[1:] == ["saw", "Omar", "'s", "house"]
    assert found.tokens(7)[1] == "s"


def test_arabic_gets_one_form_of_each_mark_and_of_its_conjunction():
    learned = learn(ARABIC, ["كتاب"])
    assert learned.restore(learned.prepare_lines(["كتاب, و قلم?"])) == ["كتاب، وقلم؟"]
    source = replace(learned, role="source")
    assert source.prepare_lines(["والكتاب والقلم"]) == [["الكتاب", "و+", "القلم"]]
    assert source.prepare_terms(["والكتاب"]) == [["و+", "الكتاب"]]


@given(st.integers(1, 12), st.integers(0, 59), st.sampled_from([0, 1]))
def test_a_time_in_the_uns_style_is_read_as_the_ordinary_one(hour, minute, half):
    ordinary = f"{hour}.{minute:02}".removesuffix(".00")
    line = f"الساعة {minute:02}/{hour % 12 + 12 * half:02}"
    assert read_styled(line, *find_literals(line)) == (ordinary, ["صباحا", "مساء"][half])


def test_korean_keeps_its_spaces():
    line = "나는 학교에 간다."
    preparer = Preparer("ko", False, language_tag="ko")
    assert preparer.restore(preparer.prepare_lines([line])) == [line]


def test_a_saved_preparer_is_the_same(tmp_path):
    preparer = learn(Preparer("ar", False, "bpe"), ["إلى إلى الى في BBC"])
    preparer.save(tmp_path / "saved")
    assert Preparer.load(tmp_path / "saved") == preparer
    assert preparer.restore(preparer.prepare_lines(["الى"])) == ["إلى"]


def test_training_sees_classes_and_keeps_the_count_of_words():
    preparer = replace(ENGLISH, classes=True)
    line = 'On the 21st of 2005, <a href="/x" id="y">3</a> of 12 500 paid 1.5 to {user} &amp; B52'
    expected = (
        "On the @tens@ of @year@ , @few@ of @large@ paid @decimal@ to @name@ @symbol@ @serial@"
    )
    assert preparer.prepare_lines([line]) == [expected.split()]
    (marked,) = preparer.mark([line])
    assert len(marked.split(" ")) == len(line.split(" "))
    assert preparer.mark([unmark(marked)]) == [marked]
    assert replace(ARABIC, classes=True).prepare_lines(["وبـ100 1 و١٢"]) == [
        ["و+", "ب+", "@large@", "و+", "@tens@"]
    ]

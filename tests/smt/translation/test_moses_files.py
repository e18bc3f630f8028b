from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import smt
from bitext import UserError, split_tokens
from bitext.formats.moses_escaping import escape, escape_fully, unescape
from bitext.formats.row_parsing import Fields, Vocabulary
from bitext.formats.row_printing import NUMBER_WIDTH, SLACK, PackedWords, print_lines, put_number
from bitext.text.vocabulary import TokenizedText, number_strings
from smt.lm import train_arpa
from smt.translation.model_folder import untuned_config
from smt.translation.moses_ini import read_config, write_config

pieces = st.sampled_from([*"a&|[]<>;'\"\r ", "&amp;", "&#124;", "&lt;", "amp;", "<s>"])


@given(st.lists(pieces).map("".join))
def test_escaping_hides_markup_and_can_be_undone(word):
    assert set(escape(word)).isdisjoint("|[]<>\r ")
    assert unescape(escape(word)) == unescape(escape_fully(word)) == word


def printed(number, digits):
    text = np.zeros(NUMBER_WIDTH + SLACK, np.uint8)
    return text[: put_number(float(number), digits, text, 0)].tobytes().decode()


@given(st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False)), st.integers(1, 8))
def test_numbers_are_printed_to_their_digits(numbers, digits):
    found = [float(printed(number, digits)) for number in numbers]
    assert found == pytest.approx(numbers, rel=0.51 * 10 ** (1 - digits), abs=0)


@pytest.mark.parametrize("digits", [6, 7, 8])
def test_numbers_look_as_they_do_in_c(digits):
    random = np.random.default_rng(0)
    numbers = [0, 1, -0.5, 100, 120.25, 0.00012, 9.20871e-05, 0.9999999, 999999.9, 99999999, 1e-4]
    numbers += [*(random.normal(size=5000) * 10.0 ** random.integers(-12, 12, 5000))]
    for number in numbers:
        assert printed(number, digits) == f"{number:.{digits}g}".replace("+", "")


@given(st.lists(st.lists(st.text("aب\r", min_size=1, max_size=40), max_size=4)))
def test_lines_of_any_words_are_printed(lines):
    text = TokenizedText.from_lines(map(" ".join, lines))
    found = print_lines(PackedWords.of(text.types), text.ids, text.bounds, None)
    assert found.tobytes().decode() == "".join(" ".join(line) + "\n" for line in lines)


@given(st.lists(st.text("ab|ب!\x01\r \t", max_size=30)))
def test_fields_are_the_tokens_of_each_line(lines):
    fields, rows = (
        Fields.of(lines, 5, "|||"),
        [split_tokens(line.replace("|||", " ||| ")) for line in lines],
    )
    words, numbers = fields.words(np.arange(len(fields.keys)))
    assert len(set(words)) == len(words)
    found = [[words[n] for n in row] for row in np.split(numbers, fields.bounds)[1:-1]]
    assert dict(zip(fields.lines, found, strict=True)) == {n: r for n, r in enumerate(rows, 5) if r}


@given(st.lists(st.text("0123456789-+.eE", min_size=1, max_size=8) | st.floats().map(str)))
def test_numbers_are_read_as_python_reads_them(words):
    found = Fields.of(words).numbers(np.arange(len(words)))
    for word, number in zip(words, found, strict=True):
        try:
            expected = float(word)
        except ValueError:
            expected = np.nan
        assert number == pytest.approx(expected, rel=1e-15, abs=0, nan_ok=True)


@given(st.lists(st.lists(st.text("abب\ud800\0", min_size=1, max_size=10), max_size=30)))
def test_a_vocabulary_numbers_words_in_order_of_first_sight(blocks):
    vocabulary, ids = Vocabulary(), []
    for fields in map(Fields.of, blocks):
        ids += vocabulary.number(fields.distinct(np.arange(len(fields.keys)))).tolist()
    words, expected = number_strings(word for block in blocks for word in block)
    assert (vocabulary.words, ids) == (words, expected.tolist())


@pytest.fixture
def ini(tmp_path):
    write_config(untuned_config(5, 6), tmp_path / "moses.ini")
    return (tmp_path / "moses.ini").read_text()


def test_a_configuration_survives_being_saved_on_windows(ini, write):
    saved = write("saved.ini", "\ufeff" + ini.replace("\n", " # note\r\n"))
    assert read_config(saved) == untuned_config(5, 6)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("PhrasePenalty name", "OpSequenceModel name", "line 15: cannot honour the feature OpSeq"),
        ("PhraseDictionaryMemory", "PhraseDictionaryCompact", "feature PhraseDictionaryCompact"),
        ("wbe-msd-bidirectional-fe-allff", "hier-mslr-bidirectional-fe", "type=hier-mslr"),
        (" factor=0", " factor=1", "factor=1 in KENLM"),
        ("order=5", "oov-feature=1", "oov-feature=1"),
        ("0 T 0", "0 T 0\n0 G 0", r"\[mapping\] 0 G 0"),
        ("LM0= 0.5", "LM0= 0.5 1", "LM0 needs 1 weight"),
        ("LM0= 0.5", "LM0= 0,5", "expected weights"),
        ("[feature]", "[ttable-file]", "no .feature. section"),
        ("LM0= 0.5", "lm0= 0.5", "no weights for LM0, but has some for lm0"),
        ("order=5", "order=5 order=3", "same argument twice"),
        ("name=WordPenalty0", "name=LM0", "two features are named LM0"),
        ("[weight]", "[drop-unknown]\n1\n[weight]", r"\[drop-unknown\] 1"),
        ("[weight]", "[weight-file]\nweights\n[weight]", r"\[weight-file\]"),
    ],
)
def test_what_cannot_be_honoured_is_named(ini, write, old, new, message):
    with pytest.raises(UserError, match=message):
        read_config(write("bad.ini", ini.replace(old, new)))


def test_a_configuration_is_read_as_moses_reads_it(ini, write, caplog):
    edits = {
        "path=phrase-table.gz": "path=phrase-table.gz cache-size=0 verbosity=1 filterable=false",
        "wbe-msd-bidirectional-fe-allff": "msd-fe-bidirectional",
        "[distortion-limit]\n6": "[distortion-limit] in words\n4\n9\n[drop-unknown]\nfalse",
        "PhrasePenalty0= 0.2\n": "",
    }
    for old, new in edits.items():
        ini = ini.replace(old, new)
    ini += "[feature-add]\nKENLM path=other oov-feature=0\n[weight-add]\nKENLM0= 0.1\nLM0= 9\n"
    ini += "[weight-overwrite]\nDistortion0= 0.7 WordPenalty0= -2\n"
    config = read_config(write("edited.ini", ini))
    weights = {feature.name: feature.weights[0] for feature in config.features}
    expected = {"KENLM0": 0.1, "LM0": 0.5, "Distortion0": 0.7, "WordPenalty0": -2}
    assert weights.items() >= (expected | {"PhrasePenalty0": 1}).items()
    assert config.distortion_limit == 4 and "no weights for PhrasePenalty0" in caplog.text


@pytest.fixture
def from_moses(tmp_path, write, monkeypatch):
    """Gives the best translation under a language model's line. Paths are as train-model.perl's."""
    monkeypatch.chdir(tmp_path)
    Path("model").mkdir()
    write("model/table", "".join(f"{w} ||| {w} ||| 1 1 1 1 ||| 0-0\n" for w in "abcd"))
    train_arpa(["a b c", "d b a", "a b c d", "b d"], "model/trigrams", 3)

    def translate(language_model):
        features = (
            f"PhraseDictionaryMemory name=T num-features=4 path=model/table\n{language_model}"
        )
        ini = f"[feature]\n{features} name=L\n[weight]\nT= 1 1 1 1\nL= 1\n[distortion-limit]\n0\n"
        (best,) = smt.Translator(write("model/moses.ini", ini)).nbest(["a b c a"], 1)
        return best.text, best.features["L"][0]

    return translate


def test_paths_may_start_at_the_working_directory(from_moses):
    assert from_moses("KENLM path=model/trigrams") == from_moses("KENLM path=trigrams")


def test_srilm_honours_the_order_and_kenlm_ignores_it(from_moses, write):
    head, rest = Path("model/trigrams").read_text().split("\\2-grams:\n")
    bigrams = ["\t".join(row.split("\t")[:2]) for row in rest.split("\n\n")[0].split("\n")]
    head = "".join(line for line in head.splitlines(True) if not line.startswith("ngram 3"))
    write("model/bigrams", "\n".join([head + "\\2-grams:", *bigrams, "", "\\end\\", ""]))
    whole, cut = from_moses("KENLM path=trigrams"), from_moses("KENLM path=bigrams")
    assert from_moses("SRILM order=2 path=trigrams") == cut != whole
    assert from_moses("KENLM order=2 path=trigrams") == whole
    assert from_moses("IRSTLM order=5 path=trigrams") == whole

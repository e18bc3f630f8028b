import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext import UserError
from smt.mosesfiles.columns import Column, join_columns
from smt.mosesfiles.config import read_config, write_config
from smt.mosesfiles.escaping import escape, escape_fully, unescape
from smt.translation.folder import untuned_config

pieces = st.sampled_from([*"a&|[]<>;'\"\r ", "&amp;", "&#124;", "&lt;", "amp;", "<s>"])


@given(st.lists(pieces).map("".join))
def test_escaping_hides_markup_and_can_be_undone(word):
    assert set(escape(word)).isdisjoint("|[]<>\r ")
    assert unescape(escape(word)) == unescape(escape_fully(word)) == word


@given(
    st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=1),
    st.integers(1, 9),
)
def test_numbers_are_printed_to_their_digits(numbers, digits):
    printed = (
        join_columns([Column.of_numbers(np.array(numbers), digits), " "]).text.tobytes().split()
    )
    assert list(map(float, printed)) == pytest.approx(numbers, rel=0.51 * 10 ** (1 - digits), abs=0)


def test_numbers_look_as_they_do_in_c():
    numbers = [0, 1, -0.5, 100, 120.25, 0.00012, 9.20871e-05, 0.9999999, 999999.9]
    printed = join_columns([Column.of_numbers(np.array(numbers)), " "]).text.tobytes().decode()
    assert printed.split() == [f"{number:g}".replace("+", "") for number in numbers]


@pytest.fixture
def ini(tmp_path):
    write_config(untuned_config(5, False, 6), tmp_path / "moses.ini")
    return (tmp_path / "moses.ini").read_text()


def test_a_configuration_survives_being_saved_on_windows(ini, write):
    saved = write("saved.ini", "\ufeff" + ini.replace("\n", " # note\r\n"))
    assert read_config(saved) == untuned_config(5, False, 6)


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
    ],
)
def test_what_cannot_be_honoured_is_named(ini, write, old, new, message):
    with pytest.raises(UserError, match=message):
        read_config(write("bad.ini", ini.replace(old, new)))

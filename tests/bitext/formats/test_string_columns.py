import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bitext.formats.string_columns import StringColumn, join_columns
from bitext.text.word_array import WordArray

WORDS = st.text(st.characters(exclude_characters="\n"), max_size=20)


@given(st.lists(st.tuples(WORDS, WORDS, st.integers(0, 10**12), st.booleans()), min_size=1))
def test_columns_join_as_strings_do(rows):
    first, second, counts, kept = zip(*rows, strict=True)
    joined = join_columns(
        StringColumn.of(WordArray.of(first)),
        "\n",
        StringColumn.of(second).where(np.array(kept)),
        StringColumn.of_counts(np.array(counts)),
        StringColumn.either(np.array(kept), "نعم", ""),
    )
    expected = [f"{a}\n{b * keep}{count}{'نعم' * keep}" for a, b, count, keep in rows]
    assert joined.strings() == expected
    assert joined.utf8 == "".join(expected).encode("utf-8", "surrogatepass")


def test_rows_are_chosen_replaced_and_merged():
    column = StringColumn.of(["a", "bb", "ccc"])[np.array([2, 0, 0, 1])]
    joined = join_columns(column.replaced(np.array([1]), ["بيت"]), ".")
    assert joined.merged(np.array([0, 0, 3, 4])).strings() == ["", "ccc.بيت.a.", "bb."]

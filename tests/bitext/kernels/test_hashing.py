import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bitext.kernels.hashing import number_hashes, number_keys


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(0, 3))))
def test_rows_are_numbered_by_first_sight(rows):
    high, low = np.array(rows, np.int64).reshape(-1, 2).T
    distinct = list(dict.fromkeys(rows))
    for numbers, firsts in number_keys(high, low.astype("u1")), number_keys(high << 32 | low):
        assert numbers.tolist() == list(map(distinct.index, rows))
        assert firsts.tolist() == list(map(rows.index, distinct))


def test_more_keys_than_expected_get_a_larger_table():
    assert number_hashes(np.arange(500), likely=2)[0].tolist() == list(range(500))

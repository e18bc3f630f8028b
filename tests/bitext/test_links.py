import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext import UserError
from bitext.links import Links, read_link_file, read_links

positions = st.integers(0, 1200)


@given(st.lists(st.sets(st.tuples(positions, positions), max_size=6), max_size=6))
def test_links_survive_writing_and_swapping(lines):
    links = Links.from_lists(lines)
    assert list(read_links(list(links.lines()))) == [sorted(line) for line in lines]
    assert list(links.swapped()) == [sorted((j, i) for i, j in line) for line in lines]


@pytest.mark.parametrize(
    "lines",
    [
        ["0-0 1?2", "", "3?1"],
        ["1p2\t0-0 0-0 ", " ", "3P1"],
        ["0-0, 1?2", "", "3?1;"],
        ["0001 1 1 S", "0001 2 3 P", "", "0003 4 2 p 0.5", "0003 0 1 S"],
    ],
)
def test_every_way_of_writing_gold(lines):
    gold = read_link_file(lines)
    assert list(gold.sure) == [[(0, 0)], [], []]
    assert list(gold.possible) == [[(0, 0), (1, 2)], [], [(3, 1)]]


@pytest.mark.parametrize(
    "lines", [["0-0", "1-"], ["0-0", "1-2-3"], ["0-0", "9" * 30 + "-1"], ["1 1 1 S", "0 1 1 S"]]
)
def test_a_bad_link_is_named_by_line(lines):
    with pytest.raises(UserError, match="line 2"):
        read_links(lines)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.symmetrize import HEURISTICS, symmetrize
from bitext.links import Links, read_links

one_way = st.dictionaries(st.integers(0, 6), st.integers(0, 6))


@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_the_links_of_moses(shared_data, heuristic):
    def links(name):
        return read_links(shared_data / "moses" / "links" / f"{name}.links.gz")

    found = symmetrize(links("forward"), links("reverse"), heuristic)
    assert list(found) == list(links(heuristic.replace("intersection", "intersect")))


def test_each_heuristic_adds_its_own_links():
    forward = Links.from_lists([[(0, 0), (0, 1), (4, 4), (0, 6)]])
    reverse = Links.from_lists([[(0, 0)]])
    assert symmetrize(forward, reverse, "grow-diag")[0] == [(0, 0), (0, 1)]
    assert symmetrize(forward, reverse, "grow-diag-final-and")[0] == [(0, 0), (0, 1), (4, 4)]
    assert symmetrize(forward, reverse, "grow-diag-final")[0] == forward[0]


@given(one_way, one_way, st.sampled_from(HEURISTICS))
def test_results_lie_between_intersection_and_union(by_target, by_source, heuristic):
    forward, reverse = {(i, j) for j, i in by_target.items()}, set(by_source.items())
    found = symmetrize(Links.from_lists([forward]), Links.from_lists([reverse]), heuristic)
    assert forward & reverse <= set(found[0]) <= forward | reverse

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.statistical.symmetrizing import HEURISTICS, symmetrize, symmetrize_files
from bitext import UserError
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


def grown_as_symal_does(forward, reverse):
    kept, union = forward & reverse, forward | reverse
    steps = (0, -1), (-1, 0), (0, 1), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)
    size = None
    while size != len(kept):
        size = len(kept)
        for i, j in sorted(union, key=lambda link: link[::-1]):
            for a, b in [(i + a, j + b) for a, b in steps if (i, j) in kept]:
                sources, targets = zip(*kept, strict=True)
                if (a, b) in union and (a not in sources or b not in targets):
                    kept.add((a, b))
    return sorted(kept)


@given(st.lists(st.tuples(one_way, one_way), max_size=3))
def test_growing_agrees_with_a_plain_version(lines):
    forward = [{(i, j) for j, i in by_target.items()} for by_target, _ in lines]
    reverse = [set(by_source.items()) for _, by_source in lines]
    found = symmetrize(Links.from_lists(forward), Links.from_lists(reverse), "grow-diag")
    assert list(found) == list(map(grown_as_symal_does, forward, reverse))


@given(one_way, one_way, st.sampled_from(HEURISTICS))
def test_results_lie_between_intersection_and_union(by_target, by_source, heuristic):
    forward, reverse = {(i, j) for j, i in by_target.items()}, set(by_source.items())
    found = symmetrize(Links.from_lists([forward]), Links.from_lists([reverse]), heuristic)
    assert forward & reverse <= set(found[0]) <= forward | reverse


@pytest.mark.parametrize("suffix", ["links.gz", "A3.final.gz"])
@pytest.mark.parametrize("heuristic", ["intersect", "grow-diag-final-and"])
def test_the_command_gives_the_links_of_moses(run, shared_data, suffix, heuristic):
    folder = shared_data / "moses" / "links"
    ways = folder / f"forward.{suffix}", folder / f"reverse.{suffix}"
    result = run("symmetrize", *ways, "-c", heuristic)
    assert result.stdout.splitlines() == list(read_links(folder / f"{heuristic}.links.gz").lines())
    assert not result.stderr


def test_long_files_are_joined_in_blocks_and_must_match():
    forward, reverse = ([f"0-0 {n % m}-1" for n in range(20_000)] for m in (3, 4))
    whole = symmetrize(read_links(forward), read_links(reverse))
    assert list(Links.joined(list(symmetrize_files(forward, reverse, threads=2)))) == list(whole)
    with pytest.raises(UserError, match="has 20000 lines but the reverse links has 5$"):
        list(symmetrize_files(forward, reverse[:5]))


def test_a_reverse_file_with_the_target_first(run, write):
    ways = write("f", "0-1 1-2 2-3\n" * 3), write("r", "1-0 2-1\n" * 3)
    assert "See --swap-reverse" in run("symmetrize", *ways).stderr
    result = run("symmetrize", *ways, "--swap-reverse", "-c", "intersection")
    assert (result.stdout, result.stderr) == ("0-1 1-2\n" * 3, "")


def test_one_file_is_converted_or_inverted(run, write):
    wpt = write("wpt", "2 1 3 S\n")
    assert run("symmetrize", wpt, "-c", "convert").stdout == "\n0-2\n"
    assert run("symmetrize", wpt, "-c", "invert").stdout == "\n2-0\n"
    assert run("symmetrize", wpt, write("r", "\n\n1-1\n"), "-c", "union").stdout == "\n0-2\n1-1\n"
    assert "takes two files" in run("symmetrize", wpt).stderr


def test_lines_of_links_serve_as_links():
    assert symmetrize(iter(["0-0 0-1"]), ["0-0"], "intersection")[0] == [(0, 0)]


@pytest.mark.parametrize("blanks", [2, 5_000])
def test_blank_lines_at_the_end_of_the_longer_file_are_left_out(run, write, blanks):
    short, long = write("short", "0-0\n\n1-1\n"), "0-0\n\n1-1\n" + "\n" * blanks
    assert run("symmetrize", short, write("long", long)).stdout == "0-0\n\n1-1\n"
    refused = run("symmetrize", write("longer", long + "0-0\n"), short)
    assert f"has {blanks + 4} lines but" in refused.stderr

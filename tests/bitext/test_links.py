import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext import UserError
from bitext.links import Links, read_link_blocks, read_link_file, read_links

positions = st.integers(0, 1200)


@given(st.lists(st.sets(st.tuples(positions, positions), max_size=6), max_size=6))
def test_links_survive_writing_and_swapping(lines):
    links = Links.from_lists(lines)
    assert list(read_links(list(links.lines()))) == [sorted(line) for line in lines]
    assert list(links.swapped()) == [sorted((j, i) for i, j in line) for line in lines]


small_or_huge = st.sampled_from([0, 1, 2, 99_999])
some_links = st.lists(st.tuples(small_or_huge, small_or_huge), max_size=6)


@given(st.lists(st.tuples(some_links, some_links), max_size=4))
def test_unordered_and_repeated_links_are_counted_once(lines):
    ours, theirs = (
        read_links([" ".join(f"{i}-{j}" for i, j in line[side]) for line in lines])
        for side in (0, 1)
    )
    assert list(ours) == [sorted(set(a)) for a, _ in lines]
    assert ours.count_shared(theirs).tolist() == [len(set(a) & set(b)) for a, b in lines]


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
    "lines",
    [
        ["0-0", "1-"],
        ["0-0", "1-2-3"],
        ["0-0", "1- 2 -3 4"],
        ["0-0", "1x2 -3 4"],
        ["0-0", "9" * 30 + "-1"],
        ["1 1 1 S", "0 1 1 S"],
    ],
)
def test_a_bad_link_is_named_by_line(lines):
    with pytest.raises(UserError, match="line 2"):
        read_links(lines)


@given(st.lists(st.text("0129-?p ,|é\xa0x", max_size=12), max_size=4))
def test_the_parser_agrees_with_a_regular_expression(lines):
    words = [re.findall(r"[^\s,]+", line) for line in ["0-0", *lines]]
    matches = [[re.fullmatch(r"(\d{1,5})[-?p](\d{1,5})", word) for word in line] for line in words]
    if bad := [number for number, line in enumerate(matches, 1) if not all(line)]:
        with pytest.raises(UserError, match=f"line {bad[0]}: "):
            read_links(["0-0", *lines])
    else:
        wanted = [sorted({(int(m[1]), int(m[2])) for m in line}) for line in matches]
        assert list(read_links(["0-0", *lines])) == wanted


def test_a_long_file_is_read_in_blocks():
    lines = [f"{n % 7}-{n % 5} 9?9" * (n % 3 > 0) for n in range(20_000)]
    blocks = list(read_link_blocks(lines))
    assert len(blocks) > 1
    assert [line for block in blocks for line in block.sure.lines()] == [n[:3] for n in lines]
    assert list(read_link_file(lines).sure.lines()) == [line[:3] for line in lines]
    with pytest.raises(UserError, match="line 20001: 'x'"):
        read_links([*lines, "x"])


@pytest.mark.parametrize(
    "late", ["1-1", "1-1\xa02-2", "none", "\ufeff1-1", "1-1\r2-2", "1-1 ||| -2"]
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_file_gives_what_its_lines_do(write, late, end):
    lines = [f"{n % 700}-{n % 5}\t9?9, 0-0" * (n % 3 > 0) for n in range(9_000)]
    lines[5_000] = late.replace("\r", " ") if end == "\r" else late
    file, given = read_link_file(write("links", end.join(lines))), read_link_file(lines)
    assert (file.sure.text(), file.possible.text()) == (given.sure.text(), given.possible.text())
    assert file.marked_unlinked == given.marked_unlinked == (5_000,) * (late == "none")


def test_a_bad_link_far_into_a_file_is_named_by_line(write):
    with pytest.raises(UserError, match="line 200001: '123456-1'"):
        read_links(write("links", "0-0 1-1\n" * 200_000 + "123456-1\n"))


def test_the_scores_of_fast_align_are_passed_over():
    assert list(read_links(["0-0 1-2 ||| -12.5", " ||| -inf"])) == [[(0, 0), (1, 2)], []]


A3 = [
    "# Sentence pair (1) source length 3 target length 3 alignment score : 1e-05",
    "x y z ",
    "NULL ({ 2 }) ({ ({ 3 }) NULL ({ }) }) ({ 1 }) ",
    "",
    "# Sentence pair (3) source length 1 target length 0 alignment score : 0",
    "",
    "NULL ({ }) a ({ })",
]


def test_a3_files_count_from_one_and_may_skip_pairs(caplog):
    assert list(read_links(A3, base=1)) == [[(0, 2), (2, 0)], [], []]
    assert "leaves out 1 of its 3 pairs" in caplog.text


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (A3[:2], "line 3: expected words"),
        (A3[4:] + A3[:3], "line 4: pair 1 follows pair 3"),
        ([*A3[:2], "NULL ({ }) a ({ 4 })"], "line 3: a position is outside the 3 words"),
        ([*A3[:3], "0-0"], "line 4: expected '# Sentence pair"),
        (['{"links": []}', '{"links": [{"source": "0"}]}'], "line 2: this is not a line"),
    ],
)
def test_a_damaged_file_is_refused(lines, message):
    with pytest.raises(UserError, match=message):
        read_links(lines)


def test_the_a3_files_of_mgiza(shared_data):
    folder = shared_data / "moses" / "links"
    forward, reverse = (read_links(folder / f"{way}.A3.final.gz") for way in ("forward", "reverse"))
    assert list(forward) == list(read_links(folder / "forward.links.gz"))
    assert list(reverse.swapped()) == list(read_links(folder / "reverse.links.gz"))


def test_links_go_to_nltk_and_back():
    from nltk.translate import Alignment

    links = read_links(["0-1 2-0", ""])
    assert links.to_nltk() == [Alignment.fromstring("0-1 2-0"), Alignment([])]
    assert list(Links.from_lists([Alignment([(0, 1), (1, None), (2, 0)]), []])) == list(links)

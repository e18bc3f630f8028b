import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext import UserError, read_lines
from bitext.links import Links, read_links
from bitext.vocabulary import TokenizedText
from smt.phrases import (
    LexicalTable,
    LexiconPair,
    LinkedText,
    add_lexicon,
    read_tables,
    train_phrase_table,
    write_phrase_table,
    write_reordering_table,
)


def link(sources, targets, links):
    texts = (TokenizedText.from_lines(read_lines(lines)) for lines in (sources, targets))
    return LinkedText.of(*texts, links)


def train(linked, **options):
    return train_phrase_table(linked, LexicalTable.both(linked), **options)


def rows_of(path):
    fields = (line.split(" ||| ") for line in read_lines(path))
    return {(f[0], f[1]): (list(map(float, f[2].split())), *f[3:5]) for f in fields}


def as_rows(table, folder, write=write_phrase_table):
    write(table, folder / "table")
    return rows_of(folder / "table")


@st.composite
def linked_pairs(draw):
    source = draw(st.lists(st.sampled_from("abc,"), min_size=1, max_size=6))
    target = draw(st.lists(st.sampled_from("xyz,"), min_size=1, max_size=6))
    cells = list(product(range(len(source)), range(len(target))))
    return source, target, draw(st.sets(st.sampled_from(cells), max_size=5))


@given(st.lists(linked_pairs(), max_size=5), st.integers(1, 5))
def test_extraction_finds_what_brute_force_finds(tmp_path_factory, pairs, longest):
    pairs = [(["a", ","], ["x", ","], {(0, 0)}), *pairs]
    expected = Counter()
    for source, target, links in pairs:
        for i, j, m, n in product(
            range(len(source)), range(len(target)), *[range(1, longest + 1)] * 2
        ):
            inside = [(i <= s < i + m, j <= t < j + n) for s, t in links]
            fits = i + m <= len(source) and j + n <= len(target)
            if fits and (True, True) in inside and all(s == t for s, t in inside):
                expected[" ".join(source[i : i + m]), " ".join(target[j : j + n])] += 1
    sources, targets, links = zip(*pairs, strict=True)
    linked = link(map(" ".join, sources), map(" ".join, targets), Links.from_lists(links))
    found = as_rows(train(linked, longest=longest), tmp_path_factory.getbasetemp())
    assert {pair: int(row[2].split()[2]) for pair, row in found.items()} == expected
    for (source, target), (scores, _, _) in found.items():
        assert scores[0] == pytest.approx(
            expected[source, target] / sum(n for (_, t), n in expected.items() if t == target), 1e-5
        )
        assert scores[2] == pytest.approx(
            expected[source, target] / sum(n for (s, _), n in expected.items() if s == source), 1e-5
        )


@pytest.fixture(scope="module")
def moses_corpus(moses_data):
    links = read_links(moses_data / "links/grow-diag-final-and.links.gz")
    return link(moses_data / "corpus.en", moses_data / "corpus.ar", links)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("phrase-table.gz", write_phrase_table),
        ("reordering-table.wbe-msd-bidirectional-fe.gz", write_reordering_table),
    ],
)
def test_the_tables_are_those_of_moses(moses_corpus, moses_data, tmp_path, name, write):
    ours, theirs = (
        as_rows(train(moses_corpus), tmp_path, write),
        rows_of(moses_data / "model" / name),
    )
    assert {k: row[1:] for k, row in ours.items()} == {k: row[1:] for k, row in theirs.items()}
    np.testing.assert_allclose([ours[k][0] for k in theirs], [r[0] for r in theirs.values()], 2e-5)


def test_the_lexical_tables_are_those_of_moses(moses_corpus, moses_data, tmp_path):
    for table, name in zip(
        LexicalTable.both(moses_corpus), ("lex.e2f.gz", "lex.f2e.gz"), strict=True
    ):
        table.write(tmp_path / name)
        ours, theirs = (
            {(a, b): float(p) for a, b, p in map(str.split, read_lines(folder / name))}
            for folder in (tmp_path, moses_data / "model")
        )
        assert ours == pytest.approx(theirs, abs=1.1e-7)


@pytest.fixture
def small():
    links = Links.from_lists([[(0, 1), (1, 0)], [(0, 0)], [(0, 0)], [(0, 0)]])
    return link(["a b", "a", "a", "a"], ["y x", "x", "x", "z"], links)


def test_orientations_are_counted_on_both_sides(small, tmp_path):
    found = as_rows(train(small), tmp_path, write_reordering_table)
    assert found["b", "y"][0] == pytest.approx([0.2, 0.2, 0.6, 0.2, 0.6, 0.2])
    assert found["a", "x"][0] == pytest.approx(np.array([5, 3, 1, 5, 1, 3]) / 9, 1e-5)


@pytest.mark.parametrize(
    ("smoothing", "count"),
    # Three pairs occur once, none twice, and `a` has two translations among four pairs.
    [("none", 1), ("good-turing", 2 * 0.1 / 3.1), ("kneser-ney", 1 - 0.5 + 0.5 * 2 * 1 / 4)],
)
def test_smoothing_discounts_a_pair_seen_once(small, tmp_path, smoothing, count):
    found = as_rows(train(small, smoothing=smoothing), tmp_path)
    assert found["a", "z"][0][2] == pytest.approx(count / 4, 1e-5)


def test_a_lexicon_adds_pairs_and_a_score(small, tmp_path):
    lexicon = [LexiconPair(["a"], ["z"], 0.5), LexiconPair(["a"], ["new", "word"], 0.25)]
    before, after = (
        as_rows(train(small), tmp_path),
        as_rows(add_lexicon(train(small), lexicon), tmp_path),
    )
    assert after.pop(("a", "new word"))[:2] == (
        pytest.approx([0.25] * 4 + [math.exp(0.25)], 1e-5),
        "0-0 0-1",
    )
    assert {pair: row[0][:4] for pair, row in after.items()} == {p: r[0] for p, r in before.items()}
    assert [after[p][0][4] for p in (("a", "z"), ("a", "x"))] == pytest.approx(
        [math.exp(0.5), 1], 1e-5
    )


def test_tables_are_read_in_any_order_with_any_line_ends(write, tmp_path):
    phrases = write(
        "p",
        "\ufeffa ||| x ||| 0.5\r\nb c ||| y z ||| 1 ||| 1-0 0-1\r\n"
        "\r\na ||| w ||| 0.25 ||| 0-0 ||| 1\r\n",
    )
    table = read_tables(
        phrases, 1, write("r", "q ||| q ||| 1 1 1 1 1 1\na ||| w ||| .1 .2 .7 .3 .3 .4\r\n")
    )
    assert [(pair, *row[:1]) for pair, row in as_rows(table, tmp_path).items()] == [
        (("a", "x"), [0.5]),
        (("a", "w"), [0.25]),
        (("b c", "y z"), [1]),
    ]
    assert as_rows(table, tmp_path)["b c", "y z"][1] == "1-0 0-1"
    reordering = as_rows(table, tmp_path, write_reordering_table)
    assert (reordering["a", "w"][0][2], reordering["a", "x"][0]) == (0.7, [1] * 6)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a ||| x", "expected 'source"),
        ("a ||| x ||| 1 1", "expected 1 prob"),
        ("a ||| x ||| -2.5", "expected 1 prob"),
        ("a ||| x ||| nan", "expected 1 prob"),
        ("a ||| x ||| 1 ||| 0-1", "the link 0-1 lies outside"),
        ("||| x ||| 1", "a source phrase needs a word"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(row, message):
    with pytest.raises(UserError, match=f"line 2: {message}"):
        read_tables(["b ||| y ||| 1", row], 1)

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext import UserError, read_lines
from bitext.links import Links, read_links
from bitext.runtime.spooling.lines import SpooledLinks, spool_columns
from bitext.runtime.workers import open_workers
from smt.translation.model_folder import LEXICAL_TABLES, PHRASE_TABLE, REORDERING_TABLE
from smt.translation.phrases import (
    Extras,
    LexiconPair,
    LinkedCorpus,
    Listing,
    PhraseTable,
    TableFiles,
    WordCount,
    read_tables,
    train_tables,
)
from smt.translation.phrases.lexicon import add_to_rows


def train(folder, sources, targets, links, **options):
    """Write the tables into `folder`, and give their mapped form."""
    kinds = LEXICAL_TABLES, (PHRASE_TABLE, REORDERING_TABLE)
    files, pieces = TableFiles(*([folder / name for name in kind] for kind in kinds)), []
    with open_workers() as workers:
        texts = spool_columns([[list(read_lines(sources)), list(read_lines(targets))]], 2, workers)
        spooled = SpooledLinks.of([links], workers.scratch.spill_folder)
        corpus = LinkedCorpus(*texts, spooled)
        train_tables(corpus, files, pieces.append, workers, **options)
    names = {name for piece in pieces for name in piece}
    return PhraseTable.from_arrays(
        {n: np.concatenate([p[n] for p in pieces if n in p]) for n in names}
    )


def rows_of(folder, name=PHRASE_TABLE):
    fields = (line.split(" ||| ") for line in read_lines(folder / name))
    return {(f[0], f[1]): (list(map(float, f[2].split())), *f[3:5]) for f in fields}


def contents(table):
    """Each pair's scores, reordering scores and links, found through the table's index."""
    text, found = table.text, {}
    bounds, *offsets = text.links(table.pairs)
    ranges = table.find(text.source_keys(table.pairs))
    for row, (source, target, sources, targets, reordering) in enumerate(table.pairs.tolist()):
        assert 0 <= row - ranges[row, 0] < ranges[row, 1]
        pair = (
            " ".join(text.source_words[word] for word in text.source[source : source + sources]),
            " ".join(text.target_words[word] for word in text.target[target : target + targets]),
        )
        links = zip(
            *(side[bounds[row] : bounds[row + 1]].tolist() for side in offsets), strict=True
        )
        found[pair] = (
            [*table.scores[row].tolist(), *table.reordering[reordering].tolist()],
            list(links),
        )
    return found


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
    folder, texts = (
        tmp_path_factory.getbasetemp(),
        (map(" ".join, side) for side in (sources, targets)),
    )
    train(folder, *texts, Links.from_lists(links), longest=longest)
    found = rows_of(folder)
    assert {pair: int(row[2].split()[2]) for pair, row in found.items()} == expected
    for (source, target), (scores, _, _) in found.items():
        assert scores[0] == pytest.approx(
            expected[source, target] / sum(n for (_, t), n in expected.items() if t == target), 1e-5
        )
        assert scores[2] == pytest.approx(
            expected[source, target] / sum(n for (s, _), n in expected.items() if s == source), 1e-5
        )


@pytest.fixture(scope="module")
def as_moses(moses_data, tmp_path_factory):
    links, folder = (
        read_links(moses_data / "links/grow-diag-final-and.links.gz"),
        tmp_path_factory.mktemp("tables"),
    )
    train(folder, moses_data / "corpus.en", moses_data / "corpus.ar", links)
    return folder


@pytest.mark.parametrize("name", [PHRASE_TABLE, REORDERING_TABLE])
def test_the_tables_are_those_of_moses(as_moses, moses_data, name):
    ours, theirs = rows_of(as_moses, name), rows_of(moses_data / "model", name)
    assert {k: row[1:] for k, row in ours.items()} == {k: row[1:] for k, row in theirs.items()}
    np.testing.assert_allclose([ours[k][0] for k in theirs], [r[0] for r in theirs.values()], 2e-5)


@pytest.mark.parametrize("name", LEXICAL_TABLES)
def test_the_lexical_tables_are_those_of_moses(as_moses, moses_data, name):
    ours, theirs = (
        {(a, b): float(p) for a, b, p in map(str.split, read_lines(folder / name))}
        for folder in (as_moses, moses_data / "model")
    )
    assert ours == pytest.approx(theirs, abs=1.1e-7)


@pytest.mark.parametrize("smoothing", ["good-turing", "kneser-ney"])
def test_any_shards_give_the_same_rows_and_their_mapped_form(
    cipher, tmp_path, monkeypatch, smoothing
):
    corpus, words = (
        (*cipher[:2], read_links(cipher[2])),
        [line.split()[:2] for line in cipher[0][:9]],
    )
    options = {"longest": 9, "smoothing": smoothing}
    listed = [LexiconPair(source, ["new", "uh"], 0.5) for source in words]
    options["extras"] = Extras([Listing.by_weight(listed)])
    rows = []
    for size in 10**6, 20:
        monkeypatch.setattr("smt.translation.phrases.training._PAIRS_IN_SLICE", size)
        monkeypatch.setattr("bitext.runtime.spooling.lines._TOKENS_IN_BLOCK", 10 * size)
        mapped = contents(train(tmp_path, *corpus, **options))
        rows.append({file.name: list(read_lines(file)) for file in tmp_path.iterdir()})
    assert rows[0] == rows[1]
    read = contents(read_tables(tmp_path / PHRASE_TABLE, 5, tmp_path / REORDERING_TABLE))
    assert {pair: row[1] for pair, row in mapped.items()} == {p: r[1] for p, r in read.items()}
    np.testing.assert_allclose([mapped[p][0] for p in read], [r[0] for r in read.values()], 1e-5)


@pytest.fixture
def small(tmp_path):
    links = Links.from_lists([[(0, 1), (1, 0)], [(0, 0)], [(0, 0)], [(0, 0)]])
    return tmp_path, ["a b", "a", "a", "a"], ["y x", "x", "x", "z"], links


def test_orientations_are_counted_on_both_sides(small, tmp_path):
    train(*small)
    found = rows_of(tmp_path, REORDERING_TABLE)
    assert found["b", "y"][0] == pytest.approx([0.2, 0.2, 0.6, 0.2, 0.6, 0.2])
    assert found["a", "x"][0] == pytest.approx(np.array([5, 3, 1, 5, 1, 3]) / 9, 1e-5)


@pytest.mark.parametrize(
    ("smoothing", "count"),
    # Three pairs occur once, none twice, and `a` has two translations among four pairs.
    [("none", 1), ("good-turing", 2 * 0.1 / 3.1), ("kneser-ney", 1 - 0.5 + 0.5 * 2 * 1 / 4)],
)
def test_smoothing_discounts_a_pair_seen_once(small, tmp_path, smoothing, count):
    train(*small, smoothing=smoothing)
    assert rows_of(tmp_path)["a", "z"][0][2] == pytest.approx(count / 4, 1e-5)


def test_a_lexicon_adds_pairs_and_a_score(small, tmp_path):
    lexicon = [LexiconPair(["a"], ["z"], weight) for weight in (0.1, 0.5, 0.2)]
    lexicon += [LexiconPair(["a"], ["new", "word"], 0.25), LexiconPair(["c", "d"], ["x"], 0)]
    train(*small)
    before, added = (
        rows_of(tmp_path),
        list(add_to_rows(read_lines(tmp_path / PHRASE_TABLE), [Listing.by_weight(lexicon)])),
    )
    train(*small, extras=Extras([Listing.by_weight(lexicon)]))
    after = rows_of(tmp_path)
    assert {row.rsplit("|||", 3)[0] for row in read_lines(tmp_path / PHRASE_TABLE)} == {
        row.rsplit("|||", 3)[0] for row in added
    }
    assert after.pop(("a", "new word"))[:2] == (
        pytest.approx([0.25] * 4 + [math.exp(0.25)], 1e-5),
        "0-0 0-1",
    )
    assert after.pop(("c d", "x"))[0] == [1e-7] * 4 + [1]
    assert {pair: row[0][:4] for pair, row in after.items()} == {p: r[0] for p, r in before.items()}
    assert [after[p][0][4] for p in (("a", "z"), ("a", "x"))] == pytest.approx(
        [math.exp(0.5), 1], 1e-5
    )


def test_a_further_column_counts_some_target_words(small, tmp_path):
    listings = [Listing.by_weight([LexiconPair(["a"], [word], 0.5)]) for word in "zq"]
    first_word = small[2][0].split()[0]
    train(*small, extras=Extras(listings, WordCount(np.array([True]), 0)))
    rows = rows_of(tmp_path)
    for (_, target), (scores, *_) in rows.items():
        assert math.log(scores[6]) == pytest.approx(target.split().count(first_word), abs=1e-4)
    assert np.log([rows["a", word][0][4:6] for word in "zq"]) == pytest.approx(np.eye(2) / 2, 1e-4)


def test_pruning_drops_only_loose_pairs_seen_once_and_changes_no_score(tmp_path):
    sources, targets = ["a b c d"] + ["e f g h"] * 2, ["v w x y z"] * 3
    links = read_links(["0-1 1-2 2-3"] * 3)
    whole, pruned = (
        contents(train(tmp_path, sources, targets, links, prune=prune)) for prune in (False, True)
    )
    assert pruned.items() <= whole.items() and pruned.keys() == rows_of(tmp_path).keys()
    dropped = whole.keys() - pruned.keys()
    assert {source for source, _ in dropped} == {"a b c", "a b c d", "b c d"}
    assert [pair for pair in dropped if pair[0] == "a b c"] == [("a b c", "v w x y z")]


def test_tables_are_read_in_any_order_with_any_line_ends(write):
    phrases = write(
        "p",
        "\ufeffa ||| x ||| 0.5\r\nb c ||| y z ||| 1 ||| 1-0 0-1\r\n"
        "\r\na ||| w ||| 0.25 ||| 0-0 ||| 1\r\n",
    )
    reordering = write("r", "q ||| q ||| 1 1 1 1 1 1\na ||| w ||| .25 .25 .5 .5 0 .5\r\n")
    assert contents(read_tables(phrases, 1, reordering)) == {
        ("a", "x"): ([0.5] + [1] * 6, []),
        ("a", "w"): ([0.25, 0.25, 0.25, 0.5, 0.5, 0, 0.5], [(0, 0)]),
        ("b c", "y z"): ([1] * 7, [(1, 0), (0, 1)]),
    }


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

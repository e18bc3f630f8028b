import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.statistical import hmm
from aligner.statistical.counts import (
    MOST_WORDS,
    SOURCE_SHIFT,
    TARGET_SHIFT,
    UNIT,
    Counts,
    add_counts,
    counted_cell,
)
from aligner.statistical.index import PairIndex, count_bits_of
from aligner.statistical.passes import PairBatch, count_links, decode
from bitext.kernels.simd import BAND, REACH
from bitext.text.vocabulary import bounds_of, join_keys, split_keys

WORDS = hmm.OWN_JUMPS + 20
LENGTHS = [(1, 1), (40, 3), (2, 19), (14, 15), (30, 31), (5, 5), (46, 14)]


def random_side(random, lengths):
    def positive(*shape):
        return (random.random(shape) ** 3 + 1e-3).astype("f4")

    words = (WORDS - 1 - random.integers(0, 40, sum(lengths))).astype("i4")
    jumps = positive(hmm.JUMP_ROWS, hmm.JUMPS)
    parameters = hmm.Parameters(positive(WORDS), positive(WORDS) / 50, positive(WORDS) / 10, jumps)
    return hmm.Sentences(words, bounds_of(np.array(lengths))), parameters


def obvious_inference(here, states, there, emitted, weights, use_jumps, jump_counts):
    """Posteriors (states, emitted words) by textbook forward-backward on dense matrices."""
    size, length = weights.shape
    emission = (weights + emitted.floor[there]) * states.scale[here, None]
    null = emitted.null[there].astype(float)
    if not use_jumps:
        return emission / (emission.sum(0) + null * size)
    emission = np.pad(emission, ((1, 1), (0, 0)))
    rows = [0, *np.minimum(here, hmm.OWN_JUMPS) + 1]
    parts = np.zeros((size + 2, size + 2, hmm.JUMPS))
    for i, row in enumerate(rows):
        for k in range(1, size + 2):
            parts[i, k, BAND] = states.jumps[row, BAND] / (size + 1)
            if abs(k - i) <= REACH:
                parts[i, k, k - i + REACH] = states.jumps[row, k - i + REACH]
        parts[i] /= parts[i].sum()
    moves = parts.sum(2)
    start, end = np.eye(size + 2)[[0, -1]]
    steps = [moves * emission[:, j] + null[j] * np.eye(size + 2) for j in range(length)]
    before, after = [start], [moves @ end]
    for j in range(length):
        before.append(before[-1] @ steps[j])
        after.insert(0, steps[-1 - j] @ after[0])
    likelihood = start @ after[0]
    arrivals = [emission[:, j] * after[j + 1] for j in range(length)] + [end]
    flow = sum(np.outer(a, b) for a, b in zip(before, arrivals, strict=True)) / likelihood
    np.add.at(jump_counts, rows, (flow[:, :, None] * parts).sum(1)[:-1])
    posteriors = [before[j] @ moves * arrivals[j] / likelihood for j in range(length)]
    return np.array(posteriors).T[1:-1]


@pytest.mark.parametrize("use_jumps", [False, True], ids=["IBM 1", "HMM"])
def test_kernels_match_the_obvious_version(use_jumps):
    random = np.random.default_rng(0)
    (source, of_source), (target, of_target) = (
        random_side(random, lengths) for lengths in zip(*LENGTHS, strict=True)
    )
    weights = (random.random((WORDS, WORDS)) ** 4 * (random.random((WORDS, WORDS)) < 0.7)).astype(
        "f4"
    )
    index = PairIndex.of(join_keys(*weights.nonzero()), weights[weights > 0], WORDS)
    hint_bounds = np.array([0, 0, 1, 1, 1, 1, 1, 1])
    hints = hmm.Hints(hint_bounds, np.array([30], "i4"), np.array([2], "i4"), np.array([4], "f4"))
    batch, tables = PairBatch(source, target, hints), hmm.Tables(of_source, of_target, index)

    links, jumps = np.zeros((WORDS, WORDS)), np.zeros((2, hmm.JUMP_ROWS, hmm.JUMPS))
    likely = {}
    for n in range(len(LENGTHS)):
        e, f = (side.words[slice(*side.bounds[n : n + 2])] for side in (source, target))
        matrix = weights[np.ix_(e, f)].astype(float)
        if n == 1:
            matrix[30, 2] += 4
        forward = obvious_inference(e, of_source, f, of_target, matrix, use_jumps, jumps[0])
        reverse = obvious_inference(f, of_target, e, of_source, matrix.T, use_jumps, jumps[1]).T
        agreed = forward * reverse
        np.add.at(links, np.ix_(e, f), agreed * (agreed > 0.02 / agreed.size))
        for i, j in zip(*(forward + reverse > 0.02).nonzero(), strict=True):
            likely[n, i, j] = forward[i, j], reverse[i, j], weights[e[i], f[j]]

    counts = count_links(batch, np.arange(len(LENGTHS)), tables, use_jumps, softened=False)
    assert counts.pairs.tolist() == join_keys(*links.nonzero()).tolist()
    np.testing.assert_allclose(counts.links / UNIT, links[links > 0], rtol=2e-3, atol=1e-6)
    np.testing.assert_allclose(counts.jumps / UNIT, jumps, rtol=1e-4, atol=1e-5)
    if use_jumps:
        cells, *values = decode(batch, tables)
        assert list(zip(*cells, strict=True)) == list(likely)
        np.testing.assert_allclose(np.transpose(values), list(likely.values()), rtol=1e-4)


word = st.integers(0, 60)


def counts_in(index, sources, targets):
    bits = [count_bits_of(index, *pair) for pair in zip(sources, targets, strict=True)]
    return np.array(bits, np.uint32).view("f4")


@given(st.dictionaries(st.tuples(word, word), st.integers(1, 9), max_size=400))
def test_the_index_gives_each_pairs_count(table):
    keys = np.array([e << 32 | f for e, f in table], np.int64)
    index = PairIndex.of(keys, np.array(list(table.values()), "f4"), 61)
    sources, targets = np.indices((61, 61), "i4").reshape(2, -1)
    expected = [table.get(pair, 0) for pair in zip(sources, targets, strict=True)]
    assert counts_in(index, sources, targets).tolist() == expected


def test_an_index_of_full_rows_stays_small():
    keys = join_keys(*np.indices((200, 200)).reshape(2, -1))
    index = PairIndex.of(keys, np.arange(len(keys), dtype="f4"), 200)
    assert (counts_in(index, *split_keys(keys)) == np.arange(len(keys))).all()
    assert len(index.slots) < 3 * len(keys)


@given(st.lists(st.tuples(word, st.integers(1, 9))), st.integers(0, 20))
def test_counts_add_up_however_they_are_grouped(rows, cut):
    def counts(some):
        words, eighths = np.array(some, np.int64).reshape(-1, 2).T.copy()
        keys = (MOST_WORDS - 61 + words) << SOURCE_SHIFT | words << TARGET_SHIFT
        cells = map(counted_cell, keys, np.float32(eighths / 8))
        return Counts.of(np.fromiter(cells, np.int64), np.ones(1))

    total = add_counts(counts(rows[:cut]), counts(rows[cut:]))
    expected = {key: sum(n for other, n in rows if other == key) for key, _ in sorted(rows)}
    assert list(zip(split_keys(total.pairs)[1], total.links * 8 / UNIT, strict=True)) == list(
        expected.items()
    )


def test_large_counts_add_up_alike_on_many_threads():
    random = np.random.default_rng(0)
    keys = [np.unique(random.integers(0, 900_000, size)) for size in (500_000, 200_000)]
    left, right = (Counts(own, own % 7 + 1, np.ones(1)) for own in keys)
    alone, shared = add_counts(left, right), add_counts(left, right, threads=5)
    assert all(map(np.array_equal, alone, shared))
    assert np.array_equal(shared.pairs, np.union1d(*keys))

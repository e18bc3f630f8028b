import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.lanes import BAND, REACH
from aligner.statistical import hmm
from aligner.statistical.pairs import find, number_pairs, union
from bitext.vocabulary import bounds_of, split_keys

ROWS = 5
LENGTHS = [(1, 1), (40, 3), (2, 19), (14, 15), (30, 31), (5, 5)]


def random_side(random, lengths):
    def positive(*shape):
        return (random.random(shape) ** 3 + 1e-3).astype("f4")

    size = sum(lengths)
    rows = random.integers(1, ROWS, size).astype("i4")
    floor, null = positive(size) / 50, positive(size) / 10
    bounds = bounds_of(np.array(lengths))
    return hmm.Side(bounds, positive(size), rows, floor, null, positive(ROWS, hmm.JUMPS))


def obvious_inference(states, emitted, n, weights, use_jumps, jump_counts):
    """Posteriors (states, emitted words) by textbook forward-backward on dense matrices."""
    here, there = (slice(*side.bounds[n : n + 2]) for side in (states, emitted))
    size, length = weights.shape
    emission = (weights + emitted.floor[there]) * states.scale[here, None]
    null = emitted.null[there].astype(float)
    if not use_jumps:
        return emission / (emission.sum(0) + null * size)
    emission = np.pad(emission, ((1, 1), (0, 0)))
    rows = [0, *states.jump_row[here]]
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
    source, target = (random_side(random, lengths) for lengths in zip(*LENGTHS, strict=True))
    grids = [random.integers(0, 50, shape).astype("u2") for shape in LENGTHS]
    weights = (random.random(50) ** 4).astype("f4")
    hint_bounds = np.array([0, 0, 1, 1, 1, 1, 1])
    hints = hmm.Hints(hint_bounds, np.array([30], "i4"), np.array([2], "i4"), np.array([4], "f4"))
    cells = np.concatenate([grid.ravel() for grid in grids])
    problem = hmm.Problem(source, target, np.zeros(source.bounds[-1], "i4"), cells, weights, hints)

    expected_pairs, expected_jumps, expected = np.zeros(50), np.zeros((2, ROWS, hmm.JUMPS)), []
    for n, grid in enumerate(grids):
        matrix = weights[grid].astype(float)
        if n == 1:
            matrix[30, 2] += 4
        forward = obvious_inference(source, target, n, matrix, use_jumps, expected_jumps[0])
        reverse = obvious_inference(target, source, n, matrix.T, use_jumps, expected_jumps[1]).T
        np.add.at(expected_pairs, grid, forward * reverse)
        expected.append([forward.ravel(), reverse.ravel()])

    work = hmm.workspace(*np.array(LENGTHS).T)
    pairs, jumps = np.zeros(50, "f4"), np.zeros_like(expected_jumps)
    hmm.count_pairs(problem, use_jumps, work, pairs, *jumps)
    np.testing.assert_allclose(pairs, expected_pairs, rtol=1e-4)
    np.testing.assert_allclose(jumps, expected_jumps, rtol=1e-4)
    places, values = np.empty((3, len(cells)), "i4"), np.empty((3, len(cells)), "f4")
    hmm.list_posteriors(problem, use_jumps, work, np.empty((0, 0)), 0.0, places, values)
    np.testing.assert_allclose(values[:2], np.hstack(expected), rtol=1e-4, atol=1e-9)


sentence = st.lists(st.integers(0, 200), min_size=1, max_size=90)


@given(st.lists(st.tuples(sentence, sentence), min_size=1, max_size=4))
def test_every_cell_gets_the_id_of_its_pair(pairs):
    sides = [
        part
        for side in zip(*pairs, strict=True)
        for part in (np.concatenate(side).astype("i4"), bounds_of(np.array(list(map(len, side)))))
    ]
    keys, bases, offsets = number_pairs(*sides)
    grid = offsets + bases.repeat([len(target) for source, target in pairs for _ in source])
    expected = [(e, f) for source, target in pairs for e in source for f in target]
    table = list(zip(*(words.tolist() for words in split_keys(keys)), strict=True))
    assert table == sorted(set(expected))
    assert [table[cell] for cell in grid] == expected


@given(st.lists(st.sets(st.integers(0, 300)), max_size=8), st.sets(st.integers(0, 310)))
def test_tables_merge_and_are_searched(tables, asked):
    table = union(np.array(sorted(keys), np.int64) for keys in tables)
    known = sorted(set().union(*tables))
    assert table.tolist() == known
    expected = [known.index(key) if key in known else len(known) for key in sorted(asked)]
    assert find(table, np.array(sorted(asked), np.int64)).tolist() == expected

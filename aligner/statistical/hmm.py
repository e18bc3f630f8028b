"""Posteriors and counts of IBM 1 and the HMM (Vogel, Ney and Tillmann 1996), one shard at a time.

In one direction, the words of one side are the *states* and those of the other are *emitted*. State
0 stands for the sentence's start and state n + 1 for its end. A word may also come from NULL, which
keeps the position (Och and Ney 2003). A jump's probability depends on the word that it leaves (He
2007): one weight for each width up to `REACH`, and one spread evenly over the sentence. So a pass
costs a constant for each cell, however long the sentence is.

Matrices are flat, with one row for each emitted word, padded with zeros to whole `LANES`. Inner
loops use unsigned indices, which spare Numba's test for negative ones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.lanes import (
    BAND,
    LANES,
    REACH,
    aligned_zeros,
    band_accumulate,
    band_product,
    load,
    spread,
    store,
    total,
)
from bitext.compiled import kernel

JUMPS = BAND + 1
"""Columns of a jump table: widths -REACH to REACH, then the evenly spread weight."""

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Offsets = NDArray[np.uint16]


class Side(NamedTuple):
    """One side of a shard, with the parameters of each running word looked up."""

    bounds: NDArray[np.int64]
    scale: Floats  # As a state: turns a pair's weight into a probability.
    jump_row: Ints  # As a state: its row in `jumps`. Row 0 is the sentence's start.
    floor: Floats  # As an emitted word: the weight that it has with any state.
    null: Floats  # As an emitted word: its probability from NULL, times NULL's prior odds.
    jumps: Floats  # (rows, JUMPS)


class Hints(NamedTuple):
    """Extra weight for single cells; sentence n has those from `bounds[n]` to `bounds[n + 1]`."""

    bounds: NDArray[np.int64]
    source: Ints
    target: Ints
    weight: Floats


class Problem(NamedTuple):
    """`bases` and `offsets` give each cell's index into `weights`; see `pairs.Numbering`."""

    source: Side
    target: Side
    bases: Ints
    offsets: Offsets
    weights: Floats
    hints: Hints


class Workspace(NamedTuple):
    forward: Floats  # Rows are target words: first pair weights, then posteriors.
    reverse: Floats  # Rows are source words.
    emission: Floats
    mass: Floats
    rows: Floats  # Single rows, with a margin of zeros that shifted loads may read.
    leaving: Floats
    arriving: Floats
    used: Floats
    row_scales: Floats


def workspace(source_lengths: NDArray[np.int64], target_lengths: NDArray[np.int64]) -> Workspace:
    """Room for the largest of these sentence pairs."""
    source, target = source_lengths + 3 * LANES, target_lengths + 3 * LANES
    cells, longest = int((source * target).max()), int(max(source.max(), target.max()))
    sizes = [cells] * 4 + [3 * longest] + [JUMPS * longest] * 3 + [longest]
    return Workspace(*map(aligned_zeros, sizes))


@kernel
def _width(words: int) -> int:
    return (words + 2 + LANES - 1) // LANES * LANES


@kernel
def _clear(array: Floats, size: int) -> None:
    for k in range(0, size, LANES):
        store(array, k, spread(0))


@kernel
def _fill_jumps(states: Side, first: int, size: int, work: Workspace) -> None:
    """`leaving[d, i]` is P(i to i + d - REACH), and `arriving[d, k]` is P(k + d - REACH to k)."""
    leaving, arriving, jumps = work.leaving, work.arriving, states.jumps
    width = _width(size)
    _clear(leaving, JUMPS * width)
    _clear(arriving, JUMPS * width)
    for i in range(size + 1):
        row = states.jump_row[first + i - 1] if i else 0
        low = REACH + 1 - i if i <= REACH else 0
        high = REACH + size + 2 - i if size + 1 - i < REACH else BAND
        norm = jumps[row, BAND]
        for d in range(low, high):
            norm += jumps[row, np.uint64(d)]
        scale = np.float32(1) / norm
        for d in range(low, high):
            jump = jumps[row, np.uint64(d)] * scale
            leaving[np.uint64(d * width + i)] = jump
            arriving[np.uint64((BAND - 1 - d) * width + i + d - REACH)] = jump
        leaving[BAND * width + i] = jumps[row, BAND] * scale / np.float32(size + 1)


@kernel
def _infer(
    states: Side,
    emitted: Side,
    n: int,
    use_jumps: bool,
    matrix: Floats,
    work: Workspace,
    jump_counts: NDArray[np.float64],
) -> None:
    """Turn sentence n's pair weights into one direction's posteriors, in place.

    Expected jumps are added to `jump_counts`, unless it is empty.
    """
    first, first_emitted = states.bounds[n], emitted.bounds[n]
    size, length = states.bounds[n + 1] - first, emitted.bounds[n + 1] - first_emitted
    width = _width(size)
    emission, mass, rows, row_scales = work.emission, work.mass, work.rows, work.row_scales
    leaving, arriving, used = work.leaving, work.arriving, work.used
    null = emitted.null[first_emitted:]

    for i in range(width):
        rows[i] = states.scale[first + i - 1] if 1 <= i <= size else 0
    for j in range(length):
        floor = spread(emitted.floor[first_emitted + j])
        for k in range(0, width, LANES):
            cell = j * width + k
            store(emission, cell, (load(matrix, cell) + floor) * load(rows, k))

    if not use_jumps:
        for j in range(length):
            summed = spread(0)
            for k in range(0, width, LANES):
                summed = summed + load(emission, j * width + k)
            scale = spread(np.float32(1) / (total(summed) + null[j] * np.float32(size)))
            for k in range(0, width, LANES):
                store(matrix, j * width + k, load(emission, j * width + k) * scale)
        return

    _fill_jumps(states, first, size, work)
    far = BAND * width

    # Forward. Row j of `mass` is P(position before word j), up to the factor `row_scales[j]`.
    stride = width + LANES
    _clear(mass, (length + 1) * stride + LANES)
    mass[LANES] = row_scales[0] = 1
    far_mass = leaving[far]
    for j in range(length):
        before = LANES + j * stride
        scale, stay = spread(row_scales[j]), spread(null[j])
        summed, far_summed = spread(0), spread(0)
        for k in range(0, width, LANES):
            reached = band_product(arriving, k, width, mass, before + k) + spread(far_mass)
            linked = reached * (load(emission, j * width + k) * scale)
            after = linked + load(mass, before + k) * (stay * scale)
            store(matrix, j * width + k, linked)
            store(mass, before + stride + k, after)
            summed = summed + after
            far_summed = far_summed + after * load(leaving, far + k)
        row_scales[j + 1] = np.float32(1) / total(summed)
        far_mass = total(far_summed)

    # Backward, from the jump to the sentence's end. `rest` is P(what follows, given the position),
    # scaled so that its product with a row of `mass` sums to one.
    rest, onward = 0, width + LANES
    _clear(rows, 2 * stride)
    _clear(used, JUMPS * width)
    end = size + 1
    ending = far_mass
    for d in range(BAND):
        ending += arriving[d * width + end] * mass[LANES + length * stride + end + d - REACH]
    rows[onward + end] = onward_sum = np.float32(1) / ending
    stay = spread(0)
    counting = len(jump_counts) > 0
    for j in range(length, -1, -1):
        if counting:
            for k in range(0, width, LANES):
                here = load(mass, LANES + j * stride + k)
                band_accumulate(used, k, width, rows, onward + k, here)
                store(used, far + k, load(used, far + k) + here * spread(onward_sum))
        if j == 0:
            break
        for k in range(0, width, LANES):
            elsewhere = load(leaving, far + k) * spread(onward_sum) + load(rows, rest + k) * stay
            store(rows, rest + k, band_product(leaving, k, width, rows, onward + k) + elsewhere)
        scale, summed = spread(row_scales[j - 1]), spread(0)
        for k in range(0, width, LANES):
            cell = (j - 1) * width + k
            store(matrix, cell, load(matrix, cell) * load(rows, rest + k))
            next_step = load(emission, cell) * scale * load(rows, rest + k)
            store(rows, onward + k, next_step)
            summed = summed + next_step
        onward_sum, stay = total(summed), spread(null[j - 1]) * scale

    if counting:
        for i in range(size + 1):
            row = states.jump_row[first + i - 1] if i else 0
            for d in range(JUMPS):
                at = np.uint64(d * width + i)
                jump_counts[row, d] += used[at] * leaving[at]


@kernel
def _infer_both(
    problem: Problem,
    n: int,
    cells: Offsets,
    use_jumps: bool,
    work: Workspace,
    source_jumps: NDArray[np.float64],
    target_jumps: NDArray[np.float64],
) -> tuple[int, int]:
    """Leave sentence n's posteriors in `work`, and return its two lengths."""
    source, target, bases, _, weights, hints = problem
    sources = source.bounds[n + 1] - source.bounds[n]
    targets = target.bounds[n + 1] - target.bounds[n]
    forward, reverse = work.forward, work.reverse
    source_width, target_width = _width(sources), _width(targets)
    _clear(forward, targets * source_width)
    _clear(reverse, sources * target_width)
    for i in range(sources):
        base = np.uint64(bases[source.bounds[n] + i])
        for j in range(targets):
            weight = weights[base + cells[np.uint64(i * targets + j)]]
            forward[np.uint64(j * source_width + i + 1)] = weight
            reverse[np.uint64(i * target_width + j + 1)] = weight
    for hint in range(hints.bounds[n], hints.bounds[n + 1]):
        i, j = hints.source[hint], hints.target[hint]
        forward[j * source_width + i + 1] += hints.weight[hint]
        reverse[i * target_width + j + 1] += hints.weight[hint]
    _infer(source, target, n, use_jumps, forward, work, source_jumps)
    _infer(target, source, n, use_jumps, reverse, work, target_jumps)
    return sources, targets


@kernel
def count_pairs(
    problem: Problem,
    use_jumps: bool,
    work: Workspace,
    pair_counts: Floats,
    source_jumps: NDArray[np.float64],
    target_jumps: NDArray[np.float64],
) -> None:
    """Agreement (Liang, Taskar and Klein 2006): a cell counts the product of its two posteriors."""
    forward, reverse, cells = work.forward, work.reverse, problem.offsets
    for n in range(len(problem.source.bounds) - 1):
        sources, targets = _infer_both(
            problem, n, cells, use_jumps, work, source_jumps, target_jumps
        )
        source_width, target_width = _width(sources), _width(targets)
        for i in range(sources):
            base = np.uint64(problem.bases[problem.source.bounds[n] + i])
            for j in range(targets):
                pair_counts[base + cells[np.uint64(i * targets + j)]] += (
                    forward[np.uint64(j * source_width + i + 1)]
                    * reverse[np.uint64(i * target_width + j + 1)]
                )
        cells = cells[sources * targets :]


@kernel
def list_posteriors(
    problem: Problem,
    use_jumps: bool,
    work: Workspace,
    no_counts: NDArray[np.float64],
    least: float,
    places: Ints,
    values: Floats,
) -> int:
    """List the cells whose two posteriors sum to `least` or more, and return their number.

    A column of `places` is (sentence, i, j); one of `values` is (forward, reverse, pair weight).
    """
    forward, reverse, cells = work.forward, work.reverse, problem.offsets
    found = 0
    for n in range(len(problem.source.bounds) - 1):
        sources, targets = _infer_both(problem, n, cells, use_jumps, work, no_counts, no_counts)
        source_width, target_width = _width(sources), _width(targets)
        for i in range(sources):
            for j in range(targets):
                one_way = forward[np.uint64(j * source_width + i + 1)]
                other_way = reverse[np.uint64(i * target_width + j + 1)]
                if one_way + other_way >= least:
                    places[0, found], places[1, found], places[2, found] = n, i, j
                    values[0, found], values[1, found] = one_way, other_way
                    base = problem.bases[problem.source.bounds[n] + i]
                    values[2, found] = problem.weights[base + cells[i * targets + j]]
                    found += 1
        cells = cells[sources * targets :]
    return found

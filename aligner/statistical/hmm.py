"""Posteriors of IBM 1 and the HMM (Vogel, Ney and Tillmann 1996), in both directions at once.

In one direction, the words of one side are the *states* and those of the other are *emitted*. State
0 stands for the sentence's start and state n + 1 for its end. A word may also come from NULL, which
keeps the position (Och and Ney 2003). A jump's probability depends on the word that it leaves (He
2007): one weight for each width up to `REACH`, and one spread evenly over the sentence. So a pass
costs a constant for each cell, however long the sentence is.

Matrices are flat. Word n has row or column n + 1, and both are padded with zeros to whole `LANES`,
so that squares of lanes can be transposed. Inner loops use unsigned indices, which spare Numba's
test for negative ones.
"""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.statistical.counts import SOURCE_SHIFT, TARGET_SHIFT, UNIT, counted_cell
from aligner.statistical.index import SENTENCE_COLUMNS, Bits, PairIndex, count_bits_of, fill_matrix
from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.intrinsics import prefetch, trailing_zeros
from bitext.kernels.simd import (
    BAND,
    LANES,
    REACH,
    above,
    aligned_zeros,
    band_accumulate,
    band_product,
    load,
    spread,
    store,
    total,
    turn_square,
)

JUMPS = BAND + 1
"""Columns of a jump table: widths -REACH to REACH, then the evenly spread weight."""

OWN_JUMPS = 300
"""How many of the commonest words have jump probabilities of their own."""
JUMP_ROWS = OWN_JUMPS + 2
"""The sentence's start, those words, and all other words."""

PLACE_BITS = 16
_PLACE = (1 << PLACE_BITS) - 1

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

# Which columns of a jump table stay inside the sentence, with 0 to REACH positions on either side.
_WIDTHS = np.append(np.arange(-REACH, REACH + 1), 0)
_FITS_BEHIND = np.float32(-np.arange(REACH + 1)[:, None] <= _WIDTHS)
_FITS_AHEAD = np.float32(np.arange(REACH + 1)[:, None] >= _WIDTHS)
_FROM_START = np.float32(np.append(_WIDTHS[:-1] > 0, True))


class Sentences(NamedTuple):
    """Sentence n is the word ids `words[bounds[n]:bounds[n + 1]]`."""

    words: Ints
    bounds: Longs


class Hints(NamedTuple):
    """Extra weight for single cells; sentence n has those from `bounds[n]` to `bounds[n + 1]`."""

    bounds: Longs
    source: Ints
    target: Ints
    weight: Floats


class Parameters(NamedTuple):
    """One language's parameters by word id. P(f | e) is (pair count + floor[f]) * scale[e]."""

    scale: Floats
    floor: Floats
    null: Floats  # The word's probability from NULL, times NULL's prior odds.
    jumps: Floats  # (JUMP_ROWS, JUMPS)


class Tables(NamedTuple):
    """All that a pass needs of a model."""

    source: Parameters
    target: Parameters
    pairs: PairIndex


class Query(NamedTuple):
    """What a pass lists: the cells to count in training, or else the cells that may be links.

    A cell is listed if its two posteriors sum to more than `least_sum`, or if their product is more
    than `least_product` over the number of cells in its sentence pair.
    """

    use_jumps: bool
    counts: bool
    softened: bool  # See `passes.count_links`.
    least_sum: float
    least_product: float


class PassBuffers(NamedTuple):
    forward: Floats  # Rows are target words: first pair counts, then posteriors.
    reverse: Floats  # Rows are source words.
    emission: Floats
    mass: Floats
    rows: Floats  # Single rows, with a margin of zeros that shifted loads may read.
    by_state: Floats  # A row of jumps for each state.
    leaving: Floats
    arriving: Floats
    used: Floats
    row_scales: Floats
    words: Longs  # A table for each sentence.


@kernel
def measure(sources: Sentences, targets: Sentences, chosen: Longs) -> tuple[int, int, int]:
    """Return the cells of all `chosen` pairs, and the padded cells and words of the largest."""
    in_all = cells = longest = 0
    for n in chosen:
        source = sources.bounds[n + 1] - sources.bounds[n]
        target = targets.bounds[n + 1] - targets.bounds[n]
        in_all += source * target
        cells = max(cells, (source + 3 * LANES) * (target + 3 * LANES))
        longest = max(longest, max(source, target) + 3 * LANES)
    return in_all, cells, longest


def workspace(cells: int, longest: int) -> PassBuffers:
    """Make room for a sentence pair of the sizes that `measure` gives."""
    sizes = [cells] * 4 + [3 * longest] + [JUMPS * longest] * 4 + [longest]
    edges = list(accumulate((-(-size // LANES) * LANES for size in sizes), initial=0))
    floats, words = aligned_zeros(edges[-1]), np.empty((2, longest, SENTENCE_COLUMNS), np.int64)
    return PassBuffers(*(floats[first:end] for first, end in pairwise(edges)), words)  # type: ignore[call-arg, arg-type]


@lean_kernel
def _width(words: int) -> int:
    return (words + 2 + LANES - 1) // LANES * LANES


@lean_kernel
def _clear(array: Floats, size: int) -> None:
    for k in range(0, size, LANES):
        store(array, k, spread(0))


@lean_kernel
def _jump_row(states: Ints, i: int) -> int:
    return min(states[i - 1], OWN_JUMPS) + 1 if i else 0


@lean_kernel
def _fetch(words: Ints, parameters: Parameters) -> None:
    for word in words:
        prefetch(parameters.scale, word)
        prefetch(parameters.floor, word)
        prefetch(parameters.null, word)


@kernel
def _transpose(matrix: Floats, height: int, width: int, into: Floats) -> None:
    for i in range(0, height, LANES):
        for k in range(0, width, LANES):
            turn_square(matrix, i * width + k, width, into, k * height + i, height)


@lean_kernel
def _fill_jumps(states: Ints, jumps: Floats, work: PassBuffers) -> None:
    """`leaving[d, i]` is P(i to i + d - REACH), and `arriving[d, k]` is P(k + d - REACH to k)."""
    by_state, leaving, arriving = work.by_state, work.leaving, work.arriving
    size, width = len(states), _width(len(states))
    for i in range(size + 1):
        behind = load(_FITS_BEHIND, min(i - 1, REACH) * JUMPS) if i else load(_FROM_START, 0)
        ahead = load(_FITS_AHEAD, min(size + 1 - i, REACH) * JUMPS)
        row = load(jumps, _jump_row(states, i) * JUMPS) * behind * ahead
        store(by_state, i * JUMPS, row * spread(np.float32(1) / total(row)))
    for i in range(size + 1, width):
        store(by_state, i * JUMPS, spread(0))
    _transpose(by_state, width, JUMPS, leaving)
    for k in range(0, width, LANES):
        far = BAND * width + k
        store(leaving, far, load(leaving, far) * spread(np.float32(1) / np.float32(size + 1)))
        # What a shifted load takes from the next row only ever meets the zeros of a margin.
        for d in range(BAND):
            store(arriving, (BAND - 1 - d) * width + k, load(leaving, d * width + k + REACH - d))


@lean_kernel
def _count_jumps(states: Ints, work: PassBuffers, counts: Longs) -> None:
    by_state, used, width = work.by_state, work.used, _width(len(states))
    for k in range(0, JUMPS * width, LANES):
        store(used, k, load(used, k) * load(work.leaving, k) * spread(UNIT))
    _transpose(used, JUMPS, width, by_state)
    for i in range(len(states) + 1):
        row = _jump_row(states, i) * JUMPS
        for d in range(JUMPS):
            counts[np.uint64(row + d)] += int(by_state[np.uint64(i * JUMPS + d)])


@kernel
def _infer(
    states: Ints,
    of_states: Parameters,
    emitted: Ints,
    of_emitted: Parameters,
    query: Query,
    matrix: Floats,
    work: PassBuffers,
    jump_counts: Longs,
) -> None:
    """Turn a sentence pair's counts into one direction's posteriors, in place."""
    size, length, width = len(states), len(emitted), _width(len(states))
    emission, mass, rows, row_scales = work.emission, work.mass, work.rows, work.row_scales
    leaving, arriving, used, null = work.leaving, work.arriving, work.used, of_emitted.null
    matrix = matrix[width:]

    _clear(rows, width)
    for i in range(size):
        rows[i + 1] = of_states.scale[np.uint32(states[i])]
    for j in range(length):
        floor = spread(of_emitted.floor[np.uint32(emitted[j])])
        for k in range(0, width, LANES):
            cell = j * width + k
            store(emission, cell, (load(matrix, cell) + floor) * load(rows, k))

    if not query.use_jumps:
        for j in range(length):
            summed = spread(0)
            for k in range(0, width, LANES):
                summed = summed + load(emission, j * width + k)
            scale = spread(np.float32(1) / (total(summed) + null[emitted[j]] * np.float32(size)))
            for k in range(0, width, LANES):
                store(matrix, j * width + k, load(emission, j * width + k) * scale)
        return

    _fill_jumps(states, of_states.jumps, work)
    far = BAND * width

    # Forward. Row j of `mass` is P(position before word j), up to the factor `row_scales[j]`.
    stride = width + LANES
    _clear(mass, (length + 1) * stride + LANES)
    mass[LANES] = row_scales[0] = 1
    far_mass = leaving[far]
    for j in range(length):
        before = LANES + j * stride
        scale, stay = spread(row_scales[j]), spread(null[emitted[j]])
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
    for j in range(length, -1, -1):
        if query.counts:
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
        onward_sum, stay = total(summed), spread(null[emitted[j - 1]]) * scale

    if query.counts:
        _count_jumps(states, work, jump_counts)


@kernel
def list_posteriors(
    sources: Sentences,
    targets: Sentences,
    hints: Hints,
    chosen: Longs,
    tables: Tables,
    query: Query,
    work: PassBuffers,
    jump_counts: Longs,
    keys: Longs,
    values: Floats,
) -> int:
    """List the likely cells of the `chosen` sentence pairs, and return their number.

    If the query `counts`, each key is a `counted_cell`, and expected jumps are added to the two
    flat rows of `jump_counts`. Otherwise a key is `(sentence << PLACE_BITS | i) << PLACE_BITS | j`,
    and a column of `values` is (forward, reverse).
    """
    forward, reverse, turned = work.forward, work.reverse, work.emission
    found = 0
    for n in chosen:
        source = sources.words[sources.bounds[n] : sources.bounds[n + 1]]
        target = targets.words[targets.bounds[n] : targets.bounds[n + 1]]
        height, width = _width(len(source)), _width(len(target))
        _fetch(source, tables.source)
        _fetch(target, tables.target)
        _clear(reverse, height * width)
        fill_matrix(source, target, tables.pairs, reverse, width, work.words, work.row_scales)
        for hint in range(hints.bounds[n], hints.bounds[n + 1]):
            reverse[(hints.source[hint] + 1) * width + hints.target[hint] + 1] += hints.weight[hint]
        _transpose(reverse, height, width, forward)
        _infer(source, tables.source, target, tables.target, query, forward, work, jump_counts[0])
        _infer(target, tables.target, source, tables.source, query, reverse, work, jump_counts[1])
        _transpose(forward, width, height, turned)
        least_sum = spread(query.least_sum)
        least_product = spread(query.least_product / (len(source) * len(target)))
        columns = work.words[0, :, 0]
        for j in range(len(target)):
            columns[j + 1] = np.int64(target[j]) << TARGET_SHIFT if query.counts else j
        for i in range(len(source)):
            row = (i + 1) * width
            key = (n << PLACE_BITS | i) << PLACE_BITS
            key = np.int64(source[i]) << SOURCE_SHIFT if query.counts else key
            for k in range(row, row + width, LANES):
                one, other = load(turned, k), load(reverse, k)
                likely = above(one + other, least_sum) | above(one * other, least_product)
                while likely:
                    cell, at = np.uint64(k + trailing_zeros(likely)), np.uint64(found)
                    keys[at] = key | columns[cell - np.uint64(row)]
                    if query.counts:
                        agreed = turned[cell] * reverse[cell]
                        # Square roots, unlike powers, give the same bits on every machine.
                        agreed = np.sqrt(agreed * np.sqrt(agreed)) if query.softened else agreed
                        keys[at] = counted_cell(keys[at], agreed)
                    else:
                        values[0, at], values[1, at] = turned[cell], reverse[cell]
                    likely, found = likely & likely - 1, found + 1
    return found


@kernel
def list_cells(
    keys: Longs, sources: Sentences, targets: Sentences, pairs: PairIndex, cells: Ints, bits: Bits
) -> None:
    """Unpack keys into rows of sentence, i and j, and look up the count of each cell's words."""
    for k, key in enumerate(keys):
        n, i, j = key >> 2 * PLACE_BITS, key >> PLACE_BITS & _PLACE, key & _PLACE
        cells[0, k], cells[1, k], cells[2, k] = n, i, j
        source, target = sources.words[sources.bounds[n] + i], targets.words[targets.bounds[n] + j]
        bits[k] = count_bits_of(pairs, source, target)

"""The count of any pair of words, found in two loads and with no branch.

A word's *node* is twice its id, plus one on the target side, so rarer words have higher nodes. A
pair lies in the row of its higher node. The few cache lines of a rare word's row then serve its
whole sentence, however large the model is. Each row is a cuckoo table (Pagh and Rodler 2004) whose
slots hold `the lower node << 32 | the bits of the float32 count`.
"""

from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.intrinsics import pick, prefetch
from bitext.kernels.simd import LANES, count_above, load, spread, store
from bitext.kernels.wrapping import wrapping_multiply
from bitext.runtime.workers import for_each, map_shards

Bits = NDArray[np.uint32]  # Of float32 counts. Choosing between floats would take a branch.
Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

_EMPTY = 1 << 62
_LOW = 0xFFFFFFFF
_TWO_HASHES = 0x1E3779B96A09E667  # Each half of a product with it is one hash.
_MOST_EVICTIONS = 60
_PAIRS_AT_A_TIME = 100_000
_SLOTS_IN_A_LINE, _LINES_AHEAD = 8, 4  # Of the processor's cache.

# Columns of a sentence's table. Its rows are first by rank, then by distinct word.
_NODE, _ROW, _OFFSET, _TAG, _HASH, _OTHER_HASH, _FIRST_PLACE = range(7)
SENTENCE_COLUMNS = 7


class PairIndex(NamedTuple):
    rows: Longs  # By node: `first slot << 32 | slots`.
    slots: Longs

    @classmethod
    def of(cls, pairs: Longs, counts: Floats, words: int, threads: int | None = 1) -> "PairIndex":
        """`pairs` are distinct keys, `source id << 32 | target id`, with ids below `words`."""
        bounds, entries = np.zeros(2 * words + 2, np.int64), np.empty(len(pairs), np.int64)
        _group_by_row(pairs, counts.view(np.uint32), bounds, entries)
        rows = np.empty(2 * words, np.int64)

        def fill(nodes: tuple[int, int]) -> Longs:
            own, edges = rows[nodes[0] : nodes[1]], bounds[nodes[0] : nodes[1] + 1]
            slots = np.empty(3 * (edges[-1] - edges[0]) + 2 * len(own), np.int64)
            while (used := _fill_rows(edges, entries, own, slots)) < 0:
                slots = np.empty(2 * len(slots), np.int64)
            return slots[:used]

        cuts = bounds[:-2].searchsorted(np.arange(0, len(pairs) + 1, _PAIRS_AT_A_TIME)).tolist()
        spans = list(pairwise([*cuts, len(rows)]))
        filled = list(map_shards(fill, spans, threads))
        starts = list(accumulate(map(len, filled), initial=0))
        joined = np.empty(starts[-1], np.int64)

        def move(piece: int) -> None:
            rows[slice(*spans[piece])] += starts[piece] << 32
            joined[starts[piece] : starts[piece + 1]] = filled[piece]

        for_each(move, range(len(filled)), threads)
        return cls(rows, joined)


@kernel
def fill_matrix(
    source: Ints,
    target: Ints,
    index: PairIndex,
    matrix: Floats,
    width: int,
    tables: Longs,
    spare: Floats,
) -> None:
    """Write the count of source word i and target word j to `matrix[(i + 1) * width + j + 1]`.

    Half of all cells repeat another, so only distinct words are looked up. In the order of their
    nodes, all of a word's pairs with the words before it lie in its own row. `tables` and `spare`
    are buffers, as long as a sentence with `LANES` to spare. The matrix starts as zeros.
    """
    left, right = tables[0], tables[1]
    lefts = _list_distinct(source, np.int64(0), width, index, left, spare)
    rights = _list_distinct(target, np.int64(1), np.int64(1), index, right, spare)
    _fill_from_rows(left, lefts, right, rights, index.slots, matrix.view(np.uint32))
    _fill_from_rows(right, rights, left, lefts, index.slots, matrix.view(np.uint32))
    for j in range(len(target)):
        column = right[j, _FIRST_PLACE]
        for word in range(lefts if column != j else 0):
            row = left[word, _OFFSET] + 1
            matrix[np.uint64(row + j)] = matrix[np.uint64(row + column)]
    for i in range(len(source)):
        first = left[i, _FIRST_PLACE]
        for k in range(0, width if first != i else 0, LANES):
            store(matrix, (i + 1) * width + k, load(matrix, (first + 1) * width + k))


@lean_kernel
def _list_distinct(
    words: Ints, side: np.int64, stride: Any, index: PairIndex, table: Longs, ids: Floats
) -> int:
    """List a sentence's distinct words in order, and return their number."""
    size = len(words)
    store(ids, size, spread(np.inf))
    for i in range(size):
        ids[i], table[i, _ROW] = words[i], -1
        prefetch(index.rows, 2 * words[i] + side)
    for i in range(size - 1, -1, -1):  # A word's rank is the number of those below it.
        rank = 0
        for k in range(0, size, LANES):
            rank += count_above(spread(ids[i]), load(ids, k))
        table[i, _FIRST_PLACE], table[np.uint64(rank), _ROW] = rank, i
    for i in range(size):
        table[i, _FIRST_PLACE] = table[np.uint64(table[i, _FIRST_PLACE]), _ROW]
    found = 0
    for rank in range(size):
        place = table[np.uint64(found), _OFFSET] = table[rank, _ROW]
        found += place >= 0
    for word in range(found):
        place = table[word, _OFFSET]
        node = table[word, _NODE] = 2 * words[np.uint64(place)] + side
        row = table[word, _ROW] = index.rows[np.uint64(node)]
        table[word, _OFFSET], table[word, _TAG] = (place + 1) * stride, node << 32
        table[word, _HASH], table[word, _OTHER_HASH] = _hashes(node)
        for line in range(_LINES_AHEAD):
            prefetch(index.slots, (row >> 32) + min(line * _SLOTS_IN_A_LINE, row & _LOW))
    return found


@lean_kernel
def _fill_from_rows(
    own: Longs, owns: int, other: Longs, others: int, slots: Longs, bits: Bits
) -> None:
    lower = 0
    for word in range(owns):
        while lower < others and other[np.uint64(lower), _NODE] < own[word, _NODE]:
            lower += 1
        row, offset = own[word, _ROW], own[word, _OFFSET]
        for k in range(lower):
            places = _slots_of((other[k, _HASH], other[k, _OTHER_HASH]), row)
            bits[np.uint64(offset + other[k, _OFFSET])] = _count_bits(slots, places, other[k, _TAG])


@lean_kernel
def _hashes(node: int) -> tuple[int, int]:
    both = wrapping_multiply(node + 1, _TWO_HASHES)
    return both >> 32 & _LOW, both & _LOW


@lean_kernel
def _slots_of(hashes: tuple[int, int], row: int) -> tuple[np.uint64, np.uint64]:
    first, size = row >> 32, row & _LOW
    return np.uint64(first + (hashes[0] * size >> 32)), np.uint64(first + (hashes[1] * size >> 32))


@lean_kernel
def _count_bits(slots: Longs, places: tuple[np.uint64, np.uint64], tag: int) -> int:
    """Less its tag, a slot that matches has only the bits of its count."""
    here, there = slots[places[0]] ^ tag, slots[places[1]] ^ tag
    least = pick(here < there, here, there)
    return pick(least <= _LOW, least, 0)


@lean_kernel
def count_bits_of(index: PairIndex, source: int, target: int) -> int:
    """The bits of the count of two words, which are zero if the pair is not listed."""
    lower, row = min(2 * source, 2 * target + 1), index.rows[max(2 * source, 2 * target + 1)]
    return _count_bits(index.slots, _slots_of(_hashes(lower), row), lower << 32)


@kernel
def _group_by_row(pairs: Longs, bits: Bits, bounds: Longs, entries: Longs) -> None:
    for pair in pairs:
        bounds[max(2 * (pair >> 32), 2 * (pair & _LOW) + 1) + 2] += 1
    for node in range(1, len(bounds)):
        bounds[node] += bounds[node - 1]
    for k in range(len(pairs)):
        source, target = 2 * (pairs[k] >> 32), 2 * (pairs[k] & _LOW) + 1
        entries[bounds[max(source, target) + 1]] = min(source, target) << 32 | bits[k]
        bounds[max(source, target) + 1] += 1


@kernel
def _fill_rows(bounds: Longs, entries: Longs, rows: Longs, slots: Longs) -> int:
    """Return the slots used, or -1 if there are too few. A row grows until its entries fit."""
    used = 0
    for node in range(len(rows)):
        size, placed = (bounds[node + 1] - bounds[node]) * 9 // 4 + 1, -1
        while placed < bounds[node + 1]:
            size += size // 4 + 1 if placed >= 0 else 0
            if used + size > len(slots):
                return -1
            rows[node], placed = used << 32 | size, bounds[node]
            for slot in range(used, used + size):
                slots[slot] = _EMPTY
            while placed < bounds[node + 1] and _insert(slots, rows[node], entries[placed]):
                placed += 1
        used += size
    return used


@lean_kernel
def _insert(slots: Longs, row: int, entry: int) -> bool:
    left = np.uint64(len(slots))
    for _ in range(_MOST_EVICTIONS):
        first, second = _slots_of(_hashes(entry >> 32), row)
        left = second if first == left or slots[second] == _EMPTY else first
        entry, slots[left] = slots[left], entry
        if entry == _EMPTY:
            return True
    return False

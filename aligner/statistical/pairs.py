"""Numbering the word pairs that occur together, so that EM needs no hashing.

A pair's key is `source word << 32 | target word`. A table of pairs is a sorted array of keys, and a
pair's id is its index there.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from bitext.compiled import kernel
from bitext.vocabulary import bounds_of, join_keys, lengths_of

Keys = NDArray[np.int64]


class Numbering(NamedTuple):
    """Some sentences' table of pairs, and the id of the pair in each of their cells.

    `offsets` holds, sentence after sentence, a (source length, target length) matrix. A cell's id
    is its offset plus the base of its source word. That halves the grid, the largest thing in EM.
    """

    keys: Keys
    bases: NDArray[np.int32]
    offsets: NDArray[np.uint16]


def number_pairs(
    source: NDArray[np.int32],
    source_bounds: NDArray[np.int64],
    target: NDArray[np.int32],
    target_bounds: NDArray[np.int64],
) -> Numbering:
    """The target side may have at most 65,536 distinct words."""
    source_lengths = lengths_of(source_bounds)
    sentence = np.repeat(np.arange(len(source_lengths)), source_lengths)
    row_bounds = bounds_of(lengths_of(target_bounds)[sentence])
    # Sorting word and position as one number is much faster than a stable argsort.
    by_word = np.sort(join_keys(source, np.arange(len(source))))
    target_words, target_ranks = np.unique(target, return_inverse=True)
    keys = np.empty(row_bounds[-1], np.int64)
    bases, offsets = np.empty(len(source), np.int32), np.empty(row_bounds[-1], np.uint16)
    used = _number_rows(
        by_word,
        row_bounds,
        target_bounds[sentence],
        target_ranks.astype(np.uint32),
        target_words,
        np.zeros(len(target_words) // 64 + 1, np.int64),
        np.empty(len(target_words), np.uint16),
        Numbering(keys, bases, offsets),
    )
    return Numbering(keys[:used], bases, offsets)


def union(tables: Iterable[Keys]) -> Keys:
    """All keys of the tables. Like sizes merge first, so a key is copied few times."""
    stack: list[Keys] = []
    for table in tables:
        while stack and len(stack[-1]) < 2 * len(table):
            table = _merged(stack.pop(), table)
        stack.append(table)
    table = np.empty(0, np.int64)
    while stack:
        table = _merged(stack.pop(), table)
    return table


def find(table: Keys, keys: Keys) -> NDArray[np.int32]:
    """The id of each of the sorted `keys` in `table`, or `len(table)` where it is absent."""
    ids = np.empty(len(keys), np.int32)
    _find(table, keys, ids)
    return ids


def find_any(table: Keys, keys: Keys) -> NDArray[np.intp]:
    """As `find`, for keys in any order."""
    ids = table.searchsorted(keys)
    if len(table):
        ids[table.take(ids, mode="clip") != keys] = len(table)
    return ids


def _merged(left: Keys, right: Keys) -> Keys:
    if not len(left) or not len(right):
        return left if len(left) else right
    merged = np.empty(len(left) + len(right), np.int64)
    return merged[: _merge(left, right, merged)]


@kernel
def _number_rows(
    by_word: Keys,
    row_bounds: NDArray[np.int64],
    row_targets: NDArray[np.int64],
    target_ranks: NDArray[np.uint32],
    target_words: NDArray[np.int32],
    seen: NDArray[np.int64],
    offset_of_rank: NDArray[np.uint16],
    numbering: Numbering,
) -> int:
    """For one source word at a time: mark its partners in a bit set, number them, fill its rows."""
    keys, bases, offsets = numbering
    used = first = 0
    while first < len(by_word):
        word = by_word[first] >> 32
        end, base = first, used
        while end < len(by_word) and by_word[end] >> 32 == word:
            row = by_word[end] & 0xFFFFFFFF
            ranks = target_ranks[row_targets[row] :]
            for j in range(row_bounds[row + 1] - row_bounds[row]):
                seen[ranks[j] >> 6] |= 1 << (ranks[j] & 63)
            end += 1
        for block in range(len(seen)):
            bits = seen[block]
            while bits:
                rank = block * 64 + trailing_zeros(bits)
                bits &= bits - 1
                offset_of_rank[rank] = used - base
                keys[used] = word << 32 | target_words[rank]
                used += 1
            seen[block] = 0
        for occurrence in range(first, end):
            row = by_word[occurrence] & 0xFFFFFFFF
            ranks = target_ranks[row_targets[row] :]
            bases[row], cells = base, offsets[row_bounds[row] :]
            for j in range(row_bounds[row + 1] - row_bounds[row]):
                cells[j] = offset_of_rank[ranks[j]]
        first = end
    return used


@kernel
def _merge(left: Keys, right: Keys, merged: Keys) -> int:
    i = j = used = 0
    while i < len(left) and j < len(right):
        a, b = left[i], right[j]
        merged[used] = a if a < b else b
        i += int(a <= b)  # No branch to mispredict.
        j += int(b <= a)
        used += 1
    rest = left[i:] if i < len(left) else right[j:]
    for k in range(len(rest)):
        merged[used + k] = rest[k]
    return used + len(rest)


@kernel
def _find(table: Keys, keys: Keys, ids: NDArray[np.int32]) -> None:
    size = len(table)
    at = 0
    for k in range(len(keys)):
        key = keys[k]
        step = 8
        while at + step <= size and table[at + step - 1] < key:
            at += step
            step *= 2
        while step > 1:
            step //= 2
            if at + step <= size:
                at += step * int(table[at + step - 1] < key)
        ids[k] = at if at < size and table[at] == key else size

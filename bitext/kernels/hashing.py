"""64-bit keys that stand for phrases and search states, and a table to look them up in.

Two different things share a key about once in 2**64 comparisons; KenLM and Moses accept the same.
"""

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import lean_kernel
from bitext.kernels.intrinsics import prefetch

Keys = NDArray[np.int64]
SLOT = np.dtype([("key", np.int64), ("stamp", np.int32), ("value", np.int32)])
Slots = NDArray[np.void]
_AHEAD = 16


@lean_kernel
def mix(key: int, value: int) -> int:
    """The key of a sequence, from the key of all but its last value. The empty key is 0."""
    # The constant keeps any small value, -1 included, from leading back to the empty key.
    mixed = np.uint64(key) + np.uint64(value) + np.uint64(0x632BE59BD9B4E019)
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return int(np.int64(mixed ^ mixed >> np.uint64(32)))


def new_slots(most_keys: int) -> Slots:
    return np.zeros(1 << (most_keys * 3 // 2 + 1).bit_length(), SLOT)


@lean_kernel
def claim(slots: Slots, stamp: int, key: int, value: int) -> int:
    """The slot of `key`, which gets `value` if it is new. A new stamp above 0 empties the table."""
    slot = key & len(slots) - 1
    while slots[slot]["stamp"] == stamp:
        if slots[slot]["key"] == key:
            return slot
        slot = slot + 1 & len(slots) - 1
    slots[slot]["key"], slots[slot]["stamp"], slots[slot]["value"] = key, stamp, value
    return slot


def run_keys(
    values: NDArray[np.int32], starts: NDArray[np.integer], lengths: NDArray[np.integer]
) -> Keys:
    """The key of each `values[start:start + length]`."""
    keys = np.empty(len(starts), np.int64)
    _run_keys(values, starts.astype(np.int32), lengths.astype(np.int32), keys)
    return keys


def row_keys(rows: NDArray[np.generic]) -> Keys:
    """The key of the bits of each row of 4-byte or 8-byte numbers."""
    values = np.ascontiguousarray(rows).view(np.int32)
    width = values.shape[1]
    return run_keys(values.ravel(), np.arange(len(rows)) * width, np.full(len(rows), width))


def number_keys(*columns: NDArray[np.integer]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Number the distinct rows in order of first sight: each row's number, each number's row."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        _mix_into(keys, np.ascontiguousarray(column, np.int64))
    return number_hashes(keys, len(keys))


def number_hashes(keys: Keys, likely: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Do as `number_keys` for keys that are well mixed, of which about `likely` are distinct."""
    numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    if (size := _number_keys(keys, new_slots(likely), numbers, firsts)) < 0:
        size = _number_keys(keys, new_slots(len(keys) + 1), numbers, firsts)
    return numbers, firsts[:size]


class KeyIndex:
    """Says where each key first stands in an array."""

    def __init__(self, keys: Keys) -> None:
        self._slots, self._size = new_slots(0), 0
        self.extend(keys)

    def extend(self, keys: Keys) -> None:
        """Add keys, which are numbered after all the others."""
        first, self._size = self._size, self._size + len(keys)
        if 3 * self._size > 2 * len(self._slots):
            taken, self._slots = self._slots[self._slots["stamp"] > 0], new_slots(self._size)
            _claim_all(self._slots, taken["key"].copy(), taken["value"].copy())
        _claim_all(self._slots, keys, np.arange(first, self._size, dtype=np.int32))

    def find(self, keys: Keys) -> NDArray[np.int32]:
        """The number of each key, or -1 for a key that is not in the index."""
        rows = np.empty(len(keys), np.int32)
        _find_all(self._slots, keys, rows)
        return rows


@lean_kernel
def _look_ahead(slots: Slots, keys: Keys, row: int) -> None:
    prefetch(slots, keys[min(row + _AHEAD, len(keys) - 1)] & len(slots) - 1)


@lean_kernel
def _claim_all(slots: Slots, keys: Keys, values: NDArray[np.int32]) -> None:
    for row, key in enumerate(keys):
        _look_ahead(slots, keys, row)
        claim(slots, 1, key, values[row])


@lean_kernel
def _find_all(slots: Slots, keys: Keys, rows: NDArray[np.int32]) -> None:
    for row, key in enumerate(keys):
        _look_ahead(slots, keys, row)
        slot = key & len(slots) - 1
        while slots[slot]["stamp"] and slots[slot]["key"] != key:
            slot = slot + 1 & len(slots) - 1
        rows[row] = slots[slot]["value"] if slots[slot]["stamp"] else -1


@lean_kernel
def _run_keys(
    values: NDArray[np.int32], starts: NDArray[np.int32], lengths: NDArray[np.int32], keys: Keys
) -> None:
    for run, start in enumerate(starts):
        key = 0
        for position in range(start, start + lengths[run]):
            key = mix(key, values[position])
        keys[run] = key


@lean_kernel
def _number_keys(
    keys: Keys, slots: Slots, numbers: NDArray[np.int32], firsts: NDArray[np.int32]
) -> int:
    """Return the number of distinct keys, or -1 if they crowd the table."""
    size = 0
    for row, key in enumerate(keys):
        _look_ahead(slots, keys, row)
        if 3 * size >= 2 * len(slots):
            return -1
        numbers[row] = slots[claim(slots, 1, key, size)]["value"]
        firsts[size] = row
        size += numbers[row] == size
    return size


@lean_kernel
def _mix_into(keys: Keys, values: Keys) -> None:
    for row in range(len(keys)):
        keys[row] = mix(keys[row], values[row])

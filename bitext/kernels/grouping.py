"""Operations on groups within arrays. A group is all entries with one key."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.text.vocabulary import expand_ranges, lengths_of


def best_of_each(
    groups: NDArray[np.integer], values: NDArray[np.number], limit: int
) -> NDArray[np.intp]:
    """Return the rows of the `limit` greatest values of each group, by group and best first."""
    order = np.lexsort((-values, groups))
    ordered = groups[order]
    return order[np.arange(len(order)) - ordered.searchsorted(ordered) < limit]


def best_in_groups(keys: NDArray[np.integer], values: NDArray[Any]) -> NDArray[np.intp]:
    """For each group in ascending order, the index of its greatest value; the first wins a tie."""
    return _winners(keys, values)[0]


def greatest_in_group(keys: NDArray[np.integer], values: NDArray[Any]) -> NDArray[Any]:
    """For each entry, the greatest value of its group."""
    best, group = _winners(keys, values)
    return values[best[group]]


def find_keys(table: NDArray[np.int64], keys: NDArray[np.integer]) -> NDArray[np.intp]:
    """The index of each key in a sorted table, or `len(table)` where it is absent."""
    ids = table.searchsorted(keys)
    if len(table):
        ids[table.take(ids, mode="clip") != keys] = len(table)
    return ids


def is_among(keys: NDArray[np.integer], table: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether each key is in a sorted table. This is many times faster than `np.isin`."""
    return find_keys(table, keys) < len(table)


def count_ids(arrays: Iterable[NDArray[np.int32]], limit: int) -> NDArray[np.int64]:
    """Count the numbers below `limit` in all the arrays, without the copies of `np.bincount`."""
    counts = np.zeros(limit, np.int64)
    for ids in arrays:
        _count(ids, counts)
    return counts


def group_rows(
    groups: NDArray[np.int32], count: int
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The stable order that sorts numbers below `count`, and the bounds of each number there."""
    order, bounds = np.empty(len(groups), np.int32), np.zeros(count + 2, np.int64)
    _counting_sort(groups, bounds, order)
    return order, bounds[:-1]


def renumber(
    values: NDArray[np.integer], limit: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The distinct values in order, and each value's place among them. All are below `limit`."""
    distinct, places = np.empty(min(limit, len(values)), np.int32), np.empty(len(values), np.int32)
    numbers = values.astype(np.int32, copy=False)
    return distinct[: _renumber(numbers, np.zeros(limit, np.int32), distinct, places)], places


def cross(
    left: NDArray[np.integer], right: NDArray[np.integer]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Every pair of indices from the same group, given where the groups of two arrays start."""
    sizes = lengths_of(left)
    partners = np.repeat(lengths_of(right), sizes)
    lefts = np.repeat(np.arange(left[-1], dtype=np.int32), partners)
    return lefts, expand_ranges(right[:-1].repeat(sizes), partners)


def _winners(
    keys: NDArray[np.integer], values: NDArray[Any]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The best entry of each group, and the group of each entry."""
    best, group = np.empty((2, len(keys)), np.intp)
    keys, values = keys.astype(np.int64, copy=False), np.ascontiguousarray(values, np.float32)
    return best[: _scan(keys, values, keys.argsort(kind="stable"), best, group)], group


@kernel
def _count(ids: NDArray[np.int32], counts: NDArray[np.int64]) -> None:
    for number in ids:
        counts[np.uint32(number)] += 1


@lean_kernel
def _counting_sort(
    groups: NDArray[np.int32], bounds: NDArray[np.int64], order: NDArray[np.int32]
) -> None:
    for group in groups:
        bounds[group + 2] += 1
    for group in range(2, len(bounds)):
        bounds[group] += bounds[group - 1]
    for row, group in enumerate(groups):
        order[bounds[group + 1]] = row
        bounds[group + 1] += 1


@kernel
def _renumber(
    values: NDArray[np.int32],
    table: NDArray[np.int32],
    distinct: NDArray[np.int32],
    places: NDArray[np.int32],
) -> int:
    size = 0
    for value in values:
        table[value] = 1
    for value in range(len(table)):
        if table[value]:
            table[value], distinct[size], size = size, value, size + 1
    for at, value in enumerate(values):
        places[at] = table[value]
    return size


@kernel
def _scan(
    keys: NDArray[np.int64],
    values: NDArray[np.float32],
    order: NDArray[np.intp],
    best: NDArray[np.intp],
    group: NDArray[np.intp],
) -> int:
    groups = 0
    for entry in order:
        if not groups or keys[entry] != keys[best[groups - 1]]:
            best[groups] = entry
            groups += 1
        elif values[entry] > values[best[groups - 1]]:
            best[groups - 1] = entry
        group[entry] = groups - 1
    return groups

"""Operations on groups within arrays. A group is all entries with one non-negative key."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitext.vocabulary import expand_ranges


def best_in_groups(keys: NDArray[np.integer], values: NDArray[Any]) -> NDArray[np.intp]:
    """For each group in ascending order, the index of its greatest value; the first wins a tie."""
    order, group, greatest = _grouped(keys, values)
    winners = np.flatnonzero(values[order] == greatest[group])
    return order[winners[np.diff(group[winners], prepend=-1) != 0]]


def greatest_in_group(keys: NDArray[np.integer], values: NDArray[Any]) -> NDArray[Any]:
    """For each entry, the greatest value of its group."""
    order, group, greatest = _grouped(keys, values)
    result = np.empty_like(values)
    result[order] = greatest[group]
    return result


def cross(
    left: NDArray[np.integer], right: NDArray[np.integer]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Every pair of indices from the same group, given where the groups of two arrays start."""
    sizes = np.diff(left)
    partners = np.repeat(np.diff(right), sizes)
    lefts = np.repeat(np.arange(left[-1], dtype=np.int32), partners)
    return lefts, expand_ranges(np.repeat(right[:-1], sizes), partners)


def _grouped(
    keys: NDArray[np.integer], values: NDArray[Any]
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[Any]]:
    order = np.argsort(keys, kind="stable")
    opens = np.diff(keys[order], prepend=-1) != 0
    return order, np.cumsum(opens) - 1, np.maximum.reduceat(values[order], np.flatnonzero(opens))

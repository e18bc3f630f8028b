"""Maxima within groups of an array. A group is all entries with one non-negative key."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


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


def _grouped(
    keys: NDArray[np.integer], values: NDArray[Any]
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[Any]]:
    order = np.argsort(keys, kind="stable")
    opens = np.diff(keys[order], prepend=-1) != 0
    return order, np.cumsum(opens) - 1, np.maximum.reduceat(values[order], np.flatnonzero(opens))

"""Gathering the equal ones among small whole numbers, such as the ids of words."""

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from bitext.text.vocabulary import expand_ranges, lengths_of

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]


def group(keys: NDArray[np.integer], size: int) -> tuple[Longs, Ints]:
    """Sort keys below `size` by counting. Key k stands at `places[bounds[k]:bounds[k + 1]]`.

    Returns:
        `bounds` and `places`. The places of one key are in order.
    """
    bounds, places = np.zeros(size + 2, np.int64), np.empty(len(keys), np.int32)
    _group(keys.astype(np.int32, copy=False), bounds, places)
    return bounds[:-1], places


def join(
    left: NDArray[np.integer], right: NDArray[np.integer], most: int = 2**31
) -> tuple[Ints, Ints]:
    """Pair the places of all equal keys, but for keys that `right` holds more than `most` times."""
    bounds, places = group(right, int(max(left.max(initial=0), right.max(initial=0))) + 1)
    sizes = lengths_of(bounds)[left]
    sizes[sizes > most] = 0
    return np.arange(len(left), dtype=np.int32).repeat(sizes), places[
        expand_ranges(bounds[left], sizes)
    ]


@kernel
def _group(keys: Ints, bounds: Longs, places: Ints) -> None:
    for key in keys:
        bounds[key + 2] += 1
    for key in range(2, len(bounds)):
        bounds[key] += bounds[key - 1]
    for place, key in enumerate(keys):
        places[bounds[key + 1]] = place
        bounds[key + 1] += 1

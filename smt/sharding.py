"""Dividing work into shards that do not depend on the number of threads."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bitext.vocabulary import bounds_of, join_keys


def positions_by_word(words: NDArray[np.int32], size: int) -> list[NDArray[np.int32]]:
    """Positions in order of their words, so that all that begins with a word is in one shard."""
    keys = join_keys(words, np.arange(len(words)))
    keys.sort()
    positions = keys.astype(np.int32)  # the low half
    runs = bounds_of(np.bincount(words))
    return [positions[runs[shard.start] : runs[shard.stop]] for shard in cut_evenly(runs, size)]


def cut_evenly(bounds: NDArray[np.int64], size: int) -> list[range]:
    """Ranges of the items between these bounds, each of about `size` in all."""
    cuts = np.unique([*bounds.searchsorted(np.arange(0, bounds[-1], size)), len(bounds) - 1])
    return [range(first, end) for first, end in pairwise(cuts.tolist())]

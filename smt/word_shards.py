"""Dividing a text by word, so that everything that begins with one word is counted in one shard."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bitext.vocabulary import bounds_of


def positions_by_word(words: NDArray[np.int32], size: int) -> list[NDArray[np.int32]]:
    """All positions in order of their words, in shards of about `size` that cut no word's run."""
    keys = words.astype(np.int64) << 32 | np.arange(len(words))
    keys.sort()
    positions = keys.astype(np.int32)  # the low half
    runs = bounds_of(np.bincount(words))
    cuts = np.unique([*runs[runs.searchsorted(np.arange(0, len(words), size))], len(words)])
    return [positions[start:end] for start, end in pairwise(cuts)]

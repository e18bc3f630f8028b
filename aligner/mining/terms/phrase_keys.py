"""Hashing phrases by their letters alone, without writing them out."""

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from bitext.kernels.hashing import Keys, mix
from bitext.kernels.wrapping import wrapping_add, wrapping_multiply
from bitext.text.code_points import Codes
from bitext.text.word_array import WordArray

_MULTIPLIER = 0x2545F4914F6CDD1D

Indices = NDArray[np.integer]


def phrase_keys(pieces: WordArray, which: Indices, first: Indices, end: Indices) -> Keys:
    """Hash what the pieces `which[first[n]:end[n]]` would spell, however they are divided."""
    keys = np.empty(len(first), np.int64)
    numbers, starts, ends = (each.astype(np.int32, copy=False) for each in (which, first, end))
    _hash_joined(pieces.codes, pieces.bounds, numbers, starts, ends, keys)
    return keys


def word_keys(words: WordArray) -> Keys:
    """Hash each word as a phrase of one piece."""
    each = np.arange(len(words))
    return phrase_keys(words, each, each, each + 1)


@kernel
def _hash_joined(
    codes: Codes,
    bounds: NDArray[np.int64],
    which: NDArray[np.int32],
    first: NDArray[np.int32],
    end: NDArray[np.int32],
    keys: Keys,
) -> None:
    for run in range(len(first)):
        key = 0
        for place in range(first[run], end[run]):
            for at in range(bounds[which[place]], bounds[which[place] + 1] - 1):
                key = wrapping_add(wrapping_multiply(key, _MULTIPLIER), codes[np.uint64(at)])
        keys[run] = mix(key, 0)

"""A quick sieve for cognates: consonant skeletons that differ in at most one place.

A skeleton is one integer, four bits for each consonant, the first consonant lowest.
"""

import re
import sys
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.evidence import MOST_PARTNERS
from bitext.arabic import fold
from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.intrinsics import leading_zeros, trailing_zeros
from bitext.text.code_points import decode, encode
from bitext.text.word_array import Respelling, WordArray

Ints = NDArray[np.int32]

NO_SKELETON = -1
_KEPT = 6  # Consonants stored: one more than are compared, since one may be skipped.
_COMPARED = (1 << 4 * (_KEPT - 1)) - 1
_POWERS = 16 ** np.arange(_KEPT, dtype=np.int32)
_END = 15  # The class of the line feed between words.
_ACCENTS = re.compile("[\u0300-\u036f\u0653-\u0655]")


def _plain(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", fold(text)))


plain_spellings = Respelling(_plain, lambda character: unicodedata.combining(character) > 0)
"""Gives words as they are compared: folded, and without accents."""


def skeletons_of(plain: Sequence[str]) -> Ints:
    classes, spellings = _consonants()
    text = decode(WordArray.of(plain).codes)
    for written, sounded in spellings.items():
        text = text.replace(written, sounded)
    skeletons = np.zeros(len(plain), np.int32)
    _pack(classes.take(encode(text)), skeletons)
    return skeletons


@lean_kernel
def consonants_in(skeleton: int) -> int:
    return (67 - leading_zeros(np.int64(skeleton))) // 4


@lean_kernel
def join_two(first: int, second: int) -> int:
    """The skeleton of two words that are written one after the other."""
    return (first | second << 4 * consonants_in(first)) & (1 << 4 * _KEPT) - 1


def consonant_counts(skeletons: Ints) -> NDArray[np.intp]:
    return _POWERS.searchsorted(skeletons, side="right")


@cache
def _consonants() -> tuple[NDArray[np.uint8], dict[str, str]]:
    table = tomllib.loads(Path(__file__).with_name("consonants.toml").read_text("utf-8"))
    classes = np.tile(np.arange(1, _END, dtype=np.uint8), sys.maxunicode // (_END - 1) + 1)
    classes[:128] = 0
    for number, letters in enumerate([table["silent"], *table["classes"]]):
        classes[[ord(letter) for letter in letters.replace(" ", "")]] = number
    classes[ord("\n")] = _END
    return classes, table["spellings"]


@kernel
def _pack(classes: NDArray[np.uint8], skeletons: Ints) -> None:
    word = size = previous = 0
    for consonant in classes:
        if consonant == _END:
            word, size = word + 1, 0
        elif consonant and consonant != previous and size < _KEPT:
            skeletons[word] |= consonant << 4 * size
            size += 1
        previous = consonant


@kernel
def _one_edit_apart(a: int, b: int) -> bool:
    shift = trailing_zeros(a ^ b | 1 << 4 * _KEPT) & ~3
    a, b, rest = a >> shift, b >> shift, _COMPARED >> shift
    return ((a ^ b) >> 4 & rest >> 4 == 0) | ((a >> 4 ^ b) & rest == 0) | ((a ^ b >> 4) & rest == 0)


@kernel
def match_skeletons(
    source: Ints,
    source_bounds: NDArray[np.int64],
    lenient: NDArray[np.bool_],
    target: Ints,
    target_bounds: NDArray[np.int64],
    found: Ints,
) -> int:
    """List the (source, target) entries of a sentence with equal skeletons; return their number.

    Where the source entry is `lenient`, one edit is allowed. Columns past the end of `found` are
    counted but not written.
    """
    size = 0
    for n in range(len(source_bounds) - 1):
        others = target[target_bounds[n] : target_bounds[n + 1]]
        for i in range(source_bounds[n], source_bounds[n + 1]):
            skeleton, tolerant = source[i], lenient[i]
            before, first, end = size, 0, len(others) if skeleton != NO_SKELETON else 0
            for _ in range(2):
                for j in range(first, end):
                    if skeleton == others[j] or (tolerant and _one_edit_apart(skeleton, others[j])):
                        if size < found.shape[1]:
                            found[0, size], found[1, size] = i, target_bounds[n] + j
                        size += 1
                if size - before <= MOST_PARTNERS:
                    break
                words = source_bounds[n + 1] - source_bounds[n]
                first = max((i - source_bounds[n]) * end // words - MOST_PARTNERS // 2, 0)
                size, end = before, min(first + MOST_PARTNERS, end)
    return size

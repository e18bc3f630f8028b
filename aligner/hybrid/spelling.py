"""What a word's spelling tells the scorer, in any script: its shape, and which words look alike."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.cognates.skeletons import skeletons_of
from aligner.hybrid.network import Index
from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.intrinsics import count_ones
from bitext.languages import Language
from bitext.text.code_points import encode

ENDINGS = 101
"""The last two letters of an English word fall into one of so many classes, counted from 1."""

_LETTERS_COMPARED = 8
_SHORTEST_COMPARED = 3
_SHAPE_LENGTHS = np.array([1, 3, 5, 8])
_SMOOTHING = 2  # Short words look alike by chance.


class Shape(IntEnum):
    """The shapes from `PLAIN` on are for other words, by their length."""

    PUNCTUATION = 0
    NUMBER = 1
    CAPITALISED = 2
    CAPITALS = 3
    PLAIN = 4


SHAPES = Shape.PLAIN + len(_SHAPE_LENGTHS) + 1


class SpellingFeatures(NamedTuple):
    """A row for each of some forms. A signature has a bit for each short run of letters."""

    shape: NDArray[np.uint8]
    ending: NDArray[np.uint8]
    length: NDArray[np.int32]
    signature: NDArray[np.int64]  # (forms, 2)

    @classmethod
    def of(cls, forms: Sequence[str], language: Language) -> "SpellingFeatures":
        length = np.fromiter(map(len, forms), np.int32, len(forms))
        shape = (Shape.PLAIN + _SHAPE_LENGTHS.searchsorted(length)).astype(np.uint8)
        for value, test in (Shape.CAPITALISED, str.istitle), (Shape.CAPITALS, str.isupper):
            shape[np.fromiter(map(test, forms), bool, len(forms))] = value
        text = _in_latin_letters("\n".join([*forms, ""]))
        ending, signature = np.zeros(len(forms), np.uint8), np.zeros((len(forms), 2), np.int64)
        _sign(encode(text), skeletons_of(text.split("\n")[:-1]), ending, signature)
        return cls(shape, ending * (language.code == "en"), length, signature)


BLANK = SpellingFeatures(
    np.full(1, Shape.PLAIN, np.uint8),
    np.full(1, Shape.PLAIN, np.uint8),
    np.ones(1, np.int32),
    np.zeros((1, 2), np.int64),
)
"""One form that stands for all the words of a text whose spellings are not needed."""


@lean_kernel
def likeness(left: NDArray[np.int64], i: Index, right: NDArray[np.int64], j: Index) -> np.float32:
    """The Dice coefficient of two rows of signatures."""
    shared = count_ones(left[i, 0] & right[j, 0]) + count_ones(left[i, 1] & right[j, 1])
    either = count_ones(left[i, 0] | right[j, 0]) + count_ones(left[i, 1] | right[j, 1])
    return np.float32(2 * shared) / np.float32(shared + either + _SMOOTHING)


def _in_latin_letters(text: str) -> str:
    if not text.isascii():
        from anyascii import anyascii

        others = (character for character in set(text) if not character.isascii())
        text = text.translate({ord(c): anyascii(c).replace("\n", "") for c in others})
    return text.lower()


@lean_kernel
def _set_bit(signature: NDArray[np.int64], word: int, run: int) -> None:
    bit = run * 2_654_435_761 >> 20 & 127  # A run has under 20 bits, so this cannot overflow.
    signature[word, bit >> 6] |= 1 << (bit & 63)


@kernel
def _sign(
    codes: NDArray[np.uint32],
    skeletons: NDArray[np.int32],
    ending: NDArray[np.uint8],
    signature: NDArray[np.int64],
) -> None:
    """Set bits for the pairs of letters, and for the runs of two and three consonant classes."""
    word = letters = last_two = 0
    for code in codes:
        letter = int(np.int64(code)) - ord("a") + 1
        if 1 <= letter <= 26 and letter != last_two % 27:
            last_two, letters = last_two % 27 * 27 + letter, letters + 1
            if letters <= _LETTERS_COMPARED:
                _set_bit(signature, word, last_two)
        elif code == ord("\n"):
            ending[word] = 1 + last_two % ENDINGS
            # The zero that is shifted in stands for the word's start.
            consonants = int(np.int64(skeletons[word])) << 4
            while consonants >> 4:
                _set_bit(signature, word, 1 << 16 | consonants & 0xFF)
                if consonants >> 8:
                    _set_bit(signature, word, 2 << 16 | consonants & 0xFFF)
                consonants >>= 4
            if letters < _SHORTEST_COMPARED:
                signature[word] = 0
            word, letters, last_two = word + 1, 0, 0

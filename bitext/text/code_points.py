"""Text as an array of code points, which kernels can read."""

import re
import sys
import unicodedata
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from bitext.languages import ARABIC
from bitext.languages.scripts import Script

Codes = NDArray[np.uint32]

LINE_FEED = ord("\n")

_UNSEEN = 0xFFFFFFFF


def encode(text: str) -> Codes:
    return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.uint32)


def decode(codes: Codes) -> str:
    return str(codes.data, "utf-32-le", "surrogatepass")


class CharacterTable:
    """Applies a function of one character to arrays. It is called once for each that is met."""

    def __init__(self, function: Callable[[str], int]) -> None:
        self._function = function
        self._values = np.zeros(sys.maxunicode + 1, np.uint32)  # One more than the function's.

    def __getitem__(self, codes: Codes) -> NDArray[np.uint32]:
        values = np.empty(len(codes), np.uint32)
        while _look_up(self._values, codes, values):
            for code in np.bincount(codes[values == _UNSEEN]).nonzero()[0].tolist():
                self._values[code] = self._function(chr(code)) + 1
        return values


@kernel
def _look_up(table: Codes, codes: Codes, values: Codes) -> bool:
    """Return whether any character has not been met before."""
    unseen = False
    for at in range(len(codes)):
        values[at] = table[codes[at]] - 1
        unseen |= table[codes[at]] == 0
    return unseen


@cache
def letters_of(script: Script) -> CharacterTable:
    """One for a letter of `script`, and zero for any other character."""
    return CharacterTable(lambda character: script.letter_runs.match(character) is not None)


class Trait:
    """Bits for what `str`'s methods say of a character. `ARABIC` is a letter of that script."""

    ALPHABETIC = 1
    DIGIT = 2
    ALPHANUMERIC = 4
    UPPER = 8
    LOWER = 16
    TITLE = 32
    ASCII = 64
    ASCII_DIGIT = 128
    ARABIC = 256


_TESTS: dict[int, Callable[[str], object]] = {
    Trait.ALPHABETIC: str.isalpha,
    Trait.DIGIT: str.isdigit,
    Trait.ALPHANUMERIC: str.isalnum,
    Trait.UPPER: str.isupper,
    Trait.LOWER: str.islower,
    Trait.TITLE: lambda character: unicodedata.category(character) == "Lt",
    Trait.ASCII: str.isascii,
    Trait.ASCII_DIGIT: re.compile("[0-9]").match,
    Trait.ARABIC: ARABIC.writing.letter_runs.match,
}
TRAITS = CharacterTable(lambda character: sum(t for t, test in _TESTS.items() if test(character)))

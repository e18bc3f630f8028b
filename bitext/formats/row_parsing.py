"""Reading millions of rows without making a Python string for any field."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.formats.row_printing import (
    EXPONENT,
    MINUS,
    NEWLINE,
    POINT,
    SLACK,
    SPACE,
    TAB,
    ZERO,
    Bytes,
)
from bitext.kernels.compiling import lean_kernel
from bitext.kernels.hashing import KeyIndex, Keys, mix, number_keys, run_keys
from bitext.kernels.intrinsics import load_eight, trailing_zeros
from bitext.kernels.wrapping import wrapping_add, wrapping_multiply
from bitext.text.vocabulary import join_lines, lengths_of

Indices = NDArray[np.integer]

_PLUS = ord("+")
_MOST_DIGITS, _LARGEST_EXPONENT = 18, 99
_POWERS_OF_TEN = np.array([float(f"1e{n}") for n in range(_MOST_DIGITS + _LARGEST_EXPONENT + 1)])
_ONES, _HIGH_BITS = 0x0101010101010101, -0x7F7F7F7F7F7F7F80


def numbered(blocks: Iterable[list[str]]) -> Iterator[tuple[list[str], int]]:
    """Each block with the number of its first line, counted from 1."""
    number = 1
    for lines in blocks:
        yield lines, number
        number += len(lines)


class Distinct(NamedTuple):
    """The different words among some fields, in order of first sight, and each field's number."""

    text: bytes
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    keys: Keys
    numbers: NDArray[np.int32]

    def words(self, which: Indices | slice) -> list[str]:
        spans = map(slice, self.starts[which].tolist(), self.ends[which].tolist())
        joined = b" ".join([*map(self.text.__getitem__, spans), b""])
        return joined.decode("utf-8", "surrogatepass").split(" ")[:-1]


class Vocabulary:
    """Numbers the words of many blocks in order of first sight. Only a new one becomes a string."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._index = KeyIndex(np.zeros(0, np.int64))

    def number(self, found: Distinct) -> NDArray[np.int32]:
        ids = self._index.find(found.keys)
        new = np.flatnonzero(ids < 0)
        ids[new] = len(self.words) + np.arange(len(new))
        self._index.extend(found.keys[new])
        self.words += found.words(new)
        return ids.take(found.numbers)


@dataclass(frozen=True)
class Fields:
    """Lines split at spaces and tabs. Row r has the fields `bounds[r]:bounds[r + 1]`.

    Blank lines are no rows. Field f is `text[starts[f]:ends[f]]`.
    """

    text: bytes
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    keys: Keys
    bounds: NDArray[np.int32]
    lines: NDArray[np.int64]
    """Each row's line number."""

    @classmethod
    def of(cls, lines: list[str], first_line: int = 1, apart: str = "") -> "Fields":
        """Split lines. The string `apart` is a field, with or without spaces around it."""
        return cls.of_utf8(join_lines(lines), len(lines), first_line, apart)

    @classmethod
    def of_utf8(cls, utf8: bytes, lines: int, first_line: int = 1, apart: str = "") -> "Fields":
        """As `of`, for a text of so many lines, each with a line feed at its end."""
        joined = utf8 + bytes(SLACK)
        if apart:
            joined = joined.replace(apart.encode(), f" {apart} ".encode())
        text = np.frombuffer(joined, np.uint8)
        starts, ends = np.empty((2, len(text) // 2), np.int32)
        keys, bounds = np.empty(len(starts), np.int64), np.zeros(lines + 1, np.int32)
        size = _split(text, starts, ends, keys, bounds)
        rows = np.flatnonzero(lengths_of(bounds))
        bounds = np.append(bounds[rows], bounds[-1])
        return cls(joined, starts[:size], ends[:size], keys[:size], bounds, first_line + rows)

    @property
    def codes(self) -> Bytes:
        return np.frombuffer(self.text, np.uint8)

    def word(self, field: int) -> str:
        return self.text[self.starts[field] : self.ends[field]].decode("utf-8", "surrogatepass")

    def distinct(self, fields: Indices) -> "Distinct":
        numbers, firsts = number_keys(self.keys.take(fields))
        examples = fields.take(firsts)
        spans = self.starts.take(examples), self.ends.take(examples)
        return Distinct(self.text, *spans, self.keys.take(examples), numbers)

    def words(self, fields: Indices) -> tuple[list[str], NDArray[np.int32]]:
        """The distinct words in order of first sight, and each field's number among them."""
        found = self.distinct(fields)
        return found.words(slice(None)), found.numbers

    def run_keys(self, firsts: Indices, lengths: Indices | int) -> Keys:
        """A hash of each run of fields, which is the same in any block or file."""
        return run_keys(self.keys.view(np.int32), 2 * firsts, np.full(len(firsts), 2) * lengths)

    def numbers(self, fields: Indices) -> NDArray[np.float64]:
        """The fields' values. A field that is no number gives NaN."""
        numbers = np.empty(len(fields))
        _parse_numbers(self.codes, self.starts.take(fields), self.ends.take(fields), numbers)
        if len(unusual := np.flatnonzero(np.isnan(numbers))):
            words, which = self.words(fields[unusual])
            numbers[unusual] = np.array(list(map(_as_number, words)))[which]
        return numbers


def _as_number(word: str) -> float:
    with suppress(ValueError):
        return float(word)
    return np.nan


@lean_kernel
def _plain_bytes(eight: int) -> int:
    """How many of eight bytes come before the first that is a space or a control character."""
    return trailing_zeros(wrapping_add(eight, -(SPACE + 1) * _ONES) & ~eight & _HIGH_BITS) >> 3


@lean_kernel
def _split(
    text: Bytes,
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
    keys: Keys,
    bounds: NDArray[np.int32],
) -> int:
    size = at = start = key = line = 0
    while line < len(bounds) - 1:
        eight = load_eight(text, at)
        plain = _plain_bytes(eight)
        if plain == 8:
            key, at = mix(key, eight), at + 8
            continue
        key, at = mix(mix(key, eight & (1 << 8 * plain) - 1), plain), at + plain + 1
        byte = text[np.uint64(at - 1)]
        if (byte == SPACE) | (byte == TAB) | (byte == NEWLINE):
            starts[size], ends[size], keys[size] = start, at - 1, key
            size, start, key = size + (start < at - 1), at, 0
            bounds[line + 1] = size
            line += byte == NEWLINE
        else:
            key = mix(key, byte)
    return size


@lean_kernel
def _parse_numbers(
    text: Bytes, starts: NDArray[np.int32], ends: NDArray[np.int32], numbers: NDArray[np.float64]
) -> None:
    """Parse the usual forms, such as -0.25 and 3e-07. Anything else gets NaN."""
    for field, start in enumerate(starts):
        mantissa, digits, at = _read_digits(0, text, start + (text[start] == MINUS))
        decimals = exponent = 0
        if text[at] == POINT:
            mantissa, decimals, at = _read_digits(mantissa, text, at + 1)
        is_usual = 0 < digits + decimals <= _MOST_DIGITS
        if text[at] == EXPONENT and text[at + 1] in (MINUS, _PLUS):
            sign = -1 if text[at + 1] == MINUS else 1
            exponent, digits, at = _read_digits(0, text, at + 2)
            exponent, is_usual = sign * exponent, is_usual and 0 < digits <= 2
        if not is_usual or at != ends[field]:
            numbers[field] = np.nan
            continue
        scale = _POWERS_OF_TEN[abs(exponent - decimals)]
        size = mantissa * scale if exponent > decimals else mantissa / scale
        numbers[field] = -size if text[start] == MINUS else size


@lean_kernel
def _read_digits(number: int, text: Bytes, start: int) -> tuple[int, int, int]:
    """`number` with more digits after it, how many those were, and where they end."""
    at = start
    while ZERO <= text[np.uint64(at)] < ZERO + 10:
        number, at = wrapping_add(wrapping_multiply(number, 10), text[np.uint64(at)] - ZERO), at + 1
    return number, at - start, at

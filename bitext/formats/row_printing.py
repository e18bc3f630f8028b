"""Printing millions of rows without making a Python string for any.

Each `put_` kernel writes at `at` and returns where it ended. It may spoil `SLACK` bytes more.
"""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import lean_kernel
from bitext.kernels.intrinsics import leading_zeros, load_eight, store_eight
from bitext.storage.output import open_output
from bitext.text.lines import PathLike
from bitext.text.vocabulary import bounds_of, lengths_of

Bytes = NDArray[np.uint8]
Fill = Callable[[int, Bytes, int], tuple[int, int]]
"""Prints rows from the given one until past a limit. Returns the next row, and the bytes used."""

SLACK = 16
NUMBER_WIDTH = 20
SPACE, TAB, NEWLINE, MINUS, POINT, ZERO, EXPONENT = b" \t\n-.0e"

_FORMATS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}
_BYTES_AT_A_TIME = 1 << 18
_POWERS_OF_TEN = np.array([float(f"1e{exponent}") for exponent in range(-60, 61)])
_ZEROS, _ZERO_POINT = (int.from_bytes(text, "little") for text in (b"00000000", b"0.000000"))


class PackedWords(NamedTuple):
    """Word n is the UTF-8 text `text[bounds[n]:bounds[n + 1]]`."""

    text: Bytes
    bounds: NDArray[np.int64]
    widest: int

    @classmethod
    def of(cls, words: Iterable[str]) -> "PackedWords":
        """Pack words, each with a space after it. No word may hold a space."""
        return cls.ending_with(SPACE, " ".join([*words, ""]).encode("utf-8", "replace"))

    @classmethod
    def ending_with(cls, byte: int, text: bytes) -> "PackedWords":
        padded = np.frombuffer(bytearray(text) + bytes(SLACK), np.uint8)
        bounds = np.append(0, np.flatnonzero(padded == byte) + 1)
        return cls(padded, bounds, int(lengths_of(bounds).max(initial=0)))


def print_rows(fill: Fill, rows: int, widest_row: int, path: PathLike | None) -> Bytes:
    """A piece of the file `path`, compressed by itself, so that pieces can be made side by side."""
    text, row = np.empty(_BYTES_AT_A_TIME + widest_row + SLACK, np.uint8), 0
    if Path(path or "").suffix not in _FORMATS:  # Unlike `BytesIO`, NumPy copies without the lock.
        parts = [np.zeros(0, np.uint8)]
        while row < rows:
            row, size = fill(row, text := np.empty_like(text), _BYTES_AT_A_TIME)
            parts.append(text[:size])
        return np.concatenate(parts)
    with _compressing(piece := io.BytesIO(), path) as file:
        while row < rows:
            row, size = fill(row, text, _BYTES_AT_A_TIME)
            file.write(text[:size].data)
    return np.frombuffer(piece.getbuffer(), np.uint8)


def print_lines(
    words: PackedWords, ids: NDArray[np.int32], bounds: NDArray[np.int64], path: PathLike | None
) -> Bytes:
    """As `print_rows`, for the lines `ids[bounds[n]:bounds[n + 1]]`. Words end with a space."""
    widths = bounds_of(words.bounds.take(ids + 1) - words.bounds.take(ids))[bounds]
    widest = int(lengths_of(widths).max(initial=0))
    return print_rows(partial(_put_lines, words, ids, bounds), len(bounds) - 1, widest, path)


def print_text(text: str, path: PathLike | None) -> Bytes:
    """As `print_rows`, for text that is at hand."""
    with _compressing(piece := io.BytesIO(), path) as file:
        file.write(text.encode())
    return np.frombuffer(piece.getbuffer(), np.uint8)


@contextmanager
def open_for_pieces(path: PathLike | None) -> Iterator[Callable[[Bytes], object]]:
    """As `open_output`, but gives a function that writes pieces, which are compressed already."""
    with open_output(path, compress=False) as stream:
        yield lambda piece: stream.buffer.write(piece.data)


@contextmanager
def _compressing(piece: BinaryIO, path: PathLike | None) -> Iterator[BinaryIO]:
    from xopen import xopen

    if chosen := _FORMATS.get(Path(path or "").suffix):
        with xopen(piece, "wb", threads=0, format=chosen) as file:
            yield file
    else:
        yield piece


@lean_kernel
def put_byte(byte: int, text: Bytes, at: int) -> int:
    text[np.uint64(at)] = byte
    return at + 1


@lean_kernel
def put_word(words: PackedWords, word: int, text: Bytes, at: int) -> int:
    start = words.bounds[np.uint64(word)]
    width, done = words.bounds[np.uint64(word + 1)] - start, 0
    while True:  # Nearly every word takes one turn, so the branch is easy to predict.
        store_eight(text, at + done, load_eight(words.text, start + done))
        store_eight(text, at + done + 8, load_eight(words.text, start + done + 8))
        done += 16
        if done >= width:
            return at + width


@lean_kernel
def _put_lines(
    words: PackedWords,
    ids: NDArray[np.int32],
    bounds: NDArray[np.int64],
    row: int,
    text: Bytes,
    limit: int,
) -> tuple[int, int]:
    at = 0
    while row < len(bounds) - 1 and at < limit:
        for word in ids[bounds[row] : bounds[row + 1]]:
            at = put_word(words, word, text, at)
        at, row = put_byte(NEWLINE, text, at - (bounds[row] < bounds[row + 1])), row + 1
    return row, at


@lean_kernel
def put_count(count: int, text: Bytes, at: int) -> int:
    end, rest = at + 1, count
    while rest >= 10:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        text[np.uint64(place)], count = ZERO + count % 10, count // 10
    return end


@lean_kernel
def _eight_digits(number: int) -> int:
    """One digit in each byte, the first lowest, by halving all the fields of a word at once."""
    high = number * 109_951_163 >> 40
    fours = high | number - high * 10_000 << 32
    high = fours * 10_486 >> 20 & 0x7F0000007F
    twos = high | fours - high * 100 << 16
    high = twos * 103 >> 10 & 0x000F000F000F000F
    return high | twos - high * 10 << 8


@lean_kernel
def put_number(number: float, digits: int, text: Bytes, at: int) -> int:
    """As C's `%g`, for a finite number in float32's range and at most 8 significant `digits`."""
    if number == 0:
        return put_byte(ZERO, text, at)
    put_byte(MINUS, text, at)
    at, size = at + (number < 0), np.float64(abs(number))
    exponent = ((size.view(np.int64) >> 52) - 1023) * 78_913 >> 18  # times log10(2)
    exponent += size >= _POWERS_OF_TEN[61 + exponent]
    mantissa = int(size * _POWERS_OF_TEN[59 + digits - exponent] + 0.5)
    mantissa *= int(_POWERS_OF_TEN[68 - digits])
    if mantissa >= 10**8:
        mantissa, exponent = 10**7, exponent + 1
    figures = _eight_digits(mantissa)
    used, figures = 8 - (leading_zeros(figures) >> 3), figures | _ZEROS
    if -4 <= exponent < 0:
        store_eight(text, at, _ZERO_POINT)
        store_eight(text, at + 1 - exponent, figures)
        return at + 1 - exponent + used
    is_plain = 0 <= exponent < digits
    whole = exponent + 1 if is_plain else 1
    store_eight(text, at, figures)
    store_eight(text, put_byte(POINT, text, at + whole), figures >> 8 * min(whole, 7))
    at += used + 1 if used > whole else whole
    if is_plain:
        return at
    at = put_byte(EXPONENT, text, at)
    at = put_byte(MINUS, text, at) - (exponent > 0)
    at = put_byte(ZERO + abs(exponent) // 10, text, at)
    return put_byte(ZERO + abs(exponent) % 10, text, at)

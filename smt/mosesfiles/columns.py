"""Printing millions of rows, a column at a time, without making a Python string for any."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bitext.compiled import lean_kernel
from bitext.output import open_output
from bitext.shards import map_shards
from bitext.text import PathLike
from bitext.vocabulary import bounds_of

Bytes = NDArray[np.uint8]
Indices = NDArray[np.integer]

_ROWS_IN_SHARD = 20_000
_NUMBER_WIDTH = 18
_POWERS_OF_TEN = 10.0 ** np.arange(-60, 61)
_MINUS, _POINT, _ZERO, _EXPONENT = b"-.0e"


@dataclass(frozen=True)
class Column:
    """Row r is the UTF-8 text `text[starts[r]:ends[r]]`."""

    text: Bytes
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    @classmethod
    def of_strings(cls, strings: Iterable[str]) -> "Column":
        encoded = [string.encode("utf-8", "replace") for string in strings]
        bounds = bounds_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
        return cls(np.frombuffer(bytearray().join(encoded), np.uint8), bounds[:-1], bounds[1:])

    @classmethod
    def of_numbers(cls, numbers: NDArray[np.number], digits: int = 6) -> "Column":
        """Finite numbers in float32's range, to at most 9 significant `digits`."""
        text = np.empty(len(numbers) * _NUMBER_WIDTH, np.uint8)
        bounds = np.zeros(len(numbers) + 1, np.int64)
        _print_numbers(numbers.astype(np.float64), digits, text, bounds)
        return cls(text, bounds[:-1], bounds[1:])

    def take(self, rows: Indices) -> "Column":
        return Column(self.text, self.starts[rows], self.ends[rows])

    def runs(self, first: Indices, lengths: Indices) -> "Column":
        """Runs of neighbouring rows of a joined column, each as one row."""
        bounds = self.starts[first], self.ends[first + lengths - 1]
        return Column(self.text, *bounds)


def join_columns(columns: Sequence[Column | str]) -> Column:
    """Put columns side by side, in rows that follow each other. A string is in every row."""
    rows = next(len(column.starts) for column in columns if isinstance(column, Column))
    same = np.zeros(rows, np.intp)
    parts = [Column.of_strings([c]).take(same) if isinstance(c, str) else c for c in columns]
    widths = np.zeros(rows, np.int64)
    for part in parts:
        widths += part.ends - part.starts
    bounds = bounds_of(widths)
    text, cursors = np.empty(bounds[-1], np.uint8), bounds[:-1].copy()
    for part in parts:
        _copy_column(part.text, part.starts, part.ends, text, cursors)
    return Column(text, bounds[:-1], bounds[1:])


@dataclass(frozen=True)
class Block:
    """A heading, then the rows `first:end`, of which `columns` describes any range."""

    first: int
    end: int
    columns: Callable[[slice], Sequence[Column | str]]
    heading: str = ""


def write_blocks(
    path: PathLike | None, blocks: Iterable[Block], threads: int | None, ending: str = ""
) -> None:
    with open_output(path) as output:
        for block in blocks:

            def print_shard(first: int, block: Block = block) -> Bytes:
                rows = slice(first, min(first + _ROWS_IN_SHARD, block.end))
                return join_columns(block.columns(rows)).text

            output.buffer.write(block.heading.encode())
            shards = range(block.first, block.end, _ROWS_IN_SHARD)
            for text in map_shards(print_shard, shards, threads):
                output.buffer.write(text.data)
        output.buffer.write(ending.encode())


@lean_kernel
def _copy_column(
    source: Bytes,
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    text: Bytes,
    cursors: NDArray[np.int64],
) -> None:
    for row in range(len(cursors)):
        # Unsigned indices need no test for a negative one, so the copy is vectorised.
        start, cursor = np.uint64(starts[row]), np.uint64(cursors[row])
        width = ends[row] - starts[row]
        for offset in range(width):
            text[cursor + np.uint64(offset)] = source[start + np.uint64(offset)]
        cursors[row] += width


@lean_kernel
def _print_digits(value: int, width: int, text: Bytes, at: int) -> int:
    rest, ten = np.uint32(value), np.uint32(10)
    for place in range(width - 1, -1, -1):
        text[at + place] = _ZERO + rest % ten
        rest //= ten
    return at + width


@lean_kernel
def _print_positive(value: float, digits: int, text: Bytes, at: int) -> int:
    exponent = int(np.floor(np.log10(value)))
    mantissa = int(value * _POWERS_OF_TEN[60 + digits - 1 - exponent] + 0.5)
    if mantissa >= _POWERS_OF_TEN[60 + digits]:
        mantissa, exponent = mantissa // 10, exponent + 1
    scientific = not -4 <= exponent < digits
    whole = 1 if scientific else exponent + 1  # digits before the point
    while digits > max(whole, 1) and mantissa % 10 == 0:
        mantissa, digits = mantissa // 10, digits - 1
    if whole <= 0:
        text[at], text[at + 1] = _ZERO, _POINT
        return _print_digits(mantissa, digits - whole, text, at + 2)
    end = _print_digits(mantissa, digits, text, at)
    if digits > whole:
        for place in range(end, at + whole, -1):
            text[place] = text[place - 1]
        text[at + whole] = _POINT
        end += 1
    if scientific:
        text[end], text[end + 1] = _EXPONENT, _MINUS
        end = _print_digits(abs(exponent), 2, text, end + 1 + (exponent < 0))
    return end


@lean_kernel
def _print_numbers(
    numbers: NDArray[np.float64], digits: int, text: Bytes, bounds: NDArray[np.int64]
) -> None:
    for row, number in enumerate(numbers):
        at = bounds[row]
        if number == 0:
            bounds[row + 1] = _print_digits(0, 1, text, at)
        else:
            text[at] = _MINUS
            bounds[row + 1] = _print_positive(abs(number), digits, text, at + (number < 0))

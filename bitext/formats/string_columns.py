"""Columns of UTF-8 strings, which are joined row by row without making a Python string for any."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bitext.formats.row_printing import NUMBER_WIDTH, SLACK, Bytes, put_count
from bitext.kernels.compiling import kernel
from bitext.kernels.intrinsics import load_eight, store_eight
from bitext.text.code_points import Codes
from bitext.text.vocabulary import bounds_of
from bitext.text.word_array import WordArray

Places = NDArray[np.int64]


@dataclass(frozen=True)
class StringColumn:
    """Row r is the UTF-8 text `text[starts[r]:ends[r]]`. `text` ends with `SLACK` spare bytes."""

    text: Bytes
    starts: Places
    ends: Places

    @classmethod
    def of(cls, strings: Sequence[str]) -> "StringColumn":
        """Make a column of any strings. It is much faster for a `WordArray`."""
        if isinstance(strings, WordArray):
            return cls.of_spans(strings.codes, strings.bounds[:-1], strings.bounds[1:] - 1)
        encoded = [string.encode("utf-8", "surrogatepass") for string in strings]
        text = np.frombuffer(bytearray().join([*encoded, bytes(SLACK)]), np.uint8)
        return cls._packed(text, bounds_of(np.fromiter(map(len, encoded), np.int64, len(encoded))))

    @classmethod
    def of_spans(cls, codes: Codes, starts: Places, ends: Places) -> "StringColumn":
        """Make a column of the code points `codes[start:end]`."""
        text = np.empty(4 * (ends - starts).sum() + SLACK, np.uint8)
        _encode(codes, starts, ends, text, bounds := np.zeros(len(starts) + 1, np.int64))
        return cls._packed(text, bounds)

    @classmethod
    def of_counts(cls, counts: NDArray[np.integer]) -> "StringColumn":
        """Make a column of whole numbers, none of which is negative."""
        text = np.empty(NUMBER_WIDTH * len(counts) + SLACK, np.uint8)
        _put_counts(counts.astype(np.int64), text, bounds := np.zeros(len(counts) + 1, np.int64))
        return cls._packed(text, bounds)

    @classmethod
    def either(cls, condition: NDArray[np.bool_], if_true: str, if_false: str) -> "StringColumn":
        """Make a column that has one of two strings in each row."""
        return cls.of([if_false, if_true])[condition.view(np.uint8)]

    @classmethod
    def _packed(cls, text: Bytes, bounds: Places) -> "StringColumn":
        return cls(text[: bounds[-1] + SLACK], bounds[:-1], bounds[1:])

    def __getitem__(self, rows: NDArray[np.integer]) -> "StringColumn":
        return StringColumn(self.text, self.starts.take(rows), self.ends.take(rows))

    def where(self, kept: NDArray[np.bool_]) -> "StringColumn":
        """Empty the rows that are not kept."""
        return StringColumn(self.text, self.starts * kept, self.ends * kept)

    def merged(self, bounds: NDArray[np.integer]) -> "StringColumn":
        """Make one row of the rows `bounds[n]:bounds[n + 1]`, in a result of `join_columns`."""
        return self._packed(self.text, np.append(0, self.ends).take(bounds))

    def replaced(self, rows: NDArray[np.integer], strings: Sequence[str]) -> "StringColumn":
        """Put other strings in some rows."""
        if not len(rows):
            return self
        new, starts, ends = StringColumn.of(strings), self.starts.copy(), self.ends.copy()
        starts[rows], ends[rows] = new.starts + len(self.text), new.ends + len(self.text)
        return StringColumn(np.append(self.text, new.text), starts, ends)

    def strings(self) -> list[str]:
        """Decode each row."""
        text, spans = self.text.data, zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [str(text[start:end], "utf-8", "surrogatepass") for start, end in spans]

    @property
    def utf8(self) -> memoryview:
        """All rows one after another, for a result of `join_columns`."""
        return self.text[:-SLACK].data


def join_columns(*columns: StringColumn | str) -> StringColumn:
    """Join the strings of each row. A `str` stands for the same string in every row."""
    rows = next(len(column.starts) for column in columns if isinstance(column, StringColumn))
    full = [_repeated(column, rows) if isinstance(column, str) else column for column in columns]
    lengths = np.zeros(rows, np.int64)
    for column in full:
        lengths += column.ends - column.starts
    bounds = bounds_of(lengths)
    text, filled = np.zeros(bounds[-1] + SLACK, np.uint8), bounds[:-1].copy()
    for column in full:
        _append(column.text, column.starts, column.ends, text, filled)
    return StringColumn(text, bounds[:-1], bounds[1:])


def _repeated(string: str, rows: int) -> StringColumn:
    one = StringColumn.of([string])
    return StringColumn(one.text, np.zeros(rows, np.int64), np.full(rows, one.ends[0]))


@kernel
def _encode(codes: Codes, starts: Places, ends: Places, text: Bytes, bounds: Places) -> None:
    size = 0
    for row in range(len(starts)):
        for code in codes[starts[row] : ends[row]]:
            following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
            text[size] = code >> 6 * following | (0xFF80 >> following if following else 0)
            for byte in range(following):
                text[size + following - byte] = 0x80 | code >> 6 * byte & 0x3F
            size += following + 1
        bounds[row + 1] = size


@kernel
def _put_counts(counts: Places, text: Bytes, bounds: Places) -> None:
    for row, count in enumerate(counts):
        bounds[row + 1] = put_count(count, text, bounds[row])


@kernel
def _append(text: Bytes, starts: Places, ends: Places, joined: Bytes, filled: Places) -> None:
    """Add a string to each row of `joined`, which is zero wherever it is not yet `filled`."""
    for row in range(len(filled)):
        start, end, at = starts[row], ends[row], filled[row]
        filled[row] += end - start
        while end - start >= 8:
            store_eight(joined, at, load_eight(text, start))
            start, at = start + 8, at + 8
        rest = load_eight(text, start) & (1 << 8 * (end - start)) - 1
        store_eight(joined, at, load_eight(joined, at) | rest)

"""Text as integer arrays, so that per-word work is done once for each distinct word."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from itertools import count

import numpy as np
from numpy.typing import NDArray

from bitext.text import split_tokens


def number_strings(strings: Iterable[str]) -> tuple[list[str], NDArray[np.int32]]:
    """The distinct strings in order of first sight, and each string's index among them."""
    index: dict[str, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(index.__getitem__, strings), np.int32)
    return list(index), ids


def bounds_of(lengths: NDArray[np.integer] | NDArray[np.bool_]) -> NDArray[np.int64]:
    """Where runs of these lengths start in a flat array, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def expand_ranges(starts: NDArray[np.integer], lengths: NDArray[np.integer]) -> NDArray[np.int32]:
    """`range(start, start + length)` for each start and length, joined into one array."""
    ends = np.cumsum(lengths, dtype=np.int32)
    indices = np.repeat((starts + lengths - ends).astype(np.int32), lengths)
    indices += np.arange(len(indices), dtype=np.int32)
    return indices


@dataclass(frozen=True)
class TokenizedText:
    """Line n holds the tokens `types[t] for t in ids[bounds[n]:bounds[n + 1]]`."""

    types: list[str]
    ids: NDArray[np.int32]
    bounds: NDArray[np.int64]

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> "TokenizedText":
        builder = TextBuilder()
        for line in lines:
            builder.add(split_tokens(line))
        return builder.build()

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def tokens(self, line: int) -> list[str]:
        return [self.types[t] for t in self.ids[self.bounds[line] : self.bounds[line + 1]].tolist()]

    def digest(self) -> str:
        """SHA-256 of the tokens and lines, whatever the file's encoding and spacing."""
        parts = "\n".join(self.types).encode("utf-8", "surrogatepass"), self.ids, self.bounds
        return sha256(b"".join(sha256(memoryview(part)).digest() for part in parts)).hexdigest()  # type: ignore[arg-type]


class TextBuilder:
    """Collects a `TokenizedText` line by line."""

    def __init__(self) -> None:
        self._index: dict[str, int] = defaultdict(count().__next__)
        self._ids = array("i")
        self._bounds = array("q", [0])

    def add(self, tokens: list[str]) -> None:
        self._ids.extend(map(self._index.__getitem__, tokens))
        self._bounds.append(len(self._ids))

    def build(self) -> TokenizedText:
        return TokenizedText(
            list(self._index), np.asarray(self._ids, np.int32), np.asarray(self._bounds, np.int64)
        )

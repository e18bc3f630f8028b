"""Words as numbers, and batches of them by length."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from bitext.text.code_points import encode
from fsa_translit.automaton.rules import Script
from fsa_translit.names.writing import WordCounts, Writing

PADDING, END = 0, 1
START: dict[Script, int] = {"latin": 2, "arabic": 3}
"""The decoder's first input, which tells it what script to write."""
UNTAGGED, NATIVE = END, 2
"""The encoder's last input, which tells it whether a name is known to be native. No source has a
`START`, so a tag can reuse its code."""

Numbers = NDArray[np.int64]
Tags = int | Sequence[int]
"""One tag for all words, or one for each."""


class Letters:
    """Numbers for the letters of both scripts. Only words of these letters can be coded."""

    def __init__(self, letters: str) -> None:
        symbols = "\0\n\2\3" + "".join(sorted(set(letters)))
        self.symbols, self.size = symbols, len(symbols)
        self._points = encode(symbols)
        self._codes = np.zeros(self._points.max() + 1, np.int16)
        self._codes[self._points] = np.arange(self.size)

    @classmethod
    def of(cls, writing: Writing) -> "Letters":
        return cls(writing.written("latin") + writing.written("arabic"))

    def codes_of(self, letters: str) -> NDArray[np.int16]:
        return self._codes[encode(letters)]

    def encode(self, words: Sequence[str], ends: Tags = END) -> NDArray[np.int16]:
        """Give an array (words, longest + 1) of each word's letters, its end, and `PADDING`."""
        width = max(map(len, words), default=0) + 1
        padded = "".join([f"{word}\n".ljust(width, "\0") for word in words])
        codes = self.codes_of(padded).reshape(len(words), width)
        codes[codes == END] = ends
        return codes

    def decode(self, codes: Numbers) -> list[str]:
        """Turn rows that each have one `END` into words."""
        return self._points[codes[codes != PADDING]].tobytes().decode("utf-32-le").split("\n")[:-1]


class Batch(NamedTuple):
    source: Tensor  # (B, S)
    target: Tensor  # (B, 1 + T), from `START` to `END` and padding


@dataclass(frozen=True)
class Examples:
    """Words and their spellings, as `Letters.encode` gives them. A target opens with `START`."""

    source: NDArray[np.int16]
    target: NDArray[np.int16]

    @classmethod
    def of(
        cls,
        letters: Letters,
        words: Sequence[str],
        spellings: Sequence[str],
        to: Sequence[Script],
        tags: Tags = UNTAGGED,
    ) -> "Examples":
        starts = np.array([START[script] for script in to], np.int16)
        targets = np.column_stack([starts, letters.encode(spellings)])
        return cls(letters.encode(words, tags), targets)

    def __len__(self) -> int:
        return len(self.source)

    def batch(self, rows: Numbers, device: torch.device) -> Batch:
        return Batch(*(trimmed(side[rows], device) for side in (self.source, self.target)))


def examples_of(
    counts: WordCounts,
    letters: Letters,
    directions: Sequence[Script],
    native: Container[tuple[str, str]] = (),
) -> tuple[Examples, NDArray[np.float32]]:
    """Give all the pairs in one direction, then in the next, with weights whose mean is 1.

    Half of the `native` pairs are tagged. The others teach the network to spell a native name that
    it is not told is one.
    """
    pairs = sorted(counts)
    rows = [(pair, to) for to in directions for pair in pairs]
    examples = Examples.of(
        letters,
        [pair[to == "arabic"] for pair, to in rows],
        [pair[to == "latin"] for pair, to in rows],
        [to for _, to in rows],
        [NATIVE if p in native and crc32(p[1].encode()) % 2 else UNTAGGED for p, _ in rows],
    )
    weights = np.tile(np.log1p([counts[pair] for pair in pairs]), len(directions))
    return examples, (weights / weights.mean()).astype(np.float32)


def trimmed(codes: NDArray[np.int16], device: torch.device) -> Tensor:
    """Make a tensor of the rows, without the columns that hold only padding."""
    width = np.count_nonzero(codes.any(0))
    return torch.from_numpy(codes[:, :width].astype(np.int64)).to(device, non_blocking=True)


def by_length(source: NDArray[np.int16], size: int, order: NDArray[np.number]) -> Iterator[Numbers]:
    """Yield up to `size` row numbers at a time, sorted by `order`, for words of one length."""
    lengths = np.count_nonzero(source, 1)
    rows = np.lexsort([order, lengths])
    for group in np.split(rows, np.flatnonzero(np.diff(lengths[rows])) + 1):
        if len(group):
            yield from np.array_split(group, -(-len(group) // size))

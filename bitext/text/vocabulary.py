"""Text as integer arrays, so that per-word work is done once for each distinct word."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.storage.digests import hash_lines
from bitext.text.code_points import LINE_FEED, decode
from bitext.text.word_array import WordArray, number_spans

Number = TypeVar("Number", bound=np.integer)
Item = TypeVar("Item")

_LINES_IN_A_BLOCK = 4_096
_SAMPLE = 4_000
_SPACE, _TAB = b" \t"


def in_blocks(lines: Iterable[Item], size: int = _LINES_IN_A_BLOCK) -> Iterator[list[Item]]:
    remaining = iter(lines)
    while block := list(islice(remaining, size)):
        yield block


def join_lines(lines: Sequence[str]) -> bytes:
    """Join lines as UTF-8, each ended by a line feed. One inside a line becomes a space."""
    text = "\n".join([*lines, ""])
    if text.count("\n") > len(lines):
        text = "".join(line.replace("\n", " ") + "\n" for line in lines)
    return text.encode("utf-8", "surrogatepass")


def number_strings(strings: Iterable[str]) -> tuple[list[str], NDArray[np.int32]]:
    """The distinct strings in order of first sight, and each string's index among them."""
    index: dict[str, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(index.__getitem__, strings), np.int32)
    return list(index), ids


def bounds_of(lengths: NDArray[np.integer] | NDArray[np.bool_]) -> NDArray[np.int64]:
    """Where runs of these lengths start in a flat array, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=bounds[1:])
    return bounds


def join_keys(high: NDArray[np.integer], low: NDArray[np.integer]) -> NDArray[np.int64]:
    """Two 32-bit numbers as one, which sorts by the first and then the second."""
    return high.astype(np.int64) << 32 | low


def split_keys(keys: NDArray[np.int64]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def lengths_of(bounds: NDArray[Number]) -> NDArray[Number]:
    """The inverse of `bounds_of`; `np.diff` takes four times as long on a single sentence."""
    return bounds[1:] - bounds[:-1]


def run_sums(
    values: NDArray[np.integer] | NDArray[np.bool_], bounds: NDArray[np.integer]
) -> NDArray[np.int64]:
    """Add up each run `values[bounds[n]:bounds[n + 1]]`. An empty one gives 0."""
    return lengths_of(bounds_of(values)[bounds])


def runs_of_lines(bounds: NDArray[np.int64], size: int) -> list[NDArray[np.int64]]:
    """Cut `bounds` into those of one run of whole lines or more, each with about `size` items."""
    firsts = bounds.searchsorted(np.arange(size, bounds[-1], size)).tolist()
    return [bounds[first : last + 1] for first, last in pairwise([0, *firsts, len(bounds) - 1])]


def distinct(numbers: NDArray[Number]) -> NDArray[Number]:
    """The distinct numbers in order. This sort is many times faster than `np.unique`."""
    ordered = np.sort(numbers)
    new = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=new[1:])
    return ordered[new]


def expand_ranges(starts: NDArray[np.integer], lengths: NDArray[np.integer]) -> NDArray[np.int32]:
    """`range(start, start + length)` for each start and length, joined into one array."""
    indices = np.empty(lengths.sum(), np.int32)
    _expand(starts.astype(np.int32), lengths.astype(np.int32), indices)
    return indices


@kernel
def _expand(
    starts: NDArray[np.int32], lengths: NDArray[np.int32], indices: NDArray[np.int32]
) -> None:
    size = 0
    for run in range(len(starts)):
        for step in range(lengths[run]):
            indices[size + step] = starts[run] + step
        size += lengths[run]


@lean_kernel
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB) | (byte == LINE_FEED)


@kernel
def _count_tokens(utf8: NDArray[np.uint8]) -> tuple[int, int]:
    """Count the tokens and the lines."""
    tokens, lines, following = 0, 0, utf8[1:]
    for at in range(len(following)):
        tokens += (not _is_blank(utf8[at])) & _is_blank(following[at])
        lines += utf8[at] == LINE_FEED
    return tokens, lines + (len(utf8) > 0 and utf8[-1] == LINE_FEED)


@kernel
def _find_tokens(
    utf8: NDArray[np.uint8], edges: NDArray[np.int64], bounds: NDArray[np.int64]
) -> None:
    """List where each token starts and ends, and how many tokens precede each line."""
    size, line, was_blank = 0, 0, True
    for at in range(len(utf8)):
        edges[np.uint64(min(size, len(edges) - 1))], is_blank = at, _is_blank(utf8[at])
        size, was_blank = size + (is_blank != was_blank), is_blank
        if utf8[at] == LINE_FEED:
            line += 1
            bounds[line] = size >> 1


class _StringsOnDemand:
    """An attribute that reads as a list of strings, and may be given as a `WordArray`."""

    def __get__(self, text: "TokenizedText | None", owner: type) -> list[str]:
        if text is None:
            raise AttributeError  # This tells `dataclass` that there is no default.
        words = text.__dict__["_types"]
        return words.strings if isinstance(words, WordArray) else words

    def __set__(self, text: "TokenizedText", words: list[str] | WordArray) -> None:
        text.__dict__["_types"] = words


@dataclass(frozen=True)
class TokenizedText:
    """Line n holds the tokens `types[t] for t in ids[bounds[n]:bounds[n + 1]]`."""

    types: _StringsOnDemand = _StringsOnDemand()  # noqa: RUF009
    ids: NDArray[np.int32]  # type: ignore[misc]  # mypy takes the line above for a default.
    bounds: NDArray[np.int64]  # type: ignore[misc]

    @cached_property
    def type_array(self) -> WordArray:
        """The distinct tokens, for work on all of them at once."""
        return WordArray.of(self.__dict__["_types"])

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> "TokenizedText":
        return cls.from_utf8(b"".join(map(join_lines, in_blocks(lines))))

    @classmethod
    def from_utf8(cls, text: bytes) -> "TokenizedText":
        """Tokenise the bytes that `join_lines` gives."""
        utf8 = np.frombuffer(text, np.uint8)
        tokens, lines = _count_tokens(utf8)
        edges, bounds = np.empty(2 * tokens + 1, np.int64), np.zeros(lines + 1, np.int64)
        _find_tokens(utf8, edges, bounds)
        return cls(*number_spans(utf8, edges[:-1:2], edges[1::2]), bounds)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the text without what is cached."""
        return TokenizedText, (self.__dict__["_types"], self.ids, self.bounds)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def tokens(self, line: int) -> list[str]:
        types = self.types
        return [types[t] for t in self.ids[self.bounds[line] : self.bounds[line + 1]].tolist()]

    def token_lists(self) -> Iterator[list[str]]:
        """Yield each line's tokens. This is much faster than `tokens` for each line."""
        running = np.array(self.types, object)[self.ids].tolist()
        return (running[first:end] for first, end in pairwise(self.bounds.tolist()))

    def spaced_lines(self, space: str = " ") -> list[str]:
        """Write each line's tokens with a `space` between each two."""
        running = self.type_array.take(self.ids)
        running.codes[running.bounds[1:] - 1] = ord(space)
        text, edges = decode(running.codes), running.bounds[self.bounds]
        ends = np.maximum(edges[1:] - 1, edges[:-1])
        return list(map(text.__getitem__, map(slice, edges.tolist(), ends.tolist())))

    def take(self, lines: NDArray[np.integer]) -> "TokenizedText":
        """The lines with these numbers."""
        sizes = lengths_of(self.bounds)[lines]
        ids = self.ids.take(expand_ranges(self.bounds[lines], sizes))
        return TokenizedText(self.type_array, ids, bounds_of(sizes))

    def without_unused_types(self) -> "TokenizedText":
        is_used = np.zeros(len(self.type_array), bool)
        is_used[self.ids] = True
        types, new_ids = self.type_array.take(is_used.nonzero()[0]), is_used.cumsum(dtype=np.int32)
        return TokenizedText(types, (new_ids - 1).take(self.ids), self.bounds)

    def sample(self) -> str:
        """Give tokens from all through the text, enough to tell its language by."""
        return " ".join(self.type_array.take(self.ids[:: len(self.ids) // _SAMPLE + 1]))

    def digest(self) -> str:
        """SHA-256 of the tokens and lines, whatever the file's encoding and spacing."""
        return hash_lines(self.types, (self.ids, self.bounds))

"""Lines as one block of UTF-8, so that a large text is read without a string for each line."""

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from bitext.kernels.intrinsics import count_ones, load_eight, trailing_zeros
from bitext.kernels.wrapping import wrapping_add
from bitext.text.code_points import LINE_FEED
from bitext.text.lines import (
    MAX_LINE_CHARACTERS,
    MOST_LINES_IN_A_BLOCK,
    PathLike,
    TextSource,
    is_at_hand,
    read_bytes,
    read_line_blocks,
)
from bitext.text.vocabulary import join_lines

Bytes = NDArray[np.uint8]

_ONES = 0x0101010101010101  # A one in each of eight bytes.
_HIGH_BITS = 0x8080808080808080 - 2**64


class Utf8Lines(NamedTuple):
    """Line n is `text[bounds[n]:bounds[n + 1]]`: `lengths[n]` characters, and a line feed."""

    text: bytes
    bounds: NDArray[np.int64]
    lengths: NDArray[np.int32]

    @classmethod
    def of(cls, lines: Sequence[str]) -> "Utf8Lines":
        return cls.of_text(join_lines(lines))

    @classmethod
    def of_text(cls, joined: bytes) -> "Utf8Lines":
        """Take the lines that end in a line feed, and leave out what follows the last."""
        text = np.frombuffer(joined + bytes(8), np.uint8)
        lines = np.count_nonzero(text == LINE_FEED)
        bounds, lengths = np.zeros(lines + 1, np.int64), np.empty(lines, np.int32)
        _measure_lines(text, bounds, lengths)
        return cls(joined[: bounds[-1]], bounds, lengths)

    @property
    def size(self) -> int:
        """The number of lines."""
        return len(self.lengths)

    def line(self, number: int) -> str:
        text = self.text[self.bounds[number] : self.bounds[number + 1] - 1]
        return text.decode("utf-8", "surrogatepass")

    def part(self, first: int, end: int | None = None) -> "Utf8Lines":
        """The lines `first:end`."""
        bounds = self.bounds[first : None if end is None else end + 1]
        text = self.text[bounds[0] : bounds[-1]]
        return Utf8Lines(text, bounds - bounds[0], self.lengths[first:end])


def read_utf8_blocks(source: TextSource, encoding: str = "utf-8") -> Iterator[Utf8Lines]:
    """The lines of `read_line_blocks` as UTF-8. A plain file is read many times faster so."""
    blocks = ([lines] for lines in read_line_blocks(source, encoding))
    return (lines for (lines,) in as_utf8(blocks, [source], encoding))


def as_utf8(
    blocks: Iterable[Sequence[list[str]]], sides: Sequence[TextSource | None], encoding: str
) -> Iterator[list[Utf8Lines]]:
    """Yield the lines of a general reader's `blocks`, which have a list for each of the `sides`.

    Files are read directly for as long as they are plain. At anything else the general reader
    catches up and takes over, so that it alone holds the rules for lines and names their faults.
    """
    paths = [side for side in sides if isinstance(side, str | os.PathLike) and is_at_hand(side)]
    are_files, ahead = len(paths) == len(sides) and all(map(os.path.isfile, paths)), 0
    for number, block in enumerate(blocks):
        if not number and are_files and encoding == "utf-8":
            for plain in _matched_blocks(paths, [lines[0] for lines in block]):
                if plain is None:
                    break
                ahead += plain[0].size
                yield plain
            else:
                return
        if ahead < len(block[0]):
            yield [Utf8Lines.of(lines[ahead:]) for lines in block]
        ahead = max(ahead - len(block[0]), 0)


def _matched_blocks(paths: list[PathLike], firsts: list[str]) -> Iterator[list[Utf8Lines] | None]:
    """Yield None if a file is not plain, ends early, or has another first line than `firsts`."""
    readers, ended = list(map(read_plain_start, paths)), Utf8Lines.of([])
    held = [next(reader, None) for reader in readers]
    if [lines and lines.line(0) for lines in held] != firsts:
        yield None
    while len(sides := [lines for lines in held if lines and lines.size]) == len(paths):
        size = min(MOST_LINES_IN_A_BLOCK, *(lines.size for lines in sides))
        yield [lines.part(0, size) for lines in sides]
        held = [
            lines.part(size) if size < lines.size else next(reader, ended)
            for lines, reader in zip(sides, readers, strict=True)
        ]
    if any(lines is not ended for lines in held):
        yield None


def read_plain_start(path: PathLike) -> Iterator[Utf8Lines | None]:
    """Yield the lines of a UTF-8 file in blocks, and None where `read_lines` must take over.

    That is where it might refuse or change the text. Only CRLF and a first byte order mark pass.
    """
    rest = None
    for piece in read_bytes(path):
        text = piece.removeprefix(codecs.BOM_UTF8) if rest is None else rest + piece
        lines = Utf8Lines.of_text(text := text.replace(b"\r\n", b"\n") if b"\r" in text else text)
        rest = text[len(lines.text) :]
        if len(text) > MAX_LINE_CHARACTERS or b"\r" in rest[:-1] or not _is_plain(lines):
            yield None
        elif lines.size:
            yield lines
    if rest:
        last = Utf8Lines.of_text(rest + b"\n")
        yield last if _is_plain(last) else None


def _is_plain(lines: Utf8Lines) -> bool:
    text = np.frombuffer(b"\n\n\n" + lines.text, np.uint8)
    return not _has_faults(text[:-3], text[1:-2], text[2:-1], text[3:])


@kernel
def _measure_lines(text: Bytes, bounds: NDArray[np.int64], lengths: NDArray[np.int32]) -> None:
    """Read eight bytes at a time. `text` must have as many to spare after its last line."""
    at = 0
    for line in range(len(lengths)):
        feeds = continuations = 0
        while not feeds:
            eight = load_eight(text, at)
            others = eight ^ LINE_FEED * _ONES
            feeds = wrapping_add(others, -_ONES) & ~others & _HIGH_BITS  # The lowest is exact.
            before_feed = wrapping_add(feeds, -1) & ~feeds
            continuations += count_ones(eight & ~(eight << 1) & _HIGH_BITS & before_feed)
            at += trailing_zeros(feeds) >> 3
        lengths[line], at = at - bounds[line] - continuations, at + 1
        bounds[line + 1] = at


@kernel
def _has_faults(first: Bytes, second: Bytes, third: Bytes, fourth: Bytes) -> bool:
    """Look in each run of four bytes for bad UTF-8, NUL, CR, or a line's byte order mark."""
    found = False
    for at in range(len(fourth)):
        a, b, c, d = first[at], second[at], third[at], fourth[at]
        found |= ((a >= 0xF0) | (b >= 0xE0) | (c >= 0xC0)) != ((d >= 0x80) & (d < 0xC0))
        found |= (d == 0) | (d == 0x0D) | (d == 0xC0) | (d == 0xC1) | (d > 0xF4)
        found |= (c == 0xE0) & (d < 0xA0) | (c == 0xED) & (d >= 0xA0)  # Overlong, or a surrogate.
        found |= (c == 0xF0) & (d < 0x90) | (c == 0xF4) & (d >= 0x90)  # Overlong, or too high.
        found |= (a == LINE_FEED) & (b == 0xEF) & (c == 0xBB) & (d == 0xBF)
    return found

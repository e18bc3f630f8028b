"""Tokenised text and links on disk."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.formats.row_parsing import Distinct, Fields, Vocabulary
from bitext.formats.row_printing import Bytes, PackedWords, open_for_pieces, print_lines, print_text
from bitext.links import Links
from bitext.runtime.scratch import SpillFolder
from bitext.runtime.spooling.arrays import Array, Chunk, Spool
from bitext.runtime.spooling.sharding import resting_memory
from bitext.runtime.workers import Workers
from bitext.storage.digests import hash_lines
from bitext.text.lines import PathLike
from bitext.text.utf8_lines import Utf8Lines
from bitext.text.vocabulary import (
    TokenizedText,
    bounds_of,
    join_keys,
    lengths_of,
    number_strings,
    split_keys,
)

MAX_TOKENS = 2**31 - 2**27
"""Positions are 32-bit numbers, and a language model adds two markers to each line."""

_TOKENS_IN_BLOCK = 200_000
_CHARACTERS_IN_BLOCK, _BYTES_A_CHARACTER = 1_000_000, 30


@dataclass(frozen=True)
class SpooledLines:
    """Line n has the values `bounds[n]:bounds[n + 1]`."""

    values: Spool
    bounds: Spool

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def start_of(self, line: int) -> int:
        return int(self.bounds.read(line, line + 1)[0])

    def read(self, lines: range) -> tuple[Array, NDArray[np.int64]]:
        bounds = self.bounds.read(lines.start, lines.stop + 1)
        return self.values.read(int(bounds[0]), int(bounds[-1])), bounds - bounds[0]

    def shards(self, size: int | None = None) -> list[range]:
        """Ranges of lines with about `size` values each. A line counts as a value too."""
        cuts, reached = [], -1
        for first, bounds in zip(self.bounds.bounds, self.bounds, strict=False):
            shards = (bounds + np.arange(first, first + len(bounds))) // (size or _TOKENS_IN_BLOCK)
            cuts += (first + np.flatnonzero(np.diff(shards, prepend=reached))).tolist()
            reached = shards.max(initial=reached)
        return [range(*ends) for ends in pairwise(sorted({*cuts, len(self)}))]

    def extended(
        self, values: Array, bounds: NDArray[np.int64], spill_folder: SpillFolder
    ) -> "SpooledLines":
        return SpooledLines(
            Spool([*self.values.chunks, Chunk.of(spill_folder, values)]),
            Spool([*self.bounds.chunks, Chunk.of(spill_folder, len(self.values) + bounds[1:])]),
        )

    def digest(self, words: Iterable[str] = ()) -> str:
        return hash_lines(words, chain(self.values, self.bounds))

    def discard(self) -> None:
        self.values.discard()
        self.bounds.discard()


class _LineSpooler:
    def __init__(self, spill_folder: SpillFolder, dtype: type[np.integer]) -> None:
        self._spill_folder, self._size = spill_folder, 0
        self._values = [Chunk.of(spill_folder, np.zeros(0, dtype))]
        self._bounds = [Chunk.of(spill_folder, np.zeros(1, np.int64))]

    def add(self, values: Array, bounds: NDArray[np.int64]) -> None:
        self._values.append(Chunk.of(self._spill_folder, values))
        self._bounds.append(Chunk.of(self._spill_folder, self._size + bounds[1:]))
        self._size += len(values)
        if self._size > MAX_TOKENS:
            raise UserError(f"the text is too large: the limit is {MAX_TOKENS:,} tokens or links")

    def finish(self) -> SpooledLines:
        return SpooledLines(Spool(self._values), Spool(self._bounds))


@dataclass(frozen=True)
class SpooledText:
    """A `TokenizedText` of which only the vocabulary is in memory. Every type occurs."""

    types: list[str]
    counts: NDArray[np.int64]
    lines: SpooledLines
    numbers: NDArray[np.int32]
    """The type of each value of `lines`."""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def tokens(self) -> int:
        return len(self.lines.values)

    def read(self, lines: range) -> TokenizedText:
        values, bounds = self.lines.read(lines)
        return TokenizedText(self.types, self.numbers.take(values), bounds)

    def line(self, number: int) -> str:
        return " ".join(self.read(range(number, number + 1)).tokens(0))

    def blocks(self) -> Iterator[TokenizedText]:
        return map(self.read, self.lines.shards())

    def extended(self, more: TokenizedText, spill_folder: SpillFolder) -> "SpooledText":
        types, ids = number_strings([*self.types, *more.types])
        ids = ids[len(self.types) :]
        counts = np.bincount(ids[more.ids], minlength=len(types))
        counts[: len(self.counts)] += self.counts
        lines = self.lines.extended(len(self.numbers) + more.ids, more.bounds, spill_folder)
        return SpooledText(types, counts, lines, np.append(self.numbers, ids))

    def write(self, path: PathLike) -> None:
        words = PackedWords.of(self.types)
        with open_for_pieces(path) as write:
            for block in self.blocks():
                write(print_lines(words, block.ids, block.bounds, path))

    def digest(self) -> str:
        return self.lines.digest(self.types)


class TextSpooler:
    """Collects blocks whose ids are all into `types`, a list that may grow meanwhile."""

    def __init__(self, spill_folder: SpillFolder, types: Iterable[str]) -> None:
        self._lines, self._types = _LineSpooler(spill_folder, np.int32), types
        self._counts = np.zeros(0, np.int64)

    def add(self, ids: NDArray[np.int32], bounds: NDArray[np.int64]) -> None:
        self._lines.add(ids, bounds)
        if (missing := ids.max(initial=-1) + 1 - len(self._counts)) > 0:
            self._counts = np.pad(self._counts, (0, missing + len(self._counts)))
        np.add.at(self._counts, ids, 1)

    def finish(self) -> SpooledText:
        used = self._counts > 0
        types = [word for word, is_used in zip(self._types, used.tolist(), strict=False) if is_used]
        numbers = used.cumsum(dtype=np.int32) - 1
        return SpooledText(types, self._counts[used], self._lines.finish(), numbers)


def spool_columns(
    blocks: Iterable[Iterable[list[str]]], width: int, workers: Workers
) -> list[SpooledText]:
    """Split lines into tokens. Each block has some more lines of each of `width` texts."""
    large = _large_blocks(blocks, width)
    return spool_utf8(((column, Utf8Lines.of(lines)) for column, lines in large), width, workers)


def spool_utf8(
    blocks: Iterable[tuple[int, Utf8Lines]], width: int, workers: Workers
) -> list[SpooledText]:
    """As `spool_columns`. Each block has the number of a text, and some more of its lines."""
    workers = workers.within_memory(resting_memory(0), _BYTES_A_CHARACTER * _CHARACTERS_IN_BLOCK)
    vocabularies = [Vocabulary() for _ in range(width)]
    spoolers = [TextSpooler(workers.scratch.spill_folder, known.words) for known in vocabularies]
    for column, found, bounds in workers.map("reading", _split, blocks):
        spoolers[column].add(vocabularies[column].number(found), bounds)
    return [spooler.finish() for spooler in spoolers]


def _large_blocks(
    blocks: Iterable[Iterable[list[str]]], width: int
) -> Iterator[tuple[int, list[str]]]:
    """Join small blocks, since a word is looked up once for each block that it occurs in."""
    waiting, sizes = [list[str]() for _ in range(width)], [0] * width
    for block in blocks:
        for column, lines in enumerate(block):
            waiting[column] += lines
            sizes[column] += sum(map(len, lines)) + len(lines)
            if sizes[column] >= _CHARACTERS_IN_BLOCK:
                yield column, waiting[column]
                waiting[column], sizes[column] = [], 0
    yield from ((column, lines) for column, lines in enumerate(waiting) if lines)


def _split(block: tuple[int, Utf8Lines]) -> tuple[int, Distinct, NDArray[np.int64]]:
    column, lines = block
    fields, lengths = Fields.of_utf8(lines.text, lines.size, 0), np.zeros(lines.size, np.int32)
    lengths[fields.lines] = lengths_of(fields.bounds)
    return column, fields.distinct(np.arange(len(fields.keys))), bounds_of(lengths)


@dataclass(frozen=True)
class SpooledLinks:
    """The word links of a corpus, on disk."""

    lines: SpooledLines

    @classmethod
    def of(cls, blocks: Iterable[Links], spill_folder: SpillFolder) -> "SpooledLinks":
        spooler = LinkSpooler(spill_folder)
        for links in blocks:
            spooler.add(links)
        return spooler.finish()

    def read(self, lines: range) -> Links:
        keys, bounds = self.lines.read(lines)
        return Links(bounds, *split_keys(keys))

    def extended(self, more: Links, spill_folder: SpillFolder) -> "SpooledLinks":
        keys = join_keys(more.source, more.target)
        return SpooledLinks(self.lines.extended(keys, more.bounds, spill_folder))

    def write(self, path: PathLike, workers: Workers) -> None:
        def printed(lines: range) -> Bytes:
            return print_text(self.read(lines).text(), path)

        with open_for_pieces(path) as write:
            for piece in workers.map("writing links", printed, self.lines.shards()):
                write(piece)


class LinkSpooler:
    """Collects blocks of links into `SpooledLinks`."""

    def __init__(self, spill_folder: SpillFolder) -> None:
        self._lines = _LineSpooler(spill_folder, np.int64)

    def add(self, links: Links) -> None:
        self._lines.add(join_keys(links.source, links.target), links.bounds)

    def finish(self) -> SpooledLinks:
        return SpooledLinks(self._lines.finish())

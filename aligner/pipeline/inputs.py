"""Sentence pairs as the aligner takes them: plain text, or another tool's CoNLL-U."""

import hashlib
import logging
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import Analysis, read_conllu
from bitext.errors import UserError
from bitext.formats.folder_pairs import without_notes
from bitext.formats.headings import Columns
from bitext.parallel import read_utf8_pair_blocks
from bitext.runtime.workers import Workers
from bitext.text.arrivals import batches_as_they_arrive
from bitext.text.lines import (
    TextSource,
    is_at_hand,
    name_of,
    read_lines,
    suffix_of,
    without_blank_end,
)
from bitext.text.shifts import warn_of_shift
from bitext.text.utf8_lines import Utf8Lines
from bitext.text.vocabulary import TokenizedText, bounds_of, lengths_of

_CONLLU_NAME = re.compile(r"\.conllu?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_CHARACTERS_IN_A_TOKEN = 5
_COMPRESSION = 4  # About how much text shrinks.
_CHARACTERS_FOR_THREADS = 100_000
_LINES_IN_A_BLOCK = 256
_LINE_WEIGHT = 20  # What a line costs besides its characters.


class Pairs(NamedTuple):
    """The source and the target, each perhaps with an analysis that the user brought."""

    texts: tuple[TokenizedText, TokenizedText]
    analyses: tuple[Analysis | None, Analysis | None] = (None, None)
    first_line: int = 0

    def tokenized(self, workers: Workers) -> "Pairs":
        return self

    def sizes(self) -> NDArray[np.int64]:
        """About how many bytes each pair has."""
        return _CHARACTERS_IN_A_TOKEN * lengths_of(self.texts[0].bounds + self.texts[1].bounds)

    def pairs_at(self, lines: Sequence[int]) -> list[tuple[str, ...]]:
        return [tuple(" ".join(text.tokens(line)) for text in self.texts) for line in lines]

    @property
    def is_tagged(self) -> bool:
        return None not in self.analyses

    @property
    def characters(self) -> int:
        return _CHARACTERS_IN_A_TOKEN * sum(len(text.ids) for text in self.texts)


class Lines(NamedTuple):
    """Pairs as they were read, which follow `first_line` others. Each side is joined UTF-8."""

    sides: tuple[bytes, bytes]
    first_line: int
    characters: int
    bounds: tuple[NDArray[np.int64], NDArray[np.int64]]  # Where each side's lines start.

    @classmethod
    def of_block(cls, source: Utf8Lines, target: Utf8Lines, first_line: int) -> "Lines":
        size = int(source.lengths.sum() + target.lengths.sum()) + _LINE_WEIGHT * source.size
        return cls((source.text, target.text), first_line, size, (source.bounds, target.bounds))

    @property
    def is_tagged(self) -> bool:
        return False

    def tokenized(self, workers: Workers) -> Pairs:
        source, target = workers.map("reading", TokenizedText.from_utf8, self.sides)
        return Pairs((source, target), first_line=self.first_line)

    def sizes(self) -> NDArray[np.int64]:
        """How many bytes each pair has, less its line ends."""
        return lengths_of(self.bounds[0] + self.bounds[1]) - 2

    def pairs_at(self, lines: Sequence[int]) -> list[tuple[str, ...]]:
        return [
            tuple(
                side[starts[line] : starts[line + 1] - 1].decode("utf-8", "surrogatepass")
                for side, starts in zip(self.sides, self.bounds, strict=True)
            )
            for line in lines
        ]


Part = Pairs | Lines


def workers_for(part: Part, workers: Workers) -> Workers:
    """Use one thread where starting more would cost more than the job."""
    is_small = part.characters < _CHARACTERS_FOR_THREADS
    return Workers(threads=1, progress=workers.progress) if is_small else workers


@dataclass(frozen=True)
class Input:
    """Parallel text to be read. A side is CoNLL-U if its file is so named, or if `conllu`."""

    source: TextSource
    target: TextSource | None = None
    encoding: str = "utf-8"
    conllu: bool = False
    columns: Columns | None = None
    warns_of_shift: bool = True
    hashes: Sequence["hashlib._Hash"] = ()
    """None, or one for each side, which is updated with the text as it is read."""

    @property
    def is_at_hand(self) -> bool:
        """Whether all the text is there to read. On a pipe, each line may wait for its answer."""
        return all(map(is_at_hand, self._sides))

    @property
    def files(self) -> list[Path] | None:
        """The input's files, if it is all in ordinary ones."""
        paths = [Path(side) for side in self._sides if isinstance(side, str | os.PathLike)]
        return paths if len(paths) == len(self._sides) and self.is_at_hand else None

    @property
    def likely_bytes(self) -> int:
        """About how large the text is. Lines from Python may tell that by an `nbytes`."""
        return sum(getattr(side, "nbytes", 0) for side in self._sides) + sum(
            file.stat().st_size * (1 if suffix_of(file) == file.suffix.lower() else _COMPRESSION)
            for file in self.files or ()
        )

    def count_lines(self) -> Iterator[int]:
        """Yield the running total of lines, if they can be read again afterwards."""
        if self.files and not any(self._analysed):
            blocks = read_utf8_pair_blocks(self.source, self.target, self.encoding, self.columns)
            with without_notes(logging.ERROR):  # They are given when it is read again.
                yield from accumulate(lines.size for lines, _ in blocks)

    def parts(self, characters: int | None, least_lines: int = 0) -> Iterator[Part]:
        """Yield one part or more of about this size. The first has at least `least_lines`.

        CoNLL-U is always one part.
        """
        if any(self._analysed):
            yield self._read_conllu()
            return
        held: list[Lines] = []
        size = end = 0
        for block in self._blocks(waits=characters != 0):
            held.append(block)
            size, end = size + block.characters, end + len(block.bounds[0]) - 1
            if characters is not None and size >= characters and end >= least_lines:
                size = 0
                yield _emptied(held)
        if held or not end:
            yield _emptied(held)

    def parts_as_they_arrive(self, characters: int) -> Iterator[Part]:
        """Yield parts of up to about this size. None waits for a writer that has paused."""
        is_named = all(
            isinstance(side, str | os.PathLike) or is_at_hand(side) for side in self._sides
        )
        # A generator may itself wait for the answer to its last line, so nothing reads ahead of it.
        if any(self._analysed) or not is_named:
            return self.parts(0)
        batches = batches_as_they_arrive(
            self._blocks(waits=False), attrgetter("characters"), characters
        )
        return map(_emptied, batches)

    def _blocks(self, waits: bool) -> Iterator[Lines]:
        """Unless it `waits` for more, each line is given as soon as it has arrived."""
        given = self.source, self.target, self.encoding, self.columns
        blocks = read_utf8_pair_blocks(*given, _LINES_IN_A_BLOCK if waits else 1)
        end = 0
        seen: list[list[NDArray[np.int32]]] = [[], []]  # The lengths of each side's lines.
        for sides in blocks:
            for side, lengths in zip(sides, seen, strict=True):
                lengths.append(side.lengths)
            for side, digest in zip(sides, self.hashes, strict=False):
                digest.update(side.text)
            yield Lines.of_block(*sides, end)
            end += sides[0].size
        if end and self.warns_of_shift:
            names = "the source", "the target"
            if self.target is not None:
                names = name_of(self.source, names[0]), name_of(self.target, names[1])
            warn_of_shift(np.concatenate(seen[0]), np.concatenate(seen[1]), names)

    @property
    def _sides(self) -> list[TextSource]:
        return [self.source] if self.target is None else [self.source, self.target]

    @property
    def _analysed(self) -> list[bool]:
        return [self.conllu or _CONLLU_NAME.search(name_of(s)) is not None for s in self._sides]

    def _read_conllu(self) -> Pairs:
        if self.target is None:
            raise UserError("CoNLL-U holds one language. Give two files")
        tagged = [
            read_conllu(side, self.encoding) if analysed else None
            for side, analysed in zip(self._sides, self._analysed, strict=True)
        ]
        count = next(len(side[0]) for side in tagged if side)
        (left, left_analysis), (right, right_analysis) = (
            found or (self._read_plain(side, count), None)
            for side, found in zip(self._sides, tagged, strict=True)
        )
        if len(left) != len(right):
            names = name_of(self.source, "the source"), name_of(self.target, "the target")
            raise UserError(f"{names[0]} has {len(left)} sentences but {names[1]} has {len(right)}")
        for text, digest in zip((left, right), self.hashes, strict=False):
            digest.update(text.digest().encode())
        return Pairs((left, right), (left_analysis, right_analysis))

    def _read_plain(self, side: TextSource, count: int) -> TokenizedText:
        lines = list(read_lines(side, self.encoding))
        return TokenizedText.from_lines(without_blank_end(lines, count, name_of(side, "the text")))


def _emptied(blocks: list[Lines]) -> Lines:
    """Join the blocks, and free them."""
    if len(blocks) <= 1:
        return blocks.pop() if blocks else Lines.of_block(Utf8Lines.of([]), Utf8Lines.of([]), 0)
    source, target = (b"".join(block.sides[side] for block in blocks) for side in (0, 1))
    sizes = np.concatenate([np.diff(block.bounds) for block in blocks], axis=1)
    first_line, characters = blocks[0].first_line, sum(block.characters for block in blocks)
    blocks.clear()
    return Lines(
        (source, target), first_line, characters, (bounds_of(sizes[0]), bounds_of(sizes[1]))
    )


def read_input(
    source: TextSource,
    target: TextSource | None,
    encoding: str = "utf-8",
    conllu: bool = False,
    columns: Columns | None = None,
) -> Pairs:
    """Read all pairs into memory."""
    (whole,) = Input(source, target, encoding, conllu, columns).parts(None)
    return whole.tokenized(Workers(threads=1))

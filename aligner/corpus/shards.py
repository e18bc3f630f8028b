"""Sentence pairs made ready for alignment: segmented, checked, and cut into shards."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import Analysis
from aligner.corpus.given_text import GivenText
from bitext.kernels.compiling import kernel
from bitext.languages import Language
from bitext.links import link_keys
from bitext.text.segmented import SegmentedText
from bitext.text.vocabulary import bounds_of, expand_ranges, lengths_of

DEFAULT_MAX_LENGTH = 1_000
HIGHEST_MAX_LENGTH = 5_000

_SHARD_CELLS = 1_000_000
# Short sentences count as longer, since linking also works on each segment.
_CELLS_PER_SEGMENT = 40
# A token has few segments, but a run of punctuation can have any number.
_SEGMENTS_PER_TOKEN = 3

Either = TypeVar("Either")


class Fault(NamedTuple):
    """What is wrong with a pair, what follows from it, and the level at which that is logged."""

    level: int
    cause: str
    outcome: str = "no links"


class ShardSide(NamedTuple):
    """One side of a shard. Sentence n is the running segments `rows[bounds[n]:bounds[n + 1]]`."""

    rows: NDArray[np.int32]
    bounds: NDArray[np.int64]


class Cells(NamedTuple):
    """Pairs of segments in a shard: the sentence, and each segment's position within it."""

    sentence: NDArray[np.int32]
    source: NDArray[np.int32]
    target: NDArray[np.int32]

    def take(self, which: NDArray[np.bool_] | NDArray[np.integer]) -> "Cells":
        return Cells(self.sentence[which], self.source[which], self.target[which])

    def keys(self) -> NDArray[np.int64]:
        """One number for each cell, which sorts by sentence, source and target."""
        return link_keys(*self)


class SpanPairs(NamedTuple):
    """Pairs of runs of places, `first:end` on each side. A place is an index into a `ShardSide`."""

    source_first: NDArray[np.int64]
    source_end: NDArray[np.int64]
    target_first: NDArray[np.int64]
    target_end: NDArray[np.int64]

    def take(self, which: NDArray[np.integer]) -> "SpanPairs":
        return SpanPairs(*(places[which] for places in self))


@dataclass(frozen=True)
class Shard:
    """Some pairs of a corpus, none with an empty side. `lines` are their 0-based line numbers."""

    lines: NDArray[np.int64]
    source: ShardSide
    target: ShardSide

    @property
    def spans(self) -> tuple[ShardSide, ShardSide]:
        return self.source, self.target

    def places(self, cells: Cells) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where the two segments of each cell lie in this shard's spans."""
        return (
            self.source.bounds.take(cells.sentence) + cells.source,
            self.target.bounds.take(cells.sentence) + cells.target,
        )

    def cells(self, source: NDArray[np.integer], target: NDArray[np.integer]) -> Cells:
        """The inverse of `places`."""
        cells, places = np.empty((3, len(source)), np.int32), np.array([source, target], np.int64)
        _locate(self.source.bounds, self.target.bounds, places, cells)
        return Cells(*cells)

    def rows(self, cells: Cells) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The two running segments of each cell."""
        source, target = self.places(cells)
        return self.source.rows.take(source), self.target.rows.take(target)


@dataclass(frozen=True)
class Corpus:
    """A corpus, or the part of one that follows `first_line` lines.

    A lone side in Arabic script is the target here, and `flipped` says that the user gave the
    target first. `given` leads back from these texts to the user's own tokens.
    """

    source: SegmentedText
    target: SegmentedText
    flipped: bool
    given: GivenText
    first_line: int
    shard_lines: Sequence[NDArray[np.int64]]
    skipped: Mapping[Fault, NDArray[np.int64]]
    analyses: tuple[Analysis, Analysis] | None = None

    @property
    def texts(self) -> tuple[SegmentedText, SegmentedText]:
        return self.source, self.target

    @property
    def languages(self) -> tuple[Language, Language]:
        return self.source.language, self.target.language

    @property
    def has_arabic_target(self) -> bool:
        """Whether the target alone is in Arabic script, so that its names can be romanised."""
        return self.target.language.script == "Arab" and self.source.language.script != "Arab"

    @property
    def turned(self) -> NDArray[np.bool_]:
        """Which pairs the user gave the other way round from the rest."""
        return self.given.exchanged != self.flipped

    def token_links(self, shard: Shard, cells: Cells) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
        """Keys for the links of the user's tokens that `cells` stand for, and the cell of each.

        A link between two marks that cling to words says nothing of the words, and is left out.
        """
        source, target = shard.rows(cells)
        usable = np.flatnonzero(~(self.source.clings(source) & self.target.clings(target)))
        lines = shard.lines[cells.sentence[usable]]
        keys, origin = self.given.link_keys(self.texts, lines, (source[usable], target[usable]))
        return keys, usable[origin]

    def as_given(self, source: Either, target: Either) -> tuple[Either, Either]:
        """Two things in the order of the user's sides, or back again."""
        return (target, source) if self.flipped else (source, target)

    def shard(self, index: int) -> Shard:
        lines = self.shard_lines[index]
        return Shard(lines, _span(self.source, lines), _span(self.target, lines))

    @property
    def shard_indices(self) -> range:
        return range(len(self.shard_lines))


def make_corpus(
    source: SegmentedText,
    target: SegmentedText,
    max_length: int,
    flipped: bool = False,
    given: GivenText | None = None,
    first_line: int = 0,
    shard_scale: int = 1,
) -> Corpus:
    """Set aside the pairs that can't be aligned, and share the others among shards."""
    texts = (target.text, source.text) if flipped else (source.text, target.text)
    given = given or GivenText.unchanged(texts, flipped)
    sources, targets = lengths_of(source.bounds), lengths_of(target.bounds)
    tokens = np.maximum(lengths_of(source.text.bounds), lengths_of(target.text.bounds))
    most_segments = _SEGMENTS_PER_TOKEN * max(max_length, DEFAULT_MAX_LENGTH)
    empty = sources * targets == 0
    too_long = ~empty & (tokens > max_length)
    too_fine = ~empty & ~too_long & (np.maximum(sources, targets) > most_segments)
    faults = {
        Fault(logging.INFO, "an empty side"): empty,
        Fault(
            logging.WARNING, f"more than {max_length:,} tokens on a side (--max-length)"
        ): too_long,
        Fault(logging.WARNING, f"more than {most_segments:,} words and marks on a side"): too_fine,
    }
    skipped = {fault: np.flatnonzero(found) for fault, found in faults.items()}

    lines = np.flatnonzero(~(empty | too_long | too_fine))
    cells = np.maximum(sources * targets, _CELLS_PER_SEGMENT * targets)[lines]
    shard_of_line = (np.cumsum(cells) - cells) // (shard_scale * _SHARD_CELLS)
    cuts = [*np.flatnonzero(np.diff(shard_of_line, prepend=-1)).tolist(), len(lines)]
    shards = [lines[first:end] for first, end in pairwise(cuts)]
    return Corpus(source, target, flipped, given, first_line, shards, skipped)


def _span(text: SegmentedText, lines: NDArray[np.int64]) -> ShardSide:
    if len(lines) and lines[-1] - lines[0] + 1 == len(lines):  # As a rule, no line is skipped.
        bounds = text.bounds[lines[0] : lines[-1] + 2]
        return ShardSide(np.arange(bounds[0], bounds[-1], dtype=np.int32), bounds - bounds[0])
    lengths = text.bounds[lines + 1] - text.bounds[lines]
    return ShardSide(expand_ranges(text.bounds[lines], lengths), bounds_of(lengths))


@kernel
def _locate(
    sources: NDArray[np.int64],
    targets: NDArray[np.int64],
    places: NDArray[np.int64],
    cells: NDArray[np.int32],
) -> None:
    """Walk from each cell's sentence to the next's, since cells come nearly in order."""
    n = 0
    for k, place in enumerate(places[0]):
        while not sources[n] <= place < sources[n + 1]:
            n += 1 if place >= sources[n] else -1
        cells[0, k], cells[1, k], cells[2, k] = n, place - sources[n], places[1, k] - targets[n]

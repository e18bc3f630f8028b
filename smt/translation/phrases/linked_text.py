"""Parallel text with its links, on disk and a shard at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.links import Links
from bitext.runtime.spooling.lines import SpooledLinks, SpooledText
from bitext.text.vocabulary import TokenizedText, bounds_of, lengths_of

FAR = np.int32(2**31 - 1)


class LinkedSide(NamedTuple):
    """Token p is linked to the other side's `partners[link_bounds[p]:link_bounds[p + 1]]`.

    Positions count from the start of the shard.
    """

    words: NDArray[np.int32]
    line_bounds: NDArray[np.int64]
    link_bounds: NDArray[np.int64]
    partners: NDArray[np.int32]
    lowest: NDArray[np.int32]
    """Each token's first partner, or `FAR`."""
    highest: NDArray[np.int32]
    """Each token's last partner, or -1."""
    key_sums: NDArray[np.int64]
    """The sum of the keys of the tokens before each position. See `LinkedCorpus.word_keys`."""

    @classmethod
    def of(
        cls,
        text: TokenizedText,
        other: TokenizedText,
        links: Links,
        keys: NDArray[np.int64] | None = None,
    ) -> "LinkedSide":
        lines = links.line_numbers()
        counts = np.bincount(text.bounds[lines] + links.source, minlength=len(text.ids))
        bounds, partners = bounds_of(counts), (other.bounds[lines] + links.target).astype(np.int32)
        padded = np.append(partners, FAR)
        lowest = np.where(counts, padded[bounds[:-1]], FAR)
        highest = np.where(counts, padded[bounds[1:] - 1], np.int32(-1))
        sums = np.zeros(len(bounds), np.int64) if keys is None else bounds_of(keys.take(text.ids))
        return cls(text.ids, text.bounds, bounds, partners, lowest, highest, sums)

    def link_owners(self) -> NDArray[np.int32]:
        """The position on this side of each entry of `partners`."""
        return np.arange(len(self.words), dtype=np.int32).repeat(lengths_of(self.link_bounds))


@dataclass(frozen=True)
class LinkedCorpus:
    """Two texts and their word links, which must lie inside their sentences."""

    source: SpooledText
    target: SpooledText
    links: SpooledLinks
    word_keys: Sequence[NDArray[np.int64] | None] = (None, None)
    """A key for each type of each side. A pair's two phrases must have the same sum of keys."""

    def read(self, lines: range) -> tuple[LinkedSide, LinkedSide]:
        source, target = self.source.read(lines), self.target.read(lines)
        links, (source_keys, target_keys) = self.links.read(lines), self.word_keys
        return LinkedSide.of(source, target, links, source_keys), LinkedSide.of(
            target, source, links.swapped(), target_keys
        )

    def start_of(self, line: int) -> tuple[int, int]:
        """The position of a line in the whole of each side."""
        return self.source.lines.start_of(line), self.target.lines.start_of(line)

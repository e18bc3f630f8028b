"""Parallel text with its links, indexed by position in the whole text."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.links import Links
from bitext.vocabulary import TokenizedText, bounds_of


class Side(NamedTuple):
    """Token p is linked to the other side's `partners[link_bounds[p]:link_bounds[p + 1]]`."""

    words: NDArray[np.int32]
    link_bounds: NDArray[np.int64]
    partners: NDArray[np.int32]
    lines: NDArray[np.int32]
    line_bounds: NDArray[np.int64]

    def link_owners(self) -> NDArray[np.int32]:
        """The position on this side of each entry of `partners`."""
        return np.repeat(np.arange(len(self.words), dtype=np.int32), np.diff(self.link_bounds))


@dataclass(frozen=True)
class LinkedText:
    source_words: list[str]
    target_words: list[str]
    source: Side
    target: Side

    @classmethod
    def of(cls, source: TokenizedText, target: TokenizedText, links: Links) -> "LinkedText":
        """The links must lie inside their sentences."""
        return cls(
            source.types,
            target.types,
            _side(source, target, links),
            _side(target, source, links.swapped()),
        )


def _side(text: TokenizedText, other: TokenizedText, links: Links) -> Side:
    lines = links.line_numbers()
    owners = text.bounds[lines] + links.source
    return Side(
        text.ids,
        link_bounds=bounds_of(np.bincount(owners, minlength=len(text.ids))),
        partners=(other.bounds[lines] + links.target).astype(np.int32),
        lines=np.repeat(np.arange(len(text), dtype=np.int32), np.diff(text.bounds)),
        line_bounds=text.bounds,
    )

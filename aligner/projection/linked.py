"""Sentences, their translations, and the links between them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.projection.sentences import SentenceBatch
from aligner.projection.splicing import Ints
from bitext.languages import Language
from bitext.links import Links


class WeightedLinks(NamedTuple):
    """Links, and the probability of each."""

    links: Links
    probability: NDArray[np.float32]

    @classmethod
    def certain(cls, links: Links) -> "WeightedLinks":
        return cls(links, np.ones(len(links.source), np.float32))

    def part(self, first: int, end: int) -> "WeightedLinks":
        """Take the lines `first:end`."""
        span = slice(self.links.bounds[first], self.links.bounds[end])
        return WeightedLinks(self.links.part(first, end), self.probability[span])


class LinkQueue:
    """Hands out the lines of some parts in other portions. After the last, lines have no links."""

    def __init__(self, parts: Iterable[WeightedLinks]) -> None:
        self._parts, self._held = iter(parts), WeightedLinks.certain(Links.joined([]))

    def take(self, lines: int) -> WeightedLinks:
        pieces = []
        while len(self._held.links) < lines:
            pieces.append(self._held)
            lines -= len(self._held.links)
            none = WeightedLinks.certain(Links.joined([]).resized(lines))
            self._held = next(self._parts, none)
        links, probability = zip(*pieces, self._held.part(0, lines), strict=True)
        self._held = self._held.part(lines, len(self._held.links))
        return WeightedLinks(Links.joined(links), np.concatenate(probability))


class LinkedBatch(NamedTuple):
    """Link n joins the running tokens `i[n]` and `j[n]`. The links are in the order of `i`."""

    first_line: int  # Counted from 0.
    source: SentenceBatch
    target: SentenceBatch
    i: Ints
    j: Ints
    probability: NDArray[np.float32]
    languages: tuple[Language, Language]

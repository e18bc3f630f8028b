"""Sentences, their translations, and the links between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.projection.place_scores import PlaceEvidence, PlaceScorer
from aligner.projection.sentences import Ints, SentenceBatch, TokenizedSentence
from bitext.languages import Language
from bitext.links import Links
from bitext.segmenter import Segments, segment_tokens
from bitext.text.vocabulary import lengths_of


class WeightedLinks(NamedTuple):
    """Links, and the probability of each."""

    links: Links
    probability: NDArray[np.float32]

    def followed_by(self, other: "WeightedLinks") -> "WeightedLinks":
        probability = np.append(self.probability, other.probability)
        return WeightedLinks(Links.joined([self.links, other.links]), probability)

    def part(self, first: int, end: int) -> "WeightedLinks":
        """Take the lines `first:end`."""
        span = slice(self.links.bounds[first], self.links.bounds[end])
        return WeightedLinks(self.links.part(first, end), self.probability[span])


@dataclass(frozen=True)
class LinkedBatch:
    """Link n joins the running tokens `i[n]` and `j[n]`. The links are in the order of `i`."""

    source: SentenceBatch
    target: SentenceBatch
    i: Ints
    j: Ints
    probability: NDArray[np.float32]
    languages: tuple[Language, Language]

    def pairs(self) -> Iterator["LinkedPair"]:
        """Yield each pair of sentences by itself."""
        return map(LinkedPair, self.source, self.target, repeat(self), count())

    @cached_property
    def evidence(self) -> PlaceEvidence:
        sides = self.source.tokens, self.target.tokens
        return PlaceEvidence.of(sides, self.i, self.j, self.probability, self.languages)

    @cached_property
    def target_segments(self) -> Segments:
        """The clitics and the stem of each of the target's types."""
        return segment_tokens(self.target.tokens.types)

    @cached_property
    def link_bounds(self) -> NDArray[np.intp]:
        """Where the links of each pair start."""
        return self.i.searchsorted(self.source.tokens.bounds)


class LinkedPair(NamedTuple):
    """One line of a batch."""

    source: TokenizedSentence
    target: TokenizedSentence
    batch: LinkedBatch
    line: int

    def scorer(self) -> PlaceScorer:
        return PlaceScorer(self.batch.evidence, self.line)

    def linked_to(self, token: int, least: float) -> list[int]:
        """List the source's tokens whose links to this one of the target are at least so sure."""
        batch, line = self.batch, self.line
        own = slice(batch.link_bounds[line], batch.link_bounds[line + 1])
        found = batch.j[own] == batch.target.tokens.bounds[line] + token
        found &= batch.probability[own] >= least
        return list((batch.i[own][found] - batch.source.tokens.bounds[line]).tolist())


def running_tokens(
    links: Links, source_bounds: NDArray[np.int64], target_bounds: NDArray[np.int64]
) -> tuple[Ints, Ints]:
    """Turn positions within lines into running tokens, given where each line starts."""
    counts = lengths_of(links.bounds)
    return (
        source_bounds[:-1].repeat(counts) + links.source,
        target_bounds[:-1].repeat(counts) + links.target,
    )

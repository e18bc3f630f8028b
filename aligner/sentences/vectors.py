"""Evidence from a multilingual encoder, which gives translations nearly the same vector.

The vector of several sentences is the weighted sum of theirs, so each is encoded only once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from aligner.sentences.arrays import Ints
from aligner.sentences.evidence import Spans
from aligner.sentences.words import SentenceWords
from bitext.text.vocabulary import bounds_of, expand_ranges, lengths_of

Vectors = NDArray[np.float32]

_WEIGHT = 0.57
_EVEN_COSINE = 0.3
# One of several sentences is less like their translation than they all are together.
_PART_BONUS, _PART_WEIGHT = 0.1, 0.7
_SPANS_AT_A_TIME = 2_048
_ROWS_AT_A_TIME = 256
_FARTHEST_ANCHOR = 10_000  # From the diagonal, which keeps the time linear.
_LEAST_ANCHOR_COSINE = 0.5
_UNSEEN_SENTENCES = 10  # The mean of a few sentences is their meaning, not their language.


class SentenceEncoder(Protocol):
    def vectors(self, sentences: Sequence[str]) -> Vectors:
        """A row of unit length for each sentence."""


@dataclass(frozen=True)
class SentenceVectors:
    """For each side, a unit vector and a count of characters for each sentence."""

    vectors: tuple[Vectors, ...]
    lengths: tuple[Vectors, ...]

    @classmethod
    def of(cls, vectors: Sequence[Vectors], texts: Sequence[SentenceWords]) -> "SentenceVectors":
        """What all sentences of a text share, its language and its topic, is taken away."""
        centred = (_unit(v - v.sum(axis=0) / (len(v) + _UNSEEN_SENTENCES)) for v in vectors)
        lengths = (lengths_of(text.character_bounds).astype(np.float32) + 1 for text in texts)
        return cls(tuple(centred), tuple(lengths))

    def of_spans(self, spans: Spans) -> Vectors:
        """The evidence for each of these beads, which have sentences on both sides."""
        evidence = np.empty(len(spans.source_start), np.float32)
        for first in range(0, len(evidence), _SPANS_AT_A_TIME):
            part = slice(first, first + _SPANS_AT_A_TIME)
            left, left_length = self._summed(0, spans.source_start[part], spans.source_end[part])
            right, right_length = self._summed(1, spans.target_start[part], spans.target_end[part])
            evidence[part] = _evidence(np.vecdot(left, right), left_length + right_length)
        return evidence

    def of_pairs(self, low: Ints, high: Ints) -> Vectors:
        """The evidence for each source sentence i with the target's `low[i]:high[i]`, in a row."""
        (source, target), (lengths, other_lengths) = self.vectors, self.lengths
        return _PART_WEIGHT * np.concatenate(
            [
                _evidence(
                    target[first:end] @ vector + _PART_BONUS, length + other_lengths[first:end]
                )
                for vector, length, first, end in zip(source, lengths, low, high, strict=True)
            ]
        )

    def anchors(self, walls: Ints) -> Ints:
        """Each source sentence with its nearest target sentence, if that is near enough."""
        found = []
        for (start, low), (end, high) in pairwise(walls.T.tolist()):
            for first in range(start, end, _ROWS_AT_A_TIME):
                diagonal = low + (first - start) * (high - low) // (end - start)
                left = max(low, diagonal - _FARTHEST_ANCHOR)
                others = self.vectors[1][left : min(high, diagonal + _FARTHEST_ANCHOR)]
                cosines = self.vectors[0][first : min(end, first + _ROWS_AT_A_TIME)] @ others.T
                rows = np.flatnonzero(cosines.max(axis=1) >= _LEAST_ANCHOR_COSINE)
                found.append([first + rows, left + cosines.argmax(axis=1)[rows]])
        return np.concatenate(found, axis=1).astype(np.int32)

    def _summed(self, side: int, start: Ints, end: Ints) -> tuple[Vectors, Vectors]:
        """The unit vector and the length of each run of sentences."""
        sizes = end - start
        members, firsts = expand_ranges(start, sizes), bounds_of(sizes)[:-1]
        lengths = self.lengths[side][members]
        weighted = self.vectors[side][members] * np.sqrt(lengths)[:, None]
        return _unit(np.add.reduceat(weighted, firsts)), np.add.reduceat(lengths, firsts)


def _evidence(cosines: Vectors, characters: Vectors) -> Vectors:
    """Long texts are less often alike by chance, so their likeness counts for more."""
    return _WEIGHT * (cosines - _EVEN_COSINE) * np.sqrt(characters)


def _unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)

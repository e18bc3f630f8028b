"""The pairs of words that the scorer considers, with all that is known of each by itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.evidence import Evidence
from aligner.corpus.shards import Cells, Corpus, Shard
from aligner.hybrid.collecting import Collected, CollectingBuffers, collect
from aligner.hybrid.context import WordCells
from aligner.hybrid.network import Floats
from aligner.hybrid.traits import TraitReader, Traits
from aligner.rules.cascade import RuleLinks
from aligner.statistical.passes import Posteriors
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import lengths_of

SIMILARITIES = 6

_LEAST_ATTENTION = 0.02
_SENTENCES_TO_ENCODE = 256
_CANDIDATES_PER_WORD = 3  # This is a first guess at the room that they need.


class Encoder(Protocol):
    def similarities(
        self, source: Sequence[Sequence[str]], target: Sequence[Sequence[str]], workers: Workers
    ) -> list[Floats]:
        """For each pair of sentences, an array (source words, target words, `SIMILARITIES`).

        The first four are attention from either side, by two measures; all are at most 1.
        """
        ...


class Findings(NamedTuple):
    """What the other methods found in a shard, between segments."""

    posteriors: Posteriors
    cognates: Evidence
    entries: Evidence
    rules: RuleLinks
    related: Evidence  # Words that are near in meaning.


class Candidates(NamedTuple):
    """The arrays have a row for each of `cells`, but for the last two, which are of words.

    Source and target are the scorer's, except in `segments`, where they are the corpus's.
    """

    cells: WordCells
    segments: Cells  # The two segments that speak for each pair of words.
    posterior: Floats
    facts: Floats
    similarities: Floats  # No columns without an encoder.
    attention: Floats  # Empty without an encoder.
    pair_categories: NDArray[np.uint16]
    reason: NDArray[np.uint8]
    longest: tuple[int, int]  # The most words in a sentence, on each side.
    categories: tuple[NDArray[np.uint16], NDArray[np.uint16]]
    heads: tuple[NDArray[np.int8], NDArray[np.int8]]


@dataclass(frozen=True)
class CandidateFinder:
    """`readers` are in the scorer's order. An `extended` scorer is offered more candidates."""

    corpus: Corpus
    readers: Sequence[TraitReader]
    extended: bool
    encoder: Encoder | None
    workers: Workers  # For the encoder.

    @property
    def exchanges_sides(self) -> bool:
        return self.readers[0].side == 1

    def find(self, shard: Shard, findings: Findings) -> Candidates:
        source, target = (reader.read(shard.spans[reader.side]) for reader in self.readers)
        posteriors, cognates, entries, rules, related = findings
        evidence = [
            Evidence(posteriors.cells, posteriors.mean),
            cognates,
            entries,
            Evidence(rules.cells, rules.reason.astype(np.float32)),
            related,
        ]
        if self.exchanges_sides:
            evidence = [Evidence(_exchanged(cells), strength) for cells, strength in evidence]
            posteriors = posteriors._replace(forward=posteriors.reverse, reverse=posteriors.forward)
        matrices = self._similarities(shard, (source, target))
        evidence.append(_attended(matrices, source, target))

        sources, targets = (int(lengths_of(side.words.bounds).max()) for side in (source, target))
        given = source, target, tuple(evidence), posteriors, self.extended
        buffers, words = (
            CollectingBuffers.of(sources, targets),
            len(source.values) + len(target.values),
        )
        found = Collected.with_room(len(shard.lines), _CANDIDATES_PER_WORD * words)
        while (size := collect(*given, buffers, found)) > len(found.posterior):
            found = Collected.with_room(len(shard.lines), size)

        left, right, *segments = found.places[:, :size]
        cells = WordCells(found.bounds, left, right, source.words.bounds, target.words.bounds)
        similarities = _at_cells(matrices, cells)
        return Candidates(
            cells,
            _exchanged(Cells(*segments)) if self.exchanges_sides else Cells(*segments),
            found.posterior[:size],
            found.facts[:size],
            similarities,
            attention(similarities) if matrices else np.empty(0, np.float32),
            found.pair_categories[:size],
            found.reason[:size],
            (sources, targets),
            (source.categories, target.categories),
            (source.heads, target.heads),
        )

    def _similarities(self, shard: Shard, traits: Sequence[Traits]) -> list[Floats]:
        if self.encoder is None:
            return []
        sides = ((self.corpus.texts[r.side], shard.spans[r.side]) for r in self.readers)
        source, target = (
            [
                list(map(text.language.clean, side.words.spell(text, span, *numbered)))
                for numbered in enumerate(shard.lines)
            ]
            for side, (text, span) in zip(traits, sides, strict=True)
        )
        batches = (
            slice(n, n + _SENTENCES_TO_ENCODE) for n in range(0, len(source), _SENTENCES_TO_ENCODE)
        )
        encoded = (
            self.encoder.similarities(source[at], target[at], self.workers) for at in batches
        )
        return [matrix for matrices in encoded for matrix in matrices]


def attention(similarities: Floats) -> Floats:
    """How far an encoder's attention from the two sides agrees, from 0 to 1."""
    first, second, third, fourth = (similarities[..., column] for column in range(4))
    return (np.sqrt(first * second) + np.sqrt(third * fourth)) / 2


def _exchanged(cells: Cells) -> Cells:
    return Cells(cells.sentence, cells.target, cells.source)


def _attended(matrices: Sequence[Floats], source: Traits, target: Traits) -> Evidence:
    """The stems of the pairs of words that the encoder attends to."""
    if not matrices:
        return Evidence.none()
    found = [np.nonzero(attention(matrix) >= _LEAST_ATTENTION) for matrix in matrices]
    sentence = np.arange(len(found)).repeat([len(rows) for rows, _ in found])
    stems = (
        side.words.head[side.words.bounds[sentence] + np.concatenate(words)]
        - side.place_bounds[sentence]
        for side, words in zip((source, target), zip(*found, strict=True), strict=True)
    )
    cells = Cells(*(column.astype(np.int32) for column in (sentence, *stems)))
    return Evidence(cells, np.ones(len(sentence), np.float32))


def _at_cells(matrices: Sequence[Floats], cells: WordCells) -> Floats:
    values = np.empty((len(cells.source), SIMILARITIES if matrices else 0), np.float32)
    for n, matrix in enumerate(matrices):
        at = slice(cells.bounds[n], cells.bounds[n + 1])
        values[at] = matrix[
            cells.source[at] - cells.source_bounds[n], cells.target[at] - cells.target_bounds[n]
        ]
    return values

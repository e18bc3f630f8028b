"""The kernels that choose a shard's candidate links and note the evidence for each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.evidence import Evidence
from aligner.corpus.reasons import Reason
from aligner.hybrid.network import Floats
from aligner.hybrid.spelling import likeness
from aligner.hybrid.traits import HEADS, Traits, pair_categories
from aligner.statistical.passes import Posteriors
from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.intrinsics import trailing_zeros
from bitext.segmenter import Kind

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

# The kinds of evidence, and the least strength at which each makes a candidate.
_POSTERIORS, _COGNATES, _ENTRIES, _RULES, _RELATED, _ATTENDED = range(6)
_LEAST = np.array([0, 0.1, 0.1, 0, 0, 0], np.float32)
_LEAST_LIKENESS = 0.3

# A posterior has a pair of columns for each kind of target segment: stems, then the clitics.
_GROUP_OF_KIND = np.zeros(len(Kind), np.int64)
_GROUP_OF_KIND[[Kind.CONJUNCTION, Kind.PREPOSITION, Kind.FUTURE]] = 1, 2, 2
_GROUP_OF_KIND[[Kind.ARTICLE, Kind.PRONOUN]] = 3, 4
_PAIR_COUNT, _GIVEN_SOURCE, _GIVEN_TARGET, _COGNATE, _ENTRY, _OFF_DIAGONAL, _STEP = range(10, 17)
BASIC_FACTS = _STEP + len(Reason) - 1
FACTS = BASIC_FACTS + 16
_ASSOCIATION, _MEANING, _LIKENESS, _FREQUENCIES, _LENGTHS, _SENTENCE_LENGTHS, _DISTANCE, _RIVALS = (
    range(BASIC_FACTS, BASIC_FACTS + 8)
)
# For these facts, two more columns hold the best that any other candidate of each word has.
_CONTESTED = np.array([_ASSOCIATION, _MEANING, _LIKENESS, _ENTRY])
_CLITIC_ASSOCIATION = _RIVALS + 2 * len(_CONTESTED)

_STRONG, _SURE = 0.4, 0.8
# Steps from a strong link to the cells beside it that are tried too, unless their words are taken.
_BESIDE = np.array([(-2, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)])


class Collected(NamedTuple):
    """A row or a column for each candidate. Sentence n has those of `bounds[n]:bounds[n + 1]`."""

    bounds: Longs
    places: Ints  # Rows: the two words in the shard; the sentence; the two segments within it.
    posterior: Floats
    facts: Floats
    pair_categories: NDArray[np.uint16]
    reason: NDArray[np.uint8]

    @classmethod
    def with_room(cls, sentences: int, size: int) -> "Collected":
        return cls(
            np.zeros(sentences + 1, np.int64),
            np.empty((5, size), np.int32),
            np.empty(size, np.float32),
            np.empty((size, FACTS), np.float32),
            np.empty((size, 2), np.uint16),
            np.empty(size, np.uint8),
        )


class CollectingBuffers(NamedTuple):
    """Room for one sentence pair. Those with two rows have one for each side."""

    marks: Longs  # A bit for each pair of words that is a candidate.
    slots: Ints  # Its number among the candidates.
    best: Floats  # (2, words)
    second: Floats
    partner: Ints
    spans: Longs  # For each kind of evidence, the first and the end of the sentence's cells.

    @classmethod
    def of(cls, sources: int, targets: int) -> "CollectingBuffers":
        longest = max(sources, targets)
        return cls(
            np.empty((sources, targets // 64 + 1), np.int64),
            np.empty((sources, targets), np.int32),
            np.empty((2, longest), np.float32),
            np.empty((2, longest), np.float32),
            np.empty((2, longest), np.int32),
            np.zeros((len(_LEAST), 2), np.int64),
        )


@kernel
def collect(
    source: Traits,
    target: Traits,
    evidence: tuple[Evidence, ...],
    posteriors: Posteriors,
    extended: bool,
    buffers: CollectingBuffers,
    found: Collected,
) -> int:
    """Fill `found`, and return the number of candidates. Those past its end are only counted.

    `evidence` has one item for each kind. The strength of a rule's link is its `Reason`.
    """
    size, spans = 0, buffers.spans
    spans[:] = 0
    for n in range(len(found.bounds) - 1):
        for kind in range(len(evidence)):
            sentence, end = evidence[kind].cells.sentence, spans[kind, 1]
            while end < len(sentence) and sentence[end] == n:
                end += 1
            spans[kind, 0], spans[kind, 1] = spans[kind, 1], end
        buffers.marks[: _words_in(source, n)] = 0
        _mark_listed(source, target, n, evidence, buffers)
        _mark_beside_links(source, target, n, evidence[_POSTERIORS], buffers)
        if extended:
            _mark_dependants(source, target, n, buffers)
            _mark_lookalikes(source, target, n, buffers)
        size = _number(source, target, n, buffers, found, size)
        found.bounds[n + 1] = size
        if size <= len(found.posterior):
            _note_posteriors(source, target, n, evidence[_POSTERIORS], posteriors, buffers, found)
            _note_clues(source, target, n, evidence, buffers, found)
            _note_words(source, target, n, found)
            for number in range(len(_CONTESTED) if extended else 0):
                _note_rivals(source, target, n, number, buffers, found)
    return size


@lean_kernel
def _words_in(side: Traits, n: int) -> int:
    return side.words.bounds[n + 1] - side.words.bounds[n]


@lean_kernel
def _words_of(source: Traits, target: Traits, n: int, listed: Evidence, k: int) -> tuple[int, int]:
    """The two words of a cell, counted within their sentence."""
    i = source.words.of_place[np.uint64(source.place_bounds[n] + listed.cells.source[k])]
    j = target.words.of_place[np.uint64(target.place_bounds[n] + listed.cells.target[k])]
    return i - source.words.bounds[n], j - target.words.bounds[n]


@lean_kernel
def _mark(buffers: CollectingBuffers, i: int, j: int, wanted: bool) -> None:
    buffers.marks[np.uint64(i), np.uint64(j >> 6)] |= np.int64(wanted) << (j & 63)


@lean_kernel
def _note_partner(buffers: CollectingBuffers, i: int, j: int, value: float) -> None:
    if value > buffers.best[0, i]:
        buffers.best[0, i], buffers.partner[0, i] = value, j
    if value > buffers.best[1, j]:
        buffers.best[1, j], buffers.partner[1, j] = value, i


@lean_kernel
def _forget_partners(source: Traits, target: Traits, n: int, buffers: CollectingBuffers) -> None:
    for side, words in enumerate((_words_in(source, n), _words_in(target, n))):
        for word in range(words):
            buffers.best[side, word] = buffers.second[side, word] = 0


@kernel
def _mark_listed(
    source: Traits,
    target: Traits,
    n: int,
    evidence: tuple[Evidence, ...],
    buffers: CollectingBuffers,
) -> None:
    for kind in range(len(evidence)):
        listed = evidence[kind]
        for k in range(buffers.spans[kind, 0], buffers.spans[kind, 1]):
            i, j = _words_of(source, target, n, listed, k)
            _mark(buffers, i, j, listed.strength[k] >= _LEAST[kind])


@kernel
def _mark_beside_links(
    source: Traits, target: Traits, n: int, mean: Evidence, buffers: CollectingBuffers
) -> None:
    """Function words and the lesser words of a phrase often lie beside a strong link.

    This leaves each word's best posterior and its partner in the buffers.
    """
    _forget_partners(source, target, n, buffers)
    listed = range(buffers.spans[_POSTERIORS, 0], buffers.spans[_POSTERIORS, 1])
    for k in listed:
        i, j = _words_of(source, target, n, mean, k)
        _note_partner(buffers, i, j, mean.strength[k])
    for k in listed:
        if mean.strength[k] >= np.float32(_STRONG):
            i, j = _words_of(source, target, n, mean, k)
            for step in range(len(_BESIDE)):
                a, b = i + _BESIDE[step, 0], j + _BESIDE[step, 1]
                if 0 <= a < _words_in(source, n) and 0 <= b < _words_in(target, n):
                    free = (a == i) | (buffers.best[0, a] < np.float32(_SURE))
                    free &= (b == j) | (buffers.best[1, b] < np.float32(_SURE))
                    _mark(buffers, a, b, free)


@kernel
def _mark_dependants(source: Traits, target: Traits, n: int, buffers: CollectingBuffers) -> None:
    """A function word with no sure partner may share that of a word which it depends on."""
    for side, own in enumerate((source, target)):
        first = own.words.bounds[n]
        for word in range(_words_in(own, n)):
            if own.content[first + word] or buffers.best[side, word] >= _SURE:
                continue
            for column in range(HEADS):
                head = word + own.heads[first + word, column]
                if buffers.best[side, head] >= _STRONG:
                    other = buffers.partner[side, head]
                    _mark(buffers, other if side else word, word if side else other, True)


@kernel
def _mark_lookalikes(source: Traits, target: Traits, n: int, buffers: CollectingBuffers) -> None:
    """Each source word that has no sure partner is tried with the word that it most looks like."""
    down, across = source.words.bounds[n], target.words.bounds[n]
    for i in range(_words_in(source, n)):
        signed = source.signature[down + i, 0] | source.signature[down + i, 1]
        if signed and (source.content[down + i] or buffers.best[0, i] < _SURE):
            best, partner = np.float32(_LEAST_LIKENESS), -1
            for j in range(_words_in(target, n)):
                value = likeness(source.signature, down + i, target.signature, across + j)
                if value > best:
                    best, partner = value, j
            _mark(buffers, i, max(partner, 0), partner >= 0)


@kernel
def _number(
    source: Traits, target: Traits, n: int, buffers: CollectingBuffers, found: Collected, size: int
) -> int:
    """List the marked pairs of words after the `size` candidates so far, and return the total."""
    places, down, across = found.places, source.words.bounds[n], target.words.bounds[n]
    for i in range(_words_in(source, n)):
        for block in range(_words_in(target, n) // 64 + 1):
            marks = buffers.marks[i, block]
            while marks:
                j, k = 64 * block + trailing_zeros(marks), np.uint64(size)
                if size < len(found.posterior):
                    buffers.slots[i, j] = size
                    places[0, k], places[1, k], places[2, k] = down + i, across + j, n
                    places[3, k] = source.words.head[down + i] - source.place_bounds[n]
                    places[4, k] = target.words.head[across + j] - target.place_bounds[n]
                    found.posterior[k] = found.reason[k] = 0
                    for column in range(FACTS):
                        found.facts[k, column] = 0
                marks, size = marks & ~(1 << (j & 63)), size + 1
    return size


@lean_kernel
def _raise(facts: Floats, slot: int, column: int, value: float) -> None:
    at = np.uint64(slot), np.uint64(column)
    facts[at] = max(facts[at], value)


@kernel
def _note_posteriors(
    source: Traits,
    target: Traits,
    n: int,
    mean: Evidence,
    posteriors: Posteriors,
    buffers: CollectingBuffers,
    found: Collected,
) -> None:
    """The likeliest two segments of a pair of words speak for it."""
    facts, cells, one = found.facts, mean.cells, np.float32(1)
    for k in range(buffers.spans[_POSTERIORS, 0], buffers.spans[_POSTERIORS, 1]):
        slot = buffers.slots[_words_of(source, target, n, mean, k)]
        if mean.strength[k] > found.posterior[slot]:
            found.posterior[slot] = min(mean.strength[k], one)
            found.places[3, slot], found.places[4, slot] = cells.source[k], cells.target[k]
        i, j = source.place_bounds[n] + cells.source[k], target.place_bounds[n] + cells.target[k]
        group = _GROUP_OF_KIND[target.place_kind[j]]
        _raise(facts, slot, 2 * group, posteriors.forward[k])
        _raise(facts, slot, 2 * group + 1, posteriors.reverse[k])
        count = posteriors.pair_count[k]
        association = count / np.sqrt(
            (source.place_counts[0, i] + one) * (target.place_counts[0, j] + one)
        )
        if group:
            _raise(facts, slot, _CLITIC_ASSOCIATION, np.sqrt(association))
        else:
            _raise(facts, slot, _ASSOCIATION, np.sqrt(association))
            _raise(facts, slot, _PAIR_COUNT, np.log(one + count) / np.float32(4))
            _raise(facts, slot, _GIVEN_SOURCE, np.sqrt(count / (source.place_counts[1, i] + one)))
            _raise(facts, slot, _GIVEN_TARGET, np.sqrt(count / (target.place_counts[1, j] + one)))


@kernel
def _note_clues(
    source: Traits,
    target: Traits,
    n: int,
    evidence: tuple[Evidence, ...],
    buffers: CollectingBuffers,
    found: Collected,
) -> None:
    for kind in range(_COGNATES, _RELATED + 1):
        listed = evidence[kind]
        for k in range(buffers.spans[kind, 0], buffers.spans[kind, 1]):
            i, j = _words_of(source, target, n, listed, k)
            if not buffers.marks[i, j >> 6] >> (j & 63) & 1:
                continue
            slot, strength = buffers.slots[i, j], listed.strength[k]
            if kind == _RULES:
                found.reason[slot] = strength
                found.facts[slot, _STEP - 1 + found.reason[slot]] = 1
            elif kind == _ENTRIES:
                _raise(found.facts, slot, _ENTRY, np.sqrt(strength))
            else:
                _raise(found.facts, slot, _COGNATE if kind == _COGNATES else _MEANING, strength)


@lean_kernel
def _contrast(one: float, other: float) -> np.float32:
    """From -1 to 1, as the first number is the lesser or the greater."""
    return np.float32(one - other) / np.float32(one + other + 1)


@kernel
def _note_words(source: Traits, target: Traits, n: int, found: Collected) -> None:
    """Note what needs nothing but the two words and their positions."""
    facts, sources, targets = found.facts, _words_in(source, n), _words_in(target, n)
    down, across = source.words.bounds[n] - 0.5, target.words.bounds[n] - 0.5
    for k in range(found.bounds[n], found.bounds[n + 1]):
        i, j = np.uint32(found.places[0, k]), np.uint32(found.places[1, k])
        off_diagonal = np.float32((i - down) / sources) - np.float32((j - across) / targets)
        facts[k, _OFF_DIAGONAL], facts[k, _DISTANCE] = off_diagonal, 2 * abs(off_diagonal)
        facts[k, _LIKENESS] = likeness(source.signature, i, target.signature, j)
        facts[k, _FREQUENCIES] = _contrast(
            source.place_counts[0, source.words.head[i]],
            target.place_counts[0, target.words.head[j]],
        )
        facts[k, _LENGTHS] = _contrast(source.length[i], target.length[j])
        facts[k, _SENTENCE_LENGTHS] = 3 * _contrast(sources, targets)
        found.pair_categories[k, 0], found.pair_categories[k, 1] = pair_categories(
            source, i, target, j
        )


@kernel
def _note_rivals(
    source: Traits,
    target: Traits,
    n: int,
    number: int,
    buffers: CollectingBuffers,
    found: Collected,
) -> None:
    _forget_partners(source, target, n, buffers)
    facts, column, best, second = found.facts, _CONTESTED[number], buffers.best, buffers.second
    for side, own in enumerate((source, target)):
        words, first = found.places[side], own.words.bounds[n]
        for k in range(found.bounds[n], found.bounds[n + 1]):
            word, value = np.uint64(words[k] - first), facts[np.uint64(k), column]
            second[side, word] = max(second[side, word], min(best[side, word], value))
            best[side, word] = max(best[side, word], value)
        for k in range(found.bounds[n], found.bounds[n + 1]):
            word, row = np.uint64(words[k] - first), np.uint64(k)
            wins = facts[row, column] >= best[side, word]
            facts[row, _RIVALS + 2 * number + side] = (
                second[side, word] if wins else best[side, word]
            )

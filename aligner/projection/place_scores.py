"""Scoring each stretch of a translation as the place of a phrase.

A stretch is judged by the links that it keeps and breaks, by whether its edges are like the
phrase's, and by its length and position. `placing.toml` has the weights.
"""

import math
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.projection.sentences import Flags, Ints, folded, is_word, per_token
from bitext.kernels.compiling import kernel
from bitext.kernels.grouping import find_keys
from bitext.languages import Language
from bitext.languages.language import read_rules
from bitext.text.vocabulary import (
    TokenizedText,
    bounds_of,
    distinct,
    join_keys,
    lengths_of,
    number_strings,
    split_keys,
)

Floats = NDArray[np.float64]

_COST_OF_TAKEN = 1e6
_REACH = 50  # Tokens.
_PUNCTUATION, _FUNCTION_WORD, _LIGHT_VERB, _CONTENT_WORD = range(4)


class _Weights(NamedTuple):
    """`placing.toml` explains these."""

    own_link: float
    own_main_link: float
    foreign_link: float
    foreign_main_link: float
    word_to_punctuation: float
    unlinked_edge: float
    function_word_at_edge: float
    other_kind_at_edge: float
    same_edge: float
    length: float
    length_slack: float
    distance: float
    least_evidence: float


class _Side(NamedTuple):
    """What each token is, and how many characters come before it and after all."""

    kinds: NDArray[np.uint8]
    offsets: NDArray[np.int64]

    @classmethod
    def of(cls, tokens: TokenizedText, language: Language) -> "_Side":
        listed = (rules()[key].get(language.code, "") for key in ("function_words", "light_verbs"))
        function_words, light_verbs = (language.fold(words).split() for words in listed)
        known = dict.fromkeys(light_verbs, _LIGHT_VERB)
        known |= dict.fromkeys([*function_words, *language.common_words], _FUNCTION_WORD)
        keys = zip(folded(tokens.types, language), tokens.types, strict=True)
        kinds = [known.get(key) or _CONTENT_WORD * is_word(token) for key, token in keys]
        sizes = per_token(tokens, len, np.int64) + 1
        return cls(np.array(kinds, np.uint8)[tokens.ids], bounds_of(sizes))

    def part(self, first: int, end: int) -> "_Side":
        return _Side(self.kinds[first:end], self.offsets[first : end + 1] - self.offsets[first])


class _Links(NamedTuple):
    """Link n joins token `i[n]` of its source sentence to token `j[n]` of the target."""

    i: Ints
    j: Ints
    strength: Floats
    is_main: Flags


class PlaceEvidence(NamedTuple):
    """What the links and punctuation of a batch of pairs say about places."""

    source: _Side
    target: _Side
    links: _Links
    starts: list[list[int]]  # Each pair's first source token, target token and link; then the ends.

    @classmethod
    def of(
        cls,
        texts: tuple[TokenizedText, TokenizedText],
        i: Ints,
        j: Ints,
        probability: NDArray[np.float32],
        languages: tuple[Language, Language],
    ) -> "PlaceEvidence":
        """The links join running tokens, and are in order."""
        source, target = map(_Side.of, texts, languages)
        i, j, strength = _with_copies_linked(texts, join_keys(i, j), probability, languages)
        # A stray link between a word and a comma must not stretch a phrase.
        is_mixed = (source.kinds[i] == _PUNCTUATION) != (target.kinds[j] == _PUNCTUATION)
        strength[is_mixed] *= _weights().word_to_punctuation
        strongest = np.zeros(len(source.kinds))
        np.maximum.at(strongest, i, strength)
        is_main = (strength == strongest[i]) & (source.kinds[i] != _FUNCTION_WORD)
        starts = np.stack([texts[0].bounds, texts[1].bounds, i.searchsorted(texts[0].bounds)])
        firsts = starts[:2, :-1].repeat(lengths_of(starts[2]), axis=1)
        links = _Links(i - firsts[0], j - firsts[1], strength, is_main)
        return cls(source, target, links, starts.T.tolist())


class PlaceScorer:
    """The evidence of one pair."""

    def __init__(self, evidence: PlaceEvidence, line: int) -> None:
        first, end = evidence.starts[line : line + 2]
        self._source = evidence.source.part(first[0], end[0])
        self._target = evidence.target.part(first[1], end[1])
        self._links = _Links._make(column[first[2] : end[2]] for column in evidence.links)
        self.target_size = end[1] - first[1]

    def support(self, phrase: range) -> float:
        """Measure how surely the phrase's tokens are linked."""
        total = _strength(self._links, phrase.start, phrase.stop, 0, self.target_size)
        return total / (len(phrase) + 1)

    def is_linked(self, phrase: range, first: int, end: int) -> bool:
        """Tell whether the phrase has links enough to the target's tokens `first:end`."""
        total = _strength(self._links, phrase.start, phrase.stop, first, end)
        return total >= _weights().least_evidence

    def follows_punctuation(self, gap: int) -> bool:
        return bool(self._target.kinds[gap - 1] == _PUNCTUATION)

    def best_place(
        self, phrase: range, low: int, high: int, taken: Flags
    ) -> tuple[int, int] | None:
        """Find the best place among the target's tokens `low:high` that are not `taken`."""
        buffers = np.zeros((7, self.target_size + 1))
        sides, tokens = (self._source, self._target), (phrase.start, phrase.stop)
        first, end = _best_place(*sides, self._links, _weights(), tokens, low, high, taken, buffers)
        return (first, end) if first < end else None

    def gap_scores(self, gap: int) -> Floats:
        """Score each gap of the target as the match of the gap before the source's token `gap`."""
        source, target, links, weights = self._source, self._target, self._links, _weights()
        # Moving the gap past a target token mends its links from before, and breaks the others.
        signed = np.where(links.i < gap, 1, -1) * links.strength
        scores = np.concatenate([[0.0], np.bincount(links.j, signed, self.target_size).cumsum()])
        is_alike = (target.kinds == _PUNCTUATION) == (source.kinds[gap - 1] == _PUNCTUATION)
        scores[1:] += weights.same_edge / 2 * is_alike
        shifts = target.offsets / target.offsets[-1] - source.offsets[gap] / source.offsets[-1]
        return scores - weights.distance * np.abs(shifts)


@kernel
def _strength(links: _Links, start: int, stop: int, first: int, end: int) -> float:
    """Add up the links between the source's tokens `start:stop` and the target's `first:end`."""
    total = 0.0
    for link in range(len(links.i)):
        if start <= links.i[link] < stop and first <= links.j[link] < end:
            total += links.strength[link]
    return total


@kernel
def _best_place(
    source: _Side,
    target: _Side,
    links: _Links,
    weights: _Weights,
    phrase: tuple[int, int],
    low: int,
    high: int,
    taken: Flags,
    buffers: Floats,
) -> tuple[int, int]:
    """Return the best stretch of free tokens, or an empty one. `buffers` starts as zeros."""
    # For each target token, its strongest link and main link to the phrase, and to other words.
    own, own_main, foreign, foreign_main = buffers[0], buffers[1], buffers[2], buffers[3]
    sums, opening, closing = buffers[4], buffers[5], buffers[6]
    for link in range(len(links.i)):
        row, j = 0 if phrase[0] <= links.i[link] < phrase[1] else 2, links.j[link]
        buffers[row, j] = max(buffers[row, j], links.strength[link])
        buffers[row + 1, j] = max(buffers[row + 1, j], links.strength[link] * links.is_main[link])
    for j in range(len(target.kinds)):
        if target.kinds[j] == _LIGHT_VERB:
            own[j] = max(own[j], own[j + 1] * (1 - foreign[j]))
        gain = weights.own_link * own[j] - weights.foreign_link * foreign[j] * (1 - own[j])
        gain += weights.own_main_link * own_main[j]
        gain -= weights.foreign_main_link * foreign_main[j]
        sums[j + 1] = sums[j] + (-_COST_OF_TAKEN if taken[j] else gain)
        unlinked, stray = weights.unlinked_edge * (1 - own[j]), 1 - own_main[j]
        opening[j] = _edge_score(source, target, weights, phrase[0], j, -1, stray) - unlinked
        closing[j] = _edge_score(source, target, weights, phrase[1] - 1, j, 1, stray) - unlinked
    offsets, slack = target.offsets, weights.length_slack
    scale = offsets[-1] / source.offsets[-1]
    start, end = source.offsets[phrase[0]] * scale, source.offsets[phrase[1]] * scale
    near_first, near_last, reach = _likely_edges(sums, offsets, start, end, low, high)
    best, best_first, best_end = -np.inf, 0, 0
    for first in range(max(near_first - reach, low), min(near_first + reach, high)):
        for last in range(max(near_last - reach, first), min(near_last + reach, high)):
            left, right = offsets[first], offsets[last + 1]
            score = (opening[first] - sums[first]) + (closing[last] + sums[last + 1])
            score -= weights.length * abs(math.log((right - left + slack) / (end - start + slack)))
            score -= weights.distance * abs(left + right - start - end) / offsets[-1]
            if score > best:
                best, best_first, best_end = score, first, last + 1
    for j in range(best_first, best_end):
        if taken[j]:
            return 0, 0
    return best_first, best_end


@kernel
def _edge_score(
    source: _Side, target: _Side, weights: _Weights, i: int, j: int, outwards: int, stray: float
) -> float:
    """Score the target's token j as the match of i, the phrase's first (-1) or last (1) token."""
    score = -weights.other_kind_at_edge * (_is_break(source, i) != _is_break(target, j))
    # A function word may be a part of the phrase's own word, as إن is of سي إن إن.
    if target.kinds[j] == _FUNCTION_WORD and source.kinds[i] != _FUNCTION_WORD:
        score -= weights.function_word_at_edge * stray
    if _is_break(source, i + outwards) and _is_break(target, j + outwards):
        score += weights.same_edge
    return score


@kernel
def _is_break(side: _Side, token: int) -> bool:
    return not 0 <= token < len(side.kinds) or side.kinds[token] == _PUNCTUATION


@kernel
def _likely_edges(
    sums: Floats, offsets: NDArray[np.int64], start: float, end: float, low: int, high: int
) -> tuple[int, int, int]:
    """Return the two tokens near which a place's edges are sought, and how near.

    In a sentence all tokens are tried. In a document, these are the edges of the stretch whose
    words gain most, or else those at the offsets `start` and `end`.
    """
    if high - low <= 2 * _REACH:
        return low, low, high - low
    first = last = lowest = near_start = near_end = low
    for j in range(low, high + 1):
        lowest = j if sums[j] <= sums[lowest] else lowest
        if sums[j] - sums[lowest] > sums[last] - sums[first]:
            first, last = lowest, j
        near_start += j < high and offsets[j] < start
        near_end += j < high and offsets[j] < end
    return (first, last, _REACH) if first < last else (near_start, near_end, _REACH)


def _with_copies_linked(
    texts: tuple[TokenizedText, TokenizedText],
    links: NDArray[np.int64],
    probability: NDArray[np.float32],
    languages: tuple[Language, Language],
) -> tuple[Ints, Ints, Floats]:
    """A placeholder, number or name that the translation repeats links to its copy alone."""
    spellings, numbers = number_strings(map(str.casefold, texts[0].types + texts[1].types))
    size = len(texts[0].types)
    source, target = numbers[texts[0].ids], numbers[size + texts[1].ids]
    is_shared, is_telling = np.zeros((2, len(spellings)), bool)
    for number in np.intersect1d(numbers[:size], numbers[size:]).tolist():
        is_shared[number] = is_word(spellings[number])
        # Between languages of one script, a short word may be the same by chance.
        by_chance = languages[0].script == languages[1].script and spellings[number].isalpha()
        is_telling[number] = is_shared[number] and not by_chance
    unique = []
    for text, running in zip(texts, (source, target), strict=True):
        tokens = np.flatnonzero(is_telling[running])
        keys = join_keys(text.bounds.searchsorted(tokens, "right"), running[tokens])
        keys, first, counts = np.unique(keys, return_index=True, return_counts=True)
        unique.append((keys[counts == 1], tokens[first[counts == 1]]))
    _, left, right = np.intersect1d(unique[0][0], unique[1][0], return_indices=True)
    i, j = split_keys(links)
    linked_copies = links[(source[i] == target[j]) & is_shared[source[i]]]
    copies = np.append(linked_copies, join_keys(unique[0][1][left], unique[1][1][right]))
    in_source, in_target = split_keys(copies)
    kept = distinct(np.append(links[~(np.isin(i, in_source) | np.isin(j, in_target))], copies))
    return *split_keys(kept), np.append(probability, 1.0)[find_keys(links, kept)].astype(float)


@cache
def rules() -> dict[str, Any]:
    """Read `placing.toml`."""
    return read_rules(Path(__file__).with_name("placing.toml"))


@cache
def _weights() -> _Weights:
    return _Weights(**{name: float(weight) for name, weight in rules()["weights"].items()})

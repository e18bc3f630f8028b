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

from aligner.mining.terms.grammar import are_among
from aligner.projection.linked import LinkedBatch
from aligner.projection.sentences import Flags, are_words, folded, token_lengths
from aligner.projection.splicing import Ints
from bitext.kernels.compiling import kernel
from bitext.kernels.grouping import find_keys
from bitext.languages import Language
from bitext.languages.language import read_rules
from bitext.text.code_points import Trait
from bitext.text.vocabulary import TokenizedText, bounds_of, distinct, join_keys, split_keys
from bitext.text.word_array import Respelling, WordArray

Floats = NDArray[np.float64]

BUFFERS = 7
"""How many rows of working space the kernels need. Each is one longer than the target."""

_COST_OF_TAKEN = 1e6
_REACH = 50  # Tokens.
_PUNCTUATION, _FUNCTION_WORD, _LIGHT_VERB, _CONTENT_WORD = range(4)
_CASE_FOLDED = Respelling(str.casefold, lambda character: False)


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
    """What each token is, and the character at which each starts and the last ends."""

    kinds: NDArray[np.uint8]
    offsets: NDArray[np.int64]

    @classmethod
    def of(cls, tokens: TokenizedText, language: Language) -> "_Side":
        words, ids = folded(tokens.type_array, language), tokens.ids
        listed = language.fold(rules()["function_words"].get(language.code, "")).split()
        kinds = np.where(are_words(words), _CONTENT_WORD, _PUNCTUATION).astype(np.uint8)
        kinds[are_among(words, [*listed, *language.common_words])] = _FUNCTION_WORD
        kinds = kinds.take(ids)
        for start, verbs in rules()["light_verbs"].get(language.code, {}).items():
            goes_on = words.affix_lengths(WordArray.of([start]), 0, False) == len(start)
            places = np.flatnonzero(are_among(words, language.fold(verbs).split()).take(ids[:-1]))
            kinds[places[goes_on[ids[places + 1]] & (kinds[places] != _FUNCTION_WORD)]] = (
                _LIGHT_VERB
            )
        return cls(kinds, bounds_of(token_lengths(tokens) + 1))


class _Links(NamedTuple):
    """Link n joins token `i[n]` of its source sentence to token `j[n]` of the target."""

    i: Ints
    j: Ints
    strength: Floats
    is_main: Flags


class Evidence(NamedTuple):
    """What the links and punctuation of a batch of pairs, or of one pair, say about places."""

    source: _Side
    target: _Side
    links: _Links
    weights: _Weights
    starts: NDArray[np.int64]  # Each pair's first source token, target token and link, as 3 rows.

    @classmethod
    def of(cls, batch: LinkedBatch) -> "Evidence":
        texts, weights = (batch.source.tokens, batch.target.tokens), _weights()
        source, target = map(_Side.of, texts, batch.languages)
        i, j, strength = _with_copies_linked(batch)
        # A stray link between a word and a comma must not stretch a phrase.
        is_mixed = (source.kinds[i] == _PUNCTUATION) != (target.kinds[j] == _PUNCTUATION)
        strength[is_mixed] *= weights.word_to_punctuation
        strongest = np.zeros(len(source.kinds))
        np.maximum.at(strongest, i, strength)
        is_main = (strength == strongest[i]) & (source.kinds[i] != _FUNCTION_WORD)
        starts = np.stack([texts[0].bounds, texts[1].bounds, i.searchsorted(texts[0].bounds)])
        firsts = starts[:2, :-1].repeat(np.diff(starts[2]), axis=1)
        links = _Links(i - firsts[0], j - firsts[1], strength, is_main)
        return cls(source, target, links, weights, starts)


@kernel
def pair_at(batch: Evidence, line: int) -> Evidence:
    """Take one pair's evidence. The other kernels count tokens within such a pair."""
    source, target, links, weights, starts = batch
    a, b = starts[0, line], starts[0, line + 1]
    source = _Side(source.kinds[a:b], source.offsets[a : b + 1])
    a, b = starts[1, line], starts[1, line + 1]
    target = _Side(target.kinds[a:b], target.offsets[a : b + 1])
    a, b = starts[2, line], starts[2, line + 1]
    links = _Links(links.i[a:b], links.j[a:b], links.strength[a:b], links.is_main[a:b])
    return Evidence(source, target, links, weights, starts)


@kernel
def link_strength(pair: Evidence, phrase: tuple[int, int], first: int, end: int) -> float:
    """Add up the links between a phrase's tokens and the target's `first:end`."""
    links, total = pair.links, 0.0
    for link in range(len(links.i)):
        if phrase[0] <= links.i[link] < phrase[1] and first <= links.j[link] < end:
            total += links.strength[link]
    return total


@kernel
def follows_punctuation(side: _Side, gap: int) -> bool:
    return side.kinds[gap - 1] == _PUNCTUATION


@kernel
def score_gaps(pair: Evidence, gap: int, scores: Floats) -> None:
    """Score each gap of the target as the match of the gap before the source's token `gap`."""
    source, target, links, weights, _ = pair
    scores[: len(target.offsets)] = 0
    # Moving the gap past a target token mends its links from before, and breaks the others.
    for link in range(len(links.i)):
        scores[links.j[link] + 1] += (1 if links.i[link] < gap else -1) * links.strength[link]
    total, wanted = 0.0, _offset(source, gap) / _offset(source, -1)
    for at in range(len(target.offsets)):
        total += scores[at]
        is_alike = at > 0 and follows_punctuation(target, at) == follows_punctuation(source, gap)
        shift = _offset(target, at) / _offset(target, -1) - wanted
        scores[at] = total + weights.same_edge / 2 * is_alike - weights.distance * abs(shift)


@kernel
def _offset(side: _Side, token: int) -> int:
    return side.offsets[token] - side.offsets[0]


@kernel
def best_place(
    pair: Evidence, phrase: tuple[int, int], low: int, high: int, taken: Flags, buffers: Floats
) -> tuple[int, int]:
    """Return the best stretch of the tokens `low:high` that are not `taken`, or an empty one."""
    source, target, links, weights, _ = pair
    buffers[:, : len(target.offsets)] = 0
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
    size, slack = _offset(target, -1), weights.length_slack
    scale = size / _offset(source, -1)
    start, end = _offset(source, phrase[0]) * scale, _offset(source, phrase[1]) * scale
    near_first, near_last, reach = _likely_edges(sums, target, start, end, low, high)
    best, best_first, best_end = -np.inf, 0, 0
    for first in range(max(near_first - reach, low), min(near_first + reach, high)):
        for last in range(max(near_last - reach, first), min(near_last + reach, high)):
            left, right = _offset(target, first), _offset(target, last + 1)
            score = (opening[first] - sums[first]) + (closing[last] + sums[last + 1])
            if score <= best:  # The costs below could only lower it, and a logarithm is slow.
                continue
            score -= weights.length * abs(math.log((right - left + slack) / (end - start + slack)))
            score -= weights.distance * abs(left + right - start - end) / size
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
    sums: Floats, target: _Side, start: float, end: float, low: int, high: int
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
        near_start += j < high and _offset(target, j) < start
        near_end += j < high and _offset(target, j) < end
    return (first, last, _REACH) if first < last else (near_start, near_end, _REACH)


def _with_copies_linked(batch: LinkedBatch) -> tuple[Ints, Ints, Floats]:
    """A placeholder, number or name that the translation repeats links to its copy alone."""
    texts, (first, second) = (batch.source.tokens, batch.target.tokens), batch.languages
    size = len(texts[0].type_array)
    spellings, numbers = _CASE_FOLDED(WordArray.joined([it.type_array for it in texts])).numbered()
    source, target = numbers.take(texts[0].ids), numbers[size:].take(texts[1].ids)
    is_shared = are_words(spellings)
    for own in numbers[:size], numbers[size:]:
        is_shared &= np.bincount(own, minlength=len(spellings)) > 0
    # Between languages of one script, a short word may be the same by chance.
    by_chance = (spellings.traits.every & Trait.ALPHABETIC > 0) & (first.script == second.script)
    unique = []
    for text, running in zip(texts, (source, target), strict=True):
        tokens = np.flatnonzero((is_shared & ~by_chance).take(running))
        keys = join_keys(text.bounds.searchsorted(tokens, "right"), running[tokens])
        keys, places, counts = np.unique(keys, return_index=True, return_counts=True)
        unique.append((keys[counts == 1], tokens[places[counts == 1]]))
    _, left, right = np.intersect1d(unique[0][0], unique[1][0], True, return_indices=True)
    i, j, links = batch.i, batch.j, join_keys(batch.i, batch.j)
    linked_copies = links[(source[i] == target[j]) & is_shared[source[i]]]
    copies = np.append(linked_copies, join_keys(unique[0][1][left], unique[1][1][right]))
    in_source, in_target = np.zeros(len(source), bool), np.zeros(len(target), bool)
    in_source[split_keys(copies)[0]] = in_target[split_keys(copies)[1]] = True
    kept = distinct(np.append(links[~(in_source[i] | in_target[j])], copies))
    strength = np.append(batch.probability, 1.0)[find_keys(links, kept)]
    return *split_keys(kept), strength.astype(float)


@cache
def rules() -> dict[str, Any]:
    """Read `placing.toml`."""
    return read_rules(Path(__file__).with_name("placing.toml"))


@cache
def _weights() -> _Weights:
    return _Weights(**{name: float(weight) for name, weight in rules()["weights"].items()})

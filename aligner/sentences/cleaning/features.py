"""What the words and lengths of a pair say about it, as numbers that suit any two languages.

The evidence of a word is the log of how much likelier it is beside a translation than beside a
sentence drawn by chance, under IBM Model 1 (Brown et al. 1993). Its sum tells a translation from an
unrelated sentence. Where in the sentence it lies tells a whole translation from a part of one.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.sentences.arrays import Ints, Longs
from aligner.sentences.dictionary import Dictionary, has_word_model
from aligner.sentences.evidence import shares_for_threads
from aligner.sentences.words import SentenceWords
from bitext.documents.punctuation import SENTENCE_ENDS, last_mark
from bitext.kernels.compiling import kernel
from bitext.runtime.workers import Workers, for_each
from bitext.text.code_points import Trait
from bitext.text.vocabulary import lengths_of

Floats = NDArray[np.float32]

SIDE_FEATURES = (
    "evidence",
    "evidence near the diagonal",
    "expected matches",
    "matches",
    "words",
    "evidence against the worst ending",
    "evidence against the worst beginning",
    "evidence of the last sentence",
    "evidence of the first sentence",
    # The features above are sums over words, and the network gets their square roots.
    "share of the worst ending",
    "share of the worst beginning",
    "share after the last sure match",
    "share before the first sure match",
    "share of the last sentence",
    "share of the first sentence",
    "mean offset of the matches",
    "inner sentence ends",
    "ends a sentence",
    "how often its last word is last",
    "how often only the other side ends a sentence",
    "share of expected matches found",
    "log of the length ratio",
    "length ratio in deviations",
    "lead of a neighbour",
    "the shipped word model is used",
    "log of the corpus's words",
)
_SUMS, _FROM_WORDS = 9, 18

_LEAST_PROBABILITY = 0.02
_MOST_TRANSLATED = 0.9  # No word is sure to have a match.
_UNSEEN_WORDS = 500  # Added to a text's length: a word seen once in a tiny text may well be rare.
_MOST_RATIO, _SURE_RATIO = 100.0, 5.0
_MOST_MATCHES = 8  # Of one translation in one sentence. It keeps the time linear.
_PADDING = 4.0  # Characters, which keep the ratio of two tiny lengths from counting for much.
_WORDS_OF_PASSAGE, _EVEN_RATIO = 500, 0.2  # The words of both sides, and a log of lengths.
_USUAL_SPREAD, _PRIOR_PAIRS = 1.1, 10


class PairFeatures(NamedTuple):
    """`sides` has the shape (pairs, 2, `SIDE_FEATURES`)."""

    sides: Floats
    fits_neighbour: NDArray[np.bool_]  # One side is far better matched by the next or last line.
    is_even_passage: NDArray[np.bool_]  # Both sides are many sentences, and about equally long.


class _Words(NamedTuple):
    """One side's words, with the translations of each."""

    ids: Ints
    bounds: Longs
    entry_bounds: Longs  # Word w has the entries `entry_bounds[w]:entry_bounds[w + 1]`.
    translations: NDArray[np.uint32]
    gains: Floats  # The probability of a translation, divided by its share of the other side.
    missed: Floats  # For each word, the probability that none of its entries translates it.
    ends_sentence: NDArray[np.bool_]
    is_closing: NDArray[np.bool_]  # Quotation marks and brackets, which may follow a full stop.

    @classmethod
    def of(cls, text: SentenceWords, other: SentenceWords, dictionary: Dictionary) -> "_Words":
        repeats = np.maximum(other.counts - 1, 0)
        shares = repeats / (len(other.ids) + _UNSEEN_WORDS / 10) + 1 / (
            len(other.ids) + _UNSEEN_WORDS
        )
        least = np.maximum(_LEAST_PROBABILITY, 2 * shares[dictionary.target])
        size = len(text.vocabulary)
        entries = dictionary.by_source(dictionary.forward >= least, size, _MOST_TRANSLATED)
        ends_sentence, is_closing = np.zeros((2, size), bool)
        marked = np.flatnonzero(text.vocabulary.traits.last & Trait.ALPHANUMERIC == 0)
        for index, word in zip(marked.tolist(), text.vocabulary.take(marked), strict=True):
            ends_sentence[index] = last_mark(word) in SENTENCE_ENDS and len(word) <= 3
            is_closing[index] = last_mark(word) == " "
        return cls(
            text.ids,
            text.bounds,
            entries.bounds,
            entries.target.view(np.uint32),
            (entries.probabilities / shares[entries.target]).astype(np.float32),
            entries.missed.astype(np.float32),
            ends_sentence,
            is_closing,
        )


def pair_features(
    texts: tuple[SentenceWords, SentenceWords],
    dictionary: Dictionary,
    usual: NDArray[np.bool_],
    workers: Workers,
) -> PairFeatures:
    """The features of every pair. The `usual` pairs show what is normal in this corpus."""
    size = len(texts[0])
    sides, shifted = _word_features(texts, dictionary, workers)
    with_next = shifted[0, 1, :-1] + shifted[1, 0, 1:]
    with_last = shifted[0, 0, 1:] + shifted[1, 1, :-1]
    between = np.concatenate([[0], np.maximum(with_next, with_last), [0]])
    neighbour = np.maximum(np.maximum(between[:-1], between[1:]), 0)
    own = sides[0, :, 0] + sides[1, :, 0]
    ratio, deviations = _length_ratios(texts, usual, own)
    ends = sides[:, :, _FROM_WORDS - 1] > 0
    for side, sign in enumerate((1, -1)):
        unstopped = (ends[1 - side] & ~ends[side] & usual).sum()
        sides[side, :, _FROM_WORDS:] = np.column_stack([
            _how_often_last(texts[side]),
            np.full(size, math.sqrt(unstopped / (usual.sum() + 5))),
            (sides[side, :, 3] + 0.5) / (sides[side, :, 2] + 1),
            sign * ratio,
            sign * deviations,
            _signed_root(np.maximum(neighbour - np.maximum(own, 0), 0)),
            np.full(size, has_word_model(texts[0].language, texts[1].language)),
            np.full(size, math.log10(min(max(len(texts[side].ids), 100), 100_000)) - 3.5),
        ])  # fmt: skip
    sides[:, :, :_SUMS] = _signed_root(sides[:, :, :_SUMS])
    words = lengths_of(texts[0].bounds + texts[1].bounds)
    expected = words * np.median(own[usual] / np.maximum(words[usual], 1))
    return PairFeatures(
        sides.transpose(1, 0, 2),
        neighbour > np.maximum(2 * np.maximum(own, 0) + _SURE_RATIO, expected / 3),
        (words > _WORDS_OF_PASSAGE) & (np.abs(ratio) < _EVEN_RATIO),
    )


def _word_features(
    texts: tuple[SentenceWords, SentenceWords], dictionary: Dictionary, workers: Workers
) -> tuple[Floats, Floats]:
    """Give each side's features of words, and its evidence against the last and the next line."""
    sides = np.zeros((2, len(texts[0]), len(SIDE_FEATURES)), np.float32)
    shifted = np.zeros((2, 2, len(texts[0])), np.float32)
    longest = max(int(lengths_of(text.bounds).max(initial=0)) for text in texts)
    ways = (*texts, dictionary), (*texts[::-1], dictionary.flipped())
    words = list(workers.map("listing translations", lambda way: _Words.of(*way), ways))

    def describe(task: tuple[int, range]) -> None:
        side, lines = task
        other = texts[1 - side]
        _describe_lines(
            words[side],
            (lines.start, lines.stop),
            other.ids,
            other.bounds,
            np.full(len(other.vocabulary), -1, np.int32),
            np.empty(longest, np.int32),
            np.empty(longest, np.float32),
            sides[side],
            shifted[side],
        )

    tasks = list(product((0, 1), shares_for_threads(texts[0].bounds + texts[1].bounds, workers)))
    for_each(describe, tasks, workers.threads)
    return sides, shifted


def _signed_root(values: NDArray[np.floating]) -> NDArray[np.floating]:
    """Capped, so that a whole page on one line looks like the longest pairs seen in training."""
    return np.sign(values) * np.minimum(np.sqrt(np.abs(values)), 12) / 3


def _length_ratios(
    texts: tuple[SentenceWords, SentenceWords], usual: NDArray[np.bool_], evidence: Floats
) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """The log of each pair's ratio of lengths, less the usual one; and that in deviations.

    The deviation shrinks with the root of the length (Gale and Church 1993).
    """
    lengths = [lengths_of(text.character_bounds) for text in texts]
    known = usual & (evidence >= np.median(evidence[usual]) / 2) if usual.any() else usual
    known = known if known.any() else usual
    # Without enough pairs to tell, a word of one language is taken to be a word of the other.
    expected = math.log(
        texts[0].language.writing.word_length / texts[1].language.writing.word_length
    )
    ratios = np.log((lengths[0] + 1) / (lengths[1] + 1))
    centre = _shrunk_median(ratios[known], expected)
    scale = math.exp(centre / 2)
    left, right = lengths[0] / scale + _PADDING, lengths[1] * scale + _PADDING
    ratio = np.log(left / right)
    errors = ratio * np.sqrt(np.minimum(left + right, 400) / 2)
    spread = _shrunk_median(1.48 * np.abs(errors[known]), _USUAL_SPREAD)
    return np.clip(ratio, -2, 2), np.clip(errors / max(spread, _USUAL_SPREAD / 2), -12, 12) / 3


def _shrunk_median(values: NDArray[np.floating], prior: float) -> float:
    median = float(np.median(values)) if len(values) else 0
    return (median * len(values) + prior * _PRIOR_PAIRS) / (len(values) + _PRIOR_PAIRS)


def _how_often_last(text: SentenceWords) -> NDArray[np.floating]:
    """Low for a line that stops at a word such as "the", which ends hardly any other line."""
    last = np.append(text.ids, 0)[text.bounds[1:] - 1]
    last[lengths_of(text.bounds) == 0] = len(text.counts)
    counts = np.append(text.counts, 0)[last]
    return np.log((np.bincount(last)[last] - 0.7) / (counts + 2)) / 4


@kernel
def _describe_lines(
    words: _Words,
    edges: tuple[int, int],
    other_ids: Ints,
    other_bounds: Longs,
    first_place: Ints,
    next_place: Ints,
    evidence: Floats,
    features: Floats,
    shifted: Floats,
) -> None:
    """Match the other side's lines within `edges` with their own lines and with both neighbours.

    `first_place` and `next_place` list where each word stands in that line.
    """
    lines = len(other_bounds) - 1
    for line in range(edges[0], edges[1]):
        others = other_ids[other_bounds[line] : other_bounds[line + 1]]
        for place in range(len(others) - 1, -1, -1):
            next_place[place], first_place[others[place]] = first_place[others[place]], place
        own = words.ids[words.bounds[line] : words.bounds[line + 1]]
        if len(own) and len(others):
            _match_words(words, own, len(others), first_place, next_place, evidence, features[line])
            _describe_ends(words, own, evidence, features[line])
        for direction, neighbour in enumerate((line + 1, line - 1)):
            if 0 <= neighbour < lines and len(others):
                ids = words.ids[words.bounds[neighbour] : words.bounds[neighbour + 1]]
                shifted[direction, neighbour] = _total_evidence(
                    words, ids, len(others), first_place
                )
        for word in others:
            first_place[word] = -1


@kernel
def _total_evidence(words: _Words, ids: Ints, other_size: int, first_place: Ints) -> float:
    total = 0.0
    for word in ids:
        gain = 0.0
        for signed in range(words.entry_bounds[word], words.entry_bounds[word + 1]):
            entry = np.uint64(signed)
            gain += words.gains[entry] * (first_place[words.translations[entry]] >= 0)
        total += math.log(min(words.missed[word] + gain / other_size, _MOST_RATIO))
    return total


@kernel
def _match_words(
    words: _Words,
    ids: Ints,
    other_size: int,
    first_place: Ints,
    next_place: Ints,
    evidence: Floats,
    features: Floats,
) -> None:
    """Fill in the evidence of each word, and the features that depend on where its match lies."""
    size, offsets, weights = len(ids), 0.0, 1.0
    width = 0.1 + 2 / max(size, other_size)
    first_sure, last_sure = size, -1
    for at, word in enumerate(ids):
        gain = near_gain = best = best_offset = 0.0
        for entry in range(words.entry_bounds[word], words.entry_bounds[word + 1]):
            place, offset, seen = first_place[words.translations[entry]], 2.0, 0
            while place >= 0 and seen < _MOST_MATCHES:
                found = (place + 0.5) / other_size - (at + 0.5) / size
                offset = found if abs(found) < abs(offset) else offset
                place, seen = next_place[place], seen + 1
            if seen:
                own = words.gains[entry] / other_size
                near = own * (0.1 + 0.7 * width / (width + abs(offset)) ** 2)
                gain, near_gain = gain + own, near_gain + near
                if near > best:
                    best, best_offset = near, offset
        missed = words.missed[word]
        evidence[at] = math.log(min(missed + gain, _MOST_RATIO))
        features[0] += evidence[at]
        features[1] += math.log(min(missed + near_gain, _MOST_RATIO))
        features[2] += 1 - missed
        features[3] += gain / (missed + gain)
        if gain > _SURE_RATIO:
            offsets, weights = offsets + best_offset, weights + 1
            first_sure, last_sure = min(first_sure, at), at
    features[4] = size
    features[11], features[12] = (size - 1 - last_sure) / size, first_sure / size
    features[15] = 4 * offsets / weights


@kernel
def _describe_ends(words: _Words, ids: Ints, evidence: Floats, features: Floats) -> None:
    """Fill in the features of the line's two ends, where text is cut off or added."""
    size, end = len(ids), len(ids)
    while end and (words.ends_sentence[ids[end - 1]] or words.is_closing[ids[end - 1]]):
        end -= 1
        features[17] = max(features[17], np.float32(words.ends_sentence[ids[end]]))
    for side in range(2):
        # Each word must earn a little, so that a run of unknown words also counts against a pair.
        total, worst, has_sentence = 0.0, 0.0, False
        for count in range(1, end + 1):
            at = count - 1 if side else end - count
            if count > 3 and count < end - 1 and words.ends_sentence[ids[at]]:
                features[16] = min(features[16] + 0.25, 2)
                if not has_sentence:
                    has_sentence, features[7 + side], features[13 + side] = (
                        True,
                        total,
                        count / size,
                    )
            total += evidence[at] - 0.25
            if total < worst:
                worst, features[5 + side], features[9 + side] = total, -total, count / size

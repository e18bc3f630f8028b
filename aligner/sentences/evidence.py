"""Evidence that two texts translate each other, from their words and from their lengths.

All evidence is a natural log of a likelihood ratio: how much likelier the texts are as a
translation than as two texts drawn by chance. It can be added up, and zero says nothing.

For words the model is IBM Model 1 (Brown et al. 1993) with a preference for the diagonal. A word w
is translated by v with probability q(v | w). Against n words of the other side, its ratio is

    1 - sum of q(v | w) over all v  +  sum of q(v | w) * nearness / (n * p(v)) over those n words

where p(v) is v's share of its own text. So a match counts for more the rarer it is, and a missing
match counts for more the more surely the word is translated.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.sentences.arrays import Floats, Ints, Longs
from aligner.sentences.dictionary import Dictionary
from aligner.sentences.words import SentenceWords
from bitext.kernels.compiling import kernel, lean_kernel
from bitext.runtime.spooling.sharding import cut_evenly
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import lengths_of

WORD_WEIGHT = 0.65
LENGTH_WEIGHT = 0.9
"""What the two kinds of evidence are worth together, since words are not independent."""

_LEAST_PROBABILITY = 0.02
_COMMON = 0.012  # A word's share of its text.
_MOST_TRANSLATED = 0.95  # No word is sure to have a match.
# Nearness is 1 / (width + distance from the diagonal) ** 2, scaled to a mean of 1. The width is so
# many words plus a share of the text, and a share of all matches may lie anywhere.
_WIDTH, _WIDTH_SHARE, _ANYWHERE = 2.2, 0.1, 0.1
_MOST_MATCHES = 256  # For one word. More can only come from a huge or repetitive sentence.
_UNSEEN_WORDS = 300  # Added to a text's length, since no word of a tiny text is known to be common.
_LARGE = 1e150
_MOST_SHARES, _SMALLEST_SHARE = 8, 20_000  # The second is in words.

_SPREAD = 2.5
_LEAST_VARIANCE = 0.004  # As a multiple of the spread.
_DEGREES_OF_FREEDOM = 4.0
_PADDING = 6.0  # Characters, which keep the ratio of two tiny lengths from counting for much.
_PRIOR_BEADS = 10.0  # How many beads the usual lengths are worth, beside a text's own.


class Spans(NamedTuple):
    """Pairs of runs of sentences. A run includes its start, and not its end."""

    source_start: Ints
    source_end: Ints
    target_start: Ints
    target_end: Ints

    def take(self, which: NDArray[np.integer] | NDArray[np.bool_]) -> "Spans":
        return Spans(*(column[which] for column in self))

    def flipped(self) -> "Spans":
        return Spans(self.target_start, self.target_end, self.source_start, self.source_end)

    @property
    def sizes(self) -> tuple[Ints, Ints]:
        return self.source_end - self.source_start, self.target_end - self.target_start


class Matcher(NamedTuple):
    """What a kernel needs to find the translations of one text's words in the other text."""

    ids: Ints
    bounds: Longs
    entry_bounds: Longs  # Word w has the entries `entry_bounds[w]:entry_bounds[w + 1]`.
    translations: Ints
    gains: Floats  # q(v | w) / p(v), divided by w's ratio when it has no match.
    unmatched: Floats  # The running sum, by sentences, of the evidence if no word had a match.
    other_bounds: Longs
    other_posting_bounds: Longs
    other_positions: Ints
    other_sentences: Ints  # The sentence of each of `other_positions`.

    @classmethod
    def of(cls, text: SentenceWords, other: SentenceWords, dictionary: Dictionary) -> "Matcher":
        """`dictionary` goes from `text` to `other`."""
        shares = other.counts / (len(other.ids) + _UNSEEN_WORDS)
        # The commonest words match everywhere: they would take most of the time and say little.
        useful = (dictionary.forward >= _LEAST_PROBABILITY) & (shares[dictionary.target] < _COMMON)
        useful &= dictionary.forward > 2 * shares[dictionary.target]
        entries = dictionary.by_source(useful, len(text.vocabulary), _MOST_TRANSLATED)
        chance = entries.missed[entries.source] * np.maximum(shares[entries.target], 1e-12)
        return cls(
            text.ids,
            text.bounds,
            entries.bounds,
            entries.target,
            entries.probabilities / chance,
            np.append(0, np.log(entries.missed).take(text.ids).cumsum())[text.bounds],
            other.bounds,
            *other.postings,
            other.posting_sentences,
        )

    def span_evidence(self, spans: Spans) -> Floats:
        """The evidence of the words of each source run, given its target run."""
        order = np.argsort(spans.source_start, kind="stable")
        ordered = spans.take(order)
        # Matches are sought from left to right, so no later span may start before this.
        earliest = np.minimum.accumulate(ordered.target_start[::-1])[::-1].copy()
        gains, products = np.zeros(len(order)), np.ones(len(order))
        _span_gains(
            self,
            ordered,
            earliest,
            self.other_posting_bounds[:-1].copy(),
            np.empty(len(order), np.int32),
            np.empty((2, _MOST_MATCHES)),
            products,
            gains,
        )
        evidence = self.unmatched[spans.source_end] - self.unmatched[spans.source_start]
        evidence[order] += gains + np.log(products)
        return evidence


@dataclass(frozen=True)
class WordEvidence:
    """The evidence of words, from the source's side and from the target's."""

    forward: Matcher
    backward: Matcher

    @classmethod
    def of(
        cls, source: SentenceWords, target: SentenceWords, dictionary: Dictionary, workers: Workers
    ) -> "WordEvidence":
        sides = (source, target, dictionary), (target, source, dictionary.flipped())
        return cls(*workers.map("listing translations", lambda side: Matcher.of(*side), sides))

    def of_spans(self, spans: Spans, workers: Workers) -> Floats:
        """The mean of both sides' evidence, for spans that have sentences on both sides."""
        sides = (self.forward, spans), (self.backward, spans.flipped())
        forward, backward = workers.map(
            "comparing words", lambda side: side[0].span_evidence(side[1]), sides
        )
        return (forward + backward) / 2


class LengthModel(NamedTuple):
    """How the length of a translation, in characters, follows from that of its source.

    The log of their ratio has Student's t distribution around log `ratio`. Its squared scale is
    about `spread` divided by the length, since short texts vary most (Gale and Church 1993).
    """

    ratio: float
    spread: float = _SPREAD

    def refitted(self, source: Floats, target: Floats, weights: Floats) -> "LengthModel":
        """Fitted to the lengths of these translations, as far as there are enough to tell."""
        errors, variances = self._errors(source, target)
        weights = weights / weights.max(initial=1e-9)
        robust = weights * (_DEGREES_OF_FREEDOM + 1) / (_DEGREES_OF_FREEDOM + errors**2 / variances)
        shift = np.sum(robust * errors / variances) / (np.sum(robust / variances) + _PRIOR_BEADS)
        excess = np.sum(robust * (errors - shift) ** 2 / variances)
        spread = (self.spread * excess + _PRIOR_BEADS * _SPREAD) / (weights.sum() + _PRIOR_BEADS)
        return LengthModel(self.ratio * math.exp(shift), spread)

    def of_spans(self, source: SentenceWords, target: SentenceWords, spans: Spans) -> Floats:
        """The evidence of the lengths, for spans that have sentences on both sides."""
        lengths = span_lengths(source, target, spans)
        errors, variances = self._errors(*lengths)
        by_chance = sum(
            _log_density_by_chance(text, length, size)
            for text, length, size in zip((source, target), lengths, spans.sizes, strict=True)
        )
        return _log_student(errors, variances) - by_chance / 2

    def _errors(self, source: Floats, target: Floats) -> tuple[Floats, Floats]:
        scale = math.sqrt(self.ratio)
        source, target = source * scale + _PADDING, target / scale + _PADDING
        return np.log(target / source), self.spread * (2 / (source + target) + _LEAST_VARIANCE)


def shares_for_threads(bounds: Longs, workers: Workers) -> list[range]:
    """Divide the items between these bounds among a few threads, since each needs large buffers."""
    size = int(bounds[-1]) // min(workers.capacity, _MOST_SHARES)
    return cut_evenly(bounds, max(size, _SMALLEST_SHARE))


def span_lengths(
    source: SentenceWords, target: SentenceWords, spans: Spans
) -> tuple[Floats, Floats]:
    """The characters on each side of each span."""
    left, right = source.character_bounds.astype(float), target.character_bounds.astype(float)
    return (
        left[spans.source_end] - left[spans.source_start],
        right[spans.target_end] - right[spans.target_start],
    )


def _log_student(errors: Floats, variances: Floats) -> Floats:
    """The log density of Student's t distribution, less a constant."""
    freedom = _DEGREES_OF_FREEDOM
    return -(np.log(variances) + (freedom + 1) * np.log1p(errors**2 / (variances * freedom))) / 2


def _log_density_by_chance(text: SentenceWords, lengths: Floats, sizes: Ints) -> Floats:
    """How likely these log lengths are for runs of so many sentences of the text."""
    logs = np.log(lengths_of(text.character_bounds) + _PADDING)
    variance = (logs.var() * len(logs) + 1) / (len(logs) + 3)
    variances = np.log1p(np.expm1(variance) / sizes)
    means = logs.mean() + np.log(sizes) + (variance - variances) / 2
    return _log_student(np.log(lengths + _PADDING * sizes) - means, variances)


@kernel
def _span_gains(
    matcher: Matcher,
    spans: Spans,
    earliest: Ints,
    cursors: Longs,
    active: Ints,
    matches: Floats,
    products: Floats,
    gains: Floats,
) -> None:
    """What matches add to each span's evidence: `gains` plus the log of `products`.

    The spans are sorted by their source's start. `active` lists those that hold the sentence at
    hand, and `cursors` has each translation's first posting that may still be needed.
    """
    bounds, other_bounds = matcher.bounds, matcher.other_bounds
    begun = count = 0
    for sentence in range(len(bounds) - 1):
        while begun < len(products) and spans.source_start[begun] <= sentence:
            active[count] = begun
            begun, count = begun + 1, count + 1
        kept = high = 0
        for span in active[:count]:
            if spans.source_end[span] > sentence:
                active[kept] = span
                kept, high = kept + 1, max(high, other_bounds[spans.target_end[span]])
        count = kept
        if not count:
            continue
        low = earliest[active[0]]
        for position in range(bounds[sentence], bounds[sentence + 1]):
            word, found = matcher.ids[position], 0
            for entry in range(matcher.entry_bounds[word], matcher.entry_bounds[word + 1]):
                first, end = postings_from(matcher, matcher.translations[entry], low, cursors)
                for other in matcher.other_positions[first:end]:
                    if other >= high or found == _MOST_MATCHES:
                        break
                    matches[0, found], matches[1, found] = other + 0.5, matcher.gains[entry]
                    found += 1
            for span in active[: count if found else 0]:
                start = other_bounds[spans.target_start[span]]
                size = other_bounds[spans.target_end[span]] - start
                own_start = bounds[spans.source_start[span]]
                own_size = bounds[spans.source_end[span]] - own_start
                expected = (position + 0.5 - own_start) / own_size * size
                width = _WIDTH + _WIDTH_SHARE * size
                anywhere = near = 0.0
                for match in range(found):
                    offset = matches[0, match] - start
                    if 0 <= offset < size:
                        anywhere += matches[1, match]
                        near += matches[1, match] / (width + abs(offset - expected)) ** 2
                if anywhere:
                    # The integral of 1 / (width + distance) ** 2 over the target run.
                    area = 2 / width - 1 / (width + expected) - 1 / (width + size - expected)
                    gain = _ANYWHERE * anywhere / size + (1 - _ANYWHERE) * near / area
                    products[span] *= 1 + gain
                    if products[span] > _LARGE:
                        gains[span] += math.log(products[span])
                        products[span] = 1.0


@lean_kernel
def postings_from(matcher: Matcher, word: int, low: int, cursors: Longs) -> tuple[int, int]:
    """Give the range of the postings of `word` from sentence `low` on, which never falls."""
    row = np.uint32(word)
    first, end = cursors[row], matcher.other_posting_bounds[row + 1]
    while first < end and matcher.other_sentences[np.uint64(first)] < low:
        first += 1
    cursors[row] = first
    return first, end

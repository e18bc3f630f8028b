"""Carrying labels and spans from source tokens to the target tokens that they link to."""

from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aligner.projection.clitics import own_starts
from aligner.projection.linked import LinkedBatch
from aligner.projection.placing import NO_PLACE, Phrases, place_phrases
from aligner.projection.schemes import LabelledSpans
from aligner.projection.sentences import Flags, SpanTable, folded, per_token, token_lengths
from bitext.kernels.compiling import kernel
from bitext.kernels.grouping import best_in_groups
from bitext.kernels.hashing import KeyIndex, number_keys
from bitext.languages import Language
from bitext.languages.language import read_rules
from bitext.text.vocabulary import (
    TokenizedText,
    bounds_of,
    expand_ranges,
)

UNLINKED = ""
"""The tag of a token that has no link."""

_LONGEST_GAP = 2


def carry_spans(spans: LabelledSpans, batch: LinkedBatch) -> LabelledSpans:
    """Carry each span to one unbroken span, or to none. No two of them overlap."""
    span_of, sizes = np.full(len(batch.source.starts), -1), spans.end - spans.first
    span_of[expand_ranges(spans.first, sizes)] = np.arange(len(sizes)).repeat(sizes)
    order = batch.j.argsort(kind="stable")
    i, j = batch.i[order], batch.j[order]
    # A stray link to a comma must not stretch a name.
    claims = np.where(batch.target.is_word[j] | ~batch.source.is_word[i], span_of[i], -1)
    bounds = bounds_of(np.bincount(j, minlength=len(batch.target.starts)))
    places = np.zeros((2, len(sizes)), np.int64)
    _best_runs(bounds, i, claims, batch.probability[order], np.zeros(len(sizes)), places)
    carried = np.flatnonzero(places[1])
    carried = carried[places[0, carried].argsort()]
    return LabelledSpans(places[0, carried], places[1, carried], spans.kind[carried], spans.kinds)


@kernel
def _best_runs(
    bounds: NDArray[np.int64],
    sources: NDArray[np.integer],
    claims: NDArray[np.int64],
    probability: NDArray[np.float32],
    best_weights: NDArray[np.float64],
    places: NDArray[np.int64],
) -> None:
    """Give each target token to the span with the most links to it, and each span its best run.

    Token j has the links `bounds[j]:bounds[j + 1]`. Each comes from one of `sources`, and `claims`
    the token for a span, or for -1.
    """
    last = last_owner = -1
    first, run_weight = 0, 0.0
    for j in range(len(bounds) - 1):
        owner = span = -1
        most = weight = 0.0
        for link in range(bounds[j], bounds[j + 1]):
            if claims[link] >= 0:
                weight = probability[link] + (weight if claims[link] == span else 0.0)
                span = claims[link]
                if weight > most:
                    owner, most = span, weight
        if owner < 0:
            continue
        if owner != last_owner or not _continues(bounds, sources, last, j):
            first, run_weight = j, 0.0
        last, last_owner, run_weight = j, owner, run_weight + most
        if run_weight > best_weights[owner]:
            best_weights[owner], places[0, owner], places[1, owner] = run_weight, first, j + 1


@kernel
def _continues(bounds: NDArray[np.int64], sources: NDArray[np.integer], last: int, j: int) -> bool:
    """A word with links of its own is swallowed only to join two different words of the span."""
    if j - last - 1 > _LONGEST_GAP:
        return False
    foreign = 0
    for between in range(last + 1, j):
        foreign += bounds[between] < bounds[between + 1]
    for source in sources[bounds[last] : bounds[last + 1] if foreign == 1 else 0]:
        for other in sources[bounds[j] : bounds[j + 1]]:
            if source == other:
                return False
    return foreign <= 1


def carry_characters(spans: SpanTable, batch: LinkedBatch, may_cut_words: Flags) -> SpanTable:
    """Carry spans of characters, which may nest and cross. One that is lost becomes empty.

    In the lines that `may_cut_words`, a span leaves out the clitics that are not its own.
    """
    first, end = batch.source.tokens_of(spans)
    order = np.flatnonzero(first < end)
    order = order[np.lexsort((-end[order], first[order]))]
    phrases = Phrases.nested(spans.line[order], first[order], end[order])
    places, parent = place_phrases(phrases, batch, keep_unlinked=False), phrases.parent
    skipped = own_starts(phrases, places, batch) * may_cut_words[phrases.line]
    for child in np.flatnonzero((parent >= 0) & (places[0] == places[0, parent.clip(0)])):
        skipped[child] = max(skipped[child], skipped[parent[child]])
    placed, target = places[0] != NO_PLACE, batch.target
    start, stop = np.zeros((2, len(first)), np.int64)
    start[order[placed]] = target.starts[places[0, placed]] + skipped[placed]
    stop[order[placed]] = target.ends[places[1, placed] - 1]
    return target.spans(spans.line, start, stop, spans.labels)


def carry_tags(tags: TokenizedText, batch: LinkedBatch) -> TokenizedText:
    """Of several linked words a content word wins, then the surest link, then the longest word."""
    i, j, probability = batch.i[::-1], batch.j[::-1], batch.probability[::-1]  # The last wins ties.
    is_alike = batch.source.is_word[i] == batch.target.is_word[j]
    is_content = ~per_token(tags, _function_tags().__contains__, bool)[i]
    tenths = (10 * probability.astype(float)).round()
    length = token_lengths(batch.source.tokens)[i].clip(max=999)
    best = best_in_groups(j, 200_000 * is_alike + 100_000 * is_content + 1_000 * tenths + length)
    ids = np.full(len(batch.target.starts), len(tags.types), np.int32)
    ids[j[best]] = tags.ids[i[best]]
    return TokenizedText([*tags.types, UNLINKED], ids, batch.target.tokens.bounds)


class UsualTags:
    """The tag that each word most often gets through its links, for where it has no link.

    Tokens that differ only in case or marks count together. All are counted before any is filled.
    """

    def __init__(self, language: Language) -> None:
        self._language, self._tags = language, {UNLINKED: 0}
        self._words, self._numbers, self._counts = np.empty((3, 0), np.int64)

    @property
    def tokens(self) -> int:
        """How many tokens have been counted."""
        return int(self._counts.sum())

    def count(self, tokens: TokenizedText, tags: TokenizedText) -> None:
        """Add a batch of the target."""
        numbers = np.array([self._tags.setdefault(tag, len(self._tags)) for tag in tags.types])
        pair, first = number_keys(tokens.ids, tags.ids)
        words = np.append(self._words, self._keys(tokens)[tokens.ids[first]])
        numbers = np.append(self._numbers, numbers[tags.ids[first]])
        counts = np.append(self._counts, np.bincount(pair))
        pair, first = number_keys(words + numbers)
        self._words, self._numbers = words[first], numbers[first]
        self._counts = np.bincount(pair, counts).astype(np.int64)

    def fill(self, tokens: TokenizedText, tags: TokenizedText) -> TokenizedText:
        """Give each token that has no tag its usual one, if it has any."""
        index, numbers = self._usual
        usual = len(tags.types) + numbers[index.find(self._keys(tokens))]
        ids = np.where(per_token(tags, bool, bool), tags.ids, usual.astype(np.int32)[tokens.ids])
        return TokenizedText([*tags.types, *self._tags], ids, tags.bounds)

    def count_untagged(self, filled: bool) -> int:
        """Count the tokens without a tag, before or after filling."""
        stays = self._usual[0].find(self._words) < 0 if filled else True
        return int(self._counts[(self._numbers == 0) & stays].sum())

    def _keys(self, tokens: TokenizedText) -> NDArray[np.int64]:
        return folded(tokens.type_array, self._language).keys()

    @cached_property
    def _usual(self) -> tuple[KeyIndex, NDArray[np.int64]]:
        """The words that ever have a tag, and the usual tag of each. The last is that of others."""
        tagged = np.flatnonzero(self._numbers)
        best = tagged[best_in_groups(self._words[tagged], self._counts[tagged])]
        return KeyIndex(self._words[best]), np.append(self._numbers[best], 0)


@cache
def _function_tags() -> frozenset[str]:
    return frozenset(read_rules(Path(__file__).with_name("tags.toml"))["function"])

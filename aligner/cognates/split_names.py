"""Names written as one word on one side and two on the other: New York, نيويورك."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.cognates.candidates import SkeletonIndex, matching_entries
from aligner.cognates.readings import Reading, Readings
from aligner.cognates.similarity import strength_of_odds
from aligner.cognates.skeletons import NO_SKELETON, Ints, consonant_counts, joined
from aligner.corpus.evidence import Evidence
from aligner.corpus.shards import Shard, ShardSide
from aligner.corpus.written_words import spell_runs
from bitext.segmenter import Kind
from bitext.text.code_points import LINE_FEED
from bitext.text.segmented import SegmentedText
from bitext.text.word_array import WordArray
from fsa_translit import Transliterator

_FEWEST_CONSONANTS = 3
_LEAST_GAIN = 2.0  # In log odds over either word alone, or any short word would join a name.


class _Runs(NamedTuple):
    """Runs of places, `first` to `last`, in order. Each is read as one word."""

    first: NDArray[np.intp]
    last: NDArray[np.intp]
    skeletons: Ints
    bounds: NDArray[np.intp]


class _Side(NamedTuple):
    forms: WordArray
    form_ids: Ints  # For each place.
    single: _Runs
    double: _Runs

    def spell(self, runs: _Runs, chosen: Ints) -> list[str]:
        """Three strings for each run: the whole, its first word and its last."""
        if not len(chosen):
            return []
        first, last = runs.first[chosen], runs.last[chosen]
        ones = np.ones_like(first)
        starts, sizes = np.column_stack([first, first, last]), [last + 1 - first, ones, ones]
        return spell_runs(
            self.forms, self.form_ids, starts.ravel(), np.column_stack(sizes).ravel()
        ).strings


def match_split_names(
    skeleton_index: SkeletonIndex, shard: Shard, transliterator: Transliterator
) -> Evidence:
    corpus = skeleton_index.corpus
    source = _side(corpus.source, skeleton_index.source, shard.source, skeleton_index.capitalised)
    target = _side(corpus.target, skeleton_index.target, shard.target, skeleton_index.arabic)
    latin, arabic, ends = [], [], []
    for left, right in ((source.double, target.single), (source.single, target.double)):
        exact = np.zeros(len(left.first), bool)
        ours, theirs = matching_entries(
            left.skeletons, left.bounds, exact, right.skeletons, right.bounds
        )
        latin += source.spell(left, ours)
        arabic += target.spell(right, theirs)
        ends.append([left.first[ours], left.last[ours], right.first[theirs], right.last[theirs]])
    if not latin:
        return Evidence.none()
    whole, *parts = transliterator.score_pairs(latin, arabic).reshape(-1, 3).T
    strength = strength_of_odds(whole)
    likely = (strength >= 0.5) & (whole > np.maximum(*parts) + _LEAST_GAIN)
    first, last, other_first, other_last = np.concatenate(ends, axis=1)[:, likely]
    cells = shard.cells(np.append(first, last), np.append(other_first, other_last))
    return Evidence(cells, np.tile(strength[likely], 2))


def _side(
    text: SegmentedText, readings: Readings, span: ShardSide, wanted: NDArray[np.bool_]
) -> _Side:
    """`wanted` says which forms may be part of a name."""
    rows = text.rows[span.rows]
    form_ids, kind = text.segments.form_ids[rows], text.segments.kind[rows]
    skeletons = readings.skeletons[rows, Reading.STEM]
    words = np.flatnonzero(wanted[form_ids] & (skeletons != NO_SKELETON))
    first, last = words[:-1], words[1:]
    # Only an article or a hyphen may stand between the two.
    article = kind[last - 1] == Kind.ARTICLE
    plain = readings.plain
    between = plain.bounds[form_ids[last - 1]]
    hyphen = (plain.codes[between] == ord("-")) & (
        plain.codes.take(between + 1, mode="clip") == LINE_FEED
    )
    near = (last - first == 1) | ((last - first == 2) & (article | hyphen))
    near &= span.bounds.searchsorted(first, "right") == span.bounds.searchsorted(last, "right")
    first, last, article = first[near], last[near], article[near]
    second = readings.skeletons[
        rows[last], np.where(article, Reading.WITH_CLITIC_BEFORE, Reading.STEM)
    ]

    def runs(first: NDArray[np.intp], last: NDArray[np.intp], skeletons: Ints) -> _Runs:
        long = consonant_counts(skeletons) >= _FEWEST_CONSONANTS
        return _Runs(
            first[long], last[long], skeletons[long], first[long].searchsorted(span.bounds)
        )

    return _Side(
        text.segments.form_array,
        form_ids,
        runs(words, words, skeletons[words]),
        runs(first, last, joined(skeletons[first], second)),
    )

"""Names written as one word on one side and two on the other: New York, نيويورك."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.cognates.candidates import SkeletonIndex, matching_entries
from aligner.cognates.readings import Reading, Readings
from aligner.cognates.similarity import strength_of_odds
from aligner.cognates.skeletons import NO_SKELETON, Ints, consonants_in, join_two
from aligner.corpus.evidence import Evidence
from aligner.corpus.shards import Cells, Shard, ShardSide
from aligner.corpus.written_words import spell_runs
from bitext.kernels.compiling import kernel, lean_kernel
from bitext.segmenter import Kind
from bitext.text.code_points import Codes
from bitext.text.segmented import SegmentedText
from bitext.text.word_array import WordArray

_FEWEST_CONSONANTS = 3
_LEAST_GAIN = 2.0  # In log odds over either word alone, or any short word would join a name.
_NO_WORDS = WordArray.of([])
_ARTICLE, _HYPHEN = int(Kind.ARTICLE), ord("-")
_STEM, _WITH_CLITIC_BEFORE = int(Reading.STEM), int(Reading.WITH_CLITIC_BEFORE)


class _Runs(NamedTuple):
    """Runs of places, `first` to `last`, in order. Each is read as one word."""

    first: Ints
    last: Ints
    skeletons: Ints
    bounds: NDArray[np.int64]

    @classmethod
    def empty(cls, span: ShardSide) -> "_Runs":
        first, last, skeletons = (np.empty(len(span.rows), np.int32) for _ in range(3))
        return cls(first, last, skeletons, np.zeros(len(span.bounds), np.int64))


class _Side(NamedTuple):
    forms: WordArray
    form_ids: Ints  # For each place.
    single: _Runs
    double: _Runs

    def spell(self, runs: _Runs, chosen: Ints) -> WordArray:
        """Three spellings for each run: the whole, its first word and its last."""
        first, last = runs.first[chosen], runs.last[chosen]
        starts, sizes = first.repeat(3), np.ones(3 * len(first), np.int32)
        starts[2::3], sizes[::3] = last, last + 1 - first
        return spell_runs(self.forms, self.form_ids, starts, sizes)


class SplitNames(NamedTuple):
    """A shard's runs of words that have the same consonants, with three spellings of each.

    `ends` holds the first and the last cell of each pair of runs.
    """

    latin: WordArray
    arabic: WordArray
    ends: Cells

    @classmethod
    def find(cls, skeleton_index: SkeletonIndex, shard: Shard) -> "SplitNames":
        corpus = skeleton_index.corpus
        source = _side(
            corpus.source, skeleton_index.source, shard.source, skeleton_index.capitalised
        )
        target = _side(corpus.target, skeleton_index.target, shard.target, skeleton_index.arabic)
        latin, arabic, ends = [_NO_WORDS], [_NO_WORDS], [np.empty((0, 4), np.int32)]
        for left, right in ((source.double, target.single), (source.single, target.double)):
            exact = np.zeros(left.bounds[-1], bool)
            ours, theirs = matching_entries(
                left.skeletons[: len(exact)], left.bounds, exact, right.skeletons, right.bounds
            )
            if len(ours):
                latin.append(source.spell(left, ours))
                arabic.append(target.spell(right, theirs))
                places = left.first[ours], right.first[theirs], left.last[ours], right.last[theirs]
                ends.append(np.column_stack(places))
        cells = shard.cells(*np.concatenate(ends).reshape(-1, 2).T)
        return cls(WordArray.joined(latin), WordArray.joined(arabic), cells)

    def evidence(self, odds: NDArray[np.float32]) -> Evidence:
        """The runs that are one name, given the log odds of each pair of spellings."""
        if not len(odds):
            return Evidence.none()
        whole, *parts = odds.reshape(-1, 3).T
        strength = strength_of_odds(whole)
        likely = (strength >= 0.5) & (whole > np.maximum(*parts) + _LEAST_GAIN)
        return Evidence(self.ends.take(likely.repeat(2)), strength[likely].repeat(2))


def _side(
    text: SegmentedText, readings: Readings, span: ShardSide, wanted: NDArray[np.bool_]
) -> _Side:
    """`wanted` says which forms may be part of a name."""
    rows, table, plain = text.rows.take(span.rows), text.segments, readings.plain
    form_ids, single, double = table.form_ids.take(rows), _Runs.empty(span), _Runs.empty(span)
    of_places = span.bounds, rows, form_ids, table.kind, readings.skeletons
    _find_runs(*of_places, wanted, plain.codes, plain.bounds, single, double)
    return _Side(table.form_array, form_ids, single, double)


@kernel
def _find_runs(
    bounds: NDArray[np.int64],
    rows: Ints,
    forms: Ints,
    kind: NDArray[np.uint8],
    skeletons: Ints,
    wanted: NDArray[np.bool_],
    letters: Codes,
    starts: NDArray[np.int64],
    single: _Runs,
    double: _Runs,
) -> None:
    """List words, and pairs of words with no more than an article or a hyphen between them."""
    for n in range(len(bounds) - 1):
        single.bounds[n + 1], double.bounds[n + 1] = single.bounds[n], double.bounds[n]
        before = -3
        for place in range(bounds[n], bounds[n + 1]):
            own = skeletons[rows[place], _STEM]
            if own == NO_SKELETON or not wanted[forms[place]]:
                continue
            _add_run(single, n, place, place, own)
            if place - before <= 2:
                at, end = starts[forms[place - 1]], starts[forms[place - 1] + 1] - 1
                has_article = kind[rows[place - 1]] == _ARTICLE
                if place - before == 1 or has_article or (end - at == 1 and letters[at] == _HYPHEN):
                    second = skeletons[rows[place], _WITH_CLITIC_BEFORE] if has_article else own
                    both = join_two(skeletons[rows[before], _STEM], second)
                    _add_run(double, n, before, place, both)
            before = place


@lean_kernel
def _add_run(runs: _Runs, sentence: int, first: int, last: int, skeleton: int) -> None:
    at = runs.bounds[sentence + 1]
    runs.first[at], runs.last[at], runs.skeletons[at] = first, last, skeleton
    runs.bounds[sentence + 1] += consonants_in(skeleton) >= _FEWEST_CONSONANTS

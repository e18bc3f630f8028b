"""Turning one bucket's records into Moses' phrase and reordering scores."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import lean_kernel
from bitext.kernels.grouping import group_rows
from bitext.kernels.hashing import Keys, number_keys, row_keys
from bitext.kernels.intrinsics import trailing_zeros
from bitext.storage.model_checks import Arrays
from bitext.text.vocabulary import bounds_of, lengths_of, run_sums
from smt.translation.phrases import records as fields
from smt.translation.phrases.columns import WordCount
from smt.translation.phrases.counting import PhraseCounts
from smt.translation.phrases.records import Records, Values, lengths_at
from smt.translation.phrases.smoothing import Smoothing, Totals, smooth_counts
from smt.translation.phrases.table import PAIR

_ORIENTATION_PRIOR = 0.5
_RARE_SOURCE_COUNTS = np.array([0, 1000, 20, 0])
"""Pruning spares a pair seen once if its source, by its length, occurs at most this often."""
_RARE_IF_TIGHT = 5
"""The same for a source of any length, if the pair has hardly any unlinked word at an edge."""
_TALLY = np.dtype(
    [
        ("orientations", np.int32, 6),
        ("count", np.int32),
        ("by_source", np.int32),  # a record of the commonest links, as seen from that side
        ("by_target", np.int32),
        ("listed", np.int32),  # its row among the listed pairs, or 0
    ]
)


class Scored(NamedTuple):
    """One row for each distinct pair, in order of source key and then of first sight."""

    values: Values
    starts: NDArray[np.int64]
    """Of each pair's record in `values`."""
    scores: NDArray[np.float32]
    counts: NDArray[np.int32]
    """Of the target phrase, the source phrase and the pair."""
    reordering: NDArray[np.float32]
    reordering_rows: NDArray[np.int32]
    keys: Keys
    key_bounds: NDArray[np.int64]

    def arrays(self) -> Arrays:
        """This bucket's part of `PhraseTable.arrays`, with rows counted from its own start."""
        pairs, shapes = (
            np.empty(len(self.starts), PAIR),
            self.values.take(self.starts + fields.SHAPE),
        )
        pairs["source_start"] = self.values.take(self.starts + fields.SOURCE_START)
        pairs["target_start"] = self.values.take(self.starts + fields.TARGET_START)
        pairs["source_length"], pairs["target_length"] = shapes & 255, shapes >> 8 & 255
        pairs["reordering"] = self.reordering_rows
        ranges = np.column_stack([self.key_bounds[:-1], lengths_of(self.key_bounds)])
        return {
            "pairs": pairs,
            "scores": self.scores,
            "reordering": self.reordering,
            "keys": self.keys,
            "ranges": ranges.astype(np.int32),
        }


class ScoreSettings(NamedTuple):
    smoothing: Smoothing
    listed: NDArray[np.float32]
    """The rows of scores that `merge_listings` gives."""
    word_count: WordCount | None
    prune: bool


def score_bucket(counted: PhraseCounts, settings: ScoreSettings, bucket: int) -> Scored:
    records, totals = (
        Records.of(counted.records.collect(bucket)[0]),
        counted.totals.collect(bucket)[0],
    )
    numbers, firsts = number_keys(np.append(records.pair_keys, totals["pair_key"]))
    tallies = _tallies(records, numbers, len(firsts))
    targets = Totals(tallies["count"].copy(), np.ones(len(tallies), np.int32))
    shared = numbers[len(records.pair_keys) :]
    targets.tokens[shared], targets.types[shared] = totals["tokens"], totals["types"]

    keys, phrases = _rank(records.source_keys.take(firsts))
    order, key_bounds = group_rows(phrases, len(keys))
    sources = Totals.of(phrases, tallies["count"])
    if settings.prune:
        lengths = records.column(fields.SHAPE).take(firsts) & 255
        is_rare = sources.tokens <= _RARE_SOURCE_COUNTS.take(lengths, mode="clip")
        is_tight = np.empty(len(tallies), bool)
        _find_tight(records.values, records.bounds.take(tallies["by_target"]), is_tight)
        is_rare |= is_tight & (sources.tokens <= _RARE_IF_TIGHT)
        is_kept = ((tallies["count"] > 1) | (tallies["listed"] > 0) | is_rare).take(order)
        sizes = run_sums(is_kept, key_bounds)
        order, keys, key_bounds = order[is_kept], keys[sizes > 0], bounds_of(sizes[sizes > 0])
    tallies, sources, targets = tallies.take(order), sources.take(order), targets.take(order)
    counts, starts = tallies["count"], records.bounds.take(tallies["by_target"])
    smoothed = smooth_counts(counts, sources, targets, settings.smoothing, counted.counts_of_counts)
    scores, weights = np.empty((len(order), 4), np.float32), records.values.view(np.float32)
    scores[:, 0] = smoothed / np.maximum(targets.tokens, 1)
    scores[:, 1] = weights.take(records.bounds.take(tallies["by_source"]) + fields.SOURCE_WEIGHT)
    scores[:, 2] = smoothed / np.maximum(sources.tokens, 1)
    scores[:, 3] = weights.take(starts + fields.TARGET_WEIGHT)
    if len(settings.listed) > 1:
        usual, scores = scores, settings.listed.take(tallies["listed"], 0)
        np.copyto(scores[:, :4], usual, where=counts[:, None] > 0)
    all_counts = np.column_stack([targets.tokens, sources.tokens, counts])
    if settings.word_count:
        values = settings.word_count.values(records.values, starts)
        scores = np.column_stack([scores, np.exp(values.astype(np.float32))])

    rows, examples = number_keys(row_keys(tallies["orientations"]))
    orientations = tallies["orientations"][examples] + _ORIENTATION_PRIOR
    reordering = (orientations / orientations[:, :3].sum(1, keepdims=True)).astype(np.float32)
    return Scored(records.values, starts, scores, all_counts, reordering, rows, keys, key_bounds)


def _rank(keys: Keys) -> tuple[Keys, NDArray[np.int32]]:
    """As `np.unique` with its inverse, but only the distinct keys are sorted."""
    numbers, firsts = number_keys(keys)
    order, ranks = keys.take(firsts).argsort(), np.empty_like(firsts)
    ranks[order] = np.arange(len(order), dtype=np.int32)
    return keys.take(firsts.take(order)), ranks.take(numbers)


def _tallies(records: Records, numbers: NDArray[np.int32], pairs: int) -> NDArray[np.void]:
    tallies = np.zeros(pairs, _TALLY)
    _tally(records, numbers, *number_keys(records.pattern_keys), np.zeros_like(numbers), tallies)
    return tallies


@lean_kernel
def _tally(
    records: Records,
    pairs: NDArray[np.int32],
    patterns: NDArray[np.int32],
    examples: NDArray[np.int32],
    seen: NDArray[np.int32],
    tallies: NDArray[np.void],
) -> None:
    """`seen` counts each pattern of links at its first record."""
    values, met = records.values, 0
    for row, pattern in enumerate(patterns):
        at, tally, example = records.bounds[row], tallies[pairs[row]], examples[pattern]
        count, orientations = values[at + fields.COUNT], values[at + fields.SHAPE] >> 16
        tally["count"] += count
        tally["orientations"][orientations // 3] += count
        tally["orientations"][3 + orientations % 3] += count
        seen[example] += count
        if not count:
            tally["listed"] = values[at + fields.LISTED_ROW]
        if pairs[row] == met:
            tally["by_source"] = tally["by_target"] = row
            met += 1
        elif count:
            tally["by_source"] = _commoner(records, seen, example, tally["by_source"], False)
            tally["by_target"] = _commoner(records, seen, example, tally["by_target"], True)


@lean_kernel
def _commoner(
    records: Records, seen: NDArray[np.int32], one: int, other: int, by_target: bool
) -> int:
    """Moses breaks a tie as Python would compare lists of each token's partners: the later wins."""
    if one == other or seen[one] != seen[other]:
        return one if seen[one] > seen[other] else other
    sources, targets = lengths_at(records.values, records.bounds[one])
    for token in range(targets if by_target else sources):
        ours = _partners(records.values, records.bounds[one], token, by_target)
        theirs = _partners(records.values, records.bounds[other], token, by_target)
        if ours != theirs:
            alike = trailing_zeros(ours ^ theirs)
            ours, theirs = ours >> alike, theirs >> alike
            return one if (theirs == 0 if ours & 1 else ours != 0) else other
    return other


@lean_kernel
def _find_tight(values: Values, starts: NDArray[np.int64], is_tight: NDArray[np.bool_]) -> None:
    """Flag each record whose source has links at both ends, and whose target has at either."""
    for row, at in enumerate(starts):
        sources, targets = lengths_at(values, at)
        is_tight[row] = (
            _partners(values, at, 0, False) != 0
            and _partners(values, at, sources - 1, False) != 0
            and _partners(values, at, 0, True) | _partners(values, at, targets - 1, True) != 0
        )


@lean_kernel
def _partners(values: Values, at: int, token: int, is_target: bool) -> int:
    """A bit for each token of the other side."""
    sources, targets = lengths_at(values, at)
    links, partners = at + fields.HEADER + sources + targets, 0
    for other in range(sources if is_target else targets):
        cell = token * sources + other if is_target else other * sources + token
        partners |= (values[links + (cell >> 5)] >> (cell & 31) & 1) << other
    return partners

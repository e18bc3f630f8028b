"""The faults that show in a pair by itself, with no word model. `clean` and `align` share them."""

from typing import NamedTuple

import numpy as np

from aligner.sentences.arrays import Flags
from aligner.sentences.cleaning.copies import (
    NO_USAGE,
    Usage,
    is_mostly_copied,
    is_name,
    prose_words,
)
from aligner.sentences.cleaning.garbling import is_garbled
from aligner.sentences.cleaning.languages import in_wrong_language
from aligner.sentences.cleaning.numbers import numbers_disagree
from aligner.sentences.cleaning.placeholders import placeholders_disagree
from aligner.sentences.cleaning.sides import Side, numbered_pairs
from aligner.sentences.cleaning.verdicts import Verdict, Verdicts
from bitext.runtime.workers import map_shards

_MOST_LOWER_CASE = 8  # A copy with more words in lower case is no name, and need not be scanned.


class CheckedPairs(NamedTuple):
    """The verdicts so far, and the two sides with the garbled pairs left blank."""

    source: Side
    target: Side
    verdicts: Verdicts

    @property
    def is_kept(self) -> Flags:
        return self.verdicts == Verdict.KEEP

    @property
    def is_same(self) -> Flags:
        return self.source.keys == self.target.keys

    def drop(self, faulty: Flags, verdict: Verdict) -> None:
        """Give this verdict to the faulty pairs that have none yet."""
        self.verdicts[faulty & self.is_kept] = verdict


def check_pairs(source: Side, target: Side, thorough: bool = False) -> Verdicts:
    """The first fault of each pair, or `KEEP`. The arguments are those of `check_text`."""
    pairs = check_text(source, target, thorough)
    check_literals(pairs)
    return pairs.verdicts


def check_text(source: Side, target: Side, thorough: bool, threads: int | None = 1) -> CheckedPairs:
    """Find the pairs that are garbled, empty, copied or in the wrong language.

    Args:
        source: The first side, with swapped pairs already turned round.
        target: The second side.
        thorough: Also ask the language identifier about every line that looks unfamiliar, and
            learn names from the other pairs. Without it, no verdict depends on those.
        threads: With more than one, the two sides are read at once.
    """
    garbled = np.logical_or(*map_shards(is_garbled, (source, target), threads))

    def without_garbled(side: Side) -> Side:
        side = side.only(~garbled)
        _ = side.keys, side.is_prose, side.plain_words  # These are cached.
        return side

    source, target = map_shards(without_garbled, (source, target), threads)
    pairs = CheckedPairs(source, target, np.zeros(len(source), np.uint8))
    pairs.drop(garbled, Verdict.GARBLED)
    pairs.drop((source.keys == 0) | (target.keys == 0), Verdict.EMPTY)
    _drop_copies(pairs, thorough)
    unlike = pairs.is_kept & ~pairs.is_same
    foreign = map_shards(
        lambda sides: in_wrong_language(*sides, unlike, thorough),
        ((source, target), (target, source)),
        threads,
    )
    for line, *texts in numbered_pairs(source, target, np.logical_or(*foreign)):
        left, right = map(prose_words, texts)
        is_copy = is_mostly_copied(left, right) and is_mostly_copied(right, left)
        pairs.verdicts[line] = Verdict.COPY if is_copy else Verdict.LANGUAGE
    return pairs


def _drop_copies(pairs: CheckedPairs, thorough: bool) -> None:
    """Drop the pairs whose sides are the same, unless they are names."""
    source, target = pairs.source, pairs.target
    lower_case = source.per_line(source.is_prose & source.is_lower)
    pairs.drop(pairs.is_same & (lower_case > _MOST_LOWER_CASE), Verdict.COPY)
    same = np.flatnonzero(pairs.is_same & pairs.is_kept)
    usage = Usage.of(source, target) if thorough and len(same) else NO_USAGE
    for line, text in zip(same, source.lines(same), strict=True):
        if not is_name(prose_words(text), (source.language, target.language), usage):
            pairs.verdicts[line] = Verdict.COPY


def check_literals(pairs: CheckedPairs) -> None:
    """Drop those of the pairs still kept whose placeholders or numbers disagree."""
    source, target = pairs.source, pairs.target
    pairs.drop(placeholders_disagree(source, target, pairs.is_kept), Verdict.PLACEHOLDER)
    pairs.drop(numbers_disagree(source, target, pairs.is_kept), Verdict.NUMBER)

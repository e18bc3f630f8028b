"""Scores of a phrase table beyond Moses' usual four. Their values here are natural logs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.text.vocabulary import bounds_of, expand_ranges
from smt.translation.phrases.lexicon import Listing
from smt.translation.phrases.records import HEADER, SHAPE, Values


class CountedPairs(NamedTuple):
    """Some distinct phrase pairs of a table that is being built."""

    records: Values
    starts: NDArray[np.int64]
    """Where each pair's record starts in `records`."""
    counts: NDArray[np.int32]
    """How often the target phrase, the source phrase and the pair occur: shape (pairs, 3)."""

    def words(self, side: int) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The word numbers of all source (0) or target (1) phrases, and each phrase's bounds."""
        shapes = self.records.take(self.starts + SHAPE)
        lengths = shapes & 255, shapes >> 8 & 255
        starts = self.starts + HEADER + side * lengths[0]
        return self.records[expand_ranges(starts, lengths[side])], bounds_of(lengths[side])


class Columns(NamedTuple):
    """Scores that are computed for every pair, perhaps on a cluster's worker."""

    values: Callable[[CountedPairs], NDArray[np.floating]]
    """Gives an array of shape (pairs, len(weights))."""
    weights: tuple[float, ...]
    """The weights from which tuning starts."""


def counting_words(is_counted: NDArray[np.bool_], weight: float) -> Columns:
    """A column that says how many of a pair's target words are of the given types."""
    return Columns(partial(_count_words, np.append(is_counted, False)), (weight,))


def _count_words(is_counted: NDArray[np.bool_], pairs: CountedPairs) -> NDArray[np.float32]:
    words, bounds = pairs.words(1)  # A word that only a lexicon has gets the last entry.
    return np.diff(bounds_of(is_counted.take(words, mode="clip"))[bounds]).astype("f4")[:, None]


class Extras(NamedTuple):
    """What a table holds beside the corpus's pairs and four scores, in the order of its columns."""

    listings: Sequence[Listing] = ()
    columns: Sequence[Columns] = ()

    @property
    def weights(self) -> tuple[float, ...]:
        groups: list[Listing | Columns] = [*self.listings, *self.columns]
        return tuple(weight for group in groups for weight in group.weights)


NO_EXTRAS = Extras()

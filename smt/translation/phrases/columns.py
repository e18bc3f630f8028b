"""Scores of a phrase table beyond Moses' usual four. Their values here are natural logs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.links import Links
from bitext.text.vocabulary import bounds_of, expand_ranges
from smt.translation.phrases.lexicon import Listing
from smt.translation.phrases.records import HEADER, SHAPE, Values


class CountedPairs(NamedTuple):
    """Some distinct phrase pairs, among which are all the translations of their source phrases."""

    records: Values
    starts: NDArray[np.int64]
    """Where each pair's record starts in `records`."""
    counts: NDArray[np.int32]
    """How often the target phrase, the source phrase and the pair occur: shape (pairs, 3)."""
    domain_counts: NDArray[np.int32]
    """How often the pair occurs in each domain of the corpus: shape (pairs, domains)."""

    def words(self, side: int) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The word numbers of all source (0) or target (1) phrases, and each phrase's bounds."""
        lengths = self._lengths()
        starts = self.starts + HEADER + side * lengths[0]
        return self.records[expand_ranges(starts, lengths[side])], bounds_of(lengths[side])

    def links(self) -> Links:
        """The links inside each pair, as if it were a line."""
        sources, targets = self._lengths()
        sizes = sources * targets + 31 >> 5
        grids = self.records[expand_ranges(self.starts + HEADER + sources + targets, sizes)]
        bits = np.flatnonzero(np.unpackbits(grids.view(np.uint8), bitorder="little"))
        first_bits = 32 * bounds_of(sizes)
        bounds = bits.searchsorted(first_bits)
        pairs = np.arange(len(sizes)).repeat(np.diff(bounds))
        target, source = np.divmod(bits - first_bits[pairs], sources[pairs])
        order = np.lexsort((source, pairs))
        return Links(bounds, source[order].astype(np.int32), target[order].astype(np.int32))

    def _lengths(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        shapes = self.records.take(self.starts + SHAPE)
        return shapes & 255, shapes >> 8 & 255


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

"""Scores of a phrase table beyond Moses' usual four. Their values here are natural logs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.text.vocabulary import bounds_of, expand_ranges, run_sums
from smt.translation.phrases.lexicon import Listing
from smt.translation.phrases.records import HEADER, SHAPE, Values


class WordCount(NamedTuple):
    """A column that says how many of a pair's target words are of some types."""

    is_counted: NDArray[np.bool_]
    weight: float
    """The weight from which tuning starts."""

    def values(self, records: Values, starts: NDArray[np.int64]) -> NDArray[np.int64]:
        """Count in the records that begin at `starts`. No word that only a lexicon has counts."""
        shapes = records.take(starts + SHAPE)
        sources, targets = shapes & 255, shapes >> 8 & 255
        words = records[expand_ranges(starts + HEADER + sources, targets)]
        counted = np.append(self.is_counted, False).take(words, mode="clip")
        return run_sums(counted, bounds_of(targets))


class Extras(NamedTuple):
    """What a table holds beside the corpus's pairs and four scores, in the order of its columns."""

    listings: Sequence[Listing] = ()
    word_count: WordCount | None = None

    @property
    def weights(self) -> tuple[float, ...]:
        listed = tuple(weight for listing in self.listings for weight in listing.weights)
        return (*listed, self.word_count.weight) if self.word_count else listed


NO_EXTRAS = Extras()

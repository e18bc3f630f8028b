"""Sentences as the networks read them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.text.vocabulary import lengths_of
from smt.translation.context.network import Rows

MARGIN = 8
"""No network looks further from a word than this."""


class Windows(NamedTuple):
    """The traits of some sentences' tokens, with a margin of `EDGE` around each sentence."""

    traits: Rows
    places: NDArray[np.int32]
    """Where each token lies in `traits`."""
    size: int
    """`Traits.size`."""

    @classmethod
    def of(cls, traits: Rows, bounds: NDArray[np.int64], size: int) -> "Windows":
        margins = MARGIN * np.arange(1, len(bounds)).repeat(lengths_of(bounds))
        places = (np.arange(len(traits)) + margins).astype(np.int32)
        padded = np.zeros((len(traits) + MARGIN * len(bounds), traits.shape[1]), np.int32)
        padded[places] = traits
        return cls(padded, places, size)

    def around(self, tokens: NDArray[np.integer], offsets: NDArray[np.int32]) -> Rows:
        """The traits at these offsets from each token: shape (tokens, offsets, 4)."""
        return self.traits.take(self.places.take(tokens)[:, None] + offsets, 0)

    def rows(self, tokens: NDArray[np.integer], offsets: NDArray[np.int32]) -> Rows:
        """The same as rows of a network, each offset with its own block: shape (tokens, rows)."""
        blocks = self.size * np.arange(len(offsets), dtype=np.int32)
        return (self.around(tokens, offsets) + blocks[:, None]).reshape(-1, 4 * len(offsets))

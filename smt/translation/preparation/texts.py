"""Rearranging a `TokenizedText` without going back to strings."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.text.vocabulary import (
    TokenizedText,
    bounds_of,
    expand_ranges,
    lengths_of,
    number_strings,
)


class CutTypes(NamedTuple):
    """Type t of some vocabulary is cut into `ids[bounds[t]:bounds[t + 1]]` of these `types`."""

    types: list[str]
    ids: NDArray[np.int32]
    bounds: NDArray[np.int64]

    @classmethod
    def of(cls, pieces: Sequence[Sequence[str]]) -> "CutTypes":
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        return cls(*number_strings(chain.from_iterable(pieces)), bounds_of(lengths))

    def split(
        self, ids: NDArray[np.int32], bounds: NDArray[np.int64]
    ) -> tuple[TokenizedText, NDArray[np.int32]]:
        """Replace each token by its pieces. Also gives the old position of each new token."""
        starts = self.bounds.take(ids)
        sizes = self.bounds.take(ids + 1) - starts
        pieces = self.ids.take(expand_ranges(starts, sizes))
        origins = np.arange(len(ids), dtype=np.int32).repeat(sizes)
        return TokenizedText(self.types, pieces, bounds_of(sizes)[bounds]), origins


def select_lines(text: TokenizedText, lines: NDArray[np.integer]) -> TokenizedText:
    lengths = lengths_of(text.bounds)[lines]
    ids = text.ids.take(expand_ranges(text.bounds[lines], lengths))
    return TokenizedText(text.types, ids, bounds_of(lengths))


def with_own_types(text: TokenizedText) -> TokenizedText:
    """The same text, whose vocabulary has only the words that it uses."""
    is_used = np.zeros(len(text.types), bool)
    is_used[text.ids] = True
    types = list(map(text.types.__getitem__, np.flatnonzero(is_used).tolist()))
    return TokenizedText(types, (is_used.cumsum(dtype=np.int32) - 1).take(text.ids), text.bounds)

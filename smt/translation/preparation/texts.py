"""Rearranging a `TokenizedText` without going back to strings."""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.runtime.forking import map_forked
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import (
    TokenizedText,
    bounds_of,
    expand_ranges,
    lengths_of,
    number_strings,
)

_WORDS_IN_SHARD = 10_000


class CutTypes(NamedTuple):
    """Type t of some vocabulary is cut into `ids[bounds[t]:bounds[t + 1]]` of these `types`."""

    types: list[str]
    ids: NDArray[np.int32]
    bounds: NDArray[np.int64]

    @classmethod
    def of(cls, pieces: Sequence[Sequence[str]]) -> "CutTypes":
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        return cls(*number_strings(chain.from_iterable(pieces)), bounds_of(lengths))

    @classmethod
    def made_by(
        cls, cut: Callable[[Sequence[str]], list[list[str]]], words: Sequence[str], workers: Workers
    ) -> "CutTypes":
        """Cut a vocabulary with a function that treats each word by itself."""
        if len(words) <= _WORDS_IN_SHARD:
            return cls.of(cut(words))

        def cut_shard(first: int) -> "CutTypes":
            return cls.of(cut(words[first : first + _WORDS_IN_SHARD]))

        firsts = range(0, len(words), _WORDS_IN_SHARD)
        parts = list(map_forked(workers, "cutting words", cut_shard, firsts))
        types, numbers = number_strings(chain.from_iterable(part.types for part in parts))
        offsets = accumulate((len(part.types) for part in parts), initial=0)
        ids = [numbers[offset + part.ids] for offset, part in zip(offsets, parts, strict=False)]
        lengths = np.concatenate([lengths_of(part.bounds) for part in parts])
        return cls(types, np.concatenate(ids), bounds_of(lengths))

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

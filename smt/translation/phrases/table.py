"""A phrase table and its reordering table, in memory."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.hashing import Keys, number_keys, run_keys
from bitext.storage.model_checks import Arrays, check_indices, check_shapes, require
from bitext.storage.model_folders import pack_strings, unpack_strings
from bitext.text.vocabulary import bounds_of, expand_ranges

PAIR = np.dtype(
    [
        ("source_start", np.int32),
        ("target_start", np.int32),
        ("source_length", np.int16),
        ("target_length", np.int16),
        ("reordering", np.int32),
    ]
)
Pairs = NDArray[np.void]
MONOTONE, SWAP, DISCONTINUOUS = range(3)
MAX_PHRASE_LENGTH = 20
"""As in Moses' decoder, a longer source phrase is never used."""

NO_REORDERING = 0
"""Row 0 of every reordering table is all ones, which score nothing."""


@dataclass(frozen=True, eq=False)
class PhraseText:
    """The two texts of which all phrases are slices: for a trained table, the corpus itself.

    Target token p is linked to the source tokens `partners[link_bounds[p]:link_bounds[p + 1]]`.
    """

    source_words: list[str]
    target_words: list[str]
    source: NDArray[np.int32]
    target: NDArray[np.int32]
    link_bounds: NDArray[np.int32] | NDArray[np.int64]
    partners: NDArray[np.int32]

    def source_keys(self, pairs: Pairs) -> Keys:
        return run_keys(self.source, pairs["source_start"], pairs["source_length"])

    def links(self, pairs: Pairs) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]:
        """The bounds of each pair's links, and their source and target offsets within it."""
        starts, lengths = pairs["target_start"], pairs["target_length"]
        counts = self.link_bounds[starts + lengths] - self.link_bounds[starts]
        sources = self.partners[expand_ranges(self.link_bounds[starts], counts)]
        tokens = expand_ranges(starts, lengths)
        targets = tokens.repeat(self.link_bounds[tokens + 1] - self.link_bounds[tokens])
        return (
            bounds_of(counts),
            sources - pairs["source_start"].repeat(counts),
            targets - starts.repeat(counts),
        )


@dataclass(frozen=True, eq=False)
class PhraseTable:
    """Pairs with the same source phrase are neighbours. All scores are plain probabilities."""

    text: PhraseText
    pairs: Pairs
    scores: NDArray[np.float32]
    """When trained: P(source | target), its lexical weight, P(target | source), and its own."""
    reordering: NDArray[np.float32]
    """Rows of monotone, swap and discontinuous to the phrase before, then to the one after."""
    keys: Keys
    """The distinct source phrases, sorted."""
    ranges: NDArray[np.int32]
    """For each key, its first pair and its number of pairs."""

    @classmethod
    def indexed(
        cls,
        text: PhraseText,
        pairs: Pairs,
        scores: NDArray[np.float32],
        reordering: NDArray[np.float32],
    ) -> "PhraseTable":
        """A table of pairs in any order."""
        keys = text.source_keys(pairs)
        numbers, firsts = number_keys(keys)
        if (numbers[1:] < numbers[:-1]).any():
            order = numbers.argsort(kind="stable")
            pairs, scores = pairs.take(order), scores.take(order, 0)
        sizes = np.bincount(numbers)
        ranges = np.column_stack([bounds_of(sizes)[:-1], sizes]).astype(np.int32)
        by_key = keys[firsts].argsort()
        return cls(text, pairs, scores, reordering, keys[firsts[by_key]], ranges[by_key])

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "PhraseTable":
        source_words, target_words, *rest = (arrays[field.name] for field in fields(PhraseText))
        text = PhraseText(unpack_strings(source_words), unpack_strings(target_words), *rest)
        width = "int32" if text.link_bounds.dtype == np.int32 else "int64"
        links = check_shapes(arrays, _LAYOUT | {"link_bounds": (width, "target_tokens+1")})["links"]
        require(text.link_bounds[-1] == links, "its links do not fit their bounds")
        # Only a sample, since a mapped table may be larger than memory.
        for name, words in ("source", text.source_words), ("target", text.target_words):
            check_indices(name, arrays[name][-1_000:], len(words))
        check_indices("pairs", arrays["pairs"]["reordering"][-1_000:], len(arrays["reordering"]))
        return cls(text, *(arrays[name] for name in _SAVED))

    def arrays(self) -> Arrays:
        return {
            **{field.name: getattr(self.text, field.name) for field in fields(PhraseText)},
            "source_words": pack_strings(self.text.source_words),
            "target_words": pack_strings(self.text.target_words),
            **{name: getattr(self, name) for name in _SAVED},
        }

    def __len__(self) -> int:
        return len(self.pairs)

    @cached_property
    def source_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.text.source_words)}

    @cached_property
    def target_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.text.target_words)}

    @cached_property
    def longest_source(self) -> int:
        return min(int(self.pairs["source_length"].max()), MAX_PHRASE_LENGTH)

    def find(self, keys: Keys) -> NDArray[np.int32]:
        """For each source phrase, its first pair and its number of pairs, which may be 0."""
        places = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return self.ranges[places] * (self.keys[places] == keys)[:, None]


_SAVED = ("pairs", "scores", "reordering", "keys", "ranges")
_LAYOUT: dict[str, tuple[object, ...]] = {
    "source": ("int32", "source_tokens"),
    "target": ("int32", "target_tokens"),
    "partners": ("int32", "links"),
    "pairs": (PAIR, "pairs"),
    "scores": ("float32", "pairs", "scores"),
    "reordering": ("float32", "rows+1", 6),
    "keys": ("int64", "phrases"),
    "ranges": ("int32", "phrases", 2),
}

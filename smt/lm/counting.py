"""Finding and counting the n-grams of a text."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from bitext.shards import map_shards
from smt.lm.model import Level
from smt.lm.trie import END
from smt.sharding import positions_by_word

Counted = tuple[Level, NDArray[np.int32]]
_TOKENS_IN_SHARD = 100_000


def count_ngrams(text: NDArray[np.int32], order: int, threads: int | None) -> list[Counted]:
    """The n-grams of lengths 2 to `order` in sentences that each end with `END`."""
    shards = positions_by_word(text, _TOKENS_IN_SHARD)
    found = list(map_shards(partial(_count_shard, text, order), shards, threads))
    counted = []
    first_parents = [0] * len(found)  # Bigrams' parents are words, which need no renumbering.
    for parts in zip(*found, strict=True):
        levels, counts = zip(*parts, strict=True)
        parents = [level.parents + at for level, at in zip(levels, first_parents, strict=True)]
        whole = Level(np.concatenate(parents), np.concatenate([level.words for level in levels]))
        first_parents = np.cumsum([0, *map(len, counts[:-1])]).tolist()
        if len(whole.words):
            counted.append((whole, np.concatenate(counts)))
    return counted


def _count_shard(
    text: NDArray[np.int32], order: int, positions: NDArray[np.int32]
) -> list[Counted]:
    """Grow the n-grams that start at `positions` a word at a time, numbering them as they grow."""
    counted = []
    last_words = text[positions]
    ngrams = last_words.astype(np.intp)
    for _ in range(order - 1):
        unfinished = last_words != END
        positions = positions[unfinished] + 1
        last_words = text[positions]
        keys = ngrams[unfinished] << 32 | last_words
        keys, ngrams, counts = np.unique(keys, return_inverse=True, return_counts=True)
        level = Level((keys >> 32).astype(np.int32), keys.astype(np.int32))
        counted.append((level, counts.astype(np.int32)))
    return counted

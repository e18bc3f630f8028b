"""A back-off n-gram model in memory."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.formats.moses_escaping import BLANKS, escape, unescape
from bitext.runtime.workers import map_shards
from bitext.storage.model_checks import Arrays, check_shapes, check_sorted, require
from bitext.storage.model_folders import pack_strings, unpack_strings
from bitext.text.vocabulary import bounds_of
from smt.lm import trie

MARKERS = ("<unk>", "<s>", "</s>")
"""The first three words of every model."""

CAPITAL_UNKNOWN = "<UNK>"
"""Some toolkits write this for `<unk>`, and KenLM always reads it so."""

MAX_ORDER = 12
_MAX_NGRAMS = 2**31 - 2
_PARENTS_IN_SHARD = 200_000
_ROWS_IN_BLOCK = 100_000
_BLANKS, _RESERVED = frozenset(BLANKS), {*MARKERS, CAPITAL_UNKNOWN}


def plain_words(tokens: list[str]) -> list[str]:
    """Tokens of running text as a model holds them: never a marker, and never cut by a reader."""
    text = "".join(tokens)
    if not any(part in text for part in (*_RESERVED, *BLANKS)):
        return tokens
    return [
        escape(token) if token in _RESERVED or not _BLANKS.isdisjoint(token) else token
        for token in tokens
    ]


def level_bounds(sizes: list[int]) -> NDArray[np.int64]:
    """Where the n-grams of each length begin among the nodes."""
    if sum(sizes) > _MAX_NGRAMS:
        raise UserError(
            f"{sum(sizes):,} n-grams are too many: the limit is {_MAX_NGRAMS:,}. Lower --order"
        )
    return bounds_of(np.array(sizes))


class Rows(NamedTuple):
    """Some n-grams of one length, as an ARPA file lists them."""

    words: NDArray[np.int32]
    """Shape (length, n-grams)."""
    probabilities: NDArray[np.float32]
    backoffs: NDArray[np.float32]
    """Empty for the longest n-grams."""


@dataclass(frozen=True)
class Level:
    """The n-grams of one length, sorted: each is a word after an n-gram of the level before."""

    parents: NDArray[np.int32]
    words: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class LanguageModel:
    """The n-grams of length n are `nodes[levels[n - 1]:levels[n]]`; see `trie` for the layout."""

    words: list[str]
    nodes: trie.Nodes
    levels: NDArray[np.int64]

    @classmethod
    def of_ngrams(
        cls, words: list[str], longer: Sequence[Level], threads: int | None = None
    ) -> "LanguageModel":
        """The trie of all these words and the longer n-grams, with every score still 0."""
        levels = level_bounds([len(words), *(len(level.words) for level in longer)])
        nodes = np.zeros(levels[-1] + 1, trie.NODE)
        nodes["word"][: len(words)] = np.arange(len(words))
        nodes["suffix"] = trie.ROOT
        nodes["first_child"] = levels[-1]
        for level, (first, end) in zip(longer, pairwise(levels), strict=False):
            nodes["word"][end : end + len(level.words)] = level.words
            children = bounds_of(np.bincount(level.parents, minlength=end - first))
            nodes["first_child"][first : end + 1] = end + children
        for first, end in pairwise(levels[:-1].tolist()):
            shards = pairwise([*range(first, end, _PARENTS_IN_SHARD), end])
            list(map_shards(lambda shard: trie.link_suffixes(nodes, *shard), shards, threads))
        return cls(words, nodes, levels)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LanguageModel":
        words, levels = unpack_strings(arrays["words"]), arrays["levels"]
        check_shapes(arrays, {"levels": ("int64", "order+2")})
        check_shapes(arrays, {"nodes": (trie.NODE, int(levels[-1]) + 1)})
        check_sorted("levels", levels)
        require(levels[:2].tolist() == [0, len(words)], "its words are not its unigrams")
        return cls(words, arrays["nodes"], levels)

    def arrays(self) -> Arrays:
        return {"words": pack_strings(self.words), "nodes": self.nodes, "levels": self.levels}

    @property
    def order(self) -> int:
        return len(self.levels) - 1

    def level(self, length: int) -> trie.Nodes:
        return self.nodes[self.levels[length - 1] : self.levels[length]]

    def blocks(self, length: int) -> list[range]:
        rows = range(len(self.level(length)))
        return [rows[first : first + _ROWS_IN_BLOCK] for first in rows[::_ROWS_IN_BLOCK]] or [rows]

    def rows(self, length: int, block: range) -> Rows:
        words = np.empty((length, len(block)), np.int32)
        nodes = self.level(length)[block.start : block.stop]
        ngrams = np.arange(block.start, block.stop) + self.levels[length - 1]
        first_children = self.nodes["first_child"]
        for place in reversed(range(length * bool(block))):
            words[place] = self.nodes["word"][ngrams]
            low, high = (bisect_right(first_children, ngram) for ngram in ngrams[[0, -1]])
            ngrams = low - 1 + first_children[low:high].searchsorted(ngrams, "right")
        backoffs = nodes["backoff"][: len(block) * (length < self.order)]
        return Rows(words, nodes["probability"].copy(), backoffs.copy())

    def word_ids(self, words: Sequence[str]) -> NDArray[np.int32]:
        """Each word's number, or `UNKNOWN`. An escaped word also matches its plain form."""
        known = self._ids.get
        return np.array([known(w) or known(unescape(w), trie.UNKNOWN) for w in words], np.int32)

    def score_runs(
        self, words: NDArray[np.int32], bounds: NDArray[np.int64], first_state: int
    ) -> NDArray[np.float64]:
        """The log10 probability of each word, given those before it in its run."""
        scores = np.empty(len(words))
        trie.score_runs(self.nodes, words, bounds, first_state, scores)
        return scores

    @cached_property
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.words[len(MARKERS) :], range(len(MARKERS), 2**31), strict=False))

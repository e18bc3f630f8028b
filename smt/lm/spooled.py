"""A trained model that is still on disk, and is read out bucket by bucket."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bitext.runtime.workers import Workers
from bitext.storage.model_checks import Arrays
from bitext.storage.model_folders import pack_strings
from smt.lm.kneser_ney import Estimated
from smt.lm.model import LanguageModel, Rows, level_bounds
from smt.lm.trie import NODE, ROOT, Nodes

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SpooledModel:
    words: list[str]
    estimated: list[Estimated]

    @property
    def levels(self) -> NDArray[np.int64]:
        return level_bounds([len(level.ngrams) for level in self.estimated])

    def warn_of_fixed_discounts(self) -> None:
        if orders := [str(n) for n, level in enumerate(self.estimated, 1) if not level.is_regular]:
            _log.warning(
                "too few rare n-grams to estimate discounts at order %s; "
                "using 0.5, 1 and 1.5 there",
                ", ".join(orders),
            )

    def blocks(self, length: int) -> list[range]:
        return [range(*ends) for ends in pairwise(self.estimated[length - 1].ngrams.bounds)]

    def rows(self, length: int, block: range) -> Rows:
        words = np.empty((length, len(block)), np.int32)
        ngrams = np.arange(block.start, block.stop, dtype=np.int32)
        for place in reversed(range(length * bool(block))):
            # Buckets only ever split, so the ancestors of one bucket lie within one as well.
            found = self.estimated[place].ngrams.read(int(ngrams[0]), int(ngrams[-1]) + 1)
            found = found.take(ngrams - ngrams[0])
            words[place], ngrams = found["word"], found["parent"]
        backoffs = np.zeros(0, np.float32)
        if length < len(self.estimated):
            backoffs = self.estimated[length].contexts.read(block.start, block.stop)["backoff"]
        probabilities = self.estimated[length - 1].probabilities.read(block.start, block.stop)
        return Rows(words, probabilities, np.ascontiguousarray(backoffs))

    def pieces(self, workers: Workers) -> Iterator[Arrays]:
        """The same arrays as `LanguageModel.arrays`, but the nodes come a bucket at a time."""
        yield {"words": pack_strings(self.words), "levels": self.levels}
        for nodes in self._all_nodes(workers):
            yield {"nodes": nodes}

    def load(self, workers: Workers) -> LanguageModel:
        nodes, size = np.empty(self.levels[-1] + 1, NODE), 0
        for piece in self._all_nodes(workers):
            nodes[size : (size := size + len(piece))] = piece
        return LanguageModel(self.words, nodes, self.levels)

    def _all_nodes(self, workers: Workers) -> Iterator[Nodes]:
        lengths = range(1, len(self.estimated) + 1)
        blocks = [(length, block) for length in lengths for block in self.blocks(length)]
        yield from workers.map("saving n-grams", lambda block: self._nodes(*block), blocks)
        yield np.array([(0, self.levels[-1], ROOT, 0, 0)], NODE)

    def _nodes(self, length: int, block: range) -> Nodes:
        level, levels = self.estimated[length - 1], self.levels.tolist()
        ngrams, nodes = level.ngrams.read(block.start, block.stop), np.zeros(len(block), NODE)
        nodes["word"] = ngrams["word"]
        nodes["suffix"] = ngrams["suffix"] + levels[length - 2] if length > 1 else ROOT
        nodes["probability"] = level.probabilities.read(block.start, block.stop)
        if length < len(self.estimated):
            contexts = self.estimated[length].contexts.read(block.start, block.stop)
            nodes["first_child"] = contexts["first_child"] + levels[length]
            nodes["backoff"] = contexts["backoff"]
        else:
            nodes["first_child"] = levels[-1]
        return nodes

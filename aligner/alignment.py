"""The result of aligning a corpus."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus import Cells, Corpus, Shard
from bitext.links import Links, link_keys
from bitext.segmented import SegmentedText


class Reason(IntEnum):
    """What made a link."""

    STATISTICS = 0
    COGNATE = 1


class Link(NamedTuple):
    """Two 0-based token positions."""

    source: int
    target: int
    probability: float
    reason: str


class ShardLinks(NamedTuple):
    """One shard's links, each as the cell that speaks for its pair of tokens."""

    shard: Shard
    cells: Cells
    probability: NDArray[np.float32]
    reason: NDArray[np.uint8]
    pair_scores: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Alignment:
    """The links of every input line. `alignment[n]` lists those of line n.

    The arrays run parallel to those of `links`, but for `pair_scores`, which has one value from 0
    to 1 for each line: low where the two sentences don't look like translations.
    """

    source: SegmentedText
    target: SegmentedText
    links: Links
    probability: NDArray[np.float32]
    reason: NDArray[np.uint8]
    pair_scores: NDArray[np.float32]

    @classmethod
    def gather(cls, corpus: Corpus, shards: Iterable[ShardLinks]) -> "Alignment":
        """Join the shards' links, with the sides as the user gave them."""
        texts = (corpus.source, corpus.target)[:: -1 if corpus.flipped else 1]
        pair_scores = np.zeros(len(corpus.source), np.float32)
        parts = [(np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, np.uint8))]
        for shard, cells, probability, reason, scores in shards:
            source, target = shard.rows(cells)[:: -1 if corpus.flipped else 1]
            lines = shard.lines[cells.sentence]
            keys = link_keys(lines, texts[0].token[source], texts[1].token[target])
            order = np.argsort(keys, kind="stable")
            parts.append((keys[order], probability[order], reason[order]))
            pair_scores[shard.lines] = scores
        keys, probability, reason = map(np.concatenate, zip(*parts, strict=True))
        links = Links.from_keys(keys, len(pair_scores))
        return cls(texts[0], texts[1], links, probability, reason, pair_scores)

    def __len__(self) -> int:
        return len(self.links)

    def __getitem__(self, line: int) -> list[Link]:
        span = self.links.span(line)
        details = self.probability[span].tolist(), self.reason[span].tolist()
        return [
            Link(*pair, probability, Reason(reason).name.lower())
            for pair, probability, reason in zip(self.links[line], *details, strict=True)
        ]

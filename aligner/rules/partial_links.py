"""A shard's links so far, which each step of the cascade extends."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import Analysis
from aligner.corpus.shards import Shard, ShardSide, SpanPairs
from aligner.lexicon.phrases import LONGEST_PHRASE
from aligner.rules import kernels
from aligner.rules.grammar import IS_CONTENT
from aligner.rules.kernels import UNLINKED, Floats, LinkingSide, Places, Requirements, SideBuffers


class NewLinks(NamedTuple):
    """The two places of each link, and a confidence from 0 to 1."""

    source: Places
    target: Places
    confidence: Floats


class PartialLinks:
    """The links of a shard between the two `analyses`. Each method returns those that it adds."""

    def __init__(self, shard: Shard, analyses: tuple[Analysis, Analysis]) -> None:
        self.shard, self.analyses = shard, analyses
        spans = shard.source, shard.target
        self.tags = [a.tags.take(span.rows) for a, span in zip(analyses, spans, strict=True)]
        self.source, self.target = map(_unlinked_side, spans, self.tags)
        self._buffers = SideBuffers.of(self.source), SideBuffers.of(self.target)
        self.span_buffer = np.empty((2, max(map(len, self.tags))), np.int64)

    def link_best(
        self, sources: Places, targets: Places, strength: Floats, required: Requirements
    ) -> NewLinks:
        """Choose among candidates, which come in order of sentence; see `kernels.link_best`."""
        scores, taken = np.zeros(len(sources), np.float32), np.zeros(len(sources), bool)
        kernels.link_best(
            self.source,
            self.target,
            sources.searchsorted(self.source.bounds),
            sources,
            targets,
            strength,
            required,
            *self._buffers,
            np.empty(len(sources), np.int64),
            scores,
            taken,
        )
        confidence = scores[taken] / (scores[taken] + required.least)  # The least gives a half.
        return NewLinks(sources[taken], targets[taken], confidence)

    def fill(self, spans: SpanPairs, orders: NDArray[np.int8], confidence: Floats) -> NewLinks:
        """Link what is free inside pairs of spans; see `kernels.fill_spans`."""
        # Each new link has a free word, which gets no more links than a phrase has words.
        made = np.empty(
            (3, (len(self.source.low) + len(self.target.low)) * LONGEST_PHRASE), np.int64
        )
        size = kernels.fill_spans(self.source, self.target, spans, orders, self.span_buffer, made)
        return NewLinks(made[0, :size].copy(), made[1, :size].copy(), confidence[made[2, :size]])

    def set_links(self, sources: Places, targets: Places) -> None:
        """Take over links made elsewhere. Only those between content words matter here."""
        content = self.source.content[sources] & self.target.content[targets]
        sources, targets = sources[content], targets[content]
        for side, places, partners in (
            (self.source, sources, targets),
            (self.target, targets, sources),
        ):
            np.maximum.at(side.high, places, partners)
            side.low[:] = side.high
            np.minimum.at(side.low, places, partners)


def _unlinked_side(span: ShardSide, tags: NDArray[np.uint8]) -> LinkingSide:
    content = IS_CONTENT.take(tags)
    rank = content.cumsum(dtype=np.float32) + np.float32(0.5) * ~content
    return LinkingSide(span.bounds, content, rank, *np.full((2, len(tags)), UNLINKED))

"""Pairs of compounds, one from each side, that the links so far hold together."""

from typing import NamedTuple

import numpy as np

from aligner.corpus.shards import SpanPairs
from aligner.rules.kernels import CompoundRows, Places, pair_held_spans
from aligner.rules.partial_links import PartialLinks


class CompoundPairs(NamedTuple):
    """The smallest pairs come first, so that a nested compound is settled before the outer one."""

    spans: SpanPairs
    source: Places  # Indices into each analysis's compounds.
    target: Places
    free: Places  # How many content words of the two have no link.


def pair_compounds(links: PartialLinks) -> CompoundPairs:
    """Pair the compounds that have a link between them and none to a word outside."""
    left, right = (
        CompoundRows(a.compounds.bounds, a.compounds.first, a.compounds.end, a.bounds)
        for a in links.analyses
    )
    given = links.source, links.target, links.shard.lines, left, right, links.span_buffer
    found = np.empty((8, len(links.source.low)), np.int64)
    while (size := pair_held_spans(*given, found)) > found.shape[1]:
        found = np.empty((8, size), np.int64)
    *spans, source, target, free = found[:-1, found[-1, :size].argsort(kind="stable")].copy()
    return CompoundPairs(SpanPairs(*spans), source, target, free)

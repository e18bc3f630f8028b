"""From posteriors over segments to links between the user's own tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.shards import Cells, Corpus, Shard
from aligner.statistical.passes import Posteriors
from aligner.statistical.symmetrizing import choose_links
from bitext.kernels.grouping import best_in_groups, greatest_in_group
from bitext.links import Links, link_keys
from bitext.segmenter import Kind
from bitext.text.segmented import SegmentedText


class _TokenCells(NamedTuple):
    """The tokens that the two segments of each cell lie in."""

    source: NDArray[np.int32]
    target: NDArray[np.int32]
    usable: NDArray[np.bool_]


def _locate(corpus: Corpus, shard: Shard, cells: Cells) -> _TokenCells:
    """A link between two marks that cling to words is not usable: it says nothing of the words."""
    source, target = shard.rows(cells)
    usable = ~(corpus.source.clings(source) & corpus.target.clings(target))
    return _TokenCells(corpus.source.token[source], corpus.target.token[target], usable)


def by_heuristic(
    corpus: Corpus, shard: Shard, posteriors: Posteriors, heuristic: str
) -> NDArray[np.intp]:
    """Choose the best cell of each pair of tokens that the heuristic links."""
    cells = posteriors.cells
    tokens = _locate(corpus, shard, cells)
    (source, target), (source_rows, target_rows) = shard.places(cells), shard.rows(cells)
    ways = (
        _one_way(corpus.target, target_rows, target, cells, posteriors.forward, tokens),
        _one_way(corpus.source, source_rows, source, cells, posteriors.reverse, tokens),
    )
    keys = link_keys(cells.sentence, *corpus.as_given(tokens.source, tokens.target))
    either = np.flatnonzero(ways[0] | ways[1])
    best = either[best_in_groups(keys[either], posteriors.mean[either])]
    forward, reverse = corpus.as_given(*(greatest_in_group(keys, way)[best] for way in ways))
    links = Links.from_keys(keys[best], len(shard.lines))
    return best[choose_links(links, forward, reverse, heuristic)]


def coverage(
    shard: Shard,
    cells: Cells,
    probability: NDArray[np.float32],
    counted: Sequence[NDArray[np.bool_]] | None = None,
) -> NDArray[np.float32]:
    """For each sentence pair, the expected share of linked segments, on the side that has less.

    `counted` says which places of each side count; by default all do.
    """
    shares = []
    for side, (span, places) in enumerate(zip(shard.spans, shard.places(cells), strict=True)):
        linked = np.zeros(len(span.rows), np.float32)
        np.maximum.at(linked, places, probability)
        # The others count a little, so that a sentence without content words has a score.
        weight = np.ones_like(linked) if counted is None else counted[side] + np.float32(0.01)
        starts = span.bounds[:-1]
        shares.append(np.add.reduceat(linked * weight, starts) / np.add.reduceat(weight, starts))
    return np.minimum(np.minimum(*shares), 1)


def _one_way(
    text: SegmentedText,
    rows: NDArray[np.int32],
    places: NDArray[np.int64],
    cells: Cells,
    posterior: NDArray[np.float32],
    tokens: _TokenCells,
) -> NDArray[np.bool_]:
    """Mark at most one cell for each emitted token: its stem's best, unless NULL is likelier."""
    null = 1 - np.bincount(places, posterior)[places]
    offered = np.flatnonzero(tokens.usable & (posterior > null))
    is_stem = np.isin(text.segments.kind[text.rows[rows[offered]]], [Kind.WORD, Kind.NUMBER])
    token = link_keys(cells.sentence[offered], text.token[rows[offered]], np.zeros(1, np.int64))
    chosen = np.zeros(len(posterior), bool)
    chosen[offered[best_in_groups(token, posterior[offered] + is_stem)]] = True
    return chosen

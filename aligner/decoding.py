"""From posteriors over segments to links between the user's own tokens."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus import Cells, Corpus, Shard
from aligner.groups import best_in_groups, greatest_in_group
from aligner.statistical.passes import Posteriors
from aligner.symmetrize import choose_links
from bitext.links import Links, link_keys
from bitext.segmented import SegmentedText
from bitext.segmenter import Kind


class TokenCells(NamedTuple):
    """Where cells of segments fall among the tokens."""

    keys: NDArray[np.int64]  # `link_keys` of (sentence, source token, target token).
    usable: NDArray[np.bool_]


def locate(corpus: Corpus, shard: Shard, cells: Cells) -> TokenCells:
    """A link between two marks that cling to words is not usable: it says nothing of the words."""
    source, target = shard.rows(cells)
    keys = link_keys(cells.sentence, corpus.source.token[source], corpus.target.token[target])
    return TokenCells(keys, ~(corpus.source.clings(source) & corpus.target.clings(target)))


def by_threshold(
    tokens: TokenCells, probability: NDArray[np.float32], threshold: float
) -> NDArray[np.intp]:
    """The best cell of each pair of tokens, where it is more probable than `threshold`."""
    likely = np.flatnonzero(tokens.usable & (probability > threshold))
    return likely[best_in_groups(tokens.keys[likely], probability[likely])]


def by_heuristic(
    corpus: Corpus, shard: Shard, posteriors: Posteriors, heuristic: str
) -> NDArray[np.intp]:
    """The best cell of each pair of tokens that the heuristic links."""
    cells = posteriors.cells
    tokens = locate(corpus, shard, cells)
    (source, target), (source_rows, target_rows) = shard.places(cells), shard.rows(cells)
    forward = _one_way(corpus.target, target_rows, target, cells, posteriors.forward, tokens)
    reverse = _one_way(corpus.source, source_rows, source, cells, posteriors.reverse, tokens)
    either = np.flatnonzero(forward | reverse)
    best = either[best_in_groups(tokens.keys[either], posteriors.mean[either])]
    forward, reverse = (greatest_in_group(tokens.keys, way)[best] for way in (forward, reverse))
    links = Links.from_keys(tokens.keys[best], len(shard.lines))
    if corpus.flipped:
        links, forward, reverse = Links(links.bounds, links.target, links.source), reverse, forward
    return best[choose_links(links, forward, reverse, heuristic)]


def pair_scores(shard: Shard, posteriors: Posteriors) -> NDArray[np.float32]:
    """For each sentence pair, the share of its segments on whose link both directions agree."""
    agreed = posteriors.forward * posteriors.reverse
    links = np.bincount(posteriors.cells.sentence, agreed, len(shard.lines))
    segments = np.diff(shard.source.bounds) + np.diff(shard.target.bounds)
    return (2 * links / segments).astype(np.float32)


def _one_way(
    text: SegmentedText,
    rows: NDArray[np.int32],
    places: NDArray[np.int64],
    cells: Cells,
    posterior: NDArray[np.float32],
    tokens: TokenCells,
) -> NDArray[np.bool_]:
    """At most one cell for each emitted token: its stem's best, unless NULL is more probable."""
    null = 1 - np.bincount(places, posterior)[places]
    offered = np.flatnonzero(tokens.usable & (posterior > null))
    is_stem = np.isin(text.segments.kind[text.rows[rows[offered]]], [Kind.WORD, Kind.NUMBER])
    token = link_keys(cells.sentence[offered], text.token[rows[offered]], np.zeros(1, np.int64))
    chosen = np.zeros(len(posterior), bool)
    chosen[offered[best_in_groups(token, posterior[offered] + is_stem)]] = True
    return chosen

"""The lattice of all beads between likely cuts, their probabilities, and the best path."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from aligner.sentences.arrays import Floats, Ints
from aligner.sentences.band import reach_of
from aligner.sentences.evidence import Spans
from aligner.sentences.shapes import GAP_EXTENSION, GAP_OPENING
from bitext.kernels.compiling import kernel

_MOST_ON_SHORTER_SIDE = 4


@dataclass(frozen=True)
class Lattice:
    """Bead b leads from cut `start[b]` to cut `end[b]`. Beads are in the order of their ends.

    A bead has sentences on both sides, or else it is a single sentence with no translation.
    """

    start: Ints
    end: Ints
    spans: Spans
    is_pair: NDArray[np.bool_]

    @classmethod
    def between(cls, cuts: Ints, walls: Ints) -> "Lattice":
        """`cuts` has sorted rows of source and target. No bead crosses one of the `walls`."""
        source, target = cuts
        first = source.searchsorted(source - reach_of(walls[0])[source])
        arguments = source, target, first, target - reach_of(walls[1])[target]
        found = np.empty((2, _list_beads(*arguments, np.empty((2, 0), np.int32))), np.int32)
        _list_beads(*arguments, found)
        # At the edge of two documents, a run of one could still face a run of the other.
        left, right = (side.searchsorted(at, "right") for side, at in zip(walls, cuts, strict=True))
        is_pair = (source[found[0]] < source[found[1]]) & (target[found[0]] < target[found[1]])
        kept = ~is_pair | (left == right)[found[0]]
        start, end = found[0, kept], found[1, kept]
        spans = Spans(source[start], source[end], target[start], target[end])
        return cls(start, end, spans, is_pair[kept])

    @cached_property
    def pairs(self) -> Spans:
        """The beads that have sentences on both sides."""
        return self.spans.take(self.is_pair)

    def posteriors(self, scores: Floats) -> tuple[Floats, Floats]:
        """Each bead's probability outside a gap, and within one, given the beads' log scores."""
        cuts = self.end[-1] + 1
        gap_scores = np.where(self.is_pair, -np.inf, -GAP_EXTENSION)
        before, after = np.full((2, 2, cuts), -np.inf)
        _sum_paths(self.start, self.end, scores, gap_scores, before)
        order = np.argsort(-self.start, kind="stable")
        backwards = cuts - 1 - self.end[order], cuts - 1 - self.start[order]
        _sum_paths(*backwards, scores[order], gap_scores[order], after)
        after = after[:, ::-1] - before[0, -1]
        return (
            np.exp(before[0, self.start] + scores + after[0, self.end]),
            np.exp(before[1, self.start] + gap_scores + after[1, self.end]),
        )

    def best_path(self, gains: Floats) -> Ints:
        """The beads, in order, that lead from the first cut to the last with the greatest gain."""
        cuts = self.end[-1] + 1
        totals, last_bead, path = np.full(cuts, -np.inf), *np.empty((2, cuts), np.int32)
        length = _best_path(self.start, self.end, gains, totals, last_bead, path)
        return path[:length][::-1]


@kernel
def _list_beads(
    source: Ints, target: Ints, first: NDArray[np.intp], least_target: Ints, found: Ints
) -> int:
    """Write each bead's two cuts as far as there is room, and return how many beads there are."""
    size = 0
    for end in range(len(source)):
        for start in range(first[end], end):
            down, across = source[end] - source[start], target[end] - target[start]
            if across < 0 or target[start] < least_target[end]:
                continue
            if down + across == 1 or 0 < min(down, across) <= _MOST_ON_SHORTER_SIDE:
                if size < found.shape[1]:
                    found[0, size], found[1, size] = start, end
                size += 1
    return size


@kernel
def _log_add(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high + math.log1p(math.exp(low - high)) if low > high - 30 else high


@kernel
def _sum_paths(start: Ints, end: Ints, scores: Floats, gap_scores: Floats, totals: Floats) -> None:
    """The forward algorithm: the log sum of the paths to each cut, outside a gap and within one."""
    aligned, in_gap = totals[0], totals[1]
    aligned[0], in_gap[0] = 0.0, -GAP_OPENING / 2
    for bead in range(len(scores)):
        cut = end[bead]
        aligned[cut] = _log_add(aligned[cut], aligned[start[bead]] + scores[bead])
        in_gap[cut] = _log_add(in_gap[cut], in_gap[start[bead]] + gap_scores[bead])
        if bead + 1 == len(scores) or end[bead + 1] != cut:
            aligned[cut], in_gap[cut] = (
                _log_add(aligned[cut], in_gap[cut] - GAP_OPENING / 2),
                _log_add(in_gap[cut], aligned[cut] - GAP_OPENING / 2),
            )


@kernel
def _best_path(
    start: Ints, end: Ints, gains: Floats, totals: Floats, last_bead: Ints, path: Ints
) -> int:
    """Write the best path's beads backwards, and return their number."""
    totals[0] = 0.0
    for bead in range(len(gains)):
        total = totals[start[bead]] + gains[bead]
        if total > totals[end[bead]]:
            totals[end[bead]], last_bead[end[bead]] = total, bead
    cut, length = len(totals) - 1, 0
    while cut:
        path[length] = last_bead[cut]
        cut, length = start[last_bead[cut]], length + 1
    return length

"""The rough search, which finds where beads may end within a band around the anchors.

A *cut* (i, j) says that the first i source sentences go with the first j target sentences. This
search knows only beads with one sentence on a side, and ignores the order of words, so that each
pair of sentences is compared once. It keeps the cuts of all good paths for the lattice.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.sentences.arrays import Floats, Ints, Longs
from aligner.sentences.evidence import (
    WORD_WEIGHT,
    LengthModel,
    Matcher,
    WordEvidence,
    postings_from,
)
from aligner.sentences.shapes import GAP_EXTENSION, GAP_OPENING, MOST_SENTENCES
from aligner.sentences.vectors import SentenceVectors
from aligner.sentences.words import SentenceWords
from bitext.kernels.compiling import kernel
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import bounds_of

Scores = NDArray[np.float32]

# Short texts can afford a band that does not depend on their anchors.
_LEAST_CELLS, _WIDE_CELLS = 150_000, 1_500_000
_FEW_ANCHORS = 0.1  # For each sentence.
_MARGIN = 4
# How far the band may reach from the straight line between two anchors; less in very long texts.
_WIDEST, _WIDEST_IN_LONG_TEXTS, _MOST_CELLS = 200, 30, 8_000_000
_ANCHORS_SPANNED = 3  # So the band still holds the true path if two anchors in a row are wrong.
# How much worse than the best path, in log probability, a kept one may be. At the cost of opening a
# gap, every cut within a gap would be kept.
_BEAM = GAP_OPENING - 0.1
_MOST_CUTS_IN_A_ROW = 10
_HOPELESS = -10.0  # Evidence against part of a bead, which the rest will not make up for.
_IMPOSSIBLE = -1e30
_MOST_MATCHES = 1_000  # Of one translation in one row of the band.


class Band(NamedTuple):
    """Row i holds the columns `low[i]:high[i]`, as the cells `bounds[i]:bounds[i + 1]`."""

    low: Ints
    high: Ints
    bounds: Longs

    @classmethod
    def of(cls, low: NDArray[np.integer], high: NDArray[np.integer]) -> "Band":
        return cls(low.astype(np.int32), high.astype(np.int32), bounds_of(high - low))

    @classmethod
    def around(cls, anchors: Ints, walls: Ints, is_wide: bool = False) -> "Band":
        """The cuts near the anchors, and within the pairs of documents that `walls` part.

        The band is also wide if the anchors are few, since those may be there by chance.
        """
        points = np.concatenate([anchors, walls], axis=1)
        source, target = points[:, np.lexsort(points[::-1])]
        size, other_size = walls[:, -1].tolist()
        rows = np.arange(size + 1)
        is_wide |= anchors.shape[1] < _FEW_ANCHORS * min(size, other_size)
        margin = max(
            _MARGIN, (_WIDE_CELLS if is_wide else _LEAST_CELLS) // (2 * (size + other_size))
        )
        before = source.searchsorted(rows - margin) - _ANCHORS_SPANNED
        after = source.searchsorted(rows + margin, "right") - 1 + _ANCHORS_SPANNED
        low = target.take(before, mode="clip") - margin
        high = target.take(after, mode="clip") + margin
        affordable = _MOST_CELLS // (2 * (size + other_size))
        widest = max(min(_WIDEST, affordable), _WIDEST_IN_LONG_TEXTS, margin)
        low = np.maximum(low, np.interp(rows - widest, source, target).astype(int) - widest)
        high = np.minimum(high, np.interp(rows + widest, source, target).astype(int) + widest)
        low = np.maximum(low, walls[1].take(walls[0].searchsorted(rows) - 1, mode="clip"))
        high = np.minimum(high, walls[1].take(walls[0].searchsorted(rows, "right"), mode="clip"))
        low[0], high[-1] = 0, other_size
        return cls.of(low, high + 1)

    def sentence_pairs(self, walls: Ints) -> "Band":
        """The pairs of sentences, from the same pair of documents, that lie between these cuts."""
        following = walls[0].searchsorted(np.arange(len(self.low) - 1), "right")
        return Band.of(
            np.maximum(self.low[:-1], walls[1, following - 1]),
            np.minimum(self.high[1:] - 1, walls[1, following]),
        )

    def reversed(self, columns: int) -> "Band":
        """The band of both texts read backwards, whose cells are these in reverse order."""
        return Band.of(columns - self.high[::-1], columns - self.low[::-1])


class _Text(NamedTuple):
    lengths: NDArray[np.floating]  # Running characters, scaled to match the other text's.
    reach: Ints  # How many sentences before each cut belong to the same document.


def likely_cuts(
    texts: tuple[SentenceWords, SentenceWords],
    walls: Ints,
    band: Band,
    words: WordEvidence,
    lengths: LengthModel,
    shapes: Floats,
    vectors: SentenceVectors | None,
    workers: Workers,
) -> Ints:
    """The cuts of the best path, and of those nearly as good, as sorted rows of source and target.

    `shapes[a, b]` is the log probability of a bead of a source and b target sentences.
    """
    size, other_size = walls[:, -1].tolist()
    pairs = band.sentence_pairs(walls)
    evidence = _pair_evidence(words, pairs, other_size, workers) * np.float32(WORD_WEIGHT)
    if vectors is not None:
        evidence += vectors.of_pairs(pairs.low, pairs.high)
    scale = math.sqrt(lengths.ratio)
    running = texts[0].character_bounds * scale, texts[1].character_bounds / scale

    def search(backwards: bool) -> tuple[Floats, NDArray[np.int8]]:
        sides = [
            _Text(own[-1] - own[::-1], reach_of(starts[-1] - starts[::-1]))
            if backwards
            else _Text(own, reach_of(starts))
            for own, starts in zip(running, walls, strict=True)
        ]
        totals, steps = np.empty((2, band.bounds[-1])), np.empty((3, band.bounds[-1]), np.int8)
        _best_paths(
            band.reversed(other_size + 1) if backwards else band,
            pairs.reversed(other_size) if backwards else pairs,
            evidence[:, ::-1].copy() if backwards else evidence,
            sides[0],
            sides[1],
            lengths.spread,
            shapes,
            totals,
            steps,
        )
        return totals[0], steps

    (before, steps), (after, _) = workers.map("searching", search, (False, True))
    through = before + after[::-1]
    best = through[-1]
    _mark_best_path(band, steps, through)
    cells = np.flatnonzero(through >= best - _BEAM)
    rows = band.bounds.searchsorted(cells, "right") - 1
    rank = np.empty(len(cells), int)
    rank[np.lexsort((-through[cells], rows))] = np.arange(len(cells)) - rows.searchsorted(rows)
    kept = (rank < _MOST_CUTS_IN_A_ROW) | np.isinf(through[cells])
    rows, cells = rows[kept], cells[kept]
    return np.array([rows, cells - band.bounds[rows] + band.low[rows]], np.int32)


def reach_of(starts: Ints) -> Ints:
    """For each cut of a text, how many sentences a bead that ends there may hold."""
    cuts = np.arange(starts[-1] + 1)
    start = starts.take(starts.searchsorted(cuts) - 1, mode="clip")
    return np.minimum(cuts - start, MOST_SENTENCES).astype(np.int32)


def _pair_evidence(words: WordEvidence, pairs: Band, other_size: int, workers: Workers) -> Scores:
    """Two rows: the evidence of the source's words, and the target's, in each pair of sentences."""
    columns = np.arange(other_size)
    transposed = Band.of(
        pairs.high.searchsorted(columns, "right"), pairs.low.searchsorted(columns, "right")
    )

    def compare(side: int) -> Scores:
        matcher, band = (words.backward, transposed) if side else (words.forward, pairs)
        evidence = np.empty(pairs.bounds[-1], np.float32)
        cursors = matcher.other_posting_bounds[:-1].copy()
        products = np.empty(len(matcher.other_bounds))
        sums, met = np.zeros_like(products), np.empty(len(products), np.int32)
        _compare(matcher, band, pairs, side, cursors, products, sums, met, evidence)
        return evidence

    return np.array(list(workers.map("comparing sentences", compare, (0, 1))))


@kernel
def _compare(
    matcher: Matcher,
    band: Band,
    pairs: Band,
    side: int,
    cursors: Longs,
    products: Floats,
    sums: Floats,
    met: Ints,
    evidence: Scores,
) -> None:
    """Compare each sentence with those in its row of `band`, and write to the cells of `pairs`."""
    for sentence in range(len(band.low)):
        first, end = band.low[sentence], band.high[sentence]
        for other in range(first, end):
            products[other] = 1.0
        for word in matcher.ids[matcher.bounds[sentence] : matcher.bounds[sentence + 1]]:
            found = 0
            for entry in range(matcher.entry_bounds[word], matcher.entry_bounds[word + 1]):
                start, stop = postings_from(matcher, matcher.translations[entry], first, cursors)
                for posting in range(start, min(stop, start + _MOST_MATCHES)):
                    other = met[found] = matcher.other_sentences[np.uint64(posting)]
                    if other >= end:
                        break
                    found += sums[other] == 0
                    sums[other] += matcher.gains[entry]
            for other in met[:found]:
                size = matcher.other_bounds[other + 1] - matcher.other_bounds[other]
                products[other] = min(products[other] * (1 + sums[other] / size), 1e290)
                sums[other] = 0.0
        unmatched = matcher.unmatched[sentence + 1] - matcher.unmatched[sentence]
        for other in range(first, end):
            row, column = other if side else sentence, sentence if side else other
            cell = pairs.bounds[row] + column - pairs.low[row]
            evidence[cell] = unmatched + math.log(products[other])


@kernel
def _length_score(source: float, target: float, spread: float) -> float:
    """A quick likeness of `LengthModel`'s evidence, with no logarithms."""
    total = source + target + 12
    squared = 2 * (source - target) ** 2 / (spread * total * (1 + 0.002 * total))
    return 1.0 - (0.4 * squared if squared < 4 else 1.6 * math.sqrt(squared) - 1.6)


@kernel
def _cell(band: Band, row: int, column: int) -> int:
    """The cell's index, or -1 if it is outside the band."""
    inside = row >= 0 and band.low[row] <= column < band.high[row]
    return band.bounds[row] + column - band.low[row] if inside else -1


@kernel
def _best_paths(
    band: Band,
    pairs: Band,
    evidence: Scores,
    source: _Text,
    target: _Text,
    spread: float,
    shapes: Floats,
    totals: Floats,
    steps: NDArray[np.int8],
) -> None:
    """The Viterbi algorithm. `totals` has each cut's best score outside a gap, and within one.

    `steps` has the source and target sentences of the last bead, or two zeros where a gap has just
    ended, and then the last step in the gap: 1 for the source, 2 for the target, 0 for its start.
    """
    aligned, in_gap = totals[0], totals[1]
    for i in range(len(band.low)):
        for j in range(band.low[i], band.high[i]):
            cell = band.bounds[i] + j - band.low[i]
            best = 0.0 if cell == 0 else _IMPOSSIBLE
            gap, down, across, gap_step = _IMPOSSIBLE, 0, 0, 0
            for b in range(2):
                a = 1 - b
                start = _cell(band, i - a, j - b)
                if start >= 0:
                    score = aligned[start] + shapes[a, b]
                    if score > best:
                        best, down, across = score, a, b
                    score = in_gap[start] - GAP_EXTENSION
                    if score > gap:
                        gap, gap_step = score, 1 + b
            # The side with several sentences gives the evidence, since theirs adds up.
            for side in range(2):
                words, reach = 0.0, target.reach[j] if side else source.reach[i]
                for n in range(1, reach + 1):
                    a, b = 1 if side else n, n if side else 1
                    start, pair = _cell(band, i - a, j - b), _cell(pairs, i - a, j - b)
                    if start < 0 or pair < 0:
                        break
                    words += evidence[side, pair]
                    if n > 1 and words < _HOPELESS:
                        break
                    left = source.lengths[i] - source.lengths[i - a]
                    right = target.lengths[j] - target.lengths[j - b]
                    if n > 2 and (right > 2 * left if side else left > 2 * right):
                        break
                    score = aligned[start] + shapes[a, b] + _length_score(left, right, spread)
                    score += words if n > 1 else (words + evidence[1 - side, pair]) / 2
                    if score > best:
                        best, down, across = score, a, b
            if best - GAP_OPENING / 2 > gap:
                gap, gap_step = best - GAP_OPENING / 2, 0
            elif gap - GAP_OPENING / 2 > best:
                best, down, across = gap - GAP_OPENING / 2, 0, 0
            aligned[cell], in_gap[cell] = best, gap
            steps[0, cell], steps[1, cell], steps[2, cell] = down, across, gap_step


@kernel
def _mark_best_path(band: Band, steps: NDArray[np.int8], scores: Floats) -> None:
    """Set the scores of the best path's cuts to infinity."""
    i, j, in_gap = len(band.low) - 1, band.high[-1] - 1, False
    scores[0] = np.inf
    while i or j:
        cell = _cell(band, i, j)
        scores[cell] = np.inf
        down, across = steps[0, cell], steps[1, cell]
        if in_gap:
            down, across = steps[2, cell] & 1, steps[2, cell] >> 1
        i, j, in_gap = i - down, j - across, in_gap != (down + across == 0)

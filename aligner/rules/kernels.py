"""The kernels that choose the cascade's links. All positions are places in a shard's spans."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.shards import SpanPairs
from bitext.kernels.compiling import kernel, lean_kernel

Floats = NDArray[np.float32]
Places = NDArray[np.int64]

UNLINKED = -1
_ROUNDS = 6
# In the first round a candidate must score this many times its best rival. Each round asks less.
_FIRST_MARGIN, _RELAXATION = 4.0, 1.6


class LinkingSide(NamedTuple):
    """One side of a shard while it is being linked."""

    bounds: Places
    content: NDArray[np.bool_]
    rank: Floats  # Position counted in content words; other words lie halfway between.
    low: Places  # The first and last partner of each place, or UNLINKED.
    high: Places


class CompoundRows(NamedTuple):
    """The arrays of one side's `Compounds`, and the row at which each line starts."""

    bounds: Places
    first: NDArray[np.int32]
    end: NDArray[np.int32]
    lines: Places


class SideBuffers(NamedTuple):
    """What `link_best` notes of one side."""

    anchors: Floats  # For one sentence: each anchor's rank on this side and on the other.
    before: Places  # For each place, the last anchor before it.
    best: Floats  # For each place, the two highest scores of its candidates.
    second: Floats

    @classmethod
    def of(cls, side: LinkingSide) -> "SideBuffers":
        size = len(side.low)
        anchors, before = np.empty((size + 2, 2), np.float32), np.empty(size, np.int64)
        return cls(anchors, before, *np.empty((2, size), np.float32))


class Requirements(NamedTuple):
    """What a candidate needs. It scores `strength * (floor + nearness to links around it)`."""

    floor: float
    reach: float  # In content words: the distance over which nearness falls by a factor of e.
    crossing: float  # The distance added where the two sides disagree on the order.
    beside: float  # The nearness added by each link right beside the candidate.
    least: float
    margin: float  # How many times its best rival it must score, even in the last round.


@kernel
def _link(source: LinkingSide, target: LinkingSide, i: int, j: int) -> None:
    source.low[i] = j if source.low[i] == UNLINKED else min(source.low[i], j)
    target.low[j] = i if target.low[j] == UNLINKED else min(target.low[j], i)
    source.high[i], target.high[j] = max(source.high[i], j), max(target.high[j], i)


@kernel
def _find_anchors(side: LinkingSide, other: LinkingSide, n: int, buffers: SideBuffers) -> None:
    """List the content links of sentence n as anchors. Its two ends count as links."""
    first, end, anchors = side.bounds[n], side.bounds[n + 1], buffers.anchors
    anchors[0, 0] = np.floor(side.rank[first] - 0.5)
    anchors[0, 1] = np.floor(other.rank[other.bounds[n]] - 0.5)
    last = 0
    for place in range(np.uint64(first), np.uint64(end)):
        # Every place is written, and kept only if it is an anchor, so that nothing branches.
        buffers.before[place], partner, slot = last, side.low[place], np.uint64(last + 1)
        anchors[slot, 0], anchors[slot, 1] = (
            side.rank[place],
            other.rank[np.uint64(max(partner, 0))],
        )
        last += side.content[place] & (partner != UNLINKED)
    anchors[last + 1, 0] = np.floor(side.rank[end - 1] + 1.0)
    anchors[last + 1, 1] = np.floor(other.rank[other.bounds[n + 1] - 1] + 1.0)


@lean_kernel
def _near(along: float, across: float, required: Requirements) -> float:
    """1 for a link that is one step from an anchor on both sides, in the same direction."""
    apart = abs(along) + abs(across) + required.crossing * (along * across < 0)
    near = 1 / (1 + (apart - 2) / (8 * required.reach))
    near *= near
    near *= near
    return near * near  # Close to exp((2 - apart) / reach), and much faster.


@lean_kernel
def _links_beside(source: LinkingSide, n: int, i: int, j: int) -> int:
    """On how many sides the word next to `i` is linked to one of the two words next to `j`.

    Function words count here, and the second word allows for an article.
    """
    found = 0
    for step in (-1, 1):
        if source.bounds[n] <= i + step < source.bounds[n + 1] and source.low[i + step] != UNLINKED:
            found += 1 <= (source.low[i + step] - j) * step <= 2
    return found


@lean_kernel
def _note_score(buffers: SideBuffers, place: np.uint64, score: np.float32) -> None:
    buffers.second[place] = max(buffers.second[place], min(buffers.best[place], score))
    buffers.best[place] = max(buffers.best[place], score)


@kernel
def link_best(
    source: LinkingSide,
    target: LinkingSide,
    bounds: Places,
    sources: Places,
    targets: Places,
    strength: Floats,
    required: Requirements,
    left: SideBuffers,
    right: SideBuffers,
    free: Places,
    scores: Floats,
    taken: NDArray[np.bool_],
) -> None:
    """Link free candidates that beat all rivals for both their words, the clearest cases first.

    Each round's links guide the next, so a repeated word goes to its own occurrence. Sentence n has
    the candidates `bounds[n]:bounds[n + 1]`. Those that are linked are marked in `taken`, and keep
    their `scores`. `free` is a buffer with room for the number of every candidate.
    """
    for n in range(len(bounds) - 1):
        caution, size = _FIRST_MARGIN, bounds[n + 1] - bounds[n]
        for at in range(size):
            free[at] = bounds[n] + at
        for _ in range(_ROUNDS):
            listed, size = free[:size], 0
            for k in listed:
                i, j = np.uint64(sources[k]), np.uint64(targets[k])
                left.best[i] = left.second[i] = right.best[j] = right.second[j] = 0
                free[size] = k
                size += (source.low[i] == UNLINKED) & (target.low[j] == UNLINKED)
            if not size:
                break
            _find_anchors(source, target, n, left)
            _find_anchors(target, source, n, right)
            waiting = False
            for k in free[:size]:
                i, j = np.uint64(sources[k]), np.uint64(targets[k])
                here, there = source.rank[i], target.rank[j]
                nearness = 0.0
                for after in range(2):
                    own = left.anchors[np.uint64(left.before[i] + after)]
                    nearness += _near(here - own[0], there - own[1], required)
                    own = right.anchors[np.uint64(right.before[j] + after)]
                    nearness += _near(there - own[0], here - own[1], required)
                beside = _links_beside(source, n, sources[k], targets[k])
                nearness = nearness / 4 + required.beside * beside
                scores[k] = score = np.float32(strength[k] * (required.floor + nearness))
                waiting |= bool(score >= required.least)
                _note_score(left, i, score)
                _note_score(right, j, score)
            if not waiting:
                break
            stuck = caution <= required.margin
            for k in free[:size]:
                i, j = np.uint64(sources[k]), np.uint64(targets[k])
                wins = scores[k] >= max(left.best[i], right.best[j], required.least)
                rival = max(left.second[i], right.second[j])
                wins &= scores[k] >= rival * max(caution, required.margin)
                if wins & (source.low[i] == UNLINKED) & (target.low[j] == UNLINKED):
                    taken[k], stuck = True, False
                    _link(source, target, sources[k], targets[k])
            if stuck:
                break
            caution = max(caution / _RELAXATION, 1.0)


@kernel
def _free_words(side: LinkingSide, first: int, end: int, low: int, high: int, free: Places) -> int:
    """List a span's free content words. Return their number, or -1 if a link leaves the pair."""
    size = 0
    for place in range(first, end):
        if not side.content[place]:
            continue
        if side.low[place] == UNLINKED:
            free[size] = place
            size += 1
        elif side.low[place] < low or side.high[place] >= high:
            return -1
    return size


@kernel
def pair_held_spans(
    source: LinkingSide,
    target: LinkingSide,
    lines: Places,
    left: CompoundRows,
    right: CompoundRows,
    buffer: Places,
    found: Places,
) -> int:
    """List the pairs of compounds that share a link and have none to a word outside.

    A column of `found` has the four places of `SpanPairs`, the two compounds, their free content
    words, and all their content words. Columns past its end are counted but not written.
    """
    size = 0
    for n, line in enumerate(lines):
        down, across = source.bounds[n] - left.lines[line], target.bounds[n] - right.lines[line]
        for a in range(left.bounds[line], left.bounds[line + 1]):
            first, end = left.first[a] + down, left.end[a] + down
            words = _content_words(source, first, end)
            for b in range(right.bounds[line], right.bounds[line + 1]):
                low, high = right.first[b] + across, right.end[b] + across
                free = _free_words(source, first, end, low, high, buffer[0])
                if not 0 <= free < words:
                    continue
                others = _free_words(target, low, high, first, end, buffer[1])
                if others >= 0 and size < found.shape[1]:
                    both = words + _content_words(target, low, high)
                    for row, value in enumerate((first, end, low, high, a, b, free + others, both)):
                        found[row, size] = value
                size += others >= 0
    return size


@lean_kernel
def _content_words(side: LinkingSide, first: int, end: int) -> int:
    words = 0
    for is_content in side.content[first:end]:
        words += is_content
    return words


@kernel
def fill_spans(
    source: LinkingSide,
    target: LinkingSide,
    spans: SpanPairs,
    orders: NDArray[np.int8],
    buffer: Places,
    made: Places,
) -> int:
    """Link the free content words of span pairs that no link leaves; return the number of links.

    With an order of 1 or -1, equally many words pair off in that order. With 0, each goes to each,
    and spare words of one side join the first linked word of the other. A column of `made` is
    (source place, target place, span pair).
    """
    size = 0
    for k in range(len(orders)):
        first, end = spans.source_first[k], spans.source_end[k]
        low, high = spans.target_first[k], spans.target_end[k]
        left = _free_words(source, first, end, low, high, buffer[0])
        right = _free_words(target, low, high, first, end, buffer[1])
        if left < 0 or right < 0 or left + right == 0 or (orders[k] and left != right):
            continue
        for place in range(first, end):
            if not left and source.content[place]:
                buffer[0, 0], left = place, 1
        for place in range(low, high):
            if not right and target.content[place]:
                buffer[1, 0], right = place, 1
        for a in range(left):
            for b in range(right):
                if not orders[k] or b == (a if orders[k] > 0 else left - 1 - a):
                    _link(source, target, buffer[0, a], buffer[1, b])
                    made[0, size], made[1, size], made[2, size] = buffer[0, a], buffer[1, b], k
                    size += 1
    return size

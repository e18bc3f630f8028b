"""Placing phrases, which may nest, in a translation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.projection.linked import LinkedBatch
from aligner.projection.place_scores import (
    BUFFERS,
    Evidence,
    Floats,
    best_place,
    follows_punctuation,
    link_strength,
    pair_at,
    score_gaps,
)
from aligner.projection.sentences import Flags
from aligner.projection.splicing import Ints
from bitext.kernels.compiling import kernel

Indices = NDArray[np.int64]
Range = tuple[int, int]

NO_PLACE = -1


class Phrases(NamedTuple):
    """Phrase p is the running tokens `first[p]:end[p]` of the source, which may be none.

    It lies within `parent[p]`, which comes before it. Outermost phrases have a negative parent, and
    those of a line that have the same one are siblings.
    """

    line: Indices
    first: Indices
    end: Indices
    parent: Indices

    @classmethod
    def nested(cls, line: Ints, first: Ints, end: Ints) -> "Phrases":
        """Give each phrase the parent that holds it. They are in order of start, longest first.

        Phrases that cross others are nested among themselves, under another negative parent.
        """
        phrases = cls(*(it.astype(np.int64) for it in (line, first, end, np.empty_like(end))))
        _nest(phrases, np.arange(len(line)))
        return phrases


def place_phrases(phrases: Phrases, batch: LinkedBatch, keep_unlinked: bool) -> Indices:
    """Return two rows: each phrase's first running token in the target, and its end.

    A phrase lies within its parent and apart from its siblings. One with no link gets `NO_PLACE`,
    unless `keep_unlinked`. It then gets the likeliest free words, or an empty place if there are no
    such words.
    """
    places = np.full((2, len(phrases.line)), NO_PLACE)
    if not len(phrases.line):
        return places
    evidence = Evidence.of(batch)
    before = evidence.starts[:2, phrases.line]
    phrases = phrases._replace(first=phrases.first - before[0], end=phrases.end - before[0])
    _measure_support(evidence, phrases, support := np.empty(len(phrases.line)))
    # Parents are placed before their children, and the sibling with the surest links goes first.
    order = np.lexsort((-support, phrases.parent, phrases.line))
    is_eldest = np.diff(phrases.line[order], prepend=-1) | np.diff(phrases.parent[order], prepend=0)
    families = np.append(np.flatnonzero(is_eldest), len(order))
    size = int(np.diff(evidence.starts[1]).max()) + 1
    working_space = np.empty(size, bool), np.empty((BUFFERS, size))
    _place(evidence, phrases, order, families, keep_unlinked, places, *working_space)
    return np.where(places == NO_PLACE, NO_PLACE, places + before[1])


@kernel
def _nest(phrases: Phrases, waiting: Indices) -> None:
    outermost, count = -1, len(waiting)
    while count:
        holder, crossing = outermost, 0
        for phrase in waiting[:count]:
            while holder >= 0 and phrases.end[holder] <= phrases.first[phrase]:
                holder = phrases.parent[holder]
            if holder >= 0 and phrases.end[holder] < phrases.end[phrase]:
                waiting[crossing], crossing = phrase, crossing + 1
            else:
                phrases.parent[phrase], holder = holder, phrase
        outermost, count = outermost - 1, crossing


@kernel
def _measure_support(batch: Evidence, phrases: Phrases, support: Floats) -> None:
    for phrase, line in enumerate(phrases.line):
        pair, tokens = pair_at(batch, line), (phrases.first[phrase], phrases.end[phrase])
        strength = link_strength(pair, tokens, 0, len(pair.target.kinds))
        support[phrase] = strength / (tokens[1] - tokens[0] + 1)


@kernel
def _place(
    batch: Evidence,
    phrases: Phrases,
    order: Indices,
    families: Indices,
    keep_unlinked: bool,
    places: Indices,
    taken: Flags,
    buffers: Floats,
) -> None:
    """Place each family of siblings. Tokens are counted within their sentences."""
    for family in range(len(families) - 1):
        children = order[families[family] : families[family + 1]]
        pair, parent = pair_at(batch, phrases.line[children[0]]), phrases.parent[children[0]]
        whole, room = (0, len(pair.source.kinds)), (0, len(pair.target.kinds))
        if parent >= 0:
            whole = phrases.first[parent], phrases.end[parent]
            room = places[0, parent], places[1, parent]
        if room[0] == NO_PLACE:
            continue
        taken[: len(pair.target.offsets)] = False
        left_out = whole[1] - whole[0]
        for child in children:
            tokens, place = (phrases.first[child], phrases.end[child]), room
            left_out -= tokens[1] - tokens[0]
            if tokens[0] == tokens[1]:
                continue
            if tokens != whole:
                place = best_place(pair, tokens, room[0], room[1], taken, buffers)
                is_linked = link_strength(pair, tokens, *place) >= pair.weights.least_evidence
                if place[0] == place[1] or not (keep_unlinked or is_linked):
                    continue
            if keep_unlinked or place[0] < place[1]:
                places[0, child], places[1, child] = place
                taken[place[0] : place[1]] = True
        if keep_unlinked:
            if not left_out:
                _share_out(pair, children, room, places, taken)
            _place_in_gaps(pair, phrases, children, whole, room, places, buffers)


@kernel
def _share_out(
    pair: Evidence, children: Indices, room: Range, places: Indices, taken: Flags
) -> None:
    """Paragraphs or items that leave none of the source's words out leave none of the target's.

    The free tokens between two of them are parted after the first punctuation mark, if any.
    """
    for child in children:
        if places[0, child] == NO_PLACE:
            continue
        for edge in range(2):
            first = last = places[edge, child]
            while first > room[0] and not taken[first - 1]:
                first -= 1
            while last < room[1] and not taken[last]:
                last += 1
            if room[edge] == (last if edge else first):
                places[edge, child] = room[edge]
                continue
            cut = first
            while cut <= last and not follows_punctuation(pair.target, cut):
                cut += 1
            places[edge, child] = cut if cut <= last else first


@kernel
def _place_in_gaps(
    pair: Evidence,
    phrases: Phrases,
    children: Indices,
    whole: Range,
    room: Range,
    places: Indices,
    buffers: Floats,
) -> None:
    """Choose a gap between tokens for each child that holds no words."""
    scores = buffers[0]
    for child in children:
        if places[0, child] != NO_PLACE:
            continue
        first = phrases.first[child]
        best = room[0] if first == whole[0] else room[1]
        if whole[0] < first < whole[1] and room[0] < room[1]:
            score_gaps(pair, first, scores)
            for sibling in children:
                for gap in range(places[0, sibling] + 1, places[1, sibling]):
                    scores[gap] = -np.inf
            best = room[0]
            for gap in range(room[0], room[1] + 1):
                best = gap if scores[gap] > scores[best] else best
        places[0, child] = places[1, child] = best

"""Placing phrases, which may nest, in a translation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from aligner.projection.linked import LinkedPair
from aligner.projection.place_scores import PlaceScorer


@dataclass(eq=False)
class Phrase:
    """The source tokens `first:end`, which may be none. `place` is their range in the target."""

    first: int
    end: int
    children: list["Phrase"] = field(default_factory=list)
    place: tuple[int, int] | None = None

    @property
    def tokens(self) -> range:
        return range(self.first, self.end)


def nest(phrases: Iterable[Phrase]) -> Iterator[list[Phrase]]:
    """Make each phrase a child of the one that holds it, and yield the outermost ones.

    Phrases that cross others are yielded afterwards, in lists of their own.
    """
    waiting = sorted(phrases, key=lambda phrase: (phrase.first, -phrase.end))
    while waiting:
        outermost: list[Phrase] = []
        crossing, holders = [], list[Phrase]()
        for phrase in waiting:
            while holders and holders[-1].end <= phrase.first:
                holders.pop()
            if holders and holders[-1].end < phrase.end:
                crossing.append(phrase)
                continue
            (holders[-1].children if holders else outermost).append(phrase)
            holders.append(phrase)
        yield outermost
        waiting = crossing


def place_phrases(phrases: list[Phrase], pair: LinkedPair, keep_unlinked: bool) -> None:
    """Set each phrase's `place`, within its parent's and apart from its siblings'.

    A phrase with no link gets none, unless `keep_unlinked`. It then gets the likeliest free words,
    or an empty place if there are no such words.
    """
    if not phrases:
        return
    scorer = pair.scorer()
    parents = [Phrase(0, len(pair.source.tokens), phrases, (0, len(pair.target.tokens)))]
    while parents:
        parent = parents.pop()
        if parent.place is not None and parent.children:
            _place_children(parent, parent.place, scorer, keep_unlinked)
            parents += parent.children


def _place_children(
    parent: Phrase, room: tuple[int, int], scorer: PlaceScorer, keep_unlinked: bool
) -> None:
    worded = [child for child in parent.children if child.first < child.end]
    if len(worded) == 1 and (worded[0].first, worded[0].end) == (parent.first, parent.end):
        worded[0].place = room if keep_unlinked or room[0] < room[1] else None
    else:
        taken = np.zeros(scorer.target_size, bool)
        # The phrase with the surest links chooses first.
        for child in sorted(worded, key=lambda child: scorer.support(child.tokens), reverse=True):
            place = scorer.best_place(child.tokens, *room, taken)
            if place and (keep_unlinked or scorer.is_linked(child.tokens, *place)):
                child.place = place
                taken[slice(*place)] = True
        if (
            keep_unlinked
            and sum(child.end - child.first for child in worded) == parent.end - parent.first
        ):
            _share_out(worded, room, scorer)
    if keep_unlinked:
        for child in parent.children:
            if child.place is None:
                child.place = (_gap_for(child, parent, room, scorer),) * 2


def _gap_for(child: Phrase, parent: Phrase, room: tuple[int, int], scorer: PlaceScorer) -> int:
    """Choose the gap between tokens for something that holds no words."""
    if child.first in (parent.first, parent.end) or room[0] == room[1]:
        return room[child.first != parent.first]
    taken = (sibling.place for sibling in parent.children if sibling.place)
    within_siblings = {gap for first, end in taken for gap in range(first + 1, end)}
    gaps = (gap for gap in range(room[0], room[1] + 1) if gap not in within_siblings)
    return max(gaps, key=scorer.gap_scores(child.first).__getitem__)


def _share_out(children: Sequence[Phrase], room: tuple[int, int], scorer: PlaceScorer) -> None:
    """Paragraphs or items that leave none of the source's words out leave none of the target's."""
    placed = sorted((child.place, n) for n, child in enumerate(children) if child.place)
    cuts = [
        max(range(left[1], right[0] + 1), key=lambda at: (scorer.follows_punctuation(at), -at))
        for (left, _), (right, _) in pairwise(placed)
    ]
    for (_, n), place in zip(placed, pairwise([room[0], *cuts, room[1]]), strict=False):
        children[n].place = place

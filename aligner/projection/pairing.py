"""Matching the sentences of two files, when some of them may be empty.

In a file of columns, a second blank line may be an empty sentence or mere spacing. Each file is
read both ways, and the reading that fits the other file is taken.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import product

import numpy as np
from numpy.typing import NDArray

Chosen = NDArray[np.bool_]


class Place(IntEnum):
    """What a stretch of a file is."""

    SENTENCE = 0
    EMPTY_SENTENCE = 1
    GAP = 2  # An empty sentence, or spacing.
    SPACING = 3


class AmbiguousGaps(Exception):
    """Both files have gaps, and the pairs depend on whether those are sentences."""


def places_of_texts(texts: Iterable[str]) -> bytes:
    """Tell of each running text whether it is an empty sentence."""
    return bytes(not text or text.isspace() for text in texts)  # True is `EMPTY_SENTENCE`.


def count_sentences(places: bytes) -> int:
    """Count the places that are certainly sentences."""
    return places.count(Place.SENTENCE) + places.count(Place.EMPTY_SENTENCE)


def pair_places(source: bytes, target: bytes) -> tuple[Chosen, Chosen] | None:
    """Choose equally many places of each file as its sentences, or None if no reading fits.

    Empty sentences at the end of the longer file are left out.
    """
    sides = np.frombuffer(source, np.uint8), np.frombuffer(target, np.uint8)
    fits = []
    for readings in product(*map(_readings, sides)):
        size = min(map(len, readings))
        is_empty = [side[at] != Place.SENTENCE for side, at in zip(sides, readings, strict=True)]
        if not all(empty[size:].all() for empty in is_empty):
            continue
        left, right = (empty[:size] for empty in is_empty)
        last = readings[0][size - 1 : size], readings[1][size - 1 : size]
        ends_in_gap = any(Place.GAP in side[at] for side, at in zip(sides, last, strict=True))
        if ends_in_gap and left[-1] != right[-1]:
            continue  # A stray blank line at the end must not hide that a sentence is missing.
        cost = int((left != right).sum()) - int((left & right).sum())
        fits.append((cost, [reading[:size] for reading in readings], ~(left | right)))
    if not fits:
        return None
    cost, best, _ = min(fits, key=lambda fit: fit[0])
    pairings = {b"".join(side[full].tobytes() for side in chosen) for _, chosen, full in fits}
    if cost >= 0 and len(pairings) > 1 and all(Place.GAP in side for side in sides):
        raise AmbiguousGaps
    masks = [np.bincount(at, minlength=len(side)) > 0 for side, at in zip(sides, best, strict=True)]
    return masks[0], masks[1]


def _readings(places: NDArray[np.uint8]) -> Iterator[NDArray[np.intp]]:
    yield np.flatnonzero(places < Place.GAP)
    if Place.GAP in places:
        yield np.flatnonzero(places <= Place.GAP)

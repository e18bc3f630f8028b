"""Word classes by the exchange algorithm (Kneser and Ney 1993), as `mkcls` makes them.

Each word in turn moves to the class that gives a bigram model of classes the greatest likelihood.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.text.vocabulary import bounds_of, join_keys, split_keys

Floats = NDArray[np.float32]
_PASSES = 5


class _Neighbours(NamedTuple):
    """On one side, word w has the neighbours `words[bounds[w]:bounds[w + 1]]`."""

    bounds: NDArray[np.int64]
    words: NDArray[np.int32]
    counts: Floats
    class_pairs: Floats
    """How often each class of neighbour (row) stands on this side of each class (column)."""
    by_class: Floats
    """A buffer for one word's counts, by the class of the neighbour."""

    @classmethod
    def of(
        cls, words: NDArray[np.int32], neighbours: NDArray[np.int32], classes: NDArray[np.int32]
    ) -> "_Neighbours":
        keys, counts = np.unique(join_keys(words, neighbours), return_counts=True)
        (words, neighbours), size = split_keys(keys), int(classes.max()) + 1
        pairs = np.bincount(classes[neighbours] * size + classes[words], counts, size * size)
        return cls(
            bounds_of(np.bincount(words, minlength=len(classes))),
            neighbours,
            counts.astype(np.float32),
            pairs.astype(np.float32).reshape(size, size),
            np.zeros(size, np.float32),
        )


def cluster(text: NDArray[np.int32], words: int, size: int) -> NDArray[np.int32]:
    """One of `size` classes for each of the words of a running text of under 2**24 tokens."""
    counts = np.bincount(text, minlength=words).astype(np.float32)
    order = np.argsort(-counts, kind="stable").astype(np.int32)
    classes = np.empty(words, np.int32)
    classes[order] = np.arange(words) % size
    following = np.roll(text, -1)
    sides = _Neighbours.of(text, following, classes), _Neighbours.of(following, text, classes)
    sizes = np.bincount(classes, counts).astype(np.float32)
    for _ in range(_PASSES):
        _exchange(order, counts, *sides, classes, sizes, np.empty_like(sizes))
    return classes


@lean_kernel
def _log2(number: np.float32) -> np.float32:
    """Within 0.0002. Unlike the library's, it lets a loop be vectorised."""
    bits = np.float32(number).view(np.int32)
    x = np.int32(bits & 0x7FFFFF | 0x3F800000).view(np.float32) - np.float32(1)
    tail = np.float32(-0.678081) + x * (np.float32(0.323630) + x * np.float32(-0.084285))
    return np.float32(np.int32((bits >> 23) - 127)) + x * (np.float32(1.438638) + x * tail)


@lean_kernel
def _add_gains(totals: Floats, added: np.float32, factor: np.float32, gains: Floats) -> None:
    """How much `n log n` grows for each total, less a constant, if `added` joins it."""
    shift = added * np.float32(1 / np.e)
    for own in range(len(gains)):
        gains[own] += factor * added * _log2(totals[own] + shift)


@lean_kernel
def _shift(side: _Neighbours, other: _Neighbours, own: int, sign: np.float32) -> None:
    """Add a word's counts on one side to a class, or take them away."""
    for neighbour in range(len(side.by_class)):
        if side.by_class[neighbour]:
            side.class_pairs[neighbour, own] += sign * side.by_class[neighbour]
            other.class_pairs[own, neighbour] += sign * side.by_class[neighbour]


@lean_kernel
def _count_by_class(side: _Neighbours, word: int, classes: NDArray[np.int32]) -> None:
    """A word that follows itself is left out, so such bigrams stay with its first class."""
    side.by_class[:] = 0
    for at in range(side.bounds[word], side.bounds[word + 1]):
        side.by_class[classes[side.words[at]]] += side.counts[at] * (side.words[at] != word)


@kernel
def _exchange(
    order: NDArray[np.int32],
    counts: Floats,
    after: _Neighbours,
    before: _Neighbours,
    classes: NDArray[np.int32],
    sizes: Floats,
    gains: Floats,
) -> None:
    one = np.float32(1)
    for word in order:
        if not counts[word]:
            break
        gains[:] = 0
        sizes[classes[word]] -= counts[word]
        _add_gains(sizes, counts[word], np.float32(-2), gains)
        for side, other in (after, before), (before, after):
            _count_by_class(side, word, classes)
            _shift(side, other, classes[word], -one)
        for side in after, before:
            for neighbour in range(len(sizes)):
                if side.by_class[neighbour]:
                    _add_gains(side.class_pairs[neighbour], side.by_class[neighbour], one, gains)
        for own in range(len(gains)):
            if gains[own] > gains[classes[word]]:
                classes[word] = own
        sizes[classes[word]] += counts[word]
        for side, other in (after, before), (before, after):
            _shift(side, other, classes[word], one)

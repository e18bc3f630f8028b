"""A network that says whether two source words change places (Tromble and Eisner 2009).

Its hidden layer reads the words around the first. Each of the next few words is a candidate, which
is described by its own traits, those of its neighbours, and its distance.
"""

import numpy as np
from numpy.typing import NDArray

from smt.translation.context import network
from smt.translation.context.network import IGNORED, Examples, Floats, Rows
from smt.translation.context.traits import CLASS, SUFFIX, WORD
from smt.translation.context.windows import MARGIN, Windows

REACH = 6
"""Words that lie further apart are not compared."""

_WINDOW = np.arange(-2, 4, dtype=np.int32)
_DISTANCES = np.arange(1, REACH + 1, dtype=np.int32)
# A candidate's rows, as offsets from it and the traits that are read there.
_OFFSETS = np.array([0, 0, 0, -1, -1, 1, 1], np.int32)
_TRAITS = np.array([WORD, CLASS, SUFFIX, WORD, CLASS, WORD, CLASS], np.int32)
# The very next word has blocks of its own.
_BLOCKS = (len(_WINDOW) + 1 + _OFFSETS + 3 * (_DISTANCES[:, None] > 1)).astype(np.int32)
_EPOCHS = 2


def rows_needed(source_size: int) -> int:
    return (int(_BLOCKS.max()) + 1) * source_size + REACH


def swap_odds(weights: Floats, source: Windows) -> Floats:
    """The log odds that the word d places after each token is translated before it, at d - 1."""
    return network.score(weights, *_rows(source, np.arange(len(source.places))))


def train(source: Windows, links: tuple[NDArray[np.int32], NDArray[np.int32]]) -> Floats:
    """`links` has the source token and the target token of each link."""
    places = source.places.take(links[0])
    counts = np.bincount(places, minlength=len(source.traits))
    with np.errstate(invalid="ignore"):
        positions = np.bincount(places, links[1], len(counts)) / counts
    linked = np.flatnonzero(counts.take(source.places))

    def examples(chosen: NDArray[np.intp]) -> Examples:
        tokens = linked.take(chosen)
        own = source.places.take(tokens)[:, None]
        gaps = positions.take(own + _DISTANCES) - positions.take(own)
        labels = np.where(np.isnan(gaps), IGNORED, gaps < 0).astype(np.int8)
        return Examples(*_rows(source, tokens), labels)

    random = np.random.default_rng(0)
    return network.train(examples, len(linked), rows_needed(source.size), _EPOCHS, random)


def _rows(source: Windows, tokens: NDArray[np.intp]) -> tuple[Rows, Rows]:
    following = source.around(tokens, np.arange(MARGIN, dtype=np.int32))
    outputs = np.empty((len(tokens), REACH, len(_TRAITS) + 1), np.int32)
    outputs[..., :-1] = following[:, _DISTANCES[:, None] + _OFFSETS, _TRAITS]
    outputs[..., :-1] += source.size * _BLOCKS
    outputs[..., -1] = rows_needed(source.size) - _DISTANCES
    return source.rows(tokens, _WINDOW), outputs

"""What the other links of a sentence pair say about a candidate."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.hybrid.network import LOG_ODDS_SCALE, Floats, Index
from aligner.hybrid.traits import HEADS
from bitext.kernels.compiling import kernel, lean_kernel
from bitext.text.vocabulary import join_keys

Ints = NDArray[np.int32]
Bounds = NDArray[np.int64]

# (source, target) steps to the cells whose probabilities are features. English function words
# stand before their heads, and Arabic reverses noun phrases, so the window is lopsided.
_NEIGHBOURS = np.array(
    [
        *[(i, j) for i in (-2, -1, 0, 1, 2) for j in (-2, -1, 0, 1, 2) if i or j],
        *[(3, 0), (3, 1), (3, -1), (-3, -1), (-3, 1)],
    ]
)
_MARGIN = 3
_SUMMARIES = 19
CONTEXT_COLUMNS = _SUMMARIES + len(_NEIGHBOURS)
FURTHER_CONTEXT_COLUMNS = 2 * HEADS + 1
_SURELY_LINKED = 0.6

# Columns of a word's summary.
_SUM, _BEST, _SECOND, _PARTNER, _BEFORE, _AFTER = range(6)


class WordCells(NamedTuple):
    """Sentence n has the cells `bounds[n]:bounds[n + 1]`. Words are numbered through the shard."""

    bounds: Bounds
    source: Ints
    target: Ints
    source_bounds: Bounds
    target_bounds: Bounds

    def keys(self) -> NDArray[np.int64]:
        return join_keys(self.source, self.target)


class Picture(NamedTuple):
    """The probabilities of one sentence pair's links, with a margin of zeros."""

    grid: Floats
    rows: Floats  # A summary of each source word.
    columns: Floats
    whole: Floats  # The share of the source that is linked, and of its links that keep the order.

    @classmethod
    def with_room(cls, sources: int, targets: int) -> "Picture":
        height, width = sources + 2 * _MARGIN, targets + 2 * _MARGIN
        shapes = height * width, (height, 6), (width, 6), 2
        return cls(*(np.empty(shape, np.float32) for shape in shapes))


@kernel
def draw(cells: WordCells, n: int, probability: Floats, picture: Picture) -> None:
    """Make `picture` that of sentence pair n."""
    grid, rows, columns, whole = picture
    down, across, width = _frame(cells, n)
    sources, targets = cells.source_bounds[n + 1] - cells.source_bounds[n], width - 2 * _MARGIN
    for at in range((sources + 2 * _MARGIN) * width):
        grid[at] = 0
    for summary, words in (rows, sources), (columns, targets):
        for word in range(words + 2 * _MARGIN):
            for column in range(6):
                summary[word, column] = 0
    for k in range(cells.bounds[n], cells.bounds[n + 1]):
        i, j = np.uint32(cells.source[k] + down), np.uint32(cells.target[k] + across)
        grid[np.uint64(i * width + j)] = probability[k]
        _note(rows, i, j, probability[k])
        _note(columns, j, i, probability[k])
    _expect_partners(rows, sources, targets)
    _expect_partners(columns, targets, sources)
    covered, linked, in_order = np.float32(0), 1, 0
    for word in range(_MARGIN, _MARGIN + sources):
        covered += rows[word, _BEST] / np.float32(sources)
        sure, step = rows[word, _BEST] > _SURELY_LINKED, rows[word, _PARTNER] - rows[word, _BEFORE]
        linked, in_order = linked + sure, in_order + (sure & (step >= 0) & (step <= 2))
    whole[0], whole[1] = covered, in_order / linked


@lean_kernel
def describe_context(
    cells: WordCells, n: int, k: int, picture: Picture, into: Floats, at: int
) -> None:
    """Write cell k's `CONTEXT_COLUMNS` features into a flat array."""
    down, across, width = _frame(cells, n)
    i, j = cells.source[k] + down, cells.target[k] + across
    row, own = into[at:], picture.grid[np.uint64(i * width + j)]
    odds = (own + np.float32(0.002)) / (np.float32(1.002) - own)
    row[0], row[1], row[2] = np.log(odds) / np.float32(LOG_ODDS_SCALE), own, picture.whole[0]
    _describe_word(picture.rows, i, j, own, row, 3)
    _describe_word(picture.columns, j, i, own, row, 11)
    for step in range(len(_NEIGHBOURS)):
        cell = (i + _NEIGHBOURS[step, 0]) * width + j + _NEIGHBOURS[step, 1]
        row[_SUMMARIES + step] = picture.grid[np.uint64(cell)]


@lean_kernel
def describe_further_context(
    cells: WordCells,
    n: int,
    k: int,
    picture: Picture,
    heads: tuple[NDArray[np.int8], NDArray[np.int8]],
    into: Floats,
    at: int,
) -> None:
    """Write how likely each word's heads are to be linked to the other word."""
    down, across, width = _frame(cells, n)
    i, j = np.uint32(cells.source[k]), np.uint32(cells.target[k])
    row, cell = into[at:], (i + down) * width + j + across
    for column in range(HEADS):
        along, aside = heads[0][i, column], heads[1][j, column]
        row[column] = picture.grid[np.uint64(cell + along * width)] * np.float32(along != 0)
        row[HEADS + column] = picture.grid[np.uint64(cell + aside)] * np.float32(aside != 0)
    row[2 * HEADS] = picture.whole[1]


@lean_kernel
def _frame(cells: WordCells, n: int) -> tuple[int, int, int]:
    """What turns the numbers of words into a picture's rows and columns, and its width."""
    width = cells.target_bounds[n + 1] - cells.target_bounds[n] + 2 * _MARGIN
    return _MARGIN - cells.source_bounds[n], _MARGIN - cells.target_bounds[n], width


@lean_kernel
def _note(summary: Floats, word: Index, partner: Index, probability: float) -> None:
    summary[word, _SUM] += probability
    summary[word, _SECOND] = max(summary[word, _SECOND], min(summary[word, _BEST], probability))
    if probability > summary[word, _BEST]:
        summary[word, _BEST], summary[word, _PARTNER] = probability, partner


@kernel
def _expect_partners(summary: Floats, words: int, others: int) -> None:
    """Where the surely linked words before and after each word have their partners."""
    before, after = np.float32(_MARGIN - 1), np.float32(_MARGIN + others)
    for step in range(words):
        word = _MARGIN + step
        summary[word, _BEFORE] = before
        before = summary[word, _PARTNER] if summary[word, _BEST] > _SURELY_LINKED else before
        word = _MARGIN + words - 1 - step
        summary[word, _AFTER] = after
        after = summary[word, _PARTNER] if summary[word, _BEST] > _SURELY_LINKED else after


@lean_kernel
def _squashed(distance: np.float32) -> np.float32:
    return distance / (abs(distance) + np.float32(3))


@lean_kernel
def _describe_word(
    summary: Floats, word: int, partner: int, own: float, row: Floats, at: int
) -> None:
    here, place = np.uint64(word), np.float32(partner)
    best = summary[here, _BEST]
    row[at] = min(summary[here, _SUM] - own, np.float32(3))
    row[at + 1] = summary[here, _SECOND] if own >= best else best
    row[at + 2] = summary[np.uint64(word - 1), _BEST]
    row[at + 3] = summary[np.uint64(word + 1), _BEST]
    row[at + 4] = _squashed(summary[here, _PARTNER] - place)
    row[at + 5] = _squashed(summary[here, _BEFORE] - place)
    row[at + 6] = _squashed(summary[here, _AFTER] - place)
    row[at + 7] = own / (best + np.float32(0.01))

"""From the likeness of words to evidence for links."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.evidence import Evidence
from aligner.corpus.shards import Cells, Corpus, Shard
from bitext.kernels.compiling import kernel
from bitext.text.vocabulary import lengths_of

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Bounds = NDArray[np.int64]

MOST_PARTNERS = 8
"""A word that is as like more words of its pair than this tells nothing."""
_RIVALRY = 3.0
_LEAST_STRENGTH = 0.05


class Meanings(Protocol):
    def evidence(self, shard: Shard) -> Evidence:
        """The cells of a shard whose two segments are alike in meaning."""


class WordMeanings(Protocol):
    def over(self, corpus: Corpus) -> Meanings:
        """Look up the words of a corpus."""


def forms_in(corpus: Corpus, shard: Shard) -> list[Ints]:
    """For each side, the form at each place of a shard."""
    sides = zip(corpus.texts, shard.spans, strict=True)
    return [text.segments.form_ids[text.rows[span.rows]] for text, span in sides]


def room_for_cells(shard: Shard) -> tuple[Ints, Floats]:
    """Arrays for a kernel to list cells in: their three coordinates, and their likeness."""
    size = int(lengths_of(shard.source.bounds) @ lengths_of(shard.target.bounds))
    return np.empty((size, 3), np.int32), np.empty(size, np.float32)


def against_rivals(shard: Shard, cells: Ints, likeness: Floats) -> Evidence:
    """Weaken each of the ordered `cells` by how much better its two words match other words."""
    bests = [np.zeros(len(span.rows), np.float32) for span in shard.spans]
    kept = _weaken(cells, likeness, shard.source.bounds, shard.target.bounds, bests[0], bests[1])
    return Evidence(Cells(*cells[:kept].T.copy()), likeness[:kept].copy())


@kernel
def _weaken(
    cells: Ints,
    likeness: Floats,
    source_bounds: Bounds,
    target_bounds: Bounds,
    source_best: Floats,
    target_best: Floats,
) -> int:
    """Move the cells that stay to the front, and return their number."""
    for n in range(len(cells)):
        i, j = source_bounds[cells[n, 0]] + cells[n, 1], target_bounds[cells[n, 0]] + cells[n, 2]
        source_best[i] = max(source_best[i], likeness[n])
        target_best[j] = max(target_best[j], likeness[n])
    kept = row_start = last = 0
    for n in range(len(cells)):
        i, j = source_bounds[cells[n, 0]] + cells[n, 1], target_bounds[cells[n, 0]] + cells[n, 2]
        if i != last:
            kept = row_start = kept if kept - row_start <= MOST_PARTNERS else row_start
            last = i
        behind = source_best[i] + target_best[j] - 2 * likeness[n]
        strength = min(likeness[n], 1.0) / (1 + _RIVALRY * behind) ** 2
        if strength >= _LEAST_STRENGTH:
            for axis in range(3):
                cells[kept, axis] = cells[n, axis]
            likeness[kept] = strength
            kept += 1
    return kept if kept - row_start <= MOST_PARTNERS else row_start

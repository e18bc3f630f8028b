"""EM. The model starts on a small, even sample of the corpus, and ends on all of it.

IBM 1 from nothing counts every pair of words that meet, which only a sample keeps small. Once the
common words are known, a pass counts few cells for each word, and so can take in far more text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.statistical.counts import UNIT, Counts, add_counts, from_units, to_units
from aligner.statistical.hmm import Tables
from aligner.statistical.model import Language, Model
from aligner.statistical.passes import Batch, count_links
from bitext.scratch import Storage
from bitext.shards import Workers
from bitext.vocabulary import expand_ranges, split_keys

_NEGLIGIBLE = 2e-3
"""A pair with a smaller count is dropped, but for the seed's passes of IBM 1."""
_TASKS = 24

# In cells. Like the schedules, they were chosen on the development sets.
_SMALL_SAMPLE, _SMALL_CORPUS, _LARGE_SAMPLE, _ALL = 8_000_000, 32_000_000, 128_000_000, 2**62


class Pass(NamedTuple):
    use_jumps: bool
    most_cells: int
    softened: bool = True  # See `count_links`.


_SEED = [
    Pass(False, _SMALL_SAMPLE, softened=False),
    *[Pass(False, _SMALL_SAMPLE)] * 2,
    Pass(True, _SMALL_SAMPLE, softened=False),
]
_WIDEN, _FINISH = Pass(False, _LARGE_SAMPLE), Pass(True, _ALL, softened=False)


@dataclass(frozen=True)
class Task:
    """The pairs `first` to `end` of a batch, which follows `before` pairs of the corpus."""

    batch: Callable[[], Batch]
    first: int
    end: int
    before: int

    def chosen(self, stride: int) -> NDArray[np.int64]:
        """Those whose number in the whole corpus is a multiple of `stride`."""
        return np.arange(self.first + -(self.before + self.first) % stride, self.end, stride)


def cut_tasks(batches: Sequence[tuple[Callable[[], Batch], int]]) -> list[Task]:
    """From each batch and its size. How they are cut changes no result."""
    tasks, before = [], 0
    for batch, size in batches:
        step = max(-(-size * len(batches) // _TASKS), 1_000)
        tasks += [Task(batch, at, min(at + step, size), before) for at in range(0, size, step)]
        before += size
    return tasks


def train(
    known: Model,
    start: Model,
    tasks: Sequence[Task],
    cells: int,
    storage: Storage,
    workers: Workers,
) -> Model:
    """The counts of `known` are added in every pass. `start` is `known` with the corpus's words."""
    jumps = to_units(np.stack([language.jumps for language in known.languages]))
    given = Counts(known.pairs, to_units(known.counts), jumps)
    schedule = _schedule(cells, from_nothing=not len(known.pairs))
    model, frames = None, {1: start}
    for number, this in enumerate(schedule, 1):
        step = f"pass {number} of {len(schedule)}, {'HMM' if this.use_jumps else 'IBM 1'}"
        stride = -(-cells // this.most_cells)
        sample = [task for task in tasks if len(task.chosen(stride))]
        if stride not in frames:
            frames[stride] = _with_frequencies_of(known, start, sample, stride, workers)
        expect = partial(_expect, step, model or frames[stride], sample, stride, this, workers)
        counts = add_counts(given, storage.once(step, expect))
        del expect, model  # The last model's tables make room for the next.
        jumps = counts.jumps if this.use_jumps else jumps  # IBM 1 counts none.
        least = _NEGLIGIBLE * (this.use_jumps or this not in _SEED)
        model = _maximise(frames[stride], counts._replace(jumps=jumps), least)
        del counts
    assert model is not None
    return model


def _schedule(cells: int, from_nothing: bool) -> list[Pass]:
    if not from_nothing:
        return [_WIDEN] + [_FINISH] * (2 if cells > _WIDEN.most_cells else 1)
    repeats = 3 if cells < _SMALL_CORPUS else 2  # Little text gains most, and costs least.
    return _SEED + [_WIDEN] * repeats + [_FINISH] * repeats


def _expect(
    step: str, model: Model, tasks: Sequence[Task], stride: int, this: Pass, workers: Workers
) -> Counts:
    count = partial(_count_task, tables=model.tables, stride=stride, this=this)
    return workers.total(step, count, tasks, add_counts)


def _count_task(task: Task, tables: Tables, stride: int, this: Pass) -> Counts:
    return count_links(task.batch(), task.chosen(stride), tables, this.use_jumps, this.softened)


def _maximise(frame: Model, counts: Counts, least: float) -> Model:
    """`frame` gives the words and their frequencies."""
    kept = counts.links > least * UNIT
    pairs, links = counts.pairs[kept], counts.links[kept]

    def estimated(
        language: Language, words: NDArray[np.int32], jumps: NDArray[np.int64]
    ) -> Language:
        linked = np.bincount(words, links, len(language.words))
        return replace(language, linked=from_units(linked), jumps=from_units(jumps))

    source, target = map(estimated, frame.languages, split_keys(pairs), counts.jumps)
    return Model(source, target, pairs, from_units(links))


def _with_frequencies_of(
    known: Model, start: Model, tasks: Sequence[Task], stride: int, workers: Workers
) -> Model:
    """As `start`, for a sample. A word that it lacks counts once, as an unknown one does."""
    found = zip(*workers.spread("sampling", partial(_words_of, stride=stride), tasks), strict=True)

    def sampled(
        before: Language, language: Language, words: Sequence[NDArray[np.int32]]
    ) -> Language:
        frequency = np.bincount(np.concatenate(words), minlength=len(language.words)).astype("f4")
        frequency[: len(before.words)] += before.frequency
        return replace(language, frequency=frequency.clip(1))

    source, target = map(sampled, known.languages, start.languages, found)
    return replace(start, source=source, target=target)


def _words_of(task: Task, stride: int) -> list[NDArray[np.int32]]:
    batch, chosen = task.batch(), task.chosen(stride)
    sides = zip((batch.source, batch.target), batch.lengths(chosen), strict=True)
    return [side.words[expand_ranges(side.bounds[chosen], lengths)] for side, lengths in sides]

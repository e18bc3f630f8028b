"""EM. The model starts on a small, even sample of the corpus, and ends on all of it.

IBM 1 from nothing counts every pair of words that meet, which only a sample keeps small. Once the
common words are known, a pass counts few cells for each word, and so can take in far more text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.statistical.counts import Counts, KeptCounts, add_counts, from_units, prune, to_units
from aligner.statistical.hmm import Tables
from aligner.statistical.model import AlignmentModel, WordCounts
from aligner.statistical.passes import PairBatch, count_links
from bitext.kernels.grouping import count_ids
from bitext.runtime.scratch import Storage
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import expand_ranges

_NEGLIGIBLE = 2e-3
_TASKS_PER_THREAD, _LEAST_CELLS_IN_A_TASK = 16, 400_000
_GOLDEN = 1_327_217_885  # The golden ratio's fraction, times 2**31.

# In cells. Like the schedules, they were chosen on the development sets.
_SEED_CELLS, _SMALL_CORPUS, WIDE_CELLS, _ALL = 8_000_000, 32_000_000, 128_000_000, 2**62

SizedBatch = tuple[Callable[[], PairBatch], int]
"""What gives a batch back from storage, and its number of pairs."""


class Pass(NamedTuple):
    use_jumps: bool
    most_cells: int
    softened: bool  # See `count_links`.
    least: float  # A pair with a smaller count is dropped afterwards.


def _schedule(cells: int, from_nothing: bool) -> list[Pass]:
    widen, finish = (
        Pass(False, WIDE_CELLS, True, _NEGLIGIBLE),
        Pass(True, _ALL, False, _NEGLIGIBLE),
    )
    if cells < _SMALL_CORPUS:  # Little text gains most from more work, and costs least.
        if not from_nothing:
            # The known jumps would settle a new word's link before its counts could speak.
            return [*[widen] * 3, finish, finish]
        return [*_seed(2 * _SEED_CELLS), *[widen] * 3, *[finish] * 3]
    # With a pass fewer, news loses a quarter of a point of AER, or some names.
    if not from_nothing:
        return [widen, finish, finish]
    return [*_seed(_SEED_CELLS), widen, widen, finish, finish]


def _seed(cells: int) -> list[Pass]:
    return [
        Pass(False, cells, False, 0),
        *[Pass(False, cells, True, 0)] * 2,
        Pass(True, cells, False, _NEGLIGIBLE),
    ]


@dataclass(frozen=True)
class Task:
    """The pairs `first` to `end` of a batch, which follows `before` pairs of the corpus."""

    batch: Callable[[], PairBatch]
    first: int
    end: int
    before: int

    def quarters(self) -> list["Task"]:
        edges = np.linspace(self.first, self.end, 5, dtype=int).tolist()
        return [
            replace(self, first=first, end=end) for first, end in pairwise(edges) if first < end
        ]

    def chosen(self, share: float) -> NDArray[np.int64]:
        """Sample this share of the pairs. Steps of the golden ratio are even but never periodic."""
        own = np.arange(self.first, self.end)
        if share == 1:
            return own
        return own[(self.before + own) * _GOLDEN % 2**31 < share * 2**31]


def _cut_tasks(batches: Sequence[SizedBatch], cells: float, threads: int) -> list[Task]:
    """Cut a pass that has so many `cells` into tasks. The cuts change no result."""
    wanted = max(min(_TASKS_PER_THREAD * threads, int(cells) // _LEAST_CELLS_IN_A_TASK), 1)
    pairs = sum(size for _, size in batches)
    tasks, before = [], 0
    for batch, size in batches:
        step = -(-size // -(-size * wanted // pairs))
        tasks += [Task(batch, at, min(at + step, size), before) for at in range(0, size, step)]
        before += size
    if threads > 1 and len(tasks) > threads:  # Short last tasks let the threads end together.
        tasks[-threads:] = [piece for task in tasks[-threads:] for piece in task.quarters()]
    return tasks


def train(
    known: AlignmentModel,
    start: AlignmentModel,
    batches: Sequence[SizedBatch],
    cells: int,
    storage: Storage,
    workers: Workers,
) -> AlignmentModel:
    """The counts of `known` are added in every pass. `start` is `known` with the corpus's words."""
    jumps = to_units(np.stack([language.jumps for language in known.sides]))
    given = Counts(known.pairs, to_units(known.counts), jumps)
    schedule = _schedule(cells, from_nothing=not len(known.pairs))
    model, frames = None, {1.0: start}
    for number, this in enumerate(schedule, 1):
        step = f"pass {number} of {len(schedule)}, {'HMM' if this.use_jumps else 'IBM 1'}"
        share = min(this.most_cells / cells, 1)
        tasks = _cut_tasks(batches, cells * share, workers.capacity)
        sample = [task for task in tasks if share == 1 or len(task.chosen(share))]
        if share not in frames:
            frames[share] = _with_frequencies_of(known, start, sample, share, workers)
        expect = partial(_expect, step, model or frames[share], given, sample, share, this, workers)
        counts = storage.once(step, expect)
        del expect, model  # The last model's tables make room for the next.
        jumps = counts.jumps if this.use_jumps else jumps  # IBM 1 counts none.
        model = _maximise(frames[share], counts._replace(jumps=jumps))
        del counts
    assert model is not None
    return model


def _expect(
    step: str,
    model: AlignmentModel,
    given: Counts,
    tasks: Sequence[Task],
    share: float,
    this: Pass,
    workers: Workers,
) -> KeptCounts:
    count = partial(_count_task, tables=model.make_tables(workers.threads), share=share, this=this)
    add = partial(add_counts, threads=1 if workers.cluster else workers.capacity)
    counts = workers.total(step, count, tasks, add)
    del count  # Its tables make room.
    counts = add(given, counts)
    return prune(counts, this.least, (len(model.source.words), len(model.target.words)))


def _count_task(task: Task, tables: Tables, share: float, this: Pass) -> Counts:
    return count_links(task.batch(), task.chosen(share), tables, this.use_jumps, this.softened)


def _maximise(frame: AlignmentModel, counts: KeptCounts) -> AlignmentModel:
    """`frame` gives the words and their frequencies."""
    source, target = (
        replace(language, linked=from_units(of_words), jumps=from_units(jumps))
        for language, of_words, jumps in zip(frame.sides, counts.linked, counts.jumps, strict=True)
    )
    return AlignmentModel(source, target, counts.pairs, counts.links)


def _with_frequencies_of(
    known: AlignmentModel,
    start: AlignmentModel,
    tasks: Sequence[Task],
    share: float,
    workers: Workers,
) -> AlignmentModel:
    """`start` with a sample's word frequencies. A word that the sample lacks counts once."""
    found = zip(*workers.spread("sampling", partial(_words_of, share=share), tasks), strict=True)

    def sampled(
        before: WordCounts, language: WordCounts, words: Sequence[NDArray[np.int32]]
    ) -> WordCounts:
        frequency = count_ids(words, len(language.words)).astype("f4")
        frequency[: len(before.words)] += before.frequency
        return replace(language, frequency=frequency.clip(1))

    source, target = map(sampled, known.sides, start.sides, found)
    return replace(start, source=source, target=target)


def _words_of(task: Task, share: float) -> list[NDArray[np.int32]]:
    batch, chosen = task.batch(), task.chosen(share)
    sides = zip((batch.source, batch.target), batch.lengths(chosen), strict=True)
    return [side.words[expand_ranges(side.bounds[chosen], lengths)] for side, lengths in sides]

"""The memory and disk that aligning needs. The figures are measured peaks, with some to spare."""

from dataclasses import replace
from typing import NamedTuple

from aligner.pipeline.corpus_stats import CorpusStats
from aligner.pipeline.inputs import Part, workers_for
from aligner.statistical.model import AlignmentModel
from aligner.statistical.training import WIDE_CELLS
from bitext.runtime.memory_budget import MIB
from bitext.runtime.workers import Workers

LARGEST_PART = 20_000_000
"""In characters. What is worked out for each distinct word is worked out again in each part."""

_SMALLEST_PART = 2_000_000
_PARTS_IN_BUDGET = 4
_PARTS_PER_THREAD = 4  # With fewer, the last parts would leave threads idle.

_PROGRAM = 280 * MIB  # The libraries and the shipped models.
_SHARD = 40 * MIB  # What one thread works on, in EM or in linking.
_BYTES_PER_CHARACTER = 18  # Of a part, while it is prepared or linked.
_BYTES_PER_TYPE = 600  # The same, where a part has far more distinct words than prose has.
_WIDEST_PASS = 130 * MIB  # IBM 1's counts, which stop growing with its sample.
_BYTES_PER_CELL = 10
_BYTES_PER_RARE_CELL = 65  # A cell of a word that is seen once is never added to another.
_BYTES_PER_WORD = 300
_BYTES_PER_PAIR = 120
_BYTES_PER_KEPT_PAIR = 60

# Before a text is read, it is taken to be like news, and its model to grow as a power of its size.
_CELLS_PER_BYTE = 4
_USUAL_TEXT, _USUAL_MODEL, _MODEL_GROWTH = 20_000_000, 60 * MIB, 0.75

_DISK_PER_BYTE = 6
_DISK_PER_ANALYSED_BYTE = 12


class ModelSize(NamedTuple):
    """The bytes of a word model, and those of the counts that EM holds beside it."""

    model: int = 0
    counts: int = 0

    @classmethod
    def expected(cls, input_bytes: int) -> "ModelSize":
        model = int(_USUAL_MODEL * (input_bytes / _USUAL_TEXT) ** _MODEL_GROWTH)
        return cls(model, min(input_bytes * _CELLS_PER_BYTE * _BYTES_PER_CELL, _WIDEST_PASS))

    @classmethod
    def of_model(cls, model: AlignmentModel) -> "ModelSize":
        words = sum(len(side.words) for side in model.sides)
        return cls(words * _BYTES_PER_WORD + len(model.pairs) * _BYTES_PER_KEPT_PAIR)

    @classmethod
    def of(cls, stats: CorpusStats) -> "ModelSize":
        """A word's partners grow about as the square root of its frequency."""
        words = sum(len(side.words) for side in stats.words)
        pairs = int(sum((side.counts**0.5).sum() for side in stats.words))
        model = words * _BYTES_PER_WORD + pairs * _BYTES_PER_PAIR
        tokens = sum(int(side.counts.sum()) for side in stats.words)
        rare_cells = min(stats.cells, WIDE_CELLS) * words // max(tokens, 1)
        usual = min(stats.cells * _BYTES_PER_CELL, _WIDEST_PASS)
        return cls(model, max(usual, rare_cells * _BYTES_PER_RARE_CELL))


_NO_MODEL = ModelSize()


def part_size(workers: Workers) -> int:
    spare = (workers.budget - _PROGRAM - _WIDEST_PASS) // (_PARTS_IN_BUDGET * _BYTES_PER_CHARACTER)
    return min(max(spare, _SMALLEST_PART), LARGEST_PART)


def weight_of(part: Part, workers: Workers) -> int:
    """The characters of prose that need as much memory as this part.

    Counting its distinct words takes time, so that is done only where a budget was given.
    """
    if workers.memory is None:
        return part.characters
    types = sum(len(text.type_array) for text in part.tokenized(workers.alone()).texts)
    return max(part.characters, types * _BYTES_PER_TYPE // _BYTES_PER_CHARACTER)


def fitting(workers: Workers, characters: int, size: ModelSize = _NO_MODEL) -> Workers:
    """As many threads as can each hold a part of this size beside the model, or a refusal.

    Several threads leave room for one more part, whose result is being written meanwhile.
    """
    shared, part = _PROGRAM + size.model, characters * _BYTES_PER_CHARACTER + _SHARD
    return workers.within_memory(shared + part * (shared + 2 * part <= workers.budget), part)


def fitting_shards(workers: Workers, characters: int, size: ModelSize) -> Workers:
    """As many threads as can run EM or link shards beside so many characters, or a refusal."""
    return workers.within_memory(_PROGRAM + sum(size) + characters * _BYTES_PER_CHARACTER, _SHARD)


class Sharing(NamedTuple):
    """The workers that share out a corpus's parts, those within a part, and those of EM."""

    outer: Workers
    inner: Workers
    learning: Workers

    @classmethod
    def of_lone_part(cls, workers: Workers, part: Part, size: ModelSize) -> "Sharing":
        """The part stays in memory, and the threads share its shards."""
        inner = workers_for(part, workers)
        if workers.memory is not None or part.characters > LARGEST_PART:
            threads = fitting_shards(workers, weight_of(part, workers), size).capacity
            inner = replace(workers, threads=min(threads, inner.capacity))
        return cls(workers.alone(), inner, inner)

    @classmethod
    def of_parts(
        cls, workers: Workers, characters: int, input_bytes: int, size: ModelSize
    ) -> "Sharing":
        """Where there are too few parts to keep the threads busy, each has some of its own."""
        learning, outer = fitting_shards(workers, 0, size), fitting(workers, characters, size)
        if workers.cluster is not None or not input_bytes:
            return cls(outer, workers.alone(), learning)
        parts, threads = -(-input_bytes // characters), workers.capacity
        at_once = min(parts, outer.capacity)
        spare = (
            workers.budget - _PROGRAM - size.model
        ) // at_once - characters * _BYTES_PER_CHARACTER
        wanted = max(_PARTS_PER_THREAD * threads // parts, threads // at_once)
        return cls(outer, Workers(max(min(wanted, threads, spare // _SHARD), 1)), learning)


def require_disk(workers: Workers, input_bytes: int, analysed: bool) -> None:
    workers.require_disk(input_bytes * (_DISK_PER_ANALYSED_BYTE if analysed else _DISK_PER_BYTE))

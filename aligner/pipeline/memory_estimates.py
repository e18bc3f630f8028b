"""The memory and disk that aligning needs, from measurements; docs/scaling.md has them."""

from aligner.pipeline.corpus_stats import CorpusStats
from bitext.runtime.memory_budget import MIB
from bitext.runtime.workers import Workers

LARGEST_PART = 20_000_000
"""In characters. What is worked out for each distinct word is worked out again in each part."""

_SMALLEST_PART = 2_000_000
_PROGRAM = 320 * MIB  # The libraries and the shipped models.
_WIDEST_PASS = 200 * MIB  # IBM 1's counts, which stop growing with its sample.
_BYTES_PER_CELL = 10
_BYTES_PER_CHARACTER = 18  # Of a part, while it is prepared or linked.
_PARTS_IN_BUDGET = 4
_DISK_PER_BYTE = 5
_DISK_PER_ANALYSED_BYTE = 11
_BYTES_PER_WORD = 350
_BYTES_PER_PAIR = 120


def part_size(workers: Workers) -> int:
    spare = (workers.budget - _PROGRAM - _WIDEST_PASS) // (_PARTS_IN_BUDGET * _BYTES_PER_CHARACTER)
    return min(max(spare, _SMALLEST_PART), LARGEST_PART)


def fitting(workers: Workers, characters: int, stats: CorpusStats | None = None) -> Workers:
    """As many threads as can each hold a part of this size beside the model, or a refusal."""
    model = 0 if stats is None else _model_bytes(stats)
    return workers.within_memory(_PROGRAM + model, characters * _BYTES_PER_CHARACTER)


def require_disk(workers: Workers, input_bytes: int, analysed: bool) -> None:
    workers.require_disk(input_bytes * (_DISK_PER_ANALYSED_BYTE if analysed else _DISK_PER_BYTE))


def _model_bytes(stats: CorpusStats) -> int:
    """A word's partners grow about as the square root of its frequency."""
    pairs = sum((side.counts**0.5).sum() for side in stats.words)
    model = (
        sum(len(side.words) for side in stats.words) * _BYTES_PER_WORD
        + int(pairs) * _BYTES_PER_PAIR
    )
    return model + min(stats.cells * _BYTES_PER_CELL, _WIDEST_PASS)

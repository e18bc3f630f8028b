"""Regrouping the counts of a corpus's parts, so that each source term's are together.

Terms grow almost as fast as the corpus, so several parts wait on disk and come back in buckets.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from aligner.mining.counting import Frequencies, TermCounts
from aligner.mining.selection import TermPairs, select_pairs
from bitext.kernels.grouping import group_rows
from bitext.kernels.hashing import number_keys
from bitext.runtime.scratch import SpillFolder, Storage
from bitext.runtime.spooling.exchange import bucket_of
from bitext.runtime.workers import map_shards

_SLICES = 4_096  # A bucket is a range of these.
_WORDS_FOR_THREADS = 50_000

_NO_FREQUENCIES = Frequencies(*np.empty((2, 0), np.int64))

_Part = tuple[TermCounts, NDArray[np.int64]]  # With the bounds of each slice's occurrences.


def pairs_in_buckets(
    parts: Iterable[TermCounts], spill_folder: SpillFolder | None = None, threads: int = 1
) -> Iterator[TermPairs]:
    """Yield the pairs of a corpus in buckets. All those of one source term are in one.

    Args:
        parts: What `count_terms` gives for each part, in order. No bucket is much larger.
        spill_folder: Where the parts wait. Without it they stay in memory.
        threads: How many buckets are worked on at once. The pairs are the same for any number.
    """
    keep = spill_folder.keep if spill_folder else Storage.in_memory().keep
    kept: list[Callable[[], _Part]] = list(map(keep, map(_sliced, parts)))
    if not kept:
        return
    facts = [part()[0].facts for part in kept]
    whole = facts[0]._replace(source_words=sum(it.source_words for it in facts))
    if whole.source_words < _WORDS_FOR_THREADS:
        threads = 1
    buckets = min(len(kept) + -len(kept) % threads, _SLICES)
    ranges = list(pairwise(np.linspace(0, _SLICES, buckets + 1).astype(int).tolist()))
    frequencies = _summed(kept, ranges, spill_folder, threads)

    def select(edges: tuple[int, int]) -> TermPairs:
        counts = TermCounts.concatenated([_between(*part(), *edges) for part in kept])
        return select_pairs(counts._replace(facts=whole, frequencies=frequencies))

    yield from map_shards(select, ranges, threads)


def _sliced(counts: TermCounts) -> _Part:
    slices = bucket_of(counts.sources.table["key"], _SLICES)[counts.occurrences["source"]]
    order, bounds = group_rows(slices, _SLICES)
    return counts._replace(occurrences=counts.occurrences.take(order)), bounds


def _between(counts: TermCounts, bounds: NDArray[np.int64], start: int, stop: int) -> TermCounts:
    """Copy some slices of a part, with only the terms that they use."""
    rows, sides = counts.occurrences[bounds[start] : bounds[stop]].copy(), []
    for field, terms in (("source", counts.sources), ("target", counts.targets)):
        numbers, first = number_keys(rows[field])
        sides.append(terms.take(rows[field][first]))
        rows[field] = numbers
    return TermCounts(counts.facts, rows, sides[0], sides[1], _NO_FREQUENCIES)


def _summed(
    kept: Sequence[Callable[[], _Part]],
    ranges: list[tuple[int, int]],
    folder: SpillFolder | None,
    threads: int,
) -> Frequencies:
    """Add up the frequencies range by range. On disk, they are mapped and not read."""

    def sums(edges: tuple[int, int]) -> NDArray[np.int64]:
        lowest, highest = (n * 2**64 // _SLICES - 2**63 for n in edges)
        pieces = []
        for part in kept:
            keys, counts = part()[0].frequencies
            within = slice(keys.searchsorted(lowest), keys.searchsorted(highest - 1, "right"))
            pieces.append(Frequencies(keys[within].copy(), counts[within].copy()))
        return np.stack(Frequencies.added(pieces))

    if folder is None:
        return Frequencies(*np.concatenate(list(map_shards(sums, ranges, threads)), axis=1))
    summed = list(map_shards(lambda edges: folder.keep(sums(edges)), ranges, threads))
    files = [folder.write(piece()[column].tobytes() for piece in summed) for column in range(2)]
    if not files[0].stat().st_size:
        return _NO_FREQUENCIES
    return Frequencies(*(np.memmap(file, np.int64, "r") for file in files))

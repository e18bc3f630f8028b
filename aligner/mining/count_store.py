"""Regrouping the counts of a corpus's parts, so that each source term's are together.

Terms grow almost as fast as the corpus, so several parts wait on disk and come back in buckets.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from aligner.mining.counting import Frequencies, TermCounts
from bitext.kernels.hashing import number_keys
from bitext.runtime.scratch import SpillFolder
from bitext.runtime.spooling.exchange import bucket_of, group_rows

_SLICES = 4_096  # A bucket is a range of these.

_NO_FREQUENCIES = Frequencies(*np.empty((2, 0), np.int64))

_Part = tuple[TermCounts, NDArray[np.int64]]  # With the bounds of each slice's occurrences.


def in_buckets(
    parts: Iterable[TermCounts], spill_folder: SpillFolder | None = None
) -> Iterator[TermCounts]:
    """Yield the occurrences in buckets, each with the frequencies of the whole corpus.

    Args:
        parts: What `count_terms` gives for each part, in order. No bucket is much larger.
        spill_folder: Where several parts wait. Without it they stay in memory.
    """
    parts = iter(parts)
    first = list(islice(parts, 2))
    if len(first) < 2:
        yield from first
        return
    folder = spill_folder
    kept: list[Callable[[], _Part]] = []
    for counts in chain((first.pop(0) for _ in range(2)), parts):
        sliced = _sliced(counts)
        kept.append(folder.keep(sliced) if folder else lambda part=sliced: part)  # type: ignore[misc]
        del counts, sliced
    edges = np.linspace(0, _SLICES, min(len(kept), _SLICES) + 1).astype(int).tolist()
    ranges = list(zip(edges, edges[1:], strict=False))
    frequencies = _summed(kept, ranges, folder)
    for start, stop in ranges:
        yield TermCounts.concatenated(
            [_between(*part(), start, stop) for part in kept], frequencies
        )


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
    kept: Sequence[Callable[[], _Part]], ranges: list[tuple[int, int]], folder: SpillFolder | None
) -> Frequencies:
    """Add up the frequencies range by range. On disk, they are mapped and not read."""

    def sums(start: int, stop: int) -> NDArray[np.int64]:
        lowest, highest = (n * 2**64 // _SLICES - 2**63 for n in (start, stop))
        pieces = []
        for part in kept:
            keys, counts = part()[0].frequencies
            within = slice(keys.searchsorted(lowest), keys.searchsorted(highest - 1, "right"))
            pieces.append(Frequencies(keys[within].copy(), counts[within].copy()))
        return np.stack(Frequencies.added(pieces))

    if folder is None:
        return Frequencies(*np.concatenate([sums(*edges) for edges in ranges], axis=1))
    summed = [folder.keep(sums(*edges)) for edges in ranges]
    files = [folder.write(piece()[column].tobytes() for piece in summed) for column in range(2)]
    if not files[0].stat().st_size:
        return _NO_FREQUENCIES
    return Frequencies(*(np.memmap(file, np.int64, "r") for file in files))

"""Sorting on disk: every shard writes one file, and every bucket reads its slice of each."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.grouping import group_rows
from bitext.runtime.scratch import SpillFolder
from bitext.runtime.spooling.arrays import Array, Chunk, read_slices
from bitext.runtime.workers import Result, Shard, Workers
from bitext.text.vocabulary import bounds_of


class BucketedRows(NamedTuple):
    """Bucket b gets the rows `bounds[b]:bounds[b + 1]`."""

    chunk: Chunk
    bounds: NDArray[np.int64]

    @classmethod
    def of(
        cls, spill_folder: SpillFolder, rows: Array, buckets: NDArray[np.int32], count: int
    ) -> "BucketedRows":
        order, bounds = group_rows(buckets, count)
        return cls(Chunk.of(spill_folder, rows.take(order)), bounds)


class Exchange:
    """The bucketed rows of one or more shards, from which each bucket collects its own."""

    def __init__(self, shards: Iterable[BucketedRows]) -> None:
        self._chunks, bounds = zip(*shards, strict=True)
        self._bounds = np.stack(bounds, axis=1)

    @property
    def buckets(self) -> range:
        return range(len(self._bounds) - 1)

    def collect(self, bucket: int) -> tuple[Array, NDArray[np.int64]]:
        """A bucket's rows, and the bounds of those from each shard.

        With these bounds, one answer for each row can be sent back to the shards.
        """
        starts, stops = self._bounds[bucket : bucket + 2]
        slices = list(zip(self._chunks, starts.tolist(), stops.tolist(), strict=True))
        return read_slices(self._chunks[0].dtype, slices), bounds_of(stops - starts)

    def discard(self) -> None:
        for chunk in self._chunks:
            chunk.discard()


def spread_bulky(
    workers: Workers, step: str, function: Callable[[Shard], Result], shards: Iterable[Shard]
) -> Iterator[Result]:
    """As `Workers.spread`, for results too large to pass through a cluster's scheduler."""
    if workers.cluster is None:
        yield from workers.spread(step, function, shards)
        return
    spill_folder = workers.scratch.spill_folder
    for kept in workers.spread(step, lambda shard: spill_folder.keep(function(shard)), shards):
        yield kept()
        kept.discard()


def bucket_of(keys: NDArray[np.int64], count: int) -> NDArray[np.int32]:
    """Buckets of equal size for hashed keys. A higher key never gets a lower bucket."""
    return (((keys >> 32) + 2**31) * count >> 32).astype(np.int32)

"""Flat arrays in temporary files, of which any range can be read."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.runtime.journal import Journal
from bitext.runtime.scratch import SpillFolder

Array = NDArray[Any]


@dataclass(frozen=True)
class Chunk:
    """One file. It is read rather than mapped, so only what was asked for is ever resident."""

    path: Path
    dtype: np.dtype[Any]
    size: int

    @classmethod
    def of(cls, spill_folder: SpillFolder, array: Array) -> "Chunk":
        path = spill_folder.write([np.ascontiguousarray(array).view("u1").data])
        return cls(path, array.dtype, len(array))

    def read(self) -> Array:
        return read_slices(self.dtype, [(self, 0, self.size)])

    def discard(self) -> None:
        Journal(self.path.parent).discard(self.path)


def read_slices(dtype: np.dtype[Any], slices: list[tuple[Chunk, int, int]]) -> Array:
    """Each `chunk[start:stop]`, one after another."""
    rows = np.empty(sum(stop - start for _, start, stop in slices), dtype)
    unfilled, width = rows.view("u1").data, dtype.itemsize
    for chunk, start, stop in slices:
        if size := (stop - start) * width:
            with chunk.path.open("rb") as file:
                file.seek(start * width)
                if file.readinto(unfilled[:size]) < size:
                    raise UserError(f"{chunk.path} is cut short. Run the command again")
            unfilled = unfilled[size:]
    return rows


class Spool:
    """An array in chunks, at least one. Chunk n holds the rows `bounds[n]:bounds[n + 1]`."""

    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self.chunks = list(chunks)
        self.bounds = [0, *accumulate(chunk.size for chunk in self.chunks)]

    def __len__(self) -> int:
        return self.bounds[-1]

    def __iter__(self) -> Iterator[Array]:
        return map(Chunk.read, self.chunks)

    def read(self, start: int, stop: int) -> Array:
        slices, number = [], bisect_right(self.bounds, start) - 1
        while start < stop:
            first, end = self.bounds[number], min(self.bounds[number + 1], stop)
            slices.append((self.chunks[number], start - first, end - first))
            start, number = end, number + 1
        return read_slices(self.chunks[0].dtype, slices)

    def discard(self) -> None:
        for chunk in self.chunks:
            chunk.discard()

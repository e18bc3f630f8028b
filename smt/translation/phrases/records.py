"""Phrase pairs as runs of int32 that hold all that their rows will need, words included.

So a bucket is scored and printed without a look at the corpus. A record is a header, the source
words, the target words, and a bit for each cell of the pair's grid of links, target by target.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import lean_kernel
from bitext.kernels.hashing import SLOT, Keys, Slots, mix
from bitext.kernels.intrinsics import prefetch
from bitext.kernels.wrapping import wrapping_add
from bitext.text.vocabulary import lengths_of
from smt.translation.phrases.linked_text import LinkedSide
from smt.translation.phrases.table import Pairs

SOURCE_START, TARGET_START, COUNT, SHAPE, SOURCE_WEIGHT, TARGET_WEIGHT, HEADER = range(7)
"""The starts are positions in the corpus. `SHAPE` has a byte each for the source's length, the
target's and the orientations. The lexical weights are the bits of float32 numbers."""
LISTED_ROW = SOURCE_WEIGHT
"""A lexicon's pair has a count of 0, and here its row among the listed pairs."""

Values = NDArray[np.int32]
AHEAD = 8
_RECENT = 1 << 15
_LEAST_WEIGHT = float(np.finfo(np.float32).tiny)


class Records(NamedTuple):
    """Record r is `values[bounds[r]:bounds[r + 1]]`."""

    values: Values
    bounds: NDArray[np.int64]
    source_keys: Keys
    target_keys: Keys
    pair_keys: Keys
    pattern_keys: Keys
    """Of the pair and its links."""

    @classmethod
    def pack(
        cls,
        sides: tuple[LinkedSide, LinkedSide],
        weights: tuple[NDArray[np.float64], NDArray[np.float64]],
        starts: tuple[int, int],
        pairs: Pairs,
    ) -> "Records":
        """A pair that was seen a little earlier only adds to that record's count."""
        sources, targets = (
            pairs[f"{side}_length"].astype(np.int32) for side in ("source", "target")
        )
        most = HEADER * len(pairs) + (sources + targets + (sources * targets + 31 >> 5)).sum()
        records = cls._empty(np.empty(most, np.int32), len(pairs))
        return records._first(
            _pack(*sides, *weights, *starts, pairs, np.zeros(_RECENT, SLOT), records)
        )

    @classmethod
    def of(cls, values: Values) -> "Records":
        records = cls._empty(values, len(values) // (HEADER + 3))
        return records._first(_index(records))

    def column(self, field: int) -> Values:
        return self.values.take(self.bounds[:-1] + field)

    def in_order(self, order: NDArray[np.int32]) -> tuple[Values, NDArray[np.int64]]:
        """The values and the sizes of these records."""
        sizes = lengths_of(self.bounds).take(order)
        values = np.empty(sizes.sum(), np.int32)
        _gather(self, order, values)
        return values, sizes

    @classmethod
    def _empty(cls, values: Values, most: int) -> "Records":
        return cls(values, np.zeros(most + 1, np.int64), *np.empty((4, most), np.int64))

    def _first(self, count: int) -> "Records":
        return Records(self.values, self.bounds[: count + 1], *(keys[:count] for keys in self[2:]))


@lean_kernel
def lengths_at(values: Values, at: int) -> tuple[int, int]:
    """Of the source phrase and the target phrase of the record that starts `at`."""
    return values[at + SHAPE] & 255, values[at + SHAPE] >> 8 & 255


@lean_kernel
def fetch_record(values: Values, at: int) -> None:
    """Ask for the two cache lines of a record that will be read `AHEAD` rows from now."""
    prefetch(values, at)
    prefetch(values, at + 16)


@lean_kernel
def _key(key: int, values: Values, start: int, end: int) -> int:
    for at in range(start, end):
        key = mix(key, values[np.uint64(at)])
    return key


@lean_kernel
def _describe(records: Records, row: int) -> None:
    """Fill in the keys and the end of a record."""
    values, at = records.values, records.bounds[row]
    sources, targets = lengths_at(values, at)
    target, links = at + HEADER + sources, at + HEADER + sources + targets
    records.bounds[row + 1] = end = links + (sources * targets + 31 >> 5)
    records.source_keys[row] = source_key = _key(0, values, at + HEADER, target)
    records.target_keys[row] = target_key = _key(0, values, target, links)
    records.pair_keys[row] = pair_key = mix(mix(source_key, 0), target_key)
    records.pattern_keys[row] = _key(pair_key, values, links, end)


@lean_kernel
def _index(records: Records) -> int:
    row = 0
    while records.bounds[row] < len(records.values):
        _describe(records, row)
        row += 1
    return row


@lean_kernel
def _copy_phrase(
    side: LinkedSide, weights: NDArray[np.float64], start: int, length: int, values: Values, at: int
) -> int:
    """Returns the bits of the phrase's lexical weight."""
    weight = 1.0
    for offset in range(length):
        values[np.uint64(at + offset)] = side.words[np.uint64(start + offset)]
        weight *= weights[np.uint64(start + offset)]
    return np.float32(max(weight, _LEAST_WEIGHT)).view(np.int32)  # type: ignore[return-value]


@lean_kernel
def _copy_links(target: LinkedSide, pair: np.void, values: Values, at: int) -> None:
    for word in range(pair["source_length"] * pair["target_length"] + 31 >> 5):
        values[at + word] = 0
    for offset in range(pair["target_length"]):
        position, row = pair["target_start"] + offset, offset * pair["source_length"]
        for link in range(target.link_bounds[position], target.link_bounds[position + 1]):
            cell = row + target.partners[np.uint64(link)] - pair["source_start"]
            values[np.uint64(at + (cell >> 5))] |= 1 << (cell & 31)


@lean_kernel
def _pack(
    source: LinkedSide,
    target: LinkedSide,
    source_weights: NDArray[np.float64],
    target_weights: NDArray[np.float64],
    source_offset: int,
    target_offset: int,
    pairs: Pairs,
    recent: Slots,
    records: Records,
) -> int:
    values, row = records.values, 0
    for pair in pairs:
        at, sources, targets = records.bounds[row], pair["source_length"], pair["target_length"]
        values[at + SOURCE_START] = source_offset + pair["source_start"]
        values[at + TARGET_START] = target_offset + pair["target_start"]
        values[at + COUNT], values[at + SHAPE] = (
            0,
            sources | targets << 8 | pair["reordering"] << 16,
        )
        values[at + SOURCE_WEIGHT] = _copy_phrase(
            source, source_weights, pair["source_start"], sources, values, at + HEADER
        )
        values[at + TARGET_WEIGHT] = _copy_phrase(
            target, target_weights, pair["target_start"], targets, values, at + HEADER + sources
        )
        _copy_links(target, pair, values, at + HEADER + sources + targets)
        _describe(records, row)
        key = wrapping_add(records.pattern_keys[row], pair["reordering"])
        slot = recent[key & len(recent) - 1]
        if slot["key"] != key:
            slot["key"], slot["value"] = key, row
            row += 1
        values[records.bounds[slot["value"]] + COUNT] += 1
    return row


@lean_kernel
def _gather(records: Records, order: NDArray[np.int32], values: Values) -> None:
    size = 0
    for place, row in enumerate(order):
        fetch_record(records.values, records.bounds[order[min(place + AHEAD, len(order) - 1)]])
        for at in range(records.bounds[row], records.bounds[row + 1]):
            values[np.uint64(size)] = records.values[np.uint64(at)]
            size += 1

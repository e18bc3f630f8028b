"""Sorting a corpus's phrase pairs into buckets on disk.

Each pair goes as a record to the bucket of its source phrase, and as keys to that of its target
phrase. The target's bucket adds up its totals, and sends them to the source's.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.scratch import Shelf
from bitext.shards import Workers
from bitext.vocabulary import bounds_of
from smt.hashing import number_keys
from smt.lm.kneser_ney import count_counts
from smt.phrases.extraction import extract
from smt.phrases.lexical import LexicalTables, LinkCounts
from smt.phrases.linked_text import LinkedCorpus
from smt.phrases.records import COUNT, Records
from smt.phrases.smoothing import HIGHEST_COUNT, Totals
from smt.phrases.table import PAIR
from smt.spooling.arrays import Chunk
from smt.spooling.exchange import Exchange, Parcel, bucket_of, group_rows

TOTAL = np.dtype([("pair_key", np.int64), ("tokens", np.int32), ("types", np.int32)])

_SEEN = np.dtype([("target_key", "i8"), ("pair_key", "i8"), ("count", "i4"), ("bucket", "i4")])
_LINES_IN_GROUP = 64


class Survey(NamedTuple):
    """What a first pass over the corpus finds."""

    links: LinkCounts
    groups: NDArray[np.int64]
    """For every few lines, in any order, the first one and the number of phrase pairs in them."""

    def plus(self, other: "Survey") -> "Survey":
        return Survey(self.links.plus(other.links), np.vstack([self.groups, other.groups]))


def survey_lines(corpus: LinkedCorpus, longest: int, lines: range) -> Survey:
    # No classmethod: Dask would send one by value, and each worker would compile its kernels anew.
    sides, bounds = corpus.read(lines), np.zeros(len(lines) + 1, np.int64)
    extract(*sides, longest, np.zeros(0, PAIR), bounds)
    firsts = np.arange(0, len(lines), _LINES_IN_GROUP)
    counts = np.diff(bounds[firsts], append=bounds[-1])
    return Survey(LinkCounts.of(*sides), np.column_stack([lines.start + firsts, counts]))


class Shard(NamedTuple):
    lines: range
    pairs: int


@dataclass(frozen=True)
class Counted:
    records: Exchange
    totals: Exchange
    """A `TOTAL` for each pair whose target phrase has other source phrases too."""
    counts_of_counts: NDArray[np.int64]


def count_pairs(
    corpus: LinkedCorpus,
    lexical: LexicalTables,
    longest: int,
    shards: list[Shard],
    listed: Records,
    workers: Workers,
) -> Counted:
    """`listed` has the records of a lexicon, which join their buckets but are not counted."""
    shelf, once, buckets = workers.scratch.shelf, workers.scratch.once, len(shards)
    send = partial(_send, shelf, corpus, lexical, longest, buckets)
    sent = once("phrase pairs", lambda: list(workers.spread("extracting phrases", send, shards)))
    by_target = Exchange(parcel for _, parcel in sent)
    add_up = partial(_add_up_targets, shelf, by_target)
    added = once(
        "target phrases", lambda: list(workers.spread("counting phrases", add_up, range(buckets)))
    )
    by_target.discard()
    records = Exchange([*(parcel for parcel, _ in sent), _by_source(shelf, listed, buckets)])
    totals, counts_of_counts = zip(*added, strict=True)
    return Counted(records, Exchange(totals), np.sum(counts_of_counts, axis=0))


def _send(
    shelf: Shelf,
    corpus: LinkedCorpus,
    lexical: LexicalTables,
    longest: int,
    buckets: int,
    shard: Shard,
) -> tuple[Parcel, Parcel]:
    sides, pairs = corpus.read(shard.lines), np.empty(shard.pairs, PAIR)
    extract(*sides, longest, pairs, np.zeros(len(shard.lines) + 1, np.int64))
    weights = lexical.token_weights(*sides)
    records = Records.pack(sides, weights, corpus.start_of(shard.lines.start), pairs)
    seen = np.empty(len(records.pair_keys), _SEEN)
    seen["target_key"], seen["pair_key"] = records.target_keys, records.pair_keys
    seen["count"], seen["bucket"] = records.column(COUNT), bucket_of(records.source_keys, buckets)
    by_target = Parcel.of(shelf, seen, bucket_of(records.target_keys, buckets), buckets)
    return _by_source(shelf, records, buckets), by_target


def _by_source(shelf: Shelf, records: Records, buckets: int) -> Parcel:
    order, bounds = group_rows(bucket_of(records.source_keys, buckets), buckets)
    values, sizes = records.in_order(order)
    return Parcel(Chunk.of(shelf, values), bounds_of(sizes)[bounds])


def _add_up_targets(
    shelf: Shelf, by_target: Exchange, bucket: int
) -> tuple[Parcel, NDArray[np.int64]]:
    seen, _ = by_target.collect(bucket)
    numbers, firsts = number_keys(seen["pair_key"])
    counts, pairs = np.bincount(numbers, seen["count"]).astype(np.int32), seen.take(firsts)
    targets = Totals.of(number_keys(pairs["target_key"])[0], counts)
    shared = np.flatnonzero(targets.types > 1)
    totals = np.empty(len(shared), TOTAL)
    totals["pair_key"] = pairs["pair_key"][shared]
    totals["tokens"], totals["types"] = targets.tokens[shared], targets.types[shared]
    parcel = Parcel.of(shelf, totals, pairs["bucket"][shared], len(by_target.buckets))
    return parcel, count_counts(counts, HIGHEST_COUNT)

"""Sorting a corpus's phrase pairs into buckets on disk.

Each pair goes as a record to the bucket of its source phrase, and as keys to that of its target
phrase. The target's bucket adds up its totals, and sends them to the source's.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.grouping import group_rows
from bitext.kernels.hashing import number_keys
from bitext.runtime.scratch import SpillFolder
from bitext.runtime.spooling.arrays import Chunk
from bitext.runtime.spooling.exchange import BucketedRows, Exchange, bucket_of
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import bounds_of
from smt.lm.kneser_ney import count_counts
from smt.translation.phrases.extraction import extract
from smt.translation.phrases.lexical import LexicalTables, LinkCounts
from smt.translation.phrases.linked_text import LinkedCorpus
from smt.translation.phrases.records import COUNT, Records
from smt.translation.phrases.smoothing import HIGHEST_COUNT, Totals
from smt.translation.phrases.table import PAIR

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


class ShardCounts(NamedTuple):
    lines: range
    pairs: int


@dataclass(frozen=True)
class PhraseCounts:
    records: Exchange
    totals: Exchange
    """A `TOTAL` for each pair whose target phrase has other source phrases too."""
    counts_of_counts: NDArray[np.int64]


def count_pairs(
    corpus: LinkedCorpus,
    lexical: LexicalTables,
    longest: int,
    shards: list[ShardCounts],
    listed: Records,
    workers: Workers,
) -> PhraseCounts:
    """`listed` has the records of a lexicon, which join their buckets but are not counted."""
    spill_folder, once, buckets = workers.scratch.spill_folder, workers.scratch.once, len(shards)
    send = partial(_send, spill_folder, corpus, lexical, longest, buckets)
    sent = once("phrase pairs", lambda: list(workers.spread("extracting phrases", send, shards)))
    by_target = Exchange(rows for _, rows in sent)
    add_up = partial(_add_up_targets, spill_folder, by_target)
    added = once(
        "target phrases", lambda: list(workers.spread("counting phrases", add_up, range(buckets)))
    )
    by_target.discard()
    records = Exchange([*(rows for rows, _ in sent), _by_source(spill_folder, listed, buckets)])
    totals, counts_of_counts = zip(*added, strict=True)
    return PhraseCounts(records, Exchange(totals), np.sum(counts_of_counts, axis=0))


def _send(
    spill_folder: SpillFolder,
    corpus: LinkedCorpus,
    lexical: LexicalTables,
    longest: int,
    buckets: int,
    shard: ShardCounts,
) -> tuple[BucketedRows, BucketedRows]:
    sides, pairs = corpus.read(shard.lines), np.empty(shard.pairs, PAIR)
    extract(*sides, longest, pairs, np.zeros(len(shard.lines) + 1, np.int64))
    weights = lexical.token_weights(*sides)
    records = Records.pack(sides, weights, corpus.start_of(shard.lines.start), pairs)
    seen = np.empty(len(records.pair_keys), _SEEN)
    seen["target_key"], seen["pair_key"] = records.target_keys, records.pair_keys
    seen["count"], seen["bucket"] = records.column(COUNT), bucket_of(records.source_keys, buckets)
    by_target = BucketedRows.of(
        spill_folder, seen, bucket_of(records.target_keys, buckets), buckets
    )
    return _by_source(spill_folder, records, buckets), by_target


def _by_source(spill_folder: SpillFolder, records: Records, buckets: int) -> BucketedRows:
    order, bounds = group_rows(bucket_of(records.source_keys, buckets), buckets)
    values, sizes = records.in_order(order)
    return BucketedRows(Chunk.of(spill_folder, values), bounds_of(sizes)[bounds])


def _add_up_targets(
    spill_folder: SpillFolder, by_target: Exchange, bucket: int
) -> tuple[BucketedRows, NDArray[np.int64]]:
    seen, _ = by_target.collect(bucket)
    numbers, firsts = number_keys(seen["pair_key"])
    counts, pairs = np.bincount(numbers, seen["count"]).astype(np.int32), seen.take(firsts)
    targets = Totals.of(number_keys(pairs["target_key"])[0], counts)
    shared = np.flatnonzero(targets.types > 1)
    totals = np.empty(len(shared), TOTAL)
    totals["pair_key"] = pairs["pair_key"][shared]
    totals["tokens"], totals["types"] = targets.tokens[shared], targets.types[shared]
    rows = BucketedRows.of(spill_folder, totals, pairs["bucket"][shared], len(by_target.buckets))
    return rows, count_counts(counts, HIGHEST_COUNT)

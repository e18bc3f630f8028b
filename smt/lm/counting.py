"""Finding, counting and numbering the n-grams of a text, one length at a time.

An n-gram is a word after an (n-1)-gram, its parent. Each shard of the text sends its n-grams to
buckets that hold ranges of parents. A bucket sorts and numbers them, and sends the numbers back,
from which the shards make the n-grams of the next length.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import lean_kernel
from bitext.runtime.scratch import SpillFolder
from bitext.runtime.spooling.arrays import Chunk, Spool
from bitext.runtime.spooling.exchange import BucketedRows, Exchange
from bitext.runtime.spooling.sharding import cut_evenly
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import bounds_of, lengths_of
from smt.lm.trie import END

NGRAM = np.dtype([("word", "i4"), ("parent", "i4"), ("suffix", "i4"), ("count", "i4")])
"""The parent and the suffix are numbered among the n-grams that are one word shorter."""

Ngrams = NDArray[np.void]
_NONE = -1
_SHORTEST_PRUNED = 4


@dataclass(frozen=True)
class NgramCounts:
    """The n-grams of one length, sorted by parent and word, with a chunk for each bucket."""

    ngrams: Spool
    parents: list[int]
    """Bucket b has the children of `parents[b]:parents[b + 1]`."""
    cuts: list[int]
    """The `parents` of the next length."""
    pruned: int = 0
    """How many n-grams were left out because they occur only once."""


class _Plan(NamedTuple):
    length: int
    has_longer: bool
    """Whether the shards need these n-grams' numbers, to count longer ones."""
    prunes: bool
    bucket_size: int


class _Numbering(NamedTuple):
    """How each shard learns the number of the n-gram that starts at each of its positions."""

    rows_sent: Spool
    answers: Exchange
    bucket_starts: NDArray[np.int64]

    def numbers(self, shard: int) -> NDArray[np.int32]:
        answers, bounds = self.answers.collect(shard)
        starts = self.bucket_starts[:-1].astype(np.int32).repeat(lengths_of(bounds))
        answers += starts * (answers != _NONE)
        return np.append(answers, np.int32(_NONE)).take(self.rows_sent.chunks[shard].read())

    def discard(self) -> None:
        self.rows_sent.discard()
        self.answers.discard()


def count_ngrams(
    text: Spool, counts: NDArray[np.int64], order: int, size: int, workers: Workers, prune: bool
) -> list[NgramCounts]:
    """Count the n-grams of each length.

    Each chunk of `text` holds whole sentences. `counts` gives the count of each word, and `size`
    is the size of a bucket. `prune` leaves out the longer n-grams that occur only once.
    """
    levels = [workers.scratch.once("1-grams", partial(_unigrams, counts, size, workers))]
    numbering = None
    for length in range(2, order + 1):
        plan = _Plan(length, length < order, prune and length >= _SHORTEST_PRUNED, size)
        count = partial(_count_level, text, levels[-1], numbering, plan, workers)
        level, latest = workers.scratch.once(f"{length}-grams", count)
        if numbering is not None:
            numbering.discard()
        numbering = latest
        if not len(level.ngrams):
            break
        levels.append(level)
    return levels


def _unigrams(counts: NDArray[np.int64], size: int, workers: Workers) -> NgramCounts:
    ngrams = np.zeros(len(counts), NGRAM)
    ngrams["word"], ngrams["count"] = np.arange(len(counts)), counts
    spool = Spool([Chunk.of(workers.scratch.spill_folder, ngrams)])
    return NgramCounts(spool, [0, 1], [0, *_cuts(ngrams, size)])


def _count_level(
    text: Spool, shorter: NgramCounts, numbering: _Numbering | None, plan: _Plan, workers: Workers
) -> tuple[NgramCounts, _Numbering | None]:
    spill_folder, step = workers.scratch.spill_folder, f"counting {plan.length}-grams"
    send = partial(_send, spill_folder, text, numbering, plan, shorter.cuts)
    parcels, rows_sent = zip(*workers.spread(step, send, range(len(text.chunks))), strict=True)
    sent = Exchange(parcels)
    merge = partial(_merge_bucket, spill_folder, sent, plan)
    chunks, replies, inner = zip(*workers.spread(step, merge, sent.buckets), strict=True)
    sent.discard()
    ngrams = Spool(chunks)
    cuts = [first + cut for first, own in zip(ngrams.bounds, inner, strict=False) for cut in own]
    pruned = _uncounted(text, ngrams, plan.length) if plan.prunes else 0
    counted = NgramCounts(ngrams, shorter.cuts, [0, *cuts], pruned)
    if not plan.has_longer:
        return counted, None
    return counted, _Numbering(Spool(rows_sent), Exchange(replies), np.array(ngrams.bounds))


def _uncounted(text: Spool, ngrams: Spool, length: int) -> int:
    """How many of the text's runs of this length are missing from the counts."""
    sentences = (np.diff(np.flatnonzero(words == END), prepend=-1) for words in text)
    runs = sum(int(np.maximum(sizes - length + 1, 0).sum()) for sizes in sentences)
    return runs - sum(int(chunk["count"].sum()) for chunk in ngrams)


def _send(
    spill_folder: SpillFolder,
    text: Spool,
    numbering: _Numbering | None,
    plan: _Plan,
    cuts: list[int],
    shard: int,
) -> tuple[BucketedRows, Chunk | None]:
    words = text.chunks[shard].read()
    shorter = words if numbering is None else numbering.numbers(shard)
    ngrams, starts = np.empty(len(words), NGRAM), np.empty(len(words), np.int32)
    found = _list_ngrams(words, shorter, plan.length, ngrams, starts)
    distinct, numbers = _merge(ngrams[:found])
    parcel = BucketedRows(
        Chunk.of(spill_folder, distinct), distinct["parent"].searchsorted(np.array(cuts, np.int32))
    )
    if not plan.has_longer:
        return parcel, None
    rows = np.full(len(words), _NONE, np.int32)
    rows[starts[:found]] = numbers
    return parcel, Chunk.of(spill_folder, rows)


def _merge_bucket(
    spill_folder: SpillFolder, sent: Exchange, plan: _Plan, bucket: int
) -> tuple[Chunk, BucketedRows | None, list[int]]:
    ngrams, senders = sent.collect(bucket)
    distinct, numbers = _merge(ngrams)
    if plan.prunes:
        is_kept = distinct["count"] > 1
        renumbered = np.where(is_kept, is_kept.cumsum(dtype=np.int32) - 1, _NONE)
        distinct, numbers = distinct[is_kept], renumbered.take(numbers)
    reply = BucketedRows(Chunk.of(spill_folder, numbers), senders) if plan.has_longer else None
    return Chunk.of(spill_folder, distinct), reply, _cuts(distinct, plan.bucket_size)


def _cuts(ngrams: Ngrams, size: int) -> list[int]:
    """A bucket is split again at each length, so that no common word keeps a huge one."""
    return [part.stop for part in cut_evenly(bounds_of(ngrams["count"]), size)]


def _merge(ngrams: Ngrams) -> tuple[Ngrams, NDArray[np.int32]]:
    """The distinct n-grams, sorted and with their counts added, and each row's number there."""
    order = ngrams.view(np.int64)[::2].argsort()  # The parent is the high half.
    distinct, numbers = np.empty_like(ngrams), np.empty(len(ngrams), np.int32)
    return distinct[: _add_alike(ngrams, order, distinct, numbers)], numbers


@lean_kernel
def _list_ngrams(
    words: NDArray[np.int32],
    shorter: NDArray[np.int32],
    length: int,
    ngrams: Ngrams,
    starts: NDArray[np.int32],
) -> int:
    found = 0
    for start in range(len(words) - length + 1):
        ngram, starts[found] = ngrams[found], start
        ngram["word"], ngram["count"] = words[start + length - 1], 1
        ngram["parent"], ngram["suffix"] = shorter[start], shorter[start + 1]
        found += (shorter[start] != _NONE) & (words[start + length - 2] != END)
    return found


@lean_kernel
def _add_alike(
    ngrams: Ngrams, order: NDArray[np.intp], distinct: Ngrams, numbers: NDArray[np.int32]
) -> int:
    last, parent, word, count = -1, _NONE, _NONE, 0
    for row in order:
        ngram = ngrams[row]
        is_alike = (ngram["parent"] == parent) & (ngram["word"] == word)
        parent, word, count = ngram["parent"], ngram["word"], count * is_alike + ngram["count"]
        last += 1 - is_alike
        distinct[last], numbers[row] = ngram, last
        distinct[last]["count"] = count
    return last + 1

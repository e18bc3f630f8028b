"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), as `lmplz` estimates it.

Each n-gram sends a request to the bucket of its suffix. The requests give that suffix its adjusted
count, and are answered with its probability. An n-gram that was pruned occurred once, so the counts
of the others tell all that it would have added. Its probability goes to its context's back-off.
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
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import join_keys, split_keys
from smt.lm.counting import NgramCounts, Ngrams
from smt.lm.trie import END, START

FIXED_DISCOUNTS = np.array([0, 0.5, 1, 1.5])
CONTEXT = np.dtype([("first_child", np.int32), ("backoff", np.float32)])

_REQUEST = np.dtype([("suffix", np.int32), ("repeats", np.int32)])


@dataclass(frozen=True)
class Estimated:
    """The n-grams of one length, their log10 probabilities, and a `CONTEXT` for each parent."""

    ngrams: Spool
    probabilities: Spool
    contexts: Spool
    is_regular: bool
    """Whether the counts were enough to estimate discounts from."""


class _Requests(NamedTuple):
    suffixes: Exchange
    senders: Spool
    """For each bucket, its rows in the order of their requests."""


def estimate(levels: list[NgramCounts], workers: Workers) -> list[Estimated]:
    """Estimate the probabilities of each length in turn, from the shortest n-grams up."""
    estimated: list[Estimated] = []
    answered: _Requests | None = None
    for length in range(1, len(levels) + 1):
        compute = partial(_estimate_level, levels, answered, length, workers)
        found, latest = workers.scratch.once(f"{length}-gram probabilities", compute)
        for used in answered or ():
            used.discard()
        estimated.append(found)
        answered = latest
    return estimated


def count_counts(counts: NDArray[np.integer], highest: int) -> NDArray[np.int64]:
    """How many counts are 0, 1 and so on. The last entry is for `highest` or more."""
    return np.bincount(np.minimum(counts, highest), minlength=highest + 1)


def estimate_discounts(counts_of_counts: NDArray[np.int64]) -> NDArray[np.float64] | None:
    """What to take from counts of 0, 1, 2 and 3 or more; None if these counts cannot say."""
    seen = counts_of_counts[1:5].astype(np.float64)
    if not seen[:3].all():
        return None
    sizes = np.arange(1, 4)
    discounts = sizes - (sizes + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:3]
    return np.append(0.0, discounts) if (discounts > 0).all() else None


@dataclass(frozen=True)
class _Level:
    """The inputs that all buckets of one n-gram length share."""

    spill_folder: SpillFolder
    counted: NgramCounts
    parents: Spool
    from_longer: Exchange | None
    from_shorter: _Requests | None

    def counts_of_counts(self, bucket: int) -> NDArray[np.int64]:
        return count_counts(self._adjusted(bucket)[0]["count"], 5)

    def interpolate(
        self, discounts: NDArray[np.float64], bucket: int
    ) -> tuple[Chunk, Chunk, BucketedRows | None]:
        ngrams, asked, askers = self._adjusted(bucket)
        probabilities = self._of_suffixes(bucket)
        first_parent, end_parent = self.counted.parents[bucket : bucket + 2]
        contexts = np.empty(end_parent - first_parent, CONTEXT)
        _interpolate(ngrams, first_parent, self._pruned(bucket), discounts, probabilities, contexts)
        contexts["first_child"] += self.counted.ngrams.bounds[bucket]
        logs = np.log10(probabilities).astype(np.float32)
        if self.from_shorter is None:
            logs[START] = 0  # It is never predicted.
        answers = None
        if askers is not None:
            answers = BucketedRows(Chunk.of(self.spill_folder, probabilities.take(asked)), askers)
        return Chunk.of(self.spill_folder, logs), Chunk.of(self.spill_folder, contexts), answers

    def _adjusted(self, bucket: int) -> tuple[Ngrams, NDArray[np.int32], NDArray[np.int64] | None]:
        """Kneser-Ney's adjusted counts: the different words before each n-gram, if any can be."""
        ngrams = self.counted.ngrams.chunks[bucket].read()
        asked, askers = np.zeros(0, np.int32), None
        if self.from_longer is not None:
            requests, askers = self.from_longer.collect(bucket)
            asked = requests["suffix"] - self.counted.ngrams.bounds[bucket]
            ngrams["count"] -= np.bincount(asked, requests["repeats"], len(ngrams)).astype(np.int32)
        if self.from_shorter is None:
            ngrams["count"][START] = 0
        return ngrams, asked, askers

    def _pruned(self, bucket: int) -> NDArray[np.float64]:
        """How many children each of a bucket's parents has lost."""
        first, end = self.counted.parents[bucket : bucket + 2]
        if not self.counted.pruned:
            return np.zeros(end - first)
        parents, kept = self.parents.read(first, end), self.counted.ngrams.chunks[bucket].read()
        counted = np.bincount(kept["parent"] - first, kept["count"], end - first)
        return np.where(parents["word"] == END, 0.0, parents["count"] - counted)

    def _of_suffixes(self, bucket: int) -> NDArray[np.float64]:
        probabilities = np.empty(self.counted.ngrams.chunks[bucket].size)
        if self.from_shorter is None:
            probabilities[:] = 1 / (len(probabilities) - 1)  # uniform over all words but <s>
        else:
            answers, senders = self.from_shorter
            probabilities[senders.chunks[bucket].read()] = answers.collect(bucket)[0]
        return probabilities


def _estimate_level(
    levels: list[NgramCounts],
    answered: _Requests | None,
    length: int,
    workers: Workers,
) -> tuple[Estimated, _Requests | None]:
    spill_folder, step = workers.scratch.spill_folder, f"smoothing {length}-grams"
    counted, requests, senders = levels[length - 1], None, ()
    for longer in levels[length : length + 1]:
        request = partial(_request, spill_folder, counted.ngrams.bounds)
        parcels, senders = zip(*workers.spread(step, request, longer.ngrams.chunks), strict=True)
        requests = Exchange(parcels)
    level = _Level(spill_folder, counted, levels[max(length - 2, 0)].ngrams, requests, answered)
    buckets = range(len(counted.parents) - 1)
    counts_of_counts = np.sum(list(workers.spread(step, level.counts_of_counts, buckets)), 0)
    counts_of_counts[1] += counted.pruned
    discounts = estimate_discounts(counts_of_counts)
    interpolate = partial(level.interpolate, FIXED_DISCOUNTS if discounts is None else discounts)
    logs, contexts, answers = zip(*workers.spread(step, interpolate, buckets), strict=True)
    estimated = Estimated(counted.ngrams, Spool(logs), Spool(contexts), discounts is not None)
    if requests is None:
        return estimated, None
    requests.discard()
    return estimated, _Requests(Exchange(answers), Spool(senders))


def _request(
    spill_folder: SpillFolder, bucket_bounds: list[int], chunk: Chunk
) -> tuple[BucketedRows, Chunk]:
    ngrams, requests = chunk.read(), np.empty(chunk.size, _REQUEST)
    keys = join_keys(ngrams["suffix"], np.arange(chunk.size))
    keys.sort()
    suffixes, rows = split_keys(keys)
    bounds = suffixes.searchsorted(np.array(bucket_bounds, np.int32))
    requests["suffix"], requests["repeats"] = suffixes, ngrams["count"][rows] - 1
    return BucketedRows(Chunk.of(spill_folder, requests), bounds), Chunk.of(spill_folder, rows)


@lean_kernel
def _interpolate(
    ngrams: Ngrams,
    first_parent: int,
    pruned: NDArray[np.float64],
    discounts: NDArray[np.float64],
    probabilities: NDArray[np.float64],
    contexts: NDArray[np.void],
) -> None:
    """Turn the probability of each n-gram's suffix into its own, and fill in `contexts`."""
    end = 0
    for parent, context in enumerate(contexts, first_parent):
        first, total = end, pruned[parent - first_parent]
        left_over = total
        while end < len(ngrams) and ngrams[end]["parent"] == parent:
            total += ngrams[end]["count"]
            left_over += discounts[min(ngrams[end]["count"], 3)]
            end += 1
        for row in range(first, end):
            kept = ngrams[row]["count"] - discounts[min(ngrams[row]["count"], 3)]
            probabilities[row] = (probabilities[row] * left_over + kept) / total
        context["first_child"], context["backoff"] = (
            first,
            np.log10(left_over / total) if total else 0,
        )

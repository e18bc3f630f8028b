"""Decoding a job shard by shard."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.kernels.hashing import new_slots
from bitext.runtime.memory_budget import MIB
from bitext.runtime.spooling.sharding import cut_evenly
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import bounds_of, expand_ranges
from smt.lm.trie import NODE
from smt.translation.decoder import records
from smt.translation.decoder.bins import Bins
from smt.translation.decoder.context import in_context
from smt.translation.decoder.derivations import Derivations
from smt.translation.decoder.job import Job
from smt.translation.decoder.model import LN_10, Model
from smt.translation.decoder.nbest import best_paths
from smt.translation.decoder.options import TranslationOptions, collect_options
from smt.translation.decoder.records import WINDOW, Records, Scoring, Workspace
from smt.translation.decoder.risk import least_risky
from smt.translation.decoder.search import OPTIONS_PER_POP, search
from smt.translation.decoder.zones import NO_LIMITS
from smt.translation.moses_ini import MAX_LANGUAGE_MODELS, MAX_NBEST, FeatureKind

DEFAULT_POP_LIMIT = 300
MAX_POP_LIMIT = 20_000

_TOKENS_IN_SHARD = 500
_CACHED_WORDS = 1 << 15
_SHARD_BYTES, _CANDIDATES_A_POP = 30 * MIB, 70
_ALONE = Workers(threads=1)


def check_nbest(size: int) -> None:
    if not 1 <= size <= MAX_NBEST:
        raise UserError(f"an n-best list must have from 1 to {MAX_NBEST:,} entries")


@dataclass(frozen=True)
class Decoder:
    model: Model
    pop_limit: int = DEFAULT_POP_LIMIT
    """The most hypotheses to keep for each number of translated words."""

    def __post_init__(self) -> None:
        if not 1 <= self.pop_limit <= MAX_POP_LIMIT:
            raise UserError(f"the pop limit must be from 1 to {MAX_POP_LIMIT:,}")

    def decode(
        self, job: Job, weights: NDArray[np.float64], nbest: int = 1, workers: Workers = _ALONE
    ) -> Iterator[Derivations]:
        """Up to `nbest` distinct translations of each sentence, a shard at a time and in order."""
        return workers.spread("decoding", *self.shards(job, weights, nbest, workers))

    def shards(
        self, job: Job, weights: NDArray[np.float64], nbest: int, workers: Workers
    ) -> tuple[Callable[[range], Derivations], list[range]]:
        """The function that decodes a range of lines, and the ranges that `decode` gives it."""
        check_nbest(nbest)
        options = collect_options(self.model, job, weights, workers)
        # Counting each line as a token too keeps a run of empty lines from making one huge shard.
        shards = cut_evenly(job.bounds + np.arange(len(job.bounds)), _TOKENS_IN_SHARD)
        return partial(self._decode_shard, job, weights, options, options.spans(job), nbest), shards

    def thread_memory(self, words: int) -> int:
        """The bytes that a thread needs for sentences of this length."""
        shard = _SHARD_BYTES * (1 if self.model.networks is None else 2)
        return shard + records.HYPOTHESIS.itemsize * self.pop_limit * (words + _CANDIDATES_A_POP)

    def _decode_shard(
        self,
        job: Job,
        weights: NDArray[np.float64],
        options: TranslationOptions,
        spans: NDArray[np.int32],
        nbest: int,
        lines: range,
    ) -> Derivations:
        bounds = job.bounds[lines.start : lines.stop + 1]
        spans, bounds = spans[bounds[0] : bounds[-1]], bounds - bounds[0]
        options, spans, context = in_context(self.model, job, weights, options, spans, lines)
        scoring = self.scoring(weights, options)
        workspace = self.workspace(int(np.diff(bounds).max()), spans.shape[1])
        paths = []
        for line, (first, end) in zip(lines, pairwise(bounds.tolist()), strict=True):
            limits = job.limits.get(line, NO_LIMITS)
            best = search(spans[first:end], limits, scoring, context, workspace, first)
            paths.append(self._paths(workspace.hypotheses, best, options, nbest))
        return Derivations.of_paths(self.model, job, options, context, lines, paths)

    def _paths(
        self, hypotheses: Records, best: int, options: TranslationOptions, nbest: int
    ) -> tuple[Records, NDArray[np.int32]]:
        """The hypotheses along the wanted paths, and how many each path has."""
        risk = self.model.config.risk if nbest == 1 else None
        wanted = nbest if risk is None else risk.size
        found = best_paths(hypotheses, best, options.records, options.words, wanted)
        if risk is None:
            return hypotheses.take(found.steps), found.lengths
        chosen, bounds = hypotheses["option"][found.steps], bounds_of(found.lengths)
        sizes = options.records["length"][chosen]
        words = options.words.take(expand_ranges(options.records["first_word"][chosen], sizes))
        own = least_risky(words, bounds_of(sizes)[bounds], risk.scale * found.scores)
        steps = found.steps[bounds[own] : bounds[own + 1]]
        return hypotheses.take(steps), found.lengths[own : own + 1]

    def scoring(self, weights: NDArray[np.float64], options: TranslationOptions) -> Scoring:
        config, tries = self.model.config, [lm.nodes for lm in self.model.language_models]
        return Scoring(
            options.records,
            options.lm_words,
            (*tries, *[np.zeros(0, NODE)] * (MAX_LANGUAGE_MODELS - len(tries))),
            LN_10 * weights[config.columns(FeatureKind.LANGUAGE_MODEL)],
            self.model.early_models,
            float(weights[config.columns(FeatureKind.DISTORTION)].sum()),
            self._distortion_limit,
            self.pop_limit,
        )

    @property
    def _distortion_limit(self) -> int:
        limit = self.model.config.distortion_limit
        return limit if 0 <= limit < WINDOW else WINDOW

    def workspace(self, words: int, longest_phrase: int) -> Workspace:
        grids = self.pop_limit * longest_phrase * (self._distortion_limit + 1)
        candidates = grids + (1 + OPTIONS_PER_POP) * self.pop_limit
        hypotheses = 1 + words * self.pop_limit
        return Workspace(
            hypotheses=np.zeros(hypotheses, records.HYPOTHESIS),
            grids=np.empty(grids, records.GRID),
            rows=np.empty(grids + self.pop_limit, records.ROW),
            candidates=np.empty(candidates, records.CANDIDATE),
            waiting=Bins.for_items(candidates),
            popped=Bins.for_items(candidates),
            order=np.empty(self.pop_limit, np.int32),
            slots=new_slots(2 * self.pop_limit),
            lm_cache=np.zeros(_CACHED_WORDS, records.CACHED_WORD),
            groups=np.zeros(hypotheses, np.int32),
            stacks=np.zeros(words + 2, np.int32),
            futures=np.empty((words + 1, WINDOW + 1)),
        )

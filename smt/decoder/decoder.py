"""Decoding a job shard by shard."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.shards import map_shards
from smt.decoder import records
from smt.decoder.derivations import Derivations
from smt.decoder.job import Job
from smt.decoder.model import LN_10, Model
from smt.decoder.nbest import best_paths
from smt.decoder.options import Options, collect_options
from smt.decoder.records import WINDOW, Scoring, Workspace
from smt.decoder.search import NEIGHBOURS_PER_POP, search
from smt.hashing import new_slots
from smt.lm.trie import NODE
from smt.mosesfiles.config import MAX_LANGUAGE_MODELS, Kind
from smt.sharding import cut_evenly

DEFAULT_POP_LIMIT = 400
MAX_POP_LIMIT = 20_000
MAX_NBEST = 1_000

_TOKENS_IN_SHARD = 500
_CACHED_WORDS = 1 << 15


@dataclass(frozen=True)
class Decoder:
    model: Model
    pop_limit: int = DEFAULT_POP_LIMIT
    """The most hypotheses to keep for each number of translated words."""
    threads: int | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.pop_limit <= MAX_POP_LIMIT:
            raise UserError(f"the pop limit must be from 1 to {MAX_POP_LIMIT:,}")

    def decode(
        self, job: Job, weights: NDArray[np.float64], nbest: int = 1
    ) -> Iterator[Derivations]:
        """Up to `nbest` distinct translations of each sentence, a shard at a time and in order."""
        if not 1 <= nbest <= MAX_NBEST:
            raise UserError(f"an n-best list must have from 1 to {MAX_NBEST:,} entries")
        options = collect_options(self.model, job, weights, self.threads)
        scoring = self._scoring(job, weights, options)
        decode_shard = partial(self._decode_shard, job, options, options.spans(job), scoring, nbest)
        # Counting each line as a token too keeps a run of empty lines from making one huge shard.
        shards = cut_evenly(job.bounds + np.arange(len(job.bounds)), _TOKENS_IN_SHARD)
        return map_shards(decode_shard, shards, self.threads)

    def _decode_shard(
        self,
        job: Job,
        options: Options,
        spans: NDArray[np.int32],
        scoring: Scoring,
        nbest: int,
        lines: range,
    ) -> Derivations:
        bounds = job.bounds[lines.start : lines.stop + 1]
        room = self._workspace(int(np.diff(bounds).max()), scoring.distortion_limit)
        paths = []
        for first, end in pairwise(bounds.tolist()):
            best = search(spans[first:end], scoring, room, first)
            steps, lengths = best_paths(
                room.hypotheses, best, options.records, options.words, nbest
            )
            paths.append((room.hypotheses.take(steps), lengths))
        return Derivations.of_paths(self.model, job, options, lines, paths)

    def _scoring(self, job: Job, weights: NDArray[np.float64], options: Options) -> Scoring:
        config, tries = self.model.config, [lm.nodes for lm in self.model.language_models]
        return Scoring(
            options.records,
            job.lm_words.take(options.words, axis=1),
            (*tries, *[np.zeros(0, NODE)] * (MAX_LANGUAGE_MODELS - len(tries))),
            LN_10 * weights[config.columns(Kind.LANGUAGE_MODEL)],
            float(weights[config.columns(Kind.DISTORTION)].sum()),
            config.distortion_limit if 0 <= config.distortion_limit < WINDOW else WINDOW,
            self.pop_limit,
        )

    def _workspace(self, words: int, distortion_limit: int) -> Workspace:
        corners = self.pop_limit * self.model.table.longest_source * (distortion_limit + 1)
        neighbours = NEIGHBOURS_PER_POP * self.pop_limit
        candidates, hypotheses = corners + neighbours, 1 + words * self.pop_limit
        return Workspace(
            hypotheses=np.zeros(hypotheses, records.HYPOTHESIS),
            candidates=np.zeros(candidates, records.HYPOTHESIS),
            heap=np.empty(candidates, records.HEAP_ITEM),
            popped=np.empty(self.pop_limit, records.HEAP_ITEM),
            slots=new_slots(neighbours),
            lm_cache=np.zeros(_CACHED_WORDS, records.CACHED_WORD),
            groups=np.zeros(hypotheses, np.int32),
            stacks=np.zeros(words + 2, np.int32),
            futures=np.empty((words + 1, WINDOW + 1)),
        )

"""Rounds of decoding and optimising.

On held-out halves of a tuning set, MIRA matched MERT into Arabic and beat it by 0.2 BLEU into
English, in far less time.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.runtime.spooling.sharding import resting_memory
from bitext.runtime.workers import Workers
from smt.significance.bleu import bleu
from smt.translation.decoder import Decoder, Derivations, Job
from smt.translation.moses_ini import FeatureKind
from smt.translation.tuning.mert import mert
from smt.translation.tuning.mira import mira
from smt.translation.tuning.pool import Pool, Weights
from smt.translation.tuning.references import References

_log = logging.getLogger(__name__)
_NBEST, _FULL_ROUNDS = 100, 5
_NEAR = 3  # A round that loses more than this many times `least_gain` has overshot.
_FIRST_REACH, _WIDER, _NARROWER = 0.3, 1.4, 0.7


@dataclass(frozen=True)
class Tuned:
    weights: Weights
    """The weights of the best round."""
    scores: list[float]
    """The BLEU of each real decoding, beginning with that of the starting weights."""


def tune(
    decoder: Decoder,
    job: Job,
    references: References,
    workers: Workers,
    rounds: int = 8,
    seed: int = 0,
    once: Callable[[str, Callable[[], Any]], Any] = lambda _, compute: compute(),
    least_gain: float = 0.0,
    optimizer: str = "mert",
    is_fixed: NDArray[np.bool_] | None = None,
) -> Tuned:
    """Optimise up to `rounds` times, and return the weights whose real decoding scored best.

    It stops early once two rounds in a row come near the best BLEU and gain under `least_gain`.
    With `Scratch.once`, a killed run resumes from its last round. `optimizer` is `mert` or `mira`,
    and `is_fixed` marks any weights that must stay as they are.
    """
    config, random = decoder.model.config, np.random.default_rng(seed)
    tunable = np.ones(len(config.weights), bool) if is_fixed is None else ~is_fixed
    tunable[config.columns(FeatureKind.UNKNOWN)] = False
    workers = _workers_that_fit(decoder, job, rounds, workers)
    tried, scores, pools = [config.weights], list[float](), list[Pool]()
    reach = _FIRST_REACH
    for number in range(rounds + 1):
        is_last = number == rounds
        nbest, step = 1 if is_last and not config.risk else _NBEST, f"tuning round {number}"
        latest = once(
            step, partial(_decode, decoder, job, references, tried[-1], nbest, step, workers)
        )
        scores.append(float(bleu(latest.statistics[latest.bounds[:-1]].sum(0))))
        _log.info("tuning round %d: BLEU %.2f", number, scores[-1])
        if number == 0 and not latest.statistics[:, 0].any():
            raise UserError(
                "cannot tune: no translation shares a word with its reference. Check that the "
                "tuning text is in the corpus's languages, source first"
            )
        pool = Pool.merge([*pools, latest])
        if is_last or (pools and len(pool) == len(pools[0])) or _has_settled(scores, least_gain):
            break
        pools = [pool]
        if number:  # Trust the pool further after it has led to a real gain.
            reach *= _WIDER if scores[-1] > max(scores[:-1]) else _NARROWER
        best = tried[int(np.argmax(scores))]
        climb = partial(_climb, optimizer, pool, best, tunable, reach, random, workers)
        weights, random = once(f"weights {number}", climb)
        tried.append(weights)
    return Tuned(tried[int(np.argmax(scores))], scores)


def _workers_that_fit(decoder: Decoder, job: Job, rounds: int, workers: Workers) -> Workers:
    """Merging holds each translation's features about four times. Later rounds add few new ones."""
    row = 4 * 4 * len(decoder.model.config.weights)
    pool = (len(job.bounds) - 1) * _NBEST * min(rounds, _FULL_ROUNDS) * row
    per_thread = decoder.thread_memory(int(np.diff(job.bounds).max()))
    return workers.within_memory(resting_memory(len(job.table_words)) + pool, per_thread)


def _has_settled(scores: list[float], least_gain: float) -> bool:
    gains = [score - max(scores[:-2], default=-np.inf) for score in scores[-2:]]
    return all(-_NEAR * least_gain < gain < least_gain for gain in gains)


def _decode(
    decoder: Decoder,
    job: Job,
    references: References,
    weights: Weights,
    nbest: int,
    step: str,
    workers: Workers,
) -> Pool:
    decode, shards = decoder.shards(job, weights, nbest, workers)
    return Pool.merge(list(workers.spread(step, partial(_pool_of, decode, references), shards)))


def _pool_of(decode: Callable[[range], Derivations], references: References, lines: range) -> Pool:
    found = decode(lines)
    sentences = np.repeat(found.lines, np.diff(found.bounds))
    return Pool(sentences, found.features.astype(np.float32), references.statistics(found))


def _climb(
    optimizer: str,
    pool: Pool,
    start: Weights,
    tunable: NDArray[np.bool_],
    reach: float,
    random: np.random.Generator,
    workers: Workers,
) -> tuple[Weights, np.random.Generator]:
    """The new weights, and the generator, which a resumed run needs as this round left it."""
    if optimizer == "mira":
        return mira(pool, start, tunable, random, workers.threads), random
    return mert(pool, start, tunable, reach, random, workers.threads), random

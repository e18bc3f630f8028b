"""Rounds of decoding and optimising."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bitext.errors import UserError
from bitext.shards import Progress, no_progress
from smt.bleu import bleu
from smt.decoder import Decoder, Derivations, Job
from smt.mosesfiles.config import Kind
from smt.tuning.optimizer import Weights, optimize
from smt.tuning.pool import Pool
from smt.tuning.references import References

_log = logging.getLogger(__name__)
_NBEST = 100
_FIRST_REACH, _WIDER, _NARROWER = 0.3, 1.4, 0.7


@dataclass(frozen=True)
class Tuned:
    weights: Weights
    """Those of the best round."""
    scores: list[float]
    """The BLEU of each real decoding, beginning with that of the starting weights."""


def tune(
    decoder: Decoder,
    job: Job,
    references: References,
    rounds: int = 8,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Tuned:
    """Optimise up to `rounds` times, and return the weights whose real decoding scored best."""
    config, random = decoder.model.config, np.random.default_rng(seed)
    tunable = np.ones(len(config.weights), bool)
    tunable[config.columns(Kind.UNKNOWN)] = False
    tried, scores, pools = [config.weights], list[float](), list[Pool]()
    reach = _FIRST_REACH
    for number in range(rounds + 1):
        progress("tuning", number, rounds + 1)
        is_last = number == rounds
        latest = _pool_of(decoder.decode(job, tried[-1], 1 if is_last else _NBEST), references)
        scores.append(float(bleu(latest.statistics[latest.bounds[:-1]].sum(0))))
        _log.info("tuning round %d: BLEU %.2f", number, scores[-1])
        if number == 0 and not latest.statistics[:, 0].any():
            raise UserError(
                "cannot tune: no translation shares a word with its reference. Check that the "
                "tuning text is in the corpus's languages, source first"
            )
        pool = Pool.merge([*pools, latest])
        if is_last or (pools and len(pool) == len(pools[0])):
            break
        pools = [pool]
        if number:  # Trust the pool further after it has led to a real gain.
            reach *= _WIDER if scores[-1] > max(scores[:-1]) else _NARROWER
        best = tried[int(np.argmax(scores))]
        tried.append(optimize(pool, best, tunable, reach, random, decoder.threads))
    return Tuned(tried[int(np.argmax(scores))], scores)


def _pool_of(shards: Iterable[Derivations], references: References) -> Pool:
    return Pool.merge(
        [
            Pool(
                np.repeat(found.lines, np.diff(found.bounds)),
                found.features.astype(np.float32),
                references.statistics(found),
            )
            for found in shards
        ]
    )

"""Refusing, as soon as its text is read, a training run that memory or a disk cannot hold."""

from pathlib import Path
from shutil import disk_usage

from bitext.errors import UserError
from bitext.runtime.memory_budget import MIB, describe_size
from bitext.runtime.spooling.sharding import resting_memory
from bitext.runtime.workers import Workers
from smt.lm import training as lm
from smt.translation.context import training as context
from smt.translation.phrases import training as phrases
from smt.translation.training.raw import RawCorpus
from smt.translation.training.settings import TrainingSettings

_PAIRS_A_TOKEN_A_LENGTH = 0.7
_TEXT_BYTES_A_TOKEN = 12
_PREPARING_BYTES_A_WORD, _PREPARING_BYTES_A_THREAD = 300, 40 * MIB
_SHIPPED_MODEL_BYTES = 230 * MIB  # The shipped models and the kernels stay loaded to the end.
_MODEL_BYTES_A_PAIR, _MODEL_BYTES_A_TOKEN_AN_ORDER = 80, 15
_SHARE_LEFT_BY_PRUNING = 0.35


def workers_that_fit(
    raw: RawCorpus, settings: TrainingSettings, output: Path, workers: Workers
) -> Workers:
    """The workers that fit every step, going by what ordinary text needs.

    Each step checks again once it knows its real sizes.
    """
    longest, order = settings.max_phrase_length, settings.order
    pairs = int(raw.source.tokens * longest * _PAIRS_A_TOKEN_A_LENGTH)
    tokens = raw.target.tokens + 2 * len(raw.target)
    words = len(raw.source.types) + len(raw.target.types)
    held = resting_memory(words) + _SHIPPED_MODEL_BYTES * (raw.links is None)
    networks = context.memory_needed(raw.source.tokens, raw.target.tokens)
    # The greatest need is checked first, so that a refusal names a budget that will do.
    workers.within_memory(held + networks * (not settings.is_plain), _PREPARING_BYTES_A_THREAD)
    preparing = resting_memory(words) + _PREPARING_BYTES_A_WORD * words
    workers = workers.within_memory(preparing, _PREPARING_BYTES_A_THREAD)
    workers = phrases.workers_for(pairs, words, longest, workers)
    workers = lm.workers_for(tokens, words, order, workers)

    temporary = _TEXT_BYTES_A_TOKEN * (raw.source.tokens + raw.target.tokens)
    temporary += max(phrases.disk_needed(pairs, longest), lm.disk_needed(tokens, order))
    workers.require_disk(temporary)
    model = _MODEL_BYTES_A_PAIR * pairs + _MODEL_BYTES_A_TOKEN_AN_ORDER * tokens * order
    model = int(model * _SHARE_LEFT_BY_PRUNING) if settings.prunes(raw.source.tokens) else model
    is_shared = output.parent.stat().st_dev == workers.scratch.parent.stat().st_dev
    if model + temporary * is_shared > (free := disk_usage(output.parent).free):
        also = f", and its temporary files {describe_size(temporary)}" * is_shared
        raise UserError(
            f"the model needs about {describe_size(model)}{also}, but {output.parent} has "
            f"{describe_size(free)} free"
        )
    return workers

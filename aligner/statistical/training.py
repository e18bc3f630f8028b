"""EM: IBM 1, then the HMM."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from aligner.statistical.hmm import JUMPS
from aligner.statistical.model import JUMP_ROWS, Floats, Model
from aligner.statistical.pairs import Keys, find
from aligner.statistical.passes import UNIT, Counts, Grid, count_shard
from bitext.compiled import kernel
from bitext.shards import Workers

# Whether each pass is of the HMM. A model that starts from another has less to learn.
_FROM_NOTHING = (False,) * 3 + (True,) * 4
_FROM_A_MODEL = (False,) * 1 + (True,) * 3

_NEGLIGIBLE = 1e-3
"""A pair with a smaller count gets zero when training ends."""


def train(start: Model, pairs: Keys, grids: Sequence[Grid], workers: Workers) -> Model:
    """Learn counts for `pairs`. Those of `start` are added in every pass, as one more shard's."""
    jumps = np.stack([start.source.jumps, start.target.jumps])
    given = Counts(find(pairs, start.pairs), _to_units(start.counts[:-1]), _to_units(jumps))
    links = np.zeros(len(pairs), np.int64)
    model = replace(start, pairs=pairs, counts=np.zeros(len(pairs) + 1, np.float32))
    schedule: Sequence[bool] = _FROM_NOTHING
    if len(start.pairs):
        model, schedule = _estimate(model, [given], links, 0.0), _FROM_A_MODEL
    for number, use_jumps in enumerate(schedule, 1):
        count = partial(count_shard, model=model, use_jumps=use_jumps)
        step = f"pass {number} of {len(schedule)}, {'HMM' if use_jumps else 'IBM 1'}"
        least = _NEGLIGIBLE if number == len(schedule) else 0.0
        model = _estimate(model, chain([given], workers.map(step, count, grids)), links, least)
    return model


def _estimate(
    model: Model, shards: Iterable[Counts], links: NDArray[np.int64], least: float
) -> Model:
    """The M step, which overwrites `model.counts`. `links` is all zero before and after."""
    jumps = np.zeros((2, JUMP_ROWS, JUMPS), np.int64)
    for counts in shards:
        _add(links, counts.pairs, counts.links)
        jumps += counts.jumps
    languages = model.source, model.target
    source_linked, target_linked = (np.zeros(len(side.words), np.int64) for side in languages)
    _collect(model.pairs, links, int(least * UNIT), model.counts, source_linked, target_linked)
    source, target = (
        replace(side, linked=_from_units(linked), jumps=_from_units(side_jumps))
        for side, linked, side_jumps in zip(
            languages, (source_linked, target_linked), jumps, strict=True
        )
    )
    return replace(model, source=source, target=target)


def _to_units(counts: Floats) -> NDArray[np.int64]:
    return (counts.astype(float) * UNIT).astype(np.int64)


def _from_units(counts: NDArray[np.int64]) -> Floats:
    return (counts / UNIT).astype(np.float32)


@kernel
def _add(totals: NDArray[np.int64], pairs: NDArray[np.int32], links: NDArray[np.int64]) -> None:
    for k in range(len(pairs)):
        totals[np.uint32(pairs[k])] += links[k]


@kernel
def _collect(
    pairs: Keys,
    links: NDArray[np.int64],
    least: int,
    counts: Floats,
    source_linked: NDArray[np.int64],
    target_linked: NDArray[np.int64],
) -> None:
    for k in range(len(pairs)):
        units = links[k] if links[k] >= least else 0
        links[k] = 0
        counts[k] = np.float32(units) * np.float32(1 / UNIT)
        source_linked[np.uint32(pairs[k] >> 32)] += units
        target_linked[np.uint32(pairs[k])] += units

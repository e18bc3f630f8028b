"""EM: IBM 1, then the HMM."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from aligner.statistical.hmm import JUMPS
from aligner.statistical.model import JUMP_ROWS, Floats, Language, Model, Tables
from aligner.statistical.pairs import Keys
from aligner.statistical.passes import UNIT, Counts, Grid, count_shard
from aligner.statistical.table import PairTable
from bitext.compiled import kernel
from bitext.shards import Workers

# Whether each pass is of the HMM. A model that starts from another has less to learn.
_FROM_NOTHING = (False,) * 3 + (True,) * 3
_FROM_A_MODEL = (False,) + (True,) * 2

_NEGLIGIBLE = 1e-3
"""A pair with a smaller count gets zero when training ends."""


def train(
    start: Model, table: PairTable, grids: Sequence[Grid], workers: Workers
) -> tuple[Model, Tables]:
    """Learn counts for the table's pairs. Those of `start` are added in every pass, like a shard's.

    The model lists only the pairs that kept a count; the tables still fit the grids.
    """
    jumps = np.stack([start.source.jumps, start.target.jumps])
    given = Counts(table.find(start.pairs), _to_units(start.counts[:-1]), _to_units(jumps))
    links, counts = np.zeros(len(table), np.int64), np.zeros(len(table) + 1, np.float32)
    languages: Sequence[Language] = start.source, start.target
    schedule: Sequence[bool] = _FROM_NOTHING
    if len(start.pairs):
        languages, schedule = _estimate(languages, [given], table, links, counts, 0), _FROM_A_MODEL
    for number, use_jumps in enumerate(schedule, 1):
        tables = Tables.of(languages[0], languages[1], counts)
        step = f"pass {number} of {len(schedule)}, {'HMM' if use_jumps else 'IBM 1'}"
        shards = workers.map(step, partial(count_shard, tables=tables, use_jumps=use_jumps), grids)
        least = _NEGLIGIBLE if number == len(schedule) else 0
        languages = _estimate(languages, chain([given], shards), table, links, counts, least)
    pairs = np.concatenate([keys[counts[at] > 0] for at, keys in table.parts()])
    source, target = languages
    model = Model(source, target, pairs, np.append(counts[counts > 0], np.float32(0)))
    return model, Tables.of(source, target, counts)


def _estimate(
    languages: Sequence[Language],
    shards: Iterable[Counts],
    table: PairTable,
    links: NDArray[np.int64],
    counts: Floats,
    least: float,
) -> list[Language]:
    """The M step, which overwrites `counts`. `links` is all zero before and after."""
    jumps = np.zeros((2, JUMP_ROWS, JUMPS), np.int64)
    for shard in shards:
        _add(links, shard.pairs, shard.links)
        jumps += shard.jumps
    linked = [np.zeros(len(language.words), np.int64) for language in languages]
    for at, keys in table.parts():
        _collect(keys, links[at], int(least * UNIT), counts[at], *linked)
    return [
        replace(language, linked=_from_units(linked[side]), jumps=_from_units(jumps[side]))
        for side, language in enumerate(languages)
    ]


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

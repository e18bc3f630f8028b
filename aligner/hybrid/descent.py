"""Fitting a network by Adam on the log loss."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.hybrid.network import LOG_ODDS_SCALE, WIDTH, Floats, Inputs, ScorerNetwork
from bitext.kernels.compiling import kernel
from bitext.kernels.log_odds import sigmoid
from bitext.kernels.simd import LANES, load, store


class LabelledLinks(NamedTuple):
    inputs: Inputs
    labels: Floats  # The probability that each link is right.
    weights: Floats

    @classmethod
    def joined(cls, parts: Sequence["LabelledLinks"]) -> "LabelledLinks":
        columns = zip(*((*part.inputs, part.labels, part.weights) for part in parts), strict=True)
        numbers, categories, labels, weights = map(np.concatenate, columns)
        return cls(Inputs(numbers, categories), labels, weights)

    def take(self, which: NDArray[np.integer]) -> "LabelledLinks":
        inputs = Inputs._make(rows.take(which, axis=0) for rows in self.inputs)
        return LabelledLinks(inputs, self.labels[which], self.weights[which])


@dataclass(frozen=True)
class Schedule:
    """The rate falls to zero over `steps`. The L2 penalty is on leaving the starting weights."""

    steps: int
    rate: float
    l2_penalty: float
    dropout: float = 0.0
    batch: int = 512
    seed: int = 0


def fit_network(examples: LabelledLinks, categories: int, schedule: Schedule) -> ScorerNetwork:
    """A new network. It gives no weight to an input or a look that never varies in `examples`."""
    numbers, looks = examples.inputs
    start = ScorerNetwork.untrained(numbers.shape[1], categories, schedule.seed)
    start.first[~numbers.any(axis=0)] = 0
    varied = looks.compress((looks != looks[0]).any(axis=0), axis=1)
    return descend(start, examples._replace(inputs=Inputs(numbers, varied)), schedule).rounded()


def descend(start: ScorerNetwork, examples: LabelledLinks, schedule: Schedule) -> ScorerNetwork:
    """Move `start` towards the examples. Only the table's rows that they use take part."""
    used = np.zeros(len(start.table), bool)
    used[examples.inputs.categories] = True
    renumbered = (used.cumsum() - 1).astype(np.uint16)[examples.inputs.categories]
    examples = examples._replace(inputs=examples.inputs._replace(categories=renumbered))
    first = replace(start, table=start.table[used])

    random = np.random.default_rng(schedule.seed)
    network = ScorerNetwork(*(part.copy() for part in first.parts))
    means, squares = ([np.zeros_like(part) for part in first.parts] for _ in range(2))
    mask = np.ones((schedule.batch, WIDTH), np.float32)
    for step in range(1, schedule.steps + 1):
        batch = examples.take(random.integers(0, len(examples.labels), schedule.batch))
        if schedule.dropout:
            kept = random.random(mask.shape, np.float32) >= schedule.dropout
            mask = kept * np.float32(1 / (1 - schedule.dropout))
        gradients = loss_gradients(network, batch, mask)
        rate = schedule.rate * (1 - (step - 1) / schedule.steps)
        rate *= (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        for arrays in zip(network.parts, first.parts, gradients, means, squares, strict=True):
            _adam(rate, schedule.l2_penalty, *(array.reshape(-1) for array in arrays))
    table = start.table.copy()
    table[used] = network.table
    return replace(network, table=table)


def loss_gradients(network: ScorerNetwork, batch: LabelledLinks, mask: Floats) -> list[Floats]:
    """The gradient of the mean weighted loss for each part. `mask` is the first layer's dropout."""
    (numbers, categories), (table, first, second, last) = batch.inputs, network.parts
    summed = numbers @ first
    _move_rows(table, categories, summed, False)
    mask = mask * (summed > 0)
    wide = summed * mask
    narrow = np.maximum(wide @ second[:-1] + second[-1], 0)
    log_odds = numbers[:, 0] * LOG_ODDS_SCALE + narrow @ last[:-1] + last[-1]

    at_output = (sigmoid(log_odds) - batch.labels) * batch.weights / len(numbers)
    at_narrow = np.outer(at_output, last[:-1]) * (narrow > 0)
    at_wide = at_narrow @ second[:-1].T * mask
    at_table = np.zeros_like(table)
    _move_rows(at_table, categories, at_wide, True)
    return [
        at_table,
        numbers.T @ at_wide,
        np.vstack([wide.T @ at_narrow, at_narrow.sum(axis=0)]),
        np.append(at_output @ narrow, at_output.sum()),
    ]


@kernel
def _move_rows(table: Floats, categories: NDArray[np.uint16], rows: Floats, back: bool) -> None:
    """Add each example's categories' rows of `table` to its own row, or `back` the other way."""
    for row in range(len(rows)):
        for column in range(categories.shape[1]):
            for lane in range(0, WIDTH, LANES):
                own, shared = row * WIDTH + lane, categories[row, column] * WIDTH + lane
                both = load(rows, own) + load(table, shared)
                if back:
                    store(table, shared, both)
                else:
                    store(rows, own, both)


@kernel
def _adam(
    rate: float,
    l2_penalty: float,
    weights: Floats,
    start: Floats,
    gradient: Floats,
    mean: Floats,
    square: Floats,
) -> None:
    for k in range(len(weights)):
        step = gradient[k] + np.float32(l2_penalty) * (weights[k] - start[k])
        mean[k] += np.float32(0.1) * (step - mean[k])
        square[k] += np.float32(0.001) * (step * step - square[k])
        weights[k] -= np.float32(rate) * mean[k] / (np.sqrt(square[k]) + np.float32(1e-6))

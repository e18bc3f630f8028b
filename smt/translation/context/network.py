"""A network with one hidden layer, whose inputs and outputs are sums of embeddings.

An example's hidden layer is the rectified sum of some rows of the weights. Each of its candidates
scores the dot product of that layer with the sum of other rows. Training is logistic regression by
AdaGrad with one step size for each row, on one thread, so it repeats exactly.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.intrinsics import prefetch
from bitext.kernels.simd import LANES, aligned_zeros, load, positive, spread, store, total

Floats = NDArray[np.float32]
Rows = NDArray[np.int32]
WIDTH = 4 * LANES
IGNORED = -1

_BATCH = 8_000
_LEARNING_RATE = 0.4  # It falls to zero over the second half of training.
_FIRST_RANGE = 0.05
_FIRST_SQUARES = 20.0  # A large start keeps a rare word's first steps small.


class Examples(NamedTuple):
    inputs: Rows
    """Shape (examples, rows)."""
    outputs: Rows
    """Shape (examples, candidates, rows)."""
    labels: NDArray[np.int8]
    """For each candidate, 1 if it is right, 0 if it is wrong, or `IGNORED`."""
    offset: float = 0.0
    """Log odds that are added to every score in training, and so need not be learned."""


def train(
    examples: Callable[[NDArray[np.intp]], Examples],
    count: int,
    rows: int,
    epochs: int,
    random: np.random.Generator,
) -> Floats:
    """Learn weights of shape (rows, WIDTH). `examples` makes any of `count` examples on demand."""
    weights = aligned_zeros(rows * WIDTH)
    random.random(dtype=np.float32, out=weights)
    weights -= 0.5
    weights *= _FIRST_RANGE
    squares, buffers = np.full(rows, _FIRST_SQUARES, np.float32), aligned_zeros(3 * WIDTH)
    for epoch in range(epochs):
        order = random.permutation(count)
        for first in range(0, count, _BATCH):
            left = 1 - (epoch + first / count) / epochs
            rate = np.float32(_LEARNING_RATE * min(2 * left, 1))
            _train(weights, squares, examples(order[first : first + _BATCH]), rate, buffers)
    return weights.reshape(rows, WIDTH)


def add_rows(weights: Floats, rows: Rows) -> Floats:
    """The sum of the rows along the last axis of `rows`, which becomes one of `WIDTH` values."""
    sums = aligned_zeros(rows[..., 0].size * WIDTH)
    _add_all(weights.ravel(), np.ascontiguousarray(rows).reshape(-1, rows.shape[-1]), sums)
    return sums.reshape(*rows.shape[:-1], WIDTH)


def score(weights: Floats, inputs: Rows, outputs: Rows) -> Floats:
    """The log odds of each candidate."""
    hidden = np.maximum(add_rows(weights, inputs), 0)
    return np.asarray(np.einsum("eh,ech->ec", hidden, add_rows(weights, outputs)))


@lean_kernel
def _add_up(weights: Floats, rows: Rows, sums: Floats, at: int) -> None:
    a = b = c = d = spread(np.float32(0))
    for row in rows:
        first = row * WIDTH
        a, b = a + load(weights, first), b + load(weights, first + LANES)
        c, d = c + load(weights, first + 2 * LANES), d + load(weights, first + 3 * LANES)
    store(sums, at, a)
    store(sums, at + LANES, b)
    store(sums, at + 2 * LANES, c)
    store(sums, at + 3 * LANES, d)


@kernel
def _add_all(weights: Floats, rows: Rows, sums: Floats) -> None:
    for number in range(len(rows)):
        _add_up(weights, rows[number], sums, number * WIDTH)


@lean_kernel
def _dot(values: Floats, one: int, other: int) -> np.float32:
    products = spread(np.float32(0))
    for lane in range(0, WIDTH, LANES):
        products = products + load(values, one + lane) * load(values, other + lane)
    return total(products)


@lean_kernel
def _add_scaled(into: Floats, first: int, values: Floats, at: int, factor: np.float32) -> None:
    for lane in range(0, WIDTH, LANES):
        added = spread(factor) * load(values, at + lane)
        store(into, first + lane, load(into, first + lane) + added)


@lean_kernel
def _step(
    weights: Floats,
    squares: Floats,
    rows: Rows,
    buffers: Floats,
    at: int,
    square: np.float32,
    size: np.float32,
) -> None:
    """Move rows along the direction at `at` in `buffers`. `square` is their gradient's."""
    for row in rows:
        squares[np.uint64(row)] += square
        _add_scaled(weights, row * WIDTH, buffers, at, size / np.sqrt(squares[np.uint64(row)]))


@kernel
def _train(
    weights: Floats, squares: Floats, examples: Examples, rate: np.float32, buffers: Floats
) -> None:
    hidden, output, gradient, one = 0, WIDTH, 2 * WIDTH, np.float32(1)
    for number in range(len(examples.inputs)):
        for row in examples.inputs[min(number + 1, len(examples.inputs) - 1)]:
            prefetch(weights, row * WIDTH)
        _add_up(weights, examples.inputs[number], buffers, hidden)
        for lane in range(0, WIDTH, LANES):
            store(buffers, hidden + lane, positive(load(buffers, hidden + lane)))
            store(buffers, gradient + lane, spread(np.float32(0)))
        hidden_square = _dot(buffers, hidden, hidden)
        for candidate, label in enumerate(examples.labels[number]):
            if label == IGNORED:
                continue
            rows = examples.outputs[number, candidate]
            _add_up(weights, rows, buffers, output)
            log_odds = _dot(buffers, hidden, output) + np.float32(examples.offset)
            error = np.float32(label) - one / (one + np.exp(-log_odds))
            _add_scaled(buffers, gradient, buffers, output, error)
            square = error * error * hidden_square
            _step(weights, squares, rows, buffers, hidden, square, rate * error)
        for unit in range(WIDTH):
            buffers[gradient + unit] *= np.float32(buffers[hidden + unit] > 0)
        square = _dot(buffers, gradient, gradient)
        _step(weights, squares, examples.inputs[number], buffers, gradient, square, rate)

"""BERT (Devlin et al. 2019) and RoBERTa on the CPU, with 8-bit weights and without PyTorch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.embeddings.files import EncoderFiles, Floats
from aligner.embeddings.int8 import COLUMNS, Int8Linear, has_avx2
from bitext.kernels.compiling import kernel
from bitext.kernels.simd import LANES, load, spread, store, total
from bitext.text.vocabulary import bounds_of

LEAST_LOGIT = np.float32(-50)
"""Lesser ones would give subnormal probabilities, which are slow to multiply."""

_ARCHITECTURES = ("bert", "roberta", "xlm-roberta")


class _Norm(NamedTuple):
    scale: Floats
    shift: Floats
    epsilon: float

    def __call__(self, states: Floats, added: Floats) -> Floats:
        """Layer normalisation of the sum of two arrays. `states` is overwritten."""
        _normalise(states, added, *self)
        return states


class _Layer(NamedTuple):
    queries_keys_values: Int8Linear
    attention_output: Int8Linear
    attention_norm: _Norm
    expansion: Int8Linear
    contraction: Int8Linear
    output_norm: _Norm


class Int8Bert:
    """The first `depth` layers of an encoder. Sentences are laid end to end, with no padding."""

    pieces_in_a_batch = 384

    def __init__(self, files: EncoderFiles, depth: int) -> None:
        settings = files.settings()

        def linear(*names: str) -> Int8Linear:
            weights, bias = (
                np.concatenate([files.weights(f"{name}.{part}") for name in names])
                for part in ("weight", "bias")
            )
            return Int8Linear.of(weights, bias)

        def norm(name: str) -> _Norm:
            scale, shift = (files.weights(f"{name}.LayerNorm.{p}") for p in ("weight", "bias"))
            return _Norm(scale, shift, settings.get("layer_norm_eps", 1e-12))

        self._files, self._heads = files, settings["num_attention_heads"]
        first = 0 if settings["model_type"] == "bert" else settings["pad_token_id"] + 1
        self._positions = files.weights("embeddings.position_embeddings.weight")[first:]
        self._positions += files.weights("embeddings.token_type_embeddings.weight")[0]
        self._input_norm = norm("embeddings")
        self._layers = [
            _Layer(
                linear(*(f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))),
                linear(f"{layer}.attention.output.dense"),
                norm(f"{layer}.attention.output"),
                linear(f"{layer}.intermediate.dense"),
                linear(f"{layer}.output.dense"),
                norm(f"{layer}.output"),
            )
            for layer in (f"encoder.layer.{n}" for n in range(depth))
        ]

    @staticmethod
    def can_run(files: EncoderFiles) -> bool:
        settings = files.settings()
        return (
            settings.get("model_type") in _ARCHITECTURES
            and settings.get("hidden_act") == "gelu"
            and settings.get("position_embedding_type", "absolute") == "absolute"
            and settings["hidden_size"] % (settings["num_attention_heads"] * LANES) == 0
            and settings["intermediate_size"] % COLUMNS == 0
            and has_avx2()
            and files.are_readable
        )

    def weights(self, name: str) -> Floats:
        return self._files.weights(name)

    def states(self, sequences: Sequence[Sequence[int]], layers: Sequence[int]) -> list[Floats]:
        bounds = bounds_of(np.array([len(sequence) for sequence in sequences]))
        states = self._files.input_vectors(np.concatenate(sequences))
        positions = np.concatenate([self._positions[: len(sequence)] for sequence in sequences])
        hidden = [states := self._input_norm(states, positions)]
        for layer in self._layers:
            mixed = _attend(layer.queries_keys_values(states), bounds, self._heads)
            states = layer.attention_norm(layer.attention_output(mixed), states)
            expanded = layer.expansion(states)
            _gelu(expanded.reshape(-1))
            hidden.append(states := layer.output_norm(layer.contraction(expanded), states))
        return np.split(np.stack([hidden[layer] for layer in layers]), bounds[1:-1], axis=1)


def _attend(projected: Floats, bounds: NDArray[np.int64], heads: int) -> Floats:
    """Self-attention within each sentence, from (pieces, 3 * width) to (pieces, width)."""
    weights = np.empty(heads * int(np.square(np.diff(bounds)).sum()), np.float32)
    mixed = np.empty((len(projected), projected.shape[1] // 3), np.float32)
    _attention_logits(projected, bounds, heads, weights)
    _mix_values(projected, bounds, heads, np.exp(weights, out=weights), mixed)
    return mixed


@kernel
def _attention_logits(
    projected: Floats, bounds: NDArray[np.int64], heads: int, logits: Floats
) -> None:
    """For each sentence, head, query and key in turn. A query's greatest logit is made zero."""
    width, at = projected.shape[1] // 3, 0
    size = width // heads
    scale = np.float32(size**-0.5)
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        for head in range(0, width, size):
            for query in projected[first:end]:
                own, greatest = logits[at : at + end - first], np.float32(-np.inf)
                for n, key in enumerate(projected[first:end]):
                    products = spread(0)
                    for lane in range(head, head + size, LANES):
                        products = products + load(query, lane) * load(key, width + lane)
                    own[n] = total(products) * scale
                    greatest = max(greatest, own[n])
                for n in range(len(own)):
                    own[n] = max(own[n] - greatest, LEAST_LOGIT)
                at += len(own)


@kernel
def _mix_values(
    projected: Floats, bounds: NDArray[np.int64], heads: int, weights: Floats, mixed: Floats
) -> None:
    """Average the values for each query, by `weights` in the order of `_attention_logits`."""
    width, at = mixed.shape[1], 0
    size = width // heads
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        for head in range(0, width, size):
            for row in mixed[first:end]:
                for lane in range(head, head + size, LANES):
                    summed, weight = spread(0), np.float32(0)
                    for n, value in enumerate(projected[first:end]):
                        summed = summed + spread(weights[np.uint64(at + n)]) * load(
                            value, 2 * width + lane
                        )
                        weight += weights[np.uint64(at + n)]
                    store(row, lane, summed * spread(np.float32(1) / weight))
                at += end - first


@kernel
def _normalise(states: Floats, added: Floats, scale: Floats, shift: Floats, epsilon: float) -> None:
    width = states.shape[1]
    for n, row in enumerate(states):
        sums = squares = spread(0)
        for lane in range(0, width, LANES):
            store(row, lane, load(row, lane) + load(added[n], lane))
            sums = sums + load(row, lane)
        centring = spread(np.float32(-total(sums) / width))
        for lane in range(0, width, LANES):
            store(row, lane, load(row, lane) + centring)
            squares = squares + load(row, lane) * load(row, lane)
        factor = spread(np.float32((total(squares) / width + epsilon) ** -0.5))
        for lane in range(0, width, LANES):
            store(row, lane, load(row, lane) * factor * load(scale, lane) + load(shift, lane))


@kernel
def _gelu(values: Floats) -> None:
    """Multiply each value by the normal distribution's probability of a lesser one.

    That is formula 26.2.18 of Abramowitz and Stegun, which is within 0.00025 and needs no `exp`.
    """
    for n in range(len(values)):
        x = abs(values[n])
        series = np.float32(0.000344) + x * np.float32(0.019527)
        series = np.float32(0.196854) + x * (np.float32(0.115194) + x * series)
        series = np.float32(1) + x * series
        series *= series
        values[n] = max(values[n], np.float32(0)) - np.float32(0.5) * x / (series * series)

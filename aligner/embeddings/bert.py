"""BERT (Devlin et al. 2019) and RoBERTa on the CPU, with 8-bit weights and without PyTorch."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aligner.embeddings.files import EncoderFiles, Floats
from aligner.embeddings.int8 import COLUMNS, Int8Linear, has_avx2
from bitext.kernels.compiling import kernel
from bitext.text.vocabulary import bounds_of

_ARCHITECTURES = ("bert", "roberta", "xlm-roberta")


class _Norm(NamedTuple):
    scale: Floats
    shift: Floats
    epsilon: float

    def __call__(self, states: Floats) -> Floats:
        """Layer normalisation. `states` is overwritten."""
        states -= states.mean(axis=1, keepdims=True)
        variance = np.square(states).mean(axis=1, keepdims=True)
        states *= 1 / np.sqrt(variance + self.epsilon)
        states *= self.scale
        states += self.shift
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
            and settings["hidden_size"] % COLUMNS == settings["intermediate_size"] % COLUMNS == 0
            and has_avx2()
            and files.are_readable
            and files.has("embeddings.LayerNorm.weight")
        )

    def weights(self, name: str) -> Floats:
        return self._files.weights(name)

    def states(self, sequences: Sequence[Sequence[int]], layers: Sequence[int]) -> list[Floats]:
        bounds = bounds_of(np.array([len(sequence) for sequence in sequences]))
        states = self._files.input_vectors(np.concatenate(sequences))
        states += np.concatenate([self._positions[: len(sequence)] for sequence in sequences])
        hidden = [states := self._input_norm(states)]
        for layer in self._layers:
            projected, mixed = layer.queries_keys_values(states), np.empty_like(states)
            for start, end in pairwise(bounds.tolist()):
                mixed[start:end] = _attend(projected[start:end], self._heads)
            states = layer.attention_norm(layer.attention_output(mixed) + states)
            expanded = layer.expansion(states)
            _gelu(expanded.reshape(-1))
            hidden.append(states := layer.output_norm(layer.contraction(expanded) + states))
        return np.split(np.stack([hidden[layer] for layer in layers]), bounds[1:-1], axis=1)


def _attend(projected: Floats, heads: int) -> Floats:
    """Self-attention within one sentence, from (pieces, 3 * width) to (pieces, width)."""
    queries, keys, values = projected.reshape(len(projected), 3, heads, -1).transpose(1, 2, 0, 3)
    logits = keys @ queries.mT  # (heads, keys, queries)
    attention = softmax(logits * np.float32(keys.shape[-1] ** -0.5), axis=1)
    return (attention.mT @ values).transpose(1, 0, 2).reshape(len(projected), -1)


def softmax(logits: Floats, axis: int) -> Floats:
    # Without the floor, some results are subnormal numbers, which are slow to multiply.
    powers = np.exp(np.maximum(logits - logits.max(axis=axis, keepdims=True), -50))
    return powers / powers.sum(axis=axis, keepdims=True)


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

"""What EM learns, kept as counts, and the probabilities that follow from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from aligner.statistical.hmm import JUMPS, Side
from aligner.statistical.lanes import BAND, REACH
from aligner.statistical.pairs import Keys
from bitext.folders import Arrays, pack_strings, unpack_strings

Floats = NDArray[np.float32]

OWN_JUMPS = 300
"""How many of the commonest words have jump probabilities of their own."""
JUMP_ROWS = OWN_JUMPS + 2
"""The sentence's start, those words, and all other words."""

# Chosen on the development sets.
_NULL_PRIOR = 0.2
_PAIR_SMOOTHING = 10.0  # Links that every word is taken to have beyond those counted.
_WORD_JUMP_SMOOTHING = 20.0
_JUMP_SMOOTHING = 100.0

_FIRST_FAR_JUMP = 0.1
_NEAR = np.exp(-0.5 * abs(np.arange(BAND) - REACH - 1))
_FIRST_JUMPS = np.append(_NEAR / _NEAR.sum() * (1 - _FIRST_FAR_JUMP), _FIRST_FAR_JUMP)


def jump_rows(words: NDArray[np.integer]) -> NDArray[np.int32]:
    return (np.minimum(words, OWN_JUMPS) + 1).astype(np.int32)


@dataclass(frozen=True)
class Language:
    """One side of a model. Words come commonest first; id `len(words)` is any unknown word."""

    words: list[str]
    frequency: Floats
    linked: Floats  # How often each word is expected to have a link.
    jumps: Floats  # (JUMP_ROWS, JUMPS): expected jumps from each word.

    @classmethod
    def unlinked(cls, words: list[str], frequency: Floats) -> "Language":
        return cls(words, frequency, np.zeros_like(frequency), np.zeros((JUMP_ROWS, JUMPS), "f4"))

    def ids_of(self, words: list[str]) -> NDArray[np.int32]:
        index, unknown = self._index, len(self.words)
        return np.array([index.get(word, unknown) for word in words], np.int32)

    def side(self, words: NDArray[np.int32], bounds: NDArray[np.int64]) -> Side:
        """The parameters of these running words."""
        scale, floor, null, jumps = self._parameters
        return Side(bounds, scale[words], jump_rows(words), floor[words], null[words], jumps)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def _parameters(self) -> tuple[Floats, ...]:
        """P(f | e) is (pair count + floor[f]) * scale[e]. The floors are a background model."""
        frequency = np.append(self.frequency, 1).astype(float)
        linked = np.append(self.linked, 0).astype(float)
        background = (frequency / frequency.sum() + 1 / len(frequency)) / 2
        unlinked = np.maximum(frequency - linked, 1e-3)
        null = unlinked / unlinked.sum() * _NULL_PRIOR / (1 - _NULL_PRIOR)
        any_word = _normalised(self.jumps.sum(axis=0, dtype=float) + _JUMP_SMOOTHING * _FIRST_JUMPS)
        jumps = _normalised(self.jumps + _WORD_JUMP_SMOOTHING * any_word)
        tables = 1 / (linked + _PAIR_SMOOTHING), _PAIR_SMOOTHING * background, null, jumps
        return tuple(table.astype(np.float32) for table in tables)


@dataclass(frozen=True)
class Model:
    """Both directions share the expected count of links between each pair of words."""

    source: Language
    target: Language
    pairs: Keys
    counts: Floats  # One longer than `pairs`: the last is zero, for any pair not listed.

    def to_arrays(self) -> Arrays:
        arrays = {"pairs": self.pairs, "pair_counts": self.counts}
        for name, language in (("source", self.source), ("target", self.target)):
            arrays |= {
                f"{name}_words": pack_strings(language.words),
                f"{name}_frequency": language.frequency,
                f"{name}_linked": language.linked,
                f"{name}_jumps": language.jumps,
            }
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Model":
        source, target = (
            Language(
                unpack_strings(arrays[f"{name}_words"]),
                *(arrays[f"{name}_{part}"] for part in ("frequency", "linked", "jumps")),
            )
            for name in ("source", "target")
        )
        return cls(source, target, arrays["pairs"], arrays["pair_counts"])


def _normalised(counts: NDArray[np.floating]) -> NDArray[np.floating]:
    return counts / counts.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]

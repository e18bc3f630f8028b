"""What EM learns, kept as counts, and the probabilities that follow from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.lanes import BAND, REACH
from aligner.statistical.hmm import JUMPS, Side
from aligner.statistical.pairs import Keys
from bitext.folders import Arrays, pack_strings, unpack_strings

Floats = NDArray[np.float32]

OWN_JUMPS = 300
"""How many of the commonest words have jump probabilities of their own."""
JUMP_ROWS = OWN_JUMPS + 2
"""The sentence's start, those words, and all other words."""

# Chosen on the development sets.
_NULL_PRIOR = 0.12
_PAIR_SMOOTHING = 4e-4  # The mean count that is added to every pair of words.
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
    def empty(cls) -> "Language":
        none = np.empty(0, np.float32)
        return cls([], none, none, np.zeros((JUMP_ROWS, JUMPS), np.float32))

    def meeting(self, words: list[str], frequency: NDArray[np.int64]) -> "Language":
        """With these occurrences added. New words follow, by frequency and then by spelling."""
        ids, known = self.ids_of(words), len(self.words)
        new = np.flatnonzero((ids == known) & (frequency > 0)).tolist()
        alphabetical = np.array(sorted(new, key=words.__getitem__), int)
        order = alphabetical[np.argsort(-frequency[alphabetical], kind="stable")]
        added = np.bincount(ids, frequency, known + 1)[:known]
        return Language(
            self.words + [words[word] for word in order.tolist()],
            np.append(self.frequency + added, frequency[order]).astype(np.float32),
            np.pad(self.linked, (0, len(order))),
            self.jumps,
        )

    @cached_property
    def word_counts(self) -> Floats:
        """Two rows, `frequency` and `linked`, each with a zero for the unknown word."""
        return np.pad(np.stack([self.frequency, self.linked]), ((0, 0), (0, 1)))

    def ids_of(self, words: list[str]) -> NDArray[np.int32]:
        index, unknown = self._index, len(self.words)
        return np.array([index.get(word, unknown) for word in words], np.int32)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def parameters(self, smoothing: float) -> "Parameters":
        frequency = np.append(self.frequency, 1).astype(float)
        linked = np.append(self.linked, 0).astype(float)
        background = (_normalised(frequency) + 1 / len(frequency)) / 2
        null = _normalised(np.maximum(frequency - linked, 1e-3)) * _NULL_PRIOR / (1 - _NULL_PRIOR)
        any_word = _normalised(self.jumps.sum(axis=0, dtype=float) + _JUMP_SMOOTHING * _FIRST_JUMPS)
        jumps = _normalised(self.jumps + _WORD_JUMP_SMOOTHING * any_word)
        tables = 1 / (linked + smoothing), smoothing * background, null, jumps
        return Parameters(*(table.astype(np.float32) for table in tables))


class Parameters(NamedTuple):
    """By word id. P(f | e) is (the pair's count + floor[f]) * scale[e]; see `hmm.Side`."""

    scale: Floats
    floor: Floats
    null: Floats
    jumps: Floats

    def side(self, words: NDArray[np.int32], bounds: NDArray[np.int64]) -> Side:
        """The parameters of these running words."""
        scale, floor, null = (table.take(words) for table in self[:3])
        return Side(bounds, scale, jump_rows(words), floor, null, self.jumps)


class Tables(NamedTuple):
    """All that a pass needs of a model."""

    source: Parameters
    target: Parameters
    counts: Floats

    @classmethod
    def of(cls, source: Language, target: Language, counts: Floats) -> "Tables":
        smoothing = _PAIR_SMOOTHING * (len(source.words) + len(target.words) + 2) / 2
        return cls(source.parameters(smoothing), target.parameters(smoothing), counts)


@dataclass(frozen=True)
class Model:
    """Both directions share the expected count of links between each pair of words."""

    source: Language
    target: Language
    pairs: Keys
    counts: Floats  # One longer than `pairs`: the last is zero, for any pair not listed.

    @classmethod
    def empty(cls) -> "Model":
        return cls(Language.empty(), Language.empty(), np.empty(0, np.int64), np.zeros(1, "f4"))

    def pruned(self, least: float) -> "Model":
        """Without the pairs whose count is `least` or less."""
        kept = np.flatnonzero(self.counts > least)
        return replace(self, pairs=self.pairs[kept], counts=self.counts[np.append(kept, -1)])

    @cached_property
    def tables(self) -> Tables:
        return Tables.of(self.source, self.target, self.counts)

    def to_arrays(self) -> Arrays:
        arrays: dict[str, NDArray[Any]] = {"pairs": self.pairs, "pair_counts": self.counts}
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
    return counts / counts.sum(axis=-1, keepdims=True)

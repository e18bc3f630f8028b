"""What EM learns, kept as counts, and the probabilities that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.statistical.counts import MOST_WORDS
from aligner.statistical.hmm import JUMP_ROWS, JUMPS, Parameters, Tables
from aligner.statistical.index import PairIndex
from bitext.errors import UserError
from bitext.kernels.simd import BAND, REACH
from bitext.storage.model_checks import Arrays, check_indices, check_shapes, check_sorted
from bitext.storage.model_folders import pack_strings, unpack_strings
from bitext.text.vocabulary import distinct, split_keys
from bitext.text.word_array import WordArray, WordIndex

Floats = NDArray[np.float32]

# Chosen on the development sets.
_NULL_PRIOR = 0.12
_PAIR_SMOOTHING = 4e-4  # The mean count that is added to every pair of words.
_WORD_JUMP_SMOOTHING = 20.0
_JUMP_SMOOTHING = 100.0

_FIRST_FAR_JUMP = 0.1
_NEAR = np.exp(-0.5 * abs(np.arange(BAND) - REACH - 1))
_FIRST_JUMPS = np.append(_NEAR / _NEAR.sum() * (1 - _FIRST_FAR_JUMP), _FIRST_FAR_JUMP)


class Frequencies(NamedTuple):
    """Distinct words, and how often each occurs."""

    words: WordArray
    counts: NDArray[np.int64]

    @classmethod
    def none(cls) -> "Frequencies":
        return cls(WordArray.of([]), np.empty(0, np.int64))

    def plus(self, other: "Frequencies") -> "Frequencies":
        words, ids = WordArray.joined([self.words, other.words]).numbered()
        counts = np.bincount(ids, np.append(self.counts, other.counts), len(words))
        return Frequencies(words, counts.astype(np.int64))


@dataclass(frozen=True)
class WordCounts:
    """One side of a model. Words come commonest first; id `len(words)` is any unknown word."""

    words: list[str]
    frequency: Floats
    linked: Floats  # How often each word is expected to have a link.
    jumps: Floats  # (JUMP_ROWS, JUMPS): expected jumps from each word.

    @classmethod
    def empty(cls) -> "WordCounts":
        none = np.empty(0, np.float32)
        return cls([], none, none, np.zeros((JUMP_ROWS, JUMPS), np.float32))

    def meeting(self, occurrences: Frequencies) -> "WordCounts":
        """Add these occurrences. New words follow the old, by frequency and then by spelling."""
        words, frequency = occurrences
        ids, known = self.ids_of(words), len(self.words)
        new = np.flatnonzero(ids == known)
        if known + len(new) >= MOST_WORDS:
            raise UserError(f"a language may have at most {MOST_WORDS:,} distinct stems or lemmas")
        alphabetical = new[_alphabetical_order(words.take(new))]
        order = alphabetical[np.argsort(-frequency[alphabetical], kind="stable")]
        added = np.bincount(ids, frequency, known + 1)[:known]
        return WordCounts(
            self.words + words.take(order).strings,
            np.append(self.frequency + added, frequency[order]).astype(np.float32),
            np.pad(self.linked, (0, len(order))),
            self.jumps,
        )

    @cached_property
    def word_counts(self) -> Floats:
        """Two rows, `frequency` and `linked`, each with a zero for the unknown word."""
        return np.pad(np.stack([self.frequency, self.linked]), ((0, 0), (0, 1)))

    def ids_of(self, words: Sequence[str]) -> NDArray[np.int32]:
        return self._index.find(words)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the counts without what is cached."""
        return WordCounts, (self.words, self.frequency, self.linked, self.jumps)

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self.words)

    def parameters(self, smoothing: float) -> Parameters:
        frequency = np.append(self.frequency, 1).astype(float)
        linked = np.append(self.linked, 0).astype(float)
        background = (_normalised(frequency) + 1 / len(frequency)) / 2
        null = _normalised(np.maximum(frequency - linked, 1e-3)) * _NULL_PRIOR / (1 - _NULL_PRIOR)
        any_word = _normalised(self.jumps.sum(axis=0, dtype=float) + _JUMP_SMOOTHING * _FIRST_JUMPS)
        jumps = _normalised(self.jumps + _WORD_JUMP_SMOOTHING * any_word)
        tables = 1 / (linked + smoothing), smoothing * background, null, jumps
        return Parameters(*(table.astype(np.float32) for table in tables))


@dataclass(frozen=True)
class AlignmentModel:
    """Both directions share the expected count of links between each pair of words."""

    source: WordCounts
    target: WordCounts
    pairs: NDArray[np.int64]  # Sorted: `source word << 32 | target word`.
    counts: Floats

    @classmethod
    def empty(cls) -> "AlignmentModel":
        return cls(WordCounts.empty(), WordCounts.empty(), np.empty(0, np.int64), np.empty(0, "f4"))

    @property
    def sides(self) -> tuple[WordCounts, WordCounts]:
        return self.source, self.target

    def pruned(self, least: float) -> "AlignmentModel":
        """The model without the pairs whose count is `least` or less."""
        kept = np.flatnonzero(self.counts > least)
        return replace(self, pairs=self.pairs[kept], counts=self.counts[kept])

    @cached_property
    def tables(self) -> Tables:
        return self.make_tables()

    def make_tables(self, threads: int | None = 1) -> Tables:
        sizes = len(self.source.words) + 1, len(self.target.words) + 1
        smoothing = _PAIR_SMOOTHING * sum(sizes) / 2
        index = PairIndex.of(self.pairs, self.counts, max(sizes), threads)
        return Tables(self.source.parameters(smoothing), self.target.parameters(smoothing), index)

    def to_arrays(self) -> Arrays:
        counts = np.append(self.counts, np.float32(0))  # Format 1 ends them with a zero.
        arrays: dict[str, NDArray[Any]] = {"pairs": self.pairs, "pair_counts": counts}
        for name, language in (("source", self.source), ("target", self.target)):
            arrays |= {
                f"{name}_words": pack_strings(language.words),
                f"{name}_frequency": language.frequency,
                f"{name}_linked": language.linked,
                f"{name}_jumps": language.jumps,
            }
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "AlignmentModel":
        source, target = (
            WordCounts(
                unpack_strings(arrays[f"{name}_words"]),
                *(arrays[f"{name}_{part}"] for part in ("frequency", "linked", "jumps")),
            )
            for name in ("source", "target")
        )
        check_shapes(arrays, {"pairs": ("int64", "n"), "pair_counts": ("float32", "n+1")})
        check_sorted("pairs", arrays["pairs"])
        for name, side, ids in zip(
            ("source", "target"), (source, target), split_keys(arrays["pairs"]), strict=True
        ):
            counts = {
                f"{name}_{part}": ("float32", len(side.words)) for part in ("frequency", "linked")
            }
            check_shapes(arrays, {**counts, f"{name}_jumps": ("float32", JUMP_ROWS, JUMPS)})
            check_indices("pairs", ids, len(side.words))
        return cls(source, target, arrays["pairs"], arrays["pair_counts"][:-1])


def _alphabetical_order(words: WordArray) -> NDArray[np.intp]:
    """Arrays order the words by six letters, which leaves only the ties to Python's sort."""
    places = words.bounds[:-1, None] + np.arange(6)
    letters = (words.codes.take(places, mode="clip") + 1) * (places < words.bounds[1:, None] - 1)
    keys = letters.astype(np.int64).reshape(-1, 2, 3) @ np.array([1 << 42, 1 << 21, 1])
    order = np.lexsort(keys.T[::-1])
    is_repeat = (keys[order[1:]] == keys[order[:-1]]).all(axis=1)
    tied = distinct(np.append(repeats := is_repeat.nonzero()[0], repeats + 1))
    spelled = words.take(order[tied]).strings
    order[tied] = order[tied[sorted(range(len(tied)), key=spelled.__getitem__)]]
    return order


def _normalised(counts: NDArray[np.floating]) -> NDArray[np.floating]:
    return counts / counts.sum(axis=-1, keepdims=True)

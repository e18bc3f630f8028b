"""What the training names say of a word by itself: how likely its letters are, and how common."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from bitext.storage.model_checks import Arrays, check_shapes
from bitext.text.code_points import encode
from fsa_translit.automaton.alphabet import CodedWords, Ints
from fsa_translit.automaton.pair_kernels import costs_of_words
from fsa_translit.automaton.rules import OTHER_SCRIPT, Script
from fsa_translit.automaton.weighted import COST_PER_NAT, Automaton, estimate
from fsa_translit.names.writing import WordCounts, Writing

_ORDER, _ARCS = 6, 150_000
_MIN_PAIR_COUNT = 2


class HashedCounts(NamedTuple):
    """Sorted hashes of strings, and the logs of one more than their counts."""

    hashes: NDArray[np.uint32]
    logs: NDArray[np.float16]

    @classmethod
    def of(cls, counts: Mapping[str, float]) -> "HashedCounts":
        hashes, firsts = np.unique(_hashes(["", *counts]), return_index=True)
        return cls(hashes, np.log1p([0, *counts.values()])[firsts].astype(np.float16))

    def find(self, strings: Iterable[str]) -> NDArray[np.float32]:
        hashes = _hashes(strings)
        places = self.hashes.searchsorted(hashes) % len(self.hashes)
        return self.logs[places].astype(np.float32) * (self.hashes[places] == hashes)


def _hashes(strings: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([crc32(string.encode()) for string in strings], np.uint32)


@dataclass(frozen=True)
class NameStatistics:
    """All words here are bare letters."""

    writing: Writing
    letter_models: dict[Script, Automaton]
    paired: HashedCounts
    """Words of the training pairs, and as `arabic latin` the pairs that were seen again."""
    listed: HashedCounts
    """Words of the list of frequencies."""

    @classmethod
    def of(
        cls,
        writing: Writing,
        pairs: WordCounts,
        stems: WordCounts,
        frequencies: Mapping[str, float],
    ) -> "NameStatistics":
        """`stems` are the same `pairs` without their particles."""
        listed = writing.word_counts(frequencies)
        paired: Counter[str] = Counter()
        for (arabic, hyphenated), count in pairs.items():
            latin = writing.bare(hyphenated, "latin")
            again = [f"{arabic} {latin}"] * (count >= _MIN_PAIR_COUNT)
            paired.update(dict.fromkeys([arabic, latin, *again], count))
        paired |= Counter({f"{a} {b}": n for (a, b), n in stems.items() if n >= _MIN_PAIR_COUNT})
        models = {}
        for script in OTHER_SCRIPT:
            words = sorted(w for w in {*paired, *listed} if writing.bare(w, script) == w)
            labels = len(writing.letters[script]) + 1
            coded = _coded(words, writing.letters[script])
            models[script] = estimate(*coded, labels, _ORDER, labels + _ARCS)
        return cls(writing, models, HashedCounts.of(paired), HashedCounts.of(listed))

    def log_probabilities(self, words: Sequence[str], script: Script) -> NDArray[np.float64]:
        coded = _coded(words, self.writing.letters[script])
        return costs_of_words(self.letter_models[script], coded) / -COST_PER_NAT

    def to_arrays(self) -> Arrays:
        parts: dict[str, HashedCounts | Automaton] = {"paired": self.paired, "listed": self.listed}
        parts |= {f"{script}_letters": model for script, model in self.letter_models.items()}
        return {
            f"{part}.{name}": array
            for part, arrays in parts.items()
            for name, array in arrays._asdict().items()
        }

    @classmethod
    def from_arrays(cls, writing: Writing, arrays: Arrays) -> "NameStatistics":
        models = {
            script: Automaton.from_arrays(
                arrays, f"{script}_letters", len(writing.letters[script]) + 1
            )
            for script in OTHER_SCRIPT
        }
        for part in "paired", "listed":
            check_shapes(
                arrays, {f"{part}.hashes": ("uint32", "n+1"), f"{part}.logs": ("float16", "n+1")}
            )
        paired, listed = (
            HashedCounts(*(arrays[f"{part}.{name}"] for name in HashedCounts._fields))
            for part in ("paired", "listed")
        )
        return cls(writing, models, paired, listed)


def _coded(words: Sequence[str], letters: str) -> CodedWords:
    """As `Alphabet.encode`, with room for thousands of `letters`, which must be sorted."""
    known, points = encode(f"\0{letters}"), encode("\0".join([*words, ""]))
    codes: Ints = known.searchsorted(points).astype(np.uint8 if len(known) <= 256 else np.uint16)
    return CodedWords(codes, np.append(0, np.flatnonzero(codes == 0) + 1))

"""What the context models see of a word: the word if it is common, its class and its two ends."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import repeat
from operator import itemgetter
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from bitext.storage.model_checks import Arrays, check_indices, check_shapes
from bitext.storage.model_folders import pack_strings, unpack_strings
from bitext.text.vocabulary import TokenizedText, number_strings
from smt.translation.context.clustering import cluster

CLASSES = 200
CLASS_NAMES = list(map(str, range(CLASSES)))
WORD, CLASS, PREFIX, SUFFIX = range(4)
"""The columns of a word's traits. Each trait is a number below `Traits.size`."""
EDGE, UNSEEN = range(2)
"""These stand for every trait of a position outside the sentence, and of a word not yet chosen."""

_ENDS = 512
_FIRST_CLASS, _FIRST_PREFIX = 2, 2 + CLASSES
_FIRST_WORD = _FIRST_PREFIX + 2 * _ENDS
_FIRST_TRAITS = np.array(
    [_FIRST_WORD, _FIRST_CLASS, _FIRST_PREFIX, _FIRST_PREFIX + _ENDS], np.int32
)
_MOST_COMMON_WORDS, _LEAST_COMMON_COUNT = 8_000, 8
_LEAST_CLUSTERED_COUNT = 4
_SAVED = ("common", "classed", "classes")


def classes_in(traits: NDArray[np.int32]) -> NDArray[np.int32]:
    """Each word's class, as a number into `CLASS_NAMES`."""
    return traits[:, CLASS] - _FIRST_CLASS


@lru_cache(maxsize=1 << 14)
def _number_of_end(letters: str) -> int:
    return crc32(letters.encode(errors="replace")) % _ENDS


def _stand_ins(word: str) -> Iterator[str]:
    """The word, and ever vaguer shapes by which a rare one is classed. A shape holds a space."""
    yield word
    yield f"{word[:2]} {word[-2:]}"
    yield f"{'A' * word[:1].isupper()} {word[-2:]} "
    yield " "


@dataclass(frozen=True, eq=False)
class Traits:
    common: list[str]
    """The words that have embeddings of their own, commonest first."""
    classed: list[str]
    """The words and shapes that have a class."""
    classes: NDArray[np.int32]

    @classmethod
    def learn(cls, paired: TokenizedText, text: TokenizedText) -> "Traits":
        """Learn the common words from one side of the pairs, and classes from any text."""
        counts = np.bincount(paired.ids, minlength=len(paired.types))
        ranked = np.argsort(-counts, kind="stable")[:_MOST_COMMON_WORDS]
        common = [paired.types[n] for n in ranked[counts[ranked] >= _LEAST_COMMON_COUNT].tolist()]
        classed, numbers = number_strings([" ", *_frequent_stand_ins(text)])
        running = np.insert(numbers[1:][text.ids], text.bounds[1:], len(classed))
        return cls(common, classed, cluster(running, len(classed) + 1, CLASSES)[:-1])

    @classmethod
    def from_arrays(cls, arrays: Arrays, side: str) -> "Traits":
        common, classed, classes = (arrays[f"{side}_{name}"] for name in _SAVED)
        traits = cls(unpack_strings(common), unpack_strings(classed), classes)
        check_shapes(arrays, {f"{side}_classes": ("int32", len(traits.classed))})
        check_indices("classes", classes, CLASSES)
        return traits

    def arrays(self, side: str) -> Arrays:
        return {
            f"{side}_common": pack_strings(self.common),
            f"{side}_classed": pack_strings(self.classed),
            f"{side}_classes": self.classes,
        }

    @property
    def size(self) -> int:
        return _FIRST_WORD + len(self.common) + 1

    def of(self, words: Sequence[str]) -> NDArray[np.int32]:
        """Shape (words, 4). A rarer word has a higher `WORD`, and all rare ones share the last."""
        columns = (
            map(self._ranks.get, words, repeat(len(self.common))),
            map(self.class_of, words),
            map(_number_of_end, map(itemgetter(slice(2)), words)),
            map(_number_of_end, map(itemgetter(slice(-2, None)), words)),
        )
        traits = np.column_stack([np.fromiter(own, np.int32, len(words)) for own in columns])
        return traits + _FIRST_TRAITS

    def class_of(self, word: str) -> int:
        for key in _stand_ins(word):
            if (found := self._classes.get(key)) is not None:
                return found
        return 0

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {word: rank for rank, word in enumerate(self.common)}

    @cached_property
    def _classes(self) -> dict[str, int]:
        return dict(zip(self.classed, self.classes.tolist(), strict=True))


def _frequent_stand_ins(text: TokenizedText) -> list[str]:
    """For each type, the first of its stand-ins that is frequent enough to be clustered."""
    counts = np.bincount(text.ids, minlength=len(text.types))
    chosen, rare = list(text.types), np.flatnonzero(counts < _LEAST_CLUSTERED_COUNT).tolist()
    shapes = {number: list(_stand_ins(chosen[number])) for number in rare}
    for level in 1, 2, 3:
        totals = Counter[str]()
        for number in rare:
            chosen[number] = shapes[number][level]
            totals[chosen[number]] += int(counts[number])
        rare = [number for number in rare if totals[chosen[number]] < 2 * _LEAST_CLUSTERED_COUNT]
    return chosen

"""How often words occur in general text, and how they are spelled there."""

import gzip
from collections import Counter
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from bitext.languages import Language
from bitext.text.word_array import WordArray, WordIndex

FILE = "word_counts.tsv.gz"

_USUAL_SPELLING = 0.7  # The share of a word's occurrences that makes a spelling the right one.
_FEWEST_TO_RESPELL = 3


class GeneralLanguage:
    """The counts in a language's folder. They are empty if it has none."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self.counts: dict[str, int] = {}
        if language.folder and (language.folder / FILE).is_file():
            cells = gzip.decompress((language.folder / FILE).read_bytes()).decode().split()
            self.counts = dict(zip(cells[::2], map(int, cells[1::2]), strict=True))

    def counts_of(self, words: WordArray) -> NDArray[np.int32]:
        """Look up the `counts` of many words, which are 0 for those that it lacks."""
        index, counts = self._table
        return counts[index.find(words)]

    def knows(self, folded: WordArray) -> NDArray[np.bool_]:
        """Say of each word whether it is among the `folded_counts`."""
        return self._folded_index.find(folded) < len(self.counts)

    @cached_property
    def total(self) -> int:
        return sum(self.counts.values())

    @cached_property
    def folded_counts(self) -> Counter[str]:
        counts = Counter[str]()
        for folded, count in zip(self._folded, self.counts.values(), strict=True):
            counts[folded] += count
        return counts

    @cached_property
    def usual_spellings(self) -> dict[str, str]:
        """Map each folded word to its spelling, if it nearly always has the same one."""
        totals = self.folded_counts
        return {
            folded: word
            for folded, (word, count) in zip(self._folded, self.counts.items(), strict=True)
            if count >= max(_USUAL_SPELLING * totals[folded], _FEWEST_TO_RESPELL)
        }

    @cached_property
    def _table(self) -> tuple[WordIndex, NDArray[np.int32]]:
        return WordIndex(list(self.counts)), np.array([*self.counts.values(), 0], np.int32)

    @cached_property
    def _folded_index(self) -> WordIndex:
        return WordIndex(self._folded)

    @cached_property
    def _folded(self) -> list[str]:
        return self._language.fold_all(list(self.counts))


@cache
def general_language(language: Language) -> GeneralLanguage:
    """Read a language's counts once."""
    return GeneralLanguage(language)

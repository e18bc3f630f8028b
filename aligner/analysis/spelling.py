"""Words as arrays of lower-case letters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aligner.analysis.shared_rules import read_data
from bitext.segmenter.features import Keys, hash_words
from bitext.text.code_points import Codes
from bitext.text.word_array import Respelling

lower_case = Respelling(str.lower, "Σ".__eq__)  # Sigma has another form at the end of a word.


def _fold_shifts() -> NDArray[np.uint32]:
    """What to add to a code point to fold it. The last entry stands for all higher ones."""
    folds = read_data("features")["same_letter"]
    shifts = np.zeros(max(map(ord, "".join(folds.values()))) + 2, np.uint32)
    for folded, letters in folds.items():
        for letter in letters:
            shifts[ord(letter)] = (ord(folded) - ord(letter)) % (1 << 32)
    return shifts


_SHIFTS = _fold_shifts()


def fold(codes: Codes) -> Codes:
    """Fold letters, but keep ة and ى, since they tell lemmas apart."""
    return codes + _SHIFTS.take(codes, mode="clip")


@dataclass(frozen=True)
class Spellings:
    """Word w is `letters[bounds[w]:bounds[w + 1] - 1]`, and `keys[w]` is its folded hash."""

    letters: Codes
    folded: Codes
    bounds: NDArray[np.int64]
    keys: Keys

    @classmethod
    def of(cls, words: Sequence[str]) -> "Spellings":
        lower = lower_case(words)
        return cls.of_codes(lower.codes, lower.bounds)

    @classmethod
    def of_codes(cls, letters: Codes, bounds: NDArray[np.int64]) -> "Spellings":
        folded = fold(letters)
        return cls(letters, folded, bounds, hash_words(folded, bounds))

"""What analysis returns: flat arrays for a whole text."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from bitext.languages import Language
from bitext.text.word_array import WordArray

UPOS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
"""The universal part-of-speech tags. `Analysis.tags` indexes them."""


class NameClass(IntEnum):
    NONE = 0
    PERSON = 1
    LOCATION = 2
    ORGANISATION = 3


@dataclass(frozen=True)
class Compounds:
    """Line n has the compounds `bounds[n]:bounds[n + 1]`, in order of their first row.

    Compound c spans the rows `first[c]:end[c]` of the whole analysis, articles included. `head[c]`
    is one of those rows, and `kinds[kind[c]]` names its pattern. Compounds may nest and overlap.
    """

    bounds: NDArray[np.int64]
    first: NDArray[np.int32]
    end: NDArray[np.int32]
    head: NDArray[np.int32]
    kind: NDArray[np.uint8]
    kinds: tuple[str, ...]

    @classmethod
    def none(cls, lines: int) -> "Compounds":
        first, end, head = np.empty((3, 0), np.int32)
        return cls(np.zeros(lines + 1, np.int64), first, end, head, np.empty(0, np.uint8), ())


@dataclass(frozen=True)
class Analysis:
    """One row for each segment of the running text; line n has rows `bounds[n]:bounds[n + 1]`.

    The rows are exactly those of `bitext.segmenter`, so the Arabic article has one of its own.
    A row is characters `start:end` of the token numbered `token` in its line, all counted from 0.
    """

    written_in: Language
    bounds: NDArray[np.int64]
    token: NDArray[np.int32]
    start: NDArray[np.int32]
    end: NDArray[np.int32]
    kind: NDArray[np.uint8]
    form_ids: NDArray[np.int32]
    form_array: WordArray
    lemma_ids: NDArray[np.int32]
    lemma_array: WordArray
    tags: NDArray[np.uint8]
    name_class: NDArray[np.uint8]
    compounds: Compounds

    @property
    def language(self) -> str:
        """The code of the language that the text was analysed as."""
        return self.written_in.code

    @property
    def forms(self) -> list[str]:
        """The distinct forms, which `form_ids` indexes."""
        return self.form_array.strings

    @property
    def lemmas(self) -> list[str]:
        """The distinct lemmas, which `lemma_ids` indexes."""
        return self.lemma_array.strings

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def words(self, line: int) -> list[tuple[str, str, str]]:
        """The form, lemma and tag of each row of a line."""
        return [
            (self.forms[self.form_ids[row]], self.lemmas[self.lemma_ids[row]], UPOS[self.tags[row]])
            for row in range(self.bounds[line], self.bounds[line + 1])
        ]

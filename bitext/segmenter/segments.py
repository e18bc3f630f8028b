"""What the segmenter returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from bitext.text import scanner
from bitext.text.vocabulary import bounds_of
from bitext.text.word_array import WordArray


class Kind(IntEnum):
    """The part that a segment plays. `WORD` is a stem or any uncut word.

    What the scanner says is no word plays the part of a `NUMBER` if it stands for something, as a
    placeholder or an address does. Tags, entities and emoji play that of `PUNCTUATION`.
    """

    WORD = 0
    NUMBER = 1
    PUNCTUATION = 2
    CONJUNCTION = 3
    PREPOSITION = 4
    FUTURE = 5
    ARTICLE = 6
    PRONOUN = 7


IS_PROCLITIC = np.isin(
    range(len(Kind)), [Kind.CONJUNCTION, Kind.PREPOSITION, Kind.FUTURE, Kind.ARTICLE]
)
"""Whether each `Kind` is written onto the front of a word."""

LITERALS = (None, *scanner.Kind)
"""What `Segments.literal` indexes."""


@dataclass(frozen=True)
class Segments:
    """A flat table in which token t owns the rows `bounds[t]:bounds[t + 1]`.

    `token[start:end]` is a row as it was written. A token's rows cover all of it but white space,
    and a token that spells nothing has no rows. A ligature that is cut goes to the later row.
    `forms[form_ids[row]]` is the row as a clean, free-standing word: حكومة for the حكومت of حكومته.
    `LITERALS[literal[row]]` is the scanner's kind for the row, or None for prose and numbers.
    """

    bounds: NDArray[np.int32]
    start: NDArray[np.int32]
    end: NDArray[np.int32]
    kind: NDArray[np.uint8]
    form_ids: NDArray[np.int32]
    form_array: WordArray
    literal: NDArray[np.uint8]

    @classmethod
    def joined(cls, tables: Sequence["Segments"]) -> "Segments":
        """One table for the tokens of several."""
        forms, numbers = WordArray.joined([table.form_array for table in tables]).numbered()
        firsts = bounds_of(np.array([len(table.form_array) for table in tables]))
        columns = (
            (np.diff(t.bounds), t.start, t.end, t.kind, numbers[first:][t.form_ids], t.literal)
            for t, first in zip(tables, firsts, strict=False)
        )
        sizes, start, end, kind, form_ids, literal = map(np.concatenate, zip(*columns, strict=True))
        return cls(bounds_of(sizes).astype(np.int32), start, end, kind, form_ids, forms, literal)

    @property
    def forms(self) -> list[str]:
        """The distinct forms, as strings."""
        return self.form_array.strings

    def forms_of(self, token: int) -> list[str]:
        rows = slice(self.bounds[token], self.bounds[token + 1])
        return [self.forms[form] for form in self.form_ids[rows].tolist()]

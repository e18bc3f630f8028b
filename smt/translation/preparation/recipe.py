"""What preparation does to each word of a vocabulary, so that it can be applied shard by shard."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.text.vocabulary import TokenizedText, bounds_of, lengths_of
from smt.translation.preparation.casing import SentenceMarks
from smt.translation.preparation.texts import CutTypes


class PreparedText(NamedTuple):
    text: TokenizedText
    """The model's tokens, escaped for Moses' files."""
    written: TokenizedText
    """The same tokens, unescaped, and in their first case if they are whole words."""
    origins: NDArray[np.int32]
    """For each token, the position in the input of the word that it came from."""

    def without_opening(self, token: str) -> "PreparedText":
        """Leave `token` out of each line that opens with it and has more."""
        ids, bounds = self.text.ids, self.text.bounds
        if token not in self.text.types:
            return self
        firsts = bounds[:-1][lengths_of(bounds) > 1]
        is_kept = np.ones(len(ids), bool)
        is_kept[firsts] = ids[firsts] != self.text.types.index(token)
        bounds = bounds_of(is_kept)[bounds]
        text, written = (
            TokenizedText(own.types, own.ids[is_kept], bounds) for own in (self.text, self.written)
        )
        return PreparedText(text, written, self.origins[is_kept])


@dataclass(frozen=True)
class Recipe:
    words: CutTypes
    """The tokeniser's words for each of the user's."""
    marks: SentenceMarks
    forms: NDArray[np.int32]
    """Each word's regular form in each of `casing.PLACES`: shape (3, words)."""
    pieces: CutTypes
    """The model's tokens for each form."""
    written_types: list[str]
    """The pieces without marks or escapes, then the words, of which literals are still marked."""

    def apply(self, raw: TokenizedText, mends_case: bool = False) -> PreparedText:
        """With `mends_case`, the words of a line that has no capital get their usual case."""
        words, origins = self.words.split(raw.ids, raw.bounds)
        places = self.marks.places(words, mends_case)
        pieces, owners = self.pieces.split(self.forms[places, words.ids], words.bounds)
        is_whole = np.bincount(owners)[owners] == 1
        written = np.where(is_whole, len(pieces.types) + words.ids[owners], pieces.ids)
        return PreparedText(
            pieces, TokenizedText(self.written_types, written, pieces.bounds), origins[owners]
        )

"""Tokens as one array of clean code points, each of which remembers where it was written."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bitext import arabic
from bitext.languages.spelling import Orthography
from bitext.segmenter.kernels import ARABIC, DIGIT, LETTER, MARK, SPACE, SYMBOL
from bitext.text.code_points import CharacterTable, Codes, encode
from bitext.text.word_array import WordArray

_CLASS_OF_CATEGORY = {"L": LETTER, "N": DIGIT, "M": MARK, "Z": SPACE}
_ARABIC_LETTER = re.compile(f"[{arabic.LETTERS}]")
_COMPOSING_ARABIC_MARKS = "\u0653\u0654\u0655"
# Cleaning drops a character, gives one for it, or must see it beside its neighbours.
_SILENT, _SIMPLE, _COMPLEX = range(3)


@dataclass(frozen=True)
class CleanText:
    """Token t is `codes[bounds[t]:bounds[t + 1]]`, the last of which is a line feed.

    `offsets` gives each code's place in its raw token; that of the line feed is the token's length.
    """

    codes: Codes
    classes: NDArray[np.uint8]
    offsets: NDArray[np.int32]
    bounds: NDArray[np.int64]


def clean_tokens(tokens: WordArray, spelling: Orthography) -> CleanText:
    """Do what `spelling.clean` does to each token, in bulk and with offsets."""
    cleaner = _cleaner_of(spelling)
    cleaning = cleaner.cleaning[tokens.codes]
    respelled: dict[int, list[int]] = {}
    if len(complex_places := (cleaning == _COMPLEX).nonzero()[0]):
        which = tokens.owners(complex_places)
        cleaned, raw_places = zip(*map(cleaner.clean_by_clusters, tokens.take(which)), strict=True)
        respelled = dict(zip(which.tolist(), raw_places, strict=True))
        tokens = tokens.replaced(which, cleaned)
        cleaning = cleaner.cleaning[tokens.codes]
    codes, bounds = tokens.codes, tokens.bounds
    offsets = np.arange(len(codes), dtype=np.int32)
    offsets -= bounds[:-1].astype(np.int32).repeat(tokens.lengths + 1)
    for t, raw_offsets in respelled.items():
        offsets[bounds[t] : bounds[t + 1]] = raw_offsets
    if (silent := (cleaning == _SILENT).nonzero()[0]).size:
        spoken = cleaning != _SILENT
        codes, offsets = codes[spoken], offsets[spoken]
        bounds = bounds - silent.searchsorted(bounds)
    return CleanText(
        cleaner.clean_code[codes], cleaner.classes[codes].astype(np.uint8), offsets, bounds
    )


class _Cleaner:
    """How one language cleans each character, and the class of what it becomes."""

    def __init__(self, spelling: Orthography) -> None:
        self._spelling = spelling
        self.cleaning = CharacterTable(self._cleaning)
        self.clean_code = CharacterTable(lambda character: ord(self._single(character)))
        self.classes = CharacterTable(self._class)

    def clean_by_clusters(self, token: str) -> tuple[str, list[int]]:
        """Clean the slow way, which ligatures and marks that may compose with a letter need."""
        clean, codes = self._spelling.clean, encode(token)
        if clean(token) == token:
            return token, list(range(len(token) + 1))
        opens_cluster = (self.classes[codes] != MARK) & (self.cleaning[codes] != _SILENT)
        opens_cluster[0] = True
        starts = opens_cluster.nonzero()[0].tolist()
        clusters = [clean(token[a:b]) for a, b in pairwise([*starts, len(token)])]
        offsets = [start for start, cluster in zip(starts, clusters, strict=True) for _ in cluster]
        return "".join(clusters), [*offsets, len(token)]

    def _cleaning(self, character: str) -> int:
        cleaned = self._spelling.clean(character)
        if len(cleaned) > 1 or character in _COMPOSING_ARABIC_MARKS:
            return _COMPLEX
        if not cleaned:
            return _SILENT
        return _COMPLEX if _class_of(cleaned) == MARK else _SIMPLE

    def _single(self, character: str) -> str:
        """What a character is cleaned to if that is one character, and otherwise itself."""
        cleaned = self._spelling.clean(character)
        return cleaned if len(cleaned) == 1 else character

    def _class(self, character: str) -> int:
        single = self._single(character)
        return MARK if single in self._spelling.joiners else _class_of(single)


_cleaner_of = cache(_Cleaner)


def _class_of(character: str) -> int:
    if _ARABIC_LETTER.match(character):
        return ARABIC
    if character.isspace():
        return SPACE
    return _CLASS_OF_CATEGORY.get(unicodedata.category(character)[0], SYMBOL)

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
from bitext.text.code_points import Codes
from bitext.text.word_array import WordArray

_CLASS_OF_CATEGORY = {"L": LETTER, "N": DIGIT, "M": MARK, "Z": SPACE}
_ARABIC_LETTER = re.compile(f"[{arabic.LETTERS}]")
_COMPOSING_ARABIC_MARKS = "\u0653\u0654\u0655"
_UNSEEN, _SILENT, _SIMPLE, _COMPLEX = range(4)
_CODE_POINTS = 0x110000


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
    table = _table_of(spelling)
    cleaning = table.how_to_clean(tokens.codes)
    respelled: dict[int, list[int]] = {}
    if len(complex_places := (cleaning == _COMPLEX).nonzero()[0]):
        which = tokens.owners(complex_places)
        cleaned, raw_places = zip(*map(table.clean_by_clusters, tokens.take(which)), strict=True)
        respelled = dict(zip(which.tolist(), raw_places, strict=True))
        tokens = tokens.replaced(which, cleaned)
        cleaning = table.how_to_clean(tokens.codes)
    codes, bounds = tokens.codes, tokens.bounds
    offsets = np.arange(len(codes), dtype=np.int32)
    offsets -= bounds[:-1].astype(np.int32).repeat(bounds[1:] - bounds[:-1])
    for t, raw_offsets in respelled.items():
        offsets[bounds[t] : bounds[t + 1]] = raw_offsets
    if (silent := (cleaning == _SILENT).nonzero()[0]).size:
        spoken = cleaning != _SILENT
        codes, offsets = codes[spoken], offsets[spoken]
        bounds = bounds - silent.searchsorted(bounds)
    return CleanText(table.clean_code.take(codes), table.classes.take(codes), offsets, bounds)


class _CharacterTable:
    """How one language cleans each code point. Entries are filled in as characters are met."""

    def __init__(self, spelling: Orthography) -> None:
        self._spelling = spelling
        self._cleaning = np.zeros(_CODE_POINTS, np.uint8)
        self.clean_code = np.zeros(_CODE_POINTS, np.uint32)
        self.classes = np.zeros(_CODE_POINTS, np.uint8)

    def how_to_clean(self, codes: Codes) -> NDArray[np.uint8]:
        cleaning = self._cleaning.take(codes)
        if cleaning.all():
            return cleaning
        for code in np.bincount(codes[cleaning == _UNSEEN]).nonzero()[0].tolist():
            self._learn(chr(code))
        return self._cleaning.take(codes)

    def clean_by_clusters(self, token: str) -> tuple[str, list[int]]:
        """Clean the slow way, which ligatures and marks that may compose with a letter need."""
        clean = self._spelling.clean
        if clean(token) == token:
            return token, list(range(len(token) + 1))
        starts = [
            place
            for place, code in enumerate(map(ord, token))
            if place == 0 or (self.classes[code] != MARK and self._cleaning[code] != _SILENT)
        ]
        clusters = [clean(token[a:b]) for a, b in pairwise([*starts, len(token)])]
        offsets = [start for start, cluster in zip(starts, clusters, strict=True) for _ in cluster]
        return "".join(clusters), [*offsets, len(token)]

    def _learn(self, character: str) -> None:
        cleaned = self._spelling.clean(character)
        single = cleaned if len(cleaned) == 1 else character
        if len(cleaned) > 1 or character in _COMPOSING_ARABIC_MARKS:
            cleaning = _COMPLEX
        elif not cleaned:
            cleaning = _SILENT
        else:
            cleaning = _COMPLEX if _class_of(single) == MARK else _SIMPLE
        code = ord(character)
        self.clean_code[code] = ord(single)
        self.classes[code] = MARK if single in self._spelling.joiners else _class_of(single)
        self._cleaning[code] = cleaning  # Last, so that another thread never sees half an entry.


_table_of = cache(_CharacterTable)


def _class_of(character: str) -> int:
    if _ARABIC_LETTER.match(character):
        return ARABIC
    if character.isspace():
        return SPACE
    return _CLASS_OF_CATEGORY.get(unicodedata.category(character)[0], SYMBOL)

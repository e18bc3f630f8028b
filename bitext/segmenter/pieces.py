"""Cutting tokens of any language into words, numbers and punctuation."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.grouping import find_keys
from bitext.languages.scripts import Script, ranges_of
from bitext.segmenter import kernels
from bitext.segmenter.characters import CleanText
from bitext.segmenter.kernels import DIGIT, LETTER, MARK, SYMBOL
from bitext.segmenter.literals import Protected
from bitext.text.code_points import Codes, decode, encode
from bitext.text.vocabulary import expand_ranges
from bitext.text.word_array import WordArray


@dataclass(frozen=True)
class Pieces:
    """Piece p is `codes[start[p]:end[p]]`. `content` is the union of its characters' classes."""

    start: NDArray[np.int64]
    end: NDArray[np.int64]
    content: NDArray[np.uint8]


@cache
def _rules() -> tuple[re.Pattern[str], Codes]:
    rules = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    pattern = f"({'|'.join(rules['pieces'])})|{'|'.join(rules['joiners'])}"
    pattern = pattern.replace("{letter}", r"[^\W\d_\u0600-\u08ff]")
    return re.compile(pattern), encode(rules["repeating"])


def find_pieces(text: CleanText, protected: Protected, unspaced: Script | None = None) -> Pieces:
    """Text in an `unspaced` script is cut into characters."""
    exceptions, repeating = _rules()
    classes = text.classes.copy()
    forced_end = np.zeros(len(classes), np.int32)
    classes[protected.separators] = MARK

    may_match = (classes[1:] == LETTER) & (classes[:-1] & (DIGIT | SYMBOL | MARK) > 0)
    may_match |= (text.codes[:-1] == ord("'")) | (text.codes[:-1] == ord("’"))
    content = np.bitwise_or.reduceat(classes, text.bounds[:-1])
    mixed = ((content & DIGIT) != 0) | ((content & (LETTER | SYMBOL)) == (LETTER | SYMBOL))
    tried = WordArray(text.codes, text.bounds).owners(may_match.nonzero()[0])
    tried = tried[mixed[tried]]
    places = expand_ranges(text.bounds[tried], text.bounds[tried + 1] - text.bounds[tried])
    for match in exceptions.finditer(decode(text.codes[places])):
        if match.lastindex:
            forced_end[places[match.start()]] = places[match.end()]
        else:
            classes[places[match.start()]] = MARK  # Like an accent, it stays with what precedes.

    if unspaced:
        # A symbol is a piece of its own, together with the marks that follow it.
        letter, continues = _characters_of(unspaced, text.codes, classes)
        classes[letter] = SYMBOL
        classes[continues] = MARK

    forced_end[expand_ranges(protected.start, protected.end - protected.start)] = 0
    forced_end[protected.start], classes[protected.start] = protected.end, SYMBOL

    start, end = np.empty((2, len(classes)), np.int64)
    content = np.empty(len(classes), np.uint8)
    count = kernels.find_pieces(text.codes, classes, forced_end, repeating, start, end, content)
    if unspaced:
        content[:count][letter[start[:count]]] = LETTER
    piece = find_keys(start[:count], protected.start)
    content[piece[piece < count]] = protected.content[piece < count]
    return Pieces(start[:count], end[:count], content[:count])


def _characters_of(
    script: Script, codes: Codes, classes: NDArray[np.uint8]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which codes are the script's letters, and which of those stay with the code before."""

    def among(letters: str) -> NDArray[np.bool_]:
        found = np.zeros(len(codes), bool)
        for first, last in ranges_of(letters):
            found |= (codes >= ord(first)) & (codes <= ord(last))
        return found

    own, run = among(script.all_letters), among(script.runs)
    continues = among(script.trailing)
    continues[1:] |= among(script.leading)[:-1] | (run[1:] & run[:-1])
    continues[1:] &= own[:-1]
    return own & (classes != MARK), own & continues

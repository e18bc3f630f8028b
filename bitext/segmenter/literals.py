"""Keeping what the scanner says is no word out of the segmenter's cuts."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.segmenter.characters import CleanText
from bitext.segmenter.kernels import DIGIT, LETTER, SYMBOL
from bitext.segmenter.segments import LITERALS
from bitext.text.code_points import TRAITS, CharacterTable, Trait
from bitext.text.scanner import Kind, Span, literals_by_index, may_open_literals
from bitext.text.vocabulary import join_keys, lengths_of
from bitext.text.word_array import WordArray

Literals = Mapping[int, Sequence[Span]]
"""The literals of some tokens, by each token's index."""

_SILENT = "\u00ad"
_LIKE_PUNCTUATION = (Kind.TAG, Kind.ENTITY, Kind.EMOJI, Kind.ACCELERATOR)
_PROSE_MARKS = ".,;:!?()\"'،؛؟«»“”\n"
_IN_A_WORD, _SIGN = 1, 2
_WITHIN_A_RANGE = "-–‑/×"


class Protected(NamedTuple):
    """Places among a clean text's codes.

    Each `start:end` is one piece, which counts as having `content` and is `LITERALS[literal]`.
    The `separators` stay inside their numbers.
    """

    start: NDArray[np.int64]
    end: NDArray[np.int64]
    content: NDArray[np.int64]
    literal: NDArray[np.int64]
    separators: NDArray[np.int64]

    @classmethod
    def of(cls, text: CleanText, literals: Literals) -> "Protected":
        whole, separators = [], []
        for token, spans in literals.items():
            for span in spans:
                if span.kind is Kind.NUMBER:
                    separators += [(token, span.start + place) for place in _separators(span)]
                elif not _is_silent(span):
                    whole.append((token, span.start, span.end, *_behaviour(span)))
        token_of, starts, ends, content, literal = np.array(whole, np.int64).reshape(-1, 5).T
        if not whole and not separators:
            return cls(starts, ends, content, literal, starts)
        keys = join_keys(
            np.arange(len(text.bounds) - 1).repeat(lengths_of(text.bounds)), text.offsets
        )
        start, end = (keys.searchsorted(join_keys(token_of, edge)) for edge in (starts, ends))
        inner = keys.searchsorted(join_keys(*np.array(separators, np.int64).reshape(-1, 2).T))
        spelled = start < end
        return cls(start[spelled], end[spelled], content[spelled], literal[spelled], inner)


def scan_tokens(tokens: WordArray) -> Literals:
    """Find the literals of each token by itself.

    Tokens that differ only in their digits are scanned as one, so a span's text may have others.
    """
    which = _unusual(tokens)
    if not len(which):
        return {}
    unusual = tokens.take(which)
    codes = unusual.codes
    is_digit = (codes > ord("0")) & (codes <= ord("9"))
    is_digit[1:] &= TRAITS[codes[:-1]] & Trait.ALPHABETIC == 0  # As in mp3, it is part of a name.
    codes[is_digit] = ord("1")
    shapes, ids = unusual.numbered()
    found = literals_by_index(shapes.strings)
    pairs = zip(which.tolist(), ids.tolist(), strict=True)
    return {token: found[shape] for token, shape in pairs if shape in found}


def opening_tokens(tokens: WordArray) -> NDArray[np.intp]:
    """The tokens that may open a literal that goes on past a space."""
    which = tokens.owners((_ROLES[tokens.codes] == _SIGN).nonzero()[0])
    return which[may_open_literals(tokens.take(which).strings)] if len(which) else which


def without_accelerators(tokens: WordArray, literals: Literals) -> WordArray:
    """The mark in Sa&ve gives way to an invisible character, so that no offset moves."""
    marks = [(t, s.start) for t, spans in literals.items() for s in spans if _is_silent(s)]
    if not marks:
        return tokens
    token, start = np.array(marks).T
    codes = tokens.codes.copy()
    codes[tokens.bounds[token] + start] = ord(_SILENT)
    return WordArray(codes, tokens.bounds)


def _unusual(tokens: WordArray) -> NDArray[np.intp]:
    """Nearly all tokens are a word or a whole number between marks. These are the others."""
    weights = _ROLES[tokens.codes]
    weights[1:] -= weights[1:] & weights[:-1] & _IN_A_WORD  # A run of letters counts once.
    return (np.add.reduceat(weights, tokens.bounds[:-1]) > _IN_A_WORD).nonzero()[0]


def _role(character: str) -> int:
    if character in _PROSE_MARKS:
        return 0
    return _IN_A_WORD if character.isalnum() else _SIGN


_ROLES = CharacterTable(_role)


def _is_silent(span: Span) -> bool:
    return span.kind is Kind.ACCELERATOR and len(span.text) == 1


def _behaviour(span: Span) -> tuple[int, int]:
    """What the span counts as being made of, and its number in `LITERALS`."""
    if span.form == "serial":  # B52 and H1N1 are names, and may be terms.
        return LETTER, 0
    return SYMBOL if span.kind in _LIKE_PUNCTUATION else DIGIT, LITERALS.index(span.kind)


def _separators(number: Span) -> list[int]:
    """The two ends of a range are numbers of their own, which a translation may move apart."""
    text = number.text
    if text.isdigit():
        return []
    apart = _WITHIN_A_RANGE if number.form == "range" else ""
    return [
        place
        for place in range(1, len(text) - 1)
        if not text[place].isalnum()
        and text[place] not in apart
        and text[place - 1].isdigit()
        and text[place + 1].isdigit()
    ]

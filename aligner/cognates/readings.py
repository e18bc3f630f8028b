"""The ways in which each segment can be read as a name or loanword.

The segmenter can't always tell a name's first or last letters from a clitic, and the article is
part of some names (الجزائر, Algeria). So a stem is also read with its neighbours, or cut short.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from aligner.cognates.skeletons import NO_SKELETON, Ints, join_two, plain_spellings, skeletons_of
from bitext.kernels.compiling import kernel
from bitext.segmenter import Kind, Segments
from bitext.segmenter.clitics import load_clitics
from bitext.segmenter.segments import IS_PROCLITIC
from bitext.text.code_points import Trait, decode, encode
from bitext.text.word_array import WordArray

_DIGIT_GROUPING = re.compile(r"(?<=\d)[,.](?=\d)")
_SHORTEST_STEM = 3


class Reading(IntEnum):
    STEM = 0
    WITH_CLITIC_BEFORE = 1
    WITH_PRONOUN = 2
    LESS_FIRST_LETTER = 3


_, _WITH_CLITIC_BEFORE, _WITH_PRONOUN, _LESS_FIRST_LETTER = map(int, Reading)
_WORD, _CONJUNCTION, _PRONOUN = map(int, (Kind.WORD, Kind.CONJUNCTION, Kind.PRONOUN))


@dataclass(frozen=True)
class Readings:
    """Reading r of the table's row t has the number `t * len(Reading) + r`."""

    segments: Segments
    plain: WordArray  # For each form.
    skeletons: Ints  # (rows, readings); NO_SKELETON where a row has no such reading.

    @classmethod
    def of(cls, segments: Segments, with_clitics: bool) -> "Readings":
        plain = _without_digit_grouping(plain_spellings(segments.form_array))
        own = skeletons_of(plain)[segments.form_ids]
        skeletons = np.full((len(own), len(Reading)), NO_SKELETON, np.int32)
        skeletons[:, Reading.STEM] = np.where(segments.kind == Kind.WORD, own, NO_SKELETON)
        if with_clitics:
            _add_clitic_readings(segments, plain, own, skeletons)
        return cls(segments, plain, skeletons)

    def spell(self, readings: NDArray[np.integer]) -> WordArray:
        rows, ways = np.divmod(readings, len(Reading))
        before, after = ways == Reading.WITH_CLITIC_BEFORE, ways == Reading.WITH_PRONOUN
        forms, two = self.segments.form_ids, before | after
        first, second = forms[rows - before], forms[rows + after]
        # A reading of one segment has it first, and nothing of the second.
        cut = ways == Reading.LESS_FIRST_LETTER
        skipped = cut, np.where(two, 0, self.segments.form_array.lengths[second])
        return self.segments.form_array.compose(
            np.column_stack([first, second]).ravel(),
            np.column_stack(skipped).ravel(),
            np.arange(2 * len(rows)) % 2 == 1,
        )


def _without_digit_grouping(words: WordArray) -> WordArray:
    first, every = words.traits.first, words.traits.every
    which = (first & ~every & Trait.DIGIT).nonzero()[0]
    if not len(which):
        return words
    text = _DIGIT_GROUPING.sub("", decode(words.take(which).codes))
    return words.replaced(which, WordArray(encode(text)))


@cache
def _clitic_letters() -> WordArray:
    return WordArray.of(
        [letters for letters in load_clitics().written_prefixes if len(letters) == 1]
    )


def _add_clitic_readings(segments: Segments, plain: WordArray, own: Ints, skeletons: Ints) -> None:
    uncut = plain.affix_lengths(_clitic_letters(), _SHORTEST_STEM, False).nonzero()[0]
    shortened = np.full(len(plain), NO_SKELETON, np.int32)
    shortened[uncut] = skeletons_of(plain.compose(uncut, 1))
    _read_clitics(segments.bounds, segments.kind, own, shortened.take(segments.form_ids), skeletons)


@kernel
def _read_clitics(
    bounds: Ints, kind: NDArray[np.uint8], own: Ints, shortened: Ints, skeletons: Ints
) -> None:
    for token in range(len(bounds) - 1):
        for row in range(bounds[token], bounds[token + 1]):
            if kind[row] != _WORD:
                continue
            follows_clitic = row > bounds[token] and IS_PROCLITIC[kind[row - 1]]
            if follows_clitic:
                skeletons[row, _WITH_CLITIC_BEFORE] = join_two(own[row - 1], own[row])
            if not follows_clitic or kind[row - 1] == _CONJUNCTION:
                skeletons[row, _LESS_FIRST_LETTER] = shortened[row]
            if row + 1 < bounds[token + 1] and kind[row + 1] == _PRONOUN:
                skeletons[row, _WITH_PRONOUN] = join_two(own[row], own[row + 1])

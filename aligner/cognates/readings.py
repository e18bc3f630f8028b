"""The ways in which each segment can be read as a name or loanword.

The segmenter can't always tell a name's first or last letters from a clitic, and the article is
part of some names (الجزائر, Algeria). So a stem is also read with its neighbours, or cut short.
"""

import re
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from aligner.cognates.skeletons import NO_SKELETON, Ints, joined, plain_spellings, skeletons_of
from bitext.segmenter import Kind, Segments
from bitext.segmenter.clitics import load_clitics

_DIGIT_GROUPING = re.compile(r"(?<=\d)[,.](?=\d)")


class Reading(IntEnum):
    STEM = 0
    WITH_CLITIC_BEFORE = 1
    WITH_PRONOUN = 2
    LESS_FIRST_LETTER = 3


@dataclass(frozen=True)
class Readings:
    """Reading r of the table's row t has the number `t * len(Reading) + r`."""

    segments: Segments
    plain: list[str]  # For each form.
    skeletons: Ints  # (rows, readings); NO_SKELETON where a row has no such reading.
    hyphen: int  # Its form, or -1.

    @classmethod
    def of(cls, segments: Segments) -> "Readings":
        plain = [
            _DIGIT_GROUPING.sub("", word) if word[:1].isdigit() else word
            for word in plain_spellings(segments.forms)
        ]
        kind = segments.kind
        own = skeletons_of(plain)[segments.form_ids]
        skeletons = np.full((len(kind), len(Reading)), NO_SKELETON, np.int32)
        word = kind == Kind.WORD
        proclitic = np.isin(kind, [Kind.CONJUNCTION, Kind.PREPOSITION, Kind.FUTURE, Kind.ARTICLE])
        continues = np.ones(len(kind) + 1, bool)
        continues[segments.bounds] = False
        after_clitic = word & continues[:-1] & np.roll(proclitic, 1)
        before_pronoun = word & continues[1:] & np.roll(kind == Kind.PRONOUN, -1)

        skeletons[word, Reading.STEM] = own[word]
        rows = np.flatnonzero(after_clitic)
        skeletons[rows, Reading.WITH_CLITIC_BEFORE] = joined(own[rows - 1], own[rows])
        rows = np.flatnonzero(before_pronoun)
        skeletons[rows, Reading.WITH_PRONOUN] = joined(own[rows], own[rows + 1])
        letters = {prefix.letters for prefix in load_clitics().prefixes}
        uncut = np.array([len(form) > 3 and form[0] in letters for form in plain], bool)
        shortened = np.full(len(plain), NO_SKELETON, np.int32)
        shortened[uncut] = skeletons_of(
            [plain[form][1:] for form in np.flatnonzero(uncut).tolist()]
        )
        rows = np.flatnonzero(word & ~(after_clitic & np.roll(kind != Kind.CONJUNCTION, 1)))
        skeletons[rows, Reading.LESS_FIRST_LETTER] = shortened[segments.form_ids[rows]]
        return cls(segments, plain, skeletons, plain.index("-") if "-" in plain else -1)

    def spell(self, readings: NDArray[np.integer]) -> list[str]:
        forms, form_ids = self.segments.forms, self.segments.form_ids
        rows, ways = np.divmod(readings, len(Reading))
        first = form_ids[rows - (ways == Reading.WITH_CLITIC_BEFORE)].tolist()
        second = form_ids[rows + (ways == Reading.WITH_PRONOUN)].tolist()
        return [
            forms[a] + forms[b] if two else forms[a][cut:]
            for a, b, two, cut in zip(
                first,
                second,
                np.isin(ways, [Reading.WITH_CLITIC_BEFORE, Reading.WITH_PRONOUN]).tolist(),
                (ways == Reading.LESS_FIRST_LETTER).tolist(),
                strict=True,
            )
        ]

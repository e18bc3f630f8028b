"""Truecasing by Moses' rule."""

from collections.abc import Sequence
from operator import ne
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.text.vocabulary import TokenizedText, lengths_of, run_sums
from smt.translation.preparation.marking import MARKUP, START
from smt.translation.preparation.rules import TEXT_RULES

PLACES = INSIDE, FIRST, IN_LOWERED_LINE = range(3)
"""Only inside a sentence, in a line that has capitals, does a word's case say anything of it."""


class SentenceMarks(NamedTuple):
    """For each word of a vocabulary, whether it ends a sentence and whether it may open one."""

    ends: NDArray[np.bool_]
    openers: NDArray[np.bool_]
    capitals: NDArray[np.bool_]
    """Whether it has a capital."""

    @classmethod
    def of(cls, words: Sequence[str]) -> "SentenceMarks":
        ends, openers = (set(TEXT_RULES[name]) for name in ("sentence_ends", "sentence_openers"))
        openers.update(word for word in words if word.startswith(START + MARKUP))
        flags = (
            map(ends.__contains__, words),
            map(openers.__contains__, words),
            map(ne, words, map(str.lower, words)),
        )
        return cls(*(np.fromiter(own, bool, len(words)) for own in flags))

    def places(self, text: TokenizedText, mends_case: bool) -> NDArray[np.uint8]:
        """Return each token's place: `INSIDE`, `FIRST` or, with `mends_case`, `IN_LOWERED_LINE`."""
        places = self._starts(text.ids, text.bounds).view(np.uint8)
        if mends_case:
            capitals = run_sums(self.capitals.take(text.ids), text.bounds)
            places[(capitals == 0).repeat(lengths_of(text.bounds))] = IN_LOWERED_LINE
        return places

    def _starts(self, ids: NDArray[np.int32], bounds: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Whether each token is the first word of a sentence."""
        starts = np.append(True, self.ends[ids])
        starts[bounds] = True
        starts = starts[:-1]
        # A start passes over any openers to the next token.
        decides = starts | ~np.append(False, self.openers[ids])[:-1]
        return starts[np.maximum.accumulate(np.arange(len(starts)) * decides)]


def learn_cases(
    words: Sequence[str], inside: NDArray[np.int64], anywhere: NDArray[np.int64]
) -> dict[str, str]:
    """For each word in lower case, its commonest form inside sentences.

    A word that is never seen there stays as it is written.
    """
    cased = [number for number, word in enumerate(words) if word.lower() != word.upper()]
    ranked = np.array(cased, np.intp)[np.lexsort((anywhere[cased], inside[cased]))]
    return {words[number].lower(): words[number] for number in ranked.tolist()}

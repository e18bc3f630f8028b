"""Truecasing by Moses' rule, over a whole text at once."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from bitext.vocabulary import TokenizedText, number_strings
from smt.preparation.knowledge import KNOWLEDGE


def learn_cases(text: TokenizedText) -> dict[str, str]:
    """For each word in lower case, its commonest form inside sentences.

    A word that only ever opens sentences stays as it is written.
    """
    inside = np.bincount(text.ids[~_sentence_starts(text)], minlength=len(text.types))
    anywhere = np.bincount(text.ids, minlength=len(text.types))
    ranked = (text.types[number] for number in np.lexsort((anywhere, inside)).tolist())
    commonest = {form.lower(): form for form in ranked}
    return {lower: form for lower, form in commonest.items() if lower != lower.upper()}


def truecase(text: TokenizedText, cases: Mapping[str, str], everywhere: bool) -> TokenizedText:
    """Give the first word of each sentence, or every word, its commonest form.

    Unless every word is changed, an unknown one may well be a name, and is left alone.
    """
    usual = [cases.get(word.lower(), word.lower() if everywhere else word) for word in text.types]
    types, ids = number_strings([*text.types, *usual])
    changed = everywhere or _sentence_starts(text)
    return TokenizedText(types, ids[text.ids + len(text.types) * changed], text.bounds)


def _sentence_starts(text: TokenizedText) -> NDArray[np.bool_]:
    def tokens_among(words: list[str]) -> NDArray[np.bool_]:
        return np.array([word in words for word in text.types], bool)[text.ids]

    starts = np.append(True, tokens_among(KNOWLEDGE["sentence_ends"]))
    starts[text.bounds] = True
    starts, openers = starts[:-1], tokens_among(KNOWLEDGE["sentence_openers"])
    # A start passes over any openers to the next token.
    decides = starts | ~np.append(False, openers)[:-1]
    return starts[np.maximum.accumulate(np.arange(len(starts)) * decides)]

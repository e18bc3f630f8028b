"""A word as its lemma and its factor, which is what its spelling adds to the lemma's."""

from collections.abc import Sequence

import numpy as np

from aligner.analysis import UPOS, Analyzer
from bitext.languages import Language
from bitext.segmenter import Kind
from smt.translation.preparation.rules import TEXT_RULES

_ARTICLE = TEXT_RULES["terms"]["article"]
_NOMINAL = [UPOS.index(tag) for tag in ("NOUN", "PROPN", "ADJ")]
_SHORTEST_STEM = 3
_WORDS_AT_A_TIME = 20_000


def factor_of(word: str, lemma: str) -> str:
    """Return the affixes around a star, as `*ing` or `ال*ات`, or with a tilde if the stem changes.

    Both words must be folded. A lemma may lose a letter at either end, as "city" does in "cities".
    """
    parts = [part for part in (lemma[:-1], lemma[1:], lemma[1:-1]) if len(part) >= _SHORTEST_STEM]
    for stem in filter(None, (lemma, *parts)):
        before, found, after = word.partition(stem)
        if found:
            return f"{before}*{after}"
    if word.startswith(_ARTICLE):
        return _ARTICLE + "~"
    return word[:1] * (word[:1] != lemma[:1]) + "~"


def read_alone(words: Sequence[str], language: Language) -> tuple[list[str], list[bool]]:
    """Return each word's folded lemma out of context, and whether it is a noun or an adjective.

    What is not made of letters has an empty lemma. Without an analyser a word is its own lemma.
    """
    lemmas, is_nominal = [word * word.isalpha() for word in words], [False] * len(words)
    asked = [number for number, lemma in enumerate(lemmas) if lemma and language.analyzer]
    for first in range(0, len(asked), _WORDS_AT_A_TIME):
        numbers = np.array(asked[first : first + _WORDS_AT_A_TIME])
        found = Analyzer.of(language).analyze([words[number] for number in numbers.tolist()])
        rows = np.flatnonzero(found.kind == Kind.WORD)
        owners = numbers[found.bounds.searchsorted(rows, "right") - 1]
        columns = owners, found.lemma_ids[rows], np.isin(found.tags[rows], _NOMINAL)
        for number, lemma, nominal in zip(*(column.tolist() for column in columns), strict=True):
            lemmas[number], is_nominal[number] = found.lemmas[lemma], nominal
    return language.fold_all(lemmas), is_nominal

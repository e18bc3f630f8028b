"""The facts about each vocabulary entry from which the taggers' features are made."""

from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import lemma_kernels
from aligner.analysis.morphology import ANY_CLASS, morphology_of
from aligner.analysis.shared_rules import read_data
from aligner.analysis.spelling import Spellings
from aligner.analysis.word_list import FIELDS, LEMMA_OF, LEXICON, WordList
from aligner.analysis.words import Words
from bitext.languages import Language
from bitext.runtime.workers import for_each
from bitext.text.code_points import Trait
from bitext.text.word_array import WordArray

_EDGES = range(1, lemma_kernels.EDGE + 1)
_SPELLING = ("length", "shape", *(f"prefix{n}" for n in _EDGES), *(f"suffix{n}" for n in _EDGES))
FACTS = (*_SPELLING, *FIELDS, "word", "case", "paradigms", "classes", "kind", "definite", "tag")
"""The columns of a table of facts, which `data/features.toml` describes."""

_WORD, _CASE, _PARADIGMS, _CLASSES, _KIND, _DEFINITE, TAG = range(len(FACTS) - 7, len(FACTS))
_BATCH = 4096


@cache
def _shapes() -> NDArray[np.int64]:
    letters = read_data("features")["pattern_letters"]
    shapes = np.ones(max(map(ord, letters)) + 2, np.int64)
    shapes[list(map(ord, letters))] = np.arange(len(letters)) + 2
    return shapes


def describe_entries(
    language: Language,
    word_list: WordList,
    words: Words,
    spellings: Spellings,
    threads: int | None = 1,
) -> NDArray[np.int32]:
    """A row of `FACTS` for each entry, and a last one for beyond the line. No tag is known yet."""
    facts = np.zeros((len(words.forms), len(FACTS)), np.int32)
    lemma_kernels.describe_spelling(spellings.folded, spellings.bounds, _shapes(), facts)
    facts[:, len(_SPELLING) : _WORD] = word_list.profile(spellings.keys)
    facts[:, _WORD] = spellings.keys
    facts[:, _CASE] = _cases(words.forms)
    add = partial(_add_analyses, language, word_list, spellings, facts)
    for_each(add, range(0, len(facts), _BATCH), threads)
    entries = np.full((len(words.form) + 1, len(FACTS)), -1, np.int32)
    entries[:-1] = facts.take(words.form, axis=0)
    entries[:-1, _KIND], entries[:-1, _DEFINITE] = words.kind, words.definite
    return entries


def _cases(forms: WordArray) -> NDArray[np.integer]:
    """A number for each way of mixing capitals, digits and other signs."""
    some, every, first, _ = forms.traits
    cased = some & (Trait.UPPER | Trait.LOWER | Trait.TITLE)
    of_letters = (
        2 * (cased == Trait.UPPER) + 4 * (cased == Trait.LOWER) + 8 * (every & Trait.ASCII > 0)
    )
    of_others = 16 + 2 * (first & Trait.ALPHABETIC > 0) + 4 * (some & Trait.ASCII_DIGIT > 0)
    return np.where(every & Trait.ALPHABETIC, of_letters, of_others) + (first & Trait.UPPER > 0)


def _add_analyses(
    language: Language,
    word_list: WordList,
    spellings: Spellings,
    table: NDArray[np.int32],
    first: int,
) -> None:
    """Note the paradigms, and their word classes, that lead from each form to a listed lemma."""
    morphology, facts = morphology_of(language), table[first : first + _BATCH]
    forms = np.arange(first, first + len(facts), dtype=np.int32)
    proposals = morphology.propose(spellings, forms, np.full(len(forms), ANY_CLASS, np.int32))
    profiles = word_list.profile(proposals.lemmas.keys)
    word_class = morphology.word_class[proposals.inflection]
    listed = (profiles[:, LEXICON] | profiles[:, LEMMA_OF]) & word_class
    paradigms = (listed > 0) << morphology.paradigm[proposals.inflection] % 31
    starts = (proposals.inflection == 0).nonzero()[0]
    facts[:, _PARADIGMS] = np.bitwise_or.reduceat(paradigms, starts)
    facts[:, _CLASSES] = np.bitwise_or.reduceat(listed, starts)

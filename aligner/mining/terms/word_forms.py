"""The forms that each word may take in a term, by the rules of its language's `terms.toml`."""

import re
from enum import IntEnum
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from aligner.analysis.spelling import lower_case
from aligner.mining.terms.general_language import general_language
from aligner.mining.terms.grammar import TermGrammar, rewritten
from aligner.mining.terms.readings import LemmaReadings
from aligner.mining.terms.runs import Ints
from bitext.text.code_points import Trait, encode
from bitext.text.folding import fold_words
from bitext.text.word_array import WordArray

_SHORT_WORD = 4


class Form(IntEnum):
    WRITTEN = 0
    CORRECTED = 1  # With the hamza and the dots that its writer left out.
    NOMINATIVE = 2
    CONSTRUCT = 3
    MASCULINE = 4
    LEMMA = 5


def word_forms(readings: LemmaReadings) -> tuple[WordArray, Ints, Ints]:
    """Return distinct spellings, that of each `Form` of each reading, and each one's lower case.

    The second array has the shape (forms, readings). Both hold indices into the spellings.
    """
    grammar, written, lemmas = readings.grammar, readings.forms, readings.lemmas
    # A lemma may have a capital that the treebank gave it.
    lower = np.flatnonzero(
        written.traits.some & (Trait.UPPER | Trait.LOWER | Trait.TITLE) == Trait.LOWER
    )
    lemmas = lemmas.replaced(lower, lower_case(lemmas.take(lower)))
    distinct, ids = WordArray.joined([written, lemmas]).numbered()
    plain, lemmas = map(_corrected(grammar, distinct).take, ids.reshape(2, -1))
    changed, bare = _nominatives(grammar, plain, lemmas)
    nominative, masculine = plain.replaced(changed, bare), plain
    plurals = changed[bare.lengths >= plain.lengths[changed]]
    shortened = rewritten(grammar.rules.get("construct", ()), nominative.take(plurals))
    construct = nominative.replaced(plurals, shortened)
    if "feminine" in grammar.rules:
        feminine = np.flatnonzero(readings.matching("feminine"))
        without_ending = rewritten([(grammar.rules["feminine"], "")], plain.take(feminine))
        masculine = nominative.replaced(feminine, without_ending)
    every = written, plain, nominative, construct, masculine, lemmas
    spellings, ids = WordArray.joined(every).numbered()
    capitals = np.flatnonzero(spellings.traits.first & Trait.UPPER)
    lowered = np.arange(len(spellings), dtype=np.int32)
    lowered[capitals] = len(spellings) + np.arange(len(capitals))
    spellings = WordArray.joined([spellings, lower_case(spellings.take(capitals))])
    return spellings, ids.reshape(len(Form), -1), lowered


def _corrected(grammar: TermGrammar, forms: WordArray) -> WordArray:
    """Respell the words that lack their hamza or dots, or that have a hamza too many."""
    if "corrections" not in grammar.rules:
        return forms
    language, general = grammar.language, general_language(grammar.language)
    usual, keys, codes = general.usual_spellings, fold_words(forms, language), forms.codes.copy()
    for letter, other in grammar.rules.get("last_letters", {}).items():
        ends_so = forms.codes[forms.bounds[1:] - 2] == ord(letter)
        tried = np.flatnonzero(ends_so & (general.counts_of(forms) == 0))
        pairs = zip(forms.take(tried), keys.take(tried), strict=True)
        is_usual = [usual.get(key, "")[1:] == (form[:-1] + other)[1:] for form, key in pairs]
        codes[forms.bounds[tried[is_usual] + 1] - 2] = ord(other)
    # A writer who put a hamza probably meant it: أعلام is not إعلام.
    bare_letters = encode("".join(folded for _, folded in language.spelling.folded))
    left = np.flatnonzero(np.isin(forms.codes[forms.bounds[:-1]], bare_letters))
    for ending in "", *language.stem_endings:
        words = keys.take(left)
        lengths = words.affix_lengths(WordArray.of([ending]), 0, True)
        stems = words.cut(0, words.lengths - lengths)
        is_known = general.knows(stems) & (lengths == len(ending))
        found, left = left[is_known], left[~is_known]
        known = zip(
            found.tolist(), forms.take(found), stems.take(np.flatnonzero(is_known)), strict=True
        )
        for number, form, stem in known:
            if len(stem) > 2 and usual.get(stem, "")[1:-1] == form[1 : len(stem) - 1]:
                codes[forms.bounds[number]] = ord(usual[stem][0])
    return WordArray.of(rewritten(grammar.rules["corrections"], WordArray(codes, forms.bounds)))


def _nominatives(
    grammar: TermGrammar, forms: WordArray, lemmas: WordArray
) -> tuple[NDArray[np.intp], WordArray]:
    """Find the `forms` that have an ending of case, and spell them without it."""
    if "nominative" not in grammar.rules:
        return np.empty(0, np.intp), WordArray.of([])
    general, accusative = general_language(grammar.language), grammar.rules.get("accusative", "")
    first, second = (forms.codes.take(forms.bounds[:-1] + n, mode="clip") for n in (0, 1))
    initial = lemmas.codes[lemmas.bounds[:-1]]
    has_lemma = (forms.keys() != lemmas.keys()) & ((initial == first) | (initial == second))
    ending = forms.affix_lengths(WordArray.of([accusative]), _SHORT_WORD, True)
    bare = forms.cut(0, forms.lengths - ending)
    is_unknown = ~has_lemma & (general.counts_of(forms) == 0) & (general.counts_of(bare) > 0)
    bases = lemmas.replaced(np.flatnonzero(is_unknown), bare.take(np.flatnonzero(is_unknown)))
    tried = np.flatnonzero(has_lemma | is_unknown)
    left = dict(
        zip(
            tried.tolist(),
            map("\t".join, zip(forms.take(tried), bases.take(tried), strict=True)),
            strict=True,
        )
    )
    found: dict[int, str] = {}
    for pattern, replacement in grammar.rules["nominative"]:
        rule = re.compile(pattern)
        for number in list(compress(left, map(rule.match, left.values()))):
            found[number] = rule.sub(replacement, left.pop(number))
    return np.array(list(found), np.intp), WordArray.of(list(found.values()))

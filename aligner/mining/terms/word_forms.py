"""The forms that each word may take in a term, by the rules of its language's `terms.toml`."""

import re
from enum import IntEnum

import numpy as np

from aligner.analysis.spelling import lower_case
from aligner.mining.terms.general_language import general_language
from aligner.mining.terms.grammar import TermGrammar, rewritten
from aligner.mining.terms.readings import LemmaReadings
from aligner.mining.terms.runs import Ints
from bitext.text.code_points import Trait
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
    lower = np.flatnonzero(readings.cases == Trait.LOWER)
    lemmas = lemmas.replaced(lower, lower_case(lemmas.take(lower)))
    distinct, ids = WordArray.joined([written, lemmas]).numbered()
    plain, lemmas = map(
        WordArray.of(_corrected(grammar, distinct.strings)).take, ids.reshape(2, -1)
    )
    endings = _nominatives(grammar, plain.strings, lemmas.strings)
    changed, bare = np.array(list(endings), int), WordArray.of(list(endings.values()))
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


def _corrected(grammar: TermGrammar, forms: list[str]) -> list[str]:
    """Respell the words that lack their hamza or dots, or that have a hamza too many."""
    if "corrections" not in grammar.rules:
        return forms
    language = grammar.language
    general, respelled = general_language(language), list(forms)
    spellings, endings = general.usual_spellings, ("", *language.stem_endings)
    last_letters = grammar.rules.get("last_letters", {})
    bare_letters = {folded for _, folded in language.spelling.folded}
    for number, (form, key) in enumerate(zip(forms, language.fold_all(forms), strict=True)):
        if form[-1:] in last_letters and form not in general.counts:
            other = form[:-1] + last_letters[form[-1]]
            respelled[number] = other if spellings.get(key, "")[1:] == other[1:] else form
        # A writer who put a hamza probably meant it: أعلام is not إعلام.
        if form[:1] in bare_letters:
            stems = (key[: len(key) - len(ending)] for ending in endings if key.endswith(ending))
            known = next((stem for stem in stems if stem in general.folded_counts), "")
            if len(known) > 2 and spellings.get(known, "")[1:-1] == form[1 : len(known) - 1]:
                respelled[number] = spellings[known][0] + respelled[number][1:]
    return rewritten(grammar.rules["corrections"], respelled)


def _nominatives(grammar: TermGrammar, forms: list[str], lemmas: list[str]) -> dict[int, str]:
    """Take the ending of case off each of `forms` that has one."""
    if "nominative" not in grammar.rules:
        return {}
    known, left = general_language(grammar.language).counts, {}
    accusative = grammar.rules.get("accusative", "")
    for number, (form, lemma) in enumerate(zip(forms, lemmas, strict=True)):
        if form != lemma and lemma[:1] in form[:2]:
            left[number] = f"{form}\t{lemma}"
        elif form.endswith(accusative) and form not in known and len(form) > _SHORT_WORD:
            bare = form.removesuffix(accusative)
            left |= {number: f"{form}\t{bare}"} if bare in known else {}
    found: dict[int, str] = {}
    for pattern, replacement in grammar.rules.get("nominative", ()):
        rule = re.compile(pattern)
        found |= {n: rule.sub(replacement, left.pop(n)) for n in list(left) if rule.match(left[n])}
    return found

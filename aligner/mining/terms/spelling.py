"""Writing a run of words as a term, as the text has it or in dictionary form, and hashing it."""

from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.mining.terms.general_language import general_language
from aligner.mining.terms.grammar import Role, role_mask
from aligner.mining.terms.phrase_keys import phrase_keys, word_keys
from aligner.mining.terms.readings import LemmaReadings
from aligner.mining.terms.runs import Flags, Ints, WordRuns
from aligner.mining.terms.word_forms import Form, word_forms
from aligner.mining.terms.words import TermWords
from bitext.kernels.hashing import Keys, number_keys, run_keys
from bitext.segmenter.clitics import load_clitics
from bitext.text.folding import fold_words
from bitext.text.vocabulary import bounds_of, expand_ranges
from bitext.text.word_array import WordArray

_NOT_IN_KEYS = role_mask(Role.HYPHEN, Role.DETERMINER, Role.POSSESSIVE, Role.RESUMPTIVE)
_NOT_IN_TRANSLATION_KEYS = _NOT_IN_KEYS | role_mask(Role.PREPOSITION, Role.FUNCTION)
_FOLLOWS_ITS_NOUN = role_mask(Role.ADJECTIVE, Role.NEGATION)


class Style(IntEnum):
    """How an occurrence is to be written."""

    AS_WRITTEN = 0
    NAME_AS_WRITTEN = 1  # A single word keeps its article.
    NAME = 2
    NOUN = 3  # With no ending of case.
    ADJECTIVE = 4  # In the masculine singular.
    VERB = 5  # With its first word as a lemma.


class Spelled(NamedTuple):
    """Occurrence n of those that were spelled is term `term[n]`, of which `example` has one."""

    term: Ints
    example: Ints
    texts: WordArray
    folded: Keys  # Of the text, whatever its case and letter variants.
    key: Keys  # Shared with its inflections and spelling variants.


class TermSpeller:
    """Spells and hashes the terms of one side of a corpus.

    Args:
        readings: That side's distinct words.
        is_translation: Give coarser keys, which need only tell one term's translations apart.
        by_form: Count a term's frequency by its forms, not by its lemmas.
    """

    def __init__(self, readings: LemmaReadings, is_translation: bool, by_form: bool) -> None:
        self.readings, self._is_translation = readings, is_translation
        self._stems, self._forms, self._lowered = word_forms(readings)
        written, corrected, nominative, _, masculine, lemma = self._forms
        self.is_misspelt: Flags = written != corrected
        self.has_case: Flags = corrected != nominative
        lengths = self._stems.lengths
        self._is_accusative: Flags = lengths[nominative] < lengths[corrected]
        general = general_language(readings.language).counts_of(self._stems)
        self.lacks_masculine: Flags = (general[corrected] > 0) & (general[masculine] == 0)
        self.only_in_case: Flags = nominative == lemma  # Nothing else sets it apart from its lemma.

        # What may stand before a word: a space, the article, or what a clitic leaves of it.
        article = load_clitics().rules["article"]
        self._joint_texts = ["", " ", article, " " + article, article[1:]]
        joints, folded = WordArray.of(self._joint_texts), fold_words(self._stems, readings.language)
        self._pieces = WordArray.joined([joints, self._stems])
        self._folded_pieces = WordArray.joined([joints, folded])
        self._counted = readings.folded_forms if by_form else readings.folded_lemmas
        self.word_keys = word_keys(self._counted)
        grammar = readings.grammar
        if is_translation:
            lemmas, ids = readings.folded_lemmas.numbered()
            self._keys = WordArray.of(grammar.translation_keys(lemmas)).take(ids)
        else:
            stems, ids = folded.numbered()
            self._keys = WordArray.of(grammar.keys(stems)).take(ids)

    def spell(self, words: TermWords, runs: WordRuns, style: NDArray[np.integer]) -> Spelled:
        """Write each run of `words` in its `Style`."""
        features = words.role * np.int32(len(Role)) + words.word_class
        for flag in (
            words.capitals.lowered,
            words.capitals.in_name,
            words.is_clitic,
            words.attached,
            words.definite,
            words.has_pronoun,
        ):
            features = features * np.int32(2) + flag
        keys = (run_keys(values, runs.first, runs.lengths) for values in (words.reading, features))
        term, example = number_keys(3 * next(keys) + next(keys) + style)
        runs, style = runs.take(example), style[example]
        places, bounds = expand_ranges(runs.first, runs.lengths), bounds_of(runs.lengths)

        stem = self._forms[self._forms_in(words, runs, style, places), words.reading[places]]
        stem = np.where(words.capitals.lowered[places], self._lowered[stem], stem)
        joint = self._joints(words, runs, style, places, stem)
        pieces = np.stack([joint, stem + len(self._joint_texts)], axis=1).ravel()
        if self._is_translation:
            key = _hashed(self._keys, words, runs, _NOT_IN_TRANSLATION_KEYS)
        else:
            # A source's key follows from its spelling, so that no spelling has two rows.
            stem[_NOT_IN_KEYS[words.role[places]]] = self._forms[Form.WRITTEN, -1]
            key = phrase_keys(self._keys, stem, bounds[:-1], bounds[1:])
        folded = phrase_keys(self._folded_pieces, pieces, 2 * bounds[:-1], 2 * bounds[1:])
        ends_term = np.zeros(len(pieces), bool)
        ends_term[2 * bounds[1:] - 1] = True
        return Spelled(term, example, self._pieces.compose(pieces, 0, ends_term), folded, key)

    def frequency_keys(self, words: TermWords, runs: WordRuns) -> Keys:
        """Return the key under which each run of `words` is counted."""
        keys, several = self.word_keys[words.reading[runs.first]], runs.lengths > 1
        keys[several] = _hashed(self._counted, words, runs.take(several), _NOT_IN_KEYS)
        return keys

    def _forms_in(
        self, words: TermWords, runs: WordRuns, style: NDArray[np.integer], places: Ints
    ) -> NDArray[np.int64]:
        """Choose the `Form` of each word of each run."""
        lengths, role = runs.lengths, words.role[places]
        style, first = style.repeat(lengths), runs.first.repeat(lengths)
        opens, is_head = places == first, places == first + ~words.is_content[first]
        # The head and its adjectives take their case from the sentence. Other words keep theirs.
        # After a noun with the article, so does any other word that has it.
        follows = _FOLLOWS_ITS_NOUN[words.role] | (words.definite & np.roll(words.definite, 1))
        with_head = ~WordRuns(first + 1, places + 1).any(~follows)
        with_head &= (words.role[first] < Role.NEGATION) & (style != Style.NAME)
        governs = opens & (lengths > 1).repeat(lengths) & (words.role[places + 1] == Role.NOUN)
        # The accusative's alef always goes, but a word with the article has none: البكتيريا.
        definite = words.definite[places]
        is_adjective = (style == Style.ADJECTIVE) & (is_head | (role == Role.RESUMPTIVE))
        # An adjective's lemma is masculine, unless the tagger took it for a noun.
        has_lemma = (role != Role.NOUN) & ~words.matching("feminine")[places]
        # A name keeps its last alef, unless an adjective agrees with it: اختصارا مخصصا.
        has_alef = self._is_accusative[words.reading]
        agrees = has_alef[first] & (has_alef & follows)[first + 1] & (lengths > 1).repeat(lengths)
        keeps_alef = definite | ((style == Style.NAME) & ~agrees)
        choices = {
            Form.WRITTEN: style <= Style.NAME_AS_WRITTEN,
            Form.LEMMA: ((style == Style.VERB) & opens) | (is_adjective & has_lemma),
            Form.MASCULINE: is_adjective,
            Form.CONSTRUCT: with_head & governs & ~definite,
            Form.NOMINATIVE: np.where(has_alef[places], ~keeps_alef, with_head),
        }
        return np.select(list(choices.values()), list(choices), Form.CORRECTED)

    def _joints(
        self, words: TermWords, runs: WordRuns, style: NDArray[np.integer], places: Ints, stem: Ints
    ) -> NDArray[np.int64]:
        """Choose which of the `_joint_texts` stands before each word of each run."""
        lengths = runs.lengths
        first = runs.first.repeat(lengths)
        spaced = (places > first) & ~words.attached[places]
        is_name = (style == Style.NAME) | (style == Style.NAME_AS_WRITTEN)
        bare = ((lengths == 1) & ~is_name).repeat(lengths)
        # An adjective has the article only to agree: غير الصالح, القابل للوصول.
        up_to_head = places <= first + ~words.is_content[first]
        bare |= (style == Style.ADJECTIVE).repeat(lengths) & up_to_head
        # A pronoun makes its noun definite, so the article takes its place.
        possessed = words.has_pronoun[places] & (lengths > 1).repeat(lengths)
        definite = (words.definite[places] | possessed) & ~bare
        joint = spaced + 2 * definite
        after_clitic = np.flatnonzero(definite & (places > first) & ~spaced)
        for at in after_clitic[words.is_clitic[places[after_clitic] - 1]].tolist():
            article = _article_between(self._stems[stem[at - 1]], self._stems[stem[at]][:1])
            joint[at] = self._joint_texts.index(article)
        return joint


@cache
def _article_between(clitic: str, letter: str) -> str:
    """Return the article as it is written after a clitic and before a word's first letter."""
    clitics = load_clitics()
    return clitics.attach([clitic, clitics.rules["article"]], letter)[len(clitic) : -1]


def _hashed(of_reading: WordArray, words: TermWords, runs: WordRuns, left_out: Flags) -> Keys:
    """The last reading is the empty one."""
    empty = np.int32(len(words.readings.forms) - 1)
    return phrase_keys(of_reading, np.where(left_out[words.role], empty, words.reading), *runs)

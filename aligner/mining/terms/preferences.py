"""Which occurrences of a pair show it as a glossary should.

Each occurrence votes for its own spelling of the pair. A point of penalty halves its vote, so that
one singular outweighs many plurals, and a form that the text attests outweighs one that is made.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.mining.terms.extraction import WordLinks
from aligner.mining.terms.grammar import Role, role_mask
from aligner.mining.terms.runs import Flags, Ints, WordRuns
from aligner.mining.terms.spelling import Style, TermSpeller
from aligner.mining.terms.words import TermWords
from bitext.kernels.grouping import is_among
from bitext.text.vocabulary import bounds_of, join_keys

_QUALIFIES = role_mask(Role.ADJECTIVE, Role.PARTICIPLE)
_LONGEST_WORD = 14
_VERBS = role_mask(Role.VERB, Role.PARTICIPLE)
_ENDS_HEAD_PHRASE = role_mask(Role.PREPOSITION, Role.PARTICLE)


class StyleChoice(NamedTuple):
    """For each occurrence: the `Style` of each side, and how good the result is."""

    styles: tuple[NDArray[np.int64], NDArray[np.int64]]
    penalty: NDArray[np.int64]
    doubtful: Flags  # A person would probably have to edit it.
    number_differs: Flags  # One side is plural, and the other seems not to be.


def heads(words: TermWords, runs: WordRuns) -> Ints:
    """Return the word of each run that inflects for the whole."""
    if words.grammar.rules.get("head") == "first":
        return runs.first + (~words.is_content[runs.first] & (runs.lengths > 1))
    stops = _ENDS_HEAD_PHRASE[words.role] & ~np.roll(words.role == Role.HYPHEN, 1)
    next_stop = np.append(np.flatnonzero(stops), len(stops))[bounds_of(stops)[runs.first + 1]]
    return (np.minimum(next_stop, runs.end) - 1).astype(np.int32)


def choose_styles(
    source: "OccurrenceSide",
    target: "OccurrenceSide",
    whole: Flags,
    links: WordLinks,
    surface: bool,
) -> StyleChoice:
    """Decide how to write each occurrence of a pair, and what its vote is worth.

    Args:
        source: The occurrences' terms.
        target: Their translations.
        whole: Which occurrences are not cut out of a longer phrase.
        links: All links between words.
        surface: Keep the words as they were written.
    """
    kind = _Classes.of(source, target, whole)
    plural = kind.is_noun & source.inflected
    plural_target = target.inflected | (target.head_matches("plural") & ~kind.is_name)
    plural_target &= ~kind.as_adjective & ~kind.is_finite
    compares_number = target.words.is_tagged and source.words.is_tagged
    lacks_plural = plural & ~plural_target & compares_number
    # A noun before another is singular in English, whatever it means: school closures.
    only_target_plural = plural_target & ~plural & compares_number
    miscut = target.may_be_miscut(source.words, links)

    penalty = source.spelling_penalty(surface) + target.spelling_penalty(surface)
    penalty += target.phrase_penalty(kind.is_name)
    penalty += 2 * kind.class_differs
    penalty += 2 * (kind.as_adjective & target.inflected)
    penalty += 4 * plural + 2 * lacks_plural + 3 * only_target_plural
    penalty += 2 * (kind.is_gerund | (kind.is_verb & source.inflected & ~target.has_helper))
    penalty += 4 * (~whole & ~plural & ~source.is_single & (not compares_number))
    doubtful = kind.class_differs | kind.is_finite | miscut | target.lacks_agreement
    doubtful |= _is_clause(source, target, links) | (only_target_plural & ~whole)
    number_differs = lacks_plural | (only_target_plural & ~source.is_single & ~target.is_single)
    styles = (kind.written_styles if surface else kind.dictionary_styles)(source, target)
    return StyleChoice(styles, penalty + 3 * doubtful, doubtful, number_differs)


class _Classes(NamedTuple):
    """The word classes of each occurrence. Either side helps to mend the other's tag."""

    is_name: Flags
    is_noun: Flags
    is_verb: Flags
    is_gerund: Flags
    is_finite: Flags  # The translation is a verb with a tense.
    as_adjective: Flags  # The translation is an adjective.
    class_differs: Flags

    @classmethod
    def of(cls, source: "OccurrenceSide", target: "OccurrenceSide", whole: Flags) -> "_Classes":
        role, faced = source.role, target.role
        is_name = source.words.capitals.in_name[source.head - 2 * (role == Role.NUMBER)]
        is_name &= (role != Role.ADJECTIVE) | ~source.is_single
        is_verb, is_noun = _VERBS[role] & ~is_name, (role == Role.NOUN) | is_name
        is_gerund = source.head_matches("gerund") & (faced == Role.NOUN) & ~is_name
        is_finite, tagged_so = faced == Role.VERB, faced == Role.ADJECTIVE
        looks_so, single = target.head_matches("adjective_like"), target.is_single
        as_adjective = _QUALIFIES[role] & (
            tagged_so | ((single | target.is_negated) & looks_so & ~is_finite)
        )
        # Health care is الرعاية الصحية, but health is not صحية.
        as_adjective |= single & tagged_so & (~is_noun | (looks_so & ~target.opens_phrase & ~whole))
        as_adjective &= tagged_so | ~target.lacks_masculine
        as_adjective &= ~is_name
        differs = (is_finite & ~is_verb) | (as_adjective & (is_noun | (role == Role.VERB)))
        differs |= (role == Role.ADJECTIVE) & (faced == Role.NOUN) & single & ~as_adjective
        differs |= is_noun & tagged_so & looks_so & ~single
        # Resubmitted is not إعادة الإرسال, and the lemmatiser has not found resubmit.
        is_past = source.head_matches("participle") & ~source.head_matches("gerund") & ~is_noun
        differs |= (
            is_past & source.is_single & ~source.inflected & (faced == Role.NOUN) & ~as_adjective
        )
        return cls(is_name, is_noun, is_verb, is_gerund, is_finite, as_adjective, differs)

    def written_styles(
        self, source: "OccurrenceSide", target: "OccurrenceSide"
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """A lone word still loses an ending that it owes to its sentence: جديدة, وصفا."""
        as_written = np.where(self.is_name, Style.NAME_AS_WRITTEN, Style.AS_WRITTEN)
        lone = (target.runs.lengths == 1) & ~self.is_name & (source.role != Role.ADVERB)
        agrees = lone & self.as_adjective & target.head_matches("feminine")
        has_case = lone & target.has_only_case & ~self.is_finite
        return as_written, np.select([agrees, has_case], [Style.ADJECTIVE, Style.NOUN], as_written)

    def dictionary_styles(
        self, source: "OccurrenceSide", target: "OccurrenceSide"
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        stays_participle = (source.role == Role.PARTICIPLE) & (self.as_adjective | self.is_gerund)
        to_lemma = self.is_verb & ~stays_participle & (source.runs.first == source.head)
        to_lemma &= target.role != Role.WORD  # Its translation cannot be changed to match.
        return (
            np.select([to_lemma, self.is_name], [Style.VERB, Style.NAME], Style.NOUN),
            np.select(
                [self.is_name, self.is_finite, source.role == Role.ADVERB, self.as_adjective],
                [Style.NAME, Style.VERB, Style.AS_WRITTEN, Style.ADJECTIVE],
                Style.NOUN,
            ),
        )


def _is_clause(source: "OccurrenceSide", target: "OccurrenceSide", links: WordLinks) -> Flags:
    """Find the phrases that open with a verb, or whose participle is translated as one."""
    first, role = source.runs.first, source.words.role[source.runs.first]
    linked = np.sort(join_keys(links.source, links.target))
    leads = (role == Role.PARTICIPLE) & is_among(join_keys(first, target.head), linked)
    is_phrase = (source.head > first) & (source.words.role[first + 1] != Role.HYPHEN)
    return is_phrase & ((role == Role.VERB) | (leads & target.words.is_tagged))


class OccurrenceSide:
    """One side of some occurrences: their `runs` of `words`, and the role of each one's head."""

    def __init__(self, speller: TermSpeller, words: TermWords, runs: WordRuns) -> None:
        self.speller, self.words, self.runs = speller, words, runs
        self.head = heads(words, runs)
        self.role = words.word_class[self.head]
        self.is_single = runs.total(words.is_content) == 1
        self._head_reading = words.reading[self.head]

    def head_matches(self, name: str) -> Flags:
        return self.words.readings.matching(name)[self._head_reading]

    @property
    def opens_phrase(self) -> Flags:
        return self.words.role[self.runs.first - 1] > Role.ADJECTIVE

    @property
    def inflected(self) -> Flags:
        """An ending of case alone does not count."""
        return (self.words.readings.inflected & ~self.speller.only_in_case)[self._head_reading]

    @property
    def lacks_masculine(self) -> Flags:
        """General language has the head only with its feminine ending, as it has بطارية."""
        return self.speller.lacks_masculine[self._head_reading] & self.head_matches("feminine")

    @property
    def is_negated(self) -> Flags:
        return self.words.role[self.runs.first] == Role.NEGATION

    @property
    def has_only_case(self) -> Flags:
        return (self.speller.has_case & self.speller.only_in_case)[self._head_reading]

    @property
    def has_helper(self) -> Flags:
        return (self.words.role[self.runs.first] == Role.FUNCTION) & (self.runs.lengths > 1)

    @property
    def lacks_agreement(self) -> Flags:
        """A feminine adjective may belong to a noun before the run: [صفحة] أصل جديدة."""
        words, (first, end) = self.words, self.runs
        feminine = words.matching("feminine")
        ends_so = feminine[end - 1] & (words.role[end - 1] == Role.ADJECTIVE) & ~self.is_single
        nouns = self.runs.total((words.role == Role.NOUN) & (feminine | words.inflected))
        return ends_so & (nouns == 0) & (words.role[first - 1] == Role.NOUN) & feminine[first - 1]

    def may_be_miscut(self, other: TermWords, links: WordLinks) -> Flags:
        """The segmenter has left a word that is not known, by cutting too much or too little."""
        words, first, last = self.words, self.runs.first, self.runs.end - 1
        after_clitic = words.is_clitic[first - 1] & words.attached[first] & ~words.definite[first]
        has_clitic = np.zeros(len(words.role), bool)
        has_clitic[links.target[~other.is_content[links.source]]] = True
        has_clitic &= words.matching("uncut_clitic") & ~words.definite
        doubts = (after_clitic | has_clitic[first]) & ~words.is_known[first]
        return doubts | (words.has_pronoun[last] & ~words.is_known[last])

    def spelling_penalty(self, surface: bool) -> NDArray[np.int64]:
        words, runs, speller = self.words, self.runs, self.speller
        misspelt = runs.any(speller.is_misspelt[words.reading]).astype(np.int64)
        penalty = (3 if surface else 1) * (misspelt + speller.has_case[self._head_reading])
        penalty += (1 if words.is_tagged else 3) * runs.any(words.capitals.guessed)
        if not words.is_tagged:  # The shortest form is the likeliest to be uninflected.
            penalty += self.is_single * words.readings.letters[self._head_reading].clip(
                max=_LONGEST_WORD
            )
        # A common noun has a capital here and there, and an acronym is sometimes typed without.
        is_acronym = words.readings.is_upper[words.reading[runs.first]]
        return penalty + np.where(words.capitals.in_name[runs.first], 2 - 2 * is_acronym, 1)

    def phrase_penalty(self, is_name: Flags) -> NDArray[np.int64]:
        """A dictionary has صفحة جديدة without the article, and كلمة المرور with it."""
        words, (first, end) = self.words, self.runs
        several, last = ~self.is_single, end - 1
        possessed = self.runs.total(words.has_pronoun) > 0
        penalty = possessed * (1 + 2 * several) + 2 * (
            self.runs.total(words.role == Role.PREPOSITION) > 0
        )
        open_ended = several & (words.role[last] == Role.NOUN) & ~words.definite[last]
        goes_on = words.role[end] == Role.NOUN
        penalty += open_ended * (1 + 2 * goes_on)
        return penalty + 2 * (several & words.definite[first] & ~is_name)

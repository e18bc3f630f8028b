"""Some lines of one side of a corpus, as running words that each have a role in a term."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import UPOS
from aligner.mining.terms.capitals import Capitals, read_capitals
from aligner.mining.terms.grammar import Role, Roles, TermGrammar
from aligner.mining.terms.readings import LemmaReadings
from aligner.mining.terms.runs import Flags, Ints
from bitext.segmenter import Kind
from bitext.segmenter.segments import IS_PROCLITIC
from bitext.text.code_points import Trait
from bitext.text.vocabulary import lengths_of

_ROLE_OF = {
    **dict.fromkeys(("NOUN", "PROPN", "X"), Role.NOUN),
    **{"ADJ": Role.ADJECTIVE, "VERB": Role.VERB, "AUX": Role.VERB, "ADV": Role.ADVERB},
}
_ROLE_OF_TAG = np.array([_ROLE_OF.get(tag, Role.FUNCTION) for tag in UPOS], np.int8)
_PROPER, _VERB = UPOS.index("PROPN"), UPOS.index("VERB")


@dataclass(frozen=True)
class TermWords:
    """An article or an attached pronoun is no word here, but a property of its word.

    Line n of these has the words `bounds[n]:bounds[n + 1]`, the last of which is a `Role.BREAK`
    that stands for the end of the line.
    """

    readings: LemmaReadings
    first_segment: int
    of_segment: Ints  # The word that each running segment from the first is, or -1.
    bounds: NDArray[np.int64]
    reading: Ints
    role: Roles
    word_class: Roles  # Its role as its tag has it, so never a name.
    proper: Flags
    attached: Flags  # No space stands before the word.
    is_clitic: Flags
    definite: Flags
    has_pronoun: Flags
    capitals: Capitals

    @classmethod
    def of(cls, readings: LemmaReadings, lines: range) -> "TermWords":
        """Find the words of these `lines`, which are counted within the text of `readings`."""
        text, analysis = readings.text, readings.analysis
        within = slice(*text.bounds[[lines.start, lines.stop]].tolist())
        starts, kind = (
            text.bounds[lines.start : lines.stop + 1] - within.start,
            readings.kind[within],
        )
        touches = np.diff(text.token[within], prepend=-1) == 0
        rows = text.rows[within]  # A token may hold a no-break space.
        touches[1:] &= text.segments.start[rows[1:]] == text.segments.end[rows[:-1]]
        touches[starts[:-1][lengths_of(starts) > 0]] = False
        article = (kind == Kind.ARTICLE) & np.roll(touches & (kind == Kind.WORD), -1)
        pronoun = (kind == Kind.PRONOUN) & touches
        segments = np.flatnonzero(~(article | pronoun))
        bounds = segments.searchsorted(starts) + np.arange(len(starts))
        is_word = np.ones(bounds[-1], bool)
        is_word[bounds[1:] - 1] = False
        of_segment = np.full(len(kind), -1, np.int32)
        of_segment[segments] = np.flatnonzero(is_word)

        def by_word(values: NDArray[Any], at_line_end: int = 0) -> NDArray[Any]:
            spread = np.full(len(is_word), at_line_end, values.dtype)
            spread[is_word] = values[segments]
            return spread

        reading = by_word(readings.of_segment[within], len(readings.forms) - 1)
        definite, has_pronoun = np.roll(article, 1), np.roll(pronoun, -1) & (kind == Kind.WORD)
        attached = by_word(np.where(definite, np.roll(touches, 1), touches))
        kind = by_word(kind, Kind.PUNCTUATION)
        tags = by_word(analysis.tags[within]) if analysis else None
        role = _roles(readings, reading, kind, tags, attached)
        word_class, proper, named = role.copy(), np.zeros_like(is_word), np.zeros_like(is_word)
        if analysis:
            word_class[(tags == _VERB) & (role == Role.NOUN)] = Role.VERB
            proper[:], named = tags == _PROPER, by_word(analysis.name_class[within] > 0)
        capitals = read_capitals(readings, reading, role, proper, named, bounds)
        if analysis:
            role[capitals.in_name] = Role.NAME
        return cls(
            *(readings, within.start, of_segment, bounds, reading, role, word_class, proper),
            *(attached, IS_PROCLITIC[kind], by_word(definite), by_word(has_pronoun), capitals),
        )

    def mend_by_links(self, other: "TermWords", own: Ints, partners: Ints) -> None:
        """Correct the tagger by the `partners` in the `other` side that words are linked to."""
        if not (self.is_tagged and other.is_tagged):
            return

        def linked_to(flags: Flags) -> Flags:
            linked = np.zeros(len(self.role), bool)
            linked[own[flags[partners]]] = True
            return linked

        # Sidebar is no name, since its translation is none.
        lowered = self.capitals.unsure & linked_to(other.is_known & ~other.proper)
        self.capitals.lowered[lowered], self.capitals.in_name[lowered] = True, False
        self.role[lowered] = self.word_class[lowered]
        # قيد may be a preposition, but not where it translates a noun.
        if "may_be_noun" in self.grammar.rules:
            mistaken = (self.word_class == Role.FUNCTION) | (self.word_class == Role.VERB)
            mistaken &= self.matching("may_be_noun") & (self.readings.listed_role[self.reading] < 0)
            mistaken &= linked_to(other.word_class == Role.NOUN) & ~self.has_pronoun
            self.role[mistaken] = self.word_class[mistaken] = Role.NOUN

    @property
    def grammar(self) -> TermGrammar:
        return self.readings.grammar

    @property
    def is_tagged(self) -> bool:
        return self.readings.analysis is not None

    @cached_property
    def line(self) -> Ints:
        return np.arange(len(self.bounds) - 1, dtype=np.int32).repeat(lengths_of(self.bounds))

    @cached_property
    def is_content(self) -> Flags:
        return self.role <= Role.WORD

    @cached_property
    def is_known(self) -> Flags:
        """Say of each word whether general language has it."""
        return self.readings.is_known.take(self.reading)

    @cached_property
    def inflected(self) -> Flags:
        """Say of each word whether it differs from its lemma."""
        return self.readings.inflected.take(self.reading)

    def listed(self, name: str) -> Flags:
        """Say of each word whether the grammar's list called `name` has it."""
        return self.readings.listed(name).take(self.reading)

    def matching(self, name: str) -> Flags:
        """Say of each word whether it matches the grammar's expression called `name`."""
        return self.readings.matching(name).take(self.reading)


def _roles(
    readings: LemmaReadings,
    reading: Ints,
    kind: NDArray[np.uint8],
    tags: NDArray[np.uint8] | None,
    attached: Flags,
) -> Roles:
    if tags is None:
        role = np.full(len(kind), Role.WORD, np.int8)
    else:
        role = _ROLE_OF_TAG[tags]
        verbs = role == Role.VERB
        role[verbs & readings.matching("participle")[reading]] = Role.PARTICIPLE
        role[verbs & readings.matching("noun_like_verb")[reading]] = Role.NOUN
        role[readings.letters[reading] < 2] = Role.FUNCTION
    role[kind != Kind.WORD] = Role.FUNCTION
    listed = readings.listed_role[reading]
    is_acronym = readings.is_upper[reading] & (role == Role.NOUN)
    role = np.where((listed < 0) | is_acronym, role, listed)
    role[kind == Kind.PUNCTUATION] = Role.BREAK
    # Placeholders and addresses are of the kind of numbers, but have no place in a term.
    is_number = (readings.forms.traits.every & Trait.DIGIT > 0)[reading]
    role[kind == Kind.NUMBER] = np.where(is_number, Role.NUMBER, Role.BREAK)[kind == Kind.NUMBER]

    mark = readings.mark[reading]
    after_word = attached & (np.roll(role, 1) <= Role.FUNCTION)
    before_word = np.roll(attached & (role <= Role.FUNCTION), -1)
    fits = (mark == Role.COMMA) | (after_word & ((mark == Role.POSSESSIVE) | before_word))
    role[mark >= 0] = np.where(fits, mark, Role.BREAK)[mark >= 0]
    for is_particle, takes_it in readings.particles if tags is not None else ():
        _mark_particles(role, is_particle[reading], None if takes_it is None else takes_it[reading])
    return role


def _mark_particles(role: Roles, is_particle: Flags, takes_it: Flags | None) -> None:
    places = np.flatnonzero(is_particle)
    verbs = places - 1 - (role[places - 1] == Role.HYPHEN)
    if takes_it is None:
        fits = np.isin(role[verbs], [Role.VERB, Role.PARTICIPLE]) | (verbs < places - 1)
    else:
        fits = takes_it[verbs]
        role[verbs[fits & (role[verbs] > Role.VERB)]] = Role.VERB
    role[places[fits]] = Role.PARTICLE

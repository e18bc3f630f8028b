"""The distinct words of one side of a corpus, so that work on strings is done once for each."""

import threading
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import Analysis
from aligner.analysis.spelling import lower_case
from aligner.mining.terms.general_language import general_language
from aligner.mining.terms.grammar import HYPHENS, Role, are_among, grammar_of, rewritten
from aligner.mining.terms.runs import Flags, Ints
from bitext.kernels.hashing import number_keys
from bitext.languages.spelling import INVISIBLE
from bitext.segmenter import Kind
from bitext.segmenter.clitics import load_clitics
from bitext.text.code_points import Trait, decode, encode, letters_of
from bitext.text.folding import fold_words
from bitext.text.scanner import plain_text
from bitext.text.segmented import SegmentedText
from bitext.text.vocabulary import expand_ranges, join_keys, lengths_of, split_keys
from bitext.text.word_array import WordArray, WordIndex

_MARKS = {",": Role.COMMA, **dict.fromkeys(HYPHENS, Role.HYPHEN)}
_MARKS |= dict.fromkeys(("'s", "’s", "'", "’"), Role.POSSESSIVE)


class LemmaReadings:
    """A reading is a form with a lemma. Running segment s has the reading `of_segment[s]`.

    The last reading is empty, and stands for the end of a line. A preposition and its pronoun make
    one reading, whose lemma has the masculine pronoun.
    """

    def __init__(self, text: SegmentedText, analysis: Analysis | None) -> None:
        self.text, self.analysis, self.language = text, analysis, text.language
        self.grammar = grammar_of(text.language)
        self.kind = text.segments.kind[text.rows]
        self.of_segment, self.forms, self.lemmas = _numbered(text, analysis)
        self._resumptives: set[str] = set()
        self._restore_spellings()
        self._join_pronouns()
        self._add([""], [""])
        # A cache round a bound method would be a cycle, and keep each part's text in memory.
        self._flags, self._working = dict[str, Flags](), threading.Lock()

    @cached_property
    def folded_forms(self) -> WordArray:
        return fold_words(self.forms, self.language)

    @cached_property
    def folded_lemmas(self) -> WordArray:
        return fold_words(self.lemmas, self.language)

    @cached_property
    def letters(self) -> NDArray[np.uint8]:
        return self.forms.lengths.clip(max=255).astype(np.uint8)

    @cached_property
    def inflected(self) -> Flags:
        return np.not_equal(self.folded_forms.keys(), self.folded_lemmas.keys())

    @cached_property
    def is_known(self) -> Flags:
        """Say of each reading whether general language has its form."""
        return general_language(self.language).knows(self.folded_forms)

    @cached_property
    def in_own_script(self) -> Flags:
        is_letter = letters_of(self.language.writing)[self.forms.codes]
        return np.bitwise_or.reduceat(is_letter, self.forms.bounds[:-1]) > 0

    @property
    def cases(self) -> NDArray[np.integer]:
        """The letter cases that each form has, as `Trait` bits."""
        return self.forms.traits.some & (Trait.UPPER | Trait.LOWER | Trait.TITLE)

    @cached_property
    def is_upper(self) -> Flags:
        """As `str.isupper`."""
        return self.cases == Trait.UPPER

    @cached_property
    def is_title(self) -> Flags:
        """As `str.istitle`."""
        found = self.cases & (Trait.UPPER | Trait.TITLE) > 0
        found[found] = list(map(str.istitle, self.forms.take(np.flatnonzero(found))))
        return found

    @cached_property
    def general_counts(self) -> tuple[Ints, Ints]:
        """Count each form in general text: in lower case, and with a capital."""
        general, titles = general_language(self.language), encode(decode(self.forms.codes).title())
        return general.counts_of(self.lowered), general.counts_of(WordArray(titles))

    @cached_property
    def listed_role(self) -> NDArray[np.int8]:
        """Give the role that the grammar lists for each reading, or -1."""
        resumptives = dict.fromkeys(self._resumptives, Role.RESUMPTIVE)
        return self._roles(self.grammar.role_of_word | resumptives)

    @cached_property
    def mark(self) -> NDArray[np.int8]:
        """Give the role of each punctuation mark that may have one, or -1."""
        return self._roles(_MARKS)

    @cached_property
    def particles(self) -> list[tuple[Flags, Flags | None]]:
        """List each particle's readings, with those of the verbs that take it unless any does."""
        forms, lemmas = self.folded_forms, self.folded_lemmas
        return [
            (
                are_among(forms, [particle]),
                None
                if verbs == "*"
                else are_among(forms, verbs.split()) | are_among(lemmas, verbs.split()),
            )
            for particle, verbs in self.grammar.rules.get("particles", {}).items()
        ]

    @cached_property
    def lowered(self) -> WordArray:
        return lower_case(self.forms)

    def listed(self, name: str) -> Flags:
        """Say of each reading whether the grammar's list called `name` has it."""
        return self._once(name, lambda: are_among(self.folded_forms, self.grammar.words_of(name)))

    def matching(self, name: str) -> Flags:
        """Say of each reading whether it matches the grammar's expression called `name`."""
        return self._once(name, lambda: self.grammar.matching(name, self.lowered))

    def _once(self, name: str, work_out: Callable[[], Flags]) -> Flags:
        with self._working:  # Several threads count a text's blocks, and all need the same.
            if name not in self._flags:
                self._flags[name] = work_out()
        return self._flags[name]

    def _roles(self, roles: Mapping[str, Role]) -> NDArray[np.int8]:
        return np.array([*roles.values(), -1], np.int8)[
            WordIndex(list(roles)).find(self.folded_forms)
        ]

    def _add(self, forms: list[str], lemmas: list[str]) -> Ints:
        self.forms = WordArray.joined([self.forms, WordArray.of(forms)])
        self.lemmas = WordArray.joined([self.lemmas, WordArray.of(lemmas)])
        return np.arange(len(self.forms) - len(forms), len(self.forms), dtype=np.int32)

    def _restore_spellings(self) -> None:
        if restored := _lost_in_cleaning(self.text) | _wrongly_restored(self.text):
            of_row = np.full(len(self.text.segments.kind), -1, np.int32)
            of_row[list(restored)] = self._add(list(restored.values()), list(restored.values()))
            added = of_row[self.text.rows]
            self.of_segment = np.where(added < 0, self.of_segment, added)

    def _join_pronouns(self) -> None:
        places = np.flatnonzero(self.kind[1:] == Kind.PRONOUN)
        which, first = number_keys(self.of_segment[places], self.of_segment[places + 1])
        hosts, pronouns = (self.forms.take(self.of_segment[places[first] + n]) for n in (0, 1))
        roles, clitics = self.grammar.role_of_word, load_clitics()
        prepositions = [word for word, role in roles.items() if role == Role.PREPOSITION]
        used = np.flatnonzero(are_among(fold_words(hosts, self.language), prepositions))
        masculine, forms, lemmas = clitics.rules["pronouns"][0], [], []
        for host, pronoun in zip(hosts.take(used), pronouns.take(used), strict=True):
            forms.append(clitics.attach([], host, pronoun))
            lemmas.append(clitics.attach([], host, masculine))
            if pronoun.startswith(masculine):
                self._resumptives.add(self.language.fold(forms[-1]))
        joined = np.full(len(first), -1, np.int32)
        joined[used] = self._add(forms, lemmas)
        changed = joined[which] >= 0
        self.of_segment[places[changed]] = joined[which][changed]
        self.kind[places[changed]] = Kind.PREPOSITION  # It is no noun, whatever its tag.


def _numbered(text: SegmentedText, analysis: Analysis | None) -> tuple[Ints, WordArray, WordArray]:
    """Nearly every form has one lemma, so the first readings are the forms themselves."""
    if analysis is None:
        forms = text.segments.form_array
        return text.segments.form_ids[text.rows], forms, forms
    usual = np.zeros(len(analysis.form_array), np.int32)
    usual[analysis.form_ids] = analysis.lemma_ids
    others = np.flatnonzero(usual[analysis.form_ids] != analysis.lemma_ids)
    pairs = join_keys(analysis.form_ids[others], analysis.lemma_ids[others])
    keys, which = np.unique(pairs, return_inverse=True)
    reading = analysis.form_ids.astype(np.int32)
    reading[others] = len(usual) + which
    form_ids, lemma_ids = split_keys(keys)
    forms = analysis.form_array.take(np.append(np.arange(len(usual)), form_ids))
    lemmas = analysis.lemma_array or WordArray.of([""])
    return reading, forms, lemmas.take(np.append(usual, lemma_ids))


def _wrongly_restored(text: SegmentedText) -> dict[int, str]:
    """Find the words that the segmenter gave back a letter too many: للدائن has دائن, not لدائن."""
    table, counts = text.segments, general_language(text.language).counts
    elided = (table.kind[:-1] == Kind.ARTICLE) & (table.end - table.start == 1)[:-1]
    rows = np.flatnonzero(elided & (table.kind[1:] == Kind.WORD)) + 1
    lost = {rule["lost"] for rule in load_clitics().rules["elisions"] if "article" in rule}
    forms = table.form_array.take(table.form_ids[rows])
    return {
        row: form[1:]
        for row, form in zip(rows.tolist(), forms, strict=True)
        if form[:1] in lost and len(form) > 3 and counts.get(form[1:], 0) >= counts.get(form, 1)
    }


def _lost_in_cleaning(text: SegmentedText) -> dict[int, str]:
    """Return the true spelling of each distinct word whose clean form is not that.

    Persian and its like are given exactly as they were written. In Arabic, the marks that are
    letters in an old spelling become those letters.
    """
    table, language, types = text.segments, text.language, text.text.type_array
    old_spelling = grammar_of(language).rules.get("old_spelling")
    if old_spelling:
        is_mark = np.isin(types.codes, encode(old_spelling["marks"]), kind="table")
        tokens = types.owners(np.flatnonzero(is_mark))
    elif language.right_to_left and not language.is_arabic:
        tokens = np.arange(len(types))
    else:
        return {}
    sizes = lengths_of(table.bounds)[tokens]
    rows = expand_ranges(table.bounds[tokens], sizes)
    is_word = table.kind[rows] == Kind.WORD
    rows, holders = rows[is_word], types.take(tokens.repeat(sizes)[is_word])
    written = dict(zip(rows.tolist(), holders.cut(table.start[rows], table.end[rows]), strict=True))
    if not old_spelling:
        return {
            row: (word if word.isalpha() else plain_text(word)).strip(INVISIBLE)
            for row, word in written.items()
        }
    modern = map(language.clean, rewritten(old_spelling["rules"], list(written.values())))
    clean = table.form_array.take(table.form_ids[rows])
    junctions = {rule["written"] + rule["free"] for rule in load_clitics().rules["junctions"]}
    # The clean form may have got back a last letter that a pronoun had changed.
    return {
        row: word[:-1] + form[-1] if word[-1:] + form[-1] in junctions else word
        for row, word, form in zip(written, modern, clean, strict=True)
        if word != form
    }

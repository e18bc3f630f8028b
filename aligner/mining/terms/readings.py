"""The distinct words of one side of a corpus, so that work on strings is done once for each."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import Analysis
from aligner.mining.terms.general_language import general_language
from aligner.mining.terms.grammar import HYPHENS, Role, grammar_of, rewritten
from aligner.mining.terms.runs import Flags, Ints
from bitext.languages.spelling import INVISIBLE
from bitext.segmenter import Kind
from bitext.segmenter.clitics import load_clitics
from bitext.text.scanner import plain_text
from bitext.text.segmented import SegmentedText
from bitext.text.vocabulary import join_keys, split_keys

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
        self._flags: dict[object, Flags] = {}

    @cached_property
    def folded_forms(self) -> list[str]:
        return self.language.fold_all(self.forms)

    @cached_property
    def folded_lemmas(self) -> list[str]:
        return self.language.fold_all(self.lemmas)

    @cached_property
    def letters(self) -> NDArray[np.uint8]:
        return self._table(map(len, self.forms), np.int32).clip(max=255).astype(np.uint8)

    @cached_property
    def inflected(self) -> Flags:
        return self._table(map(str.__ne__, self.folded_forms, self.folded_lemmas), bool)

    @cached_property
    def is_known(self) -> Flags:
        """Say of each reading whether general language has its form."""
        counts = general_language(self.language).folded_counts
        return self._table(map(counts.__contains__, self.folded_forms), bool)

    @cached_property
    def in_own_script(self) -> Flags:
        letters = self.language.writing.letter_runs
        return self._table(map(bool, map(letters.search, self.forms)), bool)

    @cached_property
    def general_counts(self) -> tuple[Ints, Ints]:
        """Count each form in general text: in lower case, and with a capital."""
        counts = general_language(self.language).counts
        small, large = (
            self._table((counts.get(form, 0) for form in map(case, self.forms)), np.int32)
            for case in (str.lower, str.title)
        )
        return small, large

    @cached_property
    def listed_role(self) -> NDArray[np.int8]:
        """Give the role that the grammar lists for each reading, or -1."""
        roles = self.grammar.role_of_word | dict.fromkeys(self._resumptives, Role.RESUMPTIVE)
        return self._table((roles.get(form, -1) for form in self.folded_forms), np.int8)

    @cached_property
    def mark(self) -> NDArray[np.int8]:
        """Give the role of each punctuation mark that may have one, or -1."""
        return self._table((_MARKS.get(form, -1) for form in self.folded_forms), np.int8)

    @cached_property
    def particles(self) -> list[tuple[Flags, Flags | None]]:
        """List each particle's readings, with those of the verbs that take it unless any does."""
        forms, lemmas = np.array(self.folded_forms, object), np.array(self.folded_lemmas, object)

        def among(verbs: str) -> Flags:
            return np.any([(forms == verb) | (lemmas == verb) for verb in verbs.split()], axis=0)

        return [
            (forms == particle, None if verbs == "*" else among(verbs))
            for particle, verbs in self.grammar.rules.get("particles", {}).items()
        ]

    def listed(self, name: str) -> Flags:
        """Say of each reading whether the grammar's list called `name` has it."""
        return self._once(("list", name), lambda: self.grammar.listed(name, self.folded_forms))

    def matching(self, name: str) -> Flags:
        """Say of each reading whether it matches the grammar's expression called `name`."""
        return self._once(("pattern", name), lambda: self.grammar.matching(name, self._lowered))

    def tested(self, test: Callable[[str], bool]) -> Flags:
        """Say of each reading whether its form passes the test."""
        return self._once(test, lambda: self._table(map(test, self.forms), bool))

    def _once(self, key: object, work_out: Callable[[], Flags]) -> Flags:
        if key not in self._flags:
            self._flags[key] = work_out()
        return self._flags[key]

    @cached_property
    def _lowered(self) -> list[str]:
        return list(map(str.lower, self.forms))

    def _table(self, values: Iterable[Any], dtype: type) -> NDArray[Any]:
        return np.fromiter(values, dtype, len(self.forms))

    def _add(self, forms: list[str], lemmas: list[str]) -> Ints:
        self.forms += forms
        self.lemmas += lemmas
        return np.arange(len(self.forms) - len(forms), len(self.forms), dtype=np.int32)

    def _restore_spellings(self) -> None:
        if restored := _lost_in_cleaning(self.text) | _wrongly_restored(self.text):
            of_row = np.full(len(self.text.segments.kind), -1, np.int32)
            of_row[list(restored)] = self._add(list(restored.values()), list(restored.values()))
            added = of_row[self.text.rows]
            self.of_segment = np.where(added < 0, self.of_segment, added)

    def _join_pronouns(self) -> None:
        places = np.flatnonzero(self.kind[1:] == Kind.PRONOUN)
        keys, which = np.unique(
            join_keys(self.of_segment[places], self.of_segment[places + 1]), return_inverse=True
        )
        clitics, joined = load_clitics(), np.full(len(keys), -1, np.int32)
        masculine = clitics.rules["pronouns"][0]
        for number, pair in enumerate(
            zip(*(side.tolist() for side in split_keys(keys)), strict=True)
        ):
            host, pronoun = (self.forms[reading] for reading in pair)
            if self.grammar.role_of_word.get(self.language.fold(host)) == Role.PREPOSITION:
                form, lemma = (clitics.attach([], host, each) for each in (pronoun, masculine))
                (joined[number],) = self._add([form], [lemma])
                if pronoun.startswith(masculine):
                    self._resumptives.add(self.language.fold(form))
        changed = joined[which] >= 0
        self.of_segment[places[changed]] = joined[which][changed]
        self.kind[places[changed]] = Kind.PREPOSITION  # It is no noun, whatever its tag.


def _numbered(text: SegmentedText, analysis: Analysis | None) -> tuple[Ints, list[str], list[str]]:
    """Nearly every form has one lemma, so the first readings are the forms themselves."""
    if analysis is None:
        forms = text.segments.forms
        return text.segments.form_ids[text.rows], list(forms), list(forms)
    usual = np.zeros(len(analysis.forms), np.int32)
    usual[analysis.form_ids] = analysis.lemma_ids
    others = np.flatnonzero(usual[analysis.form_ids] != analysis.lemma_ids)
    pairs = join_keys(analysis.form_ids[others], analysis.lemma_ids[others])
    keys, which = np.unique(pairs, return_inverse=True)
    reading = analysis.form_ids.astype(np.int32)
    reading[others] = len(usual) + which
    form_ids, lemma_ids = split_keys(keys)
    forms = analysis.forms + [analysis.forms[form] for form in form_ids.tolist()]
    lemmas = analysis.lemmas or [""]
    return reading, forms, [lemmas[lemma] for lemma in np.append(usual, lemma_ids).tolist()]


def _wrongly_restored(text: SegmentedText) -> dict[int, str]:
    """Find the words that the segmenter gave back a letter too many: للدائن has دائن, not لدائن."""
    table, counts = text.segments, general_language(text.language).counts
    elided = (table.kind[:-1] == Kind.ARTICLE) & (table.end - table.start == 1)[:-1]
    rows = np.flatnonzero(elided & (table.kind[1:] == Kind.WORD)) + 1
    lost = {rule["lost"] for rule in load_clitics().rules["elisions"] if "article" in rule}
    forms = (table.forms[form] for form in table.form_ids[rows].tolist())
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
    table, language, types = text.segments, text.language, text.text.types
    old_spelling = grammar_of(language).rules.get("old_spelling")
    if old_spelling:
        marked = re.compile(f"[{old_spelling['marks']}]").search
        tokens = [number for number, token in enumerate(types) if marked(token)]
    elif language.right_to_left and not language.is_arabic:
        tokens = list(range(len(types)))
    else:
        return {}
    written = {
        row: types[token][table.start[row] : table.end[row]]
        for token in tokens
        for row in range(table.bounds[token], table.bounds[token + 1])
        if table.kind[row] == Kind.WORD
    }
    if not old_spelling:
        return {
            row: (word if word.isalpha() else plain_text(word)).strip(INVISIBLE)
            for row, word in written.items()
        }
    modern = map(language.clean, rewritten(old_spelling["rules"], list(written.values())))
    clean = (table.forms[table.form_ids[row]] for row in written)
    junctions = {rule["written"] + rule["free"] for rule in load_clitics().rules["junctions"]}
    # The clean form may have got back a last letter that a pronoun had changed.
    return {
        row: word[:-1] + form[-1] if word[-1:] + form[-1] in junctions else word
        for row, word, form in zip(written, modern, clean, strict=True)
        if word != form
    }

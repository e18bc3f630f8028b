"""Checking that a translation uses the terms of a glossary."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aligner.alignment import Alignment
from aligner.lexicon.glossary import Term, terms_of
from aligner.mining.inflections import Inflections, RunningText, Word
from aligner.mining.matching import (
    Found,
    TermFinder,
    follow,
    running_text,
    term_words,
)
from aligner.mining.notebook import html_table
from aligner.mining.terms.grammar import Role
from bitext.formats.concepts import Concept
from bitext.languages import Language
from bitext.segmenter import Kind

HEADER = ("segment", "problem", "term", "expected", "found", "source", "target")

_Place = tuple[int, int]  # The first and the last word of a run in a line.

_GAP = 3  # A translator may put this many words between two of a term's: نظام الشركة الأساس.
_OPTIONAL = (Role.PREPOSITION, Role.CONJUNCTION)
_CHANGES_CLASS = ("VERB", "ADJ", "ADV")
_IN_A_RUN = 3  # Linked words with no more than this many between them are quoted together.


class TermProblem(NamedTuple):
    """A term that a segment does not translate as the glossary says.

    Attributes:
        segment: The segment's number, from 1.
        problem: `missing` if no allowed translation is there, or `forbidden` if a forbidden one is.
        term: The term as the glossary has it.
        expected: Its allowed translations.
        found: What was written for it. It is empty if nothing is linked to the term.
    """

    segment: int
    problem: str
    term: str
    expected: tuple[str, ...]
    found: str
    source: str
    target: str


class TermReport(list[TermProblem]):
    """A list of problems that displays itself as a table in Jupyter.

    Attributes:
        uses: How many times a segment had a term, and so was checked for it.
    """

    def __init__(self, problems: Iterable[TermProblem] = (), uses: int = 0) -> None:
        super().__init__(problems)
        self.uses = uses

    def cells(self) -> Iterator[tuple[object, ...]]:
        """Yield the cells that go under `HEADER`."""
        return ((*row[:3], "; ".join(row.expected), *row[4:]) for row in self)

    def _repr_html_(self) -> str:
        return html_table(HEADER, self.cells(), len(self))


def check_alignment(alignment: Alignment, glossary: Sequence[Concept]) -> TermReport:
    """List the problems of a text, or of one part of it, in the order of its segments.

    Args:
        alignment: The links between the source and its translation.
        glossary: Its rows, whose two sides may be in either order if their scripts differ.
    """
    analyses = alignment.analyses or (None, None)
    source, target = (
        RunningText(text, analysis) if analysis else running_text(text)
        for text, analysis in zip(alignment.texts, analyses, strict=True)
    )
    terms = _merged(terms_of(glossary, source.text.language.script), source.text.language)
    checker, report = _Checker(alignment, source, target, terms), TermReport()
    for line, found in TermFinder([t.source for t in terms], source.text.language).find_in(source):
        report.uses += len({each.term for each in found})
        report += checker.problems(line, found)
    return report


def _merged(terms: Iterable[Term], language: Language) -> list[Term]:
    """Merge the terms that differ only in case or vowel marks. An acronym stays apart."""
    merged: dict[str, Term] = {}
    for term in terms:
        key = term.source if term.source.isupper() else language.fold(language.clean(term.source))
        old = merged.get(key, Term(term.source, ()))
        allowed = tuple(dict.fromkeys(old.allowed + term.allowed))
        merged[key] = Term(old.source, allowed, old.forbidden + term.forbidden)
    return list(merged.values())


class _Checker:
    def __init__(
        self, alignment: Alignment, source: RunningText, target: RunningText, terms: Sequence[Term]
    ) -> None:
        self._alignment, self._source, self._target, self._terms = alignment, source, target, terms
        self._inflections = Inflections(target.text.language)
        wordings = list(dict.fromkeys(w for term in terms for w in term.allowed + term.forbidden))
        words = term_words(wordings, self._inflections, target.text.language)
        self._words = dict(zip(wordings, map(self._essential, words), strict=True))

    def problems(self, line: int, found: list[Found]) -> Iterator[TermProblem]:
        words = self._target.line(line)
        numbers = list(dict.fromkeys(each.term for each in found))
        if self._plainly_has_all(words, [self._terms[number] for number in numbers]):
            return
        allowed = {n: self._places(words, self._terms[n].allowed) for n in numbers}
        covered = [place for places in allowed.values() for place in places]
        for number in numbers:
            term = self._terms[number]
            # A word inside the translation of a longer term does not translate this one too.
            free = [
                place for place in allowed[number] if not _is_inside(place, covered, strictly=True)
            ]
            if free and not term.forbidden:
                continue
            uses = [each for each in found if each.term == number]
            own, others = self._linked(line, uses)
            forbidden = [
                place
                for place in self._places(words, term.forbidden)
                if not _is_inside(place, covered)
                and (not others.issuperset(place) or not (own or allowed[number]))
            ]
            if forbidden:
                yield self._problem(line, "forbidden", term, forbidden[:1])
            elif term.allowed and not free and (own or not allowed[number]):
                others |= {first for first, _ in allowed[number]} - own
                if not self._is_there(words, term, uses, own, others):
                    yield self._problem(line, "missing", term, self._runs(words, own))

    def _plainly_has_all(self, words: list[Word], terms: Sequence[Term]) -> bool:
        """Most lines are settled by their words' own lemmas, with no other readings tried."""
        if any(term.forbidden for term in terms):
            return False
        allowed = [self._places(words, term.allowed, plainly=True) for term in terms]
        covered = [place for places in allowed for place in places if place[0] < place[1]]
        return all(
            any(not _is_inside(place, covered, strictly=True) for place in places)
            for places in allowed
        )

    def _essential(self, words: list[Word]) -> list[Word]:
        """Leave out the prepositions between a term's words, which vary with the sentence."""
        inner = [word for word in words[1:] if self._inflections.role(word) not in _OPTIONAL]
        return words[:1] + [word for word in inner if word.kind != Kind.PUNCTUATION]

    def _places(
        self, words: list[Word], wordings: Sequence[str], plainly: bool = False
    ) -> list[_Place]:
        """Find where any of these translations surely stands."""
        inflections, places = self._inflections, []
        gap = _GAP * inflections.has_spaces
        for opening, *rest in filter(None, map(self._words.__getitem__, wordings)):
            if plainly:
                stem, lemma = opening.stem, opening.lemma
                tried = [n for n, it in enumerate(words) if it.lemma == lemma or it.stem == stem]
            else:
                tried = inflections.lookalikes(words, opening)
            for first in [at for at in tried if inflections.is_form(words[at], opening)]:
                last = follow(inflections, words, first, rest, inflections.may_be_form, gap)
                places += [] if last is None else [(first, last)]
        return places

    def _is_there(
        self, words: list[Word], term: Term, uses: list[Found], own: set[int], others: set[int]
    ) -> bool:
        """Look again, more leniently, at the words that translate nothing else."""
        inflections, source = self._inflections, self._source
        used = [
            source.words[n] for use in uses for n in source.ids[use.first : use.last + 1].tolist()
        ]
        changes_class = any(word.tag in _CHANGES_CLASS for word in used[-1:])
        is_plural = any(word.stem.casefold() != word.lemma.casefold() for word in used)

        def is_form(word: Word, wanted: Word) -> bool:
            if inflections.may_be_form(word, wanted, is_plural):
                return True
            return (changes_class or word.tag == "VERB") and inflections.is_related(word, wanted)

        gap, linked = _GAP * inflections.has_spaces, [words[at] for at in sorted(own)]
        for wording in filter(None, map(self._words.__getitem__, term.allowed)):
            opening, *rest = wording
            # Words that are linked to the term may come in any order, or be spaced otherwise.
            if inflections.has_spaces and all(
                any(is_form(w, each) for w in linked) for each in wording
            ):
                return True
            if _closed_up(linked, inflections) == _closed_up(wording, inflections):
                return True
            tried = own.union(inflections.lookalikes(words, opening))
            places = (at for at in tried if at not in others or (rest and not own))
            if any(
                follow(inflections, words, at, rest, is_form, gap) is not None
                for at in places
                if is_form(words[at], opening)
            ):
                return True
        return False

    def _linked(self, line: int, uses: list[Found]) -> tuple[set[int], set[int]]:
        """Return the target's words that are linked to the term, and those linked elsewhere."""
        source, target = self._links
        within = slice(*source.searchsorted(self._source.bounds[line : line + 2]))
        own, others, offset = set(), set(), int(self._target.bounds[line])
        for left, right in zip(source[within].tolist(), target[within].tolist(), strict=True):
            word = self._source.words[self._source.ids[left]]
            if any(use.first <= left <= use.last for use in uses):
                own.add(right - offset)
            elif word.tag in ("NOUN", "PROPN", *_CHANGES_CLASS, ""):
                others.add(right - offset)
        return own, others - own

    @cached_property
    def _links(self) -> np.ndarray:
        """The links between stems, as two rows of running words, in the order of the source's."""
        corpus, found = self._alignment.corpus, [np.empty((2, 0), np.int32)]
        for index, links in enumerate(self._alignment.shards):
            left, right = corpus.as_given(*corpus.shard(index).rows(links.cells))
            source, target = self._source.of_segment[left], self._target.of_segment[right]
            stems = (self._source.head[source] == left) & (self._target.head[target] == right)
            found.append(np.stack([source, target])[:, stems])
        joined = np.concatenate(found, axis=1, dtype=np.int64)
        return joined[:, np.argsort(joined[0], kind="stable")]

    def _runs(self, words: list[Word], linked: set[int]) -> list[_Place]:
        runs: list[_Place] = []
        for at in sorted(at for at in linked if words[at].kind != Kind.PUNCTUATION):
            if runs and at - runs[-1][1] <= _IN_A_RUN:
                runs[-1] = runs[-1][0], at
            else:
                runs.append((at, at))
        return runs

    def _problem(self, line: int, problem: str, term: Term, places: list[_Place]) -> TermProblem:
        offset = int(self._target.bounds[line])
        quoted = (self._target.as_written(line, a + offset, b + offset) for a, b in places)
        source, target = (" ".join(s.text.text.tokens(line)) for s in (self._source, self._target))
        segment, found = self._alignment.first_line + line + 1, " … ".join(dict.fromkeys(quoted))
        return TermProblem(segment, problem, term.source, term.allowed, found, source, target)


def _is_inside(place: _Place, others: Iterable[_Place], strictly: bool = False) -> bool:
    return any(
        first <= place[0] and place[1] <= last and not (strictly and place == (first, last))
        for first, last in others
    )


def _closed_up(words: Iterable[Word], inflections: Inflections) -> str:
    return "".join(inflections.key(word.stem) for word in words)

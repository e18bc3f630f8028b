"""Checking that a translation uses the terms of a glossary."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, islice, pairwise, product
from typing import NamedTuple

import numpy as np

from aligner.alignment import Alignment
from aligner.lexicon.glossary import Term, terms_of
from aligner.mining.inflections import Inflections, Pairs
from aligner.mining.matching import Found, TermFinder
from aligner.mining.notebook import html_table
from aligner.mining.running_text import Indices, RunningText, Word
from aligner.mining.searching import NOT_FOUND, Search, Test, Wordings, term_words
from aligner.mining.terms.grammar import Role
from aligner.mining.terms.runs import Flags
from bitext.formats.concepts import Concept
from bitext.kernels.hashing import number_keys
from bitext.languages import Language
from bitext.runtime.workers import map_shards
from bitext.segmenter import Kind
from bitext.text.vocabulary import bounds_of, expand_ranges, join_keys, lengths_of

HEADER = ("segment", "problem", "term", "expected", "found", "source", "target")

_Place = tuple[int, int]  # The first and the last word of a run.

_GAP = 3  # A translator may put this many words between two of a term's: نظام الشركة الأساس.
_OPTIONAL = (Role.PREPOSITION, Role.CONJUNCTION)
_CHANGES_CLASS = ("VERB", "ADJ", "ADV")
_CONTENT_TAGS = ("NOUN", "PROPN", *_CHANGES_CLASS, "")
_TRIES_AT_A_TIME = 500_000
_LAST_WORD = 2**31 - 1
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


def check_alignment(
    alignment: Alignment, glossary: Sequence[Concept], threads: int = 1
) -> TermReport:
    """List the problems of a text, or of one part of it, in the order of its segments.

    Args:
        alignment: The links between the source and its translation.
        glossary: Its rows, whose two sides may be in either order if their scripts differ.
        threads: How many threads share the work.
    """
    sides = list(zip(alignment.texts, alignment.analyses or (None, None), strict=True))
    source, target = map_shards(lambda side: RunningText(*side), sides, threads)
    language = source.text.language
    terms = _merged(terms_of(glossary, language.script), language)
    found = TermFinder([term.source for term in terms], language).find_in(source)
    return _Checker(alignment, source, target, terms, found).report()


def _merged(terms: Iterable[Term], language: Language) -> list[Term]:
    """Merge the terms that differ only in case or vowel marks. An acronym stays apart."""
    merged: dict[str, Term] = {}
    for term in terms:
        key = term.source if term.source.isupper() else language.fold(language.clean(term.source))
        old = merged.get(key, Term(term.source, ()))
        allowed = tuple(dict.fromkeys(old.allowed + term.allowed))
        merged[key] = Term(old.source, allowed, old.forbidden + term.forbidden)
    return list(merged.values())


class _Places(NamedTuple):
    """Translations for some uses, each at the target's running words `first` to `last`."""

    use: Indices
    first: Indices
    last: Indices

    def are_inside(self, others: "_Places", strictly: bool) -> Flags:
        """Say of each whether one of the `others` holds it, and is longer if `strictly`."""
        order = np.lexsort((-others.last, others.first))
        keys = join_keys(others.first, _LAST_WORD - others.last)[order]
        own = join_keys(self.first, _LAST_WORD - self.last)
        reach = np.append(-1, np.maximum.accumulate(others.last[order]))
        return reach[keys.searchsorted(own, "left" if strictly else "right")] >= self.last

    def by_use(self, chosen: Flags | slice = slice(None)) -> dict[int, list[_Place]]:
        places = defaultdict(list)
        for use, first, last in zip(*(it[chosen].tolist() for it in self), strict=True):
            places[use].append((first, last))
        return places


class _Doubt(NamedTuple):
    """A use that may have a problem. The sets hold running words of the target."""

    use: int
    used: list[Word]  # The source's words for the term.
    own: set[int]  # They are linked to the term.
    others: set[int]  # They translate other words.


class _Checker:
    """Checks each *use*, which is a term and a line that has it once or more."""

    def __init__(
        self,
        alignment: Alignment,
        source: RunningText,
        target: RunningText,
        terms: Sequence[Term],
        found: Found,
    ) -> None:
        self._alignment, self._source, self._target, self._terms = alignment, source, target, terms
        self._found, lines = found, source.line_of(found.first)
        self._use_of, first = number_keys(lines, found.term)
        self._line, self._term = lines[first], found.term[first]
        self._inflections = inflections = Inflections(target.text.language)
        self._gap = _GAP * inflections.has_spaces
        # Term n's allowed wordings start at `_edges[2 * n]`, and its forbidden ones at the next.
        lists = [some for term in terms for some in (term.allowed, term.forbidden)]
        written = (wording for some in lists for wording in some)
        words = term_words(written, inflections, target.text.language)
        self._words = list(map(self._essential, words))
        self._edges = bounds_of(np.fromiter(map(len, lists), np.int64))
        self._wordings = Wordings(self._words)
        self._search = Search(inflections, target, self._wordings)

    def report(self) -> TermReport:
        terms, uses = self._terms, np.arange(len(self._line))
        forbids = np.array([bool(term.forbidden) for term in terms], bool)[self._term]
        # Most lines are settled by their words' own lemmas, with no other readings tried.
        is_open = ~self._are_free(self._places(uses, plainly=True)) | forbids
        uses = np.flatnonzero(np.isin(self._line, self._line[is_open]))
        allowed = self._places(uses)
        is_free, allowed_at = self._are_free(allowed), allowed.by_use()
        forbidden = self._places(uses, forbidden=True)
        forbidden_at = forbidden.by_use(~forbidden.are_inside(allowed, strictly=False))
        uses = uses[~is_free[uses] | np.isin(uses, list(forbidden_at))]

        problems, doubts = {}, []
        for doubt in self._doubts(uses):
            use, _, own, others = doubt
            is_unplaced = not (own or allowed_at[use])
            wrong = [it for it in forbidden_at[use] if is_unplaced or not others.issuperset(it)]
            if wrong:
                problems[use] = self._problem(use, "forbidden", wrong[:1])
            elif terms[self._term[use]].allowed and not is_free[use] and (own or is_unplaced):
                others |= {first for first, _ in allowed_at[use]} - own
                doubts.append(doubt)
        for doubt in self._still_missing(doubts):
            problems[doubt.use] = self._problem(doubt.use, "missing", self._runs(doubt.own))
        return TermReport((problems[use] for use in sorted(problems)), len(self._line))

    def _essential(self, words: list[Word]) -> list[Word]:
        """Leave out the prepositions between a term's words, which vary with the sentence."""
        inner = [word for word in words[1:] if self._inflections.role(word) not in _OPTIONAL]
        return words[:1] + [word for word in inner if word.kind != Kind.PUNCTUATION]

    def _wordings_of(self, uses: Indices, forbidden: bool = False) -> tuple[Indices, Indices]:
        """List each use with each of its term's allowed wordings, or each forbidden one."""
        first, end = (self._edges[2 * self._term[uses] + forbidden + n] for n in (0, 1))
        use, wording = uses.repeat(end - first), expand_ranges(first, end - first)
        has_words = lengths_of(self._wordings.bounds)[wording] > 0
        return use[has_words], wording[has_words]

    def _tries(
        self, uses: Indices, is_near: Callable[[Indices, Indices], Flags], forbidden: bool = False
    ) -> tuple[Indices, ...]:
        """List the `_wordings_of` these uses with each word of their lines that `is_near` one.

        The result has the use, the word and the wording of each.
        """
        (use, wording), bounds = self._wordings_of(uses, forbidden), self._target.bounds
        first, sizes = bounds[self._line[use]], lengths_of(bounds)[self._line[use]]
        cuts, found = np.flatnonzero(np.diff(sizes.cumsum() // _TRIES_AT_A_TIME)) + 1, []
        for rows in np.split(np.arange(len(use)), cuts):
            row, at = rows.repeat(sizes[rows]), expand_ranges(first[rows], sizes[rows])
            found.append(np.stack([row, at])[:, is_near(at, wording[row])])
        row, at = np.hstack(found)
        return use[row], at, wording[row]

    def _places(self, uses: Indices, plainly: bool = False, forbidden: bool = False) -> _Places:
        """Find where a translation for any of these uses surely stands."""
        search, inflections = self._search, self._inflections
        is_near = search.has_stem_or_lemma if plainly else search.looks_alike
        use, first, wording = self._tries(uses, is_near, forbidden)
        kept = np.flatnonzero(search.opens(inflections.are_forms, first, wording))
        last = search.follow(inflections.may_be_forms, first[kept], wording[kept], self._gap)
        kept, last = kept[last != NOT_FOUND], last[last != NOT_FOUND]
        return _Places(use[kept], first[kept], last)

    def _are_free(self, places: _Places) -> Flags:
        """A word inside the translation of a longer term does not translate its own term too."""
        free = places.use[~places.are_inside(places, strictly=True)]
        return np.bincount(free, minlength=len(self._line)) > 0

    def _doubts(self, uses: Indices) -> Iterator[_Doubt]:
        """Look up what the words of these uses, and the others of their lines, are linked to."""
        source, found, (left, right) = self._source, self._found, self._stem_links()
        ranges: dict[int, list[int]] = defaultdict(list)
        for at in np.flatnonzero(np.isin(self._use_of, uses)).tolist():
            ranges[self._use_of[at]] += range(found.first[at], found.last[at] + 1)
        first, end = (left.searchsorted(source.bounds[self._line[uses] + n]) for n in (0, 1))
        links = expand_ranges(first, end - first)
        is_content = source.are_tagged(_CONTENT_TAGS, left[links])
        linked = left[links].tolist(), right[links].tolist(), is_content.tolist()
        rows, bounds = list(zip(*linked, strict=True)), bounds_of(end - first).tolist()
        for use, (a, b) in zip(uses.tolist(), pairwise(bounds), strict=True):
            own = {j for i, j, _ in rows[a:b] if i in ranges[use]}
            others = {j for _, j, is_content in rows[a:b] if is_content} - own
            yield _Doubt(use, source.at(np.array(ranges[use])), own, others)

    def _stem_links(self) -> Indices:
        """List the links between stems, as two rows of running words, in the source's order."""
        corpus, found = self._alignment.corpus, [np.empty((2, 0), np.int32)]
        for index, links in enumerate(self._alignment.shards):
            left, right = corpus.as_given(*corpus.shard(index).rows(links.cells))
            source, target = self._source.of_segment[left], self._target.of_segment[right]
            stems = (self._source.head[source] == left) & (self._target.head[target] == right)
            found.append(np.stack([source, target])[:, stems])
        joined = np.concatenate(found, axis=1, dtype=np.int64)
        return joined[:, np.argsort(joined[0], kind="stable")]

    def _still_missing(self, doubts: list[_Doubt]) -> Iterator[_Doubt]:
        """Look again, more leniently, at the words that translate nothing else."""
        by_kind, inflections = defaultdict(list), self._inflections
        for doubt in doubts:
            is_plural = any(word.stem.casefold() != word.lemma.casefold() for word in doubt.used)
            by_kind[is_plural, doubt.used[-1].tag in _CHANGES_CLASS].append(doubt)
        for kind, group in by_kind.items():
            linked, free = (partial(_may_translate, inflections, *kind, it) for it in (True, False))
            found = self._among_linked_words(group, linked) | self._among_free_words(group, free)
            yield from (doubt for doubt in group if doubt.use not in found)

    def _among_linked_words(self, doubts: list[_Doubt], test: Test) -> set[int]:
        """Words that are linked to the term may come in any order, or be spaced otherwise."""
        key, places = self._inflections.key, {it.use: sorted(it.own) for it in doubts}
        words = iter(self._target.at(np.fromiter(chain(*places.values()), int)))
        linked = {use: list(islice(words, len(own))) for use, own in places.items()}
        uses, wordings = (it.tolist() for it in self._wordings_of(np.array(list(linked))))
        tries = [(linked[use], self._words[n]) for use, n in zip(uses, wordings, strict=True)]
        pairs = list({pair for sides in tries for pair in product(*sides)})
        forms = set(compress(pairs, test(pairs))) if self._inflections.has_spaces else set()
        return {
            use
            for use, (ours, theirs) in zip(uses, tries, strict=True)
            if all(any((word, each) in forms for word in ours) for each in theirs)
            or "".join(key(it.stem) for it in ours) == "".join(key(it.stem) for it in theirs)
        }

    def _among_free_words(self, doubts: list[_Doubt], test: Test) -> set[int]:
        """A translation may also start at a linked word, or at a like one that is free."""
        search, uses = self._search, np.array([it.use for it in doubts])
        is_linked = np.zeros(len(self._target.ids), bool)
        is_linked[[word for it in doubts for word in it.own]] = True
        use, at, wording = self._tries(
            uses, lambda at, n: is_linked[at] | search.looks_alike(at, n)
        )
        keys = join_keys(use, at)
        is_own = np.isin(keys, [it.use << 32 | word for it in doubts for word in it.own])
        is_taken = np.isin(keys, [it.use << 32 | word for it in doubts for word in it.others])
        # A phrase that nothing is linked to may start with any word.
        is_phrase = lengths_of(self._wordings.bounds)[wording] > 1
        is_taken &= ~is_phrase | np.isin(use, use[is_own])
        kept = np.flatnonzero(~is_taken & (is_own | search.looks_alike(at, wording)))
        kept = kept[search.opens(test, at[kept], wording[kept])]
        last = search.follow(test, at[kept], wording[kept], self._gap)
        return set(use[kept[last != NOT_FOUND]].tolist())

    def _runs(self, linked: set[int]) -> list[_Place]:
        places, runs = sorted(linked), list[_Place]()
        for at, word in zip(places, self._target.at(np.array(places, int)), strict=True):
            if word.kind == Kind.PUNCTUATION:
                continue
            if runs and at - runs[-1][1] <= _IN_A_RUN:
                runs[-1] = runs[-1][0], at
            else:
                runs.append((at, at))
        return runs

    def _problem(self, use: int, problem: str, places: list[_Place]) -> TermProblem:
        line, term = int(self._line[use]), self._terms[self._term[use]]
        source, target = (side.text.text.tokens(line) for side in (self._source, self._target))
        quoted = (self._target.as_written(target, *place) for place in places)
        segment, found = self._alignment.first_line + line + 1, " … ".join(dict.fromkeys(quoted))
        texts = " ".join(source), " ".join(target)
        return TermProblem(segment, problem, term.source, term.allowed, found, *texts)


def _may_translate(
    inflections: Inflections, is_plural: bool, changes_class: bool, are_linked: bool, pairs: Pairs
) -> list[bool]:
    """Where the source's word or the translation is a verb, a derived word will do."""
    # The tagger takes the imperative غيّر for the particle غير, and only its link shows that.
    found, tried = inflections.may_be_forms(pairs, is_plural), {"VERB": True, "PART": are_linked}
    left = [n for n, it in enumerate(found) if not it and tried.get(pairs[n][0].tag, changes_class)]
    for n, is_related in zip(left, inflections.are_related([pairs[n] for n in left]), strict=True):
        found[n] = is_related
    return found

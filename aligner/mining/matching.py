"""Finding the terms of a glossary in running text, however they are inflected."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from aligner.mining.inflections import Inflections, Pairs
from aligner.mining.running_text import Indices, RunningText, Word
from aligner.mining.searching import NOT_FOUND, PASSED_OVER, Search, Wordings, term_words
from aligner.mining.terms.grammar import HYPHENS, Role, are_among
from aligner.mining.terms.runs import Flags
from bitext.kernels.compiling import kernel
from bitext.kernels.hashing import number_keys, run_keys
from bitext.languages import Language
from bitext.text.lines import TextSource, read_lines
from bitext.text.vocabulary import bounds_of, expand_ranges

_LONGEST_ACRONYM = 5


class TermMatch(NamedTuple):
    """A term in a line, as its tokens `first_token:end_token`, split at spaces.

    It starts at character `start` of the first token and ends at character `end` of the last, so
    any punctuation is outside, and any clitics inside. `proclitics` and `pronoun` are those that
    the text has added to the term.
    """

    term: int
    first_token: int
    end_token: int
    start: int
    end: int
    proclitics: tuple[str, ...]
    pronoun: str


class Found(NamedTuple):
    """Terms in the order of a text, each at the running words `first` to `last`, both included."""

    term: Indices
    first: Indices
    last: Indices


class TermFinder:
    """Finds terms of one language. It is made once, and used for any number of lines.

    A term matches its plural and its verb forms, with any clitics, in any letter case but for an
    acronym. A plural does not match its singular: `rights` is not found in `the right`.

    Args:
        terms: The terms as a glossary has them. Of two that match the same words, the one that is
            spelled as the text is wins, and then the first.
        language: Their language.
    """

    def __init__(self, terms: Sequence[str], language: Language) -> None:
        self.language = language
        self._inflections = inflections = Inflections(language)
        self._terms = term_words(terms, inflections, language)
        numbered = [(number, words) for number, words in enumerate(self._terms) if words]
        for number, words in enumerate(self._terms):
            if len(words) == 2 and not language.cuts_characters:  # User name, or username.
                closed = "".join(word.written for word in words)
                numbered.append(
                    (number, [words[1]._replace(proclitics=(), stem=closed, pronoun="")])
                )
        self._term_of = np.array([number for number, _ in numbered], np.int64)
        self._spellings = [words for _, words in numbered]
        self._wordings = Wordings(self._spellings)
        self._by_first_key: dict[str, list[int]] = defaultdict(list)
        for number, words in enumerate(self._spellings):
            for key in inflections.term_keys(words[0]):
                self._by_first_key[key].append(number)

    def find(self, lines: TextSource) -> list[list[TermMatch]]:
        """List the terms of each line in order. Where they overlap, the longest is taken.

        Args:
            lines: A path, lines or lists of tokens.
        """
        text = RunningText.of_lines(list(read_lines(lines)), self.language)
        found, matches = self.find_in(text), [list[TermMatch]() for _ in range(len(text.text))]
        columns = (column.tolist() for column in (text.line_of(found.first), *found))
        for line, *each in zip(*columns, strict=True):
            matches[line].append(self._described(text, *each))
        return matches

    def find_in(self, text: RunningText) -> Found:
        """Find the terms of all the lines of `text`."""
        search = Search(self._inflections, text, self._wordings)
        first, opening, spelling = self._openings(text)
        last = search.follow(self._are_forms, opening, spelling)
        before = first - 2  # Non-profit is not about profit.
        is_negated = before >= text.bounds[text.line_of(first)]
        for step, role in (1, Role.HYPHEN), (0, Role.NEGATION):
            is_negated[is_negated] = search.have_role([role], before[is_negated] + step)
        kept = (last != NOT_FOUND) & ~is_negated
        first, opening, last, spelling = (it[kept] for it in (first, opening, last, spelling))

        sizes, term = last + 1 - first, self._term_of[spelling]
        same, examples = number_keys(run_keys(text.ids, first, sizes) + spelling)
        words = text.at(expand_ranges(first[examples], sizes[examples]))
        runs = (words[a:b] for a, b in pairwise(bounds_of(sizes[examples]).tolist()))
        wanted = map(self._spellings.__getitem__, spelling[examples].tolist())
        changes = [
            2 * self._is_inflected(run, own) + (word.stem != own[0].stem)
            for run, own, word in zip(runs, wanted, text.at(opening[examples]), strict=True)
        ]
        order = np.lexsort((first, term, np.array(changes, int)[same], -sizes))
        taken = np.zeros(len(order), bool)
        _take_apart(first, last, order, np.zeros(len(text.ids), bool), taken)
        chosen = np.flatnonzero(taken)[first[taken].argsort()]
        return Found(term[chosen], first[chosen], last[chosen])

    def _openings(self, text: RunningText) -> tuple[Indices, Indices, Indices]:
        """List where a spelling's first word starts, where it ends, and the spelling.

        In the text it may be two words with a hyphen between them, as e-mail is.
        """
        inflections, ids = self._inflections, text.ids
        single = np.flatnonzero(inflections.may_have_keys(text, self._by_first_key).take(ids))
        is_hyphen = are_among(text.stems, HYPHENS)
        joined = np.flatnonzero(is_hyphen.take(ids[1:-1]))
        joined = joined[text.line_of(joined) == text.line_of(joined + 2)]
        first, last = np.append(single, joined), np.append(single, joined + 2)
        kind, examples = number_keys(np.where(first < last, ids[first], -1), ids[last])
        starts, words = text.at(first[examples]), text.at(last[examples])
        inflections.prepare({*starts, *words})
        found = [
            self._opened_by(inflections.key(start.written) * is_joined, word)
            for start, word, is_joined in zip(
                starts, words, (first < last)[examples].tolist(), strict=True
            )
        ]
        bounds = bounds_of(np.fromiter(map(len, found), np.int64))
        counts, spellings = np.diff(bounds)[kind], np.fromiter(chain(*found), np.int64)
        spelling = spellings[expand_ranges(bounds[kind], counts)]
        return first.repeat(counts), last.repeat(counts), spelling

    def _opened_by(self, start: str, word: Word) -> list[int]:
        return [
            number
            for key in self._inflections.text_keys(word)
            for number in self._by_first_key.get(start + key, ())
            if _has_its_capitals(word, self._spellings[number][0])
        ]

    def _are_forms(self, pairs: Pairs) -> list[bool]:
        term_keys, text_keys = self._inflections.term_keys, self._inflections.text_keys
        self._inflections.prepare({word for word, _ in pairs})
        return [
            not term_keys(term).isdisjoint(text_keys(word)) and _has_its_capitals(word, term)
            for word, term in pairs
        ]

    def _is_inflected(self, words: list[Word], term: list[Word]) -> bool:
        key, role = self._inflections.key, self._inflections.role
        sides = [word for word in words if role(word) not in PASSED_OVER], term
        ours, theirs = ("".join(key(word.stem) for word in side) for side in sides)
        return ours != theirs and [it.written for it in sides[0]] != [it.written for it in term]

    def _described(self, text: RunningText, term: int, first: int, last: int) -> TermMatch:
        words = text.words(text.ids[first : last + 1])
        own = self._terms[term]
        first_token, start, last_token, end = text.extent(first, last)
        added = words[0].proclitics
        if own[0].proclitics and added[-len(own[0].proclitics) :] == own[0].proclitics:
            added = added[: -len(own[0].proclitics)]
        pronoun = "" if own[-1].pronoun else words[-1].pronoun
        return TermMatch(term, first_token, last_token + 1, start, end, added, pronoun)


def same_terms(terms: Sequence[str], others: Sequence[str], language: Language) -> Flags:
    """Say of each of `terms` whether `others` has it, in any inflection."""

    def whole_matches(sought: Sequence[str], lines: Sequence[str]) -> tuple[Indices, Indices]:
        text = RunningText.of_lines(lines, language)
        term, first, last = TermFinder(sought, language).find_in(text)
        line = text.line_of(first)
        is_whole = (first == text.bounds[line]) & (last + 1 == text.bounds[line + 1])
        return term[is_whole], line[is_whole]

    known = np.zeros(len(terms), bool)
    known[whole_matches(others, terms)[1]] = known[whole_matches(terms, others)[0]] = True
    return known


@kernel
def _take_apart(
    first: Indices, last: Indices, order: Indices, covered: Flags, taken: Flags
) -> None:
    """Take each run of words in this `order`, unless it overlaps one that is taken."""
    for run in order:
        taken[run] = True
        for word in range(first[run], last[run] + 1):
            taken[run] &= not covered[word]
        if taken[run]:
            covered[first[run] : last[run] + 1] = True


def _has_its_capitals(word: Word, term: Word) -> bool:
    """WHO is not who, and HTTPS is no plural of HTTP."""
    is_acronym = 1 < len(term.stem) <= _LONGEST_ACRONYM and term.stem.isupper()
    return not is_acronym or (
        word.stem.removesuffix("s").isupper() and word.stem != f"{term.stem}S"
    )

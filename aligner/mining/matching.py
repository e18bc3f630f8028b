"""Finding the terms of a glossary in running text, however they are inflected."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from aligner.analysis import analyze
from aligner.mining.inflections import Inflections, RunningText, Word
from aligner.mining.terms.grammar import HYPHENS, Role
from bitext.languages import Language
from bitext.text.lines import TextSource, read_lines
from bitext.text.scanner import plain_text
from bitext.text.segmented import SegmentedText, segment_text
from bitext.text.vocabulary import TokenizedText

_PASSED_OVER = (Role.HYPHEN, Role.DETERMINER)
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
    is_inflected: bool


class Found(NamedTuple):
    """A term at the running words `first` to `last`, both included."""

    term: int
    first: int
    last: int


def running_text(text: SegmentedText) -> RunningText:
    """Find the words of `text`, with their lemmas if its language has an analyser."""
    return RunningText(text, analyze(text, text.language) if text.language.analyzer else None)


def term_words(
    terms: Iterable[str], inflections: Inflections, language: Language
) -> list[list[Word]]:
    """List the words of each term, without hyphens and English articles."""
    lines = [" ".join(plain_text(term).split()) for term in terms]
    text = running_text(segment_text(TokenizedText.from_lines(lines), language))
    return [
        [word for word in words if inflections.role(word) not in _PASSED_OVER] or words
        for words in map(text.line, range(len(lines)))
    ]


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
        self._by_first_key: dict[str, list[tuple[int, list[Word]]]] = defaultdict(list)
        for number, words in enumerate(self._terms):
            spellings = [words] if words else []
            if len(words) == 2 and not language.cuts_characters:  # User name, or username.
                closed = "".join(word.written for word in words)
                spellings.append([words[1]._replace(proclitics=(), stem=closed, pronoun="")])
            for spelling in spellings:
                for key in inflections.term_keys(spelling[0]):
                    self._by_first_key[key].append((number, spelling))

    def find(self, lines: TextSource) -> list[list[TermMatch]]:
        """List the terms of each line in order. Where they overlap, the longest is taken.

        Args:
            lines: A path, lines or lists of tokens.
        """
        tokens = TokenizedText.from_lines(read_lines(lines))
        text = running_text(segment_text(tokens, self.language))
        matches: list[list[TermMatch]] = [[] for _ in range(len(tokens))]
        for line, found in self.find_in(text):
            matches[line] = [self._described(text, *each) for each in found]
        return matches

    def find_in(self, text: RunningText) -> Iterator[tuple[int, list[Found]]]:
        """Yield each line of `text` that has terms, with those terms."""
        self._inflections.prepare(text.words)
        keys, index = self._inflections.text_keys, self._by_first_key
        may_open = np.array([not index.keys().isdisjoint(keys(word)) for word in text.words], bool)
        is_hyphen = np.array([word.stem in HYPHENS for word in text.words], bool)
        places = np.flatnonzero(may_open[text.ids] | np.roll(is_hyphen[text.ids], -1))
        lines, starts = np.unique(text.bounds.searchsorted(places, "right") - 1, return_index=True)
        for line, openings in zip(lines.tolist(), np.split(places, starts[1:]), strict=False):
            words, offset = text.line(line), int(text.bounds[line])
            ranked = sorted(
                match for at in (openings - offset).tolist() for match in self._from(words, at)
            )
            taken: list[Found] = []
            for *_, term, first, last in ranked:
                found = Found(term, first + offset, last + offset)
                if all(found.last < other.first or other.last < found.first for other in taken):
                    taken.append(found)
            if taken:
                yield line, sorted(taken, key=lambda found: found.first)

    def _from(self, words: list[Word], at: int) -> Iterator[tuple[int, ...]]:
        """Yield the terms that start at a word, as tuples that sort with the best first."""
        inflections = self._inflections
        if at > 1 and [*map(inflections.role, words[at - 2 : at])] == [Role.NEGATION, Role.HYPHEN]:
            return  # Non-profit is not about profit.
        openings = [(words[at], key, at) for key in inflections.text_keys(words[at])]
        if at + 2 < len(words) and inflections.role(words[at + 1]) == Role.HYPHEN:  # E-mail.
            start, rest = inflections.key(words[at].written), words[at + 2]
            openings += [(rest, start + key, at + 2) for key in inflections.text_keys(rest)]
        for opening, key, opening_end in openings:
            for term, spelling in self._by_first_key.get(key, ()):
                last = follow(inflections, words, opening_end, spelling[1:], self._is_form)
                if last is not None and _has_its_capitals(opening, spelling[0]):
                    changed = self._is_inflected(words[at : last + 1], spelling)
                    yield at - last, changed, opening.stem != spelling[0].stem, term, at, last

    def _is_form(self, word: Word, term: Word) -> bool:
        keys = self._inflections.term_keys(term)
        return not keys.isdisjoint(self._inflections.text_keys(word)) and _has_its_capitals(
            word, term
        )

    def _is_inflected(self, words: list[Word], term: list[Word]) -> bool:
        inflections = self._inflections
        words = [word for word in words if inflections.role(word) not in _PASSED_OVER]
        spelled = ("".join(inflections.key(word.stem) for word in side) for side in (words, term))
        return next(spelled) != next(spelled) and [w.written for w in words] != [
            w.written for w in term
        ]

    def _described(self, text: RunningText, term: int, first: int, last: int) -> TermMatch:
        words = [text.words[word] for word in text.ids[first : last + 1].tolist()]
        own = self._terms[term]
        first_token, start, last_token, end = text.extent(first, last)
        added = words[0].proclitics
        if own[0].proclitics and added[-len(own[0].proclitics) :] == own[0].proclitics:
            added = added[: -len(own[0].proclitics)]
        pronoun = "" if own[-1].pronoun else words[-1].pronoun
        inflected = self._is_inflected(words, own)
        return TermMatch(term, first_token, last_token + 1, start, end, added, pronoun, inflected)


def same_terms(terms: Sequence[str], others: Sequence[str], language: Language) -> list[bool]:
    """Say of each of `terms` whether `others` has it, in any inflection."""

    def whole_matches(sought: Sequence[str], lines: Sequence[str]) -> Iterator[tuple[int, int]]:
        text = running_text(segment_text(TokenizedText.from_lines(lines), language))
        for line, found in TermFinder(sought, language).find_in(text):
            if (found[0].first, found[0].last + 1) == tuple(text.bounds[line : line + 2]):
                yield found[0].term, line

    known = {line for _, line in whole_matches(others, terms)}
    known |= {term for term, _ in whole_matches(terms, others)}
    return [number in known for number in range(len(terms))]


def follow(
    inflections: Inflections,
    words: Sequence[Word],
    at: int,
    rest: Sequence[Word],
    is_form: Callable[[Word, Word], bool],
    gap: int = 0,
) -> int | None:
    """Return where a term ends whose first word is `words[at]`, or None if its `rest` is not there.

    Up to `gap` other words may come between two of the term's.
    """
    for term in rest:
        passed = 0
        while True:
            at += 1
            if at == len(words):
                return None
            if is_form(words[at], term):
                break
            role = inflections.role(words[at])
            passed += role not in _PASSED_OVER
            if passed > gap:
                return None
    return at


def _has_its_capitals(word: Word, term: Word) -> bool:
    """WHO is not who."""
    is_acronym = 1 < len(term.stem) <= _LONGEST_ACRONYM and term.stem.isupper()
    return not is_acronym or word.stem.removesuffix("s").isupper()

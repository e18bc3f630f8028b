"""Following the words of terms through a text, at all the places where they may start at once."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from aligner.mining.inflections import Inflections, Pairs
from aligner.mining.running_text import Indices, RunningText, Word, letter_sets
from aligner.mining.terms.grammar import Role
from aligner.mining.terms.runs import Flags
from bitext.kernels.hashing import Keys, number_keys
from bitext.languages import Language
from bitext.text.scanner import plain_text
from bitext.text.vocabulary import bounds_of
from bitext.text.word_array import WordArray

Test = Callable[[Pairs], Sequence[bool]]

PASSED_OVER = (Role.HYPHEN, Role.DETERMINER)
NOT_FOUND = -1


def term_words(
    terms: Iterable[str], inflections: Inflections, language: Language
) -> list[list[Word]]:
    """List the words of each term, without hyphens and English articles."""
    text = RunningText.of_lines([" ".join(plain_text(term).split()) for term in terms], language)
    running = text.words(text.ids)
    inflections.prepare(running)
    return [
        [word for word in words if inflections.role(word) not in PASSED_OVER] or words
        for words in (running[first:end] for first, end in pairwise(text.bounds.tolist()))
    ]


class Wordings:
    """Wording n is the distinct words `words[id] for id in ids[bounds[n]:bounds[n + 1]]`."""

    def __init__(self, wordings: Sequence[Sequence[Word]]) -> None:
        numbers: dict[Word, int] = {}
        running = (numbers.setdefault(word, len(numbers)) for word in chain(*wordings))
        self.ids, self.words = np.fromiter(running, np.int32), list(numbers)
        self.bounds = bounds_of(np.fromiter(map(len, wordings), np.int64))


class Search:
    """Compares the running words of a text with the words of some wordings.

    A test is slow, so it sees each distinct pair of words only once in a call.
    """

    def __init__(self, inflections: Inflections, text: RunningText, wordings: Wordings) -> None:
        self._inflections, self._text, self._wordings = inflections, text, wordings

    def opens(self, test: Test, places: Indices, wording: Indices) -> Flags:
        """Say whether the word at each place passes the test with its wording's first word."""
        return self._passes(test, places, self._wordings.bounds[wording])

    def has_stem_or_lemma(self, places: Indices, wording: Indices) -> Flags:
        """Say whether the word at each place has that of its wording's first word."""
        ours, theirs = self._text.ids[places], self._wordings.ids[self._wordings.bounds[wording]]
        stems, lemmas = (text[ours] == terms[theirs] for text, terms in self._spellings)
        return stems | lemmas

    def looks_alike(self, places: Indices, wording: Indices) -> Flags:
        """Say whether each word has most consonants of its wording's first word, or its lemma.

        No other word is worth a test.
        """
        ours, theirs = self._text.ids[places], self._wordings.ids[self._wordings.bounds[wording]]
        needed, (lemmas, wanted) = self._consonants[theirs], self._spellings[1]
        lacking = np.bitwise_count(needed & ~self._text.letters[ours])
        return (lacking <= (np.bitwise_count(needed) // 3).clip(1)) | (
            lemmas[ours] == wanted[theirs]
        )

    def follow(
        self, test: Test, places: Indices, wording: Indices, gap: int = 0
    ) -> NDArray[np.int64]:
        """Return the last word of each wording whose first is at its place, or `NOT_FOUND`.

        Up to `gap` other words may come between two of its own.
        """
        text, bounds, last = self._text, self._wordings.bounds, places.astype(np.int64)
        wanted, end, passed = bounds[wording] + 1, bounds[wording + 1], np.zeros_like(last)
        line_end, going = text.bounds[text.line_of(places) + 1], np.flatnonzero(wanted < end)
        while len(going):
            last[going] += 1
            going = going[last[going] < line_end[going]]
            is_next = self._passes(test, last[going], wanted[going])
            wanted[going] += is_next
            passed[going] += ~self.have_role(PASSED_OVER, last[going])
            passed[going[is_next]] = 0
            going = going[(wanted[going] < end[going]) & (passed[going] <= gap)]
        return np.where(wanted < end, NOT_FOUND, last)

    def have_role(self, roles: Sequence[Role], places: Indices) -> Flags:
        numbers, first = number_keys(self._text.ids[places])
        found = map(self._inflections.role, self._text.at(places[first]))
        return np.fromiter(map(roles.__contains__, found), bool)[numbers]

    def _passes(self, test: Test, places: Indices, wanted: Indices) -> Flags:
        terms, words = self._wordings.ids[wanted], self._wordings.words
        numbers, first = number_keys(self._text.ids[places], terms)
        pairs = zip(self._text.at(places[first]), terms[first].tolist(), strict=True)
        return np.array(test([(word, words[term]) for word, term in pairs]), bool)[numbers]

    @cached_property
    def _consonants(self) -> NDArray[np.uint64]:
        return letter_sets(WordArray.of([*map(self._inflections.consonants, self._wordings.words)]))

    @cached_property
    def _spellings(self) -> list[tuple[Keys, Keys]]:
        """The hashes of the stems, and then of the lemmas, of the text and of the wordings."""
        words, text = self._wordings.words, self._text
        stems, lemmas = [word.stem for word in words], [word.lemma for word in words]
        sides = (text.stems, stems), (text.lemmas, lemmas)
        return [(ours.keys(), WordArray.of(theirs).keys()) for ours, theirs in sides]

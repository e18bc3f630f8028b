"""Parting Arabic words that were written with no space between them, as in فيمركز for في مركز."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bitext.arabic import has_arabic
from bitext.segmenter import Kind
from bitext.segmenter.clitics import load_clitics
from smt.translation.decoder import Model, Token
from smt.translation.preparation import Preparer
from smt.translation.preparation.rules import TEXT_RULES
from smt.translation.translating.sentences import SourceSentence

_RULES = TEXT_RULES["joined_words"]
_SHORTEST_RUN, _LONGEST_RUN = 5, 120
_LONGEST_PREFIX, _LONGEST_STEM = 4, 12
_SHORTEST_NEW_WORD, _USUAL_WORD, _LONGEST_WORD = 4, 9, 14
_COUNTED_TOKENS = 4_000_000
# These are log probabilities. A letter past the `_USUAL_WORD` costs twice.
_NEW_WORD, _NEW_LETTER, _MISSING_SPACE = -4.0, -2.3, -2.0


class _Reading(NamedTuple):
    """Some tokens that spell a text as far as `end`."""

    log_probability: float
    end: int
    tokens: tuple[str, ...]


class _Affix(NamedTuple):
    """Clitics as they are written and as tokens, and the letters that they take from a stem."""

    letters: str = ""
    tokens: tuple[str, ...] = ()
    restored: str = ""


@dataclass(frozen=True)
class JoinedWords:
    """Finds the likeliest words and clitics that spell an unknown word, by a unigram model."""

    model: Model
    source: Preparer

    def part(self, sentences: Sequence[SourceSentence]) -> None:
        """Replace each unknown word that is better explained so, unless it has a translation."""
        segmentation = self.source.segmentation
        places = [(s, *span) for s in sentences for span in self._unknown_words(s)]
        groups = [[token.word for token in s.tokens[start:end]] for s, start, end in places]
        words = map("".join, segmentation.join(groups))
        for (sentence, start, end), word in reversed(list(zip(places, words, strict=True))):
            if pieces := self.tokens_of(word):
                tokens = [Token(piece, segmentation.bare(piece)) for piece in pieces]
                sentence.replace_tokens(start, end, tokens)

    def tokens_of(self, word: str) -> tuple[str, ...]:
        """Return the tokens that spell `word`, or none if it is likelier to be a new word."""
        runs = ["".join(letters) for _, letters in groupby(word, has_arabic)]
        if runs[1:]:  # No word changes its script, but a clitic may lean on a foreign one.
            cuts = self.source.segmentation.split(runs)
            return tuple(
                token
                for run, cut in zip(runs, cuts, strict=True)
                for token in (_clitics_alone().get(run) or cut)
            )
        if not has_arabic(word) or not _SHORTEST_RUN <= len(word) <= _LONGEST_RUN:
            return ()
        best = {0: _Reading(-_MISSING_SPACE, 0, ())}
        for start in range(len(word)):
            for score, end, tokens in self._words_from(word, start) if start in best else ():
                score += best[start].log_probability + _MISSING_SPACE
                if end not in best or score > best[end].log_probability:
                    best[end] = _Reading(score, end, best[start].tokens + tokens)
        found = best.get(len(word))
        if found is None or found.log_probability <= _as_new_word(len(word)):
            return ()
        known = sum(token in self.model.table.source_ids for token in found.tokens)
        return found.tokens if 2 * known >= len(found.tokens) else ()

    def _unknown_words(self, sentence: SourceSentence) -> Iterator[tuple[int, int]]:
        """Yield the range of tokens of each unknown word, with its clitics."""
        known, tokens = self.model.table.source_ids, sentence.tokens
        binds, done = self.source.segmentation.binds, 0
        for position, token in enumerate(tokens):
            if token.word in known or token.key or not token.word.isalpha():
                continue
            start, end = position, position + 1
            while start > done and binds(tokens[start - 1].word)[1]:
                start -= 1
            done = end = end + (end < len(tokens) and binds(tokens[end].word)[0])
            if sentence.is_free(start, end) and not sentence.has_markup_within(start, end):
                yield start, end

    def _words_from(self, text: str, start: int) -> Iterator[_Reading]:
        """Yield each known word that starts here, and any other if the text is very long."""
        known, respell = self.model.table.source_ids, self.source.spellings.get
        for first in range(start, min(start + _LONGEST_PREFIX + 1, len(text))):
            for prefix in _prefixes().get(text[start:first], ()):
                for last in range(first + 1, min(first + _LONGEST_STEM, len(text)) + 1):
                    for suffix in _suffixes().get(text[last : last + 1], [_Affix()]):
                        written = prefix.restored + text[first:last] + suffix.restored
                        if (stem := respell(written, written)) not in known:
                            continue
                        is_word = written[1:] and written not in _RULES["fragments"]
                        if is_word and text.startswith(suffix.letters, last):
                            tokens = (*prefix.tokens, stem, *suffix.tokens)
                            yield _Reading(self._score(tokens), last + len(suffix.letters), tokens)
        if len(text) > _LONGEST_WORD:
            for end in range(start + _SHORTEST_NEW_WORD, min(start + _LONGEST_STEM, len(text)) + 1):
                yield _Reading(_as_new_word(end - start) + _NEW_WORD, end, (text[start:end],))

    def _score(self, tokens: tuple[str, ...]) -> float:
        known, scores = self.model.table.source_ids, self._log_probabilities
        return sum(scores[known.get(token, -1)] for token in tokens)

    @cached_property
    def _log_probabilities(self) -> list[float]:
        """Those of the source words in the corpus or its opening, and then that of any other."""
        text = self.model.table.text
        counts = 1 + np.bincount(
            text.source[:_COUNTED_TOKENS], minlength=len(text.source_words) + 1
        )
        return (np.log(counts) - math.log(counts.sum())).tolist()


def _as_new_word(letters: int) -> float:
    return _NEW_WORD + _NEW_LETTER * (letters + max(letters - _USUAL_WORD, 0))


@cache
def _prefixes() -> dict[str, list[_Affix]]:
    """The runs of proclitics by their letters. The article stays on its noun."""
    clitics, found = load_clitics(), defaultdict[str, list[_Affix]](list)
    for prefix in clitics.prefixes:
        tokens = tuple(f"{c.form}+" for c in prefix.clitics if c.kind != Kind.ARTICLE)
        restored = clitics.rules["article"] * prefix.has(Kind.ARTICLE) + prefix.free
        if (affix := _Affix(prefix.letters, tokens, restored)) not in found[prefix.letters]:
            found[prefix.letters].append(affix)
    return dict(found)


@cache
def _clitics_alone() -> dict[str, tuple[str, ...]]:
    """The tokens of each run of proclitics that may be written with no stem."""
    return {letters: _prefixes()[letters][0].tokens for letters in load_clitics().rules["alone"]}


@cache
def _suffixes() -> dict[str, list[_Affix]]:
    """By its next letter, the ways in which a stem may end: with nothing, or with a pronoun."""
    found: dict[str, list[_Affix]] = defaultdict(lambda: [_Affix()])
    for suffix in load_clitics().suffixes:
        if suffix.letters not in ("", *_RULES["ambiguous_pronouns"]) and suffix.host is None:
            letters = suffix.written + suffix.letters
            found[letters[0]].append(_Affix(letters, (f"+{suffix.letters}",), suffix.free))
    return dict(found)

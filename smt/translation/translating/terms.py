"""Enforcing a glossary's terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from aligner.lexicon.glossary import Term
from aligner.mining.matching import TermFinder, TermMatch
from bitext.languages import ENGLISH, Language
from smt.translation.decoder import Forced, Guess
from smt.translation.decoder.constraints import MAX_FORCED_TOKENS
from smt.translation.preparation import Preparer
from smt.translation.preparation.rules import TEXT_RULES
from smt.translation.translating.given import ARTICLE, before_pronoun, given_translation
from smt.translation.translating.sentences import SourceSentence
from smt.translation.translating.words import WholeWord, words_of

_RULES, _CLITICS = TEXT_RULES["terms"], TEXT_RULES["english_clitics"]
_UNLIKELY, _LESS_LIKELY = 0.1, 0.4
_REACH_OF_ARTICLE = 3  # As in "the new client".


@dataclass(frozen=True)
class EnforcedTerms:
    """Each term has at least one allowed translation, and gets the first."""

    terms: Sequence[Term]
    language: Language
    source: Preparer
    target: Preparer

    def enforce(self, sentences: Sequence[SourceSentence]) -> None:
        words = words_of(sentences, self.source)
        found = self._finder.find([[word.text for word in own] for own in words])
        for sentence, own, matches in zip(sentences, words, found, strict=True):
            for match in matches:
                forced = self._forced(sentence, own[match.first_token : match.end_token], match)
                if forced.end - forced.start <= MAX_FORCED_TOKENS and sentence.is_free(*forced[:2]):
                    sentence.constraints.forced.append(forced)

    @cached_property
    def _finder(self) -> TermFinder:
        return TermFinder([term.source for term in self.terms], self.language)

    @cached_property
    def _guesses(self) -> dict[str, Guess]:
        return {}

    def _given(self, text: str, probability: float = 1.0) -> Guess:
        if text not in self._guesses:
            self._guesses[text] = given_translation(self.target, text)
        return self._guesses[text]._replace(probability=probability)

    def _forced(self, sentence: SourceSentence, words: list[WholeWord], match: TermMatch) -> Forced:
        """A clitic that the text adds to the term is left to the model, if it is a token."""
        tokens, start, end = sentence.tokens, words[0].start, words[-1].end
        clitics = [f"{form}+" for form in match.proclitics if form != ARTICLE]
        while clitics and start + 1 < end and tokens[start].word == clitics[0]:
            start, clitics = start + 1, clitics[1:]
        if match.pronoun and start + 1 < end and tokens[end - 1].word == f"+{match.pronoun}":
            end -= 1
        elif match.pronoun:
            clitics.append(f"+{match.pronoun}")
        term = self.terms[match.term]
        if self.target.rules.is_arabic and self.language.code == ENGLISH.code:
            return self._into_arabic(sentence, start, end, term)
        if self.language.is_arabic and self.target.rules.code == ENGLISH.code:
            is_definite = any(word.text.startswith(ARTICLE) for word in words)
            is_definite |= ARTICLE in match.proclitics or term.source.startswith(ARTICLE)
            return Forced(start, end, self._in_english(term, clitics, is_definite))
        return Forced(start, end, [self._given(term.allowed[0])])

    def _in_english(self, term: Term, clitics: list[str], is_definite: bool) -> list[Guess]:
        """With the `clitics` that the model cannot translate, and perhaps with "the"."""
        text, before = term.allowed[0], [_CLITICS[c] for c in clitics if c in _CLITICS]
        if not is_definite or text.split()[0].lower() in (
            _RULES["definite"],
            *_RULES["indefinite"],
        ):
            return [self._given(" ".join([*before, text]))]
        return [
            self._given(" ".join([*before, text]), _LESS_LIKELY if text.islower() else 1.0),
            self._given(" ".join([*before, _RULES["definite"], text])),
        ]

    def _into_arabic(self, sentence: SourceSentence, start: int, end: int, term: Term) -> Forced:
        """An English determiner goes with the term. A bare noun may take the article."""
        text, earlier = term.allowed[0], sentence.tokens[max(start - _REACH_OF_ARTICLE, 0) : start]
        before = [token.written.lower() for token in earlier]
        last = before[-1] if before and sentence.is_free(start - 1, start) else ""
        guess, between = self._given(text), before_pronoun(self.target, text.split())
        if last in _RULES["possessives"] and self.target.segment == "clitics":
            ending = [*between, _RULES["possessives"][last]]
            owned = Guess(guess.words + ending, 1.0, text.split() + ending)
            return Forced(start - 1, end, [owned])
        guesses = [guess]
        if not between and term.source.islower() and _RULES["definite"] in before:
            is_sure = last == _RULES["definite"]
            guesses = [
                self._given(text, _UNLIKELY if is_sure else 1.0),
                self._given(ARTICLE + text),
            ]
        return Forced(start - (last in (_RULES["definite"], *_RULES["indefinite"])), end, guesses)

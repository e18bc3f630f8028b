"""Spelling names in the other script, and keeping them from being translated as common words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from bitext.languages import ARABIC, ENGLISH, main_script
from smt.translation.decoder import Forced, Guess, Token
from smt.translation.preparation.rules import TEXT_RULES
from smt.translation.translating.given import given_translation
from smt.translation.translating.relatives import Relatives
from smt.translation.translating.sentences import SourceSentence
from smt.translation.translating.words import WholeWord, words_of

if TYPE_CHECKING:
    from fsa_translit.names.speller import NameSpeller

_SPELLINGS = 10
_TRUST = 0.5  # The speller knows nothing of the corpus, so its odds are flattened by this power.
_LONGEST_NAME = 40
_LONGEST_OWN_NAME = 6  # words
_OTHER_SCRIPT = {ARABIC.script: ENGLISH.script, ENGLISH.script: ARABIC.script}


@dataclass(frozen=True)
class NameHandler:
    relatives: Relatives
    target_script: str | None
    open_speller: Callable[[], "NameSpeller"]

    @cached_property
    def speller(self) -> "NameSpeller":
        return self.open_speller()

    def can_spell(self, word: str) -> bool:
        """Whether a word may be a name. In Latin script it needs a capital, and is no acronym."""
        if not word.isalpha() or not 1 < len(word) <= _LONGEST_NAME:
            return False
        is_cased_right = not word.removesuffix("s").isupper() and not word[0].islower()
        return (
            is_cased_right and _OTHER_SCRIPT.get(main_script(word) or "", "") == self.target_script
        )

    def spell(self, words: Iterable[str]) -> dict[str, list[Guess]]:
        """Several spellings of each name, among which the language model will choose."""
        if not (names := list(dict.fromkeys(words))):
            return {}
        spellings = self.speller.transliterate(names, _SPELLINGS)
        texts = [spelling.text for found in spellings for spelling in found]
        pieces = iter(self.relatives.target.prepare_names(texts))
        return {
            name: [Guess(words, s.probability**_TRUST) for s in found if (words := next(pieces))]
            for name, found in zip(names, spellings, strict=True)
        }

    def protect_persons(
        self, sentences: Sequence[SourceSentence], persons: Sequence[list[int]]
    ) -> None:
        """Spell out the names at these positions, where the table would write something else.

        The table's longer phrases may still be used, if they have one of the spellings.
        """
        places = [
            (s, position) for s, own in zip(sentences, persons, strict=True) for position in own
        ]
        tokens = dict.fromkeys(sentence.tokens[position] for sentence, position in places)
        in_table = {
            t: found
            for t in filter(self._is_at_risk, tokens)
            if (found := self.relatives.in_table(t.word))
        }
        best_alike = self._sounding_alike({token: found[:1] for token, found in in_table.items()})
        mistaken = {token: found for token, found in in_table.items() if not best_alike[token]}
        alike, spelled = self._sounding_alike(mistaken), self.spell(t.written for t in mistaken)
        for sentence, position in places:
            token = sentence.tokens[position]
            known = best_alike.get(token) or alike.get(token, [])
            sentence.names.update(word for guess in known for word in guess.words)
            if token in mistaken and sentence.is_free(position, position + 1):
                guesses = known or spelled[token.written]
                forced = Forced(position, position + 1, guesses, "constraint")
                sentence.constraints.forced += [forced] * bool(guesses)

    def enforce_own(self, sentences: Sequence[SourceSentence]) -> None:
        """Write each name of the user's list as the list does, the longest first."""
        source, target = self.relatives.source, self.relatives.target
        places: list[tuple[SourceSentence, int, int, str]] = []
        for sentence, words in zip(sentences, words_of(sentences, source), strict=True):
            for length in range(_LONGEST_OWN_NAME, 0, -1):
                for run in (words[at : at + length] for at in range(len(words) - length + 1)):
                    places += ((sentence, *reading) for reading in self._as_names(sentence, run))
        texts = list(dict.fromkeys(text for *_, text in places))
        listed = dict(zip(texts, self.speller.known_spellings(texts, own=True), strict=True))
        for sentence, start, end, text in places:
            if listed[text] and sentence.is_free(start, end):
                guess = given_translation(target, listed[text][0].text)
                sentence.constraints.forced.append(Forced(start, end, [guess]))

    def _as_names(
        self, sentence: SourceSentence, run: list[WholeWord]
    ) -> Iterator[tuple[int, int, str]]:
        """The tokens and text of some words, with and without the clitics that open them."""
        first, end = run[0], run[-1].end
        head = sentence.tokens[first.end - 1]
        is_common = (
            head.lemma and not head.is_name and head.word in self.relatives.model.table.source_ids
        )
        if not first.text[0].isalpha() or first.text[0].islower() or not run[-1].text.isalpha():
            return
        if run[1:] or not is_common or first.text[0].isupper() and first.start:
            rest = "".join(f" {word.text}" for word in run[1:]).replace(" - ", "-")
            yield first.start, end, first.text + rest
            if first.end - first.start > 1 and self.relatives.source.segment == "clitics":
                yield first.end - 1, end, head.written + rest

    def _is_at_risk(self, token: Token) -> bool:
        """Whether the table may translate this name. It won't if the corpus gives it a capital."""
        word = token.written
        is_title = word.lower() in TEXT_RULES["titles"] or word.startswith(
            TEXT_RULES["terms"]["article"]
        )
        return not is_title and not token.word[0].isupper() and self.can_spell(word)

    def _sounding_alike(self, options: dict[Token, list[Guess]]) -> dict[Token, list[Guess]]:
        """Those translations of each name that are likely spellings of it."""
        rows = [(token, guess) for token, guesses in options.items() for guess in guesses]
        alike: dict[Token, list[Guess]] = {token: [] for token in options}
        if rows:
            names = [token.written for token, _ in rows]
            texts = ["".join(filter(str.isalpha, "".join(guess.words))) or "-" for _, guess in rows]
            latin, arabic = (
                (texts, names) if self.target_script == ENGLISH.script else (names, texts)
            )
            for (token, guess), odds in zip(
                rows, self.speller.score_pairs(latin, arabic), strict=True
            ):
                alike[token] += [guess] * bool(odds > 0)
        return alike

"""What a language's `terms.toml` says about the shape and the spelling of its terms."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.mining.terms.runs import Flags, WordRuns
from bitext.kernels.hashing import number_keys, run_keys
from bitext.languages import Language
from bitext.text.code_points import decode
from bitext.text.folding import stem_words
from bitext.text.word_array import WordArray, WordIndex

HYPHENS = ("-", "‐", "‑")

Roles = NDArray[np.int8]


class Role(IntEnum):
    """What a word can do in a term. Those up to `WORD` are content words."""

    NOUN = 0
    NAME = 1
    ADJECTIVE = 2
    PARTICIPLE = 3
    VERB = 4
    ADVERB = 5
    QUANTIFIER = 6
    WORD = 7  # Any word of a language that has no analyser.
    NUMBER = 8
    PARTICLE = 9
    NEGATION = 10
    PREPOSITION = 11
    DETERMINER = 12
    CONJUNCTION = 13
    POSSESSIVE = 14
    HYPHEN = 15
    RESUMPTIVE = 16
    FUNCTION = 17
    COMMA = 18
    BREAK = 19  # Other punctuation, and all that is no word.


def role_mask(*roles: Role) -> Flags:
    """Return a table that says of each role whether it is one of these."""
    return np.isin(np.arange(len(Role)), roles)


_SHAPES_KEPT = 50_000
_WITHOUT_TAGS = ["word ((hyphen | possessive)? word)* (hyphen number)?"]


class TermGrammar:
    """The rules of one language. A language that has none gets those for untagged words."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.rules: dict[str, Any] = language.rules("terms")
        patterns = [*self.rules.get("patterns", ()), *_WITHOUT_TAGS]
        pattern = re.compile("|".join(map(self._in_letters, patterns)))
        self._is_term = lru_cache(_SHAPES_KEPT)(lambda shape: pattern.fullmatch(shape) is not None)
        self.role_of_word = {
            word: Role[role.upper()]
            for role, words in self.rules.get("roles", {}).items()
            for word in language.fold(words).split()
        }

    def are_terms(self, roles: Roles, runs: WordRuns) -> Flags:
        """Say of each run of words whether their `roles` are those of a term."""
        shape, examples = number_keys(run_keys(roles.astype(np.int32), runs.first, runs.lengths))
        letters = (roles + ord("a")).tobytes().decode()
        edges = zip(*(side.tolist() for side in runs.take(examples)), strict=True)
        return np.array([self._is_term(letters[first:end]) for first, end in edges], bool)[shape]

    def words_of(self, name: str) -> list[str]:
        """Return the folded words of the list called `name`."""
        return self.language.fold(self.rules.get(name, "")).split()

    def matching(self, name: str, words: Sequence[str]) -> Flags:
        """Say of each word whether the regular expression called `name` is found in it."""
        if name not in self.rules:
            return np.zeros(len(words), bool)
        return np.fromiter(map(bool, map(re.compile(self.rules[name]).search, words)), bool)

    def variant_keys(self, folded: Sequence[str]) -> list[str]:
        """Return the key that each folded word shares with its other spellings."""
        return rewritten(self.rules.get("variants", ()), folded)

    def keys(self, folded: Sequence[str], rules: str = "key") -> list[str]:
        """Return the key that each folded word shares with its inflections and variants."""
        keys = rewritten([*self.rules.get("variants", ()), *self.rules.get(rules, ())], folded)
        return [key or word for key, word in zip(keys, folded, strict=True)]

    def translation_keys(self, folded: Sequence[str]) -> list[str]:
        """Return coarser keys, which need only tell one term's translations apart."""
        if "translation_key" in self.rules:
            return self.keys(folded, "translation_key")
        return self.keys(folded) if self.rules else stem_words(folded, self.language).strings

    def _in_letters(self, pattern: str) -> str:
        def replace(name: re.Match[str]) -> str:
            if name[0] in self.rules.get("phrases", {}):
                return f"(?:{self._in_letters(self.rules['phrases'][name[0]])})"
            return chr(ord("a") + Role[name[0].upper()])

        return re.sub(r"[a-z]+", replace, pattern).replace(" ", "")


@cache
def grammar_of(language: Language) -> TermGrammar:
    return TermGrammar(language)


def are_among(words: Sequence[str], listed: Sequence[str]) -> Flags:
    """Say of each of many words whether a list has it."""
    return WordIndex(listed).find(words) < len(listed)


def rewritten(rules: Sequence[Sequence[str]], words: Sequence[str]) -> list[str]:
    """Apply each rule, a regular expression and its replacement, to all the words in turn."""
    text = decode(words.codes) if type(words) is WordArray else "\n".join([*words, ""])
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return text.split("\n")[:-1]

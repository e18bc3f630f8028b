"""How names are cut into the words that a model reads, for any two scripts.

The two sides are called `latin` and `arabic` whatever their scripts are.
"""

import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bitext.arabic import clean, has_arabic
from bitext.errors import UserError
from fsa_translit.automaton.alphabet import Alphabet, Ints
from fsa_translit.automaton.rules import OTHER_SCRIPT, Rules, Script
from fsa_translit.automaton.weighted import cost_of
from fsa_translit.names.checks import SpellingChecks
from fsa_translit.names.files import NamePair
from fsa_translit.names.particles import (
    MAX_LETTERS,
    NO_PARTICLE,
    NameWord,
    Splitter,
    Variant,
    variants_of,
)
from fsa_translit.protocol import Ranked, distinct

_log = logging.getLogger(__name__)

_VARIANT_PRIOR = 10.0
_LEAST_SHARE_KEPT = 0.75

WordPair = tuple[str, str]
"""An Arabic word, and then a Latin one."""
WordCounts = dict[WordPair, float]
"""How often each Arabic word was paired with each Latin one."""


class BareWords(NamedTuple):
    """Words reduced to their letters. Each field has an entry for each word."""

    wholes: list[str]
    """A word with too many letters to be a name is empty."""
    stems: list[str]
    """A word with no particle has an empty stem."""
    variants: Ints
    """The first variant that the word's particle may be, or `NO_PARTICLE`."""


class Writing:
    """Two scripts that have nothing but their letters."""

    def __init__(self, letters: Mapping[Script, str]) -> None:
        self.letters = dict(letters)
        self.variants: list[Variant] = []
        self.particle_of_variant: list[int] = []
        self._known = {script: frozenset(known) for script, known in letters.items()}
        self._word = {
            script: re.compile(f"([{re.escape(known)}]{{1,{MAX_LETTERS}}})")
            for script, known in letters.items()
        }

    def script_of(self, name: str) -> Script:
        """The side that knows more of a name's letters."""
        known = {
            script: sum(map(self._known[script].__contains__, self._normalise(name, script)))
            for script in OTHER_SCRIPT
        }
        return "arabic" if known["arabic"] > known["latin"] else "latin"

    def split(self, name: str, script: Script) -> list[NameWord | str]:
        """The units of a name, and as strings whatever lies between them."""
        parts = enumerate(self._word[script].split(self._normalise(name, script)))
        return [NameWord(part, part, ()) if i % 2 else part for i, part in parts if part]

    def parts_of(self, name: str, script: Script) -> list[NameWord | str]:
        """As `split`, for a name that is to be spelled or looked up."""
        return self.split(name, script)

    def units(self, name: str, script: Script) -> list[NameWord]:
        return [part for part in self.split(name, script) if isinstance(part, NameWord)]

    def bare(self, word: str, script: Script) -> str:
        """Only the letters of a normalised word."""
        return "".join(filter(self._known[script].__contains__, word))

    def bare_words(self, words: Sequence[str], script: Script) -> BareWords:
        """Take each string for one word, whatever else it holds."""
        found = BareWords([""] * len(words), [""] * len(words), np.full(len(words), NO_PARTICLE))
        for row, word in enumerate(words):
            parts = self.split(word, script)
            whole = self.bare("".join([p.text for p in parts if isinstance(p, NameWord)]), script)
            if len(whole) <= MAX_LETTERS:
                found.wholes[row] = whole
                match parts:
                    case [NameWord(_, stem, (variant, *_))]:
                        found.stems[row], found.variants[row] = self.bare(stem, script), variant
        return found

    def arabic_among(self, words: Sequence[str]) -> set[str]:
        return {word for word in set(words) if self.script_of(word) == "arabic"}

    def written(self, script: Script) -> str:
        """All that `word_pairs` may leave in a word."""
        return self.letters[script]

    def may_be_whole(self, unit: NameWord, script: Script) -> bool:
        """Whether what looks like a particle may be only the first or last letters of a word."""
        return True

    def keeps_consonants(self, arabic: str, latin: str) -> bool:
        """Whether a Latin spelling, in lower case, has every consonant of a normalised word."""
        return True

    def obeys_marks(self, arabic: str, latin: str) -> bool:
        """Whether a Latin name holds a normalised word as its vowel marks have it."""
        return True

    def standardised(self, word: str, spellings: Ranked) -> Ranked:
        """The Arabic spellings of a Latin word, without common slips of the pen."""
        return spellings

    def word_pairs(
        self, pairs: Iterable[NamePair], quiet: bool = False
    ) -> tuple[WordCounts, WordCounts, Counter[int]]:
        """Count the pairs of words, of their stems, and the stems with each variant of a particle.

        A word keeps its particle unless that is certain to be one.
        """
        wholes: WordCounts = defaultdict(float)
        stems: WordCounts = defaultdict(float)
        uses: set[tuple[int, WordPair]] = set()
        uneven = 0
        for pair in pairs:
            arabic, latin = self.units(pair.arabic, "arabic"), self.units(pair.latin, "latin")
            if len(arabic) != len(latin):
                uneven += 1
                continue
            for arabic_unit, latin_unit in zip(arabic, latin, strict=True):
                variant, whole, stem = self._words(arabic_unit, latin_unit)
                for counts, words in ((wholes, whole), (stems, stem)):
                    if all(0 < len(word) <= MAX_LETTERS for word in words):
                        counts[words] += pair.weight
                if variant is not None:
                    uses.add((variant, stem))
        if uneven and not quiet:
            _log.info("left out %d pairs whose sides differ in their number of words", uneven)
        return wholes, stems, Counter(variant for variant, _ in uses)

    def variant_costs(self, uses: Counter[int], word_pairs: int) -> Ints:
        """Each variant's share of all words. Where pairs are few, the rule file's order decides."""
        ranks = [
            1 + [*particle.latin, *particle.also_read].index(latin)
            for particle, latin in self.variants
        ]
        weights = np.array([_VARIANT_PRIOR / rank + uses[v] for v, rank in enumerate(ranks)])
        return cost_of(weights / (word_pairs + weights.sum()))

    def word_counts(self, frequencies: Mapping[str, float]) -> defaultdict[str, float]:
        counts: defaultdict[str, float] = defaultdict(float)
        for name in sorted(frequencies):
            for script in OTHER_SCRIPT:
                for unit in self.units(name, script):
                    if word := self.bare(unit.stem, script):
                        counts[word] += frequencies[name]
        return counts

    def _words(self, arabic: NameWord, latin: NameWord) -> tuple[int | None, WordPair, WordPair]:
        """The variant of a particle that two units share, the two whole, and their stems."""
        return None, (arabic.text, latin.text), (arabic.text, latin.text)

    def _normalise(self, name: str, script: Script) -> str:
        """A letter that is unknown only because of its accents loses them."""
        known, text = self._known[script], _lower_case(name)
        if known.issuperset(text):
            return text
        bases = (c if c in known else unicodedata.normalize("NFD", c)[0] for c in text)
        return "".join(
            base if base in known else letter
            for letter, base in zip(text, bases, strict=True)
            if base in known or not unicodedata.combining(letter)
        )


class RuleWriting(Writing):
    """Arabic and Latin script, with the letters, marks and particles of a rule file."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules.letters)
        self.rules, self.alphabet, self.variants = rules, Alphabet(rules), variants_of(rules)
        self.particle_of_variant = [rules.particles.index(v.particle) for v in self.variants]
        self._splitters = {
            script: Splitter(rules, self.alphabet, script) for script in OTHER_SCRIPT
        }

    def script_of(self, name: str) -> Script:
        return "arabic" if has_arabic(name) else "latin"

    def split(self, name: str, script: Script) -> list[NameWord | str]:
        return self._splitters[script].split(self.alphabet.normalise(name, script))

    def bare(self, word: str, script: Script) -> str:
        return self.alphabet.letters_of(word, script)

    def bare_words(self, words: Sequence[str], script: Script) -> BareWords:
        wholes = list(map(str.lower, words) if script == "latin" else words)
        is_plain, starts, stops, variants = self._splitters[script].find_stems(wholes)
        stems, split = [""] * len(words), np.flatnonzero(variants != NO_PARTICLE)
        for row, start, stop in np.column_stack([split, starts[split], stops[split]]).tolist():
            stems[row] = wholes[row][start:stop]
        rows = np.flatnonzero(~is_plain).tolist()
        others = super().bare_words([words[row] for row in rows], script)
        for row, whole, stem, variant in zip(rows, *others, strict=True):
            wholes[row], stems[row], variants[row] = whole, stem, variant
        return BareWords(wholes, stems, variants)

    def arabic_among(self, words: Sequence[str]) -> set[str]:
        text = "".join(words)
        return set() if text.isascii() or not has_arabic(text) else super().arabic_among(words)

    def written(self, script: Script) -> str:
        return self.letters[script] + "-" * (script == "latin")

    def may_be_whole(self, unit: NameWord, script: Script) -> bool:
        if not unit.variants:
            return True
        particle = self.variants[unit.variants[0]].particle
        if particle.place == "alone" or (particle.certain and script == "arabic"):
            return False
        return " " not in unit.text and "-" not in unit.text

    def parts_of(self, name: str, script: Script) -> list[NameWord | str]:
        if script == "latin" and not name.isascii():  # An accent may change a letter's sound.
            respellings, composed = self.rules.respellings, unicodedata.normalize("NFC", name)
            name = "".join(respellings.get(letter.lower(), letter) for letter in composed)
        return self.split(name, script)

    def keeps_consonants(self, arabic: str, latin: str) -> bool:
        return self._checks.keeps_consonants(arabic, latin)

    def obeys_marks(self, arabic: str, latin: str) -> bool:
        return self._checks.obeys_marks(arabic, self.alphabet.normalise(latin, "latin"))

    @cached_property
    def _checks(self) -> SpellingChecks:
        return SpellingChecks(self.rules)

    def standardised(self, word: str, spellings: Ranked) -> Ranked:
        for written, standard, endings in self.rules.final_letters:
            if word.endswith(endings):
                spellings = distinct(
                    (cost, text[:-1] + standard if text[-1:] == written else text)
                    for cost, text in spellings
                )
        return spellings

    def _words(self, arabic: NameWord, latin: NameWord) -> tuple[int | None, WordPair, WordPair]:
        variant, arabic_word, latin_word = self._stems(arabic, latin)
        stems = self.bare(arabic_word, "arabic"), self.bare(latin_word, "latin")
        if self.may_be_whole(arabic, "arabic") or self.may_be_whole(latin, "latin"):
            return variant, (self.bare(arabic.text, "arabic"), latin.text.replace(" ", "-")), stems
        return variant, stems, stems

    def _stems(self, arabic: NameWord, latin: NameWord) -> tuple[int | None, str, str]:
        """The variant of the particle that two units share, if any, and what is left of them."""
        for variant in arabic.variants:
            if variant in latin.variants:
                return variant, arabic.stem, latin.stem
        for variant in arabic.variants:
            particle, spelling = self.variants[variant]
            # Albert and Ilyas keep the consonant of what looks like the article.
            if not spelling and latin.text[1:2] != particle.latin[0][1:2]:
                return variant, arabic.stem, latin.text
        return None, arabic.text, latin.text


def choose_writing(pairs: Sequence[NamePair], rules: Rules) -> Writing:
    """The rules, if they have all the letters of most pairs; else the pairs' own letters."""
    ours = {script: frozenset(letters) for script, letters in rules.letters.items()}
    found = {
        script: [_letters_in(getattr(pair, script)) for pair in pairs] for script in OTHER_SCRIPT
    }
    if all(
        sum(map(ours[script].issuperset, names)) >= _LEAST_SHARE_KEPT * len(names)
        for script, names in found.items()
    ):
        return RuleWriting(rules)
    letters = {script: "".join(sorted(set("".join(found[script])))) for script in found}
    if not all(letters.values()):
        raise UserError("one side of the pairs has no letters. Each pair must be one name, twice")
    return Writing(letters)


def _lower_case(name: str) -> str:
    return " ".join(clean(name).lower().split())


def _letters_in(name: str) -> str:
    return "".join(c for c in _lower_case(name) if unicodedata.category(c)[0] in "LM")

"""What the aligner and the commands need from any transliteration backend."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fsa_translit.automaton.rules import Script

Ranked = list[tuple[int, str]]
"""Costs and spellings of one word, cheapest first."""


def distinct(ranked: Iterable[tuple[int, str]]) -> Ranked:
    """Keep the first cost of each spelling."""
    costs: dict[str, int] = {}
    for cost, text in ranked:
        costs.setdefault(text, cost)
    return [(cost, text) for text, cost in costs.items()]


class Spelling(NamedTuple):
    """One way to write a name in the other script."""

    text: str
    probability: float


class Transliterator(Protocol):
    """Spells names, and judges whether two words spell the same one."""

    def transliterate(self, names: Sequence[str], top: int = 1) -> list[list[Spelling]]:
        """For each name, 1 to `top` distinct spellings in the other script, best first."""
        ...

    def score_pairs(self, latin: Sequence[str], arabic: Sequence[str]) -> NDArray[np.float32]:
        """For each pair of words, the natural-log odds that they spell the same name.

        The odds are against the two being unrelated words, so 0 is undecided. A pair that cannot
        be spellings of each other gets minus infinity.
        """
        ...


class Romaniser(Transliterator, Protocol):
    """A `Transliterator` that can also spell a corpus's words quickly. Every backend is one."""

    def rough_spellings(self, words: Sequence[str], top: int) -> list[list[str]]:
        """For each Arabic word, 1 to `top` Latin spellings, such as `al-wazir`, best first."""
        ...


class WordModel(Protocol):
    """A learned model of single words, in lower case. `LearnedTransliterator` does the rest."""

    @property
    def directions(self) -> Sequence[Script]:
        """The scripts that it can write."""
        ...

    @property
    def words_at_a_time(self) -> int:
        """How many words make a call worth while."""
        ...

    def propose(self, words: Sequence[str], to: Script, beam: int) -> list[dict[str, float]]:
        """For each word, 1 to `beam` spellings with the natural logs of their probabilities."""
        ...

    def score(
        self, words: Sequence[str], spellings: Sequence[str], to: Script
    ) -> NDArray[np.float32]:
        """The natural log of each spelling's probability, given its word."""
        ...

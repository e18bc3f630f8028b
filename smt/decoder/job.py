"""Sentences made ready for one model, so that they can be decoded under any weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.vocabulary import bounds_of, number_strings
from smt.decoder.model import Model
from smt.hashing import run_keys


class Token(NamedTuple):
    word: str
    """As the phrase table would spell it."""
    written: str
    """As the user spelled it, which says more if the word is unknown."""


class Guess(NamedTuple):
    """Target words, perhaps none, to stand for an unknown word."""

    words: list[str]
    probability: float = 1.0


Guesser = Callable[[list[str]], list[list[Guess]]]
"""Gives at least one guess for each unknown word."""


def copy_unknown(words: list[str]) -> list[list[Guess]]:
    return [[Guess([word])] for word in words]


@dataclass(frozen=True)
class Job:
    """Sentence n is `source[bounds[n]:bounds[n + 1]]`, with -1 for words that the table never saw."""

    source: NDArray[np.int32]
    bounds: NDArray[np.int64]
    unknown: NDArray[np.int32]
    """For each token with no translation of its own, its unknown word's number; else -1."""
    guess_bounds: NDArray[np.int64]
    """Unknown word u has the guesses `guess_bounds[u]:guess_bounds[u + 1]`."""
    guess_probabilities: NDArray[np.float32]
    guess_word_bounds: NDArray[np.int64]
    guess_words: NDArray[np.int32]
    target_words: list[str]
    """The table's words, then those that only guesses have."""
    lm_words: NDArray[np.int32]

    @classmethod
    def of(
        cls, model: Model, sentences: Sequence[Sequence[Token]], guess: Guesser = copy_unknown
    ) -> "Job":
        table, tokens = model.table, list(chain.from_iterable(sentences))
        source = np.array([table.source_ids.get(token.word, -1) for token in tokens], np.int32)
        alone = table.find(run_keys(source, np.arange(len(source)), np.ones_like(source)))
        missing = np.flatnonzero(alone[:, 1] == 0)
        unknown = np.full(len(source), -1, np.int32)
        unknown_words, unknown[missing] = number_strings(tokens[p].written for p in missing)
        guesses_by_word = guess(unknown_words)
        guesses = list(chain.from_iterable(guesses_by_word))
        known = table.text.target_words
        target_words, ids = number_strings(chain(known, *(guess.words for guess in guesses)))
        return cls(
            source,
            _bounds(sentences),
            unknown,
            _bounds(guesses_by_word),
            np.array([guess.probability for guess in guesses], np.float32),
            _bounds([guess.words for guess in guesses]),
            ids[len(known) :],
            target_words,
            np.hstack([model.table_lm_words, model.lm_words(target_words[len(known) :])]),
        )

    def __len__(self) -> int:
        return len(self.bounds) - 1


def _bounds(lists: Sequence[Sequence[object]]) -> NDArray[np.int64]:
    return bounds_of(np.array([len(items) for items in lists], np.int64))

"""Word translation probabilities from links, and lexical weights (Koehn, Och and Marcu 2003)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bitext.text import PathLike
from smt.mosesfiles.columns import Block, Column, write_blocks
from smt.phrases.linked_text import LinkedText, Side

_DECIMALS = 7  # Moses scores phrases from tables that it has rounded so.


@dataclass(frozen=True)
class LexicalTable:
    """P(word | given) for the words of one side. The number after the last word's is NULL."""

    words: list[str]
    given_words: list[str]
    pairs: NDArray[np.int64]
    """word << 32 | given"""
    probabilities: NDArray[np.float64]
    log_totals: NDArray[np.float64]
    """The natural-log weight of all tokens before each position.

    A phrase pair holds all the links of its tokens, so a token weighs the same in every phrase.
    """

    @classmethod
    def both(cls, text: LinkedText) -> tuple["LexicalTable", "LexicalTable"]:
        """P(source | target) and P(target | source)."""
        return (
            cls._of(text.source_words, text.target_words, text.source, text.target),
            cls._of(text.target_words, text.source_words, text.target, text.source),
        )

    @classmethod
    def _of(
        cls, words: list[str], given_words: list[str], side: Side, given: Side
    ) -> "LexicalTable":
        unlinked = np.flatnonzero(np.diff(side.link_bounds) == 0)
        owners = np.concatenate([side.link_owners(), unlinked])
        partners = np.append(given.words[side.partners], np.full(len(unlinked), len(given_words)))
        dropped = given.words[np.diff(given.link_bounds) == 0].astype(np.int64)
        events = np.append(
            side.words[owners].astype(np.int64) << 32 | partners, len(words) << 32 | dropped
        )
        pairs, which, counts = np.unique(events, return_inverse=True, return_counts=True)
        givens = pairs.astype(np.int32)
        exact = counts / np.bincount(givens, counts)[givens]
        probabilities = np.maximum(exact.round(_DECIMALS), 10.0**-_DECIMALS)
        means = np.bincount(owners, probabilities[which[: len(owners)]]) / np.bincount(owners)
        return cls(words, given_words, pairs, probabilities, np.append(0, np.log(means).cumsum()))

    def weights(self, starts: NDArray[np.int32], lengths: NDArray[np.int16]) -> NDArray[np.float64]:
        """The lexical weight of each phrase of the text."""
        return np.exp(self.log_totals[starts + lengths] - self.log_totals[starts])

    def write(self, path: PathLike, threads: int | None = None) -> None:
        words = Column.of_strings([*self.words, "NULL"])
        given = Column.of_strings([*self.given_words, "NULL"])

        def columns(rows: slice) -> list[Column | str]:
            pairs = self.pairs[rows]
            number = Column.of_numbers(self.probabilities[rows], _DECIMALS)
            return [words.take(pairs >> 32), " ", given.take(pairs.astype("i4")), " ", number, "\n"]

        write_blocks(path, [Block(0, len(self.pairs), columns)], threads)

"""Sentences made ready for one model, so that they can be decoded under any weights."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.hashing import number_keys, run_keys
from bitext.text.vocabulary import bounds_of, expand_ranges, run_sums
from smt.translation.decoder.constraints import Constraints, Forced, Guess
from smt.translation.decoder.model import Model
from smt.translation.decoder.zones import Limits
from smt.translation.phrases import PhraseTable

NO_PHRASE = 0

_NOTHING = Guess([], 0.012)  # It is chosen only where every translation is very unlikely.


class Token(NamedTuple):
    word: str
    """As the phrase table would spell it."""
    written: str
    """As the user spelled it, which says more if the word is unknown."""
    key: int = 0
    """Not 0 if the word must be in the translation as it is. See `Job.word_keys`."""
    lemma: str = ""
    is_name: bool = False
    is_definite: bool = False
    """These three are for the `Guesser`, if the sentence was analysed."""
    is_optional: bool = False
    """Whether the translation may have nothing for it."""


Guesser = Callable[[list[Token]], list[list[Guess]]]
"""Gives at least one guess for each unknown word."""


def copy_unknown(tokens: list[Token]) -> list[list[Guess]]:
    return [[Guess([token.written])] for token in tokens]


class Guesses(NamedTuple):
    """One row for each guess, by phrase. `words` holds all their words."""

    rows: list[Guess]
    phrases: NDArray[np.int32]
    is_unknown: NDArray[np.bool_]
    """Whether each guess stands for an unknown word, and so is penalised."""
    lengths: NDArray[np.int32]
    words: NDArray[np.int32]


@dataclass(frozen=True)
class Job:
    """Sentence s has the tokens `bounds[s]:bounds[s + 1]`."""

    bounds: NDArray[np.int64]
    phrases: NDArray[np.int32]
    """The number of the n words from token p is at `[p, n - 1]`; 0 if they are no phrase."""
    pair_ranges: NDArray[np.int32]
    """Each phrase's first pair and number of pairs."""
    listed_pairs: dict[int, NDArray[np.int32]]
    """For the phrases that may use only some of their pairs, the rows of those."""
    phrase_keys: NDArray[np.int64]
    """The sum of the keys of each phrase's tokens."""
    word_keys: NDArray[np.int64] | None
    """Each target word's key. A pair is used only if its words' keys add up to its phrase's."""
    guesses: Guesses
    limits: dict[int, Limits]
    """The zones and orders of the sentences that have any, by index."""
    table_words: list[str]
    guessed_words: list[str]
    """Target words that only guesses have, numbered after the table's."""
    lm_words: NDArray[np.int32]
    source_traits: NDArray[np.int32]
    """What the networks see of each token. It is empty if the model has none."""
    target_traits: NDArray[np.int32]
    """The same for each target word."""

    @classmethod
    def of(
        cls,
        model: Model,
        sentences: Sequence[Sequence[Token]],
        guess: Guesser = copy_unknown,
        constraints: Mapping[int, Constraints] | None = None,
        word_keys: NDArray[np.int64] | None = None,
    ) -> "Job":
        """Look up the phrases of some sentences.

        Args:
            model: What they will be decoded with.
            sentences: The tokens of each.
            guess: Translates the words that the table lacks. One with a key is copied instead.
            constraints: For the sentences that have any, by their index.
            word_keys: The key of each of the table's target words, if any token has a key.
        """
        tokens, bounds = list(chain.from_iterable(sentences)), bounds_of(_lengths(sentences))
        constraints = constraints or {}
        longest = max((f.end - f.start for c in constraints.values() for f in c.forced), default=1)
        found = _Phrases(model.table, tokens, bounds, word_keys, longest)
        limits = {}
        for sentence, demands in constraints.items():
            first, end = bounds[sentence : sentence + 2].tolist()
            limits[sentence] = Limits(*demands.for_search())
            for forced in demands.forced:
                found.force(forced._replace(start=first + forced.start, end=first + forced.end))
            found.keep_within(limits[sentence], first, end)
        found.allow_omissions()
        found.guess_the_rest(guess)

        rows = [row for _, guesses, _ in found.guessed for row in guesses]
        known, ids, new = model.table.text.target_words, model.table.target_ids, dict[str, int]()
        guessed = [
            ids[word] if word in ids else new.setdefault(word, len(known) + len(new))
            for row in rows
            for word in row.words
        ]
        sizes = _lengths([guesses for _, guesses, _ in found.guessed])
        guesses = Guesses(
            rows,
            np.array([phrase for phrase, _, _ in found.guessed], np.int32).repeat(sizes),
            np.array([is_unknown for _, _, is_unknown in found.guessed], bool).repeat(sizes),
            _lengths([row.words for row in rows]),
            np.array(guessed, np.int32),
        )
        new_traits = model.traits(list(new), 1)
        return cls(
            bounds,
            found.numbers,
            found.pair_ranges[found.originals],
            found.listed_pairs,
            found.keys[found.originals],
            word_keys,
            guesses,
            limits,
            known,
            list(new),
            np.hstack([model.table_lm_words, model.lm_words(list(new), new_traits)]),
            model.traits([token.word for token in tokens], 0),
            np.vstack([model.table_traits, new_traits]),
        )

    @property
    def target_words(self) -> list[str]:
        return self.table_words + self.guessed_words

    def spell(self, ids: NDArray[np.int32]) -> list[str]:
        known, guessed = self.table_words, self.guessed_words
        return [known[n] if n < len(known) else guessed[n - len(known)] for n in ids.tolist()]


def target_keys(
    table: PhraseTable, rows: NDArray[np.int32], word_keys: NDArray[np.int64]
) -> NDArray[np.int64]:
    """The sum of the keys of each pair's target words."""
    pairs = table.pairs.take(rows)
    words = table.text.target[expand_ranges(pairs["target_start"], pairs["target_length"])]
    return run_sums(word_keys.take(words), bounds_of(pairs["target_length"]))


class _Phrases:
    """The phrases of a job while it is built. One that gets guesses becomes a new phrase."""

    def __init__(
        self,
        table: PhraseTable,
        tokens: list[Token],
        bounds: NDArray[np.int64],
        word_keys: NDArray[np.int64] | None,
        longest_forced: int,
    ) -> None:
        self._table, self._tokens, self._word_keys = table, tokens, word_keys
        words = np.array([table.source_ids.get(token.word, -1) for token in tokens], np.int32)
        remaining = bounds[1:].repeat(np.diff(bounds)) - np.arange(len(words))
        starts, extra_words = np.nonzero(remaining[:, None] > np.arange(table.longest_source))
        keys = run_keys(words, starts, extra_words + 1)
        numbers, firsts = number_keys(keys)
        self.numbers = np.zeros((len(words), max(table.longest_source, longest_forced)), np.int32)
        self.numbers[starts, extra_words] = numbers + 1
        self.pair_ranges = np.pad(table.find(keys[firsts]), ((1, 0), (0, 0)))
        sums, starts = (
            bounds_of(np.array([token.key for token in tokens], np.int64)),
            starts[firsts],
        )
        self.keys = np.append(0, sums[starts + extra_words[firsts] + 1] - sums[starts])
        self.originals = list(range(len(self.keys)))
        """For each phrase, old or new, the one whose pairs it has."""
        self.listed_pairs: dict[int, NDArray[np.int32]] = {}
        self.guessed: list[tuple[int, list[Guess], bool]] = []
        self._has_guesses = np.zeros(len(words), bool)

    def keep_within(self, limits: Limits, first: int, end: int) -> None:
        """Remove a sentence's phrases that cross the edge of a zone, or an order."""
        numbers = self.numbers[first:end]
        ends = np.arange(len(numbers))[:, None] + 1 + np.arange(numbers.shape[1])
        gaps = {(edge, edge) for edge in limits.zones.ravel().tolist()}
        for left, right in gaps.union(map(tuple, limits.orders[:, 1:3].tolist())):
            near = slice(max(left - numbers.shape[1], 0), left)
            numbers[near][ends[near] > right] = NO_PHRASE

    def force(self, forced: Forced) -> None:
        start, end, width = forced.start, forced.end, self.numbers.shape[1]
        for first in range(max(start - width + 1, 0), end if forced.mode != "inclusive" else 0):
            if forced.mode == "constraint" and first <= start:
                for extra in range(end - first - 1, width):
                    self._keep_pairs_with(forced.guesses, first, extra)
                self.numbers[first, start - first : end - first - 1] = NO_PHRASE
            else:
                self.numbers[first, max(start - first, 0) :] = NO_PHRASE
        phrase = self._new_phrase(start, end - start - 1)
        self.guessed.append((phrase, forced.guesses, False))
        self._has_guesses[start:end] |= forced.mode != "inclusive" or end == start + 1

    def allow_omissions(self) -> None:
        """Let each optional word be translated by nothing, unless it has a forced translation."""
        is_optional = np.array([token.is_optional for token in self._tokens], bool)
        positions = np.flatnonzero(is_optional & ~self._has_guesses)
        phrases, which = np.unique(self.numbers[positions, 0], return_inverse=True)
        self.numbers[positions, 0] = len(self.originals) + which
        self._has_guesses[positions] = True
        for phrase in phrases.tolist():
            self.guessed.append((len(self.originals), [_NOTHING], False))
            self.originals.append(phrase)

    def guess_the_rest(self, guess: Guesser) -> None:
        """Give guesses to each token that has no translation by itself."""
        free = np.flatnonzero(~self._has_guesses)
        missing = free[~self._has_pairs(self.numbers[free, 0])]
        tokens = [self._tokens[position] for position in missing.tolist()]
        numbers = {token: n for n, token in enumerate(dict.fromkeys(tokens), len(self.originals))}
        guesses = iter(guess([token for token in numbers if not token.key]))
        self.numbers[missing, 0] = list(map(numbers.__getitem__, tokens))
        for token in numbers:
            own = [Guess([token.word])] if token.key else next(guesses)
            self.guessed.append((len(self.originals), own, True))
            self.originals.append(NO_PHRASE)

    def _has_pairs(self, phrases: NDArray[np.int32]) -> NDArray[np.bool_]:
        first_pairs, sizes = self.pair_ranges[phrases].T
        usable = sizes > 0
        if self._word_keys is not None:  # Nearly always the first pair will do.
            keys = self.keys[phrases]
            doubtful = usable & (target_keys(self._table, first_pairs, self._word_keys) != keys)
            for phrase in set(phrases[doubtful].tolist()):
                found = target_keys(self._table, self._rows(phrase), self._word_keys)
                usable[phrases == phrase] = self.keys[phrase] in found
        return usable

    def _rows(self, phrase: int) -> NDArray[np.int32]:
        first, size = self.pair_ranges[self.originals[phrase]].tolist()
        return self.listed_pairs.get(phrase, np.arange(first, first + size, dtype=np.int32))

    def _new_phrase(self, start: int, extra_words: int) -> int:
        old, new = int(self.numbers[start, extra_words]), len(self.originals)
        self.originals.append(self.originals[old])
        if old in self.listed_pairs:
            self.listed_pairs[new] = self.listed_pairs[old]
        self.numbers[start, extra_words] = new
        return new

    def _keep_pairs_with(self, guesses: list[Guess], start: int, extra_words: int) -> None:
        if not len(rows := self._rows(int(self.numbers[start, extra_words]))):
            return
        pairs, ids = self._table.pairs.take(rows), self._table.target_ids
        starts = expand_ranges(pairs["target_start"], pairs["target_length"])
        owners = np.arange(len(rows)).repeat(pairs["target_length"])
        ends = (pairs["target_start"] + pairs["target_length"])[owners]
        is_kept = np.zeros(len(rows), bool)
        for guess in guesses:
            found = np.flatnonzero(starts + len(guess.words) <= ends)
            for offset, word in enumerate(guess.words):
                found = found[self._table.text.target[starts[found] + offset] == ids.get(word, -1)]
            is_kept[owners[found]] = True
        self.listed_pairs[self._new_phrase(start, extra_words)] = rows[is_kept]


def _lengths(lists: Sequence[Sequence[object]]) -> NDArray[np.int32]:
    return np.array([len(items) for items in lists], np.int32)

"""Finding each query among a list's names, with the probability that the two are one name."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.runtime.workers import Progress, map_shards, no_progress
from bitext.text.vocabulary import bounds_of, expand_ranges
from fsa_translit.matching.edit_kernels import Floats, Numbers
from fsa_translit.matching.name_kernels import (
    ENTRY_JOINED,
    MAX_WORDS,
    ONE_TO_ONE,
    QUERY_JOINED,
    Costs,
    NameArrays,
    Postings,
    align_names,
    find_entries,
)
from fsa_translit.matching.spelling_model import SpellingModel, shipped_model
from fsa_translit.matching.word_weights import ListVocabulary, WordWeights
from fsa_translit.matching.words import NameSplitter, SplitNames, matching_rules
from fsa_translit.names.files import listed_names
from fsa_translit.protocol import Transliterator
from fsa_translit.transliterator import FsaTransliterator

DEFAULT_THRESHOLD = 0.5
MAX_TOP = 1000

_CANDIDATES, _CANDIDATE_MARGIN = 16, 8.0
_CANDIDATES_IN_A_BLOCK, _QUERIES_IN_A_SHARD = 250_000, 256

# These are all in nats. They were chosen on the dev lists of docs/methods/names.md.
_PARTICLE_COST = 0.3  # One word has a particle, and the other has none.
_JOINING_COST = 2.0  # Two words of one name are a single word in the other.
_WHOLE_FORM_GAIN = 1.0  # The most that a particle adds to the weight of its stem.
_INITIAL_WEIGHT = 4.0  # What the word behind a query's initial is expected to weigh.
_COMMON_NAME_MARGIN = 3.0  # How far a name of common words may fall short of its expected weight.
_RIVAL_MARGIN = 3.0  # How far an entry may trail the best one before its score is lowered.
_MOST_LOG_ODDS, _BIAS = 6.5, -0.9

_FEWEST_PEOPLE = 3000  # A short list's names are compared with those of this many others.
_SHARE_DUE = 0.5  # A word with less than this share of its expected weight speaks against a match.


class Match(NamedTuple):
    """A name of the list, its place there from 0, and the probability that it is the query's."""

    name: str
    position: int
    score: float


class TooManyWords(UserError):
    """The name at `position`, counted from 0, has more than `MAX_WORDS` words."""

    CAUSE = f"more than {MAX_WORDS} words, which is too many for a name"

    def __init__(self, position: int) -> None:
        super().__init__(f"name {position + 1} has {self.CAUSE}")
        self.position = position


class NameMatcher:
    """An index of full names, in Arabic or Latin script or both. It can be searched many times.

    Args:
        names: The list. Each name is a string or a list of words.
        transliterator: What scores a pair of words. By default it is the shipped automaton.
        model: How words are respelled. By default it is the shipped model.
        threads: How many threads search, or None for all cores. The result is the same.
    """

    def __init__(
        self,
        names: Iterable[str | Sequence[str]],
        transliterator: Transliterator | None = None,
        model: SpellingModel | None = None,
        threads: int | None = None,
    ) -> None:
        self.names, self._threads = listed_names(names, "names"), threads
        self._transliterator = transliterator or FsaTransliterator()
        self._model, self._splitter = model or shipped_model(), NameSplitter()
        self._costs = Costs(**matching_rules()["costs"])
        split = self._split(self.names)
        self._entries = NameArrays(*split[:3])
        has_stem = split.forms[:, 0] != split.forms[:, 1]
        owners = np.arange(len(self.names), dtype=np.int32).repeat(np.diff(split.bounds))
        forms = np.append(split.forms[:, 0], split.forms[has_stem, 1])
        self._vocabulary = ListVocabulary(split.texts, np.bincount(forms), self._model)
        counts = np.bincount(forms, minlength=len(self._vocabulary.shares))
        owners = np.append(owners, owners[has_stem])
        self._postings = Postings(bounds_of(counts), owners[forms.argsort(kind="stable")])

    def match(
        self,
        queries: Iterable[str | Sequence[str]],
        top: int = 1,
        threshold: float = DEFAULT_THRESHOLD,
        progress: Progress = no_progress,
    ) -> list[list[Match]]:
        """Find each query in the list. Its result does not depend on the other queries.

        Args:
            queries: Full names in either script.
            top: The most matches to give for a query.
            threshold: The least score of a match, from 0 to 1.
            progress: Called with the number of queries that are done.

        Returns:
            For each query its matches, the best first. There may be none.
        """
        check_choices(top, threshold)
        names, found = listed_names(queries, "queries"), []
        size = _CANDIDATES_IN_A_BLOCK // (top + _CANDIDATES)
        for first in range(0, len(names), size):
            progress("matching", first, len(names))
            found += self._match_block(
                self._split(names[first : first + size], first), top, threshold
            )
        return found

    def _split(self, names: Sequence[str], first: int = 0) -> SplitNames:
        split = self._splitter.split(names)
        if (too_long := np.flatnonzero(np.diff(split.bounds) > MAX_WORDS)).size:
            raise TooManyWords(first + int(too_long[0]))
        return split

    def _match_block(self, split: SplitNames, top: int, threshold: float) -> list[list[Match]]:
        queries, count = NameArrays(*split[:3]), len(split.bounds) - 1
        matches: list[list[Match]] = [[] for _ in range(count)]
        if not split.texts or not self._entries.forms.size:
            return matches
        words = WordWeights(
            split.texts, self._vocabulary, self._model, self._transliterator, self._threads
        )
        stems = queries.forms[:, 1]
        expected = np.where(words.forms.is_initial[stems], _INITIAL_WEIGHT, words.expected[stems])
        needed = self._needed_evidence(queries, expected)
        lowered = math.log(min(max(threshold, 1e-4), DEFAULT_THRESHOLD))
        pairs = self._candidates(queries, words, needed + lowered - _RIVAL_MARGIN, top)
        evidence, shortfall = self._compare(queries, words, pairs, expected * _SHARE_DUE)

        # Much evidence from some words does not make up for another that differs.
        owners = pairs[:, 0]
        log_odds = np.minimum(evidence - needed[owners], _MOST_LOG_ODDS + shortfall)
        best = np.full(count, -np.inf)
        np.maximum.at(best, owners, evidence)
        log_odds = np.minimum(log_odds, _MOST_LOG_ODDS) - (
            best[owners] - evidence - _RIVAL_MARGIN
        ).clip(min=0)
        scores = np.exp(-np.logaddexp(0, -log_odds - _BIAS))
        order = np.lexsort([pairs[:, 1], -evidence, -scores])
        order = order[scores[order] >= threshold]
        for (query, entry), score in zip(
            pairs[order].tolist(), scores[order].tolist(), strict=True
        ):
            if len(matches[query]) < top:
                matches[query].append(Match(self.names[entry], entry, score))
        return matches

    def _needed_evidence(self, queries: NameArrays, expected: Floats) -> Floats:
        """The evidence at which a match is as likely as not.

        It is the log of the list's length, since any entry might be the one. A name made of common
        words can never give that much, so it needs only nearly all that it can give.
        """
        owners = np.arange(len(queries.bounds) - 1).repeat(np.diff(queries.bounds))
        possible = np.bincount(owners, expected * ~queries.is_optional, len(queries.bounds) - 1)
        by_length = math.log(len(self.names) + _FEWEST_PEOPLE)
        return (possible - _COMMON_NAME_MARGIN).clip(0, by_length).astype(np.float32)

    def _candidates(
        self, queries: NameArrays, words: WordWeights, floors: Floats, top: int
    ) -> Numbers:
        """Rows of a query and an entry that is worth comparing with it."""
        shape = len(floors), top + _CANDIDATES
        found, scores = np.zeros(shape, np.int32), np.full(shape, -np.inf, np.float32)

        def search(first: int) -> None:
            rows = slice(first, first + _QUERIES_IN_A_SHARD)
            near = words.neighbours, words.rough_weights, floors
            find_entries(
                queries, first, *near, self._entries, self._postings, found[rows], scores[rows]
            )

        list(map_shards(search, range(0, len(floors), _QUERIES_IN_A_SHARD), self._threads))
        is_kept = (
            scores > np.maximum(scores[:, 0] - _CANDIDATE_MARGIN, floors - _RIVAL_MARGIN)[:, None]
        )
        return np.column_stack([is_kept.nonzero()[0], found[is_kept]]).astype(np.int32)

    def _compare(
        self, queries: NameArrays, words: WordWeights, pairs: Numbers, due: NDArray[np.floating]
    ) -> tuple[Floats, Floats]:
        """For each pair, all its evidence, and the sum of only what speaks against it.

        A word speaks against a pair by as much as its weight is less than what is `due` from it.
        """
        entries = self._entries
        heights, widths = np.diff(queries.bounds)[pairs[:, 0]], np.diff(entries.bounds)[pairs[:, 1]]
        # These have a row for each word of a query with each word of its entry.
        row_widths = widths.repeat(heights)
        ours = expand_ranges(queries.bounds[pairs[:, 0]], heights).repeat(row_widths)
        theirs = expand_ranges(entries.bounds[pairs[:, 1]].repeat(heights), row_widths)
        weights = np.full((len(ours), 3), -np.inf, np.float32)
        weights[:, ONE_TO_ONE] = _word_weights(words, queries.forms[ours], entries.forms[theirs])

        wholes, none = (queries.forms[ours, 0], entries.forms[theirs, 0]), np.full(len(ours), -1)
        sizes = heights * widths
        our_next = _next_forms(queries, ours, queries.bounds[pairs[:, 0] + 1].repeat(sizes))
        their_next = _next_forms(entries, theirs, entries.bounds[pairs[:, 1] + 1].repeat(sizes))
        for way, seconds in (QUERY_JOINED, (our_next, none)), (ENTRY_JOINED, (none, their_next)):
            forms = np.column_stack([wholes[0], seconds[0], wholes[1], seconds[1]])
            is_possible = np.maximum(*seconds) >= 0
            joined = words.joined_weights(forms[is_possible].astype(np.int32))
            weights[is_possible, way] = joined - _JOINING_COST
        against = (weights - due[ours, None]).clip(max=0).astype(np.float32)
        align = partial(align_names, queries, entries, pairs, self._costs)
        evidence, shortfall = map_shards(align, [weights, against], self._threads)
        return evidence, shortfall


def _word_weights(words: WordWeights, ours: Numbers, theirs: Numbers) -> Floats:
    """The weight of each pair of words, by the best of their whole forms and stems."""
    has_stem = ours[:, 0] != ours[:, 1], theirs[:, 0] != theirs[:, 1]
    readings = [(0, 0), (1, 0), (0, 1), (1, 1)]
    applies = np.array([(has_stem[0] >= our) & (has_stem[1] >= their) for our, their in readings])
    our_forms = np.array([ours[:, our] for our, _ in readings])[applies]
    their_forms = np.array([theirs[:, their] for _, their in readings])[applies]
    least = np.broadcast_to(words.log_chances[ours[:, 1]] - _WHOLE_FORM_GAIN, applies.shape)
    chances = np.maximum(words.log_chances[our_forms], least[applies])
    weights = np.full(applies.shape, -np.inf, np.float32)
    weights[applies] = words.log_probabilities(our_forms, their_forms) - chances
    costs = np.array([[_PARTICLE_COST * (our != their)] for our, their in readings], np.float32)
    return (weights - costs).max(0)


def _next_forms(names: NameArrays, words: Numbers, ends: NDArray[np.int64]) -> Numbers:
    """The whole form of the word after each of these in its name, or -1 if it is the last."""
    return np.where(words + 1 < ends, names.forms[:, 0].take(words + 1, mode="clip"), -1)


def check_choices(top: int, threshold: float) -> None:
    """Refuse a `top` or a `threshold` that is out of range."""
    if not 1 <= top <= MAX_TOP:
        raise UserError(f"top must be from 1 to {MAX_TOP}, not {top}")
    if not 0 <= threshold <= 1:
        raise UserError(f"the threshold must be from 0 to 1, not {threshold}")

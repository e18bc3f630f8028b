"""Ranking a word's candidate spellings by several models, with weights fitted on dev pairs."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.text.vocabulary import bounds_of
from fsa_translit.automaton.rules import OTHER_SCRIPT, Script
from fsa_translit.names.statistics import NameStatistics
from fsa_translit.protocol import Transliterator, WordModel
from fsa_translit.transliterator import FsaTransliterator

FEATURES = (
    *("forward", "length", "reverse", "letters"),
    *("is_paired", "times_paired", "is_listed", "times_listed", "automaton"),
)
LEVELS = {"none": 1, "own": len(FEATURES) - 1, "joined": len(FEATURES)}
"""How many of the features each level of rescoring uses."""

_LEAST_LOG_SHARE = -10.0  # Of a spelling that the automaton does not offer.
_SWEEPS, _L2_PENALTY, _LONGEST_STEP = 40, 3.0, 0.3

Floats = NDArray[np.float64]
Strings = NDArray[np.object_]


class CandidateSpellings(NamedTuple):
    """Word w has the rows `bounds[w]:bounds[w + 1]`, and at least one."""

    bounds: NDArray[np.int64]
    words: Strings
    spellings: Strings
    letters: Strings
    """Each spelling without its hyphens. Those of one word differ."""
    features: Floats

    def log_shares(self, scores: Floats) -> Floats:
        """Give the log of the softmax of each word's scores."""
        totals = np.logaddexp.reduceat(scores, self.bounds[:-1])
        return scores - totals.repeat(np.diff(self.bounds))

    def best(self, scores: Floats, most: int) -> "CandidateSpellings":
        """Keep the `most` rows of each word that score highest."""
        sizes = np.diff(self.bounds)
        order = np.lexsort([-scores, np.arange(len(sizes)).repeat(sizes)])
        kept = order[np.arange(len(order)) - self.bounds[:-1].repeat(sizes) < most]
        rows = self.words[kept], self.spellings[kept], self.letters[kept], self.features[kept]
        return CandidateSpellings(bounds_of(np.minimum(sizes, most)), *rows)


@dataclass(frozen=True)
class Rescorer:
    """The models that offer and judge spellings."""

    model: WordModel
    statistics: NameStatistics
    automaton: Transliterator | None

    def candidates(
        self, words: Sequence[str], to: Script, beam: int, level: str
    ) -> CandidateSpellings:
        """Gather spellings and their features. The costly `reverse` is 0 until `add_reverse`.

        Words may have vowel marks. Only an automaton reads them, so then it alone offers. A Latin
        spelling that loses a consonant is no candidate, unless training had it more than once.
        """
        writing, script = self.statistics.writing, OTHER_SCRIPT[to]
        bare = [writing.bare(word, script) for word in words]
        proposals = self.model.propose(bare, to, beam)
        if to == "latin":
            proposals = list(map(self._complete_spellings, bare, proposals))
        asked = [
            word
            for word, read, proposed in zip(words, bare, proposals, strict=True)
            if level == "joined" or word != read or not proposed
        ]
        offers = dict(zip(asked, self._automaton_offers(asked, to, beam), strict=True))
        rows, sizes = [], []
        for word, read, proposed in zip(words, bare, proposals, strict=True):
            offered = offers.get(word, {})
            found: dict[str, tuple[str, float]] = {}
            for text, forward in proposed.items():
                letters = text.replace("-", "")
                if letters not in found and (letters in offered or word == read or not offered):
                    # The automaton knows better where a hyphen belongs: Elizabeth has none.
                    found[letters] = offered[letters][0] if letters in offered else text, forward
            found |= {k: (text, np.nan) for k, (text, _) in offered.items() if k not in found}
            rows += [
                (read, text, letters, forward, offered.get(letters, ("", _LEAST_LOG_SHARE))[1])
                for letters, (text, forward) in found.items()
            ]
            sizes.append(len(found))
        reads, spellings, all_letters, forwards, shares = map(list, zip(*rows, strict=True))
        columns = [self._completed(np.array(forwards), reads, spellings, to)]
        if level != "none":
            columns += [*self._word_features(all_letters, to), np.array(shares)]
        features = np.column_stack(columns[: LEVELS[level]])
        texts = np.array([reads, spellings, all_letters], object)
        return CandidateSpellings(
            bounds_of(np.array(sizes)), texts[0], texts[1], texts[2], features
        )

    def add_reverse(self, found: CandidateSpellings, to: Script) -> None:
        back, column = OTHER_SCRIPT[to], FEATURES.index("reverse")
        if back in self.model.directions and column < found.features.shape[1]:
            asked = found.letters.tolist(), found.words.tolist()
            found.features[:, column] = self.model.score(*asked, back)

    def _complete_spellings(self, word: str, proposed: dict[str, float]) -> dict[str, float]:
        statistics = self.statistics
        return {
            text: forward
            for text, forward in proposed.items()
            if statistics.writing.keeps_consonants(word, text)
            or statistics.paired.find([f"{word} {text.replace('-', '')}"])[0]
        }

    def _automaton_offers(
        self, words: Sequence[str], to: Script, beam: int
    ) -> list[dict[str, tuple[str, float]]]:
        """Give spellings as a word model writes them, with log shares, keyed by their letters."""
        if not words:
            return []
        offers: list[dict[str, tuple[str, float]]] = []
        for spellings in (self.automaton or _shipped_automaton()).transliterate(
            words, (beam + 1) // 2
        ):
            offers.append({})
            for text, probability in spellings:
                text = text.lower().replace(" ", "-" if to == "latin" else "")
                share = max(math.log(probability + 1e-300), _LEAST_LOG_SHARE)
                offers[-1].setdefault(text.replace("-", ""), (text, share))
        return offers

    def _completed(self, forward: Floats, words: list[str], texts: list[str], to: Script) -> Floats:
        if missing := np.flatnonzero(np.isnan(forward)).tolist():
            asked = [words[row] for row in missing], [texts[row] for row in missing]
            forward[missing] = self.model.score(*asked, to)
        return forward

    def _word_features(self, letters: list[str], to: Script) -> list[NDArray[Any]]:
        """Compute the features from `length` to `times_listed`."""
        statistics, reverse = self.statistics, np.zeros(len(letters))
        paired, listed = statistics.paired.find(letters), statistics.listed.find(letters)
        lengths = np.array(list(map(len, letters)))
        likelihood = statistics.log_probabilities(letters, to)
        return [lengths, reverse, likelihood, paired > 0, paired, listed > 0, listed]


@cache
def _shipped_automaton() -> Transliterator:
    """Load the automaton that spells the few words that a model without one cannot."""
    return FsaTransliterator()


def fit_weights(
    candidates: CandidateSpellings, right: Sequence[Container[str]], level: str
) -> Floats:
    """Find the weights that make each word's right spellings, given as letters, likeliest.

    They are pulled towards the forward model alone, which matters where words are few. Only the
    length's may be negative. Dev names are picked for being new, and a fit left free would learn
    from them to avoid every name that it was trained on.
    """
    bounds, features = candidates.bounds, candidates.features[:, : LEVELS[level]]
    owners = np.arange(len(right)).repeat(np.diff(bounds))
    rows = zip(owners.tolist(), candidates.letters, strict=True)
    wanted = np.array([letters in right[word] for word, letters in rows], np.float64)
    answers = np.bincount(owners, wanted)
    wanted /= np.maximum(answers, 1)[owners]
    counted = answers > 0
    start = np.eye(features.shape[1])[0]
    weights = start.copy()
    for _ in range(_SWEEPS):  # Newton's method, on the weights that are not held at 0.
        shares = np.exp(candidates.log_shares(features @ weights)) * counted[owners]
        means = np.add.reduceat(shares[:, None] * features, bounds[:-1])
        centred = features - means[owners]
        gradient = (wanted - shares) @ centred - _L2_PENALTY * (weights - start)
        hessian = (centred.T * shares) @ centred + _L2_PENALTY * np.eye(len(start))
        least = np.array([-np.inf if name == "length" else 0 for name in FEATURES[: len(start)]])
        least[0] = 0.05
        free = (weights > least) | (gradient > 0)
        step = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        weights[free] += step / max(1, np.abs(step).max(initial=0) / _LONGEST_STEP)
        weights = np.maximum(weights, least)
    return weights

"""Mining names without links, as in section 3 of Hadj Ameur, Meziane and Guessoum (2017)."""

import heapq
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from aligner.analysis import Analysis, analyze
from aligner.mining.names.rows import CasesAndClasses, MinedName, best_first
from aligner.mining.names.similarity import best_spellings, spelling_similarity
from aligner.mining.names.words import arabic_words, latin_words
from bitext.arabic import fold, fold_all
from bitext.kernels.grouping import cross
from bitext.runtime.workers import Workers
from bitext.text.segmented import SegmentedText
from bitext.text.vocabulary import join_keys, split_keys
from fsa_translit import Transliterator

MIN_SCORE = 0.8

_PAPERS_FREQUENT_WORDS, _PAPERS_SENTENCES = 40_000, 35_400_000
_NAMES_AT_A_TIME = 50_000


class NameCandidates(NamedTuple):
    """An English name, and the Arabic words of its sentence that score well enough, best first."""

    latin: str
    name_class: int
    candidates: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class CandidateCounts:
    """Which words are frequent is known only for a whole corpus, so they are dropped last."""

    choices: Counter[NameCandidates] = field(default_factory=Counter)
    frequencies: Counter[str] = field(default_factory=Counter)
    sentences: int = 0

    def __add__(self, other: "CandidateCounts") -> "CandidateCounts":
        return CandidateCounts(
            self.choices + other.choices,
            self.frequencies + other.frequencies,
            self.sentences + other.sentences,
        )


def count_candidates(
    texts: tuple[SegmentedText, SegmentedText],
    transliterator: Transliterator,
    workers: Workers,
    min_score: float = MIN_SCORE,
    analyses: tuple[Analysis | None, Analysis | None] = (None, None),
) -> CandidateCounts:
    """Count each English name's possible spellings. The counts of parts can be added.

    Args:
        texts: The two sides, in either order.
        transliterator: Gives the spelling with which the Arabic words are compared.
        workers: The threads that share that work.
        min_score: The least similarity of a candidate.
        analyses: The user's own analyses of the sides, if any.
    """
    sides = sorted(
        zip(texts, analyses, strict=True), key=lambda side: side[0].language.script == "Arab"
    )
    (text, english), (other, _) = sides
    if other.language.script != "Arab":
        return CandidateCounts()
    latin_side, arabic_side = latin_words(text), arabic_words(other)
    classes = (english or analyze(text, "en")).name_class[latin_side.rows]
    named = np.flatnonzero(classes)
    ids, classes, lines = latin_side.ids[named], classes[named].tolist(), latin_side.line[named]
    guesses = best_spellings(
        (latin_side.spellings[n] for n in ids.tolist()), transliterator, workers
    )
    folded = fold_all(arabic_side.spellings.strings)
    choices: Counter[NameCandidates] = Counter()
    for start in range(0, len(named), _NAMES_AT_A_TIME):
        block = lines[start : start + _NAMES_AT_A_TIME]
        edges = np.arange(block[0], block[-1] + 2)
        name, word = cross(block.searchsorted(edges), arabic_side.line.searchsorted(edges))
        name, word = name + start, arabic_side.ids[word]
        keys, which = np.unique(join_keys(ids[name], word), return_inverse=True)
        latin, arabic = (side.tolist() for side in split_keys(keys))
        scores = spelling_similarity(
            [guesses[latin_side.spellings[n]] for n in latin], [folded[n] for n in arabic]
        )
        scores = scores.astype(float).round(4)[which]
        good = np.flatnonzero(scores >= min_score)
        good = good[np.argsort(-scores[good], kind="stable")]
        found: dict[int, list[tuple[str, float]]] = {}
        for n, w, score in zip(*(c[good].tolist() for c in (name, word, scores)), strict=True):
            found.setdefault(n, []).append((arabic_side.spellings[w], score))
        choices.update(
            NameCandidates(latin_side.spellings[ids[n]], classes[n], (*c,))
            for n, c in found.items()
        )
    frequencies: Counter[str] = Counter()
    for spelling, count in zip(folded, np.bincount(arabic_side.ids).tolist(), strict=False):
        frequencies[spelling] += count
    return CandidateCounts(choices, frequencies, len(text))


def frequent_words_for(sentences: int) -> int:
    """Scale the paper's number of frequent words to a corpus of this many sentences."""
    return round(_PAPERS_FREQUENT_WORDS * sentences / _PAPERS_SENTENCES)


def choose_candidates(
    counts: CandidateCounts, frequent_words: int | None = None
) -> list[MinedName]:
    """Return the names of a corpus, best first.

    Args:
        counts: The sum of what `count_candidates` gives for each part of the corpus.
        frequent_words: How many of the commonest Arabic words are never names.
    """
    if frequent_words is None:
        frequent_words = frequent_words_for(counts.sentences)
    frequencies = counts.frequencies
    frequent = set(heapq.nlargest(frequent_words, frequencies, key=lambda w: (frequencies[w], w)))
    spellings = CasesAndClasses()
    totals: Counter[tuple[str, str]] = Counter()
    scores: dict[tuple[str, str], float] = {}
    for (latin, name_class, candidates), count in counts.choices.items():
        if rare := [candidate for candidate in candidates if fold(candidate[0]) not in frequent]:
            pair = latin.lower(), rare[0][0]
            spellings.add(latin, name_class, count)
            totals[pair] += count
            scores[pair] = max(scores.get(pair, 0), rare[0][1])
    return best_first(spellings.row(*pair, count, scores[pair]) for pair, count in totals.items())

"""From counted links to names: which reading of each link spells a name, and how surely."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aligner.mining.names.link_counts import PROBABILITY_STEPS, LinkedWords, NameLink
from aligner.mining.names.rows import CasesAndClasses, MinedName, best_first
from aligner.mining.names.similarity import best_spellings, in_chunks, spelling_similarity
from bitext.arabic import fold
from bitext.kernels.log_odds import sigmoid
from bitext.languages.language import read_rules
from bitext.runtime.workers import Workers
from bitext.segmenter.clitics import load_clitics
from bitext.text.vocabulary import number_strings
from fsa_translit import Transliterator

Pair = tuple[str, str]
"""A Latin spelling in lower case, and an Arabic one."""

MIN_SCORE = 0.5

# What a reading costs, in the transliterator's natural-log odds.
_OTHER_CUT = 3.0
_JOINING = 2.0

# A pair that the transliterator cannot spell may still be close: Scotland, أسكتلندا.
# Seen once, such a pair is mostly a misprint.
_CLOSE = 0.75
_ODDS_IF_CLOSE = 1.0


def choose_names(
    counts: Counter[NameLink],
    transliterator: Transliterator,
    workers: Workers,
    min_score: float = MIN_SCORE,
) -> list[MinedName]:
    """Return the names of a corpus, best first.

    Args:
        counts: The sum of what `count_links` gives for each part of the corpus.
        transliterator: Judges whether two words spell each other.
        workers: The threads that share that work.
        min_score: Names that score less are left out.
    """
    linked = (name_link.words for name_link in counts)
    best = in_chunks(partial(_best_readings, transliterator), linked, workers)
    odds = {pair: value for pair, _, value in best.values()}
    spellings = CasesAndClasses()
    seen: dict[Pair, dict[NameLink, int]] = defaultdict(dict)
    for name_link, count in counts.items():
        pair, written, _ = best[name_link.words]
        seen[pair][name_link] = count
        spellings.add(written, name_link.name_class, count)
    pairs = sorted(pair for pair in seen if _is_word(pair[0]) and _is_word(pair[1]))
    if not pairs:
        return []
    scores = _scores(pairs, seen, np.array([odds[p] for p in pairs]), transliterator, workers)
    return best_first(
        spellings.row(*pair, _occurrences(seen[pair]), score)
        for pair, score in zip(pairs, scores.tolist(), strict=True)
        if score >= min_score and score > 0
    )


def _best_readings(
    transliterator: Transliterator, links: list[LinkedWords]
) -> list[tuple[Pair, str, float]]:
    """Give each link's likeliest pair, its Latin side as written, and the odds of its spelling."""
    readings = [list(_readings(words)) for words in links]
    pairs = list(dict.fromkeys(pair for options in readings for pair, _, _ in options))
    scores = transliterator.score_pairs([it[0] for it in pairs], [it[1] for it in pairs])
    odds = dict(zip(pairs, scores.tolist(), strict=True))
    best = (
        max(options, key=lambda it: (odds[it[0]] - it[2], -it[2])) if options[1:] else options[0]
        for options in readings
    )
    return [(pair, written, odds[pair]) for pair, written, _ in best]


def _readings(words: LinkedWords) -> Iterator[tuple[Pair, str, float]]:
    """Yield each pair that a link may stand for, its Latin side as written, and its cost."""
    before, latin, after, previous, arabic, following, clitics = words
    for name, cost in _without_clitics(arabic, clitics):
        yield (latin.lower(), name), latin, cost
        for joined in (before + latin, latin + after, before + latin + after):
            if joined != latin:
                yield (joined.lower(), name), joined, cost + _JOINING
        if following:
            yield (latin.lower(), f"{name} {following}"), latin, cost + _JOINING
    for name, cost in _without_clitics(previous, 0) if previous else ():
        yield (latin.lower(), f"{name} {arabic}"), latin, cost + _JOINING


def _without_clitics(word: str, clitics: int) -> Iterator[tuple[str, float]]:
    """A name keeps its article. The segmenter is often wrong on names, so every cut is tried."""
    prefixes = _prefixes()
    for size in range(max(len(word) - 1, 1)):
        if word[:size] not in prefixes:
            return
        for cut, article in prefixes[word[:size]]:
            yield article + word[size:], _OTHER_CUT * (cut != clitics)


@cache
def _prefixes() -> dict[str, list[tuple[int, str]]]:
    """Map each written prefix to its number of clitics, and to any article that it hides."""
    rules = load_clitics().rules
    prefixes: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for conjunction in ("", *rules["conjunctions"]):
        for preposition in ("", *rules["prepositions"]):
            letters = conjunction + preposition
            prefixes[letters].append((len(letters), ""))
            for elision in rules["elisions"]:
                if elision["after"] == preposition and "article" in elision:
                    hidden = rules["article"] + elision["lost"]
                    prefixes[letters + elision["article"]].append((len(letters), hidden))
    return dict(prefixes)


def _is_word(spelling: str) -> bool:
    if spelling.isalpha():
        return len(spelling) > 1
    return sum(map(str.isalpha, spelling)) > 1 and not any(map(str.isdigit, spelling))


def _occurrences(name_links: dict[NameLink, int]) -> int:
    """A name of two words is seen through the link of each."""
    by_link: dict[tuple[str, bool], int] = defaultdict(int)
    for name_link, count in name_links.items():
        by_link[name_link.words.latin.lower(), bool(name_link.words.arabic_before)] += count
    return max(by_link.values())


def _scores(
    pairs: list[Pair],
    seen: dict[Pair, dict[NameLink, int]],
    odds: NDArray[np.float64],
    transliterator: Transliterator,
    workers: Workers,
) -> NDArray[np.float32]:
    """The weights were set by reading errors on development text."""
    rows = np.array(
        [(n, count, *s[2:]) for n, pair in enumerate(pairs) for s, count in seen[pair].items()]
    )
    count = np.bincount(rows[:, 0], rows[:, 1])
    latin_name, latin_adjective, arabic_name, arabic_adjective, probability_steps = (
        np.bincount(rows[:, 0], rows[:, 1] * column) / count for column in rows[:, 2:].T
    )
    _, latin = number_strings(pair[0] for pair in pairs)

    doubtful = np.flatnonzero((odds < _ODDS_IF_CLOSE) & (latin_name + arabic_name > 1.5))
    doubtful = doubtful[(count > np.maximum(0.3 * np.bincount(latin, count)[latin], 1))[doubtful]]
    close = _similarities([pairs[n] for n in doubtful.tolist()], transliterator, workers) >= _CLOSE
    odds[doubtful[close]] = _ODDS_IF_CLOSE

    possible = np.flatnonzero(np.isfinite(odds))
    rivals = np.bincount(latin[possible], count[possible], len(pairs))[latin]
    derived = np.zeros(len(pairs))
    derived[possible] = [_is_derived(*pairs[n]) for n in possible.tolist()]
    logit = (
        0.4 * np.minimum(odds, 20)
        + 1.5 * latin_name
        + 2.5 * arabic_name
        - 3.0 * latin_adjective * (1 - arabic_name)
        - 1.5 * arabic_adjective * (1 - arabic_name)
        - derived * (9.0 - 6.0 * arabic_name * (1 - arabic_adjective))
        + 0.5 * np.log(count / np.maximum(rivals, count))
        + 4.0 * (probability_steps / PROBABILITY_STEPS - 1)
        - 3.6
    )
    return sigmoid(logit.astype(np.float32))


def _similarities(
    pairs: list[Pair], transliterator: Transliterator, workers: Workers
) -> NDArray[np.float32]:
    guesses = best_spellings((latin for latin, _ in pairs), transliterator, workers)
    return spelling_similarity(
        [guesses[latin] for latin, _ in pairs], [fold(arabic) for _, arabic in pairs]
    )


def _is_derived(latin: str, arabic: str) -> bool:
    return any(
        latin_side.search(latin) and arabic_side.search(arabic)
        for latin_side, arabic_side in _endings()
    )


@cache
def _endings() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    rules = read_rules(Path(__file__).with_name("endings.toml"))
    return [(re.compile(rule["latin"]), re.compile(rule["arabic"])) for rule in rules["derived"]]

"""Name frequencies as bonuses: a spelling that people use beats one that is only plausible."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from fsa_translit.automaton.alphabet import Alphabet, Ints
from fsa_translit.automaton.model import AutomatonModel
from fsa_translit.automaton.rules import Script
from fsa_translit.automaton.search import WordSearch, likely_origins
from fsa_translit.automaton.search_kernels import (
    ANY_SPELLING,
    COST_PER_LEVEL,
    MAX_LEVEL,
    Bonuses,
    fingerprint,
    mix,
    prefix_hashes,
    slot_of,
)
from fsa_translit.automaton.weighted import COST_PER_NAT
from fsa_translit.names.writing import WordPair

# A known word's bonus in nats is the first number plus the second times the log of its count.
_WORD_BONUS, _BONUS_PER_LOG_COUNT = 2.0, 0.5
# A small model rates many spellings alike, so its search needs bounds that seldom collide.
_BOUNDS_PER_WORD, _MIN_BOUNDS = 3, 1 << 19
_RANKS_SEARCHED = 25
_MIN_PAIR_COUNT = 2
# A pair must have its bonus in every origin that is searched, so this is wider than the search's.
_PAIR_MARGIN = 2 * COST_PER_NAT
_SCRIPTS: tuple[Script, Script] = ("arabic", "latin")

NO_BONUSES = Bonuses(np.zeros(1, np.uint32), np.zeros(1, np.uint8))


def with_bonuses(
    model: AutomatonModel,
    counts: Mapping[WordPair, float],
    own_pairs: Sequence[Sequence[WordPair]],
    listed: Mapping[str, float],
    alphabet: Alphabet,
    for_pairs: bool,
) -> AutomatonModel:
    """Give each origin its bonuses for words, and if `for_pairs` those for common pairs too.

    `counts` has all the pairs of an Arabic and a Latin word, and `own_pairs` those that each origin
    was trained on. `listed` counts words that came with no spelling. A foreign name's bonus must
    not draw a native one towards it, so an origin has only the words that look like its own.
    """
    common = [p for pairs in own_pairs for p in pairs if counts[p] >= _MIN_PAIR_COUNT]
    unspelled = counts.keys() - {pair for pairs in own_pairs for pair in pairs}
    unpaired = defaultdict(float, listed)
    for pair in sorted(unspelled):
        unpaired[pair[1]] += counts[pair]
    unpaired_words = _by_origin(list(unpaired), model, alphabet)
    likely = [
        likely_origins(
            model.origins, alphabet.encode(p[side] for p in common), script, _PAIR_MARGIN
        )
        for side, script in enumerate(_SCRIPTS)
    ]
    origins = []
    for number, origin in enumerate(model.origins):
        own = set(own_pairs[number])
        is_own = np.array([pair in own for pair in common], bool)
        directed: dict[Script, dict[WordPair, float]] = {}
        for side, script in enumerate(_SCRIPTS):
            asked = compress(common, (likely[side][number] | is_own).tolist())
            directed[script] = {(pair[side], pair[1 - side]): counts[pair] for pair in asked}
        words = defaultdict(float, {word: unpaired[word] for word in unpaired_words[number]})
        for pair in dict.fromkeys([*own_pairs[number], *directed["arabic"]]):
            words[pair[1]] += counts[pair]
        # The rules guess Arabic spelling well, so a bonus for a rare word only misleads them.
        for (_, arabic), count in directed["latin"].items():
            words[arabic] += count
        attested = attest_words(words, alphabet)
        alone = replace(model, origins=[replace(origin, attested=attested)])
        entries = [
            attest_pairs(directed[script], WordSearch(alone, alphabet, script), alphabet)
            for script in _SCRIPTS
            if for_pairs
        ]
        attested = attested._replace(entries=np.sort(np.hstack([attested.entries, *entries])))
        origins.append(replace(origin, attested=attested))
    return replace(model, origins=origins)


def _by_origin(words: list[str], model: AutomatonModel, alphabet: Alphabet) -> list[list[str]]:
    """For each origin, the words of either script whose likeliest origin it is."""
    found: list[list[str]] = [[] for _ in model.origins]
    for script in _SCRIPTS:
        written = [word for word in words if word.isascii() == (script == "latin")]
        likely = likely_origins(model.origins, alphabet.encode(written), script, margin=0)
        for its_words, chosen in zip(found, likely.tolist(), strict=True):
            its_words += compress(written, chosen)
    return found


def attest_words(counts: Mapping[str, float], alphabet: Alphabet) -> Bonuses:
    """A table of the bonuses of these words, which may be of either script."""
    prefixes, starts = _hashed(list(counts), alphabet)
    nats = _WORD_BONUS + _BONUS_PER_LOG_COUNT * np.log(np.maximum(list(counts.values()), 1))
    levels = _levels(COST_PER_NAT * nats)
    bounds = np.zeros(max(_BOUNDS_PER_WORD * len(counts), _MIN_BOUNDS), np.uint8)
    _raise_bounds(prefixes, levels.repeat(np.diff(starts)), bounds)
    return Bonuses(_entries(prefixes[starts[1:] - 1], levels), bounds)


def attest_pairs(counts: Mapping[WordPair, float], search: WordSearch, alphabet: Alphabet) -> Ints:
    """Entries for pairs of a word read and its spelling, whose words are already attested.

    The n-gram weights count each pair once, and so say little about which spelling of a common
    name is usual. A pair seen n times is lifted to n times the weight of the best spelling so far.
    """
    words = list(dict.fromkeys(word for pair in counts for word in pair))
    prefixes, starts = _hashed(words, alphabet)
    hashes = dict(zip(words, prefixes[starts[1:] - 1].tolist(), strict=True))
    spellings: dict[str, list[str]] = {}
    for read, written in counts:
        spellings.setdefault(read, []).append(written)
    keys, bonuses = [], []
    for read, ranked in zip(spellings, search.best(list(spellings), _RANKS_SEARCHED), strict=True):
        costs = {spelling: cost for cost, spelling in ranked}
        for written in spellings[read]:
            gap = costs.get(written, ranked[-1][0]) - ranked[0][0]
            keys += [mix(hashes[read], key) for key in (hashes[written], ANY_SPELLING)]
            bonuses += [gap + COST_PER_NAT * math.log(counts[read, written])] * 2
    return _entries(np.array(keys, np.int64), _levels(np.array(bonuses)))


def _hashed(words: list[str], alphabet: Alphabet) -> tuple[Ints, Ints]:
    coded = alphabet.encode(words)
    return prefix_hashes(coded), coded.starts


def _levels(bonuses: NDArray[np.float64]) -> Ints:
    levels: Ints = np.minimum(np.rint(bonuses / COST_PER_LEVEL), MAX_LEVEL).astype(np.int64)
    return levels


def _entries(hashes: Ints, levels: Ints) -> Ints:
    """Sorted entries for hashes and their levels. A hash that comes twice keeps the higher."""
    entries = np.empty(len(hashes), np.uint32)
    _fill_entries(hashes, levels, entries)
    entries.sort()
    return entries[np.diff(entries | MAX_LEVEL, append=-1) != 0]


@kernel
def _fill_entries(hashes: Ints, levels: Ints, entries: Ints) -> None:
    for i in range(len(hashes)):
        entries[i] = fingerprint(hashes[i]) | levels[i]


@kernel
def _raise_bounds(prefixes: Ints, levels: Ints, bounds: Ints) -> None:
    for i in range(len(prefixes)):
        slot = slot_of(prefixes[i], len(bounds))
        if levels[i] > bounds[slot]:
            bounds[slot] = levels[i]

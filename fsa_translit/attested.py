"""Name frequencies as bonuses: a spelling that people use beats one that is only plausible."""

from collections.abc import Mapping

import numpy as np

from fsa_translit.alphabet import Alphabet, Ints
from fsa_translit.automaton import COST_PER_NAT
from fsa_translit.search_kernels import (
    COST_PER_LEVEL,
    MAX_LEVEL,
    Attested,
    fingerprint,
    hash_endings,
    mix,
    slot_of,
)

# A bonus in nats is the first number plus the second times the log of the count.
_WORD_BONUS = (2.0, 0.5)
_PAIR_BONUS = (1.0, 0.8)
_BOUNDS_PER_WORD = 4


def tabulate(
    words: Mapping[str, float], pairs: Mapping[tuple[str, str], float], alphabet: Alphabet
) -> Attested:
    """Hash the counts of words and of pairs. Both words of a pair must be among `words`."""
    coded = alphabet.encode(words)
    endings = np.empty(len(coded.codes), np.int64)
    hash_endings(coded, endings)
    word_levels = _levels(list(words.values()), _WORD_BONUS)
    bounds = np.zeros(_BOUNDS_PER_WORD * len(words), np.uint8)
    slots = [slot_of(ending, len(bounds)) for ending in endings.tolist()]
    np.maximum.at(bounds, slots, np.repeat(word_levels, np.diff(coded.starts)))

    hashes = dict(zip(words, endings[coded.starts[:-1]].tolist(), strict=True))
    keyed = list(zip(hashes.values(), word_levels.tolist(), strict=True))
    pair_levels = _levels(list(pairs.values()), _PAIR_BONUS).tolist()
    for pair, level in zip(pairs, pair_levels, strict=True):
        for read, written in (pair, pair[::-1]):
            # The second entry bounds the bonus of any pair that the word read is in.
            keyed += (mix(hashes[read], hashes[written]), level), (~hashes[read], level)
    levels: dict[int, int] = {}
    for hashed, level in keyed:
        key = fingerprint(hashed)
        levels[key] = max(level, levels.get(key, 0))
    return Attested(
        np.array(sorted(key | level for key, level in levels.items()), np.uint32), bounds
    )


def _levels(counts: list[float], bonus: tuple[float, float]) -> Ints:
    nats = bonus[0] + bonus[1] * np.log(np.maximum(counts, 1))
    return np.minimum(np.rint(nats * COST_PER_NAT / COST_PER_LEVEL), MAX_LEVEL).astype(np.uint8)

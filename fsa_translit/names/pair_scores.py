"""Whether two words spell the same name, with or without their particles."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from bitext.text.vocabulary import number_strings
from fsa_translit.automaton.alphabet import Ints
from fsa_translit.automaton.rules import Script
from fsa_translit.automaton.weighted import COST_PER_NAT
from fsa_translit.names.particles import NO_PARTICLE
from fsa_translit.names.writing import Writing


class _Side:
    """One script's words. `forms` has each distinct word, and then the stems of those with one."""

    def __init__(self, words: Sequence[str], script: Script, writing: Writing) -> None:
        distinct, numbers = number_strings(words)
        wholes, stems, variants = writing.bare_words(distinct, script)
        has_stem = variants != NO_PARTICLE
        self.forms = [*wholes, *compress(stems, has_stem.tolist())]
        self.wholes = numbers.astype(np.int64)
        self.stems = (len(wholes) - 1 + np.cumsum(has_stem))[numbers]
        self.particles = np.array([*writing.particle_of_variant, NO_PARTICLE])[variants[numbers]]
        self.has_letters = np.fromiter(map(bool, wholes), bool, len(wholes))[numbers]


def score_readings(
    latin_words: Sequence[str],
    arabic_words: Sequence[str],
    writing: Writing,
    variant_costs: Sequence[int],
    odds_of: Callable[[list[str], list[str], Ints], NDArray[np.float64]],
) -> NDArray[np.float32]:
    """The best odds of three readings: both whole, both stems, or the particle left out."""
    latin, arabic = _Side(latin_words, "latin", writing), _Side(arabic_words, "arabic", writing)
    if_shared, if_left_out = _particle_odds(writing, variant_costs)
    both = np.flatnonzero(arabic.has_letters & latin.has_letters)
    split = both[arabic.particles[both] != NO_PARTICLE]
    shared = split[arabic.particles[split] == latin.particles[split]]
    split = split[np.isfinite(if_left_out[arabic.particles[split]])]
    readings = [
        (both, arabic.wholes[both], latin.wholes[both], np.zeros(len(both))),
        (shared, arabic.stems[shared], latin.stems[shared], if_shared[arabic.particles[shared]]),
        (split, arabic.stems[split], latin.wholes[split], if_left_out[arabic.particles[split]]),
    ]
    rows, *forms, priors = map(np.concatenate, zip(*readings, strict=True))
    odds = np.full(len(latin_words), -np.inf)
    np.maximum.at(odds, rows, priors + odds_of(arabic.forms, latin.forms, np.column_stack(forms)))
    return odds.astype(np.float32)


def _particle_odds(
    writing: Writing, variant_costs: Sequence[int]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """What each particle adds if both words have it, and if the Latin one leaves it out."""
    particles = np.array(writing.particle_of_variant, np.int64)
    weights = np.exp(-np.array(variant_costs) / COST_PER_NAT)
    shares = np.bincount(particles, weights)
    left_out = np.bincount(particles, weights * [not v.latin for v in writing.variants])
    # Two unrelated words have a particle each with the square of its chance.
    with np.errstate(divide="ignore"):
        return -np.log(shares), np.log(left_out / shares)

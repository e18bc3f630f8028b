"""How alike two spellings are: the two tests of Semmar and Saadane (2013), section 4."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Jaro, Prefix
from rapidfuzz.process import cpdist

from bitext.errors import UserError
from bitext.kernels.log_odds import sigmoid

# A sentence offers many wrong partners, so log odds of 0 are far from even. Chosen on dev data.
_EVEN_ODDS = 5.0
_ODDS_SPREAD = 1.5


@dataclass(frozen=True)
class CognateTests:
    """The paper's settings, and the least similarity at which a best match counts.

    `spellings` says how many romanisations of each Arabic word are tested.
    """

    shared_letters: int = 4
    prefix_length: int = 2
    prefix_scale: float = 0.1
    least_similarity: float = 0.7
    spellings: int = 3

    def __post_init__(self) -> None:
        if not 0 <= self.prefix_length * self.prefix_scale <= 1:
            raise UserError("the prefix length times the prefix scale must be from 0 to 1")
        if self.spellings < 1:
            raise UserError("at least one spelling must be tested")


class Likeness(NamedTuple):
    same_start: NDArray[np.bool_]
    similarity: NDArray[np.float32]

    def take(self, which: NDArray[np.integer]) -> "Likeness":
        return Likeness(self.same_start[which], self.similarity[which])


def strength_of_odds(odds: NDArray[np.float32]) -> NDArray[np.float32]:
    """From 0 to 1, given a transliterator's log odds that two words are the same name."""
    return sigmoid((odds - _EVEN_ODDS) / _ODDS_SPREAD)


def compare(left: Sequence[str], right: Sequence[str], tests: CognateTests) -> Likeness:
    """Apply both tests to each pair of spellings."""
    shared = cpdist(left, right, scorer=Prefix.similarity)
    jaro = cpdist(left, right, scorer=Jaro.similarity)
    # Libraries fix Winkler's prefix at four letters, so the bonus is added here.
    bonus = np.minimum(shared, tests.prefix_length) * tests.prefix_scale * (1 - jaro)
    return Likeness(shared >= tests.shared_letters, (jaro + bonus).astype(np.float32))

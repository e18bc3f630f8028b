"""What the aligner and the commands need from any transliteration backend."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray


class Spelling(NamedTuple):
    text: str
    probability: float


class Transliterator(Protocol):
    def transliterate(self, names: Sequence[str], top: int = 1) -> list[list[Spelling]]:
        """For each name, 1 to `top` distinct spellings in the other script, best first."""
        ...

    def score_pairs(self, latin: Sequence[str], arabic: Sequence[str]) -> NDArray[np.float32]:
        """For each pair of words, the natural-log odds that they spell the same name.

        The odds are against the two being unrelated words, so 0 is undecided. A pair that cannot
        be spellings of each other gets minus infinity.
        """
        ...

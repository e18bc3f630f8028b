"""Finding text that a wrong encoding or a bad extraction has spoiled."""

import re
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aligner.sentences.arrays import Flags
from aligner.sentences.cleaning.sides import Side, matching
from bitext.languages.language import read_rules
from bitext.text.code_points import Trait
from bitext.text.vocabulary import lengths_of

_POINTS_OF_GARBLED = 2
_FEWEST_LOOSE_LETTERS, _SHARE_OF_LOOSE_LETTERS = 10, 0.8


def is_garbled(side: Side) -> Flags:
    """Which lines show the signs in `garbling.toml`, or have their words s p a c e d out."""
    patterns, worth = _signs()
    points = worth @ matching(side.types, patterns)
    garbled = side.per_line(points) >= _POINTS_OF_GARBLED
    if not side.language.writing.unspaced:
        is_letter = side.types.traits.every & Trait.ALPHABETIC > 0
        loose = side.per_line(is_letter & (side.types.lengths == 1))
        least = _SHARE_OF_LOOSE_LETTERS * lengths_of(side.text.bounds)
        garbled |= loose >= np.maximum(least, _FEWEST_LOOSE_LETTERS)
    return garbled


@cache
def _signs() -> tuple[list[re.Pattern[str]], NDArray[np.int64]]:
    signs = read_rules(Path(__file__).with_suffix(".toml"))["signs"]
    patterns = [re.compile(sign["pattern"], re.VERBOSE | re.MULTILINE) for sign in signs]
    return patterns, np.array([sign["points"] for sign in signs])

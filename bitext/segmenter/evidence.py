"""What is known about each possible cut of an Arabic word."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bitext import arabic
from bitext.languages import ARABIC
from bitext.segmenter import kernels
from bitext.segmenter.clitics import load_clitics
from bitext.segmenter.features import Keys, KeyTable, compile_templates, hash_features, hash_words
from bitext.text.code_points import Codes
from bitext.text.word_array import WordArray

BITS = 18
"""The model has 2 ** BITS weights."""

Places = NDArray[np.int64]


@cache
def _features() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    rules = ARABIC.rules("segmenter_features")
    templates = compile_templates([line.split() for line in rules["templates"]], kernels.FACTS)
    # Ta marbuta stays apart from ha: which of them ends a word is what tells a pronoun.
    folded = [c if c == "ة" else arabic.fold(c) for c in map(chr, range(0x600, 0x700))]
    alphabet = [(ord(c), rules["pattern_letters"].find(c) + 2) for c in folded]
    return templates, np.array(alphabet, np.int64)


def stem_keys(stems: Sequence[str]) -> Keys:
    words = WordArray.of(stems)
    return hash_words(_features()[1][words.codes & 0xFF, 0].astype(np.uint32), words.bounds)


def list_cuts(codes: Codes, start: Places, end: Places) -> NDArray[np.int32]:
    """Rows of (word, prefix, suffix), in order of word. Every word has at least one."""
    clitics = load_clitics()
    cuts = np.empty((len(start) * clitics.most_cuts, 3), np.int32)
    count = kernels.list_cuts(
        codes,
        start,
        end,
        clitics.prefix_table,
        clitics.suffix_table,
        clitics.pool,
        clitics.by_first_letter,
        clitics.by_last_letter,
        cuts,
    )
    return cuts[:count].copy()


def features_of(
    codes: Codes, start: Places, end: Places, cuts: NDArray[np.int32], stems: KeyTable
) -> Keys:
    """For each cut, the places of its features among the weights."""
    clitics = load_clitics()
    facts = np.empty((len(cuts), len(kernels.FACTS)), np.int32)
    kernels.describe_cuts(
        codes,
        start,
        end,
        cuts,
        clitics.prefix_table,
        clitics.suffix_table,
        clitics.pool,
        _features()[1],
        *stems.arrays,
        np.empty(int((end - start).max()) + clitics.most_added, np.uint32),
        facts,
    )
    return hash_features(facts, _features()[0], BITS)

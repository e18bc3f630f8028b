"""What is known about each possible cut of an Arabic word."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bitext import arabic
from bitext.segmenter import kernels
from bitext.segmenter.characters import Codes, join_codes
from bitext.segmenter.clitics import load_clitics

WEIGHTS = 1 << 18
Places = NDArray[np.int64]


class StemTable:
    """Packed statistics of stems, under sorted hashes. It holds no words."""

    def __init__(self, keys: NDArray[np.uint32], entries: NDArray[np.uint16]) -> None:
        self.keys, self.entries = keys, entries
        self.buckets = np.zeros((1 << 16) + 1, np.int32)
        np.cumsum(np.bincount(keys >> 16, minlength=1 << 16), out=self.buckets[1:])


@cache
def _features() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    rules = tomllib.loads((Path(__file__).parent / "data" / "features.toml").read_text("utf-8"))
    templates = [
        [kernels.FACTS.index(fact) for fact in (*template.split(), *["nothing"] * 3)[:4]]
        for template in rules["templates"]
    ]
    # Ta marbuta stays apart from ha: which of them ends a word is what tells a pronoun.
    folded = [c if c == "ة" else arabic.fold(c) for c in map(chr, range(0x600, 0x700))]
    alphabet = [(ord(c), rules["pattern_letters"].find(c) + 2) for c in folded]
    return np.array(templates, np.int64), np.array(alphabet, np.int64)


def stem_keys(stems: Sequence[str]) -> NDArray[np.uint32]:
    codes, bounds = join_codes(stems)
    keys = np.empty(len(stems), np.uint32)
    kernels.hash_words(_features()[1][codes & 0xFF, 0].astype(np.uint32), bounds, keys)
    return keys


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


def describe_cuts(
    codes: Codes, start: Places, end: Places, cuts: NDArray[np.int32], stems: StemTable
) -> NDArray[np.int64]:
    """A row of `kernels.FACTS` for each cut."""
    clitics = load_clitics()
    facts = np.empty((len(cuts), len(kernels.FACTS)), np.int64)
    kernels.describe_cuts(
        codes,
        start,
        end,
        cuts,
        clitics.prefix_table,
        clitics.suffix_table,
        clitics.pool,
        _features()[1],
        stems.buckets,
        stems.keys,
        stems.entries,
        np.empty(int((end - start).max()) + clitics.most_added, np.uint32),
        facts,
    )
    return facts


def hash_features(facts: NDArray[np.int64]) -> NDArray[np.int32]:
    """For each cut, the places of its features among the weights."""
    templates = _features()[0]
    features = np.empty((len(facts), len(templates)), np.int32)
    kernels.hash_features(facts, templates, WEIGHTS - 1, features)
    return features

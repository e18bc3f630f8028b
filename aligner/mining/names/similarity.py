"""Comparing words with an approximate transliteration (Hadj Ameur et al. 2017, section 3.2)."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from aligner.mining.names.link_counts import LinkedWords
from bitext.arabic import fold
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import in_blocks
from fsa_translit import Transliterator

Item = TypeVar("Item", str, LinkedWords)
Result = TypeVar("Result")

_CHUNK = 2_000


def in_chunks(
    function: Callable[[list[Item]], list[Result]], items: Iterable[Item], workers: Workers
) -> dict[Item, Result]:
    """Map each distinct item to its result. Sorted batches are the same in every run."""
    ordered = sorted(set(items))
    chunks = workers.map("comparing names", function, list(in_blocks(ordered, _CHUNK)))
    return dict(zip(ordered, (result for chunk in chunks for result in chunk), strict=True))


def best_spellings(
    names: Iterable[str], transliterator: Transliterator, workers: Workers
) -> dict[str, str]:
    """Map each name to its best spelling in the other script, folded."""

    def spell(chunk: list[str]) -> list[str]:
        return [fold(spellings[0].text) for spellings in transliterator.transliterate(chunk)]

    return in_chunks(spell, names, workers)


def spelling_similarity(left: Sequence[str], right: Sequence[str]) -> NDArray[np.float32]:
    """The mean of shared letters, longest common sequence and one less the length difference.

    Each is taken as a share of the longer word, so the result is from 0 to 1.
    """
    if not left:
        return np.empty(0, np.float32)
    # Once their letters are sorted, what two words share is a common sequence.
    anagrams = {word: "".join(sorted(word)) for word in {*left, *right}}
    ordered = ([anagrams[word] for word in side] for side in (left, right))
    shared = cpdist(*ordered, scorer=LCSseq.similarity, dtype=np.float32)
    common = cpdist(left, right, scorer=LCSseq.similarity, dtype=np.float32)
    sizes = np.array([list(map(len, left)), list(map(len, right))], np.float32)
    return (shared + common + sizes.min(axis=0)) / (3 * sizes.max(axis=0).clip(1))

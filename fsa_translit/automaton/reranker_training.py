"""Training the reranker on the spellings that a transducer gives for names it has not seen."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from bitext.arabic import fold_letters
from bitext.kernels.compiling import kernel
from bitext.runtime.workers import Progress
from fsa_translit.automaton.alphabet import Ints, widen
from fsa_translit.automaton.model import AutomatonModel
from fsa_translit.automaton.reranker import (
    IS_LOCATION,
    LOCATION,
    MAX_FEATURES,
    WEIGHT_STEP,
    Candidates,
    Reranker,
    base_score,
    spelling_features,
    traits_of,
    word_features,
)
from fsa_translit.automaton.search import WordSearch
from fsa_translit.automaton.search_kernels import slot_of
from fsa_translit.names.files import NAME_CLASSES, NamePair
from fsa_translit.names.writing import RuleWriting

_MIN_WORDS = 2_000
_FOLDS, _EPOCHS, _SLOTS = 5, 3, 1 << 17
_RATE, _CLASS_RATE = 0.035, 0.2
_SHRINKAGE = (
    0.7  # Held-out names gain if the transducer keeps more of its say than training gives it.
)
_WORDS_IN_A_STEP = 10
_NEGLIGIBLE_GRADIENT = 0.005
_SHARED = IS_LOCATION + 1
"""In training, a further column holds what the classes share (Daumé 2007)."""

Floats = NDArray[np.float32]
_Spellings = dict[tuple[int, bool], dict[str, set[str]]]
"""By class, and by whether it stands beside a particle, each Arabic word's Latin spellings."""


class _Examples(NamedTuple):
    found: Candidates
    name_class: int
    is_right: NDArray[np.bool_]


class _Optimiser(NamedTuple):
    """The arrays of AdaGrad. `squares` sums the squares of each weight's gradients."""

    weights: Floats
    squares: Floats
    gradients: Floats
    slots: NDArray[np.int64]
    """[candidate, feature], for one word."""
    scores: Floats


def train_reranker(
    pairs: Sequence[NamePair],
    arabic_words: Set[str],
    model_without: Callable[[Set[str]], AutomatonModel],
    writing: RuleWriting,
    progress: Progress,
) -> Reranker | None:
    """Learn from the pairs that have a class, if there are enough of each.

    `arabic_words` are all those of the pairs, and `model_without` trains without some of them.
    """
    spellings = _spellings_by_class(pairs, writing)
    for name_class in range(len(NAME_CLASSES)):
        if len(spellings[name_class, False]) + len(spellings[name_class, True]) < _MIN_WORDS:
            return None
    batches: list[_Examples] = []
    for fold in range(_FOLDS):
        progress("spelling held-out names", fold, _FOLDS)
        unseen = {w for w in arabic_words if crc32(fold_letters(w).encode()) % _FOLDS == fold}
        model = model_without(unseen)
        batches += _examples(WordSearch(model, writing.alphabet, "arabic"), spellings, unseen)
    traits = traits_of(model.steps, model.step_shapes[:, 0])
    return Reranker(_fit(batches, traits), traits)


def _spellings_by_class(pairs: Sequence[NamePair], writing: RuleWriting) -> _Spellings:
    groups: defaultdict[tuple[int, bool], list[NamePair]] = defaultdict(list)
    for pair in pairs:
        if pair.name_class:
            has_particle = any(word.variants for word in writing.units(pair.arabic, "arabic"))
            groups[NAME_CLASSES.index(pair.name_class), has_particle].append(pair)
    found: _Spellings = defaultdict(dict)
    of_class: defaultdict[tuple[int, str], set[str]] = defaultdict(set)
    for key, group in sorted(groups.items()):
        for arabic, latin in writing.word_pairs(group, quiet=True)[1]:
            found[key].setdefault(arabic, of_class[key[0], arabic]).add(latin)
    return found


def _examples(search: WordSearch, spellings: _Spellings, unseen: Set[str]) -> Iterator[_Examples]:
    for (name_class, are_stems), right in spellings.items():
        words = [word for word in right if word in unseen]
        done = 0
        for found in search.candidates(words, 0, are_stems, to_rerank=True):
            rows = zip((done + found.owners).tolist(), search.spell(found.steps), strict=True)
            is_right = np.array([text in right[words[word]] for word, text in rows], bool)
            yield _Examples(found, name_class, is_right)
            done += len(found.bounds) - 1


def _fit(batches: list[_Examples], traits: Ints) -> NDArray[np.int8]:
    """Make each word's right spellings likely. Few passes and a low rate keep the weights small."""
    chosen = [np.flatnonzero(np.diff(batch.found.bounds)) for batch in batches]
    sizes = np.bincount([batch.name_class for batch in batches], list(map(len, chosen)))
    class_weights = sizes.mean() / np.maximum(sizes, 1)
    most = max(int(np.diff(batch.found.bounds).max()) for batch in batches)
    optimiser = _Optimiser(
        np.zeros((_SLOTS, _SHARED + 1), np.float32),
        np.ones((_SLOTS, _SHARED + 1), np.float32),
        np.zeros(_SLOTS, np.float32),
        np.empty((most, MAX_FEATURES), np.int64),
        np.empty(most, np.float32),
    )
    random = np.random.default_rng(0)
    for _ in range(_EPOCHS):
        steps = [
            (batch, part)
            for batch, words in zip(batches, chosen, strict=True)
            for part in np.array_split(
                random.permutation(words), len(words) // _WORDS_IN_A_STEP + 1
            )
        ]
        for step in random.permutation(len(steps)):
            batch, words = steps[step]
            _learn_spellings(batch, words, traits, optimiser)
            _learn_classes(batch, words, class_weights[batch.name_class], optimiser)
    weights = optimiser.weights[:, :_SHARED]
    weights[:, :IS_LOCATION] += optimiser.weights[:, _SHARED:]
    weights[:, :IS_LOCATION] *= _SHRINKAGE
    rounded: NDArray[np.int8] = np.rint(weights / WEIGHT_STEP).clip(-127, 127).astype(np.int8)
    return rounded


@kernel
def _update(optimiser: _Optimiser, slot: int, column: int, gradient: float, rate: float) -> None:
    optimiser.squares[slot, column] += gradient * gradient
    optimiser.weights[slot, column] += rate * gradient / math.sqrt(optimiser.squares[slot, column])


@kernel
def _learn_classes(batch: _Examples, words: Ints, weight: float, optimiser: _Optimiser) -> None:
    slots = optimiser.slots[0]
    for word in words:
        count, log_odds = word_features(batch.found, word, slots), 0.0
        for k in range(count):
            slots[k] = slot_of(slots[k], _SLOTS)
            log_odds += optimiser.weights[slots[k], IS_LOCATION]
        gradient = weight * ((batch.name_class == LOCATION) - 1 / (1 + math.exp(-log_odds)))
        for k in range(count):
            _update(optimiser, slots[k], widen(IS_LOCATION), gradient, np.float64(_CLASS_RATE))


@kernel
def _learn_spellings(batch: _Examples, words: Ints, traits: Ints, optimiser: _Optimiser) -> None:
    found, name_class, is_right = batch
    weights, _, gradients, slots, scores = optimiser
    for word in words:
        start, size = found.bounds[word], found.bounds[word + 1] - found.bounds[word]
        count, of_all, of_right = 0, 0.0, 0.0
        for i in range(size):
            count = spelling_features(found, traits, start + i, slots[i])
            score = base_score(found, start + i)
            for k in range(count):
                slot = slots[i, k] = slot_of(slots[i, k], _SLOTS)
                score += weights[slot, _SHARED] + weights[slot, name_class]
            scores[i] = math.exp(score)
            of_all, of_right = of_all + scores[i], of_right + scores[i] * is_right[start + i]
        if of_right == 0:
            continue
        # Gradients are summed first, since those of a feature that all spellings have cancel.
        for i in range(size):
            gradient = scores[i] * (is_right[start + i] / of_right - 1 / of_all)
            for k in range(count):
                gradients[slots[i, k]] += gradient
        for i in range(size):
            for k in range(count):
                slot = slots[i, k]
                if abs(gradients[slot]) > _NEGLIGIBLE_GRADIENT:
                    for column in name_class, widen(_SHARED):
                        _update(
                            optimiser, slot, column, np.float64(gradients[slot]), np.float64(_RATE)
                        )
                gradients[slot] = 0

"""A log-linear model that reorders the transducer's Latin spellings of a name that it has not seen.

The transducer sees only the last few steps, and counts a library's spelling like anyone else's.
The reranker sees the whole word, and learns which of its spellings people really use. People and
places are spelled by different habits (Hammoud, but Hammudah), so each class has its own weights,
and a logistic model of the Arabic word says how much to trust each.

Features are hashed into one table, which has a column for each class and one for that model.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.storage.model_checks import Arrays, check_shapes
from fsa_translit.automaton.alphabet import CodedWords, Ints, widen
from fsa_translit.automaton.rules import Step
from fsa_translit.automaton.search_kernels import NO_STEP, level_of, mix, slot_of
from fsa_translit.automaton.weighted import COST_PER_NAT
from fsa_translit.names.particles import MAX_LETTERS

PERSON, LOCATION, IS_LOCATION = range(3)
"""The columns of the weights."""
WEIGHT_STEP = 1 / 64
"""Weights are stored as multiples of this."""
MAX_FEATURES = 16 * (MAX_LETTERS + 2)

_COST_WEIGHT = 0.7
_BIGRAM = 4  # The template of a word's pairs of letters.
_SHAPE, _VOWEL, _CONSONANT = range(3)
_VOWEL_AT_END = re.compile("[aeiou]*$")


class Candidates(NamedTuple):
    """Spellings of a batch of words. Word w has the rows `bounds[w]:bounds[w + 1]`, best first."""

    words: CodedWords
    patterns: NDArray[np.uint32]
    """The character of its word's pattern for each symbol of an Arabic word."""
    are_stems: bool
    may_be_foreign: NDArray[np.bool_]
    attested: tuple[NDArray[np.uint32], NDArray[np.uint32]]
    """The entries of the foreign and of the native bonuses."""
    bounds: Ints
    owners: Ints
    """This and the following arrays are by row."""
    costs: Ints
    hashes: Ints
    steps: Ints
    is_reranked: NDArray[np.bool_]


class Reranker(NamedTuple):
    """The weights, and what the features need to know of each step."""

    weights: NDArray[np.int8]
    step_traits: NDArray[np.int32]
    """For each step, and last for `NO_STEP`: its shape, and hashes of its vowel and consonant."""

    def costs(self, found: Candidates) -> Ints:
        """New costs for all rows. A word's lowest stays, so that its readings can be compared."""
        costs = found.costs.copy()
        scores = np.empty((np.diff(found.bounds).max(), 2))
        _rerank(self, found, np.empty(MAX_FEATURES, np.int64), scores, costs)
        return costs

    def to_arrays(self) -> Arrays:
        return {f"reranker.{name}": array for name, array in self._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, steps: int) -> "Reranker | None":
        layout = {
            "reranker.weights": ("int8", "slots+1", IS_LOCATION + 1),
            "reranker.step_traits": ("int32", steps + 1, _CONSONANT + 1),
        }
        if "reranker.weights" not in arrays:
            return None
        check_shapes(arrays, layout)
        return cls(*map(arrays.__getitem__, layout))


def traits_of(steps: Sequence[Step], shapes: Ints) -> NDArray[np.int32]:
    rows = []
    for (arabic, latin), shape in zip(steps, shapes.tolist(), strict=True):
        consonant = _VOWEL_AT_END.sub("", latin)
        texts = latin[len(consonant) :], arabic + re.sub(r"^(.+)\1$", r"\1", consonant)
        rows.append([shape, *(crc32(text.encode()) >> 1 for text in texts)])
    return np.array([*rows, [NO_STEP] * 3], np.int32)


@lean_kernel
def _key(first: int, second: int) -> int:
    """Start a hash. `mix` extends it."""
    return mix(mix(widen(0), widen(first)), widen(second))


@kernel
def word_features(found: Candidates, word: int, features: Ints) -> int:
    """Hash what hints at a word's class into `features`, and return their number."""
    start, stop = found.words.starts[word], found.words.starts[word + 1]
    letters = found.words.codes[start:stop]
    ending = _key(letters[-2], found.are_stems)
    whole = (
        ending,
        mix(ending, widen(letters[max(len(letters) - 3, 0)])),
        _pattern_hash(found, word),
        _key(letters[0], letters[1]),
        mix(widen(found.patterns[stop - 1]), widen(found.may_be_foreign[word])),
    )
    for template, hashed in enumerate(whole):
        features[template] = mix(hashed, template)
    for i in range(len(letters) - 2):
        features[len(whole) + i] = mix(_key(letters[i], letters[i + 1]), widen(_BIGRAM))
    return len(whole) + len(letters) - 2


@kernel
def _pattern_hash(found: Candidates, word: int) -> int:
    """The mark of a native letter, which closes a pattern, is left out."""
    hashed = widen(0)
    for i in range(found.words.starts[word], found.words.starts[word + 1] - 1):
        hashed = mix(hashed, widen(found.patterns[i]))
    return hashed


@kernel
def spelling_features(found: Candidates, traits: Ints, row: int, features: Ints) -> int:
    """Hash the features of one spelling into `features`, and return their number.

    Saved weights belong to these hashes, so any change needs a new format version of the model.
    """
    word = found.owners[row]
    start, stop = found.words.starts[word], found.words.starts[word + 1]
    letters, classes, steps = (
        found.words.codes[start:stop],
        found.patterns[start:stop],
        found.steps[row],
    )
    pattern, end = _pattern_hash(found, word), len(letters) - 1
    ending = widen(steps[end - 1])
    # The two steps before this one, their shapes and their vowels, and hashes of all so far.
    step_1 = step_2 = shape_1 = shape_2 = vowel_1 = vowel_2 = widen(-2)
    shapes = vowels = pattern
    count = 0
    for i in range(end + 1):
        step, letter = widen(steps[i]), widen(letters[i])
        shape, vowel = widen(traits[step, _SHAPE]), widen(traits[step, _VOWEL])
        following, later_class = widen(letters[min(i + 1, end)]), widen(classes[min(i + 2, end)])
        place, edge = mix(pattern, i), 4 * widen(i == 0) + min(end - i, 3)
        here = (
            # The step and its surroundings.
            mix(widen(0), step),
            _key(step, step_1),
            _key(step, step_2),
            _key(step, following),
            _key(step, 8 * found.are_stems + edge),
            _key(step, edge),
            # Vowels and doubling, in a row and by their place in the word's pattern.
            mix(mix(_key(shape, shape_1), shape_2), widen(classes[i])),
            mix(_key(vowel, vowel_1), vowel_2),
            mix(place, shape),
            mix(mix(place, shape), shape_1),
            mix(mix(place, shape), letter),
            mix(mix(place, vowel), vowel_1),
            mix(mix(_key(shape, letter), following), later_class),
            # Habits that go with an ending, as ou does with i.
            _key(ending, traits[step, _CONSONANT]),
            _key(ending, vowel),
        )
        for template, hashed in enumerate(here):
            features[count] = mix(hashed, template)
            count += 1
        step_1, step_2, shape_1, shape_2 = step, step_1, shape, shape_1
        vowel_1, vowel_2 = vowel, vowel_1
        shapes, vowels = mix(shapes, shape), mix(vowels, vowel)
    foreign = level_of(found.attested[0], found.hashes[row])
    native = level_of(found.attested[1], found.hashes[row])
    gap = (found.costs[row] - found.costs[found.bounds[word]]) * 2 // COST_PER_NAT
    may_be_foreign = found.may_be_foreign[word]
    whole = (
        shapes,
        vowels,
        _key(may_be_foreign, native // 2),
        _key(may_be_foreign, foreign // 2),
        _key(may_be_foreign, 2 * widen(native > 0) + widen(foreign > 0)),
        _key(may_be_foreign, gap),
    )
    for template, hashed in enumerate(whole):
        features[count] = mix(hashed, -1 - template)
        count += 1
    return count


@kernel
def base_score(found: Candidates, row: int) -> float:
    """What the transducer says of a spelling, beside its word's best."""
    gap: float = found.costs[row] - found.costs[found.bounds[found.owners[row]]]
    return -_COST_WEIGHT * gap / COST_PER_NAT


@kernel
def _rerank(
    reranker: Reranker, found: Candidates, features: Ints, scores: NDArray[np.float64], costs: Ints
) -> None:
    weights, traits = reranker
    for word in range(len(found.bounds) - 1):
        start, stop = found.bounds[word], found.bounds[word + 1]
        if not found.is_reranked[start]:
            continue
        log_odds = 0.0
        for k in range(word_features(found, word, features)):
            log_odds += WEIGHT_STEP * weights[slot_of(features[k], len(weights)), IS_LOCATION]
        location = 1 / (1 + math.exp(-log_odds))
        of_persons = of_locations = 0.0
        for row in range(start, stop):
            as_person = as_location = 0.0
            if found.is_reranked[row]:
                for k in range(spelling_features(found, traits, row, features)):
                    slot = slot_of(features[k], len(weights))
                    as_person += weights[slot, PERSON]
                    as_location += weights[slot, LOCATION]
                as_person = math.exp(base_score(found, row) + WEIGHT_STEP * as_person)
                as_location = math.exp(base_score(found, row) + WEIGHT_STEP * as_location)
            scores[row - start, PERSON], scores[row - start, LOCATION] = as_person, as_location
            of_persons, of_locations = of_persons + as_person, of_locations + as_location
        # The first column becomes the mixture.
        highest = 0.0
        for i in range(stop - start):
            scores[i, 0] *= (1 - location) / of_persons
            scores[i, 0] += location * scores[i, LOCATION] / of_locations
            highest = max(highest, scores[i, 0])
        for row in range(start, stop):
            costs[row] += 1  # A spelling that is not reranked must not tie with the best.
            if scores[row - start, 0] > 0:
                gap = math.log(highest) - math.log(scores[row - start, 0])
                costs[row] = found.costs[start] + round(COST_PER_NAT * gap)

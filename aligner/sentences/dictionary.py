"""Which words of two texts translate each other: known pairs, cognates and learned pairs."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.cognates.skeletons import consonant_counts, plain_spellings, skeletons_of
from aligner.lexicon.phrases import family_keys
from aligner.pipeline.pretrained import Pretrained
from aligner.sentences.words import SentenceWords
from bitext.languages import ENGLISH, Language
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import expand_ranges, join_keys, number_strings, split_keys

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]

# How likely a word is to be translated by one that is spelled the same, by one that starts with the
# same letters, and by one that has the same consonants. A word that is all three gets the sum.
_SAME_SPELLING, _SAME_START, _SAME_CONSONANTS = 0.8, 0.3, 0.3
_START_LETTERS, _FEWEST_CONSONANTS = 4, 3
_MOST_LOOKALIKES = 12
_NEGLIGIBLE = 0.002
_OWN_WEIGHT = 0.65  # Of a well-known word's own translations, beside its family's.
_HALF_KNOWN = 3.0  # How often the model must have seen a word to know it by half.


class Dictionary(NamedTuple):
    """Distinct pairs of words, as ids in the vocabularies of two texts.

    `forward` is the probability that an occurrence of the source word is translated by the target
    word, and `backward` is the reverse.
    """

    source: Ints
    target: Ints
    forward: Floats
    backward: Floats

    @classmethod
    def summed(cls, parts: Sequence["Dictionary"]) -> "Dictionary":
        """The pairs of all parts. Where a pair is in several, its probabilities are added."""
        source, target, forward, backward = map(np.concatenate, zip(*parts, strict=True))
        keys, pair = np.unique(join_keys(source, target), return_inverse=True)
        sums = (np.bincount(pair, weights).astype(float) for weights in (forward, backward))
        return cls(*split_keys(keys), *sums)

    def scaled(self, by_source: Floats, by_target: Floats) -> "Dictionary":
        """With the probabilities of each word's translations multiplied by that word's factor."""
        return self._replace(
            forward=self.forward * by_source[self.source],
            backward=self.backward * by_target[self.target],
        )

    def at_least(self, probability: float) -> "Dictionary":
        """Keep the pairs that are this likely in either direction."""
        kept = np.maximum(self.forward, self.backward) >= probability
        return Dictionary._make(column[kept] for column in self)

    def flipped(self) -> "Dictionary":
        return Dictionary(self.target, self.source, self.backward, self.forward)


def has_word_model(source: Language, target: Language) -> bool:
    """Whether the shipped word model knows these languages: English and Arabic, in either order."""
    return ENGLISH.code in (source.code, target.code) and source.is_arabic != target.is_arabic


def initial_dictionary(
    source: SentenceWords, target: SentenceWords, workers: Workers
) -> Dictionary:
    """Gather what is known before any sentence is aligned: the shipped word model, and cognates.

    A word that the model has seldom seen takes the translations of its family, such as the verb
    of a verbal noun.
    """
    if not has_word_model(source.language, target.language):
        return _cognates(source, target)
    if source.language.is_arabic:
        return initial_dictionary(target, source, workers).flipped()
    Pretrained.shipped()  # It is loaded once, and not by each thread.
    look_up = partial(_look_up, (source, target))
    (related, _), (exact, seen) = workers.map("looking up words", look_up, (True, False))
    trust = [count / (count + _HALF_KNOWN) for count in seen]
    weights = [_OWN_WEIGHT * (share > 0) * (1 + share) / 2 for share in trust]
    cognates = _cognates(source, target).scaled(1 - trust[0], 1 - trust[1])
    related = related.scaled(1 - weights[0], 1 - weights[1])
    return Dictionary.summed([exact.scaled(*weights), related, cognates])


def _cognates(source: SentenceWords, target: SentenceWords) -> Dictionary:
    """Words that are spelled alike, or that start alike, or that have the same consonants."""
    is_one_script = source.language.script == target.language.script
    words = plain_spellings(
        [*_comparable(source, is_one_script), *_comparable(target, is_one_script)]
    )
    is_word = np.array([word.isalpha() for word in words], bool)
    skeletons = skeletons_of(words)
    has_skeleton = is_word & (consonant_counts(skeletons) >= _FEWEST_CONSONANTS)
    unique = -1 - np.arange(len(words))
    starts = number_strings(word[:_START_LETTERS] for word in words)[1]
    parts = []
    for keys, probability in (
        (number_strings(words)[1], _SAME_SPELLING),
        (np.where(is_word, starts, unique), _SAME_START),
        (np.where(has_skeleton, skeletons, unique), _SAME_CONSONANTS),
    ):
        left, right = np.split(keys, [len(source.vocabulary)])
        in_source, in_target = _join(left, right, _MOST_LOOKALIKES)
        # A word shares its probability among its lookalikes. A true pair is about equally common.
        counts = source.counts[in_source], target.counts[in_target]
        balance = (np.minimum(*counts) + 1) / (np.maximum(*counts) + 1)
        forward, backward = (
            probability * balance / np.maximum(np.bincount(ids, balance)[ids], 1)
            for ids in (in_source, in_target)
        )
        parts.append(Dictionary(in_source, in_target, forward, backward))
    return Dictionary.summed(parts)


def _comparable(text: SentenceWords, is_one_script: bool) -> list[str]:
    """The vocabulary, in Latin letters if need be. Skeletons already know those of Arabic."""
    if is_one_script or text.language.script in ("Latn", "Arab") or text.language.writing.unspaced:
        return text.vocabulary
    from anyascii import anyascii

    return [anyascii(word).replace("'", "") or word for word in text.vocabulary]


class _KnownPairs(NamedTuple):
    """Counts of links between English and Arabic words, or between their families."""

    ids: Sequence[dict[str, int]]
    frequencies: Sequence[Floats]  # Each ends with a zero, for unknown words.
    source: Ints
    target: Ints
    counts: Floats


@cache
def _known_pairs(families: bool) -> _KnownPairs:
    model = Pretrained.shipped().model
    ids, frequencies, ends = [], [], []
    for side, words in zip((model.source, model.target), split_keys(model.pairs), strict=True):
        keys, key_ids = number_strings(family_keys(side.words) if families else side.words)
        ids.append(dict(zip(keys, range(len(keys)), strict=True)))
        frequencies.append(np.append(np.bincount(key_ids, side.frequency), 0))
        ends.append(key_ids[words])
    return _KnownPairs(ids, frequencies, ends[0], ends[1], model.counts)


def _look_up(texts: Sequence[SentenceWords], families: bool) -> tuple[Dictionary, list[Floats]]:
    """The model's pairs that occur in the texts, and how often the model has seen each word."""
    known = _known_pairs(families)
    keys, seen, shares = [], [], []
    for text, ids, frequency in zip(texts, known.ids, known.frequencies, strict=True):
        words = family_keys(text.vocabulary) if families else text.vocabulary
        key = np.fromiter(map(ids.get, words, repeat(len(ids))), np.int32, len(words))
        keys.append(key)
        seen.append(frequency[key])
        shares.append(text.counts / np.maximum(np.bincount(key, text.counts)[key], 1))
    pair, source = _join(known.source, keys[0])
    forward = known.counts[pair] / (seen[0][source] + 1)
    # Each pair of families stands for many pairs of words, most of them too unlikely to use.
    targets = known.target[pair]
    backward = known.counts[pair] / (known.frequencies[1][targets] + 1) * shares[0][source]
    useful = np.flatnonzero(np.maximum(forward, backward) >= _NEGLIGIBLE)
    kept, target = _join(targets[useful], keys[1])
    kept = useful[kept]
    found = Dictionary(source[kept], target, forward[kept] * shares[1][target], backward[kept])
    return found.at_least(_NEGLIGIBLE), seen


def _join(left: Ints, right: Ints, most: int | None = None) -> tuple[Ints, Ints]:
    """The indices of all equal keys, but for keys that `right` holds more than `most` times."""
    order = np.argsort(right, kind="stable")
    ordered = right[order]
    first = ordered.searchsorted(left)
    sizes = ordered.searchsorted(left, "right") - first
    if most is not None:
        sizes[sizes > most] = 0
    return np.arange(len(left)).repeat(sizes), order[expand_ranges(first, sizes)]

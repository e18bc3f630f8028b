"""Which words of two texts translate each other: known pairs, cognates and learned pairs."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.cognates.skeletons import consonant_counts, plain_spellings, skeletons_of
from aligner.lexicon.phrases import family_keys
from aligner.pipeline.pretrained import Pretrained
from aligner.sentences.words import SentenceWords
from bitext.kernels.grouping import group_rows
from bitext.kernels.hashing import number_keys
from bitext.languages import ENGLISH, Language
from bitext.runtime.lazy import one_at_a_time
from bitext.runtime.workers import Workers, together
from bitext.text.code_points import Trait
from bitext.text.vocabulary import expand_ranges, join_keys, lengths_of, split_keys
from bitext.text.word_array import WordArray, WordIndex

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

    def by_source(self, kept: NDArray[np.bool_], words: int, most: float) -> "Translations":
        """Group the `kept` pairs by their source, which has so many `words` in its vocabulary.

        No word is sure to have a match, so its probabilities add up to `most` or less.
        """
        rows = np.flatnonzero(kept)
        order, bounds = group_rows(self.source[rows].astype(np.int32), words)
        rows = rows[order]
        source, target, forward = self.source[rows], self.target[rows], self.forward[rows]
        translated = np.bincount(source, forward, words)
        scale = most / np.maximum(translated, 1)
        probabilities = forward * scale[source]
        return Translations(
            bounds, source, target.astype(np.int32), probabilities, 1 - translated * scale
        )


class Translations(NamedTuple):
    """Word w has the entries `bounds[w]:bounds[w + 1]`, and none of them with `missed[w]`."""

    bounds: NDArray[np.int64]
    source: Ints
    target: NDArray[np.int32]
    probabilities: NDArray[np.float64]
    missed: NDArray[np.float64]


def has_word_model(source: Language, target: Language) -> bool:
    """Whether the shipped word model knows these languages: English and Arabic, in either order."""
    return ENGLISH.code in (source.code, target.code) and source.is_arabic != target.is_arabic


def load_word_model(source: Language, target: Language) -> None:
    """Load what `initial_dictionary` will need for these languages, while other work goes on."""
    for families in (True, False) if has_word_model(source, target) else ():
        _known_pairs(families)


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
    (related, _), (exact, seen), cognates = together(
        partial(_look_up, (source, target), families=True),
        partial(_look_up, (source, target), families=False),
        partial(_cognates, source, target),
        threads=workers.threads,
    )
    trust = [count / (count + _HALF_KNOWN) for count in seen]
    weights = [_OWN_WEIGHT * (share > 0) * (1 + share) / 2 for share in trust]
    cognates = cognates.scaled(1 - trust[0], 1 - trust[1])
    related = related.scaled(1 - weights[0], 1 - weights[1])
    return Dictionary.summed([exact.scaled(*weights), related, cognates])


def _cognates(source: SentenceWords, target: SentenceWords) -> Dictionary:
    """Words that are spelled alike, or that start alike, or that have the same consonants."""
    is_one_script = source.language.script == target.language.script
    words = plain_spellings(
        WordArray.joined([_comparable(source, is_one_script), _comparable(target, is_one_script)])
    )
    is_word = words.traits.every & Trait.ALPHABETIC > 0
    skeletons = skeletons_of(words)
    has_skeleton = is_word & (consonant_counts(skeletons) >= _FEWEST_CONSONANTS)
    unique = -1 - np.arange(len(words))
    starts = words.cut(0, np.minimum(words.lengths, _START_LETTERS)).numbered()[1]
    parts = []
    for keys, probability in (
        (words.keys(), _SAME_SPELLING),
        (np.where(is_word, starts, unique), _SAME_START),
        (np.where(has_skeleton, skeletons, unique), _SAME_CONSONANTS),
    ):
        left, right = np.split(number_keys(keys)[0], [len(source.vocabulary)])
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


def _comparable(text: SentenceWords, is_one_script: bool) -> WordArray:
    """The vocabulary, in Latin letters if need be. Skeletons already know those of Arabic."""
    if is_one_script or text.language.script in ("Latn", "Arab") or text.language.writing.unspaced:
        return text.vocabulary
    from anyascii import anyascii

    return WordArray.of([anyascii(word).replace("'", "") or word for word in text.vocabulary])


class _KnownPairs(NamedTuple):
    """Counts of links between English and Arabic words, or between their families."""

    ids: Sequence[WordIndex]
    frequencies: Sequence[Floats]  # Each ends with a zero, for unknown words.
    source: Ints
    target: Ints
    counts: Floats


@one_at_a_time
@cache
def _known_pairs(families: bool, /) -> _KnownPairs:
    model = Pretrained.shipped().model
    ids, frequencies, ends = [], [], []
    for side, words in zip((model.source, model.target), split_keys(model.pairs), strict=True):
        keys, key_ids = (family_keys if families else WordArray.of)(side.words).numbered()
        ids.append(WordIndex(keys))
        frequencies.append(np.append(np.bincount(key_ids, side.frequency), 0))
        ends.append(key_ids[words])
    return _KnownPairs(ids, frequencies, ends[0], ends[1], model.counts)


def _look_up(texts: Sequence[SentenceWords], families: bool) -> tuple[Dictionary, list[Floats]]:
    """The model's pairs that occur in the texts, and how often the model has seen each word."""
    known = _known_pairs(families)
    keys, seen, shares = [], [], []
    for text, ids, frequency in zip(texts, known.ids, known.frequencies, strict=True):
        key = ids.find(family_keys(text.vocabulary) if families else text.vocabulary)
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


def _join(left: Ints, right: NDArray[np.int32], most: int = 2**31) -> tuple[Ints, Ints]:
    """Pair the places of all equal ids, but for ids that `right` holds more than `most` times."""
    order, bounds = group_rows(right, int(max(left.max(initial=0), right.max(initial=0))) + 1)
    sizes = lengths_of(bounds)[left]
    sizes[sizes > most] = 0
    return np.arange(len(left)).repeat(sizes), order[expand_ranges(bounds[left], sizes)]

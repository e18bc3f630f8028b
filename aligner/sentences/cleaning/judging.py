"""Judging the pairs of one part of a corpus, from the shipped word model and the part itself."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.turning import Texts, turn
from aligner.sentences.arrays import Flags
from aligner.sentences.cleaning.checks import check_literals, check_text
from aligner.sentences.cleaning.classifier import CLASSES, Classifier, class_probabilities
from aligner.sentences.cleaning.features import PairFeatures, pair_features
from aligner.sentences.cleaning.languages import swapped_pairs
from aligner.sentences.cleaning.sides import Side
from aligner.sentences.cleaning.verdicts import Verdict, Verdicts
from aligner.sentences.dictionary import has_word_model, initial_dictionary, load_word_model
from aligner.sentences.evidence import Spans
from aligner.sentences.learning import learn_dictionary
from aligner.sentences.words import SentenceWords
from bitext.kernels.hashing import Keys, number_keys
from bitext.languages import Language
from bitext.runtime.workers import Workers, together

_LEAST_INITIAL = 0.01  # Most known pairs of words are less likely, and only cost time.
_LEAST_PROBABILITY = 0.85  # To keep a bad pair costs more than to lose a good one.


class Judged(NamedTuple):
    """A verdict for each pair, before duplicates are sought. `keys` has a row for each side."""

    verdicts: Verdicts
    swapped: Flags
    keys: Keys


def judge(
    texts: Texts, languages: tuple[Language, Language], thorough: bool, workers: Workers
) -> Judged:
    """Turn the swapped pairs round, check each pair, and weigh its words and lengths."""
    swapped = swapped_pairs(texts, languages)
    source, target = map(Side, turn(texts, swapped), languages)
    pairs = check_text(source, target, thorough, workers.threads)
    if (weighed := pairs.is_kept & ~pairs.is_same).any():
        features = describe_pairs(pairs.source, pairs.target, weighed, workers)
        pairs.verdicts[weighed] = _classify(features, weighed)
    # An unrelated or partial sentence often has other numbers too, but that is the lesser fault.
    check_literals(pairs)
    return Judged(pairs.verdicts, swapped, np.stack([pairs.source.keys, pairs.target.keys]))


def describe_pairs(source: Side, target: Side, usable: Flags, workers: Workers) -> PairFeatures:
    """The features of the `usable` pairs, under a dictionary that is learned from them."""
    lemmas = has_word_model(source.language, target.language)

    def read(side: Side) -> SentenceWords:
        return SentenceWords.of(side.only(usable).text, side.language, lemmas, workers.threads)

    left, right, _ = together(
        partial(read, source),
        partial(read, target),
        partial(load_word_model, source.language, target.language),
        threads=workers.threads,
    )
    # A repeated pair would vouch for itself.
    lines = np.flatnonzero(usable).astype(np.int32)
    lines = lines[number_keys(source.keys[lines], target.keys[lines])[1]]
    spans = Spans(lines, lines + 1, lines, lines + 1)
    initial = initial_dictionary(left, right, workers).at_least(_LEAST_INITIAL)
    dictionary = learn_dictionary(left, right, initial, spans, workers)
    return pair_features((left, right), dictionary, usable, workers)


def _classify(features: PairFeatures, lines: Flags) -> NDArray[np.uint8]:
    likelihoods = Classifier.shipped().likelihoods(features.sides[lines])
    # The network has seen only sentences, and would take a passage's loose end for padding.
    likelihoods[features.is_even_passage[lines], CLASSES.index(Verdict.CUT) :] = 1e-9
    probabilities = class_probabilities(likelihoods)
    verdicts = np.array(CLASSES[1:], np.uint8)[probabilities[:, 1:].argmax(axis=1)]
    verdicts[(verdicts == Verdict.UNRELATED) & features.fits_neighbour[lines]] = Verdict.SHIFTED
    verdicts[probabilities[:, 0] >= _LEAST_PROBABILITY] = Verdict.KEEP
    return verdicts

"""Finding the beads of two texts in a few passes, each of which learns from the one before."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aligner.sentences.anchors import find_anchors
from aligner.sentences.arrays import Floats, Ints
from aligner.sentences.band import Band, likely_cuts
from aligner.sentences.choice import Choice, calibrated_scores
from aligner.sentences.dictionary import initial_dictionary
from aligner.sentences.evidence import (
    LENGTH_WEIGHT,
    WORD_WEIGHT,
    LengthModel,
    Spans,
    WordEvidence,
    span_lengths,
)
from aligner.sentences.hints import Hint
from aligner.sentences.lattice import Lattice
from aligner.sentences.learning import learn_dictionary
from aligner.sentences.shapes import initial_shapes, refitted_shapes
from aligner.sentences.vectors import SentenceVectors
from aligner.sentences.words import SentenceWords
from bitext.runtime.workers import Workers

Texts = tuple[SentenceWords, SentenceWords]

# Passes end once the doubt is under `_SETTLED`. After the usual number, they go on only while each
# shrinks it to `_IMPROVEMENT` of what it was.
_USUAL_PASSES, _MOST_PASSES = 3, 8
_SETTLED, _IMPROVEMENT = 0.01, 0.85
_LOST = 0.1  # A doubt which suggests that the band has missed the true path.
_SURE = 0.8  # The probability at which a bead serves as an anchor in the next pass.
_MOST_EXPANSION = 1.7  # Of a whole text in translation.
_SKIPPING_BY_LENGTH, _USUAL_CHARACTERS = -0.4, 55
_JOINING_ON_BOTH_SIDES = -0.3
_WORTH_PAIRING = 0.4  # Less likely beads are better left unpaired.


class FoundBeads(NamedTuple):
    """Beads that cover both texts in order, and the probability that each is exactly right."""

    spans: Spans
    scores: Floats


def find_beads(
    texts: Texts,
    walls: Ints,
    hints: Sequence[Hint],
    vectors: SentenceVectors | None,
    workers: Workers,
) -> FoundBeads:
    """Align the sentences of one or more pairs of documents, which teach each other.

    Args:
        texts: The sentences of all source documents, and those of all target documents.
        walls: Two rows, with the sentence at which each document starts, and then the number of
            sentences. No document is empty, and no bead holds sentences of two.
        hints: What the documents' form says.
        vectors: What an encoder says, if there is one.
        workers: The threads to use.
    """
    initial = dictionary = initial_dictionary(*texts, workers)
    sure = np.empty((2, 0), np.int32) if vectors is None else vectors.anchors(walls)
    model = _BeadModel.guessed(texts, hints)
    doubt = 1.0
    for done in range(1, _MOST_PASSES + 1):
        words = WordEvidence.of(*texts, dictionary, workers)
        anchors = find_anchors(words.forward, walls, sure, workers)
        band = Band.around(anchors, walls, is_wide=done > 1 and doubt > _LOST)
        cuts = likely_cuts(texts, walls, band, words, model.lengths, model.shapes, vectors, workers)
        lattice = Lattice.between(cuts, walls)
        meaning = WORD_WEIGHT * words.of_spans(lattice.pairs, workers)
        if vectors is not None:
            meaning += vectors.of_spans(lattice.pairs)
        choice = _choose(texts, lattice, meaning, model)
        model = model.refitted(texts, choice)
        choice = _choose(texts, lattice, meaning, model)
        is_improving, doubt = choice.doubt < _IMPROVEMENT * doubt, choice.doubt
        if doubt < _SETTLED or done == _MOST_PASSES or (done >= _USUAL_PASSES and not is_improving):
            break
        beads = lattice.spans.take(choice.pairs)
        dictionary = learn_dictionary(*texts, initial, beads, workers)
        sure = np.array([beads.source_start, beads.target_start])
        sure = sure[:, choice.posteriors[choice.pairs] > _SURE]
    return FoundBeads(lattice.spans.take(choice.path), calibrated_scores(choice))


class _BeadModel(NamedTuple):
    """How this translator splits and joins sentences, and keeps their length and form."""

    shapes: Floats
    lengths: LengthModel
    hints: Sequence[Hint]

    @classmethod
    def guessed(cls, texts: Texts, hints: Sequence[Hint]) -> "_BeadModel":
        """From the texts' totals, unless those show that much of one text is missing."""
        sentences = np.array([len(text) + 3 for text in texts], float)
        characters = np.array([text.character_bounds[-1] + 100 for text in texts], float)
        words = characters / [text.language.writing.word_length for text in texts]
        if words.max() > _MOST_EXPANSION * words.min():
            sentences, characters = sentences / words, characters / words
        shapes = initial_shapes(sentences[1] / sentences[0])
        return cls(shapes, LengthModel(float(characters[1] / characters[0])), hints)

    def refitted(self, texts: Texts, choice: Choice) -> "_BeadModel":
        lattice = choice.lattice
        weights, beads = choice.posteriors[lattice.is_pair], lattice.spans.take(choice.pairs)
        return _BeadModel(
            refitted_shapes(lattice.spans, choice.posteriors),
            self.lengths.refitted(*span_lengths(*texts, lattice.pairs), weights),
            [hint.refitted(beads) for hint in self.hints],
        )


def _choose(texts: Texts, lattice: Lattice, meaning: Floats, model: _BeadModel) -> Choice:
    """Weigh every bead, and choose the path with the most beads that are likely to be right."""
    is_pair, pairs, sizes = lattice.is_pair, lattice.pairs, lattice.spans.sizes
    evidence = np.zeros(len(is_pair))
    evidence[is_pair] = meaning + LENGTH_WEIGHT * model.lengths.of_spans(*texts, pairs)
    evidence[is_pair] += sum(hint.of_spans(pairs) for hint in model.hints)
    # Short lines are the ones most often left untranslated: captions, page numbers and the like.
    characters = np.add(*span_lengths(*texts, lattice.spans))
    form = _SKIPPING_BY_LENGTH * np.log((characters + 5) / _USUAL_CHARACTERS)
    form[is_pair] = _JOINING_ON_BOTH_SIDES * (np.minimum(*pairs.sizes) - 1)
    posteriors, gap_posteriors = lattice.posteriors(model.shapes[sizes] + evidence + form)
    path = lattice.best_path(np.where(is_pair, posteriors - _WORTH_PAIRING, 0))
    return Choice(lattice, evidence, posteriors, gap_posteriors, path)

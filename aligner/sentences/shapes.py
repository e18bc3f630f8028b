"""How likely each shape of bead is: so many source sentences facing so many target sentences."""

import numpy as np

from aligner.sentences.arrays import Floats
from aligner.sentences.evidence import Spans

MOST_SENTENCES = 10
"""On either side of a bead."""

# A gap is a passage that one document lacks. It is costly to open, and cheap for each sentence.
GAP_OPENING = 10.0
GAP_EXTENSION = 0.9

_PRIOR_BEADS = 30.0  # How many beads the usual shapes are worth, beside a text's own.
_UNTRANSLATED = 0.01
_FURTHER_SENTENCE = 0.12


def initial_shapes(ratio: float) -> Floats:
    """Log probabilities by shape, if the target has `ratio` sentences for each source sentence."""
    source, target = np.indices((MOST_SENTENCES + 1,) * 2) - 1
    more_source = max(_FURTHER_SENTENCE, 1 - ratio)
    more_target = max(_FURTHER_SENTENCE, 1 - 1 / ratio)
    shapes = more_source**source * more_target**target * (1 - more_source) * (1 - more_target)
    # Any large bead is rare, but it is not as rare as its parts would make it.
    shapes += 0.02 * 0.5 ** (source + target) * 0.5 ** np.minimum(source, target)
    shapes[0] = shapes[:, 0] = _UNTRANSLATED
    return np.log(shapes)


def refitted_shapes(beads: Spans, probabilities: Floats) -> Floats:
    """The shapes' log probabilities, given candidate beads outside gaps and how likely each is."""
    side = MOST_SENTENCES + 1
    source, target = beads.sizes
    counts = np.bincount(source * side + target, probabilities, side * side).reshape(side, side)
    paired = probabilities * (source * target > 0)
    ratio = (np.sum(paired * target) + 3) / (np.sum(paired * source) + 3)
    smoothed = counts + _PRIOR_BEADS * np.exp(initial_shapes(ratio))
    return np.log(smoothed / (probabilities.sum() + _PRIOR_BEADS))

"""The path that is chosen through a lattice, and how likely each of its beads is to be right."""

from dataclasses import dataclass

import numpy as np

from aligner.sentences.arrays import Floats, Ints
from aligner.sentences.lattice import Lattice

# A logistic regression, fitted to development documents. See `calibrated_scores` for its features.
_BIAS, _ODDS, _OWN_EVIDENCE, _NEARBY_EVIDENCE, _SIZE = -3.49, 0.42, 1.11, 4.09, -1.33
_BESIDE_UNPAIRED = -0.88
_SUREST = 0.9999
_NEIGHBOURS = 7  # On each side.


@dataclass(frozen=True)
class Choice:
    """Each bead's evidence, its probability outside a gap and within one, and the chosen beads."""

    lattice: Lattice
    evidence: Floats
    posteriors: Floats
    gap_posteriors: Floats
    path: Ints

    @property
    def pairs(self) -> Ints:
        """The path's beads that have sentences on both sides."""
        return self.path[self.lattice.is_pair[self.path]]

    @property
    def doubt(self) -> float:
        """The share of the beads that may be wrong or missing.

        Where sentences of both sides lie unpaired between two pairs, more may be found.
        """
        is_pair, (source, target) = self.lattice.is_pair[self.path], self.lattice.spans.sizes
        gap = is_pair.cumsum()
        unpaired = [np.bincount(gap, sizes[self.path] * ~is_pair) for sizes in (source, target)]
        missing = np.maximum(np.minimum(*unpaired) - 1, 0).sum()
        wrong = np.sum(1 - self.posteriors[self.pairs])
        return float((wrong + missing) / max(len(self.pairs) + missing, 1))


def calibrated_scores(choice: Choice) -> Floats:
    """The probability that each bead of the path is exactly right.

    A posterior says only that the lattice has nothing better, and is too sure of itself. So it is
    weighed with the bead's size, its evidence, and that of its neighbours, which is weak wherever
    the texts are no translation. An unpaired sentence beside a pair may really belong to it.
    """
    lattice, spans, path = choice.lattice, choice.lattice.spans, choice.path
    # A sentence can be left out at many cuts, which all come to the same.
    sentence = np.where(spans.sizes[0] > 0, 2 * spans.source_start, 2 * spans.target_start + 1)
    left_out = np.bincount(sentence, (choice.posteriors + choice.gap_posteriors) * ~lattice.is_pair)
    is_pair = lattice.is_pair[path]
    posteriors = np.where(is_pair, choice.posteriors[path], left_out[sentence[path]])
    posteriors = posteriors.clip(1 - _SUREST, _SUREST)
    odds = _ODDS * np.log(posteriors / (1 - posteriors))
    if is_pair.any():
        evidence, window = choice.evidence[choice.pairs], 2 * _NEIGHBOURS + 1
        padded = np.pad(evidence.clip(-5, 10), _NEIGHBOURS, "symmetric")
        nearby = np.convolve(padded, np.full(window, 1 / window), "valid")
        is_unpaired = np.pad(~is_pair, 1).astype(int)
        odds[is_pair] += (
            _BIAS
            + _OWN_EVIDENCE * np.tanh(evidence / 4)
            + _NEARBY_EVIDENCE * np.tanh(nearby / 4)
            + _SIZE * np.log(np.add(*spans.sizes)[choice.pairs] - 1)
            + _BESIDE_UNPAIRED * (is_unpaired[:-2] + is_unpaired[2:])[is_pair]
        )
    return 1 / (1 + np.exp(-odds))

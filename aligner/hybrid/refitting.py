"""Fitting the scorer's networks to a user's labelled sentences, where that can be shown to gain."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.shards import Corpus, Shard
from aligner.hybrid.candidates import Candidates
from aligner.hybrid.descent import LabelledLinks, Schedule, descend, fit_network
from aligner.hybrid.features import Layout, describe
from aligner.hybrid.network import Floats, ScorerNetwork
from aligner.hybrid.scorer import THRESHOLD, Scorer, calibrated, layout_of
from aligner.hybrid.traits import CATEGORIES
from bitext.errors import UserError
from bitext.kernels.grouping import is_among
from bitext.links import LinkFile

POSSIBLE_WEIGHT = 0.35
"""Missing a link that is only possible costs less than missing a sure one."""


class Labelled(NamedTuple):
    """A shard's candidates, each with a label and a weight, which is zero if it has no label."""

    candidates: Candidates
    labels: Floats
    weights: Floats

    @classmethod
    def by_gold(
        cls, corpus: Corpus, shard: Shard, candidates: Candidates, gold: LinkFile
    ) -> "Labelled":
        keys, cell = corpus.token_links(shard, candidates.segments)
        lines = shard.lines[candidates.segments.sentence]
        usable, sure, possible = np.zeros((3, len(lines)), bool)
        usable[cell] = True
        sure[cell[is_among(keys, gold.sure.keys())]] = True
        possible[cell[is_among(keys, gold.possible.keys())]] = True
        labelled = np.isin(lines, np.flatnonzero(gold.labelled)) & usable
        weights = np.where(possible & ~sure, POSSIBLE_WEIGHT, 1) * labelled
        return cls(candidates, possible.astype(np.float32), weights.astype(np.float32))


def examples_after(before: Scorer, layout: Layout, shards: Sequence[Labelled]) -> LabelledLinks:
    """What a network that follows the scorer `before` learns from."""
    parts = []
    for candidates, labels, weights in shards:
        probability = before.score(candidates)
        wanted = before.undecided(len(before.networks), layout, probability) & (weights > 0)
        inputs = describe(candidates, probability, wanted, layout)
        parts.append(LabelledLinks(inputs, labels[wanted], weights[wanted]))
    return LabelledLinks.joined(parts)


def refit(): ...

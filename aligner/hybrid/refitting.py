"""Fitting the scorer's networks to a user's labelled sentences, where that can be shown to gain."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.shards import Corpus, Shard
from aligner.hybrid.candidates import Candidates
from aligner.hybrid.descent import LabelledLinks, Schedule, descend
from aligner.hybrid.features import Layout, describe
from aligner.hybrid.network import Floats
from aligner.hybrid.scorer import Scorer, calibrated, layout_of
from bitext.errors import UserError
from bitext.kernels.grouping import is_among
from bitext.links import LinkFile

POSSIBLE_WEIGHT = 0.35
"""Missing a link that is only possible costs less than missing a sure one."""

# The penalty on leaving the pretrained weights is divided by the number of examples.
_FINE_TUNINGS = (
    Schedule(steps=80, rate=2e-3, l2_penalty=900.0),
    Schedule(steps=120, rate=2e-3, l2_penalty=15.0),  # This one can overturn a convention.
)
_FOLDS = 4
_FEWEST_PAIRS = 20  # On dev data, a refit to ten pairs harms as often as it gains.
_WARINESS = 10  # A gain must exceed its standard error, by a share of this over the pairs.
_SLACK = 0.03  # The errors for each pair that a refit may add between words that the gold links.
_DOUBT = 0.3

_log = logging.getLogger(__name__)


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


def refit(
    scorer: Scorer,
    corpus: Corpus,
    candidates_of: Callable[[int, Shard], Candidates],
    gold: LinkFile,
) -> Scorer:
    """`gold` covers the corpus's first lines. Its empty lines are not labelled."""
    covered = [n for n, lines in enumerate(corpus.shard_lines) if lines[0] < len(gold.possible)]
    shards = [
        Labelled.by_gold(corpus, shard := corpus.shard(n), candidates_of(n, shard), gold)
        for n in covered
    ]
    if not any(shard.weights.any() for shard in shards):
        raise UserError("--gold has no links for any pair that can be aligned")
    schedule = choose_schedule(scorer, shards)
    if schedule is None:
        _log.info(
            f"--gold changes nothing: a refit needs {_FEWEST_PAIRS} labelled pairs or more, "
            "and must do better on those that are held out of it"
        )
        return scorer
    return fine_tuned(scorer, shards, schedule)


def fine_tuned(scorer: Scorer, shards: Sequence[Labelled], schedule: Schedule) -> Scorer:
    """Move each network towards the labels. Few labels move it only a little."""
    tuned = replace(scorer, networks=[])
    for network in scorer.networks:
        examples = examples_after(tuned, layout_of(network), shards)
        if size := len(examples.labels):
            scaled = replace(schedule, l2_penalty=schedule.l2_penalty / size)
            network = descend(network, examples, scaled).rounded()
        tuned = tuned.then(Scorer([network]))
    return tuned


def choose_schedule(scorer: Scorer, shards: Sequence[Labelled]) -> Schedule | None:
    """By cross-validation. Each must clearly beat the milder ones, and not refitting at all."""
    sizes = [len(shard.candidates.cells.bounds) - 1 for shard in shards]
    firsts = accumulate(sizes[:-1], initial=0)
    pairs = [n + s.candidates.segments.sentence for n, s in zip(firsts, shards, strict=True)]
    pair, weights = np.concatenate(pairs), np.concatenate([shard.weights for shard in shards])
    labelled = np.unique(pair[weights > 0])
    if len(labelled) < _FEWEST_PAIRS:
        return None
    # Neighbouring pairs are alike, so each fold is a run of them.
    folds = [labelled.searchsorted(numbers) * _FOLDS // len(labelled) for numbers in pairs]
    linked = np.concatenate(list(map(_between_linked_words, shards)))
    chosen, least = None, (unchanged := _errors(scorer, shards))
    for schedule in _FINE_TUNINGS:
        errors = _held_out_errors(scorer, shards, folds, schedule)
        # Gold that leaves words out would teach a refit to drop links, right ones among them.
        if errors[linked].sum() > unchanged[linked].sum() + _SLACK * len(labelled):
            continue
        gains = np.bincount(pair, least - errors)[labelled]
        standard_error = gains.std(ddof=1) / np.sqrt(len(gains))
        if gains.mean() > standard_error * (1 + _WARINESS / len(gains)):
            chosen, least = schedule, errors
    return chosen


def _between_linked_words(shard: Labelled) -> NDArray[np.bool_]:
    """The candidates whose two words both have some link in the gold."""
    cells = shard.candidates.cells
    left, right = (
        np.bincount(words, shard.labels)[words] for words in (cells.source, cells.target)
    )
    return (left > 0) & (right > 0)


def _held_out_errors(
    scorer: Scorer,
    shards: Sequence[Labelled],
    folds: Sequence[NDArray[np.intp]],
    schedule: Schedule,
) -> Floats:
    """Each candidate's error under a refit that did not see its fold."""
    fold_of = np.concatenate(folds)
    errors = np.zeros(len(fold_of), np.float32)
    for fold in range(_FOLDS):
        seen = [
            shard._replace(weights=shard.weights * (own != fold))
            for shard, own in zip(shards, folds, strict=True)
        ]
        errors += _errors(fine_tuned(scorer, seen, schedule), shards) * (fold_of == fold)
    return errors


def _errors(scorer: Scorer, shards: Sequence[Labelled]) -> Floats:
    """How far each candidate is a wrong link, or a sure link that is missed.

    A candidate near the threshold counts as partly linked, which steadies the sum of a few pairs.
    """
    errors = []
    for candidates, labels, weights in shards:
        margin = calibrated(scorer.score(candidates)) - scorer.threshold
        linked = np.clip(margin / _DOUBT + 0.5, 0, 1)
        errors.append(abs(linked - labels) * (weights == 1))
    return np.concatenate(errors)

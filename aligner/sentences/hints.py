"""Hints from the form of two documents: paragraphs, punctuation, numbering and subtitles' times.

Like all evidence, a hint is a log likelihood ratio. How far each is trusted is learned from the
documents, so a hint that they do not bear out fades.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from aligner.sentences.arrays import Floats
from aligner.sentences.evidence import Spans
from bitext.documents.parts import Sentence
from bitext.documents.punctuation import (
    COLONS,
    EXCLAMATION_MARKS,
    FULL_STOPS,
    PAUSES,
    QUESTION_MARKS,
    last_mark,
)
from bitext.languages.language import read_rules
from bitext.text.vocabulary import expand_ranges

Ints = NDArray[np.integer]

_ENDINGS = FULL_STOPS, QUESTION_MARKS, EXCLAMATION_MARKS, COLONS, PAUSES
_PRIOR_BREAKS = 5.0  # How many breaks of each kind the rules are worth, beside a text's own.
_SAME_NUMBER_BY_CHANCE = 0.15
_NEIGHBOURS_FOR_DELAY = 15
_SECONDS_BY_CHANCE = 8.0  # How far apart the times of wrongly paired neighbours are, at most.


class Hint(Protocol):
    def of_spans(self, spans: Spans) -> Floats:
        """The evidence for each of these beads, which have sentences on both sides."""

    def refitted(self, beads: Spans) -> "Hint":
        """The hint as this alignment bears it out."""


def hints_of(source: Sequence[Sentence], target: Sequence[Sentence]) -> list[Hint]:
    """The hints that these documents give."""
    kinds = _kinds_of_breaks(source), _kinds_of_breaks(target)
    hints: list[Hint] = [
        _Breaks.of(kinds[0][name], kinds[1][name], rules) for name, rules in _rules().items()
    ]
    numbers = [
        np.array([-1 if sentence.number is None else sentence.number for sentence in side])
        for side in (source, target)
    ]
    hints.append(_Numbers(numbers[0], numbers[1]))
    if any(s.seconds for s in source) and any(s.seconds for s in target):
        left, right = (
            np.array([sentence.seconds or (np.nan, np.nan) for sentence in side]).T
            for side in (source, target)
        )
        hints.append(_Times(left, right, np.zeros(len(source))))
    return hints


@cache
def _rules() -> dict[str, Any]:
    return read_rules(Path(__file__).with_name("hints.toml"))


@lru_cache(4_096)
def _kind_of_ending(mark: str) -> int:
    return next((n for n, marks in enumerate(_ENDINGS, 1) if mark in marks), 0)


def _kinds_of_breaks(sentences: Sequence[Sentence]) -> dict[str, Ints]:
    """For each table of the rules, the kind of break after each sentence."""
    following = [*sentences[1:], sentences[0]]
    return {
        "paragraph": np.array([sentence.starts_paragraph for sentence in following], int),
        "ending": np.array([_kind_of_ending(last_mark(s.text[-4:])) for s in sentences]),
        "opening": np.array(
            [s.text[:1].islower() if s.number is None else 2 for s in following], int
        ),
    }


@dataclass(frozen=True)
class _Breaks:
    """Which kinds of break lie inside beads, and which pairs of kinds end them."""

    kinds: tuple[Ints, Ints]
    shares: Floats  # (2, kinds): of all breaks on each side.
    inside: Floats  # (2, kinds): counts of the breaks inside beads.
    ends: Floats  # (source kinds, target kinds): counts of the breaks that end beads.
    rules: dict[str, Any]

    @classmethod
    def of(cls, source: Ints, target: Ints, rules: dict[str, Any]) -> "_Breaks":
        size = len(rules["inside"])
        shares = _normalised(
            np.array([np.bincount(k, minlength=size) for k in (source, target)]) + 1e-3
        )
        return cls((source, target), shares, np.zeros((2, size)), np.zeros((size, size)), rules)

    def of_spans(self, spans: Spans) -> Floats:
        chance = np.outer(*self.shares)
        agreeing = chance * (1 + (self.rules["agreement"] - 1) * np.eye(len(chance)))
        for _ in range(5):  # Agreement must not make any kind likelier in itself.
            agreeing *= (self.shares[0] / agreeing.sum(axis=1))[:, None]
            agreeing *= self.shares[1] / agreeing.sum(axis=0)
        # A pair of rare kinds needs as much proof as a pair of common ones.
        ends = self.ends + _PRIOR_BREAKS * agreeing / chance
        ends /= self.ends.sum() * chance + _PRIOR_BREAKS
        evidence = np.log(ends)[self._kinds_at_ends(spans)]
        inside = (
            self.inside
            + _PRIOR_BREAKS * _normalised(self.shares * self.rules["inside"]) / self.shares
        )
        inside /= self.inside.sum(axis=1, keepdims=True) * self.shares + _PRIOR_BREAKS
        for kinds, ratios, side in zip(self.kinds, inside, (spans, spans.flipped()), strict=True):
            running = np.append(0, np.log(ratios)[kinds].cumsum())
            evidence += running[side.source_end - 1] - running[side.source_start]
        return self.rules["weight"] * evidence

    def refitted(self, beads: Spans) -> "_Breaks":
        ends, inside = np.zeros_like(self.ends), np.zeros_like(self.inside)
        np.add.at(ends, self._kinds_at_ends(beads), 1)
        for counts, kinds, side in zip(inside, self.kinds, (beads, beads.flipped()), strict=True):
            np.add.at(counts, kinds[expand_ranges(side.source_start, side.sizes[0] - 1)], 1)
        return replace(self, inside=inside, ends=ends)

    def _kinds_at_ends(self, spans: Spans) -> tuple[Ints, Ints]:
        return self.kinds[0][spans.source_end - 1], self.kinds[1][spans.target_end - 1]


@dataclass(frozen=True)
class _Numbers:
    """Whether both sides of a bead start with labels of the same value. No label is -1."""

    source: Ints
    target: Ints
    agreement: float = 0.8

    def of_spans(self, spans: Spans) -> Floats:
        labelled, same = self._compare(spans)
        if_same = self.agreement / _SAME_NUMBER_BY_CHANCE
        if_not = (1 - self.agreement) / (1 - _SAME_NUMBER_BY_CHANCE)
        return np.where(labelled, np.log(np.where(same, if_same, if_not)), 0.0)

    def refitted(self, beads: Spans) -> "_Numbers":
        labelled, same = self._compare(beads)
        agreement = (same[labelled].sum() + 4) / (labelled.sum() + 5)
        return replace(self, agreement=float(np.clip(agreement, _SAME_NUMBER_BY_CHANCE, 0.95)))

    def _compare(self, spans: Spans) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        source, target = self.source[spans.source_start], self.target[spans.target_start]
        return np.minimum(source, target) >= 0, source == target


@dataclass(frozen=True)
class _Times:
    """Whether both sides of a bead appear and disappear together.

    Subtitles are often made for another cut or frame rate of the film, so the target's delay is
    measured all along, and the times count only once it has been.
    """

    source: Floats  # (2, sentences): the start and the end, in seconds.
    target: Floats
    delay: Floats  # At each source sentence.
    spread: float | None = None

    def of_spans(self, spans: Spans) -> Floats:
        if self.spread is None:
            return np.zeros(len(spans.source_start))
        errors = self._differences(spans) - self.delay[spans.source_start]
        cauchy = 1 / (np.pi * self.spread * (1 + (errors / self.spread) ** 2))
        # Neighbouring beads share a boundary, so each end counts a half.
        return np.nan_to_num(np.log(0.02 + 2 * _SECONDS_BY_CHANCE * cauchy)).mean(axis=0)

    def refitted(self, beads: Spans) -> "_Times":
        differences = self._differences(beads)
        timed = ~np.isnan(differences[0])
        if not timed.any():
            return self
        differences = differences[:, timed]
        padded = np.pad(differences[0], _NEIGHBOURS_FOR_DELAY // 2, "symmetric")
        windows = np.lib.stride_tricks.sliding_window_view(padded, _NEIGHBOURS_FOR_DELAY)
        medians = np.median(windows, axis=1)
        delay = np.interp(np.arange(len(self.delay)), beads.source_start[timed], medians)
        return replace(
            self, delay=delay, spread=0.15 + float(np.median(abs(differences - medians)))
        )

    def _differences(self, spans: Spans) -> Floats:
        starts = self.target[0, spans.target_start] - self.source[0, spans.source_start]
        ends = self.target[1, spans.target_end - 1] - self.source[1, spans.source_end - 1]
        return np.array([starts, ends])


def _normalised(counts: Floats) -> Floats:
    return counts / counts.sum(axis=-1, keepdims=True)

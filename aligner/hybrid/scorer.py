"""A chain of networks. Each sees the probabilities that the one before it gave to all links."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import UPOS, NameClass
from aligner.corpus.reasons import Reason
from aligner.hybrid.candidates import SIMILARITIES, Candidates
from aligner.hybrid.collecting import BASIC_FACTS
from aligner.hybrid.context import CONTEXT_COLUMNS
from aligner.hybrid.features import LAYOUTS, Layout, ScoringBuffers, rescore
from aligner.hybrid.network import NARROW, WIDTH, Floats, ScorerNetwork
from aligner.hybrid.traits import BASIC_CATEGORIES, CATEGORIES, OWN_WORDS, looks_in_use
from bitext.languages import Language
from bitext.segmenter import Kind
from bitext.storage.model_checks import (
    Arrays,
    check_indices,
    check_shapes,
    feature_signature,
    require,
)
from bitext.storage.model_folders import pack_strings, unpack_strings

FEATURE_SIGNATURE = feature_signature(
    [list(labels.__members__) for labels in (Reason, NameClass, Kind)],
    UPOS,
    [CONTEXT_COLUMNS, BASIC_FACTS, SIMILARITIES, BASIC_CATEGORIES],
)
"""This names the basic features. A network's number of inputs tells which others it reads."""

CAUTION = 1.65
"""The networks' odds are lower than the true ones by this factor.

Fitting to gold weighs possible links less than sure ones, which has that effect on dev data.
"""

_HOPELESS, _SETTLED = 0.01, 0.99
_SHAPES: dict[str, tuple[int | str, ...]] = {
    "table": ("rows", WIDTH),
    "first": ("inputs", WIDTH),
    "second": (WIDTH + 1, NARROW),
    "last": (NARROW + 1,),
}


def layout_of(network: ScorerNetwork) -> Layout:
    return LAYOUTS[len(network.first)]


def calibrated(probability: Floats) -> Floats:
    """From a scorer's output to the probability that a link is right, be it sure or possible."""
    raised = probability * np.float32(CAUTION)
    return raised / (raised + (1 - probability))


@dataclass(frozen=True)
class Scorer:
    networks: Sequence[ScorerNetwork] = ()
    words: Sequence[Sequence[str]] = ((), ())
    """For each of the corpus's sides, the common words that the networks know by name.

    If only one side has any, the networks take that side as their source.
    """

    @classmethod
    def untrained(cls, words: Sequence[Sequence[str]]) -> "Scorer":
        """A scorer that keeps the posteriors as they are, but is offered all the features."""
        return cls([ScorerNetwork.untrained(Layout(embeddings=False).columns, CATEGORIES)], words)

    @property
    def reads_embeddings(self) -> bool:
        return any(layout_of(network).embeddings for network in self.networks)

    @property
    def extended(self) -> bool:
        """Whether it reads the further features, among them the meanings of words."""
        return any(layout_of(network).extended for network in self.networks)

    @property
    def threshold(self) -> float:
        """The default. It is above even, since a link that is merely possible is hardly missed."""
        return 0.55 if self.extended and not self.reads_embeddings else 0.6

    @property
    def sides(self) -> tuple[int, int]:
        """The corpus's sides, in the order in which the networks take them."""
        return (1, 0) if self.words[1] and not self.words[0] else (0, 1)

    def for_languages(self, languages: Sequence[Language]) -> "Scorer":
        """The general scorer, with its English words on the side that is in English, if any is."""
        codes = [language.code for language in languages]
        english = codes.index("en") if "en" in codes else None
        return replace(self, words=[self.words[0] if side == english else () for side in range(2)])

    def then(self, following: "Scorer") -> "Scorer":
        return Scorer([*self.networks, *following.networks], self.words)

    def undecided(self, number: int, layout: Layout, probability: Floats) -> NDArray[np.bool_]:
        """The candidates that a network looks at, if it is the chain's `number`, from 0."""
        if not number or layout.embeddings:  # An encoder may overturn anything.
            return np.ones(len(probability), bool)
        return (probability > 0) & (probability < (_SETTLED if layout.extended else np.inf))

    def score(self, candidates: Candidates) -> Floats:
        """Each candidate's probability. That of a hopeless one is zero."""
        probability, buffers = candidates.posterior.copy(), ScoringBuffers.of(candidates)
        for number, (network, looks) in enumerate(zip(self.networks, self._looks, strict=True)):
            layout = layout_of(network)
            wanted = self.undecided(number, layout, probability)
            rescore(candidates, probability, wanted, layout, network.weights, looks, buffers)
            if layout.extended or not len(candidates.attention):
                probability *= probability >= _HOPELESS
        return probability

    @cached_property
    def _looks(self) -> list[tuple[NDArray[np.intp], ...]]:
        return [looks_in_use(network.table) for network in self.networks]

    def to_arrays(self, name: str) -> Arrays:
        """An extended network's table is saved without its rows of zeros."""
        arrays = {f"{name}_words{side}": pack_strings(w) for side, w in enumerate(self.words)}
        for number, network in enumerate(self.networks):
            rows = np.arange(BASIC_CATEGORIES)
            if layout_of(network).extended:
                rows = np.flatnonzero(network.table.any(axis=1))
                arrays[f"{name}_rows{number}"] = rows.astype(np.uint16)
            for part, array in zip(_SHAPES, (network.table[rows], *network.parts[1:]), strict=True):
                arrays[f"{name}_{part}{number}"] = array.astype(np.float16)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str) -> "Scorer":
        networks: list[ScorerNetwork] = []
        while f"{name}_last{len(networks)}" in arrays:
            networks.append(_network_from(arrays, name, len(networks)))
        words = [unpack_strings(arrays[f"{name}_words{side}"]) for side in range(2)]
        require(max(map(len, words)) <= OWN_WORDS, f"{name} knows too many words by name")
        return cls(networks, words)


def _network_from(arrays: Arrays, name: str, number: int) -> ScorerNetwork:
    shapes = {f"{name}_{part}{number}": ("float16", *shape) for part, shape in _SHAPES.items()}
    rows, listed = np.arange(BASIC_CATEGORIES), f"{name}_rows{number}"
    if listed in arrays:
        check_shapes(arrays, {listed: ("uint16", "rows")})
        check_indices(listed, rows := arrays[listed], CATEGORIES)
    inputs = check_shapes(arrays, shapes, rows=len(rows))["inputs"]
    require(inputs in LAYOUTS, f"{name} reads {inputs} inputs")
    saved, *others = (arrays[part].astype(np.float32) for part in shapes)
    table = np.zeros((CATEGORIES, WIDTH), np.float32)
    table[rows] = saved
    return ScorerNetwork(table, *others)

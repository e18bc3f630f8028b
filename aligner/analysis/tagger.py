"""A linear-chain tagger, which serves for both parts of speech and name classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import tagger_kernels as kernels
from aligner.analysis.facts import FACTS
from aligner.analysis.shared_rules import model_for, read_data
from bitext.kernels.simd import LANES
from bitext.languages import Language
from bitext.runtime.workers import for_each
from bitext.segmenter.features import Keys, KeyTable, compile_templates, hash_features
from bitext.text.vocabulary import runs_of_lines

_BATCH = 16_384
Table = NDArray[np.int32]


class Templates:
    """A list of `data/features.toml`, parted by how often its features must be worked out.

    A feature that looks at one word only is worked out once for each vocabulary entry.
    """

    def __init__(self, lines: Sequence[str]) -> None:
        templates = [[_parse(part) for part in line.split()] for line in lines]
        single = [parts for parts in templates if len({place for place, _ in parts}) == 1]
        joint = [parts for parts in templates if parts not in single]
        self.places = np.array([parts[0][0] for parts in single], np.int64)
        self._single = compile_templates([[fact for _, fact in parts] for parts in single], FACTS)
        slots = sorted({part for parts in joint for part in parts})
        self._joint = compile_templates(joint, slots)
        self._columns = sorted({FACTS.index(fact) for _, fact in slots})
        self._wanted = np.array(
            [(place, self._columns.index(FACTS.index(fact))) for place, fact in slots], np.int64
        )

    def entry_features(self, facts: Table) -> Keys:
        return hash_features(facts, self._single)

    def joint_facts(self, facts: Table) -> Table:
        """The few columns that `joint_features` needs, which fit in the processor's cache."""
        return facts.take(self._columns, axis=1)

    def joint_features(self, joint_facts: Table, window: Table) -> Keys:
        gathered = np.empty((len(window), len(self._wanted)), np.int32)
        kernels.gather_facts(window, joint_facts, self._wanted, gathered)
        return ~hash_features(gathered, self._joint)  # Apart from the other templates' keys.


def _parse(part: str) -> tuple[int, str]:
    fact, _, offset = part.partition("@")
    if abs(int(offset or 0)) > kernels.REACH:
        raise ValueError(f"the feature {part} looks too far")
    return kernels.REACH + int(offset or 0), fact


@cache
def templates_of(language: Language, task: str) -> Templates:
    data = read_data("features")[task]
    return Templates(data["both"] + data[model_for(language)])


def neighbours(entry: Table, bounds: NDArray[np.int64], beyond: int) -> Table:
    """For each word of these lines, the entries around it."""
    window = np.empty((bounds[-1] - bounds[0], kernels.PLACES), np.int32)
    kernels.find_neighbours(entry, bounds, beyond, window)
    return window


@dataclass(frozen=True)
class Tagger:
    """`weights[features.look_up(key), label]` is what a feature says of a label."""

    templates: Templates
    features: KeyTable
    weights: NDArray[np.int8]
    transitions: NDArray[np.int32]

    @cached_property
    def _padded(self) -> kernels.Weights:
        return kernels.Weights.of(self.weights, self.transitions)

    def tag(
        self, facts: Table, entry: Table, bounds: NDArray[np.int64], threads: int | None = 1
    ) -> NDArray[np.uint8]:
        """Label each word w from `facts[entry[w]]`. The last facts stand for beyond a line."""
        scores = np.zeros((len(facts) + LANES, kernels.PLACES, len(self.transitions)), np.int16)
        labels, weights = np.empty(len(entry), np.uint8), self._padded
        joint_facts = self.templates.joint_facts(facts)

        def score_entries(first: int) -> None:
            batch = slice(first, first + _BATCH)
            rows = self.features.look_up(self.templates.entry_features(facts[batch]))
            kernels.score_entries(rows, self.templates.places, self.weights, scores[batch])

        def label(lines: NDArray[np.int64]) -> None:
            window = neighbours(entry, lines, len(facts) - 1)
            features = self.features.look_up(self.templates.joint_features(joint_facts, window))
            lattice = np.empty((len(window), len(weights.start)), np.float32)
            own = labels[lines[0] : lines[-1]]
            kernels.best_labels(window, lines, scores, features, weights, lattice, own)

        for_each(score_entries, range(0, len(facts), _BATCH), threads)
        for_each(label, runs_of_lines(bounds, _BATCH), threads)
        return labels

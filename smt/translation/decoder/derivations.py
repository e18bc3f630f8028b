"""Finished translations with their feature values."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.text.vocabulary import bounds_of, expand_ranges
from smt.lm.trie import END, START
from smt.translation.decoder.constraints import Guess
from smt.translation.decoder.context import Context, path_features
from smt.translation.decoder.job import Job
from smt.translation.decoder.model import Model
from smt.translation.decoder.options import TranslationOptions
from smt.translation.decoder.records import HYPOTHESIS, Records
from smt.translation.moses_ini import FeatureKind
from smt.translation.phrases import PhraseTable

STEP = np.dtype(
    [(name, np.int32) for name in ("pair", "source_start", "source_end", "target_length")]
)


class Step(NamedTuple):
    """One phrase of a translation. Positions count from the start of each sentence."""

    source: range
    target: range
    guess: Guess | None
    """None if the phrase table gave it."""


@dataclass(frozen=True)
class Derivations:
    """The line `lines[n]` has the derivations `bounds[n]:bounds[n + 1]`, best first."""

    lines: range
    bounds: NDArray[np.int64]
    features: NDArray[np.float64]
    word_bounds: NDArray[np.int64]
    words: NDArray[np.int32]
    """Numbers into `Job.target_words`."""
    step_bounds: NDArray[np.int64]
    steps: Records

    @classmethod
    def of_paths(
        cls,
        model: Model,
        job: Job,
        options: TranslationOptions,
        context: Context,
        lines: range,
        paths: list[tuple[Records, NDArray[np.int32]]],
    ) -> "Derivations":
        """`paths` has, for each line, the hypotheses along its paths and their lengths."""
        # Given the dtype, NumPy does not compare those of all the parts, field by field.
        hypotheses = np.concatenate([path for path, _ in paths], dtype=HYPOTHESIS, casting="no")
        lengths = np.concatenate([lengths for _, lengths in paths])
        chosen, step_bounds = hypotheses["option"], bounds_of(lengths)
        steps = np.empty(len(chosen), STEP)
        steps["pair"], steps["source_start"] = options.pairs[chosen], hypotheses["start"]
        steps["source_end"] = hypotheses["end"]
        steps["target_length"] = options.records["length"][chosen]
        first_words = options.records["first_word"][chosen]
        words = options.words[expand_ranges(first_words, steps["target_length"])]
        word_bounds = bounds_of(steps["target_length"])[step_bounds]

        features = _phrase_features(model, options, hypotheses, lengths)
        ended = np.insert(job.lm_words[:, words], word_bounds[1:], END, axis=1)
        ended_bounds = word_bounds + np.arange(len(word_bounds))
        columns = model.config.columns(FeatureKind.LANGUAGE_MODEL)
        features[:, columns] = model.lm_features(ended, ended_bounds, START)
        bounds = bounds_of(np.array([len(lengths) for _, lengths in paths]))
        firsts = (job.bounds[lines] - job.bounds[lines.start]).repeat(np.diff(bounds))
        path_features(model, context, options.records, hypotheses, lengths, firsts, features)
        return cls(lines, bounds, features, word_bounds, words, step_bounds, steps)

    def words_of(self, derivation: int, job: Job) -> list[str]:
        return job.spell(
            self.words[self.word_bounds[derivation] : self.word_bounds[derivation + 1]]
        )

    def steps_of(self, derivation: int, job: Job) -> list[Step]:
        """The phrases in the order of the translation."""
        steps, position = [], 0
        for pair, start, end, length in self._steps(derivation).tolist():
            guess = job.guesses.rows[-1 - pair] if pair < 0 else None
            steps.append(Step(range(start, end), range(position, position + length), guess))
            position += length
        return steps

    def links_of(self, derivation: int, table: PhraseTable) -> list[tuple[int, int]]:
        """(source position, target position) pairs, phrase by phrase as Moses lists them."""
        steps = self._steps(derivation)
        bounds, sources, targets = table.text.links(table.pairs[steps["pair"].clip(0)])
        links, position = [], 0
        for step, (pair, start, end, length) in enumerate(steps.tolist()):
            own = slice(bounds[step], bounds[step + 1])
            inside = sorted(zip(sources[own].tolist(), targets[own].tolist(), strict=True))
            if pair < 0:
                inside = list(product(range(end - start), range(length)))
            links += [(start + source, position + target) for source, target in inside]
            position += length
        return links

    def _steps(self, derivation: int) -> Records:
        return self.steps[self.step_bounds[derivation] : self.step_bounds[derivation + 1]]


def _phrase_features(
    model: Model, options: TranslationOptions, hypotheses: Records, lengths: NDArray[np.int32]
) -> NDArray[np.float64]:
    """The feature values that need neither a language model nor a network."""
    paths = np.arange(len(lengths)).repeat(lengths)
    chosen, orientations = hypotheses["option"], hypotheses["orientation"]
    features, columns = np.zeros((len(lengths), options.features.shape[1])), model.config.columns
    for column in range(columns(FeatureKind.WORDS).start, features.shape[1]):
        features[:, column] = np.bincount(paths, options.features[chosen, column], len(lengths))
    follows = hypotheses["previous"] != 0
    jumps = np.abs(hypotheses["start"] - np.roll(hypotheses["end"], 1) * follows)
    features[:, columns(FeatureKind.DISTORTION)] = -np.bincount(paths, jumps, len(lengths))[:, None]
    if model.config.of_kind(FeatureKind.REORDERING):
        backward = options.reordering[chosen, orientations]
        forward = options.reordering[np.roll(chosen, 1), 3 + orientations] * follows
        cells = 6 * paths + orientations
        totals = np.bincount(
            np.append(cells, cells + 3), np.append(backward, forward), 6 * len(lengths)
        )
        features[:, columns(FeatureKind.REORDERING)] = totals.reshape(-1, 6)
    return features

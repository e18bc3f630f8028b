"""A learned model of words as a `Transliterator`: what the neural and psmt backends share."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.runtime.workers import Progress, no_progress
from bitext.storage.model_checks import Arrays, check_shapes, require
from bitext.storage.model_folders import ModelFolder, pack_strings, unpack_strings
from bitext.text.vocabulary import in_blocks
from fsa_translit.automaton.alphabet import Ints
from fsa_translit.automaton.model import AutomatonModel
from fsa_translit.automaton.rules import OTHER_SCRIPT, Rules, Script
from fsa_translit.automaton.training import train
from fsa_translit.automaton.weighted import COST_PER_NAT
from fsa_translit.names.files import NamePair, Names
from fsa_translit.names.ranking import MAX_TOP, POOL
from fsa_translit.names.rescoring import (
    FEATURES,
    LEVELS,
    CandidateSpellings,
    Floats,
    Rescorer,
    fit_weights,
)
from fsa_translit.names.speller import NameSpeller
from fsa_translit.names.statistics import NameStatistics
from fsa_translit.names.training_data import TrainingData
from fsa_translit.names.writing import RuleWriting, WordCounts, Writing
from fsa_translit.protocol import Ranked, Spelling, WordModel
from fsa_translit.transliterator import FsaTransliterator

DEFAULT_BEAM = 5
_FITTING_BEAM, _MOST_FITTED = 12, 3000
_CANDIDATES_AT_A_TIME = 100_000
_FEWEST_FITTED_AS_NATIVE = 100
_AFTER_HYPHEN = re.compile("-(.)")

RescoringWeights = Mapping[str, Mapping[Script, Mapping[str, float]]]
"""For each level of rescoring, from the lowest, and each direction, the features' weights."""


@dataclass(frozen=True)
class Support:
    """All that is saved beside a word model."""

    statistics: NameStatistics
    variant_costs: Ints
    automaton: AutomatonModel | None
    weights: RescoringWeights
    inputs: dict[str, str]
    native_weights: RescoringWeights = field(default_factory=dict)
    """The weights for native words. It is empty unless the model can be told that a word is one."""

    @property
    def writing(self) -> Writing:
        return self.statistics.writing

    @property
    def directions(self) -> list[Script]:
        return list(self.weights["none"])

    @classmethod
    def of(cls, training_data: TrainingData, automaton: AutomatonModel | None) -> "Support":
        """Gather what the training names say. The result has no weights yet."""
        statistics = NameStatistics.of(
            training_data.writing,
            training_data.words,
            training_data.stems,
            training_data.frequencies,
        )
        return cls(statistics, training_data.variant_costs, automaton, {}, training_data.digests)

    @classmethod
    def fit(
        cls,
        model: WordModel,
        training_data: TrainingData,
        dev: WordCounts,
        rescore: str,
        progress: Progress = no_progress,
        native_model: WordModel | None = None,
    ) -> "Support":
        """Train all that the levels up to `rescore` need, and weigh it as `weighed` does."""
        writing, automaton = training_data.writing, None
        if rescore == "joined" and isinstance(writing, RuleWriting):
            automaton = train(
                training_data.pairs, training_data.frequencies, writing.rules, progress
            )
        elif rescore == "joined":
            rescore = "own"
        progress("weighing the models", 0, 1)
        return cls.of(training_data, automaton).weighed(model, dev, rescore, native_model)

    def weighed(
        self, model: WordModel, dev: WordCounts, rescore: str, native_model: WordModel | None
    ) -> "Support":
        """Fit the weights of the levels up to `rescore`.

        Args:
            model: The word model. It must not have been trained on `dev`.
            dev: The pairs of words to fit on.
            rescore: The highest level.
            native_model: The same model when it is told that words are native, if it can be told.
        """
        automaton = FsaTransliterator(self.automaton) if self.automaton else None
        native = {pair for pair in dev if native_model and has_native_letter(pair[0], self.writing)}
        if min(len(native), len(dev) - len(native)) < _FEWEST_FITTED_AS_NATIVE:
            native = set()
        rescorer = Rescorer(model, self.statistics, automaton)
        weights = _fitted(rescorer, dev.keys() - native, rescore)
        if not (native_model and native):
            return replace(self, weights=weights, native_weights=weights if native_model else {})
        # A native word reaches the model without its particle.
        stems = self.writing.word_pairs(NamePair(latin, arabic) for arabic, latin in native)[1]
        native_weights = _fitted(replace(rescorer, model=native_model), stems, rescore)
        return replace(self, weights=weights, native_weights=native_weights)

    def to_folder(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Settings and arrays. An automaton of the shipped one's data is not stored twice."""
        writing = self.writing
        settings: dict[str, Any] = {"letters": writing.letters, "rescoring": self.weights}
        if self.native_weights:
            settings["native_rescoring"] = self.native_weights
        arrays = {"variant_costs": self.variant_costs, **self.statistics.to_arrays()}
        if isinstance(writing, RuleWriting):
            arrays["rules"] = pack_strings([writing.rules.text])
        if self.automaton is not None:
            own, shipped = self.automaton, AutomatonModel.load()
            is_shipped = (own.inputs, own.rules.text) == (shipped.inputs, shipped.rules.text)
            settings["automaton"] = "shipped" if is_shipped else own.settings
            if not is_shipped:
                arrays |= prefixed("automaton", own.to_arrays())
        return settings, arrays

    @classmethod
    def from_folder(cls, saved: ModelFolder) -> "Support":
        settings, arrays, automaton = saved.settings, saved.arrays, None
        writing = Writing(settings["letters"])
        if "rules" in arrays:
            writing = RuleWriting(Rules(unpack_strings(arrays["rules"])[0]))
            check_shapes(arrays, {"variant_costs": ("int64", len(writing.variants))})
        if settings.get("automaton") == "shipped":
            automaton = AutomatonModel.load()
        elif "automaton" in settings:
            own = unprefixed("automaton", arrays)
            automaton = AutomatonModel.from_arrays(own, settings["automaton"], saved.inputs)
        statistics = NameStatistics.from_arrays(writing, arrays)
        weights = _checked(settings["rescoring"])
        native = _checked(settings.get("native_rescoring", {}))
        require(not native or list(native) == list(weights), "its levels of rescoring differ")
        return cls(statistics, arrays["variant_costs"], automaton, weights, saved.inputs, native)


def has_native_letter(word: str, writing: Writing) -> bool:
    """Tell whether a word has an Arabic letter that foreign names seldom have."""
    return isinstance(writing, RuleWriting) and not writing.rules.native_letters.isdisjoint(word)


def _fitted(rescorer: Rescorer, dev: Iterable[tuple[str, str]], rescore: str) -> RescoringWeights:
    pairs, writing = sorted(dev), rescorer.statistics.writing
    weights: dict[str, dict[Script, dict[str, float]]] = {}
    for to in rescorer.model.directions:
        right: dict[str, set[str]] = {}
        for pair in pairs[:: -(-len(pairs) // _MOST_FITTED)]:
            arabic, latin = pair[0], writing.bare(pair[1], "latin")
            read, written = (arabic, latin) if to == "latin" else (latin, arabic)
            right.setdefault(read, set()).add(written)
        found = rescorer.candidates(list(right), to, _FITTING_BEAM, rescore)
        rescorer.add_reverse(found, to)
        for level in (level for level in LEVELS if LEVELS[level] <= LEVELS[rescore]):
            fitted = fit_weights(found, list(right.values()), level).round(4).tolist()
            weights.setdefault(level, {})[to] = dict(zip(FEATURES, fitted, strict=False))
    return weights


def _checked(saved: Mapping[str, Any]) -> RescoringWeights:
    """Read a manifest's weights. One that is missing, or is no number, raises an error."""
    return {
        level: {
            to: {name: float(found[name]) for name in FEATURES[: LEVELS[level]]}
            for to, found in by_direction.items()
        }
        for level, by_direction in saved.items()
    }


def prefixed(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def unprefixed(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}."
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}


class LearnedTransliterator(NameSpeller):
    """Spells with a word model and rescores. It may be called from several threads at once."""

    def __init__(
        self,
        model: WordModel,
        support: Support,
        rescore: str | None = None,
        beam: int | None = None,
        threads: int | None = 1,
        native_model: WordModel | None = None,
    ) -> None:
        """By default `rescore` is the highest level, and `beam` is 5 or twice a `top` over 3.

        `native_model` reads the words that are plainly native, if `support` has weights for it.
        """
        super().__init__(support.writing, support.variant_costs, threads)
        self.directions, self._names_at_a_time = model.directions, model.words_at_a_time
        self.support, self._beam = support, beam
        self._level = rescore or list(support.weights)[-1]
        if self._level not in support.weights:
            raise UserError(f"this model's --rescore can be {' or '.join(support.weights)}")
        if beam is not None and not 1 <= beam <= MAX_TOP:
            raise UserError(f"the beam must be from 1 to {MAX_TOP}, not {beam}")
        automaton = support.automaton if self._level == "joined" else None
        self._rescorer = Rescorer(
            model, support.statistics, FsaTransliterator(automaton) if automaton else None
        )
        self._native_rescorer = None
        if native_model and support.native_weights:
            self._native_rescorer = replace(self._rescorer, model=native_model)

    def transliterate(
        self, names: Names, top: int = 1, progress: Progress = no_progress
    ) -> list[list[Spelling]]:
        if self._beam is not None and top > self._beam:
            raise UserError(f"a beam of {self._beam} cannot give {top} spellings")
        return super().transliterate(names, top, progress)

    def _best(self, words: list[str], script: Script, top: int, are_stems: bool) -> list[Ranked]:
        to = OTHER_SCRIPT[script]
        if to not in self.support.directions:
            raise UserError(
                f"this model was trained with --to {script}, so it cannot read '{words[0]}'"
            )
        beam = self._beam or (DEFAULT_BEAM if top <= POOL else min(2 * top, MAX_TOP))
        readers = [(self._rescorer, self.support.weights, words)]
        if self._native_rescorer:
            native = {w: None for w in words if are_stems or has_native_letter(w, self.writing)}
            readers = [
                (self._rescorer, self.support.weights, [w for w in words if w not in native]),
                (self._native_rescorer, self.support.native_weights, list(native)),
            ]
        spelled: dict[str, Ranked] = {}
        for rescorer, by_level, its_words in readers:
            weights = np.array(list(by_level[self._level][to].values()))
            for block in in_blocks(its_words, max(_CANDIDATES_AT_A_TIME // beam, 1)):
                found = self._best_of_block(rescorer, weights, block, to, top, beam)
                spelled.update(zip(block, found, strict=True))
        ranked = [spelled[word] for word in words]
        return [self._without_particles(r, to) for r in ranked] if are_stems else ranked

    def _best_of_block(
        self, rescorer: Rescorer, weights: Floats, words: list[str], to: Script, top: int, beam: int
    ) -> list[Ranked]:
        script = OTHER_SCRIPT[to]
        found = rescorer.candidates(words, to, beam, self._level)
        # The reverse direction is the slowest to ask, so it sees only those that stand a chance.
        found = found.best(self._scores(found, weights, to), max(2 * top - 2, self._beam or 0))
        rescorer.add_reverse(found, to)
        scores = self._scores(found, weights, to)
        bare = found.words[found.bounds[:-1]].tolist()
        alone = self.support.statistics.log_probabilities(bare, script)
        joint = found.log_shares(scores) + alone.repeat(np.diff(found.bounds))
        costs = np.rint(-COST_PER_NAT * joint).astype(np.int64).tolist()
        rows = list(zip(costs, map(_capital_after_hyphen, found.spellings), strict=True))
        return [sorted(rows[start:end])[:top] for start, end in pairwise(found.bounds.tolist())]

    def _scores(self, found: CandidateSpellings, weights: Floats, to: Script) -> Floats:
        """As in the automaton, a pair seen n times outweighs the best spelling about n times."""
        scores, sizes = found.features @ weights, np.diff(found.bounds)
        if self._level == "none":
            return scores
        pairs = zip(found.words, found.letters, strict=True)
        keys = (f"{a} {b}" if to == "latin" else f"{b} {a}" for a, b in pairs)
        times = self.support.statistics.paired.find(keys)
        best = np.maximum.reduceat(scores, found.bounds[:-1]).repeat(sizes)
        # A trace of the old score orders pairs that were seen equally often.
        return np.where(times > 0, best + times + 0.01 * (scores - best), scores)

    def _odds(self, arabic: list[str], latin: list[str], pairs: Ints) -> NDArray[np.float64]:
        """How much likelier one word is once the other is known. Arabic is the easier to guess."""
        model = self._rescorer.model
        to: Script = "arabic" if "arabic" in model.directions else "latin"
        sides = [
            [forms[i] for i in pairs[:, side].tolist()]
            for side, forms in enumerate([arabic, latin])
        ]
        written, read = sides if to == "arabic" else sides[::-1]
        odds = model.score(read, written, to) - self.support.statistics.log_probabilities(
            written, to
        )
        # A particle that stands alone has no stem, and so the particle's own odds are all there is.
        empty = np.array([(not a) + (not b) for a, b in zip(*sides, strict=True)], np.int64)
        return np.choose(empty, [odds, -np.inf, 0.0])

    def _without_particles(self, spellings: Ranked, to: Script) -> Ranked:
        """The model may add an article of its own to a stem, as in الرياض for Riyadh."""
        plain = [
            (cost, text)
            for cost, text in spellings
            if not any(unit.variants for unit in self.writing.units(text, to))
        ]
        return plain or spellings


def _capital_after_hyphen(text: str) -> str:
    return _AFTER_HYPHEN.sub(lambda match: match[0].upper(), text) if "-" in text else text

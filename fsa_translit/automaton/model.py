"""A trained romaniser, and its folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitext.storage.model_checks import Arrays, check_shapes, opening
from bitext.storage.model_folders import load_folder, pack_strings, save_folder, unpack_strings
from bitext.text.lines import PathLike
from fsa_translit.automaton.alphabet import Alphabet
from fsa_translit.automaton.reranker import Reranker
from fsa_translit.automaton.rules import Rules, Script, Step
from fsa_translit.automaton.search_kernels import Bonuses
from fsa_translit.automaton.shapes import PatternWeights
from fsa_translit.automaton.weighted import Automaton
from fsa_translit.names.particles import variants_of

SHIPPED_MODEL = Path(__file__).parents[1] / "data" / "model"
KIND, _FORMAT_VERSION = "fsa-transliterator", 1
_AUTOMATA = ("transducer", "arabic_letters", "latin_letters")
_ORIGIN_PREFIXES = ("", "native.")


@dataclass(frozen=True)
class OriginModel:
    """The weights for names of one origin: foreign or native, or all if the pairs don't say."""

    transducer: Automaton
    arabic_letters: Automaton
    latin_letters: Automaton
    """These two model a word of each script by itself."""
    pattern_weights: PatternWeights
    attested: Bonuses
    prior_cost: int = 0
    """The cost of a name's having this origin."""

    def letters(self, script: Script) -> Automaton:
        return self.arabic_letters if script == "arabic" else self.latin_letters

    def to_arrays(self, prefix: str) -> Arrays:
        arrays: dict[str, NDArray[Any]] = {
            "patterns": pack_strings(self.pattern_weights.patterns),
            "pattern_costs": self.pattern_weights.costs,
        }
        for part in (*_AUTOMATA, "attested"):
            arrays |= {f"{part}.{name}": a for name, a in getattr(self, part)._asdict().items()}
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def from_arrays(
        cls, arrays: Arrays, prefix: str, prior_cost: int, rules: Rules, steps: int
    ) -> "OriginModel":
        symbols = Alphabet(rules).size
        transducer, arabic_letters, latin_letters = (
            Automaton.from_arrays(arrays, prefix + part, labels)
            for part, labels in zip(_AUTOMATA, (steps, symbols, symbols), strict=True)
        )
        patterns = unpack_strings(arrays[f"{prefix}patterns"])
        layout = {
            "pattern_costs": ("int16", 1 + sum(map(len, patterns)), rules.shape_count),
            "attested.entries": ("uint32", "entries"),
            "attested.bounds": ("uint8", "bounds+1"),
        }
        check_shapes(arrays, {prefix + name: shape for name, shape in layout.items()})
        weights = PatternWeights(patterns, arrays[f"{prefix}pattern_costs"])
        attested = Bonuses(*(arrays[f"{prefix}attested.{name}"] for name in Bonuses._fields))
        return cls(transducer, arabic_letters, latin_letters, weights, attested, prior_cost)


@dataclass(frozen=True)
class AutomatonModel:
    """All that the finite-state backend learns, with the rules that it learned under."""

    rules: Rules
    steps: list[Step]
    """The labels of the transducers, sorted."""
    step_shapes: NDArray[np.int32]
    """Each step's usual shape, and the set of all its shapes."""
    origins: list[OriginModel]
    """One model of all names, or one of foreign names and then one of native ones."""
    variant_costs: NDArray[np.int64]
    settings: dict[str, Any]
    inputs: dict[str, str]
    reranker: Reranker | None = None

    def to_arrays(self) -> Arrays:
        arrays: dict[str, NDArray[Any]] = {
            "rules": pack_strings([self.rules.text]),
            "steps": pack_strings(map(" ".join, self.steps)),
            "step_shapes": self.step_shapes,
            "variant_costs": self.variant_costs,
        }
        for origin, prefix in zip(self.origins, _ORIGIN_PREFIXES, strict=False):
            arrays |= origin.to_arrays(prefix)
        if len(self.origins) > 1:
            arrays["prior_costs"] = np.array([origin.prior_cost for origin in self.origins])
        return {**arrays, **self.reranker.to_arrays()} if self.reranker else arrays

    def save(self, folder: PathLike, overwrite: bool = False) -> None:
        arrays = self.to_arrays()
        save_folder(folder, KIND, _FORMAT_VERSION, self.settings, arrays, self.inputs, overwrite)

    @classmethod
    def load(cls, folder: PathLike = SHIPPED_MODEL) -> "AutomatonModel":
        saved = load_folder(folder, KIND, _FORMAT_VERSION)
        with opening(folder):
            return cls.from_arrays(saved.arrays, saved.settings, saved.inputs)

    @classmethod
    def from_arrays(
        cls, arrays: Arrays, settings: dict[str, Any], inputs: dict[str, str]
    ) -> "AutomatonModel":
        prior_costs = arrays["prior_costs"].tolist() if "prior_costs" in arrays else [0]
        rules = Rules(unpack_strings(arrays["rules"])[0])
        steps = [Step(*step.split()) for step in unpack_strings(arrays["steps"])]
        variants = len(variants_of(rules))
        layout = {"step_shapes": ("int32", len(steps), 2), "variant_costs": ("int64", variants)}
        check_shapes(arrays, layout)
        return cls(
            rules=rules,
            steps=steps,
            step_shapes=arrays["step_shapes"],
            origins=[
                OriginModel.from_arrays(arrays, prefix, cost, rules, len(steps))
                for prefix, cost in zip(_ORIGIN_PREFIXES, prior_costs, strict=False)
            ],
            variant_costs=arrays["variant_costs"],
            settings=settings,
            inputs=inputs,
            reranker=Reranker.from_arrays(arrays, len(steps)),
        )

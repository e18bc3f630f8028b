"""Whole names: split them, spell their stems, put the particles back, capitalise and rank."""

import heapq
import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bitext.arabic import has_arabic
from bitext.errors import UserError
from fsa_translit.alphabet import Alphabet
from fsa_translit.automaton import COST_PER_NAT
from fsa_translit.model import Model
from fsa_translit.pair_scores import PairScorer
from fsa_translit.particles import SUN_SOUND, Splitter, Unit, variants_of
from fsa_translit.protocol import Spelling
from fsa_translit.rules import OTHER_SCRIPT, Script
from fsa_translit.search import Ranked, WordSearch

MAX_TOP = 1000
POOL = 3
"""A word's probability is shared among this many of its spellings, or `top` if that is more."""

_NAMES_AT_A_TIME = 2000
_Scored = list[tuple[float, str]]
"""Minus log probabilities and spellings, best first."""


class FsaTransliterator:
    """The finite-state `Transliterator`. It may be called from several threads at once."""

    def __init__(self, model: Model | None = None) -> None:
        self._model = model or Model.load()
        self._alphabet = Alphabet(self._model.rules)
        self._splitters = {script: Splitter(self._model.rules, script) for script in OTHER_SCRIPT}
        self._variants = variants_of(self._model.rules)
        self._variant_costs: list[int] = self._model.variant_costs.tolist()
        self._searches: dict[Script, WordSearch] = {}

    def transliterate(self, names: Sequence[str], top: int = 1) -> list[list[Spelling]]:
        """A name with any Arabic-script letter goes to Latin, and any other name to Arabic."""
        if isinstance(names, str):
            raise UserError("expected a list of names, not one string")
        if not 1 <= top <= MAX_TOP:
            raise UserError(f"top must be from 1 to {MAX_TOP}, not {top}")
        distinct = list(dict.fromkeys(names))
        spelled: dict[str, list[Spelling]] = {}
        for start in range(0, len(distinct), _NAMES_AT_A_TIME):
            spelled |= self._spell_names(distinct[start : start + _NAMES_AT_A_TIME], top)
        return [spelled[name].copy() for name in names]

    def score_pairs(self, latin: Sequence[str], arabic: Sequence[str]) -> NDArray[np.float32]:
        """Case, accents, vowel marks and whatever is not a letter are ignored."""
        if isinstance(latin, str) or isinstance(arabic, str):
            raise UserError("expected lists of words, not strings")
        if len(latin) != len(arabic):
            raise UserError(f"{len(latin)} Latin words cannot pair with {len(arabic)} Arabic ones")
        return self._pair_scorer.score(latin, arabic)

    @cached_property
    def _pair_scorer(self) -> PairScorer:
        return PairScorer(self._model, self._alphabet, self._splitters)

    def _spell_names(self, names: list[str], top: int) -> dict[str, list[Spelling]]:
        by_script: dict[Script, dict[str, list[Unit | str]]] = {}
        for name in names:
            script: Script = "arabic" if has_arabic(name) else "latin"
            parts = self._splitters[script].split(self._alphabet.normalise(name, script))
            by_script.setdefault(script, {})[name] = parts
        pool = max(top, POOL)
        spelled = {}
        for script, split_names in by_script.items():
            if script not in self._searches:
                self._searches[script] = WordSearch(self._model, self._alphabet, script)
            units = [p for parts in split_names.values() for p in parts if isinstance(p, Unit)]
            words = list(dict.fromkeys(w for unit in units for w in self._words_of(unit, script)))
            ranked = dict(zip(words, self._searches[script].best(words, pool), strict=True))
            for name, parts in split_names.items():
                spelled[name] = self._spell_name(parts, script, ranked, top)
        return spelled

    def _words_of(self, unit: Unit, script: Script) -> Iterator[str]:
        if unit.stem:
            yield unit.stem
        if unit.variants and self._may_be_whole(unit, script):
            yield unit.text

    def _may_be_whole(self, unit: Unit, script: Script) -> bool:
        """Whether what looks like a particle may be only the first or last letters of a word."""
        particle = self._variants[unit.variants[0]].particle
        if particle.place == "alone" or (particle.certain and script == "arabic"):
            return False
        return " " not in unit.text and "-" not in unit.text

    def _spell_name(
        self, parts: list[Unit | str], script: Script, ranked: dict[str, Ranked], top: int
    ) -> list[Spelling]:
        choices: list[_Scored] = []
        for i, part in enumerate(parts):
            if isinstance(part, str):
                choices.append([(0.0, part)])
                continue
            if part.variants:
                found = self._spell_with_particle(part, script, ranked, i == 0)[: max(top, POOL)]
            else:
                found = ranked[part.stem]
            least = found[0][0]
            total = math.log(sum([math.exp((least - cost) / COST_PER_NAT) for cost, _ in found]))
            opens_word = i == 0 or (not part.variants and isinstance(parts[i - 1], str))
            choices.append(
                [
                    (total + (cost - least) / COST_PER_NAT, _capital(text) if opens_word else text)
                    for cost, text in found[:top]
                ]
            )
        return [Spelling(text, math.exp(-cost)) for cost, text in _best_joined(choices, top)]

    def _spell_with_particle(
        self, unit: Unit, script: Script, ranked: dict[str, Ranked], opens_name: bool
    ) -> Ranked:
        found: Ranked = []
        if self._may_be_whole(unit, script):
            found += [(cost, _capital(text)) for cost, text in ranked[unit.text]]
        stems = ranked[unit.stem] if unit.stem else [(0, "")]
        sun_sounds = self._model.rules.sun_letters.get(unit.stem[:1], [])
        for number in unit.variants:
            particle, latin = self._variants[number]
            form = latin if script == "arabic" else particle.arabic[0]
            if not (form or opens_name) or (SUN_SOUND in form and not sun_sounds):
                continue
            for cost, stem in stems:
                if particle.place == "after":
                    text = _capital(stem) + form
                else:
                    text = form + (stem if form[-1:].strip(" -") else _capital(stem))
                if SUN_SOUND in form:
                    sound = next((sound for sound in sun_sounds if stem.startswith(sound)), stem[0])
                    text = text.replace(SUN_SOUND, sound)
                found.append((cost + self._variant_costs[number], text))
        by_letters: dict[str, tuple[int, str]] = {}
        for cost, text in sorted(found):
            by_letters.setdefault(text.lower().replace(" ", "").replace("-", ""), (cost, text))
        return list(by_letters.values())


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _best_joined(choices: list[_Scored], top: int) -> _Scored:
    """The best ways to take one spelling from each list. Halving keeps long input quick."""
    if len(choices) <= 1:
        return choices[0] if choices else [(0.0, "")]
    half = len(choices) // 2
    heads, tails = _best_joined(choices[:half], top), _best_joined(choices[half:], top)
    joined: dict[str, float] = {}
    for rank, (head_cost, head) in enumerate(heads, 1):
        for tail_cost, tail in tails[: top // rank]:  # Any later tail has `top` pairs ahead of it.
            joined[head + tail] = min(head_cost + tail_cost, joined.get(head + tail, math.inf))
    return heapq.nsmallest(top, ((cost, text) for text, cost in joined.items()), key=lambda s: s[0])

"""Spelling whole names: what lists know comes first, and a model of words spells the rest."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.runtime.workers import Progress, map_shards, no_progress
from bitext.text.vocabulary import in_blocks
from fsa_translit.automaton.alphabet import Ints
from fsa_translit.automaton.rules import Script
from fsa_translit.automaton.weighted import COST_PER_NAT
from fsa_translit.names.constructs import in_construct
from fsa_translit.names.files import NamePair, Names, listed_names
from fsa_translit.names.joining import ParticleJoiner
from fsa_translit.names.known_names import Gazetteer, KnownNames, OwnNames, key_of
from fsa_translit.names.layout import KnownStretch, ModelledWord, NameLayout, Piece, pieces_of
from fsa_translit.names.pair_scores import score_readings
from fsa_translit.names.particles import NO_PARTICLE, NameWord
from fsa_translit.names.ranking import (
    POOL,
    Scored,
    best_joined,
    check_top,
    known_first,
    normalised,
    shares_of,
)
from fsa_translit.names.writing import RuleWriting, Writing
from fsa_translit.protocol import Ranked, Spelling, distinct

OWN_NAME_ODDS = 20.0
"""The least log odds of a pair that the user's list has."""

_Question = tuple[str, bool]
"""A word for the model, and whether it is the stem of a particle."""


class NameSpeller(ABC):
    """A `Transliterator` of whole names, given a model of single words. Every backend is one."""

    directions: Sequence[Script] = ("latin", "arabic")
    """The scripts that it can write."""
    _names_at_a_time = 500

    def __init__(self, writing: Writing, variant_costs: Ints, threads: int | None) -> None:
        self.writing, self._threads = writing, threads
        self._variant_costs: list[int] = variant_costs.tolist()
        self._own: OwnNames | None = None
        self._lists: list[KnownNames] = []
        if isinstance(writing, RuleWriting):
            self._joiner = ParticleJoiner(writing, self._variant_costs)

    @abstractmethod
    def _best(self, words: list[str], script: Script, top: int, are_stems: bool) -> list[Ranked]:
        """For each word of `script`, 1 to `top` spellings, with the cost of word and spelling.

        `are_stems` says that each word stands beside a particle, and so is likely a native name.
        """

    @abstractmethod
    def _odds(self, arabic: list[str], latin: list[str], pairs: Ints) -> NDArray[np.float64]:
        """The log odds of each row of `pairs`, which numbers an Arabic word and a Latin one."""

    def use_lists(self, own_names: Iterable[NamePair], gazetteer: Gazetteer | None) -> None:
        """Put the user's own spellings, and then the gazetteer's, before the model's."""
        own = OwnNames(own_names, self.writing)
        self._own = own if own.pairs else None
        self._lists = [known for known in (self._own, gazetteer) if known is not None]

    @property
    def own_names(self) -> list[NamePair]:
        """The user's own spellings."""
        return self._own.pairs if self._own else []

    def transliterate(
        self, names: Names, top: int = 1, progress: Progress = no_progress
    ) -> list[list[Spelling]]:
        """Spell each name in the other script.

        Args:
            names: Names in either script, each a string or a list of words.
            top: The most spellings to give for a name.
            progress: Called with the number of names that are done.

        Returns:
            For each name, 1 to `top` distinct spellings, best first.
        """
        listed = listed_names(names, "names")
        check_top(top)
        # A network runs words of one length together.
        asked = sorted(dict.fromkeys(listed), key=len)
        shards = in_blocks(asked, self._names_at_a_time)
        spelled: dict[str, list[Spelling]] = {}
        for found in map_shards(partial(self._spell_names, top=top), shards, self._threads):
            spelled |= found
            progress("spelling", len(spelled), len(asked))
        return [spelled[name].copy() for name in listed]

    def rough_spellings(self, words: Sequence[str], top: int) -> list[list[str]]:
        """Spell many Arabic words for comparing, not for showing. It is several times quicker.

        No list is asked, a particle has its first spelling, and stems are in lower case.

        Args:
            words: Single words. Vowel marks and whatever is not a letter are ignored.
            top: The most spellings to give for a word.
        """
        wholes, stems, variants = self.writing.bare_words(words, "arabic")
        spelled = [[""]] * len(words)
        plain = [row for row in np.flatnonzero(variants == NO_PARTICLE).tolist() if wholes[row]]
        for row, found in zip(plain, self._rough([wholes[r] for r in plain], top), strict=True):
            spelled[row] = [text for _, text in found]
        rows = np.flatnonzero(variants != NO_PARTICLE).tolist()
        of_stems = iter(self._rough([stems[row] for row in rows if stems[row]], top))
        for row in rows:
            particle = self.writing.variants[variants[row]].particle
            texts = [text for _, text in next(of_stems)] if stems[row] else [""]
            form, is_after = particle.latin[0], particle.place == "after"
            spelled[row] = [text + form if is_after else form + text for text in texts]
        return spelled

    def _rough(self, words: list[str], top: int) -> list[Ranked]:
        """Latin spellings of bare words. A backend may leave out a costly step."""
        return self._best(words, "arabic", top, False) if words else []

    def known_spellings(self, names: Names, own: bool = False) -> list[list[Spelling]]:
        """Look whole names up, without the model.

        Args:
            names: Names in either script.
            own: Ask the user's list alone, and not the gazetteer.

        Returns:
            For each name, the spellings of the first list that has it, or none.
        """
        lists = [known for known in self._lists if known is self._own or not own]
        found = []
        for name in listed_names(names, "names"):
            script = self.writing.script_of(name)
            parts = self.writing.parts_of(name, script)
            spellings = []
            for known in lists:
                layout = NameLayout(parts, script, self.writing, [known], 1)
                if entries := layout.whole_entries():
                    spellings = [Spelling(t, math.exp(-cost)) for cost, t in shares_of(entries)]
                    break
            found.append(spellings)
        return found

    def score_pairs(self, latin: Names, arabic: Names) -> NDArray[np.float32]:
        """Give the natural-log odds that two words spell one name.

        Case, accents, vowel marks and whatever is not a letter are ignored.

        Args:
            latin: The first word of each pair.
            arabic: The second word. The two scripts may come in either order, in any pair.
        """
        latin, arabic = listed_names(latin, "words"), listed_names(arabic, "words")
        if len(latin) != len(arabic):
            raise UserError(f"{len(latin)} Latin words cannot pair with {len(arabic)} Arabic ones")
        turned = self.writing.arabic_among(latin)
        for row in (row for row, word in enumerate(latin) if word in turned) if turned else ():
            latin[row], arabic[row] = arabic[row], latin[row]
        odds = score_readings(latin, arabic, self.writing, self._variant_costs, self._odds)
        if self._own and latin:
            np.maximum(odds, OWN_NAME_ODDS, out=odds, where=self._own.lists(latin, arabic))
        return odds

    def _spell_names(self, names: list[str], top: int) -> dict[str, list[Spelling]]:
        by_script: dict[Script, dict[str, list[Piece]]] = {}
        for name in names:
            script = self.writing.script_of(name)
            parts = self.writing.parts_of(name, script)
            pieces = pieces_of(parts, script, self.writing, self._lists, top)
            by_script.setdefault(script, {})[name] = pieces
        spelled = {}
        for script, layouts in by_script.items():
            asked = (q for pieces in layouts.values() for q in self._questions(pieces, script))
            answers = self._answers(list(dict.fromkeys(asked)), script, max(top, POOL))
            for name, pieces in layouts.items():
                scored = self._spell_pieces(pieces, script, answers, top)
                spelled[name] = [Spelling(text, math.exp(-cost)) for cost, text in scored]
        return spelled

    def _questions(self, pieces: list[Piece], script: Script) -> Iterator[_Question]:
        for piece in pieces:
            if isinstance(piece, ModelledWord):
                if piece.unit.variants and piece.unit.stem:
                    yield self._joiner.stem_to_spell(piece.unit, script), True
                if not piece.unit.variants or self._joiner.is_read_whole(piece.unit, script):
                    yield piece.unit.text, False
            elif isinstance(piece, KnownStretch):
                yield from self._questions(piece.otherwise, script)

    def _answers(
        self, questions: list[_Question], script: Script, top: int
    ) -> dict[_Question, Ranked]:
        answers: dict[_Question, Ranked] = {}
        for are_stems in (False, True):
            if asked := [question for question in questions if question[1] == are_stems]:
                words = [word for word, _ in asked]
                found = self._best(words, script, top, are_stems)
                if script == "latin":
                    found = list(map(self.writing.standardised, words, found))
                answers.update(zip(asked, found, strict=True))
        return answers

    def _spell_pieces(
        self, pieces: list[Piece], script: Script, answers: dict[_Question, Ranked], top: int
    ) -> Scored:
        choices: list[Scored] = []
        for piece in pieces:
            if isinstance(piece, ModelledWord):
                unit, is_capitalised, opens_construct = piece
                if unit.variants:
                    ranked = self._with_particle(unit, script, answers)[: max(top, POOL)]
                else:
                    ranked = answers[unit.text, False]
                if opens_construct:
                    ranked = distinct((cost, in_construct(text)) for cost, text in ranked)
                choices.append(normalised(ranked, top, is_capitalised))
            elif isinstance(piece, str):
                choices.append([(0.0, piece)])
            else:
                others = self._spell_pieces(piece.otherwise, script, answers, top)
                choices.append(known_first(piece.entries, others if piece.otherwise else [])[:top])
        return best_joined(choices, top)

    def _with_particle(
        self, unit: NameWord, script: Script, answers: dict[_Question, Ranked]
    ) -> Ranked:
        wholes = answers[unit.text, False] if self._joiner.is_read_whole(unit, script) else []
        stems = answers[self._joiner.stem_to_spell(unit, script), True] if unit.stem else [(0, "")]
        # Before الله or الدين a stem is a name by itself, so the gazetteer may be asked too.
        is_name = self.writing.variants[unit.variants[0]].particle.place == "after"
        for known in self._lists:
            if known is self._own or (is_name and script == "arabic"):
                entries = known.find(key_of(unit.stem), script, False)
                if entries:
                    stems = [
                        (round(COST_PER_NAT * cost), text) for cost, text in shares_of(entries)
                    ]
                    return self._joiner.join(unit, script, stems, [])
        return self._joiner.join(unit, script, stems, wholes)

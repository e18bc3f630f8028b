"""Whether two words spell the same name: their joint cost against their separate costs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fsa_translit.alphabet import Alphabet, Ints, Trie, Words
from fsa_translit.automaton import COST_PER_NAT, Automaton
from fsa_translit.model import Model
from fsa_translit.pair_kernels import NO_PATH, PATH_COLUMNS, align_pairs, word_costs
from fsa_translit.particles import MAX_LETTERS, Splitter, Unit, variants_of
from fsa_translit.rules import Script

_NO_PARTICLE = -1


def path_costs(
    automaton: Automaton, steps: Trie, arabic: Words, latin: Words, pairs: Ints, taken: Ints
) -> Ints:
    """Run `align_pairs` with as much room as it needs."""
    costs = np.empty(len(pairs), np.int64)
    cells = np.empty((MAX_LETTERS + 2) ** 2, np.int64)
    paths = np.empty((1024, PATH_COLUMNS), np.int64)
    while not align_pairs(automaton, steps, arabic, latin, pairs, cells, paths, costs, taken):
        paths = np.empty((4 * len(paths), PATH_COLUMNS), np.int64)
    return costs


class _Side:
    """One script's words. Each distinct word is coded twice: whole, and next to that its stem."""

    def __init__(
        self,
        words: Sequence[str],
        script: Script,
        alphabet: Alphabet,
        splitter: Splitter,
        particle_of_variant: list[int],
        letter_model: Automaton,
    ) -> None:
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        of_pair = np.fromiter(map(numbers.__getitem__, words), np.int64, len(words))
        forms: list[str] = []
        particles = []
        for word in numbers:
            normalised = alphabet.normalise(word, script)
            whole = alphabet.letters_of(normalised, script)
            stem, particle = "", _NO_PARTICLE
            if len(whole) > MAX_LETTERS:
                whole = ""
            else:
                match splitter.split(normalised):
                    case [Unit(_, marked_stem, (variant, *_))]:
                        stem = alphabet.letters_of(marked_stem, script)
                        particle = particle_of_variant[variant]
            forms += whole, stem
            particles.append(particle)
        self.words = alphabet.encode(forms)
        self.costs = np.empty(len(forms), np.int64)
        word_costs(letter_model, self.words, self.costs)
        self.wholes, self.stems = 2 * of_pair, 2 * of_pair + 1
        self.particles = np.array(particles, np.int64)[of_pair]
        self.has_letters = np.diff(self.words.starts)[self.wholes] > 1


class PairScorer:
    def __init__(self, model: Model, alphabet: Alphabet, splitters: dict[Script, Splitter]) -> None:
        self._model, self._alphabet, self._splitters = model, alphabet, splitters
        self._steps = alphabet.trie(["".join(step) for step in model.steps])
        particles, variants = model.rules.particles, variants_of(model.rules)
        self._particle_of_variant = [particles.index(variant.particle) for variant in variants]
        weights = np.exp(-model.variant_costs / COST_PER_NAT)
        shares = np.bincount(self._particle_of_variant, weights)
        left_out = np.bincount(self._particle_of_variant, weights * [not v.latin for v in variants])
        # Two unrelated words have a particle each with the square of its chance.
        self._odds_if_shared = -np.log(shares)
        with np.errstate(divide="ignore"):
            self._odds_if_left_out = np.log(left_out / shares)

    def score(self, latin_words: Sequence[str], arabic_words: Sequence[str]) -> NDArray[np.float32]:
        """The best odds of three readings: both whole, both stems, or the particle left out."""
        latin = self._side(latin_words, "latin", self._model.latin_letters)
        arabic = self._side(arabic_words, "arabic", self._model.arabic_letters)
        odds = np.full(len(latin_words), -np.inf)

        def consider(
            chosen: Ints, arabic_forms: Ints, latin_forms: Ints, prior: Ints | None
        ) -> None:
            pairs = np.column_stack([arabic_forms[chosen], latin_forms[chosen]])
            joint = path_costs(
                self._model.transducer,
                self._steps,
                arabic.words,
                latin.words,
                pairs,
                np.empty(0, np.int64),
            )
            apart = arabic.costs[pairs[:, 0]] + latin.costs[pairs[:, 1]]
            found = np.where(joint == NO_PATH, -np.inf, (apart - joint) / COST_PER_NAT)
            if prior is not None:
                found += prior[arabic.particles[chosen]]
            odds[chosen] = np.maximum(odds[chosen], found)

        both = arabic.has_letters & latin.has_letters
        split = both & (arabic.particles != _NO_PARTICLE)
        shared = split & (arabic.particles == latin.particles)
        consider(both, arabic.wholes, latin.wholes, None)
        consider(shared, arabic.stems, latin.stems, self._odds_if_shared)
        consider(split, arabic.stems, latin.wholes, self._odds_if_left_out)
        return odds.astype(np.float32)

    def _side(self, words: Sequence[str], script: Script, letter_model: Automaton) -> _Side:
        splitter = self._splitters[script]
        return _Side(
            words, script, self._alphabet, splitter, self._particle_of_variant, letter_model
        )

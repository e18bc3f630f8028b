"""The finite-state backend."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fsa_translit.automaton.alphabet import Ints, Trie
from fsa_translit.automaton.model import AutomatonModel
from fsa_translit.automaton.pair_kernels import NO_PATH, costs_of_words, path_costs
from fsa_translit.automaton.rules import OTHER_SCRIPT, Script
from fsa_translit.automaton.search import WordSearch
from fsa_translit.automaton.weighted import COST_PER_NAT
from fsa_translit.names.speller import NameSpeller
from fsa_translit.names.writing import RuleWriting
from fsa_translit.protocol import Ranked

_NO_STEPS = np.empty(0, np.int64)


class FsaTransliterator(NameSpeller):
    """The finite-state `Transliterator`. It may be called from several threads at once."""

    def __init__(self, model: AutomatonModel | None = None, threads: int | None = 1) -> None:
        self.model = model or AutomatonModel.load()
        writing = RuleWriting(self.model.rules)
        super().__init__(writing, self.model.variant_costs, threads)
        self._alphabet = writing.alphabet
        self._searches: dict[Script, WordSearch] = {}

    def _best(self, words: list[str], script: Script, top: int, are_stems: bool) -> list[Ranked]:
        return self._search(script).best(words, top, are_stems)

    def _rough(self, words: list[str], top: int) -> list[Ranked]:
        return self._search("arabic").best(words, top, rerank=False)

    def _search(self, script: Script) -> WordSearch:
        if script not in self._searches:
            self._searches[script] = WordSearch(self.model, self._alphabet, script)
        return self._searches[script]

    def _odds(self, arabic: list[str], latin: list[str], pairs: Ints) -> NDArray[np.float64]:
        """The joint cost of two words against their separate costs."""
        coded = self._alphabet.encode(arabic), self._alphabet.encode(latin)
        origins = self.model.origins
        priors = np.array([[origin.prior_cost] for origin in origins])
        # For each side, the cost of every word under every origin.
        alone = [
            np.array([costs_of_words(origin.letters(script), words) for origin in origins])
            for script, words in zip(OTHER_SCRIPT, coded, strict=True)
        ]
        apart = sum(
            np.logaddexp.reduce((priors + costs) / -COST_PER_NAT)[pairs[:, side]]
            for side, costs in enumerate(alone)
        )
        # Only the likelier origin's transducer is run, which halves the time.
        likelier = (priors + alone[0][:, pairs[:, 0]] + alone[1][:, pairs[:, 1]]).argmin(axis=0)
        joint = np.empty(len(pairs))
        for number, origin in enumerate(origins):
            its_pairs = pairs[likelier == number]
            costs = path_costs(origin.transducer, self._steps, *coded, its_pairs, _NO_STEPS)
            joint[likelier == number] = np.where(costs == NO_PATH, np.inf, costs + priors[number])
        return joint / -COST_PER_NAT - apart

    @cached_property
    def _steps(self) -> Trie:
        return self._alphabet.trie(["".join(step) for step in self.model.steps])

"""The best spellings of single words, without particles."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.text.code_points import encode
from bitext.text.vocabulary import bounds_of, expand_ranges
from fsa_translit.automaton.alphabet import Alphabet, CodedWords, Ints
from fsa_translit.automaton.layout import lay_out, step_texts
from fsa_translit.automaton.model import AutomatonModel, OriginModel
from fsa_translit.automaton.pair_kernels import costs_of_words
from fsa_translit.automaton.reranker import Candidates
from fsa_translit.automaton.rules import OTHER_SCRIPT, Script
from fsa_translit.automaton.search_kernels import (
    NO_SPELLING,
    NO_STEP,
    Paths,
    Queries,
    SearchBuffers,
    SearchLayout,
    find_paired,
    prefix_hashes,
    search,
)
from fsa_translit.automaton.shapes import (
    ANY_SHAPE,
    Patterns,
    allowed_shapes,
    first_rows,
    pattern_rows,
)
from fsa_translit.automaton.weighted import COST_PER_NAT
from fsa_translit.protocol import Ranked

# A batch that overflows its buffers is searched again with larger ones, so batches are small.
_WORDS_AT_A_TIME, _FIRST_CAPACITY = 500, 1 << 15
_MAX_CAPACITY = 1 << 23  # About 600 MB.
# An origin is not searched if another makes the word's letters this much likelier.
_ORIGIN_MARGIN = COST_PER_NAT
# Names that are given in Arabic script are less often foreign than those of the training pairs.
_FOREIGN_IN_ARABIC_SCRIPT = 3 * COST_PER_NAT // 2
_RERANKED = 3, 12
"""How many foreign and how many native spellings of a word the reranker chooses among."""


class WordSearch:
    """Reads words of one script, as native names or foreign ones or a mixture of the two."""

    def __init__(self, model: AutomatonModel, alphabet: Alphabet, script: Script) -> None:
        self._model, self._alphabet, self._script = model, alphabet, script
        self._searches = [_OriginSearch(model, o, alphabet, script) for o in model.origins]
        self._outputs = step_texts(model, alphabet, OTHER_SCRIPT[script])
        self._patterns = Patterns(model.rules)
        self._possible_shapes = dict.fromkeys(model.rules.letters["arabic"], 0)
        for step, shapes in zip(model.steps, model.step_shapes[:, 1].tolist(), strict=True):
            if step.arabic in self._possible_shapes:
                self._possible_shapes[step.arabic] |= shapes

    def best(
        self, words: Sequence[str], top: int, are_stems: bool = False, rerank: bool = True
    ) -> list[Ranked]:
        """The `top` cheapest spellings of each word. A word holds only letters and their marks.

        `are_stems` says that the words stand beside an Arabic particle, and so are native.
        """
        reranker = self._model.reranker if rerank and self._script == "arabic" else None
        if self._script == "arabic" and len(self._searches) > 1:
            words = self._with_ta_marbuta(words, are_stems)
        ranked = []
        for found in self.candidates(words, top, are_stems, reranker is not None):
            costs = found.costs if reranker is None else reranker.costs(found)
            order = np.lexsort([costs, found.owners])
            kept = order[np.arange(len(order)) - found.bounds[found.owners] < top]
            rows = list(zip(costs[kept].tolist(), self.spell(found.steps[kept]), strict=True))
            bounds = bounds_of(np.minimum(np.diff(found.bounds), top)).tolist()
            ranked += [rows[start:stop] for start, stop in pairwise(bounds)]
        return ranked

    def candidates(
        self, words: Sequence[str], top: int, are_stems: bool, to_rerank: bool
    ) -> Iterator[Candidates]:
        """For each batch of words, at least `top` spellings of each, if it has so many."""
        for start in range(0, len(words), _WORDS_AT_A_TIME):
            yield self._batch(words[start : start + _WORDS_AT_A_TIME], top, are_stems, to_rerank)

    def spell(self, paths: Ints) -> list[str]:
        """What each row of steps writes."""
        steps, (codes, starts) = paths[paths != NO_STEP], self._outputs
        return self._alphabet.decode(codes[expand_ranges(starts[steps], np.diff(starts)[steps])])

    def _batch(
        self, words: Sequence[str], top: int, are_stems: bool, to_rerank: bool
    ) -> Candidates:
        origins, script = self._model.origins, self._script
        bare = list(words)
        if not "".join(words).isalpha():
            bare = [self._alphabet.letters_of(word, script) for word in words]
        coded = self._alphabet.encode(bare)
        if are_stems or len(origins) == 1:
            likely = np.zeros((len(origins), len(words)), bool)
            likely[-1] = True
        else:
            likely = likely_origins(origins, coded, script)
        reranked = np.zeros(likely.shape, np.int64)
        if to_rerank:
            # Training's counts say more about a name that it saw often than the reranker can.
            reranked = np.outer(_RERANKED, likely[-1] & ~self._is_paired(coded))
        patterns = self._patterns.of_all(bare) if script == "arabic" else []
        allowed, hashes = self._allowed_shapes(words, bare, coded), prefix_hashes(coded)
        found = [
            origin.search(
                Queries(coded, tops, _margins(tops), hashes, origin.rows(patterns, coded), allowed)
            )
            for origin, tops in zip(self._searches, likely * np.maximum(reranked, top), strict=True)
        ]
        owners, *columns = _merged(found, _prior_costs(origins, script), reranked)
        bounds = owners.searchsorted(np.arange(len(words) + 1))
        entries = origins[0].attested.entries, origins[-1].attested.entries
        pattern_codes = encode("".join(patterns))
        return Candidates(
            coded, pattern_codes, are_stems, likely[0], entries, bounds, owners, *columns
        )

    def _is_paired(self, words: CodedWords) -> NDArray[np.bool_]:
        """Whether training saw each word more than once with one spelling, as a native name."""
        is_paired = np.empty(len(words.starts) - 1, bool)
        hashes = prefix_hashes(words)[words.starts[1:] - 1]
        find_paired(self._model.origins[-1].attested.entries, hashes, is_paired)
        return is_paired

    def _with_ta_marbuta(self, words: Sequence[str], are_stems: bool) -> list[str]:
        """Many people leave the dots off ة, so a rare native name's last ه is taken for one."""
        dotted = list(words)
        rows = [row for row, word in enumerate(words) if word[-1] == "ه" and _may_lack_dots(word)]
        if rows:
            coded = self._alphabet.encode(words[row] for row in rows)
            is_native = are_stems | ~likely_origins(self._model.origins, coded, "arabic")[0]
            for row in compress(rows, is_native & ~self._is_paired(coded)):
                dotted[row] = words[row][:-1] + "ة"
        return dotted

    def _allowed_shapes(self, words: Sequence[str], bare: list[str], coded: CodedWords) -> Ints:
        allowed = np.full(len(coded.codes), ANY_SHAPE, np.int32)
        if list(words) != bare:
            for word, letters, start in zip(words, bare, coded.starts.tolist(), strict=False):
                if word != letters:
                    shapes = allowed_shapes(word, self._model.rules, self._possible_shapes)
                    allowed[start : start + len(shapes)] = shapes
        return allowed


def likely_origins(
    origins: Sequence[OriginModel], words: CodedWords, script: Script, margin: int = _ORIGIN_MARGIN
) -> NDArray[np.bool_]:
    """For each origin and word, whether the word's letters make that origin worth a search."""
    costs = np.array([costs_of_words(origin.letters(script), words) for origin in origins])
    costs += np.array(_prior_costs(origins, script))[:, None]
    likely: NDArray[np.bool_] = costs <= costs.min(axis=0) + margin
    return likely


def _prior_costs(origins: Sequence[OriginModel], script: Script) -> list[int]:
    costs = [origin.prior_cost for origin in origins]
    if script == "arabic" and len(origins) > 1:
        costs[0] += _FOREIGN_IN_ARABIC_SCRIPT
    return costs


def _may_lack_dots(word: str) -> bool:
    """After a long a or u, as in شاه, the letter is nearly always a true ه."""
    return len(word) > 3 and word.isalpha() and word[-2] not in "او"


def _margins(tops: Ints) -> Ints:
    """The margins at which the shipped model's search is quickest."""
    margins: Ints = (COST_PER_NAT * (1.2 + 1.7 * np.log(tops.clip(1, 25)))).astype(np.int64)
    return margins


def _merged(found: list[Paths], prior_costs: list[int], reranked: Ints) -> tuple[Ints, ...]:
    """All origins' spellings as rows, by word and cost: their words, costs, hashes and steps, and
    whether each is among the first `reranked` [origin, word].

    The probabilities of a spelling that two origins have are added, and it takes the native steps.
    """
    parts = []
    for paths, prior_cost, most in zip(found, prior_costs, reranked, strict=True):
        rows = owners, ranks = np.nonzero(paths.costs != NO_SPELLING)
        costs = paths.costs[rows] + prior_cost
        parts.append((owners, costs, paths.hashes[rows], paths.steps[rows], ranks < most[owners]))
    owners, costs, hashes, steps, is_reranked = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort([hashes, owners])
    is_same = (np.diff(hashes[order]) == 0) & (np.diff(owners[order]) == 0)
    foreign, native = order[:-1][is_same], order[1:][is_same]
    both = np.logaddexp(costs[foreign] / -COST_PER_NAT, costs[native] / -COST_PER_NAT)
    costs[native] = np.rint(-COST_PER_NAT * both)
    is_reranked[native] |= is_reranked[foreign]
    kept = np.delete(np.arange(len(owners)), foreign)
    kept = kept[np.lexsort([costs[kept], owners[kept]])]
    return owners[kept], costs[kept], hashes[kept], steps[kept], is_reranked[kept]


class _OriginSearch:
    """Reads words of one script with the transducer of one origin."""

    def __init__(
        self, model: AutomatonModel, origin: OriginModel, alphabet: Alphabet, script: Script
    ) -> None:
        self._model, self._origin, self._alphabet, self._script = model, origin, alphabet, script
        self._first_rows = first_rows(origin.pattern_weights.patterns)

    @cached_property
    def _layout(self) -> SearchLayout:
        return lay_out(self._model, self._origin, self._alphabet, self._script)

    def rows(self, patterns: list[str], words: CodedWords) -> Ints:
        """Each symbol's row of pattern costs. Latin words have no patterns, and so no costs."""
        if not patterns:
            return np.zeros(len(words.codes), np.int64)
        return pattern_rows(patterns, self._first_rows)

    def search(self, queries: Queries) -> Paths:
        longest = int(np.diff(queries.words.starts).max())
        found = Paths.allocate(len(queries.tops), int(queries.tops.max()), longest)
        capacity = _FIRST_CAPACITY
        while queries.tops.any():
            buffers = SearchBuffers.allocate(self._layout, longest, capacity)
            if search(self._layout, self._origin.attested, queries, buffers, found):
                break
            capacity *= 4
            if capacity > _MAX_CAPACITY:
                raise UserError(
                    "this model rates too many spellings alike. "
                    "Ask for fewer, or train it on more pairs"
                )
        return found

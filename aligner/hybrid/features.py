"""A candidate's row of inputs, and the kernel that takes a network over all of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.hybrid.candidates import SIMILARITIES, Candidates
from aligner.hybrid.collecting import BASIC_FACTS, FACTS
from aligner.hybrid.context import (
    CONTEXT_COLUMNS,
    FURTHER_CONTEXT_COLUMNS,
    Picture,
    describe_context,
    describe_further_context,
    draw,
)
from aligner.hybrid.network import (
    LOG_ODDS_SCALE,
    WIDTH,
    Floats,
    Inputs,
    Weights,
    correction,
    sum_categories,
)
from bitext.kernels.compiling import kernel
from bitext.kernels.simd import LANES, aligned_zeros
from bitext.text.vocabulary import lengths_of

_BASIC_COLUMNS = CONTEXT_COLUMNS + BASIC_FACTS
_ENCODER_COLUMNS = SIMILARITIES + CONTEXT_COLUMNS
_FURTHER_COLUMNS = FACTS - BASIC_FACTS + FURTHER_CONTEXT_COLUMNS


class Layout(NamedTuple):
    """A row has the basic columns, then any of the encoder, then the further ones if `extended`.

    The networks of the first saved aligners are not extended.
    """

    embeddings: bool
    extended: bool = True

    @property
    def columns(self) -> int:
        optional = self.embeddings * _ENCODER_COLUMNS + self.extended * _FURTHER_COLUMNS
        return _BASIC_COLUMNS + optional


LAYOUTS = {
    layout.columns: layout
    for layout in (Layout(a, b) for a in (False, True) for b in (False, True))
}
"""The layout of each number of inputs."""


class ScoringBuffers(NamedTuple):
    """Room for scoring any one sentence pair of some candidates."""

    links: Picture
    attention: Picture
    numbers: Floats
    word_sums: Floats  # `WIDTH` values for each source word, then for each target word.
    summed: NDArray[np.bool_]
    hidden: Floats

    @classmethod
    def of(cls, candidates: Candidates) -> "ScoringBuffers":
        links, words = Picture.with_room(*candidates.longest), sum(candidates.longest)
        attention = Picture.with_room(*candidates.longest) if len(candidates.attention) else links
        rows = int(lengths_of(candidates.cells.bounds).max())
        return cls(
            links,
            attention,
            np.empty(rows * max(LAYOUTS) + LANES, np.float32),
            aligned_zeros(words * WIDTH),
            np.empty(words, bool),
            aligned_zeros(WIDTH),
        )


def describe(
    candidates: Candidates, probability: Floats, wanted: NDArray[np.bool_], layout: Layout
) -> Inputs:
    """A network's inputs for the `wanted` candidates, given the probability of all."""
    cells, buffers = candidates.cells, ScoringBuffers.of(candidates)
    numbers = np.empty((np.count_nonzero(wanted), layout.columns), np.float32)
    flat = numbers.reshape(-1)
    for n in range(len(cells.bounds) - 1):
        flat = flat[_describe(candidates, n, probability, wanted, layout, buffers, flat) :]
    categories = [
        candidates.categories[0][cells.source[wanted]],
        candidates.categories[1][cells.target[wanted]],
        candidates.pair_categories[wanted],
    ]
    return Inputs(numbers, np.concatenate(categories, axis=1))


@kernel
def _describe(
    candidates: Candidates,
    n: int,
    probability: Floats,
    wanted: NDArray[np.bool_],
    layout: Layout,
    buffers: ScoringBuffers,
    into: Floats,
) -> int:
    """Write the rows of a sentence pair's wanted candidates, and return the number of values."""
    cells, at = candidates.cells, 0
    draw(cells, n, probability, buffers.links)
    if layout.embeddings:
        draw(cells, n, candidates.attention, buffers.attention)
    for k in range(cells.bounds[n], cells.bounds[n + 1]):
        if not wanted[k]:
            continue
        facts = candidates.facts[k]
        describe_context(cells, n, k, buffers.links, into, at)
        for column in range(BASIC_FACTS):
            into[np.uint64(at + CONTEXT_COLUMNS + column)] = facts[column]
        at += _BASIC_COLUMNS
        if layout.embeddings:
            for column in range(SIMILARITIES):
                into[at + column] = candidates.similarities[k, column]
            describe_context(cells, n, k, buffers.attention, into, at + SIMILARITIES)
            at += _ENCODER_COLUMNS
        if layout.extended:
            for column in range(FACTS - BASIC_FACTS):
                into[np.uint64(at + column)] = facts[BASIC_FACTS + column]
            at += _FURTHER_COLUMNS
            describe_further_context(
                cells, n, k, buffers.links, candidates.heads, into, at - FURTHER_CONTEXT_COLUMNS
            )
    return at


@kernel
def rescore(
    candidates: Candidates,
    probability: Floats,
    wanted: NDArray[np.bool_],
    layout: Layout,
    weights: Weights,
    looks: tuple[NDArray[np.intp], ...],
    buffers: ScoringBuffers,
) -> None:
    """Replace the probability of each wanted candidate by the network's."""
    cells, numbers, sums = candidates.cells, buffers.numbers, buffers.word_sums
    for n in range(len(cells.bounds) - 1):
        _describe(candidates, n, probability, wanted, layout, buffers, numbers)
        firsts = cells.source_bounds[n], cells.target_bounds[n] - candidates.longest[0]
        for slot in range(len(buffers.summed)):
            buffers.summed[slot] = False
        at = 0
        for k in range(cells.bounds[n], cells.bounds[n + 1]):
            if not wanted[k]:
                continue
            words = cells.source[k], cells.target[k]
            slots = words[0] - firsts[0], words[1] - firsts[1]
            for side in range(2):
                if not buffers.summed[slots[side]]:  # A word's candidates share its categories.
                    buffers.summed[slots[side]] = True
                    own = candidates.categories[side][words[side]]
                    sum_categories(weights.table, own, looks[side], sums, slots[side] * WIDTH)
            places, pairs = (slots[0] * WIDTH, slots[1] * WIDTH), candidates.pair_categories[k]
            log_odds = numbers[at] * np.float32(LOG_ODDS_SCALE)
            log_odds += correction(weights, numbers, at, sums, places, pairs, buffers.hidden)
            probability[k] = np.float32(1) / (np.float32(1) + np.exp(-log_odds))
            at += weights.inputs

"""The four steps. Each sees the links of those before it, and adds its own."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import UPOS
from aligner.corpus.evidence import Evidence
from aligner.corpus.reasons import Reason
from aligner.corpus.shards import Cells
from aligner.lexicon.lookup import Matches
from aligner.rules.compounds import pair_compounds
from aligner.rules.grammar import AFFINITY, transfer_orders
from aligner.rules.kernels import UNLINKED, Requirements
from aligner.rules.partial_links import NewLinks, PartialLinks
from bitext.kernels.grouping import best_in_groups, cross
from bitext.text.vocabulary import join_keys

# Chosen on the development set.
_CONTENT_ENTRY = Requirements(
    floor=0.15, reach=2.0, crossing=0.5, beside=0.2, least=0.003, margin=1.1
)
_FUNCTION_ENTRY = Requirements(
    floor=0.0, reach=1.0, crossing=2.0, beside=0.2, least=0.04, margin=2.0
)
_COGNATE = Requirements(floor=0.5, reach=4.0, crossing=1.0, beside=0.2, least=0.1, margin=1.0)
_SAME_CATEGORY = Requirements(
    floor=0.0, reach=8.0, crossing=1.0, beside=0.2, least=0.45, margin=1.2
)
_LEAST_PHRASE = 0.2
_TRANSFER_CONFIDENCE = 0.5

_MAY_BE_COGNATE = np.isin(UPOS, ["PROPN", "NUM", "X", "PUNCT", "SYM"])
_SURE_COGNATE = 0.9


class Clues(NamedTuple):
    """What is known of a shard before any link is made."""

    entries: Matches
    cognates: Evidence


Step = Callable[[PartialLinks, Clues], Iterator[NewLinks]]


class RuleLinks(NamedTuple):
    """The links that the cascade made, in order of cell."""

    cells: Cells
    confidence: NDArray[np.float32]
    reason: NDArray[np.uint8]

    @classmethod
    def none(cls) -> "RuleLinks":
        return cls(*Evidence.none(), np.empty(0, np.uint8))


def look_up_lemmas(partial_links: PartialLinks, clues: Clues) -> Iterator[NewLinks]:
    """Link the entries for content words, then those of several words, then the rest."""
    spans, strength = clues.entries
    single = spans.source_end - spans.source_first + spans.target_end - spans.target_first == 2
    cells = join_keys(spans.source_first, spans.target_first)
    best = single.nonzero()[0][best_in_groups(cells[single], strength[single])]
    sources, targets = spans.source_first[best], spans.target_first[best]
    content = partial_links.source.content[sources] & partial_links.target.content[targets]
    yield partial_links.link_best(
        sources[content], targets[content], strength[best[content]], _CONTENT_ENTRY
    )
    phrases = np.flatnonzero(~single & (strength >= _LEAST_PHRASE))
    phrases = phrases[np.argsort(-strength[phrases], kind="stable")]
    yield partial_links.fill(
        spans.take(phrases), np.zeros(len(phrases), np.int8), strength[phrases]
    )
    yield partial_links.link_best(
        sources[~content], targets[~content], strength[best[~content]], _FUNCTION_ENTRY
    )


def match_cognates(partial_links: PartialLinks, clues: Clues) -> Iterator[NewLinks]:
    """Link names, numbers and marks. Any other word must leave no doubt, as a loanword does."""
    cells, strength = clues.cognates
    sources, targets = partial_links.shard.places(cells)
    allowed = _MAY_BE_COGNATE[partial_links.tags[0][sources]] | (strength >= _SURE_COGNATE)
    yield partial_links.link_best(sources[allowed], targets[allowed], strength[allowed], _COGNATE)


def match_categories(partial_links: PartialLinks, clues: Clues) -> Iterator[NewLinks]:
    """Link content words of like category that lie among the same links."""
    sides = partial_links.source, partial_links.target
    sources, targets = (np.flatnonzero(side.content & (side.low == UNLINKED)) for side in sides)
    left, right = cross(
        sources.searchsorted(partial_links.source.bounds),
        targets.searchsorted(partial_links.target.bounds),
    )
    sources, targets = sources[left], targets[right]
    affinity = AFFINITY[partial_links.tags[0][sources], partial_links.tags[1][targets]]
    yield partial_links.link_best(sources, targets, affinity, _SAME_CATEGORY)


def transfer_compounds(partial_links: PartialLinks, clues: Clues) -> Iterator[NewLinks]:
    """Link the other words of two compounds that share a link, in the order that a rule gives."""
    pairs = pair_compounds(partial_links)
    source, target = (analysis.compounds for analysis in partial_links.analyses)
    kinds = source.kind[pairs.source], target.kind[pairs.target]
    orders = transfer_orders(source.kinds, target.kinds)[kinds]
    ruled = np.flatnonzero(orders)
    confidence = np.full(len(ruled), _TRANSFER_CONFIDENCE, np.float32)
    yield partial_links.fill(pairs.spans.take(ruled), orders[ruled], confidence)


STEPS: dict[Reason, Step] = {
    Reason.LEXICON: look_up_lemmas,
    Reason.COGNATE: match_cognates,
    Reason.CATEGORY: match_categories,
    Reason.COMPOUND: transfer_compounds,
}
STEP_NAMES = tuple(reason.name.lower() for reason in STEPS)


def run_cascade(
    partial_links: PartialLinks, clues: Clues, skipped: Collection[str] = ()
) -> RuleLinks:
    """Run the steps but those whose names are `skipped`."""
    none = np.empty(0, np.int64)
    made = [(none, none, np.empty(0, np.float32), np.empty(0, np.uint8))]
    for name, (reason, step) in zip(STEP_NAMES, STEPS.items(), strict=True):
        if name not in skipped:
            made += [
                (*new, np.full(len(new.source), reason, np.uint8))
                for new in step(partial_links, clues)
            ]
    sources, targets, confidence, reasons = map(np.concatenate, zip(*made, strict=True))
    order = np.argsort(join_keys(sources, targets), kind="stable")
    cells = partial_links.shard.cells(sources[order], targets[order])
    return RuleLinks(cells, confidence[order], reasons[order])

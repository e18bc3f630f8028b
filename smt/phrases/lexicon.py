"""Putting a lexicon's pairs and weights directly into a phrase table."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.vocabulary import bounds_of, expand_ranges, number_strings
from smt.hashing import number_keys
from smt.phrases.table import PAIR, Pairs, PhraseTable, PhraseText

_LEAST_WEIGHT = 1e-7


class LexiconPair(NamedTuple):
    """Prepared words, at least one a side, and a weight from 0 to 1."""

    source: list[str]
    target: list[str]
    weight: float


def add_lexicon(table: PhraseTable, lexicon: Sequence[LexiconPair]) -> PhraseTable:
    """Give every pair one more score, e to the power of its weight, which tuning can weigh.

    A pair that the table lacks is added, with its weight for the other scores and the table's
    average for reordering.
    """
    text, listed = _extended_text(table.text, lexicon)
    listed["reordering"] = len(table.reordering)
    shares = np.bincount(table.pairs["reordering"], minlength=len(table.reordering)) / len(table)
    reordering = np.vstack([table.reordering, (shares[:, None] * table.reordering).sum(0)])

    every = np.concatenate([table.pairs, listed])
    numbers, firsts = number_keys(text.source_keys(every), text.target_keys(every))
    weights = np.zeros(len(firsts), np.float32)
    np.maximum.at(weights, numbers[len(table) :], [pair.weight for pair in lexicon])
    added = firsts[firsts >= len(table)]
    kept = np.concatenate([np.arange(len(table)), added], dtype=np.int64)

    scores = np.empty((len(kept), table.scores.shape[1] + 1), np.float32)
    scores[: len(table), :-1] = table.scores
    scores[len(table) :, :-1] = np.maximum(weights[numbers[added], None], _LEAST_WEIGHT)
    scores[:, -1] = np.exp(weights[numbers[kept]])
    counts = None if table.counts is None else np.pad(table.counts, ((0, len(added)), (0, 0)))
    return PhraseTable.indexed(text, every.take(kept), scores, reordering.astype("f4"), counts)


def _extended_text(text: PhraseText, lexicon: Sequence[LexiconPair]) -> tuple[PhraseText, Pairs]:
    """The text with the lexicon after it, linked along each pair's diagonal, and those pairs."""
    pairs = np.zeros(len(lexicon), PAIR)

    def extend(
        side: str, words: list[str], ids: NDArray[np.int32], phrases: list[list[str]]
    ) -> tuple[list[str], NDArray[np.int32]]:
        pairs[f"{side}_length"] = list(map(len, phrases))
        pairs[f"{side}_start"] = len(ids) + bounds_of(pairs[f"{side}_length"])[:-1]
        all_words, numbers = number_strings(chain(words, *phrases))
        return all_words, np.append(ids, numbers[len(words) :])

    source_words, source = extend(
        "source", text.source_words, text.source, [p.source for p in lexicon]
    )
    target_words, target = extend(
        "target", text.target_words, text.target, [p.target for p in lexicon]
    )
    owners = pairs.repeat(pairs["target_length"])
    offsets = expand_ranges(np.zeros(len(pairs), np.int32), pairs["target_length"])
    partners = owners["source_start"] + offsets * owners["source_length"] // owners["target_length"]
    link_bounds = np.append(text.link_bounds, len(text.partners) + 1 + np.arange(len(partners)))
    partners = np.append(text.partners, partners)
    return PhraseText(source_words, target_words, source, target, link_bounds, partners), pairs

"""Pairs of words, compounds and names, counted over an alignment."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.alignment import Alignment
from aligner.lexicon.terms import Terms, compound_terms, name_compounds, word_terms
from bitext.vocabulary import join_keys, split_keys

HEADER = ("source", "target", "kind", "count", "weight")

_DOUBT = 0.5  # Keeps a pair seen once below one seen often.


class MinedPair(NamedTuple):
    """`kind` is word, compound or name. `weight`, from 0 to 1, says how far to trust the pair.

    It is the pair's links, each counted by its probability, over the geometric mean of its two
    terms' frequencies plus one half.
    """

    source: str
    target: str
    kind: str
    links: int
    weight: float


def mine_lexicon(
    alignment: Alignment, surface: bool = False, function_words: bool = False
) -> list[MinedPair]:
    """The pairs, surest first: of lemmas, or with `surface` of words as they were written."""
    corpus, analyses = alignment.corpus, alignment.analyses
    source, target = (
        word_terms(text, analysis, surface, function_words)
        for text, analysis in zip(alignment.texts, analyses or (None, None), strict=True)
    )
    linked = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))]
    for index, links in enumerate(alignment.shards):
        left, right = corpus.as_given(*corpus.shard(index).rows(links.cells))
        alike = (source.ids[left] >= 0) & (target.ids[right] >= 0)
        alike &= source.content[left] == target.content[right]
        left, right, probability = left[alike], right[alike], links.probability[alike]
        # A word linked to several is part of a phrase, and translates none of them alone.
        alone = _occurs_once(left) & _occurs_once(right)
        linked.append((left[alone], right[alone], probability[alone]))
    left, right, probability = map(np.concatenate, zip(*linked, strict=True))
    pairs = list(_count(source, target, left, right, probability, "word"))
    if analyses:
        left, right = alignment.compounds
        names = [name_compounds(analysis) for analysis in analyses]
        names[0][left] = names[1][right] = names[0][left] | names[1][right]
        source, target = (
            compound_terms(*side, surface) for side in zip(analyses, names, strict=True)
        )
        pairs += _count(source, target, left, right, np.ones(len(left)), "compound")
    return sorted(pairs, key=lambda pair: (-pair.weight, -pair.links, pair))


def lexicon_rows(pairs: Iterable[MinedPair]) -> Iterator[tuple[str, ...]]:
    """The cells that go under `HEADER`."""
    for source, target, kind, links, weight in pairs:
        yield source, target, kind, str(links), f"{weight:.4f}"


def lexicon_lines(pairs: Iterable[MinedPair]) -> Iterator[str]:
    return map("\t".join, chain([HEADER], lexicon_rows(pairs)))


def _occurs_once(rows: NDArray[np.int32]) -> NDArray[np.bool_]:
    _, which, counts = np.unique(rows, return_inverse=True, return_counts=True)
    return counts[which] == 1


def _count(
    source: Terms,
    target: Terms,
    left: NDArray[np.integer],
    right: NDArray[np.integer],
    probability: NDArray[np.floating],
    kind: str,
) -> Iterator[MinedPair]:
    """`left` and `right` are the linked instances of each side's terms."""
    keys, pair = np.unique(join_keys(source.ids[left], target.ids[right]), return_inverse=True)
    sources, targets = split_keys(keys)
    counts = np.bincount(pair)
    frequencies = source.frequencies()[sources] * target.frequencies()[targets]
    weights = np.minimum(np.bincount(pair, probability) / (np.sqrt(frequencies) + _DOUBT), 1)
    # Latin script shows its names, so either side's word is enough.
    named = np.maximum(
        *(np.bincount(pair, t.name[at]) for t, at in ((source, left), (target, right)))
    )
    columns = sources, targets, 2 * named > counts, counts, weights.round(4)
    for s, t, is_name, count, weight in zip(*(c.tolist() for c in columns), strict=True):
        terms = source.spellings[s], target.spellings[t]
        # This also keeps out whatever a spreadsheet would take for a formula.
        if all(term[:1].isalnum() for term in terms) and all(
            any(map(str.isalpha, t)) for t in terms
        ):
            yield MinedPair(*terms, "name" if is_name else kind, count, weight)

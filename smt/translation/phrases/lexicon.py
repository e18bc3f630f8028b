"""Putting the pairs of lexicons directly into a phrase table, with scores of their own.

A pair that the table lacks is added, with its weight for the four usual scores and no preference
in reordering. The corpus's counts do not change.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.links import Links
from bitext.runtime.scratch import SpillFolder
from bitext.text.vocabulary import TokenizedText, lengths_of
from smt.translation.phrases.linked_text import LinkedCorpus
from smt.translation.phrases.records import COUNT, LISTED_ROW, Records
from smt.translation.phrases.table import PAIR

_LEAST_WEIGHT = 1e-7
_LEXICON_WEIGHT = 1.0
_USUAL_SCORES = 4


class LexiconPair(NamedTuple):
    """Prepared words, at least one a side, and a weight from 0 to 1."""

    source: list[str]
    target: list[str]
    weight: float

    def diagonal(self) -> list[tuple[int, int]]:
        return [(n * len(self.source) // len(self.target), n) for n in range(len(self.target))]


def as_texts(lexicon: Sequence[LexiconPair]) -> tuple[TokenizedText, TokenizedText]:
    return (
        TokenizedText.from_lines(" ".join(pair.source) for pair in lexicon),
        TokenizedText.from_lines(" ".join(pair.target) for pair in lexicon),
    )


class Listing(NamedTuple):
    """Pairs that bring columns of their own, which are 0 for all other pairs."""

    pairs: Sequence[LexiconPair]
    values: NDArray[np.floating]
    """The pairs' feature values, which are natural logs: shape (pairs, len(weights))."""
    weights: tuple[float, ...]
    """The weights from which tuning starts."""

    @classmethod
    def by_weight(cls, pairs: Sequence[LexiconPair]) -> "Listing":
        """One column, which holds each pair's weight."""
        return cls(pairs, np.array([[pair.weight] for pair in pairs]), (_LEXICON_WEIGHT,))


def merge_listings(listings: Sequence[Listing]) -> tuple[list[LexiconPair], NDArray[np.float32]]:
    """The distinct pairs and their whole rows of scores. Row 0 is for pairs that are not listed.

    Of a pair that is listed twice, the entry with the greater weight counts.
    """
    rows: dict[tuple[str, ...], int] = {}
    keys = [[(*pair.source, "", *pair.target) for pair in own.pairs] for own in listings]
    numbers = [[rows.setdefault(key, len(rows) + 1) for key in own] for own in keys]
    best: dict[int, LexiconPair] = {}
    columns = []
    for listing, own in zip(listings, numbers, strict=True):
        values = np.zeros((len(rows) + 1, len(listing.weights)), np.float32)
        for entry in np.argsort([pair.weight for pair in listing.pairs], kind="stable").tolist():
            row, pair = own[entry], listing.pairs[entry]
            values[row] = listing.values[entry]
            best[row] = max(best.get(row, pair), pair, key=lambda pair: pair.weight)
        columns.append(np.exp(values))
    pairs = [best[row] for row in rows.values()]
    weights = np.array([1, *(max(pair.weight, _LEAST_WEIGHT) for pair in pairs)], np.float32)
    return pairs, np.column_stack([*[weights] * _USUAL_SCORES, *columns])


def list_after(
    corpus: LinkedCorpus, listed: Sequence[LexiconPair], spill_folder: SpillFolder
) -> tuple[LinkedCorpus, Records]:
    """The corpus with a line for each pair, and their records, which have a count of 0."""
    first = len(corpus.source)
    source, target = as_texts(listed)
    corpus = LinkedCorpus(
        corpus.source.extended(source, spill_folder),
        corpus.target.extended(target, spill_folder),
        corpus.links.extended(Links.from_lists(pair.diagonal() for pair in listed), spill_folder),
    )
    pairs = np.zeros(len(listed), PAIR)
    for side, text in ("source", source), ("target", target):
        pairs[f"{side}_start"], pairs[f"{side}_length"] = text.bounds[:-1], lengths_of(text.bounds)
    sides = corpus.read(range(first, len(corpus.source)))
    ones = np.ones(len(source.ids)), np.ones(len(target.ids))
    records = Records.pack(sides, ones, corpus.start_of(first), pairs)
    starts = records.bounds[:-1]
    records.values[starts + COUNT] = 0
    records.values[starts + LISTED_ROW] = np.arange(1, len(listed) + 1)
    return corpus, records


def add_to_rows(rows: Iterable[str], listings: Sequence[Listing]) -> Iterator[str]:
    """Add the listings' pairs and columns to the rows of a table that Moses made."""
    pairs, scores = merge_listings(listings)
    waiting: dict[str, dict[str, int]] = {}
    for number, pair in enumerate(pairs, 1):
        waiting.setdefault(" ".join(pair.source), {})[" ".join(pair.target)] = number
    further = [" ".join(f"{score:g}" for score in row[_USUAL_SCORES:]) for row in scores]

    def added_row(number: int) -> str:
        pair = pairs[number - 1]
        links = (f"{source}-{target}" for source, target in pair.diagonal())
        fields = pair.source, pair.target, (f"{score:g}" for score in scores[number]), links
        return " ||| ".join(map(" ".join, fields)) + " ||| 0 0 0 ||| |||"

    for source, group in groupby((row.split(" ||| ", 3) for row in rows), lambda row: row[0]):
        listed = waiting.pop(source, {})
        for _, target, usual, rest in group:
            yield f"{source} ||| {target} ||| {usual} {further[listed.pop(target, 0)]} ||| {rest}"
        yield from map(added_row, listed.values())
    for listed in waiting.values():
        yield from map(added_row, listed.values())

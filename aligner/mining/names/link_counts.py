"""Counting the links from English words that may be names."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.alignment import Alignment
from aligner.analysis import UPOS, Analysis, analyze
from aligner.mining.names.words import RunningWords, arabic_words, latin_words
from bitext.kernels.grouping import best_in_groups, is_among
from bitext.kernels.hashing import number_keys
from bitext.segmenter import Kind
from bitext.text.code_points import Trait
from bitext.text.vocabulary import bounds_of, expand_ranges, join_keys, lengths_of, split_keys
from bitext.text.word_array import WordArray

_NAME, _ADJECTIVE = UPOS.index("PROPN"), UPOS.index("ADJ")
_IS_CLITIC = np.isin(np.arange(len(Kind)), [Kind.CONJUNCTION, Kind.PREPOSITION])
_JOINTS = (" ", "-", "")
PROBABILITY_STEPS = 20


class LinkedWords(NamedTuple):
    """Two linked words. A neighbour is given if it is linked to the same word, else it is empty."""

    latin_before: str  # With the space or hyphen that joins it, if any.
    latin: str
    latin_after: str
    arabic_before: str
    arabic: str
    arabic_after: str
    clitics: int  # How many of the Arabic word's letters the segmenter cuts from its start.


class NameLink(NamedTuple):
    """Two linked words, and the evidence that they are a name."""

    words: LinkedWords
    name_class: int
    latin_is_name: int
    latin_is_adjective: int
    arabic_is_name: int
    arabic_is_adjective: int
    probability_steps: int  # The link's probability, in whole steps so that sums have no order.


def count_links(alignment: Alignment) -> Counter[NameLink]:
    """Count the links of `alignment` that may join names. The counts of parts can be added."""
    corpus = alignment.corpus
    if not corpus.has_arabic_target:
        return Counter()
    (text, other), (english, arabic) = corpus.texts, corpus.analyses or (None, None)
    left, right, probability = _token_links(alignment)
    if not len(left):
        return Counter()
    english, arabic = english or analyze(text, "en"), arabic or analyze(other, "ar")
    latin_side, arabic_side = latin_words(text), arabic_words(other)
    link, i = _words_in(latin_side, left)
    which, j = _words_in(arabic_side, right[link])
    link, i = link[which], i[which]

    capital = (latin_side.spellings.traits.first & Trait.UPPER > 0)[latin_side.ids]
    opens_line = np.diff(latin_side.line, prepend=-1) > 0
    latin_named, arabic_named = _named(english, latin_side), _named(arabic, arabic_side)
    may_be_name = (latin_named | (capital & ~opens_line))[i] | (capital[i] & arabic_named[j])
    if not may_be_name.any():
        return Counter()
    linked = np.sort(join_keys(i, j))
    link, i, j = link[may_be_name], i[may_be_name], j[may_be_name]

    def is_linked(i: NDArray[np.int32], j: NDArray[np.int32]) -> NDArray[np.bool_]:
        return is_among(join_keys(i, j), linked)

    columns = []
    for step in (-1, 1):
        beside = (i + step).clip(0, len(latin_side.ids) - 1)
        same_token = latin_side.token[beside] == latin_side.token[i]
        # "in" and "the" are linked to a name for the sake of its clitics.
        joins = is_linked(i + step, j) & (same_token | capital[beside])
        touches = abs(latin_side.rows[beside] - latin_side.rows[i]) == 1
        columns += [np.where(joins, latin_side.ids[beside], -1), joins * same_token * (1 + touches)]
        columns += [
            np.where(is_linked(i, j + step), arabic_side.ids.take(j + step, mode="clip"), -1)
        ]
    rows, other_rows = latin_side.rows[i], arabic_side.rows[j]
    name_class = english.name_class[rows]
    columns += [
        latin_side.ids[i],
        arabic_side.ids[j],
        _clitics_before(arabic, other_rows),
        np.where(name_class, name_class, arabic.name_class[other_rows]),
        latin_named[i],
        english.tags[rows] == _ADJECTIVE,
        arabic_named[j],
        arabic.tags[other_rows] == _ADJECTIVE,
        (probability[link] * PROBABILITY_STEPS).round().astype(np.int32),
    ]
    numbers, first = number_keys(*(column.astype(np.int32) for column in columns))
    distinct = [column[first].astype(np.int32) for column in columns]
    return _spelled(distinct, np.bincount(numbers), latin_side.spellings, arabic_side.spellings)


def _token_links(
    alignment: Alignment,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]:
    """Link the tokens of the aligner's own texts, in which every pair has English first.

    Tokens are counted through the whole text. The surest link between two speaks for them.
    """
    corpus, found = alignment.corpus, [(np.empty(0, np.int64), np.empty(0, np.float32))]
    for index, links in enumerate(alignment.shards):
        shard = corpus.shard(index)
        rows, lines = shard.rows(links.cells), shard.lines[links.cells.sentence]
        sides = zip(corpus.texts, rows, strict=True)
        keys = join_keys(*(text.text.bounds[lines] + text.token[row] for text, row in sides))
        usable = ~(corpus.source.clings(rows[0]) & corpus.target.clings(rows[1]))
        found.append((keys[usable], links.probability[usable]))
    keys, probability = map(np.concatenate, zip(*found, strict=True))
    best = best_in_groups(keys, probability)
    return *split_keys(keys[best]), probability[best]


def _words_in(
    words: RunningWords, tokens: NDArray[np.int32]
) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """List the words of these tokens, as each one's index into `tokens` and into `words`."""
    bounds = bounds_of(np.bincount(words.token, minlength=tokens.max(initial=0) + 1))
    first, sizes = bounds[tokens], lengths_of(bounds)[tokens]
    return np.arange(len(tokens)).repeat(sizes), expand_ranges(first, sizes)


def _named(analysis: Analysis, words: RunningWords) -> NDArray[np.bool_]:
    return (analysis.tags[words.rows] == _NAME) | (analysis.name_class[words.rows] > 0)


def _clitics_before(analysis: Analysis, stems: NDArray[np.intp]) -> NDArray[np.int64]:
    count = np.zeros(len(stems), np.int64)
    attached = np.ones(len(stems), bool)
    for step in (1, 2, 3):  # At most an article, a preposition and a conjunction.
        rows = (stems - step).clip(0)
        attached &= (analysis.start[(stems - step + 1).clip(0)] > 0) & (
            analysis.kind[rows] > Kind.PUNCTUATION
        )
        count += attached & _IS_CLITIC[analysis.kind[rows]]
    return count


def _spelled(
    columns: list[NDArray[np.int32]], counts: NDArray[np.intp], latin: WordArray, arabic: WordArray
) -> Counter[NameLink]:
    """Turn the distinct rows of numbers into links. A word that is absent has the number -1."""
    before, joint_before, previous, after, joint_after, following, word, other, *rest = columns
    names, others, joints = (np.array([*it, ""], object) for it in (latin, arabic, _JOINTS))
    spelled = (
        names[before] + joints[np.where(before < 0, -1, joint_before)],
        names[word],
        joints[np.where(after < 0, -1, joint_after)] + names[after],
        *(others[previous], others[other], others[following], rest[0]),
    )
    words = map(LinkedWords._make, zip(*(column.tolist() for column in spelled), strict=True))
    links = map(NameLink._make, zip(words, *(it.tolist() for it in rest[1:]), strict=True))
    return Counter(dict(zip(links, counts.tolist(), strict=True)))

"""One side of a lexicon, as a trie of folded words, and finding its phrases in running text."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.grouping import find_keys
from bitext.languages import Language
from bitext.segmenter import Kind
from bitext.segmenter.characters import clean_tokens
from bitext.text.code_points import LINE_FEED, CharacterTable, Codes, decode
from bitext.text.folding import fold_words
from bitext.text.segmented import segment_text
from bitext.text.vocabulary import TokenizedText, bounds_of, join_keys, lengths_of
from bitext.text.word_array import WordArray, WordIndex

LONGEST_PHRASE = 12
"""In segments, not counting Arabic articles. A longer entry is never matched."""

Ints = NDArray[np.int32]

_SPACE, _A, _Z = b" az"
_PLAIN_SPACES = CharacterTable(lambda c: _SPACE if c.isspace() and c != "\n" else ord(c))


class Occurrences(NamedTuple):
    """Phrases found in a span, in order: the places `first` to `last`, both included."""

    first: NDArray[np.intp]
    last: NDArray[np.intp]
    node: NDArray[np.intp]


@dataclass(frozen=True)
class Phrases:
    """Edge e joins a node and a word, and leads to node e + 1. Node 0 is the empty phrase."""

    language: Language
    words: WordIndex
    edges: NDArray[np.int64]

    @classmethod
    def build(cls, terms: Sequence[str], language: Language) -> tuple["Phrases", Ints]:
        """The trie, and three nodes for each term: cut as running text is, uncut, and its family.

        A word alone may look as if it had a clitic (وزير) where its lemma shows that it has none.
        """
        spaced = _PLAIN_SPACES[WordArray.of(terms).codes]
        text = segment_text(
            TokenizedText.from_utf8(decode(spaced).encode("utf-8", "surrogatepass")), language
        )
        table, single = text.segments, lengths_of(text.text.bounds) == 1
        tokens = clean_tokens(text.text.type_array, language.spelling)
        uncut = fold_words(WordArray(tokens.codes, tokens.bounds), language)
        forms = fold_words(table.form_array, language)
        words, ids = WordArray.joined([forms, uncut, family_keys(uncut)]).numbered()
        kept = table.kind[text.rows] != Kind.ARTICLE
        cut_ids, bounds = ids[table.form_ids[text.rows[kept]]], bounds_of(kept)[text.bounds]
        sequence = np.concatenate([cut_ids, ids[len(forms) :]])
        token = len(cut_ids) + np.append(text.text.ids, 0)[text.text.bounds[:-1]]
        starts = np.concatenate([bounds[:-1], token, token + len(uncut)])
        lengths = np.concatenate([lengths_of(bounds), single, single])
        lengths[lengths > LONGEST_PHRASE] = 0

        nodes, edges = np.zeros(len(starts), np.int32), np.empty(0, np.int64)
        for depth in range(lengths.max(initial=0)):
            going = np.flatnonzero(lengths > depth)
            steps = join_keys(nodes[going], sequence[starts[going] + depth])
            level, which = np.unique(steps, return_inverse=True)
            nodes[going] = len(edges) + 1 + which
            edges = np.concatenate([edges, level])
        return cls(language, WordIndex(words), edges), nodes.reshape(3, -1)

    def ids_of(self, forms: Sequence[str], lemmas: Sequence[str]) -> tuple[Ints, Ints, Ints]:
        """The ids of some forms, of some lemmas, and of those lemmas' families."""
        folded = fold_words(lemmas, self.language)
        ways = fold_words(forms, self.language), folded, family_keys(folded)
        return self.words.find(ways[0]), self.words.find(ways[1]), self.words.find(ways[2])

    def find(
        self, words: tuple[Ints, Ints, Ints], kind: NDArray[np.uint8], bounds: NDArray[np.int64]
    ) -> Occurrences:
        """Find the phrases of some sentences, given each place's form, lemma and family.

        A phrase goes on past an Arabic article, and stops at the end of its sentence.
        """
        found = np.empty((3, 3 * len(kind)), np.intp)
        trie = self.edges, self._first_edges, self._edge_bounds
        while (size := _find_phrases(*trie, words, kind, bounds, found)) > found.shape[1]:
            found = np.empty((3, 2 * size), np.intp)
        return Occurrences(*found[:, :size])

    @cached_property
    def _first_edges(self) -> NDArray[np.intp]:
        """For each word and for any other, its edge from the root, or the number of edges."""
        return np.append(find_keys(self.edges, np.arange(len(self.words))), len(self.edges))

    @cached_property
    def _edge_bounds(self) -> NDArray[np.int64]:
        """Node n is left by the edges `_edge_bounds[n]:_edge_bounds[n + 1]`."""
        return bounds_of(np.bincount(self.edges >> 32, minlength=len(self.edges) + 1))


def family_keys(folded: Sequence[str]) -> WordArray:
    """Return the key that each folded word shares with the words derived from it.

    A key starts with a space, which no word does.
    """
    rules, prefixes, endings, weak = _family_rules()
    words = WordArray.of(folded)
    words = words.cut(words.affix_lengths(prefixes, rules["left_by_prefix"], False), words.lengths)
    ends = words.bounds[1:] - 1 - words.affix_lengths(endings, rules["left_by_ending"], True)
    codes, bounds = np.empty(len(words.codes) + len(words), np.uint32), np.zeros_like(words.bounds)
    is_weak = weak[words.codes]
    _write_families(words.codes, words.bounds, ends, is_weak, rules["latin_letters"], codes, bounds)
    return WordArray(codes[: bounds[-1]], bounds)


@cache
def _family_rules() -> tuple[dict[str, Any], WordArray, WordArray, CharacterTable]:
    rules = tomllib.loads(Path(__file__).with_name("families.toml").read_text("utf-8"))
    prefixes, endings = (WordArray.of(rules[name].split()) for name in ("prefixes", "endings"))
    return rules, prefixes, endings, CharacterTable(rules["weak_letters"].__contains__)


@lean_kernel
def _edge(edges: NDArray[np.int64], first: int, end: int, word: int) -> int:
    """Find a word among one node's sorted edges, or return the number of all edges."""
    while end - first > 1:
        middle = (first + end) >> 1
        first, end = (middle, end) if np.int32(edges[middle]) <= word else (first, middle)
    return first if first < end and np.int32(edges[first]) == word else len(edges)


@kernel
def _find_phrases(
    edges: NDArray[np.int64],
    first_edges: NDArray[np.intp],
    edge_bounds: NDArray[np.int64],
    words: tuple[Ints, Ints, Ints],
    kind: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    found: NDArray[np.intp],
) -> int:
    """Fill the rows of `Occurrences`, and return their number, or more if they do not fit."""
    size = 0
    for n in range(len(bounds) - 1):
        for first in range(bounds[n], bounds[n + 1]):
            place, shorter, end = first, size - 1, size  # `shorter:end` are the phrases to extend.
            while shorter < end and place < bounds[n + 1]:
                if size + len(words) * (end - shorter) > found.shape[1]:
                    return found.shape[1] + len(words) * (end - shorter)
                for way in range(len(words)):
                    word = words[way][place]
                    for k in range(
                        shorter, end if way != 1 or word != words[0][place] else shorter
                    ):
                        edge = first_edges[np.uint32(word)]
                        if place != first:
                            node = found[2, k]
                            edge = _edge(edges, edge_bounds[node], edge_bounds[node + 1], word)
                        found[0, size], found[1, size], found[2, size] = first, place, edge + 1
                        size += edge < len(edges)
                place, shorter, end = place + 1, end, size
                place += place < bounds[n + 1] and kind[place] == Kind.ARTICLE
    return size


@kernel
def _write_families(
    letters: Codes,
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    is_weak: Codes,
    most_latin: int,
    codes: Codes,
    bounds: NDArray[np.int64],
) -> None:
    size = 0
    for word in range(len(ends)):
        codes[size], size, latin = _SPACE, size + 1, 0
        for at in range(starts[word], ends[word]):
            if at == starts[word] or not is_weak[at]:
                codes[size], size = letters[at], size + 1
                latin = latin + 1 if _A <= letters[at] <= _Z else 0
        size -= max(latin - most_latin, 0)
        codes[size], size = LINE_FEED, size + 1
        bounds[word + 1] = size

"""One side of a lexicon, as a trie of folded words, and finding its phrases in running text."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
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

    def find(self, keys: Ints, following: NDArray[np.intp]) -> Occurrences:
        """`keys` holds the ids of each place's form, lemma and family, in three rows.

        `following` is the next place that may continue a phrase, or -1.
        """
        first = last = np.arange(keys.shape[1])
        node = np.zeros(len(first), np.intp)
        found: list[tuple[NDArray[np.intp], ...]] = []
        while len(first):
            offered = keys.take(last, axis=1)
            useful = offered < len(self.words)
            useful[1] &= offered[1] != offered[0]
            tried, words = useful.nonzero()[1], offered[useful]
            if found:
                edge = find_keys(self.edges, join_keys(node[tried], words))
            else:
                edge = self._first_edges[words]
            matched = edge < len(self.edges)
            first, last, node = first[tried[matched]], last[tried[matched]], edge[matched] + 1
            found.append((first, last, node))
            going = (following[last] >= 0) & self._goes_on[node]
            first, last, node = first[going], following[last[going]], node[going]
        first, last, node = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(first, kind="stable")
        return Occurrences(first[order], last[order], node[order])

    @cached_property
    def _first_edges(self) -> NDArray[np.intp]:
        return find_keys(self.edges, np.arange(len(self.words)))

    @cached_property
    def _goes_on(self) -> NDArray[np.bool_]:
        return np.bincount(self.edges >> 32, minlength=len(self.edges) + 1) > 0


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

"""Finding a lexicon's entries in sentence pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.evidence import MOST_PARTNERS, Evidence
from aligner.corpus.shards import Cells, Corpus, Shard, ShardSide, SpanPairs
from aligner.lexicon.glossary import Entry
from aligner.lexicon.phrases import Ints, Occurrences, Phrases
from aligner.rules.grammar import IS_CONTENT
from bitext.kernels.compiling import kernel
from bitext.kernels.grouping import best_in_groups
from bitext.languages import ARABIC, ENGLISH, Language
from bitext.languages.scripts import LATIN
from bitext.text.code_points import letters_of
from bitext.text.vocabulary import distinct, join_keys, split_keys
from bitext.text.word_array import WordArray

# An entry's terms match cut or uncut in any combination, or else both by family.
_SOURCE_WAYS, _TARGET_WAYS = np.array([(0, 0), (0, 1), (1, 0), (1, 1), (2, 2)]).T
_BY_FAMILY = 0.07

_AMBIGUITY = 0.25
"""An entry with no weight gets 1 / (rivals of its source * rivals of its target) ** this."""


class Matches(NamedTuple):
    """The entries found in a shard, in order of sentence."""

    spans: SpanPairs
    strength: NDArray[np.float32]

    @classmethod
    def joined(cls, parts: Sequence["Matches"], shard: Shard) -> "Matches":
        if len(parts) == 1:
            return parts[0]
        none = cls(SpanPairs(*np.empty((4, 0), np.int64)), np.empty(0, np.float32))
        spans, strength = (np.concatenate(c, axis=-1) for c in zip(none, *parts, strict=True))
        order = shard.source.bounds.searchsorted(spans[0], "right").argsort(kind="stable")
        return cls(SpanPairs(*spans.take(order, axis=1)), strength[order])

    def evidence(self, shard: Shard) -> Evidence:
        """List every cell of every match, among which a phrase's strength is shared.

        The cells are in order of sentence only, and may repeat until they are `merged`.
        """
        spans = self.spans
        size = (spans.source_end - spans.source_first) @ (spans.target_end - spans.target_first)
        cells, shared = np.empty((3, size), np.int32), np.empty(size, np.float32)
        _list_cells(spans, self.strength, shard.source.bounds, shard.target.bounds, cells, shared)
        return Evidence(Cells(*cells), shared)


@dataclass(frozen=True)
class Lexicon:
    """Source node s has the translations `bounds[s]:bounds[s + 1]` of `targets` and `weights`."""

    source: Phrases
    target: Phrases
    bounds: NDArray[np.int64]
    targets: Ints
    weights: NDArray[np.float32]

    @classmethod
    def build(
        cls, entries: Sequence[Entry], languages: tuple[Language, Language] = (ENGLISH, ARABIC)
    ) -> "Lexicon":
        terms = [WordArray.of(list(map(itemgetter(side), entries))) for side in (0, 1)]
        weights = np.array([entry.weight for entry in entries], np.float32)  # None becomes NaN.
        return cls.of_terms(terms, weights, languages)

    @classmethod
    def of_terms(
        cls,
        terms: list[WordArray],
        weights: NDArray[np.float32],
        languages: tuple[Language, Language] = (ENGLISH, ARABIC),
    ) -> "Lexicon":
        """Where the `languages` differ in script, an entry's terms may come in either order."""
        if languages[0].script != languages[1].script:
            terms = _in_order(terms, languages)
        source, source_nodes = Phrases.build(terms[0], languages[0])
        target, target_nodes = Phrases.build(terms[1], languages[1])
        if (unweighted := np.isnan(weights)).any():
            ambiguous = _by_ambiguity(source_nodes[0], target_nodes[0]).astype(np.float32)
            weights = np.where(unweighted, ambiguous, weights)

        keys = join_keys(source_nodes[_SOURCE_WAYS], target_nodes[_TARGET_WAYS]).ravel()
        weights = np.outer(np.where(_SOURCE_WAYS == 2, _BY_FAMILY, 1), weights).astype("f4").ravel()
        best = best_in_groups(keys, weights)
        sources, targets = split_keys(keys[best])
        bounds = sources.searchsorted(np.arange(len(source.edges) + 2))
        return cls(source, target, bounds, targets, weights[best])

    def over(self, corpus: Corpus) -> "Lookup":
        """Prepare to search a corpus: each of its distinct forms and lemmas is looked up once."""
        word_ids = []
        for side, phrases in enumerate((self.source, self.target)):
            forms = corpus.texts[side].segments.form_array
            lemmas = corpus.analyses[side].lemma_array if corpus.analyses else forms
            word_ids.append(phrases.ids_of(forms, lemmas))
        return Lookup(self, corpus, word_ids)


@dataclass(frozen=True)
class Lookup:
    lexicon: Lexicon
    corpus: Corpus
    word_ids: Sequence[tuple[Ints, Ints, Ints]]  # For each side: of forms, lemmas and families.

    def matches(self, shard: Shard) -> Matches:
        lexicon = self.lexicon
        source = self._occurrences(0, lexicon.source, shard.source)
        target = self._occurrences(1, lexicon.target, shard.target)
        arguments = (
            source.node,
            source.first.searchsorted(shard.source.bounds),
            target.node,
            target.first.searchsorted(shard.target.bounds),
            lexicon.bounds,
            lexicon.targets,
            np.zeros(len(lexicon.target.edges) + 1, np.int32),
            np.empty(len(target.node), np.int32),
            np.empty(len(target.node), np.int32),
        )
        found = np.empty((3, 4 * len(source.node)), np.int64)
        while (size := _join(*arguments, found)) > found.shape[1]:
            found = np.empty((3, size), np.int64)
        left, right, entry = found[:, :size]
        spans = SpanPairs(
            source.first[left], source.last[left] + 1, target.first[right], target.last[right] + 1
        )
        return Matches(spans, lexicon.weights[entry])

    def _occurrences(self, side: int, phrases: Phrases, span: ShardSide) -> Occurrences:
        text, (of_form, of_lemma, of_family) = self.corpus.texts[side], self.word_ids[side]
        rows, unknown = text.rows.take(span.rows), len(phrases.words)
        forms = lemmas = text.segments.form_ids.take(rows)
        families = np.full(len(rows), unknown, np.int32)
        if analyses := self.corpus.analyses:
            lemmas = analyses[side].lemma_ids.take(span.rows)
            content = IS_CONTENT.take(analyses[side].tags.take(span.rows))
            np.copyto(families, of_family.take(lemmas), where=content)
        words = of_form.take(forms), of_lemma.take(lemmas), families
        return phrases.find(words, text.segments.kind.take(rows), span.bounds)


def _in_order(terms: list[WordArray], languages: tuple[Language, Language]) -> list[WordArray]:
    """Terms in any script quote Latin, so it is the other script that tells the sides apart."""
    side = int(languages[1].script != LATIN)
    letters = letters_of(languages[side].writing)
    holds = [np.add.reduceat(letters[words.codes], words.bounds[:-1]) > 0 for words in terms]
    turned = (holds[1 - side] & ~holds[side]).nonzero()[0]
    return [terms[n].replaced(turned, terms[1 - n].take(turned)) for n in (0, 1)]


def _by_ambiguity(source: Ints, target: Ints) -> NDArray[np.floating]:
    pairs = split_keys(distinct(join_keys(source, target)))
    left, right = (np.bincount(a)[b] for a, b in zip(pairs, (source, target), strict=True))
    return (left * right) ** -_AMBIGUITY


@kernel
def _list_cells(
    spans: SpanPairs,
    strength: NDArray[np.float32],
    source_bounds: NDArray[np.int64],
    target_bounds: NDArray[np.int64],
    cells: Ints,
    shared: NDArray[np.float32],
) -> None:
    n = size = 0
    for k in range(len(strength)):
        while spans.source_first[k] >= source_bounds[n + 1]:
            n += 1
        first = size
        for i in range(spans.source_first[k], spans.source_end[k]):
            for j in range(spans.target_first[k], spans.target_end[k]):
                cells[0, size], cells[1, size] = n, i - source_bounds[n]
                cells[2, size], size = j - target_bounds[n], size + 1
        for cell in range(first, size):
            shared[cell] = strength[k] / np.sqrt(size - first)


@kernel
def _join(
    source: NDArray[np.intp],
    source_bounds: NDArray[np.intp],
    target: NDArray[np.intp],
    target_bounds: NDArray[np.intp],
    bounds: NDArray[np.int64],
    targets: Ints,
    latest: Ints,
    earlier: Ints,
    repeats: Ints,
    found: NDArray[np.int64],
) -> int:
    """List (source occurrence, target occurrence, entry) within sentences; return their number.

    `latest` and `earlier` chain a sentence's occurrences of each target node, counting from 1,
    and `repeats` counts them. Columns past the end of `found` are counted but
    not written.
    """
    size = 0
    for n in range(len(source_bounds) - 1):
        for right in range(target_bounds[n], target_bounds[n + 1]):
            earlier[right], latest[target[right]] = latest[target[right]], right + 1
            repeats[right] = repeats[earlier[right] - 1] + 1 if earlier[right] else 1
        for left in range(source_bounds[n], source_bounds[n + 1]):
            progress = (left - source_bounds[n]) / (source_bounds[n + 1] - source_bounds[n])
            diagonal = target_bounds[n] + progress * (target_bounds[n + 1] - target_bounds[n])
            for entry in range(bounds[source[left]], bounds[source[left] + 1]):
                chained = latest[targets[entry]]
                crowded = chained > 0 and repeats[chained - 1] > MOST_PARTNERS
                while chained:
                    if not crowded or 2 * abs(chained - diagonal) <= MOST_PARTNERS:
                        if size < found.shape[1]:
                            found[0, size], found[1, size] = left, chained - 1
                            found[2, size] = entry
                        size += 1
                    chained = earlier[chained - 1]
        for right in range(target_bounds[n], target_bounds[n + 1]):
            latest[target[right]] = 0
    return size

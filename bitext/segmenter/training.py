"""Training the segmenter: a table of stems, then a log-linear ranking of each word's cuts."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bitext import arabic
from bitext.errors import UserError
from bitext.segmenter import evidence, examples, kernels
from bitext.segmenter.clitics import load_clitics
from bitext.segmenter.evidence import stem_keys
from bitext.segmenter.examples import ARABIC_WORD, Example, ListedExamples
from bitext.segmenter.features import KeyTable, Ranking
from bitext.segmenter.segmenter import Segmenter
from bitext.segmenter.treebank import read_treebank
from bitext.storage.digests import hash_lines
from bitext.text.lines import TextSource, read_lines
from bitext.text.word_array import WordArray

FOLDS, EPOCHS = 5, 4


@dataclass(frozen=True)
class _WordCuts:
    """Words and their possible cuts, as `evidence` takes them."""

    words: Sequence[str]
    codes: NDArray[np.uint32]
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    cuts: NDArray[np.int32]

    @classmethod
    def of(cls, words: Sequence[str]) -> "_WordCuts":
        array = WordArray.of(words)
        codes, start, end = array.codes, array.bounds[:-1], array.bounds[1:] - 1
        return cls(words, codes, start, end, evidence.list_cuts(codes, start, end))

    def stems(self) -> list[str]:
        clitics = load_clitics()
        heads = [(len(p.letters), p.free) for p in clitics.prefixes]
        tails = [(len(s.written + s.letters), s.free) for s in clitics.suffixes]
        return [
            heads[p][1] + word[heads[p][0] : len(word) - tails[s][0]] + tails[s][1]
            for w, p, s in self.cuts.tolist()
            for word in [self.words[w]]
        ]


def train_segmenter(
    treebanks: Sequence[TextSource],
    romanizations: Sequence[TextSource] = (),
    lexicons: Sequence[TextSource] = (),
    names: Sequence[TextSource] = (),
    texts: Sequence[TextSource] = (),
    encoding: str = "utf-8",
    seed: int = 0,
) -> Segmenter:
    """Learn from CoNLL-U treebanks and, if given, from word lists and plain Arabic text.

    A romanisation file has word, ALA-LC spelling and count; a lexicon has English, Arabic and part
    of speech (v for a verb); a name file has one name a line.
    """
    generator = random.Random(seed)
    sentences = [s for source in treebanks for s in read_treebank(source, encoding)]
    romanized = examples.read_tables(romanizations, examples.ROMANIZATION_COLUMNS, encoding)
    lemmas = examples.read_tables(lexicons, examples.LEXICON_COLUMNS, encoding)
    listed_names = [line for source in names for line in read_lines(source, encoding)]
    lines = [line for source in texts for line in read_lines(source, encoding)]

    entries = list(examples.from_treebank(sentences))
    if not entries:
        raise UserError("the treebank has no Arabic words to learn from")
    entries += examples.from_function_words()
    entries += examples.from_romanizations(romanized)
    entries += examples.from_lexicon(lemmas, generator)
    entries += examples.from_names(listed_names, generator)
    entries = [examples.with_variants(entry, generator) for entry in entries]
    generator.shuffle(entries)

    counts = Counter(word for line in lines for word in ARABIC_WORD.findall(arabic.clean(line)))
    stems, weights = _fit(entries, _text_statistics(counts), seed)
    inputs = {
        "treebanks": hash_lines(token.text for sentence in sentences for token in sentence),
        "romanizations": hash_lines(map("\t".join, romanized)),
        "lexicons": hash_lines(map("\t".join, lemmas)),
        "names": hash_lines(listed_names),
        "texts": hash_lines(lines),
    }
    return Segmenter(stems, weights, inputs)


_Column = tuple[NDArray[np.uint32], NDArray[np.int64]]
"""Keys of stems, and bits to set in their entries."""


def _text_statistics(counts: Counter[str]) -> _Column:
    words = _WordCuts.of(list(counts))
    keys, stem = np.unique(stem_keys(words.stems()), return_inverse=True)
    word, prefix, suffix = words.cuts.T
    count = np.array(list(counts.values()), np.int64)[word]
    has_article = load_clitics().prefix_table[prefix, kernels.EXCLUSIVE]
    bare = np.bincount(stem, count * (prefix + suffix == 0))
    definite = np.bincount(stem, count * has_article)
    contexts = np.bincount(stem)
    possessed = np.bincount(stem, suffix > 0)
    entries = (
        np.digitize(bare, [1, 2, 4, 10, 30, 100]) << kernels.BARE
        | np.digitize(definite, [1, 3, 15]) << kernels.DEFINITE
        | np.digitize(contexts, [2, 3, 4, 6, 9, 14, 22]) << kernels.CONTEXTS
        | np.digitize(possessed, [2, 3, 6]) << kernels.POSSESSED
    )
    # What one rare word says of its own cuts is no evidence, and there is a great deal of it.
    telling = (contexts > 1) | (bare > 1) | (definite > 1)
    return keys[telling], entries[telling]


def _stem_table(columns: list[_Column]) -> KeyTable:
    keys, stem = np.unique(np.concatenate([keys for keys, _ in columns]), return_inverse=True)
    entries = np.zeros(len(keys), np.uint16)
    np.bitwise_or.at(entries, stem, np.concatenate([bits for _, bits in columns]).astype(np.uint16))
    return KeyTable(keys, entries)


@dataclass(frozen=True)
class _Fold:
    """Examples, which of their cuts are right, and what they add to the stem table."""

    words: _WordCuts
    right: NDArray[np.bool_]
    weight: NDArray[np.float64]
    column: _Column

    @classmethod
    def of(cls, entries: list[ListedExamples]) -> "_Fold":
        clitics = load_clitics()
        found: list[Example] = []
        lists: list[int] = []  # Only an entry's first example, its plain form, lists its stem.
        for entry in entries:
            found += entry.examples
            lists += [entry.listed] + [0] * (len(entry.examples) - 1)
        words = _WordCuts.of([example.word for example in found])
        stems = words.stems()
        right = np.array(
            [
                found[w].allows(clitics.prefixes[p], clitics.suffixes[s], stem)
                for (w, p, s), stem in zip(words.cuts.tolist(), stems, strict=True)
            ],
            np.bool_,
        )
        word = words.cuts[:, 0]
        # Where several cuts may be right, list the one that takes least off the word.
        listing = right.nonzero()[0][np.unique(word[right], return_index=True)[1]]
        bits = np.array(lists, np.int64)[word[listing]] << kernels.LISTED
        column = stem_keys(stems)[listing][bits > 0], bits[bits > 0]
        return cls(words, right, np.array([example.weight for example in found]), column)


def _fit(
    entries: list[ListedExamples], statistics: _Column, seed: int
) -> tuple[KeyTable, NDArray[np.int16]]:
    """Each fold is described by the other folds' lists, so that unlisted stems are learned too."""
    folds = [_Fold.of(entries[fold::FOLDS]) for fold in range(FOLDS)]
    ranking = Ranking(evidence.BITS)
    for fold in folds:
        stems = _stem_table([statistics, *(other.column for other in folds if other is not fold)])
        words = fold.words
        features = evidence.features_of(words.codes, words.start, words.end, words.cuts, stems)
        ranking.add(features, words.cuts[:, 0], fold.right, fold.weight)
    return _stem_table([statistics, *(fold.column for fold in folds)]), ranking.fit(EPOCHS, seed)

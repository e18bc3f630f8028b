"""Initialisms that Arabic spells out letter by letter: BBC, بي بي سي."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.evidence import Evidence
from aligner.corpus.shards import Corpus, Shard
from aligner.corpus.written_words import WrittenWords, spell_runs
from bitext.kernels.compiling import kernel
from bitext.languages import ARABIC
from bitext.segmenter.clitics import load_clitics
from bitext.text.code_points import Trait
from bitext.text.folding import fold_words
from bitext.text.vocabulary import bounds_of, distinct, expand_ranges, lengths_of
from bitext.text.word_array import WordArray, WordIndex

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

_INITIALISM = re.compile(r"(?:[A-Z]\.?){2,6}")
_MARKS = (".", "-")  # These may stand between the letters' names.
_MARK = -1
_BITS = 5  # Of a letter's number, which counts from 1.


def letters_spelled(forms: WordArray) -> Ints:
    """For each form that is an initialism, the numbers of its letters, with the first lowest."""
    some = forms.traits.some & (Trait.UPPER | Trait.LOWER | Trait.DIGIT)
    which = (some == Trait.UPPER).nonzero()[0]
    spelled = np.zeros(len(forms), np.int32)
    if len(which):
        spelled[which] = [_packed(f) if _INITIALISM.fullmatch(f) else 0 for f in forms.take(which)]
    return spelled


def match_initialisms(corpus: Corpus, shard: Shard, spelled: Ints) -> Evidence:
    """Join each initialism to all the words that spell it. `spelled` is by source form."""
    source, target = corpus.source, corpus.target
    letters = spelled.take(source.segments.form_ids.take(source.rows.take(shard.source.rows)))
    if not len(places := letters.nonzero()[0]):
        return Evidence.none()
    sentence_of = shard.source.bounds.searchsorted(places, side="right") - 1
    sentences, words = distinct(sentence_of), WrittenWords.of(target, shard.target)
    sizes = lengths_of(words.bounds)[sentences]
    word = expand_ranges(words.bounds[sentences], sizes)
    forms = target.segments.form_ids.take(target.rows.take(shard.target.rows))
    written = spell_runs(
        target.segments.form_array, forms, words.first[word], lengths_of(words.first)[word]
    )
    index, letters_named = _letter_names()
    named = letters_named.take(index.find(fold_words(written, ARABIC)), axis=0)
    kept = named[:, 0] != _MARK
    word, named, bounds = word[kept], named[kept], bounds_of(kept)[bounds_of(sizes)]
    arguments = letters[places], sentences.searchsorted(sentence_of), bounds, named
    found = np.empty((2, len(places)), np.int64)
    while (size := _find_runs(*arguments, found)) > found.shape[1]:
        found = np.empty((2, size), np.int64)
    cells = shard.cells(places[found[0, :size]], words.head[word[found[1, :size]]])
    return Evidence(cells, np.ones(size, np.float32))


def _packed(initialism: str) -> int:
    letters = initialism.replace(".", "")
    return sum(_number(letter) << _BITS * place for place, letter in enumerate(letters))


def _number(letter: str) -> int:
    return ord(letter) - ord("A") + 1


@cache
def _letter_names() -> tuple[WordIndex, Ints]:
    """Words, and a row of bits for each and for any other: the letters that it names.

    The first column is for the word as it stands. In the second, a clitic may come before the name.
    """
    names = tomllib.loads(Path(__file__).with_name("letter_names.toml").read_text("utf-8"))
    proclitics = {"".join(prefix.forms) for prefix in load_clitics().prefixes}
    rows = defaultdict(lambda: [0, 0], {mark: [_MARK, 0] for mark in _MARKS})
    for letter, spellings in names.items():
        for name in spellings:
            rows[name][0] |= 1 << _number(letter)
            for proclitic in proclitics:
                rows[proclitic + name][1] |= 1 << _number(letter)
    return WordIndex(list(rows)), np.array([*rows.values(), [0, 0]], np.int32)


@kernel
def _find_runs(spelled: Ints, sentence: Longs, bounds: Longs, named: Ints, found: Longs) -> int:
    """List (initialism, word) for the words that name its letters in a row; return their number.

    Columns past the end of `found` are counted but not written.
    """
    size = 0
    for initialism in range(len(spelled)):
        end = bounds[sentence[initialism] + 1]
        for first in range(bounds[sentence[initialism]], end):
            left, word = np.int64(spelled[initialism]), first
            while word < end and named[word, int(word == first)] >> (left & (1 << _BITS) - 1) & 1:
                left, word = left >> _BITS, word + 1
            for linked in range(first, first if left else word):
                if size < found.shape[1]:
                    found[0, size], found[1, size] = initialism, linked
                size += 1
    return size

"""Sentences as arrays of the words that count as evidence of translation."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import Analyzer
from aligner.statistical.stems import lemmas_in, stems_in
from bitext.kernels.grouping import group_rows
from bitext.languages import Language
from bitext.text.code_points import Trait
from bitext.text.scanner import comparable_numbers
from bitext.text.segmented import segment_text
from bitext.text.vocabulary import TokenizedText, bounds_of, expand_ranges, lengths_of
from bitext.text.word_array import WordArray

_LONGEST_WHOLE_NUMBER = 20  # In digits.


@dataclass(frozen=True)
class SentenceWords:
    """Sentence n holds the words `vocabulary[w] for w in ids[bounds[n]:bounds[n + 1]]`.

    A word is a folded lemma or stem, a punctuation mark, or the value of a number. A *position* is
    an index into `ids`.
    """

    vocabulary: WordArray
    ids: NDArray[np.int32]
    bounds: NDArray[np.int64]
    character_bounds: NDArray[np.int64]
    """The running count of characters, without spaces and vowel marks, before each sentence."""
    language: Language

    @classmethod
    def of(
        cls, tokens: TokenizedText, language: Language, lemmas: bool, threads: int | None = 1
    ) -> "SentenceWords":
        """With `lemmas`, the words are those of the shipped word model, and otherwise stems."""
        text = segment_text(tokens, language, threads=threads)
        if lemmas:
            stemmed = lemmas_in(Analyzer.of(language).analyze(text, threads=threads, quick=True))
        else:
            stemmed = stems_in(text)
        stems = stemmed.ids[np.arange(len(text.rows))]
        sizes = text.segments.form_array.lengths.take(text.segments.form_ids)
        character_bounds = bounds_of(sizes.take(text.rows))[text.bounds]
        readings, reading_bounds = _with_values(stemmed.stems)
        vocabulary, numbers = readings.numbered()
        counts = lengths_of(reading_bounds).take(stems)
        ids = numbers.take(expand_ranges(reading_bounds.take(stems), counts))
        return cls(vocabulary, ids, bounds_of(counts)[text.bounds], character_bounds, language)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How often each word occurs."""
        return np.bincount(self.ids, minlength=len(self.vocabulary))

    @cached_property
    def postings(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Bounds and positions: word w stands at `positions[bounds[w]:bounds[w + 1]]`, in order."""
        return group_rows(self.ids, len(self.vocabulary))[::-1]

    @cached_property
    def posting_sentences(self) -> NDArray[np.int32]:
        """The sentence of each of the positions in `postings`."""
        sentences = np.arange(len(self), dtype=np.int32).repeat(lengths_of(self.bounds))
        return sentences.take(self.postings[1])


def _with_values(stems: WordArray) -> tuple[WordArray, NDArray[np.int64]]:
    """Write the value of each number, so that a date or a range becomes several words.

    Stem s becomes the words `bounds[s]:bounds[s + 1]`, which are returned with those bounds.
    """
    traits, starts_with_zero = stems.traits, stems.codes[stems.bounds[:-1]] == ord("0")
    is_whole = (traits.every & Trait.ASCII_DIGIT > 0) & (stems.lengths <= _LONGEST_WHOLE_NUMBER)
    figures = np.flatnonzero((traits.some & Trait.DIGIT > 0) & (starts_with_zero | ~is_whole))
    values = [
        [f"{number.normalize():f}" for number in comparable_numbers(figure)] or [figure]
        for figure in stems.take(figures)
    ]
    counts, is_figure = np.ones(len(stems), np.int64), np.zeros(len(stems), bool)
    counts[figures], is_figure[figures] = list(map(len, values)), True
    words = stems.take(np.arange(len(stems)).repeat(counts))
    places = np.flatnonzero(is_figure.repeat(counts))
    return words.replaced(places, list(chain.from_iterable(values))), bounds_of(counts)

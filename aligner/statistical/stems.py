"""The words that the statistical models count: stems or lemmas of segments, folded."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import Analysis
from aligner.corpus.shards import Corpus
from bitext.segmenter import Kind
from bitext.text.folding import fold_words, stem_words
from bitext.text.segmented import SegmentedText
from bitext.text.vocabulary import distinct
from bitext.text.word_array import WordArray


@dataclass(frozen=True)
class RunningIds:
    """An id for each running segment, looked up on demand to spare an array as long as the text."""

    of_row: NDArray[np.int32]
    rows: NDArray[np.int32]

    def __getitem__(self, running: NDArray[np.integer]) -> NDArray[np.int32]:
        return self.of_row.take(self.rows.take(running))

    def through(self, new_ids: NDArray[np.int32]) -> "RunningIds":
        return RunningIds(new_ids[self.of_row], self.rows)


@dataclass(frozen=True)
class StemmedText:
    """Running segment s counts as the word `stems[ids[s]]`."""

    stems: WordArray
    ids: RunningIds


def stems_of(corpus: Corpus) -> list[StemmedText]:
    """For each side. Lemmas group forms better than stems do, where there is an analysis."""
    return list(map(lemmas_in, corpus.analyses) if corpus.analyses else map(stems_in, corpus.texts))


def stems_in(text: SegmentedText) -> StemmedText:
    segments = text.segments
    stems, ids = _numbered(
        stem_words(segments.form_array, text.language), segments.form_ids, segments.kind
    )
    return StemmedText(stems, RunningIds(ids, text.rows))


def lemmas_in(analysis: Analysis) -> StemmedText:
    stems, ids = _numbered(
        fold_words(analysis.lemmas, analysis.written_in), analysis.lemma_ids, analysis.kind
    )
    return StemmedText(stems, RunningIds(np.arange(len(stems), dtype=np.int32), ids))


def _numbered(
    words: WordArray, ids: NDArray[np.int32], kind: NDArray[np.uint8]
) -> tuple[WordArray, NDArray[np.int32]]:
    # An attached pronoun is not the free word that is spelled like it.
    attached = kind == Kind.PRONOUN
    pronouns = distinct(ids[attached])
    marked = WordArray.of([f"+{word}" for word in words.take(pronouns)])
    stems, numbers = WordArray.joined([words, marked]).numbered()
    numbered = numbers.take(ids)
    numbered[attached] = numbers[len(words) + pronouns.searchsorted(ids[attached])]
    return stems, numbered

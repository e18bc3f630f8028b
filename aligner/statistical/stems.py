"""The words that the statistical models count: stems or lemmas of segments, folded."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import Analysis
from aligner.corpus.shards import Corpus
from bitext.kernels.compiling import kernel
from bitext.segmenter import Kind
from bitext.text.folding import fold_words, stem_words
from bitext.text.segmented import SegmentedText
from bitext.text.vocabulary import bounds_of, distinct
from bitext.text.word_array import WordArray


@dataclass(frozen=True)
class RunningIds:
    """An id for each running segment, looked up on demand to spare an array as long as the text."""

    of_row: NDArray[np.int32]
    rows: NDArray[np.int32]
    bounds: NDArray[np.int64]  # Line n has the running segments `bounds[n]:bounds[n + 1]`.

    def __getitem__(self, running: NDArray[np.integer]) -> NDArray[np.int32]:
        return self.of_row.take(self.rows.take(running))

    def through(self, new_ids: NDArray[np.int32]) -> "RunningIds":
        return RunningIds(new_ids.take(self.of_row), self.rows, self.bounds)

    def of_lines(self, lines: NDArray[np.int64]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Return the ids of these lines in one array, and where each line starts in it."""
        bounds = bounds_of(self.bounds[lines + 1] - self.bounds[lines])
        ids = np.empty(bounds[-1], np.int32)
        _look_up_lines(self.of_row, self.rows, self.bounds, lines, ids)
        return ids, bounds


@dataclass(frozen=True)
class StemmedText:
    """Running segment s counts as the word `stems[ids[s]]`."""

    stems: WordArray
    ids: RunningIds


def stems_of(corpus: Corpus, side: int) -> StemmedText:
    """Take lemmas where there is an analysis, since they group forms better than stems do."""
    return lemmas_in(corpus.analyses[side]) if corpus.analyses else stems_in(corpus.texts[side])


def stems_in(text: SegmentedText) -> StemmedText:
    segments = text.segments
    stems, ids = _numbered(
        stem_words(segments.form_array, text.language), segments.form_ids, segments.kind
    )
    return StemmedText(stems, RunningIds(ids, text.rows, text.bounds))


def lemmas_in(analysis: Analysis) -> StemmedText:
    stems, ids = _numbered(
        fold_words(analysis.lemma_array, analysis.written_in), analysis.lemma_ids, analysis.kind
    )
    return StemmedText(
        stems, RunningIds(np.arange(len(stems), dtype=np.int32), ids, analysis.bounds)
    )


def _numbered(
    words: WordArray, ids: NDArray[np.int32], kind: NDArray[np.uint8]
) -> tuple[WordArray, NDArray[np.int32]]:
    # An attached pronoun is not the free word that is spelled like it.
    attached = (kind == Kind.PRONOUN).nonzero()[0]
    pronouns = distinct(ids[attached])
    marked = WordArray.of([f"+{word}" for word in words.take(pronouns)])
    stems, numbers = WordArray.joined([words, marked]).numbered()
    numbered = numbers.take(ids)
    numbered[attached] = numbers[len(words) + pronouns.searchsorted(ids[attached])]
    return stems, numbered


@kernel
def _look_up_lines(
    of_row: NDArray[np.int32],
    rows: NDArray[np.int32],
    bounds: NDArray[np.int64],
    lines: NDArray[np.int64],
    ids: NDArray[np.int32],
) -> None:
    size = 0
    for line in lines:
        for row in rows[bounds[line] : bounds[line + 1]]:
            ids[np.uint64(size)], size = of_row[np.uint32(row)], size + 1

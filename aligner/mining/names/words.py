"""The words of the two sides, as the miners see them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.shards import ShardSide
from aligner.corpus.written_words import WrittenWords
from bitext.kernels.grouping import renumber
from bitext.segmenter import Kind
from bitext.segmenter.characters import clean_tokens
from bitext.text.code_points import Trait
from bitext.text.segmented import SegmentedText
from bitext.text.vocabulary import lengths_of
from bitext.text.word_array import WordArray


class RunningWords(NamedTuple):
    """Running word w is `spellings[ids[w]]`. Its stem is segment `rows[w]` of the running text."""

    rows: NDArray[np.intp]
    line: NDArray[np.intp]
    token: NDArray[np.intp]  # Counted through the whole text.
    ids: NDArray[np.int32]
    spellings: WordArray


def latin_words(text: SegmentedText) -> RunningWords:
    """List the words that are not in Arabic script."""
    table, traits = text.segments, text.segments.form_array.traits
    wanted = (traits.first & Trait.ALPHABETIC > 0) & (traits.some & Trait.ARABIC == 0)
    rows = np.flatnonzero(((table.kind == Kind.WORD) & wanted[table.form_ids])[text.rows])
    return _words(text, rows, table.form_ids[text.rows[rows]], table.form_array)


def arabic_words(text: SegmentedText) -> RunningWords:
    """List the Arabic words, each cleaned, with its clitics and without punctuation."""
    table = text.segments
    wanted = table.form_array.traits.some & Trait.ARABIC > 0
    is_stem = wanted[table.form_ids]  # Lee, لي, is cut as a clitic and a pronoun.
    written = WrittenWords.of(
        text, ShardSide(np.arange(len(text.rows), dtype=np.int32), text.bounds)
    )
    chosen = np.flatnonzero(is_stem[text.rows[written.head]])
    stems, ids = renumber(text.rows[written.head[chosen]], len(table.kind))
    first = np.empty_like(stems)
    first[ids] = np.arange(len(ids))  # Any occurrence of a stem's row has the same word.
    starts = table.start[text.rows[written.first[chosen[first]]]]
    ends = table.end[text.rows[written.first[chosen[first] + 1] - 1]]
    types = table.bounds.searchsorted(stems, "right") - 1
    clean = clean_tokens(text.text.type_array.take(types).cut(starts, ends), text.language.spelling)
    spellings, numbers = WordArray(clean.codes, clean.bounds).numbered()
    return _words(text, written.head[chosen], numbers[ids], spellings)


def _words(
    text: SegmentedText, rows: NDArray[np.intp], ids: NDArray[np.int32], spellings: WordArray
) -> RunningWords:
    line = np.arange(len(text)).repeat(lengths_of(rows.searchsorted(text.bounds)))
    return RunningWords(rows, line, text.text.bounds[line] + text.token[rows], ids, spellings)

"""Running text as a sequence of segments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bitext.arabic import has_arabic
from bitext.segmenter import Kind, Segments, segment_tokens
from bitext.vocabulary import TokenizedText, bounds_of, expand_ranges

_SAMPLE = 5_000


@dataclass(frozen=True)
class SegmentedText:
    """Line n is the segments `bounds[n]:bounds[n + 1]` of the running text.

    Running segment s is row `rows[s]` of `segments`, which holds each distinct token once, and lies
    in token `token[s]` of its line.
    """

    text: TokenizedText
    segments: Segments
    rows: NDArray[np.int32]
    token: NDArray[np.int32]
    bounds: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.text)

    def clings(self, running: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Which of these running segments are punctuation in a token that also has a word."""
        return self._clinging[self.rows[running]]

    @cached_property
    def word_sample(self) -> list[str]:
        """Words from all through the text, enough to tell its language by."""
        rows = self.rows[:: len(self.rows) // _SAMPLE + 1]
        words = self.segments.form_ids[rows[self.segments.kind[rows] == Kind.WORD]]
        return [self.segments.forms[word] for word in words.tolist()]

    @cached_property
    def arabic_share(self) -> float:
        return sum(map(has_arabic, self.word_sample)) / max(len(self.word_sample), 1)

    @cached_property
    def _clinging(self) -> NDArray[np.bool_]:
        mark, bounds = self.segments.kind == Kind.PUNCTUATION, self.segments.bounds
        has_word = np.diff(bounds_of(~mark)[bounds]) > 0
        return mark & np.repeat(has_word, np.diff(bounds))


def segment_text(text: TokenizedText) -> SegmentedText:
    segments = segment_tokens(text.types)
    sizes = np.diff(segments.bounds).astype(np.int32)[text.ids]
    line_lengths = np.diff(text.bounds)
    positions = expand_ranges(np.zeros_like(line_lengths), line_lengths)
    return SegmentedText(
        text,
        segments,
        rows=expand_ranges(segments.bounds[text.ids], sizes),
        token=np.repeat(positions, sizes),
        bounds=bounds_of(sizes)[text.bounds],
    )

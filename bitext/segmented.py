"""Running text as a sequence of segments."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bitext.segmenter import Segments, segment_tokens
from bitext.vocabulary import TokenizedText, bounds_of, expand_ranges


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

"""The one segmenter: punctuation in any language, and clitics in Arabic."""

from bitext.segmenter.segmenter import Segmenter, segment_tokens
from bitext.segmenter.segments import Kind, Segments

__all__ = ["Kind", "Segmenter", "Segments", "segment_tokens"]

"""Written words: a stem with its clitics, or a punctuation mark.

They are the same whether or not the user's text is tokenised.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.shards import ShardSide
from bitext.segmenter import Kind
from bitext.segmenter.segments import IS_PROCLITIC
from bitext.text.segmented import SegmentedText
from bitext.text.vocabulary import bounds_of, expand_ranges
from bitext.text.word_array import WordArray


class WrittenWords(NamedTuple):
    """The words of one side of a shard. A *place* is an index into that side's span."""

    bounds: NDArray[np.int64]  # Sentence n has the words `bounds[n]:bounds[n + 1]`.
    of_place: NDArray[np.int32]
    first: NDArray[np.int64]  # Word w has the places `first[w]:first[w + 1]`.
    head: NDArray[np.int64]  # The place of its stem.

    @classmethod
    def of(cls, text: SegmentedText, span: ShardSide) -> "WrittenWords":
        kind, token = text.segments.kind[text.rows[span.rows]], text.token[span.rows]
        pronoun = kind == Kind.PRONOUN
        opens = np.ones(len(kind) + 1, bool)
        attached = (IS_PROCLITIC[kind[:-1]] & (kind[1:] != Kind.PUNCTUATION)) | pronoun[1:]
        opens[1:-1] = ~attached | (token[1:] != token[:-1])
        opens[span.bounds] = True
        first = np.flatnonzero(opens)
        last = first[1:] - 1
        head = last - (pronoun[last] & (last > first[:-1]))
        counted = bounds_of(opens[:-1])
        return cls(counted[span.bounds], (counted[1:] - 1).astype(np.int32), first, head)

    def spell(self, text: SegmentedText, span: ShardSide, sentence: int, line: int) -> list[str]:
        """One sentence's words as they were written."""
        edges = self.first[self.bounds[sentence] : self.bounds[sentence + 1] + 1]
        first, last = span.rows[edges[:-1]], span.rows[edges[1:] - 1]
        starts, ends = text.segments.start[text.rows[first]], text.segments.end[text.rows[last]]
        tokens = text.text.tokens(line)
        return [
            tokens[token][start:end]
            for token, start, end in zip(text.token[first], starts, ends, strict=True)
        ]


def spell_runs(
    forms: WordArray, ids: NDArray[np.int32], first: NDArray[np.integer], sizes: NDArray[np.integer]
) -> WordArray:
    """Write the forms of each run `ids[first:first + size]` together, as one word."""
    places = expand_ranges(first, sizes)
    ends_word = np.zeros(len(places), bool)
    ends_word[sizes.cumsum() - 1] = True
    return forms.compose(ids.take(places), ends_word=ends_word)

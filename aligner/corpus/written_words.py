"""Written words: a stem with its clitics, or a punctuation mark.

They are the same whether or not the user's text is tokenised.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.shards import ShardSide
from bitext.kernels.compiling import kernel
from bitext.segmenter import Kind
from bitext.segmenter.segments import IS_PROCLITIC
from bitext.text.segmented import SegmentedText
from bitext.text.vocabulary import expand_ranges
from bitext.text.word_array import WordArray


class WrittenWords(NamedTuple):
    """The words of one side of a shard. A *place* is an index into that side's span."""

    bounds: NDArray[np.int64]  # Sentence n has the words `bounds[n]:bounds[n + 1]`.
    of_place: NDArray[np.int32]
    first: NDArray[np.int64]  # Word w has the places `first[w]:first[w + 1]`.
    head: NDArray[np.int64]  # The place of its stem.

    @classmethod
    def of(cls, text: SegmentedText, span: ShardSide) -> "WrittenWords":
        size = len(span.rows)
        first, head = np.empty(size + 1, np.int64), np.empty(size, np.int64)
        found = cls(np.zeros_like(span.bounds), np.empty(size, np.int32), first, head)
        words = _find_words(text.segments.kind, text.rows, text.token, span, found)
        return cls(found.bounds, found.of_place, first[: words + 1], head[:words])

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


@kernel
def _find_words(
    kinds: NDArray[np.uint8],
    rows: NDArray[np.int32],
    tokens: NDArray[np.int32],
    span: ShardSide,
    found: WrittenWords,
) -> int:
    """Fill `found`, and return the number of words."""
    word = -1
    for n in range(len(span.bounds) - 1):
        last_token, after_proclitic = -1, False
        for place in range(span.bounds[n], span.bounds[n + 1]):
            kind, token = kinds[rows[span.rows[place]]], tokens[span.rows[place]]
            is_pronoun = kind == Kind.PRONOUN
            attached = is_pronoun or (after_proclitic and kind != Kind.PUNCTUATION)
            if attached and token == last_token:
                found.head[word] = place - is_pronoun
            else:
                word += 1
                found.first[word] = found.head[word] = place
            found.of_place[place], last_token, after_proclitic = word, token, IS_PROCLITIC[kind]
        found.bounds[n + 1] = word + 1
    found.first[word + 1] = len(span.rows)
    return word + 1

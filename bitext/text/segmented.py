"""Running text as a sequence of segments."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from bitext.languages import Language, detect_language
from bitext.segmenter import Kind, Segments, segment_tokens
from bitext.segmenter.literals import opening_tokens
from bitext.text import scanner
from bitext.text.scanner import Span, find_literals
from bitext.text.vocabulary import (
    TokenizedText,
    distinct,
    expand_ranges,
    lengths_of,
    run_sums,
)
from bitext.text.word_array import WordArray


@dataclass(frozen=True)
class SegmentedText:
    """Line n is the segments `bounds[n]:bounds[n + 1]` of the running text.

    Running segment s is row `rows[s]` of `segments`, which holds each distinct token once, and lies
    in token `token[s]` of its line.
    """

    text: TokenizedText
    language: Language
    segments: Segments
    rows: NDArray[np.int32]
    token: NDArray[np.int32]
    bounds: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.text)

    def clings(self, running: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Which of these running segments are punctuation in a token that also has a word."""
        return self._clinging[self.rows[running]]

    def extent(self, running: NDArray[np.integer]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The start and end, within its token, of the word that each running segment lies in.

        That is the whole token, less the punctuation at its ends. In a language that is cut into
        characters, and for such punctuation, it is the segment itself.
        """
        rows, table = self.rows[running], self.segments
        start, end = table.start[rows], table.end[rows]
        words = np.flatnonzero(table.kind != Kind.PUNCTUATION)
        if self.language.cuts_characters:
            return start, end
        token = table.bounds.searchsorted(rows, "right") - 1
        first, after = (words.searchsorted(table.bounds[token + n]) for n in (0, 1))
        has_word = first < after
        first = np.where(has_word, np.append(words, 0)[first], table.bounds[token])
        last = np.where(has_word, np.append(words, 0)[after - 1], table.bounds[token + 1] - 1)
        within = (first <= rows) & (rows <= last)
        return np.where(within, table.start[first], start), np.where(within, table.end[last], end)

    @cached_property
    def _clinging(self) -> NDArray[np.bool_]:
        mark, bounds = self.segments.kind == Kind.PUNCTUATION, self.segments.bounds
        has_word = run_sums(~mark, bounds) > 0
        return mark & has_word.repeat(lengths_of(bounds))


def segment_text(
    text: TokenizedText,
    language: Language | None = None,
    by_token: bool = False,
    threads: int | None = 1,
) -> SegmentedText:
    """Cut `text` by the rules of its `language`, which is detected unless it is given.

    A tag or placeholder may hold spaces. Its tokens are then cut as that line needs, and become
    types of their own in the result's `text`. With `by_token`, each token is read by itself.
    """
    language = language or detect_language(text.sample())
    segments = segment_tokens(text.type_array, language, threads=threads)
    if not by_token and (places := _in_spaced_literals(text)):
        variants = list(dict.fromkeys(places.values()))
        numbers = {variant: len(text.type_array) + n for n, variant in enumerate(variants)}
        ids, tokens = text.ids.copy(), [token for token, _ in variants]
        ids[list(places)] = [numbers[variant] for variant in places.values()]
        literals = dict(enumerate(spans for _, spans in variants))
        segments = Segments.joined([segments, segment_tokens(tokens, language, literals)])
        text = TokenizedText(
            WordArray.joined([text.type_array, WordArray.of(tokens)]), ids, text.bounds
        )
    size = int(lengths_of(segments.bounds).take(text.ids).sum())
    rows, token = np.empty(size, np.int32), np.empty(size, np.int32)
    bounds = np.zeros(len(text) + 1, np.int64)
    _run_together(text.ids, text.bounds, segments.bounds, rows, token, bounds)
    return SegmentedText(text, language, segments, rows, token, bounds)


def _in_spaced_literals(text: TokenizedText) -> dict[int, tuple[str, tuple[Span, ...]]]:
    """The running tokens that share a literal with a neighbour, each with its part of all."""
    types = text.type_array
    found: dict[int, tuple[str, tuple[Span, ...]]] = {}
    opening = opening_tokens(types)
    if not len(opening):
        return found
    opens = np.zeros(len(types), bool)
    opens[opening] = True
    lines = distinct(text.bounds.searchsorted(opens.take(text.ids).nonzero()[0], "right") - 1)
    sizes = lengths_of(text.bounds)[lines]
    running = iter(types.take(text.ids[expand_ranges(text.bounds[lines], sizes)]))
    for line, size in zip(lines.tolist(), sizes.tolist(), strict=True):
        tokens = list(islice(running, size))
        starts = list(accumulate((len(token) + 1 for token in tokens), initial=0))
        parts, shared = defaultdict(list), set[int]()
        for span in find_literals(" ".join(tokens)):
            held = range(bisect_right(starts, span.start) - 1, bisect_left(starts, span.end))
            if len(held) > 1 and span.kind is not scanner.Kind.NUMBER:
                shared.update(held)
            for n in held:
                start, end = (
                    max(span.start - starts[n], 0),
                    min(span.end - starts[n], len(tokens[n])),
                )
                parts[n].append(span._replace(start=start, end=end, text=tokens[n][start:end]))
        first = int(text.bounds[line])
        found |= {first + n: (tokens[n], tuple(parts[n])) for n in sorted(shared)}
    return found


@kernel
def _run_together(
    ids: NDArray[np.int32],
    lines: NDArray[np.int64],
    rows_of_type: NDArray[np.int32],
    rows: NDArray[np.int32],
    token: NDArray[np.int32],
    bounds: NDArray[np.int64],
) -> None:
    size = 0
    for line in range(len(lines) - 1):
        for at in range(lines[line], lines[line + 1]):
            for row in range(rows_of_type[ids[at]], rows_of_type[ids[at] + 1]):
                rows[size], token[size] = row, at - lines[line]
                size += 1
        bounds[line + 1] = size

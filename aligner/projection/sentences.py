"""The sentences of either side, with their tokens and spans."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.projection.splicing import Ints
from bitext.languages import Language, detect_language
from bitext.segmenter.characters import clean_tokens
from bitext.text.code_points import LINE_FEED, Trait, encode
from bitext.text.folding import fold_words
from bitext.text.vocabulary import TokenizedText, bounds_of, join_lines, lengths_of
from bitext.text.word_array import WordArray

Flags = NDArray[np.bool_]

_SAMPLE_TEXTS = 2_000
_BLANKS = encode(" \t\r")


class CharacterSpan(NamedTuple):
    """The characters `start:end` of a text, counted in code points, and their label."""

    start: int
    end: int
    label: str


class SpanTable(NamedTuple):
    """The `CharacterSpan`s of a batch of texts, in the order of the texts that they lie in."""

    line: Ints
    start: Ints
    end: Ints
    labels: list[str]

    def only(self, chosen: Flags) -> "SpanTable":
        labels = list(compress(self.labels, chosen))
        return SpanTable(self.line[chosen], self.start[chosen], self.end[chosen], labels)

    def by_line(self, lines: int) -> Iterator[list[CharacterSpan]]:
        spans = list(map(CharacterSpan, self.start.tolist(), self.end.tolist(), self.labels))
        bounds = self.line.searchsorted(np.arange(lines + 1)).tolist()
        return (spans[first:end] for first, end in pairwise(bounds))


class TokenizedSentence(NamedTuple):
    """A text and its tokens. Token n begins at the character `starts[n]`."""

    text: str
    tokens: list[str]
    starts: Sequence[int]

    def end(self, token: int) -> int:
        """Return the offset just after a token."""
        return self.starts[token] + len(self.tokens[token])


@dataclass(frozen=True)
class SentenceBatch:
    """Some thousands of texts and their tokens, which may hold spaces.

    A *running* token is an index into `tokens.ids`. Characters are counted through all the texts,
    as if one stood between each text and the next. `starts` has that at which each token begins.
    """

    texts: list[str]
    tokens: TokenizedText
    starts: Ints

    @classmethod
    def of_tokens(cls, tokens: TokenizedText, texts: list[str]) -> "SentenceBatch":
        """Make one whose `texts` are the `spaced_lines` of its tokens."""
        offsets = bounds_of(token_lengths(tokens) + 1)
        shifts = text_starts(texts)[:-1] - offsets[tokens.bounds[:-1]]
        starts = offsets[:-1] + shifts.repeat(lengths_of(tokens.bounds))
        return cls(texts, tokens, starts.astype(np.int32))

    @classmethod
    def at_spaces(cls, texts: list[str]) -> "SentenceBatch":
        """Cut texts that are already tokenised."""
        utf8 = join_lines(texts).replace(b"\r", b" ")
        codes = encode(" ".join(["", *texts]))
        is_space = (codes == LINE_FEED) | _is_blank(codes)
        starts = np.flatnonzero(is_space[:-1] & ~is_space[1:])
        return cls(texts, TokenizedText.from_utf8(utf8), starts.astype(np.int32))

    def __len__(self) -> int:
        return len(self.texts)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the batch without what is cached."""
        return SentenceBatch, (self.texts, self.tokens, self.starts)

    def __getitem__(self, line: int) -> TokenizedSentence:
        starts = self.starts[slice(*self.tokens.bounds[line : line + 2])] - self.text_starts[line]
        return TokenizedSentence(self.texts[line], self.tokens.tokens(line), starts.tolist())

    def __iter__(self) -> Iterator[TokenizedSentence]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def ends(self) -> Ints:
        """The character just after each running token."""
        return self.starts + token_lengths(self.tokens)

    @cached_property
    def text_starts(self) -> Ints:
        return text_starts(self.texts)

    @cached_property
    def is_word(self) -> Flags:
        """Whether each running token has a letter or a digit."""
        return are_words(self.tokens.type_array).take(self.tokens.ids)

    def tokens_within(self, start: Ints, end: Ints) -> tuple[Ints, Ints]:
        """Return the running tokens that the characters `start:end` touch. There may be none."""
        after = self.starts.searchsorted(end.astype(self.starts.dtype))
        first = np.where(start < end, self.ends.searchsorted(start, "right"), after)
        return first, np.maximum(first, after)

    def tokens_of(self, spans: SpanTable) -> tuple[Ints, Ints]:
        """As `tokens_within`, for spans whose characters are counted within their own texts."""
        before = self.text_starts[spans.line]
        return self.tokens_within(before + spans.start, before + spans.end)

    def spans(self, line: Ints, start: Ints, end: Ints, labels: list[str]) -> SpanTable:
        """Make spans of characters that are counted through the batch."""
        return SpanTable(line, start - self.text_starts[line], end - self.text_starts[line], labels)

    def aligner_lines(self, bounds: NDArray[np.int64]) -> list[str]:
        """Write the running tokens between these bounds, with spaces between and not in them."""
        types = self.tokens.type_array
        codes = np.where(_is_blank(types.codes), np.uint32(ord("\u00a0")), types.codes)
        return TokenizedText(WordArray(codes, types.bounds), self.tokens.ids, bounds).spaced_lines()


class TextSample:
    """Keeps texts from all through a file, however long it turns out to be."""

    def __init__(self) -> None:
        self._texts, self._seen, self._step = list[str](), 0, 1

    def add(self, texts: list[str]) -> None:
        self._texts += texts[-self._seen % self._step :: self._step]
        self._seen += len(texts)
        while len(self._texts) > _SAMPLE_TEXTS:
            self._texts, self._step = self._texts[::2], 2 * self._step

    def language(self) -> Language:
        return detect_language(self._texts)


def per_token(text: TokenizedText, function: Callable[[str], object], dtype: type) -> NDArray[Any]:
    """Give each running token the function's value, which is worked out once for each type."""
    return np.fromiter(map(function, text.types), dtype, len(text.types)).take(text.ids)


def token_lengths(text: TokenizedText) -> Ints:
    return text.type_array.lengths.take(text.ids)


def folded(tokens: WordArray, language: Language) -> WordArray:
    """Clean and fold tokens as they were written."""
    clean = clean_tokens(tokens, language.spelling)
    return fold_words(WordArray(clean.codes, clean.bounds), language)


def are_words(tokens: WordArray) -> Flags:
    """Tell the tokens that have a letter or a digit from punctuation."""
    return tokens.traits.some & Trait.ALPHANUMERIC > 0


def text_starts(texts: Sequence[str]) -> NDArray[np.int64]:
    """Return where each text starts, and where another would, if one character follows each."""
    return bounds_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)


def _is_blank(codes: NDArray[np.uint32]) -> Flags:
    return (codes == _BLANKS[0]) | (codes == _BLANKS[1]) | (codes == _BLANKS[2])

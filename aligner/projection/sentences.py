"""The sentences of either side, and cutting running text into their tokens."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.analysis.words import renumber
from aligner.corpus.shards import ShardSide
from aligner.corpus.written_words import WrittenWords
from bitext.languages import Language, detect_language
from bitext.text.code_points import encode
from bitext.text.scanner import literals_by_index
from bitext.text.segmented import segment_text
from bitext.text.vocabulary import TokenizedText, bounds_of, lengths_of

Flags = NDArray[np.bool_]
Ints = NDArray[np.integer]

_BLANK = re.compile("[ \t\r\n]")
_SAMPLE_TEXTS = 2_000


class TokenizedSentence(NamedTuple):
    """A text and its tokens. Token n begins at the character `starts[n]`."""

    text: str
    tokens: list[str]
    starts: Sequence[int]

    def end(self, token: int) -> int:
        """Return the offset just after a token."""
        return self.starts[token] + len(self.tokens[token])

    def tokens_within(self, start: int, end: int) -> tuple[int, int]:
        """Return the range of tokens that the characters `start:end` touch. It may be empty."""
        first = bisect_right(self.starts, start)
        first -= bool(first) and start < end and start < self.end(first - 1)
        if start == end:
            return (bisect_left(self.starts, start),) * 2
        return first, max(first, bisect_left(self.starts, end))


@dataclass(frozen=True)
class SentenceBatch:
    """Some thousands of texts and their tokens, which may hold spaces.

    A *running* token is an index into `tokens.ids`. `starts` has its offset within its text.
    """

    texts: list[str]
    tokens: TokenizedText
    starts: Ints

    @classmethod
    def of_tokens(cls, tokens: TokenizedText) -> "SentenceBatch":
        """Make one whose texts are the tokens with spaces between them."""
        offsets = bounds_of(per_token(tokens, len, np.int32) + 1)
        starts = offsets[:-1] - offsets[tokens.bounds[:-1]].repeat(lengths_of(tokens.bounds))
        return cls(list(map(" ".join, token_lists(tokens))), tokens, starts.astype(np.int32))

    @classmethod
    def at_spaces(cls, texts: list[str]) -> "SentenceBatch":
        """Cut texts that are already tokenised."""
        lines = [text.replace("\n", " ").replace("\r", " ") for text in texts]
        tokens, codes = TokenizedText.from_lines(lines), encode(" ".join(["", *lines]))
        is_space = (codes == ord(" ")) | (codes == ord("\t"))
        starts = np.flatnonzero(is_space[:-1] & ~is_space[1:])
        starts -= _text_starts(texts).repeat(lengths_of(tokens.bounds))
        return cls(texts, tokens, starts.astype(np.int32))

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[TokenizedSentence]:
        starts = self.starts.tolist()
        by_text = (starts[first:end] for first, end in pairwise(self.tokens.bounds.tolist()))
        return map(TokenizedSentence, self.texts, token_lists(self.tokens), by_text)

    def __getitem__(self, line: int) -> TokenizedSentence:
        starts = self.starts[slice(*self.tokens.bounds[line : line + 2])].tolist()
        return TokenizedSentence(self.texts[line], self.tokens.tokens(line), starts)

    @cached_property
    def is_word(self) -> Flags:
        """Whether each running token has a letter or a digit."""
        return per_token(self.tokens, is_word, bool)

    def character_ranges(self) -> tuple[Ints, Ints]:
        """Return where each running token starts and ends, if the texts are joined by spaces."""
        starts = self.starts + _text_starts(self.texts).repeat(lengths_of(self.tokens.bounds))
        return starts, starts + per_token(self.tokens, len, np.int32)

    def only(self, chosen: Flags) -> "SentenceBatch":
        """Keep the texts that have a flag."""
        starts = self.starts[chosen.repeat(lengths_of(self.tokens.bounds))]
        return SentenceBatch(
            [*compress(self.texts, chosen)], only_lines(self.tokens, chosen), starts
        )

    def aligner_lines(self, bounds: NDArray[np.int64]) -> list[str]:
        """Write the running tokens between these bounds, with spaces between and not in them."""
        types = self.tokens.types
        if _BLANK.search("".join(types)):
            types = [_BLANK.sub("\u00a0", token) for token in types]
        return list(map(" ".join, token_lists(TokenizedText(types, self.tokens.ids, bounds))))


def token_lists(text: TokenizedText) -> Iterator[list[str]]:
    """Yield each line's tokens. This is much faster than `text.tokens(line)` for each."""
    running = np.array(text.types, object)[text.ids].tolist()
    return (running[first:end] for first, end in pairwise(text.bounds.tolist()))


def per_token(text: TokenizedText, function: Callable[[str], object], dtype: type) -> NDArray[Any]:
    """Give each running token the function's value, which is worked out once for each type."""
    return np.fromiter(map(function, text.types), dtype, len(text.types))[text.ids]


def only_lines(text: TokenizedText, chosen: Flags) -> TokenizedText:
    """Keep the lines that have a flag."""
    sizes = lengths_of(text.bounds)
    return TokenizedText(text.types, text.ids[chosen.repeat(sizes)], bounds_of(sizes[chosen]))


def folded(tokens: Sequence[str], language: Language) -> list[str]:
    """Clean and fold many tokens in one pass."""
    joined = "\n".join([*(token.replace("\n", " ") for token in tokens), ""])
    return language.fold(language.clean(joined)).split("\n")[:-1]


def language_of(texts: Iterable[str], count: int) -> Language:
    """Tell the language from a sample of all through about `count` texts."""
    return detect_language(islice(texts, 0, None, count // _SAMPLE_TEXTS + 1))


def is_word(token: str) -> bool:
    """Tell a token that has a letter or a digit from punctuation."""
    return token.isalnum() or any(map(str.isalnum, token))


def cut_texts(texts: list[str], language: Language, for_columns: bool) -> SentenceBatch:
    """Cut raw texts into words and punctuation as the aligner does, so no literal is cut.

    Clitics stay on their words. Unless the tokens are `for_columns`, clitics part from a Latin
    word, number or placeholder, and a literal that holds spaces is one token.
    """
    spaced = SentenceBatch.at_spaces(texts)
    text = segment_text(spaced.tokens, language)
    segments, types = text.segments, text.text.types
    type_of_row = np.arange(len(types)).repeat(lengths_of(segments.bounds))
    everything = ShardSide(np.arange(len(text.rows), dtype=np.int32), text.bounds)
    opens = np.zeros(len(text.rows) + 1, bool)
    opens[WrittenWords.of(text, everything).first] = True
    if not for_columns:
        type_starts = bounds_of(np.fromiter(map(len, types), np.int64, len(types)))
        initials = encode("".join([*types, " "]))[type_starts[type_of_row] + segments.start]
        opens[:-1] |= (initials < 128)[text.rows]
    edges = np.flatnonzero(opens)
    first_rows, bounds = text.rows[edges[:-1]], edges.searchsorted(text.bounds)
    # A word is known by the row of its first segment, so each is cut out of its token only once.
    word_ends = np.zeros(len(type_of_row), np.int32)
    word_ends[first_rows] = segments.end[text.rows[edges[1:] - 1]]
    rows, ids = renumber(first_rows, len(type_of_row))
    places = (column[rows].tolist() for column in (type_of_row, segments.start, word_ends))
    words = [types[token][start:end] for token, start, end in zip(*places, strict=True)]
    holders = spaced.tokens.bounds[:-1].repeat(lengths_of(bounds)) + text.token[edges[:-1]]
    starts = spaced.starts[holders] + segments.start[first_rows]
    batch = SentenceBatch(texts, TokenizedText(words, ids, bounds), starts)
    return batch if for_columns else _with_whole_literals(batch)


def _with_whole_literals(batch: SentenceBatch) -> SentenceBatch:
    """Join the tokens of each literal that holds spaces."""
    types, ids, bounds = list(batch.tokens.types), batch.tokens.ids.copy(), batch.tokens.bounds
    kept = np.ones(len(ids), bool)
    for line, literals in literals_by_index(batch.texts).items():
        if not (spaced := [literal for literal in literals if " " in literal.text]):
            continue
        sentence = batch[line]
        for literal in spaced:
            first, end = sentence.tokens_within(literal.start, literal.end)
            if first < end:
                ids[bounds[line] + first] = len(types)
                types.append(sentence.text[sentence.starts[first] : sentence.end(end - 1)])
                kept[bounds[line] + first + 1 : bounds[line] + end] = False
    tokens = TokenizedText(types, ids[kept], bounds_of(kept)[bounds])
    return SentenceBatch(batch.texts, tokens, batch.starts[kept])


def _text_starts(texts: Sequence[str]) -> NDArray[np.int64]:
    return bounds_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)[:-1]

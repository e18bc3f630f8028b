"""Links that the user brings to a projection."""

import logging
from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.projection.conll import ColumnFile
from aligner.projection.sentences import Flags, Ints, SentenceBatch, is_word
from bitext.errors import UserError
from bitext.links import Links, check_against, read_link_file
from bitext.segmenter.treebank import read_treebank
from bitext.text.lines import TextSource, name_of
from bitext.text.vocabulary import bounds_of, expand_ranges, lengths_of

# If this many links should lie past their last token, none does once in about 150 files.
_ENOUGH_LINKS_PAST_END = 5.0

_log = logging.getLogger(__name__)


class GivenLinks(NamedTuple):
    """A line of links for each pair, and what messages call them."""

    links: Links
    name: str

    @classmethod
    def read(cls, links: Links | TextSource, count: int, encoding: str) -> "GivenLinks":
        """Read the links of `count` pairs, in any format."""
        name, is_open_ended = "the links", False
        if not isinstance(links, Links):
            name, file = name_of(links, name), read_link_file(links, encoding=encoding)
            links, is_open_ended = file.possible, file.numbered
        is_short = len(links) < count and not is_open_ended
        if is_short or len(links.resized(count).source) < len(links.source):
            raise UserError(f"{name} has {len(links)} lines but the text has {count} sentences")
        return cls(links.resized(count), name)

    def of_batch(
        self, first: int, source: SentenceBatch, target: SentenceBatch, by_spaces: bool
    ) -> Links:
        """Take the links of the pairs from line `first`, counted from 0.

        With `by_spaces` the given links count what lies between spaces, not the batches' tokens.
        """
        links, sides = self.links.part(first, first + len(source)), (source, target)
        counted = [SentenceBatch.at_spaces(side.texts) if by_spaces else side for side in sides]
        check_against(links, counted[0].tokens, counted[1].tokens, self.name, first)
        return _between_words(links, *map(_Tokens.of_texts, counted, sides)) if by_spaces else links

    def counting_words(self, source: ColumnFile, target: ColumnFile | None) -> "GivenLinks":
        """Return links that count CoNLL-U's numbered words, though `align` may have made these.

        Its links count the tokens between spaces, which are fewer. Links that count words reach
        past the last token sooner or later, and those of `align` never do.
        """
        links, lines = self.links, self.links.line_numbers()
        tables = source, target
        sides = [_Tokens.of_conllu(it) if it and it.is_conllu else None for it in tables]
        expected_past_end, names = 0.0, []
        for table, side, positions in zip(tables, sides, (links.source, links.target), strict=True):
            if table is None or side is None:
                continue
            counts = lengths_of(side.token_bounds)
            if len(counts) != len(links) or (positions >= counts[lines]).any():
                return self
            expected_past_end += float(side.share_past_end()[lines].sum())
            names += [table.name] * (len(side.is_word) > len(side.first))
        converted = _between_words(links, *sides) if names else links
        if np.array_equal(converted.keys(), links.keys()):
            return self
        files = " and ".join(names)
        if expected_past_end < _ENOUGH_LINKS_PAST_END:
            _log.warning(
                f"these links are too few to show what they count, so they are taken to count the "
                f"numbered words of {files}. If `align` made them, leave --links out"
            )
            return self
        _log.info(f"{self.name} counts the tokens between the spaces of {files}, as `align` does")
        return self._replace(links=converted)


class _Tokens(NamedTuple):
    """How the tokens between the spaces of some sentences hold their words and marks.

    Running token t holds the running words `first[t]:end[t]`.
    """

    token_bounds: NDArray[np.int64]
    word_bounds: NDArray[np.int64]
    first: Ints
    end: Ints
    is_word: Flags

    @classmethod
    def of_conllu(cls, table: ColumnFile) -> "_Tokens":
        counts, sizes, are_words = array("q"), array("q"), bytearray()
        for tokens in read_treebank(table.lines):
            counts.append(len(tokens))
            sizes.extend(len(token.words) for token in tokens)
            are_words.extend(is_word(word.form) for token in tokens for word in token.words)
        bounds, edges = bounds_of(np.array(counts)), bounds_of(np.array(sizes))
        return cls(bounds, edges[bounds], edges[:-1], edges[1:], np.array(are_words, bool))

    @classmethod
    def of_texts(cls, spaced: SentenceBatch, cut: SentenceBatch) -> "_Tokens":
        starts, ends = spaced.character_ranges()
        word_starts, word_ends = cut.character_ranges()
        first, end = word_ends.searchsorted(starts, "right"), word_starts.searchsorted(ends)
        return cls(spaced.tokens.bounds, cut.tokens.bounds, first, end, cut.is_word)

    def share_past_end(self) -> NDArray[np.floating]:
        """Measure the share of each sentence's words that no token's number reaches."""
        before, starts = bounds_of(self.is_word), self.word_bounds[:-1]
        past = before[self.word_bounds[1:]] - before[starts + lengths_of(self.token_bounds)]
        return past / np.maximum(lengths_of(before[self.word_bounds]), 1)

    def words_at(self, lines: Ints, positions: Ints) -> tuple[Ints, Ints]:
        """List each token's words, or its marks if it has none, with the token's index for each."""
        tokens, before = self.token_bounds[lines] + positions, bounds_of(self.is_word)
        first, end = self.first[tokens], self.end[tokens]
        index, words = np.arange(len(tokens)).repeat(end - first), expand_ranges(first, end - first)
        kept = self.is_word[words] | (before[first] == before[end])[index]
        return (words - self.word_bounds[lines[index]])[kept], index[kept]


def _between_words(links: Links, source: _Tokens | None, target: _Tokens | None) -> Links:
    """Replace each link between two tokens by links between all their words."""
    i: Ints
    j: Ints
    lines, i, j = links.line_numbers(), links.source, links.target
    if source is not None:
        i, index = source.words_at(lines, i)
        lines, j = lines[index], j[index]
    if target is not None:
        j, index = target.words_at(lines, j)
        lines, i = lines[index], i[index]
    bounds = lines.searchsorted(np.arange(len(links) + 1))
    return Links(bounds, i.astype(np.int32), j.astype(np.int32)).ordered()

"""Links that the user brings to a projection."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.projection.conll import ColumnFile
from aligner.projection.linked import LinkQueue, WeightedLinks
from aligner.projection.sentences import Flags, SentenceBatch, are_words
from aligner.projection.splicing import Ints
from aligner.projection.spool import SpooledItems
from bitext.errors import UserError
from bitext.links import Links, check_against, read_link_blocks
from bitext.segmenter.treebank import TreebankToken, read_treebank
from bitext.text.lines import PathLike, TextSource, name_of
from bitext.text.vocabulary import bounds_of, expand_ranges, lengths_of
from bitext.text.word_array import WordArray

# If this many links should lie past their last token, none does once in about 150 files.
_ENOUGH_LINKS_PAST_END = 5.0
_PAIRS_IN_A_BLOCK = 1_000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GivenLinks:
    """The links of so many `pairs`, in blocks that wait on disk, and what messages call them."""

    blocks: Iterable[Links]
    pairs: int
    name: str
    temp_dir: PathLike

    @classmethod
    def read(
        cls, links: Links | TextSource, pairs: int, encoding: str, temp_dir: PathLike
    ) -> "GivenLinks":
        """Read links in any format. Empty lines may follow those of the `pairs`."""
        name, is_open_ended = "the links", False

        def read_blocks(source: TextSource) -> Iterator[Links]:
            nonlocal is_open_ended
            for block in read_link_blocks(source, encoding=encoding):
                is_open_ended = block.numbered
                yield block.possible

        blocks: Iterable[Links]
        if isinstance(links, Links):
            blocks = [links]
        else:
            name, blocks = name_of(links, name), SpooledItems(read_blocks(links), temp_dir)
        lines = surplus = 0
        for block in blocks:
            surplus += len(block.part(max(pairs - lines, 0), len(block)).source)
            lines += len(block)
        if surplus or (lines < pairs and not is_open_ended):
            raise UserError(f"{name} has {lines} lines but the text has {pairs} sentences")
        return cls(blocks, pairs, name, temp_dir)

    def queue(self) -> LinkQueue:
        return LinkQueue(map(WeightedLinks.certain, self.blocks))

    def checked(
        self, links: Links, first: int, sides: tuple[SentenceBatch, SentenceBatch], by_spaces: bool
    ) -> Links:
        """Check the `links` of the pairs from line `first`, and make them count those tokens.

        With `by_spaces` the given links count what lies between spaces, not the batches' tokens.
        """
        counted = [SentenceBatch.at_spaces(side.texts) if by_spaces else side for side in sides]
        check_against(links, counted[0].tokens, counted[1].tokens, self.name, first)
        return _between_words(links, *map(_Tokens.of_texts, counted, sides)) if by_spaces else links

    def counting_words(self, source: ColumnFile, target: ColumnFile | None) -> "GivenLinks":
        """Return links that count CoNLL-U's numbered words, though `align` may have made these.

        Its links count the tokens between spaces, which are fewer. Links that count words reach
        past the last token sooner or later, and those of `align` never do.
        """
        tables = {n: it for n, it in enumerate((source, target)) if it and it.is_conllu}
        treebanks = {side: read_treebank(table.lines) for side, table in tables.items()}
        expected_past_end, names, differs, fits = 0.0, set(), False, True

        def converted() -> Iterator[Links]:
            nonlocal expected_past_end, differs, fits
            queue = self.queue()
            for first in range(0, self.pairs, _PAIRS_IN_A_BLOCK):
                links = queue.take(min(self.pairs - first, _PAIRS_IN_A_BLOCK)).links
                lines, sides = links.line_numbers(), dict[int, _Tokens]()
                for side, sentences in treebanks.items():
                    tokens = sides[side] = _Tokens.of_conllu(list(islice(sentences, len(links))))
                    counts, positions = (
                        lengths_of(tokens.token_bounds),
                        (links.source, links.target),
                    )
                    if len(counts) < len(links) or (positions[side] >= counts[lines]).any():
                        fits = False
                        return
                    expected_past_end += float(tokens.share_past_end()[lines].sum())
                    names.update([side] * (len(tokens.is_word) > len(tokens.first)))
                yield (new := _between_words(links, sides.get(0), sides.get(1)))
                differs |= not np.array_equal(new.keys(), links.keys())

        blocks = SpooledItems(converted() if tables else (), self.temp_dir)
        if not (fits and differs):
            return self
        files = " and ".join(tables[side].name for side in sorted(names))
        if expected_past_end < _ENOUGH_LINKS_PAST_END:
            _log.warning(
                f"these links are too few to show what they count, so they are taken to count the "
                f"numbered words of {files}. If `align` made them, leave --links out"
            )
            return self
        _log.info(f"{self.name} counts the tokens between the spaces of {files}, as `align` does")
        return replace(self, blocks=blocks)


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
    def of_conllu(cls, sentences: list[list[TreebankToken]]) -> "_Tokens":
        words = [token.words for tokens in sentences for token in tokens]
        bounds, edges = (bounds_of(np.array([*map(len, it)], int)) for it in (sentences, words))
        forms = WordArray.of([word.form for some in words for word in some])
        return cls(bounds, edges[bounds], edges[:-1], edges[1:], are_words(forms))

    @classmethod
    def of_texts(cls, spaced: SentenceBatch, cut: SentenceBatch) -> "_Tokens":
        first, end = cut.tokens_within(spaced.starts, spaced.ends)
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

"""The result of aligning a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import Analysis
from aligner.corpus.reasons import Reason
from aligner.corpus.shards import Cells, Corpus, Shard
from aligner.corpus.written_words import WrittenWords
from aligner.rules.compounds import pair_compounds
from aligner.rules.partial_links import PartialLinks
from bitext.kernels.grouping import best_in_groups
from bitext.languages import Language
from bitext.links import Links, link_keys
from bitext.text.segmented import SegmentedText
from bitext.text.vocabulary import TokenizedText, distinct


class Link(NamedTuple):
    """Two 0-based token positions."""

    source: int
    target: int
    probability: float
    reason: str


class ShardLinks(NamedTuple):
    """One shard's links between segments, and the share of each pair that is linked."""

    cells: Cells
    probability: NDArray[np.float32]
    reason: NDArray[np.uint8]
    coverage: NDArray[np.float32]


class TokenLinks(NamedTuple):
    """Links between the user's tokens, with the sides as the user gave them."""

    keys: NDArray[np.int64]
    probability: NDArray[np.float32]
    reason: NDArray[np.uint8]

    @classmethod
    def of(cls, corpus: Corpus, shard: Shard, links: ShardLinks) -> "TokenLinks":
        """The most probable link between the segments of two tokens speaks for them."""
        keys, cell = corpus.token_links(shard, links.cells)
        best = best_in_groups(keys, links.probability[cell])
        return cls(keys[best], links.probability[cell[best]], links.reason[cell[best]])


class TokenizedPair(NamedTuple):
    """A pair's words as they were written, and links as 0-based positions among them."""

    source: list[str]
    target: list[str]
    links: list[tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Alignment:
    """The links of every input line. `alignment[n]` lists those of line n.

    `probability` and `reason` run parallel to the arrays of `links`.
    """

    links: Links
    probability: NDArray[np.float32]
    reason: NDArray[np.uint8]
    corpus: Corpus
    shards: Sequence[ShardLinks]

    @classmethod
    def gather(cls, corpus: Corpus, shards: Sequence[tuple[ShardLinks, TokenLinks]]) -> "Alignment":
        none = np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, np.uint8)
        columns = zip(none, *(tokens for _, tokens in shards), strict=True)
        keys, probability, reason = map(np.concatenate, columns)
        joined = Links.from_keys(keys, len(corpus.source))
        return cls(joined, probability, reason, corpus, [s for s, _ in shards])

    def __len__(self) -> int:
        return len(self.links)

    def __getitem__(self, line: int) -> list[Link]:
        span = self.links.span(line)
        details = self.probability[span].tolist(), self.reason[span].tolist()
        return [
            Link(*pair, probability, Reason(reason).name.lower())
            for pair, probability, reason in zip(self.links[line], *details, strict=True)
        ]

    def __iter__(self) -> Iterator[list[Link]]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Alignment: {len(self)} lines, {len(self.probability)} links>"

    def _repr_html_(self) -> str:
        """In Jupyter, an alignment shows its first pairs as a page of links."""
        from aligner.formats import pictures  # It imports this module.
        from aligner.view import notebook_html

        return notebook_html(pictures([self]), len(self))

    @cached_property
    def pair_scores(self) -> NDArray[np.float32]:
        """A value from 0 to 1 for each line. It is low for a pair that is no good translation."""
        # Most runs ask for links alone.
        from aligner.sentences.cleaning.pair_scores import score_pairs

        coverage = np.zeros(len(self), np.float32)
        for lines, links in zip(self.corpus.shard_lines, self.shards, strict=True):
            coverage[lines] = links.coverage
        return score_pairs(self.corpus, coverage)

    @property
    def first_line(self) -> int:
        """How many lines come before these, if they are a part of a corpus."""
        return self.corpus.first_line

    @property
    def tokens(self) -> tuple[TokenizedText, TokenizedText]:
        """The source and the target as they were given. Links count these tokens."""
        return self.corpus.given.texts

    @property
    def languages(self) -> tuple[Language, Language]:
        """The languages of the source and the target."""
        return self.corpus.as_given(*self.corpus.languages)

    def tokenized(self) -> Iterator[TokenizedPair]:
        """Each pair's words and punctuation marks, with the links between those.

        They are finer than the tokens between spaces: raw Chinese comes as characters.
        """
        corpus, (source, target) = self.corpus, self.tokens
        shard_of = {int(lines[0]): index for index, lines in enumerate(corpus.shard_lines)}
        linked: dict[int, TokenizedPair] = {}
        for line in range(len(self)):
            if line in shard_of:
                linked = _tokenized_pairs(corpus, shard_of[line], self.shards[shard_of[line]].cells)
            yield linked.get(line) or TokenizedPair(source.tokens(line), target.tokens(line), [])

    @property
    def texts(self) -> tuple[SegmentedText, SegmentedText]:
        """The words and segments in the source's language, and those in the target's.

        Unlike in `tokens`, subword pieces are joined, and `corpus.turned` pairs are put right.
        """
        return self.corpus.as_given(*self.corpus.texts)

    @property
    def analyses(self) -> tuple[Analysis, Analysis] | None:
        """The analyses of the source and the target, if the method used any."""
        return self.corpus.as_given(*self.corpus.analyses) if self.corpus.analyses else None

    @cached_property
    def compounds(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Pairs of compounds whose content words link to each other and to nothing else.

        They are indices into the compounds of the two `analyses`, in order of line.
        """
        found = [np.empty((2, 0), np.int32)]
        analyses = self.corpus.analyses
        for index in self.corpus.shard_indices if analyses else ():
            assert analyses is not None
            shard = self.corpus.shard(index)
            partial_links = PartialLinks(shard, analyses)
            partial_links.set_links(*shard.places(self.shards[index].cells))
            pairs = pair_compounds(partial_links)
            whole = np.flatnonzero(pairs.free == 0)
            whole = whole[np.argsort(pairs.source[whole], kind="stable")]
            found.append(np.array([pairs.source[whole], pairs.target[whole]], np.int32))
        return self.corpus.as_given(*np.concatenate(found, axis=1))


def _tokenized_pairs(corpus: Corpus, index: int, cells: Cells) -> dict[int, TokenizedPair]:
    """The pairs of one shard, by their line."""
    shard = corpus.shard(index)
    sides = list(zip(corpus.texts, shard.spans, strict=True))
    words = [WrittenWords.of(text, span) for text, span in sides]
    positions = [
        side.of_place[places] - side.bounds[cells.sentence]
        for side, places in zip(words, shard.places(cells), strict=True)
    ]
    exchanged = corpus.given.exchanged[shard.lines]
    keys = link_keys(
        cells.sentence, *np.where(exchanged[cells.sentence], positions[::-1], positions)
    )
    links, pairs = Links.from_keys(distinct(keys), len(shard.lines)), {}
    for n, line in enumerate(shard.lines.tolist()):
        source, target = (w.spell(*side, n, line) for w, side in zip(words, sides, strict=True))
        given = (target, source) if exchanged[n] else (source, target)
        pairs[line] = TokenizedPair(*given, links[n])
    return pairs

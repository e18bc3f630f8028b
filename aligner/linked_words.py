"""The words at the two ends of each link, for a person to read."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from aligner.alignment import Alignment, Link
from aligner.corpus.reasons import Reason
from bitext.links import Links

Span = tuple[int, int, int]
"""A token's position, and the start and the end of some of its characters."""


class _LinkedSpans(NamedTuple):
    spans: tuple[Span, Span]
    probability: float
    reason: int


def linked_words(alignment: Alignment) -> Iterator[list[tuple[Link, str, str]]]:
    """Yield the links of each line, each with its source word and its target word.

    A word is a whole token. In text that has no spaces, such as Chinese, it is a run of characters
    with the same partner, and so two tokens may have several rows.
    """
    source, target = alignment.tokens
    is_unspaced = any(language.cuts_characters for language in alignment.languages)
    spans = _linked_spans(alignment) if is_unspaced else None
    for line, links in enumerate(alignment):
        left, right = source.tokens(line), target.tokens(line)
        if spans is None:
            yield [(link, left[link.source], right[link.target]) for link in links]
            continue
        yield [
            (Link(i, j, probability, Reason(reason).name.lower()), left[i][a:b], right[j][c:d])
            for ((i, a, b), (j, c, d)), probability, reason in sorted(
                _joined_runs(_joined_runs(spans[line], 1), 0)
            )
        ]


def _linked_spans(alignment: Alignment) -> dict[int, list[_LinkedSpans]]:
    """The links between segments, by line. Only a side that is cut into characters has parts."""
    corpus, found = alignment.corpus, defaultdict(list)
    for index, links in enumerate(alignment.shards):
        shard = corpus.shard(index)
        keys, cell = corpus.token_links(shard, links.cells)
        extents = [
            zip(*(edge.tolist() for edge in text.extent(rows[cell])), strict=True)
            if text.language.cuts_characters and not pieces
            else [(0, sys.maxsize)] * len(cell)
            for text, rows, pieces in zip(
                corpus.texts, shard.rows(links.cells), corpus.given.subwords, strict=True
            )
        ]
        tokens, lines = Links.from_keys(keys, 0), shard.lines[links.cells.sentence[cell]]
        columns = lines, tokens.source, tokens.target, links.probability[cell], links.reason[cell]
        rows = zip(*(column.tolist() for column in columns), *extents, strict=True)
        for line, i, j, probability, reason, *both in rows:
            left, right = both[::-1] if corpus.given.exchanged[line] else both
            found[line].append(_LinkedSpans(((i, *left), (j, *right)), probability, reason))
    return found


def _joined_runs(links: list[_LinkedSpans], side: int) -> list[_LinkedSpans]:
    """Join the spans of one side that touch and have the same partner. The surest link speaks."""
    joined: list[_LinkedSpans] = []
    for link in sorted(links, key=lambda link: (link.spans[1 - side], link.spans[side])):
        (token, start, end), partner = link.spans[side], link.spans[1 - side]
        if joined and joined[-1].spans[1 - side] == partner:
            last_token, last_start, last_end = joined[-1].spans[side]
            if last_token == token and start <= last_end:
                run = token, last_start, end
                surest = max(joined.pop(), link, key=lambda link: link.probability)
                link = surest._replace(spans=(partner, run) if side else (run, partner))
        joined.append(link)
    return joined

"""Putting the inline tags of sentences round the words of their translations."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aligner.projection.clitics import own_starts
from aligner.projection.elements import Elements
from aligner.projection.linked import LinkedBatch
from aligner.projection.placing import Indices, Phrases, place_phrases
from aligner.projection.sentences import Flags, SentenceBatch, SpanTable
from aligner.projection.splicing import Ints, splice
from bitext.kernels.compiling import kernel
from bitext.text.code_points import encode
from bitext.text.scanner import Span, find_literals, pair_tags, tags_of_lines
from bitext.text.vocabulary import bounds_of, lengths_of


class MarkedUp(NamedTuple):
    """Translations with tags, the spans of their paired tags, and the lines that need a look."""

    lines: list[str]
    spans: SpanTable
    doubtful_lines: Ints  # Some pair of tags lost its words there.


def put_tags_on(elements: Elements, batch: LinkedBatch) -> MarkedUp:
    """Put each element into its translation once. Not a character of the target is changed.

    Tags that the target has already are not added again.
    """
    target, own = batch.target, _own_tags(batch.target)
    wanted = _are_wanted(elements, batch, own)
    tokens = batch.source.tokens_within(elements.start, elements.end)
    phrases = Phrases(*(it.astype(np.int64) for it in (elements.line, *tokens, elements.parent)))
    _keep_apart(phrases, wanted, np.zeros(len(wanted) + 1, np.int64))
    phrases = phrases._replace(parent=np.append(bounds_of(wanted), -1)[phrases.parent])
    phrases = Phrases(*(column[wanted] for column in phrases))
    places, line = place_phrases(phrases, batch, keep_unlinked=True), phrases.line
    edges = _character_edges(phrases, places, elements.follows_space[wanted], batch)

    positions, order = (
        np.empty_like(edges),
        np.lexsort((places[1], places[0], phrases.parent, line)),
    )
    _order_tags(phrases.parent, order, edges, positions, np.zeros((2, len(line) + 1), np.int64))
    opening, closing = elements.opening[wanted], elements.closing[wanted]
    offsets, tags = np.empty((2, edges.size), np.int64)
    offsets[positions], tags[positions] = edges, np.stack([opening, closing])
    lines = _inserted(target, np.maximum.accumulate(offsets), elements.tags, tags)

    is_paired, crossing = closing > 0, np.zeros(len(target), bool)
    pairs_added = np.bincount(line[is_paired], minlength=len(target))
    for n, theirs in own.items():
        pairs = len(pair_tags(theirs)) + pairs_added[n]
        if lines[n] != target.texts[n] and len(pair_tags(find_literals(lines[n]))) != pairs:
            lines[n], crossing[n] = target.texts[n], True  # Ours would cross the translator's.
    has_words = (edges[0] < edges[1]) & ~crossing[line]
    spans = target.spans(
        line, edges[0], edges[1], [elements.names[tag] for tag in opening.tolist()]
    )
    is_emptied = is_paired & ~has_words & ((phrases.first < phrases.end) | crossing[line])
    return MarkedUp(lines, spans.only(is_paired & has_words), np.unique(line[is_emptied]))


def _own_tags(target: SentenceBatch) -> dict[int, list[Span]]:
    """Find the tags that some translations have already."""
    found, own = tags_of_lines(target.texts), dict[int, list[Span]]()
    lines = target.text_starts.searchsorted([at for at, _ in found], "right") - 1
    for line, (_, tag) in zip(lines.tolist(), found, strict=True):
        own.setdefault(line, []).append(tag)
    return own


def _are_wanted(elements: Elements, batch: LinkedBatch, own: dict[int, list[Span]]) -> Flags:
    """Tell which elements the translations lack. An empty translation stays empty."""
    sources, targets = (lengths_of(side.tokens.bounds) for side in (batch.source, batch.target))
    wanted = ((targets > 0) | (sources == 0))[elements.line]
    bounds = elements.line.searchsorted(np.arange(len(targets) + 1)).tolist()
    for line, tags in own.items():
        present = Counter(tag.text for tag in tags)
        for element in range(bounds[line], bounds[line + 1]):
            present[tag := elements.tags[elements.opening[element]]] -= 1
            wanted[element] &= present[tag] < 0
    # Words in angle brackets, such as `<no name>`, look like a tag that is never closed.
    for element in np.flatnonzero(elements.is_unclosed).tolist():
        line = int(elements.line[element])
        wanted[element] &= line in own or "<" not in batch.target.texts[line]
    return wanted


@kernel
def _keep_apart(phrases: Phrases, wanted: Flags, free_from: Indices) -> None:
    """Give each phrase a parent that is `wanted`, and tokens that no earlier sibling has.

    Where tags cut a word, each would claim the whole of it.
    """
    _, first, end, parent = phrases
    for phrase in range(len(wanted)):
        if parent[phrase] >= 0 and not wanted[parent[phrase]]:
            parent[phrase] = parent[parent[phrase]]
        if wanted[phrase]:
            holder = parent[phrase]
            first[phrase] = max(first[phrase], free_from[holder])
            end[phrase] = max(first[phrase], end[phrase])
            if holder >= 0:
                first[phrase] = min(first[phrase], end[holder])
                end[phrase] = min(end[phrase], end[holder])
            free_from[phrase], free_from[holder] = first[phrase], end[phrase]


def _character_edges(
    phrases: Phrases, places: Indices, follows_space: Flags, batch: LinkedBatch
) -> Indices:
    """Turn the places of phrases into characters, as two rows."""
    target, (first, end), line = batch.target, places, phrases.line
    starts, ends = np.append(target.starts, 0), np.append(target.ends, 0)
    low, high = target.tokens.bounds[line], target.tokens.bounds[line + 1]
    # An empty place clings to the word before it or to the word after it, as in the source.
    opens = (first == low) | (follows_space & (first < high))
    gap = np.select(
        [low == high, opens], [target.text_starts[line], starts[first]], ends[first - 1]
    )
    start = starts[first] + own_starts(phrases, places, batch, only_conjunctions=True)
    return np.where(first < end, [start, ends[end - 1]], gap)


@kernel
def _order_tags(
    parent: Indices, order: Indices, edges: Indices, positions: Indices, buffers: Indices
) -> None:
    """Number the opening and closing tags from left to right, and keep each within its parent's.

    The `order` has parents before their children, and siblings from left to right.
    """
    tags_within, next_position = buffers[0], buffers[1]
    for phrase in range(len(parent) - 1, -1, -1):
        tags_within[parent[phrase]] += tags_within[phrase] + 2
    for phrase in order:
        holder = parent[phrase]
        positions[0, phrase] = next_position[holder]
        positions[1, phrase] = positions[0, phrase] + tags_within[phrase] + 1
        next_position[phrase] = positions[0, phrase] + 1
        next_position[holder] = positions[1, phrase] + 1
        for edge in range(2 if holder >= 0 else 0):
            edges[edge, phrase] = min(max(edges[edge, phrase], edges[0, holder]), edges[1, holder])


def _inserted(target: SentenceBatch, offsets: Ints, tags: list[str], which: Ints) -> list[str]:
    text = splice(encode(" ".join([*target.texts, ""])), offsets, offsets, tags, which)
    added = bounds_of(np.fromiter(map(len, tags), np.int64)[which])
    starts = target.text_starts + added[offsets.searchsorted(target.text_starts)]
    return [text[start : end - 1] for start, end in pairwise(starts.tolist())]

"""Leaving out of a span the clitics that are written on its first word but are not part of it."""

import numpy as np

from aligner.projection.linked import LinkedBatch
from aligner.projection.place_scores import rules
from aligner.projection.placing import Indices, Phrases
from aligner.projection.sentences import folded
from aligner.projection.splicing import Ints
from bitext.kernels.grouping import renumber
from bitext.languages import ARABIC
from bitext.segmenter import Kind, segment_tokens
from bitext.text.vocabulary import expand_ranges
from bitext.text.word_array import WordArray

_SURE = 0.5


def own_starts(
    phrases: Phrases, places: Indices, batch: LinkedBatch, only_conjunctions: bool = False
) -> Indices:
    """Count the characters before each phrase really begins: one in وبغداد, for Baghdad."""
    counts = np.zeros(len(phrases.line), np.int64)
    if not batch.languages[1].is_arabic:
        return counts
    source, target = batch.source.tokens, batch.target.tokens
    placed = np.flatnonzero(places[0] < places[1])
    used, which = renumber(target.ids[places[0, placed]], len(target.type_array))
    counts[placed] = _proclitic_lengths(target.type_array.take(used), only_conjunctions)[which]
    doubtful = np.flatnonzero(counts)
    tokens, sure = places[0, doubtful], np.flatnonzero(batch.probability >= _SURE)
    sure = sure[batch.j[sure].argsort(kind="stable")]
    first, end = (batch.j[sure].searchsorted(tokens, side) for side in ("left", "right"))
    i = batch.i[sure[expand_ranges(first, end - first)]]
    linked = zip(i.tolist(), source.type_array.take(source.ids[i]), strict=True)
    ranges = map(range, phrases.first[doubtful].tolist(), phrases.end[doubtful].tolist())
    words = target.type_array.take(target.ids[tokens])
    columns = words, counts[doubtful].tolist(), ranges, (end - first).tolist()
    counts[doubtful] = [
        _own_start(word, length, phrase, dict(next(linked) for _ in range(links)))
        for word, length, phrase, links in zip(*columns, strict=True)
    ]
    return counts


def _own_start(word: str, length: int, phrase: range, sources: dict[int, str]) -> int:
    """The segmenter cuts `length` characters from `word`, which links to these `sources`."""
    inside = [source for i, source in sources.items() if i in phrase]
    if len(inside) == len(sources) > 1 and sources.get(phrase.start, "").islower():
        return 0  # In "in Baghdad" the phrase's own first word is the clitic.
    # The segmenter sees no context, and may cut a name such as وليد. The source's spelling tells.
    clitic, stem = (rules()["initials"].get(it, "").upper() for it in word[length - 1 : length + 1])
    names = (source for source in inside if not source.isupper())
    if any(name[0] in clitic and name[0] not in stem for name in names):
        is_translated = len(inside) < len(sources) and len(phrase) > 1
        return length if is_translated else length - 1
    return length


def _proclitic_lengths(words: WordArray, only_conjunctions: bool) -> Ints:
    """Count the characters of the conjunction and the preposition that each word starts with."""
    table, lengths = segment_tokens(words), np.zeros(len(words), np.int64)
    is_clitic = table.kind == Kind.CONJUNCTION
    is_clitic |= (table.kind == Kind.PREPOSITION) & (not only_conjunctions)
    others = np.append(np.flatnonzero(~is_clitic), len(is_clitic))
    after = others[others.searchsorted(table.bounds[:-1])]
    cut = np.flatnonzero((table.bounds[:-1] < after) & (after < table.bounds[1:]))
    cut = cut[table.kind[after[cut]] != Kind.PRONOUN]
    rows, start = after[cut], table.start[after[cut]]
    # A word may have lost a letter to its preposition, as in للقاهرة. The rest is then no word.
    written = words.take(cut).cut(start, start + 1)
    restored = table.form_array.take(table.form_ids[rows]).cut(0, np.ones_like(rows))
    has_lost = folded(written, ARABIC).keys() != folded(restored, ARABIC).keys()
    lengths[cut] = table.start[rows - has_lost]
    return lengths

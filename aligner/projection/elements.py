"""Taking the inline tags off some lines."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from aligner.projection.sentences import Flags, text_starts
from aligner.projection.splicing import IS_SPACE, Ints, splice
from bitext.text.code_points import encode
from bitext.text.scanner import Kind, Span, pair_tags, tag_name, tags_of_lines
from bitext.text.vocabulary import bounds_of, lengths_of, number_strings

_SHAPES_KEPT = 10_000


class Elements(NamedTuple):
    """Pairs of tags round the plain characters `start:end`, or tags by themselves, as they open.

    Characters are counted through all the lines, with their line feeds.
    """

    line: Ints
    start: Ints
    end: Ints
    parent: Ints  # The element that holds it, or -1.
    follows_space: Flags
    is_unclosed: Flags  # It is an opening tag without a partner.
    opening: Ints  # An index into `tags`, as is `closing`.
    closing: Ints
    tags: list[str]  # The first is empty, and closes a tag that has no partner.
    names: list[str]  # Of each of the `tags`.

    def of_first(self, lines: int) -> "Elements":
        """Keep the elements of so many lines."""
        count = self.line.searchsorted(lines)
        return Elements._make([*(column[:count] for column in self[:-2]), *self[-2:]])


def take_tags_off(lines: Sequence[str]) -> tuple[list[str], Elements]:
    """Return each line's plain text, and the elements of all."""
    found = tags_of_lines(lines)
    spans = [span for _, span in found]
    tags, ids = number_strings(["", *(span.text for span in spans)])
    ids, start = ids[1:], np.array([at for at, _ in found], np.int64)
    end = start + np.fromiter(map(len, tags), np.int64)[ids]
    name_of = {span.text: tag_name(span) for span in set(spans)}
    bounds = start.searchsorted(text_starts(lines))
    kinds = [(span.form, name_of[span.text]) for span in spans]
    shapes = (tuple(kinds[a:b]) for a, b in pairwise(bounds.tolist()) if a < b)
    rows = np.fromiter(chain.from_iterable(map(_structure, shapes)), np.int64).reshape(-1, 2)
    number = np.arange(len(found))
    partner, holder = rows.T + number

    # `one<br>two` and `one</li><li>two` are two words, but `<u>S</u>ave` is one.
    codes = encode("\n".join([*lines, ""]))
    touches = np.append(False, start[1:] == end[:-1])[: len(found)]
    next_opens = np.roll(touches & (partner > number), -1)
    parts_words = np.where(partner < number, next_opens, partner == number)
    run = np.maximum.accumulate(np.where(touches, 0, number))  # The first of the tags that touch.
    parts_words &= (IS_SPACE[codes[start[run] - 1]] | IS_SPACE[codes[end]]) == 0
    spaces_before = bounds_of(parts_words)
    parts_words &= spaces_before[:-1] == spaces_before[run]
    plain = splice(codes, start, end, ["", " "], parts_words.astype(np.int64))

    offset, opens = start - bounds_of(end - start - parts_words)[:-1], partner >= number
    element = np.where(holder < number, bounds_of(opens)[holder], -1)
    is_opening = np.array([form == "opening" for form, _ in kinds], bool)
    columns = (
        np.arange(len(lines)).repeat(lengths_of(bounds)),
        *(offset, offset[partner], element),
        IS_SPACE[encode(plain)[offset - 1]] > 0,
        is_opening & (partner == number),
        *(ids, np.where(partner > number, ids[partner], 0)),
    )
    names = [name_of.get(tag, "") for tag in tags]
    return plain.split("\n")[:-1], Elements._make([*(it[opens] for it in columns), tags, names])


@lru_cache(_SHAPES_KEPT)
def _structure(shape: tuple[tuple[str, str], ...]) -> list[int]:
    """For the form and name of each tag of a line, give two distances, which are 0 for none.

    They lead to its partner, and to the opening tag of the element that holds it.
    """
    pairs = pair_tags([Span(Kind.TAG, 0, 0, f"<{name}", form) for form, name in shape])
    partners = dict(pairs) | {closing: opening for opening, closing in pairs}
    distances, holders = [], list[int]()
    for tag in range(len(shape)):
        partner = partners.get(tag, tag)
        if partner < tag:
            holders.pop()
        distances += [partner - tag, holders[-1] - tag if holders else 0]
        holders += [tag] * (partner > tag)
    return distances

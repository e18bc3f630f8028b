"""The direction in which a sentence runs, and the runs of words that go against it.

Words are drawn one by one, so no renderer orders them for us. This applies the rules of Unicode's
bidirectional algorithm (UAX #9) to whole tokens.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

LEFT_TO_RIGHT, RIGHT_TO_LEFT = 1, -1

_STRONG = {"L": LEFT_TO_RIGHT, "R": RIGHT_TO_LEFT, "AL": RIGHT_TO_LEFT}
_CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}"}


def runs_from_the_right(tokens: Sequence[str], translation: Sequence[str]) -> bool:
    """Tell whether a sentence runs from right to left.

    Counting its words is not enough, since an Arabic sentence may consist mostly of a Latin title.
    So words that the translation has too are not counted, and right-to-left words that face none
    decide alone.
    """
    if not _has_right_to_left(tokens):
        return False
    if not _has_right_to_left(translation):
        return True
    copied = set(translation)
    directions = [directions_of(token)[0] for token in tokens]
    own = [way for way, token in zip(directions, tokens, strict=True) if token not in copied]
    return (sum(own) or sum(directions) or next(filter(None, directions))) < 0


def opposite_runs(tokens: Sequence[str], right_to_left: bool) -> list[tuple[int, int]]:
    """Find each run `first:end` of two tokens or more that goes against the sentence."""
    base = RIGHT_TO_LEFT if right_to_left else LEFT_TO_RIGHT
    # The last letter counts, because a Latin name may follow an Arabic clitic in one token.
    directions = [directions_of(token)[1] for token in tokens]
    if -base not in directions:
        return []
    _resolve_numbers(tokens, directions, base)
    _resolve_brackets(tokens, directions, base)
    runs: list[tuple[int, int]] = []
    directed = [n for n, direction in enumerate(directions) if direction]
    for direction, group in groupby(directed, directions.__getitem__):
        places = list(group)
        if direction != base and len(places) > 1:
            runs.append((places[0], places[-1] + 1))
    return runs


def _resolve_numbers(tokens: Sequence[str], directions: list[int], base: int) -> None:
    """A number goes with the words before it, as in `Windows 10`."""
    before = base
    for n, token in enumerate(tokens):
        before = directions[n] or before
        if any(map(str.isdigit, token)):
            directions[n] = before


def _resolve_brackets(tokens: Sequence[str], directions: list[int], base: int) -> None:
    """Two brackets belong to a run only if they follow it and hold nothing else."""
    opened: list[tuple[int, int]] = []
    before = base
    for n, token in enumerate(tokens):
        before = directions[n] or before
        if token in _CLOSING_BRACKETS:
            opened.append((n, before))
        elif opened and token == _CLOSING_BRACKETS[tokens[opened[-1][0]]]:
            first, context = opened.pop()
            if inside := set(directions[first:n]) - {0}:
                directions[first] = directions[n] = base if base in inside else context


def _has_right_to_left(tokens: Sequence[str]) -> bool:
    return any(RIGHT_TO_LEFT in directions_of(token) for token in tokens if not token.isascii())


@lru_cache(maxsize=1 << 16)
def directions_of(token: str) -> tuple[int, int]:
    """The directions of a token's first and last letters, or zeros if it has none."""
    strong = [_STRONG[kind] for kind in map(unicodedata.bidirectional, token) if kind in _STRONG]
    return (strong[0], strong[-1]) if strong else (0, 0)

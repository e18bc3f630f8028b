"""Rearranging a `TokenizedText` without going back to strings."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from bitext.vocabulary import TokenizedText, bounds_of, expand_ranges, number_strings


def split_types(
    text: TokenizedText, pieces: Sequence[Sequence[str]]
) -> tuple[TokenizedText, NDArray[np.int32]]:
    """Replace each type by its pieces. Also gives the old position of each new token."""
    types, ids = number_strings(chain.from_iterable(pieces))
    piece_bounds = bounds_of(np.fromiter(map(len, pieces), np.int64, len(pieces)))
    sizes = np.diff(piece_bounds).astype(np.int32)[text.ids]
    ids = ids[expand_ranges(piece_bounds[text.ids], sizes)]
    origins = np.arange(len(text.ids), dtype=np.int32).repeat(sizes)
    return TokenizedText(types, ids, bounds_of(sizes)[text.bounds]), origins


def rename_types(text: TokenizedText, names: Sequence[str]) -> TokenizedText:
    types, ids = number_strings(names)
    return TokenizedText(types, ids[text.ids], text.bounds)


def select_lines(text: TokenizedText, lines: NDArray[np.integer]) -> TokenizedText:
    """These lines, with only the types that they use."""
    lengths = np.diff(text.bounds)[lines]
    ids = text.ids[expand_ranges(text.bounds[lines], lengths)]
    used = np.bincount(ids, minlength=len(text.types)) > 0
    types = [text.types[number] for number in np.flatnonzero(used).tolist()]
    return TokenizedText(types, (used.cumsum(dtype=np.int32) - 1)[ids], bounds_of(lengths))


def concatenate(*texts: TokenizedText) -> TokenizedText:
    types, ids = number_strings(chain.from_iterable(text.types for text in texts))
    firsts = np.cumsum([0, *(len(text.types) for text in texts)])
    return TokenizedText(
        types,
        np.concatenate([ids[first:][text.ids] for text, first in zip(texts, firsts, strict=False)]),
        bounds_of(np.concatenate([np.diff(text.bounds) for text in texts])),
    )


def type_counts(text: TokenizedText) -> dict[str, int]:
    counts = np.bincount(text.ids, minlength=len(text.types)).tolist()
    return {word: count for word, count in zip(text.types, counts, strict=True) if count}


def token_lists(text: TokenizedText) -> Iterator[list[str]]:
    types = np.array(text.types, object)
    return (types[text.ids[start:end]].tolist() for start, end in pairwise(text.bounds.tolist()))


def joined_lines(text: TokenizedText) -> Iterator[str]:
    return map(" ".join, token_lists(text))

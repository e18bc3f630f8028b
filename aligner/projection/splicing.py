"""Reading and replacing many stretches of a text at once, without a Python string for each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bitext.text.code_points import LINE_FEED, CharacterTable, Codes, decode
from bitext.text.vocabulary import bounds_of, expand_ranges
from bitext.text.word_array import WordArray

Ints = NDArray[np.integer]

IS_SPACE = CharacterTable(str.isspace)


def words_at(codes: Codes, start: Ints, end: Ints) -> WordArray:
    """Take each `codes[start:end]` as a word. Some character must follow the last."""
    words, bounds = codes.take(expand_ranges(start, end + 1 - start)), bounds_of(end + 1 - start)
    words[bounds[1:] - 1] = LINE_FEED
    return WordArray(words, bounds)


def splice(codes: Codes, start: Ints, end: Ints, inserts: Sequence[str], which: Ints) -> str:
    """Put `inserts[which[n]]` in place of each `codes[start[n]:end[n]]`. Those are in order."""
    new = WordArray.of(inserts)
    firsts, ends = np.empty((2, 2 * len(start) + 1), np.int64)
    firsts[::2], ends[::2] = np.append(0, end), np.append(start, len(codes))
    firsts[1::2] = len(codes) + new.bounds[which]
    ends[1::2] = firsts[1::2] + new.lengths[which]
    return decode(np.append(codes, new.codes).take(expand_ranges(firsts, ends - firsts)))

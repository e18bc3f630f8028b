"""One side of some pairs. What can be known of a token is worked out once for each distinct one."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from aligner.sentences.arrays import Flags, Longs
from bitext.kernels.compiling import kernel
from bitext.kernels.hashing import Keys, mix
from bitext.kernels.wrapping import wrapping_add
from bitext.languages import Language
from bitext.languages.spelling import Orthography
from bitext.text.code_points import LINE_FEED, CharacterTable, Codes, Trait, decode
from bitext.text.scanner import Kind, Span, literals_by_index
from bitext.text.vocabulary import TokenizedText, bounds_of, lengths_of
from bitext.text.word_array import Respelling, WordArray

_SPACE = ord(" ")
_KEPT_MARKS = "#%\n"  # Unicode counts # and % as punctuation, but C# is not C.
_NOT_PROSE = {Kind.PLACEHOLDER, Kind.TAG, Kind.ENTITY, Kind.ADDRESS, Kind.HASHTAG, Kind.HANDLE}
_IS_DECIMAL = CharacterTable(str.isdecimal)
_PARTS_WORDS = CharacterTable(
    lambda c: (unicodedata.category(c)[0] == "P" or c.isspace()) and c not in _KEPT_MARKS
)


@dataclass(frozen=True)
class Side:
    """Lines that should all be in `language`. A *type* is one of their distinct tokens."""

    text: TokenizedText
    language: Language

    def __len__(self) -> int:
        return len(self.text)

    @property
    def types(self) -> WordArray:
        return self.text.type_array

    def types_in(self, line: int) -> NDArray[np.int32]:
        return self.text.ids[self.text.bounds[line] : self.text.bounds[line + 1]]

    def lines(self, which: NDArray[np.intp]) -> list[str]:
        """Write some lines, with a space between their tokens."""
        return self.text.take(which).spaced_lines()

    def only(self, lines: Flags) -> "Side":
        """Blank all other lines, so that their tokens cost no more work."""
        if lines.all():
            return self
        sizes = lengths_of(self.text.bounds)
        text = TokenizedText(
            self.types, self.text.ids[lines.repeat(sizes)], bounds_of(sizes * lines)
        )
        return Side(text.without_unused_types(), self.language)

    def per_line(self, of_type: NDArray[np.integer] | Flags) -> Longs:
        """Add up, over each line's tokens, a whole number for each type. The sum may wrap round."""
        sums = np.zeros(len(self), np.int64)
        _add_up_lines(of_type.astype(np.int64), self.text.ids, self.text.bounds, sums)
        return sums

    @cached_property
    def plain(self) -> WordArray:
        """Each type cleaned and folded, with spaces for the punctuation inside it."""
        words = _cleaning_and_folding(self.language.spelling)(self.types)
        is_mark, is_digit = _PARTS_WORDS[words.codes] > 0, _IS_DECIMAL[words.codes] > 0
        is_mark[1:-1] &= ~(is_digit[:-2] & is_digit[2:])
        kept, firsts = np.append(-1, np.flatnonzero(~is_mark)), words.bounds[:-1]
        start = kept[kept.searchsorted(firsts)]
        end = np.maximum(kept[kept.searchsorted(words.bounds[1:] - 1) - 1] + 1, start)
        spaced = WordArray(np.where(is_mark, np.uint32(_SPACE), words.codes), words.bounds)
        return spaced.cut(start - firsts, end - firsts)

    @cached_property
    def plain_words(self) -> tuple[WordArray, NDArray[np.intp]]:
        """The words between the spaces of `plain`, and the type that each belongs to."""
        codes = self.plain.codes
        parts = WordArray(np.where(codes == _SPACE, np.uint32(LINE_FEED), codes))
        filled = parts.lengths.nonzero()[0]
        return parts.take(filled), self.plain.bounds.searchsorted(parts.bounds[filled], "right") - 1

    @cached_property
    def is_lower(self) -> Flags:
        """For each type, whether it is in lower case."""
        return self.types.traits.some & (Trait.LOWER | Trait.UPPER | Trait.TITLE) == Trait.LOWER

    @cached_property
    def type_literals(self) -> dict[int, list[Span]]:
        """The literals of the types that hold any when they are read by themselves."""
        return literals_by_index(self.types.strings)

    @cached_property
    def is_prose(self) -> Flags:
        """For each type, whether it has letters and is no markup, placeholder or address."""
        is_prose = self.plain.traits.some & Trait.ALPHABETIC > 0
        for index, spans in self.type_literals.items():
            if any(span.kind in _NOT_PROSE for span in spans):
                is_prose[index] = False
        return is_prose

    @cached_property
    def keys(self) -> Keys:
        """A hash of each line that ignores case, spacing, vowel marks and punctuation.

        It is 0 for a line that has nothing else.
        """
        keys = np.zeros(len(self), np.int64)
        _hash_lines(self.plain.codes, self.plain.bounds, self.text.ids, self.text.bounds, keys)
        return keys


def numbered_pairs(source: Side, target: Side, lines: Flags) -> Iterator[tuple[int, str, str]]:
    """Yield the number and the two texts of each flagged line."""
    which = lines.nonzero()[0]
    return zip(which.tolist(), source.lines(which), target.lines(which), strict=True)


def matching(words: WordArray, patterns: Sequence[re.Pattern[str]]) -> Flags:
    """Tell which words hold a match, in a row for each pattern. Those need `re.MULTILINE`."""
    text, found = decode(words.codes), np.zeros((len(patterns), len(words)), bool)
    for row, pattern in zip(found, patterns, strict=True):
        starts = map(re.Match.start, pattern.finditer(text))
        row[words.owners(np.fromiter(starts, np.int64))] = True
    return found


@cache
def _cleaning_and_folding(spelling: Orthography) -> Respelling:
    sequences = "".join(old for old, _ in spelling.respelled if len(old) > 1)

    def needs_context(character: str) -> bool:
        """Marks, and the parts of a Korean syllable, combine with the letter before them."""
        both = character + unicodedata.normalize("NFKC", character)
        combines = any(unicodedata.category(c)[0] == "M" or "\u1160" <= c <= "\u11ff" for c in both)
        return combines or character in sequences or spelling.folds_in_context(character)

    return Respelling(lambda text: spelling.fold(spelling.clean(text)), needs_context)


@kernel
def _add_up_lines(values: Longs, ids: NDArray[np.int32], bounds: Longs, sums: Longs) -> None:
    for line in range(len(sums)):
        total = 0
        for token in ids[bounds[line] : bounds[line + 1]]:
            total = wrapping_add(total, values[np.uint32(token)])
        sums[line] = total


@kernel
def _hash_lines(
    codes: Codes, type_bounds: Longs, ids: NDArray[np.int32], bounds: Longs, keys: Keys
) -> None:
    for line in range(len(keys)):
        key = 0
        for token in ids[bounds[line] : bounds[line + 1]]:
            for code in codes[type_bounds[token] : type_bounds[token + 1] - 1]:
                if code != _SPACE:
                    key = mix(key, code)
        keys[line] = key

"""Lists of words as arrays, so that work on a whole vocabulary runs without Python's lock."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.hashing import KeyIndex, Keys, mix, number_hashes
from bitext.kernels.intrinsics import load_eight
from bitext.kernels.wrapping import unsigned_shift
from bitext.text.code_points import LINE_FEED, TRAITS, CharacterTable, Codes, decode, encode

Ints = NDArray[np.int32]
Places = NDArray[np.int64]
Bytes = NDArray[np.uint8]

_NO_SINGLE_CHARACTER = sys.maxunicode + 1
_RUNS_PER_WORD = 6  # Running text repeats its words at least about this often.


class CharacterTraits(NamedTuple):
    """For each word, the `Trait` bits of some character, of all, and of the first and the last."""

    some: NDArray[np.uint32]
    every: NDArray[np.uint32]
    first: NDArray[np.uint32]
    last: NDArray[np.uint32]


class WordArray(Sequence[str]):
    """Word w is `codes[bounds[w]:bounds[w + 1]]`, less the line feed that ends it.

    It also serves as a list of strings, which are made only when one is asked for.
    """

    def __init__(self, codes: Codes, bounds: Places | None = None) -> None:
        if bounds is None:
            ends = (codes == LINE_FEED).nonzero()[0]
            bounds = np.zeros(len(ends) + 1, np.int64)
            np.add(ends, 1, out=bounds[1:])
        self.codes, self.bounds, self._size = codes, bounds, len(bounds) - 1

    @classmethod
    def of(cls, words: Sequence[str]) -> "WordArray":
        """A line feed within a word is read as a space."""
        if type(words) is WordArray:  # This is ten times faster than asking an abstract class.
            return words
        array = cls(encode("\n".join([*words, ""])))
        if len(array) > len(words):
            array = cls.of([word.replace("\n", " ") for word in words])
        if isinstance(words, list):
            array.strings = words
        return array

    @classmethod
    def joined(cls, parts: Sequence["WordArray"]) -> "WordArray":
        return cls(np.concatenate([part.codes for part in parts]))

    @cached_property
    def strings(self) -> list[str]:
        return decode(self.codes).split("\n")[:-1]

    @property
    def lengths(self) -> Places:
        return self.bounds[1:] - self.bounds[:-1] - 1

    @cached_property
    def traits(self) -> CharacterTraits:
        traits = CharacterTraits(*(np.zeros(len(self), np.uint32) for _ in CharacterTraits._fields))
        _gather_traits(TRAITS[self.codes], self.bounds, *traits)
        return traits

    def keys(self) -> Keys:
        """A 64-bit hash of each word."""
        keys = np.empty(len(self), np.int64)
        _hash_words(self.codes.view(np.uint8), self.bounds, keys)
        return keys

    def part(self, first: int, end: int) -> "WordArray":
        """The words `first:end`."""
        if not first and end >= len(self):
            return self
        bounds = self.bounds[first : end + 1]
        return WordArray(self.codes[bounds[0] : bounds[-1]], bounds - bounds[0])

    def take(self, which: NDArray[np.integer]) -> "WordArray":
        """The words at these places."""
        which, bounds = which.astype(np.int64), np.empty(len(which) + 1, np.int64)
        codes = np.empty(_place_words(self.bounds, which, bounds), np.uint32)
        _copy_words(self.codes, self.bounds, which, codes, bounds)
        return WordArray(codes, bounds)

    def compose(
        self,
        which: NDArray[np.integer],
        skipped: NDArray[np.integer] | int = 0,
        ends_word: NDArray[np.bool_] | None = None,
    ) -> "WordArray":
        """Make new words of those at the places `which`, less their first `skipped` characters.

        One that does not end a word is written together with the next.
        """
        start, end = self.bounds.take(which) + skipped, self.bounds[1:].take(which) - 1
        return WordArray(*_assembled(self.codes, start, end, ends_word))

    def cut(self, start: NDArray[np.integer] | int, end: NDArray[np.integer]) -> "WordArray":
        """The characters `start:end` of each word."""
        return WordArray(*_assembled(self.codes, self.bounds[:-1] + start, self.bounds[:-1] + end))

    def replaced(self, which: NDArray[np.integer], others: Sequence[str]) -> "WordArray":
        """A copy with `others` in the places `which`."""
        if not len(which):
            return self
        order = np.arange(len(self))
        order[which] = len(self) + np.arange(len(which))
        return WordArray.joined([self, WordArray.of(others)]).take(order)

    def owners(self, places: NDArray[np.integer]) -> NDArray[np.intp]:
        """The distinct words that hold these ascending places of `codes`."""
        holds = np.zeros(len(self) + 1, bool)
        holds[self.bounds.searchsorted(places, "right")] = True
        return holds[1:].nonzero()[0]

    def holds(self, wanted: CharacterTable) -> NDArray[np.bool_]:
        """Tell which words hold a wanted character. The table must not want the line feed."""
        return np.logical_or.reduceat(wanted[self.codes] > 0, self.bounds[:-1])

    def numbered(self) -> tuple["WordArray", Ints]:
        """The distinct words in order of first sight, and each word's index among them."""
        ids, firsts = number_hashes(self.keys(), len(self))
        return (self if len(firsts) == len(self) else self.take(firsts)), ids

    def affix_lengths(self, affixes: "WordArray", least_left: int, at_end: bool) -> Places:
        """For each word, the length of its longest affix that leaves `least_left` characters."""
        found = np.zeros(len(self), np.int64)
        _match_affixes(
            self.codes, self.bounds, affixes.codes, affixes.bounds, least_left, at_end, found
        )
        return found

    def __len__(self) -> int:
        return self._size

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> list[str]: ...

    def __getitem__(self, index: int | slice) -> str | list[str]:
        return self.strings[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self.strings)

    def __reduce__(self) -> tuple[Any, ...]:
        return WordArray, (self.codes, self.bounds)


class WordIndex:
    """Says where each word first stands in a list."""

    def __init__(self, words: Sequence[str]) -> None:
        self._index, self._size = KeyIndex(WordArray.of(words).keys()), len(words)

    def __len__(self) -> int:
        return self._size

    def find(self, words: Sequence[str]) -> Ints:
        """The place of each word, or the length of the list if it is not there."""
        found = self._index.find(WordArray.of(words).keys()).view(np.uint32)
        return np.minimum(found, self._size).view(np.int32)  # Without its sign, -1 is the greatest.


class Respelling:
    """Applies a function of text to many words, by a table wherever a character gives just one.

    `needs_context` says of a character whether its neighbours can change what it becomes.
    """

    def __init__(self, convert: Callable[[str], str], needs_context: Callable[[str], bool]) -> None:
        self._convert, self._needs_context = convert, needs_context
        self._table = CharacterTable(self._single)

    def __call__(self, words: Sequence[str]) -> WordArray:
        words = WordArray.of(words)
        converted = WordArray(self._table[words.codes], words.bounds)
        if not len(places := (converted.codes == _NO_SINGLE_CHARACTER).nonzero()[0]):
            return converted
        which = words.owners(places)
        text = self._convert(decode(words.take(which).codes))
        return converted.replaced(which, WordArray(encode(text)))

    def _single(self, character: str) -> int:
        converted = self._convert(character)
        is_single = len(converted) == 1 and not self._needs_context(character)
        return ord(converted) if is_single else _NO_SINGLE_CHARACTER


def number_spans(utf8: Bytes, start: Places, end: Places) -> tuple[WordArray, Ints]:
    """As `WordArray.numbered`, for the words `utf8[start:end]`."""
    keys = np.empty(len(start), np.int64)
    _hash_spans(utf8, start, end, keys)
    ids, firsts = number_hashes(keys, len(keys) // _RUNS_PER_WORD)
    text, _ = _assembled(utf8, start[firsts], end[firsts])
    return WordArray(encode(str(text.data, "utf-8", "surrogatepass"))), ids


def _assembled(
    codes: NDArray[Any], start: Places, end: Places, ends_word: NDArray[np.bool_] | None = None
) -> tuple[NDArray[Any], Places]:
    if ends_word is None:
        ends_word = ~np.zeros(len(start), bool)
    words = np.count_nonzero(ends_word)
    text = np.empty(_total_length(start, end) + words, codes.dtype)
    bounds = np.zeros(words + 1, np.int64)
    _copy_spans(codes, start, end, ends_word, text, bounds)
    return text, bounds


@kernel
def _place_words(bounds: Places, which: Places, new_bounds: Places) -> int:
    size = new_bounds[0] = 0
    for at, word in enumerate(which):
        if not 0 <= word < len(bounds) - 1:
            raise IndexError("there is no word at that place")
        size += bounds[word + 1] - bounds[word]
        new_bounds[at + 1] = size
    return size


@kernel
def _copy_words(
    codes: Codes, bounds: Places, which: Places, into: Codes, new_bounds: Places
) -> None:
    for at, word in enumerate(which):
        old, new = bounds[word], new_bounds[at]
        while new < new_bounds[at + 1]:
            into[np.uint64(new)] = codes[np.uint64(old)]
            old, new = old + 1, new + 1


@kernel
def _total_length(start: Places, end: Places) -> int:
    size = 0
    for span in range(len(start)):
        size += end[span] - start[span]
    return size


@kernel
def _copy_spans(
    codes: NDArray[Any],
    start: Places,
    end: Places,
    ends_word: NDArray[np.bool_],
    text: NDArray[Any],
    bounds: Places,
) -> None:
    size = words = 0
    for span in range(len(start)):
        at = start[span]
        while at < end[span]:
            text[np.uint64(size)] = codes[np.uint64(at)]
            at, size = at + 1, size + 1
        if ends_word[span]:
            text[size] = LINE_FEED
            words, size = words + 1, size + 1
            bounds[words] = size


@lean_kernel
def _hash(text: Bytes, at: int, end: int) -> int:
    key, tail = mix(0, end - at), 0
    while end - at > 8:
        key, at = mix(key, load_eight(text, at)), at + 8
    if end >= 8 and at < end:
        tail = unsigned_shift(load_eight(text, end - 8), 64 - 8 * (end - at))
    else:
        for byte in range(end - at):
            tail |= text[at + byte] << 8 * byte
    return mix(key, tail)


@kernel
def _hash_spans(text: Bytes, start: Places, end: Places, keys: Keys) -> None:
    for span in range(len(keys)):
        keys[span] = _hash(text, start[span], end[span])


@kernel
def _hash_words(text: Bytes, bounds: Places, keys: Keys) -> None:
    for word in range(len(keys)):
        keys[word] = _hash(text, 4 * bounds[word], 4 * bounds[word + 1] - 4)


@kernel
def _gather_traits(
    traits: Codes, bounds: Places, some: Codes, every: Codes, first: Codes, last: Codes
) -> None:
    for word in range(len(bounds) - 1):
        start, end = bounds[word], bounds[word + 1] - 1
        if start < end:
            either = both = first[word] = traits[start]
            while start < end:
                either, both = either | traits[start], both & traits[start]
                start += 1
            some[word], every[word], last[word] = either, both, traits[end - 1]


@kernel
def _match_affixes(
    codes: Codes,
    bounds: Places,
    affixes: Codes,
    affix_bounds: Places,
    least_left: int,
    at_end: bool,
    found: Places,
) -> None:
    for word in range(len(found)):
        start, end = bounds[word], bounds[word + 1] - 1
        for affix in range(len(affix_bounds) - 1):
            first = affix_bounds[affix]
            size, same = affix_bounds[affix + 1] - 1 - first, 0
            if found[word] < size <= end - start - least_left:
                at = end - size if at_end else start
                while same < size and codes[at + same] == affixes[first + same]:
                    same += 1
                if same == size:
                    found[word] = size

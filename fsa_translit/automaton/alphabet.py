"""Text as the transducer sees it: normalised, and coded as small integers."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from bitext.arabic import clean
from bitext.kernels.compiling import kernel
from bitext.languages.spelling import MARKS
from bitext.text.code_points import encode
from bitext.text.vocabulary import bounds_of
from fsa_translit.automaton.rules import END, Rules, Script

Ints = NDArray[Any]
"""An array of integers of any width."""

widen = cast(Callable[[Any], int], np.int64)
"""For kernels: Numba compiles a function again for each constant or narrow integer it is given."""

END_CODE, OTHER_CODE = 0, 255
"""The codes that close a word, and that stand for anything but a letter."""

_LATIN = re.compile("[A-Z\u00c0-\u024f\u0259\u1e00-\u1eff]")
_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
# Hamza and ain as romanisers write them. Quotation marks count only inside a word.
_APOSTROPHES = re.compile(
    "[\u02b9-\u02bf]|(?<=[a-z])['`‘’]+(?=[a-z])|(?<![^ -])[`‘](?=[a-z]+(?![a-z]*’))"
)


class CodedWords(NamedTuple):
    """Word `w` is `codes[starts[w]:starts[w + 1]]`, and ends with `END_CODE`."""

    codes: NDArray[np.uint8]
    starts: NDArray[np.int64]


class Trie(NamedTuple):
    """`children[node, code]` is the next node, or 0 (the root) if none. A value may be -1."""

    children: NDArray[np.int32]
    values: NDArray[np.int32]


class Alphabet:
    """The letters of a rule file, and their codes."""

    def __init__(self, rules: Rules) -> None:
        symbols = END + "".join(rules.letters.values())
        self.size = len(symbols)
        self._points = np.array([ord(symbol) for symbol in symbols], "<u4")
        self._codes = np.zeros(self._points.max() + 1, np.uint8)
        self._codes[self._points] = np.arange(self.size)
        self._codes_by_script = {}
        for script, letters in rules.letters.items():
            own = self._codes_by_script[script] = np.full(
                len(self._codes) + 1, OTHER_CODE, np.uint8
            )
            own[encode(letters)] = self.codes_of(letters)
        self._read_as = rules.read_as
        self.marks = "".join([rules.doubling_mark, *rules.vowel_marks])
        rare_letters = re.escape("".join(letter for letter in rules.read_as if letter > "\u0600"))
        self._rare_arabic = re.compile(f"[{rare_letters}{MARKS}](?<![{self.marks}])")
        self._stray_marks = re.compile(
            f"(?<![{rules.letters['arabic']}{self.marks}])[{self.marks}]+"
        )
        self._not_letters = {
            script: re.compile(f"[^{letters}]+") for script, letters in rules.letters.items()
        }

    def normalise(self, name: str, script: Script) -> str:
        """Reduce the letters of `script` to those that the rules know, with single spaces."""
        if not self._not_letters[script].search(name):
            return name
        # Some fonts' ligature of الله has no alef, so people type one before it.
        name = clean(name.replace("ا\ufdf2", "\ufdf2"), keep_marks=True)
        if script == "arabic":
            name = self._rare_arabic.sub(lambda rare: self._read_as.get(rare[0], ""), name)
            name = self._stray_marks.sub("", name)
        else:
            if name.isascii():
                name = name.lower()
            else:
                name = _ACCENTS.sub("", _LATIN.sub(self._plain_letter, name))
            name = _APOSTROPHES.sub("", name)
        return " ".join(name.split())

    def _plain_letter(self, latin: re.Match[str]) -> str:
        letter = unicodedata.normalize("NFD", latin[0].lower())[0]
        return self._read_as.get(letter, letter)

    def letters_of(self, normalised: str, script: Script) -> str:
        """Drop marks, spaces and all else that is not a letter of `script`."""
        return self._not_letters[script].sub("", normalised)

    def codes_of(self, symbols: str) -> NDArray[np.uint8]:
        return self._codes[encode(symbols)]

    def encode(self, words: Iterable[str]) -> CodedWords:
        """Code words that hold only letters."""
        codes = self.codes_of(END.join([*words, ""]))
        return CodedWords(codes, np.append(0, np.flatnonzero(codes == END_CODE) + 1))

    def encode_any(self, words: Sequence[str], script: Script) -> CodedWords:
        """Code any strings. Whatever is not a letter of `script` gets `OTHER_CODE`."""
        starts = bounds_of(np.fromiter(map(len, words), np.int64, len(words)) + 1)
        codes = self._codes_by_script[script].take(encode(END.join([*words, ""])), mode="clip")
        codes[starts[1:] - 1] = END_CODE
        return CodedWords(codes, starts)

    def decode(self, codes: NDArray[np.uint8]) -> list[str]:
        return self._points[codes].tobytes().decode("utf-32-le").split(END)[:-1]

    def trie(self, keys: Mapping[str, int] | Sequence[str]) -> Trie:
        """A trie of keys and their values. In a sequence, a key's value is its position."""
        values = list(keys.values()) if isinstance(keys, Mapping) else range(len(keys))
        lengths = np.fromiter(map(len, keys), np.int64, len(keys))
        codes, starts = self.codes_of("".join(keys)), bounds_of(lengths)
        trie = Trie(
            np.zeros((len(codes) + 1, self.size), np.int32), np.full(len(codes) + 1, -1, np.int32)
        )
        nodes = _fill_trie(CodedWords(codes, starts), np.array(values, np.int32), trie)
        return Trie(trie.children[:nodes], trie.values[:nodes])


@kernel
def _fill_trie(keys: CodedWords, values: Ints, trie: Trie) -> int:
    """Return the number of nodes."""
    nodes = 1
    for key in range(len(values)):
        node = 0
        for code in keys.codes[keys.starts[key] : keys.starts[key + 1]]:
            if trie.children[node, code] == 0:
                trie.children[node, code] = nodes
                nodes += 1
            node = trie.children[node, code]
        trie.values[node] = values[key]
    return nodes

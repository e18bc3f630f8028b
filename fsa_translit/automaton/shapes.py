"""What a word's marks and consonant pattern say about the vowels and doubling of its letters."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.text.code_points import decode, encode
from fsa_translit.automaton.alphabet import Ints
from fsa_translit.automaton.rules import END, PLAIN, Rules
from fsa_translit.automaton.weighted import cost_of

ANY_SHAPE = -1
"""A set of shapes is the bits of an integer."""

_MIN_EXAMPLES = 8
_PRIOR_EXAMPLES = 10
_PATTERN_WEIGHT = 0.5


class PatternWeights(NamedTuple):
    """`costs` is [row, shape]. Row 0 is all zero; then each pattern has a row for each letter."""

    patterns: list[str]
    costs: NDArray[np.int16]


class Patterns:
    """Names a word's pattern, such as mCCuC. A closing ! says that it has a native letter."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        size = ord(max(rules.letters["arabic"])) + 1
        # By code point, a letter's class, and its class as a word's first letter.
        self._classes = np.tile(np.arange(size, dtype=np.uint32), (2, 1))
        self._is_native = np.zeros(size, bool)
        for letter in rules.letters["arabic"]:
            usual = rules.letter_classes.get(letter, "C")
            first = rules.first_letter_classes.get(letter, usual)
            self._classes[:, ord(letter)] = ord(usual[0]), ord(first[0])
            self._is_native[ord(letter)] = letter in rules.native_letters

    def of_all(self, words: Sequence[str]) -> list[str]:
        """Each word's pattern, which has a character for each letter and one for the end."""
        points = encode("".join([f"{END}\n".join(words), END, "\n"]) if words else "")
        classes, ends = self._classes[0, points], np.flatnonzero(points == ord(END))
        starts = np.append(0, ends + 2)[:-1]
        classes[starts] = self._classes[1, points[starts]]
        natives = np.cumsum(self._is_native[points])[ends]
        classes[ends[np.diff(natives, prepend=0) > 0]] = ord("!")
        return decode(classes).split("\n")[:-1]

    def learn(self, words: Sequence[str], shapes: Ints) -> PatternWeights:
        """`shapes` has, for each symbol of the coded words, that of the step ending there, or -1.

        The n-gram weights already know the neighbouring letters, so a pattern's cost is only what
        it adds to them: minus the log of p(shape | pattern, place) / p(shape | neighbours).
        """
        of_word = self.of_all(words)
        patterns, examples = np.unique(of_word, return_counts=True)
        common: list[str] = patterns[examples >= _MIN_EXAMPLES].tolist()
        rows = pattern_rows(of_word, first_rows(common))
        _, neighbours = np.unique(
            [f" {pattern}"[i : i + 3] for pattern in of_word for i in range(len(pattern))],
            return_inverse=True,
        )
        seen = shapes >= 0
        local = np.ones((neighbours.max() + 1, self._rules.shape_count))
        np.add.at(local, (neighbours[seen], shapes[seen]), 1)
        expected = np.ones((1 + sum(map(len, common)), self._rules.shape_count))
        expected[rows] = (local / local.sum(axis=1, keepdims=True))[neighbours]
        counts = _PRIOR_EXAMPLES * expected
        np.add.at(counts, (rows[seen], shapes[seen]), 1)
        costs = _PATTERN_WEIGHT * cost_of(counts / counts.sum(axis=1, keepdims=True) / expected)
        costs[0] = 0
        return PatternWeights(common, costs.astype(np.int16))


def first_rows(patterns: Sequence[str]) -> dict[str, int]:
    starts = np.cumsum([1, *map(len, patterns)]).tolist()
    return dict(zip(patterns, starts, strict=False))


def pattern_rows(patterns: Sequence[str], first_row: dict[str, int]) -> NDArray[np.int64]:
    """The row of pattern costs for each symbol of the coded words that have these patterns."""
    lengths = np.fromiter(map(len, patterns), np.int64)
    firsts = np.fromiter(map(first_row.get, patterns, repeat(0)), np.int64).repeat(lengths)
    places = np.arange(len(firsts)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return np.where(firsts > 0, firsts + places, 0)


def allowed_shapes(marked: str, rules: Rules, possible: dict[str, int]) -> list[int]:
    """For each letter of a word, the set of shapes that its marks allow.

    `possible` has the shapes that each letter can take at all. Marks that allow none are ignored.
    """
    letters: list[str] = []
    marks: list[str] = []
    for character in marked:
        if character in possible:
            letters.append(character)
            marks.append("")
        else:
            marks[-1] += character
    vowels = [next((m for m in written if m in rules.vowel_marks), "") for written in marks]
    allowed = []
    lengthens = False
    for i, letter in enumerate(letters):
        groups: Sequence[int] = [PLAIN] if lengthens else range(rules.shape_count // 2)
        lengthens = False
        if mark := rules.vowel_marks.get(vowels[i]):
            following = rules.vowel_marks.get("".join(vowels[i + 1 : i + 2]))
            lengthens = "".join(letters[i + 1 : i + 2]) in mark.lengthened_by and not (
                following and following.groups
            )
            groups = [PLAIN] if lengthens and letter in rules.consonants else mark.groups or [PLAIN]
            if lengthens and letter not in rules.consonants:
                groups = [PLAIN, *groups]
        doublings = [0] if vowels[i] else [0, 1]
        if rules.doubling_mark in marks[i]:
            # On a first letter it marks the article's assimilation; a final yy is written i.
            optional = i == 0 or (i == len(letters) - 1 and letter in rules.long_vowels)
            doublings = [0] if optional else [1]
        shapes = sum(1 << (2 * group + doubled) for group in groups for doubled in doublings)
        allowed.append(shapes if shapes & possible[letter] else ANY_SHAPE)
    return allowed

"""Word links for a corpus, and the files that hold them."""

import operator
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.text import TextSource, name_of, read_lines
from bitext.vocabulary import TokenizedText, bounds_of, distinct

MAX_POSITION = 99_999
MAX_WPT_SENTENCE = 50_000_000

_BITS = 17  # Of a position within a link's key.
_LINK = r"[0-9]{1,5}[-?pP][0-9]{1,5}"
_LINK_LINE = re.compile(rf"[\s,;]*+(?:{_LINK}(?:[\s,;]++|$))*+")
_AS_NUMBERS = str.maketrans({"-": " 1 ", **dict.fromkeys("?pP", " 0 "), ",": " ", ";": " "})
_WPT_LINE = re.compile(
    r"\s*([0-9]{1,12})\s+([0-9]{1,5})\s+([0-9]{1,5})(?:\s+([SP]))?(?:\s+[01]?\.?[0-9]+)?\s*",
    re.IGNORECASE,
)


def link_keys(
    lines: NDArray[np.integer], source: NDArray[np.integer], target: NDArray[np.integer]
) -> NDArray[np.int64]:
    """One number for each link, in the order of line, source position and target position."""
    return (lines.astype(np.int64) << _BITS | source) << _BITS | target


@dataclass(frozen=True, eq=False)
class Links:
    """Line n has the links `bounds[n]:bounds[n + 1]`: 0-based, sorted, and without repeats.

    `links[n]` is that line's list of (source position, target position).
    """

    bounds: NDArray[np.int64]
    source: NDArray[np.int32]
    target: NDArray[np.int32]

    @classmethod
    def from_keys(cls, keys: NDArray[np.int64], lines: int) -> "Links":
        """From sorted, distinct `link_keys`."""
        position = (1 << _BITS) - 1
        return cls(
            np.searchsorted(keys, np.arange(lines + 1) << 2 * _BITS),
            (keys >> _BITS & position).astype(np.int32),
            (keys & position).astype(np.int32),
        )

    @classmethod
    def from_lists(cls, lines: Iterable[Iterable[tuple[int, int]]]) -> "Links":
        ordered = [sorted(set(line)) for line in lines]
        pairs = np.array(list(chain.from_iterable(ordered)), np.int32).reshape(-1, 2)
        lengths = np.array([len(line) for line in ordered], np.int64)
        return cls(bounds_of(lengths), pairs[:, 0].copy(), pairs[:, 1].copy())

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, line: int) -> list[tuple[int, int]]:
        span = self.span(line)
        return list(zip(self.source[span].tolist(), self.target[span].tolist(), strict=True))

    def __iter__(self) -> Iterator[list[tuple[int, int]]]:
        return map(self.__getitem__, range(len(self)))

    def span(self, line: int) -> slice:
        """Where a line's links lie in the flat arrays."""
        line = range(len(self))[operator.index(line)]
        return slice(self.bounds[line], self.bounds[line + 1])

    def line_numbers(self) -> NDArray[np.int64]:
        """Each link's 0-based line."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))

    def keys(self) -> NDArray[np.int64]:
        return link_keys(self.line_numbers(), self.source, self.target)

    def swapped(self) -> "Links":
        """The same links with the target first."""
        keys = link_keys(self.line_numbers(), self.target, self.source)
        return Links.from_keys(np.sort(keys), len(self))

    def resized(self, lines: int) -> "Links":
        """The first `lines` lines, with empty ones added if there are fewer."""
        bounds = self.bounds[np.minimum(np.arange(lines + 1), len(self))]
        return Links(bounds, self.source[: bounds[-1]], self.target[: bounds[-1]])

    def lines(self) -> Iterator[str]:
        """Each line as `0-0 1-2`."""
        block = 10_000
        for first in range(0, len(self), block):
            bounds = self.bounds[first : first + block + 1]
            span = slice(bounds[0], bounds[-1])
            # Few distinct links occur, so each is formatted once.
            keys = link_keys(np.zeros(1, np.int64), self.source[span], self.target[span])
            occurring, which = np.unique(keys, return_inverse=True)
            labels = np.array([f"{i}-{j}" for i, j in Links.from_keys(occurring, 1)[0]], object)
            written = labels[which].tolist()
            for start, end in pairwise((bounds - bounds[0]).tolist()):
                yield " ".join(written[start:end])


@dataclass(frozen=True)
class LinkFile:
    """What a file of links says. `possible` includes `sure`."""

    sure: Links
    possible: Links
    numbered: bool
    """A WPT03 file numbers its sentences, so it can't show empty ones at its end."""

    @property
    def has_possible_links(self) -> bool:
        return len(self.possible.source) > len(self.sure.source)


def read_link_file(source: TextSource, base: int = 0, encoding: str = "utf-8") -> LinkFile:
    """Read lines of `i-j`, `i?j` and `ipj` counted from `base`, or WPT03, which counts from 1."""
    name = name_of(source, "the links")
    lines = list(read_lines(source, encoding))
    numbered = _WPT_LINE.fullmatch(next(filter(str.strip, lines), "")) is not None
    rows, count = _parse_wpt(lines, name) if numbered else _parse_links(lines, name, base)
    keys = link_keys(rows[:, 0], rows[:, 1], rows[:, 3])
    sure, possible = (Links.from_keys(distinct(k), count) for k in (keys[rows[:, 2] == 1], keys))
    return LinkFile(sure, possible, numbered)


def read_links(source: TextSource, base: int = 0, encoding: str = "utf-8") -> Links:
    """All links of a file, sure or possible."""
    return read_link_file(source, base, encoding).possible


def check_against(links: Links, source: TokenizedText, target: TokenizedText, name: str) -> None:
    """Refuse a link that points past its sentences. The links may cover only the first lines."""
    if links.bounds[min(len(source), len(links))] < len(links.source):
        raise UserError(f"{name} has {len(links)} lines but the text has {len(source)}")
    sources, targets = np.diff(source.bounds), np.diff(target.bounds)
    line = links.line_numbers()
    outside = np.flatnonzero((links.source >= sources[line]) | (links.target >= targets[line]))
    if len(outside):
        at = outside[0]
        raise UserError.at(
            name,
            line[at] + 1,
            f"the link {links.source[at]}-{links.target[at]} (counting from 0) lies outside its "
            f"sentences of {sources[line[at]]} and {targets[line[at]]} tokens. "
            "The links may count from 1, or have their sides swapped",
        )


def _parse_links(lines: list[str], name: str, base: int) -> tuple[NDArray[np.int64], int]:
    """Rows of (line, source, 1 if sure, target), and the number of lines."""
    numbers, counts = array("q"), array("q")
    for number, line in enumerate(lines, 1):
        if not _LINK_LINE.fullmatch(line):
            bad = next(w for w in re.findall(r"[^\s,;]+", line) if not re.fullmatch(_LINK, w))
            raise UserError.at(
                name,
                number,
                f"'{bad[:40]}' is not a link. Expected links such as '0-0 1?2 3p4', with "
                f"positions up to {MAX_POSITION:,}, or WPT03 lines such as '0001 1 1 S'",
            )
        fields = line.translate(_AS_NUMBERS).split()
        numbers.extend(map(int, fields))
        counts.append(len(fields) // 3)
    links = np.asarray(numbers).reshape(-1, 3) - [base, 0, base]
    rows = np.column_stack([np.repeat(np.arange(len(lines)), np.asarray(counts)), links])
    if len(below := rows[(links < 0).any(axis=1)]):
        raise UserError.at(name, below[0, 0] + 1, "position 0, in links said to count from 1")
    return rows, len(lines)


def _parse_wpt(lines: list[str], name: str) -> tuple[NDArray[np.int64], int]:
    rows, count = [], 0
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        match = _WPT_LINE.fullmatch(line)
        if not match or not 1 <= int(match[1]) <= MAX_WPT_SENTENCE:
            raise UserError.at(
                name,
                number,
                f"expected a WPT03 line such as '0001 1 1 S': a sentence from 1 to "
                f"{MAX_WPT_SENTENCE:,}, two positions, and S or P",
            )
        sentence, source, target = map(int, match.group(1, 2, 3))
        count = max(count, sentence)
        if source and target:  # 0 is NULL, which is not scored.
            rows.append((sentence - 1, source - 1, match[4] not in ("P", "p"), target - 1))
    return np.array(rows, np.int64).reshape(-1, 4), count

"""Word links for a corpus, and the files that hold them."""

import operator
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.formats import link_files as link_formats
from bitext.kernels.compiling import kernel
from bitext.text.lines import (
    MAX_LINE_CHARACTERS,
    PathLike,
    TextSource,
    is_at_hand,
    name_of,
    read_bytes,
    read_lines,
)

if TYPE_CHECKING:
    import nltk

    from bitext.text.vocabulary import TokenizedText

_BITS = 17  # Of a position within a link's key.
LINES_IN_A_BLOCK = 4_096

LinkArrays = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]
"""The three arrays of `Links`, as kernels take them."""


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
        """A line may be NLTK's `Alignment`. Its links to None, which is NULL, are dropped."""
        ordered = [sorted({link for link in line if None not in link}) for line in lines]
        pairs = np.array(list(chain.from_iterable(ordered)), np.int32).reshape(-1, 2)
        return cls(np.cumsum([0, *map(len, ordered)]), pairs[:, 0].copy(), pairs[:, 1].copy())

    @classmethod
    def joined(cls, parts: Sequence["Links"]) -> "Links":
        """The lines of each part, one after another."""
        columns = ((np.diff(p.bounds), p.source, p.target) for p in [cls.from_lists([]), *parts])
        lengths, source, target = map(np.concatenate, zip(*columns, strict=True))
        return cls(np.append(0, lengths.cumsum()), source, target)

    @property
    def arrays(self) -> LinkArrays:
        return self.bounds, self.source, self.target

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
        return Links(self.bounds, self.target, self.source).ordered()

    def ordered(self) -> "Links":
        """Sort each line and drop its repeats, for links that were built in any order."""
        if _is_ordered(self.arrays):
            return self
        bits = int(max(self.source.max(), self.target.max())).bit_length()
        dtype: Any = np.int32 if len(self) << 2 * bits < 2**31 else np.int64  # Twice as fast.
        keys = (np.arange(len(self), dtype=dtype) << bits).repeat(np.diff(self.bounds))
        keys = (keys | self.source) << bits | self.target
        keys.sort()
        bounds, position = self.bounds, (1 << bits) - 1
        if (is_repeat := keys[1:] == keys[:-1]).any():
            keys = keys[np.append(True, ~is_repeat)]
            bounds = (keys >> 2 * bits).searchsorted(np.arange(len(bounds)))
        source, target = keys >> bits & position, keys & position
        return Links(bounds, *(side.astype(np.int32, copy=False) for side in (source, target)))

    def only(self, kept: NDArray[np.bool_]) -> "Links":
        """Keep the links that have a flag, on the same lines."""
        places = np.flatnonzero(kept)
        return Links(places.searchsorted(self.bounds), self.source[places], self.target[places])

    def count_shared(self, other: "Links") -> NDArray[np.int64]:
        """Count the links of each line that the same line of `other` has too."""
        if len(self) != len(other):
            raise ValueError(f"cannot compare {len(self)} lines of links with {len(other)}")
        _count_shared(self.arrays, other.arrays, counts := np.empty(len(self), np.int64))
        return counts

    def part(self, first: int, end: int) -> "Links":
        """The lines `first:end`."""
        bounds = self.bounds[min(first, len(self)) : end + 1]
        span = slice(bounds[0], bounds[-1])
        return Links(bounds - bounds[0], self.source[span], self.target[span])

    def resized(self, lines: int) -> "Links":
        """The first `lines` lines, with empty ones added if there are fewer."""
        bounds = self.bounds[np.minimum(np.arange(lines + 1), len(self))]
        return Links(bounds, self.source[: bounds[-1]], self.target[: bounds[-1]])

    def to_nltk(self) -> list["nltk.translate.Alignment"]:
        """One for each line. NLTK must be installed."""
        from nltk.translate import Alignment

        return [Alignment(line) for line in self]

    def lines(self) -> Iterator[str]:
        """Yield each line as `0-0 1-2`."""
        for first in range(0, len(self), LINES_IN_A_BLOCK):
            yield from self.part(first, first + LINES_IN_A_BLOCK).text().split("\n")[:-1]

    def text(self) -> str:
        """Write all of `lines` as one string, with a line feed after each."""
        size = int(max(self.source.max(initial=0), self.target.max(initial=0))) + 1
        dashed, spaced, ended = _labels(1 << size.bit_length())
        cells = np.empty((len(self.source), 2), dashed.dtype)
        cells[:, 0], cells[:, 1] = dashed.take(self.source), spaced.take(self.target)
        is_empty = self.bounds[1:] == self.bounds[:-1]
        last = self.bounds[1:][~is_empty] - 1
        cells[last, 1] = ended[self.target[last]]
        blanks = 2 * self.bounds[1:][is_empty]
        line_feed = np.array(b"\n", f"S{cells.itemsize}").view(cells.dtype)
        codes = np.insert(cells.ravel(), blanks, line_feed) if len(blanks) else cells
        return codes.tobytes().translate(None, b"\0").decode()


@cache
def _labels(size: int) -> list[NDArray[np.unsignedinteger]]:
    """Write each position with a dash, a space and a line feed after it, as zero-padded bytes."""
    width = 4 if size <= 1_000 else 8
    written = ([f"{position}{mark}" for position in range(size)] for mark in "- \n")
    return [np.array(labels, f"S{width}").view(f"u{width}") for labels in written]


@kernel
def _is_ordered(links: LinkArrays) -> bool:
    bounds, source, target = links
    is_ordered = True
    for line in range(len(bounds) - 1):
        last = -1
        for link in range(np.uint64(bounds[line]), np.uint64(bounds[line + 1])):
            key = np.int64(source[link]) << 32 | target[link]
            is_ordered, last = is_ordered & (last < key), key
    return is_ordered


@kernel
def _count_shared(ours: LinkArrays, theirs: LinkArrays, counts: NDArray[np.int64]) -> None:
    for line in range(len(counts)):
        a, b, count = ours[0][line], theirs[0][line], 0
        while a < ours[0][line + 1] and b < theirs[0][line + 1]:
            own = np.int64(ours[1][np.uint64(a)]) << 32 | ours[2][np.uint64(a)]
            other = np.int64(theirs[1][np.uint64(b)]) << 32 | theirs[2][np.uint64(b)]
            a, b, count = a + (own <= other), b + (other <= own), count + (own == other)
        counts[line] = count


@dataclass(frozen=True)
class LinkFile:
    """What a file of links says. `possible` includes `sure`."""

    sure: Links
    possible: Links
    style: str = "links"
    """The file's format: `links`, `wpt`, `giza` or `jsonl`."""
    marked_unlinked: tuple[int, ...] = ()
    """The lines, from 0, that say `none`: their pairs were reviewed and have no links."""

    @property
    def labelled(self) -> NDArray[np.bool_]:
        """Whether each line, read as gold, says anything of its pair. An empty line does not."""
        labelled = np.diff(self.possible.bounds) > 0
        labelled[list(self.marked_unlinked)] = True
        return labelled

    @classmethod
    def of(cls, rows: link_formats.LinkRows, style: str) -> "LinkFile":
        as_read = Links(rows.bounds, rows.source, rows.target)
        possible = as_read.ordered()
        sure = possible if rows.sure.all() else as_read.only(rows.sure).ordered()
        return cls(sure, possible, style)

    @property
    def numbered(self) -> bool:
        """A WPT03 file numbers its links, so it can't show empty sentences at its end."""
        return self.style == "wpt"

    @property
    def has_possible_links(self) -> bool:
        return len(self.possible.source) > len(self.sure.source)


def read_link_blocks(
    source: TextSource, base: int = 0, encoding: str = "utf-8", name: str | None = None
) -> Iterator[LinkFile]:
    """A file in consecutive blocks, all but the last of one size. Only WPT03 is held whole.

    Lines of `i-j`, `i?j` and `ipj` count from `base`. The other formats have bases of their own.
    """
    name = name or name_of(source, "the links")
    done: int | None = 0
    if not base and encoding == "utf-8" and isinstance(source, str | os.PathLike):
        done = (yield from _plain_blocks(source)) if is_at_hand(source) else 0
    if done is None:
        return
    style, lines = link_formats.format_of(read_lines(source, encoding))
    if style == "wpt":
        whole = LinkFile.of(link_formats.parse_wpt(lines, name), style)
        for first in range(0, len(whole.sure), LINES_IN_A_BLOCK):
            end = first + LINES_IN_A_BLOCK
            yield LinkFile(whole.sure.part(first, end), whole.possible.part(first, end), style)
        return
    if style != "links":
        convert = link_formats.giza_as_links if style == "giza" else link_formats.jsonl_as_links
        lines, base = convert(lines, name), 0
    blocks = iter(lambda: list(islice(lines, LINES_IN_A_BLOCK)), [])
    for number, block in islice(enumerate(blocks), done, None):
        marked = []
        if link_formats.NO_LINKS[0] in "".join(block):
            marked = [n for n, line in enumerate(block) if line.strip() == link_formats.NO_LINKS]
        for line in marked:
            block[line] = ""
        rows = link_formats.parse_links(block, name, base, number * LINES_IN_A_BLOCK)
        yield replace(LinkFile.of(rows, style), marked_unlinked=tuple(marked))


def _plain_blocks(path: PathLike) -> Generator[LinkFile, None, int | None]:
    """Read a file that holds nothing but `i-j` links, without making a string of each line.

    If it holds anything else, stop there and return the number of blocks that were read.
    """
    text, done = b"", 0
    for piece in chain(read_bytes(path), [b""]):
        text += piece or b"\n" * (text[-1:] not in b"\n")
        ends, start = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1, 0
        for first in range(0, len(ends), LINES_IN_A_BLOCK):
            own = ends[first : first + LINES_IN_A_BLOCK]
            if piece and len(own) < LINES_IN_A_BLOCK:
                break
            rows = link_formats.parse_plain(memoryview(text)[start : own[-1]], len(own))
            if rows is None or not (done or len(rows.source)):  # Blank lines tell no format.
                return done
            yield LinkFile.of(rows, "links")
            start, done = own[-1], done + 1
        if len(text := text[start:]) > MAX_LINE_CHARACTERS:
            return done
    return None


def read_link_file(
    source: TextSource, base: int = 0, encoding: str = "utf-8", name: str | None = None
) -> LinkFile:
    """All of `read_link_blocks` as one."""
    blocks = list(read_link_blocks(source, base, encoding, name))
    sure = possible = Links.joined([block.possible for block in blocks])
    if any(block.has_possible_links for block in blocks):
        sure = Links.joined([block.sure for block in blocks])
    marked = tuple(
        number * LINES_IN_A_BLOCK + line
        for number, block in enumerate(blocks)
        for line in block.marked_unlinked
    )
    return LinkFile(sure, possible, blocks[0].style if blocks else "links", marked)


def read_links(source: TextSource, base: int = 0, encoding: str = "utf-8") -> Links:
    """Read all links of a file, sure or possible.

    Args:
        source: A file or its lines, as `i-j` links or in the WPT03, A3 or JSON Lines format.
        base: The first position in `i-j` links, 0 or 1.
        encoding: The file's encoding.
    """
    return read_link_file(source, base, encoding).possible


def check_against(
    links: Links, source: "TokenizedText", target: "TokenizedText", name: str, lines_before: int = 0
) -> None:
    """Refuse a link that points past its sentences. The links may cover only the first lines."""
    if links.bounds[min(len(source), len(links))] < len(links.source):
        raise UserError(f"{name} has {len(links)} lines but the text has {len(source)}")
    sources, targets = np.diff(source.bounds), np.diff(target.bounds)
    line = links.line_numbers()
    outside = np.flatnonzero((links.source >= sources[line]) | (links.target >= targets[line]))
    if len(outside):
        at = outside[0]
        link, sizes = (links.source[at], links.target[at]), (sources[line[at]], targets[line[at]])
        raise outside_error(name, lines_before + line[at] + 1, link, sizes)


def outside_error(name: str, line: int, link: tuple[int, int], sizes: tuple[int, int]) -> UserError:
    return UserError.at(
        name,
        line,
        f"the link {link[0]}-{link[1]} (counting from 0) lies outside its sentences of {sizes[0]} "
        f"and {sizes[1]} tokens. The links may count from 1, or have their sides swapped",
    )

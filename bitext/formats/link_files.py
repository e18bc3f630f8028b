"""The formats in which links are read."""

import json
import logging
import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.intrinsics import load_eight, trailing_zeros
from bitext.kernels.wrapping import wrapping_add, wrapping_multiply
from bitext.text.lines import split_tokens

MAX_POSITION = 99_999
MAX_SENTENCE = 50_000_000
NO_LINKS = "none"
"""A line of gold for a pair that was reviewed and has no links. An empty line is unlabelled."""

_log = logging.getLogger(__name__)

_LINK = re.compile(r"[0-9]{1,5}[-?pP][0-9]{1,5}")
_SCORE_AT_END = re.compile(r"\|\|\| +[-+.0-9a-z]+\s*$")  # fast_align -s
_WPT_LINE = re.compile(
    r"\s*([0-9]{1,12})\s+([0-9]{1,5})\s+([0-9]{1,5})(?:\s+([SP]))?(?:\s+[01]?\.?[0-9]+)?\s*",
    re.IGNORECASE,
)
_JSON_LINE = re.compile(r"\s*\{.*")
_GIZA_HEADER = re.compile(r"\s*# *Sentence pair \(([0-9]{1,12})\).*", re.IGNORECASE)
_GIZA_WORD = r"[^ \t]++[ \t]++\(\{([ \t0-9]*+)\}\)[ \t]*+"
_GIZA_WORDS, _GIZA_LINE = re.compile(_GIZA_WORD), re.compile(rf"[ \t]*+(?=NULL)(?:{_GIZA_WORD})++")

_WORD = re.compile(r"[^\s,;]+")
_SURE, _SPACE, _LINE_FEED, _RETURN = b"- \n\r"
_POSSIBLE, _SEPARATORS = tuple(b"?pP"), tuple(b"\t,;")
_MOST_DIGITS = len(str(MAX_POSITION))
_EACH_BYTE = 0x0101010101010101


class LinkRows(NamedTuple):
    """Links as they were read, counted from 0. Line n has the rows `bounds[n]:bounds[n + 1]`."""

    bounds: NDArray[np.int64]
    source: NDArray[np.int32]
    target: NDArray[np.int32]
    sure: NDArray[np.bool_]


def format_of(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    """Tell `links`, `wpt`, `giza` or `jsonl` by the first filled line, and return all lines too."""
    blank, first = 0, []
    for line in lines:
        if line.strip():
            first.append(line)
            break
        blank += 1
    patterns = {"wpt": _WPT_LINE, "giza": _GIZA_HEADER, "jsonl": _JSON_LINE}
    style = next((style for style, p in patterns.items() if p.fullmatch("".join(first))), "links")
    return style, chain(repeat("", blank), first, lines)


def parse_links(lines: list[str], name: str, base: int, lines_before: int) -> LinkRows:
    """Parse lines of `i-j`, `i?j` and `ipj`."""

    def parsed() -> LinkRows | None:
        return parse_plain("\n".join([*lines, ""]).encode("ascii", "backslashreplace"), len(lines))

    if (rows := parsed()) is None:
        lines = [" ".join(_SCORE_AT_END.sub("", line).split()) for line in lines]
        rows = parsed()
    if rows is None:
        words = ((n, word) for n, line in enumerate(lines, 1) for word in _WORD.findall(line))
        number, word = next((n, word) for n, word in words if not _LINK.fullmatch(word))
        raise UserError.at(
            name,
            lines_before + number,
            f"'{word[:40]}' is not a link. Expected links such as '0-0 1?2 3p4', with positions "
            f"up to {MAX_POSITION:,}, WPT03 lines such as '0001 1 1 S', or GIZA++'s A3 format",
        )
    if not base:
        return rows
    if len(below := np.flatnonzero(np.minimum(rows.source, rows.target) < base)):
        number = int(rows.bounds.searchsorted(below[0], "right"))
        raise UserError.at(name, lines_before + number, "position 0, in links said to count from 1")
    return rows._replace(source=rows.source - base, target=rows.target - base)


def parse_plain(text: bytes | memoryview, lines: int) -> LinkRows | None:
    """Parse so many whole lines that hold only links, or return None if one has anything else."""
    most = len(text) // 4 + 1
    source, target = np.empty(most, np.int32), np.empty(most, np.int32)
    rows = LinkRows(np.zeros(lines + 1, np.int64), source, target, np.empty(most, bool))
    if (size := _parse(np.frombuffer(b"".join([text, bytes(8)]), np.uint8), rows)) < 0:
        return None
    return LinkRows(rows.bounds, source[:size], target[:size], rows.sure[:size])


@kernel
def _parse(text: NDArray[np.uint8], rows: LinkRows) -> int:
    """Fill in `rows` and return their number, or -1 at a fault. `text` has 8 bytes to spare."""
    size = at = line = 0
    while line < len(rows.bounds) - 1:
        source, digits = _number_at(text, at)
        mark, at = text[np.uint64(at + digits)], at + digits + 1
        if digits:
            target, more = _number_at(text, at)
            is_joined = mark == _SURE or mark in _POSSIBLE
            if not (is_joined and more and max(digits, more) <= _MOST_DIGITS):
                return -1
            row = np.uint64(size)
            rows.source[row], rows.target[row], rows.sure[row] = source, target, mark == _SURE
            size, mark, at = size + 1, text[np.uint64(at + more)], at + more + 1
        if mark == _SPACE:
            continue
        if mark == _LINE_FEED:
            line += 1
            rows.bounds[line] = size
        elif mark not in _SEPARATORS and (mark != _RETURN or text[at] != _LINE_FEED):
            return -1
    return size


@lean_kernel
def _number_at(text: NDArray[np.uint8], at: int) -> tuple[int, int]:
    """Read up to seven ASCII digits with no branch. Return their value and how many they are."""
    digits = load_eight(text, at) ^ 0x30 * _EACH_BYTE
    # Only a digit's byte stays under 16 when 6 is added. The last byte counts as no digit.
    others = (digits | wrapping_add(digits, 6 * _EACH_BYTE)) & ~(0x0F * _EACH_BYTE) | 1 << 60
    count = trailing_zeros(others) >> 3
    digits = digits << 56 - 8 * count << 8
    twos = wrapping_multiply(digits, 10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FF
    fours = wrapping_multiply(twos, 100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFF
    return wrapping_multiply(fours, 10_000 << 32 | 1) >> 32, count


def parse_wpt(lines: Iterator[str], name: str) -> LinkRows:
    """Parse one link a line, counted from 1."""
    rows, count = [], 0
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        match = _WPT_LINE.fullmatch(line)
        if not match or not 1 <= int(match[1]) <= MAX_SENTENCE:
            raise UserError.at(
                name,
                number,
                f"expected a WPT03 line such as '0001 1 1 S': a sentence from 1 to "
                f"{MAX_SENTENCE:,}, two positions, and S or P",
            )
        sentence, source, target = map(int, match.group(1, 2, 3))
        count = max(count, sentence)
        if source and target:  # 0 is NULL, which is not scored.
            rows.append((sentence - 1, source - 1, target - 1, match[4] not in ("P", "p")))
    sentences, sources, targets, sure = np.array(sorted(rows), np.int32).reshape(-1, 4).T.copy()
    return LinkRows(sentences.searchsorted(np.arange(count + 1)), sources, targets, sure == 1)


def giza_as_links(lines: Iterator[str], name: str) -> Iterator[str]:
    """An A3 file as lines of `i-j`. The source is the side whose words have braces."""
    numbered, done, skipped = enumerate(lines, 1), 0, 0
    for number, line in numbered:
        if not line.strip():
            continue
        header = _GIZA_HEADER.match(line)
        if not header or not 1 <= (pair := int(header[1])) <= MAX_SENTENCE:
            cause = f"expected '# Sentence pair (N)', with N from 1 to {MAX_SENTENCE:,}"
            raise UserError.at(name, number, cause)
        if pair <= done:
            cause = f"pair {pair} follows pair {done}. Join MGIZA's parts with merge_alignment.py"
            raise UserError.at(name, number, cause)
        target, source = next(numbered, (0, ""))[1], next(numbered, (0, ""))[1]
        if not _GIZA_LINE.fullmatch(source):
            raise UserError.at(name, number + 2, "expected words such as 'NULL ({ }) a ({ 1 2 })'")
        groups = enumerate(_GIZA_WORDS.findall(source)[1:])
        links = [(i, int(j[:9]) - 1) for i, group in groups for j in group.split()]
        size = min(len(split_tokens(target)), MAX_POSITION)
        if not all(0 <= j < size and i <= MAX_POSITION for i, j in links):
            raise UserError.at(name, number + 2, f"a position is outside the {size} words above")
        yield from repeat("", pair - done - 1)
        yield " ".join([f"{i}-{j}" for i, j in links])
        skipped, done = skipped + pair - done - 1, pair
    if skipped:
        _log.warning(f"{name} leaves out {skipped} of its {done} pairs, which get no links")


def jsonl_as_links(lines: Iterator[str], name: str) -> Iterator[str]:
    """What `align --format jsonl` wrote, as lines of `i-j`."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            links = json.loads(line)["links"]
            yield " ".join([f"{link['source']:d}-{link['target']:d}" for link in links])
        except (ValueError, KeyError, TypeError, RecursionError):
            raise not_a_record(name, number) from None


def not_a_record(name: str, line: int) -> UserError:
    return UserError.at(name, line, "this is not a line that `align --format jsonl` writes")

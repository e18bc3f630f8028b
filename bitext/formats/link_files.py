"""The formats in which links are read."""

import json
import logging
import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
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
_PLAIN_MARKS = bytes.maketrans(b"\t\r\f\v\x1c\x1d\x1e\x1f,;pP", b"          ??")
_ZERO, _SURE, _POSSIBLE, _SPACE, _LINE_END = b"0-? \n"
_MOST_DIGITS = len(str(MAX_POSITION))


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
    text = "\n".join([*lines, ""])
    if (rows := _parse_plain(text.encode()) if text.isascii() else None) is None:
        if not text.isascii() or "|" in text:
            lines = [" ".join(_SCORE_AT_END.sub("", line).split()) for line in lines]
            text = "\n".join([*lines, ""])
        rows = _parse_plain(text.encode("ascii", "backslashreplace").translate(_PLAIN_MARKS))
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


def _parse_plain(text: bytes) -> LinkRows | None:
    """Parse lines that hold only `i-j`, `i?j` and spaces, or return None if one has anything else.

    This is no kernel because loading Numba takes longer than reading 100,000 lines does.
    """
    padded = np.frombuffer(b" " * _MOST_DIGITS + text, np.uint8)
    digits = padded - np.uint8(_ZERO)
    is_digit = digits < 10
    digits *= is_digit.view(np.uint8)

    def before(column: NDArray[Any], steps: int) -> NDArray[Any]:
        return column[_MOST_DIGITS - steps : len(column) - steps]

    codes, follows_digit = before(padded, 0), before(is_digit, 1)
    ends = np.flatnonzero(follows_digit > before(is_digit, 0))  # The byte after each number.
    line_ends = np.flatnonzero(codes == _LINE_END)
    marks = codes.take(ends)
    joins = marks > _SPACE
    others = len(codes) - len(line_ends) - np.count_nonzero(is_digit | (padded == _SPACE))
    has_second = (before(padded, 1) == _SURE) | (before(padded, 1) == _POSSIBLE)
    has_second &= before(is_digit, 0)
    if not (
        len(ends) == 2 * (others + _MOST_DIGITS) == 2 * np.count_nonzero(has_second)
        and (joins.view("<u2") == 1).all()  # A mark follows the first of each two numbers.
    ):
        return None
    numbers = (before(digits, 1) + 10 * before(digits, 2)).take(ends).astype(np.int32)
    if (has_three := follows_digit & before(is_digit, 2) & before(is_digit, 3)).any():
        long = np.flatnonzero(has_three.take(ends))
        for steps in range(3, _MOST_DIGITS + 1):
            numbers[long] += before(digits, steps)[ends[long]] * np.int32(10 ** (steps - 1))
            long = long[is_digit[ends[long] + _MOST_DIGITS - steps - 1]]
        if len(long):
            return None
    bounds = np.append(0, ends.searchsorted(line_ends, "right") // 2)
    return LinkRows(bounds, numbers[::2].copy(), numbers[1::2].copy(), marks[::2] == _SURE)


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

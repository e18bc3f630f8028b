"""Pairs from one file whose lines hold both sides, around `|||` or a tab."""

import re
from collections.abc import Iterable, Iterator
from itertools import repeat
from operator import contains

from bitext.errors import UserError
from bitext.formats.input_files import PairBlock
from bitext.formats.tables import SCORE, unquoted

BARS = re.compile(r"(?<![^ \t])\|\|\|(?![^ \t])")

_SPACED_BARS, _TAB = " ||| ", "\t"
_CALLED = {_SPACED_BARS: "' ||| '", _TAB: "tab"}
_EXPECTED = "Write 'source ||| target' or 'source<TAB>target', or give two files"


def separated_pairs(blocks: Iterable[list[str]], name: str) -> Iterator[PairBlock]:
    """One pair for each line. If the first has a second tab, any may have a score after it.

    Lines wait only while both separators could explain all of them.
    """
    waiting: list[str] = []
    separator, done, has_text, has_scores = None, 0, False, False
    for block in blocks:
        waiting += block
        for number, line in enumerate(block, done + len(waiting) - len(block) + 1):
            if separator is not None:
                break
            if line.strip(" \t"):
                separator, has_text = _separator_of(line, name, number), True
                has_scores = separator == _TAB and line.count(_TAB) > 1
        if separator is not None or not has_text:
            waiting = list(map(_without_score, waiting)) if has_scores else waiting
            yield _split_block(waiting, separator or _TAB, name, done)
            done += len(waiting)
            waiting = []
    for number, line in enumerate(waiting, done + 1):
        if line.strip(" \t"):
            cause = f"both ' ||| ' and a tab, which is ambiguous. {_EXPECTED}"
            raise UserError.at(name, number, cause)


def _separator_of(line: str, name: str, number: int) -> str | None:
    """The one separator that can explain this line, or None if both can."""
    sides = BARS.split(line)
    if len(sides) > 1:
        return None if any(_TAB in side.strip(" \t") for side in sides) else _SPACED_BARS
    if _TAB not in line:
        raise UserError.at(name, number, f"no ' ||| ' or tab between the two sides. {_EXPECTED}")
    return _TAB


def _without_score(line: str) -> str:
    pair, _, last = line.rstrip(" \t").rpartition(_TAB)
    if _TAB not in pair or not SCORE.fullmatch(last.strip('"')):
        return line
    # A program that quotes even the score has quoted every cell.
    return _TAB.join(map(unquoted, pair.split(_TAB))) if last[0] == '"' else pair


def _split_block(lines: list[str], separator: str, name: str, done: int) -> PairBlock:
    text = "\n".join(lines)
    has_one_for_each = text.count(separator.strip(" ")) == len(lines)
    if has_one_for_each and all(map(contains, lines, repeat(separator))):
        sides = text.replace(separator, "\n").split("\n")
    else:
        numbered = enumerate(lines, done + 1)
        sides = [side for n, line in numbered for side in _split_line(line, separator, name, n)]
    if separator == _TAB and '""' in text:  # Only a spreadsheet doubles quotation marks.
        sides = [unquoted(side) if '""' in side[1:-1] else side for side in sides]
    return sides[::2], sides[1::2]


def _split_line(line: str, separator: str, name: str, number: int) -> list[str]:
    if not line.strip(" \t"):
        return ["", ""]
    sides = line.split(_TAB) if separator == _TAB else BARS.split(line)
    while separator == _TAB and len(sides) > 2 and not sides[-1].strip(" "):
        sides.pop()  # Spreadsheets pad rows.
    if len(sides) == 1:
        cause = f"no {_CALLED[separator]} between the two sides. {_EXPECTED}"
        raise UserError.at(name, number, cause)
    if len(sides) > 2:
        cause = f"more than one {_CALLED[separator]}, so the split is ambiguous. {_EXPECTED}"
        raise UserError.at(name, number, cause + ", or --columns" * (separator == _TAB))
    return sides if separator == _TAB else [sides[0][:-1], sides[1][1:]]

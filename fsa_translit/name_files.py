"""Tables of names as people save them: pairs of spellings, and names with their counts."""

import csv
import logging
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from bitext.arabic import clean, has_arabic
from bitext.errors import UserError
from bitext.text import TextSource, name_of, read_lines

_log = logging.getLogger(__name__)

_SEPARATORS = "\t;,"
_ROWS_TO_CHOOSE_SEPARATOR = 50
_MAX_HEADING_ROWS = 5
# Three digits after a point may be thousands or a fraction, so that form is refused.
_COUNT = re.compile(r"(?!\d{1,3}\.\d{3}$)\d{1,15}(\.\d+)?([eE]\+?\d{1,2})?")

Row = TypeVar("Row")


class NamePair(NamedTuple):
    latin: str
    arabic: str
    weight: float = 1
    """How often the pair was seen."""


class _BadRow(Exception):
    pass


def read_pairs(source: TextSource, encoding: str = "utf-8") -> list[NamePair]:
    """Read rows of a Latin and an Arabic name, in either order, and perhaps a count after them."""
    return _read_table(source, encoding, _pair)


def read_frequencies(source: TextSource, encoding: str = "utf-8") -> dict[str, float]:
    """Read rows of a name, in either script, and its count."""
    counts: dict[str, float] = {}
    for name, count in _read_table(source, encoding, _frequency):
        counts[name] = counts.get(name, 0) + count
    return counts


def _pair(cells: list[str]) -> NamePair:
    if len(cells) not in (2, 3):
        raise _BadRow(f"expected two names and perhaps a count, but found {_columns(cells)}")
    latin, arabic = sorted(cells[:2], key=has_arabic)
    if not latin or not arabic:
        raise _BadRow("a name is missing")
    if has_arabic(latin) or not has_arabic(arabic):
        raise _BadRow("expected one name in Latin script and one in Arabic script")
    return NamePair(latin, arabic, *map(_count, cells[2:]))


def _frequency(cells: list[str]) -> tuple[str, float]:
    if len(cells) != 2:
        raise _BadRow(f"expected a name and its count, but found {_columns(cells)}")
    return cells[0], _count(cells[1])


def _columns(cells: list[str]) -> str:
    if len(cells) == 1:
        return "1 column. Separate columns with tabs, commas or semicolons"
    return f"{len(cells)} columns"


def _count(cell: str) -> float:
    if not _COUNT.fullmatch(clean(cell)):
        raise _BadRow(f"'{cell[:40]}' is not a count. Write it in plain digits, such as 1200")
    return float(clean(cell))


def _read_table(source: TextSource, encoding: str, parse: Callable[[list[str]], Row]) -> list[Row]:
    """Parse every row. Titles and column names above the first good one are skipped with a note."""
    rows: list[Row] = []
    headings: list[UserError] = []
    for number, cells in _cells(source, encoding):
        try:
            rows.append(parse(cells))
        except _BadRow as fault:
            error = UserError.at(name_of(source), number, str(fault))
            if rows or len(headings) == _MAX_HEADING_ROWS:
                raise (error if rows else headings[0]) from None
            headings.append(error)
    if not rows:
        raise headings[0] if headings else UserError(f"{name_of(source)} holds no names")
    for heading in headings:
        _log.info("skipped as a heading: %s", heading)
    return rows


def _cells(source: TextSource, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that has any, less empty columns at its ends."""
    lines = list(read_lines(source, encoding))
    sample = [line for line in lines if line.strip()][:_ROWS_TO_CHOOSE_SEPARATOR]
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line for line in sample))
    # Tab-separated lists hold unpaired quotation marks, and no name holds a tab.
    quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
    for number, line in enumerate(lines, 1):
        try:  # A line at a time, so that a stray quotation mark cannot swallow the rows below it.
            row = next(
                csv.reader([line], delimiter=separator, quoting=quoting, skipinitialspace=True)
            )
        except csv.Error as error:
            raise UserError.at(name_of(source), number, str(error)) from None
        cells = [cell.strip().strip('"') for cell in row]
        if filled := [column for column, cell in enumerate(cells) if cell]:
            yield number, cells[filled[0] : filled[-1] + 1]

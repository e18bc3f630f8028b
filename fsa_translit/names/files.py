"""Tables of names as people save them: pairs of spellings, and names with their counts."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar, cast

from bitext.arabic import clean, has_arabic
from bitext.errors import UserError
from bitext.formats.tables import read_rows
from bitext.languages import main_script
from bitext.text.lines import TextSource, name_of

MAX_NAME_CHARACTERS = 1_000
NAME_CLASSES = ("person", "location")

_log = logging.getLogger(__name__)

_MAX_HEADING_ROWS = 5
_ORIGINS = ("native", "foreign")
# Three digits after a point may be thousands or a fraction, so that form is refused.
_COUNT = re.compile(r"(?![1-9]\d{0,2}\.\d{3}$)\d{1,15}(\.\d+)?([eE][-+]?\d{1,2})?")
# Column names in both scripts would otherwise pass for a pair.
_BILINGUAL_HEADING = re.compile("(english|latin|name)\\b.*\t.*(عربي|اسم)ة?", re.IGNORECASE)

Row = TypeVar("Row")


Names = Iterable[str | Sequence[str]]
"""Each name is a string or a list of its words."""
OwnSpellings = TextSource | Mapping[str, str] | Iterable[Sequence[object]]
"""A table of names in two scripts, its lines or its rows, or a dictionary in either direction."""


class NamePair(NamedTuple):
    latin: str
    arabic: str
    weight: float = 1
    """How often the pair was seen."""
    native: bool = False
    """Whether this is an Arab name, and not a foreign one that Arabic letters only imitate."""
    name_class: str = ""
    """`person` or `location` if this is a spelling that people use for one. Otherwise empty."""


class _BadRow(Exception):
    """A row of the wrong form, which above the first good row is taken for a heading."""


class _BadValue(_BadRow):
    """This is never a heading: the rest of its row is good."""


def listed_names(names: Names, role: str) -> list[str]:
    """Any iterable of names as a new list of strings. `role` is what a message calls them."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise UserError(f"expected a list of {role}, not one {type(names).__name__}")
    listed = list(names)
    if set(map(type, listed)) <= {str}:
        return cast("list[str]", listed)
    for place, name in enumerate(listed):
        words = [name] if isinstance(name, str) or not isinstance(name, Iterable) else list(name)
        if not all(isinstance(word, str) for word in words):
            raise UserError(f"item {place + 1} of the {role} is {name!r:.40}, which is not text")
        listed[place] = " ".join(words)
    return cast("list[str]", listed)


def read_pairs(
    source: TextSource, encoding: str = "utf-8", any_scripts: bool = False
) -> list[NamePair]:
    """Read rows of a Latin and an Arabic name, in either order, and perhaps a count after them.

    A last column may give the name's origin, `native` or `foreign`. Under a header that names the
    columns `latin`, `arabic`, `count`, `origin` and `class`, others are ignored. With `any_scripts`
    the two names need only differ in script, and `script_order` says which is which.
    """
    columns = "latin", "arabic", "count", "origin"
    return _read_table(source, encoding, columns, partial(_pair, any_scripts))


def read_own_names(
    source: OwnSpellings, encoding: str = "utf-8", any_scripts: bool = False
) -> list[NamePair]:
    """Read a user's own spellings. A table is read as `read_pairs` reads it."""
    if isinstance(source, str | os.PathLike):
        return read_pairs(source, encoding, any_scripts)
    rows = source.items() if isinstance(source, Mapping) else source
    lines = [row if isinstance(row, str) else _as_line(row) for row in rows]
    return read_pairs(lines, encoding, any_scripts) if lines else []


def _as_line(row: Iterable[object]) -> str:
    cells = list(row) if isinstance(row, Iterable) else [row]
    names = listed_names(cast("Names", cells[:2]), "cells of a pair of names")
    return "\t".join([*names, *map(str, cells[2:3])])


def read_frequencies(source: TextSource, encoding: str = "utf-8") -> dict[str, float]:
    """Read rows of a name, in either script, and its count, or columns `name` and `count`."""
    counts: dict[str, float] = {}
    for name, count in _read_table(source, encoding, ("name", "count"), _frequency):
        counts[name] = counts.get(name, 0) + count
    return counts


def script_order(name: str) -> tuple[int, str]:
    """Which of two scripts takes the side called `latin`, and which the side called `arabic`.

    Latin sorts first and Arabic last. Other scripts lie between, by their ISO 15924 codes.
    """
    script = "Arab" if has_arabic(name) else main_script(name) or "Latn"
    return {"Latn": 0, "Arab": 2}.get(script, 1), script


def _pair(any_scripts: bool, cells: list[str], name_class: str) -> NamePair:
    origin = cells.pop().lower() if len(cells) > 2 and cells[-1].lower() in _ORIGINS else None
    if len(cells) not in (2, 3):
        raise _BadRow(f"expected two names and perhaps a count, but found {_columns(cells)}")
    latin, arabic = sorted(cells[:2], key=script_order if any_scripts else has_arabic)
    if not arabic or not latin or (not cells[2:] and _COUNT.fullmatch(cells[1])):
        raise _BadRow("a name is missing")
    if any_scripts and not script_order(latin) < script_order(arabic):
        raise _BadRow("expected one name in each of two scripts")
    if not any_scripts and (has_arabic(latin) or not has_arabic(arabic)):
        raise _BadRow("expected one name in Latin script and one in Arabic script")
    if max(len(latin), len(arabic)) > MAX_NAME_CHARACTERS:
        raise _BadValue(f"a name of over {MAX_NAME_CHARACTERS:,} characters")
    if _BILINGUAL_HEADING.fullmatch(f"{latin}\t{arabic}"):
        raise _BadRow("these are the names of columns")
    weight = _count(cells[2]) if cells[2:] else 1
    return NamePair(
        latin, arabic, weight, origin == "native", name_class * (name_class in NAME_CLASSES)
    )


def _frequency(cells: list[str], _: str) -> tuple[str, float]:
    if len(cells) != 2:
        raise _BadRow(f"expected a name and its count, but found {_columns(cells)}")
    if cells[1].isalpha():
        raise _BadRow("the second column must be a count")
    return cells[0], _count(cells[1])


def _columns(cells: list[str]) -> str:
    if len(cells) == 1:
        return "1 column. Separate columns with tabs, commas or semicolons"
    return f"{len(cells)} columns. Remove the others, or name the right ones in a header"


def _count(cell: str) -> float:
    if not _COUNT.fullmatch(clean(cell)):
        raise _BadValue(f"'{cell[:40]}' is not a count. Write it in plain digits, such as 1200")
    return float(clean(cell))


def _read_table(
    source: TextSource, encoding: str, names: Sequence[str], parse: Callable[[list[str], str], Row]
) -> list[Row]:
    """Parse every row, given its cells and its entry in any column `class`.

    Titles and column names above the first good row are skipped with a note.
    """
    rows: list[Row] = []
    headings: list[UserError] = []
    columns: list[int] = []
    header: list[str] = []
    for number, cells in read_rows(source, encoding):
        if not rows and not columns:
            header = [cell.lower().replace("english", "latin") for cell in cells]
            if names[0] in header and names[1] in header:
                columns = [header.index(name) for name in names if name in header]
                continue
        name_class = ""
        if columns:
            name_class = dict(zip(header, cells, strict=False)).get("class", "").lower()
            cells = [cells[column] if column < len(cells) else "" for column in columns]
        try:
            rows.append(parse(_without_empty_ends(cells), name_class))
        except _BadRow as fault:
            error = UserError.at(name_of(source), number, str(fault))
            if rows or columns or isinstance(fault, _BadValue):
                raise error from None
            if len(headings) == _MAX_HEADING_ROWS:
                raise headings[0] from None
            headings.append(error)
    if not rows:
        raise headings[0] if headings else UserError(f"{name_of(source)} holds no names")
    for heading in headings:
        _log.info("skipped as a heading: %s", heading)
    return rows


def _without_empty_ends(cells: list[str]) -> list[str]:
    filled = [column for column, cell in enumerate(cells) if cell]
    return cells[filled[0] : filled[-1] + 1] if filled else ["", ""]

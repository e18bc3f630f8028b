"""Dictionaries and glossaries in TSV or CSV, as people keep them."""

import logging
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitext.arabic import clean, has_arabic
from bitext.errors import UserError
from bitext.folders import Arrays, pack_strings, unpack_strings
from bitext.tables import read_rows
from bitext.text import TextSource, name_of

_HEADINGS = {
    "source": ("source", "src", "source term", "term", "english", "en", "latin"),
    "target": ("target", "tgt", "trg", "target term", "translation", "arabic", "ar"),
    "weight": ("weight",),
}
_MOST_HEADING_ROWS = 6
_SAMPLE = 200
_FRACTION = re.compile(r"(?:0?[.,]\d+|[01](?:[.,]0*)?|\d(?:[.,]\d+)?[eE]-\d+)")
_EXPECTED = "expected a term and its translation, separated by a tab, a comma or a semicolon"

_log = logging.getLogger(__name__)

_Rows = Sequence[tuple[int, list[str]]]


class Entry(NamedTuple):
    source: str
    target: str
    weight: float | None = None
    """From 0 to 1. Without one, an entry counts for less the more ambiguous it is."""


class _Columns(NamedTuple):
    source: int
    target: int
    weight: int | None


def read_glossary(source: TextSource, encoding: str = "utf-8") -> list[Entry]:
    """Read entries in the file's own column order. Titles, headings and other columns are left out.

    The terms are in the columns headed `source` and `target`, or else in the first Arabic and the
    first other column of words, or else in the first two.
    """
    name, rows = name_of(source, "the lexicon"), list(read_rows(source, encoding))
    if not rows:
        raise UserError(f"{name} holds no entries")
    columns, body = _headed(rows) or _unheaded(rows, name)
    entries, incomplete = [], []
    for number, cells in body:
        terms = _cell(cells, columns.source), _cell(cells, columns.target)
        if all(terms):
            entries.append(Entry(*terms, _weight(_cell(cells, columns.weight), name, number)))
        else:
            incomplete.append(number)
    if incomplete and not entries:
        raise UserError.at(name, incomplete[0], _EXPECTED)
    if incomplete:
        _log.warning(
            f"{name}: left out {len(incomplete):,} row{'s' * (len(incomplete) > 1)} with no term "
            f"or no translation, first at line {incomplete[0]}"
        )
    return entries


def pack_entries(entries: Sequence[Entry]) -> Arrays:
    """For a model folder."""
    terms = pack_strings(term for entry in entries for term in entry[:2])
    return {"terms": terms, "term_weights": np.array([e.weight for e in entries], np.float32)}


def unpack_entries(arrays: Arrays) -> list[Entry]:
    terms, weights = unpack_strings(arrays["terms"]), arrays["term_weights"]
    given = np.where(np.isnan(weights), None, weights.astype(object)).tolist()  # type: ignore[call-overload]
    return list(map(Entry, terms[::2], terms[1::2], given))


def _headed(rows: _Rows) -> tuple[_Columns, _Rows] | None:
    for at, (_, cells) in enumerate(rows[:_MOST_HEADING_ROWS]):
        headings = [cell.casefold() for cell in cells]
        source, target, weight = (
            next((headings.index(name) for name in names if name in headings), None)
            for names in _HEADINGS.values()
        )
        if source is not None and target is not None:
            return _Columns(source, target, weight), rows[at + 1 :]
    return None


def _unheaded(rows: _Rows, name: str) -> tuple[_Columns, _Rows]:
    top = rows[:_MOST_HEADING_ROWS]
    rows = rows[next((at for at, row in enumerate(top) if sum(map(bool, row[1])) > 1), 0) :]
    sample = [cells for _, cells in rows[:_SAMPLE]]
    columns = [[_cell(cells, at) for cells in sample] for at in range(max(map(len, sample)))]
    filled = [list(filter(None, column)) for column in columns]
    words = [at for at, cells in enumerate(filled) if _mostly([_has_letter(c) for c in cells])]
    if len(words) < 2:
        raise UserError.at(name, rows[0][0], _EXPECTED)
    arabic = [at for at in words if _mostly(list(map(has_arabic, filled[at])))]
    others = [at for at in words if at not in arabic]
    first, second = sorted((arabic[0], others[0])) if arabic and others else words[:2]
    after = filled[second + 1] if second + 1 < len(filled) else []
    weighted = after and all(_FRACTION.fullmatch(clean(cell)) for cell in after)
    return _Columns(first, second, second + 1 if weighted else None), rows


def _weight(cell: str, name: str, line: int) -> float | None:
    if not cell:
        return None
    if not _FRACTION.fullmatch(clean(cell)):
        raise UserError.at(name, line, f"the weight '{cell[:40]}' is not a number from 0 to 1")
    return float(clean(cell).replace(",", "."))


def _cell(cells: list[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def _has_letter(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _mostly(tests: list[bool]) -> bool:
    return 2 * sum(tests) >= len(tests) > 0

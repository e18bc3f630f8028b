"""Rows of cells: reading them from any table, and writing them as TSV or CSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from bitext.errors import UserError
from bitext.formats.input_files import InputFile
from bitext.formats.registry import load
from bitext.storage.output import open_output
from bitext.text.lines import PathLike, TextSource

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""How a cell starts if a spreadsheet would run it. One more apostrophe before it keeps it text."""

SCORE = re.compile(r" *[-+]?(?:\d+(?:[.,٫]\d*)?|\.\d+)(?:[eE][-+]?\d+)?%?")
SAMPLE_ROWS = 50

_SEPARATORS = "\t;,"
_NAMED_SEPARATOR = re.compile('"?sep=(.)"?[\t;,]*')
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')
_BREAKS_A_ROW = re.compile("[\t\r\n]")


class Sheet(NamedTuple):
    """The rows of a workbook's sheet, or of a text file. `name` is for messages."""

    name: str
    rows: Iterator[Row]


class Table(NamedTuple):
    """Rows to write, whose first two cells are a source and its translation.

    Attributes:
        languages: The codes of those two columns, or None to tell them from the text.
        tsv_header: Whether TSV starts with the header. The other formats always need it.
    """

    header: Sequence[str]
    rows: Iterable[Sequence[object]]
    languages: Sequence[str] | None = None
    tsv_header: bool = True

    def texts(self) -> Iterator[list[str]]:
        """The rows as text. None is an empty cell."""
        return map(_texts, self.rows)


def read_rows(source: TextSource, encoding: str = "utf-8") -> Iterator[Row]:
    """Yield the line number and cells of each row that is not blank, less empty cells at its end.

    Args:
        source: TSV, CSV or a workbook. A workbook's sheets follow one another, and a header that
            they share comes once.
        encoding: The encoding of a text file.
    """
    top: list[list[str]] = []
    for sheet in read_sheets(InputFile(source, encoding)):
        first = list(islice(sheet.rows, 1))
        yield from chain((row for row in first if row[1] not in top), sheet.rows)
        top += [cells for _, cells in first]


def read_sheets(file: InputFile) -> Iterator[Sheet]:
    """The sheets of a workbook, or a text file as one sheet. Rows are as in `read_rows`."""
    if file.format.sheets:
        return load(file.format.sheets)(file)
    if file.format.units:
        raise UserError(f"{file.name} is {file.format.name.upper()}. Give TSV, CSV or a workbook")
    lines = list(chain.from_iterable(file.line_blocks()))
    separator = choose_separator(lines)
    rows = parse_rows(lines, separator, file.name)
    if separator == "\t":
        rows = ((line, [cell.strip().strip('"') for cell in cells]) for line, cells in rows)
    return iter([Sheet(file.name, filled_rows(rows))])


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that are not blank, without spaces around cells or empty cells at the end."""
    for number, row in rows:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def cell_at(cells: Sequence[str], column: int | None) -> str:
    """A cell of a row that may end before it."""
    return cells[column] if column is not None and column < len(cells) else ""


def choose_separator(lines: Sequence[str]) -> str:
    """The mark that most of the first lines have."""
    if lines and (named := _NAMED_SEPARATOR.fullmatch(lines[0])):
        return named[1]
    sample = [line for line in lines[: 10 * SAMPLE_ROWS] if line.strip()][:SAMPLE_ROWS]
    outside_quotes = _QUOTED.sub("", "\n".join(sample)).split("\n")

    def share_with(mark: str) -> float:
        rows = sample if mark == "\t" else outside_quotes
        return sum(mark in row for row in rows) / max(len(rows), 1)

    return max(_SEPARATORS, key=share_with)


def parse_rows(lines: Iterable[str], separator: str, name: str) -> Iterator[Row]:
    """Every row, as soon as its last line is there."""
    lines = iter(lines)
    if (first := next(lines, None)) is None:
        return
    skipped = int(_NAMED_SEPARATOR.fullmatch(first) is not None)  # Excel's own first line.
    lines = lines if skipped else chain([first], lines)
    if separator == "\t":
        # Such files hold unpaired quotation marks, and no cell of theirs holds a tab.
        for number, line in enumerate(lines, 1 + skipped):
            cells = line.split("\t")
            yield number, list(map(unquoted, cells)) if '"' in line else cells
        return
    ended = (f"{line}\n".replace("\r", " ") for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1 + skipped
    try:
        for row in reader:
            yield number, [_unguarded(cell) if cell[:1] == "'" else cell for cell in row]
            number = reader.line_num + 1 + skipped
    except csv.Error as error:
        cause = f"not a valid row ({error}). Check its quotation marks"
        raise UserError.at(name, number, cause) from None


def unquoted(cell: str) -> str:
    """Spreadsheets put quotation marks around a cell even between tabs."""
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def write_tsv(path: PathLike | None, table: Table) -> None:
    """Tabs and line breaks in a cell become spaces."""
    with open_output(path) as file:
        for row in chain([table.header] * table.tsv_header, table.rows):
            line = "\t".join(map(str, row))
            breaks_row = line.count("\t") >= len(row) or "\n" in line or "\r" in line
            if breaks_row or None in row or line[:1] == '"' or '\t"' in line:
                cells = (
                    _BREAKS_A_ROW.sub(" ", cell) if breaks_row else cell for cell in _texts(row)
                )
                line = "\t".join([_keeping_quotes(cell, table.tsv_header) for cell in cells])
            file.write(line + "\n")


def write_csv(path: PathLike | None, table: Table) -> None:
    """CSV for spreadsheets, in which no cell is taken for a formula."""
    with open_output(path) as file:
        file.write("\ufeff")  # Without it, Excel takes UTF-8 for the system's own encoding.
        # Where Excel parts cells at semicolons, quotation marks keep `a;=1` from being a formula.
        writer = csv.writer(file)
        careful = csv.writer(file, quoting=csv.QUOTE_ALL)
        for row in chain([table.header], table.texts()):
            cells = ["'" * bool(FORMULA.match(cell)) + cell for cell in row]
            (careful if ";" in "".join(cells) else writer).writerow(cells)


def _texts(row: Sequence[object]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in row]


def _keeping_quotes(cell: str, has_header: bool) -> str:
    """Quote a cell as spreadsheets do, but only if reading it back would drop its own marks."""
    would_lose = _QUOTED.fullmatch(cell) and (has_header or '""' in cell[1:-1])
    return '"' + cell.replace('"', '""') + '"' if would_lose else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if FORMULA.match(cell) else cell

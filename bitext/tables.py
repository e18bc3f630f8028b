"""Rows of TSV and CSV files."""

import csv
from collections.abc import Iterator
from typing import Literal

from bitext.errors import UserError
from bitext.text import TextSource, name_of, read_lines

_SEPARATORS = "\t;,"
_ROWS_TO_CHOOSE_SEPARATOR = 50


def read_rows(source: TextSource, encoding: str = "utf-8") -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that is not blank, less empty cells at its end."""
    lines = list(read_lines(source, encoding))
    sample = [line for line in lines if line.strip()][:_ROWS_TO_CHOOSE_SEPARATOR]
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line for line in sample))
    # Tab-separated lists hold unpaired quotation marks, and no cell of theirs holds a tab.
    quoting: Literal[0, 3] = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
    ended = (f"{line}\n" for line in lines)
    reader = csv.reader(
        ended, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    number = 1
    try:
        for row in reader:
            cells = [cell.strip().strip('"') for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        cause = f"not a valid row ({error}). Check its quotation marks"
        raise UserError.at(name_of(source), number, cause) from None

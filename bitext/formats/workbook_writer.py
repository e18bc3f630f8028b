"""Writing Excel workbooks whose text stays text, in the direction of its script."""

import datetime
import re
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice
from math import isfinite
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from bitext.errors import UserError
from bitext.formats.columns import mostly
from bitext.formats.tables import Table
from bitext.languages import main_script
from bitext.languages.scripts import script_named
from bitext.storage.output import replacing
from bitext.text.lines import PathLike, name_of

# These limits are Excel's.
MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767

_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,8})(?:\.([0-9]{1,6}))?")
_SAMPLE_ROWS = 200
_NARROWEST, _WIDEST = 10, 60
_FILTER_BUTTON = 4
_RIGHT_TO_LEFT, _LEFT_TO_RIGHT = 2, 1
# A fixed date makes the same table give the same bytes.
_CREATED = datetime.datetime(2000, 1, 1)


class _Column(NamedTuple):
    width: int
    right_to_left: bool
    decimals: int | None
    """The digits after the point if its cells are figures that came as text, and else None."""


def write(path: PathLike, table: Table) -> None:
    """Write a table. One that outgrows a sheet goes on in further sheets."""
    import xlsxwriter
    from xopen import xopen

    with (
        replacing(Path(path)) as destination,
        xopen(destination, "wb", threads=0) as file,
        tempfile.TemporaryDirectory() as scratch,
        tempfile.TemporaryFile() as archive,  # ZIP needs to seek, which a pipe cannot do.
    ):
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(archive, options)
        book.set_properties({"created": _CREATED})
        writer = _SheetWriter(book, name_of(path))
        try:
            writer.add(table)
        except BaseException:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()
            raise
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        archive.seek(0)
        while piece := archive.read(1 << 20):
            file.write(piece)


class _SheetWriter:
    def __init__(self, book: Any, file: str) -> None:
        self._book, self._file = book, file
        self._style = cache(lambda **properties: book.add_format({"valign": "top"} | properties))
        # The format `@` keeps a cell text even after someone has edited it.
        self._text_styles = [
            self._style(num_format="@", text_wrap=True, reading_order=order, align=side)
            for order, side in ((_LEFT_TO_RIGHT, "left"), (_RIGHT_TO_LEFT, "right"))
        ]

    def add(self, table: Table) -> None:
        rows = iter(table.rows)
        first = list(islice(rows, _SAMPLE_ROWS))
        columns = [_survey(heading, at, first) for at, heading in enumerate(table.header)]
        rows = chain(first, rows)
        while True:
            self._fill(
                self._book.add_worksheet(), table.header, columns, islice(rows, MAX_ROWS - 1)
            )
            if not (more := list(islice(rows, 1))):
                return
            rows = chain(more, rows)

    def _fill(
        self,
        sheet: Any,
        header: Sequence[str],
        columns: Sequence[_Column],
        rows: Iterator[Sequence[object]],
    ) -> None:
        heading_style = self._style(bold=True, bg_color="#E7ECF2", bottom=1)
        for at, (heading, column) in enumerate(zip(header, columns, strict=True)):
            sheet.set_column(at, at, column.width, self._text_styles[column.right_to_left])
            sheet.write_string(0, at, heading, heading_style)
        line = 0
        for line, row in enumerate(rows, 1):
            for at, (cell, column) in enumerate(zip(row, columns, strict=False)):
                if cell is not None and cell != "":
                    self._write_cell(sheet, line, at, cell, column)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, line, len(header) - 1)
        sheet.ignore_errors({"number_stored_as_text": "A:XFD"})

    def _write_cell(self, sheet: Any, line: int, at: int, cell: object, column: _Column) -> None:
        text = str(cell)
        if isinstance(cell, Real) and not isinstance(cell, bool) and isfinite(cell):
            sheet.write_number(line, at, float(cell), self._style())
        elif column.decimals is not None and _DECIMAL.fullmatch(text):
            shown = f"{0:.{column.decimals}f}"
            sheet.write_number(line, at, float(text), self._style(num_format=shown))
        elif len(text) > MAX_CELL_CHARACTERS:
            cause = f"a workbook's cell holds {MAX_CELL_CHARACTERS:,} characters at most. Write TSV"
            raise UserError.at(self._file, line + 1, cause)
        else:
            right_to_left = column.right_to_left or _runs_right_to_left(text)
            sheet.write_string(line, at, text, self._text_styles[right_to_left])


def _survey(heading: str, at: int, rows: Sequence[Sequence[object]]) -> _Column:
    """How to show a column, from its first cells."""
    cells = [str(row[at]) for row in rows if at < len(row) and row[at] not in (None, "")]
    longest = max([len(heading) + _FILTER_BUTTON, *(len(cell) + 2 for cell in cells)])
    figures = [_DECIMAL.fullmatch(cell) for cell in cells]
    # The first two columns are the text itself, even where it is a number.
    has_figures = at > 1 and cells and all(figures)
    return _Column(
        min(max(longest, _NARROWEST), _WIDEST),
        mostly([_runs_right_to_left(cell) for cell in cells if any(map(str.isalpha, cell))]),
        max(len(figure[1] or "") for figure in figures if figure) if has_figures else None,
    )


def _runs_right_to_left(text: str) -> bool:
    script = None if text.isascii() else main_script(text)
    return script is not None and script_named(script).right_to_left

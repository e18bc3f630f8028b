"""Pictures of links from Python."""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from aligner import Alignment
from aligner.formats import json_lines
from aligner.view import notebook_html, page_lines, read_pictures, svg_lines, terminal_lines
from aligner.view.picture import PictureStream
from bitext.errors import UserError
from bitext.formats.headings import Columns
from bitext.links import Links
from bitext.text.lines import TextSource, name_of


class View:
    """Pairs with their links, which can be shown in several ways. Jupyter shows the page."""

    def __init__(self, read: Callable[[], PictureStream], title: str | None, line_count: int):
        self._read, self._title, self._line_count = read, title, line_count
        self._unused: PictureStream | None = read()  # Bad options are refused here and now.

    def pictures(self) -> PictureStream:
        """Yield a picture of each pair."""
        stream, self._unused = self._unused or self._read(), None
        return stream

    def page_lines(self) -> Iterator[str]:
        """Yield the lines of an HTML page on which the links can be corrected."""
        return page_lines(self.pictures(), self._title, self._line_count)

    def svg_lines(self, matrix: bool = False) -> Iterator[str]:
        """Yield the lines of an SVG drawing of the one pair, as a matrix if `matrix`."""
        if len(chosen := list(islice(self.pictures(), 2))) != 1:
            raise UserError("a drawing shows one pair. Choose it with --lines, as in --lines 3")
        return svg_lines(chosen[0], matrix)

    def text_lines(self, matrix: bool = False, colour: bool = False) -> Iterator[str]:
        """Yield lines for a terminal: matrices if `matrix`, with escape codes if `colour`."""
        return terminal_lines(self.pictures(), matrix, colour)

    def html(self) -> str:
        """Return the page as one string."""
        return "\n".join(self.page_lines())

    def svg(self, matrix: bool = False) -> str:
        """Return the drawing as one string, as a matrix if `matrix`."""
        return "\n".join(self.svg_lines(matrix))

    def __str__(self) -> str:
        return "\n".join(self.text_lines())

    def _repr_html_(self) -> str:
        return notebook_html(self.pictures(), self._line_count or self.pictures().count_lines())


def view(
    links: Alignment | Links | TextSource,
    source: TextSource | None = None,
    target: TextSource | None = None,
    *,
    gold: TextSource | None = None,
    gold_base: int = 0,
    compare: Alignment | Links | TextSource | None = None,
    lines: int | str = "1-",
    encoding: str = "utf-8",
    columns: Columns | None = None,
) -> View:
    """Show links as a page, as a drawing or as text.

    Args:
        links: An alignment or the output of `align --format jsonl`, which need no text beside
            them, or links in any other format.
        source: The source's lines, or one file with both sides.
        target: The target's lines.
        gold: Links to judge these by. They may label only some of the pairs.
        gold_base: The number that the gold gives to the first token, 0 or 1.
        compare: A second system's links.
        lines: The pairs to show, counted from 1: a number, or such as `3,10-20,90-`.
        encoding: The encoding of the files.
        columns: The two columns, keys or languages to read from one file with both sides.
    """
    shown = links if isinstance(links, Alignment) else _readable_twice(links)
    texts = [None if text is None else _readable_twice(text) for text in (source, target)]
    gold_lines, second = (None if it is None else _readable_twice(it) for it in (gold, compare))

    def read() -> PictureStream:
        return read_pictures(
            json_lines([shown]) if isinstance(shown, Alignment) else shown,
            *texts,
            gold=gold_lines,
            gold_base=gold_base,
            compare=second,
            lines=str(lines),
            encoding=encoding,
            columns=columns,
        )

    title = _file_name(links)
    if title and (other := _file_name(gold) or _file_name(compare)):
        title += f" {'and' if gold is None else 'against'} {other}"
    if title and lines != "1-":
        title += f", lines {lines}"
    return View(read, title, len(links) if isinstance(links, Alignment) else 0)


def _readable_twice(given: Alignment | Links | TextSource) -> TextSource:
    if isinstance(given, Alignment):
        given = given.links
    if isinstance(given, Links):
        given = given.lines()
    return list(given) if isinstance(given, Iterator) else given


def _file_name(given: object) -> str | None:
    is_file = isinstance(given, str | os.PathLike) and given != "-"
    return Path(name_of(given)).name if is_file else None  # type: ignore[arg-type]

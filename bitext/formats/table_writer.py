"""Writing glossaries, pairs and other tables in the format that is asked for."""

from collections.abc import Iterable, Sequence

from bitext.errors import UserError
from bitext.formats.registry import BY_NAME, TABLE_FORMATS, load, output_format
from bitext.formats.tables import Table
from bitext.languages.catalogue import is_language_code
from bitext.text.lines import PathLike

Rows = Iterable[Sequence[object]]


def write_table(
    path: PathLike | None,
    header: Sequence[str],
    rows: Rows,
    style: str | None = None,
    languages: Sequence[str] | None = None,
    tsv_header: bool = True,
) -> None:
    """Write rows whose first two cells are a source and its translation.

    Args:
        path: The file, or None for standard output.
        header: The columns' headings.
        rows: Their cells. In a workbook, numbers stay numbers and all else is text.
        style: One of `TABLE_FORMATS`. The default is what the suffix of `path` names, or `tsv`.
        languages: The two codes that TMX and TBX state. By default they are told from the text.
        tsv_header: Whether TSV starts with the header.
    """
    chosen = BY_NAME[table_style(path, style)]
    check_language_codes(languages)
    load(chosen.writer)(path, Table(header, rows, languages, tsv_header))


def table_style(path: PathLike | None, style: str | None = None) -> str:
    """The format that `write_table` will write. Call it early, to refuse one before any work."""
    return output_format(path, TABLE_FORMATS, style)


def check_language_codes(languages: Sequence[str] | None) -> None:
    """Refuse anything but two different language tags, or None."""
    if languages and (len(set(languages)) != 2 or not all(map(is_language_code, languages))):
        raise UserError("--language-codes takes two different codes, such as en-US ar-SA")

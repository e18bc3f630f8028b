"""JSON: pairs from two keys of each record, in JSON Lines or in an array."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from bitext.errors import UserError
from bitext.formats.headings import (
    Columns,
    ask_for_columns,
    evident_columns,
    find_column,
    languages_named,
    role_of,
)
from bitext.formats.input_files import InputFile, NoPairs, OpenedPairs, PairBlock
from bitext.formats.json_records import Record, read_records
from bitext.formats.tables import Table
from bitext.languages.catalogue import is_language_code
from bitext.storage.output import open_output
from bitext.text.lines import PathLike, one_line

_log = logging.getLogger(__name__)
_IDENTIFIER = re.compile(r"(?:.*[._])?(?:id|idx|index|key)", re.IGNORECASE)
_DEEPEST_KEY = 8
_MOST_RECORDS_TO_CHOOSE = 1_000

_Path = tuple[str, ...]


def open_pairs(file: InputFile, columns: Columns | None) -> OpenedPairs:
    return open_records(read_records(file), file.name, columns)


def open_records(blocks: Iterator[list[Record]], name: str, columns: Columns | None) -> OpenedPairs:
    """One pair for each record. A key that is missing or null is an empty side."""
    seen: dict[str, _Path] = {}
    first: list[Record] = []
    for block in blocks:
        first += block
        # The first records may lack a translation.
        for line, record in block[:_MOST_RECORDS_TO_CHOOSE]:
            seen |= {".".join(path): path for path in _text_paths(record, ())}
            if paths := _choose(seen, columns, name, line):
                languages = languages_named(paths[0][-1], paths[1][-1])
                return OpenedPairs(_pairs(chain([first], blocks), paths, name), languages)
        if len(first) >= _MOST_RECORDS_TO_CHOOSE:
            break
    if first:
        raise _not_found(seen, columns, name, first[0][0])
    return OpenedPairs(iter(()))


def write(path: PathLike | None, table: Table) -> None:
    """JSON Lines: an object for each row, whose keys are the headings."""
    with open_output(path) as file:
        for row in table.rows:
            record = dict(zip(table.header, row, strict=False))
            file.write(json.dumps(record, ensure_ascii=False, default=str) + "\n")


def _pairs(
    blocks: Iterable[list[Record]], paths: tuple[_Path, _Path], name: str
) -> Iterator[PairBlock]:
    for block in filter(None, blocks):
        source, target = (
            [_text(line, record, path, name) for line, record in block] for path in paths
        )
        yield source, target


def _text_paths(record: dict[str, Any], above: _Path) -> Iterator[_Path]:
    for key, value in record.items():
        if not isinstance(value, dict):
            if value is None or isinstance(value, str | list):
                yield (*above, key)
        elif len(above) < _DEEPEST_KEY:
            yield from _text_paths(value, (*above, key))


def _choose(
    seen: dict[str, _Path], columns: Columns | None, file: str, line: int
) -> tuple[_Path, _Path] | None:
    names = list(seen)
    if columns is not None:
        source, target = (find_column(wanted, names, file, line) for wanted in columns)
        if source is None or target is None:
            return None
        if source == target:
            raise UserError("--columns names one key for both sides")
        return seen[names[source]], seen[names[target]]
    # Hugging Face keeps the languages together, and `id` is then Indonesian.
    codes = [
        name
        for name, path in seen.items()
        if path[:-1] == ("translation",) and (is_language_code(path[-1]) or role_of(name))
    ]
    names = codes or [name for name in names if not _IDENTIFIER.fullmatch(name)]
    places = None if len(codes) > 2 else evident_columns(names)
    if places is None and len(names) == 2:
        places = 0, 1
    if places is None:
        return None
    first, second = (names[place] for place in places)
    _log.info(f"{file}: reading '{first}' as the source and '{second}' as the target")
    return seen[first], seen[second]


def _not_found(seen: dict[str, _Path], columns: Columns | None, file: str, line: int) -> UserError:
    if len(seen) < 2:
        return NoPairs.at(file, line, "expected two keys that hold text")
    fault = "no keys '{}' and '{}'".format(*columns) if columns else "the two sides are not evident"
    return NoPairs.at(file, line, f"{fault}. {ask_for_columns(list(seen))}")


def _text(line: int, record: dict[str, Any], path: _Path, file: str) -> str:
    value: Any = record
    for key in path:
        if not isinstance(value, dict):
            break
        value = value.get(key)
    else:
        if isinstance(value, str):
            return one_line(value)
        if isinstance(value, list) and all(isinstance(token, str) for token in value):
            return one_line(" ".join(value))
        if type(value) in (int, float):
            return str(value) if value == value else ""  # Python writes a missing cell as NaN.
    if value is None:
        return ""
    raise UserError.at(file, line, f"'{'.'.join(path)}' holds neither text nor a list of tokens")

"""Files of JSON records: one on each line, or all in one array."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from aligner.projection.spool import RereadableLines
from bitext.errors import UserError
from bitext.text.vocabulary import in_blocks

_OPENING = re.compile(r'\s*(?:\[\s*)?(?:\{\s*"[^"\n]*"\s*:|\[\s*"(?:[^"\\\n]|\\.)*+"\s*,\s*[{\[])')
_OPENS_ARRAY = re.compile(r"\s*\[\s*[{\[]")
_BEFORE_ITEM = re.compile(r"\s*[\[,]\s*")
_UNWRITABLE = re.compile("[\x85\u2028\u2029\ud800-\udfff]")
_RECORDS_IN_A_BLOCK = 500
_decode = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def is_json(lines: Iterable[str]) -> bool:
    """Tell JSON records from columns and running text, by how they begin."""
    return _OPENING.match("\n".join(islice(filter(str.strip, lines), 4))) is not None


class RecordFile:
    """A file for which `is_json` holds.

    Attributes:
        name: What messages call it.
        lines: A record on each line, however the file has them. Some lines may be blank.
        is_one_array: The records are the items of an array, as Label Studio exports them.
    """

    def __init__(self, lines: RereadableLines, name: str) -> None:
        self.name, self.lines, self._unit = name, lines, "record"
        start = [line[:1000] for line in islice(filter(str.strip, lines), 3)]
        self.is_one_array = _OPENS_ARRAY.match("".join(start)) is not None
        if self.is_one_array:
            items = in_blocks(self._items(lines), _RECORDS_IN_A_BLOCK)
            self.lines = RereadableLines(items, lines.temp_dir)
        elif start[0].strip() in ("{", "["):
            self.lines = RereadableLines([json_lines([self.parse("\n".join(lines), 1)])])
        else:
            self._unit = "line"

    def numbered(self) -> Iterator[tuple[int, str]]:
        """Yield each record's line, after its number from 1."""
        return (it for it in enumerate(self.lines, 1) if it[1] and not it[1].isspace())

    def error(self, number: int, cause: object) -> UserError:
        return UserError(f"{self.name}, {self._unit} {number}: {cause}")

    def parse(self, text: str, first_line: int) -> Any:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            line, cause = first_line + error.lineno - 1, f"{error.msg} at column {error.colno}"
        except (RecursionError, ValueError):
            line, cause = first_line, "it is nested too deeply, or a number is too long"
        raise UserError.at(self.name, line, f"this is not valid JSON: {cause}")

    def _items(self, lines: RereadableLines) -> Iterator[str]:
        """Yield the text of each item of an array, without holding all of them."""
        text, at, blocks = "", 0, iter(lines.texts)
        while True:
            if item := _next_item(text, at):
                yield text[item[0] : (at := item[1])].replace("\n", " ")
            # A long item is read again only when it has doubled.
            elif more := "".join(islice(blocks, 1 + ((len(text) - at) >> 20))):
                text, at = text[at:] + more, 0
            else:
                break
        if text[at:].strip() != "]":
            self.parse("\n".join(lines), 1)  # This names the line of the fault.


def json_lines(records: Iterable[Any]) -> list[str]:
    """Write each record on one line, for every reader's idea of a line."""
    text = "\n".join([*map(_encode, records), ""])
    return _UNWRITABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).split("\n")[:-1]


def _next_item(text: str, at: int) -> tuple[int, int] | None:
    if not (gap := _BEFORE_ITEM.match(text, at)):
        return None
    try:
        return gap.end(), _decode(text, gap.end())[1]
    except (RecursionError, ValueError):
        return None

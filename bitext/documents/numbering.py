"""Reading the labels of clauses and list items."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from bitext.arabic import clean, fold

_LABEL = re.compile(
    r"""[\u200e\u200f\u061c\u202a-\u202e]* [(\[]?\ ?
    (?: (?:\d{1,3}[./-])+ (?P<last>\d{1,2}) (?:\ ?[.)\]:–-])? (?=\s|$)
      | (?P<digits>\d{1,3}) \ ?[.)\]:–ـ-] (?!\d)
      | (?P<letters>[^\W\d_][\w\u064b-\u0652]{0,6}) (?:\ ?[)\]:]|\ ?[.–-](?=\s|$))
    )""",
    re.VERBOSE,
)


@cache
def _sequences() -> list[dict[str, int]]:
    rules = tomllib.loads(Path(__file__).with_name("numbering.toml").read_text("utf-8"))
    return [{label: n for n, label in enumerate(row.split(), 1)} for row in rules["sequences"]]


def _readings(label: re.Match[str]) -> list[tuple[int, int]]:
    """Each sequence that holds the label, with its value there. Digits are sequence -1."""
    if digits := label["last"] or label["digits"]:
        return [(-1, int(digits))]
    letters = fold(clean(label["letters"]))
    return [(n, values[letters]) for n, values in enumerate(_sequences()) if letters in values]


def label_length(text: str) -> int:
    """How many characters the label at the start of `text` has, or 0 if there is none."""
    label = _LABEL.match(text)
    return label.end() if label and _readings(label) else 0


def label_values(texts: Iterable[str]) -> Iterator[int | None]:
    """The value of the label that starts each of a document's texts, or None."""
    # Lists nest, so each sequence has its own latest value. The last one used comes last.
    latest: dict[int, int] = {}
    for label in map(_LABEL.match, texts):
        if label is None:
            yield None
            continue
        readings = dict(_readings(label))
        continued = [n for n, value in latest.items() if readings.get(n) == value + 1]
        lowest = min(readings.values(), default=None)
        chosen = continued or [n for n, value in readings.items() if value == lowest]
        for sequence in chosen:
            latest.pop(sequence, None)
            latest[sequence] = readings[sequence]
        yield readings[chosen[-1]] if chosen else None

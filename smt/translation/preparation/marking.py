"""Marking the literals of a line, so that they pass through work that is done word by word.

A mark is `START`, a character that says what it is, a payload with no spaces, and `END`. Unicode
sets these characters aside for a program's internal use, so no real text holds them.
"""

import re
from collections.abc import Iterable, Sequence

from bitext.text.scanner import Kind, Span, literals_by_index
from smt.translation.preparation.classes import CLASSES
from smt.translation.preparation.rules import LITERAL_RULES
from smt.translation.preparation.units import ProtectedUnit, UnitRole, find_units

START, END, SPACE = "\ufffe", "\uffff", "\U0001fffe"
MARK = re.compile(f"({START}[^{START}{END}]+{END})")

AS_WRITTEN, HIDDEN, MARKUP, NUMBER = "=", "-", "<", "#"
"""A literal that is its own token, one that is no token, a tag, and a number in a translation."""

_CODES = {word_class: chr(0x2500 + index) for index, word_class in enumerate(CLASSES)}
_CLASSES = {code: word_class for word_class, code in _CODES.items()}
_RESERVED = re.compile(f"[{START}{END}{SPACE}]")
_BLANKS = re.compile(r"[ \t\n\r\f\v]+")
_PADDING = f" {START}{HIDDEN}{END}"


def mark(code: str, payload: object) -> str:
    return f"{START}{code}{payload}{END}"


def payload_of(word: str) -> str:
    """What a mark holds. Any other word is returned as it is."""
    return word[2:-1].replace(SPACE, " ") if word.startswith(START) else word


def token_of(word: str) -> str:
    """What a model sees for a word that may be a mark."""
    return _CLASSES.get(word[1]) or payload_of(word) if word.startswith(START) else word


def without_reserved(lines: Sequence[str]) -> Sequence[str]:
    """The lines with the replacement character in place of any that marks are made of."""
    text = "".join(lines)
    if START in text or END in text or SPACE in text:
        return [_RESERVED.sub("\ufffd", line) for line in lines]
    return lines


def replace_units(
    line: str,
    units: Iterable[ProtectedUnit],
    marks: Iterable[str],
    start: int = 0,
    end: int | None = None,
) -> str:
    """`line[start:end]`, with each unit replaced by the matching one of `marks`."""
    parts, done = list[str](), start
    for unit, marked in zip(units, marks, strict=True):
        parts += line[done : unit.start], marked
        done = unit.end
    return "".join([*parts, line[done:end]])


def mark_lines(lines: Sequence[str], classes: bool, styled_times: bool = False) -> list[str]:
    """Mark each literal with its class, or else as a token of its own.

    With classes, markup is hidden, and each line keeps its number of words, so links still fit.
    `styled_times` is as in `find_units`.
    """
    marked = list(without_reserved(lines))
    for index, spans in literals_by_index(marked).items():
        line = marked[index]
        units = find_units(line, spans, styled_times) if classes else list(_as_written(spans))
        marked[index] = replace_units(line, units, map(_mark_of, units))
    return marked


def unmark(line: str) -> str:
    """A line that `mark_lines` would mark as this one is."""
    return MARK.sub(lambda found: payload_of(found[0]), line.replace(_PADDING, ""))


def _as_written(spans: Iterable[Span]) -> Iterable[ProtectedUnit]:
    for span in spans:
        if span.kind is not Kind.ACCELERATOR:
            yield ProtectedUnit(span.start, span.end, UnitRole.TOKEN, span.text)


def _mark_of(unit: ProtectedUnit) -> str:
    if unit.role is UnitRole.PROSE:
        return unit.text
    if unit.span and unit.span.form == "decade" and unit.span.text[:-2] in ("", "19"):
        return LITERAL_RULES["endings"]["decade_names"].get(unit.span.text[-2:], unit.text)
    code = _CODES.get(unit.word_class) or (AS_WRITTEN if unit.role is UnitRole.TOKEN else HIDDEN)
    payload, gaps = (unit.text, 0) if unit.text.isalnum() else _BLANKS.subn(SPACE, unit.text)
    return mark(code, payload) + _PADDING * gaps

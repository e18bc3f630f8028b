"""What translation does with each literal of a line. A unit is one literal, or a few that touch."""

import html
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple
from unicodedata import category

from bitext.text.scanner import Kind, Span, pair_tags, tag_name
from smt.translation.preparation.classes import NAME, SYMBOL, class_of
from smt.translation.preparation.clock_times import ClockTime, read_styled
from smt.translation.preparation.rules import LITERAL_RULES as _RULES

_BREAKING_TAGS = {"", *_RULES["breaking_tags"].split()}  # A comment's name is empty.
_UNTRANSLATED_TAGS = set(_RULES["untranslated_tags"].split())
_UNTRANSLATED_ATTRIBUTE = re.compile(_RULES["untranslated_attribute"])
_UNNUMBERED = re.compile(_RULES["unnumbered_placeholder"])
_ORDINAL, _DECADE = (re.compile(_RULES["endings"][name]) for name in ("ordinal", "decade"))
_SPELLED_OUT = re.compile(f"(?:{'|'.join(_RULES['spelled_out'])})\\b")
_MONEY_ENDING = re.compile(f"(?:{'|'.join(_RULES['money_endings'])})\\b")
_JOINING = re.compile(r"[-–_/.,:;=+*×|@#]{0,3}")
_APOSTROPHES = "'’\u00ad"  # With the soft hyphen, which also stands inside words.


class UnitRole(Enum):
    TOKEN = auto()
    """It is decoded as one token, and then copied."""
    OPENING = auto()
    CLOSING = auto()
    """These two are put around the translation of what they held."""
    ANCHORED = auto()
    """It is put before the translation of the next word."""
    BREAK = auto()
    """It stays in place, and the text on each side is translated by itself."""
    PROSE = auto()
    """Its `text` is read as part of the sentence."""
    DIRECTIVE = auto()
    """It is Moses' XML markup, which tells the decoder what to do and is not written."""


class ProtectedUnit(NamedTuple):
    """It takes the place of the characters from `start` up to `end`."""

    start: int
    end: int
    role: UnitRole
    text: str
    word_class: str = ""
    span: Span | None = None
    """The scanner's span, unless several were merged."""
    is_ordered: bool = False
    """Whether it must stay in order with the others that are."""
    is_space: bool = False
    """Whether it is the only space between two words, as `&nbsp;` may be."""


def find_units(line: str, spans: Sequence[Span], styled_times: bool = False) -> list[ProtectedUnit]:
    """Return the units of a line in order, given its literals.

    With `styled_times`, a time in the UN's style is read as the ordinary one.
    """
    units: list[ProtectedUnit] = []
    for unit in _each_unit(line, spans, styled_times):
        if units and _belong_together(units[-1], unit, line):
            units[-1] = _merged(units[-1], unit)
        else:
            units.append(unit)
    for index, unit in enumerate(units):
        if unit.word_class and not is_number(unit):
            after = units[index + 1].start if index + 1 < len(units) else len(line)
            units[index] = _with_marks(unit, line, units[index - 1].end if index else 0, after)
    return units


def is_number(unit: ProtectedUnit) -> bool:
    return unit.span is not None and unit.span.kind is Kind.NUMBER


def _each_unit(line: str, spans: Sequence[Span], styled_times: bool) -> Iterator[ProtectedUnit]:
    roles, whole_elements = _roles_of_tags(line, spans)
    done = 0
    for index, span in enumerate(spans):
        if span.start < done:
            continue
        if index in whole_elements:
            end = whole_elements[index]
            text = line[span.start : end]
            units = [
                ProtectedUnit(
                    span.start, end, UnitRole.TOKEN, text, NAME, None, _has_unnumbered(text)
                )
            ]
        elif styled_times and span.form == "range" and (time := read_styled(line, span)):
            units = _clock_time(span, time)
        elif span.kind is Kind.NUMBER:
            units = _number(line, span)
        elif span.kind is Kind.ACCELERATOR and len(span.text) == 1:
            units = _accelerator(line, span, done)
        elif span.kind is Kind.ENTITY:
            units = [_entity(line, span)]
        else:
            units = [_plain(span, roles.get(index, UnitRole.TOKEN))]
        yield from units
        done = units[-1].end


def _roles_of_tags(line: str, spans: Sequence[Span]) -> tuple[dict[int, UnitRole], dict[int, int]]:
    """The roles that are not `TOKEN`, and the ends of the elements that are copied whole."""
    pairs = pair_tags(spans)
    paired = {index for pair in pairs for index in pair}
    breaks = [
        index
        for index, span in enumerate(spans)
        if span.text in _RULES["breaking_placeholders"]
        or (span.kind is Kind.TAG and tag_name(span) in _BREAKING_TAGS)
        and (tag_name(span) or index not in paired)
    ]
    roles, whole_elements = dict.fromkeys(breaks, UnitRole.BREAK), {}
    for first, last in pairs:
        opening, closing = spans[first], spans[last]
        is_empty = last == first + 1 and not line[opening.end : closing.start].strip()
        if tag_name(opening) in _UNTRANSLATED_TAGS or _UNTRANSLATED_ATTRIBUTE.search(opening.text):
            whole_elements[first] = closing.end
        elif first in roles or bisect(breaks, first) < bisect(breaks, last):
            roles[first] = roles[last] = UnitRole.BREAK
        elif is_empty:
            whole_elements[first] = closing.end
        else:
            roles[first], roles[last] = UnitRole.OPENING, UnitRole.CLOSING
    return roles, whole_elements


def _plain(span: Span, role: UnitRole) -> ProtectedUnit:
    is_lone_tag = role is UnitRole.TOKEN and span.form in ("opening", "closing")
    is_ordered = is_lone_tag or (span.kind is not Kind.ADDRESS and _has_unnumbered(span.text))
    word_class = class_of(span) if role is UnitRole.TOKEN else ""
    return ProtectedUnit(span.start, span.end, role, span.text, word_class, span, is_ordered)


def _has_unnumbered(text: str) -> bool:
    return _UNNUMBERED.search(text) is not None


def _number(line: str, span: Span) -> list[ProtectedUnit]:
    number = ProtectedUnit(span.start, span.end, UnitRole.TOKEN, span.text, class_of(span), span)
    if not line[span.end : span.end + 1].strip(" .,"):
        return [number]
    if word := _SPELLED_OUT.match(line, span.start):
        return [ProtectedUnit(*word.span(), UnitRole.PROSE, _RULES["spelled_out"][word[0]])]
    if ended := _ORDINAL.match(line, span.start):
        return [number, ProtectedUnit(span.end, ended.end(), UnitRole.PROSE, "")]
    ended = _MONEY_ENDING.match(line, span.end)
    if ended and span.start and category(line[span.start - 1]) == "Sc":
        return [
            number,
            ProtectedUnit(*ended.span(), UnitRole.PROSE, _RULES["money_endings"][ended[0]]),
        ]
    if ended := _DECADE.match(line, span.start):
        return [
            ProtectedUnit(
                *ended.span(), UnitRole.TOKEN, ended[0], NAME, span._replace(form="decade")
            )
        ]
    return [number]


def _clock_time(span: Span, time: ClockTime) -> list[ProtectedUnit]:
    amount = span._replace(text=time.text, form="amount")
    return [
        ProtectedUnit(span.start, span.end, UnitRole.TOKEN, time.text, class_of(amount), amount),
        ProtectedUnit(span.end, span.end, UnitRole.PROSE, time.half),
    ]


def _accelerator(line: str, span: Span, earliest: int) -> list[ProtectedUnit]:
    """Move the mark of a keyboard shortcut to the start of its word."""
    start = span.start
    while start > earliest and line[start - 1].isalpha():
        start -= 1
    return [
        ProtectedUnit(start, start, UnitRole.ANCHORED, span.text, span=span),
        ProtectedUnit(span.start, span.end, UnitRole.PROSE, ""),
    ]


def _entity(line: str, span: Span) -> ProtectedUnit:
    """An entity that spells part of a word, as in caf&eacute;, is read as its character."""
    character = html.unescape(span.text)
    before, after = line[max(span.start - 1, 0) : span.start], line[span.end : span.end + 1]
    touches = before.isalpha() or before == ";", after.isalpha() or after == "&"
    if any(touches) if character.isalpha() else all(touches) and character in _APOSTROPHES:
        return ProtectedUnit(span.start, span.end, UnitRole.PROSE, character)
    if character.isspace():
        return _plain(span, UnitRole.ANCHORED)._replace(is_space=not before.isspace())
    return _plain(span, UnitRole.TOKEN)


def _belong_together(left: ProtectedUnit, right: ProtectedUnit, line: str) -> bool:
    """Whether two literals are copied as one, as in %(from)s-%(to)s or a run of emoji."""
    return (
        left.role is right.role is UnitRole.TOKEN
        and _JOINING.fullmatch(line, left.end, right.start) is not None
        and not (is_number(left) and is_number(right))
    )


def _merged(left: ProtectedUnit, right: ProtectedUnit) -> ProtectedUnit:
    """Join two units. `_with_marks` fills in the text, so a long run is copied only once."""
    classes = [unit.word_class for unit in (left, right) if unit.word_class != SYMBOL]
    word_class = NAME if classes[1:] else classes[0] if classes else SYMBOL
    is_ordered = left.is_ordered or right.is_ordered
    return ProtectedUnit(left.start, right.end, UnitRole.TOKEN, "", word_class, None, is_ordered)


def _with_marks(unit: ProtectedUnit, line: str, earliest: int, latest: int) -> ProtectedUnit:
    """Take in the # of #%(id)s and the quotes of '%s', which a model might drop or misplace."""
    start, end = unit.start - line.endswith("#", earliest, unit.start), unit.end
    while earliest < start and end < latest:
        if line[start - 1] + line[end] not in _RULES["enclosing_marks"]:
            break
        start, end = start - 1, end + 1
    if start == unit.start and unit.text:
        return unit
    return unit._replace(start=start, end=end, text=line[start:end], span=None)

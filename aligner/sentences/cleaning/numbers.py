"""Finding the pairs whose numbers disagree.

Each number can be read in several ways: the 5 of "5 million" is 5 or 5,000,000, and "8 p.m." may
be 20. A number is *explained* if the other side has one of its readings.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from aligner.sentences.arrays import Flags
from aligner.sentences.cleaning.number_words import NumberWord, number_words
from aligner.sentences.cleaning.sides import Side, numbered_pairs
from bitext.languages import Language
from bitext.text.scanner import Kind, Span, comparable_numbers, find_literals
from bitext.text.word_array import WordIndex

_DIGITS = re.compile(r"\d+")
_WORDS = re.compile(r"[^\W\d_]+")
_ROMAN = re.compile(r"\b(?=[IVX]{2}|[VX]\b)(X{0,3})(IX|IV|V?I{0,3})(?:e|ème)?\b")
_ROMAN_UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
_TIME = ":"  # It stands among the words after a time such as 8:30.
_LONGEST_RUN = 7  # How many words and figures may make up one number.
_LONGEST_FIGURE = 24  # In characters. A longer one is compared as it is written.
_ROUNDING = Decimal("0.08")  # How far a converted measure may be from the exact one.
_LARGEST_IMPLIED = 2  # Grammar alone can say "one", and in Arabic "two".


@dataclass
class _Number:
    """A figure or a number word."""

    word: NumberWord
    digits: str = ""  # A figure as it is written, and nothing for a word.
    is_optional: bool = False  # A translation may leave it out, as it may a list's numbering.
    readings: set[Decimal] = field(default_factory=set)
    # These explain another number's readings, and not its aliases: 19 is short for 1919 or 2019.
    aliases: set[Decimal] = field(default_factory=set)
    metric: Decimal | None = None  # Its value in metric units, if it is in miles, say.

    @property
    def parts(self) -> list[Decimal]:
        """Its runs of digits. A whole hour's minutes are left out."""
        return [
            Decimal(run) for run in _DIGITS.findall(self.digits) if int(run[:9]) or len(run) != 2
        ]


def numbers_disagree(source: Side, target: Side, lines: Flags) -> Flags:
    """Which of the flagged `lines` have a number that the other side contradicts or lacks."""
    (keys, figures, words), (other_keys, other_figures, other_words) = map(_tally, (source, target))
    suspects = (keys != other_keys) & ((figures + other_figures > 0) | (words * other_words > 0))
    disagree = np.zeros(len(lines), bool)
    languages = source.language, target.language
    for line, *texts in numbered_pairs(source, target, suspects & lines):
        disagree[line] = not numbers_agree(texts, languages)
    return disagree


def numbers_agree(texts: Sequence[str], languages: Sequence[Language]) -> bool:
    """Whether two texts have the same numbers, however they are written."""
    known = list(map(number_words, languages))
    read = [_read(*side) for side in zip(texts, languages, strict=True)]
    sides = [numbers for numbers, _ in read]
    if any(tells_time for _, tells_time in read):
        for number in (*sides[0], *sides[1]):
            hours = [hour for hour in number.parts or [number.word.value] if hour <= 24]
            number.aliases |= {(hour + 12) % 24 for hour in hours}
    if not all(side.words for side in known):
        _allow_unknown_scales(sides)
    left, right = _unexplained(*sides), _unexplained(*sides[::-1])
    if left and right:
        return False
    # A figure that has no counterpart may stand there in words that we cannot read.
    can_tell = known[1 if left else 0].words
    return not any(
        number.digits and not number.is_optional and number.word.value > _LARGEST_IMPLIED
        for number in (left or right if can_tell else ())
    )


def _tally(side: Side) -> list[NDArray[np.int64]]:
    """For each line: a hash of its numbers, its count of figures, and that of firm number words."""
    rows = []  # A type, and what one of its numbers adds to the three sums.
    for index, spans in side.type_literals.items():
        for span in spans:
            if span.text.isdecimal():
                rows.append((index, _hashed(Decimal(span.text)), 1, 0))
            elif span.kind in (Kind.NUMBER, Kind.CODE):
                key = sum(map(_hashed, _values_of(span.text)))
                rows.append((index, key, _DIGITS.search(span.text) is not None, 0))
    firm = {text: word for text, word in number_words(side.language).words.items() if word.is_firm}
    words, types = side.plain_words
    found = np.flatnonzero(WordIndex(list(firm)).find(words) < len(firm))
    for index, text in zip(types[found].tolist(), words.take(found), strict=True):
        rows.append((index, _hashed(firm[text].value), 0, 1))
    table, sums = np.array(rows, np.int64).reshape(-1, 4), np.zeros((len(side.types), 3), np.int64)
    np.add.at(sums, table[:, 0], table[:, 1:])
    return [side.per_line(column) for column in sums.T]


@lru_cache(1 << 14)
def _values_of(figure: str) -> Sequence[Decimal]:
    return comparable_numbers(figure)


def _hashed(value: Decimal) -> int:
    return crc32(str(value).encode())


def _read(text: str, language: Language) -> tuple[list[_Number], bool]:
    """The numbers of a text with all their readings, and whether it seems to tell a time of day."""
    known = number_words(language)
    runs: list[list[_Number]] = [[]]
    tells_time, previous, clock_words = False, "", known.clock_words
    for item in _figures_and_words(text, language):
        if isinstance(item, _Number):
            runs[-1].append(item)
            continue
        last = runs[-1][-1] if runs[-1] else None
        tells_time |= item == _TIME or item in clock_words or previous + item in clock_words
        previous = item
        if last and item in known.units:
            last.metric = _compose(runs[-1][-2:] if last.word.is_scale else [last])
            last.metric *= known.units[item]
        if word := known.words.get(item) or (last and last.digits and known.short_scales.get(item)):
            runs[-1].append(_Number(word))
        elif last and item not in known.joiners:
            runs.append([])
    for run in runs:
        _add_joint_readings(run)
    romans = [
        _Number(NumberWord(value), readings={value})
        for tens, units in _ROMAN.findall(text)
        if (value := Decimal(10 * len(tens) + _ROMAN_UNITS.index(units)))
    ]
    return [number for run in runs for number in run] + romans, tells_time


def _figures_and_words(text: str, language: Language) -> Iterator[_Number | str]:
    spans, brackets = [*find_literals(text), Span(Kind.SPACE, len(text), len(text), "")], 0
    starts = [0, *(span.end for span in spans)]
    prose = "\n".join(text[start : span.start] for start, span in zip(starts, spans, strict=False))
    for between, span in zip(language.fold(language.clean(prose)).split("\n"), spans, strict=True):
        yield from _WORDS.findall(between)
        brackets += sum(map(between.count, "([")) - sum(map(between.count, ")]"))
        if span.kind not in (Kind.NUMBER, Kind.CODE):
            continue
        is_optional = span.kind is Kind.CODE or brackets > 0 or _is_label(text, span)
        values = [Decimal(span.text)] if span.text.isdecimal() else _values_of(span.text)
        if len(groups := span.text.split()) > 1 and all(map(str.isdecimal, groups)):
            # Right-to-left text stores such groups in either order.
            yield from (_figure(Decimal(group), group, is_optional, set()) for group in groups)
        elif len(values) == 1 and span.kind is Kind.NUMBER and len(span.text) <= _LONGEST_FIGURE:
            value = values[0] if span.text.isdecimal() else span.value[0].copy_abs()
            yield _figure(value, span.text, is_optional, {*values})
        else:
            for value in values:
                yield _figure(value, f"{value:f}", is_optional or not value, set())
            yield _TIME if span.form == "time" else ""


def _is_label(text: str, span: Span) -> bool:
    """Whether a figure numbers its paragraph, or belongs to a name such as COVID-19."""
    before, after = text[max(span.start - 2, 0) : span.start], text[span.end : span.end + 2]
    if span.start <= 2 and not _WORDS.search(before):
        return after.strip()[:1] in tuple(".-–)'`")
    return before[:1].isupper() and before[1:] == "-"


def _figure(value: Decimal, digits: str, is_optional: bool, readings: set[Decimal]) -> _Number:
    number = _Number(NumberWord(value, is_firm=True), digits, is_optional, {value, *readings})
    number.is_optional |= value == 100  # It is often an idiom, as in "100% sure" and "p. 100".
    if 1800 <= value < 2100 and len(digits) == 4:
        number.aliases.add(value % 100)
    if 1000 <= value < 2000 and len(digits) == 4 and not value % 100:
        number.aliases.add(value // 100 + 1)  # The 1600s are the seventeenth century.
    return number


def _add_joint_readings(run: Sequence[_Number]) -> None:
    """Let neighbours make one number: "twenty five", "5 million" and a tokenised "1 , 500"."""
    for first in range(len(run)):
        for end in range(first + 1, min(first + _LONGEST_RUN, len(run)) + 1):
            members = run[first:end]
            if members[-1].word.value.adjusted() > _LONGEST_FIGURE:
                break
            values = [member.word.value for member in members]
            if all(member.digits.isdecimal() for member in members):
                groups = [member.digits for member in members]
                readings = {Decimal("".join(groups)), Decimal("".join(reversed(groups)))}
            else:
                readings = {_compose(members)}
                if len(values) > 1 and values[0] in (19, 20):  # "nineteen eighty-four"
                    readings.add(100 * values[0] + sum(values[1:]))
            for member in members:
                member.readings |= readings


def _compose(members: Sequence[_Number]) -> Decimal:
    """The value of number words that follow each other, with units before or after the tens."""
    total = group = scale = Decimal(0)
    for word in (member.word for member in members):
        if word.is_scale and word.value < 1000 and group < 100:
            group = (group or 1) * word.value
        elif word.is_scale and word.value > scale > 0:  # "two thousand million"
            total, group, scale = (total + group) * word.value, Decimal(0), word.value
        elif word.is_scale:
            total, group, scale = total + (group or 1) * word.value, Decimal(0), word.value
        elif word.value < 1 and scale and not group:  # "a million and a half"
            total += word.value * scale
        else:
            group += word.value
    return total + group


def _allow_unknown_scales(sides: Sequence[Sequence[_Number]]) -> None:
    """Where words such as 万 and "Millionen" can't be read, figures may differ by their factor."""
    factors = [Decimal(10) ** power for power in (3, 4, 6, 7, 8, 9)]
    for number in (*sides[0], *sides[1]):
        if number.digits and number.word.value.adjusted() <= _LONGEST_FIGURE:
            number.aliases |= {number.word.value * factor for factor in factors}


def _unexplained(numbers: Sequence[_Number], others: Sequence[_Number]) -> list[_Number]:
    readings = {value for other in others for value in other.readings}
    offered = readings | {value for other in others for value in (*other.aliases, *other.parts)}
    converted = [other.metric for other in others if other.metric]

    def is_explained(number: _Number) -> bool:
        if number.readings & offered or number.aliases & readings:
            return True
        if (parts := number.parts) and all(part in offered for part in parts):
            return True
        own = [number.metric] if number.metric else []
        return _any_near(own, readings) or _any_near(converted, number.readings)

    return [number for number in numbers if number.word.is_firm and not is_explained(number)]


def _any_near(exact: Sequence[Decimal], rounded: set[Decimal]) -> bool:
    return any(abs(a - b) <= _ROUNDING * a for a in exact for b in rounded)

"""The United Nations' way of writing a time in Arabic, in which 3.30 p.m. is الساعة 30/15.

It is read as the ordinary time that it means, so that a model can match it with the English one.
"""

import re
from typing import NamedTuple

from bitext.languages import ARABIC
from bitext.text.scanner import Span
from smt.translation.preparation.rules import LITERAL_RULES

_RULES = LITERAL_RULES["clock"]
_HOUR_WORD = re.compile(f"{_RULES['hour_word']} $")
_REVERSED = re.compile(r"([0-5]\d)/([01]?\d|2[0-3])")
_NOON, _REACH = 12, 20


class ClockTime(NamedTuple):
    text: str
    """The time on a twelve-hour clock, as in 3.30 or 10."""
    half: str
    """The Arabic for a.m. or p.m., or nothing if the line goes on to say which."""


def read_styled(line: str, number: Span) -> ClockTime | None:
    """Return the time that a number stands for, if it is one in the UN's style."""
    found = _REVERSED.fullmatch(ARABIC.clean(number.text))
    before = ARABIC.clean(line[max(number.start - _REACH, 0) : number.start])
    if not found or not _HOUR_WORD.search(before):
        return None
    half, hour = divmod(int(found[2]), _NOON)
    after = ARABIC.clean(line[number.end : number.end + _REACH]).lstrip()
    is_told = after.startswith(tuple(_RULES["times_of_day"]))
    text = f"{hour or _NOON}.{found[1]}".removesuffix(".00")
    return ClockTime(text, "" if is_told else _RULES["halves"][half])

"""The United Nations' way of writing a time in Arabic, in which 3.30 p.m. is الساعة 30/15.

It is read as the ordinary time that it means, so that a model can match it with the English one.
In the target of a training pair the half of the day is then a token of its own, from which the
model learns where its corpus uses this style.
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

HALVES: list[str] = _RULES["halves"]
"""The Arabic for a.m. and p.m."""
STYLED_HALVES: list[str] = _RULES["styled_halves"]
"""The tokens that stand for those where the corpus has the time in the UN's style."""
PLAIN_HALVES = dict(zip(STYLED_HALVES, HALVES, strict=True))


class ClockTime(NamedTuple):
    text: str
    """The time on a twelve-hour clock, as in 3.30 or 10."""
    half: int | None
    """0 for a.m. and 1 for p.m., or None if the line goes on to say which."""


def read_styled(line: str, number: Span) -> ClockTime | None:
    """Return the time that a number stands for, if it is one in the UN's style."""
    found = _REVERSED.fullmatch(ARABIC.clean(number.text))
    before = ARABIC.clean(line[max(number.start - _REACH, 0) : number.start])
    if not found or not _HOUR_WORD.search(before):
        return None
    half, hour = divmod(int(found[2]), _NOON)
    after = ARABIC.clean(line[number.end : number.end + _REACH]).lstrip()
    is_told = after.startswith(tuple(_RULES["times_of_day"]))
    return ClockTime(f"{hour or _NOON}.{found[1]}".removesuffix(".00"), None if is_told else half)

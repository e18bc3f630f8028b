"""Reading the value of a number, whatever its digits and separators."""

import re
from decimal import Decimal
from unicodedata import category, numeric

_SEPARATORS = str.maketrans("،٫٬'’\u00a0\u2009\u202f−", ",.      -")
_PART = re.compile(r"(?:^-?\.?)?\d+(?:[., ]\d+)*")
_FRACTION = re.compile(r"(\d)([¼-¾⅐-⅞])")
# Each has a sign, a whole part and a fraction. The first that fits is the reading.
_LAYOUTS = [
    re.compile(r"(-?)(\d*)(?:\.(\d+))?"),  # 1234.5
    re.compile(r"(-?)([^\D0٠۰]\d{0,2}(?:,\d\d)*(?:[, ]\d{3})+)(?:\.(\d+))?"),  # 1,234.5; 1,00,000
    re.compile(r"(-?)(\d{1,3}(?:[. ]\d{3})+|\d+)(?:,(\d+))?"),  # 1.234,5
]


def visible(number: str) -> str:
    """Remove direction marks and the like."""
    if number.isascii():
        return number
    return "".join(c for c in number if category(c) not in ("Cf", "Lm"))


def number_value(text: str) -> tuple[Decimal, ...]:
    """The values of the parts of a number as it is written.

    A comma before three digits parts thousands, and before any other count it is a decimal point.
    What fits no layout, such as the version 1.2.3, has a value for each run of digits.
    """
    values: list[Decimal] = []
    text = _FRACTION.sub(lambda found: found[1] + f"{numeric(found[2]):.3g}"[1:], visible(text))
    for part in _PART.findall(text.translate(_SEPARATORS)):
        if match := next(filter(None, (layout.fullmatch(part) for layout in _LAYOUTS)), None):
            sign, whole, fraction = match.groups("")
            values.append(Decimal(f"{sign}0{re.sub('[., ]', '', whole)}.{fraction}"))
        else:
            values += map(Decimal, re.findall(r"\d+", part))
    return tuple(values)

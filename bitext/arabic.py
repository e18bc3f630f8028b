"""Arabic normalisation, in two strengths: `clean` keeps the spelling, `fold` is for matching."""

import re
import unicodedata
from collections.abc import Sequence

LETTERS = "\u0621-\u063f\u0641-\u064a\u066e\u066f\u0671-\u06d3\u06d5\u06ee\u06ef\u06fa-\u06fc\u06ff\u0750-\u077f\u0870-\u0887\u0889-\u088e\u08a0-\u08c8"  # noqa: E501
"""The Arabic-script letters, for use in a regular expression's character class."""

MARKS = "\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u0898-\u089f\u08ca-\u08e1\u08e3-\u08ff"  # noqa: E501
"""Vowel marks, shadda, sukun, the dagger alef and Quranic signs."""

INVISIBLE = "\u00ad\u0640\u061c\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
"""Tatweel, the soft hyphen, joiners and direction marks: they shape text but spell nothing."""

_HAS_LETTER = re.compile(f"[{LETTERS}\ufb50-\ufdff\ufe70-\ufefc]")
_INVISIBLE = re.compile(f"[{INVISIBLE}]+")
_MARKS = re.compile(f"[{MARKS}]+")
# NFKC spells an isolated mark as a space and the mark, which would cut its word in two.
_ISOLATED_MARKS = re.compile("[\ufc5e-\ufc63\ufe70-\ufe7f]")
_ENDLESS_MARKS = re.compile("({0}{0}{{29}}){0}+".format(f"[{MARKS}\u0300-\u036f]"))

_SAME_CHARACTER = {
    **dict(zip("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "0123456789" * 2, strict=True)),
    "٫": ".",
    "٬": ",",
    "٪": "%",
    "ٱ": "ا",  # alef wasla
    "ک": "ك",  # Persian kaf
    "ی": "ي",  # Persian ya
    "ھ": "ه",  # two-eyed ha
}
_SAME_LETTER = {**dict.fromkeys("أإآ", "ا"), "ى": "ي", "ة": "ه"}
_SAME_PUNCTUATION = {"،": ",", "؛": ";", "؟": "?"}


def has_arabic(text: str) -> bool:
    """Whether any letter of `text` is in Arabic script."""
    return _HAS_LETTER.search(text) is not None


def clean(text: str, keep_marks: bool = False) -> str:
    """Undo the ways of storing text, and keep its spelling and case.

    Presentation forms become letters, hamza is composed, digits become ASCII, and Persian kaf and
    ya become Arabic ones. Invisible characters go, and so do vowel marks unless `keep_marks`.
    """
    if text.isascii():
        return text
    text = _ISOLATED_MARKS.sub(lambda mark: unicodedata.normalize("NFKC", mark[0]).strip(), text)
    text = unicodedata.normalize("NFKC", limit_marks(_INVISIBLE.sub("", text)))
    # Again, since some presentation forms hold a tatweel or a Persian letter under a hamza.
    text = unicodedata.normalize("NFC", _replace(_INVISIBLE.sub("", text), _SAME_CHARACTER))
    return text if keep_marks else _MARKS.sub("", text)


def limit_marks(text: str) -> str:
    """Thirty on a letter, as in Unicode's stream-safe text: normalising more is quadratic."""
    return _ENDLESS_MARKS.sub(r"\1", text)


def fold(cleaned: str) -> str:
    """Merge what writers use interchangeably: case, alefs, final ya and ha, and punctuation.

    The result is a key for matching and is never shown. Alef maqsura joins ya, not alef, so
    إلى and إلا stay apart.
    """
    return _replace(fold_letters(cleaned.casefold()), _SAME_PUNCTUATION)


def fold_letters(cleaned: str) -> str:
    """The part of `fold` that concerns Arabic letters."""
    return _replace(cleaned, _SAME_LETTER)


def fold_all(words: Sequence[str]) -> list[str]:
    """`fold` for many words at once, which is much faster. No word may hold a line feed."""
    return fold("\n".join(words)).split("\n") if words else []


def _replace(text: str, table: dict[str, str]) -> str:
    # Many times faster than `str.translate` on long text outside ASCII.
    for old, new in table.items():
        text = text.replace(old, new)
    return text

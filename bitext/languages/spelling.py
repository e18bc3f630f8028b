"""Normalisation in two strengths: `clean` keeps the spelling, and `fold` is for matching."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

MARKS = "\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u0898-\u089f\u08ca-\u08e1\u08e3-\u08ff"  # noqa: E501
"""The optional marks of Arabic script: vowels, shadda, sukun, the dagger alef and Quranic signs."""

INVISIBLE = "\u00ad\u0640\u061c\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
"""Tatweel, the soft hyphen, joiners and direction marks: they shape text but spell nothing."""

Replacements = tuple[tuple[str, str], ...]

_MARKS = re.compile(f"[{MARKS}]+")
# NFKC spells an isolated mark as a space and the mark, which would cut its word in two.
_ISOLATED_MARKS = re.compile("[\ufc5e-\ufc63\ufe70-\ufe7f]")
_ENDLESS_MARKS = re.compile("({0}{0}{{29}}){0}+".format(f"[{MARKS}\u0300-\u036f]"))
_DIGITS = tuple(zip("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹٫٬٪", "0123456789" * 2 + ".,%", strict=True))
_PUNCTUATION = tuple(zip("،؛؟", ",;?", strict=True))


@dataclass(frozen=True)
class Orthography:
    """One language's ways of storing the same word.

    `respelled` characters are replaced in cleaning, and `folded` ones in folding. `joiners` are
    invisible characters that belong to the spelling, as U+200C does in Persian.
    """

    respelled: Replacements = ()
    folded: Replacements = ()
    joiners: str = ""
    normal_form: Literal["NFC", "NFKC"] = "NFKC"

    def clean(self, text: str, keep_marks: bool = False) -> str:
        if text.isascii():
            return text
        text = _ISOLATED_MARKS.sub(lambda m: unicodedata.normalize("NFKC", m[0]).strip(), text)
        text = unicodedata.normalize(self.normal_form, limit_marks(self._invisible.sub("", text)))
        # Again, since some presentation forms hold a tatweel or a Persian letter under a hamza.
        text = _replace(self._invisible.sub("", text), _DIGITS + self.respelled)
        text = unicodedata.normalize("NFC", text)
        return text if keep_marks else _MARKS.sub("", text)

    def fold(self, cleaned: str) -> str:
        return _replace(self.fold_letters(cleaned.casefold()), _PUNCTUATION)

    def fold_letters(self, cleaned: str) -> str:
        return _replace(cleaned, self.folded)

    def folds_in_context(self, character: str) -> bool:
        """Whether a character may be folded as a part of a longer sequence."""
        return character != "\n" and any(len(old) != 1 for old, _ in self.folded)

    def fold_all(self, words: Sequence[str]) -> list[str]:
        return self.fold("\n".join(words)).split("\n") if words else []

    @cached_property
    def _invisible(self) -> re.Pattern[str]:
        kept = f"(?<![{re.escape(self.joiners)}])" if self.joiners else ""
        return re.compile(f"[{INVISIBLE}]{kept}")


def limit_marks(text: str) -> str:
    """Keep thirty on a letter, as in Unicode's stream-safe text: normalising more is quadratic."""
    return _ENDLESS_MARKS.sub(r"\1", text)


def _replace(text: str, replacements: Replacements) -> str:
    # This is many times faster than `str.translate` on long text outside ASCII.
    for old, new in replacements:
        text = text.replace(old, new)
    return text

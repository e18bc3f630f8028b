"""Writing systems, as `scripts.toml` describes them."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

LATIN, UNKNOWN = "Latn", "Zzzz"

# Text in any script quotes Latin names and codes, so another script needs only this share of words.
_SHARE_BESIDE_LATIN = 0.3
# With this share of kana or hangul, Han characters are Japanese or Korean.
_SHARE_BESIDE_BORROWED = 0.1
_LETTERS_IN_A_WORD = 5


@dataclass(frozen=True)
class Script:
    code: str
    letters: str = r"\U0010ffff"  # A script that we don't know matches no real character.
    language: str | None = None
    borrows: str | None = None
    right_to_left: bool = False
    unspaced: bool = False
    word_length: float = _LETTERS_IN_A_WORD
    leading: str = ""
    trailing: str = ""
    runs: str = ""
    normal_form: Literal["NFC", "NFKC"] = "NFKC"

    @cached_property
    def all_letters(self) -> str:
        """The script's letters and those that it borrows, for a character class."""
        return self.letters + (SCRIPTS[self.borrows].letters if self.borrows else "")

    @cached_property
    def letter_runs(self) -> re.Pattern[str]:
        return re.compile(f"[{self.all_letters}]+")


SCRIPTS = {
    code: Script(code, **fields)
    for code, fields in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text("utf-8")
    ).items()
}


@cache
def script_named(code: str) -> Script:
    code = {"Hans": "Hani", "Hant": "Hani", "Hang": "Kore", "Aran": "Arab"}.get(code, code)
    return SCRIPTS.get(code) or Script(code)


def main_script(text: str) -> str | None:
    """The ISO 15924 code of the script that `text` is written in, or None if it has no letters.

    Chinese is `Hani`, Japanese `Jpan` and Korean `Kore`. A script that we don't know is `Zzzz`.
    """
    if text.isascii():
        return LATIN if SCRIPTS[LATIN].letter_runs.search(text) else None
    words: dict[str, float] = {}
    for character, count in Counter(text).items():
        if code := script_of(character):
            words[code] = words.get(code, 0) + count / script_named(code).word_length
    for code in list(words):
        lender = script_named(code).borrows
        if lender in words and words[code] >= _SHARE_BESIDE_BORROWED * words[lender]:
            words[code] += words.pop(lender)
    if LATIN in words:
        words[LATIN] *= _SHARE_BESIDE_LATIN / (1 - _SHARE_BESIDE_LATIN)
    return max(sorted(words), key=words.__getitem__, default=None)


@cache
def script_of(character: str) -> str | None:
    """The script of one letter, or None for any other character."""
    for code, ranges in _ranges().items():
        if any(first <= character <= last for first, last in ranges):
            return code
    # Modifier letters and the tatweel belong to no script.
    return UNKNOWN if character.isalpha() and character > "\u0900" else None


def ranges_of(letters: str) -> list[tuple[str, str]]:
    """The first and last character of each range of a character class."""
    plain = letters.encode().decode("unicode_escape")
    return [(first, last or first) for first, last in re.findall("(.)(?:-(.))?", plain)]


@cache
def _ranges() -> dict[str, list[tuple[str, str]]]:
    # Compiling a regular expression for each script would add to every command's start-up.
    return {code: ranges_of(script.letters) for code, script in SCRIPTS.items()}

"""Making a corpus larger, with a vocabulary that goes on growing as real text's does."""

import string
from pathlib import Path

import numpy as np

from bitext.text.lines import read_lines
from bitext.text.vocabulary import TokenizedText

_ALPHABETS = string.ascii_lowercase, string.ascii_uppercase, string.digits, "بتثجحخدذرزسشصضطظعغفقكن"


def enlarge(source: Path, destination: Path, lines: int) -> tuple[float, int]:
    """Write `lines` lines of copies of the text. Return its Heaps exponent, and the distinct words.

    Heaps' law is fitted between a tenth of the text and all of it. In each copy after the first,
    as many of the rarest words as the law asks for become new ones, by shifting their letters. The
    shift is the same for both languages, so a name that is respelled on both sides still matches.
    """
    text = TokenizedText.from_lines(read_lines(source))
    words = len(text.types)
    run = min(max(len(text) // 10, 1), 1_000)
    tenth = np.repeat(np.arange(len(text)) // run % 10 == 0, np.diff(text.bounds))
    exponent = np.log(words / len(np.unique(text.ids[tenth]))) / np.log(1 / tenth.mean())
    rarest = np.argsort(np.bincount(text.ids), kind="stable")
    pieces = np.insert(text.ids, text.bounds[1:], words)
    seen = set()
    with destination.open("w", encoding="utf-8", newline="\n") as file:
        for copy, done in enumerate(range(0, lines, len(text))):
            spellings = np.array([f"{word} " for word in text.types] + ["\n"], object)
            new = rarest[: round(words * ((copy + 1) ** exponent - copy**exponent))]
            shift = _shift(copy)
            spellings[new] = [word.translate(shift) for word in spellings[new]]
            count = min(len(text), lines - done)
            used = pieces[: text.bounds[count] + count]
            file.write("".join(spellings[used].tolist()))
            seen.update(spellings[np.flatnonzero(np.bincount(used)[:words])])
    return float(exponent), len(seen)


def _shift(places: int) -> dict[int, int]:
    shifted = (
        letters[places % len(letters) :] + letters[: places % len(letters)]
        for letters in _ALPHABETS
    )
    return str.maketrans("".join(_ALPHABETS), "".join(shifted))

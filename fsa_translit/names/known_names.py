"""Spellings that come before any model's: the user's own list, and the shipped gazetteer."""

import gzip
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fsa_translit.automaton.rules import OTHER_SCRIPT, Script
from fsa_translit.names.files import NamePair
from fsa_translit.names.particles import NameWord
from fsa_translit.names.writing import Writing

GAZETTEER = Path(__file__).parents[1] / "data" / "gazetteer"

_MARKS = "".join(map(chr, range(0x64B, 0x653))) + "\u0670"
_FOLDED = str.maketrans("أإآة", "اااه", " -.'’" + _MARKS)
_APART = ("آل ", "al ", "al-", "el ", "el-")


class Use(StrEnum):
    """Where an entry applies."""

    WORD = "word"
    """The entry applies to any one word of a name, with its particle."""
    PART = "part"
    """The entry applies anywhere in a name."""
    WHOLE = "whole"
    """The entry applies only to a whole name, as Riyadh does to الرياض."""
    EXONYM = "exonym"
    """The entry is another name for the same thing. It applies to a whole name, on request."""


class KnownName(NamedTuple):
    text: str
    weight: float
    use: Use


def key_of(part: NameWord | str) -> str:
    """What a normalised part of a name adds to the name's key. Spaces and marks add nothing."""
    text = part if isinstance(part, str) else part.text
    # "The house of" must not turn into the article, nor Al Ain into Alain.
    return (f"{text[:2]}_{text[3:]}" if text[:3] in _APART else text).translate(_FOLDED)


def name_key(name: str, script: Script, writing: Writing) -> str:
    return "".join(map(key_of, writing.parts_of(name, script)))


def without_repeats(entries: Iterable[KnownName]) -> list[KnownName]:
    """The first entry of each spelling."""
    distinct: dict[str, KnownName] = {}
    for entry in entries:
        distinct.setdefault(entry.text, entry)
    return list(distinct.values())


class KnownNames(ABC):
    """Entries by the script and key of the name that they spell, the best first."""

    is_verbatim = False
    """Whether an entry keeps its small first letter at the start of a name."""

    @abstractmethod
    def entries(self, key: str, script: Script) -> list[KnownName]:
        """All the entries under a key, wherever they apply."""

    def find(
        self, key: str, script: Script, is_whole: bool, is_word: bool = True
    ) -> list[KnownName]:
        """The entries that apply to a whole name or to a part of one, of one word or of several."""
        found = self.entries(key, script)
        if not found and "ى" in key:  # Egyptians leave the dots off a final ya.
            found = self.entries(key.replace("ى", "ي"), script)
        return found and without_repeats(
            entry
            for entry in found
            if (is_word if entry.use is Use.WORD else is_whole or entry.use is Use.PART)
        )


class OwnNames(KnownNames):
    """A user's list. Of a name's spellings the most frequent comes first, or else the earliest."""

    is_verbatim = True

    def __init__(self, pairs: Iterable[NamePair], writing: Writing) -> None:
        self.pairs, self._writing = list(pairs), writing
        weights: dict[tuple[str, Script], dict[str, float]] = defaultdict(dict)
        for pair in self.pairs:
            for script, other in OTHER_SCRIPT.items():
                spellings = weights[name_key(getattr(pair, script), script, writing), script]
                text = " ".join(getattr(pair, other).split())
                spellings[text] = max(spellings.get(text, 0), pair.weight)
        self._entries = {
            key: sorted(
                (KnownName(text, weight, Use.PART) for text, weight in spellings.items() if weight),
                key=lambda entry: -entry.weight,
            )
            for key, spellings in weights.items()
        }
        self._word_pairs = set(self._keys_of_word_pairs())

    def entries(self, key: str, script: Script) -> list[KnownName]:
        return self._entries.get((key, script), [])

    def lists(self, latin: list[str], arabic: list[str]) -> list[bool]:
        """For each pair, whether the list has it, as a whole name or as words in one place."""
        of_latin = {word: name_key(word, "latin", self._writing) for word in set(latin)}
        of_arabic = {word: name_key(word, "arabic", self._writing) for word in set(arabic)}
        return [
            (of_latin[a], of_arabic[b]) in self._word_pairs
            for a, b in zip(latin, arabic, strict=True)
        ]

    def _keys_of_word_pairs(self) -> Iterator[tuple[str, str]]:
        for pair in self.pairs:
            sides = [(pair.latin, pair.arabic)]
            if len(pair.latin.split()) == len(pair.arabic.split()):
                sides += zip(pair.latin.split(), pair.arabic.split(), strict=True)
            for latin, arabic in sides:
                writing = self._writing
                yield name_key(latin, "latin", writing), name_key(arabic, "arabic", writing)


class Gazetteer(KnownNames):
    """The shipped list of well-known people, places and organisations, and of common names."""

    def __init__(self, exonyms: bool = False) -> None:
        self._exonyms = exonyms

    def entries(self, key: str, script: Script) -> list[KnownName]:
        rows, start = _gazetteer_rows(script), f"{key}\t".encode(errors="replace")
        row = rows[bisect_left(rows, start, hi=len(rows) - 1)]
        if not row.startswith(start):
            return []
        cells = row[len(start) :].decode().split("\t")
        return [
            KnownName(text, float(weight), Use(use))
            for text, weight, use in zip(cells[::3], cells[1::3], cells[2::3], strict=True)
            if self._exonyms or use != Use.EXONYM
        ]


@cache
def _gazetteer_rows(script: Script) -> list[bytes]:
    """The rows are sorted. One is parsed only when it is asked for, which keeps the start quick."""
    return gzip.decompress((GAZETTEER / f"from-{script}.tsv.gz").read_bytes()).splitlines()


def write_gazetteer(folder: Path, script: Script, rows: Mapping[str, list[KnownName]]) -> None:
    """Write the entries for names of `script`: a key, then a spelling, weight and use for each."""
    lines = (
        "\t".join([key, *(f"{e.text}\t{e.weight:.3g}\t{e.use}" for e in rows[key])]) + "\n"
        for key in sorted(rows)
    )
    packed = gzip.compress("".join(lines).encode(), mtime=0)
    (folder / f"from-{script}.tsv.gz").write_bytes(packed)

"""What a picture of one sentence pair shows."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from bitext.links import LinkFile

Cell = tuple[int, int]

# The colours are Okabe and Ito's, and the page's style sheet has the same.
COLOURS = {"right": "#0072b2", "wrong": "#d55e00", "missed": "#e69f00", "possible": "#8a94a0"}

# Control characters, overrides of direction, and what XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Sentence:
    tokens: list[str]
    names: dict[int, str] = field(default_factory=dict)  # A class, by token.
    compounds: list[list[int]] = field(default_factory=list)

    @property
    def right_to_left(self) -> bool:
        return sum(map(_direction, self.tokens)) < 0

    @property
    def printable(self) -> list[str]:
        return [_UNPRINTABLE.sub(_stand_in, token) for token in self.tokens]


class Detail(NamedTuple):
    probability: float
    reason: str


class Reference(NamedTuple):
    """The links that the pictured ones are compared with: gold, or a second system's."""

    file: LinkFile
    is_gold: bool


class Mark(NamedTuple):
    """`verdict` is a key of `COLOURS`, or empty if there is nothing to compare with."""

    source: int
    target: int
    verdict: str
    detail: Detail | None


@dataclass(frozen=True)
class Picture:
    """`line` counts from 1."""

    line: int
    source: Sentence
    target: Sentence
    links: Mapping[Cell, Detail | None]
    score: float
    reference: Reference | None = None

    @classmethod
    def of_links(
        cls, line: int, source: list[str], target: list[str], links: Sequence[Cell]
    ) -> "Picture":
        """Its score is the share of tokens that are linked, on the side that has less."""
        sides = enumerate((source, target))
        score = min(len({link[n] for link in links}) / max(len(side), 1) for n, side in sides)
        return cls(line, Sentence(source), Sentence(target), dict.fromkeys(links), score)

    @classmethod
    def of_record(cls, line: int, record: Mapping[str, Any]) -> "Picture":
        """From an object of `align --format jsonl`. A damaged one raises a built-in error."""
        source, target = (_sentence(record, side) for side in ("source", "target"))
        links = {
            (_place(link["source"], source.tokens), _place(link["target"], target.tokens)): Detail(
                _share(link["probability"]), _UNPRINTABLE.sub("", link["reason"])
            )
            for link in record["links"]
        }
        return cls(line, source, target, links, _share(record["score"]))

    @property
    def compared(self) -> dict[Cell, bool] | None:
        """The reference's links, and whether each is sure. Gold with no links is not labelled."""
        if self.reference is None:
            return None
        links = reference_links(self.reference.file, self.line)
        if self.reference.is_gold:
            return links or None
        return dict.fromkeys(links, True)

    def marks(self) -> list[Mark]:
        """The links and those of the reference, in order."""
        if (compared := self.compared) is None:
            return [Mark(*cell, "", detail) for cell, detail in sorted(self.links.items())]
        verdicts = {cell: "missed" if sure else "possible" for cell, sure in compared.items()}
        verdicts |= {cell: "right" if cell in compared else "wrong" for cell in self.links}
        return [Mark(*cell, verdicts[cell], self.links.get(cell)) for cell in sorted(verdicts)]

    def label(self, verdict: str) -> str:
        if self.reference and not self.reference.is_gold:
            return {"right": "both", "wrong": "first only", "missed": "second only"}[verdict]
        return verdict


def reference_links(file: LinkFile, line: int) -> dict[Cell, bool]:
    if line > len(file.possible):
        return {}
    return dict.fromkeys(file.possible[line - 1], False) | dict.fromkeys(file.sure[line - 1], True)


def _sentence(record: Mapping[str, Any], side: str) -> Sentence:
    tokens = record[side]["tokens"]
    "".join(tokens)  # Refuses whatever is not a string.
    names = {
        _place(segment["token"], tokens): str(segment["name"])
        for segment in record[side].get("segments", ())
        if segment.get("name")
    }
    compounds = [
        [_place(n, tokens) for n in c[side]["tokens"]] for c in record.get("compounds", ())
    ]
    return Sentence(list(tokens), names, compounds)


def _place(position: int, tokens: Sequence[str]) -> int:
    return range(len(tokens)).index(position)


def _share(number: float) -> float:
    if not 0 <= number <= 1:
        raise ValueError(number)
    return number


def _stand_in(character: re.Match[str]) -> str:
    return "" if unicodedata.category(character[0]) == "Cf" else "\ufffd"


def _direction(token: str) -> int:
    """By its first letter: 1 for left to right, -1 for right to left, and 0 if it has none."""
    return next(filter(None, map(_direction_of_letter, token)), 0)


@cache
def _direction_of_letter(letter: str) -> int:
    return {"L": 1, "R": -1, "AL": -1}.get(unicodedata.bidirectional(letter), 0)

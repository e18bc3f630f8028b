"""What a picture of one sentence pair shows."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.view.direction import opposite_runs, runs_from_the_right
from bitext.errors import UserError
from bitext.links import LinkFile, outside_error
from bitext.text.vocabulary import TokenizedText, lengths_of, run_sums

Cell = tuple[int, int]
Texts = tuple[TokenizedText, TokenizedText]

# The colours are Okabe and Ito's, and the page's style sheet has the same.
COLOURS = {"right": "#0072b2", "wrong": "#d55e00", "missed": "#e69f00", "possible": "#8a94a0"}

# Control characters, overrides of direction, and what XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class PicturedSentence:
    """One side of a pair."""

    tokens: list[str]
    names: dict[int, str] = field(default_factory=dict)  # A class, by token.
    compounds: list[list[int]] = field(default_factory=list)
    right_to_left: bool = False

    @property
    def opposite_runs(self) -> list[tuple[int, int]]:
        """The runs of tokens that go against the sentence, such as a Latin title in Arabic."""
        return opposite_runs(self.tokens, self.right_to_left)

    @property
    def left_to_right_order(self) -> list[int]:
        """The positions of the tokens as they stand on a line, from its left end."""
        order = list(range(len(self.tokens)))
        for first, end in self.opposite_runs:
            order[first:end] = reversed(order[first:end])
        return order[::-1] if self.right_to_left else order

    @property
    def printable(self) -> list[str]:
        """The tokens as they can be shown."""
        is_plain = "".join(self.tokens).isprintable()
        return self.tokens if is_plain else list(map(printable, self.tokens))


class LinkReason(NamedTuple):
    """Why the aligner made a link."""

    probability: float
    reason: str


@dataclass(frozen=True)
class Reference:
    """The links that the pictured ones are compared with: gold, or a second system's."""

    file: LinkFile
    is_gold: bool
    name: str

    @cached_property
    def _labelled(self) -> NDArray[np.bool_]:
        return self.file.labelled

    def covers(self, lines: int) -> NDArray[np.bool_]:
        """Tell which of a text's lines are compared with anything."""
        if not self.is_gold:
            return np.ones(lines, bool)
        return np.append(self._labelled, np.zeros(lines, bool))[:lines]

    def links_of(self, line: int) -> dict[Cell, bool] | None:
        """A line's links and whether each is sure, or None if the gold does not label it."""
        file, row = self.file, line - 1
        if not self.is_gold:
            return dict.fromkeys(file.possible[row] if row < len(file.possible) else (), True)
        if row >= len(file.possible) or not self._labelled[row]:
            return None
        return dict.fromkeys(file.possible[row], False) | dict.fromkeys(file.sure[row], True)


class Mark(NamedTuple):
    """A link to draw. `verdict` is a key of `COLOURS`, or empty for a plain link."""

    source: int
    target: int
    verdict: str
    evidence: LinkReason | None


@dataclass(frozen=True)
class Picture:
    """A sentence pair with its links, ready to be drawn. `line` counts from 1."""

    line: int
    source: PicturedSentence
    target: PicturedSentence
    links: Mapping[Cell, LinkReason | None]
    score: float
    reference: Reference | None = None
    only_possible: frozenset[Cell] = frozenset()  # Those of `links` that are written `i?j`.

    @classmethod
    def of_links(
        cls, line: int, source: list[str], target: list[str], links: Sequence[Cell], score: float
    ) -> "Picture":
        """Make one from the tokens of both sides and their links."""
        sentences = _with_directions(PicturedSentence(source), PicturedSentence(target))
        return cls(line, *sentences, dict.fromkeys(links), score)

    @classmethod
    def of_record(cls, line: int, record: Mapping[str, Any]) -> "Picture":
        """Make one from an object of `align --format jsonl`. Damage raises a built-in error."""
        source, target = _with_directions(_sentence(record, "source"), _sentence(record, "target"))
        links = {}
        for link in record["links"]:
            cell = _place(link["source"], source.tokens), _place(link["target"], target.tokens)
            reason = _UNPRINTABLE.sub("", link["reason"])
            links[cell] = LinkReason(_share(link["probability"]), reason)
        return cls(line, source, target, links, _share(record["score"]))

    def beside(self, reference: Reference | None) -> "Picture":
        """Add links to compare with, which must fit the pair."""
        if reference is None:
            return self
        file = reference.file
        if self.line > len(file.possible) and not (reference.is_gold or file.numbered):
            raise UserError(
                f"{reference.name} has {len(file.possible)} lines, and the text has more"
            )
        picture = replace(self, reference=reference)
        sizes = len(self.source.tokens), len(self.target.tokens)
        for i, j in picture.compared or ():
            if i >= sizes[0] or j >= sizes[1]:
                raise outside_error(reference.name, self.line, (i, j), sizes)
        return picture

    @cached_property
    def compared(self) -> dict[Cell, bool] | None:
        """The reference's links and whether each is sure, or None if there are none to compare."""
        return self.reference.links_of(self.line) if self.reference else None

    def marks(self) -> list[Mark]:
        """List the links and those of the reference, in order."""
        if (compared := self.compared) is None:
            return [
                Mark(*cell, "possible" * (cell in self.only_possible), evidence)
                for cell, evidence in sorted(self.links.items())
            ]
        verdicts = {cell: "missed" if sure else "possible" for cell, sure in compared.items()}
        verdicts |= {cell: "right" if cell in compared else "wrong" for cell in self.links}
        return [Mark(*cell, verdicts[cell], self.links.get(cell)) for cell in sorted(verdicts)]

    def label(self, verdict: str) -> str:
        """Give a verdict the name that suits the reference."""
        if self.reference and not self.reference.is_gold:
            return {"right": "both", "wrong": "first only", "missed": "second only"}[verdict]
        return verdict


@dataclass(frozen=True)
class LinkedText:
    """A text, a file with links for each of its lines, and the `rows` to show, counted from 0."""

    texts: Texts
    file: LinkFile
    rows: NDArray[np.intp]
    reference: Reference | None

    @cached_property
    def scores(self) -> NDArray[np.float64]:
        """Each line's share of linked tokens, on the side that has less."""
        links, shares = self.file.possible, []
        for text, positions in zip(self.texts, (links.source, links.target), strict=True):
            is_linked = np.zeros(len(text.ids), bool)
            is_linked[text.bounds[links.line_numbers()] + positions] = True
            linked = run_sums(is_linked, text.bounds)
            shares.append(linked / np.maximum(lengths_of(text.bounds), 1))
        return np.minimum(*shares)

    def picture(self, row: int) -> Picture:
        source, target = (text.tokens(row) for text in self.texts)
        links = self.file.possible[row]
        picture = Picture.of_links(row + 1, source, target, links, float(self.scores[row]))
        if self.file.has_possible_links:
            picture = replace(picture, only_possible=frozenset(links) - set(self.file.sure[row]))
        return picture.beside(self.reference)


@dataclass
class PictureStream(Iterator[Picture]):
    """The pictures of some lines of a text. Once they are read, it can count all its lines.

    If they come from a file of links and none has been taken, `unread` describes them all.
    """

    pictures: Iterator[Picture]
    count_lines: Callable[[], int]
    unread: LinkedText | None = None

    def __next__(self) -> Picture:
        self.unread = None
        return next(self.pictures)


def printable(token: str) -> str:
    """Drop or replace the characters that would disturb a terminal, a page or a drawing."""
    return _UNPRINTABLE.sub(_stand_in, token)


def _with_directions(
    source: PicturedSentence, target: PicturedSentence
) -> tuple[PicturedSentence, PicturedSentence]:
    return (
        replace(source, right_to_left=runs_from_the_right(source.tokens, target.tokens)),
        replace(target, right_to_left=runs_from_the_right(target.tokens, source.tokens)),
    )


def _sentence(record: Mapping[str, Any], side: str) -> PicturedSentence:
    tokens = record[side]["tokens"]
    "".join(tokens)  # Refuses whatever is not a string.
    # Names and compounds count whole words, which subword pieces are not.
    if "words" in record["source"] or "words" in record["target"]:
        return PicturedSentence(list(tokens))
    names = {
        _place(segment["token"], tokens): str(segment["name"])
        for segment in record[side].get("segments", ())
        if segment.get("name")
    }
    compounds = [
        [_place(n, tokens) for n in c[side]["tokens"]] for c in record.get("compounds", ())
    ]
    return PicturedSentence(list(tokens), names, compounds)


def _place(position: int, tokens: Sequence[str]) -> int:
    return range(len(tokens)).index(position)


def _share(number: float) -> float:
    if not 0 <= number <= 1:
        raise ValueError(number)
    return number


def _stand_in(character: re.Match[str]) -> str:
    return "" if unicodedata.category(character[0]) == "Cf" else "\ufffd"

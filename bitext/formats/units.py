"""Units of translation, as TMX, XLIFF, TBX and PO hold them, and two languages' pairs from them."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from types import MappingProxyType
from typing import NamedTuple

from bitext.errors import UserError
from bitext.formats.headings import (
    Columns,
    ask_for_columns,
    find_column,
    language_of,
    listed,
    matching,
    role_of,
)
from bitext.formats.input_files import NoPairs, OpenedPairs, PairBlock
from bitext.languages.catalogue import is_language_code

_log = logging.getLogger(__name__)


class Unit(NamedTuple):
    """One sentence or concept in several languages.

    Attributes:
        line: Where it starts in its file.
        texts: Its texts under each language's code, as the file writes it, or under `source` and
            `target` if the file names no language. A term base may give synonyms, best first.
        source_language: As the file declares it, if it does.
        notes: Remarks on the whole unit.
        forbidden: The terms that a term base rules out, under each language's code.
    """

    line: int
    texts: dict[str, list[str]]
    source_language: str
    notes: tuple[str, ...] = ()
    forbidden: Mapping[str, list[str]] = MappingProxyType({})


class Sides:
    """Finds the source and the target in each unit, however its codes are written."""

    def __init__(self, file: str, units: Sequence[Unit], columns: Columns | None) -> None:
        """Without `columns`, the first of `units` with several languages must have just two."""
        if not units:
            raise NoPairs(f"{file} holds no translation units")
        self._file, self._were_named = file, columns is not None
        self.wanted = columns or self._evident(units)
        self._codes: dict[tuple[str, ...], list[str]] = {}

    def codes(self, unit: Unit) -> list[str]:
        """The unit's own two codes. That of a language which it lacks is empty."""
        codes = tuple(unit.texts)
        if codes not in self._codes:
            places = [find_column(want, codes, self._file, unit.line) for want in self.wanted]
            if places[0] is not None and places[0] == places[1]:
                cause = f"--columns names '{codes[places[0]]}' for both sides"
                raise UserError.at(self._file, unit.line, cause)
            self._codes[codes] = ["" if at is None else codes[at] for at in places]
        chosen = self._codes[codes]
        if not self._were_named and len(codes) + chosen.count("") > 2:
            others = [code for code in codes if code not in chosen and any(unit.texts[code])]
            if others:
                raise self._too_many([*self.wanted, *others], unit)
        return chosen

    def texts(self, unit: Unit) -> tuple[list[str], list[str]]:
        source, target = self.codes(unit)
        return unit.texts.get(source, [""]), unit.texts.get(target, [""])

    def nothing_found(self) -> NoPairs:
        seen = sorted(set(chain.from_iterable(self._codes)))
        return NoPairs(
            f"{self._file} has no unit with text in both '{self.wanted[0]}' and "
            f"'{self.wanted[1]}'. Its languages are {listed(seen)}"
        )

    def _evident(self, units: Sequence[Unit]) -> Columns:
        unit = next((unit for unit in units if len(unit.texts) > 1), None)
        if unit is None:
            raise NoPairs(f"{self._file} has no unit in two languages")
        codes = list(unit.texts)
        if len(codes) > 2:
            raise self._too_many(codes, unit)
        if matching(unit.source_language, codes) == [1]:
            codes.reverse()
        # Memories that were merged mix regions, such as ar-SA and ar-EG.
        first, second = map(language_of, codes)
        return (first, second) if first != second else (codes[0], codes[1])

    def _too_many(self, codes: Sequence[str], unit: Unit) -> UserError:
        cause = f"more than two languages. {ask_for_columns(codes)}"
        return UserError.at(self._file, unit.line, cause)


def open_units(blocks: Iterator[list[Unit]], file: str, columns: Columns | None) -> OpenedPairs:
    """One pair for each unit. A missing translation is an empty side."""
    roles = tuple(map(role_of, columns or ()))
    by_role = set(roles) == {"source", "target"}
    first: list[Unit] = []
    for block in blocks:
        first += block
        if (columns and not by_role) or any(len(unit.texts) > 1 for unit in block):
            break
    sides = Sides(file, first, None if by_role else columns)
    if by_role and roles[0] == "target":
        sides.wanted = sides.wanted[::-1]
    source, target = next(filter(all, map(sides.codes, first)), sides.wanted)
    languages = (source, target) if is_language_code(source) and is_language_code(target) else None
    if columns is None:
        _log.info("%s: reading %s as the source and %s as the target", file, *sides.wanted)
    return OpenedPairs(_pairs(chain([first], blocks), sides, file), languages)


def _pairs(blocks: Iterator[list[Unit]], sides: Sides, file: str) -> Iterator[PairBlock]:
    whole = incomplete = first_incomplete = 0
    for units in blocks:
        sources, targets = [], []
        for unit in units:
            source, target = sides.texts(unit)
            sources.append(source[0])
            targets.append(target[0])
            if source[0] and target[0]:
                whole += 1
            else:
                incomplete, first_incomplete = incomplete + 1, first_incomplete or unit.line
        yield sources, targets
    if not whole:
        raise sides.nothing_found()
    if incomplete:
        _log.info(
            f"{file}: {incomplete:,} of {whole + incomplete:,} units lack a side, "
            f"first at line {first_incomplete}"
        )

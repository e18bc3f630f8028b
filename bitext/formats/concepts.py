"""The concepts of a glossary, from a table or a term base as people keep them."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

from bitext.errors import UserError
from bitext.formats.glossary_columns import EXPECTED, TermColumns, find_term_columns
from bitext.formats.headings import known_words, language_of, listed, role_of
from bitext.formats.input_files import InputFile
from bitext.formats.json_pairs import open_records
from bitext.formats.json_records import Record, read_records
from bitext.formats.registry import load
from bitext.formats.sheet_pairs import SheetLayout, lay_out_each, like_the_main_sheet
from bitext.formats.tables import Row, Sheet, cell_at, read_sheets
from bitext.formats.term_cells import parse_weight, split_list, split_terms, status_of
from bitext.formats.units import Sides, Unit
from bitext.languages import main_script
from bitext.text.lines import one_line

_log = logging.getLogger(__name__)
_SAMPLE_ROWS = 200
_WEIGHT_NOTE = "weight: "
_LINE_BREAK = re.compile(" ?[\r\n]+ *")
_SLASH_IN_TERM = re.compile(r"[!-~]/\S")

BothSides = tuple[list[str], list[str]]


class Concept(NamedTuple):
    """A row of a glossary, or an entry of a term base.

    Attributes:
        line: Where it starts in its file.
        terms: The source's terms and the target's, each with the best first.
        forbidden: The terms that must not be used for it, on each side.
        weight: How far to trust it, from 0 to 1.
        is_preferred: Whether it outranks other rows of the same source term.
    """

    line: int
    terms: BothSides
    forbidden: BothSides
    weight: float | None = None
    is_preferred: bool = False


def read_concepts(file: InputFile) -> list[Concept]:
    """Read a glossary in any format. Rows that lack a side are reported and left out."""
    if file.format.units:
        return _from_units(list(chain.from_iterable(load(file.format.units)(file))), file.name)
    if file.format.name in ("json", "jsonl"):
        return _from_records(list(chain.from_iterable(read_records(file))), file.name)
    return _from_sheets(read_sheets(file), file.name)


def _from_records(records: list[Record], name: str) -> list[Concept]:
    if len(records) == 1 and (entries := _term_map(records[0][1])):
        return [Concept(records[0][0], terms, ([], [])) for terms in entries]
    blocks = open_records(iter([records]), name, None).blocks
    pairs = enumerate((pair for block in blocks for pair in zip(*block, strict=True)), 1)
    return [Concept(n, ([a], [b]), ([], [])) for n, (a, b) in pairs if a and b]


def _term_map(record: Mapping[str, Any]) -> list[BothSides]:
    """Return the entries of an object such as `{"bank": "بنك"}`, or none if it is a single pair."""
    entries = []
    for term, value in record.items():
        translations = value if isinstance(value, list) else [value or ""]
        if not all(isinstance(each, str) for each in translations):
            return []
        if term.strip() and (filled := [one_line(t).strip() for t in translations if t.strip()]):
            entries.append(([one_line(term).strip()], filled))
    scripts = {main_script(" ".join(translations)) for _, translations in entries}
    is_translated = main_script(" ".join(record)) not in scripts
    names_sides = sum(bool(role_of(key)) for key in record) > 1
    is_pair = names_sides or (len(record) == 2 and len(scripts) > 1)
    return entries if is_translated or not is_pair else []


def _from_units(units: list[Unit], name: str) -> list[Concept]:
    """Of more than two languages, English and Arabic are taken."""
    codes = list(dict.fromkeys(code for unit in units for code in unit.texts))
    languages = set(map(language_of, codes))
    if len(languages) > 2 and not languages >= {"en", "ar"}:
        raise UserError(f"{name} has terms in {listed(codes)}. Export only two languages")
    if len(languages) > 1:
        units = [
            unit._replace(texts=_by_language(unit.texts), forbidden=_by_language(unit.forbidden))
            for unit in units
        ]
    sides = Sides(name, units, ("en", "ar") if len(languages) > 2 else None)
    concepts = []
    for unit in units:
        source, target = (list(filter(None, terms)) for terms in sides.texts(unit))
        left, right = (unit.forbidden.get(code, []) for code in sides.codes(unit))
        noted = (note[len(_WEIGHT_NOTE) :] for note in unit.notes if note.startswith(_WEIGHT_NOTE))
        weight = parse_weight(next(noted, ""))
        concepts.append(Concept(unit.line, (source, target), (left, right), weight))
    if not any(map(_has_both_sides, concepts)):
        raise sides.nothing_found()
    return list(filter(_has_both_sides, concepts))


def _by_language(texts: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """The terms of a language's regions are all synonyms."""
    merged: dict[str, list[str]] = {}
    for code, terms in texts.items():
        merged.setdefault(language_of(code), []).extend(terms)
    return merged


def _from_sheets(sheets: Iterable[Sheet], name: str) -> list[Concept]:
    columns: dict[str, TermColumns] = {}

    def lay_out(sheet: Sheet) -> SheetLayout:
        if not (top := list(islice(sheet.rows, _SAMPLE_ROWS))):
            raise UserError(f"{name} holds no entries")
        columns[sheet.name] = found = find_term_columns(top, sheet.name)
        return SheetLayout(sheet, top, found.layout, found.is_headed)

    concepts = []
    for kept in like_the_main_sheet(lay_out_each(sheets, lay_out)):
        layout = columns[kept.sheet.name]._replace(layout=kept.layout)
        concepts += _from_rows(kept.rows(), layout, kept.sheet.name)
    return concepts


def _from_rows(rows: Iterator[Row], columns: TermColumns, name: str) -> list[Concept]:
    concepts, incomplete = [], []
    for line, cells in rows:
        concept = _concept(line, cells, columns, name)
        if _has_both_sides(concept):
            concepts.append(concept)
        else:
            incomplete.append(line)
    if incomplete and not concepts:
        raise UserError.at(name, incomplete[0], EXPECTED)
    if incomplete:
        _log.warning(
            f"{name}: left out {len(incomplete):,} row{'s' * (len(incomplete) > 1)} with no term "
            f"or no translation, first at line {incomplete[0]}"
        )
    return concepts


def _concept(line: int, cells: list[str], columns: TermColumns, name: str) -> Concept:
    source, target = cell_at(cells, columns.layout.source), cell_at(cells, columns.layout.target)
    if "\n" in source or "\n" in target:
        source, target = _LINE_BREAK.sub(" ", source), _LINE_BREAK.sub(" ", target)
    # Where one side is `input/output`, the slash in the other belongs to the term too.
    slashes = "/" in source and "/" in target and bool(_SLASH_IN_TERM.search(f"{source} {target}"))
    terms = split_terms(source, slashes), split_terms(target, slashes)
    forbidden: BothSides = [], []
    status, weight = None, None
    for column, kind in columns.others:
        if not (cell := cell_at(cells, column)):
            continue
        if kind == "weight":
            if (weight := parse_weight(cell)) is None:
                raise UserError.at(
                    name, line, f"the weight '{cell[:40]}' is not a number from 0 to 1"
                )
        elif kind == "status":
            status = status_of(cell) or status
        elif kind in ("source", "target"):
            terms[kind == "target"].extend(split_terms(cell, slashes))
        elif column in columns.flags:
            if (cell.casefold() in known_words()["yes"]) == (kind == "forbidden"):
                status = "forbidden"
        else:
            for term in split_list(cell):
                is_source = main_script(target) != main_script(term) == main_script(source)
                side = 0 if is_source and target else 1
                (forbidden if kind == "forbidden" else terms)[side].append(term)
    if status == "forbidden":
        forbidden[1].extend(terms[1])
        terms[1].clear()
    return Concept(line, terms, forbidden, weight, status == "preferred")


def _has_both_sides(concept: Concept) -> bool:
    terms, forbidden = concept.terms, concept.forbidden
    return bool((terms[0] or forbidden[0]) and (terms[1] or forbidden[1]))

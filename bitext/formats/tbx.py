"""TBX term bases. The standards of 2008 and 2019 are read, and that of 2008 is written.

Translators' tools have the older one in common.
"""

from collections.abc import Iterator
from itertools import chain

from bitext.errors import UserError
from bitext.formats.inline_markup import element_text
from bitext.formats.input_files import InputFile
from bitext.formats.table_languages import with_languages
from bitext.formats.tables import Table
from bitext.formats.term_cells import column_kind, split_list, status_of
from bitext.formats.units import Unit
from bitext.formats.xml_files import Element, element_blocks, escaped, local_name, own_language
from bitext.storage.output import open_output
from bitext.text.lines import PathLike, name_of

_START = """\
<?xml version="1.0" encoding="UTF-8"?>
<martif type="TBX" xml:lang="{}">
  <martifHeader>
    <fileDesc><sourceDesc><p>Made by smt-suite</p></sourceDesc></fileDesc>
    <encodingDesc><p type="XCSURI">TBXXCSV02.xcs</p></encodingDesc>
  </martifHeader>
  <text>
    <body>
"""
_END = "    </body>\n  </text>\n</martif>\n"
_STATUS_NOTES = {
    kind: f'<termNote type="administrativeStatus">{value}Term-admn-sts</termNote>'
    for kind, value in {"allowed": "admitted", "forbidden": "deprecated"}.items()
}
_TERM_SECTIONS = ("{*}tig", "{*}ntig", "{*}termSec")


def read_units(file: InputFile) -> Iterator[list[Unit]]:
    """Yield a unit for each concept. Deprecated and superseded terms are its forbidden ones."""
    for entries in element_blocks(file, ["termEntry", "conceptEntry"]):
        yield [_unit(entry, file.name) for entry in entries]


def write(path: PathLike | None, table: Table) -> None:
    """Each row is a concept. Columns of allowed or forbidden terms are terms, and others notes."""
    codes, rows = with_languages(table)
    rows = (row for row in rows if row[0].strip() or row[1].strip())
    if (first := next(rows, None)) is None:
        raise UserError(
            f"there are no entries, and TBX needs at least one, so {name_of(path or 'it')} "
            "was not written"
        )
    others = [(heading, column_kind(heading)) for heading in table.header[2:]]
    with open_output(path) as file:
        file.write(_START.format(codes[0]))
        for number, row in enumerate(chain([first], rows), 1):
            file.write(f'      <termEntry id="c{number}">\n')
            source, target = _term(row[0]), _term(row[1])
            for (heading, kind), cell in zip(others, row[2:], strict=False):
                if kind in _STATUS_NOTES:
                    target += "".join(_term(t, _STATUS_NOTES[kind]) for t in split_list(cell))
                elif cell:
                    file.write(f"        <note>{escaped(heading)}: {escaped(cell)}</note>\n")
            for code, terms in zip(codes, (source, target), strict=True):
                file.write(f'        <langSet xml:lang="{code}">{terms}</langSet>\n' * bool(terms))
            file.write("      </termEntry>\n")
        file.write(_END)


def _term(text: str, note: str = "") -> str:
    return f"<tig><term>{escaped(text)}</term>{note}</tig>" if text.strip() else ""


def _unit(entry: Element, file: str) -> Unit:
    texts: dict[str, list[str]] = {}
    forbidden: dict[str, list[str]] = {}
    for section in entry.iterchildren("{*}langSet", "{*}langSec"):
        if not (code := own_language(section)):
            raise UserError.at(
                file, section.sourceline, f"a <{local_name(section)}> has no xml:lang"
            )
        terms: dict[str | None, list[str]] = {"preferred": [], None: [], "forbidden": []}
        for term in section.iter("{*}term"):
            terms[_status(term)].append(element_text(term, file))
        texts.setdefault(code, []).extend(terms["preferred"] + terms[None] or [""])
        forbidden.setdefault(code, []).extend(terms["forbidden"])
    notes = tuple(element_text(note, file) for note in entry.iterchildren("{*}note"))
    source_language = own_language(entry.getroottree().getroot())
    return Unit(entry.sourceline, texts, source_language, notes, forbidden)


def _status(term: Element) -> str | None:
    """What the notes around a term say of it, however they are grouped and named."""
    section = next(term.iterancestors(*_TERM_SECTIONS), None)
    found = set()
    for note in () if section is None else section.iter("*"):
        category, value = (note.get("type") or local_name(note)).lower(), (note.text or "").strip()
        if category.endswith(("status", "normativeauthorization")):
            found.add(status_of(value))
        elif value.lower() == "true":  # Phrase writes <termNote type="forbidden">true</termNote>.
            found.add(status_of(category))
    return next((status for status in ("forbidden", "preferred") if status in found), None)

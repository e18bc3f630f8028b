"""TMX translation memories. Versions 1.1 to 1.4b are read, and 1.4b is written."""

from collections.abc import Iterator
from importlib.metadata import version

from bitext.errors import UserError
from bitext.formats.inline_markup import element_text
from bitext.formats.input_files import InputFile
from bitext.formats.table_languages import with_languages
from bitext.formats.tables import Table
from bitext.formats.units import Unit
from bitext.formats.xml_files import (
    Element,
    child,
    element_blocks,
    escaped,
    local_name,
    own_language,
)
from bitext.storage.output import open_output
from bitext.text.lines import PathLike

_START = """\
<?xml version="1.0" encoding="UTF-8"?>
<tmx version="1.4">
  <header creationtool="smt-suite" creationtoolversion="{}" segtype="sentence" o-tmf="smt-suite"
    adminlang="en" srclang="{}" datatype="plaintext"/>
  <body>
"""
_END = "  </body>\n</tmx>\n"


def read_units(file: InputFile) -> Iterator[list[Unit]]:
    """Yield a unit for each `<tu>`. Its own `srclang` outranks the header's."""
    default_source = ""
    for elements in element_blocks(file, ["header", "tu"]):
        units = []
        for element in elements:
            if local_name(element) == "header":
                default_source = _source_language(element)
            else:
                source = _source_language(element) or default_source
                units.append(Unit(element.sourceline, _texts(element, file.name), source))
        if units:
            yield units


def write(path: PathLike | None, table: Table) -> None:
    """Each row is a unit. Cells after the first two are properties, such as `x-score`."""
    codes, rows = with_languages(table)
    types = ["x-" + escaped("-".join(name.split())).replace('"', "") for name in table.header[2:]]
    with open_output(path) as file:
        file.write(_START.format(version("smt-suite"), codes[0]))
        for row in rows:
            cells = list(map(escaped, row))
            file.write("    <tu>\n")
            for kind, cell in zip(types, cells[2:], strict=False):
                file.write(f'      <prop type="{kind}">{cell}</prop>\n' if cell else "")
            for code, cell in zip(codes, cells, strict=False):
                file.write(f'      <tuv xml:lang="{code}"><seg>{cell}</seg></tuv>\n')
            file.write("    </tu>\n")
        file.write(_END)


def _source_language(element: Element) -> str:
    """`*all*` says that any language may be the source."""
    code = element.get("srclang", "").strip()
    return "" if code == "*all*" else code


def _texts(unit: Element, file: str) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for variant in unit.iterchildren("{*}tuv"):
        if not (code := own_language(variant)):
            raise UserError.at(file, variant.sourceline, "a <tuv> has no xml:lang")
        texts.setdefault(code, []).append(element_text(child(variant, "seg"), file))
    return texts

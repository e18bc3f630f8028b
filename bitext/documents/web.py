"""Paragraphs of a web page, as a browser shows them."""

import codecs
import re
from collections.abc import Iterator

from lxml import etree

from bitext.documents.parts import Paragraph
from bitext.documents.plain import broken_lines, plain_paragraphs
from bitext.errors import UserError
from bitext.formats.xml_files import Element

# Every other element, known or not, runs on within its line.
_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|button|caption|center|d[dlt]|details|dialog|div|fieldset"
    "|figcaption|figure|footer|form|h[1-6r]|header|hgroup|html|label|legend|li|main|menu|nav|[ou]l"
    "|option|p|pre|section|summary|table|t[dhr]|title"
)
_UNSHOWN = {"script", "style", "template", "noscript", "svg", "iframe", "rt", "rp", "del"}
_NO_DISPLAY = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_CHARSET = re.compile(rb"""(?i)<(?:meta|\?xml)[^>]*?(?:charset|encoding)\s*=\s*["']?([\w.-]+)""")
_PAGE_END = re.compile(r"(?i)</(?:body|html)\s*>")  # Browsers read on past it, but libxml2 stops.
_HEAD_BYTES = 4_096


def declared_encoding(content: bytes) -> str | None:
    """The encoding that a page names for itself, unless it is a form of Unicode or unknown."""
    found = _CHARSET.search(content, 0, _HEAD_BYTES)
    if not found or content.startswith(codecs.BOM_UTF8):
        return None
    try:
        name = codecs.lookup(found[1].decode()).name
    except LookupError:
        return None
    if name in ("ascii", "iso8859-1"):  # Browsers read these as their superset.
        return "cp1252"
    return None if name.startswith("utf") else name


def web_paragraphs(text: str, name: str) -> Iterator[Paragraph]:
    """The title and the visible text. Each heading, list item and table cell is a paragraph."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    text = _PAGE_END.sub("", text)
    root = etree.fromstring(text.encode("utf-8", "replace") or b" ", parser)
    for error in parser.error_log:
        if error.type_name == "ERR_RESOURCE_LIMIT":  # The parser has dropped the rest.
            raise UserError.at(name, error.line, "the page's elements are nested too deeply")
    if root is None:
        return
    pieces: list[str] = []
    counts: dict[Element, int] = {}
    number = None
    walk = etree.iterwalk(root, ("start", "end"))
    for event, element in walk:
        if _BLOCKS.fullmatch(element.tag):
            for line in broken_lines("".join(pieces)):
                yield Paragraph(line, number)
                number = None
            pieces = []
        if event == "end":
            pieces.append((element.tail or "").replace("\n", " "))
        elif _is_hidden(element):
            walk.skip_subtree()
        elif element.tag == "pre":
            yield from plain_paragraphs("".join(element.itertext()).split("\n"))
            walk.skip_subtree()
        else:
            if element.tag == "li":
                number = _item_number(element, counts)
            pieces.append("\n" if element.tag == "br" else (element.text or "").replace("\n", " "))


def _is_hidden(element: Element) -> bool:
    return (
        element.tag in _UNSHOWN
        or "hidden" in element.attrib
        or _NO_DISPLAY.search(element.get("style", "")) is not None
    )


def _item_number(item: Element, counts: dict[Element, int]) -> int | None:
    """The number that a browser gives a list item. `counts` has each list's latest number."""
    parent = item.getparent()
    if parent.tag != "ol":
        return None
    given = item.get("value", "" if parent in counts else parent.get("start", ""))
    counts[parent] = int(given[:9]) if given.isdecimal() else counts.get(parent, 0) + 1
    return counts[parent]

"""The plain text of a segment in TMX, XLIFF or TBX, whose inline tags have much in common."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from bitext.errors import UserError
from bitext.formats.xml_files import Element, attribute, local_name

DEEPEST_MARKUP = 100

# These hold the original document's markup, not text. A placeholder stands for something, and a
# paired code opens or closes a stretch of text.
_PLACEHOLDERS = {"ph", "x", "ut", "cp"}
_PAIRED_CODES = {"bpt", "ept", "it", "bx", "ex", "sc", "ec"}
_BREAK_TYPES = re.compile(r"(?:xlf:|x-(?:html-)?)?(?:lb|pb|cb|br|tab)", re.IGNORECASE)
_BREAK_CODES = re.compile(
    r"(?:<|&lt;)/?(?:\w+:)?(?:br|hr|p|div|li|t[rdh]|h[1-6]|tab|line-break)\b"
    r"|\\(?:line|par|tab)\b|^\\[nt]$|^\s+$|&(?:nbsp|#160|#10);",
    re.IGNORECASE,
)
_GAP = "\0"
_GAPS = re.compile(f"{_GAP}+")
_SPACES = re.compile("[ \t\r\n]+")
_JOINING_MARKS = "-/\\@#_=+<"


def element_text(element: Element, file: str, codes: Mapping[str, str] | None = None) -> str:
    """An element's text on one line, without tags or tracked deletions. None has no text.

    Args:
        element: A segment or a term.
        file: What messages call its file.
        codes: The original markup by its identifier, where XLIFF 2 keeps it outside the segment.
    """
    if element is None:
        return ""
    text = element.text or ""
    if len(element):
        text = _GAPS.sub(_fill_gap, "".join(_pieces(element, file, codes or {}, 0)))
    if "\n" in text or "  " in text or "\t" in text or "\r" in text:
        text = _SPACES.sub(" ", text)
    return text.strip(" ")


def _pieces(element: Element, file: str, codes: Mapping[str, str], depth: int) -> Iterator[str]:
    if depth > DEEPEST_MARKUP:
        raise UserError.at(file, element.sourceline, f"tags are nested over {DEEPEST_MARKUP} deep")
    yield element.text or ""
    for inner in element.iterchildren("*"):
        tag = local_name(inner)
        if tag in _PLACEHOLDERS or tag in _PAIRED_CODES:
            yield " " if _is_break(inner, codes) else _GAP * (tag in _PLACEHOLDERS)
        elif not _is_deleted(inner):
            yield from _pieces(inner, file, codes, depth + 1)
        yield inner.tail or ""


def _is_break(code: Element, codes: Mapping[str, str]) -> bool:
    """Whether a code stands for white space, such as a line break or the end of a paragraph."""
    if local_name(code) == "cp":  # It stands for a control character.
        return True
    types = filter(None, map(code.get, ("type", "ctype", "subType")))
    stands_for = code.text, codes.get(code.get("dataRef")), *map(code.get, ("equiv-text", "equiv"))
    return any(map(_BREAK_TYPES.fullmatch, types)) or any(
        map(_BREAK_CODES.search, filter(None, stands_for))
    )


def _is_deleted(element: Element) -> bool:
    """Trados and memoQ keep a tracked deletion in the text."""
    return element.get("mtype") == "x-sdl-deleted" or attribute(element, "tctype") == "del"


def _fill_gap(gap: re.Match[str]) -> str:
    """An unknown placeholder parts words, but punctuation stays beside the word that it touches."""
    before, after = gap.string[gap.start() - 1 : gap.start()], gap.string[gap.end() : gap.end() + 1]
    if not before or not after:
        return ""
    opens = before in _JOINING_MARKS or unicodedata.category(before) in ("Ps", "Pi")
    starts_word = after.isalnum() or unicodedata.category(after) in ("Ps", "Pi", "Sc")
    return " " if starts_word and not opens else ""

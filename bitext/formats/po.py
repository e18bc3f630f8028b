"""gettext's PO files."""

import gettext
import re
from collections.abc import Iterator
from typing import Any

from bitext.errors import UserError
from bitext.formats.headings import language_of
from bitext.formats.input_files import InputFile, NoPairs
from bitext.formats.units import Unit
from bitext.languages.catalogue import is_language_code

_CHARSET = re.compile(r'^"Content-Type:[^"]*charset=(?!CHARSET)([\w.-]+)', re.MULTILINE)
_PLURAL_RULE = re.compile(r"\bplural\s*=([^;]+)")
# polib would end a line at each of these.
_OTHER_LINE_ENDS = re.compile("[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*+[\r\n]\s*")
_COMMENT = re.compile(r'^[ \t]*#(?!~ +(?:msg|")).*', re.MULTILINE)
_FUZZY = re.compile(r"\s*#[,!](?:.*,)?\s*fuzzy\b")
_UNCLOSED = re.compile(r'^[ \t]*(?:msg[^"\n]*)?"(?:[^"\\\n]|\\.)*+\\?$', re.MULTILINE)
_LINE_IN_ERROR = re.compile(r" ?\(line (\d+)\)")
# In place of a translation, these hold the translators' names and addresses.
_CREDITS = {"translator-credits", "translator_credits", "Your names", "Your emails"}
_FORMS_WITH_ZERO = 6


def read_units(file: InputFile) -> Iterator[list[Unit]]:
    """Yield a unit for each translation. Fuzzy, obsolete and empty entries are left out.

    A context is no part of the text. Of an entry with plurals, the singular faces the form for
    one, and the plural faces each of the other forms that differ.
    """
    catalogue = _parse(file)
    header = {key.lower(): value.strip() for key, value in catalogue.metadata.items()}
    source, target = _languages(header)
    rule = _PLURAL_RULE.search(header.get("plural-forms", ""))
    form_for_one = _form_for_one(rule[1]) if rule else None
    units = [
        Unit(entry.linenum, {source: [message], target: [translation]}, source)
        for entry in catalogue
        if not (entry.obsolete or entry.fuzzy or entry.msgid in _CREDITS)
        for message, translation in _pairs(entry, form_for_one)
        if message and translation
    ]
    if not units:
        raise NoPairs(f"{file.name} has no translations, or only fuzzy ones")
    yield units


def _parse(file: InputFile) -> Any:
    import polib

    charset = _CHARSET.search(file.start)
    declared = charset[1] if charset and file.marked_encoding == "utf-8" else None
    text = _OTHER_LINE_ENDS.sub(" ", "".join(file.text(declared)).lstrip("\ufeff"))
    text = _COMMENT.sub(_fuzzy_flag, text.replace("\r\n", "\n").replace("\r", "\n"))
    cause = "not a valid PO entry. Check its quotation marks and keywords"
    if unclosed := _UNCLOSED.search(text):  # polib would take it, less its last letter.
        raise UserError.at(file.name, text.count("\n", 0, unclosed.start()) + 1, cause)
    try:
        # With a line break in it, the text cannot be taken for the name of a file.
        return polib.pofile(text + "\n", encoding="utf-8")
    except (OSError, ValueError) as error:
        line = _LINE_IN_ERROR.search(str(error))
        raise UserError.at(file.name, int(line[1]) if line else 1, cause) from None


def _fuzzy_flag(comment: re.Match[str]) -> str:
    """Other comments go: polib refuses `#note`, and loses an entry that a last comment follows."""
    return "#, fuzzy" if _FUZZY.match(comment[0]) else ""


def _languages(header: dict[str, str]) -> tuple[str, str]:
    """By gettext's convention the messages are English, unless the header says otherwise."""
    source, target = (
        re.split("[@.]", header.get(key, ""))[0].replace("_", "-")
        for key in ("x-source-language", "language")
    )
    target = target if is_language_code(target) else "target"
    source = source if is_language_code(source) else "en"
    return "source" if language_of(source) == language_of(target) else source, target


def _form_for_one(rule: str) -> int | None:
    try:
        return int(gettext.c2py(rule.strip())(1))
    except (ValueError, ZeroDivisionError):  # A template has a placeholder for its rule.
        return None


def _pairs(entry: Any, form_for_one: int | None) -> list[tuple[str, str]]:
    if not entry.msgid_plural:
        return [(_one_line(entry.msgid), _one_line(entry.msgstr))]
    forms = {number: _one_line(text) for number, text in sorted(entry.msgstr_plural.items())}
    if form_for_one not in forms:
        # The languages that have six forms start with one for zero.
        form_for_one = 1 if len(forms) == _FORMS_WITH_ZERO else 0
    others = [text for number, text in forms.items() if number != form_for_one or len(forms) == 1]
    singular, plural = _one_line(entry.msgid), _one_line(entry.msgid_plural)
    pairs = [(singular, forms.get(form_for_one, "")), *((plural, text) for text in others)]
    return list(dict.fromkeys(pairs))


def _one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ", text).replace("\t", " ").strip(" ")

"""XLIFF 1.2 and 2.x, with the dialects of Trados, memoQ and Phrase."""

from collections.abc import Iterator

from bitext.formats.inline_markup import element_text
from bitext.formats.input_files import InputFile
from bitext.formats.units import Unit
from bitext.formats.xml_files import (
    Element,
    attribute,
    child,
    element_blocks,
    local_name,
    own_language,
)

_UNTRANSLATED_STATES = ("new", "needs-translation")
_GETTEXT_HEADER = "x-gettext-domain-header"


def read_units(file: InputFile) -> Iterator[list[Unit]]:
    """Yield a unit for each segment that is meant to be translated."""
    reader = _Reader(file.name)
    for elements in element_blocks(file, ["trans-unit", "unit"]):
        units: list[Unit] = []
        for element in filter(_is_for_translation, elements):
            is_old = local_name(element) == "trans-unit"
            units += reader.version_1(element) if is_old else reader.version_2(element)
        if units:
            yield units


class _Reader:
    def __init__(self, file: str) -> None:
        self._file = file
        self._undeclared_target = ""
        """What the first translation was in, where the file declares no target language."""

    def version_1(self, unit: Element) -> Iterator[Unit]:
        source, segmented, target = (child(unit, t) for t in ("source", "seg-source", "target"))
        file = next(unit.iterancestors("{*}file"), unit)
        languages = (
            file.get("source-language") or own_language(source),
            file.get("target-language") or self._target_language(target),
        )
        sources, targets = _marked_segments(segmented), _marked_segments(target)
        pairs = [(source, target)]
        if sources and (targets or not element_text(target, self._file)):
            pairs = [(segment, targets.get(key)) for key, segment in sources.items()]
        is_draft = target is not None and (
            target.get("state") in _UNTRANSLATED_STATES or attribute(unit, "status") == "NotStarted"
        )
        for pair in pairs:
            texts = [element_text(side, self._file) for side in pair]
            yield _bilingual(unit.sourceline, languages, texts, is_draft)

    def version_2(self, unit: Element) -> Iterator[Unit]:
        root = unit.getroottree().getroot()
        codes = {data.get("id"): data.text or "" for data in unit.iter("{*}data")}
        for segment in unit.iterchildren("{*}segment"):
            source, target = child(segment, "source"), child(segment, "target")
            languages = (
                root.get("srcLang") or own_language(source),
                root.get("trgLang") or self._target_language(target),
            )
            texts = [element_text(side, self._file, codes) for side in (source, target)]
            is_draft = segment.get("state", "initial") == "initial"
            yield _bilingual(segment.sourceline, languages, texts, is_draft)

    def _target_language(self, target: Element) -> str:
        """Empty until some target has shown its language, or has shown that none is named."""
        own = own_language(target)
        if not self._undeclared_target and (own or element_text(target, self._file)):
            self._undeclared_target = own or "target"
        return own if own and self._undeclared_target != "target" else self._undeclared_target


def _bilingual(line: int, languages: tuple[str, str], texts: list[str], is_draft: bool) -> Unit:
    source, target = texts
    first = languages[0] or "source"
    if not languages[1]:
        return Unit(line, {first: [source]}, first)
    second = "target" if languages[1] == first else languages[1]
    # Tools fill an untranslated target with a copy of its source.
    is_copy = is_draft and target == source
    return Unit(line, {first: [source], second: ["" if is_copy else target]}, first)


def _is_for_translation(unit: Element) -> bool:
    said = (node.get("translate") for node in (unit, *unit.iterancestors()))
    return next(filter(None, said), "yes") != "no" and unit.get("restype") != _GETTEXT_HEADER


def _marked_segments(element: Element) -> dict[str | int, Element]:
    """The sentences into which a tool has cut a paragraph."""
    marks = () if element is None else element.iter("{*}mrk")
    segments = (mark for mark in marks if mark.get("mtype") == "seg")
    return {segment.get("mid", at): segment for at, segment in enumerate(segments)}

"""Finding the pairs whose placeholders or tags disagree."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from aligner.sentences.arrays import Flags
from aligner.sentences.cleaning.number_words import number_words
from aligner.sentences.cleaning.sides import Side, numbered_pairs
from bitext.segmenter.literals import opening_tokens
from bitext.text.scanner import Kind, Span, find_literals, tag_name

_POSITION = re.compile(r"(?<=^%)\d+\$")
_VARIABLE = re.compile(r"[\w.]+")
_COUNTER = re.compile(r"^%.*[diu]$|count|num|^\{n\}$", re.IGNORECASE)


def placeholders_disagree(source: Side, target: Side, lines: Flags) -> Flags:
    """Which of the flagged `lines` have a placeholder or a pair of tags on one side only."""
    disagree = np.zeros(len(lines), bool)
    suspects = lines & (_may_have_any(source) | _may_have_any(target))
    for line, *texts in numbered_pairs(source, target, suspects):
        left, right = (_required(find_literals(text)) for text in texts)
        lost, added = left - right, right - left
        disagree[line] = not (
            _is_spelled_out(lost, target, line) and _is_spelled_out(added, source, line)
        ) or bool(lost and added)
    return disagree


def _may_have_any(side: Side) -> Flags:
    flags = np.zeros(len(side.types), bool)
    flags[opening_tokens(side.types)] = True
    for index, spans in side.type_literals.items():
        if any(span.kind in (Kind.PLACEHOLDER, Kind.TAG) for span in spans):
            flags[index] = True
    return side.per_line(flags) > 0


def _required(literals: Sequence[Span]) -> Counter[str]:
    """What a translation must repeat, in any order.

    Tags count by their closing ones, since <None> is a word in brackets and a line break may move.
    A named placeholder may be used any number of times.
    """
    required = Counter[str]()
    for span in literals:
        if span.form == "closing":
            required[f"</{tag_name(span)}>"] = 1
        elif span.kind is not Kind.PLACEHOLDER or span.text == "%%" or "\\" in span.text:
            continue
        elif span.form == "icu":
            required[f"{{{_VARIABLE.findall(span.text)[0]}}}"] = 1
        elif (text := _POSITION.sub("", span.text)) == "{}" or (
            text[0] == "%" and text[1] not in "({"
        ):
            required[text] += 1
        else:
            required[text.replace(" ", "")] = 1
    return required


def _is_spelled_out(missing: Counter[str], side: Side, line: int) -> bool:
    """Whether all that the line lacks is a count, in a plural form that says "one" in words."""
    if not missing:
        return True
    if missing.total() > 1 or not _COUNTER.search(min(missing)):
        return False
    words = " ".join(side.plain.take(side.types_in(line))).split()
    return any(map(number_words(side.language).implied_count.fullmatch, words))

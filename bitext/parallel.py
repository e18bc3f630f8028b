"""Reading sentence pairs from two files, or from one with `|||` or tabs."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest

from bitext.errors import UserError
from bitext.text import TextSource, name_of, read_lines
from bitext.vocabulary import TextBuilder, TokenizedText, in_blocks

Columns = tuple[str, str]
"""The names, keys or language codes of the source and the target in a file that holds both."""

_BARS = re.compile(r"(?<![^ \t])\|\|\|(?![^ \t])")
_EXPECTED = "Write 'source ||| target' or 'source<TAB>target', or give two files"


@dataclass(frozen=True)
class Bitext:
    """Two texts that match line by line."""

    source: TokenizedText
    target: TokenizedText

    def __len__(self) -> int:
        return len(self.source)


def read_bitext(
    source: TextSource,
    target: TextSource | None = None,
    encoding: str = "utf-8",
    columns: Columns | None = None,
) -> Bitext:
    """Read and check all pairs. Without `target`, each line of `source` holds both sides."""
    sources, targets = TextBuilder(), TextBuilder()
    for block in in_blocks(read_pairs(source, target, encoding, columns)):
        sources.add_lines([line for line, _ in block])
        targets.add_lines([line for _, line in block])
    return Bitext(sources.build(), targets.build())


def read_pairs(
    source: TextSource,
    target: TextSource | None = None,
    encoding: str = "utf-8",
    columns: Columns | None = None,
) -> Iterator[tuple[str, str]]:
    """Yield one pair for every line, blank ones included."""
    if columns is not None:
        raise UserError("--columns is for one file with named columns or languages")
    if target is None:
        return _pairs_of_one_file(source, encoding)
    if name_of(source) == name_of(target) == name_of("-"):
        raise UserError("only one of the two files can be standard input")
    return _pairs_of_two_files(source, target, encoding)


def _pairs_of_two_files(
    source: TextSource, target: TextSource, encoding: str
) -> Iterator[tuple[str, str]]:
    pairs = zip_longest(read_lines(source, encoding), read_lines(target, encoding))
    for matched, (source_line, target_line) in enumerate(pairs):
        if source_line is None or target_line is None:
            longer, shorter = name_of(source, "the source"), name_of(target, "the target")
            if source_line is None:
                longer, shorter = shorter, longer
            blank = [
                not (a or b or "").strip() for a, b in chain([(source_line, target_line)], pairs)
            ]
            raise UserError.at(
                longer,
                matched + 1,
                f"no line to match it: {longer} has {matched + len(blank)} lines "
                f"but {shorter} has {matched}" + ". The extra lines are blank" * all(blank),
            )
        yield source_line, target_line


def _split_at_tabs(line: str) -> list[str]:
    cells = line.split("\t")
    while len(cells) > 2 and not cells[-1].strip(" "):  # Spreadsheets pad rows.
        cells.pop()
    return cells


def _pairs_of_one_file(source: TextSource, encoding: str) -> Iterator[tuple[str, str]]:
    name = name_of(source)
    lines = read_lines(source, encoding)
    seen, separator, split = _find_separator(lines, name)
    for number, line in enumerate(chain(seen, lines), 1):
        sides = split(line) if line.strip(" \t") else ["", ""]
        if len(sides) == 1:
            missing = separator if number > len(seen) else "' ||| ' or tab"
            raise UserError.at(name, number, f"no {missing} between the two sides. {_EXPECTED}")
        if len(sides) > 2:
            raise UserError.at(
                name, number, f"more than one {separator}, so the split is ambiguous. {_EXPECTED}"
            )
        yield sides[0], sides[1]


def _find_separator(
    lines: Iterator[str], name: str
) -> tuple[list[str], str, Callable[[str], list[str]]]:
    """Read up to the first line that only one separator can explain."""
    seen: list[str] = []
    first_ambiguous = 0
    for line in lines:
        seen.append(line)
        if not line.strip(" \t"):
            continue
        sides = _BARS.split(line)
        if len(sides) == 1 and "\t" in line:
            return seen, "tab", _split_at_tabs
        if not any("\t" in side.strip(" \t") for side in sides):
            break
        first_ambiguous = first_ambiguous or len(seen)
    else:
        if first_ambiguous:
            raise UserError.at(
                name, first_ambiguous, f"both ' ||| ' and a tab, which is ambiguous. {_EXPECTED}"
            )
    return seen, "' ||| '", _BARS.split

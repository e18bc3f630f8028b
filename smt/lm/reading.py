"""Reading ARPA files."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.formats.row_parsing import Fields
from bitext.kernels.hashing import KeyIndex
from bitext.runtime.workers import map_shards
from bitext.text.lines import TextSource, name_of
from bitext.text.utf8_lines import Utf8Lines, read_utf8_blocks
from bitext.text.vocabulary import join_keys, split_keys
from smt.lm.model import CAPITAL_UNKNOWN, MARKERS, MAX_ORDER, LanguageModel, Level
from smt.lm.trie import END, START, UNKNOWN

_IMPOSSIBLE = -100.0
"""What KenLM gives to unknown words when a model has no <unk>."""

_ROUNDING = 0.001
"""IRSTLM writes log probabilities that are this little above zero."""

_KENLM_MAGIC = b"mmap lm "
_COUNT = re.compile(r"ngram\s+(\d{1,3})\s*=\s*(\d{1,15})")
_HEADING = re.compile(r"[ \t]*(\\[^ \t]*)")
_MAY_OPEN_HEADING = np.isin(np.arange(256), list(b" \t\\"))
_Part = tuple[NDArray[Any], ...]
"""For some n-grams: their parents and last words, their keys, their scores and their lines."""


def is_kenlm_binary(source: TextSource) -> bool:
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    if path is None or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_KENLM_MAGIC)) == _KENLM_MAGIC


def read_arpa(
    source: TextSource, threads: int | None = None, encoding: str = "utf-8"
) -> LanguageModel:
    """Read any back-off model in which each n-gram's context is also listed.

    Args:
        source: An ARPA file, which may be compressed, or its lines.
        threads: How many threads parse it. The default is all cores.
        encoding: The file's encoding.
    """
    name = name_of(source, "the language model")
    if is_kenlm_binary(source):
        raise UserError(f"{name} is a KenLM binary. Give the ARPA file that it was built from")
    file = _File(read_utf8_blocks(source, encoding), name)
    reader = _Reader(name, sizes := file.header())
    for length in range(1, len(sizes) + 1):
        # The 1-grams give the words their numbers, so they are read in order.
        parts = list(map_shards(reader.parse, file.section(), 1 if length == 1 else threads))
        reader.end_section(parts, *file.heading)
    return reader.model(threads)


class _Block(NamedTuple):
    lines: Utf8Lines
    first_line: int

    def after(self, row: int) -> "_Block":
        return _Block(self.lines.part(row + 1), self.first_line + row + 1)


class _File:
    """An ARPA file, which is read section by section."""

    def __init__(self, blocks: Iterable[Utf8Lines], name: str) -> None:
        self._name, self._blocks = name, _numbered(blocks)
        self.heading = 0, ""
        """The line number and the text of the heading at which the last section ended."""

    def header(self) -> list[int]:
        """Read as far as the first 1-gram, and return the number of n-grams of each length."""
        name, sizes, has_begun = self._name, list[int](), False
        for block in self._blocks:
            for row in range(block.lines.size):
                number, line = block.first_line + row, block.lines.line(row).strip()
                if not has_begun and line.startswith(("iARPA", "qARPA")):
                    cause = "IRSTLM's own format. Convert it to ARPA with 'compile-lm --text=yes'"
                    raise UserError.at(name, number, cause)
                if not (has_begun and line):
                    has_begun |= line == "\\data\\"
                elif sizes and line == "\\1-grams:":
                    self._blocks = chain([block.after(row)], self._blocks)
                    return sizes
                elif not (count := _COUNT.fullmatch(line)) or int(count[1]) != len(sizes) + 1:
                    raise UserError.at(name, number, f"expected 'ngram {len(sizes) + 1}=COUNT'")
                elif len(sizes) == MAX_ORDER:
                    raise UserError.at(name, number, f"orders above {MAX_ORDER} are not supported")
                else:
                    sizes.append(int(count[2]))
        if has_begun:
            raise UserError(f"{name} is cut short: it has no n-grams")
        raise UserError(f"{name} is not an ARPA file: it has no \\data\\ line")

    def section(self) -> Iterator[_Block]:
        """Yield the lines up to the next heading, in at least one block."""
        for block in self._blocks:
            lines = block.lines
            firsts = np.frombuffer(lines.text, np.uint8).take(lines.bounds[:-1])
            for row in np.flatnonzero(_MAY_OPEN_HEADING.take(firsts)).tolist():
                if heading := _HEADING.match(lines.line(row)):
                    self.heading = block.first_line + row, heading[1]
                    self._blocks = chain([block.after(row)], self._blocks)
                    yield _Block(lines.part(0, row), block.first_line)
                    return
            yield block
        raise UserError(f"{self._name} is cut short: it has no \\end\\ line")


def _numbered(blocks: Iterable[Utf8Lines]) -> Iterator[_Block]:
    number = 1
    for lines in blocks:
        yield _Block(lines, number)
        number += lines.size


class _Reader:
    """Takes the rows of one section after another, in any order within each."""

    def __init__(self, name: str, sizes: list[int]) -> None:
        self._name, self._sizes, self.length = name, sizes, 1
        self._ids = {marker: number for number, marker in enumerate(MARKERS)}
        self._words = self._contexts = KeyIndex(np.zeros(0, np.int64))
        self._has_capital_unknown = False
        self._sections: list[tuple[Level, NDArray[np.float32]]] = []

    def parse(self, block: _Block) -> _Part:
        """Parse some rows of the present section."""
        fields = Fields.of_utf8(block.lines.text, block.lines.size, block.first_line)
        firsts, ends, lines = fields.bounds[:-1], fields.bounds[1:], fields.lines
        length, has_backoff = self.length, ends - firsts == self.length + 2
        cause = f"expected a log probability, {length} word(s) and perhaps a back-off weight"
        self._refuse(lines[~has_backoff & (ends - firsts != length + 1)], cause)
        scores = np.zeros((len(firsts), 2))
        scores[:, 0] = fields.numbers(firsts)
        scores[has_backoff, 1] = fields.numbers(ends[has_backoff] - 1)
        self._refuse(lines[~(scores < 1e38).all(1)], f"a score is not a finite number: {cause}")
        self._refuse(lines[scores[:, 0] > _ROUNDING], "a log probability cannot be above 0")
        scores[:, 0] = np.minimum(scores[:, 0], 0)
        if self._has_capital_unknown:
            capital, small = Fields.of([CAPITAL_UNKNOWN, MARKERS[UNKNOWN]]).keys
            fields.keys[fields.keys == capital] = small
        if length == 1:
            words, numbers = fields.words(firsts + 1)
            ids = np.array([self._ids.setdefault(w, len(self._ids)) for w in words], np.int64)
            places = ids[numbers]
        else:
            places = self._places(fields, firsts + 1, lines)
        keys = fields.run_keys(firsts[: len(firsts) * (length < len(self._sizes))] + 1, length)
        return places, keys, np.maximum(scores, _IMPOSSIBLE).astype("f4"), lines

    def end_section(self, parts: list[_Part], line: int, heading: str) -> None:
        places, keys, scores, lines = map(np.concatenate, zip(*parts, strict=True))
        parts.clear()
        if len(lines) != (size := self._sizes[self.length - 1]):
            cause = f"{len(lines)} {self.length}-grams end here, but the header says {size}"
            raise UserError.at(self._name, line, cause)
        expected = "\\end\\" if self.length == len(self._sizes) else f"\\{self.length + 1}-grams:"
        if heading != expected:
            raise UserError.at(
                self._name, line, f"expected '{expected}', as the header's counts say"
            )
        if self.length == 1:
            self._settle_markers(places)
        is_sorted = (places[1:] > places[:-1]).all()
        order = np.arange(len(places)) if is_sorted else places.argsort()
        places = places[order]
        twice = np.flatnonzero(places[1:] == places[:-1])
        self._refuse(
            lines[np.maximum(order[twice], order[twice + 1])], "this n-gram is listed twice"
        )
        self._sections.append((Level(*split_keys(places)), scores.take(order, 0)))
        if self.length == 1:
            words = Fields.of(list(self._ids))
            self._words = self._contexts = KeyIndex(words.run_keys(words.bounds[:-1], 1))
        elif self.length < len(self._sizes):
            self._contexts = KeyIndex(keys[order])
        self.length += 1

    def model(self, threads: int | None) -> LanguageModel:
        longer = [level for level, _ in self._sections[1:]]
        model = LanguageModel.of_ngrams(list(self._ids), longer, threads)
        model.level(1)["probability"] = _IMPOSSIBLE
        for length, (level, scores) in enumerate(self._sections, 1):
            where = level.words if length == 1 else slice(None)
            model.level(length)["probability"][where] = scores[:, 0]
            if length < model.order:
                model.level(length)["backoff"][where] = scores[:, 1]
        return model

    def _settle_markers(self, ids: NDArray[np.int64]) -> None:
        """Check the 1-grams' `ids`. If `<UNK>` stands for `<unk>`, they are renumbered in place."""
        for marker in START, END:
            if marker not in ids:
                raise UserError(
                    f"{self._name} has no 1-gram {MARKERS[marker]}, which every model needs"
                )
        # Beside `<unk>`, it is a word that the training text held.
        if CAPITAL_UNKNOWN in self._ids and UNKNOWN not in ids:
            self._has_capital_unknown, number = True, self._ids.pop(CAPITAL_UNKNOWN)
            ids[:] = np.where(ids == number, UNKNOWN, ids - (ids > number))
            self._ids = {word: new for new, word in enumerate(self._ids)}

    def _places(
        self, fields: Fields, firsts: NDArray[np.int32], lines: NDArray[np.int64]
    ) -> NDArray[np.int64]:
        """Each n-gram's parent and last word, by which it is sorted."""
        parents = self._contexts.find(fields.run_keys(firsts, self.length - 1))
        words = self._words.find(fields.run_keys(firsts + self.length - 1, 1))
        for row in np.flatnonzero((parents | words) < 0)[:1]:
            for word in map(fields.word, range(firsts[row], firsts[row] + self.length)):
                if word not in self._ids:
                    raise UserError.at(self._name, lines[row], f"{word!r} is not among the 1-grams")
            self._refuse(lines[row:], "this n-gram's context is not listed as a shorter n-gram")
        return join_keys(parents, words)

    def _refuse(self, lines: NDArray[np.int64], cause: str) -> None:
        if len(lines):
            raise UserError.at(self._name, lines.min(), cause)

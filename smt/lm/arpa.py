"""ARPA files."""

import os
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.text import PathLike, TextSource, name_of, read_lines, split_tokens
from smt.hashing import find_keys
from smt.lm.model import MARKERS, MAX_ORDER, LanguageModel, Level
from smt.mosesfiles.columns import Block, Column, write_blocks

_DIGITS = 8
_IMPOSSIBLE = -100.0
"""What KenLM gives to unknown words when a model has no <unk>."""

_KENLM_MAGIC = b"mmap lm "
_COUNT = re.compile(r"ngram\s+(\d{1,3})\s*=\s*(\d{1,15})")
_Lines = Iterator[tuple[int, str]]


def write_arpa(model: LanguageModel, path: PathLike | None, threads: int | None = None) -> None:
    """Write to a file, compressed as its name says, or to standard output."""
    spelled = Column.of_strings(f" {word}" for word in model.words)
    first_children = np.ascontiguousarray(model.nodes["first_child"])

    def columns(length: int, rows: slice) -> list[Column | str]:
        ngrams, words = np.arange(rows.start, rows.stop, dtype=np.int32), []
        for _ in range(length - 1):
            words.append(spelled.take(model.nodes["word"][ngrams]))
            low, high = first_children.searchsorted(ngrams[[0, -1]], "right")
            ngrams = (low - 1 + first_children[low:high].searchsorted(ngrams, "right")).astype("i4")
        opening = Column(spelled.text, spelled.starts[ngrams] + 1, spelled.ends[ngrams])
        nodes = model.nodes[rows]
        row: list[Column | str] = [Column.of_numbers(nodes["probability"], _DIGITS), "\t", opening]
        row += reversed(words)
        if length < model.order:
            row += ["\t", Column.of_numbers(nodes["backoff"], _DIGITS)]
        return [*row, "\n"]

    lengths = range(1, model.order + 1)
    header = "\\data\\\n" + "".join(f"ngram {n}={len(model.level(n))}\n" for n in lengths)
    blocks = [
        Block(
            int(model.levels[n - 1]),
            int(model.levels[n]),
            partial(columns, n),
            heading=f"{header if n == 1 else ''}\n\\{n}-grams:\n",
        )
        for n in lengths
    ]
    write_blocks(path, blocks, threads, ending="\n\\end\\\n")


def is_kenlm_binary(source: TextSource) -> bool:
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    if path is None or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_KENLM_MAGIC)) == _KENLM_MAGIC


@dataclass
class _Section:
    """The n-grams of one length, in the file's order."""

    words: "array[int]" = field(default_factory=lambda: array("i"))
    scores: "array[float]" = field(default_factory=lambda: array("f"))
    lines: "array[int]" = field(default_factory=lambda: array("q"))


def read_arpa(
    source: TextSource, threads: int | None = None, encoding: str = "utf-8"
) -> LanguageModel:
    """Read any back-off model in which each n-gram's context is also listed."""
    name = name_of(source, "the language model")
    if is_kenlm_binary(source):
        raise UserError(f"{name} is a KenLM binary. Give the ARPA file that it was built from")
    lines = ((n, line) for n, line in enumerate(read_lines(source, encoding), 1) if line.strip())
    ids = {marker: number for number, marker in enumerate(MARKERS)}
    sections = [
        _read_section(lines, name, length, size, ids)
        for length, size in enumerate(_read_header(lines, name), 1)
    ]
    return _build(list(ids), sections, name, threads)


def _read_header(lines: _Lines, name: str) -> list[int]:
    if not any(line.strip() == "\\data\\" for _, line in lines):
        raise UserError(f"{name} is not an ARPA file: it has no \\data\\ line")
    sizes: list[int] = []
    for number, line in lines:
        if sizes and line.strip() == "\\1-grams:":
            return sizes
        count = _COUNT.fullmatch(line.strip())
        if not count or int(count[1]) != len(sizes) + 1:
            raise UserError.at(name, number, f"expected 'ngram {len(sizes) + 1}=COUNT'")
        if len(sizes) == MAX_ORDER:
            raise UserError.at(name, number, f"orders above {MAX_ORDER} are not supported")
        sizes.append(int(count[2]))
    raise UserError(f"{name} is cut short: it has no n-grams")


def _read_section(
    lines: _Lines, name: str, length: int, size: int, ids: dict[str, int]
) -> _Section:
    """Read up to and including the next heading. Unigrams are added to `ids`."""
    section = _Section()
    for number, line in lines:
        fields = split_tokens(line)
        if fields[0][0] == "\\":
            if len(section.lines) != size:
                cause = f"{len(section.lines)} {length}-grams end here, but the header says {size}"
                raise UserError.at(name, number, cause)
            return section
        try:
            (backoff,) = fields[length + 1 :] or ["0"]
            if length == 1:
                ids.setdefault(fields[1], len(ids))
            section.scores.extend((float(fields[0]), float(backoff)))
            section.words.extend([ids[fields[place]] for place in range(1, length + 1)])
        except KeyError as error:
            raise UserError.at(name, number, f"{error} is not among the 1-grams") from None
        except (ValueError, IndexError):
            cause = f"expected a log probability, {length} word(s) and perhaps a back-off weight"
            raise UserError.at(name, number, cause) from None
        section.lines.append(number)
    raise UserError(f"{name} is cut short: it has no \\end\\ line")


def _build(
    words: list[str], sections: list[_Section], name: str, threads: int | None
) -> LanguageModel:
    def refuse(section: _Section, rows: NDArray[np.intp], cause: str) -> None:
        if len(rows):
            raise UserError.at(name, section.lines[rows[0]], cause)

    keys_by_length: list[NDArray[np.int64]] = []
    places, scores = [], []
    for length, section in enumerate(sections, 1):
        ngrams = np.asarray(section.words).reshape(-1, length)
        keys = ngrams[:, 0].astype(np.int64)
        for place in range(1, length):
            if place > 1:
                keys = find_keys(keys_by_length[place - 1], keys)
                missing = np.flatnonzero(keys < 0)
                refuse(section, missing, "this n-gram's context is not listed as a shorter n-gram")
            keys = keys << 32 | ngrams[:, place]
        order = keys.argsort(kind="stable")
        keys_by_length.append(keys[order])
        refuse(section, order[1:][np.diff(keys[order]) == 0], "this n-gram is listed twice")
        both = np.maximum(np.asarray(section.scores).reshape(-1, 2), _IMPOSSIBLE)
        refuse(section, np.nonzero(~np.isfinite(both))[0], "a score is not a finite number")
        places.append(keys[order] if length == 1 else slice(None))
        scores.append(both[order])
    levels = [Level((k >> 32).astype(np.int32), k.astype(np.int32)) for k in keys_by_length[1:]]
    model = LanguageModel.of_ngrams(words, levels, threads)
    model.level(1)["probability"] = _IMPOSSIBLE
    for length, (where, both) in enumerate(zip(places, scores, strict=True), 1):
        model.level(length)["probability"][where] = both[:, 0]
        if length < model.order:
            model.level(length)["backoff"][where] = both[:, 1]
    return model

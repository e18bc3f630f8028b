"""Inputs for timing: three sizes of ordinary text, and text of shapes that nothing was tuned to."""

import json
import re
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from random import Random
from xml.sax.saxutils import escape

from bitext.storage.output import write_lines
from bitext.text.lines import read_lines
from experiments.benchmarks.enlarging import enlarge

SMALL = 100
_UNTRANSLATED = 0.05
_NAME = re.compile(r"(?<= )[A-Z][a-z]+(?: [A-Z][a-z]+)*")
Sides = list[list[str]]


def sizes(data: Path, usual: int, work: Path) -> Iterator[tuple[str, Sides]]:
    news = _news(data)
    yield "small", [side[:SMALL] for side in news]
    for name, count in ("usual", usual), ("ten times", 10 * usual):
        for lines, language in zip(news, ("en", "ar"), strict=True):
            write_lines(work / "original", lines[:count])
            enlarge(work / "original", work / language, count)
        yield name, [list(read_lines(work / language)) for language in ("en", "ar")]


def shapes(data: Path, usual: int) -> Iterator[tuple[str, Sides]]:
    """Each has about as many words as the usual input."""
    news, random = [side[:usual] for side in _news(data)], Random(0)
    words = sum(len(line.split()) for line in news[0])

    def as_long(*files: str) -> Sides:
        sides = [list(read_lines(data / file)) for file in files]
        count = round(words * len(sides[0]) / sum(len(line.split()) for line in sides[0]))
        return [side[:count] for side in sides]

    def respelled(line: str, letters: str) -> str:
        return " ".join("".join(random.choices(letters, k=3)) + word for word in line.split())

    yield "long sentences", [[" ".join(s[n : n + 4]) for n in range(0, usual, 4)] for s in news]
    yield "vowelled", as_long("gold/bible.en.gz", "gold/bible.vowelled.ar.gz")
    yield "one long line", [[*side[: usual // 2], " ".join(side[usual // 2 :])] for side in news]
    alphabets = "bcdfghjklmnpqrstvwz", "بتثجحخدذرزسشصضطظعغق"
    yield (
        "huge vocabulary",
        [[respelled(x, a) for x in s] for s, a in zip(news, alphabets, strict=True)],
    )
    yield "Arabic first", news[::-1]
    yield "no analyser", as_long("hansards/train.en.gz", "hansards/train.fr.gz")


def write_files(sides: Sides, data: Path, folder: Path) -> None:
    """The text, and what the commands that don't read plain text need, in proportion."""
    folder.mkdir()
    source, target = sides
    random, tenth = Random(0), slice(None, None, -10)
    write_lines(folder / "source", source)
    write_lines(folder / "target", target)
    write_lines(folder / "input", source[tenth])
    write_lines(folder / "reference", target[tenth])
    for name, lost in ("baseline", 0.3), ("system", 0.28):
        kept = ([w for w in line.split() if random.random() > lost] for line in target[tenth])
        write_lines(folder / name, map(" ".join, kept))
    labelled = ([f"{w} {'B-X' if w.istitle() else 'O'}" for w in line.split()] for line in source)
    write_lines(folder / "labels", ("\n".join([*(rows or ["- O"]), ""]) for rows in labelled))
    records = (
        {"text": line, "label": [[*m.span(), "X"] for m in _NAME.finditer(line)]} for line in source
    )
    write_lines(folder / "spans.jsonl", map(json.dumps, records))
    write_lines(folder / "tagged", (_NAME.sub(r"<b>\g<0></b>", escape(line)) for line in source))
    write_lines(folder / "pairs", (" ||| ".join(pair) for pair in zip(*sides, strict=True)))
    for name, side in ("document", source), ("translation", target):
        write_lines(folder / name, (line for line in side if random.random() > _UNTRANSLATED))
    (folder / "empty.dic").touch()
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="ar"><seg>{}</seg></tuv></tu>'
    units = (
        unit.format(*(escape("".join(filter(str.isprintable, s))) for s in p))
        for p in zip(*sides, strict=True)
    )
    write_lines(
        folder / "memory.tmx", ['<tmx><header srclang="en"/><body>', *units, "</body></tmx>"]
    )
    names = [row.split("\t") for row in read_lines(data / "names/anetac/train.tsv")]
    random.shuffle(names)
    write_lines(folder / "name-pairs", map("\t".join, names[: max(len(source) // 5, SMALL)]))
    write_lines(folder / "names", (row[1] for row in islice(reversed(names), len(source) // 10)))
    register = islice(read_lines(data / "names/matching/test-list.txt.gz"), len(source))
    queries = islice(read_lines(data / "names/matching/test-queries.tsv"), len(source) // 25)
    write_lines(folder / "register", register)
    write_lines(folder / "queries", (row.partition("\t")[0] for row in queries))
    for name, treebank in ("ar.conllu", "ar-pud"), ("en.conllu", "en-ewt-train"):
        sentences = (
            "\n".join(read_lines(data / f"treebanks/{treebank}.conllu.gz")).strip().split("\n\n")
        )
        chosen = islice(cycle(sentences), max(len(source) // 10, SMALL))
        write_lines(folder / name, (f"{sentence}\n" for sentence in chosen))


def _news(data: Path) -> Sides:
    pairs = list(
        zip(*(read_lines(data / f"en-ar/train.{s}.gz") for s in ("en", "ar")), strict=True)
    )
    Random(0).shuffle(pairs)
    return [list(side) for side in zip(*pairs, strict=True)]

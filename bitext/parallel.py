"""Reading sentence pairs from two files, or from one that holds both sides."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, starmap

from bitext.errors import UserError
from bitext.separated import PairBlock, separated_pairs
from bitext.text import TextSource, name_of, read_line_blocks
from bitext.vocabulary import TextBuilder, TokenizedText

Columns = tuple[str, str]
"""The names, keys or language codes of the source and the target in a file that holds both."""

_LINES_TO_TOKENIZE = 2_048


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
    """Read and check all pairs. Without `target`, `source` holds both sides."""
    builders = TextBuilder(), TextBuilder()
    waiting: PairBlock = [], []
    for block in read_pair_blocks(source, target, encoding, columns):
        for builder, lines, more in zip(builders, waiting, block, strict=True):
            lines += more
            if len(lines) >= _LINES_TO_TOKENIZE:
                builder.add_lines(lines)
                lines.clear()
    for builder, lines in zip(builders, waiting, strict=True):
        if lines:
            builder.add_lines(lines)
    return Bitext(*(builder.build() for builder in builders))


def read_pairs(
    source: TextSource,
    target: TextSource | None = None,
    encoding: str = "utf-8",
    columns: Columns | None = None,
) -> Iterator[tuple[str, str]]:
    """Yield one pair for every line, blank ones included."""
    return chain.from_iterable(starmap(zip, read_pair_blocks(source, target, encoding, columns)))


def read_pair_blocks(
    source: TextSource,
    target: TextSource | None = None,
    encoding: str = "utf-8",
    columns: Columns | None = None,
) -> Iterator[PairBlock]:
    """The pairs of `read_pairs` as they arrive, as (source lines, target lines), never empty."""
    if columns is not None:
        raise UserError("--columns is for one file with named columns or languages")
    if target is None:
        return separated_pairs(read_line_blocks(source, encoding), name_of(source))
    if name_of(source) == name_of(target) == name_of("-"):
        raise UserError("only one of the two files can be standard input")
    names = name_of(source, "the source"), name_of(target, "the target")
    return _matched(read_line_blocks(source, encoding), read_line_blocks(target, encoding), names)


def _matched(
    source: Iterator[list[str]], target: Iterator[list[str]], names: tuple[str, str]
) -> Iterator[PairBlock]:
    """A side is read only when it has no line in hand, so one program may feed both pipes."""
    left: list[str] = []
    right: list[str] = []
    matched = 0
    while True:
        left, right = left or next(source, []), right or next(target, [])
        if not (size := min(len(left), len(right))):
            break
        yield left[:size], right[:size]
        left, right, matched = left[size:], right[size:], matched + size
    if left or right:
        longer, shorter = names if left else names[::-1]
        total, blank = matched, True
        for block in chain([left or right], source, target):
            total, blank = total + len(block), blank and not "".join(block).strip()
        raise UserError.at(
            longer,
            matched + 1,
            f"no line to match it: {longer} has {total} lines but {shorter} has {matched}"
            + ". The extra lines are blank" * blank,
        )

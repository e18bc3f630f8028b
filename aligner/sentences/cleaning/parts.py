"""The parts in which a corpus is cleaned, and what becomes of their pairs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aligner.pipeline.inputs import Lines
from aligner.sentences.arrays import Flags, Ints
from aligner.sentences.cleaning.verdicts import Verdict
from bitext.errors import UserError
from bitext.kernels.hashing import Keys
from bitext.text.utf8_lines import Utf8Lines

_PAIR_WEIGHT = 60  # What a pair costs besides its characters.
_LAST_PART = 1.25  # The last part may be this many times the size of the others.
_LONGEST_PAIR = 2_000_000  # In characters.

# A pair's outcome is one byte: its verdict, whether it was turned, and which set holds it out.
VERDICT_BITS, SWAPPED_BIT, SET_SHIFT = 15, 16, 5
Outcomes = NDArray[np.uint8]


@dataclass(frozen=True)
class Part:
    """Some pairs as they were read, a row of keys for each side, and each pair's outcome."""

    lines: Callable[[], Lines]
    keys: Callable[[], Keys]
    outcomes: Callable[[], Outcomes]

    def is_kept(self) -> Flags:
        return self.outcomes() & VERDICT_BITS == Verdict.KEEP


def cut_into_parts(blocks: Iterable[Sequence[Utf8Lines]], part_size: int) -> Iterator[Lines]:
    """Yield one part or more, cut at the same pairs whatever the blocks. The last is not small."""
    waiting = bytearray(), bytearray()
    first_line = read = total = 0

    def take(size: int) -> Lines:
        nonlocal first_line, total
        sides = [Utf8Lines.of_text(bytes(side)) for side in waiting]
        count = int(_sizes(sides).cumsum().searchsorted(size)) + 1
        source, target = (side.part(0, count) for side in sides)
        del waiting[0][: len(source.text)], waiting[1][: len(target.text)]
        lines = Lines.of_block(source, target, first_line)
        first_line, total = first_line + count, total - int(_sizes([source, target]).sum())
        return lines

    for block in blocks:
        sizes = _sizes(block)
        if sizes.max() > _LONGEST_PAIR:
            raise UserError(
                f"pair {read + int(sizes.argmax()) + 1} has over {_LONGEST_PAIR:,} characters. "
                "To pair the sentences of whole documents, use align-sentences"
            )
        read, total = read + len(sizes), total + int(sizes.sum())
        for side, lines in zip(waiting, block, strict=True):
            side += lines.text
        while total >= _LAST_PART * part_size:
            yield take(part_size)
    if total or not read:
        yield take(total)


def _sizes(sides: Sequence[Utf8Lines]) -> Ints:
    return sides[0].lengths + sides[1].lengths + _PAIR_WEIGHT

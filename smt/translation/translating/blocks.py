"""Cutting the input of `translate` into tasks, without waiting for lines that have yet to come."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from bitext.runtime.spooling.sharding import cut_evenly
from bitext.runtime.workers import Workers, thread_count
from bitext.text.lines import TextSource, is_at_hand, name_of, read_line_blocks
from bitext.text.vocabulary import bounds_of
from smt.translation.translating.pages import PageMarkup

_FEWEST_CHARACTERS, _MOST_CHARACTERS = 2_000, 12_000
_BLOCKS_A_THREAD = 6
_CHARACTERS_A_LINE = 10  # So that a run of empty lines is no huge block.


class Block(NamedTuple):
    lines: list[str]
    name: str
    first_line: int
    text_ranges: list[tuple[int, int]] | None = None
    """For each line, the characters that are not in the markup of an earlier or a later one."""


def rounds_of_blocks(
    text: TextSource, encoding: str, workers: Workers
) -> Iterator[Iterable[Block]]:
    """A round must be answered before the next is drawn. A file or a list is all one round."""
    rounds = _arrivals(text, encoding, thread_count(workers.threads))
    return iter([chain.from_iterable(rounds)]) if is_at_hand(text) else rounds


def _arrivals(text: TextSource, encoding: str, threads: int) -> Iterator[list[Block]]:
    name, done = name_of(text), 0
    markup = PageMarkup(name)
    for lines in read_line_blocks(text, encoding):
        bounds = bounds_of(np.array([len(line) + _CHARACTERS_A_LINE for line in lines]))
        share = int(bounds[-1]) // (_BLOCKS_A_THREAD * threads)
        parts = cut_evenly(bounds, min(max(share, _FEWEST_CHARACTERS), _MOST_CHARACTERS))
        if not done and len(parts) > 1 and len(parts[0]) > 1:  # Workers may wait for the first.
            parts[:1] = parts[0][:1], parts[0][1:]
        own = [(lines[part.start : part.stop], done + part.start) for part in parts]
        yield [Block(some, name, first, list(markup.text_ranges(some))) for some, first in own]
        done += len(lines)

"""Holding out test and tuning sets that share no sentence with the rest of a corpus."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from aligner.sentences.cleaning.parts import SET_SHIFT, Part
from aligner.sentences.cleaning.repeats import equal_keys
from bitext.errors import UserError
from bitext.kernels.hashing import Keys, row_keys


def hold_out(
    parts: Sequence[Part], sizes: Mapping[int, int], seed: int, most_keys: int, size: int
) -> None:
    """Draw the sets from the kept pairs whose two sentences stand in no other kept pair.

    `sizes` has the pairs that each set is to have, by its number. The last two arguments are those
    of `equal_keys`, with `size` in pairs.
    """
    is_shared = np.uint8(1 << 7)
    keys = [partial(_sentence_keys, part) for part in parts]
    for number, places in equal_keys(keys, most_keys, 2 * size, every=True):
        outcomes = parts[number].outcomes()
        outcomes[places % len(outcomes)] |= is_shared
    wanted, free = sum(sizes.values()), 0
    drawn = np.empty((3, 0), np.int64)  # The random key, part and line of the best so far.
    for number, part in enumerate(parts):
        outcomes = part.outcomes()
        lines = np.flatnonzero(part.is_kept() & (outcomes < is_shared))
        outcomes &= ~is_shared
        seeds = np.full(len(lines), seed % 2**63)
        random_keys = row_keys(np.column_stack([seeds, *part.keys()[:, lines]]))
        drawn = np.hstack([drawn, np.stack([random_keys, np.full(len(lines), number), lines])])
        drawn, free = drawn[:, drawn[0].argsort(kind="stable")[:wanted]], free + len(lines)
    if free < wanted:
        raise UserError(
            f"cannot hold out {wanted:,} pairs: only {free:,} of the kept pairs share no "
            "sentence with another"
        )
    sets = np.repeat(list(sizes), list(sizes.values())).astype(np.uint8)
    for number, part in enumerate(parts):
        own = drawn[1] == number
        part.outcomes()[drawn[2, own]] |= sets[own] << SET_SHIFT


def _sentence_keys(part: Part) -> Keys:
    return (part.keys() * part.is_kept()).ravel()

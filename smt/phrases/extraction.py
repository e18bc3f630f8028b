"""Kernels that find the phrase pairs consistent with the links (Och and Ney 2004)."""

import numpy as np
from numpy.typing import NDArray

from bitext.compiled import lean_kernel
from smt.hashing import Keys, mix
from smt.phrases.linked_text import Side
from smt.phrases.table import DISCONTINUOUS, MONOTONE, SWAP, Pairs


@lean_kernel
def _is_unlinked(side: Side, position: int) -> bool:
    return bool(side.link_bounds[position] == side.link_bounds[position + 1])


@lean_kernel
def _links_stay_inside(target: Side, low: int, high: int, first: int, last: int) -> bool:
    for link in range(target.link_bounds[low], target.link_bounds[high + 1]):
        if not first <= target.partners[link] <= last:
            return False
    return True


@lean_kernel
def extract(
    source: Side, target: Side, starts: NDArray[np.int32], longest: int, pairs: Pairs
) -> int:
    """Count the pairs whose source phrase begins at one of `starts`; store as many as fit."""
    found = 0
    for first in starts:
        line = source.lines[first]
        low, high = len(target.words), -1
        for last in range(first, min(first + longest, source.line_bounds[line + 1])):
            if not _is_unlinked(source, last):
                low = min(low, source.partners[source.link_bounds[last]])
                high = max(high, source.partners[source.link_bounds[last + 1] - 1])
            if high - low >= longest:
                break
            if high < 0 or not _links_stay_inside(target, low, high, first, last):
                continue
            # The target phrase may take in unlinked neighbours on either side.
            for begin in range(low, max(target.line_bounds[line] - 1, high - longest), -1):
                if begin < low and not _is_unlinked(target, begin):
                    break
                for end in range(high, min(target.line_bounds[line + 1], begin + longest)):
                    if end > high and not _is_unlinked(target, end):
                        break
                    if found < len(pairs):
                        pair = pairs[found]
                        pair["source_start"], pair["source_length"] = first, last - first + 1
                        pair["target_start"], pair["target_length"] = begin, end - begin + 1
                    found += 1
    return found


@lean_kernel
def _is_linked(source: Side, target: Side, line: int, position: int, partner: int) -> bool:
    """The corners just before and just after both sentences count as links."""
    if partner < target.line_bounds[line]:
        return bool(position < source.line_bounds[line])
    if partner >= target.line_bounds[line + 1]:
        return bool(position >= source.line_bounds[line + 1])
    for link in range(target.link_bounds[partner], target.link_bounds[partner + 1]):
        if target.partners[link] == position:
            return True
    return False


@lean_kernel
def _orientation(in_order: bool, swapped: bool) -> int:
    return DISCONTINUOUS if in_order == swapped else MONOTONE if in_order else SWAP


@lean_kernel
def count_orientations(
    source: Side, target: Side, pairs: Pairs, numbers: NDArray[np.int32], counts: NDArray[np.int32]
) -> None:
    """Add to `counts[number]` how each pair stands to the target words before it and after it."""
    for row, pair in enumerate(pairs):
        line = source.lines[pair["source_start"]]
        left, right = pair["source_start"] - 1, pair["source_start"] + pair["source_length"]
        before, after = pair["target_start"] - 1, pair["target_start"] + pair["target_length"]
        backward = _orientation(
            _is_linked(source, target, line, left, before),
            _is_linked(source, target, line, right, before),
        )
        forward = _orientation(
            _is_linked(source, target, line, right, after),
            _is_linked(source, target, line, left, after),
        )
        counts[numbers[row], backward] += 1
        counts[numbers[row], 3 + forward] += 1


@lean_kernel
def link_pattern_keys(target: Side, pairs: Pairs, keys: Keys) -> None:
    """A key for the links inside each pair."""
    for row, pair in enumerate(pairs):
        key = 0
        for offset in range(pair["target_length"]):
            position = pair["target_start"] + offset
            for link in range(target.link_bounds[position], target.link_bounds[position + 1]):
                key = mix(key, offset << 16 | target.partners[link] - pair["source_start"])
        keys[row] = key


@lean_kernel
def _links_sort_later(side: Side, phrases: NDArray[np.int32], one: int, other: int) -> bool:
    """Compare two phrases' links as Python would compare lists of each token's partners."""
    for offset in range(phrases[one, 1]):
        at, other_at = phrases[one, 0] + offset, phrases[other, 0] + offset
        link, other_link = side.link_bounds[at], side.link_bounds[other_at]
        count = side.link_bounds[at + 1] - link
        other_count = side.link_bounds[other_at + 1] - other_link
        for n in range(min(count, other_count)):
            partner = side.partners[link + n] - phrases[one, 2]
            other_partner = side.partners[other_link + n] - phrases[other, 2]
            if partner != other_partner:
                return bool(partner > other_partner)
        if count != other_count:
            return bool(count > other_count)
    return False


@lean_kernel
def choose_link_patterns(
    side: Side,
    phrases: NDArray[np.int32],
    numbers: NDArray[np.int32],
    counts: NDArray[np.int64],
    chosen: NDArray[np.int32],
) -> None:
    """Set `chosen[number]` to that pair's commonest pattern, breaking ties as Moses does.

    Each pattern has a row in `phrases`: its start and length on `side`, and its start on the other.
    """
    for pattern, number in enumerate(numbers):
        best = chosen[number]
        if (
            best < 0
            or counts[pattern] > counts[best]
            or (counts[pattern] == counts[best] and _links_sort_later(side, phrases, pattern, best))
        ):
            chosen[number] = pattern

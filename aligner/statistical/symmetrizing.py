"""Joining two one-way alignments by the heuristics of Koehn et al. (2005), as Moses does."""

import logging
from collections.abc import Iterator
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.kernels.compiling import kernel
from bitext.links import LinkArrays, Links, read_link_blocks, read_links
from bitext.runtime.workers import map_shards
from bitext.text.lines import TextSource, check_one_stdin, name_of

_log = logging.getLogger(__name__)

# For each growing heuristic, how many of a link's two words must be free in the final step.
_FREE_WORDS_AT_END = {"grow-diag": 3, "grow-diag-final": 1, "grow-diag-final-and": 2}
HEURISTICS = ("forward", "reverse", "intersection", "union", *_FREE_WORDS_AT_END)

# The order in which `symal` tries a link's neighbours, which decides ties. Rows are the steps -1, 0
# and 1 in the source, and columns are those in the target.
_NO_STEP = 8
_STEP_RANKS = np.array([(4, 1, 6), (0, _NO_STEP, 2), (5, 3, 7)])
_LAST_KEY = 2**62


def symmetrize(
    forward: Links | TextSource, reverse: Links | TextSource, heuristic: str = "grow-diag-final-and"
) -> Links:
    """Join the links of two one-way aligners. Each is `Links`, a path, or lines of links.

    Args:
        forward: Links in which each target word has at most one, with the source first.
        reverse: Links in which each source word has at most one, also with the source first.
        heuristic: One of `HEURISTICS`, such as `grow-diag-final-and`.
    """
    if heuristic not in HEURISTICS:
        raise UserError(f"unknown heuristic '{heuristic}'. Choose from {', '.join(HEURISTICS)}")
    forward = forward if isinstance(forward, Links) else read_links(forward)
    reverse = reverse if isinstance(reverse, Links) else read_links(reverse)
    if len(forward) != len(reverse):
        raise UserError(f"the forward links have {len(forward)} lines, the reverse {len(reverse)}")
    bounds, size = np.zeros(len(forward) + 1, np.int64), len(forward.source) + len(reverse.source)
    positions, found = np.empty((2, size), np.int32), np.empty((2, size), bool)
    _unite(forward.arrays, reverse.arrays, bounds, positions, found)
    union = Links(bounds, *positions[:, : bounds[-1]])
    return union.only(
        choose_links(union, found[0, : bounds[-1]], found[1, : bounds[-1]], heuristic)
    )


@kernel
def _unite(
    forward: LinkArrays,
    reverse: LinkArrays,
    bounds: NDArray[np.int64],
    positions: NDArray[np.int32],
    found: NDArray[np.bool_],
) -> None:
    """Merge the two directions' sorted lines. `found` says which direction has each link."""
    size = a = b = 0
    for line in range(len(bounds) - 1):
        a_end, b_end = forward[0][line + 1], reverse[0][line + 1]
        while a < a_end or b < b_end:
            ours = np.int64(forward[1][a]) << 32 | forward[2][a] if a < a_end else _LAST_KEY
            theirs = np.int64(reverse[1][b]) << 32 | reverse[2][b] if b < b_end else _LAST_KEY
            key = min(ours, theirs)
            positions[0, size], positions[1, size] = key >> 32, key & 0xFFFFFFFF
            found[0, size], found[1, size] = ours == key, theirs == key
            size, a, b = size + 1, a + (ours == key), b + (theirs == key)
        bounds[line + 1] = size


def symmetrize_files(
    forward: TextSource,
    reverse: TextSource,
    heuristic: str = "grow-diag-final-and",
    *,
    swap_reverse: bool | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Iterator[Links]:
    """`symmetrize` block by block, so that the files may be of any length.

    `swap_reverse` says that `reverse` has the target first. By default only an A3 file has.
    """
    blocks = _both_ways(forward, reverse, swap_reverse, encoding)
    return map_shards(lambda ways: symmetrize(*ways, heuristic), blocks, threads)


def _both_ways(
    forward: TextSource, reverse: TextSource, swap: bool | None, encoding: str
) -> Iterator[tuple[Links, Links]]:
    names = name_of(forward, "the forward links"), name_of(reverse, "the reverse links")
    check_one_stdin(forward, reverse)
    files = (
        read_link_blocks(f, 0, encoding, n) for f, n in zip((forward, reverse), names, strict=True)
    )
    pairs = zip_longest(*files)
    done, styles = 0, ["links", "links"]
    for pair in pairs:
        styles = [block.style if block else old for block, old in zip(pair, styles, strict=True)]
        ways = [block.possible if block else Links.from_lists([]) for block in pair]
        size = max(map(len, ways))
        if any(len(way) < size and s != "wpt" for way, s in zip(ways, styles, strict=True)):
            totals, size = [done + len(way) for way in ways], min(map(len, ways))
            has_more = any(way.bounds[size] < len(way.source) for way in ways)
            for rest in pairs:
                totals = [n + len(b.sure if b else ()) for n, b in zip(totals, rest, strict=True)]
                has_more |= any(len(block.possible.source) for block in rest if block)
            counts = f"{names[0]} has {totals[0]} lines but {names[1]} has {totals[1]}"
            if has_more:
                raise UserError(counts)
            _log.info(f"{counts}. The extra lines are blank, and are left out")
        swap = styles[1] == "giza" if swap is None else swap
        ours, theirs = ways[0].resized(size), (ways[1].swapped() if swap else ways[1]).resized(size)
        if not done and _shared(ours, theirs.swapped()) > 1.5 * _shared(ours, theirs) + 5:
            flag = "--no-swap-reverse" if swap else "--swap-reverse"
            _log.warning(f"{names[1]} agrees far better with its sides exchanged. See {flag}")
        yield ours, theirs
        done += size


def _shared(ours: Links, theirs: Links) -> int:
    return int(ours.count_shared(theirs).sum())


def choose_links(
    links: Links, forward: NDArray[np.bool_], reverse: NDArray[np.bool_], heuristic: str
) -> NDArray[np.bool_]:
    """Which of `links` the heuristic keeps, given those that each direction has."""
    kept = forward & reverse
    if heuristic not in _FREE_WORDS_AT_END:
        simple = {"forward": forward, "reverse": reverse, "union": forward | reverse}
        return simple.get(heuristic, kept)
    union = links.only(is_found := forward | reverse)
    longest = max(union.source.max(initial=0), union.target.max(initial=0))
    grown, most_links = kept[is_found], np.diff(union.bounds).max(initial=0)
    _grow(
        union.arrays,
        forward[is_found],
        _FREE_WORDS_AT_END[heuristic],
        np.ones((2, longest + 1), np.int8),
        np.empty(longest + 4, np.int32),
        np.empty((2, most_links), np.int64),
        grown,
    )
    kept[is_found] = grown
    return kept


@kernel
def _grow(
    links: LinkArrays,
    forward: NDArray[np.bool_],
    free_at_end: int,
    free: NDArray[np.int8],
    starts: NDArray[np.int32],
    buffers: NDArray[np.int64],
    kept: NDArray[np.bool_],
) -> None:
    """Extend `kept`, visiting each line's links by target and then by source, as `symal` does."""
    bounds, source, target = links
    for line in range(len(bounds) - 1):
        first, end = bounds[line], bounds[line + 1]
        order, visited = buffers[0, : end - first], buffers[1, : end - first]
        _order_by_target(target, first, starts, order)
        for link in order:
            if kept[link]:
                free[0, source[link]] = free[1, target[link]] = 0
        # Words never become free again, so a second visit to a link would add nothing.
        visited[:], growing = 0, True
        while growing:
            growing = False
            for place, link in enumerate(order):
                if visited[place] or not kept[link]:
                    continue
                visited[place], i, j = 1, source[link], target[link]
                while True:
                    chosen, rank = -1, _NO_STEP
                    for other in order[starts[j] : starts[j + 3]]:
                        step = source[other] - i + 1
                        if 0 <= step <= 2 and free[0, source[other]] | free[1, target[other]]:
                            own = _STEP_RANKS[step, target[other] - j + 1]
                            chosen, rank = other if own < rank else chosen, min(own, rank)
                    if chosen < 0:
                        break
                    kept[chosen] = growing = True
                    free[0, source[chosen]] = free[1, target[chosen]] = 0
        for direction in (True, False):
            for link in order:
                i, j = source[link], target[link]
                if free[0, i] + free[1, j] >= free_at_end and forward[link] == direction:
                    kept[link] = True
                    free[0, i] = free[1, j] = 0
        for link in order:
            free[0, source[link]] = free[1, target[link]] = 1


@kernel
def _order_by_target(
    target: NDArray[np.int32], first: int, starts: NDArray[np.int32], order: NDArray[np.int64]
) -> None:
    """Sort a line's links by counting. Those of target j begin at `order[starts[j + 1]]`."""
    last = 0
    for link in range(first, first + len(order)):
        last = max(last, target[link])
    starts[: last + 4] = 0
    for link in range(first, first + len(order)):
        starts[target[link] + 1] += 1
    for j in range(1, last + 4):
        starts[j] += starts[j - 1]
    for link in range(first + len(order) - 1, first - 1, -1):
        starts[target[link] + 1] -= 1
        order[starts[target[link] + 1]] = link

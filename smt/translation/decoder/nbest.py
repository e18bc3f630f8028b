"""The best distinct translations in a finished search.

A path runs from the last hypothesis back to the empty one. Each path but the best is another path
with one more detour: it takes a merged, worse hypothesis in place of the one that was kept.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import lean_kernel
from bitext.kernels.hashing import Slots, claim, mix, new_slots
from smt.translation.decoder.heap import HEAP_ITEM, pop, push
from smt.translation.decoder.records import NONE, Records

PATHS_PER_TRANSLATION = 20
"""As in Moses, at most this many paths are tried for each translation asked for."""

_PATH = np.dtype([("parent", np.int32), ("kept", np.int32), ("taken", np.int32)])


class Paths(NamedTuple):
    steps: NDArray[np.int32]
    """The hypotheses along each path in turn, in the order of the output."""
    lengths: NDArray[np.int32]
    scores: NDArray[np.float64]
    """Each path's score, less the best one's."""


def best_paths(
    hypotheses: Records, best: int, options: Records, words: NDArray[np.int32], wanted: int
) -> Paths:
    """Up to `wanted` paths with distinct words, best first."""
    longest = int(hypotheses[best]["gap"])
    tries = 1 if wanted == 1 else wanted * PATHS_PER_TRANSLATION
    paths = np.empty(tries * (longest + 1) + 1, _PATH)
    steps, lengths = np.empty((wanted, longest), np.int32), np.zeros(wanted, np.int32)
    heap, detours = np.empty(len(paths), HEAP_ITEM), np.empty(longest + 1, np.int32)
    scores = np.empty(wanted)
    found = _enumerate(
        hypotheses,
        best,
        options,
        words,
        tries,
        paths,
        heap,
        detours,
        new_slots(wanted),
        steps,
        lengths,
        scores,
    )
    used = np.arange(longest)[::-1] < lengths[:found, None]
    return Paths(steps[:found, ::-1][used], lengths[:found], scores[:found])


@lean_kernel
def _trace(
    hypotheses: Records,
    paths: Records,
    path: int,
    detours: NDArray[np.int32],
    steps: NDArray[np.int32],
) -> int:
    """Write a path's hypotheses, last first, and count them."""
    waiting = 0
    while path != NONE:
        detours[waiting] = path
        waiting, path = waiting + 1, paths[path]["parent"]
    length, hypothesis = 0, paths[0]["kept"]
    while hypothesis != 0:
        while waiting and paths[detours[waiting - 1]]["kept"] == hypothesis:
            waiting -= 1
            hypothesis = paths[detours[waiting]]["taken"]
        steps[length] = hypothesis
        length, hypothesis = length + 1, hypotheses[hypothesis]["previous"]
    return length


@lean_kernel
def _output_key(
    hypotheses: Records, options: Records, words: NDArray[np.int32], steps: NDArray[np.int32]
) -> int:
    key = 0
    for step in steps:
        option = options[hypotheses[step]["option"]]
        for offset in range(option["length"] - 1, -1, -1):
            key = mix(key, words[option["first_word"] + offset])
    return key


@lean_kernel
def _enumerate(
    hypotheses: Records,
    best: int,
    options: Records,
    words: NDArray[np.int32],
    tries: int,
    paths: Records,
    heap: Records,
    detours: NDArray[np.int32],
    seen: Slots,
    steps: NDArray[np.int32],
    lengths: NDArray[np.int32],
    scores: NDArray[np.float64],
) -> int:
    paths[0]["parent"], paths[0]["kept"], paths[0]["taken"] = NONE, best, best
    push(heap, 0, 0.0, 0)
    listed, found = 1, 0
    for tried in range(tries):
        if tried == listed or found == len(lengths):
            break
        score, path = pop(heap, listed - tried)
        scores[found] = score
        lengths[found] = _trace(hypotheses, paths, path, detours, steps[found])
        key = _output_key(hypotheses, options, words, steps[found, : lengths[found]])
        found += seen[claim(seen, 1, key, found)]["value"] == found
        # Next come a worse choice at this path's own detour, and a new detour anywhere before it.
        parent, kept, current = paths[path]["parent"], paths[path]["kept"], paths[path]["taken"]
        while current != 0:
            worse = hypotheses[current]["next_merged"]
            if worse != NONE:
                new = paths[listed]
                new["parent"], new["kept"], new["taken"] = parent, kept, worse
                loss = hypotheses[current]["score"] - hypotheses[worse]["score"]
                push(heap, listed - tried - 1, score - loss, listed)
                listed += 1
            current = hypotheses[current]["previous"]
            parent, kept = path, current
    return found

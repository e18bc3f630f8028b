"""Beam search with cube pruning (Huang and Chiang 2007).

Stack n holds hypotheses that translate n words, in groups with the same coverage and last position.
A group and a span that may follow it make a grid: hypotheses one way and options the other, both
best first. A stack is filled from the corners of all its grids outwards, best candidate first.
"""

import numpy as np
from numpy.typing import NDArray

from bitext.compiled import lean_kernel
from smt.decoder.future import estimate_rest, estimate_spans, jumps_owed
from smt.decoder.heap import pop, push
from smt.decoder.hypotheses import group_key, merge_key, score_step
from smt.decoder.records import NONE, Scoring, Workspace
from smt.hashing import claim, mix
from smt.lm.trie import START

NEIGHBOURS_PER_POP = 3
"""On average at most: a worse hypothesis, a worse option, and a share of the whole rows."""

_ROW = 20


@lean_kernel
def _list_corners(spans: NDArray[np.int32], scoring: Scoring, room: Workspace, stack: int) -> int:
    """Put the corner of each grid that leads to this stack among the candidates, unscored."""
    corners, limit = 0, scoring.distortion_limit
    for length in range(1, min(stack, spans.shape[1]) + 1):
        for group in range(room.stacks[stack - length], room.stacks[stack - length + 1]):
            best = room.hypotheses[room.groups[group]]
            # A jump must be within the limit, and so must the jump back to the gap.
            last_start = min(len(spans) - length, max(best["gap"], best["gap"] + limit - length))
            for start in range(best["gap"], last_start + 1):
                covered = (1 << length) - 1 << start - best["gap"]
                if (
                    covered & best["window"]
                    or abs(start - best["end"]) > limit
                    or spans[start, length - 1, 0] == spans[start, length - 1, 1]
                ):
                    continue
                gap, window = best["gap"], best["window"] | covered
                while window & 1:
                    gap, window = gap + 1, window >> 1
                new = room.candidates[corners]
                new["previous"], new["option"] = room.groups[group], spans[start, length - 1, 0]
                new["start"], new["end"] = start, start + length
                new["gap"], new["window"] = gap, window
                owed = jumps_owed(len(spans), gap, window, new["end"])
                rest = estimate_rest(room.futures, gap, window)
                new["future"] = rest - scoring.distortion_weight * owed
                corners += 1
    return corners


@lean_kernel
def _add_neighbour(
    room: Workspace, stamp: int, listed: int, beside: int, previous: int, option: int
) -> bool:
    """List another cell of the grid of the candidate `beside`, unless it has been listed."""
    key = mix(mix(mix(0, previous), option), room.candidates[beside]["start"])
    if room.slots[claim(room.slots, stamp, key, listed)]["value"] != listed:
        return False
    room.candidates[listed] = room.candidates[beside]
    room.candidates[listed]["previous"], room.candidates[listed]["option"] = previous, option
    return True


@lean_kernel
def _pop_best(
    spans: NDArray[np.int32], scoring: Scoring, room: Workspace, stack: int, stamp: int
) -> int:
    """Move the best candidates that cube pruning finds to the heap `popped`, and count them."""
    listed, scored = _list_corners(spans, scoring, room, stack), 0
    for pops in range(scoring.pop_limit):
        while scored < listed:
            new = room.candidates[scored]
            score_step(
                scoring, room.lm_cache, room.hypotheses[new["previous"]], new, stack == len(spans)
            )
            push(room.heap, scored - pops, new["score"] + new["future"], scored)
            scored += 1
        if scored == pops:
            return pops
        priority, best = pop(room.heap, scored - pops)
        push(room.popped, pops, priority, best)
        chosen = room.candidates[best]
        previous, option = chosen["previous"], chosen["option"]
        worse = room.hypotheses[previous]["next_in_group"]
        if worse != NONE:
            listed += _add_neighbour(room, stamp, listed, best, worse, option)
        # Context can lift an option far above its rank, so the very best try a whole row of them.
        width = _ROW if pops < scoring.pop_limit // _ROW else 1
        end = spans[chosen["start"], chosen["end"] - chosen["start"] - 1, 1]
        for other in range(option + 1, min(option + 1 + width, end)):
            listed += _add_neighbour(room, stamp, listed, best, previous, other)
    return scoring.pop_limit


@lean_kernel
def _fill_stack(
    scoring: Scoring, room: Workspace, stack: int, stamp: int, first: int, pops: int, is_last: bool
) -> None:
    """Store the popped candidates from `first` on, best first, merged and grouped."""
    groups = room.stacks[stack]
    for index in range(first, first + pops):
        room.hypotheses[index] = room.candidates[pop(room.popped, first + pops - index)[1]]
        new = room.hypotheses[index]
        new["next_in_group"] = new["next_merged"] = NONE
        key = 0 if is_last else merge_key(scoring.options, len(scoring.lm_weights), new)
        chain = room.slots[claim(room.slots, stamp, key, NONE)]
        if chain["value"] != NONE:
            room.hypotheses[chain["value"]]["next_merged"] = index
        else:
            group = room.slots[claim(room.slots, stamp, group_key(new), NONE)]
            if group["value"] != NONE:
                room.hypotheses[group["value"]]["next_in_group"] = index
            else:
                room.groups[groups] = index
                groups += 1
            group["value"] = index
        chain["value"] = index
    room.stacks[stack + 1] = groups


@lean_kernel
def search(spans: NDArray[np.int32], scoring: Scoring, room: Workspace, first_token: int) -> int:
    """The best complete hypothesis of one sentence; all the others are merged into it.

    Hypothesis 0 is the empty one. `first_token` must grow from one sentence to the next.
    """
    estimate_spans(spans, scoring.options, room.futures)
    empty = room.hypotheses[0]
    empty["option"] = empty["start"] = empty["next_in_group"] = empty["next_merged"] = NONE
    for model in range(len(scoring.lm_weights)):
        empty["states"][model] = START
    room.stacks[1] = 1
    best, stored = 0, 1
    for stack in range(1, len(spans) + 1):
        stamp = 2 * (first_token + stack)
        pops = _pop_best(spans, scoring, room, stack, stamp)
        _fill_stack(scoring, room, stack, stamp + 1, stored, pops, stack == len(spans))
        best, stored = stored, stored + pops
    return best

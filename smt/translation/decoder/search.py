"""Beam search with cube pruning (Huang and Chiang 2007).

Stack n holds hypotheses that translate n words, in groups with the same coverage and last position.
A group and a span that may follow it make a grid: a row for each hypothesis and a column for each
option, both best first. A stack is filled from the corners of all its grids outwards. Taking a
candidate lists the next options of its row and opens the row below, so no cell is reached twice.
"""

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import lean_kernel
from bitext.kernels.hashing import claim, mix
from bitext.kernels.wrapping import wrapping_add
from smt.lm.trie import START
from smt.translation.decoder import bins
from smt.translation.decoder.candidates import list_options, open_row, score_deferred
from smt.translation.decoder.context import Context, score_span
from smt.translation.decoder.future import estimate_rest, estimate_spans, jumps_owed
from smt.translation.decoder.records import NONE, Scoring, Workspace
from smt.translation.decoder.zones import Limits, may_follow

OPTIONS_PER_POP = 2
"""Context can lift an option far above its rank, so one at a time would miss too many."""


@lean_kernel
def search(
    spans: NDArray[np.int32],
    limits: Limits,
    scoring: Scoring,
    context: Context,
    workspace: Workspace,
    first_token: int,
) -> int:
    """The best complete hypothesis of one sentence; all the others are merged into it.

    Hypothesis 0 is the empty one. `first_token` is the sentence's place in its shard.
    """
    estimate_spans(spans, scoring.options, workspace.futures)
    empty = workspace.hypotheses[0]
    empty["option"] = empty["start"] = empty["next_in_group"] = empty["next_merged"] = NONE
    for model in range(len(scoring.lm_weights)):
        empty["states"][model] = START
    workspace.stacks[1] = 1
    best, stored = 0, 1
    for stack in range(1, len(spans) + 1):
        is_last = stack == len(spans)
        grids = _list_grids(spans, limits, scoring, context, workspace, first_token, stack)
        pops = _pop_best(scoring, workspace, grids, is_last)
        for number in workspace.order[: pops if context.width else 0]:
            candidate = workspace.candidates[np.uint64(number)]
            score_deferred(scoring, context, workspace, candidate, is_last)
        _sort_popped(workspace, pops)
        _fill_stack(scoring, workspace, stack, first_token + stack, stored, pops, is_last)
        best, stored = stored, stored + pops
    return best


@lean_kernel
def _list_grids(
    spans: NDArray[np.int32],
    limits: Limits,
    scoring: Scoring,
    context: Context,
    workspace: Workspace,
    first_token: int,
    stack: int,
) -> int:
    """List each grid that leads to this stack, and open its first row."""
    grids, limit = 0, scoring.distortion_limit
    is_free = not len(limits.zones) and not len(limits.orders)
    for length in range(1, min(stack, spans.shape[1]) + 1):
        for group in range(workspace.stacks[stack - length], workspace.stacks[stack - length + 1]):
            best = workspace.hypotheses[workspace.groups[group]]
            # A jump must be within the limit, and so must the jump back to the gap.
            last_start = min(len(spans) - length, max(best["gap"], best["gap"] + limit - length))
            for start in range(best["gap"], last_start + 1):
                covered = (1 << length) - 1 << start - best["gap"]
                first, end = spans[start, length - 1, 0], spans[start, length - 1, 1]
                if covered & best["window"] or abs(start - best["end"]) > limit or first == end:
                    continue
                if not (
                    is_free
                    or may_follow(limits, limit, best["gap"], best["window"], start, start + length)
                ):
                    continue
                grid = workspace.grids[grids]
                grid["first_option"], grid["end_option"] = first, end
                grid["start"], grid["end"] = start, start + length
                grid["score"] = 0
                if context.width:
                    grid["score"] = score_span(
                        context, first_token, best["gap"], best["window"], start, start + length
                    )
                _cover(scoring, workspace, len(spans), best["gap"], best["window"] | covered, grid)
                open_row(scoring, workspace, grids, grids, workspace.groups[group])
                grids += 1
    return grids


@lean_kernel
def _cover(
    scoring: Scoring, workspace: Workspace, words: int, gap: int, window: int, grid: np.void
) -> None:
    """Set what follows from a grid's coverage."""
    while window & 1:
        gap, window = gap + 1, window >> 1
    owed = scoring.distortion_weight * jumps_owed(words, gap, window, grid["end"])
    grid["gap"], grid["window"] = gap, window
    grid["future"] = estimate_rest(workspace.futures, gap, window) - owed
    grid["group_key"] = mix(mix(np.int64(gap) << 32 | grid["end"], 0), window)
    before = grid["start"] - 1 - gap
    may_swap = before >= 0 and not window >> before & 1
    grid["merge_key"] = mix(grid["group_key"], grid["start"] if may_swap else NONE)


@lean_kernel
def _pop_best(scoring: Scoring, workspace: Workspace, grids: int, is_last: bool) -> int:
    """List the best candidates that cube pruning finds in `order`, and count them."""
    top, rows, listed, waiting = -np.inf, grids, 0, 0
    for row in range(grids):
        listed = list_options(scoring, workspace, row, 1, listed, is_last)
        top = max(top, workspace.candidates[row]["priority"])
    bins.clear(workspace.waiting)
    for pops in range(scoring.pop_limit):
        while waiting < listed:
            bins.push(
                workspace.waiting,
                top - workspace.candidates[np.uint64(waiting)]["priority"],
                waiting,
            )
            waiting += 1
        if pops == listed:
            return pops
        workspace.order[pops] = best = bins.pop(workspace.waiting)
        chosen = workspace.candidates[np.uint64(best)]
        own = workspace.rows[np.uint64(chosen["row"])]
        if own["worse"] != NONE:
            open_row(scoring, workspace, rows, own["grid"], own["worse"])
            listed = list_options(scoring, workspace, rows, 1, listed, is_last)
            rows, own["worse"] = rows + 1, NONE
        listed = list_options(scoring, workspace, chosen["row"], OPTIONS_PER_POP, listed, is_last)
    return scoring.pop_limit


@lean_kernel
def _sort_popped(workspace: Workspace, pops: int) -> None:
    """Sort `order`, best first. The bins leave little for an insertion sort to do."""
    top = -np.inf
    for popped in workspace.order[:pops]:
        top = max(top, workspace.candidates[np.uint64(popped)]["priority"])
    for popped in workspace.order[:pops]:
        distance = top - workspace.candidates[np.uint64(popped)]["priority"]
        bins.push(workspace.popped, distance, popped)
    for place in range(pops):
        candidate = bins.pop(workspace.popped)
        priority = workspace.candidates[np.uint64(candidate)]["priority"]
        while (
            place
            and workspace.candidates[np.uint64(workspace.order[place - 1])]["priority"] < priority
        ):
            workspace.order[place] = workspace.order[place - 1]
            place -= 1
        workspace.order[place] = candidate


@lean_kernel
def _fill_stack(
    scoring: Scoring,
    workspace: Workspace,
    stack: int,
    stamp: int,
    first: int,
    pops: int,
    is_last: bool,
) -> None:
    """Store the popped candidates as the hypotheses from `first` on, merged and grouped."""
    groups = workspace.stacks[stack]
    for index in range(first, first + pops):
        chosen = workspace.candidates[np.uint64(workspace.order[index - first])]
        row = workspace.rows[np.uint64(chosen["row"])]
        grid, new = workspace.grids[np.uint64(row["grid"])], workspace.hypotheses[np.uint64(index)]
        new["score"], new["option"] = chosen["score"], chosen["option"]
        new["previous"], new["orientation"] = row["previous"], row["orientation"]
        new["start"], new["end"] = grid["start"], grid["end"]
        new["gap"], new["window"] = grid["gap"], grid["window"]
        new["history"] = chosen["history"]
        new["next_in_group"] = new["next_merged"] = NONE
        option = scoring.options[np.uint64(chosen["option"])]
        key = wrapping_add(grid["merge_key"], option["forward_key"] ^ chosen["history"])
        for model in range(len(scoring.lm_weights)):
            new["states"][model] = chosen["states"][model]
            key = mix(key, chosen["states"][model])
        chain = workspace.slots[claim(workspace.slots, stamp, 0 if is_last else key, NONE)]
        if chain["value"] != NONE:
            workspace.hypotheses[chain["value"]]["next_merged"] = index
        else:
            group = workspace.slots[claim(workspace.slots, stamp, grid["group_key"], NONE)]
            if group["value"] != NONE:
                workspace.hypotheses[group["value"]]["next_in_group"] = index
            else:
                workspace.groups[groups] = index
                groups += 1
            group["value"] = index
        chain["value"] = index
    workspace.stacks[stack + 1] = groups

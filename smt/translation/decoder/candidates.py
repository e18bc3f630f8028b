"""Scoring one more phrase after a hypothesis."""

import numpy as np

from bitext.kernels.compiling import lean_kernel
from smt.lm.trie import END, advance
from smt.translation.decoder.context import Context, rescore
from smt.translation.decoder.records import NONE, Records, Scoring, Workspace
from smt.translation.phrases.table import DISCONTINUOUS, MONOTONE, SWAP


@lean_kernel
def open_row(
    scoring: Scoring, workspace: Workspace, number: int, grid: int, hypothesis: int
) -> None:
    """Work out what all the grid's options score alike after this hypothesis."""
    row, span = workspace.rows[np.uint64(number)], workspace.grids[np.uint64(grid)]
    previous = workspace.hypotheses[np.uint64(hypothesis)]
    jump, swapped = abs(span["start"] - previous["end"]), span["end"] == previous["start"]
    orientation = MONOTONE if jump == 0 else SWAP if swapped else DISCONTINUOUS
    row["score"] = previous["score"] + span["score"] - scoring.distortion_weight * jump
    if previous["option"] != NONE:
        row["score"] += scoring.options[previous["option"]]["reordering"][3 + orientation]
    row["grid"], row["previous"], row["orientation"] = grid, hypothesis, orientation
    row["unlisted"], row["worse"] = span["first_option"], previous["next_in_group"]


@lean_kernel
def list_options(
    scoring: Scoring, workspace: Workspace, number: int, most: int, listed: int, is_last: bool
) -> int:
    """Score a row's next options as the candidates from `listed` on. Returns where they end."""
    row = workspace.rows[np.uint64(number)]
    grid, previous = (
        workspace.grids[np.uint64(row["grid"])],
        workspace.hypotheses[np.uint64(row["previous"])],
    )
    first, row["unlisted"] = row["unlisted"], min(row["unlisted"] + most, grid["end_option"])
    for chosen in range(first, row["unlisted"]):
        option, new = scoring.options[np.uint64(chosen)], workspace.candidates[np.uint64(listed)]
        score = row["score"] + option["score"] + option["reordering"][np.uint64(row["orientation"])]
        for model in range(scoring.early_models):
            score += _score_words(scoring, workspace, model, previous, option, is_last, new)
        new["score"], new["priority"] = score, score + grid["future"]
        new["row"], new["option"], new["history"] = number, chosen, 0
        listed += 1
    return listed


@lean_kernel
def score_deferred(
    scoring: Scoring, context: Context, workspace: Workspace, candidate: np.void, is_last: bool
) -> None:
    """Replace the estimated part of a candidate's score by the true one."""
    option = scoring.options[np.uint64(candidate["option"])]
    row = workspace.rows[np.uint64(candidate["row"])]
    previous = workspace.hypotheses[np.uint64(row["previous"])]
    score, candidate["history"] = rescore(context, option, previous["history"])
    for model in range(scoring.early_models, len(scoring.lm_weights)):
        score += _score_words(scoring, workspace, model, previous, option, is_last, candidate)
    candidate["score"] += score - option["deferred"]
    candidate["priority"] += score - option["deferred"]


@lean_kernel
def _score_words(
    scoring: Scoring,
    workspace: Workspace,
    model: int,
    previous: np.void,
    option: np.void,
    is_last: bool,
    candidate: np.void,
) -> float:
    """One language model's weighted score of an option. The candidate gets its new state."""
    log10, state = 0.0, previous["states"][model]
    for position in range(option["first_word"], option["first_word"] + option["length"]):
        word = scoring.lm_words[np.uint64(position), model]
        step, state = _advance_cached(scoring, workspace.lm_cache, model, state, word)
        log10 += step
    if is_last:
        log10 += _advance_cached(scoring, workspace.lm_cache, model, state, END)[0]
    candidate["states"][model] = state
    return float(scoring.lm_weights[model] * log10)


@lean_kernel
def _advance_cached(
    scoring: Scoring, cache: Records, model: int, state: int, word: int
) -> tuple[float, int]:
    key = (np.int64(state) + 2 << 2 | model) << 30 ^ word
    spread = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)
    cached = cache[spread & np.uint64(len(cache) - 1)]
    if cached["key"] != key:
        cached["key"] = key
        cached["score"], cached["state"] = advance(scoring.language_models[model], state, word)
    return cached["score"], cached["state"]

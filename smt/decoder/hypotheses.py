"""Scoring one more phrase after a hypothesis, and telling which hypotheses are alike."""

import numpy as np

from bitext.compiled import lean_kernel
from smt.decoder.records import NONE, Records, Scoring
from smt.hashing import mix
from smt.lm.trie import END, advance
from smt.phrases.table import DISCONTINUOUS, MONOTONE, SWAP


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


@lean_kernel
def score_step(
    scoring: Scoring, cache: Records, previous: np.void, new: np.void, is_last: bool
) -> None:
    """Set the score, orientation and states of `new`, which has its option and span."""
    option = scoring.options[new["option"]]
    jump = abs(new["start"] - previous["end"])
    swapped = new["end"] == previous["start"]
    orientation = MONOTONE if jump == 0 else SWAP if swapped else DISCONTINUOUS
    score = previous["score"] + option["score"] - scoring.distortion_weight * jump
    score += option["reordering"][orientation]
    if previous["option"] != NONE:
        score += scoring.options[previous["option"]]["reordering"][3 + orientation]
    for model in range(len(scoring.lm_weights)):
        log10, state = 0.0, previous["states"][model]
        for position in range(option["first_word"], option["first_word"] + option["length"]):
            step, state = _advance_cached(
                scoring, cache, model, state, scoring.lm_words[model, position]
            )
            log10 += step
        if is_last:
            log10 += _advance_cached(scoring, cache, model, state, END)[0]
        score += scoring.lm_weights[model] * log10
        new["states"][model] = state
    new["score"], new["orientation"] = score, orientation


@lean_kernel
def group_key(hypothesis: np.void) -> int:
    """Equal for hypotheses that the same spans can follow."""
    return mix(mix(np.int64(hypothesis["gap"]) << 32 | hypothesis["end"], 0), hypothesis["window"])


@lean_kernel
def merge_key(options: Records, models: int, hypothesis: np.void) -> int:
    """Equal for hypotheses after which any further phrases score the same."""
    key = mix(group_key(hypothesis), options[hypothesis["option"]]["forward_key"])
    before = hypothesis["start"] - 1 - hypothesis["gap"]
    may_swap = before >= 0 and not hypothesis["window"] >> before & 1
    key = mix(key, hypothesis["start"] if may_swap else NONE)
    for model in range(models):
        key = mix(key, hypothesis["states"][model])
    return key

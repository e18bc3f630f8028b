"""The records and bundles of arrays that the search kernels work on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.hashing import Slots
from smt.lm.trie import Nodes
from smt.translation.decoder.bins import Bins
from smt.translation.moses_ini import MAX_LANGUAGE_MODELS

Records = NDArray[np.void]
NONE = -1
WINDOW = 62
"""How far past the first untranslated word a hypothesis can record what it has translated."""

OPTION = np.dtype(
    [
        ("score", np.float64),
        ("estimate", np.float64),  # the score, and the language models' with no context
        ("deferred", np.float64),  # the part of the score that is only an estimate
        ("forward_key", np.int64),  # equal for options that score the next phrase alike
        ("first_word", np.int32),
        ("length", np.int32),
        ("reordering", np.float32, 6),  # weighted
    ]
)

HYPOTHESIS = np.dtype(
    [
        ("score", np.float64),
        ("history", np.int64),  # see `Context`
        ("window", np.int64),  # bit b: word `gap + b` is translated
        ("gap", np.int32),  # the first untranslated word
        ("previous", np.int32),
        ("option", np.int32),
        ("start", np.int32),  # of the last source phrase
        ("end", np.int32),
        ("orientation", np.int32),
        ("next_in_group", np.int32),  # the next best with this coverage and end
        ("next_merged", np.int32),  # the next best that no later word can tell from this one
        ("states", np.int32, MAX_LANGUAGE_MODELS),
    ],
    align=True,
)

GRID = np.dtype(
    [
        ("score", np.float64),  # for taking this span next
        ("future", np.float64),
        ("window", np.int64),
        ("group_key", np.int64),  # equal for hypotheses that the same spans can follow
        ("merge_key", np.int64),  # and after which those spans have the same orientations
        ("gap", np.int32),
        ("start", np.int32),
        ("end", np.int32),
        ("first_option", np.int32),
        ("end_option", np.int32),
    ],
    align=True,
)

ROW = np.dtype(
    [
        ("score", np.float64),  # all that does not depend on the option
        ("grid", np.int32),
        ("previous", np.int32),
        ("orientation", np.int32),
        ("unlisted", np.int32),  # the first option that is not yet a candidate
        ("worse", np.int32),  # the hypothesis of the row below, until that is opened
    ],
    align=True,
)

CANDIDATE = np.dtype(
    [
        ("score", np.float64),
        ("priority", np.float64),
        ("history", np.int64),
        ("row", np.int32),
        ("option", np.int32),
        ("states", np.int32, MAX_LANGUAGE_MODELS),
    ],
    align=True,
)

CACHED_WORD = np.dtype([("key", np.int64), ("score", np.float32), ("state", np.int32)])


class Scoring(NamedTuple):
    """What stays the same for all the sentences of a job."""

    options: Records
    lm_words: NDArray[np.int32]
    """See `TranslationOptions`."""
    language_models: tuple[Nodes, ...]
    """Always `MAX_LANGUAGE_MODELS` of them, so that the search is compiled once."""
    lm_weights: NDArray[np.float64]
    """For log10 scores, and only of the models in use."""
    early_models: int
    """How many language models score every candidate. The others are deferred, as `Context` is."""
    distortion_weight: float
    distortion_limit: int
    pop_limit: int


class Workspace(NamedTuple):
    """The buffers of the search. They are large enough for the longest sentence of a shard."""

    hypotheses: Records
    grids: Records
    rows: Records
    candidates: Records
    waiting: Bins
    popped: Bins
    order: NDArray[np.int32]
    slots: Slots
    lm_cache: Records
    groups: NDArray[np.int32]
    """The best hypothesis of each group; stack n has `groups[stacks[n]:stacks[n + 1]]`."""
    stacks: NDArray[np.int32]
    futures: NDArray[np.float64]
    """The best estimate for n words from position p, and in column 0 for all words from p."""

"""The features that look beyond a phrase's own pair: those of `smt.translation.context`.

They cost too much to score for every candidate. So each option carries an estimate of them, and the
search puts their true score in its place only for the candidates that it keeps.

The rest of the decoder knows no feature of this module by name. It calls `in_context` before the
search, `score_span` and `rescore` during it, and `path_features` after it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.simd import LANES, load, positive, spread, total
from bitext.text.vocabulary import bounds_of, expand_ranges, lengths_of, run_sums
from smt.translation.context import joint, order
from smt.translation.context.joint import HISTORY, LINKED, ROLES, Anchors
from smt.translation.context.network import WIDTH, Floats
from smt.translation.context.traits import EDGE, UNSEEN
from smt.translation.context.windows import Windows
from smt.translation.decoder.job import Job
from smt.translation.decoder.model import Model
from smt.translation.decoder.options import TranslationOptions
from smt.translation.decoder.records import Records
from smt.translation.moses_ini import FeatureKind

_WORD_BITS = 20
_WORD_MASK, _HISTORY_MASK = (1 << _WORD_BITS) - 1, (1 << HISTORY * _WORD_BITS) - 1
_UNSEEN_HISTORY = sum(UNSEEN << back * _WORD_BITS for back in range(HISTORY))
_REACH, _PARTS_OF_A_WORD = order.REACH, 1 + HISTORY


class Context(NamedTuple):
    """What the features need for the sentences of one shard.

    A history is one number, with the last few target words in it. At a sentence's start it is 0.
    """

    width: int
    """Of the joint network's hidden layer; 0 if the model has no networks."""
    source_parts: Floats
    target_parts: Floats
    words: NDArray[np.int32]
    """For each word of each option, its numbers among the source parts and the target parts."""
    joint_weight: float
    swap_odds: Floats
    swap_weights: tuple[float, float]


NO_CONTEXT = Context(
    0,
    *(np.zeros(0, np.float32), np.zeros(0, np.float32), np.zeros((0, 2), np.int32), 0.0),
    *(np.zeros((0, 0), np.float32), (0.0, 0.0)),
)


def in_context(
    model: Model,
    job: Job,
    weights: NDArray[np.float64],
    options: TranslationOptions,
    spans: NDArray[np.int32],
    lines: range,
) -> tuple[TranslationOptions, NDArray[np.int32], Context]:
    """Give each of the lines' spans its own copy of its options, ranked for its place."""
    if (networks := model.networks) is None:
        return options, spans, NO_CONTEXT
    bounds = job.bounds[lines.start : lines.stop + 1]
    traits = job.source_traits[bounds[0] : bounds[-1]]
    source = Windows.of(traits, bounds - bounds[0], networks.source.size)
    sizes = (spans[..., 1] - spans[..., 0]).ravel()
    owners = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
    options = options.take(expand_ranges(spans[..., 0].ravel(), sizes))
    anchors = _anchors(model, options, source, owners // spans.shape[1])

    words, numbers = np.unique(options.words, return_inverse=True)
    traits = np.vstack([np.full((2, 4), [[EDGE], [UNSEEN]], np.int32), job.target_traits[words]])
    columns = model.config.columns
    joint_weight, unlinked_weight = weights[columns(FeatureKind.JOINT)].tolist()
    odds_weight, count_weight = weights[columns(FeatureKind.WORD_ORDER)].tolist()
    context = Context(
        WIDTH * len(networks.joint),
        joint.source_parts(networks.joint, networks.layout, source),
        joint.target_parts(networks.joint, networks.layout, traits),
        np.column_stack([len(ROLES) * anchors.tokens + anchors.roles, numbers + 2]).astype("i4"),
        joint_weight,
        order.swap_odds(networks.order, source),
        (odds_weight, count_weight),
    )

    records, estimates = options.records, np.empty(len(owners))
    _estimate_joint(context, records, estimates)
    unlinked = run_sums(anchors.roles != LINKED, bounds_of(records["length"]))
    options.features[:, columns(FeatureKind.JOINT).stop - 1] = unlinked
    records["deferred"] += joint_weight * estimates
    for field in "score", "estimate":
        records[field] += joint_weight * estimates + unlinked_weight * unlinked
    ends = bounds_of(sizes).astype(np.int32)
    own_spans = np.column_stack([ends[:-1], ends[1:]]).reshape(spans.shape)
    return options.reordered(np.lexsort((-records["estimate"], owners))), own_spans, context


def path_features(
    model: Model,
    context: Context,
    options: Records,
    hypotheses: Records,
    lengths: NDArray[np.int32],
    first_tokens: NDArray[np.int64],
    features: NDArray[np.float64],
) -> None:
    """Fill in the features of whole paths, given each one's length and its sentence's start."""
    if context.width:
        values, columns = np.zeros((len(lengths), 3)), model.config.columns
        _path_values(context, options, hypotheses, bounds_of(lengths), first_tokens, values)
        features[:, columns(FeatureKind.JOINT).start] = values[:, 0]
        features[:, columns(FeatureKind.WORD_ORDER)] = values[:, 1:]


def _anchors(
    model: Model, options: TranslationOptions, source: Windows, starts: NDArray[np.int32]
) -> Anchors:
    """All the words of a guess are taken to translate its first token."""
    bounds, is_pair = bounds_of(options.records["length"]), options.pairs >= 0
    pairs = model.table.pairs.take(options.pairs[is_pair])
    link_bounds, sources, targets = model.table.text.links(pairs)
    counts, guessed = lengths_of(link_bounds), options.records["length"][~is_pair]
    sources = np.append(sources + starts[is_pair].repeat(counts), starts[~is_pair].repeat(guessed))
    targets = np.append(
        targets + bounds[:-1][is_pair].repeat(counts), expand_ranges(bounds[:-1][~is_pair], guessed)
    )
    return Anchors.of(source, (sources.astype("i4"), targets.astype("i4")), bounds, starts)


@lean_kernel
def score_span(context: Context, first: int, gap: int, window: int, start: int, end: int) -> float:
    """The score of translating a span next, in a sentence that starts at the token `first`."""
    odds, count = _swaps(context, first, gap, window, start, end)
    return context.swap_weights[0] * odds + context.swap_weights[1] * count


@lean_kernel
def rescore(context: Context, option: np.void, history: int) -> tuple[float, int]:
    """An option's score after a history, and the new history."""
    value, history = _joint(context, option, history)
    return context.joint_weight * value, history


@lean_kernel
def _swaps(
    context: Context, first: int, gap: int, window: int, start: int, end: int
) -> tuple[float, int]:
    """The summed log odds of each word of a span overtaking each untranslated one, and how many."""
    odds, count = 0.0, 0
    for waiting in range(gap, start):
        if not window >> waiting - gap & 1:
            for distance in range(start - waiting, min(end - waiting, _REACH + 1)):
                odds, count = odds + context.swap_odds[first + waiting, distance - 1], count + 1
    return odds, count


@lean_kernel
def _joint(context: Context, option: np.void, history: int) -> tuple[float, int]:
    width, parts, products = context.width, context.target_parts, spread(np.float32(0))
    for position in range(option["first_word"], option["first_word"] + option["length"]):
        anchor, word = context.words[np.uint64(position), 0], context.words[np.uint64(position), 1]
        for lane in range(0, width, LANES):
            hidden = load(context.source_parts, anchor * width + lane)
            for back in range(HISTORY):
                part = _PARTS_OF_A_WORD * (history >> back * _WORD_BITS & _WORD_MASK) + back + 1
                hidden = hidden + load(parts, part * width + lane)
            output = load(parts, _PARTS_OF_A_WORD * word * width + lane)
            products = products + positive(hidden) * output
        history = (history << _WORD_BITS | word) & _HISTORY_MASK
    return total(products) * WIDTH / width, history


@kernel
def _estimate_joint(context: Context, options: Records, values: NDArray[np.float64]) -> None:
    for number in range(len(options)):
        values[number] = _joint(context, options[number], _UNSEEN_HISTORY)[0]


@kernel
def _path_values(
    context: Context,
    options: Records,
    hypotheses: Records,
    bounds: NDArray[np.int64],
    first_tokens: NDArray[np.int64],
    values: NDArray[np.float64],
) -> None:
    for path, first in enumerate(first_tokens):
        gap = window = history = 0
        for step in hypotheses[bounds[path] : bounds[path + 1]]:
            value, history = _joint(context, options[step["option"]], history)
            odds, count = _swaps(context, first, gap, window, step["start"], step["end"])
            values[path, 0] += value
            values[path, 1] += odds
            values[path, 2] += count
            gap, window = step["gap"], step["window"]

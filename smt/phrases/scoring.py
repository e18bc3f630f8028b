"""Counting phrase pairs, and turning the counts into Moses' phrase and reordering scores."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.shards import map_shards
from smt.hashing import Keys, number_keys, row_keys
from smt.phrases import extraction
from smt.phrases.lexical import LexicalTable
from smt.phrases.linked_text import LinkedText, Side
from smt.phrases.smoothing import Smoothing, Totals, phrase_probabilities
from smt.phrases.table import PAIR, Pairs, PhraseTable, PhraseText
from smt.sharding import positions_by_word

_TOKENS_IN_SHARD = 15_000
_ORIENTATION_PRIOR = 0.5


class _Counted(NamedTuple):
    """One row for each distinct pair."""

    pairs: Pairs
    counts: NDArray[np.int32]
    sources: NDArray[np.int32]
    """Source phrases, numbered within the shard."""
    target_keys: Keys
    lexical_weights: NDArray[np.float32]
    orientations: NDArray[np.int32]


def train_phrase_table(
    linked: LinkedText,
    lexical: tuple[LexicalTable, LexicalTable],
    longest: int = 7,
    smoothing: Smoothing = "none",
    threads: int | None = None,
) -> PhraseTable:
    """All pairs of up to `longest` words a side, with msd-bidirectional-fe reordering scores."""
    if not len(linked.target.partners):
        raise UserError("no words are linked, so there are no phrases to learn")
    source, target = linked.source, linked.target
    text = PhraseText(
        linked.source_words,
        linked.target_words,
        source.words,
        target.words,
        target.link_bounds,
        target.partners,
    )
    count = partial(_count_shard, text, source, target, lexical, longest)
    shards = list(map_shards(count, positions_by_word(source.words, _TOKENS_IN_SHARD), threads))
    first_source = 0
    for shard in shards:
        shard.sources[:] += first_source
        first_source = shard.sources.max(initial=first_source - 1) + 1
    whole = _Counted(*map(np.concatenate, zip(*shards, strict=True)))
    del shards
    if not len(whole.pairs):
        raise UserError(f"the links allow no phrase pair of up to {longest} words")

    sources = Totals.of(whole.sources, whole.counts)
    targets = Totals.of(number_keys(whole.target_keys)[0], whole.counts)
    scores = np.empty((len(whole.pairs), 4), np.float32)
    scores[:, 0] = phrase_probabilities(whole.counts, targets, sources, smoothing)
    scores[:, 2] = phrase_probabilities(whole.counts, sources, targets, smoothing)
    scores[:, 1::2] = whole.lexical_weights
    rows, firsts = number_keys(row_keys(whole.orientations))
    whole.pairs["reordering"] = rows + 1
    smoothed = whole.orientations[firsts] + _ORIENTATION_PRIOR
    reordering = np.vstack([np.ones(6), smoothed / smoothed[:, :3].sum(1, keepdims=True)])
    counts = np.column_stack([targets.tokens, sources.tokens, whole.counts])
    return PhraseTable.indexed(text, whole.pairs, scores, reordering.astype(np.float32), counts)


def _count_shard(
    text: PhraseText,
    source: Side,
    target: Side,
    lexical: tuple[LexicalTable, LexicalTable],
    longest: int,
    starts: NDArray[np.int32],
) -> _Counted:
    """Everything about the pairs that begin at `starts`, except totals by target phrase."""
    seen = np.zeros(extraction.extract(source, target, starts, longest, np.zeros(0, PAIR)), PAIR)
    extraction.extract(source, target, starts, longest, seen)
    sources, _ = number_keys(text.source_keys(seen))
    order = sources.argsort(kind="stable")
    seen, sources = seen.take(order), sources[order]
    target_keys = text.target_keys(seen)
    numbers, firsts = number_keys(sources, target_keys)
    orientations = np.zeros((len(firsts), 6), np.int32)
    extraction.count_orientations(source, target, seen, numbers, orientations)

    pattern_keys = np.empty(len(seen), np.int64)
    extraction.link_pattern_keys(target, seen, pattern_keys)
    patterns, examples = number_keys(numbers, pattern_keys)
    commonest = partial(_commonest, seen.take(examples), numbers[examples], np.bincount(patterns))
    by_source, by_target = (
        commonest(source, "source", "target"),
        commonest(target, "target", "source"),
    )
    weights = (
        lexical[0].weights(by_source["source_start"], by_source["source_length"]),
        lexical[1].weights(by_target["target_start"], by_target["target_length"]),
    )
    return _Counted(
        by_target,
        np.bincount(numbers).astype(np.int32),
        sources[firsts],
        target_keys[firsts],
        np.maximum(np.column_stack(weights), np.finfo(np.float32).tiny).astype(np.float32),
        orientations,
    )


def _commonest(
    examples: Pairs,
    numbers: NDArray[np.int32],
    counts: NDArray[np.int64],
    side: Side,
    name: str,
    other_name: str,
) -> Pairs:
    """For each pair, an example of its commonest links, as seen from the side called `name`."""
    columns = (f"{name}_start", f"{name}_length", f"{other_name}_start")
    phrases = np.column_stack([examples[column] for column in columns])
    chosen = np.full(numbers.max(initial=-1) + 1, -1, np.int32)
    extraction.choose_link_patterns(side, phrases, numbers, counts, chosen)
    return examples.take(chosen)

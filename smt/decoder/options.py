"""The best few translations of each phrase in some sentences, scored as far as they can be alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.vocabulary import bounds_of, expand_ranges
from smt.decoder.job import Job
from smt.decoder.model import Model
from smt.decoder.records import OPTION, Records
from smt.hashing import number_keys, row_keys, run_keys
from smt.lm.trie import ROOT
from smt.mosesfiles.config import Kind
from smt.phrases.table import NO_REORDERING

LOWEST_SCORE = -100.0
"""Moses' floor for a log probability, and what each unknown word scores."""

_GUESS_SCORES = 4  # A guess's probability stands for this many of a table's scores.


@dataclass(frozen=True)
class Options:
    """The n words from token p have the options `spans[p, n - 1, 0]:spans[p, n - 1, 1]`, best first."""

    spans: NDArray[np.int32]
    records: Records
    words: NDArray[np.int32]
    pairs: NDArray[np.int32]
    """Each option's row of the phrase table, or -1 for a guess."""
    features: NDArray[np.float32]
    """The values that do not depend on context."""
    reordering: NDArray[np.float32]


class _Candidates(NamedTuple):
    phrases: NDArray[np.int32]
    pairs: NDArray[np.int32]
    lengths: NDArray[np.int32]
    words: NDArray[np.int32]
    probabilities: NDArray[np.float32]


def collect_options(model: Model, job: Job, weights: NDArray[np.float64], lines: range) -> Options:
    bounds = job.bounds[lines.start : lines.stop + 1]
    span_phrases, from_table = _look_up(model, job, bounds)
    unknown = job.unknown[bounds[0] : bounds[-1]]
    first_unknown = span_phrases.max(initial=0) + 1
    guessed, which = np.unique(unknown[unknown >= 0], return_inverse=True)
    span_phrases[unknown >= 0, 0] = first_unknown + which
    guesses = _guesses(job, guessed, first_unknown, model.table.scores.shape[1])
    found = _Candidates(*map(np.concatenate, zip(from_table, guesses, strict=True)))

    features = _features(model, found, len(weights))
    scores = np.einsum("of,f->o", features, weights)
    word_bounds = bounds_of(found.lengths)
    estimates = scores + _estimate_fluency(model, job, weights, found.words, word_bounds)
    kept = _best_of_each(found.phrases, estimates, model.config.table_limit or len(scores))

    pairs = found.pairs[kept]
    rows = np.where(pairs < 0, NO_REORDERING, model.table.pairs["reordering"][pairs])
    reordering = _floored_log(model.table.reordering[rows])
    records = np.zeros(len(kept), OPTION)
    records["score"], records["estimate"] = scores[kept], estimates[kept]
    records["length"] = found.lengths[kept]
    records["first_word"] = bounds_of(records["length"])[:-1]
    if model.config.of_kind(Kind.REORDERING):
        records["reordering"] = reordering * weights[model.config.columns(Kind.REORDERING)]
        records["forward_key"] = row_keys(reordering[:, 3:])
    phrase_bounds = bounds_of(np.bincount(found.phrases[kept], minlength=first_unknown))
    spans = np.stack([phrase_bounds[span_phrases], phrase_bounds[span_phrases + 1]], axis=2)
    words = found.words[expand_ranges(word_bounds[kept], records["length"])]
    return Options(spans.astype(np.int32), records, words, pairs, features[kept], reordering)


def _look_up(
    model: Model, job: Job, bounds: NDArray[np.int64]
) -> tuple[NDArray[np.int32], _Candidates]:
    """Number each span's phrase, with 0 for spans past a sentence's end, and find all its pairs."""
    table = model.table
    room = bounds[1:].repeat(np.diff(bounds)) - np.arange(bounds[0], bounds[-1])
    starts, extra_words = np.nonzero(room[:, None] > np.arange(table.longest_source))
    keys = run_keys(job.source, bounds[0] + starts, extra_words + 1)
    numbers, firsts = number_keys(keys)
    span_phrases = np.zeros((len(room), table.longest_source), np.int32)
    span_phrases[starts, extra_words] = numbers + 1
    first_pairs, sizes = table.find(keys[firsts]).T
    rows = expand_ranges(first_pairs, sizes)
    pairs = table.pairs.take(rows)
    return span_phrases, _Candidates(
        np.arange(1, len(firsts) + 1, dtype=np.int32).repeat(sizes),
        rows,
        pairs["target_length"].astype(np.int32),
        table.text.target[expand_ranges(pairs["target_start"], pairs["target_length"])],
        table.scores.take(rows, 0),
    )


def _guesses(job: Job, unknown: NDArray[np.int32], first_phrase: int, width: int) -> _Candidates:
    sizes = np.diff(job.guess_bounds)[unknown]
    guesses = expand_ranges(job.guess_bounds[unknown], sizes)
    lengths = np.diff(job.guess_word_bounds).astype(np.int32)[guesses]
    probabilities = np.ones((len(guesses), width), np.float32)
    probabilities[:, :_GUESS_SCORES] = job.guess_probabilities[guesses, None]
    return _Candidates(
        (first_phrase + np.arange(len(unknown), dtype=np.int32)).repeat(sizes),
        np.full(len(guesses), -1, np.int32),
        lengths,
        job.guess_words[expand_ranges(job.guess_word_bounds[guesses], lengths)],
        probabilities,
    )


def _floored_log(probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(probabilities), np.float32(LOWEST_SCORE))


def _features(model: Model, found: _Candidates, width: int) -> NDArray[np.float32]:
    features, columns = np.zeros((len(found.pairs), width), np.float32), model.config.columns
    features[:, columns(Kind.WORDS)] = -found.lengths[:, None]
    features[:, columns(Kind.PHRASES)] = 1
    features[:, columns(Kind.TABLE)] = _floored_log(found.probabilities)
    features[found.pairs < 0, columns(Kind.UNKNOWN)] = LOWEST_SCORE
    return features


def _estimate_fluency(
    model: Model,
    job: Job,
    weights: NDArray[np.float64],
    words: NDArray[np.int32],
    bounds: NDArray[np.int64],
) -> NDArray[np.float64]:
    """The weighted language-model score of each phrase, with nothing before it."""
    values = model.lm_features(job.lm_words[:, words], bounds, ROOT)
    return np.einsum("om,m->o", values, weights[model.config.columns(Kind.LANGUAGE_MODEL)])


def _best_of_each(
    phrases: NDArray[np.int32], estimates: NDArray[np.float64], limit: int
) -> NDArray[np.intp]:
    """Up to `limit` rows for each phrase, best first. `phrases` is sorted."""
    order = np.lexsort((-estimates, phrases))
    ranks = np.arange(len(order)) - bounds_of(np.bincount(phrases))[phrases]
    return order[ranks < limit]

"""The best few translations of each phrase of a job, scored as far as they can be alone."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.grouping import best_of_each
from bitext.kernels.hashing import row_keys
from bitext.runtime.spooling.sharding import cut_evenly
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import bounds_of, expand_ranges
from smt.lm.trie import ROOT
from smt.translation.decoder.job import Job, target_keys
from smt.translation.decoder.model import Model
from smt.translation.decoder.records import OPTION, Records
from smt.translation.moses_ini import FeatureKind
from smt.translation.phrases.table import NO_REORDERING

LOWEST_SCORE = -100.0
"""Moses' floor for a log probability, and what each unknown word scores."""

_GUESS_SCORES = 4  # A guess's probability stands for this many of a table's scores.
_PAIRS_IN_SHARD = 100_000
_WORTH_REMEMBERING = 2  # times as many translations as are kept


class TranslationOptions(NamedTuple):
    """One row for each option, by phrase and best first. `words` holds all their words."""

    phrases: NDArray[np.int32]
    records: Records
    words: NDArray[np.int32]
    lm_words: NDArray[np.int32]
    """The same in each language model's numbers: shape (words, models)."""
    pairs: NDArray[np.int32]
    """The row of the phrase table, or for a guess -1 less its row of `Job.guesses`."""
    features: NDArray[np.float32]
    """The values that do not depend on context."""
    reordering: NDArray[np.float32]

    def reordered(self, rows: NDArray[np.integer]) -> "TranslationOptions":
        """These rows, with their words left where they are."""
        names = "phrases", "records", "pairs", "features", "reordering"
        return self._replace(**{name: getattr(self, name).take(rows, 0) for name in names})

    def take(self, rows: NDArray[np.integer]) -> "TranslationOptions":
        """These rows, each with a copy of its words."""
        taken = self.reordered(rows)
        words = expand_ranges(taken.records["first_word"], taken.records["length"])
        taken.records["first_word"] = bounds_of(taken.records["length"])[:-1]
        return taken._replace(words=self.words.take(words), lm_words=self.lm_words.take(words, 0))

    def spans(self, job: Job) -> NDArray[np.int32]:
        """The n words from token p have the options from `[p, n - 1, 0]` up to `[p, n - 1, 1]`."""
        bounds = bounds_of(np.bincount(self.phrases, minlength=job.phrases.max(initial=0) + 1))
        return np.stack([bounds[job.phrases], bounds[job.phrases + 1]], axis=2).astype(np.int32)


class _Candidates(NamedTuple):
    phrases: NDArray[np.int32]
    pairs: NDArray[np.int32]
    lengths: NDArray[np.int32]
    words: NDArray[np.int32]
    probabilities: NDArray[np.float32]
    is_unknown: NDArray[np.bool_]


def collect_options(
    model: Model, job: Job, weights: NDArray[np.float64], workers: Workers
) -> TranslationOptions:
    shards = cut_evenly(bounds_of(job.pair_ranges[:, 1]), _PAIRS_IN_SHARD)
    parts = list(
        workers.spread("choosing phrases", partial(_from_table, model, job, weights), shards)
    )
    parts.append(_choose(model, job, weights, _guesses(job, model.table.scores.shape[1])))
    options = TranslationOptions(*map(np.concatenate, zip(*parts, strict=True)))
    options.records["first_word"] = bounds_of(options.records["length"])[:-1]
    if not job.pair_ranges[job.guesses.phrases, 1].any() and not job.listed_pairs:
        return options
    # Some phrases have both pairs and guesses, which must be ranked together.
    return options.reordered(np.lexsort((-options.records["estimate"], options.phrases)))


def _choose(
    model: Model, job: Job, weights: NDArray[np.float64], found: _Candidates
) -> TranslationOptions:
    features = _features(model, job, found, len(weights))
    scores = np.einsum("of,f->o", features, weights)
    word_bounds = bounds_of(found.lengths)
    fluency = model.lm_features(job.lm_words[:, found.words], word_bounds, ROOT)
    fluency *= weights[model.config.columns(FeatureKind.LANGUAGE_MODEL)]
    estimates = scores + fluency.sum(1)
    kept = best_of_each(found.phrases, estimates, model.config.table_limit or len(scores))

    pairs = found.pairs[kept]
    rows = np.where(pairs < 0, NO_REORDERING, model.table.pairs["reordering"][pairs.clip(0)])
    reordering = _floored_log(model.table.reordering[rows])
    records = np.zeros(len(kept), OPTION)
    records["deferred"] = fluency[kept, model.early_models :].sum(1)
    records["score"], records["estimate"] = scores[kept] + records["deferred"], estimates[kept]
    records["length"] = found.lengths[kept]
    if model.config.of_kind(FeatureKind.REORDERING):
        records["reordering"] = reordering * weights[model.config.columns(FeatureKind.REORDERING)]
        records["forward_key"] = row_keys(reordering[:, 3:])
    words = found.words[expand_ranges(word_bounds[kept], records["length"])]
    lm_words = np.ascontiguousarray(job.lm_words.take(words, 1).T)
    return TranslationOptions(
        found.phrases[kept], records, words, lm_words, pairs, features[kept], reordering
    )


def _from_table(
    model: Model, job: Job, weights: NDArray[np.float64], phrases: range
) -> TranslationOptions:
    """A common word has thousands of translations, which are weighed only the first time."""
    shortlists, limit = model.shortlists(weights), model.config.table_limit
    first_pairs, sizes = job.pair_ranges[phrases].T
    long = np.flatnonzero((sizes > _WORTH_REMEMBERING * limit) & (limit > 0)).tolist()
    known = {n: shortlists[first_pairs[n]] for n in long if first_pairs[n] in shortlists}
    known |= {n - phrases.start: rows for n, rows in job.listed_pairs.items() if n in phrases}
    sizes[list(known)] = list(map(len, known.values()))
    rows, bounds = expand_ranges(first_pairs, sizes), bounds_of(sizes)
    for n, shortlist in known.items():
        rows[bounds[n] : bounds[n + 1]] = shortlist
    numbers = np.arange(phrases.start, phrases.stop, dtype=np.int32)
    owners = numbers.repeat(sizes)
    if job.word_keys is not None:
        faithful = target_keys(model.table, rows, job.word_keys) == job.phrase_keys[owners]
        owners, rows = owners[faithful], rows[faithful]
    options = _choose(model, job, weights, _look_up(model, owners, rows))
    for n in set(long) - known.keys():
        first, end = options.phrases.searchsorted(numbers[n] + np.arange(2, dtype=np.int32))
        shortlists[first_pairs[n]] = options.pairs[first:end].copy()
    return options


def _look_up(model: Model, phrases: NDArray[np.int32], rows: NDArray[np.int32]) -> _Candidates:
    pairs = model.table.pairs.take(rows)
    return _Candidates(
        phrases,
        rows,
        pairs["target_length"].astype(np.int32),
        model.table.text.target[expand_ranges(pairs["target_start"], pairs["target_length"])],
        model.table.scores.take(rows, 0),
        np.zeros(len(rows), bool),
    )


def _guesses(job: Job, width: int) -> _Candidates:
    guesses = job.guesses
    probabilities = np.ones((len(guesses.phrases), width), np.float32)
    for row, guess in zip(probabilities, guesses.rows, strict=True):
        row[:_GUESS_SCORES] = guess.probability
    rows = -1 - np.arange(len(guesses.rows), dtype=np.int32)
    return _Candidates(
        guesses.phrases, rows, guesses.lengths, guesses.words, probabilities, guesses.is_unknown
    )


def _floored_log(probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(probabilities), np.float32(LOWEST_SCORE))


def _features(model: Model, job: Job, found: _Candidates, width: int) -> NDArray[np.float32]:
    features, columns = np.zeros((len(found.pairs), width), np.float32), model.config.columns
    features[:, columns(FeatureKind.WORDS)] = -found.lengths[:, None]
    features[:, columns(FeatureKind.PHRASES)] = 1
    features[:, columns(FeatureKind.TABLE)] = _floored_log(found.probabilities)
    features[found.is_unknown, columns(FeatureKind.UNKNOWN)] = LOWEST_SCORE
    if (own := features[:, columns(FeatureKind.GUESSES)]).size:
        for row in np.flatnonzero(found.pairs < 0).tolist():
            scores = job.guesses.rows[-1 - found.pairs[row]].scores[: own.shape[1]]
            own[row, : len(scores)] = scores
    return features

"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), as `lmplz` estimates it."""

import logging

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.text import TextSource, name_of, read_lines
from bitext.vocabulary import TokenizedText, number_strings
from smt.lm.counting import Counted, count_ngrams
from smt.lm.model import MARKERS, MAX_ORDER, LanguageModel, Level, plain_word
from smt.lm.trie import END, START

_log = logging.getLogger(__name__)
FIXED_DISCOUNTS = np.array([0, 0.5, 1, 1.5])


def train_language_model(
    text: TextSource | TokenizedText,
    order: int = 5,
    threads: int | None = None,
    encoding: str = "utf-8",
) -> LanguageModel:
    """Learn from tokenised sentences. Blank lines are left out."""
    if not 1 <= order <= MAX_ORDER:
        raise UserError(f"the order must be from 1 to {MAX_ORDER}, not {order}")
    name = "the text"
    if not isinstance(text, TokenizedText):
        name, text = name_of(text, name), TokenizedText.from_lines(read_lines(text, encoding))
    if not len(text.ids):
        raise UserError(f"{name} has no words to learn from")
    words, marked = _with_markers(text)
    longer = count_ngrams(marked, order, threads)
    model = LanguageModel.of_ngrams(words, [level for level, _ in longer], threads)
    unigrams = Level(np.zeros(len(words), np.int32), model.level(1)["word"])
    _estimate(model, [(unigrams, np.bincount(marked).astype(np.int32)), *longer])
    return model


def _with_markers(text: TokenizedText) -> tuple[list[str], NDArray[np.int32]]:
    """The words that occur, and the text in their numbers with a start and end to each sentence."""
    used = np.flatnonzero(np.bincount(text.ids))
    words, ids = number_strings([*MARKERS, *(plain_word(text.types[t]) for t in used.tolist())])
    renumbered = np.zeros(len(text.types), np.int32)
    renumbered[used] = ids[len(MARKERS) :]
    edges = np.unique(text.bounds).repeat(2)[1:-1]
    return words, np.insert(renumbered[text.ids], edges, np.resize([START, END], len(edges)))


def _estimate(model: LanguageModel, counted: list[Counted]) -> None:
    """Fill in the probabilities and back-off weights, from the shortest n-grams up."""
    shorter = np.array([1 / (len(model.words) - 1)])  # uniform over all words but <s>
    irregular = []
    for length, (level, raw_counts) in enumerate(counted, 1):
        counts = _adjusted_counts(model, length, raw_counts)
        discounts = estimate_discounts(counts)
        if discounts is None:
            irregular.append(length)
            discounts = FIXED_DISCOUNTS
        taken = discounts[np.minimum(counts, 3)]
        totals = np.bincount(level.parents, counts, len(shorter))
        left_over = np.bincount(level.parents, taken, len(shorter))
        backoffs = np.divide(left_over, totals, out=np.ones(len(shorter)), where=totals > 0)
        nodes = model.level(length)
        if length > 1:
            model.level(length - 1)["backoff"] = np.log10(backoffs)
            shorter = shorter[nodes["suffix"] - model.levels[length - 2]]
        shorter = shorter * backoffs[level.parents] + (counts - taken) / totals[level.parents]
        nodes["probability"] = np.log10(shorter)
    model.nodes["probability"][START] = 0  # It is never predicted.
    if irregular:
        _log.warning(
            "too few rare n-grams to estimate discounts at order %s; using 0.5, 1 and 1.5 there",
            ", ".join(map(str, irregular)),
        )


def _adjusted_counts(
    model: LanguageModel, length: int, raw_counts: NDArray[np.int32]
) -> NDArray[np.integer]:
    """How many different words precede each n-gram, or its raw count where none can."""
    counts: NDArray[np.integer] = raw_counts
    if length < model.order:
        suffixes = model.level(length + 1)["suffix"] - model.levels[length - 1]
        preceded = np.bincount(suffixes, minlength=len(counts))
        counts = np.where(preceded > 0, preceded, raw_counts)
    if length == 1:
        counts[START] = 0
    return counts


def estimate_discounts(counts: NDArray[np.integer]) -> NDArray[np.float64] | None:
    """What to take from counts of 0, 1, 2 and 3 or more; None if these counts cannot say."""
    seen = np.bincount(np.minimum(counts, 5), minlength=5)[1:5].astype(np.float64)
    if not seen[:3].all():
        return None
    sizes = np.arange(1, 4)
    discounts = sizes - (sizes + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:3]
    return np.append(0.0, discounts) if (discounts > 0).all() else None

"""Learning pairs of words from aligned sentences, by competitive linking (Melamed 2000)."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.sentences.arrays import Floats, Ints, Longs
from aligner.sentences.dictionary import Dictionary
from aligner.sentences.evidence import Spans, shares_for_threads
from aligner.sentences.words import SentenceWords
from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.grouping import group_rows
from bitext.kernels.intrinsics import pick, prefetch
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import expand_ranges, join_keys, split_keys

_PRIOR_OCCURRENCES = 2.2  # What a word's initial translations are worth, beside its own links.
_LEAST_ASSOCIATION = 10.0
_KNOWN_ASSOCIATION = 20.0  # Of a pair that the initial dictionary is sure of.
_FARTHEST = 30  # How many words from the diagonal a translation is sought.
_AHEAD = 4  # How many occurrences early their windows are fetched into the cache.


def learn_dictionary(
    source: SentenceWords,
    target: SentenceWords,
    initial: Dictionary,
    beads: Spans,
    workers: Workers,
) -> Dictionary:
    """`initial`, corrected and extended by the words of these translations, which do not overlap.

    One link of each pair is left out of its count. Otherwise a wrong bead would vouch for itself.
    """
    windows = _windows(source, target, beads)
    runs = target.bounds[beads.target_start], target.bounds[beads.target_end]
    target_counts = np.bincount(
        target.ids[expand_ranges(runs[0], runs[1] - runs[0])], minlength=len(target.vocabulary)
    )
    in_bead = windows[:, 2] > windows[:, 0]
    source_counts = np.bincount(source.ids[in_bead], minlength=len(source.vocabulary))
    order, known_bounds = group_rows(initial.source.astype(np.int32), len(source.vocabulary))
    best_target = np.full(len(source.ids), -1, np.int32)
    evidence = (
        *source.postings,
        windows,
        target.ids.view(np.uint32),
        target_counts / max(target_counts.sum(), 1),
        known_bounds,
        initial.target[order].astype(np.int32),
        _KNOWN_ASSOCIATION * np.sqrt(initial.forward * initial.backward)[order],
    )

    def choose(words: range) -> tuple[Floats, Ints]:
        size = len(target.vocabulary)
        buffers = np.zeros((2, size), np.int32), np.zeros(size), np.empty(size + 1, np.uint32)
        strengths, sources = np.zeros(len(target.ids)), np.full(len(target.ids), -1, np.int32)
        _choose_partners(
            (words.start, words.stop), *evidence, *buffers, strengths, best_target, sources
        )
        return strengths, sources

    shares = shares_for_threads(source.postings[0], workers) or [range(0)]
    chosen = workers.map("learning words", choose, shares)
    strongest, best_source = next(chosen)
    for strengths, sources in chosen:
        best_source = np.where(strengths > strongest, sources, best_source)
        np.maximum(strongest, strengths, out=strongest)
    linked = np.flatnonzero(best_target >= 0)
    linked = linked[best_source[best_target[linked]] == linked]
    keys, links = np.unique(
        join_keys(source.ids[linked], target.ids[best_target[linked]]), return_counts=True
    )
    repeated = links > 1
    others = links[repeated] - 1.0
    learned = Dictionary(*split_keys(keys[repeated]), others, others)
    by_source, by_target = (
        1 / (_PRIOR_OCCURRENCES + np.maximum(counts - 1, 0))
        for counts in (source_counts, target_counts)
    )
    prior = initial.scaled(_PRIOR_OCCURRENCES * by_source, _PRIOR_OCCURRENCES * by_target)
    return Dictionary.summed([prior, learned.scaled(by_source, by_target)])


def _windows(source: SentenceWords, target: SentenceWords, beads: Spans) -> Ints:
    """Give the first, likeliest and end position of each source word's translation, in a row."""
    first, other_first = source.bounds[beads.source_start], target.bounds[beads.target_start]
    sizes = source.bounds[beads.source_end] - first
    other_sizes = target.bounds[beads.target_end] - other_first
    positions, bead = expand_ranges(first, sizes), np.arange(len(sizes)).repeat(sizes)
    low, high = other_first[bead], (other_first + other_sizes)[bead]
    centre = low + ((positions + 0.5 - first[bead]) * other_sizes[bead] / sizes[bead]).astype(int)
    windows = np.zeros((len(source.ids), 3), np.int32)
    windows[positions, 0] = np.maximum(low, centre - _FARTHEST)
    windows[positions, 1] = centre
    windows[positions, 2] = np.minimum(high, centre + _FARTHEST)
    return windows


@lean_kernel
def _window(
    windows: Ints, positions: Ints, posting: int, of_target: NDArray[Any]
) -> tuple[int, int]:
    """Give an occurrence's window, and start to fetch what the next ones need of `of_target`."""
    last = len(positions) - 1
    prefetch(windows, 3 * positions[min(posting + 2 * _AHEAD, last)])
    coming = positions[min(posting + _AHEAD, last)]
    for edge in range(3):
        prefetch(of_target, np.int64(windows[coming, edge]))
    return windows[positions[posting], 0], windows[positions[posting], 2]


@kernel
def _choose_partners(
    words: tuple[int, int],
    posting_bounds: Longs,
    positions: Ints,
    windows: Ints,
    target_ids: NDArray[np.uint32],
    target_shares: Floats,
    known_bounds: Longs,
    known_targets: Ints,
    known_strengths: Floats,
    tallies: Ints,
    association: Floats,
    met: NDArray[np.uint32],
    best_of_target: Floats,
    best_target: Ints,
    best_source: Ints,
) -> None:
    """Give each position of either text the position of its best partner, for a range of `words`.

    Association is G², the log-likelihood ratio of a pair's count to what chance would give, plus
    the strength of a pair that is already known. It fades with distance from the diagonal.
    """
    together, last_met = tallies[0], tallies[1]
    for word in range(words[0], words[1]):
        own = range(posting_bounds[word], posting_bounds[word + 1])
        size = searched = occurrences = 0
        for posting in own:
            low, high = _window(windows, positions, posting, target_ids)
            searched, occurrences = searched + high - low, occurrences + (high > low)
            for at in range(low, high):
                other = target_ids[np.uint64(at)]
                # Occurrences whose windows overlap count once, or repetition would pass for proof.
                if last_met[other] <= low:
                    met[np.uint64(size)] = other
                    size += together[other] == 0
                    together[other] += 1
                    last_met[other] = high
        for other in met[:size]:
            count, chance = together[other], 1.0
            if count > 1:
                chance -= math.exp(-target_shares[other] * searched / occurrences)
            if count > chance * occurrences:
                rest = occurrences - count
                strength = count * math.log(count / (chance * occurrences))
                if rest:
                    strength += rest * math.log(rest / ((1 - chance) * occurrences))
                association[other] = 2 * strength * (2 * strength > _LEAST_ASSOCIATION)
        known = range(known_bounds[word], known_bounds[word + 1])
        for entry in known:
            association[known_targets[entry]] += known_strengths[entry]
        for posting in own:
            low, high = _window(windows, positions, posting, best_of_target)
            _window(windows, positions, posting, best_source)
            _window(windows, positions, posting, target_ids)
            position, width, best, chosen = positions[posting], 2 + (high - low) / 4, 0.0, -1
            for at in range(low, high):
                slot, distance = np.uint64(at), abs(at - windows[position, 1])
                strength = association[target_ids[slot]] / (1 + distance / width) ** 2
                chosen, best = pick(strength > best, at, chosen), max(strength, best)
                best_source[slot] = pick(
                    strength > best_of_target[slot], position, best_source[slot]
                )
                best_of_target[slot] = max(strength, best_of_target[slot])
            best_target[position] = chosen
        for other in met[:size]:
            together[other] = last_met[other] = 0
            association[other] = 0.0
        for entry in known:
            association[known_targets[entry]] = 0.0

"""Anchors: pairs of sentences, anywhere in two texts, whose rare words translate each other.

Only rare words are looked up, so the time is in proportion to the length of the texts, however
much is missing from either.
"""

import math

import numpy as np
from numpy.typing import NDArray

from aligner.sentences.arrays import Floats, Ints
from aligner.sentences.evidence import Matcher, postings_from, shares_for_threads
from bitext.kernels.compiling import kernel
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import join_keys, lengths_of

# A word is looked up if it has at most `_RARE` occurrences, in all or else near the diagonal.
_RARE, _NEAR = 40, 2_000  # Occurrences; sentences.
_MOST_GAIN = 20.0  # From one word, so that several matches outweigh a single rare one.
_CANDIDATES = 2  # For each source sentence.
_NEIGHBOURS_DOWN, _NEIGHBOURS_ACROSS = 3, 6  # In source and in target sentences.
_MOST_WEIGHT = 12.0
_SURE_BEAD_WEIGHT = 3.0


def find_anchors(matcher: Matcher, walls: Ints, earlier: Ints, workers: Workers) -> Ints:
    """The heaviest chain of anchors that rises in both texts, as rows of source and target.

    `walls` has the sentences at which each pair of documents starts, and then their ends. The
    `earlier` anchors, from a former alignment, compete with the new ones.
    """
    size, other_size = walls[:, -1].tolist()
    partners = np.full((size, _CANDIDATES), -1, np.int32)
    weights = np.zeros((size, _CANDIDATES))

    def search(lines: range) -> None:
        scores, met = np.zeros((other_size, 3)), np.empty((2, other_size + 1), np.uint32)
        scores[:, 2] = lengths_of(matcher.other_bounds)
        cursors, edges = matcher.other_posting_bounds[:-1].copy(), (lines.start, lines.stop)
        _find_candidates(matcher, walls, edges, cursors, scores, met, partners, weights)

    list(workers.map("finding anchors", search, shares_for_threads(matcher.bounds, workers)))
    source, rank = np.nonzero(partners >= 0)
    target, weight = partners[source, rank], np.minimum(weights[source, rank], _MOST_WEIGHT)

    # A chance match stands alone, while a true one has others just before or after it.
    keys = join_keys(source, target)
    order = np.argsort(keys)
    keys, support = keys[order], np.zeros(len(keys), int)
    for down in range(1, _NEIGHBOURS_DOWN + 1):
        for near in (down << 32) + 1, (-down << 32) - _NEIGHBOURS_ACROSS:
            first, end = (keys.searchsorted(keys + near + n) for n in (0, _NEIGHBOURS_ACROSS))
            support[order] += end - first
    kept = support >= 2
    points = np.concatenate([np.array([source[kept], target[kept]], np.int32), earlier], axis=1)
    weight = np.append(weight[kept], np.full(earlier.shape[1], _SURE_BEAD_WEIGHT))

    order = np.lexsort((-points[1], points[0]))
    chain = np.empty(len(order), np.int32)
    tree = np.full(other_size + 1, -1, np.int32)
    length = _heaviest_chain(points[1, order], weight[order], tree, np.empty_like(chain), chain)
    return points[:, order[chain[:length][::-1]]]


@kernel
def _find_candidates(
    matcher: Matcher,
    walls: Ints,
    edges: tuple[int, int],
    cursors: NDArray[np.int64],
    scores: Floats,
    met: NDArray[np.uint32],
    partners: Ints,
    weights: Floats,
) -> None:
    """Find the best matches, in its own document, of each source sentence within the `edges`.

    `scores` has a row for each target sentence: its product for the sentence at hand, its sum for
    the word at hand, and its number of words. `met` lists the rows that each of the first two fill.
    """
    of_sentence, of_word, lengths = scores[:, 0], scores[:, 1], scores[:, 2]
    sentences, word_sentences = met[0], met[1]
    bounds, postings = matcher.other_posting_bounds, matcher.other_sentences.view(np.uint32)
    for document in range(walls.shape[1] - 1):
        first, end = walls[0, document], walls[0, document + 1]
        low, high = walls[1, document], walls[1, document + 1]
        for sentence in range(max(first, edges[0]), min(end, edges[1])):
            diagonal = low + (sentence - first) * (high - low) // (end - first)
            near_low, near_high = max(low, diagonal - _NEAR), min(high, diagonal + _NEAR)
            size = 0
            for word in matcher.ids[matcher.bounds[sentence] : matcher.bounds[sentence + 1]]:
                found = 0
                for entry in range(matcher.entry_bounds[word], matcher.entry_bounds[word + 1]):
                    translation, gain = matcher.translations[entry], matcher.gains[entry]
                    start, stop = bounds[translation], bounds[translation + 1]
                    if stop - start > _RARE:
                        start, end_of_word = postings_from(matcher, translation, near_low, cursors)
                        stop = min(start + _RARE, end_of_word)
                        if stop < end_of_word and postings[stop] < near_high:
                            continue
                    for posting in range(start, stop):
                        other = postings[np.uint64(posting)]
                        if low <= other < high:
                            word_sentences[np.uint64(found)] = other
                            found += of_word[other] == 0
                            of_word[other] += gain
                for other in word_sentences[:found]:
                    sentences[np.uint64(size)] = other
                    size += of_sentence[other] == 0
                    ratio = min(1 + of_word[other] / lengths[other], _MOST_GAIN)
                    of_sentence[other] = min(max(of_sentence[other], 1.0) * ratio, 1e100)
                    of_word[other] = 0.0
            # Among copies of a passage, the one nearest to the diagonal wins.
            best = weights[sentence]
            for other in sentences[:size]:
                weight, of_sentence[other], rank = of_sentence[other], 0.0, _CANDIDATES
                if weight <= best[_CANDIDATES - 1]:
                    continue
                weight *= 1 - 0.01 * abs(other - diagonal) / (high - low)
                while rank and weight > best[rank - 1]:
                    rank -= 1
                    if rank + 1 < _CANDIDATES:
                        best[rank + 1] = best[rank]
                        partners[sentence, rank + 1] = partners[sentence, rank]
                if rank < _CANDIDATES:
                    best[rank], partners[sentence, rank] = weight, other
            for rank in range(_CANDIDATES):
                best[rank] = math.log(max(best[rank], 1.0))


@kernel
def _heaviest_chain(target: Ints, totals: Floats, tree: Ints, previous: Ints, chain: Ints) -> int:
    """Write the heaviest rising subsequence of `target` backwards, and return its length.

    `totals` holds the weights, and is overwritten. `tree` is a Fenwick tree of the best point that
    ends at or before each target sentence.
    """
    last = -1
    for point in range(len(target)):
        best, node = -1, target[point]
        while node > 0:
            if tree[node] >= 0 and (best < 0 or totals[tree[node]] > totals[best]):
                best = tree[node]
            node -= node & -node
        previous[point] = best
        totals[point] += totals[best] if best >= 0 else 0.0
        node = target[point] + 1
        while node < len(tree):
            if tree[node] < 0 or totals[point] > totals[tree[node]]:
                tree[node] = point
            node += node & -node
        if last < 0 or totals[point] > totals[last]:
            last = point
    length = 0
    while last >= 0:
        chain[length] = last
        last, length = previous[last], length + 1
    return length

"""The sentence aligner's kernels, beside slow and obvious versions of them."""

import math
from itertools import combinations, pairwise, product

import numpy as np
import pytest

from aligner.sentences import anchors, band, evidence
from aligner.sentences.dictionary import Dictionary
from aligner.sentences.evidence import Spans, WordEvidence
from aligner.sentences.lattice import Lattice
from aligner.sentences.learning import learn_dictionary
from aligner.sentences.shapes import GAP_EXTENSION, GAP_OPENING
from aligner.sentences.words import SentenceWords
from bitext.languages import ENGLISH
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import bounds_of
from bitext.text.word_array import WordArray

ALONE = Workers(threads=1)
WORDS = 60


def text_of(sentences):
    bounds = bounds_of(np.array(list(map(len, sentences))))
    ids = np.concatenate(sentences).astype(np.int32)
    return SentenceWords(
        WordArray.of(list(map(str, range(WORDS)))), ids, bounds, 5 * bounds, ENGLISH
    )


def spans_of(rows):
    return Spans(*np.array(rows, np.int32).T.copy())


@pytest.fixture(params=range(3))
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def sample(random):
    source, target = (
        text_of([random.integers(WORDS, size=random.integers(9)) for _ in range(size)])
        for size in (9, 12)
    )
    pairs = np.divmod(random.choice(WORDS**2, 150, replace=False), WORDS)
    return source, target, Dictionary(*pairs, *random.uniform(0.1, 0.6, (2, 150)))


def slow_evidence(text, other, dictionary, span, diagonal=True):
    share = other.counts / (len(other.ids) + evidence._UNSEEN_WORDS)
    own = text.ids[text.bounds[span[0]] : text.bounds[span[1]]]
    facing = other.ids[other.bounds[span[2]] : other.bounds[span[3]]]
    total, n = 0.0, len(facing)
    for i, word in enumerate(own):
        entries = zip(*dictionary[:3], strict=True)
        q = {v: p for w, v, p in entries if w == word and share[v] < evidence._COMMON}
        scale = evidence._MOST_TRANSLATED / max(sum(q.values()), 1)
        ratio = 1 - scale * sum(q.values())
        width, expected = evidence._WIDTH + evidence._WIDTH_SHARE * n, (i + 0.5) / len(own) * n
        mean = np.mean((width + abs((np.arange(4_000) + 0.5) / 4_000 * n - expected)) ** -2)
        for j, v in enumerate(facing):
            near = (width + abs(j + 0.5 - expected)) ** -2 / mean
            nearness = evidence._ANYWHERE + (1 - evidence._ANYWHERE) * near if diagonal else 1
            ratio += scale * q.get(v, 0) * nearness / (n * share[v])
        total += math.log(ratio)
    return total


def test_word_evidence_follows_its_formula(sample, random):
    source, target, dictionary = sample
    starts = random.integers([7, 10], size=(15, 2))
    rows = [(i, i + random.integers(1, 4), j, j + random.integers(1, 4)) for i, j in starts]
    expected = [
        slow_evidence(source, target, dictionary, row)
        + slow_evidence(target, source, dictionary.flipped(), row[2:] + row[:2])
        for row in rows
    ]
    found = WordEvidence.of(*sample, ALONE).of_spans(spans_of(rows), ALONE)
    assert 2 * found == pytest.approx(expected, abs=1e-3)


def test_the_band_compares_each_pair_of_sentences_without_word_order(sample):
    source, target, dictionary = sample
    pairs = band.Band.of(np.arange(9), np.arange(9) + 4)
    found = band._pair_evidence(WordEvidence.of(*sample, ALONE), pairs, 12, ALONE)
    expected = [
        (
            slow_evidence(source, target, dictionary, (i, i + 1, j, j + 1), False),
            slow_evidence(target, source, dictionary.flipped(), (j, j + 1, i, i + 1), False),
        )
        for i in range(9)
        for j in range(i, i + 4)
    ]
    assert pytest.approx(np.array(expected), abs=1e-4) == found.T


def test_the_band_grows_in_proportion_even_with_no_anchors():
    walls, none = np.array([[0, 200_000], [0, 300_000]], np.int32), np.empty((2, 0), np.int32)
    found = band.Band.around(none, walls)
    assert found.bounds[-1] < 200 * 200_000
    assert (found.low[1:] < found.high[:-1]).all()


def test_the_chain_of_anchors_is_the_heaviest(random):
    target, weights = random.integers(7, size=10).astype(np.int32), random.random(10)
    rising = (
        chain
        for size in range(8)
        for chain in combinations(range(10), size)
        if all(target[a] < target[b] for a, b in pairwise(chain))
    )
    tree, (previous, chain) = np.full(8, -1, np.int32), np.empty((2, 10), np.int32)
    length = anchors._heaviest_chain(target, weights.copy(), tree, previous, chain)
    assert tuple(chain[:length][::-1]) == max(rising, key=lambda c: weights[list(c)].sum())


def all_paths(lattice, cut=0):
    if cut == lattice.end[-1]:
        yield []
    for bead in np.flatnonzero(lattice.start == cut):
        yield from ([bead, *rest] for rest in all_paths(lattice, lattice.end[bead]))


def test_posteriors_and_the_best_path_agree_with_trying_every_path(random):
    cuts = np.indices((3, 4), np.int32).reshape(2, -1)
    lattice = Lattice.between(cuts, np.array([[0, 2], [0, 3]], np.int32))
    scores = random.normal(-6, 3, len(lattice.start))
    weights, total = np.zeros((2, len(scores))), 0
    for path in all_paths(lattice):
        for in_gap in product(*([0] if lattice.is_pair[bead] else [0, 1] for bead in path)):
            score = np.where(in_gap, -GAP_EXTENSION, scores[path]).sum()
            weight = math.exp(score - GAP_OPENING / 2 * abs(np.diff([0, *in_gap, 0])).sum())
            weights[in_gap, path] += weight
            total += weight
    assert np.array(lattice.posteriors(scores)) == pytest.approx(weights / total, abs=1e-3)
    assert list(lattice.best_path(scores)) == max(all_paths(lattice), key=lambda p: scores[p].sum())


def test_no_bead_joins_two_documents():
    cuts = np.array([(0, 0), (1, 0), (0, 1), (1, 1), (2, 1), (1, 2), (2, 2)], np.int32)
    cuts = cuts[np.lexsort(cuts.T[::-1])].T.copy()
    lattice = Lattice.between(cuts, np.array([[0, 1, 2], [0, 1, 2]], np.int32))
    assert np.transpose(lattice.pairs).tolist() == [[0, 1, 0, 1], [1, 2, 1, 2]]


def test_repeated_pairs_are_learned_and_a_single_meeting_proves_nothing(random):
    sentences = [random.choice(WORDS - 1, 5, replace=False) for _ in range(150)] + [[WORDS - 1]]
    code = random.permutation(WORDS)
    source, target = text_of(sentences), text_of([code[words][::-1] for words in sentences])
    nothing = Dictionary(*np.empty((2, 0), np.int32), *np.empty((2, 0)))
    beads = spans_of([(n, n + 1, n, n + 1) for n in range(151)])
    learned = learn_dictionary(source, target, nothing, beads, Workers(1))
    strong = learned.forward > 0.4
    assert (code[learned.source[strong]] == learned.target[strong]).all()
    assert strong.sum() > 0.9 * WORDS
    assert WORDS - 1 not in learned.source

"""Each compiled loop against a slow, obvious version."""

import re
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.analysis import compound_kernels, crf_kernels, tagger_kernels
from aligner.analysis.morphology import ANY_CLASS, morphology_of
from aligner.analysis.spelling import Spellings
from aligner.analysis.tagger import neighbours
from bitext.kernels.simd import LANES
from bitext.languages import language_named
from bitext.text.code_points import decode

SEEDS = st.integers(0, 10_000)


def paths(scores, transitions):
    """Every sequence of labels, with its score."""
    for path in product(range(len(transitions)), repeat=len(scores)):
        total = sum(scores[word, label] for word, label in enumerate(path))
        yield path, total + sum(transitions[a, b] for a, b in pairwise(path))


@given(SEEDS, st.sampled_from([(3, 4), (17, 2)]))
def test_viterbi_finds_a_best_path(seed, sizes):
    chance, (labels, cut) = np.random.default_rng(seed), sizes
    lines = list(pairwise([*range(0, 5, cut), 5]))
    bounds = np.array([0, *(first for first, _ in lines), 5])
    entry = chance.integers(0, 3, 5, np.int32)
    weights = chance.integers(-20, 20, (6, labels), np.int8)
    weights[0] = 0
    transitions = chance.integers(-15, 15, (labels, labels), np.int32)
    single, places = chance.integers(0, 6, (4, 5), np.int32), np.arange(5)
    joint = chance.integers(0, 6, (5, 2), np.int32)
    by_entry = np.zeros((4 + LANES, 5, labels), np.int16)
    tagger_kernels.score_entries(single, places, weights, by_entry)
    found, padded_weights = np.empty(5, np.uint8), tagger_kernels.Weights.of(weights, transitions)
    lattice, window = np.empty((5, len(padded_weights.start)), "f4"), neighbours(entry, bounds, 3)
    tagger_kernels.best_labels(window, bounds, by_entry, joint, padded_weights, lattice, found)
    for first, last in lines:
        padded = [3, 3, *entry[first:last], 3, 3]
        rows = [
            [*single[padded[word : word + 5], places], *joint[first + word]]
            for word in range(last - first)
        ]
        totals = dict(paths(weights[rows].sum(axis=1), transitions))
        assert totals[tuple(found[first:last])] == max(totals.values())


@given(SEEDS, st.integers(1, 4))
def test_expectations_sum_over_all_paths(seed, length):
    chance = np.random.default_rng(seed)
    scores, transitions = chance.normal(size=(length, 3)), chance.normal(size=(3, 3))
    labels, pairs = np.zeros((length, 3)), np.zeros((3, 3))
    crf_kernels.add_expectations(np.exp(scores), np.exp(transitions), -1.0, labels, pairs)
    odds = {path: np.exp(total) for path, total in paths(scores, transitions)}
    for path, weight in odds.items():
        labels[range(length), path] += weight / sum(odds.values())
        for a, b in pairwise(path):
            pairs[a, b] += weight / sum(odds.values())
    assert np.allclose(labels, 0) and np.allclose(pairs, 0)


def slow_lemmas(language, word):
    data = language.rules("morphology")
    yield word
    for paradigm in data["paradigms"]:
        rules = [rule for name in paradigm["stems"] for rule in data["stems"][name].split()]
        for prefix, suffix, rule in product(
            paradigm.get("prefixes", [""]), paradigm["suffixes"], rules
        ):
            pattern, lemma = rule.split(">")
            expression = ""
            for at, sign in enumerate(pattern):
                if not sign.isdigit():
                    expression += "(?P<star>..+)" if sign == "*" else sign
                elif sign in pattern[:at]:
                    expression += f"(?P=r{sign})"
                else:
                    expression += f"(?P<r{sign}>[^{data['never_root']}])"
            if match := re.fullmatch(prefix + expression + suffix, word):
                bound = {"*" if n == "star" else n[1]: s for n, s in match.groupdict().items()}
                yield "".join(bound.get(sign, sign) for sign in lemma)


@pytest.mark.parametrize(
    "language, words",
    [
        ("ar", "حقوق فئات طالت يستطيعون مفاتيح وزراء ترى ت ات يؤدي مررنا دعاوى"),
        ("en", "cities stopped dying wolves driven s ing bigger sang"),
    ],
)
def test_proposed_lemmas_match_regular_expressions(language, words):
    language = language_named(language)
    words = words.split()
    numbers = np.arange(len(words), dtype=np.int32)
    proposals = morphology_of(language).propose(
        Spellings.of(words), numbers, np.full_like(numbers, ANY_CLASS)
    )
    found = list(zip(proposals.group, decode(proposals.lemmas.letters).split(), strict=True))
    assert found == [(n, x) for n, word in enumerate(words) for x in slow_lemmas(language, word)]


@given(SEEDS)
def test_compound_search_matches_slices(seed):
    chance = np.random.default_rng(seed)
    categories, bounds = chance.integers(0, 8, 12, np.int32), np.array([0, 7, 7, 12])
    sequences = np.array(
        [
            [kind, 1, 2 + kind % 2, *chance.integers(0, 3, 2), *chance.integers(1, 8, 3)]
            for kind in range(4)
        ]
    )
    expected = {}
    for first, last in pairwise(bounds):
        line = [0, *categories[first:last], 0]
        for at, (kind, head, length, after, before, *slots) in product(
            range(last - first), sequences
        ):
            words = line[at + 1 : at + 1 + length]
            if (
                at + length <= last - first
                and all(word & slot for word, slot in zip(words, slots, strict=False))
                and not (line[at] & after or line[at + 1 + length] & before)
            ):
                expected.setdefault(
                    (first + at, first + at + length - 1), (first + at + head, kind)
                )
    found = np.empty((50, 4), np.int32)
    count = compound_kernels.match_sequences(categories, bounds, sequences, found)
    assert found[:count].tolist() == [[*span, *rest] for span, rest in expected.items()]
    assert compound_kernels.match_sequences(categories, bounds, sequences, found[:0]) == count

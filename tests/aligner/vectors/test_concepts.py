"""The table of concepts: its look-up, its evidence, and what the shipped one knows."""

import numpy as np
import pytest

from aligner import Aligner, Settings
from aligner.pipeline.inputs import read_input
from aligner.vectors.concepts import LEVELS, MOST_PARTNERS, ConceptTable
from bitext.runtime.workers import Workers

FULL = LEVELS - 1


def table_of(senses):
    rows = [[concept * LEVELS + weight for concept, weight in own] for own in senses.values()]
    return ConceptTable.of(list(senses), np.array([(r + [0, 0])[:3] for r in rows], np.uint16))


def related(table, source, target):
    """The strength of each (line, source word, target word)."""
    corpus = Aligner(Settings("statistical")).corpus_of(read_input(source, target), None, Workers())
    cells, strength = table.over(corpus).evidence(corpus.shard(0))
    assert (np.diff(cells.keys()) > 0).all()
    return dict(zip(zip(*(axis.tolist() for axis in cells), strict=True), strength, strict=True))


@pytest.mark.parametrize(
    ("word", "concepts"),
    [
        ("HAUS", [1]),
        ("hauses", [1]),
        ("haushalt", [2]),
        ("hausmeister", [1, 3]),
        ("in", [4]),
        ("insel", []),
        ("水力", [5]),
        ("", []),
        ("haus" * 100, []),
    ],
)
def test_a_word_has_the_senses_of_its_longest_known_parts(word, concepts):
    known = "haus", "haushalt", "meister", "in", "水"
    table = table_of({part: [(n, FULL)] for n, part in enumerate(known, 1)})
    (senses,) = table.senses([word])
    assert (senses[senses > 0] // LEVELS).tolist() == concepts


def test_evidence_is_that_of_comparing_every_two_words():
    random, words = np.random.default_rng(0), [letter * 4 for letter in "abcdefghijkl"]
    senses = {w: [(random.integers(12), random.integers(2, LEVELS)) for _ in "ab"] for w in words}
    source, target = (
        [random.choice(words, random.integers(1, 8)) for _ in range(30)] for _ in range(2)
    )
    expected = {}
    for line, (left, right) in enumerate(zip(source, target, strict=True)):
        likeness = np.zeros((len(left), len(right)))
        for i, j in np.ndindex(likeness.shape):
            shared = [x * y for a, x in senses[left[i]] for b, y in senses[right[j]] if a == b]
            likeness[i, j] = max(shared, default=0) / FULL**2
        behind = likeness.max(axis=0) + likeness.max(axis=1, keepdims=True) - 2 * likeness
        strength = likeness / (1 + 3 * behind) ** 2
        expected |= {(line, i, j): strength[i, j] for i, j in np.argwhere(strength >= 0.05)}
    found = related(table_of(senses), *(list(map(" ".join, side)) for side in (source, target)))
    assert found == pytest.approx(expected, abs=1e-5)


def test_a_word_with_many_equal_partners_tells_nothing():
    table = table_of({"cat": [(1, FULL)], "gato": [(1, FULL)]})
    targets = ["gato " * (MOST_PARTNERS + 1), "gato", "gato " * 300]
    assert related(table, ["cat"] * 3, targets) == {(1, 0, 0): 1}


@pytest.mark.parametrize(
    "translation", ["Wasser Schule", "вода школа", "vesi koulussa", "पानी स्कूल", "ماء مدرسة"]
)
def test_the_shipped_table_relates_translations(translation):
    found = related(ConceptTable.shipped(), ["school water"], [translation])
    assert {cell for cell, strength in found.items() if strength > 0.3} == {(0, 0, 1), (0, 1, 0)}

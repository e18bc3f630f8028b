import logging

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import smt
from aligner import Aligner, Settings, score
from aligner.corpus import shards as corpus
from aligner.pipeline.inputs import read_input
from aligner.pipeline.runner import align_whole
from aligner.statistical import training
from aligner.statistical.model import Frequencies, WordCounts
from aligner.statistical.symmetrizing import HEURISTICS, symmetrize
from bitext import split_tokens
from bitext.languages import ARABIC, ENGLISH
from bitext.runtime.workers import Workers
from bitext.text.folding import stem_words
from bitext.text.vocabulary import split_keys
from bitext.text.word_array import WordArray


def align(source, target, **options):
    return smt.align(source, target, method="statistical", **options)


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(corpus, "_SHARD_CELLS", 2_500)
    monkeypatch.setattr(training, "_LEAST_CELLS_IN_A_TASK", 500)


def test_it_learns_an_unknown_pair_of_languages(cipher):
    sources, targets, gold = cipher
    assert score(align(sources, targets).links, gold).aer < 2


def test_the_textbook_corpus():
    german = ["das haus", "das buch", "ein buch", "haus ein"]
    found = align(german, ["the house", "the book", "a book", "a house"]).links
    assert list(found) == [[(0, 0), (1, 1)]] * 3 + [[(0, 1), (1, 0)]]


def test_any_number_of_threads_gives_the_same_bits(cipher, small_shards):
    one, *others = (align(*cipher[:2], threads=threads) for threads in (1, 2, 5))
    assert len(one.shards) > 8
    for other in others:
        assert list(other.links) == list(one.links)
        assert other.probability.tobytes() == one.probability.tobytes()


def test_skipped_pairs_keep_their_lines_and_change_nothing(cipher, caplog):
    sources, targets, _ = cipher
    caplog.set_level(logging.INFO)
    long = " ".join(sources[:9])
    found = align(["", sources[9], long, *sources], [targets[7], " ", "x", *targets], max_length=20)
    assert list(found) == [[], [], [], *align(sources, targets)]
    assert "2 pairs have an empty side, so no links: lines 1, 2" in caplog.text
    assert "more than 20 tokens on a side (--max-length), so no links: line 3" in caplog.text


def test_the_length_limit_can_be_raised():
    line = " ".join(map(str, range(1_100)))
    assert align([line], [line]).links[0] == []
    assert align([line], [line], max_length=1_100).links[0] == [(i, i) for i in range(1_100)]


def test_one_token_of_endless_marks_is_skipped(caplog):
    assert align(["!?" * 50_000], ["?!" * 50_000]).links[0] == []
    assert "words and marks" in caplog.text


def test_translation_probabilities_sum_to_one():
    pairs = read_input(["a .", "b b ."], ["X .", "Z ."])
    model = align_whole(Aligner(Settings("statistical")), pairs, Workers())[1].model
    sources, targets = split_keys(model.pairs)
    source, target, _ = model.tables
    for states, emitted, words in (source, target, sources), (target, source, targets):
        totals = np.bincount(words, model.counts, len(states.scale)) + emitted.floor.sum()
        np.testing.assert_allclose(totals * states.scale, 1, rtol=0.02)
    together = {
        (model.source.words[e], model.target.words[f])
        for e, f in zip(sources, targets, strict=True)
    }
    assert ("b", "x") not in together


def test_the_heuristics_join_the_two_directions(cipher):
    sources, targets = (side[:25] for side in cipher[:2])
    found = {how: align(sources, targets, symmetrize=how).links for how in HEURISTICS}
    assert list(found["union"]) != list(found["intersection"])
    for how, links in found.items():
        assert list(links) == list(symmetrize(found["forward"], found["reverse"], how))


@pytest.mark.parametrize("step", [1, -1], ids=["English first", "Arabic first"])
def test_a_direction_links_each_emitted_token_once(example, step):
    for how, side in ("forward", 1), ("reverse", 0):
        for links in align(*example[::step], symmetrize=how).links:
            assert 0 < len(links) == len({link[side] for link in links})


@given(st.lists(st.text("ab\x01ي😀", max_size=9), unique=True))
def test_equally_common_words_are_numbered_in_alphabetical_order(words):
    met = WordCounts.empty().meeting(Frequencies(WordArray.of(words), np.ones(len(words), int)))
    assert met.words == sorted(words)


def test_forms_of_one_word_share_a_stem():
    assert len(set(stem_words(["معلم", "معلمة", "معلمون", "معلمات"], ARABIC).strings)) == 1
    assert stem_words(["Translated", "translation", "1234567"], ENGLISH).strings == [
        "trans",
        "trans",
        "1234567",
    ]


line = st.text("ab1.,وبالكت\u064e\u0670\u200f\u2028\u00a0 \t", max_size=25)


@pytest.mark.parametrize("method", ["statistical", "rules", "hybrid"])
@settings(max_examples=40)
@given(st.lists(st.tuples(line, line), max_size=4))
def test_links_stay_inside_their_lines(method, pairs):
    alignment = smt.align([s for s, _ in pairs], [t for _, t in pairs], method=method)
    for (source, target), links in zip(pairs, alignment, strict=True):
        for i, j, probability, _ in links:
            assert 0 <= i < len(split_tokens(source))
            assert 0 <= j < len(split_tokens(target))
            assert 0 < probability <= 1
    assert ((alignment.pair_scores >= 0) & (alignment.pair_scores <= 1)).all()

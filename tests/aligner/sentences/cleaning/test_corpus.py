"""Cleaning whole corpora. The sample text is model-written, or in invented languages."""

import gc
import math
from collections import Counter
from random import Random

import numpy as np
import pytest

import smt
from aligner.sentences.cleaning import corpus, features, memory_estimates
from aligner.sentences.cleaning.advice import cleaning_advice
from aligner.sentences.cleaning.classifier import class_probabilities
from aligner.sentences.cleaning.repeats import equal_keys
from aligner.sentences.dictionary import Dictionary
from aligner.sentences.words import SentenceWords
from bitext.languages import ENGLISH
from bitext.runtime.forking import forking_allowed
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import TokenizedText
from experiments.models.cleaning_noise import spoil


@pytest.fixture(scope="module")
def invented():
    """Sentences of Latin nonsense, and their translations word by word into Greek nonsense."""
    random = Random(0)

    def words(consonants, vowels):
        made = (
            "".join(random.choice(consonants) + random.choice(vowels) for _ in range(3))
            for _ in range(400)
        )
        return [word.title() for word in made]

    lexicon = list(zip(words("bdgklmnprst", "aeiou"), words("βγδκλμνπρτ", "αειου"), strict=True))
    weights = [1 / (rank + 5) for rank in range(len(lexicon))]
    sentences = (random.choices(lexicon, weights, k=random.randint(8, 20)) for _ in range(1200))
    return [tuple(" ".join(side) + "." for side in zip(*s, strict=True)) for s in sentences]


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(corpus, "PART_CHARACTERS", 90_000)


def right_shares(kinds, verdicts):
    right = Counter(
        k for k, v in zip(kinds, verdicts, strict=True) if (v == "keep") == (k == "clean")
    )
    return {kind: right[kind] / count for kind, count in Counter(kinds).items()}


def test_any_pair_of_languages_is_learned_from_the_corpus(invented):
    source, target, kinds = zip(*spoil(invented, 0.4, Random(1)), strict=True)
    shares = right_shares(kinds, smt.clean(source, target).verdicts())
    assert shares.pop("clean") > 0.98
    assert min(shares.values()) > 0.9, shares


def test_the_dev_set(shared_data):
    folder = shared_data / "noise"
    verdicts = smt.clean(folder / "dev.en", folder / "dev.ar").verdicts()
    shares = right_shares((folder / "dev.kinds").read_text().split(), verdicts)
    assert shares.pop("clean") >= 0.97
    assert min(shares.values()) >= 0.9, shares


def test_languages_are_told_from_the_sound_pairs(invented):
    garbled = [(left, right.encode().decode("latin-1")) for left, right in invented[300:]]
    counts = smt.clean([*invented[:300], *garbled]).counts
    assert (counts["garbled"], counts["language"]) == (900, 0)


def test_swapped_pairs_of_one_script_are_turned():
    pairs = [
        ("Der Minister hat das neue Krankenhaus besucht.", "El ministro visitó el nuevo hospital."),
        ("Der Ausschuss hat das Budget nicht gebilligt.", "El comité no aprobó el presupuesto."),
        ("Das Wasser ist heute nicht kalt.", "El agua no está fría hoy."),
        ("Der Zug hat heute das Dorf erreicht.", "El tren llegó hoy al pueblo."),
    ]
    cleaned = smt.clean([*pairs[:3], pairs[3][::-1]], language_codes=("de", "es"))
    assert (list(cleaned), cleaned.swapped) == (pairs, 1)


def test_a_run_after_a_lost_line_is_shifted(invented):
    source, target = map(list, zip(*invented, strict=True))
    del target[500], source[600]
    verdicts = list(smt.clean(source, target).verdicts())
    assert set(verdicts[500:600]) == {"shifted"}
    assert set(verdicts[:500] + verdicts[600:]) == {"keep"}


def test_a_doubtful_pair_is_judged_by_its_corpus():
    good, bad, doubtful = [1, 1e-4, 1e-4, 1e-4], [1e-4, 1, 1e-4, 1e-4], [1, 1, 1e-4, 1e-4]
    for others, is_kept in ((good, True), (bad, False)):
        rows = np.array([*[others] * 100, doubtful, *[others] * 100])
        assert (class_probabilities(rows)[100, 0] > 0.5) == is_kept


def test_parts_on_disk_give_the_same_for_any_threads_and_blocks(invented, small_parts, tmp_path):
    pairs = [*invented, *invented[:50], invented[60][::-1]]
    with smt.clean(pairs, threads=1, temp_dir=tmp_path, test=20) as cleaned:
        verdicts, kept = list(cleaned.verdicts()), list(cleaned)
        assert [pair.number for pair in cleaned.dropped()][-51:] == list(range(1201, 1252))
        assert any(tmp_path.iterdir())
    assert not any(tmp_path.iterdir())
    assert verdicts[-51:] == ["duplicate"] * 51
    assert kept == [
        pair for pair, verdict in zip(pairs, verdicts, strict=True) if verdict == "keep"
    ]
    assert list(smt.clean(iter(pairs), threads=3, test=20).verdicts()) == verdicts
    with pytest.raises(smt.UserError, match="closed"):
        list(cleaned)


def test_a_cluster_gives_the_same(invented, small_parts, cluster, tmp_path):
    pairs = [row[:2] for row in spoil(invented, 0.3, Random(0))]
    on_cluster = smt.clean(pairs, scheduler=cluster.scheduler_address, temp_dir=tmp_path)
    assert list(on_cluster.verdicts()) == list(smt.clean(pairs).verdicts())


def test_forked_processes_give_the_same(invented, monkeypatch):
    monkeypatch.setattr(corpus, "PART_CHARACTERS", 30_000)
    pairs = [row[:2] for row in spoil(invented, 0.3, Random(0))]
    with forking_allowed():
        forked = smt.clean(pairs, threads=4)
    assert list(forked.verdicts()) == list(smt.clean(pairs, threads=1).verdicts())


def test_a_result_keeps_its_files_just_while_it_is_in_use(invented, small_parts, tmp_path):
    pairs = iter(smt.clean(invented, temp_dir=tmp_path))
    gc.collect()
    assert len(list(pairs)) > 1190
    assert not any(tmp_path.iterdir())


def test_held_out_sets_share_no_sentence_with_the_rest(invented, small_parts):
    # Each of these sources has a second translation, which differs in one word.
    others = [(source.upper(), f"Βα {target}") for source, target in invented[:900]]
    cleaned = smt.clean([*invented, *others], test=100, tune=50)
    train, test, tune = (list(cleaned.pairs(name)) for name in ("train", "test", "tune"))
    assert (len(test), len(tune), len(train) + 150) == (100, 50, cleaned.counts["keep"])
    seen = Counter(side.casefold() for pair in train + test + tune for side in pair)
    assert {seen[side.casefold()] for pair in test + tune for side in pair} == {1}
    assert list(smt.clean([*invented, *others], test=100, seed=1).pairs("test")) != test
    with pytest.raises(smt.UserError, match="cannot hold out 1,000 pairs"):
        smt.clean([*invented, *others], test=1000)


@pytest.mark.parametrize("most_keys", [7, 10_000])
@pytest.mark.parametrize("every", [False, True])
def test_equal_keys_as_a_set_finds_them(most_keys, every):
    random = np.random.default_rng(0)
    pool = np.append(random.integers(-(2**63), 2**63 - 1, 150), 0)
    parts = [random.choice(pool, size) for size in (90, 0, 40, 70)]
    counts, seen, expected = Counter(np.concatenate(parts).tolist()), set(), set()
    for number, part in enumerate(parts):
        for place, key in enumerate(part.tolist()):
            if key and (counts[key] > 1 if every else key in seen):
                expected.add((number, place))
            seen.add(key)
    found = equal_keys([part.copy for part in parts], most_keys, 200, every)
    assert {(number, place) for number, places in found for place in places} == expected


def test_evidence_is_the_sum_over_words():
    random = Random(0)
    lines = [
        [" ".join(random.choices("bcdfghjk", k=random.randrange(6))) for _ in range(20)]
        for _ in "ab"
    ]
    left, right = (
        SentenceWords.of(TokenizedText.from_lines(side), ENGLISH, False) for side in lines
    )
    same = np.array([right.vocabulary.index(word) for word in left.vocabulary])
    half = np.full(len(same), 0.5)
    dictionary = Dictionary(np.arange(len(same)), same, half, half)
    usual = np.ones(20, bool)
    found = features.pair_features((left, right), dictionary, usual, Workers(1)).sides[:, 0, 0]
    all_words = " ".join(lines[1]).split()
    for value, own, other in zip(
        found, *([line.split() for line in s] for s in lines), strict=True
    ):
        total = 0
        for word in own if other else ():
            repeats, size = all_words.count(word) - 1, len(all_words)
            share = repeats / (size + 50) + 1 / (size + 500)
            total += math.log(0.55 + (word in other) * 0.45 / share / len(other))
        assert value * abs(value) * 9 == pytest.approx(total, abs=1e-4)


@pytest.mark.parametrize("pairs", [[], [("", "")], [("12", "12")], [("Yes.", "نعم.")], [("a", "")]])
def test_the_smallest_corpora(pairs):
    cleaned = smt.clean(pairs)
    assert list(cleaned) == [pair for pair in pairs if all(pair)]
    assert sum(cleaned.counts.values()) == len(pairs)


def test_too_little_memory_and_too_long_a_pair_are_refused(invented):
    with pytest.raises(smt.UserError, match="--memory allows 50 MiB"):
        smt.clean(invented, memory="50M")
    with pytest.raises(smt.UserError, match="pair 2 has over"):
        smt.clean([("a", "b"), ("a " * 1_000_000, "b")])


def test_a_small_budget_never_cuts_the_corpus_otherwise(invented, monkeypatch):
    monkeypatch.setattr(memory_estimates, "_BYTES_PER_PAIR", 10**7)
    with pytest.raises(smt.UserError, match="--memory allows 1.0 GiB"):
        smt.clean(invented, memory="1G")


@pytest.mark.parametrize(
    ("memory", "parts", "at_once", "within"),
    [("400M", 9, 1, 1), ("400M", 1, 1, 1), ("600M", 9, 3, 1), ("600M", 1, 3, 8), ("9G", 2, 8, 4)],
)
def test_threads_are_shared_as_memory_allows(memory, parts, at_once, within):
    outer, threads = memory_estimates.share_threads(Workers(8, memory=memory), parts, 100 * 2**20)
    assert (outer.threads, threads) == (at_once, within)


def test_advice_comes_only_for_a_dirty_corpus(invented):
    assert cleaning_advice(invented) is None
    assert cleaning_advice([]) is None
    dirty = [row[:2] for row in spoil(invented, 0.3, Random(0), ["copy"])]
    assert "(mostly: copy" in cleaning_advice(dirty)

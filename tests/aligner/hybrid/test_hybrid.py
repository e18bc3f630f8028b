from dataclasses import replace

import numpy as np
import pytest

import smt
from aligner import Aligner, score
from aligner.hybrid.scorer import Scorer
from aligner.pipeline import pretraining
from aligner.pipeline.inputs import read_input
from aligner.pipeline.pretrained import Pretrained
from aligner.pipeline.runner import align_whole
from bitext.links import read_link_file
from bitext.parallel import read_pairs
from bitext.runtime.workers import Workers
from tests.helpers import MEMORY


def test_one_pair_needs_no_corpus(linked_words):
    found = linked_words(
        "The students will visit the national museum.", "سيزور الطلاب المتحف الوطني."
    )
    assert {
        ("The", "الطلاب"),
        ("students", "الطلاب"),
        ("will", "سيزور"),
        ("visit", "سيزور"),
        ("national", "الوطني."),
        ("museum.", "المتحف"),
    } <= set(found)
    assert ("museum.", "الوطني.") not in found


@pytest.mark.parametrize("method", ["statistical", "rules", "hybrid"])
def test_either_side_may_be_arabic(example, method):
    forward, backward = (smt.align(*example[::step], method=method).links for step in (1, -1))
    assert list(forward.swapped()) == list(backward)


def test_a_token_that_spells_nothing_keeps_its_position():
    assert smt.align(["big house"], ["\u0670 بيت كبير"]).links[0] == [(0, 2), (1, 1)]


def test_an_untranslated_sentence_stays_unlinked_and_lowers_the_score(example):
    english, arabic = example
    extra = f"{english[0]} He ate a red apple yesterday"
    alignment = smt.align([english[0], extra, english[3]], [arabic[0]] * 3)
    assert max(link.source for link in alignment[1]) < len(english[0].split())
    true, partial, wrong = alignment.pair_scores
    assert true > 0.8 > partial > wrong


def test_a_higher_threshold_keeps_fewer_links(example):
    loose, strict = (smt.align(*example, threshold=value) for value in (0.2, 0.95))
    assert set(strict.links.keys()) == set(loose.links.keys()[loose.probability > 0.95])
    assert len(strict.probability) < len(loose.probability)


def test_the_corpus_teaches_what_the_shipped_model_lacks():
    things = {"zorb": "شنقر", "quilp": "دعبل", "frand": "قرطم", "molk": "خزعل", "snib": "هجرس"}
    pairs = [(a, b) for a in things for b in things if a != b] * 2
    english = [f"I saw the {a} and the {b}" for a, b in pairs]
    arabic = [f"رأيت ال{things[b]} وال{things[a]}" for a, b in pairs]
    english += [f"I saw the {a}" for a in things] * 3
    arabic += [f"رأيت ال{a}" for a in things.values()] * 3
    for method in "statistical", "hybrid":
        links = smt.align(english, arabic, method=method).links[0]
        assert [link for link in links if link[0] in (3, 6)] == [(3, 2), (6, 1)]
    # Each of these leaves one thing out, and only the corpus can say which.
    asked = ["I saw the zorb and the quilp"] * 2, ["رأيت الشنقر", "رأيت الدعبل"]
    alignment = smt.align(asked[0] + english[-15:] * 2, asked[1] + arabic[-15:] * 2)
    assert alignment.analyses
    for links, thing in zip(alignment, (3, 6), strict=False):
        things_linked = [link for link in links if link.source in (3, 6) and link.target == 1]
        assert max(things_linked, key=lambda link: link.probability).source == thing


def test_other_languages_get_the_general_scorer(cipher):
    sources, targets, gold = cipher
    found = smt.align(sources, targets)
    assert found.analyses is None and score(found.links, gold).aer < 4
    assert list(found) != list(smt.align(sources, targets, method="statistical"))


def test_one_pair_of_other_languages_needs_no_corpus(linked_words):
    found = linked_words("The president visited the hospital", "Президент посетил больницу")
    expected = ("president", "Президент"), ("visited", "посетил"), ("hospital", "больницу")
    assert set(expected) <= set(found)
    assert ("visited", "больницу") not in found


def test_english_may_be_either_side_of_another_language(tmp_path):
    english = ["The house of the old man is very small", "She has read the book that we wrote"] * 9
    german = ["Das Haus des alten Mannes ist sehr klein", "Sie hat unser Buch gelesen"] * 9
    forward = smt.align(english, german, languages="en,de").links
    backward = smt.align(german, english, languages="de,en", save=tmp_path / "model").links
    assert {(1, 1), (4, 3), (5, 4), (8, 7)} <= set(forward[0])
    assert score(backward.swapped(), list(forward.lines())).aer < 10
    assert list(smt.align(german, english, model=tmp_path / "model").links) == list(backward)


def test_every_character_of_a_chinese_word_is_linked():
    people = {"president": "总统", "lawyer": "律师", "driver": "司机", "actor": "演员"}
    places = {"hospital": "医院", "airport": "机场", "bank": "银行", "factory": "工厂"}
    cases = [(person, place) for person in people for place in places] * 3
    english = [f"The {person} visited the {place}." for person, place in cases]
    chinese = [f"{people[person]}访问了{places[place]}。" for person, place in cases]
    source, target, links = next(smt.align(english, chinese).tokenized())
    for word, characters in ("president", "总统"), ("hospital", "医院"):
        assert "".join(target[j] for i, j in links if source[i] == word) == characters


def test_french_is_not_taken_for_english(example):
    french = ["Le ministre est arrivé hier soir avec plusieurs conseillers du gouvernement"] * 6
    assert smt.align(french, example[1]).analyses is None
    assert smt.align(french, example[1], languages="en-ar").analyses is not None


def test_gold_teaches_a_new_convention():
    """The gold of thirty pairs leaves articles unlinked, and the pairs after those follow it."""
    english, arabic = zip(*read_pairs(MEMORY), strict=True)
    is_article = [[word.lower() == "the" for word in line.split()] for line in english]
    usual = smt.align(english, arabic).links
    gold = [" ".join(f"{i}-{j}" for i, j in usual[n] if not is_article[n][i]) for n in range(30)]
    before, after = (
        sum(is_article[n][i] for n in range(30, len(english)) for i, _ in links[n])
        for links in (usual, smt.align(english, arabic, gold=gold).links)
    )
    assert after < before / 3


def test_little_or_noisy_gold_does_no_harm(cipher):
    sources, targets, true = cipher
    usual = list(smt.align(sources, targets))
    random = np.random.default_rng(0)
    lengths = [(len(a.split()), len(b.split())) for a, b in zip(sources, targets, strict=True)]
    noisy = [
        f"{links} {random.integers(a)}-{random.integers(b)}"
        for links, (a, b) in zip(true, lengths, strict=True)
    ]
    assert list(smt.align(sources, targets, gold=true[:10])) == usual
    refitted = smt.align(sources, targets, gold=noisy[:24]).links
    assert score(refitted, true).aer <= score(smt.align(sources, targets).links, true).aer + 0.1


def test_gold_works_for_any_languages(cipher):
    """The gold also links the stray particle, which EM leaves alone, to the word after it."""
    sources, targets, true = cipher
    gold = []
    for target, links in zip(targets, read_link_file(true).sure, strict=True):
        words = target.split()
        links += [(i, j - 1) for i, j in links if j and words[j - 1] == "uh"]
        gold.append(" ".join(f"{i}-{j}" for i, j in links))
    before, after = (smt.align(sources, targets, gold=given).links for given in (None, gold[:300]))
    assert score(after, gold).aer < score(before, gold).aer - 0.5


class Oracle:
    """An encoder that knows which words of the lines given to it belong together."""

    def __init__(self, sources, targets, links):
        self.pairs = {
            (source.split()[i], target.split()[j])
            for source, target, line in zip(sources, targets, links, strict=True)
            for i, j in line
        }

    def similarities(self, source, target, workers):
        return [
            np.array([[[(a, b) in self.pairs] * 6 for b in right] for a in left], "f4") * 0.7 + 0.01
            for left, right in zip(source, target, strict=True)
        ]


def test_an_encoder_adds_its_evidence(cipher):
    sources, targets, gold = (part[:8] for part in cipher)
    oracle = Oracle(sources, targets, read_link_file(gold).sure)
    plain, helped = (
        align_whole(Aligner(encoder=encoder), read_input(sources, targets), Workers())[0].links
        for encoder in (None, oracle)
    )
    assert score(helped, gold).aer < min(10, score(plain, gold).aer)


def test_pretraining_makes_a_model_that_aligns(example, monkeypatch, tmp_path):
    english, arabic = ([line.rstrip(".") for line in side] * 8 for side in example)
    links = smt.align(english, arabic).links
    gold = list(links.lines())[:6]
    for name in "TEACHER", "FOLLOWER", "STUDENT":
        monkeypatch.setattr(pretraining, name, replace(getattr(pretraining, name), steps=150))
    teacher = Aligner(encoder=Oracle(english, arabic, links))
    pairs = list(zip(english, arabic, strict=True))
    pretrained = pretraining.pretrain(teacher, pairs, read_link_file(gold), 24, Workers())
    pretrained.save(tmp_path / "model", {})
    taught = Pretrained.load(tmp_path / "model")

    def error_rate(pretrained):
        text = read_input(english[:6], arabic[:6])
        alignment, _ = align_whole(Aligner(pretrained=pretrained), text, Workers())
        return score(alignment.links, gold).aer

    assert error_rate(taught) < error_rate(replace(taught, scorer=Scorer())) / 2

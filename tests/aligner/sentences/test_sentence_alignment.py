"""`smt.align_sentences` on documents whose beads are known. The sample text is model-written."""

from random import Random

import numpy as np
import pytest

import smt
from aligner.sentences import evidence
from aligner.sentences.documents import DocumentPair, align_documents
from bitext.documents import Sentence
from bitext.languages import language_named
from bitext.parallel import read_pairs
from bitext.runtime.workers import Workers
from experiments.benchmarks.sentences import SETS, read_beads, strict_f
from tests.helpers import MEMORY

ENGLISH, ARABIC = map(list, zip(*read_pairs(MEMORY), strict=True))


def paired_numbers(alignment):
    """The numbers of the source's and of the target's sentences in each pair."""
    return {bead[3:5] for bead in alignment if bead.is_pair}


def aligned(source, target, **options):
    return smt.align_sentences(source, target, sentences=True, threads=1, **options)


def made_up_text(count, seed=0):
    """Sentences in two languages that share no spelling, and whose lengths say little."""
    random = Random(seed)
    source, target = (
        ["".join(Random(letters + str(n)).choices(letters, k=5)) for n in range(1_500)]
        for letters in ("bdgklmnprstaeiou", "бвгджзклмнпрстаеиоу")
    )
    weights = [1 / (rank + 20) for rank in range(1_500)]
    lines = [random.choices(range(1_500), weights, k=random.randint(4, 20)) for _ in range(count)]
    return [
        [" ".join(words[n] for n in line) + "." for line in lines] for words in (source, target)
    ]


def with_gaps(source, target, missing_source, missing_target):
    places = [
        {n: place for place, n in enumerate(sorted(set(range(len(source))) - set(missing)))}
        for missing in (missing_source, missing_target)
    ]
    gold = {((places[0][n],), (places[1][n],)) for n in places[0].keys() & places[1]}
    return [source[n] for n in places[0]], [target[n] for n in places[1]], gold


def test_english_and_arabic_align_in_either_order_with_sentences_missing():
    english, arabic, gold = with_gaps(ENGLISH, ARABIC, [0, 1, 2, 3, 20], [9, 30])
    assert paired_numbers(aligned(english, arabic)) == gold
    assert paired_numbers(aligned(arabic, english)) == {bead[::-1] for bead in gold}


def test_one_sentence_may_face_ten():
    joined = "، و".join(sentence.rstrip(".؟") for sentence in ARABIC[5:15]) + "."
    found = paired_numbers(aligned(ENGLISH, [*ARABIC[:5], joined, *ARABIC[15:]]))
    assert (tuple(range(5, 15)), (5,)) in found
    assert len(found) == len(ENGLISH) - 9


def test_an_unknown_pair_is_learned_and_missing_chapters_are_passed_over():
    source, target, gold = with_gaps(
        *made_up_text(2_500), [*range(40), *range(41, 2_500, 37)], range(1_200, 1_700)
    )
    alignment = aligned(source, target, language_codes=["eo", "ru"])
    assert strict_f([(paired_numbers(alignment), gold)]) > 99
    again = smt.align_sentences(
        source, target, sentences=True, language_codes=["eo", "ru"], threads=3
    )
    assert list(again) == list(alignment)


def test_a_missing_passage_is_found_in_a_text_that_repeats_itself():
    source, target = (side * 4 for side in made_up_text(1_500))
    source, target, gold = with_gaps(source, target, range(1_000, 1_400), range(4_000, 4_400))
    assert (
        strict_f([(paired_numbers(aligned(source, target, language_codes=["eo", "ru"])), gold)])
        > 99
    )


def test_unrelated_documents_give_no_sure_pair_and_a_warning(caplog):
    assert aligned(ENGLISH[:18], ARABIC[:17:-1][:9]).pairs(min_score=0.5) == []
    assert "little of the text" in caplog.text
    assert aligned(ENGLISH[:1], ARABIC[:1]).pairs(min_score=0.9) == [(ENGLISH[0], ARABIC[0])]


def test_prose_left_untranslated_is_no_pair_but_a_name_is():
    english = [*ENGLISH[:10], "Blue Harbour Ltd.", *ENGLISH[10:]]
    arabic = [*ARABIC[:10], "Blue Harbour Ltd.", *ARABIC[10:20], ENGLISH[20], *ARABIC[21:]]
    pairs = aligned(english, arabic).pairs()
    assert [pair for pair in pairs if pair[0] == pair[1]] == [("Blue Harbour Ltd.",) * 2]
    assert len(pairs) == len(english) - 1
    assert aligned(ENGLISH, ENGLISH).pairs() == list(zip(ENGLISH, ENGLISH, strict=True))


def of_sentences(source, target, encoder=None):
    languages = language_named("eo"), language_named("ru")
    documents = [DocumentPair("", source, target)]
    return paired_numbers(align_documents(documents, languages, encoder, Workers(threads=1)))


def alike_but_for(make, missing):
    """Sentences whose words and lengths say nothing, so that only what `make` adds can tell."""
    source = [make(n, 0)._replace(text="bada kilo mesa runo.") for n in range(24)]
    target = [make(n, 1)._replace(text="жизнь щука эхо юг.") for n in range(24)]
    return with_gaps(source, target, [], missing)


def test_numbering_shows_which_clause_is_missing():
    source, target, gold = alike_but_for(lambda n, _: Sentence("", True, n), [7, 15])
    assert of_sentences(source, target) == gold


def test_times_show_which_subtitle_is_missing_despite_a_delay():
    def timed(n, side):
        start = 4 * n + 60 * side
        return Sentence("", True, None, (start, start + 1 + n % 3))

    source, target, gold = alike_but_for(timed, [11])
    assert of_sentences(source, target) == gold


def test_paragraphs_show_where_sentences_were_joined():
    source = [Sentence("bada kilo mesa runo.", n % 3 == 0) for n in range(24)]
    target = [Sentence("жизнь щука эхо юг.", n % 3 == 0) for n in range(24)]
    target[9:12] = [Sentence("жизнь щука эхо юг жизнь щука эхо юг.", True), target[11]]
    source[4:6] = [Sentence("bada kilo mesa runo bada kilo mesa runo.")]
    found = of_sentences(source, target)
    assert {((3, 4), (3, 4, 5)), ((4,), (4, 5))} & found
    assert ((20,), (20,)) in found


def test_an_encoder_tells_what_words_cannot():
    source, target = made_up_text(30)[0], made_up_text(30, seed=1)[1]
    meanings = {text: n for side in (source, target) for n, text in enumerate(side)}

    class Encoder:
        def vectors(self, sentences):
            return np.eye(30, dtype=np.float32)[[meanings[text] for text in sentences]]

    source, target, gold = with_gaps(source, target, [4], [20, 21])
    found = of_sentences(list(map(Sentence, source)), list(map(Sentence, target)), Encoder())
    assert strict_f([(found, gold)]) > 90


@pytest.mark.parametrize("seed", range(40))
def test_every_sentence_is_in_one_bead_in_order(seed):
    random = Random(seed)
    odd = ["", "", "...", "\u200f", "1", "(a)", "😀", "<b>", "字", "5/3/2026", "x " * 3_000]

    def document(lines):
        size = random.choice([0, 1, 1, 2, 5, 40])
        return list(map(Sentence, random.choices(random.choice([odd, lines, odd + lines]), k=size)))

    documents = [
        DocumentPair(str(n), document(ENGLISH), document(ARABIC)) for n in range(seed % 4 + 1)
    ]
    languages = language_named("en"), language_named(random.choice(["ar", "fa", "ru"]))
    beads = align_documents(documents, languages, None, Workers(threads=1))
    for name, *sides in documents:
        for side, sentences in enumerate(sides):
            found = [n for bead in beads if bead.document == name for n in bead[3 + side]]
            assert found == list(range(len(sentences)))
    assert all(0 <= bead.score <= 1 for bead in beads)


def test_lines_may_be_any_iterable_and_wrong_arguments_are_refused():
    assert len(aligned(iter(ENGLISH), (line.split() for line in ARABIC)).pairs()) == len(ENGLISH)
    with pytest.raises(smt.UserError, match="the target has no text"):
        aligned(ENGLISH, ["", " "])
    with pytest.raises(smt.UserError, match="the source is in Latn script"):
        aligned(ENGLISH, ARABIC, language_codes=["ar", "en"])


@pytest.mark.parametrize(
    ("name", "least"), [("literature-dev1", 82), ("law-dev1", 99), ("alpine-dev", 93)]
)
def test_accuracy_on_the_development_documents(shared_data, name, least):
    files = [shared_data / f"documents/{name}.{code}" for code in SETS[name.partition("-")[0]]]
    gold = read_beads(shared_data / f"documents/{name}.beads")
    assert strict_f([(paired_numbers(aligned(*files)), gold)]) > least


def test_threads_that_share_the_words_give_the_same_beads(monkeypatch):
    monkeypatch.setattr(evidence, "_SMALLEST_SHARE", 50)
    random = Random(0)
    numbers = [random.choices(range(200), k=random.randint(4, 12)) for _ in range(300)]
    source, target = (
        [" ".join(f"{n}{suffix}" for n in line) for line in numbers if random.random() > 0.1]
        for suffix in ("ka", "mo")
    )
    one, four = (smt.align_sentences(source, target, sentences=True, threads=n) for n in (1, 4))
    assert len(one.pairs()) > 200 and list(one) == list(four)

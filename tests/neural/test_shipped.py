import pytest

import smt

torch = pytest.importorskip("torch", reason="needs the neural extra")


@pytest.fixture(scope="module")
def shipped():
    return smt.load_transliterator("neural")


@pytest.mark.parametrize(
    ("name", "spelled"),
    [
        ("بغداد", "Baghdad"),
        ("كوسوفو", "Kosovo"),
        ("Kosovo", "كوسوفو"),
        ("Abd al-Rashid", "عبد الرشيد"),
        ("حُسْن", "Husn"),
        ("عبد الله", "Abdullah"),
    ],
)
def test_foreign_and_native_names(shipped, name, spelled):
    assert shipped.transliterate([name])[0][0].text == spelled


def test_a_common_foreign_name_is_not_read_as_an_article_and_a_stem():
    speller = smt.load_transliterator("neural", gazetteer=False)
    assert speller.transliterate(["اليزابيث"])[0][0].text == "Elizabeth"


def test_pair_scores(shipped):
    same, other = shipped.score_pairs(["Kosovo", "Kosovo"], ["كوسوفو", "بغداد"])
    assert same > 8 > -8 > other


def test_the_aligner_links_a_name_with_it(linked_words):
    links = linked_words("Zbigniew arrived", "وصل زبيغنيف", translit_backend="neural")
    assert ("Zbigniew", "زبيغنيف") in links


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_gpu_spells_and_scores_as_a_cpu_does():
    latin, arabic = ["Kosovo", "Baghdad", "Zbigniew"], ["كوسوفو", "بغداد", "زبيغنيف"]
    spellings, scores = [], []
    for device in "cpu", "cuda":
        speller = smt.load_transliterator("neural", device=device)
        spellings.append([found[0].text for found in speller.transliterate(latin + arabic)])
        scores.append(speller.score_pairs(latin, arabic))
    assert spellings[0] == spellings[1]
    assert scores[0] == pytest.approx(scores[1], abs=0.2)

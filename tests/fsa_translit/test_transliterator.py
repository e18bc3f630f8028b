"""The shipped model, as users call it."""

import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext.errors import UserError
from fsa_translit import AutomatonModel, Spelling, evaluate, read_pairs
from fsa_translit.automaton.model import SHIPPED_MODEL
from fsa_translit.automaton.rules import read_rules

ARABIC_BLOCKS = [(0x600, 0x6FF), (0x750, 0x77F), (0x870, 0x8FF), (0xFB50, 0xFDFF), (0xFE70, 0xFEFF)]
ARABIC_CHARACTERS = [chr(point) for low, high in ARABIC_BLOCKS for point in range(low, high + 1)]


@pytest.fixture
def spell(shipped):
    return lambda name, top=1: [found.text for found in shipped.transliterate([name], top)[0]]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("محمد", {"Mohamed", "Mohammed", "Muhammad"}),
        ("مسقط", {"Muscat", "Masqat"}),
        ("الدمام", {"Al-Dammam", "Ad-Dammam"}),
        ("رأس الخيمة", {"Ras al-Khaymah"}),
        ("عبد الرشيد", {"Abd al-Rachid"}),
        ("عبدالله", {"Abdullah", "Abdallah"}),
        ("نور الدين", {"Nur al-Din"}),
        ("أبو بكر", {"Abu Bakr"}),
        ("ابن خلدون", {"Ibn Khaldun"}),
        ("أم كلثوم", {"Umm Kulthum"}),
        ("جورج", {"George"}),
        ("ألبرت", {"Albert"}),
        ("Kosovo", {"كوسوفو"}),
        ("Abdul Rashid", {"عبد الرشيد"}),
        ("ad-Dammam", {"الدمام"}),
        ("Noureddine", {"نور الدين"}),
    ],
)
def test_well_known_spellings_are_in_the_first_ten(spell, name, expected):
    assert expected <= set(spell(name, 10))


@pytest.mark.parametrize(
    ("name", "stored_otherwise"),
    [
        ("عبد الرشيد", "عبدالرشيد"),
        ("نور الدين", "نورالدين"),
        ("عبد الله", "عبدالله"),
        ("آمنة", unicodedata.normalize("NFD", "آمنة")),
        ("محمد", "ﻣﺤﻤﺪ"),
        ("محمد", "\u200fمحـــمد\u200e"),
        ("كريم", "کریم"),
        ("محمد علي", " محمد\u00a0\tعلي "),
        ("Jose", "JOSÉ"),
        ("Lukasz", "Łukasz"),
        ("Said", "Saʻīd"),
        ("OBrien", "O'Brien"),
    ],
)
def test_ways_of_storing_a_name_do_not_matter(shipped, name, stored_otherwise):
    first, second = shipped.transliterate([name, stored_otherwise], 10)
    assert first == second


def test_only_sun_letters_assimilate_the_article(spell):
    assert any(text.startswith("Ash-Sh") for text in spell("الشمس", 40))
    assert not any(re.match("[AE][^l]-", text) for text in spell("القمر", 40))


def test_the_article_is_dropped_only_at_the_start(spell):
    assert all("-" in text or " Al" in text or " El" in text for text in spell("هارون الرشيد", 20))


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("حَسَن", "[^aeiou]+[ae][^aeiou]+[ae]n"),
        ("حُسْن", "[^aeiou]+(u|o|ou)[^aeiou]+n"),
        ("حَسَّان", r"[^aeiou]+[ae](.)\1"),
        ("عُمَر", "(U|O|Ou)m[ae]r"),
        ("عِمْران", "[IE]mr"),
        ("سَلِيم", "[^aeiou]+[ae]l[iey]"),
    ],
)
def test_written_marks_are_obeyed(spell, name, pattern):
    assert all(re.match(pattern, text) for text in spell(name, 4))


def test_every_arabic_letter_is_spelled_in_latin_letters(shipped):
    letters = [c for c in ARABIC_CHARACTERS if unicodedata.category(c) in ("Lo", "Lm", "Mn")]
    names = [f"ب{letter}ر" for letter in letters]
    for name, (best,) in zip(names, shipped.transliterate(names), strict=True):
        assert re.fullmatch("[A-Za-z -]+", best.text), ascii(name)


def test_what_is_not_a_letter_is_kept(shipped, spell):
    assert shipped.transliterate(["", "  ", "42?"]) == [
        [Spelling("", 1.0)],
        [Spelling("", 1.0)],
        [Spelling("42?", 1.0)],
    ]
    assert spell("(بغداد) ٢٠٢٤ BBC") == ["(Baghdad) 2024 BBC"]
    assert spell("Kosovo Москва") == ["كوسوفو Москва"]
    assert shipped.transliterate([]) == []


def test_very_long_input_has_a_result(spell):
    assert re.fullmatch("[A-Z][a-z]{500,}", spell("كت" * 500, 3)[0])
    assert spell("بغداد " * 3000, 3)[0] == " ".join(["Baghdad"] * 3000)


@given(
    st.text(st.sampled_from(ARABIC_CHARACTERS), max_size=8)
    | st.text("ابتدرسعلمنهوية َُِّْ-", max_size=14)
    | st.text("abdeilnru -'$", max_size=14)
    | st.text(max_size=8),
    st.integers(1, 12),
)
def test_any_text_gets_distinct_ranked_spellings(shipped, name, top):
    (found,) = shipped.transliterate([name], top)
    probabilities = [spelling.probability for spelling in found]
    assert 1 <= len({spelling.text for spelling in found}) == len(found) <= top
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0 < sum(probabilities) <= 1 + 1e-9
    assert not np.isnan(shipped.score_pairs([name, "ali"], ["علي", name])).any()


def test_a_name_does_not_depend_on_its_batch_or_thread(shipped):
    names = ["محمد", "Kosovo", "الدمام", "محمد", "نور الدين"]
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda name: shipped.transliterate([name], 3)[0], names))
    assert shipped.transliterate(names, 3) == alone


def test_pair_scores_tell_names_from_unrelated_words(shipped):
    latin = ["Kosovo", "Dammam", "al-Rashid", "ABDULLAH", "Trump", "Muḥammad"]
    arabic = ["كوسوفو", "الدمام", "الرشيد", "عبدالله", "ترامب", "مُحَمَّد"]
    odds = shipped.score_pairs(latin, arabic)
    assert odds.dtype == np.float32
    assert (odds > 5).all()
    assert (shipped.score_pairs(latin, arabic[1:] + arabic[:1]) < 0).all()
    assert np.isneginf(shipped.score_pairs(["", "12", "b" * 99], ["", "12", "ب" * 99])).all()
    assert len(shipped.score_pairs([], [])) == 0


def test_bad_requests_are_refused(shipped):
    with pytest.raises(UserError, match="top must be"):
        shipped.transliterate(["محمد"], 0)
    with pytest.raises(UserError, match="list of names"):
        shipped.transliterate("محمد")
    with pytest.raises(UserError, match="cannot pair"):
        shipped.score_pairs(["a"], [])


def test_the_shipped_model_is_small_and_was_trained_with_the_shipped_rules():
    assert sum(file.stat().st_size for file in SHIPPED_MODEL.iterdir()) <= 8_500_000
    assert list(AutomatonModel.load().rules.derivations()) == list(read_rules().derivations())
    assert AutomatonModel.load().rules.particles == read_rules().particles


def test_accuracy_on_wikidata_dev(shipped, shared_data):
    scores = evaluate(shipped, read_pairs(shared_data / "names/wikidata/dev.tsv")).any_attested
    assert 100 - scores.wer > 31
    assert scores.top_k > 64


@pytest.mark.parametrize(
    ("name", "last"), [("Abu Dhabi", "ي"), ("Benghazi", "ي"), ("Mustafa", "ى"), ("Musa", "ى")]
)
def test_a_final_ya_is_written_in_the_standard_way(shipped, name, last):
    spellings = [spelling.text for spelling in shipped.transliterate([name], top=10)[0]]
    assert spellings[0][-1] == last
    assert {text[-1] for text in spellings} & set("يى") == {last}


def test_an_accent_that_changes_the_sound_is_heard(shipped):
    assert shipped.transliterate(["Šimon", "Gonçalo", "Pavković"], 3) == shipped.transliterate(
        ["Shimon", "Gonsalo", "Pavkovitch"], 3
    )


def test_a_rare_native_name_may_lack_the_dots_of_its_ta_marbuta(spell):
    assert spell("الحميطه", 3) == spell("الحميطة", 3)
    assert (spell("الفقيه"), spell("وجيه")) == (["Al-Faqih"], ["Wajih"])

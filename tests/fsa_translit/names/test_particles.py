"""The kernel that splits many words agrees with the pattern that splits one name."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsa_translit import read_rules
from fsa_translit.names.writing import RuleWriting, Writing

WRITING = RuleWriting(read_rules())
PIECES = {
    "arabic": "ال آل عبد أبو ابو بن ابن بنت أم الله الدين با ر س شم ي نور \u064e ک 1 a $",
    "latin": "al el Abd ul ur ush ah abu Abou ben bin allah uddin eddine r sh a é İ ' - $",
}


@pytest.mark.parametrize("script", PIECES)
@given(data=st.data())
def test_many_words_are_split_as_each_is_alone(script, data):
    pieces = PIECES[script].split()
    word = st.lists(st.sampled_from([*pieces, " ", "\n", pieces[0] * 23]), max_size=4)
    words = data.draw(st.lists(word.map("".join), max_size=30))
    found, expected = WRITING.bare_words(words, script), Writing.bare_words(WRITING, words, script)
    assert found[:2] == expected[:2]
    assert found.variants.tolist() == expected.variants.tolist()


def test_rough_spellings_have_the_first_form_of_each_particle(shipped):
    words = ["كوسوفو", "الوَزير", "عبدالله", "نورالدين", "42"]
    found = shipped.rough_spellings(words, 3)
    assert [len(spellings) for spellings in found] == [3, 3, 1, 3, 1]
    for spellings, expected in zip(
        found, ["kosovo", "al-wazir", "Abdullah", "nur al-Din", ""], strict=True
    ):
        assert expected in spellings

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.analysis import UPOS, Analyzer, NameClass, analyze
from bitext.errors import UserError
from bitext.text.segmented import segment_text
from bitext.text.vocabulary import TokenizedText

WORDS = "the human rights of Paris saw , 3 ال وحقوق الإنسان للدول الجديدة قال بغداد \u0670"
LINES = st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join), max_size=5)


def compounds(analysis, line=0):
    """Each compound as its kind, its head and its forms."""
    found, forms = analysis.compounds, [analysis.forms[form] for form in analysis.form_ids]
    return {
        (
            found.kinds[found.kind[c]],
            forms[found.head[c]],
            " ".join(forms[found.first[c] : found.end[c]]),
        )
        for c in range(*found.bounds[line : line + 2])
    }


def names(line):
    analysis = analyze([line])
    pairs = zip(analysis.words(0), analysis.name_class, strict=True)
    return [(form, NameClass(name).name) for (form, _, _), name in pairs if name]


def test_english_gets_lemmas_and_tags():
    assert analyze(["The children didn't see the cities."]).words(0) == [
        ("The", "the", "DET"),
        ("children", "child", "NOUN"),
        ("did", "do", "AUX"),
        ("n't", "not", "PART"),
        ("see", "see", "VERB"),
        ("the", "the", "DET"),
        ("cities", "city", "NOUN"),
        (".", ".", "PUNCT"),
    ]


def test_arabic_gets_clitics_lemmas_and_tags():
    assert analyze(["زارت الجيوش مدارسها الجديدة."]).words(0) == [
        ("زارت", "زار", "VERB"),
        ("ال", "ال", "DET"),
        ("جيوش", "جيش", "NOUN"),
        ("مدارس", "مدرسة", "NOUN"),
        ("ها", "هو", "PRON"),
        ("ال", "ال", "DET"),
        ("جديدة", "جديد", "ADJ"),
        (".", ".", "PUNCT"),
    ]


def test_patterns_alone_give_broken_plurals_and_weak_verbs():
    shipped = Analyzer.of("ar")
    regular = replace(shipped, lemmatizer=replace(shipped.lemmatizer, irregular={}))
    words = regular.analyze(["طالت الحرب حقوق الفئات التي يقول إنها في المدارس"]).words(0)
    assert {"طال", "حق", "فئة", "قال", "مدرسة"} <= {lemma for _, lemma, _ in words}


def test_names_have_a_class_which_their_article_shares():
    assert names("Maria Lopez joined Microsoft in Paris.") == [
        ("Maria", "PERSON"),
        ("Lopez", "PERSON"),
        ("Microsoft", "ORGANISATION"),
        ("Paris", "LOCATION"),
    ]
    assert names("سافر الرئيس جون كينيدي إلى العراق وباريس.") == [
        ("جون", "PERSON"),
        ("كينيدي", "PERSON"),
        ("ال", "LOCATION"),
        ("عراق", "LOCATION"),
        ("باريس", "LOCATION"),
    ]


def test_compounds_nest():
    assert compounds(analyze(["They fear a loss of natural resources."])) == {
        ("of-phrase", "loss", "loss of natural resources"),
        ("adjective-noun", "resources", "natural resources"),
    }
    assert compounds(analyze(["وصل رئيس مجلس الإدارة إلى المدينة القديمة."])) == {
        ("idafa", "رئيس", "رئيس مجلس ال إدارة"),
        ("idafa", "مجلس", "مجلس ال إدارة"),
        ("noun-adjective", "مدينة", "ال مدينة ال قديمة"),
    }


def test_the_compounds_of_the_alignment_paper(shared_data):
    found = {
        forms
        for language in ("en", "ar")
        for _, _, forms in compounds(analyze(shared_data.parent / f"papers/example.{language}"))
    }
    assert found == {
        *("violations of human rights", "human rights", "ethnic groups"),
        *("انتهاكات ل حقوق ال إنسان", "حقوق ال إنسان", "ال فئات ال عرقية"),
    }


def test_a_language_without_an_analyser_gets_no_tags(caplog):
    persian = analyze(["این کتاب را برای شما آوردم."])
    assert persian.language == "fa" and not persian.name_class.any()
    assert persian.words(0)[1::5] == [("کتاب", "کتاب", "X"), (".", ".", "PUNCT")]
    assert not len(persian.compounds.first)
    assert "has no analyser" in caplog.text
    with pytest.raises(UserError, match="no analyser for 'fr'"):
        analyze(["bonjour"], "fr")


@given(LINES, st.sampled_from(["ar", "en"]))
def test_rows_are_the_segmenters_and_lines_are_independent(lines, language):
    analysis, text = analyze(lines, language), segment_text(TokenizedText.from_lines(lines))
    assert np.array_equal(analysis.bounds, text.bounds)
    assert np.array_equal(analysis.kind, text.segments.kind[text.rows])
    assert (analysis.tags < len(UPOS)).all()
    for number, line in enumerate(lines):
        alone, rows = analyze([line], language), slice(*analysis.bounds[number : number + 2])
        assert analysis.words(number) == alone.words(0)
        assert np.array_equal(analysis.name_class[rows], alone.name_class)
        assert compounds(analysis, number) == compounds(alone)


def test_batches_do_not_show():
    lines = [f"word{number} saw the human rights of Paris" for number in range(9000)]
    analysis = analyze(lines)
    assert analysis.words(8999) == analyze(lines[-1:]).words(0)
    assert len(analysis.compounds.bounds) == 9001


def test_a_saved_model_is_the_same(tmp_path):
    Analyzer.of("ar").save(tmp_path / "model")
    lines = ["قال الوزير إن حقوق النساء مهمة"]
    assert Analyzer.load(tmp_path / "model").analyze(lines).words(0) == analyze(lines).words(0)

"""Allowed and forbidden translations in glossaries. The sample text is model-written."""

import pytest

from aligner.lexicon.glossary import Entry, Term, read_glossary, read_glossary_rows, terms_of
from bitext import UserError
from bitext.formats.table_writer import write_table

COMPUTER = [Term("computer", ("حاسوب", "حاسب"), ("كمبيوتر",))]


def read_terms(source, source_script=None):
    return terms_of(read_glossary_rows(source), source_script)


@pytest.mark.parametrize(
    "lines",
    [
        ["source,target,forbidden", "computer,حاسوب; حاسب,كمبيوتر"],
        ["source,allowed,forbidden", "computer,حاسوب | حاسب,كمبيوتر"],
        ["English\tDo not use\tArabic\tAlso allowed", "computer\tكمبيوتر\tحاسوب\tحاسب"],
        ["Term,Translation 1,Translation 2,Not allowed", "computer,حاسوب,حاسب,كمبيوتر"],
        ["en,ar,ar,Forbidden translations", "computer,حاسوب,حاسب,كمبيوتر"],
        ["المصطلح,الترجمة,المرادفات,ترجمة ممنوعة", "computer,حاسوب,حاسب,كمبيوتر"],
        ["source,target,deprecated", "computer,حاسوب,", "computer,,كمبيوتر", "computer,حاسب"],
        ["source,target,forbidden", "computer,حاسوب,no", "computer,كمبيوتر,Yes", "computer,حاسب"],
        [
            "source,target,Term status",
            "computer,حاسب,admitted",
            "computer,كمبيوتر,Deprecated",
            "computer,حاسوب,preferred",
        ],
        [
            "source,target,count,also seen,source example,target example,alternatives,avoid",
            "computer,حاسوب,3,جهاز,My computer,حاسوبي,حاسب,كمبيوتر",
        ],
    ],
    ids=range(10),
)
def test_columns_of_allowed_and_forbidden_translations(lines):
    assert read_terms(lines) == COMPUTER
    assert {entry.target for entry in read_glossary(lines)} == {"حاسوب", "حاسب"}


@pytest.mark.parametrize("suffix", ["tsv", "csv", "xlsx", "tbx"])
def test_they_survive_writing(tmp_path, suffix):
    rows = [("computer", "حاسوب", "حاسب", "كمبيوتر"), ("and/or", "و/أو", "", "")]
    write_table(tmp_path / f"g.{suffix}", ("source", "target", "allowed", "forbidden"), rows)
    assert read_terms(tmp_path / f"g.{suffix}") == [*COMPUTER, Term("and/or", ("و/أو",))]


def test_a_term_may_have_only_a_forbidden_translation(caplog):
    assert read_terms(["source,forbidden", "bank,بنك"]) == [Term("bank", (), ("بنك",))]
    assert read_terms(["source,target,forbidden", "a,x,y", "a,y,"]) == [Term("a", ("x", "y"))]
    assert not caplog.text


def test_a_glossary_is_turned_to_suit_the_text():
    lines = ["Arabic,English,Forbidden", 'حاسوب,computer,"calculator, machine"']
    expected = [Term("حاسوب", ("computer",), ("calculator", "machine"))]
    assert read_terms(lines, source_script="Arab") == expected
    assert read_terms(lines, source_script="Latn") == [Term("computer", ("حاسوب",))]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["French,English", "livre,book"], ("livre", "book")),
        (["Arabic,Translation", "كتاب,book"], ("كتاب", "book")),
        (["Source,English,Arabic", "a manual,book,كتاب"], ("book", "كتاب")),
        (["Source text,Source,Target", "a book,book,كتاب"], ("book", "كتاب")),
        (["Term ID,Term (English),Term (Arabic)", "a,book,كتاب"], ("book", "كتاب")),
        (['[{"en": "book", "ar": "كتاب"}]'], ("book", "كتاب")),
    ],
)
def test_a_header_is_no_entry(lines, expected):
    assert read_glossary(lines) == [Entry(*expected)]


def test_an_entry_is_no_header():
    assert len(read_glossary(["book,كتاب", "reference,المصدر", "pen,قلم"])) == 3


def term_base(*terms):
    english = '<langSet xml:lang="en"><tig><term>computer</term></tig></langSet>'
    arabic = f'<langSet xml:lang="ar">{"".join(terms)}</langSet>'
    root = '<martif xml:lang="en" xmlns:min="urn:min">'
    return [f"{root}<text><body><termEntry>{english}{arabic}</termEntry></body></text></martif>"]


@pytest.mark.parametrize(
    "note",
    [
        '<termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote>',
        '<termNoteGrp><termNote type="administrativeStatus">supersededTerm-admn-sts</termNote>'
        "<note>old</note></termNoteGrp>",
        '<termNote type="normativeAuthorization">deprecatedTerm</termNote>',
        "<min:administrativeStatus>deprecatedTerm-admn-sts</min:administrativeStatus>",
        "<termStatus>notRecommended</termStatus>",
        '<descripGrp><descrip type="Status">Forbidden</descrip></descripGrp>',
        '<termNote type="forbidden">true</termNote>',
    ],
    ids=range(7),
)
@pytest.mark.parametrize("form", ["<tig>{}</tig>", "<ntig><termGrp>{}</termGrp></ntig>"])
def test_a_deprecated_term_in_tbx_is_a_forbidden_one(note, form):
    remark = '<termNote type="usageNote">Forbidden in poems</termNote>'
    preferred = '<termNote type="administrativeStatus">preferredTerm-admn-sts</termNote>'
    lines = term_base(
        form.format(f"<term>كمبيوتر</term>{note}"),
        form.format(f'<term>حاسب</term>{remark}<termNote type="forbidden">false</termNote>'),
        form.format(f"<term>حاسوب</term>{preferred}"),
    )
    assert read_terms(lines) == COMPUTER
    assert read_glossary(lines) == [Entry("computer", "حاسوب"), Entry("computer", "حاسب")]


def test_an_empty_term_base_is_not_written(tmp_path):
    with pytest.raises(UserError, match="no entries, and TBX needs at least one"):
        write_table(tmp_path / "g.tbx", ("source", "target"), [("", "")])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"bank": "بنك"}', {"bank": ("بنك",)}),
        ('{"bank": "بنك", "loan": "قرض"}', {"bank": ("بنك",), "loan": ("قرض",)}),
        ('{"bank": "banque", "loan": "prêt"}', {"bank": ("banque",), "loan": ("prêt",)}),
        ('{\n"bank": ["بنك", "مصرف"],\n"fee": null\n}', {"bank": ("بنك", "مصرف")}),
        ('{"source": "مصدر", "target": "هدف"}', {"source": ("مصدر",), "target": ("هدف",)}),
        ('{"source": "bank", "target": "banque"}', {"bank": ("banque",)}),
        ('{"word": "bank", "meaning": "بنك"}', {"bank": ("بنك",)}),
    ],
    ids=range(7),
)
def test_a_json_object_is_a_map_of_terms_unless_it_is_one_pair(write, text, expected):
    assert read_terms(write("terms.json", text)) == [Term(*entry) for entry in expected.items()]

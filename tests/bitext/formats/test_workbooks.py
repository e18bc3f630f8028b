"""Reading and writing workbooks. The sample text is model-written."""

import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aligner.lexicon.glossary import Entry, Term, read_glossary, read_glossary_rows, terms_of
from bitext import UserError, read_lines
from bitext.formats import archives, workbook_writer
from bitext.formats.table_writer import write_table
from bitext.formats.tables import read_rows
from bitext.parallel import language_codes, read_pairs

PAIRS = [("A new book", "كتاب جديد"), ("The house", "البيت"), ("A red pen", "قلم أحمر")]
HEADER = ("English", "Arabic")
TURNED = [pair[::-1] for pair in PAIRS]
NOTES = [("Client", "A firm"), ("Deadline", "Next week")]


@pytest.fixture
def workbook(tmp_path):
    """Save sheets with another library than ours."""

    def save(name="book.xlsx", hidden=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title in hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / name)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "sheets",
    [
        {"a": [HEADER, *PAIRS]},
        {"a": PAIRS},
        {"a": [["Our texts"], [], *PAIRS]},
        {"a": [["Our texts"], ["Date", "2024"], [], HEADER, PAIRS[0], [], [" "], *PAIRS[1:], []]},
        {"a": [[], [None, None, *HEADER], *([None, None, *pair] for pair in PAIRS)]},
        {"a": [["No.", "Target (AR)", "Source English", "Note"], *([7, *p, "ok"] for p in TURNED)]},
        {"a": [["No.", "Left", "Right"], *([n, *pair] for n, pair in enumerate(PAIRS))]},
        {"a": [[f"KEY_{n}", *pair, 0.5] for n, pair in enumerate(PAIRS)]},
        {"a": [HEADER, PAIRS[0], HEADER, *PAIRS[1:]]},
        {"Read me": NOTES, "empty": [], "a": [HEADER, PAIRS[0]], "b": [HEADER[::-1], *TURNED[1:]]},
        {"a": [HEADER, PAIRS[0]], "b": [PAIRS[1]], "c": [TURNED[2]], "d": [["Only a remark"]]},
        {"Read me": NOTES, "a": PAIRS},
    ],
    ids=range(12),
)
def test_a_workbook_as_people_keep_it(workbook, sheets):
    assert list(read_pairs(workbook(**sheets))) == PAIRS


@pytest.mark.parametrize(
    "titles",
    [
        [["Source", "English"], ["Target", "Arabic"], []],
        [["Source", "English"], ["Target", "Arabic"]],
        [["Source language", "English"], ["Target language", "Arabic"]],
        [["English to Arabic"], ["Date", "2024"]],
    ],
)
def test_a_title_that_names_the_languages_is_no_header(workbook, titles):
    path = workbook(a=[*titles, ["Source", "Target"], *PAIRS])
    assert list(read_pairs(path)) == PAIRS
    assert read_glossary(path) == [Entry(*pair) for pair in PAIRS]
    path = workbook(a=[["From", "English", "To", "Arabic"], HEADER, *PAIRS])
    assert list(read_pairs(path)) == PAIRS


def test_sheets_that_are_left_out_are_named(workbook, caplog):
    caplog.set_level("INFO")
    path = workbook(a=[HEADER, *PAIRS], old=[HEADER, *PAIRS], info=NOTES, hidden=["old"])
    assert list(read_pairs(path)) == PAIRS
    assert (
        "sheet 'old', which is hidden" in caplog.text and "sheet 'info': no header" in caplog.text
    )
    assert language_codes(path) == ("en", "ar")


def test_sheets_of_other_languages_need_a_choice(workbook):
    path = workbook(a=[HEADER, *PAIRS], b=[("English", "French"), ("A book", "Un livre")])
    with pytest.raises(UserError, match="sheet 'b' is not in the languages.*'fr' with --columns"):
        list(read_pairs(path))
    assert list(read_pairs(path, columns=("fr", "en"))) == [("Un livre", "A book")]
    with pytest.raises(UserError, match="no column 'de'"):
        list(read_pairs(path, columns=("en", "de")))


def test_columns_are_numbered_from_a(workbook):
    path = workbook(a=[[None, None, "x", *pair] for pair in PAIRS])
    assert list(read_pairs(path, columns=("4", "5"))) == PAIRS


def test_cells_that_are_not_text(workbook):
    cells = [2024, 0.1 + 0.2, True, datetime.date(2024, 3, 1), "two\nlines"]
    path = workbook(a=[HEADER, *([cell, "نص"] for cell in cells), ["untranslated"]])
    expected = ["2024", "0.3", "TRUE", "2024-03-01", "two lines", "untranslated"]
    assert [source for source, _ in read_pairs(path)] == expected


def test_a_workbook_is_known_by_its_content_and_is_never_read_as_lines(workbook):
    assert list(read_pairs(workbook("misnamed.csv", a=PAIRS))) == PAIRS
    with pytest.raises(UserError, match="give it alone"):
        list(read_lines(workbook(a=PAIRS)))


def test_any_table_may_be_a_workbook(workbook):
    path = workbook(a=[HEADER, PAIRS[0]], b=[HEADER, [*PAIRS[1], 3]])
    assert [cells for _, cells in read_rows(path)] == [[*HEADER], [*PAIRS[0]], [*PAIRS[1], "3"]]


def test_a_glossary_on_several_sheets(workbook):
    path = workbook(
        about=NOTES,
        law=[["Legal terms"], ["Term", "Arabic", "Do not use"], ["client", "الموكل", "العميل"]],
        office=[["Arabic", "English"], ["قلم", "pen"]],
    )
    assert terms_of(read_glossary_rows(path)) == [
        Term("client", ("الموكل",), ("العميل",)),
        Term("pen", ("قلم",)),
    ]
    assert read_glossary(path) == [Entry("client", "الموكل"), Entry("pen", "قلم")]


def test_a_damaged_workbook_is_refused(workbook, write):
    content = workbook(a=[HEADER, *PAIRS * 50]).read_bytes()
    part = zipfile.ZipFile(io.BytesIO(content)).getinfo("xl/worksheets/sheet1.xml")
    at = part.header_offset + 200
    other = io.BytesIO()
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("notes.txt", "no workbook")
    for damaged in (
        content[: len(content) // 2],
        content[:at] + bytes(20) + content[at + 20 :],
        other.getvalue(),
        b"\xd0\xcf\x11\xe0" + bytes(600),
        b"",
    ):
        with pytest.raises(UserError, match="bad.xlsx is damaged"):
            list(read_pairs(write("bad.xlsx", damaged)))
    with pytest.raises(UserError, match="only empty sheets"):
        list(read_pairs(workbook(a=[], b=[[" "]])))


def test_an_oversized_workbook_is_refused(workbook, monkeypatch):
    path = workbook(a=PAIRS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(25 << 20))
    with pytest.raises(UserError, match="too large: it unpacks to 25 MB"):
        list(read_pairs(path))
    monkeypatch.setattr(archives, "MAX_PARTS", 3)
    with pytest.raises(UserError, match="over 3 parts"):
        list(read_pairs(workbook(a=PAIRS)))


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_laid_out(workbook):
    path = workbook(a=PAIRS)
    book = openpyxl.load_workbook(path)
    book.active["ZZ100000"].number_format = "@"
    book.save(path)
    assert list(read_pairs(path)) == PAIRS
    book.active["ZZ100000"] = "stray"
    book.save(path)
    with pytest.raises(UserError, match="too large.*ZZ100000.*stray"):
        list(read_pairs(path))


def test_a_written_workbook_is_ready_to_hand_over(tmp_path):
    texts = ["=1+1", "{=A1}", "+1 day", "007", "https://example.org", "<r><t>x</t></r>", "TRUE"]
    rows = [(text, "نص", 3, "0.50", None) for text in texts] + [("USB", "USB", 1, "0.25", "عربي")]
    write_table(tmp_path / "t.xlsx", ("source", "target", "count", "weight", "note"), rows)
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:-1]] == [(t, "s") for t in texts]
    assert [cell.value for cell in sheet[2]][2:] == [3, 0.5, None]
    assert {cell.alignment.readingOrder for cell in sheet["B"][1:]} == {2}
    assert {cell.alignment.readingOrder for cell in sheet["A"][1:]} == {1}
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:E9")


def test_the_same_table_gives_the_same_bytes(tmp_path):
    for name in "ab":
        write_table(tmp_path / f"{name}.xlsx", HEADER, PAIRS)
    assert (tmp_path / "a.xlsx").read_bytes() == (tmp_path / "b.xlsx").read_bytes()


def test_a_table_that_outgrows_a_sheet_goes_on_in_another(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_writer, "MAX_ROWS", 3)
    path = tmp_path / "t.xlsx"
    write_table(path, HEADER, iter(PAIRS))
    assert openpyxl.load_workbook(path).sheetnames == ["Sheet1", "Sheet2"]
    assert list(read_pairs(path)) == PAIRS


def test_text_is_never_cut_to_fit_a_cell(tmp_path):
    with pytest.raises(UserError, match="line 3: .*32,767"):
        write_table(tmp_path / "t.xlsx", HEADER, [PAIRS[0], ("a" * 40_000, "ب")])
    assert not list(tmp_path.iterdir())


CELLS = st.text("=+'\"<>&_x0D;, aع\u200f", min_size=1, max_size=8).map(str.split).filter(bool)


@settings(max_examples=25)
@given(st.lists(st.tuples(*[CELLS.map(" ".join)] * 2), min_size=1, max_size=4))
def test_any_pairs_survive_every_format(tmp_path_factory, pairs):
    for suffix in ("xlsx", "csv", "tsv", "tmx", "jsonl"):
        path = tmp_path_factory.getbasetemp() / f"pairs.{suffix}"
        write_table(path, ("source", "target"), pairs, languages=("en", "fr"))
        assert list(read_pairs(path)) == pairs

import json

import pytest

import smt
from bitext.formats.table_writer import write_table
from bitext.formats.tables import read_rows
from tests.helpers import rows_of

QUERIES = "محمد العتيبي\n\nزبيغنيف هربرت\nفاطمة الزهراني\n"
FOUND = [["محمد العتيبي", "Mohammed Al-Otaibi"], ["فاطمة الزهراني", "Fatima Zahrani"]]
LISTS = {
    "plain.txt": "Fatima Zahrani\nMahmoud Al-Otaibi\nMohammed Al-Otaibi\n",
    "headed.txt": "\ufeffFull name\r\n\r\nFatima Zahrani\r\nMohammed Al-Otaibi\r\n",
    "numbered.tsv": "17\tFatima Zahrani\tJeddah\n18\tMohammed Al-Otaibi\tRiyadh\n",
    "titled.csv": "Customer names;;\nID;City;NAME\n1;Doha;Fatima Zahrani\n2;;Mohammed Al-Otaibi\n",
    "parts.csv": "Last name,First name,File name\nZahrani,Fatima,a\nAl-Otaibi,Mohammed,b\n",
    "arabic.txt": "الرقم,الاسم الكامل\n1,Fatima Zahrani\n2,Mohammed Al-Otaibi\n",
}


@pytest.mark.parametrize("name", LISTS)
def test_a_list_as_people_save_it(run, write, name):
    rows = rows_of(run("match-names", write("q.txt", QUERIES), write(name, LISTS[name])))
    assert [row[:2] for row in rows] == FOUND
    assert all(0.5 < float(row[2]) <= 1 for row in rows)


@pytest.mark.parametrize(("name", "header"), [("list.txt", ""), ("list.csv", "name\n")])
def test_the_comma_after_a_surname_parts_no_cells(write, name, header):
    listed = write(name, header + "ZAHRANI, Fatima\nOTAIBI, Mohammed\n")
    found = smt.match_names(write("q.txt", QUERIES), listed)
    assert [row.match for row in found] == ["OTAIBI, Mohammed", "ZAHRANI, Fatima"]
    assert [row.query_line for row in found] == [1, 4]


def test_columns_are_carried_from_a_workbook_to_a_workbook(run, write, tmp_path):
    listed, output = tmp_path / "list.xlsx", tmp_path / "found.xlsx"
    write_table(listed, ["Account", "Holder"], [["=007", "Fatima Zahrani"], ["8", "Omar Sharif"]])
    queries = write("q.csv", "name,note\nفاطمة الزهراني,new\n")
    options = "--list-column", "holder", "--keep-columns", "-o", output
    assert run("match-names", queries, listed, *options).exit_code == 0
    header, row = (cells for _, cells in read_rows(output))
    assert header == ["query", "match", "score", "query: note", "match: Account"]
    assert row[:2] + row[3:] == [*FOUND[1], "new", "=007"]


def test_top_threshold_and_format(run, write):
    files = write("q.txt", "محمد العتيبي"), write("list.txt", LISTS["plain.txt"])
    assert len(rows_of(run("match-names", *files, "--top", 5))) == 1
    result = run("match-names", *files, "--top", 5, "--threshold", 0, "--format", "jsonl")
    found = [json.loads(line)["match"] for line in result.stdout.splitlines()]
    assert found == ["Mohammed Al-Otaibi", "Mahmoud Al-Otaibi"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("list.txt", "\n", [], "no names in"),
        ("list.txt", "Omar\n\n" + "word " * 61, [], "line 3: more than 60 words"),
        ("list.csv", "Zahrani,Fatima\nOtaibi,Mohammed\n", [], "--list-column"),
        ("list.csv", "id,name\n1,Omar\n", ["--list-column", "who"], "no column 'who'"),
        ("list.txt", "Omar\n", ["--list-column", "2"], "no column '2'"),
        ("list.txt", "Omar\n", ["-o", "found.tmx"], "tmx"),
    ],
)
def test_refusals(run, write, name, content, options, message):
    result = run("match-names", write("q.txt", QUERIES), write(name, content), *options)
    assert result.exit_code == 1
    assert message in result.stderr


def test_the_call_takes_any_iterable():
    found = smt.match_names(map(str.strip, [" Omar Sharif "]), iter([["عمر", "الشريف"]]))
    assert [(row.query, row.match, row.match_line) for row in found] == [
        ("Omar Sharif", "عمر الشريف", 1)
    ]
    with pytest.raises(smt.UserError):
        smt.match_names([None], ["Omar"])

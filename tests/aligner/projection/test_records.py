import json
import re

import pytest

import smt
from bitext import UserError

ENGLISH, ARABIC = "Omar visited New York.", "زار عمر نيويورك."
LINKS = ["0-1 1-0 2-2 3-2"]
GIVEN, WANTED = [(0, 4, "PER"), (13, 21, "LOC")], [(4, 7, "PER"), (8, 15, "LOC")]


def objects(spans, start="start", end="end"):
    return [{start: a, end: b, "label": label} for a, b, label in spans]


def label_studio(text, spans):
    values = ({"start": a, "end": b, "text": text[a:b], "labels": [label]} for a, b, label in spans)
    result = [
        {"from_name": "label", "to_name": "text", "type": "labels", "value": v} for v in values
    ]
    return {"data": {"text": text}, "predictions": [{"result": result}]}


SHAPES = {
    "spaCy's entities": lambda text, spans: {"text": text, "ents": objects(spans)},
    "spaCy's span groups": lambda text, spans: {"text": text, "spans": {"sc": objects(spans)}},
    "spaCy's examples": lambda text, spans: [text, {"entities": list(map(list, spans))}],
    "doccano": lambda text, spans: {"id": 7, "text": text, "label": list(map(list, spans))},
    "doccano's relations": lambda text, spans: {
        "text": text,
        "entities": objects(spans, "start_offset", "end_offset"),
        "meta": {"clips": [{"start": 90, "end": 99}]},
    },
    "Label Studio": label_studio,
}


def carried(record, target=ARABIC, links=LINKS):
    [line] = smt.project([json.dumps(record)], [target], links).lines()
    return json.loads(line)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_a_record_keeps_its_shape(shape):
    assert carried(shape(ENGLISH, GIVEN)) == shape(ARABIC, WANTED)


def test_the_command_aligns_and_follows_the_suffix(run, write, tmp_path):
    source = write("export.json", json.dumps([label_studio(ENGLISH, GIVEN)], indent=2))
    files, wanted = (
        (source, write("ar.jsonl", json.dumps({"text": ARABIC}))),
        label_studio(ARABIC, WANTED),
    )
    assert json.loads(run("project", *files).stdout) == [wanted]
    for name in "out.jsonl", "out.tsv", "out.conllu":
        assert run("project", *files, "-o", tmp_path / name).exit_code == 0
    assert json.loads((tmp_path / "out.jsonl").read_text("utf-8")) == wanted
    assert (tmp_path / "out.tsv").read_text(
        "utf-8"
    ) == "زار\tO\nعمر\tB-PER\nنيويورك\tB-LOC\n.\tO\n\n"
    assert "3\tنيويورك\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No|NER=B-LOC" in (
        tmp_path / "out.conllu"
    ).read_text("utf-8")
    assert "cannot be a .xlsx file" in run("project", *files, "-o", tmp_path / "a.xlsx").stderr
    assert "no inline tags" in run("project", *files, "-o", tmp_path / "a.html").stderr
    refusal = run("project", *files, "--format", "columns", "-o", tmp_path / "a.jsonl").stderr
    assert "its name says jsonl" in refusal and not list(tmp_path.glob("a.*"))


def test_token_labels_are_written_as_offsets():
    source = ["Omar B-PER", "visited O", "New B-LOC", "York I-LOC", ". O"]
    projected = smt.project(source, [ARABIC], tokenize=True)
    assert (projected.texts, projected.spans) == ([ARABIC], [WANTED])
    spacy, doccano, tasks = (
        json.loads("".join(projected.lines(style)))
        for style in ("spacy", "doccano", "label-studio")
    )
    assert spacy["ents"] == objects(WANTED) and spacy["tokens"][3] == {
        "id": 3,
        "start": 15,
        "end": 16,
    }
    assert doccano == {"text": ARABIC, "label": list(map(list, WANTED))}
    assert tasks == [label_studio(ARABIC, WANTED)]


def test_spans_may_nest_and_cross():
    spans = [[0, 15, "ORG"], [8, 15, "LOC"], [8, 20, "X"]]
    found = carried(
        {"text": "Bank of Baghdad said", "label": spans}, "مصرف بغداد قال", ["0-0 2-1 3-2"]
    )
    assert [found["text"][a:b] for a, b, _ in found["label"]] == [
        "مصرف بغداد",
        "بغداد",
        "بغداد قال",
    ]


@pytest.mark.parametrize(
    ("span", "target", "links", "wanted"),
    [
        ((7, 14), "ثم وبغداد", "0-1 2-1", "بغداد"),
        ((7, 14), "ثم ببغداد", "2-1", "بغداد"),
        ((4, 14), "ثم بالقاهرة", "1-1 2-1", "بالقاهرة"),  # The span itself has "in".
        ((7, 14), "ثم للقاهرة", "1-1 2-1", "للقاهرة"),  # What is left would be no word.
        ((7, 14), "ثم باليكبابان", "2-1", "باليكبابان"),  # The source's word begins with B.
        ((7, 14), "ثم وترامب", "2-1", "ترامب"),
        ((7, 14), "ثم لـGoogle", "2-1", "لـGoogle"),  # Given links do not tell the two apart.
    ],
)
def test_a_clitic_from_outside_the_span_is_left_out(span, target, links, wanted):
    found = carried({"text": "and in Baghdad", "label": [[*span, "LOC"]]}, target, [links])
    assert [target[a:b] for a, b, _ in found["label"]] == [wanted]


def test_a_name_keeps_neither_a_conjunction_that_it_could_spell_nor_a_light_verb():
    for target, links in ("ثم وفيتشي", "1-1"), ("قام فيتشي", "1-1"):
        found = carried({"text": "and Vichy", "label": [[4, 9, "ORG"]]}, target, [links])
        assert [target[a:b] for a, b, _ in found["label"]] == ["فيتشي"]


def test_a_long_array_is_read_in_pieces():
    record = {"text": ENGLISH, "label": list(map(list, GIVEN))}
    lines = json.dumps([record] * 700, indent=1).split("\n")
    assert smt.project(lines, [ARABIC] * 700, LINKS * 700).spans == [WANTED] * 700
    with pytest.raises(UserError, match=f"line {len(lines) - 1}: this is not valid JSON"):
        smt.project(lines[:-1], [ARABIC] * 700, LINKS * 700)


def test_tokens_are_those_of_the_translation():
    tokens = [{"text": "and", "start": 0, "end": 3, "id": 0, "ws": True, "pos": "CCONJ"}]
    span = {"start": 4, "end": 8, "token_start": 1, "token_end": 1, "label": "LOC"}
    record = {"text": "and Iraq", "tokens": tokens, "spans": [span], "_input_hash": 1}
    assert carried(record, "والعراق", ["0-0 1-0"]) == {
        "text": "والعراق",
        "tokens": [
            {"text": "و", "id": 0, "start": 0, "end": 1, "ws": False},
            {"text": "العراق", "id": 1, "start": 1, "end": 7, "ws": False},
        ],
        "spans": [span | {"start": 1, "end": 7}],
    }


def test_a_span_without_links_goes_with_its_relations(caplog):
    caplog.set_level("INFO")
    entities = [
        {"id": n, **it} for n, it in enumerate(objects(GIVEN, "start_offset", "end_offset"))
    ]
    record = {"text": ENGLISH, "entities": entities, "relations": [{"from_id": 0, "to_id": 1}]}
    assert carried(record)["relations"] == record["relations"]
    found = carried(record, links=["0-1 1-0"])
    assert ([it["id"] for it in found["entities"]], found["relations"]) == ([0], [])
    assert "1 of 2 spans" in caplog.text


def test_offsets_count_code_points_unless_the_quoted_text_shows_utf16():
    for start in 3, 5:
        span = {"start": start, "end": start + 4, "text": "Omar", "labels": ["PER"]}
        found = carried({"text": "😀😀 Omar came", "label": [span]}, "😀 جاء عمر", ["1-2 2-1"])
        assert found["label"] == [span | {"start": 6, "end": 9, "text": "عمر"}]


def test_a_text_may_be_empty_or_hold_line_breaks():
    texts = ["", "Hello\nOmar"]
    source = [json.dumps({"text": text, "label": [[6, 10, "PER"]] * bool(text)}) for text in texts]
    target = [json.dumps({"text": text}) for text in ("", "مرحبا\nعمر")]
    assert smt.project(source, target).spans == [[], [(6, 9, "PER")]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a", "label": [[0, 5, "X"]]}', "line 2: the span from 0 to 5 is not within"),
        ('{"text": "a", "ents": [{"start": "/p", "end": 1}]}', "line 2: offsets must be whole"),
        ('{"text": "ab", "ents": [{"start": 0, "end": 1, "text": "b"}]}', "has the offsets of 'a'"),
        ('{"tokens": ["a"]}', "line 2: found no text"),
        ('{"text": "a", ', "line 2: this is not valid JSON"),
        ("[" * 100_000, "line 2: this is not valid JSON"),
    ],
    ids=range(6),
)
def test_bad_records(line, message):
    with pytest.raises(UserError, match=message):
        smt.project(['{"text": "a"}', line], ["x", "y"])


def test_a_file_that_is_named_as_json_is_never_taken_for_columns(write):
    with pytest.raises(UserError, match="line 1: this is not valid JSON"):
        smt.project(write("a.jsonl", '// exported today\n{"text": "a"}\n'), ["x"])


def test_a_document_that_is_too_long_to_align_whole(example):
    english, arabic = ("\n".join([" ".join(side)] * 20) for side in example)
    assert len(english.split()) > 1_000
    spans = [[*found.span(), "LOC"] for found in re.finditer("Baghdad", english)]
    source, target = json.dumps({"text": english, "label": spans}), json.dumps({"text": arabic})
    [found] = smt.project([source], [target]).spans
    assert [span[:2] for span in found] == [it.span() for it in re.finditer("بغداد", arabic)]

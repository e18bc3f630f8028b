"""Documents as people save them. The sample text is model-written."""

import gzip
import textwrap
import zipfile

import pytest

from bitext.documents import Paragraph, read_paragraphs
from bitext.errors import UserError

ENGLISH = [
    "The harbour",
    "The old harbour lies at the foot of the hill, where the river meets the sea. Fishing boats "
    "still leave it each morning before dawn, and they return at noon with their well-known catch.",
    "Visitors may walk along the wall as far as the lighthouse, which was built in 1902 by the "
    "people of Port Salem. The path is closed in winter, when the waves break over it.",
    "1. Dogs must be kept on a lead at all times while they are on the wall or near the boats.",
    "2. Swimming is forbidden.",
]
ARABIC = [
    "الميناء",
    "يقع الميناء القديم عند سفح التل حيث يلتقي النهر بالبحر. وما زالت قوارب الصيد تغادره كل صباح "
    "قبل الفجر، ثم تعود عند الظهر محملة بما اصطادته من الأسماك.",
    "ويمكن للزوار أن يسيروا على امتداد السور حتى المنارة التي بناها أهل المدينة قبل أكثر من مئة "
    "عام، غير أن الممر يغلق في الشتاء حين تعلوه الأمواج.",
]
W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


@pytest.fixture
def read(write):
    def read(name, content, **options):
        return read_paragraphs(write(name, content), **options)

    return read


def texts(paragraphs):
    return [paragraph.text for paragraph in paragraphs]


@pytest.mark.parametrize("paragraphs", [ENGLISH, ARABIC])
@pytest.mark.parametrize("between", ["\n", "\n\n"])
@pytest.mark.parametrize("width", [60, 72, 1_000])
def test_wrapped_text_gives_its_paragraphs(read, paragraphs, between, width):
    text = between.join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    assert texts(read("a.txt", text)) == paragraphs


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", " \n\f\n\t").encode(),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_ways_of_saving_text_read_alike(read, saved):
    assert texts(read("a", saved("\n".join(ARABIC)))) == ARABIC


def test_lines_of_like_length_are_not_taken_for_wrapped_text():
    headings = [f"Opening hours of the {n} harbour office" for n in ("first", "second", "third")]
    assert texts(read_paragraphs(headings)) == headings
    sentences = [f"{heading} have changed." for heading in headings]
    assert texts(read_paragraphs(sentences)) == sentences


def test_a_hyphen_stays_only_if_it_belongs_to_the_word():
    lines = [
        "The translation of this well-known book is a new transla-",
        "tion, made for readers who find the older and more well-",
        "known one hard to follow, as many of them do today.",
    ]
    (text,) = texts(read_paragraphs(lines))
    assert "new translation, made" in text
    assert "more well-known one" in text


def test_wrapped_chinese_gets_no_spaces():
    text = "老港口位于山脚下河流在那里汇入大海。渔船每天黎明前出港，中午满载而归。" * 3
    assert texts(read_paragraphs(textwrap.wrap(text, 25))) == [text]


def test_kept_lines_include_blank_ones(read):
    assert texts(read("a.txt", "one\n\ntwo\u2028more\n", keep_lines=True)) == [
        "one",
        "",
        "two more",
    ]


def test_a_page_reads_as_a_browser_shows_it(read):
    page = """<!DOCTYPE html><title>Port</title><style>p {}</style><script>var a = "<p>";</script>
    <h1>The <i>old</i> har<b>bour</b></h1><!-- a note -->Boats &amp; nets,
    and ropes.<p hidden>Secret</p><p style="display: none">Secret</p>
    <ol start="3"><li><p>Third</p><ul><li>Bullet</ul><li>Fourth</ol>
    <table><tr><td>Left<td>Right</table><p>Dock Road<br>Port Salem and<br>its bay</p>End"""
    assert [paragraph[:2] for paragraph in read("page", page)] == [
        *[(text, None) for text in ("Port", "The old harbour", "Boats & nets, and ropes.")],
        *[("Third", 3), ("Bullet", None), ("Fourth", 4)],
        *[(text, None) for text in ("Left", "Right", "Dock Road", "Port Salem and its bay", "End")],
    ]


def test_a_page_may_name_its_encoding(read):
    page = f'<meta charset="windows-1256"><p>{ARABIC[1]}'
    assert texts(read("a.html", page.encode("windows-1256"))) == [ARABIC[1]]
    with pytest.raises(UserError, match="looks like UTF-8"):
        read("a.html", page)


def test_no_text_of_a_page_is_lost_in_silence(read):
    assert read("a.html", "") == []
    assert texts(read("a.html", "<p>One</p></body></html><p>Two</p>")) == ["One", "Two"]
    assert texts(read("a.html", "<font>" * 600 + "Deep<p>After")) == ["Deep", "After"]
    with pytest.raises(UserError, match="nested too deeply"):
        read("a.html", "<div>" * 5_000 + "Deep")


def subrip(*cues):
    return "".join(
        f"{n + 1}\n00:00:{2 * n:02},000 --> 00:00:{2 * n + 2:02},000\n{text}\n\n"
        for n, text in enumerate(cues)
    )


def test_subtitles_are_joined_into_sentences_and_parted_by_speaker(read):
    cues = (
        "<i>The boats\nleave at dawn</i>",
        "and return at noon.",
        "- Why?\n- Ask.",
        "We...",
        "...do.",
    )
    assert read("film.srt", subrip(*cues)) == [
        Paragraph("The boats leave at dawn and return at noon.", seconds=(0, 4)),
        Paragraph("Why?", seconds=(4, 5)),
        Paragraph("Ask.", seconds=(5, 6)),
        Paragraph("We do.", seconds=(6, 10)),
    ]


def test_subtitles_with_no_full_stops_stay_apart(read):
    cues = ["تغادر القوارب فجرا", "هل رأيتها", "لم أرها"]
    assert texts(read("film", subrip(*cues))) == cues


def test_marks_typed_first_for_old_players_go_last(read):
    found = read("film.srt", subrip("\u202b.تغادر القوارب فجرا", "!انظر -\n.لا أرى -"))
    assert texts(found) == ["تغادر القوارب فجرا.", "انظر!", "لا أرى."]


def test_webvtt(read):
    text = (
        "WEBVTT\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Omar>Nets &amp; ropes.\n\n"
        "NOTE check this\n\nsecond\n00:03.000 --> 00:04.000\nBoats.\n"
    )
    assert texts(read("film.vtt", text)) == ["Nets & ropes.", "Boats."]


def word_file(path, body, **parts):
    def links(targets):
        rows = (f'<Relationship Type="x/{role}" Target="{to}"/>' for role, to in targets.items())
        return f"<Relationships>{''.join(rows)}</Relationships>"

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", links({"officeDocument": "/word/document.xml"}))
        archive.writestr("word/_rels/document.xml.rels", links({n: f"{n}.xml" for n in parts}))
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f'<w:{name} xmlns:w="{W}">{xml}</w:{name}>')
    return path


def text_run(text, form=""):
    return f"<w:r><w:rPr>{form}</w:rPr><w:t>{text}</w:t></w:r>"


def p(content, form=""):
    """A Word paragraph, of runs or of plain text."""
    return f"<w:p><w:pPr>{form}</w:pPr>{content if '<' in content else text_run(content)}</w:p>"


def test_a_word_file_reads_with_its_changes_accepted(tmp_path):
    box = f"<w:txbxContent>{p('In a box')}</w:txbxContent>"
    body = [
        p(
            text_run("The rent is ")
            + f"<w:del><w:r><w:delText>5</w:delText></w:r></w:del><w:ins>{text_run('6')}</w:ins>"
            + text_run(" secret", "<w:vanish/>")
            + f"<w:moveFrom>{text_run(' moved')}</w:moveFrom>"
            + "<w:r><w:instrText>PAGE</w:instrText></w:r>"
            + '<w:r><w:tab/><w:footnoteReference w:id="2"/></w:r>'
            + f"<w:hyperlink>{text_run('riy')}</w:hyperlink>"
            + text_run("als.", '<w:vanish w:val="0"/>')
        ),
        p("Two halves ", "<w:rPr><w:del/></w:rPr>"),
        p(
            f"{text_run('joined.')}<w:r><w:Choice>{box}</w:Choice><w:Fallback>{box}</w:Fallback></w:r>"
        ),
        f"<w:tbl><w:tr><w:tc>{p('Left')}</w:tc><w:tc>{p('')}{p('Right')}</w:tc></w:tr></w:tbl>",
        f"<w:sdt><w:sdtContent>{p('A form')}</w:sdtContent></w:sdt>",
    ]
    notes = "".join(f'<w:footnote w:id="{n}">{p(f"Note {n}")}</w:footnote>' for n in (1, 2))
    assert texts(
        read_paragraphs(word_file(tmp_path / "a.docx", "".join(body), footnotes=notes))
    ) == [
        *["The rent is 6 riyals.", "Two halves joined.", "In a box"],
        *["Left", "Right", "A form", "Note 2"],
    ]


def test_automatic_numbers_are_counted(tmp_path):
    def item(level, name=1):
        return f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{name}"/></w:numPr>'

    numbering = """<w:abstractNum w:abstractNumId="7">
    <w:lvl w:ilvl="0"><w:start w:val="4"/></w:lvl><w:lvl w:ilvl="1"/>
    <w:lvl w:ilvl="2"><w:numFmt w:val="bullet"/></w:lvl></w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>
    <w:num w:numId="2"><w:abstractNumId w:val="7"/>
    <w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>"""
    styles = f'<w:style w:styleId="Clause"><w:pPr>{item(0)}</w:pPr></w:style>'
    forms = (
        item(0),
        item(1),
        item(1),
        item(2),
        '<w:pStyle w:val="Clause"/>',
        item(1),
        item(0, 2),
        "",
    )
    body = "".join(p("Text", form) for form in forms)
    found = read_paragraphs(
        word_file(tmp_path / "a.docx", body, numbering=numbering, styles=styles)
    )
    assert [paragraph.number for paragraph in found] == [4, 1, 2, None, 5, 1, 1, None]


def test_files_that_cannot_be_read_say_why(read, tmp_path):
    whole = word_file(tmp_path / "whole.docx", p("Text")).read_bytes()
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("a.txt", "text")
    for name, content, cause in [
        ("a.docx", whole[:-30], "damaged"),
        ("a.docx", word_file(tmp_path / "cut", "<w:p>").read_bytes(), "damaged"),
        ("a.docx", word_file(tmp_path / "huge", " " * 30_000_000).read_bytes(), "too large"),
        ("a.docx", (tmp_path / "other.zip").read_bytes(), "not a Word document"),
        ("a.pdf", b"%PDF-1.7", "a PDF file"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "Save it as .docx"),
        ("a.srt", b"no subtitles here", "as subtitles"),
        ("a.tmx", b"<tmx/>", "already holds both"),
        ("a.txt", "one\nسطر".encode("windows-1256"), "line 2.*--encoding"),
    ]:
        with pytest.raises(UserError, match=f"{name}.*{cause}"):
            read(name, content)

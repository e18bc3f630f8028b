import bz2
import gzip
import lzma
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext import UserError, read_lines, split_tokens
from bitext.parallel import read_bitext, read_pair_blocks, read_pairs
from bitext.text import lines as text
from bitext.text.vocabulary import TokenizedText

TEXT = "one book\n\nكتاب واحد\n"
LINES = ["one book", "", "كتاب واحد"]


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.rstrip().encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        gzip.compress(TEXT.encode(), mtime=0),
        bz2.compress(TEXT.encode()),
        lzma.compress(TEXT.encode()),
    ],
    ids=["plain", "no last line end", "BOM", "CRLF", "gzip", "bzip2", "xz"],
)
def test_files_as_people_save_them(write, content):
    assert list(read_lines(write("text", content))) == LINES


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "windows-1256"])
def test_other_encodings_need_the_option(write, encoding):
    path = write("text", TEXT.encode(encoding))
    assert list(read_lines(path, encoding)) == LINES
    with pytest.raises(UserError, match="line [13]: .*--encoding"):
        list(read_lines(path))


def test_bad_bytes_are_found_on_their_own_line(write):
    path = write("text", b"fine\n" * 50_000 + b"bad \xff\n")
    with pytest.raises(UserError, match="text, line 50001: "):
        list(read_lines(path))


def test_only_a_line_feed_ends_a_line(write):
    line = "a\u2028b\x85c\x0cd\re"
    assert list(read_lines(write("text", f"{line}\n{line}\n"))) == [line, line]


@pytest.mark.parametrize("end", ["", "\r", "\n"])
@pytest.mark.parametrize("count", [3, 30_000])
def test_lines_may_end_in_cr_alone(write, end, count):
    assert list(read_lines(write("text", "\r".join(LINES * count) + end))) == LINES * count


def test_blank_lines_do_not_make_a_block_huge(write):
    blocks = list(text.read_line_blocks(write("text", "\n" * 200_000 + "last\n")))
    assert sum(map(len, blocks)) == 200_001 and blocks[-1][-1] == "last"
    assert max(map(len, blocks)) < 50_000


def test_a_nul_byte_is_named_as_such(write):
    with pytest.raises(UserError, match="line 2: a NUL byte") as error:
        list(read_lines(write("text", "one\ntwo\0three\n")))
    assert "--encoding" not in str(error.value)


def test_unreadable_files_are_refused(write, tmp_path):
    cut = write("cut.gz", gzip.compress(TEXT.encode() * 100)[:-10])
    for path in (cut, tmp_path, tmp_path / "absent"):
        with pytest.raises(UserError, match="cannot read"):
            list(read_lines(path))
    with pytest.raises(UserError, match="unknown encoding"):
        list(read_lines(write("text", TEXT), "klingon"))


def test_a_line_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE_CHARACTERS", 20)
    with pytest.raises(UserError, match="line 2: over 20 characters"):
        list(read_lines(write("text", "short\n" + "long " * 10)))


def test_tokens_split_at_ascii_spaces_and_tabs_only():
    assert split_tokens(" 10\u00a0kg \t of  rice ") == ["10\u00a0kg", "of", "rice"]


@given(st.lists(st.text("ab \t\x01\u00a0ع", max_size=30), max_size=8))
def test_tokenized_text_gives_back_its_tokens(lines):
    tokenized = TokenizedText.from_lines(lines)
    assert [tokenized.tokens(n) for n in range(len(tokenized))] == list(map(split_tokens, lines))


@pytest.mark.parametrize(
    "lines",
    [
        ["a b ||| x", "", "c |||", "||| y"],
        ["a b\tx", "", "c\t", "\ty"],
        ["a b\tx\t\t", "\t\t\t", "c\t\t\t", "\ty\t\t"],
        ["a b\t|||\tx", " ", "c\t|||", "|||\ty"],
        ["a\tb ||| x", "", "c |||", "||| y"],
    ],
)
def test_one_file_holds_both_sides(lines):
    bitext = read_bitext(lines)
    assert [bitext.source.tokens(n) for n in range(4)] == [["a", "b"], [], ["c"], []]
    assert [bitext.target.tokens(n) for n in range(4)] == [["x"], [], [], ["y"]]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["book||| كتاب"], "line 1: no ' ||| '"),
        (["a ||| x", "a ||| b ||| c"], "line 2: more than one"),
        (["a\tx", "b y"], "line 2: no tab"),
        (["a\tx", "b\ty\tz"], "line 2: more than one tab"),
        (["", "a\tb ||| c"], "line 2: both"),
    ],
)
def test_a_doubtful_separator_stops_at_its_line(lines, message):
    with pytest.raises(UserError) as error:
        read_bitext(lines)
    assert message in str(error.value)
    assert "source ||| target" in str(error.value)


def test_bars_are_text_in_two_files():
    assert list(read_pairs(["a ||| b"], ["c"])) == [("a ||| b", "c")]


def test_unequal_files_are_refused_with_both_counts(write):
    short, long = write("short", "a\nb\n"), write("long", "a\nb\nc\nd\n")
    for files in ((short, long), (long, short)):
        with pytest.raises(UserError, match="long, line 3: .*long has 4 lines but .*short has 2"):
            read_bitext(*files)


@given(st.lists(st.text("aع\u2028 \r", max_size=5)), st.integers(1, 9), st.booleans())
def test_pieces_may_end_anywhere(lines, size, wide):
    encoding = "utf-16" if wide else "utf-8"
    content = "".join(f"{line}\r\n" for line in lines).encode(encoding)
    pieces = [content[at : at + size] for at in range(0, len(content), size)]
    blocks = list(text.split_lines(text.decode(pieces, encoding, "text"), "text"))
    assert all(blocks) and sum(blocks, []) == [line.rstrip("\r") for line in lines]


@pytest.mark.parametrize(
    ("header", "line"),
    [("", "a ||| b"), ("", "a\tb"), ("en,ar\n", 'a,"b"'), ("", '{"en": "a", "ar": "b"}')],
)
def test_a_pair_is_handed_on_as_soon_as_it_arrives(monkeypatch, header, line):
    reading, writing = os.pipe()
    with os.fdopen(reading, encoding="utf-8") as stdin, ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr("sys.stdin", stdin)
        blocks = read_pair_blocks("-")
        with os.fdopen(writing, "wb", buffering=0) as pipe:
            pipe.write(f"{header}{line}\n{line[:2]}".encode())
            assert pool.submit(next, blocks).result(10) == (["a"], ["b"])
            pipe.write(f"{line[2:]}\n{line}\n".encode())
            assert pool.submit(next, blocks).result(10) == (["a", "a"], ["b", "b"])


def test_blocks_of_two_files_are_matched(write, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 16)
    pairs = [(str(n), "x" * n) for n in range(40)]
    files = [write(f"{side}", "\n".join(pair[side] for pair in pairs)) for side in (0, 1)]
    assert list(read_pairs(*files)) == pairs


def test_a_line_break_inside_a_given_line_shifts_nothing():
    assert list(read_pairs(["a\nb\n", "c"], iter(["x", "y\r\nz"]))) == [("a b", "x"), ("c", "y  z")]
    assert list(read_pairs(["a\nb ||| x", "c ||| y"])) == [("a b", "x"), ("c", "y")]
    with pytest.raises(UserError, match="line 2: expected a string or .*, not bytes"):
        list(read_lines(["a", b"b"]))


def test_utf8_is_never_garbled_by_an_encoding_named_for_all_files(write):
    path = write("a=b", TEXT)
    assert list(read_lines(path, "utf-16")) == LINES
    assert list(read_lines(path, f"{path}=utf-8\nwindows-1256")) == LINES
    with pytest.raises(UserError, match="looks like UTF-8.* Add --encoding .*a=b=utf-8"):
        list(read_lines(path, "windows-1256"))


def test_blank_lines_at_the_end_of_one_file_are_left_out(caplog):
    caplog.set_level("INFO")
    assert list(read_pairs(["a", "", "", " "], ["x", "y"])) == [("a", "x"), ("", "y")]
    assert list(read_pairs(["a"], ["x", ""])) == [("a", "x")]
    assert "the target has 2 lines but the source has 1. The extra lines are blank" in caplog.text
    with pytest.raises(UserError, match="has 3 lines"):
        list(read_pairs(["a"], ["x", "", "y"]))

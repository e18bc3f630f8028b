import random

import pytest

from bitext.errors import UserError
from bitext.parallel import read_pairs, read_utf8_pair_blocks
from bitext.text import lines as text_lines
from bitext.text.utf8_lines import Utf8Lines, read_plain_start, read_utf8_blocks

PIECES = [b"a", b"bc ", "كتاب".encode(), "語😀".encode(), b"\n", b"\n", b"\r\n", b"\t"]
ODDITIES = [
    *[b"\r", b"\0", b"\xef\xbb\xbf", b"\n\xef\xbb\xbf", b"\x80", b"\xd9", b"\xc0\x80", b"\xff"],
    *[b"\xe0\x80\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xf0\x9f", b"\n\n", b"\nmore"],
]


def as_pairs(*files):
    for block in read_utf8_pair_blocks(*files):
        sides = [[side.line(n) for n in range(side.size)] for side in block]
        assert [side.lengths.tolist() for side in block] == [list(map(len, s)) for s in sides]
        yield from zip(*sides, strict=True)


def as_lines(file):
    return (block.line(n) for block in read_utf8_blocks(file) for n in range(block.size))


def outcome(read, files):
    try:
        return list(read(*files))
    except UserError as error:
        return str(error)


def test_files_give_the_general_readers_pairs_or_its_message(tmp_path, monkeypatch):
    monkeypatch.setattr(text_lines, "_BLOCK_BYTES", 23)
    chance, files = random.Random(0), (tmp_path / "source", tmp_path / "target")
    for _ in range(400):
        text = chance.choices(PIECES, k=chance.randrange(60))
        for file in files:
            own = [piece * (1 if b"\n" in piece else chance.randint(1, 3)) for piece in text]
            if chance.random() < 0.3:
                own.insert(chance.randint(0, len(own)), chance.choice(ODDITIES))
            file.write_bytes(b"".join(own))
        assert outcome(as_pairs, files) == outcome(read_pairs, files)
        assert outcome(as_lines, files[:1]) == outcome(text_lines.read_lines, files[:1])


@pytest.mark.parametrize("text", ["a\nبيت\n", "\ufeffa\r\nبيت\r\n", "a\nبيت"])
def test_ordinary_files_need_no_other_reader(write, text):
    blocks = list(read_plain_start(write("text", text)))
    assert b"".join(block.text for block in blocks) == Utf8Lines.of(["a", "بيت"]).text


def test_tags_of_the_shared_task_are_still_removed(write):
    files = write("e", "<s snum=0001> a b </s>\n"), write("f", "c\n")
    assert list(as_pairs(*files)) == [("a b", "c")]

import subprocess
import sys
import threading
from itertools import chain

import pytest

from bitext.errors import UserError
from bitext.text.arrivals import batches_as_they_arrive


def test_a_lone_block_is_given_before_the_next_is_written():
    answered = threading.Event()

    def writer():
        yield "first"
        assert answered.wait(30)
        yield "second"

    batches = batches_as_they_arrive(writer(), len, 1_000)
    assert next(batches) == ["first"]
    answered.set()
    assert list(batches) == [["second"]]


def test_what_has_arrived_comes_together_up_to_the_limit():
    go_on, written = threading.Event(), threading.Event()

    def writer():
        yield "a"
        assert go_on.wait(30)
        yield from "bcd"
        written.set()
        yield from "efghij"

    batches = batches_as_they_arrive(writer(), len, 4)
    assert next(batches) == ["a"]
    go_on.set()
    assert written.wait(30)
    rest = list(batches)
    assert rest[0][:3] == list("bcd") and max(map(len, rest)) <= 4
    assert "".join(chain(*rest)) == "bcdefghij"


def test_the_blocks_before_a_fault_come_first():
    def writer():
        yield from "ab"
        raise UserError("bad bytes")

    given = []
    with pytest.raises(UserError, match="bad bytes"):
        for batch in batches_as_they_arrive(writer(), len, 100):
            given += batch
    assert given == ["a", "b"]


def test_a_program_can_end_while_its_input_is_open():
    program = (
        "from bitext.text.arrivals import batches_as_they_arrive as batches\n"
        "from bitext.text.lines import read_line_blocks\n"
        "print(next(batches(read_line_blocks('-'), len, 100)))"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], text=True, **pipes) as process:
        print("one line of text", file=process.stdin, flush=True)
        assert process.wait(60) == 0, process.stderr.read()
        assert process.stdout.read() == "[['one line of text']]\n"

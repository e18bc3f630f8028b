"""Signals, closed pipes, full disks, caps and locales, which need a process of their own."""

import gzip
import os
import signal
import subprocess
import time

import pytest

from tests.helpers import PROGRAM, contents

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")

LINE = "a book ||| كتاب\n".encode()


def start(*arguments, limits=(), **options):
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A job in the background ignores it.
        for kind, most in limits:
            resource.setrlimit(kind, (most, most))

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*PROGRAM, *map(str, arguments)], preexec_fn=prepare, **pipes | options)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_leaves_the_earlier_output(write, tmp_path, number):
    output = write("out", "earlier\n")
    with start("pairs", "-", "-o", output) as process:
        process.stdin.write(LINE)
        process.stdin.flush()
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.glob(".part*")):
            time.sleep(0.02)
        process.send_signal(number)
        assert (process.wait(), process.stderr.read()) == (128 + number, b"Stopped.\n")
    assert list(tmp_path.iterdir()) == [output] and output.read_text() == "earlier\n"


def test_a_closed_pipe_ends_quietly(write):
    with start("pairs", write("in", LINE * 100_000)) as process:
        assert process.stdout.readline() == LINE
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


@pytest.mark.parametrize(("redirected", "unbuffered"), [(False, ""), (True, ""), (True, "1")])
def test_a_full_disk_is_one_line_of_error(write, tmp_path, monkeypatch, redirected, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    source, output = write("in", LINE * 100), write("out", "earlier\n")
    with write("stdout", "").open("wb") as stdout:
        options = [] if redirected else ["-o", output]
        limits = [(resource.RLIMIT_FSIZE, 100)]
        process = start("pairs", source, *options, stdout=stdout, limits=limits)
        _, errors = process.communicate()
    assert (process.returncode, errors.count(b"\n")) == (1, 1) and b"too large" in errors
    assert output.read_text() == "earlier\n" and not list(tmp_path.glob(".part*"))


def test_a_full_disk_leaves_the_earlier_model(run, write, tmp_path):
    command = "translit-train", write("names", "omar\tعمر\n"), "-o", tmp_path / "model"
    run(*command)
    before = contents(tmp_path)
    process = start(*command, "--overwrite", limits=[(resource.RLIMIT_FSIZE, 20_000)])
    assert b"Error: cannot save to" in process.communicate()[1]
    assert contents(tmp_path) == before


def test_an_endless_line_is_refused_under_a_cap(write):
    path = write("line.gz", gzip.compress(b"word " * 2_000_000) * 400)  # Four gigabytes.
    process = start("pairs", path, limits=[(resource.RLIMIT_DATA, 1 << 30)])
    assert b"line 1: over 10,000,000 characters" in process.communicate()[1]


def test_arabic_arguments_and_file_names_in_an_ascii_locale(write):
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def output(*arguments):
        return b"".join(start(*arguments, env=plain).communicate()).decode()

    table = write("جدول.csv", "يمين,يسار\nبيت,house\n")
    assert output("pairs", table, "--columns", "يسار", "يمين") == "house ||| بيت\n"
    assert "ناقص: No such file" in output("pairs", table.with_name("ناقص"))
    assert "جدول.csv" in output("bootstrap", table, table, table, "--samples", 100)
    assert output("translit", "عمر").startswith("عمر\t")

"""A corpus in many parts, on threads or a cluster, gives the bytes of the same corpus in one."""

import os
import queue
import signal
import subprocess
import sys
import threading
from random import Random

import pytest

import smt
from aligner.pipeline import memory_estimates
from aligner.statistical import training
from bitext import UserError
from tests.helpers import PROGRAM, ROOT, use_small_parts


@pytest.fixture
def temporary(tmp_path):
    (tmp_path / "temporary").mkdir()
    return tmp_path / "temporary"


@pytest.fixture
def foreign(cipher, write_sides):
    return write_sides(*cipher[:2])


@pytest.fixture
def news(example, write_sides):
    """Arabic first, with an empty pair, and lines that differ from each other."""
    random = Random(0)
    pairs = [random.sample(list(zip(*example, strict=True)), 2) for _ in range(150)]
    sides = [[f"{a[side]} {b[side]}" for a, b in pairs] for side in (1, 0)]
    sides[0][120] = ""
    return write_sides(*sides)


@pytest.mark.parametrize(
    "command",
    [
        ["align"],
        ["align", "--format", "jsonl", "--method", "statistical"],
        ["align", "--format", "wpt", "--method", "rules"],
        ["lexicon"],
        ["mine-names"],
        ["mine-names", "--miner", "paper"],
    ],
    ids=" ".join,
)
def test_parts_and_a_cluster_change_nothing(run, news, command, temporary, monkeypatch, cluster):
    whole = run(*command, *news)
    assert whole.exit_code == 0 and len(whole.stdout.splitlines()) > 1
    use_small_parts(monkeypatch)
    for where in [], ["--scheduler", cluster.scheduler_address]:
        cut = run(*command, *news, "--temp-dir", temporary, *where)
        assert cut.stdout == whole.stdout
        assert ("line 121" in cut.stderr) == ("line 121" in whole.stderr)
        assert not list(temporary.iterdir())


def test_samples_and_saved_models_do_not_depend_on_the_parts(foreign, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_SEED_CELLS", 4_000)
    monkeypatch.setattr(training, "WIDE_CELLS", 20_000)
    whole = smt.align(*foreign, save=tmp_path / "whole")
    use_small_parts(monkeypatch)
    parts = list(smt.WordAligner().align_parts(*foreign, save=tmp_path / "cut"))
    assert len(parts) >= 3 and parts[2].first_line == len(parts[0]) + len(parts[1])
    assert [line for part in parts for line in part] == list(whole)
    for file in (tmp_path / "whole").iterdir():
        assert file.read_bytes() == (tmp_path / "cut" / file.name).read_bytes()


def test_the_model_is_saved_last_even_if_the_links_are_not_all_read(foreign, tmp_path, monkeypatch):
    use_small_parts(monkeypatch)
    parts = smt.WordAligner().align_parts(*foreign, save=tmp_path / "model")
    first = next(parts)
    assert not (tmp_path / "model").exists()
    parts.close()
    assert smt.align(*foreign, model=tmp_path / "model")[0] == first[0]


def test_gold_may_be_longer_than_a_part(foreign, cipher, monkeypatch):
    whole = smt.align(*foreign, gold=cipher[2][:300])
    use_small_parts(monkeypatch)
    parts = smt.WordAligner().align_parts(*foreign, gold=cipher[2][:300])
    assert [line for part in parts for line in part] == list(whole)


def test_a_killed_run_resumes_from_its_last_pass(foreign, temporary, monkeypatch, cluster):
    options = {"temp_dir": str(temporary), "scheduler": cluster.scheduler_address}
    program = f"""
import os, pytest, smt
from tests.helpers import use_small_parts
use_small_parts(pytest.MonkeyPatch())
die = lambda step, done, total: step.startswith("pass 9") and done and os._exit(9)
list(smt.WordAligner().align_parts(*{list(map(str, foreign))}, progress=die, **{options}))
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 9
    whole, steps = smt.align(*foreign), set()
    use_small_parts(monkeypatch)
    parts = smt.WordAligner().align_parts(
        *foreign, progress=lambda step, *_: steps.add(step[:7]), **options
    )
    assert [line for part in parts for line in part] == list(whole)
    assert {step for step in steps if step.startswith(("pass", "prep"))} == {"pass 9 ", "pass 10"}
    assert not list(temporary.iterdir())


def test_a_worker_killed_in_mid_pass_changes_nothing(foreign, monkeypatch, cluster):
    whole = smt.align(*foreign)
    victims = [cluster.workers[0].pid]

    def kill(step, done, total):
        if step.startswith("pass 9") and done and victims:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    use_small_parts(monkeypatch)
    parts = smt.WordAligner().align_parts(
        *foreign, progress=kill, scheduler=cluster.scheduler_address
    )
    assert [line for part in parts for line in part] == list(whole) and not victims
    cluster.wait_for_workers(2)


def test_a_saved_model_answers_each_line_before_the_next_is_sent(example, tmp_path):
    expected = smt.align(*example[::-1], save=tmp_path / "model").links.lines()
    command = *PROGRAM, "align", "-", "--model", tmp_path / "model"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process:
        answers = queue.Queue()
        threading.Thread(target=lambda: list(map(answers.put, process.stdout)), daemon=True).start()
        pairs = [("2019", "2019", "0-0"), *zip(*example[::-1], expected, strict=True)]
        try:
            for source, target, links in pairs:
                print(source, "|||", target, file=process.stdin, flush=True)
                assert answers.get(timeout=120) == links + "\n"
        finally:
            process.stdin.close()
    assert process.returncode == 0


def test_too_little_room_is_refused_before_any_work(run, foreign, monkeypatch):
    refused = run("align", *foreign, "--memory", "100M")
    assert refused.exit_code == 1 and "--memory allows 100 MiB" in refused.stderr
    use_small_parts(monkeypatch)
    monkeypatch.setattr(memory_estimates, "_DISK_PER_BYTE", 2**50)
    with pytest.raises(UserError, match="--temp-dir"):
        next(smt.WordAligner().align_parts(*foreign))

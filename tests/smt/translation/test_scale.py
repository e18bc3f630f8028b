"""Memory and disk limits, resuming after a kill, pipes, and a real cluster."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from shutil import disk_usage

import pytest

import smt
from bitext import UserError
from bitext.runtime.scratch import Scratch
from smt.lm import train_arpa

SMALL_SHARDS = {
    "smt.lm.training._TOKENS_IN_SLICE": 300,
    "smt.translation.phrases.training._PAIRS_IN_SLICE": 500,
    "bitext.runtime.spooling.lines._TOKENS_IN_BLOCK": 1000,
}
MAIN = "from smt.cli import main; main()"
KILLED_WHILE_SCORING = f"""
import os, smt.translation.phrases.training as training
training.score_bucket = lambda *_: os._exit(9)
{MAIN}
"""


@pytest.fixture
def small_shards(monkeypatch):
    for name, size in SMALL_SHARDS.items():
        monkeypatch.setattr(name, size)


@pytest.fixture
def temp_dir(tmp_path):
    """It must be empty again after the test."""
    (folder := tmp_path / "temporary").mkdir()
    yield folder
    assert not list(folder.iterdir())


@pytest.fixture
def train(cipher, temp_dir):
    sources, targets, links = (side[:360] for side in cipher)
    tuning = cipher[0][360:], [" ".join(line.split()[::-1]) for line in cipher[1][360:]]
    options = {"tune": tuning, "tune_rounds": 2, "tokenized": True, "order": 3}
    return partial(smt.moses_train, sources, targets, links=links, temp_dir=temp_dir, **options)


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def stop_at_every_step(monkeypatch, job):
    """Run a job again and again. Each run finishes one step, and is terminated after the next."""
    once, finished, runs = Scratch.once, [], 0

    def once_more(scratch, step, compute):
        def compute_or_stop():
            result = compute()
            if len(finished) == runs:
                raise SystemExit
            finished.append((scratch.spill_folder.folder, step))
            return result

        return once(scratch, step, compute_or_stop)

    with monkeypatch.context() as patch:
        patch.setattr(Scratch, "once", once_more)
        for runs in range(1, 50):  # noqa: B007
            try:
                job()
            except SystemExit:
                continue
            assert len(finished) == len(set(finished))
            return [step for _, step in finished]
    pytest.fail("the job never finished")


def test_a_language_model_resumes_after_any_step(
    cipher, small_shards, monkeypatch, tmp_path, temp_dir
):
    train_arpa(cipher[1], tmp_path / "whole", 4)
    job = partial(train_arpa, cipher[1], tmp_path / "resumed", 4, temp_dir=temp_dir)
    assert "4-gram probabilities" in stop_at_every_step(monkeypatch, job)
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()


def test_training_and_tuning_resume_after_any_step(train, small_shards, monkeypatch, tmp_path):
    train(tmp_path / "whole")
    steps = stop_at_every_step(monkeypatch, partial(train, tmp_path / "resumed"))
    assert {"corpus", "2-grams", "phrase pairs", "weights 0", "tuning round 1"} <= set(steps)
    assert contents(tmp_path / "resumed") == contents(tmp_path / "whole")


def test_a_killed_process_resumes(run, toy_files, tmp_path, temp_dir):
    command = ["moses-train", *toy_files, "--no-tune", "--temp-dir", temp_dir, "-o"]
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_SCORING, *command, tmp_path / "m"])
    assert killed.returncode == 9 and not (tmp_path / "m").exists()
    notes = run(*command, tmp_path / "m").stderr
    assert "resuming an interrupted run" in notes and "aligning" not in notes
    run(*command, tmp_path / "whole")
    assert contents(tmp_path / "m") == contents(tmp_path / "whole")


def test_memory_and_threads_change_nothing(train, small_shards, tmp_path):
    train(tmp_path / "one", threads=1, memory="400M")
    train(tmp_path / "many", threads=8, memory="8G")
    assert contents(tmp_path / "one") == contents(tmp_path / "many")


def test_a_command_that_forks_gives_the_same_bytes(run, toy, toy_files, tmp_path, monkeypatch):
    monkeypatch.setattr("smt.translation.preparation.texts._WORDS_IN_SHARD", 3)
    for threads in 1, 3:
        run("moses-train", *toy_files, "-o", tmp_path / str(threads), "--threads", threads)
        monkeypatch.setattr("smt.translation.preparation.texts._WORDS_IN_SHARD", 4)
    assert contents(tmp_path / "1") == contents(tmp_path / "3")
    found = run("translate", tmp_path / "1", toy_files[0], "--threads", 3).stdout
    assert found.splitlines() == smt.Translator(tmp_path / "1", threads=1).translate(toy[0][0])


def test_a_pruned_model_has_its_tables_only_in_mapped_form(toy, tmp_path):
    for _ in range(2):
        smt.moses_train(*toy[0], tmp_path / "m", prune=True, tune_rounds=0, overwrite=True)
    moved = (tmp_path / "m").rename(tmp_path / "moved")
    assert {path.name for path in moved.glob("*.gz")} == {"lex.e2f.gz", "lex.f2e.gz", "links.gz"}
    assert smt.Translator(moved).translate(toy[1][0]) == toy[1][1]


def test_a_cluster_gives_the_same_bytes(run, cluster, cipher, train, small_shards, write, tmp_path):
    address, text = cluster.scheduler_address, write("text", "\n".join(cipher[0]))
    train(tmp_path / "local", links=None)
    train(tmp_path / "spread", links=None, scheduler=address)
    assert contents(tmp_path / "spread") == contents(tmp_path / "local")
    translate = "translate", tmp_path / "local", text, "--pop-limit", 20
    for command in ("lm", "train", text), translate, (*translate, "--nbest", 2):
        assert run(*command, "--scheduler", address).stdout == run(*command).stdout != ""


def test_a_worker_that_dies_in_a_pass_changes_nothing(
    cluster, train, small_shards, tmp_path, monkeypatch
):
    from smt.translation.phrases.counting import _send

    def die_once(*arguments, mark=tmp_path / "died"):
        try:
            Path(mark).mkdir()
        except FileExistsError:
            return _send(*arguments)
        os._exit(9)

    train(tmp_path / "local", tune_rounds=0)
    monkeypatch.setattr("smt.translation.phrases.counting._send", die_once)
    train(tmp_path / "spread", tune_rounds=0, scheduler=cluster.scheduler_address)
    assert (tmp_path / "died").exists()
    assert contents(tmp_path / "spread") == contents(tmp_path / "local")
    cluster.wait_for_workers(2)


def test_too_little_memory_or_disk_is_refused_before_any_step(
    run, toy_files, toy_model, train, tmp_path, monkeypatch
):
    output = "-o", tmp_path / "m"
    commands = ("lm", "train", toy_files[0], *output), ("moses-train", *toy_files, *output)
    for command in *commands, ("translate", toy_model, toy_files[0], *output):
        assert "--memory allows 50 MiB" in run(*command, "--memory", "50M").stderr
    with monkeypatch.context() as patch:
        patch.setattr("shutil.disk_usage", lambda path: disk_usage(path)._replace(free=1000))
        for command in commands:
            assert "--temp-dir" in run(*command).stderr
    monkeypatch.setattr("smt.translation.training.memory_estimates._MODEL_BYTES_A_PAIR", 2**50)
    with pytest.raises(UserError, match="the model needs about"):
        train(tmp_path / "m")
    assert not list(tmp_path.glob("m*"))


def test_translate_answers_each_line_of_a_pipe_before_the_next(toy, toy_model):
    lines = [*toy[1][0][:2], "", toy[1][0][2]]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, "-c", MAIN, "translate", toy_model], **pipes) as process:
        for line, expected in zip(lines, smt.Translator(toy_model).translate(lines), strict=True):
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{expected}\n"
    assert process.returncode == 0


def test_a_line_is_translated_alike_alone_and_among_others(toy, toy_model, monkeypatch):
    monkeypatch.setattr("smt.translation.moses_ini.MosesConfig.table_limit", 1)  # to use shortlists
    lines = [*toy[1][0], "Martin saw Zelenko.", ""]
    together, alone = (
        list(smt.Translator(toy_model).nbest(text, 3)) for text in (lines, iter(lines))
    )
    assert together == alone

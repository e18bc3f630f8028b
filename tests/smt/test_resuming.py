"""A killed job that is run again gives a fresh run's bytes, whatever was changed in between."""

import shutil
from dataclasses import dataclass
from random import Random

import click
import pytest

import smt
from bitext.runtime.fingerprints import fingerprint
from bitext.runtime.scratch import Scratch
from bitext.text.lines import read_lines
from smt.cli import main
from tests.helpers import use_small_parts

# The test itself sets the first three. The others need a cluster or a download.
NOT_CHANGED = {"--output", "--temp-dir", "--help", "--scheduler", "--embeddings", "--encoder"}
COMMANDS = {
    "align": ["align", "a", "b"],
    "lexicon": ["lexicon", "a", "b"],
    "lm train": ["lm", "train", "b"],
    "moses-train": ["moses-train", "a", "b", "--tune", "tune.a", "tune.b", "--tune-rounds", "1"],
}
VALUES = {
    "--encoding": ["latin-1"],
    "--gold": ["links"],
    "--languages": ["other"],
    "--lexicon": ["glossary.tsv"],
    "--links": ["links"],
    "--lm": ["arpa"],
    "--max-length": ["7"],
    "--memory": ["700M"],
    "--model": ["aligner"],
    "--mono": ["a"],
    "--source-lang": ["fr"],
    "--target-lang": ["fr"],
    "--tune": ["tune.a", "reversed.b"],
}


def change_of(option):
    """The arguments that give an option another value. A new option gets one from its type."""
    name = max(option.opts, key=len)
    if name in VALUES:
        return [name, *VALUES[name]]
    if option.is_flag:
        return [(option.secondary_opts or [name])[0]]
    if isinstance(option.type, click.Choice):
        return [name, [c for c in option.type.choices if c != option.default][-1]]
    return [name, *["0.3" if "float" in option.type.name else "2"] * option.nargs]


def changes_of(job):
    command = main
    for word in job.split():
        command = command.commands[word]
    options = [p for p in command.params if isinstance(p, click.Option)]
    return [change_of(option) for option in options if NOT_CHANGED.isdisjoint(option.opts)]


class Killable:
    """Runs one job in the working directory, where its inputs are."""

    def __init__(self, run, folder, command, monkeypatch):
        self._run, self._folder, self._command = run, folder, command
        self._monkeypatch, self._state = monkeypatch, folder / "state"

    def result(self, *change):
        """The exit status and the files written, and whether the run resumed."""
        (self._state / "temporary").mkdir(parents=True, exist_ok=True)
        where = "--temp-dir", "state/temporary", "-o", "state/out", "--threads", 1
        ran = self._run(*self._command, *where, *change)
        files = [path for path in self._state.glob("out*/**/*") if path.is_file()]
        files += filter(lambda path: path.is_file(), [self._state / "out"])
        written = {path: path.read_bytes() for path in files if not ran.exit_code}
        shutil.rmtree(self._state)
        shutil.rmtree(self._folder / "2", ignore_errors=True)  # What --save made.
        return (ran.exit_code, written), "resuming" in ran.stderr

    def kill(self):
        """Terminate a run once all its steps are done, and keep a copy of what it left."""
        close = Scratch.close

        def terminate(*_):
            raise SystemExit(143)

        with self._monkeypatch.context() as patch:
            patch.setattr(Scratch, "close", lambda scratch, remove: close(scratch, False))
            patch.setattr("smt.translation.training.staging.Staging.finish", terminate)
            (self._state / "temporary").mkdir(parents=True)
            self._run(*self._command, "--temp-dir", "state/temporary", "-o", "state/out")
        (self._state / "out").unlink(missing_ok=True)
        self._state.rename(self._folder / "killed")

    def restore(self):
        return shutil.copytree(self._folder / "killed", self._state)


@pytest.fixture(params=COMMANDS)
def job(request, run, cipher, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    use_small_parts(monkeypatch, 3_000, 1_000)
    source, target, links = (side[:60] for side in cipher)
    source = [line.replace("b", "é") for line in source]
    files = {"a": source, "b": [line.replace("d", "ü") for line in target], "links": links}
    files |= {"tune.a": source[:3], "tune.b": files["b"][:3]}
    files["reversed.b"] = [" ".join(line.split()[::-1]) for line in files["tune.b"]]
    files["glossary.tsv"] = [f"{source[0].split()[0]}\t{files['b'][0].split()[-1]}"]
    for name, lines in files.items():
        write(name, "\n".join(lines) + "\n")
    run("lm", "train", "b", "--order", 2, "-o", "arpa")
    smt.align(source[:20], files["b"][:20], save="aligner")
    killable = Killable(run, tmp_path, COMMANDS[request.param], monkeypatch)
    killable.kill()
    killable.changes = changes_of(request.param)
    return killable


def test_any_one_changed_option_gives_a_fresh_runs_bytes(job):
    unchanged, _ = job.result()
    job.restore()
    assert job.result() == (unchanged, True) and unchanged[1]
    effective = 0
    for change in job.changes:
        fresh, _ = job.result(*change)
        job.restore()
        assert job.result(*change)[0] == fresh, change
        effective += fresh[0] == 0 and fresh != unchanged
    assert effective >= len(job.changes) // 4


def test_a_changed_input_starts_afresh(job, write, tmp_path):
    write("b", (tmp_path / "b").read_text("utf-8").replace("f", "g"))
    fresh, _ = job.result()
    job.restore()
    assert job.result() == (fresh, False)


def test_damaged_files_of_a_killed_run_change_nothing(job):
    fresh, _ = job.result()
    state = job.restore()
    files = sorted(path for path in state.rglob("*") if path.is_file())
    shutil.rmtree(state)
    for damaged in [files, *([file] for file in Random(0).sample(files, 5))]:
        job.restore()
        for file in damaged:
            file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
        assert job.result()[0] == fresh, damaged


def test_a_fingerprint_covers_all_that_it_is_given(write):
    @dataclass
    class Settings:
        options: dict

    path = write("terms", "one")
    jobs = [None, "None", 1, 1.0, True, "1", [1, [2]], [[1], 2], {"a": 1}, {"b": 1}, {1, 2}]
    assert len({fingerprint(job) for job in jobs} - {None}) == len(jobs)
    before = fingerprint(Settings({"new": [str(path)]}))
    assert fingerprint(Settings({"new": [path]})) == before
    write("terms", "two")
    assert fingerprint(Settings({"new": [str(path)]})) != before
    assert fingerprint(iter([])) is fingerprint({"text": "-"}) is fingerprint(object()) is None


def test_extra_text_may_come_from_any_iterable(write, tmp_path):
    write("one.fr", "une maison\n")
    corpus = ["a book"], ["un livre"]
    smt.moses_train(*corpus, tmp_path / "m", mono=tmp_path.glob("*.fr"))
    smt.moses_train(*map(iter, corpus), tmp_path / "n", mono=[iter(["une maison"])])
    for model in "m", "n":
        assert "maison" in " ".join(read_lines(tmp_path / model / "lm.arpa.gz"))
    with pytest.raises(smt.UserError, match="mono"):
        smt.moses_train(*corpus, tmp_path / "o", mono=[None])

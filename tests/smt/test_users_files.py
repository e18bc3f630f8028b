"""No command deletes or replaces what it did not write, and none leaves anything behind."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import smt
from bitext import UserError
from bitext.storage.locks import replaced_path
from bitext.storage.manifests import listed_files
from bitext.storage.model_folders import load_folder
from bitext.storage.output import replacing
from tests.helpers import PROGRAM, contents, save_toy, saved_model

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files and signals")


@pytest.fixture
def text(write):
    return write("text", "a book ||| un livre\na house ||| une maison\n")


@pytest.fixture(params=["new", "first release"])
def translation_model(request, run, text, tmp_path):
    if request.param == "new":
        assert run("moses-train", text, "-o", tmp_path / "m").exit_code == 0
        return tmp_path / "m"
    return saved_model("translation-1", tmp_path).rename(tmp_path / "m")


def test_only_a_models_own_files_are_overwritten(run, text, translation_model):
    model, command = translation_model, ("moses-train", text, "--overwrite", "-o")
    users = "lexicon.tsv", "logs/notes.txt", "source/corpus.en", "binary/lm.arpa.gz/mine.npy"
    for name in *users, "binary/names/manifest.json", "logs/tuning.log":
        with_users = shutil.copytree(model, model.with_name("copy"))
        (with_users / name).parent.mkdir(exist_ok=True)
        (with_users / name).write_text("mine")
        before, refused = contents(with_users), run(*command, with_users)
        assert refused.exit_code == 1 and f"also holds {name}," in refused.stderr
        assert contents(with_users) == before
        shutil.rmtree(with_users)
    assert run(*command, model).exit_code == 0
    assert sorted(path.name for path in model.parent.iterdir()) == ["m", "text"]


@pytest.mark.parametrize("options", [[], ["--with-translit"], ["--distortion-limit", 0]], ids=str)
def test_a_translation_model_lists_what_it_wrote(run, text, tmp_path, options):
    run("moses-train", text, "-o", tmp_path / "m", *options)
    written = {name for name, content in contents(tmp_path / "m").items() if content is not False}
    assert {n for n in written if not n.startswith("binary")} == set(listed_files(tmp_path / "m"))
    assert run("moses-train", text, "-o", tmp_path / "m", "--overwrite").exit_code == 0
    assert "part of a model" in run("pairs", text, "-o", tmp_path / "m/lex.e2f.gz").stderr


def test_files_in_an_unfinished_model_are_kept(run, text, write, tmp_path):
    tuning = write("en", "book\n"), write("de", "Buch\n")
    assert "cannot tune" in run("moses-train", text, "-o", tmp_path / "m", "--tune", *tuning).stderr
    mine = write("m.unfinished/lexicon.tsv", "mine")
    assert "lexicon.tsv" in run("moses-train", text, "-o", tmp_path / "m", "--order", 2).stderr
    assert mine.read_text() == "mine"


@posix
def test_files_and_links_in_a_part_are_kept(tmp_path, write):
    save_toy(tmp_path / "part")
    save_toy(model := tmp_path / "model", parts={"inner": tmp_path / "part"})
    mine = write("model/inner/notes.txt", "mine")
    with pytest.raises(UserError, match="inner/notes.txt"):
        save_toy(model, overwrite=True)
    mine.unlink()
    shutil.rmtree(model / "inner")
    (model / "inner").symlink_to(tmp_path / "part")
    with pytest.raises(UserError, match="holds inner"):
        save_toy(model, overwrite=True)
    assert load_folder(tmp_path / "part", "toy", 1)


def test_a_manifest_cannot_claim_a_file_outside_its_folder(tmp_path, write):
    save_toy(model := tmp_path / "model")
    mine, manifest = write("mine", "mine"), json.loads((model / "manifest.json").read_text())
    write("model/manifest.json", json.dumps(manifest | {"files": ["../mine"]}))
    with pytest.raises(UserError):
        save_toy(model, overwrite=True)
    assert mine.exists()


@posix
@pytest.mark.parametrize(
    "command",
    [
        ["pairs", "-", "-o"],
        ["lexicon", "-", "-o"],
        ["lm", "train", "-", "-o"],
        ["align", "-", "--save"],
        ["moses-train", "-", "-o"],
        ["translit-train", "-", "-o"],
    ],
    ids=" ".join,
)
def test_a_second_run_is_refused_and_a_killed_one_leaves_nothing(run, tmp_path, command):
    (folder := tmp_path / "results").mkdir()
    command, line = [*command, str(folder / "out")], "omar\tعمر\n"
    temporary = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([*PROGRAM, *command], stdin=subprocess.PIPE, env=temporary) as first:
        while first.poll() is None and not any(folder.iterdir()):
            time.sleep(0.02)
        time.sleep(0.05)
        second = run(*command, stdin=line)
        first.kill()
    assert second.exit_code == 1 and "another run is writing" in second.stderr
    assert run(*command, stdin=line).exit_code == 0
    assert [path.name for path in folder.iterdir()] == ["out"]


def test_a_model_that_a_kill_left_aside_comes_back(tmp_path):
    save_toy(model := tmp_path / "model", 7)
    model.rename(replaced_path(model))
    with pytest.raises(UserError, match="already holds a model"):
        save_toy(model)
    assert load_folder(model, "toy", 1).arrays["values"][0] == 7
    assert list(tmp_path.iterdir()) == [model]


@posix
@pytest.mark.parametrize("name", ["/dev/fd/1", "/dev/stderr", "link"])
def test_an_open_file_is_appended_to(text, write, tmp_path, name):
    (tmp_path / "link").symlink_to("/dev/stdout")
    with (log := write("log", "x\n")).open("a") as file:
        command = [*PROGRAM, "pairs", text, "-o", name]
        subprocess.run(command, stdout=file, stderr=file, cwd=tmp_path, check=True)
    assert log.read_text() == "x\n" + text.read_text()
    with log.open("w") as file:
        print("x", file=file, flush=True)
        with replacing(Path(f"/dev/fd/{file.fileno()}")) as picture:
            picture.write_text("picture")
    assert log.read_text() == "x\npicture"


@pytest.mark.parametrize("exists", [False, True])
def test_links_cannot_go_into_the_model_being_saved(run, text, tmp_path, exists):
    if exists:
        (tmp_path / "m").mkdir()
    refused = run("align", text, "--save", tmp_path / "m", "-o", tmp_path / "m/links")
    assert "outside the model's folder" in refused.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's maps in /proc")
def test_no_folder_is_moved_while_it_is_mapped(cipher, tmp_path, monkeypatch):
    rename, moved = Path.rename, []

    def rename_as_on_windows(path, target):
        assert f"{path}/" not in Path("/proc/self/maps").read_text()
        moved.append(path.name)
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", rename_as_on_windows)
    sides, model = [side[:60] for side in cipher[:2]], tmp_path / "aligner"
    smt.align(*sides, save=model)
    smt.align(*sides, model=model, save=model, overwrite=True)
    smt.moses_train(*sides, tmp_path / "m", tune=[side[:5] for side in sides], tune_rounds=1)
    assert {"aligner", "m.unfinished"} <= set(moved)

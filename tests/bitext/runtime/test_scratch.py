import os
import time

import numpy as np
import pytest

from bitext import UserError
from bitext.runtime.scratch import Scratch
from bitext.runtime.workers import open_workers


def test_a_kept_value_comes_back_with_aligned_arrays_that_can_change_privately(tmp_path):
    value = {"a": np.arange(5, dtype=np.uint8), "none": np.empty((0, 3)), "b": np.eye(3), "s": "ب"}
    kept = Scratch(tmp_path).spill_folder.keep(value)
    back = kept()
    assert back["s"] == "ب" and back["none"].shape == (0, 3) and back["b"].ctypes.data % 64 == 0
    back["b"][0, 0] = 7
    assert (kept()["b"] == np.eye(3)).all() and kept()["a"].tolist() == [0, 1, 2, 3, 4]


def _run(folder, job, value, ending=None):
    """Run a job of one step, which gives `value` unless an earlier run left its result."""
    with open_workers(temp_dir=folder) as workers:
        workers.scratch.name_job(*job)
        result = workers.scratch.once("step", lambda: value)
        if ending:
            raise ending
        return result


def test_a_terminated_job_resumes_unless_its_input_changed(tmp_path):
    (folder := tmp_path / "temporary").mkdir()
    (text := tmp_path / "text").write_text("one")
    with pytest.raises(SystemExit):
        _run(folder, [text], "first", SystemExit)
    text.write_text("two")
    assert _run(folder, [text], "second") == "second"
    text.write_text("one")
    assert _run(folder, [text], "third") == "first"
    assert not list(folder.iterdir())


@pytest.mark.parametrize("ending", [KeyboardInterrupt, UserError])
def test_ctrl_c_and_errors_leave_nothing(tmp_path, ending):
    with pytest.raises(ending):
        _run(tmp_path, ["job"], 1, ending)
    assert not list(tmp_path.iterdir())


def test_the_same_job_twice_at_once_gets_two_folders(tmp_path):
    with open_workers(temp_dir=tmp_path) as workers:
        workers.scratch.name_job("job")
        workers.scratch.once("step", lambda: "outer")
        assert _run(tmp_path, ["job"], "inner") == "inner"
        assert workers.scratch.once("step", lambda: "again") == "outer"


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs POSIX permissions")
def test_a_folder_that_others_could_write_is_not_trusted(tmp_path):
    with pytest.raises(SystemExit):
        _run(tmp_path, ["job"], "first", SystemExit)
    next(tmp_path.iterdir()).chmod(0o777)
    assert _run(tmp_path, ["job"], "second") == "second"


def test_only_long_abandoned_folders_of_ours_are_swept(tmp_path):
    for job in "old", "recent":
        with pytest.raises(SystemExit):
            _run(tmp_path, [job], job, SystemExit)
        if job == "old":
            (other := tmp_path / "smt-suite-checkout").mkdir()
            for folder in tmp_path.iterdir():
                os.utime(folder, (0, time.time() - 30 * 24 * 3600))
    assert [_run(tmp_path, [job], "new") for job in ("old", "recent")] == ["new", "recent"]
    assert other.exists()

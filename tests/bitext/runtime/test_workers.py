import operator
import os
import time

import numpy as np
import pytest

from bitext import UserError
from bitext.runtime import memory_budget as memory
from bitext.runtime.scratch import Scratch
from bitext.runtime.workers import Workers, add_in_tree, open_workers


def test_a_kept_value_comes_back_with_aligned_arrays_that_can_change_privately(tmp_path):
    value = {"a": np.arange(5, dtype=np.uint8), "none": np.empty((0, 3)), "b": np.eye(3), "s": "ب"}
    kept = Scratch(tmp_path).spill_folder.keep(value)
    back = kept()
    assert back["s"] == "ب" and back["none"].shape == (0, 3) and back["b"].ctypes.data % 64 == 0
    back["b"][0, 0] = 7
    assert (kept()["b"] == np.eye(3)).all() and kept()["a"].tolist() == [0, 1, 2, 3, 4]


def _run(folder, job, value, ending=None):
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


def test_an_estimate_just_over_the_budget_runs_on_one_thread():
    workers = Workers(threads=4, memory=1_000)
    assert workers.within_memory(900, 100).threads == 1
    with pytest.raises(UserError, match="needs about"):
        workers.within_memory(900, 200)


def test_shards_run_one_at_a_time_while_memory_is_crowded(monkeypatch):
    running, seen = set(), []

    def work(shard):
        running.add(shard)
        time.sleep(0.002)
        seen.append(len(running))
        running.remove(shard)
        return shard

    monkeypatch.setattr(memory, "_resident", lambda: 0)
    with open_workers(threads=4, memory="1G") as workers:
        assert not workers.is_crowded()
        monkeypatch.setattr(memory, "_resident", lambda: 2**30)
        assert list(workers.map("", work, range(9))) == list(range(9))
    assert max(seen) == 1


def test_a_budget_that_no_job_fits_is_refused_before_any_work():
    with pytest.raises(UserError, match="--memory allows 100 MiB"), open_workers(memory="100M"):
        pass


def test_sizes_and_refusals(tmp_path):
    sizes = [memory.memory_budget(size) for size in ("4G", "1.5 gb", "800MiB", 123)]
    assert sizes == [2**32, 3 * 2**29, 800 * 2**20, 123]
    assert memory.memory_budget("50%") == memory.machine_memory() // 2
    with pytest.raises(UserError, match="such as 4G"):
        memory.memory_budget("4")
    workers = Workers(threads=8, memory="1G")
    assert workers.within_memory(2**28, 2**28).threads == 3
    with pytest.raises(UserError, match=r"about 1.5 GiB of memory, but --memory allows 1.0 GiB"):
        workers.within_memory(2**30, 2**29)
    with pytest.raises(UserError, match="--temp-dir"):
        workers.require_disk(2**60)


def test_a_batch_jobs_limit_is_found_above_its_own_group(tmp_path):
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "job/step/memory.max").write_text("max\n")
    (tmp_path / "job/memory.max").write_text("1000\n")
    (tmp_path / "membership").write_text("0::/job/step\n")
    assert memory._group_limits(tmp_path / "membership", tmp_path) == [1000]


@pytest.mark.parametrize("count", range(1, 12))
def test_a_tree_of_additions_keeps_the_order(count):
    assert add_in_tree(([n] for n in range(count)), operator.add) == list(range(count))


def test_a_cluster_runs_closures_in_order_on_the_same_workers_each_time(cluster):
    table = np.arange(100) ** 2
    with open_workers(scheduler=cluster.scheduler_address) as workers:
        assert list(workers.spread("", lambda n: table[n], iter(range(9)))) == list(table[:9])
        assert workers.total("", lambda n: table[n], range(11), operator.add) == table[:11].sum()
        large = [bytes(600_000 + n) for n in range(5)]
        assert list(workers.spread("", len, large)) == list(map(len, large))
        assert (
            sum(file.stat().st_size for file in workers.scratch.spill_folder.folder.iterdir())
            < 1_000
        )
        first, second = (list(workers.spread("", lambda _: os.getpid(), range(2))) for _ in "12")
        assert first == second and len({os.getpid(), *first}) == 3
        with pytest.raises(UserError, match="such as 4G"):
            list(workers.spread("", memory.memory_budget, ["bad"]))

import operator
import os
import threading
import time
from functools import cache

import numpy as np
import pytest

from bitext import UserError
from bitext.runtime import memory_budget as memory
from bitext.runtime.lazy import one_at_a_time
from bitext.runtime.workers import Workers, add_in_tree, map_shards, open_workers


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


def test_a_failed_step_leaves_no_task_running_in_the_pool_that_the_next_one_gets():
    running = set()

    def work(shard):
        running.add(shard)
        time.sleep(0.01 * shard)
        running.remove(shard)
        return 1 / shard

    with pytest.raises(ZeroDivisionError):
        list(map_shards(work, range(9), threads=3, ahead=9))
    assert not running
    meeting = threading.Barrier(3, timeout=30)
    assert sorted(map_shards(lambda _: meeting.wait(), range(3), threads=3)) == [0, 1, 2]


def test_threads_that_ask_together_get_one_model():
    load = one_at_a_time(cache(lambda: time.sleep(0.01) or object()))
    assert len(set(Workers(threads=4).gather("", lambda _: load(), range(4)))) == 1


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_shards_come_back_in_order(threads):
    assert list(map_shards(lambda n: n * n, range(30), threads)) == [n * n for n in range(30)]

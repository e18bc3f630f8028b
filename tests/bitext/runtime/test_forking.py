import os
import sys

import pytest

from bitext import UserError
from bitext.runtime.forking import forking_allowed, map_forked
from bitext.runtime.workers import Workers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture(autouse=True)
def without_torch(monkeypatch):
    monkeypatch.delitem(sys.modules, "torch", raising=False)


def mapped(function, count, **resources):
    return list(map_forked(Workers(2, **resources), "step", function, iter(range(count))))


def test_only_a_commands_long_job_with_no_budget_is_forked(monkeypatch):
    def processes(count, **resources):
        found = mapped(lambda shard: (shard, os.getpid()), count, **resources)
        assert [shard for shard, _ in found] == list(range(count))
        return {process for _, process in found} - {os.getpid()}

    assert not processes(20)
    with forking_allowed():
        assert processes(20) and not processes(3) and not processes(20, memory="8G")
        monkeypatch.setitem(sys.modules, "torch", None)
        assert not processes(20)


def test_a_failure_in_a_process_is_reported():
    def refuse(shard):
        if shard == 7:
            raise UserError("line 7")

    with forking_allowed():
        with pytest.raises(UserError, match="line 7"):
            mapped(refuse, 20)
        with pytest.raises(UserError, match="a worker was killed"):
            mapped(lambda shard: shard == 7 and os._exit(9), 20)

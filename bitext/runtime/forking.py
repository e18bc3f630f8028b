"""Running work that is mostly Python in forked processes, where threads would share one lock.

Only a command forks, and only on Linux. A calling program may have threads or libraries of its own
that do not survive a fork.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from itertools import chain, islice
from typing import Any
from warnings import catch_warnings, simplefilter

from bitext.errors import UserError
from bitext.runtime.memory_budget import MIB
from bitext.runtime.workers import Result, Shard, Workers, thread_count

_FEWEST_SHARDS = 6
_BYTES_A_PROCESS = 500 * MIB

_is_allowed = ContextVar("is_allowed", default=False)
_function: Callable[[Any], Any]


@contextmanager
def forking_allowed() -> Iterator[None]:
    """Let `map_forked` fork. No other thread may be working whenever it starts."""
    token = _is_allowed.set(sys.platform == "linux")
    try:
        yield
    finally:
        _is_allowed.reset(token)


def map_forked(
    workers: Workers, step: str, function: Callable[[Shard], Result], shards: Iterable[Shard]
) -> Iterator[Result]:
    """As `Workers.map`, for a function that changes nothing. Shards and results are pickled.

    The first shard is done before the fork, so that what it loads is shared. A job that is small,
    or was given a memory budget, stays on threads.
    """
    most = min(thread_count(workers.threads), workers.budget // _BYTES_A_PROCESS - 1)
    if not _is_allowed.get() or workers.memory is not None or most < 2:
        yield from workers.map(step, function, shards)
        return
    shards = iter(shards)
    drawn = list(islice(shards, max(most + 1, _FEWEST_SHARDS)))
    if len(drawn) < _FEWEST_SHARDS:
        yield from workers.map(step, function, drawn)
        return
    first, most = function(drawn[0]), min(most, len(drawn) - 1)
    if "torch" in sys.modules:  # Neither its threads nor CUDA survive a fork.
        yield from chain([first], workers.map(step, function, chain(drawn[1:], shards)))
        return
    with _processes(function, most) as call:
        yield first
        # Twice as many threads wait for results, so that each process has its next shard ready.
        yield from replace(workers, threads=2 * most).map(step, call, chain(drawn[1:], shards))


@contextmanager
def _processes(
    function: Callable[[Shard], Result], count: int
) -> Iterator[Callable[[Shard], Result]]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(count, get_context("fork"), _adopt, (function,))
    try:
        with catch_warnings():
            simplefilter("ignore", DeprecationWarning)  # Python warns even of idle threads.
            pool.submit(int)  # This forks them all.
        yield lambda shard: pool.submit(_call, shard).result()
    except BrokenProcessPool as error:
        raise UserError("a worker was killed, perhaps for its memory. Set --memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(function: Callable[[Any], Any]) -> None:
    """Set up a new process. It ends at once on a signal, or when its parent does."""
    from multiprocessing import parent_process

    global _function
    _function, parent = function, parent_process()
    assert parent
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, signal.SIG_DFL)

    def end_with_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _call(shard: object) -> Any:
    return _function(shard)

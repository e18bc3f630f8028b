"""Running the steps that can use only a few threads beside those that can use them all."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial

from bitext.runtime.memory_budget import GIB
from bitext.runtime.workers import Result, Workers, no_progress, thread_count

_LEAST_MEMORY_LEFT = 3 * GIB


@dataclass(frozen=True)
class Background:
    """Its tasks run in turn. With no threads to spare, each waits until its result is asked for."""

    own: Workers
    rest: Workers
    """What is left for the steps in the foreground."""
    thread: ThreadPoolExecutor | None = None

    def start(self, task: Callable[[Workers], Result]) -> Callable[[], Result]:
        """Return a function that gives the task's result."""
        if self.thread is None:
            return cache(partial(task, self.own))
        return self.thread.submit(task, self.own).result


@contextmanager
def open_background(workers: Workers, threads: int, memory: int) -> Iterator[Background]:
    """Set aside so many threads and bytes, if that leaves the foreground at least as many."""
    others, left = thread_count(workers.threads) - threads, workers.budget - memory
    if not 0 < threads <= others or left < _LEAST_MEMORY_LEFT:
        yield Background(workers, workers)
        return
    own = replace(workers, threads=threads, progress=no_progress)
    rest = replace(workers, threads=others, memory=None if workers.memory is None else left)
    thread = ThreadPoolExecutor(1)
    try:
        yield Background(own, rest, thread)
    finally:
        thread.shutdown(cancel_futures=True)

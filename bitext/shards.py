"""Running one function over the shards of a job."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

from bitext.errors import UserError

Shard = TypeVar("Shard")
Result = TypeVar("Result")

_TOKENS_FOR_THREADS = 10_000

Progress = Callable[[str, int, int], None]
"""Called with the name of a step, the units done and the units in all."""


def no_progress(step: str, done: int, total: int) -> None:
    """The default `Progress`."""


def thread_count(threads: int | None) -> int:
    """`threads`, or every core that this process may use."""
    if threads is None:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if threads < 1:
        raise UserError(f"threads must be 1 or more, not {threads}")
    return threads


def map_shards(
    function: Callable[[Shard], Result], shards: Iterable[Shard], threads: int | None = None
) -> Iterator[Result]:
    """Yield `function(shard)` in the shards' order, whatever the number of threads.

    Only a few results wait at a time, so memory does not grow with the number of shards.
    """
    workers = thread_count(threads)
    shards = list(shards)
    if workers == 1 or len(shards) <= 1:
        yield from map(function, shards)
        return
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()
    try:
        for shard in shards:
            pending.append(pool.submit(function, shard))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class Workers:
    """Where the steps of a long job run, and who hears of their progress."""

    threads: int | None = None
    progress: Progress = no_progress

    def unless_small(self, tokens: int) -> "Workers":
        """One thread where starting more would cost more than the job."""
        return self if tokens >= _TOKENS_FOR_THREADS else replace(self, threads=1)

    def map(
        self, step: str, function: Callable[[Shard], Result], shards: Sequence[Shard]
    ) -> Iterator[Result]:
        self.progress(step, 0, len(shards))
        for done, result in enumerate(map_shards(function, shards, self.threads), 1):
            self.progress(step, done, len(shards))
            yield result

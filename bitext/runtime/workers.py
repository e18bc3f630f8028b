"""Running one function over the shards of a job, on threads or on a cluster."""

import operator
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import count
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from bitext.errors import UserError
from bitext.runtime.memory_budget import MemoryWatch, check_budget, describe_size, memory_budget
from bitext.runtime.scratch import Scratch
from bitext.text.lines import PathLike

if TYPE_CHECKING:
    from bitext.runtime.cluster import Cluster

Shard = TypeVar("Shard")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Called with the name of a step, the units done and the units in all (0 if unknown)."""

_IDLE_POOLS: dict[tuple[int, int], list[ThreadPoolExecutor]] = {}
"""By process and size. A forked process has none of its parent's threads."""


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
    function: Callable[[Shard], Result],
    shards: Iterable[Shard],
    threads: int | None = None,
    ahead: int = 0,
    is_crowded: Callable[[], bool] = bool,
) -> Iterator[Result]:
    """Yield `function(shard)` in the shards' order, whatever the number of threads.

    Only one shard for each thread, and `ahead` more, are drawn before their turn, so memory does
    not grow with their number. While memory `is_crowded`, no shard starts beside another.
    """
    workers = thread_count(threads)
    if workers == 1 or (isinstance(shards, Sized) and len(shards) <= 1):
        for shard in shards:
            is_crowded()  # Asking frees what it can.
            yield function(shard)
        return
    pending: deque[Future[Result]] = deque()
    with _borrowed_pool(workers) as pool:
        try:
            for shard in shards:
                while is_crowded() and pending:
                    yield _next_result(pending)
                pending.append(pool.submit(function, shard))
                if len(pending) > workers + ahead:
                    yield _next_result(pending)
            while pending:
                yield _next_result(pending)
        finally:
            wait([future for future in pending if not future.cancel()])


def _next_result(pending: deque[Future[Result]]) -> Result:
    """A task stays pending until it has finished, so that an interrupted job still waits for it."""
    result = pending[0].result()
    pending.popleft()
    return result


@contextmanager
def _borrowed_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """Pools are used again, since a job has many short steps and starting a thread is serial."""
    idle = _IDLE_POOLS.setdefault((os.getpid(), threads), [])
    try:
        pool = idle.pop()
    except IndexError:
        pool = ThreadPoolExecutor(threads)
    try:
        yield pool
    finally:
        idle.append(pool)


def together(*calls: Callable[[], Any], threads: int | None) -> list[Any]:
    """The results of some calls that do not depend on each other."""
    return list(map_shards(operator.call, calls, threads, ahead=len(calls)))


def for_each(
    function: Callable[[Shard], None], shards: Sequence[Shard], threads: int | None
) -> None:
    """Call `function` on all the shards, in any order."""
    deque(map_shards(function, shards, threads, ahead=len(shards)), maxlen=0)


@dataclass(frozen=True)
class Workers:
    """The threads or cluster, memory budget, temporary folder and progress callback of a job."""

    threads: int | None = None
    progress: Progress = no_progress
    memory: int | str | None = None
    scratch: Scratch = field(default_factory=Scratch)
    cluster: "Cluster | None" = None
    is_crowded: Callable[[], bool] = bool

    @property
    def budget(self) -> int:
        """The bytes that this process may hold."""
        return memory_budget(self.memory)

    @property
    def capacity(self) -> int:
        """How many shards `spread` works on at once."""
        return thread_count(self.threads) if self.cluster is None else self.cluster.threads()

    def alone(self) -> "Workers":
        """One silent thread, for work within a shard. It can be sent to a cluster."""
        return _ALONE

    def within_memory(self, shared: int, per_thread: int) -> "Workers":
        """Use only as many threads as fit in memory, or refuse the job. Both sizes are in bytes."""
        fitting = (self.budget - shared) // max(per_thread, 1)
        check_budget(shared + per_thread, self.budget)
        return replace(self, threads=min(thread_count(self.threads), max(fitting, 1)))

    def require_disk(self, size: int) -> None:
        """Refuse a job whose temporary files won't fit."""
        from shutil import disk_usage

        if size > (free := disk_usage(self.scratch.parent).free):
            raise UserError(
                f"this needs about {describe_size(size)} for temporary files, but "
                f"{self.scratch.parent} has {describe_size(free)} free. "
                "Name another folder with --temp-dir"
            )

    def map(
        self, step: str, function: Callable[[Shard], Result], shards: Iterable[Shard]
    ) -> Iterator[Result]:
        """Yield `function(shard)` for each shard in order, computed on this process's threads."""
        return self._reporting(
            step, shards, map_shards(function, shards, self.threads, 0, self.is_crowded)
        )

    def gather(
        self, step: str, function: Callable[[Shard], Result], shards: Sequence[Shard]
    ) -> list[Result]:
        """List the results of `map`. As all are kept, threads may run ahead of a slow shard."""
        ahead = thread_count(self.threads) if self.memory is None else 0
        results = map_shards(function, shards, self.threads, ahead, self.is_crowded)
        return list(self._reporting(step, shards, results))

    def spread(
        self, step: str, function: Callable[[Shard], Result], shards: Iterable[Shard]
    ) -> Iterator[Result]:
        """As `map`, but on the cluster if there is one.

        So the function is copied, and may run twice. It must change nothing but new files on the
        spill folder, and log nothing.
        """
        if self.cluster is None:
            return self.map(step, function, shards)
        return self._reporting(step, shards, self.cluster.map(function, shards))

    def total(
        self,
        step: str,
        function: Callable[[Shard], Result],
        shards: Sequence[Shard],
        add: Callable[[Result, Result], Result],
    ) -> Result:
        """The sum of `spread`'s results. `add` must give the same bits in any order."""
        if self.cluster is not None:
            return self.cluster.total(
                function, shards, add, lambda done: self.progress(step, done, len(shards))
            )
        sums, lock = dict[int, Result](), threading.Lock()  # By the log of their number of shards.

        def add_shard(shard: Shard) -> None:
            value = function(shard)
            for level in count():
                with lock:
                    if level not in sums:
                        sums[level] = value
                        return
                    other = sums.pop(level)
                value = add(other, value)

        # Under a budget, shards wait their turn, so that they can be held back.
        ahead = len(shards) if self.memory is None else 0
        done = map_shards(add_shard, shards, self.threads, ahead, self.is_crowded)
        deque(self._reporting(step, shards, done), maxlen=0)
        return reduce(add, (sums.pop(level) for level in sorted(sums)))

    def _reporting(
        self, step: str, shards: Iterable[object], results: Iterator[Result]
    ) -> Iterator[Result]:
        total = len(shards) if isinstance(shards, Sized) else 0
        self.progress(step, 0, total)
        for done, result in enumerate(results, 1):
            self.progress(step, done, total)
            yield result


_ALONE = Workers(threads=1)


def add_in_tree(values: Iterable[Result], add: Callable[[Result, Result], Result]) -> Result:
    """Add one or more values in a balanced tree, so that each is copied only a few times."""
    sums: list[Result] = []
    for number, value in enumerate(values, 1):
        while number % 2 == 0:
            value, number = add(sums.pop(), value), number // 2
        sums.append(value)
    value = sums.pop()
    while sums:
        value = add(sums.pop(), value)
    return value


class Resources(TypedDict, total=False):
    """What every long call takes, as its command does."""

    threads: int | None
    memory: int | str | None
    temp_dir: PathLike | None
    scheduler: str | None
    progress: Progress


@contextmanager
def open_workers(**resources: Unpack[Resources]) -> Iterator[Workers]:
    """Open a job's workers. Its temporary folder is removed afterwards, unless it is terminated."""
    if unknown := resources.keys() - Resources.__optional_keys__:
        raise TypeError(f"unknown option '{min(unknown)}'")
    threads, memory = thread_count(resources.get("threads")), resources.get("memory")
    scratch, address = Scratch(resources.get("temp_dir")), resources.get("scheduler")
    if memory is not None:
        memory = memory_budget(memory)
    is_crowded = bool if memory is None else MemoryWatch(memory).is_crowded
    cluster = None if address is None else _connect(address, scratch)
    terminated = False
    try:
        yield Workers(
            threads, resources.get("progress", no_progress), memory, scratch, cluster, is_crowded
        )
    except SystemExit:
        terminated = True
        raise
    finally:
        if cluster is not None:
            cluster.close()
        scratch.close(remove=not terminated)


@contextmanager
def stage(workers: Workers, name: str) -> Iterator[Workers]:
    """Workers for a step whose results leave the temporary folder. Its files go when it ends."""
    scratch, finished = Scratch(workers.scratch.spill_folder.folder), False
    scratch.name_job(name.encode())
    try:
        yield replace(workers, scratch=scratch)
        finished = True
    finally:
        scratch.close(remove=finished)


def without_resources(options: Mapping[str, object]) -> dict[str, object]:
    """The options that can change a result, by name. The `Resources` never do."""
    return {name: options[name] for name in sorted(options.keys() - Resources.__optional_keys__)}


def _connect(address: str, scratch: Scratch) -> "Cluster":
    try:
        from bitext.runtime.cluster import Cluster
    except ModuleNotFoundError as error:
        raise UserError(
            f"--scheduler needs {error.name}. In smt-suite's folder, run: pip install '.[cluster]'"
        ) from error
    return Cluster(address, scratch)

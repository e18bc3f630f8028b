"""Amounts of memory: what users write, and what the machine has."""

import gc
import re
import sys
from pathlib import Path

from bitext.errors import UserError

MIB, GIB = 2**20, 2**30

SMALLEST_BUDGET = 250 * MIB
"""What the libraries take before any text is read."""

_SAFE_SHARE = 0.75
_CROWDED_SHARE, _COLLECTION_STEP = 0.75, 0.05  # Both are shares of the budget.
_SIZE = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(?:([KMGT])(?:i?B)?|(%))\s*", re.IGNORECASE)
_CONTROL_GROUPS = Path("/sys/fs/cgroup")


def memory_budget(memory: int | str | None) -> int:
    """The bytes that a size such as `4G` or `50%` means. None is a safe share of the machine."""
    if memory is None:
        return int(_SAFE_SHARE * machine_memory())
    if isinstance(memory, int):
        return memory
    if not (size := _SIZE.fullmatch(memory)):
        raise UserError(f"--memory takes a size such as 4G, 800M or 50%, not '{memory}'")
    unit = machine_memory() / 100 if size[3] else 1024 ** ("KMGT".index(size[2].upper()) + 1)
    return int(float(size[1]) * unit)


def check_budget(needed: int, budget: int) -> None:
    """Refuse a job that needs more bytes than it may use."""
    if needed > budget:
        raise UserError(
            f"this needs about {describe_size(needed)} of memory, "
            f"but --memory allows {describe_size(budget)}"
        )


class MemoryWatch:
    """Tells when a process nears its budget, since the estimates that size the work may err."""

    def __init__(self, budget: int) -> None:
        check_budget(SMALLEST_BUDGET, budget)
        # What a calling program already held is no part of the job.
        self._limit = _CROWDED_SHARE * budget + max(_resident() - SMALLEST_BUDGET, 0)
        self._step, self._next_collection = _COLLECTION_STEP * budget, 0.0

    def is_crowded(self) -> bool:
        """Tell whether little room is left, even after freed memory goes back to the system."""
        if _resident() < self._limit:
            return False
        trim_heap()
        if _resident() >= max(self._limit, self._next_collection):
            gc.collect()  # This is slow, so it waits until memory has grown again.
            trim_heap()
            self._next_collection = _resident() + self._step
        return _resident() >= self._limit


def machine_memory() -> int:
    """All that the machine has, or the limit of the container or batch job if that is less."""
    import psutil

    return min(psutil.virtual_memory().total, *_group_limits(Path("/proc/self/cgroup")), 2**62)


def describe_size(size: float) -> str:
    """A number of bytes as messages give it, such as `1.5 GiB`."""
    return f"{size / GIB:.1f} GiB" if size >= GIB else f"{size / MIB:.0f} MiB"


def trim_heap() -> None:
    """Give freed memory back. glibc keeps each thread's, where no other thread can use it."""
    if sys.platform == "linux":
        import ctypes

        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)


def _resident() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)


def _group_limits(membership: Path, root: Path = _CONTROL_GROUPS) -> list[int]:
    """The limits of this process's control groups and of those above them, on Linux."""
    files = []
    for line in membership.read_text("utf-8").splitlines() if membership.exists() else ():
        _, controllers, name = line.split(":", 2)
        own = Path(name.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:
                files.append(root / group / "memory.max")
            elif "memory" in controllers.split(","):
                files.append(root / "memory" / group / "memory.limit_in_bytes")
    limits = (file.read_text("utf-8").strip() for file in files if file.exists())
    return [int(limit) for limit in limits if limit.isdigit()]

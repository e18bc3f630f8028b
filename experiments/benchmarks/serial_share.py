"""The share of a command's CPU time that more cores could not shorten.

    python -m experiments.benchmarks.serial_share align corpus.en corpus.ar -o /dev/null --threads 8

CPU time is serial while the running thread holds Python's lock, or while no other task could run.
A timer samples both on every tick of CPU time, so the figures need neither many cores nor a quiet
machine. Tasks are those of any `ThreadPoolExecutor`. Other processes are not seen. Linux only.
"""

import argparse
import ctypes
import os
import signal
import struct
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from llvmlite import binding as llvm

_TICK = 0.004
_ROOT = f"{Path(__file__).resolve().parents[2]}/"
_RECORD = struct.Struct("3Q")

# A handler in Python would take the lock before it could ask who holds it. This one writes a
# `_RECORD`: its thread, whether that holds the lock, and the number of tasks.
_HANDLER = """
@tasks = global i64 1
declare i64 @PyThread_get_thread_ident()
declare i32 @PyGILState_Check()
declare i64 @write(i32, [3 x i64]*, i64)
define void @on_tick(i32 %signal) {{
  %thread = call i64 @PyThread_get_thread_ident()
  %answer = call i32 @PyGILState_Check()
  %locked = zext i32 %answer to i64
  %tasks = load volatile i64, i64* @tasks
  %one = insertvalue [3 x i64] undef, i64 %thread, 0
  %two = insertvalue [3 x i64] %one, i64 %locked, 1
  %three = insertvalue [3 x i64] %two, i64 %tasks, 2
  %record = alloca [3 x i64]
  store [3 x i64] %three, [3 x i64]* %record
  call i64 @write(i32 {pipe}, [3 x i64]* %record, i64 24)
  ret void
}}
"""


class Tick(NamedTuple):
    locked: bool
    tasks: int  # How many could run, this one included.
    stack: list[tuple[str, int, str]]  # The file, line and function of each frame, innermost first.

    @property
    def is_serial(self) -> bool:
        return self.locked or self.tasks <= 1


class Profile(NamedTuple):
    """`startup` is the CPU time before the first tick, and `seconds` that of all the ticks."""

    startup: float
    seconds: float
    ticks: list[Tick]

    @property
    def total(self) -> float:
        return self.startup + self.seconds

    def time_in(self, wanted: Callable[[Tick], float]) -> float:
        return self.seconds * sum(map(wanted, self.ticks)) / max(len(self.ticks), 1)

    @property
    def serial_share(self) -> float:
        return (self.startup + self.time_in(lambda tick: tick.is_serial)) / self.total


def profile(run: Callable[[], object]) -> Profile:
    """Call `run`, which should import what it needs, so that importing is counted too."""
    startup, (reading, writing) = time.process_time(), os.pipe()
    engine, ticks = _compile_handler(writing), list[Tick]()
    reader = threading.Thread(target=lambda: ticks.extend(_read_ticks(reading)))
    reader.start()
    handler = ctypes.c_void_p(engine.get_function_address("on_tick"))
    ctypes.CDLL(None).signal(signal.SIGPROF, handler)
    with _counting_tasks(ctypes.c_uint64.from_address(engine.get_global_value_address("tasks"))):
        started = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, _TICK, _TICK)
        try:
            run()
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.signal(signal.SIGPROF, signal.SIG_IGN)
            reading_time = time.clock_gettime(time.pthread_getcpuclockid(reader.ident or 0))
            seconds = time.process_time() - started - reading_time
            os.close(writing)
            reader.join()
    return Profile(startup, seconds, ticks)


def _read_ticks(pipe: int) -> Iterator[Tick]:
    while record := os.read(pipe, _RECORD.size):
        thread, locked, tasks = _RECORD.unpack(record)
        if thread != threading.get_ident():
            frame, stack = sys._current_frames().get(thread), []
            while frame:
                stack.append((frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name))
                frame = frame.f_back
            yield Tick(bool(locked), tasks, stack)
    os.close(pipe)


def _compile_handler(pipe: int) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(_HANDLER.format(pipe=pipe)), machine)
    engine.finalize_object()
    return engine


@contextmanager
def _counting_tasks(shown: ctypes.c_uint64) -> Iterator[None]:
    """Count the main thread and all unfinished tasks, less those that wait for another."""
    lock, tasks = threading.Lock(), 1
    submit, result = ThreadPoolExecutor.submit, Future.result

    def add(change: int) -> None:
        nonlocal tasks
        with lock:
            tasks += change
            shown.value = max(tasks, 1)

    def counted_submit(*arguments: Any, **options: Any) -> Any:
        add(1)
        future = submit(*arguments, **options)
        future.add_done_callback(lambda _: add(-1))
        return future

    def counted_result(*arguments: Any, **options: Any) -> Any:
        add(-1)
        try:
            return result(*arguments, **options)
        finally:
            add(1)

    with (
        patch.object(ThreadPoolExecutor, "submit", counted_submit),
        patch.object(Future, "result", counted_result),
    ):
        yield


def report(measured: Profile, places: int) -> Iterator[str]:
    locked = measured.startup + measured.time_in(lambda tick: tick.locked)
    alone = measured.time_in(lambda tick: tick.is_serial and not tick.locked)
    yield (
        f"serial share {measured.serial_share:.1%} of {measured.total:.2f} s of CPU time: "
        f"{locked:.2f} s with the lock, {alone:.2f} s more with one task"
    )
    serial = Counter(_place(tick) for tick in measured.ticks if tick.is_serial)
    for place, count in serial.most_common(places):
        yield f"{count * measured.seconds / len(measured.ticks):6.2f} s  {place}"


def _place(tick: Tick) -> str:
    """The innermost line of this project's code."""
    own = (frame for frame in tick.stack if frame[0].startswith(_ROOT) and frame[0] != __file__)
    file, line, function = next(own, ("elsewhere", 0, ""))
    return f"{'lock ' if tick.locked else 'alone'}  {file.removeprefix(_ROOT)}:{line} {function}"


def run_command(arguments: Sequence[str]) -> None:
    from smt.cli import main as suite

    suite(arguments, standalone_mode=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("--places", type=int, default=0, help="list this many serial lines of code")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="what follows smt-suite")
    options = parser.parse_args()
    # On one core, all threads advance evenly however busy the machine is.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])
    if options.places:  # A stack must be seen before it has moved on, which costs a little time.
        sys.setswitchinterval(2e-4)
    measured = profile(lambda: run_command(options.command))
    print(*report(measured, options.places), sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main()

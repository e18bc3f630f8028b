"""What the experiments share: files, running commands, and tables."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple, TypeVar

from bitext.runtime.workers import thread_count
from bitext.text.lines import read_lines

Job = TypeVar("Job")
Result = TypeVar("Result")

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = Path(sys.executable).parent
SHIPPABLE_PARTS = ("geneval", "xquad", "mintaka", "tatoeba", "tico19")
"""The parts of the training text whose licences let them train shipped models."""

# A process inherits its parent's peak memory, so a small one in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(
    *command: object,
    env: dict[str, str] | None = None,
    stdin: str | None = None,
    quiet: bool = False,
    cwd: Path | None = None,
) -> Cost:
    """The wall time and peak resident memory of a whole process. `stdin` names a file."""
    wrapped = [sys.executable, "-c", _MEASURE, *map(str, command)]
    with Path(stdin or os.devnull).open("rb") as given:
        errors = subprocess.DEVNULL if quiet else None
        report = subprocess.check_output(wrapped, stdin=given, stderr=errors, env=env, cwd=cwd)
    return Cost(*map(float, report.split()))


def smt_suite(
    *arguments: object, env: dict[str, str] | None = None, stdin: str | None = None
) -> Cost:
    return measure(PROGRAMS / "smt-suite", *arguments, env=env, stdin=stdin)


def thread_counts() -> list[int]:
    """The powers of two, up to the number of cores."""
    return [2**power for power in range(thread_count(None).bit_length())]


def in_processes(function: Callable[[Job], Result], jobs: Sequence[Job]) -> dict[Job, Result]:
    """Run the jobs side by side, a core each. They are not forked, since CUDA forbids that."""
    with ProcessPoolExecutor(thread_count(None), get_context("spawn")) as pool:
        return dict(zip(jobs, pool.map(function, jobs), strict=True))


def data_and_work(description: str | None) -> tuple[Path, Path]:
    """The two folders named on the command line. The second is made if need be."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    arguments.work.mkdir(exist_ok=True)
    return arguments.data, arguments.work


def table(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in read_lines(path)]


def training_parts(data: Path, language: str) -> dict[str, list[str]]:
    """One side of the English-Arabic training text, by part."""
    lines = list(read_lines(data / f"en-ar/train.{language}.gz"))
    spans = table(data / "en-ar/train.parts.tsv")
    return {name: lines[int(first) - 1 : int(last)] for name, first, last in spans}


def shippable_lines(data: Path, language: str, parts: Sequence[str] = SHIPPABLE_PARTS) -> list[str]:
    lines_of = training_parts(data, language)
    return [line for part in parts for line in lines_of[part]]


def treebank_sentences(data: Path, name: str) -> list[str]:
    lines, prefix = read_lines(data / f"treebanks/{name}.conllu.gz"), "# text = "
    return [line.removeprefix(prefix) for line in lines if line.startswith(prefix)]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, with one decimal. Each row is printed as soon as it is known."""
    print(f"\n{title}\n")
    for row in chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)

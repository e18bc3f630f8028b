"""Every command and its Python call, beside its peer, on inputs of several sizes and shapes.

    python -m experiments.benchmarks.suite DATA [NAME]... [--usual PAIRS] [--part PART]...

A NAME is one of `jobs.py`, or a pattern such as 'align*'. Peers that are not on PATH are left out:
eflomal-align, atools, hunalign, uroman, lmplz, sacrebleu, and Moses' programs in MOSES_HOME. With
no names or options it takes about six minutes on two cores.

The serial share is that of the largest input, as `serial_share.py` defines it.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from experiments.benchmarks import workloads
from experiments.benchmarks.jobs import BY_NAME, JOBS, MOSES, Job
from experiments.common import PROGRAMS, ROOT, Cost, measure, print_table, smt_suite, thread_counts
from smt.cli import main as commands

PARTS = {
    "sizes": "each command on the three sizes, and its Python call on the first two",
    "starts": "the shortest commands",
    "large-calls": "with sizes, the Python calls on the largest input too",
    "shapes": "text of unusual shapes",
    "threads": "each number of threads, on the largest input",
    "memory": "the peak under --memory, on the largest input",
}

# The call is first made untimed on the small input, so that importing is not counted.
_CALL = """
import os, sys, time
from pathlib import Path
import fsa_translit as fsa, smt
from aligner import view
from bitext import read_lines
from smt.translation.model_folder import load_preparers
for folder in sys.argv[2:]:
    os.chdir(folder)
    start = time.perf_counter()
    exec(sys.argv[1])
    print(time.perf_counter() - start)
"""
# Sampling costs about 2%, which spares a second run of the largest input.
_SAMPLED = """
import sys
sys.path.append(sys.argv[1])
from experiments.benchmarks import serial_share
share = serial_share.profile(lambda: serial_share.run_command(sys.argv[2:])).serial_share
print(share, file=open("serial-share", "w"), flush=True)
"""
# On the largest input, each of these would take longer than all the rest.
_SLOW_PEERS = "train-model.perl", "hunalign"
_PREPARED: set[tuple[str, Path]] = set()


def run_command(job: Job, folder: Path, *options: str, sampled: bool = False) -> Cost:
    """Run a job, after any that it needs and that have not run in this folder."""
    for needed in job.needs:
        if (needed, folder) not in _PREPARED:
            run_command(BY_NAME[needed], folder)
    command, _, stdin = job.command.partition(" <")
    program = (sys.executable, "-c", _SAMPLED, ROOT) if sampled else (PROGRAMS / "smt-suite",)
    given = str(folder / stdin) if stdin else None
    cost = measure(*program, *command.split(), *options, stdin=given, quiet=True, cwd=folder)
    _PREPARED.add((job.name, folder))
    return cost


def run_calls(job: Job, folders: list[Path]) -> list[float]:
    if not job.call:
        return []
    arguments = sys.executable, "-c", _CALL, job.call, folders[0], *folders
    _, *seconds = subprocess.check_output(arguments, stderr=subprocess.DEVNULL).split()
    return list(map(float, seconds))


def takes(job: Job, option: str) -> bool:
    """Tell whether the job's command has an option."""
    name, second = job.command.split()[:2]
    command = commands.commands[name]
    command = getattr(command, "commands", {}).get(second, command)
    return any(parameter.name == option for parameter in command.params)


@cache
def run_peer(command: str, folder: Path) -> Cost | None:
    home = os.environ.get("MOSES_HOME", "")
    places = [
        PROGRAMS,
        os.environ["PATH"],
        *([f"{home}/bin", f"{home}/scripts/training"] * bool(home)),
    ]
    if not command or not (
        program := shutil.which(command.split()[0], path=os.pathsep.join(map(str, places)))
    ):
        return None
    if folder.name == "ten times" and Path(program).name in _SLOW_PEERS:
        return None
    if command == MOSES:
        with chdir(folder):
            _write_moses_corpus()
    filled = command.format(here=folder, home=home, cores=os.cpu_count())
    return measure(program, *shlex.split(filled)[1:], quiet=True, cwd=folder)


def _write_moses_corpus() -> None:
    """Moses' own cleaning, which is not timed."""
    sides = (
        Path(name).read_text("utf-8").replace("|", " ").split("\n") for name in ("source", "target")
    )
    pairs = [(a.split(), b.split()) for a, b in zip(*sides, strict=True)]
    pairs = [p for p in pairs if 0 < max(map(len, p)) <= min(80, 9 * min(map(len, p)))]
    for side, name in enumerate(("corpus.f", "corpus.e")):
        Path(name).write_text("".join(" ".join(p[side]) + "\n" for p in pairs), "utf-8")


def tabulate(
    title: str, header: list[str], jobs: list[Job], row: Callable[[Job], list[str]]
) -> None:
    """Print a row for each job as soon as it is known. One that fails does not stop the rest."""

    def named_row(job: Job) -> list[str]:
        try:
            return [job.name, *row(job)]
        except subprocess.CalledProcessError:
            return [job.name, "failed", *[""] * (len(header) - 1)]

    print_table(title, ["command", *header], map(named_row, jobs))


def compare_sizes(jobs: list[Job], folders: list[Path], large_calls: bool) -> None:
    def row(job: Job) -> list[str]:
        is_sampled = sys.platform == "linux" and takes(job, "threads")
        run_command(job, folders[0])  # This compiles any kernels.
        ours = [run_command(job, f, sampled=is_sampled and f == folders[-1]) for f in folders]
        theirs = [run_peer(job.peer, folder) for folder in folders]
        ratios = [
            peer.seconds / own.seconds for own, peer in zip(ours, theirs, strict=True) if peer
        ]
        return [
            " / ".join(f"{cost.seconds:.2f}" for cost in ours),
            " / ".join(f"{time:.2g}" for time in run_calls(job, folders[: 2 + large_calls])),
            " / ".join(f"{cost.megabytes:.0f}" for cost in ours),
            f"{float((folders[-1] / 'serial-share').read_text()):.0%}" if is_sampled else "all",
            job.peer.partition(" ")[0] if ratios else "",
            " / ".join(f"{ratio:.2g}" for ratio in ratios),
        ]

    header = ["seconds", "Python call", "peak MiB", "serial share", "peer", "times its speed"]
    tabulate("Small / usual / ten times", header, jobs, row)


def compare_shapes(jobs: list[Job], usual: Path, folders: list[Path]) -> None:
    def row(job: Job) -> list[str]:
        cells, seconds = [], run_command(job, usual).seconds
        for folder in folders:
            try:
                cells.append(f"{run_command(job, folder).seconds / seconds:.1f}")
            except subprocess.CalledProcessError:
                cells.append("refused")
        return cells

    header, shaped = [folder.name for folder in folders], [job for job in jobs if job.shaped]
    tabulate("Time, as a multiple of the usual", header, shaped, row)


def compare_starts(work: Path) -> None:
    with chdir(work):
        Path("pair").write_text("The minister visited Baghdad. ||| زار الوزير بغداد.\n", "utf-8")
        commands = "--help", "translit محمد", "align pair"
        rows = [
            [c, f"{min(smt_suite(*c.split()).seconds for _ in range(5)):.2f}"] for c in commands
        ]
    print_table("Starting, best of five", ["command", "seconds"], rows)


def compare_threads(jobs: list[Job], folder: Path, counts: list[int]) -> None:
    def row(job: Job) -> list[str]:
        times = [run_command(job, folder, "--threads", str(n)).seconds for n in counts]
        return [f"{figure:.2f}" for figure in (*times, times[0] / times[-1])]

    threaded = [job for job in jobs if takes(job, "threads")]
    tabulate("Seconds by threads, on the largest input", [*map(str, counts), "gain"], threaded, row)


def compare_budgets(jobs: list[Job], folder: Path, budgets: list[str]) -> None:
    def peak(job: Job, budget: str) -> str:
        try:
            return f"{run_command(job, folder, '--memory', budget).megabytes:.0f}"
        except subprocess.CalledProcessError:
            return "refused"

    limited = [job for job in jobs if takes(job, "memory")]
    title = "Peak MiB under --memory, on the largest input"
    tabulate(title, budgets, limited, lambda job: [peak(job, budget) for budget in budgets])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--usual", type=int, default=5_000, metavar="PAIRS")
    described = "\n".join(f"{name}: {meaning}" for name, meaning in PARTS.items())
    parser.add_argument(
        "--part", action="append", choices=PARTS, help=f"{described}\ndefault: the first two"
    )
    parser.add_argument("--memory", action="append", metavar="SIZE", help="default: 500M")
    parser.add_argument("--threads", action="append", type=int, help="default: 1, 2, 4 and so on")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.names if not any(fnmatch(n, name) for n in BY_NAME)]:
        parser.error(f"no job is called {unknown[0]}. Choose from {', '.join(BY_NAME)}")
    jobs = [job for job in JOBS if any(fnmatch(job.name, name) for name in options.names)]
    jobs = jobs or [job for job in JOBS if not job.by_name_only]
    data, parts = (
        options.data.resolve(),
        options.part or ["sizes", *["starts"] * (not options.names)],
    )
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)

        def written(name: str, sides: workloads.Sides) -> Path:
            workloads.write_files(sides, data, work / name)
            return work / name

        folders = [written(*size) for size in workloads.sizes(data, options.usual, work)]
        if {"sizes", "large-calls"} & {*parts}:
            compare_sizes(jobs, folders, "large-calls" in parts)
        if "starts" in parts:
            compare_starts(work)
        if "shapes" in parts:
            shapes = [written(*shape) for shape in workloads.shapes(data, options.usual)]
            compare_shapes(jobs, folders[1], shapes)
        if "threads" in parts:
            compare_threads(jobs, folders[-1], options.threads or thread_counts())
        if "memory" in parts:
            compare_budgets(jobs, folders[-1], options.memory or ["500M"])


if __name__ == "__main__":
    main()

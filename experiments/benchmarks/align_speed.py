"""How `align` uses its threads, reads a pipe and answers one pair, on the news corpus.

    python -m experiments.benchmarks.align_speed DATA [--eflomal]

It takes about a minute on two otherwise idle cores, and eflomal takes another.
"""

import argparse
import resource
import statistics
import tempfile
import time
from itertools import islice
from pathlib import Path

import smt
from bitext.parallel import read_pairs
from bitext.storage.output import write_lines
from experiments.benchmarks.alignment import run_eflomal
from experiments.benchmarks.test_sets import Benchmark, prepare
from experiments.common import PROGRAMS, measure, print_table, smt_suite

METHODS = "statistical", "hybrid"
PIPED_PAIRS, SINGLE_PAIRS = 30_000, 200


def compare_threads(news: Benchmark, peer_seconds: float | None) -> None:
    rows = []
    for method in METHODS:
        command = "align", news.source, news.target, "--method", method, "--threads"
        one, two = (smt_suite(*command, threads).seconds for threads in (1, 2))
        rows.append(
            [method, one, two, f"{one / two:.2f}", peer_seconds / two if peer_seconds else ""]
        )
    header = "method", "one thread, s", "two, s", "ratio", "times eflomal's speed"
    print_table("Threads", header, rows)


def compare_pipe(pairs: Path, model: Path) -> None:
    def cpu_seconds(script: str) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        measure("sh", "-c", script, PROGRAMS / "smt-suite", pairs, model)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    scripts = '"$0" align "$1" --model "$2"', 'cat "$1" | "$0" align - --model "$2"'
    title = f"CPU seconds for {PIPED_PAIRS:,} pairs with a saved model"
    print_table(title, ["file", "pipe"], [list(map(cpu_seconds, scripts))])


def time_single_pairs(pairs: list[tuple[str, str]]) -> None:
    def milliseconds(aligner: smt.WordAligner, pair: tuple[str, str]) -> float:
        start = time.perf_counter()
        aligner.align([pair[0]], [pair[1]])
        return 1_000 * (time.perf_counter() - start)

    aligner = smt.WordAligner()
    median = statistics.median(milliseconds(aligner, pair) for pair in pairs)
    print_table("One pair from Python, once loaded", ["median, ms"], [[median]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--eflomal", action="store_true", help="time eflomal too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        news = prepare(options.data, work)["news"]
        pairs = list(islice(read_pairs(news.source, news.target), PIPED_PAIRS))
        write_lines(work / "pairs.txt", map(" ||| ".join, pairs))
        for method in METHODS:  # This also compiles the kernels.
            smt.align(pairs[:2_000], method=method, save=work / method)
        peer_seconds = run_eflomal(news, False, work)[1].seconds if options.eflomal else None
        compare_threads(news, peer_seconds)
        compare_pipe(work / "pairs.txt", work / "hybrid")
        time_single_pairs(pairs[:SINGLE_PAIRS])


if __name__ == "__main__":
    main()

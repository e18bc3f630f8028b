"""How `align` gains from more cores, beside fast_align if that is on PATH.

    python -m experiments.benchmarks.cores DATA [--pairs N] [--threads N]...

The text is the English-Arabic training corpus, enlarged to `--pairs` if that is given. fast_align
is timed in both directions, on text that was prepared for it beforehand.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from bitext.storage.output import write_lines
from bitext.text.lines import read_lines
from experiments.benchmarks.enlarging import enlarge
from experiments.common import measure, print_table, smt_suite, thread_counts

METHODS = "statistical", "hybrid"


def write_corpus(data: Path, pairs: int | None, work: Path) -> None:
    for side in "en", "ar":
        if pairs:
            enlarge(data / f"en-ar/train.{side}.gz", work / side, pairs)
        else:
            write_lines(work / side, read_lines(data / f"en-ar/train.{side}.gz"))
    sides = zip(read_lines(work / "en"), read_lines(work / "ar"), strict=True)
    write_lines(work / "pairs", (f"{a.lower() or '-'} ||| {b or '-'}" for a, b in sides))


def our_seconds(method: str, threads: int, work: Path) -> float:
    options = "--method", method, "--threads", threads
    return smt_suite("align", work / "en", work / "ar", *options).seconds


def fast_align_seconds(threads: int, work: Path) -> float:
    command = "fast_align", "-i", work / "pairs", "-d", "-o", "-v"
    env = os.environ | {"OMP_NUM_THREADS": str(threads)}
    return sum(measure(*command, *way, env=env, quiet=True).seconds for way in ([], ["-r"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--pairs", type=int)
    parser.add_argument("--threads", type=int, action="append", help="default: 1, 2, 4 and so on")
    options = parser.parse_args()
    peers = ["fast_align"] if shutil.which("fast_align") else []
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        write_corpus(options.data, options.pairs, work)

        def row(threads: int) -> list[float]:
            ours = [our_seconds(method, threads, work) for method in METHODS]
            return [threads, *ours, *(fast_align_seconds(threads, work) for _ in peers)]

        rows = map(row, options.threads or thread_counts())
        print_table("Seconds", ["threads", *METHODS, *peers], rows)


if __name__ == "__main__":
    main()

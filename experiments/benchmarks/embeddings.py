"""The speed and the accuracy of `align --embeddings`.

    python -m experiments.benchmarks.embeddings DATA [--pairs N] [--threads N] [--beside CHECKOUT]
    python -m experiments.benchmarks.embeddings DATA --accuracy

DATA is the folder of public data. The first form times the whole command on English-Arabic news,
and the same command of another checkout if one is named. This needs the embeddings extra.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import smt
from aligner import score
from bitext.storage.output import write_lines
from bitext.text.lines import read_lines
from experiments.benchmarks.test_sets import prepare
from experiments.common import ROOT, measure, print_table

LANGUAGES = {"es": "Spanish", "hu": "Hungarian", "ru": "Russian", "zh": "Chinese", "ja": "Japanese"}


def speed(data: Path, work: Path, pairs: int, threads: int, checkouts: list[Path]) -> None:
    for side in "en", "ar":
        lines = [
            x for part in ("tune", "test") for x in read_lines(data / f"en-ar/news-{part}.{side}")
        ]
        write_lines(work / f"all.{side}", lines[:pairs])
        write_lines(work / f"one.{side}", lines[:1])
    pairs, rows = min(pairs, len(lines)), []
    for checkout in checkouts:
        command = sys.executable, "-c", "from smt.cli import main; main()", "align", "--embeddings"
        env = os.environ | {"PYTHONPATH": str(checkout.resolve())}
        _, one, whole = (  # The first run fills the caches.
            measure(*command, f"{text}.en", f"{text}.ar", "--threads", threads, env=env, cwd=work)
            for text in ("one", "one", "all")
        )
        rows.append([checkout.name, one.seconds, pairs / whole.seconds, round(whole.megabytes)])
    header = "checkout", "seconds for one pair", "pairs a second, loading included", "MB"
    print_table(f"{pairs} pairs, {threads} threads", header, rows)


def error_rates(data: Path, work: Path) -> Iterator[tuple[str, float, float]]:
    """AER without and with the encoder. The two large corpora are learned first, without it."""
    for name, benchmark in prepare(data, work).items():
        if not benchmark.linked_only:
            files, model = (benchmark.source, benchmark.target), work / name
            smt.align(*files, save=model)
            size = len(list(read_lines(benchmark.gold)))
            tested = [list(islice(read_lines(file), size)) for file in files]
            found = (smt.align(*tested, model=model, embeddings=on) for on in (False, True))
            yield name, *(benchmark.score(alignment.links).aer for alignment in found)
    for code, name in LANGUAGES.items():
        stem = data / f"languages/{code}-test"
        found = (smt.align(stem.with_suffix(".txt"), embeddings=on) for on in (False, True))
        yield name, *(score(alignment.links, stem.with_suffix(".links")).aer for alignment in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pairs", type=int, default=1_000)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--beside", type=Path, action="append", default=[])
    parser.add_argument("--accuracy", action="store_true")
    given = parser.parse_args()
    with TemporaryDirectory() as work:
        if given.accuracy:
            rows = error_rates(given.data, Path(work))
            print_table("AER", ["test set", "default", "`--embeddings`"], rows)
        else:
            speed(given.data, Path(work), given.pairs, given.threads, [ROOT, *given.beside])


if __name__ == "__main__":
    main()

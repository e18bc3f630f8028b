"""The aligner's errors on every test set, its calibration, and what `--gold` does to it.

python -m experiments.benchmarks.alignment_accuracy DATA [--only NAME]... [--gold]
"""

import argparse
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np

import smt
from aligner import score
from bitext.links import read_link_file
from bitext.text.lines import read_lines
from experiments.benchmarks.test_sets import Benchmark, prepare, prepare_other_languages
from experiments.common import print_table

GOLD_SIZES = 0, 10, 30, 100
BANDS = 0.1, 0.3, 0.5, 0.7, 0.9, 1.0
_MOST_LINES_WITH_GOLD = 1_100


def scored_lines(benchmark: Benchmark) -> list[list[str]]:
    """The source, the target and the gold of the test pairs."""
    gold = list(read_lines(benchmark.gold))
    sides = benchmark.source, benchmark.target
    return [*(list(read_lines(side))[: len(gold)] for side in sides), gold]


def errors(benchmark: Benchmark, model: Path) -> list[float]:
    """The default's AER, precision and recall, and then the AER of the simpler methods."""
    text = benchmark.source, benchmark.target
    default = benchmark.score(smt.align(*text, save=model).links)
    simpler = smt.align(*text, from_scratch=True), smt.align(*text, method="statistical")
    others = (benchmark.score(alignment.links).aer for alignment in simpler)
    return [default.aer, default.precision, default.recall, *others]


def calibration(benchmark: Benchmark, model: Path) -> list[float]:
    """The percentage of links in each band of probability that the gold has as sure or possible."""
    source, target, gold = scored_lines(benchmark)
    found = smt.align(source, target, model=model, threshold=BANDS[0])
    right = np.isin(found.links.keys(), read_link_file(gold).possible.keys())
    bands = (
        (low < found.probability) & (found.probability <= high) for low, high in pairwise(BANDS)
    )
    return [100 * float(right[band].mean()) for band in bands]


def with_gold(benchmark: Benchmark, model: Path) -> list[float]:
    """The first pairs are given as gold, and those after the first hundred are scored."""
    source, target, gold = (lines[:_MOST_LINES_WITH_GOLD] for lines in scored_lines(benchmark))
    aligner, rest, rates = smt.WordAligner(model=model), slice(max(GOLD_SIZES), None), []
    for size in GOLD_SIZES:
        links = list(aligner.align(source, target, gold=gold[:size] or None).links.lines())
        rates.append(score(links[rest], gold[rest], linked_only=benchmark.linked_only).aer)
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", action="append", help="run just this test set")
    parser.add_argument("--gold", action="store_true", help="also refit to some of each gold")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        every = prepare(arguments.data, work) | prepare_other_languages(arguments.data, work)
        chosen = {name: every[name] for name in arguments.only or every}
        rows = ([name, *errors(chosen[name], work / name)] for name in chosen)
        print_table("Errors", ["test set", "AER", "P", "R", "from scratch", "statistical"], rows)
        complete = (name for name in chosen if not chosen[name].linked_only)
        rows = ([name, *calibration(chosen[name], work / name)] for name in complete)
        bands = [f"{low} to {high}" for low, high in pairwise(BANDS)]
        print_table("Links that are right, by probability", ["test set", *bands], rows)
        if arguments.gold:
            rows = ([name, *with_gold(chosen[name], work / name)] for name in chosen)
            print_table("AER by pairs of gold", ["test set", *map(str, GOLD_SIZES)], rows)


if __name__ == "__main__":
    main()

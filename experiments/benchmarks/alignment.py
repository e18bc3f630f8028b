"""The aligner beside eflomal, and the romaniser beside uroman, measured in one run.

    python -m experiments.benchmarks.alignment DATA

It needs the benchmarks extra, and takes about six minutes on two otherwise idle cores;
`--only Hansards` takes under a minute and a half. fast_align is run too if it is on PATH.
"""

import argparse
import os
import shutil
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np

from aligner.corpus.shards import ShardSide
from aligner.corpus.written_words import WrittenWords
from aligner.statistical.symmetrizing import HEURISTICS, symmetrize
from bitext.links import Links, read_links
from bitext.parallel import read_bitext
from bitext.storage.output import write_lines
from bitext.text.folding import fold_words, stem_words
from bitext.text.lines import read_lines
from bitext.text.segmented import SegmentedText, segment_text
from experiments.benchmarks.romaniser import measure_romaniser
from experiments.benchmarks.test_sets import Benchmark, prepare
from experiments.common import PROGRAMS, Cost, measure, print_table, smt_suite

RUNS = 3


def write_units(text: SegmentedText, segmented: bool, path: Path) -> list[list[int]]:
    """Write folded words, or our stemmed segments. Return the token that each lies in, by line."""
    forms = (stem_words if segmented else fold_words)(text.segments.forms, text.language).strings
    running = [forms[form] for form in text.segments.form_ids[text.rows].tolist()]
    first, bounds = np.arange(len(running) + 1), text.bounds
    if not segmented:
        words = WrittenWords.of(text, ShardSide(first[:-1].astype(np.int32), bounds))
        first, bounds = words.first, words.bounds
    units = ["".join(running[start:end]) for start, end in pairwise(first.tolist())]
    write_lines(path, (" ".join(units[start:end]) for start, end in pairwise(bounds.tolist())))
    return [text.token[first[start:end]].tolist() for start, end in pairwise(bounds.tolist())]


def prepare_for_peer(benchmark: Benchmark, segmented: bool, work: Path) -> list[list[list[int]]]:
    bitext = read_bitext(benchmark.source, benchmark.target)
    sides = {"source": bitext.source, "target": bitext.target}
    return [write_units(segment_text(text), segmented, work / name) for name, text in sides.items()]


def best_links(benchmark: Benchmark, tokens: list[list[list[int]]], work: Path) -> Links:
    """A peer's two directions, joined by the heuristic that suits it best."""
    lines, (sources, targets) = len(read_links(benchmark.gold)), tokens
    ways = [read_links(work / way).resized(lines) for way in ("forward", "reverse")]
    choices = (
        Links.from_lists(
            [(sources[n][i], targets[n][j]) for i, j in links]
            for n, links in enumerate(symmetrize(*ways, heuristic))
        )
        for heuristic in HEURISTICS
    )
    return min(choices, key=lambda links: benchmark.score(links).aer)


def run_eflomal(benchmark: Benchmark, segmented: bool, work: Path) -> tuple[Links, Cost]:
    """Preparing its text and symmetrising are not timed."""
    tokens = prepare_for_peer(benchmark, segmented, work)
    options = "-s", "source", "-t", "target", "-f", "forward", "-r", "reverse", "--overwrite"
    cost = measure(PROGRAMS / "eflomal-align", *options, cwd=work)
    return best_links(benchmark, tokens, work), cost


def run_fast_align(benchmark: Benchmark, work: Path) -> tuple[Links, Cost]:
    """Both directions, one after the other, each on all cores. Otherwise as `run_eflomal`."""
    tokens = prepare_for_peer(benchmark, False, work)
    sides = (read_lines(work / name) for name in ("source", "target"))
    write_lines(work / "pairs", (f"{a or '-'} ||| {b or '-'}" for a, b in zip(*sides, strict=True)))
    costs = [
        measure("sh", "-c", f"fast_align -i pairs -d -o -v {flag} > {way}", cwd=work, quiet=True)
        for way, flag in (("forward", ""), ("reverse", "-r"))
    ]
    seconds, megabytes = zip(*costs, strict=True)
    return best_links(benchmark, tokens, work), Cost(sum(seconds), max(megabytes))


def run_ours(benchmark: Benchmark, options: list[str], work: Path) -> tuple[Links, Cost]:
    """The median time and the greatest memory of a few runs."""
    output = work / "ours.links"
    command = "align", benchmark.source, benchmark.target, *options, "-o", output
    seconds, megabytes = zip(*(smt_suite(*command) for _ in range(RUNS)), strict=True)
    return read_links(output), Cost(float(np.median(seconds)), max(megabytes))


def compare(name: str, benchmark: Benchmark, work: Path) -> None:
    results = {"eflomal": run_eflomal(benchmark, False, work)}
    if name == "news" and shutil.which("fast_align"):
        results["fast_align"] = run_fast_align(benchmark, work)
    ours = {"statistical": ["--method=statistical", "--with-translit"]}
    if name == "news":
        results["eflomal on our segments and stems"] = run_eflomal(benchmark, True, work)
        ours["statistical, no transliteration"] = ["--method=statistical", "--without-translit"]
    ours["hybrid"] = []
    results |= {label: run_ours(benchmark, options, work) for label, options in ours.items()}
    rows = []
    for label, (links, cost) in results.items():
        scores = benchmark.score(links)
        names = benchmark.name_recall(links) if name == "news" else ""
        speed = cost.seconds, results["eflomal"][1].seconds / cost.seconds, round(cost.megabytes)
        rows.append([label, scores.aer, scores.precision, scores.recall, names, *speed])
    header = "system", "AER", "P", "R", "names", "seconds", "times eflomal's speed", "MB"
    print_table(name, header, rows)


def compare_compiling(bible: Benchmark, work: Path) -> None:
    rows = []
    for method in "statistical", "hybrid":
        fresh = os.environ | {"NUMBA_CACHE_DIR": str(work / f"cache-{method}")}
        command = "align", bible.source, bible.target, "--method", method
        first, second = (smt_suite(*command, env=fresh).seconds for _ in range(2))
        rows.append([method, first - second])
    print_table("Compiling", ["method", "seconds added to the first run"], rows)


def compare_romanisers(data: Path) -> None:
    measures = measure_romaniser(data)
    rows = [[system, round(rate)] for system, rate in measures.names_per_second.items()]
    print_table("Romanising Wikidata's test names", ["system", "names/s"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parts = "news", "Hansards", "Bible", "compiling", "romaniser"
    parser.add_argument("--only", choices=parts, action="append", help="run just this part")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        benchmarks = prepare(arguments.data, work)
        for part in arguments.only or parts:
            if part == "compiling":
                compare_compiling(benchmarks["Bible"], work)
            elif part == "romaniser":
                compare_romanisers(arguments.data)
            else:
                compare(part, benchmarks[part], work)


if __name__ == "__main__":
    main()

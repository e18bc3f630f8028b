"""The alignment experiments of Semmar and Saadane (2013), on public data.

    python -m experiments.papers.alignment DATA WORK > WORK.md

Tables go to standard output and plots to WORK. `translation.py` has the paper's other half.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import smt
from aligner import Aligner, CognateTests, Settings, score
from aligner.pipeline.inputs import read_input
from aligner.pipeline.runner import align_whole
from bitext.runtime.workers import Workers
from experiments.benchmarks.test_sets import Benchmark, prepare
from experiments.common import data_and_work, print_table
from fsa_translit import Spelling

PREFIXES, SCALES = (0, 1, 2, 3, 4), (0.05, 0.1, 0.15, 0.2, 0.25)


class SpellingOnly:
    """The romaniser without its pair scores, which leaves all to the paper's two tests."""

    def __init__(self) -> None:
        self._romaniser = smt.load_transliterator()

    def transliterate(self, names: Sequence[str], top: int = 1) -> list[list[Spelling]]:
        return self._romaniser.transliterate(names, top)

    def score_pairs(self, latin: Sequence[str], arabic: Sequence[str]) -> np.ndarray:
        return np.full(len(latin), -1000, np.float32)


def alignment_experiment(data: Path, news: Benchmark) -> None:
    alone = [data / f"gold/news-test.{side}" for side in ("en", "ar")]
    methods = {
        "rules": (alone, sorted(data.glob("lexicons/*.tsv.gz"))),
        "statistical": ([news.source, news.target], None),
        "hybrid": ([news.source, news.target], None),
    }
    rows = []
    for method, (text, lexicon) in methods.items():
        options = {"method": method, "lexicon": lexicon, "from_scratch": True}
        both = [smt.align(*text, with_translit=on, **options).links for on in (False, True)]
        systems = [list(links.resized(1_000).lines()) for links in both]
        test = smt.bootstrap(news.gold, systems, task="alignment", metrics=["f"], first_lines=True)
        p_values = "", f"{test.metrics[0].systems[1].difference.p:.4f}"
        for label, links, p in zip(("without", "with"), both, p_values, strict=True):
            scores = news.score(links)
            rows.append([method, label, scores.precision, scores.recall, scores.f, p])
    print_table("Alignment", ["method", "transliteration", "P", "R", "F", "p"], rows)


def jaro_winkler_sweep(data: Path, work: Path) -> None:
    """The cognate step alone, so that no other evidence hides its errors."""
    dev = data / "gold/news-dev"
    pairs, romaniser = read_input(f"{dev}.en", f"{dev}.ar"), SpellingOnly()

    def recall(prefix: int, scale: float) -> float:
        settings = Settings(
            "rules",
            from_scratch=True,
            skip_steps=("lexicon", "category", "compound"),
            cognate_tests=CognateTests(prefix_length=prefix, prefix_scale=scale),
        )
        links = align_whole(Aligner(settings, romaniser), pairs, Workers())[0].links
        return score(links, f"{dev}.names").recall

    rows = [[prefix, *(recall(prefix, scale) for scale in SCALES)] for prefix in PREFIXES]
    print_table("Recall of name links", ["prefix", *(f"p = {scale}" for scale in SCALES)], rows)
    axes = Figure(figsize=(6, 3.5), layout="constrained").add_subplot()
    for prefix, *recalls in rows:
        axes.plot(SCALES, recalls, marker="o", label=f"prefix of {prefix}")
    axes.set(xlabel="prefix scale p", ylabel="recall of name links, %", xticks=SCALES)
    axes.legend(frameon=False)
    axes.figure.savefig(work / "jaro-winkler.png", dpi=110)


def main() -> None:
    data, work = data_and_work(__doc__)
    alignment_experiment(data, prepare(data, work)["news"])
    jaro_winkler_sweep(data, work)


if __name__ == "__main__":
    main()

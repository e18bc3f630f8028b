"""What each part of the aligner adds, and how far its pair scores and its lexicon can be trusted.

python -m experiments.benchmarks.alignment_parts DATA [--only PART]...
"""

import argparse
import tempfile
from collections import defaultdict
from itertools import pairwise, product
from pathlib import Path

import numpy as np

import smt
from aligner import Alignment, Scores, mine_lexicon, score
from aligner.rules.cascade import STEP_NAMES
from bitext.links import Links, read_link_file
from bitext.text.lines import read_lines, split_tokens
from experiments.benchmarks.test_sets import Benchmark, prepare
from experiments.common import print_table


class News:
    """The news test set, alone and in front of its corpus."""

    def __init__(self, data: Path, benchmark: Benchmark) -> None:
        self.benchmark, self.corpus = benchmark, (benchmark.source, benchmark.target)
        self.alone = [list(read_lines(data / f"gold/news-test.{side}")) for side in ("en", "ar")]
        self.lexicons = sorted(data.glob("lexicons/*.tsv.gz"))
        self.gold = read_link_file(benchmark.gold)
        function_words = set(read_lines(data / "gold/function-words.txt"))
        self._content = [
            [
                any(map(str.isalnum, t)) and t.lower() not in function_words
                for t in split_tokens(line)
            ]
            for line in self.alone[0]
        ]

    def content_scores(self, links: Links) -> Scores:
        def content(line: int, pairs: list[tuple[int, int]], mark: str) -> list[str]:
            return [f"{i}{mark}{j}" for i, j in pairs if self._content[line][i]]

        lines = range(len(self._content))
        sure, possible = self.gold.sure, self.gold.possible
        gold = [" ".join(content(n, sure[n], "-") + content(n, possible[n], "?")) for n in lines]
        return score([" ".join(content(n, links[n], "-")) for n in lines], gold)

    def row(self, label: str, alignment: Alignment) -> list[object]:
        links = alignment.links.resized(len(self._content))
        every, content = self.benchmark.score(links), self.content_scores(links)
        figures = every.aer, every.precision, every.recall, content.precision, content.recall
        return [label, *figures, self.benchmark.name_recall(links)]


HEADER = "system", "AER", "P", "R", "content P", "content R", "names"


def methods(news: News) -> None:
    runs = {
        "rules, with both lexicons": (news.alone, {"method": "rules", "lexicon": news.lexicons}),
        "rules": (news.alone, {"method": "rules"}),
        "hybrid, the test pairs alone": (news.alone, {}),
        "the same, no transliteration": (news.alone, {"with_translit": False}),
        "hybrid, with the corpus": (news.corpus, {}),
    }
    rows = [news.row(label, smt.align(*text, **options)) for label, (text, options) in runs.items()]
    print_table("Methods", HEADER, rows)


def steps(news: News) -> None:
    rows = []
    for used, step in enumerate(STEP_NAMES, 1):
        options = {"lexicon": news.lexicons, "skip_steps": STEP_NAMES[used:]}
        rows.append(news.row(f"+ {step}", smt.align(*news.alone, method="rules", **options)))
    print_table("Steps of the cascade", HEADER, rows)


def by_band(title: str, values: np.ndarray, right: np.ndarray, edges: list[float]) -> None:
    rows = []
    for low, high in pairwise(edges):
        band = (low < values) & (values <= high)
        rows.append([f"{low} to {high}", band.sum(), 100 * float(right[band].mean())])
    print_table(title, ["band", "cases", "right"], rows)


def pair_scores(news: News) -> None:
    """Every third Arabic sentence is replaced by the one after it."""
    english, arabic = news.alone
    wrong = np.arange(len(arabic)) % 3 == 0
    scores = smt.align(english, [arabic[n + shift] for n, shift in enumerate(wrong)]).pair_scores
    caught, lost = (100 * float(np.mean(scores[part] < 0.5)) for part in (wrong, ~wrong))
    print_table("Pairs that score under 0.5", ["misaligned", "true"], [[caught, lost]])


def lexicon_precision(news: News) -> None:
    """Where a mined pair's words meet in a test pair, does the gold link them?"""
    skipped = len(news.gold.sure)
    training = (list(read_lines(side))[skipped:] for side in news.corpus)
    mined = mine_lexicon(smt.align(*training))
    weights = {pair[:2]: pair.weight for pair in mined}
    test = smt.align(*news.alone, method="rules")
    cases = []
    for line, gold in enumerate(news.gold.possible):
        tokens = defaultdict(set), defaultdict(set)
        for found, analysis in zip(tokens, test.analyses, strict=True):
            for row in range(analysis.bounds[line], analysis.bounds[line + 1]):
                found[analysis.lemmas[analysis.lemma_ids[row]]].add(int(analysis.token[row]))
        for pair in weights.keys() & set(product(*tokens)):
            cells = product(tokens[0][pair[0]], tokens[1][pair[1]])
            cases.append((weights[pair], not set(gold).isdisjoint(cells)))
    values, right = map(np.array, zip(*cases, strict=True))
    title = f"Mined pairs by weight ({len(mined):,} in all)"
    by_band(title, values, right, [0, 0.01, 0.05, 0.2, 0.5, 1.0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parts = {p.__name__: p for p in (methods, steps, pair_scores, lexicon_precision)}
    parser.add_argument("--only", choices=parts, action="append", help="run just this part")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        news = News(arguments.data, prepare(arguments.data, work)["news"])
        for name in arguments.only or parts:
            parts[name](news)


if __name__ == "__main__":
    main()

"""The alignment test sets, each with its training text behind it."""

from dataclasses import dataclass
from pathlib import Path

from aligner import Scores, score
from bitext.links import Links
from bitext.storage.output import write_lines
from bitext.text.lines import read_lines

_OTHER_LANGUAGES = {
    "es": "Spanish",
    "hu": "Hungarian",
    "ru": "Russian",
    "zh": "Chinese",
    "ja": "Japanese",
}


@dataclass(frozen=True)
class Benchmark:
    source: Path
    target: Path
    gold: Path
    linked_only: bool = False

    def score(self, links: Links | Path, gold: Path | None = None) -> Scores:
        return score(links, gold or self.gold, first_lines=True, linked_only=self.linked_only)

    def name_recall(self, links: Links | Path) -> float:
        return self.score(links, self.gold.with_suffix(".names")).recall


def prepare(data: Path, work: Path) -> dict[str, Benchmark]:
    def joined(name: str, test: str, train: str, language: str) -> Path:
        path = work / f"{name}.{language}"
        files = data / f"{test}.{language}", data / f"{train}.{language}.gz"
        write_lines(path, (line for file in files for line in read_lines(file)))
        return path

    def with_training(name: str, test: str, train: str, other: str) -> Benchmark:
        source, target = (joined(name, test, train, language) for language in ("en", other))
        return Benchmark(source, target, data / f"{test}.links")

    bible = (data / f"gold/bible.{part}.gz" for part in ("en", "ar", "links"))
    return {
        "news": with_training("news", "gold/news-test", "en-ar/train", "ar"),
        "Hansards": with_training("hansards", "hansards/test", "hansards/train", "fr"),
        "Bible": Benchmark(*bible, linked_only=True),
    }


def prepare_other_languages(data: Path, work: Path) -> dict[str, Benchmark]:
    """The small corpora of five more languages, each with its test pairs first."""
    benchmarks = {}
    for code, name in _OTHER_LANGUAGES.items():
        files = (data / f"languages/{code}-{part}.txt" for part in ("test", "dev", "train"))
        pairs = [
            line.split(" ||| ") for file in files if file.exists() for line in read_lines(file)
        ]
        source, target = work / f"{code}.source", work / f"{code}.target"
        for side, path in enumerate((source, target)):
            write_lines(path, (pair[side] for pair in pairs))
        benchmarks[name] = Benchmark(source, target, data / f"languages/{code}-test.links")
    return benchmarks

"""What comes through translation: numbers, placeholders, tags and a glossary's terms.

    python -m experiments.benchmarks.real_text DATA WORK [--every N] [--baseline CHECKOUT]

It trains WORK/en-ar and WORK/ar-en on every Nth pair, unless they are there. With `--baseline` it
times `translate` instead, beside another checkout of this project and on a model of that one's.
"""

import argparse
import os
import re
import sys
from collections import Counter
from pathlib import Path

import smt
from bitext.languages import ARABIC
from bitext.storage.output import write_lines
from bitext.text.lines import read_lines
from bitext.text.scanner import Kind, comparable_numbers, find_literals, pair_tags
from experiments.common import ROOT, measure, print_table, table

RUNS = 3
TERMS = 500


def share(checks: list[bool]) -> str:
    return f"{sum(checks)} of {len(checks)}"


def numbers_kept(translator: smt.Translator, lines: list[str]) -> str:
    """Of the lines with a number of 10 or more, those with just the same such numbers after."""

    def numbers(line: str) -> list[object]:
        return [number for number in comparable_numbers(line) if number >= 10]

    lines = list(filter(numbers, lines))
    pairs = zip(lines, translator.translate(lines), strict=True)
    return share([numbers(line) == numbers(translation) for line, translation in pairs])


def markup_kept(translator: smt.Translator, messages: list[str], kind: Kind) -> str:
    def markup(line: str) -> tuple[Counter[str], int]:
        spans = [span for span in find_literals(line) if span.kind is kind]
        return Counter(span.text for span in spans), len(pair_tags(spans))

    lines = [line for line in messages if markup(line)[0]]
    pairs = zip(lines, translator.translate(lines), strict=True)
    return share([markup(line) == markup(translation) for line, translation in pairs])


def terms_used(model: Path, data: Path, lines: list[str]) -> str:
    """A plain search finds Wiktionary's nouns and their plurals, and then their translations."""
    words = set(re.findall(r"[a-z]{5,}", " ".join(lines)))
    nouns = {en: ar for en, ar, tag in table(data / "lexicons/wiktionary.tsv.gz") if tag == "n"}
    usable = [en for en in sorted(nouns) if en in words and f"{en}s" not in nouns]
    terms = {en: nouns[en] for en in usable if ARABIC.clean(nouns[en]).isalpha()}
    terms = dict(list(terms.items())[:TERMS])
    translations = smt.Translator(model, glossary=terms).translate(lines)
    pattern, checks = re.compile(rf"(?<![\w-])({'|'.join(terms)})s?\b"), []
    for line, translation in zip(lines, translations, strict=True):
        # A clitic may change the article before a word, and the letter at its end.
        wanted = [
            ARABIC.clean(terms[term]).removeprefix("ال")[:-1] for term in pattern.findall(line)
        ]
        checks += [all(stem in ARABIC.clean(translation) for stem in wanted)] * bool(wanted)
    return share(checks)


def time_translation(data: Path, work: Path, baseline: Path) -> None:
    def run(checkout: Path, *arguments: object) -> float:
        program = sys.executable, "-c", "from smt.cli import main; main()"
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        return measure(*program, *arguments, env=environment, quiet=True, cwd=work).seconds

    model, text = work / "baseline-model", data / "en-ar/news-test.en"
    if not model.exists():
        run(baseline, "moses-train", "train.en", "train.ar", "-o", model, "--no-tune")
    checkouts = {"baseline": baseline, "this one": ROOT}
    times = [
        [run(own, "translate", model, text) for own in checkouts.values()] for _ in range(RUNS)
    ]
    best = (f"{min(own):.2f}" for own in zip(*times, strict=True))
    print_table("Translating", ["checkout", "seconds"], zip(checkouts, best, strict=True))


def count_kept(data: Path, work: Path) -> None:
    messages, columns = table(data / "software/messages.tsv"), []
    for index, (source, target) in enumerate([("en", "ar"), ("ar", "en")]):
        model = work / f"{source}-{target}"
        if not model.exists():
            smt.moses_train(
                work / f"train.{source}", work / f"train.{target}", model, tune_rounds=0
            )
        translator, own = smt.Translator(model), [row[index] for row in messages]
        news = list(read_lines(data / f"en-ar/news-test.{source}"))
        columns.append(
            [
                numbers_kept(translator, news),
                markup_kept(translator, own, Kind.PLACEHOLDER),
                markup_kept(translator, own, Kind.TAG),
                terms_used(model, data, news) if source == "en" else "",
            ]
        )
    checks = "numbers", "placeholders", "tags, well nested", "a glossary's terms"
    print_table("Lines that keep", ["what", "en-ar", "ar-en"], zip(checks, *columns, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--every", type=int, default=4)
    parser.add_argument("--baseline", type=Path, help="its kernels must have been compiled")
    arguments = parser.parse_args()
    data, work = arguments.data.resolve(), arguments.work.resolve()
    work.mkdir(exist_ok=True)
    for side in "en", "ar":
        lines = list(read_lines(data / f"en-ar/train.{side}.gz"))
        write_lines(work / f"train.{side}", lines[:: arguments.every])
    if arguments.baseline:
        time_translation(data, work, arguments.baseline.resolve())
    else:
        count_kept(data, work)


if __name__ == "__main__":
    main()

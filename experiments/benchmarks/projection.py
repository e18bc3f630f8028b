"""The accuracy of projected labels, spans and inline tags.

    python -m experiments.benchmarks.projection DATA WORK

It takes about half a minute on two cores.
"""

import re
from collections import defaultdict
from itertools import chain
from pathlib import Path

import smt
from aligner.projection.conll import ColumnFile
from aligner.projection.elements import take_tags_off
from aligner.projection.spool import RereadableLines
from bitext.text.lines import read_line_blocks, read_lines
from experiments.benchmarks.test_sets import prepare
from experiments.common import data_and_work, print_table


def as_names(tags: list[list[str]]) -> list[list[str]]:
    """The treebanks mark no names, so a run of proper nouns stands for one."""
    return [["NAME" if tag == "PROPN" else "O" for tag in found] for found in tags]


def name_places(sentences: list[list[str]]) -> set[tuple[int, tuple[int, int]]]:
    initials = ("".join(label[0] for label in labels) for labels in sentences)
    return {(n, run.span()) for n, line in enumerate(initials) for run in re.finditer("N+", line)}


def measure_labels(data: Path, work: Path) -> None:
    """Project from English PUD to Arabic PUD, and compare with the Arabic treebank's own tags."""
    english, arabic = (data / f"treebanks/{side}-pud.conllu.gz" for side in ("en", "ar"))
    source, target = (
        ColumnFile(RereadableLines(read_line_blocks(file)), file.name) for file in (english, arabic)
    )
    gold, tokens = list(target.sentences(3)), source.sentences(source.token_column)
    names = [
        line
        for sentence in zip(tokens, as_names(list(source.sentences(3))), strict=True)
        for line in (*map("\t".join, zip(*sentence, strict=True)), "")
    ]
    # The shipped lexicon and taggers have seen PUD. This model has not.
    news, model = prepare(data, work)["news"], work / "model"
    options = {"method": "statistical", "from_scratch": True}
    smt.align(news.source, news.target, save=model, overwrite=True, **options)
    rows = []
    for label, options in ("default", {}), ("statistical, from the news alone", {"model": model}):
        row: list[object] = [label]
        for fill in False, True:
            tags = smt.project(english, arabic, fill=fill, **options).labels
            right = [a == b for a, b in zip(chain(*tags), chain(*gold), strict=True)]
            row.append(100 * sum(right) / len(right))
        found, wanted = (
            name_places(side)
            for side in (smt.project(names, arabic, **options).labels, as_names(gold))
        )
        rows.append([*row, *(100 * len(found & wanted) / len(spans) for spans in (found, wanted))])
    header = "aligner", "UPOS, no fill", "UPOS", "names: precision", "names: recall"
    print_table("Projected labels", header, rows)


def words_in_tags(line: str) -> dict[str, list[list[str]]]:
    """List the words that each pair of tags holds, by the tags' name."""
    (text,), elements = take_tags_off([line])
    held = defaultdict(list)
    for start, end, tag in zip(elements.start, elements.end, elements.closing, strict=True):
        if tag:
            held[elements.names[tag]].append(re.findall(r"\w+", text[start:end]))
    return held


def measure_markup(data: Path) -> None:
    """Take the tags off translators' Arabic, put them back, and compare the words in them."""
    pairs = [line.split("\t") for line in read_lines(data / "software/messages.tsv")]
    rows = []
    for label, chosen in ("all", pairs), ("tagged only", [p for p in pairs if words_in_tags(p[0])]):
        english, arabic = zip(*chosen, strict=True)
        plain = take_tags_off(arabic)[0]
        right = total = 0
        for line, wanted in zip(smt.project(english, plain).lines(), arabic, strict=True):
            found = words_in_tags(line)
            for name, theirs in words_in_tags(wanted).items():
                right += sum(words in found[name] for words in theirs)
                total += len(theirs)
        rows.append([label, len(chosen), total, right, 100 * right / total])
    print_table("Tags put back", ["messages", "number", "pairs of tags", "right", "percent"], rows)


def main() -> None:
    data, work = data_and_work(__doc__)
    measure_markup(data)
    measure_labels(data, work)


if __name__ == "__main__":
    main()

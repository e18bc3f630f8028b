"""The accuracy of `lexicon` and `check-terms`. The suite times them.

python -m experiments.benchmarks.glossary DATA
"""

import argparse
import re
from pathlib import Path
from random import Random

import smt
from bitext.languages import ARABIC
from experiments.common import print_table, table, training_parts

Text = tuple[list[str], list[str]]

REPLACED = 1_000


def first_translations(data: Path) -> None:
    """A term is right if its first row has a translator's wording, whatever its articles."""

    def plain(term: str) -> str:
        return re.sub(r"\bال", "", ARABIC.fold(ARABIC.clean(term)))

    first: dict[str, str] = {}
    for pair in smt.mine_lexicon(data / "software/text.tsv", surface=True):
        first.setdefault(pair.source.casefold(), plain(pair.target))
    terms = table(data / "software/terms.tsv")
    right = sum(first.get(term.casefold(), "") in map(plain, wordings) for term, *wordings in terms)
    print_table(
        "software/terms.tsv", ["terms", "% right first"], [[len(terms), 100 * right / len(terms)]]
    )


def replaced_terms(text: Text) -> list[object]:
    """Put another of the text's terms in the place of one, and see whether that is reported.

    The terms are found by plain search, so that the checker has no say in the choice.
    """
    glossary, random = smt.mine_glossary(*text), Random(1)
    sources, targets = text[0], list(map(ARABIC.clean, text[1]))
    terms = {row.source.casefold(): row for row in glossary if not row.also_seen}
    every = "|".join(
        map(re.escape, sorted({row.source for row in glossary}, key=len, reverse=True))
    )
    replaced: list[tuple[int, str]] = []
    for line in random.sample(range(len(sources)), len(sources)):
        found = re.findall(rf"(?<![\w-])(?:{every})(?![\w-])", sources[line], re.IGNORECASE)
        used = [terms[word.casefold()] for word in found if word.casefold() in terms]
        used = [row for row in used if row.target in targets[line]]
        # If the source has the term twice, the other translation of it would rightly pass.
        used = [row for row in used if sources[line].casefold().count(row.source.casefold()) == 1]
        if used and len(replaced) < REPLACED:
            row = random.choice(used)
            other = random.choice(
                [each.target for each in glossary if row.target not in each.target]
            )
            targets[line] = targets[line].replace(row.target, other)
            replaced.append((line + 1, row.source))
    report = smt.check_terms(sources, targets, glossary=glossary)
    reported = {(problem.segment, problem.term) for problem in report}
    caught = [each in reported for each in replaced]
    return [len(caught), 100 * sum(caught) / len(caught)]


def checking(data: Path) -> None:
    sides = training_parts(data, "en"), training_parts(data, "ar")
    texts: dict[str, Text] = {part: (sides[0][part], sides[1][part]) for part in ("un", "tico19")}
    messages = table(data / "software/messages.tsv")
    texts["software"] = [row[0] for row in messages], [row[1] for row in messages]
    rows = [[name, *replaced_terms(text)] for name, text in texts.items()]
    print_table("Terms replaced on purpose", ["text", "replaced", "% found"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    first_translations(data)
    checking(data)


if __name__ == "__main__":
    main()

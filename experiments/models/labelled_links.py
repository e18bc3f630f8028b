"""Model-labelled word links between English and ten other languages, for fitting scorers.

A row of `labelled_links.tsv` has a language, a line of FLORES-200's `devtest` counted from 0, and
the links between that line's tokens, English first. The text (NLLB Team, CC BY-SA 4.0) is not here.

A link is sure where one word translates the other or a part of it, such as a case ending. It is
only possible for a function word that merely belongs to a linked word, and for a loose rendering.
An English article that has no counterpart is not linked.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from bitext.links import LinkFile, read_link_file
from experiments.common import table

# The links number these tokens, so they must not follow changes to the product's own segmenter.
_TOKEN = regex.compile(r"\d+(?:[.,:]\d+)*|[\p{L}\p{M}]+|\S")


class LabelledPairs(NamedTuple):
    pairs: list[tuple[str, str]]  # Tokenised.
    links: LinkFile


def labelled_pairs(flores: Callable[[str], Sequence[str]]) -> dict[str, LabelledPairs]:
    """For each language. `flores` gives the lines of a language, by a code such as `eng`."""
    rows = defaultdict(dict)
    for language, line, links in table(Path(__file__).with_suffix(".tsv")):
        rows[language][int(line)] = links

    def tokenised(language: str, numbers: dict[int, str]) -> list[str]:
        lines = flores(language)
        return [" ".join(_TOKEN.findall(lines[number])) for number in numbers]

    return {
        language: LabelledPairs(
            list(zip(tokenised("eng", links), tokenised(language, links), strict=True)),
            read_link_file(list(links.values())),
        )
        for language, links in rows.items()
    }

"""Model-labelled word links between English and eleven other languages, for fitting scorers.

A row of `labelled_links.tsv` has a language, a line of FLORES-200's `devtest` counted from 0, and
the links between that line's tokens, English first. The text (NLLB Team, CC BY-SA 4.0) is not here.
Japanese rows end with the lengths of their tokens, which are UniDic's short units.

A link is sure where one word translates the other or a part of it, such as a case ending. It is
only possible for a function word that merely belongs to a linked word, and for a loose rendering.
An English article or a Japanese particle that has no counterpart is not linked.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import regex

from bitext.links import LinkFile, read_link_file
from bitext.parallel import read_pairs
from experiments.common import table

# The links number these tokens, so they must not follow changes to the product's own segmenter.
_TOKEN = regex.compile(r"\d+(?:[.,:]\d+)*|[\p{L}\p{M}]+|\S")


class LabelledPairs(NamedTuple):
    pairs: list[tuple[str, str]]  # Tokenised.
    links: LinkFile


def labelled_news(data: Path) -> LabelledPairs:
    """The English-Arabic development pairs in the folder of public data."""
    stem = data / "gold/news-dev"
    pairs = list(read_pairs(stem.with_suffix(".en"), stem.with_suffix(".ar")))
    return LabelledPairs(pairs, read_link_file(stem.with_suffix(".links")))


def labelled_pairs(
    flores: Callable[[str], Sequence[str]], without: Sequence[str] = ("jpn",)
) -> dict[str, LabelledPairs]:
    """For each language. `flores` gives the lines of a language, by a code such as `eng`.

    Japanese is left out by default, so that it stays a language that the default never saw.
    """
    lines_of, pairs, links = cache(flores), defaultdict(list), defaultdict(list)
    for language, line, linked, *lengths in table(Path(__file__).with_suffix(".tsv")):
        english, other = (lines_of(code)[int(line)] for code in ("eng", language))
        pairs[language].append((_tokenised(english), _tokenised(other, *lengths)))
        links[language].append(linked)
    kept = (code for code in pairs if code not in without)
    return {code: LabelledPairs(pairs[code], read_link_file(links[code])) for code in kept}


def _tokenised(line: str, lengths: str = "") -> str:
    if not lengths:
        return " ".join(_TOKEN.findall(line))
    letters = iter("".join(line.split()))
    return " ".join("".join(islice(letters, int(length))) for length in lengths.split())

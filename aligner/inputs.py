"""Sentence pairs as the aligner takes them: plain text, or another tool's CoNLL-U."""

import re
from typing import NamedTuple

from aligner.analysis import Analysis, read_conllu
from bitext.errors import UserError
from bitext.parallel import read_bitext
from bitext.text import TextSource, name_of, read_lines
from bitext.vocabulary import TokenizedText

_CONLLU_NAME = re.compile(r"\.conllu?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


class Pairs(NamedTuple):
    """The source and the target, each perhaps with an analysis that the user brought."""

    texts: tuple[TokenizedText, TokenizedText]
    analyses: tuple[Analysis | None, Analysis | None] = (None, None)


def read_input(
    source: TextSource, target: TextSource | None, encoding: str = "utf-8", conllu: bool = False
) -> Pairs:
    """A side is CoNLL-U if its file is so named, and both are if `conllu`."""
    names = name_of(source, "the source"), "" if target is None else name_of(target, "the target")
    analysed = [conllu or _CONLLU_NAME.search(name) is not None for name in names]
    if not any(analysed):
        bitext = read_bitext(source, target, encoding)
        return Pairs((bitext.source, bitext.target))
    if target is None:
        raise UserError("CoNLL-U holds one language. Give two files")
    (left, left_analysis), (right, right_analysis) = (
        read_conllu(side, encoding)
        if tagged
        else (TokenizedText.from_lines(read_lines(side, encoding)), None)
        for side, tagged in zip((source, target), analysed, strict=True)
    )
    if len(left) != len(right):
        raise UserError(f"{names[0]} has {len(left)} sentences but {names[1]} has {len(right)}")
    return Pairs((left, right), (left_analysis, right_analysis))

"""The words that the statistical models count: folded, stemmed segments."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bitext.arabic import fold_all
from bitext.segmented import SegmentedText
from bitext.segmenter import Kind
from bitext.vocabulary import number_strings


@dataclass(frozen=True)
class StemmedText:
    """Running segment s counts as the word `stems[ids[s]]`."""

    stems: list[str]
    ids: NDArray[np.int32]


def stem_text(text: SegmentedText) -> StemmedText:
    segments = text.segments
    stems = stem_words(segments.forms)
    form_ids = segments.form_ids.copy()
    # An attached pronoun is not the free word that is spelled like it.
    attached = segments.kind == Kind.PRONOUN
    pronouns, which = np.unique(form_ids[attached], return_inverse=True)
    form_ids[attached] = len(stems) + which
    distinct, stem_ids = number_strings(stems + [f"+{stems[form]}" for form in pronouns])
    return StemmedText(distinct, stem_ids[form_ids][text.rows])


def stem_words(words: Sequence[str]) -> list[str]:
    ending, letters = _rules()
    bare = ending.sub("", "\n".join([*fold_all(words), ""])).split("\n")[:-1]
    return [word if word[-1:].isdigit() else word[:letters] for word in bare]


@cache
def _rules() -> tuple[re.Pattern[str], int]:
    rules = tomllib.loads(Path(__file__).with_name("stems.toml").read_text("utf-8"))
    endings, shortest = "|".join(rules["arabic_endings"]), rules["shortest_arabic_stem"]
    return re.compile(rf"(?<=.{{{shortest}}})(?:{endings})$", re.MULTILINE), rules["letters"]

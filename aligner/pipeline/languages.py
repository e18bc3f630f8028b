"""Deciding, once for a whole corpus, which languages its sides are in."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import Analyzer
from aligner.pipeline.sampling import Sides
from aligner.statistical.model import AlignmentModel, WordCounts
from bitext.errors import UserError
from bitext.languages import ARABIC, Language, detect_pair, language_named
from bitext.languages.detection import FEWEST_WORDS_TO_TELL
from bitext.segmenter import Kind, Segmenter
from bitext.text.folding import fold_words, stem_words
from bitext.text.lines import PathLike
from bitext.text.segmented import segment_text
from bitext.text.vocabulary import TokenizedText

Pair = tuple[Language, Language]

_FAMILIAR_SHARE = 0.45
_COMMONEST_WORDS = 5_000
_CLEARLY_BETTER = 1.3

_log = logging.getLogger(__name__)


class CorpusLanguages(NamedTuple):
    """`pair` is in the aligner's order, in which a lone side in Arabic script is the target."""

    pair: Pair
    flipped: bool  # Whether the user's source is the aligner's target.
    analysed: bool


@dataclass(frozen=True)
class OwnModels:
    """Folders from `segmenter-train` and `analyzer-train`, the latter by their language's code."""

    segmenter: Path | None = None
    analyzers: Mapping[str, Path] = field(default_factory=dict)

    @classmethod
    def of(cls, segmenter: PathLike | None, analyzers: Sequence[PathLike]) -> "OwnModels":
        """Open each folder once, so that a wrong one is refused before any work."""
        if segmenter is not None:
            Segmenter.load(segmenter)
        by_code = {Analyzer.load(path).language.code: Path(path).resolve() for path in analyzers}
        if len(by_code) < len(analyzers):
            raise UserError("two --analyzer folders are for the same language")
        return cls(None if segmenter is None else Path(segmenter).resolve(), by_code)

    def given_to(self, language: Language) -> Language:
        if self.segmenter and language.is_arabic:
            language = replace(language, segmenter=self.segmenter)
        return replace(language, analyzer=self.analyzers.get(language.code, language.analyzer))


def named_languages(option: str) -> list[Language]:
    """The two languages that `--languages` names, or none for `auto` and `other`."""
    if option in ("auto", "other"):
        return []
    names = option.split("-" if re.fullmatch("[a-z]{2,3}-[a-z]{2,3}", option) else ",")
    if len(names) != 2:
        raise UserError("--languages must be auto, other, or two tags or folders such as en,fa")
    return [language_named(name.strip()) for name in names]


def is_english_and_arabic(pair: Pair) -> bool:
    return pair[0].code == "en" and pair[1].is_arabic


def order_by_script(sample: Sides, named: Sequence[Language]) -> tuple[Pair, bool]:
    """The text's languages in the aligner's order, and whether that is not the user's."""
    source, target = detect_pair(*sample, named)
    flipped = source.script == "Arab" and target.script != "Arab"
    return ((target, source) if flipped else (source, target)), flipped


def order_by_model(
    sample: Sides, model: AlignmentModel, known: Pair | None, lemmas: bool
) -> tuple[Pair, bool]:
    """Order the languages to suit a trained `model`, whose own languages may be `known`."""
    pair, flipped = order_by_script(sample, known or ())
    by_vocabulary = pair[0].script == pair[1].script or (not known and pair[1].script != "Arab")
    if known:
        flipped ^= pair[0].script != known[0].script
    inner = known or (_as_first_models_read(pair[0]), _as_first_models_read(pair[1]))
    if by_vocabulary:
        exchanged = inner if known else (inner[1], inner[0])
        as_given = _familiarity(sample, model, inner, lemmas)
        flipped = _familiarity(sample[::-1], model, exchanged, lemmas) > _CLEARLY_BETTER * as_given
        if flipped:
            inner = exchanged
    if not _is_familiar(sample[::-1] if flipped else sample, model, inner, lemmas):
        _log.warning("the model knows few of these words. Is it for these languages?")
    return inner, flipped


def _as_first_models_read(language: Language) -> Language:
    """A model that names no languages read all Arabic script as Arabic, and cut no characters."""
    return ARABIC if language.script == "Arab" else replace(language, cuts_characters=False)


def _familiarity(sample: Sides, model: AlignmentModel, pair: Pair, lemmas: bool) -> float:
    return sum(
        float(np.log1p(counts.word_counts[0, _ids(lines, language, counts, lemmas)]).sum())
        for lines, language, counts in zip(sample, pair, model.sides, strict=True)
    )


def _is_familiar(sample: Sides, model: AlignmentModel, pair: Pair, lemmas: bool) -> bool:
    """Whether enough words of each side are common in the model. Short text is taken on trust."""
    for lines, language, counts in zip(sample, pair, model.sides, strict=True):
        if sum(line.count(" ") + 1 for line in lines) >= FEWEST_WORDS_TO_TELL and counts.words:
            ids = _ids(lines, language, counts, lemmas)
            common = ids < min(_COMMONEST_WORDS, len(counts.words))
            if len(ids) >= FEWEST_WORDS_TO_TELL and common.mean() < _FAMILIAR_SHARE:
                return False
    return True


def _ids(
    lines: list[str], language: Language, counts: WordCounts, lemmas: bool
) -> NDArray[np.int32]:
    """The model's number for each running word of the lines."""
    text = segment_text(TokenizedText.from_lines(lines), language)
    table = text.segments
    ids = counts.ids_of((fold_words if lemmas else stem_words)(table.form_array, language))
    return ids[table.form_ids[text.rows[table.kind[text.rows] == Kind.WORD]]]

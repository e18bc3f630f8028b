"""Telling whether a text is in the languages that a model knows."""

import numpy as np
from numpy.typing import NDArray

from aligner.statistical.model import Language, Model
from aligner.statistical.stems import stem_words
from bitext.arabic import fold_all
from bitext.segmented import SegmentedText

Texts = tuple[SegmentedText, SegmentedText]

_FAMILIAR_SHARE = 0.45
_COMMONEST_WORDS = 5_000
_FEWEST_WORDS_TO_TELL = 40
_CLEARLY_BETTER = 1.3


def is_familiar(texts: Texts, model: Model, lemmas: bool) -> bool:
    """Whether enough words of each side are common in the model. Short text is taken on trust."""
    for text, language in zip(texts, (model.source, model.target), strict=True):
        if len(text.word_sample) >= _FEWEST_WORDS_TO_TELL and language.words:
            common = _ids(text, language, lemmas) < min(_COMMONEST_WORDS, len(language.words))
            if common.mean() < _FAMILIAR_SHARE:
                return False
    return True


def is_reversed(texts: Texts, model: Model, lemmas: bool) -> bool:
    """Whether the model knows the text clearly better with its sides exchanged."""

    def ease(source: SegmentedText, target: SegmentedText) -> float:
        return sum(
            float(np.log1p(language.word_counts[0, _ids(text, language, lemmas)]).sum())
            for text, language in ((source, model.source), (target, model.target))
        )

    return ease(*texts[::-1]) > _CLEARLY_BETTER * ease(*texts)


def _ids(text: SegmentedText, language: Language, lemmas: bool) -> NDArray[np.int32]:
    return language.ids_of((fold_all if lemmas else stem_words)(text.word_sample))

"""A language's keys for matching words, worked out for a whole vocabulary at once."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from bitext.languages import Language
from bitext.languages.spelling import Orthography
from bitext.text.code_points import Trait
from bitext.text.word_array import Respelling, WordArray


def fold_words(words: Sequence[str], language: Language) -> WordArray:
    """Apply `Language.fold` to each of the clean `words`."""
    return _folding(language.spelling)(words)


def stem_words(words: Sequence[str], language: Language) -> WordArray:
    """Give keys that group the related forms of clean `words`. Numbers are kept whole."""
    folded = fold_words(words, language)
    endings = folded.affix_lengths(_endings(language.stem_endings), language.shortest_stem, True)
    bare = folded.cut(0, folded.lengths - endings)
    is_number, lengths = bare.traits.last & Trait.DIGIT, bare.lengths
    return bare.cut(0, np.where(is_number, lengths, np.minimum(lengths, language.stem_letters)))


@cache
def _folding(spelling: Orthography) -> Respelling:
    return Respelling(spelling.fold, spelling.folds_in_context)


_endings = cache(WordArray.of)

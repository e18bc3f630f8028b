"""What the aligner knows of English and Arabic before it sees any text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from aligner.corpus import Corpus
from aligner.hybrid.scorer import Scorer
from aligner.lexicon.glossary import Entry, pack_entries, unpack_entries
from aligner.lexicon.lookup import Lexicon
from aligner.statistical.model import Language, Model
from bitext.arabic import fold_all
from bitext.folders import load_folder, save_folder
from bitext.segmented import SegmentedText
from bitext.text import PathLike

_KIND, _VERSION = "aligner-knowledge", 1
_SCORERS = ("scorer", "embedding_scorer", "neutral_scorer")

# A side is taken for English or Arabic if this share of its words is familiar, or if it is too
# short to tell.
_FAMILIAR_SHARE = 0.45
_FAMILIAR_FREQUENCY = 5
_FEWEST_WORDS_TO_TELL = 40


@dataclass(frozen=True)
class Knowledge:
    model: Model
    entries: Sequence[Entry]
    scorer: Scorer
    embedding_scorer: Scorer  # Follows `scorer` when there is an encoder.
    neutral_scorer: Scorer  # For an encoder and any other pair of languages.

    @classmethod
    def empty(cls) -> "Knowledge":
        return cls(Model.empty(), [], Scorer(), Scorer(), Scorer())

    @staticmethod
    @cache
    def shipped() -> "Knowledge":
        return Knowledge.load(Path(__file__).parent / "data" / "model")

    @staticmethod
    def load(path: PathLike) -> "Knowledge":
        arrays = load_folder(path, _KIND, _VERSION).arrays
        scorers = (Scorer.from_arrays(arrays, name) for name in _SCORERS)
        return Knowledge(Model.from_arrays(arrays), unpack_entries(arrays), *scorers)

    def save(self, path: PathLike, inputs: Mapping[str, str], overwrite: bool = False) -> None:
        arrays = {**self.model.to_arrays(), **pack_entries(self.entries)}
        for name in _SCORERS:
            arrays |= getattr(self, name).to_arrays(name)
        save_folder(path, _KIND, _VERSION, {}, arrays, inputs, overwrite)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.build(self.entries)

    def serves(self, corpus: Corpus) -> bool:
        """Whether the corpus is English and Arabic."""
        return (
            corpus.has_arabic_target
            and _is_familiar(corpus.source, self.model.source)
            and _is_familiar(corpus.target, self.model.target)
        )


def _is_familiar(text: SegmentedText, language: Language) -> bool:
    words = text.word_sample
    if len(words) < _FEWEST_WORDS_TO_TELL or not language.words:
        return True
    frequency = language.word_counts[0, language.ids_of(fold_all(words))]
    return bool(np.mean(frequency >= _FAMILIAR_FREQUENCY) >= _FAMILIAR_SHARE)

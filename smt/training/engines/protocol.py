"""What training asks of an engine."""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from bitext.links import Links
from bitext.parallel import Bitext
from bitext.vocabulary import TokenizedText
from smt.lm import LanguageModel
from smt.phrases import PhraseTable


class LexicalFiles(NamedTuple):
    source_given_target: Path
    target_given_source: Path


class TuningSet(NamedTuple):
    """Sentence pairs as the user wrote them."""

    sources: list[str]
    references: list[str]


class Engine(Protocol):
    """All text but the tuning set's is in the model's tokens."""

    def language_model(self, text: TokenizedText) -> LanguageModel: ...

    def phrase_table(
        self, pairs: Bitext, links: Links | None, lexical: LexicalFiles
    ) -> PhraseTable:
        """Also writes the lexical tables. Only Moses can do without links."""
        ...

    def tune(self, folder: Path, tuning: TuningSet) -> NDArray[np.float64]:
        """The best weights for the finished model in `folder`."""
        ...

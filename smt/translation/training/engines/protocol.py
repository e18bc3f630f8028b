"""What training asks of an engine."""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from bitext.runtime.spooling.lines import SpooledLinks, SpooledText
from bitext.runtime.workers import Workers
from smt.translation.phrases import Extras, TableFiles


class Pairs(NamedTuple):
    source: SpooledText
    target: SpooledText
    links: SpooledLinks | None
    """None has the Moses engine make its own, with MGIZA."""


class TuningSet(NamedTuple):
    """Sentence pairs as the user wrote them."""

    sources: list[str]
    references: list[str]


class Engine(Protocol):
    """Each step writes its files into the model's folder, and then their mapped form.

    All text but the tuning set's is in the model's tokens.
    """

    def language_model(self, text: SpooledText, path: Path, workers: Workers) -> None: ...

    def tables(self, pairs: Pairs, extras: Extras, files: TableFiles, workers: Workers) -> None: ...

    def tune(self, tuning: TuningSet, workers: Workers) -> NDArray[np.float64]:
        """The best weights for the finished model."""
        ...

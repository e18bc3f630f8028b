"""What can be chosen about a network and its training. This module needs no PyTorch."""

from dataclasses import dataclass, replace
from typing import Any

from bitext.errors import UserError

PAPER_ARCHITECTURES = ("seq2seq", "bi-seq2seq", "att-seq2seq", "bi-att-seq2seq")
ARCHITECTURES = ("lstm", *PAPER_ARCHITECTURES)
MAX_HIDDEN = 2048

_MANY_PAIRS, _MOST_EPOCHS = 40_000, 30
_PAIRS_PER_EXAMPLE_IN_A_BATCH, _SMALLEST_BATCH = 50, 16


@dataclass(frozen=True)
class Settings:
    """A network's shape and its training. The defaults suit the LSTM on many pairs."""

    architecture: str = "lstm"
    hidden: int = 192
    embedding: int = 64
    dropout: float = 0.15
    batch: int = 384
    epochs: int = 12
    patience: int = 4
    """Training stops after this many epochs with no gain on the dev pairs."""
    learning_rate: float = 0.005
    seed: int = 0

    def __post_init__(self) -> None:
        if self.architecture not in ARCHITECTURES:
            raise UserError(f"the architecture must be one of {', '.join(ARCHITECTURES)}")
        if self.hidden % 2 or not 2 <= self.hidden <= MAX_HIDDEN:
            raise UserError(f"the hidden size must be an even number from 2 to {MAX_HIDDEN}")
        if not 1 <= self.embedding <= MAX_HIDDEN:
            raise UserError(f"the embedding size must be from 1 to {MAX_HIDDEN}")
        for name in ("batch", "epochs", "patience"):
            if getattr(self, name) < 1:
                raise UserError(f"{name} must be 1 or more")
        if not (0 <= self.dropout < 1 and 0 < self.learning_rate <= 1):
            raise UserError("dropout and the learning rate must lie between 0 and 1")
        if not 0 <= self.seed < 2**32:
            raise UserError(f"the seed must be from 0 to {2**32 - 1}")

    @classmethod
    def of(cls, pairs: int, architecture: str = "lstm", **changes: Any) -> "Settings":
        """Give an architecture's preset for this many pairs, with some changes."""
        preset = cls(architecture)
        if preset.is_from_paper:
            preset = replace(preset, hidden=150, embedding=10, dropout=0.0, learning_rate=0.01)
            preset = replace(preset, batch=256 if pairs >= _MANY_PAIRS else 128)
        elif pairs < _MANY_PAIRS:
            batch = min(max(pairs // _PAIRS_PER_EXAMPLE_IN_A_BATCH, _SMALLEST_BATCH), preset.batch)
            preset = replace(preset, dropout=0.3, batch=batch, epochs=_MOST_EPOCHS)
        return replace(preset, **changes)

    @property
    def is_from_paper(self) -> bool:
        """Whether this is one of the GRU models of Hadj Ameur, Meziane and Guessoum (2017)."""
        return self.architecture in PAPER_ARCHITECTURES

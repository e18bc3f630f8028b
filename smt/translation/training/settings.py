"""The choices that shape a trained system."""

from dataclasses import dataclass
from typing import get_args

from bitext.errors import UserError
from bitext.runtime.workers import Resources
from smt.lm.model import MAX_ORDER
from smt.translation.phrases.smoothing import Smoothing
from smt.translation.phrases.table import MAX_PHRASE_LENGTH
from smt.translation.preparation import SEGMENTATIONS

_CHOICES = {
    "segment": (None, *SEGMENTATIONS),
    "smoothing": get_args(Smoothing),
    "lexicon_as": ("pairs", "table", "both"),
    "optimizer": (None, "mira", "mert"),
    "engine": ("builtin", "moses"),
    "aligner": ("hybrid", "statistical", "giza"),
}
_MOST_UNPRUNED_TOKENS = 10_000_000
_RANGES = {
    "bpe_merges": (1, 1_000_000),
    "max_length": (1, 1_000),
    "order": (1, MAX_ORDER),
    "max_phrase_length": (1, MAX_PHRASE_LENGTH),
    "distortion_limit": (0, 60),
    "tune_rounds": (0, 100),
    "seed": (0, 2**31 - 1),
}


class TrainingOptions(Resources, total=False):
    """The fields of `TrainingSettings` as keywords, for type checkers."""

    tokenized: bool
    source_lang: str | None
    target_lang: str | None
    segment: str | None
    bpe_merges: int
    max_length: int
    aligner: str
    with_translit: bool
    lexicon_as: str
    order: int
    max_phrase_length: int
    smoothing: Smoothing
    prune: bool | None
    distortion_limit: int
    tune_rounds: int
    optimizer: str | None
    seed: int
    engine: str
    plain: bool


@dataclass(frozen=True)
class TrainingSettings:
    """The options of `smt-suite moses-train`, less its files."""

    tokenized: bool = False
    source_lang: str | None = None
    target_lang: str | None = None
    segment: str | None = None
    """None is clitics for Arabic, and whole words for any other language."""
    bpe_merges: int = 10_000
    max_length: int = 150
    aligner: str = "hybrid"
    with_translit: bool = False
    lexicon_as: str = "both"
    order: int = 6
    max_phrase_length: int = 7
    smoothing: Smoothing = "good-turing"
    prune: bool | None = None
    """Whether to leave out most phrase pairs that occur only once. None does so for a large text.

    A pruned model that is not plain also has no text files of its tables.
    """
    distortion_limit: int = 6
    """0 also leaves out the reordering table."""
    tune_rounds: int = 8
    """0 leaves the model untuned."""
    optimizer: str | None = None
    """None is MERT for a plain model, and MIRA for any other."""
    seed: int = 0
    engine: str = "builtin"
    plain: bool = False
    """Only the features that any Moses has. Moses' own engine makes no others."""

    @property
    def is_plain(self) -> bool:
        return self.plain or self.engine == "moses"

    @property
    def chosen_optimizer(self) -> str:
        return self.optimizer or ("mert" if self.is_plain else "mira")

    def prunes(self, tokens: int) -> bool:
        """Whether a table is pruned if it is learned from this many tokens."""
        is_large = tokens > _MOST_UNPRUNED_TOKENS and not self.is_plain
        return is_large if self.prune is None else self.prune

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                listed = ", ".join(filter(None, choices))
                raise UserError(f"--{name.replace('_', '-')} must be one of {listed}")
        for name, (least, most) in _RANGES.items():
            if not least <= getattr(self, name) <= most:
                raise UserError(f"--{name.replace('_', '-')} must be from {least} to {most:,}")
        if self.aligner == "giza" and self.engine != "moses":
            raise UserError("--aligner giza needs --engine moses")
        if self.prune and self.engine == "moses":
            raise UserError("--prune does not go with --engine moses")

"""The choices that shape an alignment. A saved model keeps them."""

from dataclasses import dataclass

from aligner.cognates import CognateTests
from aligner.corpus import DEFAULT_MAX_LENGTH, HIGHEST_MAX_LENGTH
from aligner.symmetrize import HEURISTICS
from bitext.errors import UserError

METHODS = ("statistical",)
DECODINGS = ("posterior", *HEURISTICS)


@dataclass(frozen=True)
class Settings:
    method: str = "statistical"
    symmetrize: str = "posterior"
    threshold: float = 0.5
    max_length: int = DEFAULT_MAX_LENGTH
    cognate_tests: CognateTests = CognateTests()

    def __post_init__(self) -> None:
        for name, choices in (("method", METHODS), ("symmetrize", DECODINGS)):
            if getattr(self, name) not in choices:
                raise UserError(f"--{name} must be one of {', '.join(choices)}")
        if not 0 < self.threshold < 1:
            raise UserError("--threshold must lie between 0 and 1")
        if not 1 <= self.max_length <= HIGHEST_MAX_LENGTH:
            raise UserError(f"--max-length must be from 1 to {HIGHEST_MAX_LENGTH:,}")

"""The choices that shape an alignment. A saved model keeps them."""

from collections.abc import Sequence
from dataclasses import dataclass

from aligner.cognates import CognateTests
from aligner.corpus.shards import DEFAULT_MAX_LENGTH, HIGHEST_MAX_LENGTH
from aligner.rules.cascade import STEP_NAMES
from aligner.statistical.symmetrizing import HEURISTICS
from bitext.errors import UserError

METHODS = ("hybrid", "rules", "statistical")
DECODINGS = ("posterior", *HEURISTICS)


@dataclass(frozen=True)
class Settings:
    method: str = "hybrid"
    languages: str = "auto"
    symmetrize: str = "posterior"
    threshold: float | None = None
    max_length: int = DEFAULT_MAX_LENGTH
    from_scratch: bool = False
    skip_steps: Sequence[str] = ()
    # Beside pair scores, further spellings cost time and change no link of the development set.
    cognate_tests: CognateTests = CognateTests(spellings=1)

    def __post_init__(self) -> None:
        for option, values, choices in (
            ("method", [self.method], METHODS),
            ("symmetrize", [self.symmetrize], DECODINGS),
            ("skip-step", self.skip_steps, STEP_NAMES),
        ):
            if not set(values) <= set(choices):
                raise UserError(f"--{option} must be one of {', '.join(choices)}")
        if self.threshold is not None and not 0 < self.threshold < 1:
            raise UserError("--threshold must be above 0 and below 1")
        if not 1 <= self.max_length <= HIGHEST_MAX_LENGTH:
            raise UserError(f"--max-length must be from 1 to {HIGHEST_MAX_LENGTH:,}")
        if self.method == "rules" and self.symmetrize != "posterior":
            raise UserError("--method rules has no directions for --symmetrize to join")

    @property
    def scores_links(self) -> bool:
        """Whether the learned scorer decides the links."""
        return self.method == "hybrid" and self.symmetrize == "posterior"

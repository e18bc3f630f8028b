"""Finding the weights that give the best BLEU, by MERT or MIRA."""

from smt.translation.tuning.references import References
from smt.translation.tuning.rounds import Tuned, tune

__all__ = ["References", "Tuned", "tune"]

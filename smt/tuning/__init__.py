"""Minimum error rate training."""

from smt.tuning.bleu import References
from smt.tuning.mert import Tuned, tune

__all__ = ["References", "Tuned", "tune"]

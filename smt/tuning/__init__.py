"""Minimum error rate training."""

from smt.tuning.mert import Tuned, tune
from smt.tuning.references import References

__all__ = ["References", "Tuned", "tune"]

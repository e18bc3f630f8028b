"""Whether a difference between systems is real: paired bootstrap and approximate randomisation."""

from smt.significance.comparing import Runs, bootstrap
from smt.significance.results import Comparison, Difference, MetricResult, SystemResult

__all__ = ["Comparison", "Difference", "MetricResult", "Runs", "SystemResult", "bootstrap"]

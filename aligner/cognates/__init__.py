"""Cognates: numbers, names and loanwords that are spelled or sound alike on both sides."""

from aligner.cognates.finder import find_cognates
from aligner.cognates.similarity import CognateTests

__all__ = ["CognateTests", "find_cognates"]

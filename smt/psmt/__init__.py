"""Phrase-based translation of letters: the baseline of Hadj Ameur, Meziane and Guessoum (2017)."""

from smt.psmt.model import PsmtModel

__all__ = ["PsmtModel"]

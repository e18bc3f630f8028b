"""From ordinary text to a model's tokens, and back."""

from smt.preparation.preparer import SEGMENTATIONS, Preparer
from smt.preparation.texts import select_lines

__all__ = ["SEGMENTATIONS", "Preparer", "select_lines"]

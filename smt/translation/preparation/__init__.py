"""From ordinary text to a model's tokens, and back.

Arabic's conjunctions, prepositions and pronouns become tokens, and the article stays on its noun.
Cutting it off, or folding the source's letters, did not raise BLEU on the tuning text. A phrase
pair is kept only if both sides have the same classes of literals. The files in `data` explain the
other steps. A model keeps the steps with which it was trained.
"""

from smt.translation.preparation.preparer import SEGMENTATIONS, Preparer

__all__ = ["SEGMENTATIONS", "Preparer"]

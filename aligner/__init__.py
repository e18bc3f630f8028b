"""Word alignment and its evaluation."""

from aligner.aligner import Aligner
from aligner.alignment import Alignment, Link
from aligner.cognates import CognateTests
from aligner.scoring import Scores, score
from aligner.settings import Settings
from aligner.symmetrize import symmetrize

__all__ = [
    "Aligner",
    "Alignment",
    "CognateTests",
    "Link",
    "Scores",
    "Settings",
    "score",
    "symmetrize",
]

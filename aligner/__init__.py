"""Word alignment, its evaluation, and the lexicons mined from it."""

from aligner.aligner import Aligner
from aligner.alignment import Alignment, Link
from aligner.analysis import Analysis, analyze
from aligner.cognates import CognateTests
from aligner.lexicon.glossary import Entry, read_glossary
from aligner.lexicon.ledger import MinedPair
from aligner.lexicon.mining import mine_lexicon
from aligner.scoring import Scores, score
from aligner.settings import Settings
from aligner.symmetrize import symmetrize

__all__ = [
    "Aligner",
    "Alignment",
    "Analysis",
    "CognateTests",
    "Entry",
    "Link",
    "MinedPair",
    "Scores",
    "Settings",
    "analyze",
    "mine_lexicon",
    "read_glossary",
    "score",
    "symmetrize",
]

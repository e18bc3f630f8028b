"""Word alignment, its evaluation, and the lexicons mined from it."""

from typing import TYPE_CHECKING

from bitext.lazy import lazy_names

if TYPE_CHECKING:
    from aligner.aligner import Aligner as Aligner
    from aligner.alignment import Alignment as Alignment
    from aligner.alignment import Link as Link
    from aligner.analysis import Analysis as Analysis
    from aligner.analysis import analyze as analyze
    from aligner.cognates import CognateTests as CognateTests
    from aligner.lexicon.glossary import Entry as Entry
    from aligner.lexicon.glossary import read_glossary as read_glossary
    from aligner.lexicon.ledger import MinedPair as MinedPair
    from aligner.lexicon.mining import mine_lexicon as mine_lexicon
    from aligner.scoring import Scores as Scores
    from aligner.scoring import score as score
    from aligner.settings import Settings as Settings
    from aligner.symmetrizing import symmetrize as symmetrize

_MODULES = {
    "Aligner": "aligner.aligner",
    "Alignment": "aligner.alignment",
    "Analysis": "aligner.analysis",
    "CognateTests": "aligner.cognates",
    "Entry": "aligner.lexicon.glossary",
    "Link": "aligner.alignment",
    "MinedPair": "aligner.lexicon.ledger",
    "Scores": "aligner.scoring",
    "Settings": "aligner.settings",
    "analyze": "aligner.analysis",
    "mine_lexicon": "aligner.lexicon.mining",
    "read_glossary": "aligner.lexicon.glossary",
    "score": "aligner.scoring",
    "symmetrize": "aligner.symmetrizing",
}
__all__ = list(_MODULES)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # A type checker that saw it would accept any misspelt name.
    __getattr__ = lazy_names(__name__, _MODULES)

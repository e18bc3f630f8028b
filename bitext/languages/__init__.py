"""Languages: what each one's text looks like, and how to tell them apart.

Each language that needs rules of its own has a folder here, as docs/architecture.md describes.
"""

from bitext.languages.catalogue import ARABIC, ENGLISH, language_named
from bitext.languages.detection import detect_language, detect_pair
from bitext.languages.language import Language
from bitext.languages.scripts import main_script

__all__ = [
    "ARABIC",
    "ENGLISH",
    "Language",
    "detect_language",
    "detect_pair",
    "language_named",
    "main_script",
]

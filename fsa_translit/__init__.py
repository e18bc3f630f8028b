"""Names between Arabic and Latin script, by a weighted finite-state transducer."""

from fsa_translit.evaluation import Evaluation, Scores, evaluate
from fsa_translit.model import Model
from fsa_translit.name_files import NamePair, read_frequencies, read_pairs
from fsa_translit.protocol import Spelling, Transliterator
from fsa_translit.rules import read_rules
from fsa_translit.training import train
from fsa_translit.transliterator import FsaTransliterator

__all__ = [
    "Evaluation",
    "FsaTransliterator",
    "Model",
    "NamePair",
    "Scores",
    "Spelling",
    "Transliterator",
    "evaluate",
    "read_frequencies",
    "read_pairs",
    "read_rules",
    "train",
]

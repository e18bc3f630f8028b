"""Names between Arabic and Latin script, by a weighted finite-state transducer."""

from fsa_translit.automaton.model import AutomatonModel
from fsa_translit.automaton.rules import read_rules
from fsa_translit.automaton.training import train
from fsa_translit.names.evaluation import Evaluation, Scores, evaluate
from fsa_translit.names.files import NamePair, read_frequencies, read_pairs
from fsa_translit.protocol import Romaniser, Spelling, Transliterator
from fsa_translit.transliterator import FsaTransliterator

__all__ = [
    "Evaluation",
    "FsaTransliterator",
    "AutomatonModel",
    "NamePair",
    "Romaniser",
    "Scores",
    "Spelling",
    "Transliterator",
    "evaluate",
    "read_frequencies",
    "read_pairs",
    "read_rules",
    "train",
]

"""N-gram language models: training, ARPA files and scoring. All scores are log10."""

from smt.lm.model import LanguageModel
from smt.lm.reading import read_arpa
from smt.lm.scoring import TextScore, score_text
from smt.lm.training import train_arpa, train_language_model
from smt.lm.writing import write_arpa

__all__ = [
    "LanguageModel",
    "TextScore",
    "read_arpa",
    "score_text",
    "train_arpa",
    "train_language_model",
    "write_arpa",
]

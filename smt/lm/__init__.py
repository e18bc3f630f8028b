"""N-gram language models: training, ARPA files and scoring. All scores are log10."""

from smt.lm.arpa import read_arpa, write_arpa
from smt.lm.kneser_ney import train_language_model
from smt.lm.model import LanguageModel
from smt.lm.scoring import TextScore, score_text

__all__ = [
    "LanguageModel",
    "TextScore",
    "read_arpa",
    "score_text",
    "train_language_model",
    "write_arpa",
]

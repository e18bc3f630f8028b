"""Phrase-based beam search with Moses' features. Feature values are natural logs."""

from smt.decoder.decoder import DEFAULT_POP_LIMIT, Decoder
from smt.decoder.derivations import Derivations
from smt.decoder.job import Guess, Job, Token, copy_unknown
from smt.decoder.model import Model

__all__ = [
    "DEFAULT_POP_LIMIT",
    "Decoder",
    "Derivations",
    "Guess",
    "Job",
    "Model",
    "Token",
    "copy_unknown",
]

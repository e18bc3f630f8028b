"""Phrase-based beam search. Feature values are natural logs."""

from smt.translation.decoder.constraints import Constraints, Forced, Guess, Order, Zone
from smt.translation.decoder.decoder import DEFAULT_POP_LIMIT, Decoder
from smt.translation.decoder.derivations import Derivations, Step
from smt.translation.decoder.job import Job, Token, copy_unknown
from smt.translation.decoder.model import Model

__all__ = [
    "DEFAULT_POP_LIMIT",
    "Constraints",
    "Decoder",
    "Derivations",
    "Forced",
    "Guess",
    "Job",
    "Model",
    "Order",
    "Step",
    "Token",
    "Zone",
    "copy_unknown",
]

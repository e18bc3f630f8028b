"""Lists of spellings with their probabilities, and how they are merged and joined."""

import heapq
import math
from operator import itemgetter

from bitext.errors import UserError
from fsa_translit.automaton.weighted import COST_PER_NAT
from fsa_translit.names.known_names import KnownName
from fsa_translit.names.layout import capital
from fsa_translit.protocol import Ranked

MAX_TOP = 1000
POOL = 3
"""A word's probability is shared among this many of its spellings, or `top` if that is more."""

_KNOWN_SHARE = 0.9
"""This much of a name's probability goes to the spellings that a list has."""

Scored = list[tuple[float, str]]
"""Minus log probabilities and spellings, best first."""


def check_top(top: int) -> None:
    if not 1 <= top <= MAX_TOP:
        raise UserError(f"top must be from 1 to {MAX_TOP}, not {top}")


def normalised(ranked: Ranked, top: int, is_capitalised: bool) -> Scored:
    """The first `top` spellings of a word, each with its share of all of them."""
    least = ranked[0][0]
    total = math.log(sum([math.exp((least - cost) / COST_PER_NAT) for cost, _ in ranked]))
    return [
        (total + (cost - least) / COST_PER_NAT, capital(text) if is_capitalised else text)
        for cost, text in ranked[:top]
    ]


def shares_of(entries: list[KnownName], probability: float = 1.0) -> Scored:
    total = sum([entry.weight for entry in entries]) / probability
    return [(math.log(total / entry.weight), entry.text) for entry in entries]


def known_first(entries: list[KnownName], others: Scored) -> Scored:
    """The other spellings share what the known ones leave, and none passes the first of those."""
    known = shares_of(entries, _KNOWN_SHARE)
    texts, penalty = {text for _, text in known}, max(-math.log(1 - _KNOWN_SHARE), known[0][0])
    rest = [(cost + penalty, text) for cost, text in others if text not in texts]
    return sorted(known + rest, key=itemgetter(0))


def best_joined(choices: list[Scored], top: int) -> Scored:
    """The best ways to take one spelling from each list. Halving keeps long input quick."""
    if len(choices) <= 1:
        return choices[0] if choices else [(0.0, "")]
    half = len(choices) // 2
    heads, tails = best_joined(choices[:half], top), best_joined(choices[half:], top)
    joined: dict[str, float] = {}
    for rank, (head_cost, head) in enumerate(heads, 1):
        for tail_cost, tail in tails[: top // rank]:  # Any later tail has `top` pairs ahead of it.
            joined[head + tail] = min(head_cost + tail_cost, joined.get(head + tail, math.inf))
    return heapq.nsmallest(top, ((cost, text) for text, cost in joined.items()), key=itemgetter(0))

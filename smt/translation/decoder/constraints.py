"""What a caller may demand of one sentence's translation. Positions count tokens from 0."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_FORCED_TOKENS = 60
"""A hypothesis records its coverage in the bits of one integer."""

Mode = Literal["exclusive", "inclusive", "constraint"]


class Guess(NamedTuple):
    """Target words, perhaps none, that do not come from the phrase table."""

    words: list[str]
    probability: float | tuple[float, float, float, float] = 1.0
    """The four usual scores of a phrase table, or one that stands for them all."""
    written: list[str] | None = None
    """What to write in place of `words`, which are then only for the language model."""
    scores: tuple[float, ...] = ()
    """The first values of the `GuessScores` feature, if the model has it. The rest are 0."""


class Forced(NamedTuple):
    """Translations for the tokens from `start` up to `end`, under one of Moses' modes.

    `exclusive` allows no others, `inclusive` lets the table's compete with them, and `constraint`
    allows only those phrases of the table that hold the whole span and one of the translations.
    """

    start: int
    end: int
    guesses: list[Guess]
    mode: Mode = "exclusive"


class Zone(NamedTuple):
    """Tokens that are translated by themselves and in one run."""

    start: int
    end: int

    def holds(self, other: "Zone") -> bool:
        return self.start <= other.start and other.end <= self.end

    def crosses(self, other: "Zone") -> bool:
        overlaps = self.start < other.end and other.start < self.end
        return overlaps and not self.holds(other) and not other.holds(self)


class Order(NamedTuple):
    """All of `first` is translated before any of `second`, which lies after it."""

    first: Zone
    second: Zone


@dataclass
class Constraints:
    """Only inclusive spans may overlap. A zone or an order that would cut one is left out."""

    forced: list[Forced] = field(default_factory=list)
    zones: list[Zone] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.forced or self.zones or self.orders)

    def for_search(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Rows of zones and of orders that can all be met, from any hypothesis that obeys them."""
        inner = {p for f in self.forced if f.mode != "inclusive" for p in range(f.start + 1, f.end)}
        zones: list[Zone] = []
        for zone in self.zones:
            if zone.start < zone.end and inner.isdisjoint(zone):
                zones += [zone] * (not any(map(zone.crosses, zones)))
        orders = []
        for first, second in self.orders:
            # A zone that was entered too early could never be left.
            around = [
                zone
                for zone in zones
                if zone.start < second.end and second.start < zone.end and not zone.holds(first)
            ]
            start = min(zone.start for zone in (second, *around))
            end = max(zone.end for zone in (second, *around))
            if first.start < first.end <= start and inner.isdisjoint((first.end, start)):
                orders.append((*first, start, end))
        return np.array(zones, np.int32).reshape(-1, 2), np.array(orders, np.int32).reshape(-1, 4)

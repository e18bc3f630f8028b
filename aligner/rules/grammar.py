"""`rules.toml` as arrays."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import UPOS

_RULES: dict[str, Any] = tomllib.loads(Path(__file__).with_name("rules.toml").read_text("utf-8"))

IS_CONTENT = np.isin(UPOS, _RULES["content"])
AFFINITY = np.array(
    [[_RULES["categories"].get(english, {}).get(arabic, 0) for arabic in UPOS] for english in UPOS],
    np.float32,
)


@cache
def transfer_orders(english: tuple[str, ...], arabic: tuple[str, ...]) -> NDArray[np.int8]:
    """For each two kinds of compound: 1 for the same order, -1 for reversed, 0 for no rule."""
    orders = np.zeros((len(english), len(arabic)), np.int8)
    for rule in _RULES["transfer"]:
        applies = np.outer(np.isin(english, rule["english"]), np.isin(arabic, rule["arabic"]))
        orders[applies] = {"same": 1, "reversed": -1}[rule["order"]]
    return orders

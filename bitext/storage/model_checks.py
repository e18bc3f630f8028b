"""Checks that a saved model fits the code. Kernels check no bounds, so loaders call these first."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.text.lines import PathLike

Arrays = Mapping[str, NDArray[Any]]

_DIMENSION = re.compile(r"(\w+)([+-]\d+)?")


class Misfit(ValueError):
    """Part of a model is not as the code needs it. `opening` makes this a message for the user."""


@contextmanager
def opening(path: PathLike) -> Iterator[None]:
    """Surrounds the code that builds a model from its folder, and reports what does not fit."""
    try:
        yield
    except UserError as error:
        if str(path) in str(error):
            raise
        raise UserError(f"{path} is damaged: {error}") from error
    except Misfit as error:
        raise UserError(f"{path} is damaged, or does not fit this smt-suite: {error}") from error
    except (
        AttributeError,
        LookupError,
        RuntimeError,
        StopIteration,
        TypeError,
        ValueError,
    ) as error:
        raise UserError(f"{path} is damaged: its manifest is not as it was saved") from error


def require(condition: object, complaint: str) -> None:
    """Raise `Misfit` unless the condition holds."""
    if not condition:
        raise Misfit(complaint)


def check_shapes(
    arrays: Arrays, layout: Mapping[str, tuple[Any, ...]], **sizes: int
) -> dict[str, int]:
    """Check the type and shape of arrays, and return the size of each named dimension.

    Args:
        arrays: A model's arrays, by name.
        layout: For each name, a dtype and then its dimensions. A dimension is a number, or a name
            such as `"words"` or `"words+1"`, which must mean one size throughout.
        sizes: The named dimensions that are known already.
    """
    for name, (dtype, *dimensions) in layout.items():
        array, wanted = arrays[name], np.dtype(dtype)
        require(array.dtype == wanted, f"{name} holds {array.dtype}, not {wanted}")
        require(array.ndim == len(dimensions), f"{name} needs {len(dimensions)} dimension(s)")
        shape = []
        for size, dimension in zip(array.shape, dimensions, strict=True):
            if isinstance(dimension, str) and (named := _DIMENSION.fullmatch(dimension)):
                more = int(named[2] or 0)
                dimension = sizes.setdefault(named[1], max(size - more, 0)) + more
            shape.append(dimension)
        require(list(array.shape) == shape, f"{name} has shape {list(array.shape)}, not {shape}")
    return sizes


def check_indices(name: str, indices: NDArray[np.integer], end: int) -> None:
    """Check that every value lies in `range(end)`."""
    fits = not indices.size or (indices.min() >= 0 and indices.max() < end)
    require(fits, f"{name} points outside the model")


def check_sorted(name: str, values: NDArray[np.integer]) -> None:
    """Check that no value is lower than the one before it, as searches and bounds need."""
    require((values[1:] >= values[:-1]).all(), f"{name} is not in order")


def feature_signature(*definitions: object) -> str:
    """A short name for what a model's weights mean: its templates, labels and sizes, in order.

    It is saved with the model, which is refused once the code gives another signature.
    """
    return f"{crc32(json.dumps(definitions, default=list).encode()):08x}"

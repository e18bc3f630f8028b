"""Keeping a shard's large arrays on disk between passes."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError

Stored = Callable[[], NDArray[Any]]
"""Gives an array back. A spilled one counts as resident memory only while it is in use."""

Store = Callable[[NDArray[Any]], Stored]


def in_memory(array: NDArray[Any]) -> Stored:
    return lambda: array


@contextmanager
def array_store(on_disk: bool) -> Iterator[Store]:
    """A place to put arrays: a temporary folder that is removed afterwards, or memory."""
    if not on_disk:
        yield in_memory
        return
    with tempfile.TemporaryDirectory(prefix="smt-suite-", ignore_cleanup_errors=True) as folder:
        yield partial(_spill, Path(folder))


def _spill(folder: Path, array: NDArray[Any]) -> Stored:
    if not array.size:  # An empty file can't be mapped.
        return in_memory(array)
    path = folder / uuid4().hex
    try:
        path.write_bytes(np.ascontiguousarray(array).data)
    except OSError as error:
        raise UserError(
            f"cannot write temporary files in {folder.parent}: {error.strerror}. "
            "Set TMPDIR to a folder with more room"
        ) from error
    return partial(_map, path, array.dtype, array.shape)


def _map(path: Path, dtype: np.dtype[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    return np.asarray(np.memmap(path, dtype, "c", shape=shape))

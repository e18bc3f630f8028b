"""Numba's cache of compiled kernels, made to notice more changes and to survive a bad disk."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from enum import EnumMeta
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import is_jitted

from bitext.kernels.intrinsics import pick
from bitext.storage.digests import hash_lines

_log = logging.getLogger(__name__)
_LAST_CHANGE: dict[str, float] = {}  # Of each module of kernels, or of what it takes from others.
_LARGEST_CONSTANT = 1 << 16  # In bytes. Larger arrays are passed to kernels as arguments.


class KernelCache(FunctionCache):  # type: ignore[misc]
    """A kernel that can't be read is compiled again, and one that can't be saved still runs."""

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        super().__init__(function)
        self._allocates = allocates
        _drop_stale(function.__module__, self.cache_path)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            with nullcontext() if self._allocates else _without_compiler(context):
                return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can fail in many ways.
            self._forget()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError as error:
            self._forget()  # The index is written first, and may now name an older kernel's file.
            _report_unsaved(error.strerror)

    def _forget(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()


@contextmanager
def _without_compiler(context: Any) -> Iterator[None]:
    """Keep Numba from importing its whole compiler just to load machine code, which takes 0.2 s.

    A kernel that makes no objects calls nothing but Numba's runtime. Numba holds its compiler lock
    during a load, and refreshes the context again before it compiles anything.
    """
    rtsys.initialize(context)
    context.refresh = lambda: None
    try:
        yield
    finally:
        del context.refresh


@cache
def _report_unsaved(cause: str | None) -> None:
    _log.warning(
        "cannot keep compiled kernels for later runs: %s. NUMBA_CACHE_DIR names another folder",
        cause,
    )


@cache
def _drop_stale(name: str, folder: str) -> None:
    """Numba notices a change in a kernel's own file, but not in what it takes from other files."""
    module = sys.modules[name]
    stem = Path(module.__file__ or "").stem
    changes = [_modified(module), _constants_changed(module, Path(folder, f"{stem}.constants"))]
    for value in vars(module).values():
        if type(value) is type(pick):
            changes.append(_modified(sys.modules[value.__module__]))
        elif is_jitted(value):
            changes.append(_LAST_CHANGE.get(value.__module__, 0))
        elif isinstance(value, ModuleType):
            changes.append(_LAST_CHANGE.get(value.__name__, 0))
    _LAST_CHANGE[name] = max(changes)
    for index in Path(folder).glob(f"{stem}.*.nbi"):
        with suppress(OSError):
            if index.stat().st_mtime < _LAST_CHANGE[name]:
                index.unlink()


def _modified(module: ModuleType) -> float:
    return Path(module.__file__ or "").stat().st_mtime


def _constants_changed(module: ModuleType, record: Path) -> float:
    """When the constants that the module has by now, imported ones included, last had other values.

    The file `record` holds their digest and that time, which copying the cache does not change.
    """
    digest, changed = hash_lines(_constants(module, and_imported_modules=True)), 0.0
    with suppress(OSError, ValueError):
        recorded, when = record.read_text("ascii").split()
        if recorded == digest:
            return float(when)
        changed = time.time()
    with suppress(OSError):
        record.write_text(f"{digest} {changed}", "ascii")
    return changed


def _constants(module: ModuleType, and_imported_modules: bool) -> Iterator[str]:
    package = module.__name__.partition(".")[0]
    for name, value in vars(module).items():
        if isinstance(value, EnumMeta):
            yield f"{name} {list(value)}"
        elif isinstance(value, ModuleType):
            if and_imported_modules and value.__name__.partition(".")[0] == package:
                yield from _constants(value, and_imported_modules=False)
        elif not name.isupper():
            continue
        elif isinstance(value, np.ndarray) and value.nbytes <= _LARGEST_CONSTANT:
            yield f"{name} {value.shape} {value.tobytes().hex()}"
        elif _holds_numbers(value):
            yield f"{name} {value}"


def _holds_numbers(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_holds_numbers, value))
    return isinstance(value, int | float | np.number | np.dtype)

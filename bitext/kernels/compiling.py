"""The one way in which kernels are compiled."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from bitext.kernels.caching import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger(__name__)
_CACHED = "compiling kernels for this machine; later runs reuse them"
_UNCACHED = "compiling kernels; to keep them for later runs, set NUMBA_CACHE_DIR to your own folder"
_NOTICES: dict[object, str] = {}


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL.

    A kernel makes no arrays, and so need not count references to those it is given. Those counts
    are atomic, and cost more than the work in small functions that call each other.

    There is no `fastmath`: sums keep their order, so results repeat exactly.
    """
    return _compile(function, _nrt=False)


def lean_kernel(function: Function) -> Function:
    """A `kernel` that is copied into its callers."""
    return _compile(function, _nrt=False, forceinline=True)


def allocating_kernel(function: Function) -> Function:
    """A `kernel` that makes arrays of its own, and is slower to compile and to call."""
    return _compile(function)


def _compile(function: Function, **options: bool) -> Function:
    njit = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    compiled = njit()(function)
    try:
        compiled._cache = KernelCache(function, allocates=options.get("_nrt", True))
        _NOTICES[compiled] = _CACHED
    except RuntimeError:  # Neither the install nor the user's home can be written.
        _NOTICES[compiled] = _UNCACHED
    return cast(Function, compiled)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why a first run is slow. A kernel found in the cache raises no event."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and (notice := _NOTICES.get(started.data["dispatcher"])):
            self.said = True
            _log.info(notice)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())

"""The one way in which kernels are compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger(__name__)
_KERNELS: set[object] = set()


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL.

    There is no `fastmath`: sums keep their order, so results repeat exactly. Numba notices edits
    only in a kernel's own file, so after editing what kernels of other files call, delete their
    cached `*.nbi` files.
    """
    return _compile(function)


def plain_kernel(function: Function) -> Function:
    """A `kernel` that makes no arrays, and so need not count references to those it is given.

    Those counts are atomic, and cost more than the work in small functions that call each other.
    """
    return _compile(function, _nrt=False)


def lean_kernel(function: Function) -> Function:
    """A `plain_kernel` that is copied into its callers."""
    return _compile(function, _nrt=False, forceinline=True)


@intrinsic
def pick(typing_context: Any, condition: Any, one: Any, other: Any) -> Any:
    """`one if condition else other`, for integers, where a branch would often be mispredicted."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return numba.int64(numba.boolean, numba.int64, numba.int64), generate


def _compile(function: Function, **options: bool) -> Function:
    compiled = numba.njit(
        cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
    )(function)
    _KERNELS.add(compiled)
    return cast(Function, compiled)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why a first run is slow. A kernel found in the cache raises no event."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"] in _KERNELS:
            self.said = True
            _log.info("compiling kernels for this machine; later runs reuse them")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())

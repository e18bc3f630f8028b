"""The one way in which kernels are compiled.

Numba compiles a kernel once for each set of argument types, and its machine code is kept on disk.
Later runs load that code without importing Numba, which would take longer than a small job does.
"""

import logging
import threading
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from typing import Any, TypeVar, cast

from bitext.kernels.caching import CacheEntry, argument_types, source_digest
from bitext.kernels.machine_code import MachineCode

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger(__name__)
_LOADING = threading.Lock()


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL.

    A kernel takes arrays, numbers and tuples of those, by position. It makes no arrays, and so need
    not count references to those it is given. Those counts are atomic, and cost more than the work
    in small functions that call each other.

    There is no `fastmath`: sums keep their order, so results repeat exactly.
    """
    return cast(Function, Kernel(function, _nrt=False))


def lean_kernel(function: Function) -> Function:
    """A `kernel` that is copied into its callers."""
    return cast(Function, Kernel(function, _nrt=False, forceinline=True))


def allocating_kernel(function: Function) -> Function:
    """A `kernel` that makes arrays of its own, and is slower to compile, to load and to call."""
    return cast(Function, Kernel(function, _nrt=True))


class Kernel:
    """A function that Python and other kernels can call. The `options` are `numba.njit`'s."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        update_wrapper(self, function)
        self._function, self._options = function, options
        self._by_types: dict[tuple[Any, ...], Callable[..., Any]] = {}
        self._by_file: dict[str, Callable[..., Any]] = {}
        self._dispatchers: list[Any] = []  # Numba itself keeps only weak references to them.

    def __call__(self, *arguments: Any) -> Any:
        types = argument_types(arguments)
        return (self._by_types.get(types) or self._specialise(types, arguments))(*arguments)

    def __reduce__(self) -> str:
        """Pickle a kernel by its name, as functions are."""
        return self._function.__qualname__

    @cached_property
    def source_digest(self) -> str:
        """A digest that changes with anything that the compiled code depends on."""
        return source_digest(self._function, self._options)

    @cached_property
    def _numba_type_(self) -> Any:
        """Numba asks for this when it compiles a kernel that calls this one."""
        return self._dispatcher(no_cpython_wrapper=True)._numba_type_

    def _specialise(self, types: tuple[Any, ...], arguments: tuple[Any, ...]) -> Callable[..., Any]:
        with _LOADING:
            entry = CacheEntry(self._function, self.source_digest, types)
            if entry.name not in self._by_file:
                code = entry.read()
                self._by_file[entry.name] = (code and code.load()) or self._compile(
                    arguments, entry
                )
            self._by_types[types] = self._by_file[entry.name]
        return self._by_types[types]

    def _compile(self, arguments: tuple[Any, ...], entry: CacheEntry) -> Callable[..., Any]:
        from numba import typeof

        _explain_the_wait()
        dispatcher, signature = self._dispatcher(), tuple(map(typeof, arguments))
        compiled = dispatcher.compile(signature)
        if code := MachineCode.of(dispatcher.overloads[signature], self._options["_nrt"]):
            entry.write(code)
        return compiled

    def _dispatcher(self, **options: bool) -> Any:
        from numba import njit

        options |= {"nogil": True, "no_cfunc_wrapper": True, **self._options}
        self._dispatchers.append(njit(self._function, error_model="numpy", **options))
        return self._dispatchers[-1]


@cache
def _explain_the_wait() -> None:
    _log.info("compiling kernels for this machine; later runs reuse them")

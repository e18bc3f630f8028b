"""The files of compiled kernels. A file's name is a digest of all that its code depends on.

So no file is ever stale. Editing a kernel recompiles it and its callers, and nothing else.
"""

import hashlib
import inspect
import logging
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum, EnumMeta
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType, NoneType
from typing import Any

import llvmlite
import numpy as np
from llvmlite import binding as llvm
from numpy import ndarray

from bitext.kernels.machine_code import MachineCode, numba_folder

_FORMAT = 1
"""Raise this with any change to how kernels are compiled or saved."""

_C_ORDER, _FORTRAN_ORDER, _WRITEABLE = 0x1, 0x2, 0x400  # Bits of an array's flags.
_DIGEST_BYTES = 16

_log = logging.getLogger(__name__)


def argument_types(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return a key that is equal only for arguments that Numba gives the same types."""
    return tuple(
        [
            (value.dtype, value.ndim, value.flags.num)
            if isinstance(value, ndarray)
            else (type(value), argument_types(value))
            if isinstance(value, tuple)
            else type(value)
            for value in arguments
        ]
    )


def source_digest(function: Callable[..., Any], options: object) -> str:
    """Digest a function's bytecode, and the constants, kernels and intrinsics that it names."""
    code, names = function.__code__, sorted(_names_in(function.__code__))
    used = _values_named(names, function.__globals__)
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    parts = code, function.__defaults__, tuple(enclosed), options
    # A recursive kernel names itself.
    others = (value for value in used if getattr(value, "__wrapped__", None) is not function)
    return _digest("\n".join(map(_described, (*parts, *others))).encode()).hex()


class CacheEntry:
    """The file of one kernel for one set of `argument_types`, on this kind of machine."""

    def __init__(self, function: Callable[..., Any], source: str, types: tuple[Any, ...]) -> None:
        key = f"{_toolchain()} {source} {list(map(_type_name, types))}"
        self.name = f"{function.__name__.strip('<>')}.{_digest(key.encode()).hex()}.kernel"
        self._folders = _folders(Path(function.__code__.co_filename).parent)

    def read(self) -> MachineCode | None:
        """Return None if there is no file, or only a damaged one."""
        for folder in self._folders:
            with suppress(OSError):
                content = (folder / self.name).read_bytes()
                if content[:_DIGEST_BYTES] == _digest(pickled := content[_DIGEST_BYTES:]):
                    return MachineCode(*pickle.loads(pickled))
        return None

    def write(self, code: MachineCode) -> None:
        """Use the first folder that can be written. If none can, the kernel still runs."""
        pickled, cause = pickle.dumps(tuple(code)), None
        for folder in self._folders:
            partial = folder / f"{self.name}.{os.getpid()}"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                partial.write_bytes(_digest(pickled) + pickled)
                partial.replace(folder / self.name)
                return
            except OSError as error:
                cause = error.strerror
                with suppress(OSError):
                    partial.unlink()
        _report_unsaved(cause)


def _folders(package: Path) -> list[Path]:
    if named := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(named, "smt-suite"), _user_folder()]
    return [package / "__pycache__", _user_folder()]


def _user_folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(caches, "smt-suite", "kernels")


@cache
def _report_unsaved(cause: str | None) -> None:
    _log.warning(
        "cannot keep compiled kernels for later runs: %s. NUMBA_CACHE_DIR names another folder",
        cause,
    )


@cache
def _toolchain() -> str:
    """Describe the compiler, its settings, and the processor that it compiles for."""
    settings = {name: value for name, value in os.environ.items() if name.startswith("NUMBA_")}
    settings.pop("NUMBA_CACHE_DIR", None)
    settings.setdefault("NUMBA_CPU_NAME", llvm.get_host_cpu_name())
    with suppress(RuntimeError):  # LLVM can't list the features of every processor.
        settings.setdefault("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten())
    versions = sys.implementation.cache_tag, np.__version__, llvmlite.__version__
    numba = _file_digest(str(numba_folder() / "_version.py"))
    return f"{_FORMAT} {versions} {numba} {llvm.get_process_triple()} {sorted(settings.items())}"


def _type_name(key: Any) -> str:
    """Write an item of `argument_types` in a way that is the same in every process."""
    if isinstance(key, type):
        if not issubclass(key, int | float | np.number | np.bool_ | Enum | NoneType):
            raise TypeError(f"a kernel takes arrays, numbers and tuples, not {key.__name__}")
        return f"{key.__module__}.{_described(key)}"
    if isinstance(key[0], type):
        return f"{_described(key[0])}{list(map(_type_name, key[1]))}"
    dtype, dimensions, flags = key
    order = flags & _C_ORDER or flags & _FORTRAN_ORDER
    return f"{_described(dtype)} {dimensions} {order} {flags & _WRITEABLE}"


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(value) for value in code.co_consts if isinstance(value, CodeType))
    return set(code.co_names).union(*inner)


def _values_named(names: list[str], namespace: dict[str, Any]) -> Iterator[Any]:
    """Yield the globals that have these names, and such attributes of the modules among them."""
    for value in (namespace[name] for name in names if name in namespace):
        yield value
        if isinstance(value, ModuleType) and value is not np:
            yield from (vars(value)[name] for name in names if name in vars(value))


def _described(value: Any) -> str:
    """Write what the compiler sees of a value, without any address or line number."""
    if isinstance(value, tuple):
        return f"{_described(type(value))}{list(map(_described, value))}"
    if isinstance(value, CodeType):
        parameters = value.co_varnames[: value.co_argcount]
        return f"{value.co_code.hex()} {value.co_names} {parameters} {_described(value.co_consts)}"
    if isinstance(value, ndarray):
        return f"{_described(value.dtype)} {value.shape} {_digest(value.tobytes()).hex()}"
    if isinstance(value, np.dtype):
        return str(value.descr) if value.names else value.str
    if isinstance(value, type):
        return _described_class(value)
    if isinstance(value, ModuleType):
        return value.__name__
    if hasattr(type(value), "source_digest"):
        return value.source_digest
    if hasattr(value, "__wrapped__"):  # An intrinsic may use anything in its file.
        return f"{value.__name__} {_file_digest(inspect.unwrap(value).__code__.co_filename)}"
    return repr(value)


@cache
def _described_class(kind: type) -> str:
    members = list(kind) if isinstance(kind, EnumMeta) else getattr(kind, "_fields", None)
    constants = {name: v for name, v in vars(kind).items() if name.isupper() and type(v) is int}
    return f"{kind.__name__} {members} {constants}"


@cache
def _file_digest(path: str) -> str:
    return _digest(Path(path).read_bytes()).hex()


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:_DIGEST_BYTES]

"""Taking a compiled kernel out of Numba, and running it where Numba has not been imported."""

import builtins
import ctypes
import math
import sys
from collections.abc import Callable
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any, NamedTuple

from llvmlite import binding as llvm


class MachineCode(NamedTuple):
    """An object file with a kernel, the kernels that it calls, and its entry point for Python."""

    object_file: bytes
    entry_point: str
    environment: str  # The variable through which the entry point finds its `constants`.
    constants: list[Any]
    imports: list[str]  # The symbols that the process must provide.
    allocates: bool

    @classmethod
    def of(cls, compiled: Any, allocates: bool) -> "MachineCode | None":
        """Take Numba's `CompileResult`. Code that holds addresses of this process gives None."""
        if compiled.library.has_dynamic_globals:
            return None
        _, _, (object_file, bitcode) = compiled.library.serialize_using_object_code()
        module, names = llvm.parse_bitcode(bitcode), compiled.fndesc
        symbols = (*module.functions, *module.global_variables)
        imports = [s.name for s in symbols if s.is_declaration and not s.name.startswith("llvm.")]
        entry_point, constants = names.llvm_cpython_wrapper_name, compiled.environment.consts
        return cls(object_file, entry_point, names.env_name, constants, imports, allocates)

    def load(self) -> Callable[..., Any] | None:
        """Link the code into this process. LLVM aborts on a missing symbol, so that gives None."""
        target, functions = _target(), _numba_extension("_dynfunc")
        # Each kernel has an engine of its own, since two may have symbols of the same name.
        empty = llvm.parse_assembly("")
        engine = llvm.create_mcjit_compiler(empty, target.create_target_machine())
        engine.remove_module(empty)  # Compiling it would take longer than linking the kernel.
        _provide_helpers()
        if self.allocates:
            _provide_allocator()
        if not all(map(_is_provided, self.imports)):
            return None
        engine.add_object_file(llvm.ObjectFileRef.from_data(self.object_file))
        engine.finalize_object()
        environment = functions.Environment({})
        environment.consts.extend(self.constants)
        variable = engine.get_global_value_address(self.environment)
        ctypes.c_void_p.from_address(variable).value = id(environment)
        address = engine.get_function_address(self.entry_point)
        return functions.make_function(builtins, "kernel", "", address, environment, (engine,))


@cache
def numba_folder() -> Path:
    found = find_spec("numba")
    assert found and found.origin
    return Path(found.origin).parent


@cache
def _target() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple())


@cache
def _numba_extension(name: str) -> Any:
    """Open one of Numba's small C extensions, without running the package's `__init__`."""
    if module := sys.modules.get(f"numba.{name}"):
        return module
    found = PathFinder.find_spec(f"numba.{name}", [str(numba_folder())])
    assert found is not None
    module = module_from_spec(found)
    if "numba" not in sys.modules:  # A later import of Numba must find the package whole.
        sys.modules.pop(found.name, None)
    return module


@cache
def _provide_helpers() -> None:
    """Give LLVM the addresses that Numba gives it, under the same names."""
    helpers = _numba_extension("_helperlib").c_helpers | _numba_extension("_dynfunc").c_helpers
    for name, address in helpers.items():
        llvm.add_symbol(f"numba_{name}", address)
        if hasattr(math, name.removesuffix("f")) and not llvm.address_of_symbol(name):
            llvm.add_symbol(name, address)
    llvm.add_symbol("_Py_NoneStruct", id(None))
    for name, value in vars(builtins).items():
        if isinstance(value, type) and issubclass(value, BaseException):
            llvm.add_symbol(f"PyExc_{name}", id(value))


@cache
def _provide_allocator() -> None:
    from numba.core.registry import cpu_target
    from numba.core.runtime import rtsys

    rtsys.initialize(cpu_target.target_context)
    for function in rtsys.library.get_defined_functions():
        llvm.add_symbol(function.name, rtsys.library.get_pointer_to_function(function.name))


@cache
def _is_provided(symbol: str) -> bool:
    return bool(llvm.address_of_symbol(symbol))

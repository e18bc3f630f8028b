"""Single machine instructions that Numba has no name for. Nothing checks bounds."""

from collections.abc import Callable
from functools import cached_property, update_wrapper, wraps
from typing import Any

from llvmlite import ir

_BYTE, _FLAG, _EIGHT_BYTES = ir.IntType(8), ir.IntType(32), ir.IntType(64)

TypeName = str | Callable[[], Any]
"""A name in `numba.types`, or `array` for any array, or a function that returns a Numba type."""


def intrinsic(result: TypeName, *parameters: TypeName) -> Callable[[Callable[..., Any]], Any]:
    """Define an operation for kernels, by a function that writes its LLVM instructions.

    That function gets an `IRBuilder` and the operation's arguments. An array has `data`, its
    address. Numba is imported only when a kernel that uses the operation is compiled.
    """
    return lambda build: _Intrinsic(build, result, parameters)


class _Intrinsic:
    def __init__(
        self, build: Callable[..., Any], result: TypeName, parameters: tuple[TypeName, ...]
    ) -> None:
        update_wrapper(self, build)  # type: ignore[arg-type]
        self._build, self._result, self._parameters = build, result, parameters

    @cached_property
    def _numba_type_(self) -> Any:
        from numba import extending, types
        from numba.core.registry import cpu_target

        def named(name: TypeName, given: Any = None) -> Any:
            return name() if callable(name) else given if name == "array" else getattr(types, name)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = (
                context.make_array(kind)(context, builder, value) if name == "array" else value
                for name, kind, value in zip(
                    self._parameters, signature.args, arguments, strict=True
                )
            )
            return self._build(builder, *values)

        @wraps(self._build)
        def typed(typing_context: Any, *given: Any) -> Any:
            return named(self._result)(*map(named, self._parameters, given)), generate

        self._registered = extending.intrinsic(typed)
        cpu_target.typing_context.refresh()
        return cpu_target.typing_context.resolve_value_type(self._registered)


def address(builder: Any, array: Any, index: Any, pointee: Any) -> Any:
    """Return the address of `array[index]`, as a pointer to `pointee`."""
    return builder.bitcast(builder.gep(array.data, [index]), pointee.as_pointer())


@intrinsic("int64", "array", "int64")
def load_eight(builder: Any, text: Any, at: Any) -> Any:
    """The bytes `text[at:at + 8]` as one number, with the first byte lowest."""
    return builder.load(address(builder, text, at, _EIGHT_BYTES), align=1)


@intrinsic("void", "array", "int64", "int64")
def store_eight(builder: Any, text: Any, at: Any, value: Any) -> None:
    """The inverse of `load_eight`."""
    builder.store(value, address(builder, text, at, _EIGHT_BYTES), align=1)


@intrinsic("void", "array", "int64")
def prefetch(builder: Any, array: Any, index: Any) -> None:
    """Start to bring `array[index]` into the cache. Any index is safe."""
    from numba.core.cgutils import get_or_insert_function

    pointer = address(builder, array, index, _BYTE)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, _FLAG, _FLAG, _FLAG])
    function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [pointer, _FLAG(0), _FLAG(3), _FLAG(1)])  # for reading, to keep, data


@intrinsic("int64", "boolean", "int64", "int64")
def pick(builder: Any, condition: Any, one: Any, other: Any) -> Any:
    """`one if condition else other`, for integers, where a branch would often be mispredicted."""
    chosen = builder.select(condition, one, other)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@intrinsic("int64", "int64")
def leading_zeros(builder: Any, bits: Any) -> Any:
    """The number of zeros above the highest one, of 64 bits."""
    return builder.ctlz(bits, ir.IntType(1)(0))


@intrinsic("int64", "int64")
def trailing_zeros(builder: Any, bits: Any) -> Any:
    """The number of zeros below the lowest one, of 64 bits."""
    return builder.cttz(bits, ir.IntType(1)(0))


@intrinsic("int64", "int64")
def count_ones(builder: Any, bits: Any) -> Any:
    """The number of bits that are set, of 64."""
    return builder.ctpop(bits)

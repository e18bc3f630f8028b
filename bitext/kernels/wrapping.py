"""Unsigned 64-bit arithmetic for hashes, which kernels keep in signed integers.

Numba tells LLVM that signed `+`, `-` and `*` never overflow, so a result that does overflow depends
on the compiler's version. These operations wrap around at 2**64 everywhere.
"""

from typing import Any

from bitext.kernels.intrinsics import intrinsic


@intrinsic("int64", "int64", "int64")
def wrapping_add(builder: Any, left: Any, right: Any) -> Any:
    """The low 64 bits of `left + right`."""
    return builder.add(left, right)


@intrinsic("int64", "int64", "int64")
def wrapping_multiply(builder: Any, left: Any, right: Any) -> Any:
    """The low 64 bits of `left * right`."""
    return builder.mul(left, right)


@intrinsic("int64", "int64", "int64")
def unsigned_shift(builder: Any, value: Any, bits: Any) -> Any:
    """`value >> bits`, filled with zeros where the signed operator would copy the highest bit."""
    return builder.lshr(value, bits)

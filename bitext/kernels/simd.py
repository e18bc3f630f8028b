"""Sixteen float32 values as one Numba value, for explicit SIMD.

A sentence has a few dozen positions, too few for LLVM's loop vectoriser to pay off, and that
vectoriser may not reorder a sum. These operations map to vector instructions of whatever width the
processor has, in one fixed order, so every machine gets the same bits. Nothing checks bounds.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

LANES = 16
REACH = 7
BAND = 2 * REACH + 1
"""The band operations see each value with `REACH` neighbours on either side."""

_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def aligned_zeros(size: int) -> NDArray[np.float32]:
    """An array that starts on a cache line, so that no load of whole lanes straddles two."""
    spare = np.zeros(size + LANES, np.float32)
    return spare[-spare.ctypes.data // spare.itemsize % LANES :][:size]


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def _shuffle(builder: Any, low: Any, high: Any, order: Iterable[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), LANES), list(order))
    return builder.shuffle_vector(low, high, mask)


def _fold(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    half = LANES // 2
    while half:
        swapped = _shuffle(builder, vector, vector, [lane ^ half for lane in range(LANES)])
        vector, half = combine(vector, swapped), half // 2
    return builder.extract_element(vector, ir.IntType(32)(0))


def _greater(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@intrinsic
def load(typing_context: Any, array: Any, index: Any) -> Any:
    """`array[index:index + LANES]` of a contiguous float32 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4)

    return _lanes(array, types.intp), generate


@intrinsic
def store(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index:index + LANES] = value`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=4)

    return types.void(array, types.intp, _lanes), generate


@intrinsic
def spread(typing_context: Any, number: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return _shuffle(builder, first, first, [0] * LANES)

    return _lanes(types.float32), generate


@intrinsic
def total(typing_context: Any, value: Any) -> Any:
    """The sum of the lanes, by folding halves together."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _fold(builder, arguments[0], builder.fadd)

    return types.float32(_lanes), generate


@intrinsic
def positive(typing_context: Any, value: Any) -> Any:
    """Each lane, or zero where it is negative."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _greater(builder, arguments[0], _VECTOR([0.0] * LANES))

    return _lanes(_lanes), generate


@intrinsic
def above(typing_context: Any, value: Any, limit: Any) -> Any:
    """An integer whose bit n says whether lane n of `value` is greater than that of `limit`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        greater = builder.fcmp_ordered(">", *arguments)
        return builder.zext(builder.bitcast(greater, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(_lanes, _lanes), generate


@intrinsic
def count_above(typing_context: Any, value: Any, limit: Any) -> Any:
    """In how many lanes `value` is greater than `limit`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        greater = builder.bitcast(builder.fcmp_ordered(">", *arguments), ir.IntType(LANES))
        return builder.zext(builder.ctpop(greater), ir.IntType(64))

    return types.int64(_lanes, _lanes), generate


@intrinsic
def maximum(typing_context: Any, left: Any, right: Any) -> Any:
    """The greater of each two lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _greater(builder, *arguments)

    return _lanes(_lanes, _lanes), generate


@intrinsic
def greatest(typing_context: Any, value: Any) -> Any:
    """The greatest of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _fold(builder, arguments[0], partial(_greater, builder))

    return types.float32(_lanes), generate


@intrinsic
def widen(typing_context: Any, array: Any, index: Any) -> Any:
    """As `load`, for an array of small signed integers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integers = ir.VectorType(ir.IntType(array.dtype.bitwidth), LANES).as_pointer()
        address = builder.bitcast(_address(context, builder, array, *arguments), integers)
        return builder.sitofp(builder.load(address, align=1), _VECTOR)

    return _lanes(array, types.intp), generate


@intrinsic
def turn_square(
    typing_context: Any, matrix: Any, start: Any, stride: Any, into: Any, at: Any, step: Any
) -> Any:
    """Transpose `LANES` rows that lie `stride` apart into as many that lie `step` apart."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def addresses(array: Any, first: Any, apart: Any) -> list[Any]:
            indices = (builder.add(first, builder.mul(apart, apart.type(n))) for n in range(LANES))
            return [_address(context, builder, matrix, array, index) for index in indices]

        rows = [builder.load(row, align=4) for row in addresses(*arguments[:3])]
        bit = LANES // 2
        while bit:  # Exchange one bit of the row's number with that bit of the lane's.
            low = [lane - bit + LANES if lane & bit else lane for lane in range(LANES)]
            high = [lane + LANES if lane & bit else lane + bit for lane in range(LANES)]
            rows = [
                _shuffle(builder, rows[n & ~bit], rows[n | bit], high if n & bit else low)
                for n in range(LANES)
            ]
            bit //= 2
        for row, address in zip(rows, addresses(*arguments[3:]), strict=True):
            builder.store(row, address, align=4)

    return types.void(matrix, types.intp, types.intp, matrix, types.intp, types.intp), generate


def _band(context: Any, builder: Any, signature: Any, arguments: Any) -> Iterator[tuple[Any, Any]]:
    """For each d in the band: the address of row d of a matrix, and `values` shifted by d - REACH.

    Shuffling three loads is several times faster than `BAND` overlapping loads of fresh stores.
    """
    matrix, start, stride, values, at = arguments[:5]

    def address(array: Any, index: Any) -> Any:
        return _address(context, builder, signature.args[0], array, index)

    before, here, after = (
        builder.load(address(values, builder.add(at, at.type(offset))), align=4)
        for offset in (-LANES, 0, LANES)
    )
    for d in range(BAND):
        low, high = (before, here) if d < REACH else (here, after)
        first = (d - REACH) % LANES
        row = address(matrix, builder.add(start, builder.mul(stride, stride.type(d))))
        yield row, _shuffle(builder, low, high, range(first, first + LANES))


@intrinsic
def band_product(
    typing_context: Any, matrix: Any, start: Any, stride: Any, values: Any, at: Any
) -> Any:
    """The sum over d of `load(matrix, start + d * stride) * load(values, at + d - REACH)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        terms = [
            builder.fmul(builder.load(row, align=4), shifted)
            for row, shifted in _band(context, builder, signature, arguments)
        ]
        while len(terms) > 1:  # A tree of additions, which the processor overlaps.
            terms.append(builder.fadd(terms.pop(0), terms.pop(0)))
        return terms[0]

    return _lanes(matrix, types.intp, types.intp, matrix, types.intp), generate


@intrinsic
def band_accumulate(
    typing_context: Any, matrix: Any, start: Any, stride: Any, values: Any, at: Any, factor: Any
) -> Any:
    """Add `factor * load(values, at + d - REACH)` to `matrix` at each `start + d * stride`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for row, shifted in _band(context, builder, signature, arguments):
            added = builder.fadd(builder.load(row, align=4), builder.fmul(arguments[5], shifted))
            builder.store(added, row, align=4)

    return types.void(matrix, types.intp, types.intp, matrix, types.intp, _lanes), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing_context: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments)

        return _lanes(_lanes, _lanes), generate

    @overload(operation)
    def on_lanes(left, right):  # type: ignore[no-untyped-def]  # Numba compares the signatures.
        return (lambda left, right: apply(left, right)) if left == right == _lanes else None


_define(operator.add, "fadd")
_define(operator.mul, "fmul")

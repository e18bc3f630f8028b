"""Sixteen float32 values as one Numba value, for explicit SIMD.

A sentence has a few dozen positions, too few for LLVM's loop vectoriser to pay off, and that
vectoriser may not reorder a sum. These operations map to vector instructions of whatever width the
processor has, in one fixed order, so every machine gets the same bits. Nothing checks bounds.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from bitext.kernels.intrinsics import address, intrinsic

LANES = 16
REACH = 7
BAND = 2 * REACH + 1
"""The band operations see each value with `REACH` neighbours on either side."""

_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def aligned_zeros(size: int) -> NDArray[np.float32]:
    """An array that starts on a cache line, so that no load of whole lanes straddles two."""
    spare = np.zeros(size + LANES, np.float32)
    return spare[-spare.ctypes.data // spare.itemsize % LANES :][:size]


@cache
def _lanes() -> Any:
    """Teach Numba the type of these values, with its `+` and `*`, and return that type."""
    from numba import extending, types

    class Lanes(types.Type):  # type: ignore[misc]
        pass

    lanes = Lanes("Lanes")
    extending.register_model(Lanes)(partial(extending.models.PrimitiveModel, be_type=_VECTOR))

    def define(operation: Callable[..., Any], instruction: Any) -> None:
        @extending.overload(operation)
        def on_lanes(left, right):  # type: ignore[no-untyped-def]  # Numba compares the signatures.
            return (
                (lambda left, right: instruction(left, right)) if left == right == lanes else None
            )

    define(operator.add, _add)
    define(operator.mul, _multiply)
    return lanes


def _load(builder: Any, array: Any, index: Any) -> Any:
    return builder.load(address(builder, array, index, _VECTOR), align=4)


def _rows(builder: Any, matrix: Any, start: Any, stride: Any, count: int) -> list[Any]:
    """The addresses of rows that lie `stride` apart."""
    indices = (builder.add(start, builder.mul(stride, stride.type(n))) for n in range(count))
    return [address(builder, matrix, index, _VECTOR) for index in indices]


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


def _lanes_above(builder: Any, value: Any, limit: Any) -> Any:
    return builder.bitcast(builder.fcmp_ordered(">", value, limit), ir.IntType(LANES))


@intrinsic(_lanes, _lanes, _lanes)
def _add(builder: Any, left: Any, right: Any) -> Any:
    return builder.fadd(left, right)


@intrinsic(_lanes, _lanes, _lanes)
def _multiply(builder: Any, left: Any, right: Any) -> Any:
    return builder.fmul(left, right)


@intrinsic(_lanes, "array", "intp")
def load(builder: Any, array: Any, index: Any) -> Any:
    """`array[index:index + LANES]` of a contiguous float32 array."""
    return _load(builder, array, index)


@intrinsic("void", "array", "intp", _lanes)
def store(builder: Any, array: Any, index: Any, value: Any) -> None:
    """`array[index:index + LANES] = value`."""
    builder.store(value, address(builder, array, index, _VECTOR), align=4)


@intrinsic(_lanes, "float32")
def spread(builder: Any, number: Any) -> Any:
    """One number in every lane."""
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * LANES)


@intrinsic("float32", _lanes)
def total(builder: Any, value: Any) -> Any:
    """The sum of the lanes, by folding halves together."""
    return _fold(builder, value, builder.fadd)


@intrinsic(_lanes, _lanes)
def positive(builder: Any, value: Any) -> Any:
    """Each lane, or zero where it is negative."""
    return _greater(builder, value, _VECTOR([0.0] * LANES))


@intrinsic("int64", _lanes, _lanes)
def above(builder: Any, value: Any, limit: Any) -> Any:
    """An integer whose bit n says whether lane n of `value` is greater than that of `limit`."""
    return builder.zext(_lanes_above(builder, value, limit), ir.IntType(64))


@intrinsic("int64", _lanes, _lanes)
def count_above(builder: Any, value: Any, limit: Any) -> Any:
    """In how many lanes `value` is greater than `limit`."""
    return builder.zext(builder.ctpop(_lanes_above(builder, value, limit)), ir.IntType(64))


@intrinsic(_lanes, _lanes, _lanes)
def maximum(builder: Any, left: Any, right: Any) -> Any:
    """The greater of each two lanes."""
    return _greater(builder, left, right)


@intrinsic("float32", _lanes)
def greatest(builder: Any, value: Any) -> Any:
    """The greatest of the lanes."""
    return _fold(builder, value, partial(_greater, builder))


@intrinsic(_lanes, "array", "intp")
def widen(builder: Any, array: Any, index: Any) -> Any:
    """As `load`, for an array of small signed integers."""
    integers = ir.VectorType(array.data.type.pointee, LANES)
    return builder.sitofp(builder.load(address(builder, array, index, integers), align=1), _VECTOR)


@intrinsic("void", "array", "intp", "intp", "array", "intp", "intp")
def turn_square(
    builder: Any, matrix: Any, start: Any, stride: Any, into: Any, at: Any, step: Any
) -> None:
    """Transpose `LANES` rows that lie `stride` apart into as many that lie `step` apart."""
    rows = [builder.load(row, align=4) for row in _rows(builder, matrix, start, stride, LANES)]
    bit = LANES // 2
    while bit:  # Exchange one bit of the row's number with that bit of the lane's.
        low = [lane - bit + LANES if lane & bit else lane for lane in range(LANES)]
        high = [lane + LANES if lane & bit else lane + bit for lane in range(LANES)]
        rows = [
            _shuffle(builder, rows[n & ~bit], rows[n | bit], high if n & bit else low)
            for n in range(LANES)
        ]
        bit //= 2
    for row, place in zip(rows, _rows(builder, into, at, step, LANES), strict=True):
        builder.store(row, place, align=4)


def _band(
    builder: Any, matrix: Any, start: Any, stride: Any, values: Any, at: Any
) -> Iterator[tuple[Any, Any]]:
    """For each d in the band: the address of row d of a matrix, and `values` shifted by d - REACH.

    Shuffling three loads is several times faster than `BAND` overlapping loads of fresh stores.
    """
    before, here, after = (
        _load(builder, values, builder.add(at, at.type(offset))) for offset in (-LANES, 0, LANES)
    )
    for d, row in enumerate(_rows(builder, matrix, start, stride, BAND)):
        low, high = (before, here) if d < REACH else (here, after)
        first = (d - REACH) % LANES
        yield row, _shuffle(builder, low, high, range(first, first + LANES))


@intrinsic(_lanes, "array", "intp", "intp", "array", "intp")
def band_product(builder: Any, matrix: Any, start: Any, stride: Any, values: Any, at: Any) -> Any:
    """The sum over d of `load(matrix, start + d * stride) * load(values, at + d - REACH)`."""
    terms = [
        builder.fmul(builder.load(row, align=4), shifted)
        for row, shifted in _band(builder, matrix, start, stride, values, at)
    ]
    while len(terms) > 1:  # A tree of additions, which the processor overlaps.
        terms.append(builder.fadd(terms.pop(0), terms.pop(0)))
    return terms[0]


@intrinsic("void", "array", "intp", "intp", "array", "intp", _lanes)
def band_accumulate(
    builder: Any, matrix: Any, start: Any, stride: Any, values: Any, at: Any, factor: Any
) -> None:
    """Add `factor * load(values, at + d - REACH)` to `matrix` at each `start + d * stride`."""
    for row, shifted in _band(builder, matrix, start, stride, values, at):
        added = builder.fadd(builder.load(row, align=4), builder.fmul(factor, shifted))
        builder.store(added, row, align=4)

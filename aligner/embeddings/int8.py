"""A linear layer in 8-bit integers, for processors with AVX2.

Each row of inputs has a scale of its own, and sums of integers are exact. So a row's result does
not depend on the other rows of its batch.

Libraries widen every two products to 32 bits, which takes as long as multiplying them. Here the
weights are scaled so that a run of `_RUN` products always fits in 16 bits, and is widened once.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from bitext.kernels.simd import aligned_zeros

Floats = NDArray[np.float32]

_ROWS, COLUMNS = 3, 16  # A tile of sums of this size stays in the processor's registers.
_RUN = 8
_GREATEST_INPUT = 255
_SIGN = -(1 << 31)
_GREATEST_RUN = 127  # The positive weights of a run add up to no more, nor do the negative ones.
_BYTES, _SHORTS, _INTS = (ir.VectorType(ir.IntType(bits), 256 // bits) for bits in (8, 16, 32))
_FLOATS = ir.VectorType(ir.FloatType(), 8)


def has_avx2() -> bool:
    """Whether kernels are compiled for a processor that can run `Int8Linear`."""
    _, _, features = cpu_target.target_context.codegen().magic_tuple()
    return "+avx2" in features.split(",")


@dataclass(frozen=True)
class Int8Linear:
    """Computes `inputs @ weights.T + bias`. Both sizes must be multiples of `COLUMNS`."""

    packed: NDArray[np.int8]  # (outputs / COLUMNS, inputs / 4, COLUMNS, 4), flattened.
    scales: Floats
    totals: Floats  # The sum of each output's weights.
    bias: Floats

    @classmethod
    def of(cls, weights: Floats, bias: Floats) -> "Int8Linear":
        """Round `weights`, which has a row for each output."""
        rounded, scales = np.empty(weights.shape, np.int8), np.empty(len(weights), np.float32)
        _round_weights(weights, rounded, scales)
        packed = aligned_zeros(weights.size // 4).view(np.int32)
        fours = rounded.view(np.int32).reshape(len(weights) // COLUMNS, COLUMNS, -1)
        packed[:] = fours.transpose(0, 2, 1).ravel()
        totals = rounded.sum(axis=1, dtype=np.int32).astype(np.float32)
        return cls(packed.view(np.int8), scales, totals, bias)

    def __call__(self, inputs: Floats) -> Floats:
        steps, zeros = np.empty((2, len(inputs)), np.float32)
        codes = np.empty((len(inputs) + -len(inputs) % _ROWS, inputs.shape[1]), np.uint8)
        _round_inputs(inputs, inputs.view(np.int32), steps, zeros, codes)
        sums = np.empty((len(codes), len(self.bias)), np.float32)
        _multiply(codes, self.packed, sums)
        _rescale(sums, steps, zeros, self.scales, self.totals, self.bias)
        return sums[: len(inputs)]


@kernel
def _round_weights(weights: Floats, rounded: NDArray[np.int8], scales: Floats) -> None:
    for output in range(len(weights)):
        row, greatest = weights[output], np.float32(1e-20)
        for first in range(0, len(row), _RUN):
            total = size = np.float32(0)
            for n in range(_RUN):
                total += row[first + n]
                size += abs(row[first + n])
            greatest = max(greatest, (size + abs(total)) / np.float32(2))
        # Rounding may add a half to each weight of a run.
        scales[output] = greatest / np.float32(_GREATEST_RUN - _RUN // 2)
        factor = np.float32(1) / scales[output]
        for n in range(len(row)):
            rounded[output, n] = np.int32(np.rint(row[n] * factor))


@kernel
def _round_inputs(
    inputs: Floats, bits: NDArray[np.int32], steps: Floats, zeros: Floats, codes: NDArray[np.uint8]
) -> None:
    """Code each input as `input / step + zero`, with a step and a zero for each row."""
    for row in range(len(inputs)):
        # The bits of floats of one sign sort as integers, whose maximum is found much faster.
        above = below = np.int32(0)
        for n in range(inputs.shape[1]):
            above, below = max(above, bits[row, n]), max(below, np.int32(bits[row, n] ^ _SIGN))
        high, low = np.int32(above).view(np.float32), np.int32(below).view(np.float32)
        steps[row] = max(high + low, np.float32(1e-20)) / np.float32(_GREATEST_INPUT - 1)
        zeros[row] = np.ceil(low / steps[row])  # Zero is the commonest input, so it is kept exact.
        factor, zero = np.float32(1) / steps[row], zeros[row]
        for n in range(inputs.shape[1]):
            codes[row, n] = np.int32(np.rint(inputs[row, n] * factor + zero))


@kernel
def _multiply(codes: NDArray[np.uint8], packed: NDArray[np.int8], sums: Floats) -> None:
    for column in range(0, sums.shape[1], COLUMNS):
        for row in range(0, len(codes), _ROWS):
            _multiply_tile(codes, packed, sums, row, column)


@kernel
def _rescale(
    sums: Floats, steps: Floats, zeros: Floats, scales: Floats, totals: Floats, bias: Floats
) -> None:
    for row in range(len(steps)):
        step, zero = steps[row], zeros[row]
        for n in range(len(bias)):
            sums[row, n] = (sums[row, n] - zero * totals[n]) * step * scales[n] + bias[n]


@intrinsic  # type: ignore[untyped-decorator]
def _multiply_tile(
    typing_context: Any, codes: Any, packed: Any, sums: Any, row: Any, column: Any
) -> Any:
    """Fill `sums[row:row + _ROWS, column:column + COLUMNS]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        codes, packed, sums = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args[:3], arguments[:3], strict=True)
        )
        row, column = arguments[3:]
        number = row.type
        depth, width = (builder.extract_value(array.shape, 1) for array in (codes, sums))

        def address(array: Any, major: Any, stride: Any, minor: Any) -> Any:
            return builder.gep(array.data, [builder.add(builder.mul(major, stride), minor)])

        def pointer(start: Any, offset: int, pointee: Any) -> Any:
            return builder.bitcast(builder.gep(start, [number(offset)]), pointee.as_pointer())

        def add_products_in_pairs(name: str, result: Any, *operands: Any) -> Any:
            kind = ir.FunctionType(result, [operand.type for operand in operands])
            function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.avx2.{name}")
            return builder.call(function, operands)

        def four_products(inputs: Any, weights: Any) -> Any:
            """Four inputs times the four weights of each of eight outputs."""
            four = builder.insert_element(_INTS(None), builder.load(inputs, align=1), number(0))
            repeated = builder.bitcast(builder.shuffle_vector(four, four, _INTS(None)), _BYTES)
            return add_products_in_pairs("pmadd.ub.sw", _SHORTS, repeated, builder.load(weights))

        rows = [builder.add(row, number(n)) for n in range(_ROWS)]
        tile = [(r, c) for r in range(_ROWS) for c in range(0, COLUMNS, 8)]
        wide = {cell: cgutils.alloca_once_value(builder, _INTS(None)) for cell in tile}
        with cgutils.for_range_slice(builder, number(0), depth, number(_RUN)) as (at, _):
            weights = address(packed, column, depth, builder.mul(at, number(COLUMNS)))
            narrow = dict.fromkeys(tile, _SHORTS(None))
            for step in range(0, _RUN, 4):
                for r, c in tile:
                    products = four_products(
                        pointer(address(codes, rows[r], depth, at), step, ir.IntType(32)),
                        pointer(weights, step * COLUMNS + 4 * c, _BYTES),
                    )
                    narrow[r, c] = builder.add(narrow[r, c], products)
            for cell in tile:
                widened = add_products_in_pairs("pmadd.wd", _INTS, narrow[cell], _SHORTS([1] * 16))
                builder.store(builder.add(builder.load(wide[cell]), widened), wide[cell])
        for r, c in tile:
            into = pointer(address(sums, rows[r], width, column), c, _FLOATS)
            builder.store(builder.sitofp(builder.load(wide[r, c]), _FLOATS), into, align=4)

    return types.void(codes, packed, sums, types.intp, types.intp), generate

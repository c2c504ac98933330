"""The elementwise instructions, by name: `function("Add", dtype)(a, b)`."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.ops.elements import pack
from ascinterp.ops.numerics.bits import BITWISE, bitwise
from ascinterp.ops.numerics.casts import clamp, convert
from ascinterp.ops.numerics.formats import (
    FORMATS,
    bits_of,
    decode,
    flush_subnormals,
    integer_range,
    least_magnitude,
    smallest,
    without_payloads,
)
from ascinterp.ops.registry import NotModelled

Compute = Callable[..., Any]


def _maximum(a: Array, b: Array) -> Any:
    """As IEEE 754 has it: NaN wins, and +0 is above -0."""
    result = np.maximum(a, b)
    if result.dtype == np.float32 and smallest(result.view(np.int32)) == -(1 << 31):
        return np.where(a == b, (bits_of(a) & bits_of(b)).view(np.float32), result)
    return result


def _minimum(a: Array, b: Array) -> Any:
    result = np.minimum(a, b)
    if result.dtype == np.float32 and smallest(result.view(np.uint32)) == 0:
        return np.where(a == b, (bits_of(a) | bits_of(b)).view(np.float32), result)
    return result


def _relu(a: Array) -> Any:
    return np.maximum(a, 0) + 0  # the addition turns -0 into +0


def _divide(a: Array, b: Array) -> Any:
    """Integers round toward zero, and give all ones for a zero divisor."""
    if a.dtype.kind not in "iu":
        return a / b
    return np.where(b == 0, ~np.zeros_like(a), (a - np.fmod(a, b)) // b)


def _estimate(compute: Compute, looked_up_bits: int) -> Compute:
    """Nine bits of the result for the middle of a table's interval, as in the manual's examples."""

    def estimate(a: Array) -> Array:
        fraction, exponent = np.frexp(a.astype(np.float64))
        steps = 1 << looked_up_bits
        middle = np.ldexp((np.trunc(fraction * steps) + np.sign(fraction) / 2) / steps, exponent)
        fraction, exponent = np.frexp(compute(np.copysign(middle, a)))
        result: Array = np.ldexp(np.rint(fraction * 512) / 512, exponent).astype(a.dtype)
        return result

    return estimate


def _distance(count: Array, a: Array) -> Array:
    """Shift counts in the type of `a`. NumPy shifts every bit out for a count of the width or more."""
    return np.minimum(bits_of(count), 8 * a.itemsize).astype(a.dtype)


def _on_bits(compute: Compute, dtype: DType) -> Compute:
    return lambda *values: compute(*map(bits_of, values)).view(dtype.numpy)


def _multiply_high(a: Array, b: Array) -> Any:
    wide = np.dtype(f"{a.dtype.kind}{2 * a.itemsize}")
    return ((a.astype(wide) * b) >> 8 * a.itemsize).astype(a.dtype)


def _sum_to_odd(a: Array, b: Array) -> Array:
    """A float64 sum whose last bit records inexactness, so that rounding it again is as good as rounding once."""
    total = a + b
    part = total - a
    error = (a - (total - part)) + (b - part)
    moves = (np.abs(error) > 0) & (bits_of(total) & 1 == 0)
    return np.where(moves, np.nextafter(total, np.copysign(np.inf, error)), total)


def _fused_multiply_add(dtype: DType) -> Compute:
    """a * b + c, rounded once. The product of two float32 is exact in float64."""

    def compute(a: Array, b: Array, c: Array) -> Array:
        total = np.empty(np.broadcast(a, b, c).shape, np.float64)
        np.multiply(a, b, out=total, dtype=np.float64)
        total += c
        if dtype.name == "float16":  # wherever the sum is inexact, it is far from a tie
            return total.astype(np.float16)
        # Rounding in steps can go wrong only where a step lands on a tie of the next, or on a subnormal.
        single = total.astype(np.float32)
        if dtype.bits == 32:
            dropped = total.view(np.int64).astype(np.int32)
            dropped <<= 3  # the 29 bits that float32 lacks
            if smallest(dropped) != -(1 << 31) and least_magnitude(single) > 1 << 23:
                return single
            suspect = (dropped == -(1 << 31)) | (np.abs(single) <= np.float32(2.0**-126))
        else:
            suspect = bits_of(single) << 16 == 1 << 31
        result = single.astype(dtype.numpy, copy=False)
        if (places := np.flatnonzero(suspect)).size:
            left, right, addend = (np.broadcast_to(each, total.shape).take(places) for each in (a, b, c))
            product = np.multiply(left, right, dtype=np.float64)
            if ((single.take(places) - product != addend) | (total.take(places) - addend != product)).any():
                odd = _sum_to_odd(product, addend.astype(np.float64))
                result.put(places, convert(odd, DTYPES["float64"], dtype, saturate=False))
        return result

    return compute


class LaneFunction(NamedTuple):
    operands: int
    compute: Compute  # on float32, complex64 or integers
    kind: str = "arithmetic"  # or "bits", or "compare", which gives booleans
    flushes: bool = False  # on a chip that lacks subnormals for it


INSTRUCTIONS = {
    "Add": LaneFunction(2, np.add),
    "Sub": LaneFunction(2, np.subtract),
    "Mul": LaneFunction(2, np.multiply),
    "MulHigh": LaneFunction(2, _multiply_high, "bits"),
    "Div": LaneFunction(2, _divide, flushes=True),
    "Max": LaneFunction(2, _maximum),
    "Min": LaneFunction(2, _minimum),
    "Fma": LaneFunction(3, lambda a, b, c: a * b + c),
    "Abs": LaneFunction(1, np.abs),
    "Neg": LaneFunction(1, np.negative),
    "Relu": LaneFunction(1, _relu),
    "Prelu": LaneFunction(2, lambda a, slope: np.where(np.signbit(a), a * slope, a)),
    "AbsSub": LaneFunction(2, lambda a, b: np.abs(a - b)),
    "ExpSub": LaneFunction(2, lambda a, b: np.exp(a - b), flushes=True),
    "Exp": LaneFunction(1, np.exp, flushes=True),
    "Ln": LaneFunction(1, np.log, flushes=True),
    "Log2": LaneFunction(1, np.log2, flushes=True),
    "Log10": LaneFunction(1, np.log10, flushes=True),
    "Sqrt": LaneFunction(1, np.sqrt, flushes=True),
    "Rsqrt": LaneFunction(1, lambda a: 1 / np.sqrt(a), flushes=True),
    "Reciprocal": LaneFunction(1, lambda a: _divide(np.ones_like(a), a), flushes=True),
    "Rsqrt estimate": LaneFunction(1, _estimate(lambda a: 1 / np.sqrt(a), 8)),
    "Reciprocal estimate": LaneFunction(1, _estimate(np.reciprocal, 9)),
    "Move": LaneFunction(1, np.copy, "bits"),
    "Not": LaneFunction(1, np.invert, "bits"),
    "And": LaneFunction(2, np.bitwise_and, "bits"),
    "Or": LaneFunction(2, np.bitwise_or, "bits"),
    "Xor": LaneFunction(2, np.bitwise_xor, "bits"),
    "ShiftLeft": LaneFunction(2, lambda a, count: a << _distance(count, a), "bits"),
    "ShiftRight": LaneFunction(2, lambda a, count: a >> _distance(count, a), "bits"),
    "LT": LaneFunction(2, np.less, "compare"),
    "GT": LaneFunction(2, np.greater, "compare"),
    "EQ": LaneFunction(2, np.equal, "compare"),
    "LE": LaneFunction(2, np.less_equal, "compare"),
    "GE": LaneFunction(2, np.greater_equal, "compare"),
    "NE": LaneFunction(2, np.not_equal, "compare"),
    "LT or GT": LaneFunction(2, lambda a, b: (a < b) | (a > b), "compare"),
}
_NO_SUBNORMAL_INPUT_MATTERS = ("Exp", "ExpSub")
# Some operand makes each of these a copy, such as a factor of 1.
_CAN_COPY = ("Add", "Sub", "Mul", "Div", "Max", "Min", "Fma", "Abs", "Neg", "Relu", "Prelu")
NEUTRAL = {"Add": 0, "Sub": 0, "Mul": 1, "Div": 1}  # with any other scalar, these are no copy
_NO_SUBNORMAL_RESULT = ("Ln", "Log2", "Log10", "Sqrt", "Rsqrt")


@cache
def function(name: str, dtype: DType, subnormals: bool = False, saturate: bool = False) -> Compute:
    """An instruction on non-empty arrays of `dtype`, which broadcast. It returns a new array.

    `subnormals` keeps them in the instructions that otherwise flush them. `saturate` is for half and integers.
    """
    operands, compute, kind, flushes = INSTRUCTIONS[name]
    if kind == "bits":
        on_lanes = compute if dtype.kind in ("int", "uint", "bool") else _on_bits(compute, dtype)
        return bitwise(name, on_lanes) if name in BITWISE else on_lanes
    if kind == "compare":
        return lambda a, b: compute(decode(a, dtype), decode(b, dtype))
    if dtype.kind == "complex":
        return _on_complex(name, dtype)
    if dtype.kind == "bool":
        return {"Add": np.bitwise_or, "Sub": np.bitwise_xor}.get(name, compute)
    if dtype.kind != "float":
        return _saturating(compute, dtype) if saturate and name in ("Add", "Sub", "Mul", "Fma") else compute
    if dtype.bits < 16:
        raise NotModelled(f"{name} on {dtype}")
    if name == "Fma" and dtype.bits < 64:
        compute = _fused_multiply_add(dtype)
    if flushes and not subnormals and dtype.bits < 64:
        compute = _flushing(name, compute, dtype)
    if dtype.bits > 16:
        return compute
    compute = _through_float32(compute, dtype, saturate)
    if operands > 1:
        return compute
    with np.errstate(all="ignore"):
        results = compute(np.arange(1 << 16, dtype=np.uint16).view(dtype.numpy))
    return lambda a: results.take(bits_of(a), mode="wrap")


def scalar(value: Any, dtype: DType) -> Array:
    """A C++ number as an array of one element, which broadcasts against any other."""
    if dtype.kind == "complex":
        part = DTYPES[f"float{dtype.bits // 2}"]
        return np.concatenate([scalar(value.real, part), scalar(value.imag, part)]).view(dtype.numpy)
    if dtype.kind == "float" and dtype.bits >= 16:
        if value != value:  # NumPy would not keep its bits
            return np.frombuffer(bytearray(pack(dtype, value)[0]), dtype.numpy)
        return np.array([value], dtype.numpy)
    return np.array([int(value) % (1 << 8 * dtype.size)], f"u{dtype.size}").view(dtype.numpy)


def losing_payloads(name: str, dtype: DType, compute: Compute) -> Compute:
    """The instruction, for where it may serve to move bits. A 16-bit float loses its payload in any case."""
    if dtype.name != "float32" or name not in _CAN_COPY:
        return compute
    return lambda *values: without_payloads(compute(*values))


def _flushing(name: str, compute: Compute, dtype: DType) -> Compute:
    if name in _NO_SUBNORMAL_INPUT_MATTERS:
        return lambda *values: flush_subnormals(compute(*values), dtype)
    if name in _NO_SUBNORMAL_RESULT:
        return lambda a: compute(flush_subnormals(a, dtype))
    if name == "Div":
        return _flushing_quotient(dtype)
    return lambda *values: flush_subnormals(compute(*[flush_subnormals(a, dtype) for a in values]), dtype)


def _flushing_quotient(dtype: DType) -> Compute:
    limit = FORMATS[dtype.name].min_exponent + 127

    def divide(a: Array, b: Array) -> Array:
        """Looking for subnormals costs more than dividing. A quotient and a divisor that are large vouch for `a`."""
        quotient: Array = a / b
        first, second = least_magnitude(quotient) >> 23, least_magnitude(b) >> 23
        if first >= limit <= second and (first + second - 127 > limit or least_magnitude(a) >> 23 >= limit):
            return quotient
        numerator, divisor = flush_subnormals(a, dtype), flush_subnormals(b, dtype)
        return flush_subnormals(quotient if numerator is a and divisor is b else numerator / divisor, dtype)

    return divide


def _through_float32(compute: Compute, dtype: DType, saturate: bool) -> Compute:
    """Float32 has over twice the bits of a 16-bit float, so sums, products and quotients still round correctly."""

    def narrowed(*values: Array) -> Any:
        result = compute(*[decode(a, dtype) for a in values])
        return (clamp(result, dtype) if saturate else result).astype(dtype.numpy, copy=False)

    return narrowed


def _saturating(compute: Compute, dtype: DType) -> Compute:
    low, high = integer_range(dtype)
    wide = np.int64 if high < 1 << 31 else object
    return lambda *values: np.clip(compute(*[a.astype(wide) for a in values]), low, high).astype(dtype.numpy)


def _on_complex(name: str, dtype: DType) -> Compute:
    """Abs gives the type of the parts."""
    compute = INSTRUCTIONS[name].compute

    def on_complex(*values: Array) -> Any:
        result = compute(*[decode(a, dtype) for a in values])
        if name == "Abs":
            return result.astype(f"f{dtype.size // 2}")
        return convert(result, DTYPES["complex64"], dtype, saturate=False)

    return on_complex

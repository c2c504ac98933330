"""C++'s operators and conversions on lanes, where NumPy's differ. They give what scalar code gives."""

import operator
from collections.abc import Callable
from functools import cache

import numpy as np

from ascinterp import ir
from ascinterp.interpreter.integers import bounds
from ascinterp.interpreter.simt.values import LaneValue, lane_type
from ascinterp.machine.core import Core

PLAIN: dict[str, Callable[[LaneValue, LaneValue], LaneValue]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
COMPARISONS: dict[str, Callable[[LaneValue, LaneValue], LaneValue]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
UNARY: dict[str, Callable[[LaneValue], LaneValue]] = {"-": operator.neg, "~": operator.invert, "!": np.logical_not}
SMALLEST_NORMAL = np.finfo(np.float32).smallest_normal


def flushed(value: LaneValue) -> LaneValue:
    """A float32 as the threads' divider takes it: a subnormal is a zero of its sign."""
    is_subnormal = (abs(value) < SMALLEST_NORMAL) & (value != 0)
    return np.where(is_subnormal, value * np.float32(0), value)[()] if is_subnormal.any() else value


def divide_floats(left: LaneValue, right: LaneValue) -> LaneValue:
    return flushed(left) / flushed(right) if left.dtype == np.float32 else left / right


def report_division_by_zero(core: Core) -> None:
    help = "test the divisor first; here the result has all its bits set"
    core.report("bad-argument", "integer division by zero", help=help, exemption="thread-divides-by-zero")


def remainder(left: LaneValue, right: LaneValue) -> LaneValue:
    """With the sign of `left`. NumPy divides by one number far faster than it takes a remainder."""
    if right.ndim or (left.dtype.kind == "i" and left.min() < 0):
        return np.fmod(left, right)
    return left - quotient(left, right) * right


def quotient(left: LaneValue, right: LaneValue) -> LaneValue:
    """Towards zero."""
    if left.dtype.kind == "u" or (left.min() >= 0 and right.min() >= 0):
        return left // right
    return (left - np.fmod(left, right)) // right


@cache
def converter(source: ir.Scalar, target: ir.Scalar) -> Callable[[LaneValue], LaneValue]:
    dtype = lane_type(target)
    if target.kind == "bool":
        return lambda value: value != 0
    if source.kind == "float" and target.kind != "float":
        return lambda value: _saturated(value, target)
    if target is ir.BFLOAT16 and source is not ir.FLOAT32:
        return lambda value: _rounded_to_odd(value).astype(dtype)
    if ir.BFLOAT16 is source:
        return lambda value: value.astype(np.float32).astype(dtype)
    return lambda value: value.astype(dtype)


def _saturated(value: LaneValue, target: ir.Scalar) -> LaneValue:
    """C leaves a value out of range undefined; here it saturates, and NaN gives 0."""
    (low, high), dtype, wide = bounds(target), lane_type(target), value.astype(np.float64)
    if low <= wide.min() and wide.max() < high:
        return wide.astype(dtype)
    is_inside = (wide >= low) & (wide < high)
    edge = np.where(wide >= high, dtype.type(high), np.where(wide < low, dtype.type(low), dtype.type(0)))
    return np.where(is_inside, np.where(is_inside, wide, 0).astype(dtype), edge)[()]


def _rounded_to_odd(value: LaneValue) -> LaneValue:
    """A float32 that rounds to bfloat16 as the value itself does. NumPy's own way there rounds twice."""
    if value.dtype.kind in "iu" and value.dtype.itemsize == 8:  # a double holds these only without their low bits
        is_long = abs(value.astype(np.float64)) >= 2.0**52
        low_bits = value & 0xFFF
        value = np.where(is_long & (low_bits != 0), value - low_bits + 0x800, value)
    exact = np.asarray(value).astype(np.float64)
    near = exact.astype(np.float32)
    towards_zero = near.view(np.uint32) - (abs(near) > abs(exact))
    return np.asarray(towards_zero | ((near != exact) & ~np.isnan(exact))).view(np.float32)[()]

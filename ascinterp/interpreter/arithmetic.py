"""C's arithmetic, where Python's differs."""

import math
from ctypes import c_float
from typing import Any

from ascinterp import ir
from ascinterp.interpreter.context import here
from ascinterp.machine.numbers import UninitValue, round_to


def to_float32(value: Any) -> Any:
    return c_float(value).value if value.__class__ is float else to_float(value, ir.FLOAT32)


def to_float(value: Any, type: ir.Scalar) -> Any:
    if isinstance(value, UninitValue):
        return UninitValue(round_to(type, value.value), value.origin)
    return round_to(type, value)


def to_integer(value: Any, low: int, high: int) -> Any:
    """From floating point. C leaves a value out of range undefined; here it saturates, and NaN gives 0."""
    if isinstance(value, UninitValue):
        return UninitValue(to_integer(value.value, low, high), value.origin)
    return 0 if value != value else int(min(max(value, low), high))


def divide_floats(left: Any, right: Any) -> Any:
    try:
        return left / right
    except ZeroDivisionError:
        return left * math.copysign(math.inf, right)


def divide(left: Any, right: Any) -> Any:
    if left.__class__ is UninitValue or right.__class__ is UninitValue:
        return left // right
    if right == 0:
        raise here().fault("bad-argument", "integer division by zero")
    return left // right if (left < 0) == (right < 0) else -(-left // right)


def remainder(left: Any, right: Any) -> Any:
    return left - divide(left, right) * right


def shift_count(count: Any, bits: int) -> Any:
    if count.__class__ is not UninitValue and not 0 <= count < bits:
        message = f"a {bits}-bit number is shifted by {count}, which C++ leaves undefined"
        help = f"keep the count from 0 to {bits - 1}: test for the full width first, or shift a wider type"
        here().report("bad-argument", message, help=help)
    return count % bits

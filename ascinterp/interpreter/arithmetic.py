"""C's arithmetic, where Python's differs."""

import math
from typing import Any

from ascinterp import ir
from ascinterp.interpreter.context import here
from ascinterp.machine.changed import ADDRESS_SPAN, Change, ChangedFloat, ChangedInt, changed, rounded
from ascinterp.machine.core import Core
from ascinterp.machine.numbers import UninitValue, round_to
from ascinterp.machine.stack import Stack

WHOLE_IN_FLOAT32 = 1 << 24  # it holds every whole number up to here
_WIDEN_FIRST = "if it should not wrap, convert an operand to a 64-bit type before the arithmetic"
_KEEP_WIDE = "keep it in a type that holds it; a cast says that the change is meant"
_KEEP_WHOLE = "keep offsets in integer types"


def is_small_negative(bits: int, type: ir.Type) -> bool:
    """Whether these are the bits of a negative number near 0, in a type of 16 or 32 bits."""
    span = 1 << 8 * type.size
    return type.size in (2, 4) and span - (span >> 8) <= bits < span


def wrapped(value: Any, type: ir.Scalar, is_conversion: bool, core: Core, stack: Stack, *terms: Any) -> Any:
    """The result of arithmetic or of an implicit conversion, which may be outside its type.

    `terms` are some of the numbers that were added to make it.
    """
    if value.__class__ is not int and value.__class__ is not ChangedInt:
        return _in_range(value, type)
    before = int(value)
    after = type.wrap(before)
    if value.__class__ is ChangedInt:
        if after == before:
            return value
        if value.change and is_conversion and type.size < 4:
            return after  # the low bits of a hash
        if value.change or after == value.exact:
            return changed(after, value.exact, value.change)
    if is_conversion and after < 0 and is_small_negative(before, type):
        return after
    if any(term.__class__ is int and term == 0xFFFFFFFF for term in terms):  # an argument that stands for -1
        return after
    how, help = (f"is converted to {type.name} as", _KEEP_WIDE) if is_conversion else ("wraps to", _WIDEN_FIRST)
    return changed(after, before, Change(core, stack, how, before, after, help))


def cast(value: Any, type: ir.Scalar) -> Any:
    """As `wrapped`, where the source asks for the change."""
    if value.__class__ is not int and value.__class__ is not ChangedInt:
        return _in_range(value, type)
    before = int(value)
    after = type.wrap(before)
    if after == before:
        return value
    return changed(after, before, None) if -after <= before < 0 else after


def _in_range(value: Any, type: ir.Scalar) -> Any:
    """For a number that keeps more than its value, such as an address."""
    half = 1 << 8 * type.size - 1
    return (value + half & 2 * half - 1) - half if type.kind == "int" else value & 2 * half - 1


def to_float32(value: Any) -> Any:
    """Generated code rounds a small float by itself."""
    if value.__class__ is int and abs(value) <= WHOLE_IN_FLOAT32:
        return float(value)
    return to_float(value, ir.FLOAT32)


def to_float(value: Any, type: ir.Scalar) -> Any:
    if isinstance(value, UninitValue):
        return UninitValue(round_to(type, value.value), value.origin)
    result = round_to(type, float(value) if isinstance(value, float) else int(value))
    if isinstance(value, ChangedFloat | ChangedInt) and value.change:
        return rounded(result, value.exact, value.change)
    if result == value or not abs(result) < ADDRESS_SPAN or value != int(value):
        return result
    core = here()
    change = Change(core, core.stack, f"is rounded, as a {type.name}, to", int(value), int(result), _KEEP_WHOLE)
    return rounded(result, int(value), change)


def to_integer(value: Any, low: int, high: int) -> Any:
    """From floating point. C leaves a value out of range undefined; here it saturates, and NaN gives 0."""
    if isinstance(value, UninitValue):
        return UninitValue(to_integer(value.value, low, high), value.origin)
    result = 0 if value != value else int(min(max(value, low), high))
    return changed(result, value.exact, value.change) if value.__class__ is ChangedFloat else result


def divide_floats(left: Any, right: Any) -> Any:
    try:
        return left / right
    except ZeroDivisionError:
        return left * math.copysign(math.inf, right)


def divisor(number: Any) -> Any:
    if number.__class__ is not UninitValue and number == 0:
        raise here().fault("bad-argument", "integer division by zero")
    return number


def divide(left: Any, right: Any) -> Any:
    if left.__class__ is right.__class__ is int and left >= 0 < right:
        return left // right
    if left.__class__ is UninitValue or right.__class__ is UninitValue:
        return left // right
    return left // right if (left < 0) == (divisor(right) < 0) else -(-left // right)


def remainder(left: Any, right: Any) -> Any:
    if left.__class__ is right.__class__ is int and left >= 0 < right:
        return left % right
    if left.__class__ is ChangedInt:
        left = int(left)
    return left - divide(left, right) * right


def shift_count(count: Any, bits: int) -> Any:
    if count.__class__ is not UninitValue and not 0 <= count < bits:
        report_shift(here(), count, bits)
    return count % bits


def report_shift(core: Core, count: int, bits: int) -> None:
    message = f"a {bits}-bit number is shifted by {count}, which C++ leaves undefined"
    help = f"keep the count from 0 to {bits - 1}: test for the full width first, or shift a wider type"
    core.report("bad-argument", message, help=help)

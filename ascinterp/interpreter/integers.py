"""Integer arithmetic as Python source. Each value carries its range, so that most need no wrapping."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ascinterp import ir
from ascinterp.interpreter import arithmetic
from ascinterp.interpreter.writer import Writer
from ascinterp.machine.changed import LONGEST_SCALING_SHIFT, changed, rounds_down

MODULAR = ("+", "-", "*", "<<")  # wrapping once, after several of these, gives what wrapping after each does
_SMALLEST_HASH_FACTOR = 1 << 20
_MONOTONIC: dict[str, Callable[[int, int], int]] = {
    "+": int.__add__,
    "-": int.__sub__,
    "*": int.__mul__,
    "<<": int.__lshift__,
    ">>": int.__rshift__,
}


class IntegerCode(NamedTuple):
    code: str
    low: int
    high: int
    is_hash: bool = False  # it has a large odd factor, so it is meant to wrap
    terms: tuple[str, ...] = ()  # the variables that were added to make it

    def fits(self, type: ir.Type) -> bool:
        low, high = bounds(type)
        return low <= self.low and self.high <= high


def bounds(type: ir.Type) -> tuple[int, int]:
    assert isinstance(type, ir.Scalar)
    bits = 1 if type.kind == "bool" else 8 * type.size
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if type.kind == "int" else (0, (1 << bits) - 1)


def literal(number: int) -> IntegerCode:
    return IntegerCode(f"({number})", number, number)


def meaning(constant: ir.Const) -> int:
    """A constant at the very top of an unsigned type stands for a negative one, as `uint32_t step = -1` does."""
    number, type = int(constant.value), constant.type
    return number - (1 << 8 * type.size) if arithmetic.is_small_negative(number, type) else number


def stored_constant(w: Writer, constant: ir.Const) -> IntegerCode:
    """One that may later be added to an offset, and so keeps its meaning."""
    number, meant = int(constant.value), meaning(constant)
    return literal(number) if meant == number else IntegerCode(w.name(changed(number, meant, None)), number, number)


def keeps_magnitude(expr: ir.Expr) -> bool:
    """False for what picks bits or a remainder out of its operands. Those may wrap unseen."""
    if isinstance(expr, ir.Unary):
        return expr.op == "-"
    if not isinstance(expr, ir.Binary) or expr.op in (*MODULAR, "/"):
        return True
    if not isinstance(expr.right, ir.Const):
        return False
    number = int(expr.right.value)
    return number <= LONGEST_SCALING_SHIFT if expr.op == ">>" else expr.op == "&" and rounds_down(number)


def is_rolling_hash(statement: ir.Assign) -> bool:
    """Whether, as a loop's statement, it multiplies a variable by a constant again and again: `h = h * 31 + c`."""
    for part in statement.value.walk():
        if isinstance(part, ir.Binary) and part.op in ("*", "<<"):
            sides = part.left, part.right
            if statement.target in sides and any(isinstance(side, ir.Const) for side in sides):
                return part is not statement.value
    return False


def exact(w: Writer, op: str, left: IntegerCode, right: IntegerCode, type: ir.Type) -> IntegerCode:
    """The result before it wraps."""
    bits = 8 * type.size
    if op in ("<<", ">>") and not 0 <= right.low <= right.high < bits:
        right = IntegerCode(w.call(arithmetic.shift_count, right.code, str(bits)), 0, bits - 1)
    if op in ("/", "%"):
        return _divided(w, op, left, right)
    code = f"({left.code} {op} {right.code})"
    if op in _MONOTONIC:
        corners = [_MONOTONIC[op](a, b) for a in (left.low, left.high) for b in (right.low, right.high)]
        is_hash = any(side.is_hash or (op == "*" and _is_hash_factor(side)) for side in (left, right))
        terms = (*_terms(left), *_terms(right)) if op == "+" else ()
        return IntegerCode(code, min(corners), max(corners), is_hash, terms[-2:])
    if op == "&" and (positive := [side.high for side in (left, right) if side.low >= 0]):
        return IntegerCode(code, 0, min(positive))
    return IntegerCode(code, *bounds(type))


def _divided(w: Writer, op: str, left: IntegerCode, right: IntegerCode) -> IntegerCode:
    if left.low >= 0 and right.low > 0:
        high = left.high // right.low if op == "/" else min(left.high, right.high - 1)
        return IntegerCode(f"({left.code} {'//' if op == '/' else op} {right.code})", 0, high)
    if left.low >= 0 and right.low >= 0:
        name = w.temporary()
        divisor = (
            f"({name} if ({name} := {right.code}).__class__ is int and {name} else {w.call(arithmetic.divisor, name)})"
        )
        return IntegerCode(f"({left.code} {'//' if op == '/' else op} {divisor})", 0, left.high)
    code = w.call(arithmetic.divide if op == "/" else arithmetic.remainder, left.code, right.code)
    largest = max(left.high, -left.low)
    return IntegerCode(code, 0 if min(left.low, right.low) >= 0 else -largest, largest)


def _is_hash_factor(number: IntegerCode) -> bool:
    return number.low == number.high and number.low % 2 == 1 and abs(number.low) > _SMALLEST_HASH_FACTOR


def _terms(number: IntegerCode) -> tuple[str, ...]:
    return (number.code,) if number.code.isidentifier() else number.terms


def masked(number: IntegerCode, type: ir.Type) -> IntegerCode:
    """Wrapped to the type, and no more."""
    low, high = bounds(type)
    if number.fits(type):
        return number
    if low == 0:
        return IntegerCode(f"({number.code} & {high})", low, high)
    return IntegerCode(f"(({number.code} + {-low} & {high - low}) - {-low})", low, high)


def followed(w: Writer, number: IntegerCode, type: ir.Type, how: str) -> IntegerCode:
    """Wrapped to the type, as a ChangedInt if that changes it. `how` is "arithmetic", "conversion" or "cast"."""
    if number.fits(type) or number.is_hash or type.size >= 8:  # 64 bits wrap as addresses do
        return masked(number, type)
    (low, high), name = bounds(type), w.temporary()
    # A test by identity is quick, and does not count as a branch on a value that nothing wrote.
    is_inside = f"({name} := {number.code}) >> {high.bit_length()} is {w.name(0)}"
    if low < 0 and number.low < 0:
        is_inside += f" or {name} >> {high.bit_length()} is {w.name(-1)}"
    if how == "cast" and number.low >= 0:
        otherwise = masked(number._replace(code=name), type).code
    elif how == "cast":
        otherwise = w.call(arithmetic.cast, name, w.name(type))
    else:
        details = w.name(type), str(how == "conversion"), "core", w.stack(), *number.terms
        otherwise = w.call(arithmetic.wrapped, name, *details)
    return IntegerCode(f"({name} if {is_inside} else {otherwise})", low, high)

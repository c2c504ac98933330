"""Builds IR expressions, working out those on integer constants."""

import operator
from collections.abc import Callable

from ascinterp import ir

TRUE, FALSE = ir.Const(ir.BOOL, 1), ir.Const(ir.BOOL, 0)


_BINARY: dict[str, Callable[[int, int], int]] = {
    **{
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "/": ir.quotient,
        "%": lambda a, b: a - ir.quotient(a, b) * b,
    },
    **{"<<": operator.lshift, ">>": operator.rshift, "&": operator.and_, "|": operator.or_, "^": operator.xor},
    **{"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge, "==": operator.eq, "!=": operator.ne},
}
_UNARY: dict[str, Callable[[int], int]] = {"-": operator.neg, "~": operator.invert, "!": operator.not_}


def is_integer(type: ir.Type) -> bool:
    return isinstance(type, ir.Scalar) and type.kind != "float"


def integer_of(expr: ir.Expr) -> int | None:
    return int(expr.value) if isinstance(expr, ir.Const) and is_integer(expr.type) else None


def constant(type: ir.Type, number: int | float) -> ir.Const:
    if isinstance(type, ir.Scalar):
        return ir.Const(type, float(number) if type.kind == "float" else type.wrap(int(number)))
    return ir.Const(type, 0)


def convert(type: ir.Type, operand: ir.Expr) -> ir.Expr:
    if operand.type is type:
        return operand
    number = integer_of(operand)
    if number is not None and is_integer(type):
        return constant(type, number)
    if isinstance(operand, ir.Const) and operand.value == 0 and isinstance(type, ir.Pointer):
        return ir.Const(type, 0)
    return ir.Convert(type, operand)


def unary(type: ir.Type, op: str, operand: ir.Expr) -> ir.Expr:
    number = integer_of(operand)
    return ir.Unary(type, op, operand) if number is None else constant(type, _UNARY[op](number))


def binary(type: ir.Type, op: str, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    a, b = integer_of(left), integer_of(right)
    if a is None or b is None or (op in "/%" and b == 0) or (op in ("<<", ">>") and not 0 <= b < 8 * type.size):
        return ir.Binary(type, op, left, right)
    return constant(type, _BINARY[op](a, b))


def deref(type: ir.Type, pointer: ir.Expr) -> ir.Place:
    if isinstance(pointer, ir.AddressOf) and pointer.place.type is type:
        return pointer.place
    return ir.Deref(type, pointer)


def address(place: ir.Place) -> ir.Expr:
    if isinstance(place, ir.Deref) and place.pointer.type is ir.pointer_to(place.type):
        return place.pointer
    return ir.AddressOf(place)


def members(place: ir.Place, path: list[ir.Field]) -> ir.Place:
    for field in path:
        place = ir.Member(place, field)
    return place

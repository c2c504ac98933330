"""Recognises the shape of a `for` loop and of its expressions, for the rules that read code as it is written."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ascinterp import ir


class Nested(NamedTuple):
    """A loop, the statements before it in its block, and the loops around it, outermost first."""

    loop: ir.Loop
    before: list[ir.Stmt]
    around: tuple[ir.Loop, ...]


def loops_in(block: list[ir.Stmt], around: tuple[ir.Loop, ...] = ()) -> Iterator[Nested]:
    start = 0
    for index, statement in enumerate(block):
        inside = around
        if isinstance(statement, ir.Loop):
            yield Nested(statement, block[start:index], around)
            start, inside = index + 1, (*around, statement)
        for inner in statement.blocks():
            yield from loops_in(inner, inside)


def plain(expr: ir.Expr) -> ir.Expr:
    """Without the conversions around it."""
    while isinstance(expr, ir.Convert):
        expr = expr.operand
    return expr


def written_by(statement: ir.Stmt) -> Iterator[ir.Place]:
    match statement:
        case ir.Assign():
            yield statement.target
        case ir.Declare():
            yield statement.variable
        case ir.Intrinsic():
            yield from (
                place for name in statement.outputs if isinstance(place := statement.arguments.get(name), ir.Place)
            )
        case ir.Call():
            yield from (argument.place for argument in statement.arguments if isinstance(argument, ir.AddressOf))
        case ir.Opaque():
            yield from statement.touches
    if isinstance(statement, ir.Call | ir.Intrinsic) and statement.result:
        yield statement.result


def changed_in(block: list[ir.Stmt]) -> set[ir.Place]:
    return {ir.root_of(place) for statement in ir.walk(block) for place in written_by(statement)}


def counter_and_bound(loop: ir.Loop) -> tuple[ir.Var, ir.Expr] | None:
    """The variable that the loop both steps and tests, and what it is compared with."""
    condition, stepped = plain(loop.condition), changed_in(loop.step)
    if isinstance(condition, ir.Binary):
        for counter, bound in ((condition.left, condition.right), (condition.right, condition.left)):
            if isinstance(counter := plain(counter), ir.Var) and counter in stepped:
                return counter, bound
    return None


def form(expr: ir.Expr, counter: ir.Var | None = None) -> Hashable:
    """Equal for expressions that are written alike, taking `counter` for the counter of any loop."""
    expr = plain(expr)
    match expr:
        case ir.Const():
            return expr.value
        case ir.Var() | ir.Global():
            return "counter" if expr is counter else expr
    detail = getattr(expr, "op", None) or getattr(expr, "scale", None) or getattr(expr, "field", None)
    return type(expr).__name__, detail, *(form(operand, counter) for operand in expr.operands())

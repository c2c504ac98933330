"""Built-in operators."""

from __future__ import annotations

from collections.abc import Callable

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.lower import casts, expressions, folding
from ascinterp.frontend.lower.builder import Builder
from ascinterp.frontend.problems import Unsupported


def value(b: Builder, cursor: Cursor, type: ir.Type) -> ir.Expr:
    if cursor.kind == kinds.CONDITIONAL:
        return select(b, cursor, type, lambda operand: expressions.value(b, operand))
    return _unary(b, cursor, type) if cursor.kind == kinds.UNARY else b.shallow(_binary(b, cursor, type))


def place(b: Builder, cursor: Cursor) -> ir.Place:
    operands = cursor.operands
    if cursor.kind == kinds.CONDITIONAL:
        type = b.type_of(cursor)
        chosen = select(b, cursor, ir.pointer_to(type), lambda operand: folding.address(expressions.place(b, operand)))
        return folding.deref(type, chosen)
    if cursor.kind == kinds.UNARY:
        return expressions.pointee(b, operands[0]) if cursor.unary_operator == "*" else increment(b, cursor)
    if cursor.binary_operator == ",":
        expressions.discard(b, operands[0])
        return expressions.place(b, operands[1])
    return _assignment(b, cursor)


def select(b: Builder, cursor: Cursor, type: ir.Type, lower: Callable[[Cursor], ir.Expr]) -> ir.Expr:
    """`?:`, with each arm lowered by `lower`. An arm of type void gives no value."""
    test, first, second = cursor.operands
    condition = expressions.value(b, test)
    if isinstance(condition, ir.Const):
        return lower(first if condition.value else second)
    with b.branch() as then:
        if_true = lower(first)
    with b.branch() as otherwise:
        if_false = lower(second)
    if not then and not otherwise:
        return b.shallow(ir.Select(type, condition, if_true, if_false))
    result: ir.Expr = ir.Const(ir.VOID, 0)
    if type is not ir.VOID:
        result = held = b.variable(type)
        then.append(ir.Assign(b.location, held, if_true))
        otherwise.append(ir.Assign(b.location, held, if_false))
    b.emit(ir.If(b.location, condition, then, otherwise))
    return result


def increment(b: Builder, cursor: Cursor) -> ir.Place:
    target = expressions.place(b, cursor.operands[0])
    step(b, target, cursor.unary_operator[0])
    return target


def step(b: Builder, target: ir.Place, op: str) -> None:
    if isinstance(target.type, ir.Pointer):
        b.assign(target, _moved(target, op, ir.Const(ir.INT64, 1)))
    else:
        b.assign(target, ir.Binary(target.type, op, target, folding.constant(target.type, 1)))


def _unary(b: Builder, cursor: Cursor, type: ir.Type) -> ir.Expr:
    op, operand = cursor.unary_operator, cursor.operands[0]
    if op in ("*", "++", "--"):
        return place(b, cursor)
    if op in ("++_", "--_"):
        target = expressions.place(b, operand)
        before = b.hold(target)
        step(b, target, op[0])
        return before
    if op == "&":
        if operand.type.kind == kinds.FUNCTION_TYPE:
            return casts.function_pointer(b, operand)
        return folding.address(expressions.place(b, operand))
    if op in ("+", "__extension__"):
        return expressions.value(b, operand)
    if op in ("-", "~", "!"):
        return folding.unary(type, op, expressions.value(b, operand))
    raise Unsupported(f"the operator `{op}` is not modelled")


def _binary(b: Builder, cursor: Cursor, type: ir.Type) -> ir.Expr:
    op, (first, second) = cursor.binary_operator, cursor.operands
    if op == "=":
        return _assignment(b, cursor)
    if op == ",":
        expressions.discard(b, first)
        return expressions.value(b, second)
    if op in ("&&", "||"):
        return _logical(b, op, first, second)
    if op in (".*", "->*", "<=>"):
        raise Unsupported(f"the operator `{op}` is not modelled")
    left, right = expressions.in_order(b, [lambda: expressions.value(b, first), lambda: expressions.value(b, second)])
    if isinstance(type, ir.Pointer):
        return _moved(left, op, right) if isinstance(left.type, ir.Pointer) else _moved(right, op, left)
    if op == "-" and isinstance(left.type, ir.Pointer):
        return folding.binary(type, "/", ir.Binary(type, "-", left, right), ir.Const(type, _stride(left.type)))
    return folding.binary(type, op, left, right)


def _logical(b: Builder, op: str, first: Cursor, second: Cursor) -> ir.Expr:
    left = expressions.value(b, first)
    if isinstance(left, ir.Const):
        return left if bool(left.value) == (op == "||") else expressions.value(b, second)
    with b.branch() as effects:
        right = expressions.value(b, second)
    if not effects:
        return ir.Binary(ir.BOOL, op, left, right)
    result = b.hold(left)
    effects.append(ir.Assign(b.location, result, right))
    b.emit(ir.If(b.location, result if op == "&&" else ir.Unary(ir.BOOL, "!", result), effects, []))
    return result


def _assignment(b: Builder, cursor: Cursor) -> ir.Place:
    op, (first, second) = cursor.binary_operator[:-1], cursor.operands
    right, target = expressions.in_order(b, [lambda: expressions.value(b, second), lambda: expressions.place(b, first)])
    assert isinstance(target, ir.Place)
    if op and isinstance(target.type, ir.Pointer):
        right = _moved(target, op, right)
    elif op:
        # Clang has already brought the right operand to the type that the operator computes in.
        common = right.type
        if op in ("<<", ">>"):
            common = ir.INT32 if target.type.size < 4 else target.type
        right = folding.convert(target.type, ir.Binary(common, op, folding.convert(common, target), right))
    b.assign(target, right)
    return target


def _moved(pointer: ir.Expr, op: str, index: ir.Expr) -> ir.Expr:
    assert isinstance(pointer.type, ir.Pointer)
    return ir.Offset(pointer.type, pointer, index, _stride(pointer.type) * (1 if op == "+" else -1))


def _stride(pointer: ir.Pointer) -> int:
    if not pointer.pointee.size:
        raise Unsupported(f"arithmetic on `{pointer.name}` is not modelled")
    return pointer.pointee.size

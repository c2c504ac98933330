"""Inlines the small functions of our headers, so that their operations name the user's own variables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.lower import bodies, calls, expressions, folding
from ascinterp.frontend.lower.builder import Builder, Frame
from ascinterp.frontend.problems import Unsupported
from ascinterp.spec.dialects import C_PREFIX

if TYPE_CHECKING:
    from ascinterp.frontend.unit import Declaration

_MAX_DEPTH = 12


def is_inlined(b: Builder, declaration: Declaration) -> bool:
    cursor = declaration.cursor
    if "library" not in declaration.function.qualifiers or not cursor.body:
        return False
    if cursor.key in b.inlining or len(b.inlining) >= _MAX_DEPTH:
        return False
    if cursor.result_type.is_reference:  # the place that it returns must be known here
        statements = cursor.body.children
        return bool(statements) and statements[-1].kind == kinds.RETURN and _is_straight(statements[:-1], False)
    return _is_straight([cursor.body], may_return=True)


def _is_straight(statements: list[Cursor], may_return: bool) -> bool:
    """Whether there is no loop, and no return but as the last thing done."""
    for statement in statements:
        is_last = may_return and statement is statements[-1]
        if statement.kind in (*kinds.LOOPS, kinds.SWITCH, kinds.ATTRIBUTED):
            return False
        if statement.kind == kinds.RETURN and not is_last:
            return False
        if statement.kind == kinds.BLOCK and not _is_straight(statement.children, is_last):
            return False
        if statement.kind == kinds.IF and not all(_is_straight([arm], is_last) for arm in statement.children):
            return False
    return True


def inline(
    b: Builder, declaration: Declaration, object: ir.Place | None, arguments: list[ir.Expr], result: ir.Place | None
) -> ir.Expr:
    cursor, returns = declaration.cursor, b.types.of(declaration.cursor.result_type)
    frame = _bind(b, cursor, arguments)
    frame.object = object
    frame.returns_reference = cursor.result_type.is_reference
    if isinstance(returns, ir.Struct):
        frame.result = result or b.declare(returns)
    elif returns is not ir.VOID and not frame.returns_reference:
        frame.result = b.variable(returns)
    b.inlining.append(cursor.key)
    outer_call = b.c_call
    if not outer_call and declaration.function.name.startswith(C_PREFIX):
        b.c_call = declaration.function.name
    try:
        with b.inside(frame):
            bodies.lower_body(b, cursor)
    finally:
        b.inlining.pop()
        b.c_call = outer_call
    return frame.result or calls.NOTHING


def vf_call(b: Builder, declaration: Declaration, arguments: list[ir.Expr]) -> ir.Expr:
    """asc_vf_call's body is the call itself, with clang's conversions on its arguments."""
    body = declaration.cursor.body
    if not body or not body.children:
        raise Unsupported("this asc_vf_call could not be compiled")
    with b.inside(_bind(b, declaration.cursor, arguments)):
        calls.call(b, expressions.inner(body.children[0]), as_vf=True)
    if isinstance(call := b.block[-1], ir.Call):
        call.as_scope = opens_scope(declaration.function)
        if starts_threads(declaration.function):
            shape = arguments[0]
            assert isinstance(shape, ir.Place) and isinstance(shape.type, ir.Struct)
            call.threads = [folding.members(shape, [axis]) for axis in shape.type.fields]
    return calls.NOTHING


def starts_threads(launcher: ir.Function) -> bool:
    return "starts_threads" in launcher.qualifiers


def opens_scope(launcher: ir.Function) -> bool:
    return launcher.name == "VF_CALL" and not starts_threads(launcher)


def _bind(b: Builder, function: Cursor, arguments: list[ir.Expr]) -> Frame:
    frame = Frame(is_inlined=True)
    for parameter, given in zip(function.arguments, arguments, strict=True):
        # The body may change a parameter that it takes by value.
        is_shared = parameter.type.is_reference or isinstance(given.type, ir.Struct)
        is_fixed = parameter.type.is_const and isinstance(given, ir.Const)
        frame.variables[parameter.key] = given if is_shared or is_fixed else b.hold(given, ir.name_of(given))
    return frame

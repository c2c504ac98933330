"""The uses of a placeholder that clang accepts, but whose meaning would depend on the real type."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.frontend.lower.builder import Builder
from ascinterp.frontend.parsing import is_ours
from ascinterp.frontend.placeholders import SCOPE, SIZE, harmless_call
from ascinterp.frontend.problems import Unsupported

_STEPS = ("+", "-", "+=", "-=", "++", "--", "++_", "--_")


def check_instance(b: Builder, function: Cursor) -> None:
    """A function template that deduced a placeholder may ask what type that is."""
    if b.unit.errors.placeholders:
        _refuse(b, map(str, b.types.template_arguments(function).values()))


def check_expression(b: Builder, expression: Cursor) -> None:
    for node in expression.walk():
        if node.kind == kinds.CALL and (callee := node.referenced) and not _takes_it_as_it_is(callee):
            _refuse(b, (argument.type.spelling for argument in node.arguments))
        elif _steps_through_memory(node):
            raise Unsupported("this needs the size of a type that is not modelled")


def construct(b: Builder, constructor: Cursor, operands: Sequence[object]) -> bool:
    """False unless it makes a placeholder. From nothing or from constants, that is taken to set no flag."""
    placeholders, owner = b.unit.errors.placeholders, constructor.parent
    if not placeholders or not owner or not owner.type.spelling.startswith(SCOPE):
        return False
    cause = placeholders.cause_in(owner.type.spelling)
    if not cause or api.CXXMethod_isDefaulted(constructor):
        return False
    if not all(isinstance(each, Cursor) and each.evaluate() is not None for each in operands):
        raise Unsupported(cause.message)
    b.emit(ir.Opaque(replace(cause, location=b.location), calls=[harmless_call(b.location)]))
    return True


def _refuse(b: Builder, type_names: Iterable[str]) -> None:
    placeholders = b.unit.errors.placeholders
    for name in type_names:
        if placeholders and name.removeprefix("const ").startswith(SCOPE) and (cause := placeholders.cause_in(name)):
            raise Unsupported(cause.message)


def _takes_it_as_it_is(callee: Cursor) -> bool:
    """The SDK's calls are told apart by their types."""
    is_own = callee.parent and callee.parent.type.spelling.startswith(SCOPE)
    return bool(is_own) or not is_ours(callee.position.expanded()[0])


def _steps_through_memory(node: Cursor) -> bool:
    """By a size that is not known. In an array, any size tells the elements apart."""
    if node.kind in (kinds.BINARY, kinds.COMPOUND_ASSIGNMENT):
        is_step = node.binary_operator in _STEPS
    else:
        is_step = node.kind == kinds.SUBSCRIPT or node.kind == kinds.UNARY and node.unary_operator in _STEPS
    for operand in node.operands if is_step else ():
        is_array = any(inner.type.kind == kinds.ARRAY_TYPE for inner in operand.operands)
        if operand.type.kind == kinds.POINTER_TYPE and not is_array:
            return bool(api.Type_getSizeOf(operand.type.pointee) >= SIZE)
    return False

"""Whole functions: parameters, a constructor's initialisers, a destructor's members; and static variables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.frontend.lower import (
    calls,
    closures,
    expressions,
    folding,
    objects,
    opaque,
    outlining,
    statements,
    unknown,
)
from ascinterp.frontend.lower.builder import Builder, Cleanup
from ascinterp.frontend.nesting import is_too_deep, room_to_lower
from ascinterp.frontend.problems import Unsupported
from ascinterp.frontend.types import RecordPart

if TYPE_CHECKING:
    from ascinterp.frontend.unit import Unit


@room_to_lower()
def lower_function(unit: Unit, cursor: Cursor) -> list[ir.Stmt]:
    declaration = unit.declaration(cursor)
    function = declaration.function
    b = Builder(unit, function)
    if function.op or "implicit" in function.qualifiers:
        has_address = cursor.kind in (kinds.FUNCTION, kinds.METHOD) and "template" not in function.qualifiers
        is_callable = has_address and function.op != calls.VF_CALL
        return _lower_as_call(b, cursor, declaration.owner is not None) if is_callable else []
    if "library" not in function.qualifiers and is_too_deep(cursor):
        return [opaque.for_depth(b)]
    written = cursor if cursor.body else cursor.template or cursor
    b.errors = unit.errors.within(written.definition or written)
    with opaque.guard(b, cursor):
        if cursor.body is None or api.isInvalidDeclaration(cursor):
            raise Unsupported(f"`{function.qualified_name}` has no definition that could be compiled")
        opaque.check_signature(b, cursor.body)
        unknown.check_instance(b, cursor)
        _enter(b, cursor, has_this=declaration.owner is not None)
        lower_body(b, cursor)
        opaque.stop_at_entry(b, cursor)
        outlining.outline(b)
    return b.block


def _lower_as_call(b: Builder, cursor: Cursor, has_this: bool) -> list[ir.Stmt]:
    """An SDK call or an implicit assignment is written out where it is called, unless that is through a pointer."""
    with opaque.guard(b, cursor):
        _enter(b, cursor, has_this)
        arguments = [b.frame.variables[parameter.key] for parameter in cursor.arguments]
        result = calls.invoke(b, cursor, b.frame.object, arguments, b.frame.result)
        if b.frame.returns_reference and isinstance(result, ir.Place):
            b.emit(ir.Return(b.location, folding.address(result)))
        elif b.function.returns is not ir.VOID and not b.frame.result:
            b.emit(ir.Return(b.location, result))
    return b.block


@room_to_lower()
def lower_global(unit: Unit, function: ir.Function, cursor: Cursor) -> list[ir.Stmt]:
    b = Builder(unit, function)
    if is_too_deep(cursor):
        return [opaque.for_depth(b)]
    b.errors = unit.errors.within(cursor)
    pointer = function.parameters[0]
    assert isinstance(pointer.type, ir.Pointer)
    target = ir.Deref(pointer.type.pointee, pointer)
    with opaque.guard(b, cursor), statements.full_expression(b):
        if b.errors or not (cursor.initializer or api.isCursorDefinition(cursor)):
            raise Unsupported(f"`{cursor.name}` has no definition that could be compiled")
        if cursor.type.is_reference and cursor.initializer:
            objects.bind(b, target, cursor.initializer)
        elif cursor.initializer:
            objects.initialize(b, target, cursor.initializer)
    return b.block


def _enter(b: Builder, cursor: Cursor, has_this: bool) -> None:
    frame, parameters = b.frame, list(b.function.parameters)
    frame.returns_reference = cursor.result_type.is_reference
    if isinstance(b.function.returns, ir.Struct):
        frame.result = _behind(parameters.pop(0))
        frame.result_key = _returned_local(cursor)
    if has_this:
        frame.object = _behind(parameters.pop(0))
    for parameter, variable, type in zip(cursor.arguments, parameters, b.function.written_types, strict=True):
        is_indirect = variable.is_reference or isinstance(type, ir.Struct)
        frame.variables[parameter.key] = _behind(variable) if is_indirect else variable
    if "lambda" in b.function.qualifiers and has_this:
        closures.enter(b)


def _behind(pointer: ir.Var) -> ir.Place:
    assert isinstance(pointer.type, ir.Pointer)
    return ir.Deref(pointer.type.pointee, pointer)


def _returned_local(function: Cursor) -> int | None:
    """The one local that every `return` names. Clang builds it in the caller's object, with no copy."""
    keys = set()
    for statement in function.walk():
        if statement.kind == kinds.RETURN and statement.operands:
            source = expressions.inner(statement.operands[0])
            constructor = source.referenced if source.kind == kinds.CALL and len(source.arguments) == 1 else None
            if not constructor or constructor.kind != kinds.CONSTRUCTOR:
                return None
            name = expressions.inner(source.arguments[0])
            local = name.referenced if name.kind == kinds.NAME else None
            if not local or local.kind != kinds.VARIABLE or local.type.key != function.result_type.key:
                return None
            keys.add(local.key if local.parent and local.parent.key == function.key else 0)
            keys.update([0] if api.Cursor_hasVarDeclGlobalStorage(local) else [])
    return keys.pop() if len(keys) == 1 else None


def lower_body(b: Builder, cursor: Cursor) -> None:
    assert cursor.body
    object = b.frame.object
    with statements.scope(b) as scope:
        if object and cursor.kind == kinds.CONSTRUCTOR:
            with opaque.guard(b, cursor):
                _initialize_members(b, cursor, object)
        elif object and cursor.kind == kinds.DESTRUCTOR and (record := b.types.records.get(object.type)):
            parts = [part for part in record.parts if b.types.needs_destroying(part.field.type)]
            scope.cleanups += [Cleanup(ir.Member(object, part.field)) for part in parts if not record.is_union]
        statements.statement(b, cursor.body)


def _initialize_members(b: Builder, constructor: Cursor, object: ir.Place) -> None:
    """libclang lists only the initialisers that are written, and in written order."""
    record = b.types.records.get(object.type)
    if record is None:
        raise Unsupported(f"the type `{object.type.name}` is not modelled")
    fields: dict[int, Cursor] = {}
    bases: dict[ir.Type, Cursor] = {}
    named = None
    for child in constructor.children:
        if child.kind == kinds.MEMBER_REF:
            named = child.referenced
        elif child.is_expression and named:
            fields[named.first], named = child, None
        elif child.is_expression:
            bases[b.types.describe(child.type)] = child
    whole = bases.get(object.type)
    if isinstance(object.type, ir.Handle):  # its base is the same value
        whole = next((source for type, source in bases.items() if isinstance(type, ir.Handle)), None)
        if whole is None:
            b.assign(object, ir.Const(object.type, 0))
        else:
            object = ir.Retyped(b.type_of(whole), object)
    elif isinstance(object.type, ir.Scalar):  # a packed number's one field
        for bits in fields.values():
            objects.initialize(b, ir.Retyped(b.type_of(bits), object), bits)
    if whole:
        with statements.full_expression(b):
            objects.initialize(b, object, whole)
    else:
        _initialize_parts(b, object, record.parts, fields, bases)


def _initialize_parts(
    b: Builder, object: ir.Place, parts: list[RecordPart], fields: dict[int, Cursor], bases: dict[ir.Type, Cursor]
) -> None:
    is_union = isinstance(object.type, ir.Struct) and object.type.is_union
    is_chosen = is_union and any(part.cursor.first in fields for part in parts)
    for part in parts:
        source = bases.get(part.field.type) if part.is_base else fields.get(part.cursor.first)
        anonymous = None if part.is_base or part.field.name else b.types.records.get(part.field.type)
        with statements.full_expression(b):
            if source:
                b.move_to(source)
                objects.initialize_part(b, object, part, source)
            elif anonymous:
                _initialize_parts(b, ir.Member(object, part.field), anonymous.parts, fields, {})
            elif not is_union or (part.initializer and not is_chosen):
                objects.default_part(b, object, part)

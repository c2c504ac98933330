"""Expressions, lowered on demand to a value or to a place. Side effects are emitted as statements."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Sequence
from typing import cast

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api, text
from ascinterp.frontend.lower import accessors, calls, casts, folding, objects, operators, statements
from ascinterp.frontend.lower.builder import Builder, Cleanup
from ascinterp.frontend.problems import Unsupported
from ascinterp.frontend.qualifiers import is_static
from ascinterp.frontend.text import unescape

_VARIABLES = (kinds.VARIABLE, kinds.UNEXPOSED_DECL)  # the second for variable templates and structured bindings
_STORAGE = (*_VARIABLES, kinds.PARAMETER, kinds.FIELD)
_AGGREGATES = (ir.Struct, ir.ArrayType)
_AXES = ("x", "y", "z")
_PHRASES = {"CXXNewExpr": "`new`", "CXXDeleteExpr": "`delete`", "CXXThrowExpr": "`throw`", "GotoStmt": "`goto`"}


def refuse(cursor: Cursor) -> Unsupported:
    kind = text(api.getCursorKindSpelling(cursor.kind))
    return Unsupported(f"{_PHRASES.get(kind, f'this construct ({kind})')} is not modelled")


def inner(cursor: Cursor) -> Cursor:
    """Without parentheses, and without the hidden nodes that change neither type nor value."""
    while cursor.kind in (kinds.PARENTHESES, kinds.UNEXPOSED) and len(cursor.operands) == 1:
        if cursor.operands[0].type.key != cursor.type.key:
            break
        cursor = cursor.operands[0]
    return cursor


def is_place(cursor: Cursor) -> bool:
    """Whether an expression names an object. libclang hides this, so it follows from the kind of node."""
    kind = cursor.kind
    if kind in (kinds.NAME, kinds.MEMBER) and (target := cursor.referenced):
        return target.kind in _STORAGE
    operands = cursor.operands
    if kind == kinds.UNEXPOSED:
        if len(operands) != 1:
            return False
        # Of the implicit conversions of a number, only the one that adds const leaves an object.
        type = cursor.type
        keeps = type.kind in (kinds.RECORD_TYPE, kinds.ARRAY_TYPE) or type.key == operands[0].type.key and type.is_const
        return bool(keeps) and is_place(operands[0])
    if kind in (kinds.NAME, kinds.MEMBER):
        return bool(operands) and is_place(operands[0])
    if kind == kinds.CALL:
        return calls.returns_reference(cursor)
    if kind == kinds.UNARY:
        return cursor.unary_operator in ("*", "++", "--")
    if kind == kinds.BINARY:
        return cursor.binary_operator == "=" or cursor.binary_operator == "," and is_place(operands[1])
    if kind == kinds.CONDITIONAL:
        return is_place(operands[1]) and is_place(operands[2])
    if kind == kinds.PARENTHESES or kind in kinds.CASTS:
        return bool(operands) and cursor.type.kind != kinds.VOID_TYPE and is_place(operands[-1])
    return kind in (kinds.SUBSCRIPT, kinds.COMPOUND_ASSIGNMENT, kinds.STRING)


def value(b: Builder, cursor: Cursor) -> ir.Expr:
    """A number, pointer or handle. A struct or array comes as its place."""
    type = b.types.of(cursor.type)
    if isinstance(type, _AGGREGATES):
        return place(b, cursor)
    kind = cursor.kind
    if kind in (kinds.NAME, kinds.MEMBER):
        return _named_value(b, cursor, type)
    if kind == kinds.UNEXPOSED or kind in kinds.CASTS:
        return casts.value(b, cursor, type)
    if kind in kinds.LITERALS:
        return evaluated(b, cursor)
    if kind in (kinds.UNARY, kinds.BINARY, kinds.CONDITIONAL):
        return _qualified(operators.value(b, cursor, type), cursor)
    if kind == kinds.CALL:
        return calls.call(b, cursor)
    if kind == kinds.PARENTHESES:
        return value(b, cursor.operands[0])
    if kind in (kinds.NULLPTR, kinds.GNU_NULL):
        return ir.Const(type, 0)
    if kind == kinds.THIS:
        return folding.address(this(b))
    if kind in (kinds.SUBSCRIPT, kinds.COMPOUND_ASSIGNMENT):
        return _place(b, cursor)
    if kind == kinds.INIT_LIST and isinstance(type, ir.Scalar | ir.Pointer) and type not in b.types.records:
        return folding.convert(type, value(b, cursor.operands[0])) if cursor.operands else folding.constant(type, 0)
    if kind in (kinds.INIT_LIST, kinds.COMPOUND_LITERAL):
        return materialize(b, cursor)
    if kind == kinds.STATEMENT_EXPRESSION:
        return statements.statement_expression(b, cursor, type)
    if kind == kinds.BIT_CAST:
        return casts.reinterpret(place(b, cursor.operands[-1]), type)
    raise refuse(cursor)


def place(b: Builder, cursor: Cursor) -> ir.Place:
    """The object that an expression names, or a temporary that holds its value."""
    return _place(b, cursor) if is_place(cursor) else materialize(b, cursor)


def materialize(b: Builder, cursor: Cursor) -> ir.Place:
    type, source = b.type_of(cursor), inner(cursor)
    is_converted = source.kind == kinds.UNEXPOSED and len(source.operands) == 1
    if is_converted and isinstance(type, ir.Struct) and source.operands[0].type.kind == kinds.RECORD_TYPE:
        return casts.as_class(b, place(b, source.operands[0]), type)  # the base class of a temporary
    temporary = b.declare(type)
    objects.initialize(b, temporary, cursor)
    if b.types.needs_destroying(type):
        b.temporaries.append(Cleanup(temporary))
    return temporary


def discard(b: Builder, cursor: Cursor) -> None:
    cursor = inner(cursor)
    if cursor.kind == kinds.UNARY and cursor.unary_operator in ("++_", "--_"):
        operators.increment(b, cursor)
    elif cursor.kind in kinds.CASTS and cursor.type.kind == kinds.VOID_TYPE:
        for operand in cursor.operands[-1:]:
            discard(b, operand)
    elif is_place(cursor) or b.types.needs_destroying(b.type_of(cursor)):
        place(b, cursor)
    else:
        value(b, cursor)


def evaluated(b: Builder, cursor: Cursor) -> ir.Const:
    number = cursor.evaluate()
    if number is None:
        raise refuse(cursor)
    return folding.constant(b.type_of(cursor), number)


def this(b: Builder) -> ir.Place:
    if b.frame.object is None:
        raise Unsupported("`this` is not known here")
    return b.frame.object


def pointee(b: Builder, pointer: Cursor) -> ir.Place:
    """What a pointer points to, without taking the address of an object that is at hand."""
    source, type = inner(pointer), b.types.of(pointer.type.pointee)
    if source.kind == kinds.THIS:
        return this(b)
    if source.kind == kinds.UNARY and source.unary_operator == "&":
        return place(b, source.operands[0])
    if casts.is_class_pointer_cast(b, source):
        return casts.as_class(b, pointee(b, source.operands[-1]), type)
    return folding.deref(type, value(b, source))


def object_of(b: Builder, member: Cursor) -> ir.Place:
    """The object before the `.` or `->`, which may be an unwritten `this`."""
    base = written_object(member)
    if base is None:
        return this(b)
    return pointee(b, base) if base.type.kind == kinds.POINTER_TYPE else place(b, base)


def written_object(member: Cursor) -> Cursor | None:
    base = member.operands[0] if member.operands else None
    # Template arguments are children too, but only an object starts where the whole expression does.
    return None if base and base.extent.first not in (member.extent.first, 0, None) else base


def in_order(b: Builder, operands: Sequence[Callable[[], ir.Expr]], by_value: Sequence[bool] = ()) -> list[ir.Expr]:
    """Lowers operands left to right, as clang does, keeping a value that a later operand may change."""
    results: list[ir.Expr] = []
    ends: list[int] = []
    for lower in operands:
        results.append(lower())
        ends.append(len(b.block))
    for index in reversed(range(len(results) - 1)) if ends and ends[0] < len(b.block) else ():
        is_read = (not by_value or by_value[index]) and not isinstance(results[index].type, _AGGREGATES)
        results[index] = pinned(b, results[index], ends[index], is_read)
    return results


def pinned(b: Builder, expr: ir.Expr, position: int, is_read: bool) -> ir.Expr:
    """A value, or which object a place names, as it was before the statements from `position` on."""
    later = b.block[position:]
    if not later:
        return expr
    if is_read or not isinstance(expr, ir.Place):
        if not _may_change(expr, later):
            return expr
        held = b.variable(expr.type)
        b.block.insert(position, ir.Assign(b.location, held, expr))
        return held
    twin = copy.copy(expr)
    if isinstance(twin, ir.Deref):
        twin.pointer = pinned(b, twin.pointer, position, is_read=ir.name_of(twin.pointer) != "this")
    elif isinstance(twin, ir.Member | ir.Element | ir.Retyped):
        if isinstance(twin, ir.Element):
            twin.index = pinned(b, twin.index, position, is_read=True)
        twin.base = cast(ir.Place, pinned(b, twin.base, position, is_read=False))
    else:
        return expr
    return twin


def _may_change(expr: ir.Expr, later: list[ir.Stmt]) -> bool:
    read = [node for node in expr.walk() if isinstance(node, ir.Deref | ir.Global) or ir.name_of(node)]
    for statement in ir.walk(later) if read else ():
        if isinstance(statement, ir.Call):
            if any(not isinstance(node, ir.Var) or node.address_taken for node in read):
                return True
        elif isinstance(statement, ir.Assign):
            root = ir.root_of(statement.target)
            if root in read or not isinstance(root, ir.Var):
                return True
        elif isinstance(statement, ir.Intrinsic) and statement.outputs:
            return True
    return False


def _place(b: Builder, cursor: Cursor) -> ir.Place:
    kind = cursor.kind
    if kind in (kinds.NAME, kinds.MEMBER):
        found = accessors.place(b, cursor) if _has_accessors(cursor) else _named(b, cursor)
    elif kind == kinds.UNEXPOSED or kind in kinds.CASTS:
        found = casts.place(b, cursor)
    elif kind == kinds.PARENTHESES:
        found = _place(b, cursor.operands[0])
    elif kind == kinds.CALL:
        found = calls.call(b, cursor)
    elif kind == kinds.SUBSCRIPT:
        found = _subscript(b, cursor)
    elif kind == kinds.STRING:
        found = _string(b, cursor)
    else:
        found = operators.place(b, cursor)
    found = _qualified(found, cursor)
    return found if isinstance(found, ir.Place) else b.hold(found)


def _qualified(place: ir.Expr, cursor: Cursor) -> ir.Expr:
    """Marks a volatile place, unless it is a variable that threads cannot share."""
    if not isinstance(place, ir.Place) or not cursor.type.is_volatile:
        return place
    if isinstance(place, ir.Var | ir.Global):
        if not ir.is_on_chip(place) or not isinstance(place.type, ir.Scalar):
            return place
        place = ir.Deref(place.type, ir.AddressOf(place))
    marked = copy.copy(place)
    marked.is_volatile = True
    return marked


def _string(b: Builder, cursor: Cursor) -> ir.String:
    type = b.type_of(cursor)
    if not isinstance(type, ir.ArrayType) or type.element.size != 1:
        raise Unsupported("wide string literals are not modelled")
    return ir.String(type, unescape(os.fsencode(cursor.name)))


def _subscript(b: Builder, cursor: Cursor) -> ir.Place:
    base, index = sorted(cursor.operands, key=lambda operand: operand.type.kind != kinds.POINTER_TYPE)
    type = b.type_of(cursor)
    if base.type.kind != kinds.POINTER_TYPE:
        raise refuse(cursor)
    if base.kind == kinds.UNEXPOSED and isinstance(b.type_of(base.operands[0]), ir.ArrayType):
        array = place(b, base.operands[0])
        return ir.Element(type, array, value(b, index))
    pointer, position = in_order(b, [lambda: value(b, base), lambda: value(b, index)])
    return ir.Deref(type, ir.Offset(pointer.type, pointer, position, type.size))


def _named_value(b: Builder, cursor: Cursor, type: ir.Type) -> ir.Expr:
    target = cursor.referenced
    if isinstance(type, ir.Scalar) and cursor.type.is_const and target:
        # A constant, or a field of one; clang knows which.
        is_plain = target.kind in _VARIABLES or target.kind == kinds.FIELD and _is_path(cursor)
        if is_plain and (number := cursor.evaluate()) is not None:
            return _noted(b, target, folding.constant(type, number))
    return accessors.read(b, cursor) if _has_accessors(cursor) else _qualified(_named(b, cursor), cursor)


def _has_accessors(name: Cursor) -> bool:
    target = name.referenced if name.kind == kinds.MEMBER else None
    return bool(target and target.kind == kinds.VARIABLE and accessors.MARK in target.marks)


def _noted(b: Builder, declaration: Cursor, constant: ir.Const) -> ir.Const:
    """So that a debugger can show it."""
    if declaration.kind != kinds.FIELD and not b.frame.is_inlined:
        b.function.constants[declaration.name] = constant
    return constant


def _is_path(cursor: Cursor) -> bool:
    """Whether it is just names and dots, and so has no side effect."""
    while cursor.kind in (kinds.MEMBER, kinds.UNEXPOSED, kinds.PARENTHESES) and cursor.operands:
        cursor = cursor.operands[0]
    return bool(cursor.kind == kinds.NAME)


def _named(b: Builder, cursor: Cursor) -> ir.Expr:
    target = cursor.referenced
    if target is None:  # a template argument, whose child is what it stands for
        if len(cursor.operands) != 1:
            raise Unsupported("this depends on a template argument")
        argument = cursor.operands[0]
        return place(b, argument) if is_place(argument) else value(b, argument)
    if api.isInvalidDeclaration(target):
        raise b.unit.errors.rejected(target)
    if target.kind == kinds.FIELD:
        if (part := _computed_field(cursor, target)) is not None:
            return value(b, part)
        return _field(b, object_of(b, cursor), target)
    if (known := b.frame.variables.get(target.key)) is not None:
        return known
    if target.kind == kinds.ENUMERATOR:
        return _noted(b, target, evaluated(b, cursor))
    if target.kind in kinds.FUNCTIONS and not api.CXXMethod_isVirtual(target):
        return ir.FunctionRef(b.unit.declaration(target).function)
    if computation := _computation(target):
        return materialize(b, computation)
    # A lambda may use a local constant without capturing it.
    if target.kind in _VARIABLES and (is_static(target) or target.type.is_const):
        return as_named(b.unit.variable(target), target)
    raise Unsupported(f"`{target.name}` depends on code that is not modelled")


def _computation(variable: Cursor | None) -> Cursor | None:
    """What gives the value of a built-in variable, such as threadIdx, each time it is named."""
    is_built_in = variable and variable.kind == kinds.VARIABLE and variable.type.is_const
    return variable.initializer if variable and is_built_in and "computed" in variable.marks else None


def _computed_field(member: Cursor, field: Cursor) -> Cursor | None:
    if field.name not in _AXES or not member.operands or member.operands[0].kind != kinds.NAME:
        return None
    computation = _computation(member.operands[0].referenced)
    return computation.arguments[_AXES.index(field.name)] if computation else None


def as_named(storage: ir.Place, declaration: Cursor) -> ir.Place:
    """What a declaration's name means: for a reference, the object that it refers to."""
    if declaration.type.is_reference and isinstance(storage.type, ir.Pointer):
        return ir.Deref(storage.type.pointee, storage)
    return storage


def _field(b: Builder, object: ir.Place, field: Cursor) -> ir.Place:
    if isinstance(object.type, ir.Scalar):  # the bits of a packed number
        return ir.Retyped(b.type_of(field), object)
    record = b.types.records.get(object.type)
    path = record and record.path_to_field(field)
    if not path:
        raise Unsupported(f"the field `{field.name}` of `{object.type.name}` is not modelled")
    return as_named(folding.members(object, path), field)

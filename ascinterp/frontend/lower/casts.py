"""Conversions. libclang does not say which kind a cast is, so the two types decide."""

from __future__ import annotations

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.lower import expressions, folding
from ascinterp.frontend.lower.builder import Builder
from ascinterp.frontend.problems import Unsupported
from ascinterp.lexer import regex

_SPACE = regex(rb"(?:\w+_cast\s*<|\()[\w\s]*?\b__(ssbuf|ubuf|cbuf)__")


def value(b: Builder, cursor: Cursor, type: ir.Type) -> ir.Expr:
    operands = cursor.operands
    if cursor.kind == kinds.UNEXPOSED and len(operands) != 1:
        # `T()`, a type trait, offsetof; anything else here is what clang left of an error.
        is_null = isinstance(type, ir.Pointer) and not operands
        return ir.Const(type, 0) if is_null else expressions.evaluated(b, cursor)
    operand = operands[-1]
    if type is ir.VOID:
        expressions.discard(b, operand)
        return ir.Const(ir.VOID, 0)
    source = b.type_of(operand)
    if cursor.type.kind == operand.type.kind == kinds.MEMBER_POINTER_TYPE and cursor.type.key != operand.type.key:
        raise Unsupported("converting a pointer to a member is not modelled")
    if isinstance(type, ir.Pointer) and (pointer := _on_chip_pointer(b, cursor, type)):
        return pointer
    if source is type:  # clang puts the conversion that a cast asks for below it, as an implicit one
        return _as_written(cursor, expressions.value(b, operand))
    if isinstance(source, ir.ArrayType) and isinstance(type, ir.Pointer):
        return ir.AddressOf(expressions.place(b, operand), type)
    if source is ir.FUNCTION:
        return function_pointer(b, operand)
    if isinstance(type, ir.Handle) or cursor.kind != kinds.UNEXPOSED and expressions.is_place(operand):
        return place(b, cursor)
    if not isinstance(source, ir.Scalar | ir.Pointer):
        raise expressions.refuse(cursor)
    converted = expressions.value(b, operand)
    if isinstance(type, ir.Pointer) and isinstance(source, ir.Pointer) and is_class_pointer_cast(b, cursor):
        moved = folding.address(as_class(b, folding.deref(source.pointee, converted), type.pointee))
        if isinstance(converted, ir.AddressOf) or ir.name_of(converted) == "this":
            return moved
        return ir.Select(type, ir.Convert(ir.BOOL, converted), moved, ir.Const(type, 0))
    return _as_written(cursor, folding.convert(type, converted))


def _on_chip_pointer(b: Builder, cast: Cursor, type: ir.Pointer) -> ir.Expr | None:
    """A number cast to a pointer, where only the qualifier in the cast's text says which memory it is in.

    A plain number is otherwise taken for an address in UB, and 0 for null.
    """
    number = cast.operands[-1]
    while number.kind == kinds.UNEXPOSED and len(number.operands) == 1:
        number = number.operands[0]
    if cast.kind == kinds.UNEXPOSED or not isinstance(b.types.describe(number.type), ir.Scalar):
        return None
    file, _, _, start = cast.extent.start.expanded()
    written = _SPACE.match(b.unit.parse.contents(file), start) if file else None
    if not written:
        return None
    space = written[1].decode()
    is_zero_in_library = "checkout" in b.function.qualifiers and number.evaluate() == 0
    if space != "ssbuf" and not is_zero_in_library:
        return None
    return ir.Convert(type, expressions.value(b, number), is_explicit=True, space=space)


def _as_written(cursor: Cursor, result: ir.Expr) -> ir.Expr:
    if cursor.kind != kinds.UNEXPOSED and isinstance(result, ir.Convert):
        return ir.Convert(result.type, result.operand, is_explicit=True)
    return result


def place(b: Builder, cursor: Cursor) -> ir.Place:
    """A cast to a reference."""
    source, type = expressions.place(b, cursor.operands[-1]), b.type_of(cursor)
    cast = reinterpret(source, type) if cursor.kind == kinds.REINTERPRET_CAST else as_class(b, source, type)
    if not isinstance(cast, ir.Retyped) or _element(cast.base.type) in (None, _element(type)) or not _element(type):
        return cast
    # A tensor knows its element type at run time, so this is a new tensor, and no other name for the old one.
    if not cursor.type.is_const and "checkout" not in b.function.qualifiers:
        raise Unsupported("casting a tensor to a reference of another type is not modelled; use ReinterpretCast")
    result = b.variable(type)
    call = ir.Function("ReinterpretCast", "ReinterpretCast", b.location, frozenset({"library", "aicore"}))
    call.op = "tensor.ReinterpretCast"
    b.emit(ir.Intrinsic(b.location, call.op, call, {"self": cast.base}, {"Element": _element(type)}, (), result))
    copy = b.declare(type)
    b.assign(copy, result)
    return copy


def _element(type: ir.Type) -> ir.Scalar | None:
    """Of a tensor."""
    if not isinstance(type, ir.Handle) or not type.name.partition("<")[0].endswith(("LocalTensor", "GlobalTensor")):
        return None
    element = type.arguments.get("T")
    return element if isinstance(element, ir.Scalar) else None


def function_pointer(b: Builder, function: Cursor) -> ir.Expr:
    function = expressions.inner(function)
    if function.kind == kinds.UNARY:
        return expressions.value(b, function.operands[0])
    found = expressions.value(b, function)
    return found.pointer if isinstance(found, ir.Deref) else found


def is_class_pointer_cast(b: Builder, cursor: Cursor) -> bool:
    """Whether a pointer goes up or down a class hierarchy."""
    if cursor.kind not in (kinds.UNEXPOSED, kinds.STATIC_CAST, kinds.C_CAST) or not cursor.operands:
        return False
    ends = [b.types.describe(end.type) for end in (cursor, cursor.operands[-1])]
    first, second = (b.types.records.get(end.pointee) if isinstance(end, ir.Pointer) else None for end in ends)
    if not first or not second:
        return False
    both_handles = isinstance(first.type, ir.Handle) and isinstance(second.type, ir.Handle)
    return both_handles or first.path_to(second.type) is not None or second.path_to(first.type) is not None


def as_class(b: Builder, source: ir.Place, type: ir.Type) -> ir.Place:
    """An object as its base or derived class; as any other type, its bytes."""
    if source.type is type:
        return source
    given, wanted = b.types.records.get(source.type), b.types.records.get(type)
    if given and wanted:
        if up := given.path_to(type):
            return folding.members(source, up)
        if down := wanted.path_to(source.type):
            return _enclosing(source, type, down)
        if isinstance(type, ir.Handle) and (handle := _handle_in(b, source)):
            return reinterpret(handle, type)
    return reinterpret(source, type)


def reinterpret(source: ir.Place, type: ir.Type) -> ir.Place:
    if source.type is type:
        return source
    if isinstance(type, ir.Handle) and isinstance(source.type, ir.Handle):
        return ir.Retyped(type, source)
    if isinstance(source.type, ir.Handle):
        raise Unsupported(f"reading `{source.type.name}` as `{type.name}` is not modelled")
    return ir.Deref(type, ir.Convert(ir.pointer_to(type), folding.address(source)))


def _handle_in(b: Builder, source: ir.Place) -> ir.Place | None:
    """The handle that an object is, or derives from."""
    if isinstance(source.type, ir.Handle):
        return source
    bases = (ir.Member(source, part.field) for part in b.types.records[source.type].parts if part.is_base)
    return next(filter(None, (_handle_in(b, base) for base in bases)), None)


def _enclosing(base: ir.Place, type: ir.Type, path: list[ir.Field]) -> ir.Place:
    pointer = folding.address(base)
    if offset := sum(field.offset for field in path):
        pointer = ir.Offset(ir.pointer_to(type), pointer, ir.Const(ir.INT64, -offset), 1)
    return ir.Deref(type, ir.Convert(ir.pointer_to(type), pointer))

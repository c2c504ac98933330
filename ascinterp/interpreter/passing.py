"""Turns the interpreter's values into those that operations take, and back. docs/extending.md has the table."""

from __future__ import annotations

import os
from collections import namedtuple
from collections.abc import Callable
from functools import cache
from typing import Any

from ascinterp import ir
from ascinterp.interpreter import layout, objects, pointers
from ascinterp.interpreter.context import unsupported
from ascinterp.interpreter.expressions import Expressions
from ascinterp.interpreter.pointers import NULL, Bare, BufferView, PointerValue, Recast
from ascinterp.interpreter.writer import Writer
from ascinterp.machine.memory import Address
from ascinterp.machine.numbers import UninitValue


def outward(x: Expressions, expr: ir.Expr, space: str = "") -> str:
    """Source for a value as an operation receives it."""
    type, w = expr.type, x.w
    if isinstance(type, ir.Enum):
        if isinstance(expr, ir.Const):
            return w.name(type.names.get(int(expr.value), int(expr.value)))
        name = w.temporary()
        return f"{w.name(type.names)}.get({name} := {x.value(expr)}, {name})"
    if isinstance(type, ir.Pointer):
        if isinstance(expr, ir.AddressOf) and isinstance(expr.place, ir.String):
            return w.name(_text(expr.place.text))
        start, distance = (expr.pointer, x.distance(expr)) if isinstance(expr, ir.Offset) else (expr, "0")
        return w.call(target_of, x.value(start), distance, w.name(type.pointee), w.name(space))
    if isinstance(expr, ir.Const) and isinstance(type, ir.Scalar) and type.kind != "float":
        return x.integer(expr, is_followed=False).code
    if not layout.is_compound(type):
        return x.value(expr)
    assert isinstance(expr, ir.Place)
    spot = x.spot(expr)
    snapshot = w.call(reader(type), spot.block, spot.offset)
    if isinstance(expr, ir.Global) and expr.is_constant:
        memo = w.name([])
        return f"({memo} or {memo}.append({snapshot}) or {memo})[0]"
    return snapshot


def target_of(pointer: PointerValue, distance: int, type: ir.Type, space: str) -> Any:
    """An Address; None for null; or a local array's elements, from here on."""
    block = pointer[0]
    if block.__class__ is BufferView and distance.__class__ is int:
        return Address.of(block.buffer, pointer[1] + distance)
    block, offset = pointers.move(pointer, distance, type)
    if isinstance(block, BufferView):
        return Address.of(block.buffer, offset)
    if isinstance(block, Bare):  # on chip, 0 is an address like any other
        return pointers.bare_address(offset, space) if offset or space in pointers.MEMORIES else None
    cells = block.cells if isinstance(block, Recast) else block
    if not isinstance(cells, list):
        raise unsupported("passing a function to this call")
    end = offset + type.size
    for whole, start in layout.enclosing(cells[-1], offset):
        if isinstance(whole, ir.ArrayType) and ir.innermost(whole).size == ir.innermost(type).size:
            end = max(end, start + whole.size)
    elements = [reader(type)(block, position) for position in range(offset, end, type.size or 1)]
    return _text(bytes(map(int, elements))) if type is ir.CHAR else elements


def _text(data: bytes) -> str:
    return os.fsdecode(data.partition(b"\0")[0])


@cache
def reader(type: ir.Type) -> Callable[[Any, int], Any]:
    """A function that takes a snapshot of an object, given its block and offset."""
    if isinstance(type, ir.ArrayType):
        read, size = reader(type.element), type.element.size
        return lambda block, offset: tuple([read(block, offset + index * size) for index in range(type.count)])
    x = Expressions(Writer(), repr)
    pointer = ir.Var("", ir.pointer_to(type))
    x.unpacked.add(pointer)
    name, object = x.variable(pointer), ir.Deref(type, pointer)
    with x.w.block(f"def read({name}_block, {name}_offset):"):
        if isinstance(type, ir.Struct):
            members = _members(object)
            shape = namedtuple("Struct", [member.field.name for member in members], rename=True)  # type: ignore[misc]
            values = "".join(f"{outward(x, member)}, " for member in members)
            x.w.line(f"return tuple.__new__({x.w.name(shape)}, ({values}))")
        else:
            x.w.line(f"return {outward(x, object)}")
    built: Callable[[Any, int], Any] = x.w.build("read", "<snapshot>")
    return built


def _members(object: ir.Place) -> list[ir.Member]:
    """Fields as the source names them: those of bases and anonymous members are included."""
    fields = object.type.fields if isinstance(object.type, ir.Struct) else []
    members = [ir.Member(object, field) for field in fields]
    return [inner for member in members for inner in ([member] if member.field.name else _members(member))]


def inward(x: Expressions, place: ir.Place, code: str) -> None:
    """Stores what an operation gave."""
    type, w = place.type, x.w
    if layout.is_compound(type):
        w.line(w.call(write_back, x.spot(place).pointer, w.name(type), code))
    else:
        x.store(place, w.call(taken, code, w.name(type)) if needs_taking(type) else code)


def needs_taking(type: ir.Type) -> bool:
    return isinstance(type, ir.Pointer | ir.Enum | ir.Struct | ir.ArrayType)


def taken(value: Any, type: ir.Type) -> Any:
    if isinstance(type, ir.Enum) and isinstance(value, str):
        return next(number for number, name in type.names.items() if name == value)
    if not isinstance(type, ir.Pointer):
        return value
    if value is None:
        return NULL
    if isinstance(value, int | UninitValue):
        return pointers.to_pointer(value, type.pointee)
    cells = objects.zero_cells(type.pointee).copy()  # a pointer to a handle or a struct comes as that value
    write_back((cells, 0), type.pointee, value)
    return cells, 0


def write_back(pointer: PointerValue, type: ir.Type, value: Any) -> None:
    block, offset = pointers.retype(pointer, type)
    if isinstance(type, ir.ArrayType):
        for index, element in enumerate(value):
            write_back((block, offset + index * type.element.size), type.element, element)
    elif isinstance(type, ir.Struct):
        for field, part in zip(type.named_fields(), value, strict=True):
            if field.bits:
                objects.write_bits((block, offset + field.offset), field, part)
            else:
                write_back((block, offset + field.offset), field.type, part)
    else:
        block[offset] = taken(value, type)

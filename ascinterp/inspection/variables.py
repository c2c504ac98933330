"""Reads the variables of a running function, and the memory that they point to. No check sees these reads."""

import operator
from collections.abc import Callable
from types import FrameType
from typing import Any

from ascinterp import ir
from ascinterp.interpreter import layout, pointers
from ascinterp.interpreter.arithmetic import divide_floats, to_integer
from ascinterp.interpreter.expressions import is_float, is_in_cells
from ascinterp.interpreter.integers import bounds
from ascinterp.interpreter.objects import statics
from ascinterp.interpreter.pointers import NULL, Bare, BufferView, PointerValue, Recast
from ascinterp.machine.core import Core, Fault
from ascinterp.machine.memory import Buffer, Memory
from ascinterp.machine.numbers import UninitValue, round_to

Spot = ir.Var | PointerValue  # a variable that has no address, or a place in a block
Peek = Callable[[Memory, int, int], tuple[bytes, int]]  # the bytes at an offset, and their worst tag

_COMPARISONS = {"<": "lt", ">": "gt", "<=": "le", ">=": "ge", "==": "eq", "!=": "ne"}
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "&": "and_", "|": "or_", "^": "xor"}


class Unreadable(Exception):
    """There is no such value just now. The message says why."""


def peek_memory(memory: Memory, offset: int, size: int) -> tuple[bytes, int]:
    if not 0 <= offset <= memory.data.size - size:
        raise Unreadable(f"byte {offset:,} is outside `{memory.whole.name}`, which has {memory.data.size:,}")
    part = slice(offset, offset + size)
    return memory.data[part].tobytes(), 0 if memory.uninit_tags is None else int(memory.uninit_tags[part].max())


class FrameVariables:
    """Those of one call, as they are now."""

    def __init__(self, core: Core, frame: FrameType, peek: Peek = peek_memory) -> None:
        self.core, self.frame = core, frame
        self.peek = peek
        self.function: ir.Function = frame.f_globals["FUNCTION"]
        self.names: dict[ir.Var, str] = frame.f_globals["VARIABLES"]
        self._held = frame.f_locals

    def is_bound(self, variable: ir.Var) -> bool:
        if ir.is_on_chip(variable):
            return variable in self.core.state(statics)
        return self.names.get(variable) in self._held

    def locate(self, place: ir.Place) -> Spot:
        match place:
            case ir.Var() if not ir.is_on_chip(place):
                return (self._variable(place), 0) if is_in_cells(place) else place
            case ir.Deref():
                return pointer_of(self.value(place.pointer))
            case ir.Member():
                block, offset = self._in_block(place.base)
                return block, offset + place.field.offset
            case ir.Element():
                block, offset = self._in_block(place.base)
                return block, offset + int(self.number(place.index)) * place.type.size
            case ir.Retyped():
                return self.locate(place.base)
            case ir.String():
                return [*place.text.ljust(place.type.size, b"\0"), place.type], 0
        assert isinstance(place, ir.Var | ir.Global)
        return self._static(place)

    def _variable(self, variable: ir.Var) -> Any:
        if self.names.get(variable) not in self._held:
            raise Unreadable(f"`{variable.name}` has no value yet")
        return self._held[self.names[variable]]

    def _in_block(self, place: ir.Place) -> PointerValue:
        spot = self.locate(place)
        assert not isinstance(spot, ir.Var)
        return spot

    def _static(self, variable: ir.Var | ir.Global) -> PointerValue:
        known: dict[object, Any] = self.core.state(statics)
        if isinstance(variable, ir.Global) and variable.initializer and variable in variable.initializer.derived:
            known = variable.initializer.derived
        if variable not in known:
            raise Unreadable(f"`{variable.name}` has not been used yet")
        return known[variable] if ir.is_on_chip(variable) else (known[variable], 0)

    def buffer_of(self, block: Any) -> Buffer | None:
        """None for a local object."""
        if block is NULL[0]:
            raise Unreadable("the pointer is null")
        if isinstance(block, Bare):
            return self.core.memory("UB").whole
        return block.buffer if isinstance(block, BufferView) else None

    def load(self, spot: Spot, type: ir.Type) -> Any:
        """A number, pointer or handle."""
        if isinstance(spot, ir.Var):
            return self._variable(spot)
        block, offset = spot
        try:
            if block.__class__ is not list and (buffer := self.buffer_of(block)):
                data, tag = self.peek(buffer.memory, offset, type.size)
                value = pointers.decode(type, data)
                return UninitValue(value, tag) if tag else value
            cells = cells_of(block, offset, type.size)
            if layout.is_inside(cells[-1], offset, type):
                return cells[offset]
            return Recast(cells, type, 0)[offset]
        except Fault as fault:
            raise Unreadable(fault.finding.message) from None

    def load_bits(self, spot: PointerValue, field: ir.Field) -> int:
        assert field.bits and isinstance(field.type, ir.Scalar)
        (block, offset), (shift, width) = spot, field.bits
        parts = [plain(self.load((block, offset + index), ir.UINT8)) for index in range((shift + width + 7) // 8)]
        value = int.from_bytes(bytes(parts), "little") >> shift & (1 << width) - 1
        sign = 1 << width - 1
        return (value ^ sign) - sign if field.type.kind == "int" else value

    def number(self, expr: ir.Expr) -> Any:
        return plain(self.value(expr))

    def value(self, expr: ir.Expr) -> Any:
        match expr:
            case ir.Member() if expr.field.bits:
                return self.load_bits(self._in_block(expr), expr.field)
            case ir.Place():
                return self.load(self.locate(expr), expr.type)
            case ir.Const():
                return NULL if isinstance(expr.type, ir.Pointer) else expr.value
            case ir.AddressOf():
                return self.locate(expr.place)
            case ir.Offset():
                block, offset = pointer_of(self.value(expr.pointer))
                return block, offset + ir.INT64.wrap(int(self.number(expr.index)) * expr.scale)
            case ir.Convert():
                return convert(self.value(expr.operand), expr.type)
            case ir.Select():
                return self.value(expr.then if self.number(expr.condition) else expr.otherwise)
            case ir.Unary():
                return apply_unary(expr.op, self.number(expr.operand), expr.type)
            case ir.Binary():
                left = self.number(expr.left)
                if expr.op in ("&&", "||"):
                    return bool(left) if bool(left) == (expr.op == "||") else bool(self.number(expr.right))
                return apply_binary(expr.op, left, self.number(expr.right), expr.type)
        raise Unreadable("it is a function")


def cells_of(block: Any, offset: int, size: int) -> list[Any]:
    """The local object that holds these bytes."""
    cells = block.cells if isinstance(block, Recast) else block
    if not isinstance(cells, list):
        raise Unreadable("the pointer leads to no object")
    if not 0 <= offset < len(cells) - size:
        raise Unreadable(f"byte {offset:,} is outside a local `{cells[-1].name}`")
    return cells


def pointer_of(value: Any) -> PointerValue:
    if not isinstance(value, tuple):
        raise Unreadable("nothing has set the pointer")
    return value


def plain(value: Any) -> Any:
    """A number without what the checks attach to it. A pointer gives its address."""
    if isinstance(value, UninitValue):
        return value.value
    if value.__class__ is tuple:
        return int(pointers.to_number(value))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value) if isinstance(value, float) else int(value)
    return value


def convert(value: Any, type: ir.Type) -> Any:
    if isinstance(type, ir.Pointer):
        return value if isinstance(value, tuple) else pointers.to_pointer(value, type.pointee)
    assert isinstance(type, ir.Scalar)
    if isinstance(value, tuple) and type.size == 8:
        return pointers.to_number(value)
    number = plain(value)
    if type.kind == "bool":
        return number != 0
    if is_float(type):
        return round_to(type, number)
    if isinstance(number, float):
        return to_integer(number, *bounds(type))
    return value if isinstance(value, int) and type.wrap(number) == number else type.wrap(number)


def apply_unary(op: str, value: Any, type: ir.Type) -> Any:
    if op == "!":
        return not value
    return convert(~value if op == "~" else -value, type)


def apply_binary(op: str, left: Any, right: Any, type: ir.Type) -> Any:
    """As C does it, on operands that are already converted."""
    if op in _COMPARISONS:
        return getattr(operator, _COMPARISONS[op])(left, right)
    if op in _ARITHMETIC:
        return convert(getattr(operator, _ARITHMETIC[op])(left, right), type)
    if op in ("<<", ">>"):
        if not 0 <= right < 8 * type.size:
            raise Unreadable(f"a {8 * type.size}-bit number cannot be shifted by {right}")
        return convert(left << right if op == "<<" else left >> right, type)
    if is_float(type):
        return convert(divide_floats(left, right), type)
    if not right:
        raise Unreadable("it divides by zero")
    quotient = ir.quotient(left, right)
    return convert(quotient if op == "/" else left - quotient * right, type)

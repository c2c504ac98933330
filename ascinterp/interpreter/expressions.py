"""IR expressions as Python source. Integers carry their range, so that most need no wrapping."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ascinterp import ir
from ascinterp.interpreter import arithmetic, layout, objects, pointers
from ascinterp.interpreter.writer import Writer
from ascinterp.machine.numbers import round_to

_COMPARISONS = ("<", ">", "<=", ">=", "==", "!=")


class Integer(NamedTuple):
    code: str
    low: int
    high: int


class PlaceCode(NamedTuple):
    """A place in a block. `block` is evaluated first, and may bind a name that `base` uses."""

    block: str
    base: str = ""
    distance: int = 0
    is_local: bool = False  # the block is certainly a list

    @property
    def offset(self) -> str:
        return f"{self.base} + {self.distance}" if self.base and self.distance else self.base or str(self.distance)

    @property
    def pointer(self) -> str:
        return f"({self.block}, {self.offset})"


def bounds(type: ir.Type) -> tuple[int, int]:
    assert isinstance(type, ir.Scalar)
    bits = 1 if type.kind == "bool" else 8 * type.size
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if type.kind == "int" else (0, (1 << bits) - 1)


def is_float(type: ir.Type) -> bool:
    return isinstance(type, ir.Scalar) and type.kind == "float"


def is_in_cells(variable: ir.Var) -> bool:
    return variable.address_taken or layout.is_compound(variable.type)


class Expressions:
    def __init__(self, writer: Writer, link: Callable[[ir.Function], str]) -> None:
        self.w = writer
        self._link = link
        self._variables: dict[ir.Var, str] = {}
        self.unpacked: set[ir.Var] = set()  # pointers that never change, held as NAME_block and NAME_offset

    def variable(self, variable: ir.Var) -> str:
        return self._variables.setdefault(variable, f"v{len(self._variables)}")

    # Values.

    def value(self, expr: ir.Expr) -> str:
        type = expr.type
        if isinstance(type, ir.Scalar) and type.kind != "float":
            return self.integer(expr).code
        match expr:
            case ir.Const():
                return self._float(float(expr.value)) if is_float(type) else self.w.name(objects.zero(type))
            case ir.Place():
                return self.load(expr)
            case ir.AddressOf():
                return self._address(expr)
            case ir.FunctionRef():
                return self.w.name((expr.function, 0))
            case ir.Offset():
                return self.w.call(pointers.move, self.value(expr.pointer), self.distance(expr), self._pointee(expr))
            case ir.Select():
                return f"({self.value(expr.then)} if {self.test(expr.condition)} else {self.value(expr.otherwise)})"
            case ir.Convert():
                return self._to_float(expr) if is_float(type) else self._to_pointer(expr)
            case ir.Unary():
                return f"(-{self.value(expr.operand)})"
        assert isinstance(expr, ir.Binary)
        left, right = self.value(expr.left), self.value(expr.right)
        exact = self.w.call(arithmetic.divide_floats, left, right) if expr.op == "/" else f"({left} {expr.op} {right})"
        return exact if type is ir.FLOAT64 else self._rounded(exact, type)

    def test(self, expr: ir.Expr) -> str:
        """A value of which only the truth matters."""
        if isinstance(expr, ir.Unary) and expr.op == "!":
            return f"(not {self.test(expr.operand)})"
        if isinstance(expr, ir.Convert) and expr.type is ir.BOOL and isinstance(expr.operand.type, ir.Scalar):
            return self.value(expr.operand)
        return self.value(expr)

    def distance(self, expr: ir.Offset) -> str:
        """In bytes. An index of 64 bits wraps as the address would."""
        index = self.integer(expr.index)
        if index.low == index.high:
            return str(ir.INT64.wrap(index.low * expr.scale))
        return f"{self._wrapped(index, ir.INT64).code} * {expr.scale}"

    def _float(self, number: float) -> str:
        return f"({number!r})" if math.isfinite(number) else self.w.name(number)

    def _rounded(self, code: str, type: ir.Type) -> str:
        if type is ir.FLOAT32:
            return self.w.call(arithmetic.to_float32, code)
        return self.w.call(arithmetic.to_float, code, self.w.name(type))

    def _to_float(self, expr: ir.Convert) -> str:
        operand = expr.operand
        assert isinstance(expr.type, ir.Scalar)
        if isinstance(operand, ir.Const):
            return self._float(round_to(expr.type, operand.value))
        is_exact = is_float(operand.type) and operand.type.size < expr.type.size
        return self.value(operand) if is_exact else self._rounded(self.value(operand), expr.type)

    def _pointee(self, expr: ir.Expr) -> str:
        assert isinstance(expr.type, ir.Pointer)
        return self.w.name(expr.type.pointee)

    def _to_pointer(self, expr: ir.Convert) -> str:
        convert = pointers.retype if isinstance(expr.operand.type, ir.Pointer) else pointers.to_pointer
        return self.w.call(convert, self.value(expr.operand), self._pointee(expr))

    def _address(self, expr: ir.AddressOf) -> str:
        place = expr.place
        if isinstance(place, ir.Element) and not isinstance(place.index, ir.Const) or _is_past_end(place):
            # Only an access must be in range; an address may be one past the end.
            assert isinstance(place, ir.Element)
            return self.value(ir.Offset(expr.type, ir.AddressOf(place.base, expr.type), place.index, place.type.size))
        return self.spot(place).pointer

    # Integers.

    def integer(self, expr: ir.Expr) -> Integer:
        match expr:
            case ir.Const():
                number = int(expr.value)
                return Integer(f"({bool(number) if expr.type is ir.BOOL else number})", number, number)
            case ir.Place():
                return Integer(self.load(expr), *bounds(expr.type))
            case ir.Select():
                then, otherwise = self.integer(expr.then), self.integer(expr.otherwise)
                code = f"({then.code} if {self.test(expr.condition)} else {otherwise.code})"
                return Integer(code, min(then.low, otherwise.low), max(then.high, otherwise.high))
            case ir.Convert():
                return self._to_integer(expr.operand, expr.type)
            case ir.Unary():
                code, low, high = self.integer(expr.operand)
                if expr.op == "!":
                    return Integer(f"({code} == 0)", 0, 1)
                start = 0 if expr.op == "-" else -1
                return self._wrapped(Integer(f"({start} - {code})", start - high, start - low), expr.type)
        assert isinstance(expr, ir.Binary)
        if expr.op in ("&&", "||"):
            return Integer(
                f"({self.value(expr.left)} {'and' if expr.op == '&&' else 'or'} {self.value(expr.right)})", 0, 1
            )
        if expr.op in _COMPARISONS:
            return Integer(f"({self._number(expr.left)} {expr.op} {self._number(expr.right)})", 0, 1)
        if isinstance(expr.left.type, ir.Pointer):
            return Integer(f"({self._number(expr.left)} - {self._number(expr.right)})", *bounds(expr.type))
        return self._wrapped(
            self._exact(expr.op, self.integer(expr.left), self.integer(expr.right), expr.type), expr.type
        )

    def _number(self, expr: ir.Expr) -> str:
        if isinstance(expr.type, ir.Pointer):
            return "0" if isinstance(expr, ir.Const) else self.w.call(pointers.to_number, self.value(expr))
        return self.value(expr)

    def _to_integer(self, operand: ir.Expr, type: ir.Type) -> Integer:
        if type is ir.BOOL:
            return Integer(f"({self._number(operand)} != 0)", 0, 1)
        if is_float(operand.type):
            low, high = bounds(type)
            return Integer(self.w.call(arithmetic.to_integer, self.value(operand), str(low), str(high)), low, high)
        if isinstance(operand.type, ir.Pointer):
            return self._wrapped(Integer(self._number(operand), *bounds(ir.UINT64)), type)
        return self._wrapped(self.integer(operand), type)

    def _exact(self, op: str, left: Integer, right: Integer, type: ir.Type) -> Integer:
        """The result before it wraps."""
        bits = 8 * type.size
        if op in ("<<", ">>") and not 0 <= right.low <= right.high < bits:
            right = Integer(self.w.call(arithmetic.shift_count, right.code, str(bits)), 0, bits - 1)
        if op in ("/", "%"):
            if left.low >= 0 and right.low > 0:
                high = left.high // right.low if op == "/" else min(left.high, right.high - 1)
                return Integer(f"({left.code} {'//' if op == '/' else op} {right.code})", 0, high)
            code = self.w.call(arithmetic.divide if op == "/" else arithmetic.remainder, left.code, right.code)
            largest = max(left.high, -left.low)
            return Integer(code, 0 if min(left.low, right.low) >= 0 else -largest, largest)
        code = f"({left.code} {op} {right.code})"
        if op in _MONOTONIC:
            corners = [_MONOTONIC[op](a, b) for a in left[1:] for b in right[1:]]
            return Integer(code, min(corners), max(corners))
        if op == "&" and (positive := [side.high for side in (left, right) if side.low >= 0]):
            return Integer(code, 0, min(positive))
        return Integer(code, *bounds(type))

    def _wrapped(self, number: Integer, type: ir.Type) -> Integer:
        low, high = bounds(type)
        if low <= number.low and number.high <= high:
            return number
        if low == 0:
            return Integer(f"({number.code} & {high})", low, high)
        return Integer(f"(({number.code} + {-low} & {high - low}) - {-low})", low, high)

    # Places.

    def load(self, place: ir.Place) -> str:
        """Also serves as the target of an assignment, but for a bit-field."""
        if isinstance(place, ir.Retyped):
            return self.load(place.base)
        if isinstance(place, ir.Var) and not is_in_cells(place) and not objects.is_on_chip(place):
            return self.variable(place)
        spot = self.spot(place)
        if isinstance(place, ir.Member) and place.field.bits:
            return self.w.call(objects.read_bits, spot.pointer, self.w.name(place.field))
        return f"{spot.block}[{spot.offset}]"

    def store(self, place: ir.Place, code: str) -> None:
        if isinstance(place, ir.Member) and place.field.bits:
            self.w.line(self.w.call(objects.write_bits, self.spot(place).pointer, self.w.name(place.field), code))
        else:
            self.w.line(f"{self.load(place)} = {code}")

    def spot(self, place: ir.Place) -> PlaceCode:
        match place:
            case ir.Var() | ir.Global() if objects.is_on_chip(place):
                return self._split(self.w.call(objects.on_chip, "core", self.w.name(place)))
            case ir.Var():
                return PlaceCode(self.variable(place), is_local=True)
            case ir.Global():
                assert place.initializer
                cells = self.w.call(objects.static_cells, "core", self.w.name(place), self._link(place.initializer))
                return PlaceCode(cells, is_local=True)
            case ir.String():
                cells_of_text: list[Any] = [*place.text.ljust(place.type.size, b"\0"), place.type]
                return PlaceCode(self.w.name(cells_of_text), is_local=True)
            case ir.Retyped():
                return self.spot(place.base)
            case ir.Member():
                return self._member(place)
            case ir.Element():
                return self._element(place)
        assert isinstance(place, ir.Deref)
        if isinstance(place.pointer, ir.Var) and place.pointer in self.unpacked:
            name = self.variable(place.pointer)
            return PlaceCode(f"{name}_block", f"{name}_offset")
        return self._split(self.value(place.pointer))

    def _split(self, pointer: str) -> PlaceCode:
        if pointer.isidentifier():
            return PlaceCode(f"{pointer}[0]", f"{pointer}[1]")
        name = self.w.temporary()
        return PlaceCode(f"({name} := {pointer})[0]", f"{name}[1]")

    def _member(self, place: ir.Member) -> PlaceCode:
        base = self.spot(place.base)
        spot = base._replace(distance=base.distance + place.field.offset)
        if isinstance(place.base.type, ir.Struct) and place.base.type.is_union and not place.field.bits:
            return self._split(self.w.call(pointers.retype, spot.pointer, self.w.name(place.type)))
        return spot

    def _element(self, place: ir.Element) -> PlaceCode:
        base, (code, low, high), array = self.spot(place.base), self.integer(place.index), place.base.type
        assert isinstance(array, ir.Array)
        if array.count <= 1 and not base.is_local:  # such an array may stand for as many as follow it
            distance = f"{code} * {place.type.size}"
            return self._split(self.w.call(pointers.move, base.pointer, distance, self.w.name(place.type)))
        if low == high and 0 <= low < array.count:
            return base._replace(distance=base.distance + low * place.type.size)
        name = self.w.temporary()
        slow = self.w.call(objects.checked, name, str(array.count), self.w.name(ir.name_of(place)))
        step = f"({name} if ({name} := {code}).__class__ is int and 0 <= {name} < {array.count} else {slow})"
        return base._replace(base=f"{base.base or 0} + {step} * {place.type.size}")


def _is_past_end(place: ir.Place) -> bool:
    if not isinstance(place, ir.Element) or not isinstance(place.index, ir.Const):
        return False
    return isinstance(place.base.type, ir.Array) and not 0 <= place.index.value < place.base.type.count


_MONOTONIC: dict[str, Callable[[int, int], int]] = {
    "+": int.__add__,
    "-": int.__sub__,
    "*": int.__mul__,
    "<<": int.__lshift__,
    ">>": int.__rshift__,
}

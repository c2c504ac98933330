"""IR expressions as Python source."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from ascinterp import ir
from ascinterp.interpreter import arithmetic, integers, layout, objects, pointers
from ascinterp.interpreter.integers import IntegerCode, bounds
from ascinterp.interpreter.writer import Writer
from ascinterp.machine.numbers import round_to

_COMPARISONS = ("<", ">", "<=", ">=", "==", "!=")
_pack_float32, _unpack_float32 = struct.Struct("f").pack, struct.Struct("f").unpack
_DEEPEST = 20  # levels of one Python expression; its parser allows 200 brackets, and a level takes several
_LARGEST_UNWRAPPED = 1 << 130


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
        self._depth = 0

    def variable(self, variable: ir.Var) -> str:
        return self._variables.setdefault(variable, f"v{len(self._variables)}")

    def _leave(self, code: str) -> str:
        """Ends a level of an expression, whose source this is."""
        self._depth -= 1
        is_deep = self._depth and self._depth % _DEEPEST == 0
        return self.w.outline(code) if is_deep else code

    # Values.

    def value(self, expr: ir.Expr) -> str:
        if isinstance(expr.type, ir.Scalar) and expr.type.kind != "float":
            return self.integer(expr).code
        self._depth += 1
        return self._leave(self._float_or_pointer(expr))

    def _float_or_pointer(self, expr: ir.Expr) -> str:
        type = expr.type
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
            self._depth += 1
            return self._leave(f"(not {self.test(expr.operand)})")
        if isinstance(expr, ir.Convert) and expr.type is ir.BOOL and isinstance(expr.operand.type, ir.Scalar):
            return self.value(expr.operand)
        return self.value(expr)

    def distance(self, expr: ir.Offset) -> str:
        """In bytes. An index of 64 bits wraps as the address would."""
        index = self.integer(expr.index)
        if index.low == index.high:
            return str(ir.INT64.wrap(index.low * expr.scale))
        return f"{integers.masked(index, ir.INT64).code} * {expr.scale}"

    def _float(self, number: float) -> str:
        return f"({number!r})" if math.isfinite(number) else self.w.name(number)

    def _rounded(self, code: str, type: ir.Type) -> str:
        w = self.w
        if type is not ir.FLOAT32:
            return w.call(arithmetic.to_float, code, w.name(type))
        name = w.temporary()
        is_plain = f"({name} := {code}).__class__ is float and {name} * {name} < {arithmetic.WHOLE_IN_FLOAT32**2}.0"
        rounded = w.call(_unpack_float32, w.call(_pack_float32, name))
        return f"({rounded}[0] if {is_plain} else {w.call(arithmetic.to_float32, name)})"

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
        if expr.space:
            number, space = self.value(expr.operand), self.w.name(expr.space)
            return self.w.call(pointers.in_space, number, self._pointee(expr), space)
        convert = pointers.retype if isinstance(expr.operand.type, ir.Pointer) else pointers.to_pointer
        return self.w.call(convert, self.value(expr.operand), self._pointee(expr))

    def _address(self, expr: ir.AddressOf) -> str:
        place = expr.place
        if isinstance(place, ir.Element) and not isinstance(place.index, ir.Const) or _is_past_end(place):
            # Only an access must be in range; an address may be one past the end.
            assert isinstance(place, ir.Element)
            return self.value(ir.Offset(expr.type, ir.AddressOf(place.base, expr.type), place.index, place.type.size))
        return self.spot(place).pointer

    # Integers. One that is followed becomes a ChangedInt if it wraps; see machine/changed.py.

    def integer(self, expr: ir.Expr, is_followed: bool = True) -> IntegerCode:
        if isinstance(expr, ir.Const) and is_followed and expr.type is not ir.BOOL:
            return integers.stored_constant(self.w, expr)
        number = self._unwrapped(expr, is_followed)
        if not is_followed or not integers.keeps_magnitude(expr):
            return integers.masked(number, expr.type)
        if _picks_bits(expr, number):
            return integers.masked(number, expr.type)
        if not isinstance(expr, ir.Convert):
            return integers.followed(self.w, number, expr.type, "arithmetic")
        return integers.followed(self.w, number, expr.type, "cast" if expr.is_explicit else "conversion")

    def _unwrapped(self, expr: ir.Expr, is_followed: bool) -> IntegerCode:
        self._depth += 1
        number = self._exact(expr, is_followed)
        return number._replace(code=self._leave(number.code))

    def _exact(self, expr: ir.Expr, is_followed: bool) -> IntegerCode:
        match expr:
            case ir.Const():
                return integers.literal(bool(expr.value) if expr.type is ir.BOOL else int(expr.value))
            case ir.Place():
                return IntegerCode(self.load(expr), *bounds(expr.type))
            case ir.Select():
                then, otherwise = self.integer(expr.then, is_followed), self.integer(expr.otherwise, is_followed)
                code = f"({then.code} if {self.test(expr.condition)} else {otherwise.code})"
                return IntegerCode(code, min(then.low, otherwise.low), max(then.high, otherwise.high))
            case ir.Convert():
                return self._to_integer(expr.operand, expr.type, is_followed)
            case ir.Unary():
                code, low, high = self.integer(expr.operand, is_followed and expr.op == "-")[:3]
                if expr.op == "!":
                    return IntegerCode(f"({code} == 0)", 0, 1)
                start = 0 if expr.op == "-" else -1
                return IntegerCode(f"({start} - {code})", start - high, start - low)
        assert isinstance(expr, ir.Binary)
        return self._binary(expr, is_followed and integers.keeps_magnitude(expr))

    def _binary(self, expr: ir.Binary, is_followed: bool) -> IntegerCode:
        op, left, right = expr.op, expr.left, expr.right
        if op in ("&&", "||"):
            return IntegerCode(f"({self.value(left)} {'and' if op == '&&' else 'or'} {self.value(right)})", 0, 1)
        if op in _COMPARISONS:
            return IntegerCode(f"({self._number(left)} {op} {self._number(right)})", 0, 1)
        if isinstance(left.type, ir.Pointer):
            return IntegerCode(f"({self._number(left)} - {self._number(right)})", *bounds(expr.type))
        if op not in integers.MODULAR:
            first, second = self.integer(left, is_followed), self.integer(right, False)
        else:
            is_minuend = op == "-" and isinstance(left, ir.Const)  # in `UINT32_MAX - x` it is no -1
            first = self.integer(left, False) if is_minuend else self._term(left, expr.type, is_followed)
            second = self.integer(right, False) if op == "<<" else self._term(right, expr.type, is_followed)
        return integers.exact(self.w, op, first, second, expr.type)

    def _term(self, expr: ir.Expr, type: ir.Type, is_followed: bool) -> IntegerCode:
        """An operand of modular arithmetic in `type`. It may be outside that type, since the result will wrap."""
        if isinstance(expr, ir.Const) and expr.type is type:
            return integers.literal(integers.meaning(expr))
        if expr.type is not type or not _is_modular(expr):
            return self.integer(expr, is_followed)
        number = self._unwrapped(expr, is_followed)
        return number if max(number.high, -number.low) < _LARGEST_UNWRAPPED else integers.masked(number, type)

    def _number(self, expr: ir.Expr) -> str:
        """An operand of a comparison."""
        if isinstance(expr.type, ir.Pointer):
            return "0" if isinstance(expr, ir.Const) else self.w.call(pointers.to_number, self.value(expr))
        return self.value(expr) if is_float(expr.type) else self.integer(expr, is_followed=False).code

    def _to_integer(self, operand: ir.Expr, type: ir.Type, is_followed: bool) -> IntegerCode:
        if type is ir.BOOL:
            return IntegerCode(f"({self._number(operand)} != 0)", 0, 1)
        if is_float(operand.type):
            low, high = bounds(type)
            return IntegerCode(self.w.call(arithmetic.to_integer, self.value(operand), str(low), str(high)), low, high)
        if isinstance(operand.type, ir.Pointer):
            return integers.masked(IntegerCode(self._number(operand), *bounds(ir.UINT64)), type)
        return self.integer(operand, is_followed)

    # Places.

    def load(self, place: ir.Place) -> str:
        """Also serves as the target of an assignment, but for a bit-field."""
        if isinstance(place, ir.Retyped):
            return self.load(place.base)
        if isinstance(place, ir.Var) and not is_in_cells(place) and not ir.is_on_chip(place):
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
            case ir.Var() | ir.Global() if ir.is_on_chip(place):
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
        base, (code, low, high), array = self.spot(place.base), self.integer(place.index)[:3], place.base.type
        assert isinstance(array, ir.ArrayType)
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
    return isinstance(place.base.type, ir.ArrayType) and not 0 <= place.index.value < place.base.type.count


def _is_modular(expr: ir.Expr) -> bool:
    if isinstance(expr, ir.Convert):  # making a negative number unsigned leaves it the same modulo the width
        source = expr.operand.type
        return isinstance(source, ir.Scalar) and source.kind == "int" and source.size <= expr.type.size
    return isinstance(expr, ir.Binary) and expr.op in integers.MODULAR


def _picks_bits(expr: ir.Expr, number: IntegerCode) -> bool:
    """Whether a change is an idiom: a piece of a word, a byte without its sign, a counter that goes round."""
    is_byte = expr.type.size == 1
    if isinstance(expr, ir.Convert) and (not integers.keeps_magnitude(expr.operand) or (is_byte and expr.is_explicit)):
        return True
    return is_byte and number.low >= -128 and number.high <= 256

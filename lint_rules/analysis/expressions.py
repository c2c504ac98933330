"""Evaluates the IR's expressions, and reads and writes its places, in an abstract state."""

from collections.abc import Callable, Iterator
from typing import Any

from ascinterp import ir
from ascinterp.lint_rules.analysis.arithmetic import BIT, COMPARISONS, Arithmetic, any_of, is_integer
from ascinterp.lint_rules.analysis.facts import known_value, truth
from ascinterp.lint_rules.analysis.joins import join_values
from ascinterp.lint_rules.analysis.state import NO_CELLS, Cells, PathState
from ascinterp.lint_rules.analysis.values import (
    NUMBER,
    AbstractBuffer,
    AbstractPointer,
    AbstractValue,
    Linear,
    Number,
    Outside,
    add,
    make,
    scale,
    subtract,
    unknown,
)

MOST_ZEROED_BYTES = 1024
AGGREGATES = (ir.Struct, ir.ArrayType)
NAMED = (ir.Var, ir.Global)


def is_aggregate(type: ir.Type) -> bool:
    return isinstance(type, AGGREGATES)


class Evaluator:
    def __init__(self, initialise: Callable[[PathState, ir.Global], None]) -> None:
        self.arithmetic = Arithmetic()
        self.initialise = initialise
        self.has_met_buffer = False  # whether it has gone through a pointer into one, since this was last cleared
        self.ub_arrays: dict[ir.Place, AbstractBuffer] = {}

    def number(self, state: PathState, expr: ir.Expr) -> Number:
        value = self.value(state, expr)
        return value if isinstance(value, NUMBER) else unknown()

    def condition(self, state: PathState, expr: ir.Expr) -> Number:
        return self._boolean(self.value(state, expr))

    def value(self, state: PathState, expr: ir.Expr) -> AbstractValue:
        return _EVALUATIONS.get(type(expr), Evaluator._read)(self, state, expr)

    def address(self, state: PathState, place: ir.Place) -> AbstractPointer | None:
        distance = 0
        while type(place) is ir.Member or type(place) is ir.Retyped:
            if type(place) is ir.Member:
                distance += place.field.offset
            place = place.base
        if type(place) is ir.Deref:
            pointer = self.value(state, place.pointer)
            if type(pointer) is not AbstractPointer:
                return None
            if isinstance(pointer.base, AbstractBuffer):
                self.has_met_buffer = True
            return make(AbstractPointer, (pointer.base, add(pointer.offset, distance))) if distance else pointer
        if type(place) is ir.Element:
            index = self.number(state, place.index)
            if (known := known_value(state.facts, index)) is not None:
                index = known
            return moved(self.address(state, place.base), add(scale(index, place.type.size), distance))
        if isinstance(place, NAMED) and place.space == "ubuf" and is_aggregate(place.type):
            self.has_met_buffer = True
            return AbstractPointer(self.ub_arrays.setdefault(place, AbstractBuffer("UB", place.type.size)), distance)
        if type(place) is ir.Global and place.is_constant and place not in state.memory:
            self.initialise(state, place)
        return make(AbstractPointer, (place, distance))

    def _variable(self, state: PathState, variable: ir.Var) -> AbstractValue:
        """Most reads are of a variable whose first cell is its value as it stands."""
        if cell := state.memory.get(variable, NO_CELLS).get(0):
            size, value = cell
            if (size == variable.type.size or type(value) is AbstractPointer) and _fits(value, variable.type):
                return value
        return self._read(state, variable)

    def _member(self, state: PathState, member: ir.Member) -> AbstractValue:
        """Most other reads are of `this->field`, or of a field of the tiling, that holds an integer or a pointer."""
        base = member.base
        if type(base) is ir.Deref and type(base.pointer) is ir.Var and member.field.bits is None:
            pointer = state.memory.get(base.pointer, NO_CELLS).get(0, (0, None))[1]
            if type(pointer) is AbstractPointer and type(offset := pointer.offset) is int:
                value = state.load(pointer.base, offset + member.field.offset, member.type.size)
                if value is not None and _fits(value, member.type):
                    return value
        return self._read(state, member)

    def _constant(self, state: PathState, constant: ir.Const) -> AbstractValue:
        return int(constant.value) if is_integer(constant.type) or type(constant.type) is ir.Pointer else None

    def _offset(self, state: PathState, expr: ir.Offset) -> AbstractValue:
        return moved(self.value(state, expr.pointer), scale(self.number(state, expr.index), expr.scale))

    def assign(self, state: PathState, target: ir.Place, source: ir.Expr) -> None:
        if not isinstance(target.type, AGGREGATES):
            self.write(state, target, self.value(state, source))
            return
        cells = self._cells(state, source, target.type)
        if spot := self._writable(state, target):
            state.replace(*spot, target.type.size, cells)

    def write(self, state: PathState, target: ir.Place, value: AbstractValue) -> None:
        if isinstance(target, ir.Var):
            state.memory[target] = {} if value is None else {0: (target.type.size, value)}
        elif spot := self._writable(state, target, is_number=_is_number(target, value)):
            state.store(*spot, target.type.size, None if _is_bit_field(target) else value)

    def _writable(self, state: PathState, target: ir.Place, is_number: bool = False) -> tuple[object, int] | None:
        """The one cell that a store reaches. Where that is not known, whatever it may reach is forgotten."""
        address = self.address(state, target)
        if address is None:
            state.clobber_escaped(only_numbers=is_number)
        elif isinstance(address.base, AbstractBuffer):
            return None
        elif isinstance(address.offset, int):
            return address.base, address.offset
        elif array := self._array_around(state, target):
            state.replace(address.base, *array, {})
        elif is_number:
            state.forget_numbers(address.base)
        else:
            state.discard(address.base)
        return None

    def _array_around(self, state: PathState, place: ir.Place) -> tuple[int, int] | None:
        """The offset and size of the smallest array that holds `place`, and is itself at a known offset."""
        while isinstance(place, ir.Member | ir.Element | ir.Retyped):
            place = place.base
            address = self.address(state, place) if isinstance(place.type, ir.ArrayType) else None
            if address and isinstance(address.offset, int):
                return address.offset, place.type.size
        return None

    def _read(self, state: PathState, place: ir.Place) -> AbstractValue:
        type = place.type
        address = self.address(state, place)
        spot = None
        # Of outside memory only struct fields, such as tiling data, are taken to stay the same between reads.
        if address and isinstance(address.offset, int) and not isinstance(address.base, AbstractBuffer):
            is_steady = isinstance(place, ir.Member) or not isinstance(address.base, Outside)
            spot = (address.base, address.offset, type.size) if is_steady and not _is_bit_field(place) else None
        value = state.load(*spot) if spot else None
        if not (isinstance(type, ir.Scalar) and is_integer(type)):
            return None if isinstance(type, ir.Scalar) or is_aggregate(type) else value
        if value is None:
            value = any_of(type)
            if spot and not _overlaps(state, *spot):
                state.store(*spot, value)
        return type.wrap(value) if isinstance(value, int) else value

    def _cells(self, state: PathState, source: ir.Expr, type: ir.Type) -> Cells:
        if isinstance(source, ir.Const):
            return _zeroes(type, 0) if type.size <= MOST_ZEROED_BYTES else {}
        address = self.address(state, source) if isinstance(source, ir.Place) else None
        if address is None or not isinstance(start := address.offset, int):
            return {}
        return state.cells(address.base, start, type.size)

    def _boolean(self, value: AbstractValue) -> Number:
        if isinstance(value, NUMBER):
            return self.arithmetic.boolean(value)
        return 1 if isinstance(value, AbstractPointer) and isinstance(value.base, ir.Place) else unknown(BIT)

    def _convert(self, state: PathState, expr: ir.Convert) -> AbstractValue:
        value, type = self.value(state, expr.operand), expr.type
        if isinstance(type, ir.Pointer):
            return AbstractPointer(AbstractBuffer(), value) if isinstance(value, NUMBER) and value != 0 else value
        if not (isinstance(type, ir.Scalar) and is_integer(type)):
            return None
        if type.kind == "bool":
            return self._boolean(value)
        if isinstance(value, NUMBER):
            return self.arithmetic.convert(value, type)
        return value if isinstance(value, AbstractPointer) else any_of(type)

    def _unary(self, state: PathState, expr: ir.Unary) -> AbstractValue:
        if expr.op == "!":
            return self.arithmetic.negation(self.condition(state, expr.operand))
        if not (isinstance(expr.type, ir.Scalar) and is_integer(expr.type)):
            return None
        result = subtract(0 if expr.op == "-" else -1, self.number(state, expr.operand))
        if isinstance(result, int):
            return expr.type.wrap(result)
        return result if expr.type.kind == "int" else any_of(expr.type)

    def _binary(self, state: PathState, expr: ir.Binary) -> AbstractValue:
        arithmetic, op = self.arithmetic, expr.op
        if op == "&&":
            return arithmetic.both(self.condition(state, expr.left), self.condition(state, expr.right))
        if op == "||":
            first, second = (subtract(1, self.condition(state, side)) for side in expr.operands())
            return subtract(1, arithmetic.both(first, second))
        if not (isinstance(expr.type, ir.Scalar) and is_integer(expr.type)):
            return None
        left, right = self.operands(state, expr)
        if isinstance(left, NUMBER) and isinstance(right, NUMBER):
            return arithmetic.binary(op, left, right, expr.type)
        if op in COMPARISONS:
            return unknown(BIT)
        if op == "+" and isinstance(left, NUMBER):
            left, right = right, left
        if op in ("+", "-") and isinstance(left, AbstractPointer) and isinstance(right, NUMBER):
            return moved(left, right if op == "+" else scale(right, -1))
        return any_of(expr.type)

    def operands(self, state: PathState, expr: ir.Binary) -> tuple[AbstractValue, AbstractValue]:
        """Two pointers into one object compare, and subtract, as their offsets do."""
        left, right = self.value(state, expr.left), self.value(state, expr.right)
        if (
            type(left) is AbstractPointer
            and type(right) is AbstractPointer
            and left.base == right.base
            and (expr.op in COMPARISONS or expr.op == "-")
        ):
            return left.offset, right.offset
        return left, right

    def _select(self, state: PathState, expr: ir.Select) -> AbstractValue:
        condition = self.condition(state, expr.condition)
        if isinstance(condition, int):
            return self.value(state, expr.then if condition else expr.otherwise)
        then, otherwise = self.value(state, expr.then), self.value(state, expr.otherwise)
        if isinstance(then, NUMBER) and isinstance(otherwise, NUMBER):
            return self.arithmetic.select(condition, then, otherwise)
        if (known := truth(state.facts, condition)) is not None:
            return then if known else otherwise
        return join_values(then, state.facts, otherwise, state.facts)


_EVALUATIONS: dict[type, Callable[[Evaluator, PathState, Any], AbstractValue]] = {
    ir.Var: Evaluator._variable,
    ir.Member: Evaluator._member,
    ir.Const: Evaluator._constant,
    ir.Binary: Evaluator._binary,
    ir.Convert: Evaluator._convert,
    ir.AddressOf: lambda evaluator, state, expr: evaluator.address(state, expr.place),
    ir.Offset: Evaluator._offset,
    ir.Unary: Evaluator._unary,
    ir.Select: Evaluator._select,
    ir.FunctionRef: lambda evaluator, state, expr: expr.function,
}


def moved(pointer: AbstractValue, distance: Number) -> AbstractPointer | None:
    if not isinstance(pointer, AbstractPointer):
        return None
    return make(AbstractPointer, (pointer.base, add(pointer.offset, distance)))


def _fits(value: AbstractValue, declared: ir.Type) -> bool:
    """Whether reading it as that type leaves it as it is."""
    if type(value) is Linear:
        return is_integer(declared)
    if type(value) is int:
        return 0 <= value < 1 << 8 * declared.size - 1 and declared is not ir.BOOL and is_integer(declared)
    return type(declared) is ir.Pointer or type(declared) is ir.Handle


def _is_number(target: ir.Place, value: AbstractValue) -> bool:
    """Storing one overwrites no pointer, tensor or queue."""
    return isinstance(target.type, ir.Scalar) and not isinstance(value, AbstractPointer)


def _is_bit_field(place: ir.Place) -> bool:
    return isinstance(place, ir.Member) and place.field.bits is not None


def _overlaps(state: PathState, base: object, offset: int, size: int) -> bool:
    """Whether a cell of another size starts here, which remembering a read would destroy."""
    cell = state.memory.get(base, {}).get(offset)
    return cell is not None and cell[0] != size


def _zeroes(type: ir.Type, offset: int) -> Cells:
    if isinstance(type, ir.Struct):
        parts = [(field.type, field.offset) for field in type.fields[: 1 if type.is_union else None]]
    elif isinstance(type, ir.ArrayType):
        parts = [(type.element, index * type.element.size) for index in range(type.count)]
    else:
        return {offset: (type.size, 0)} if is_integer(type) or isinstance(type, ir.Pointer) else {}
    return {at: cell for part, start in parts for at, cell in _zeroes(part, offset + start).items()}


def sure_loads(expr: ir.Expr) -> Iterator[ir.Place]:
    """The numbers in memory that evaluating `expr` always reads."""
    if isinstance(expr, ir.Place) and isinstance(expr.type, ir.Scalar):
        yield expr
    elif isinstance(expr, ir.Select) or (isinstance(expr, ir.Binary) and expr.op in ("&&", "||")):
        yield from sure_loads(expr.operands()[0])
    elif isinstance(expr, ir.Binary | ir.Unary | ir.Convert):
        for operand in expr.operands():
            yield from sure_loads(operand)

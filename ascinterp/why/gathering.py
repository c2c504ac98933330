"""What a statement is about to read, and who made each of those values."""

from collections.abc import Callable
from functools import cache

from ascinterp import ir
from ascinterp.inspection.variables import FrameVariables, Spot, Unreadable, pointer_of
from ascinterp.interpreter import layout
from ascinterp.interpreter.operations import element_type
from ascinterp.machine.dtypes import DTYPES, dtype_of
from ascinterp.machine.memory import Buffer, Memory, Tensor
from ascinterp.ops.reg.recorder import Register
from ascinterp.spec.table import row_of
from ascinterp.why.makers import Makers
from ascinterp.why.reads import Execution, MemoryKey, MemoryRead, NamedOperand, Read, RegisterOperand, VariableRead

MOST_LEAVES = 64  # a larger struct is no set of parameters
_DATA_PARAMETERS = ("value", "scalar", "expected", "predicate", "first", "src0", "src1")


class Gathering:
    """For one statement."""

    def __init__(
        self, variables: FrameVariables, makers: Makers, key_of: Callable[[Memory], MemoryKey], is_users: bool
    ):
        self.variables, self.makers = variables, makers
        self.loads: list[MemoryRead] = []  # that it is expected to make
        self._key_of, self._is_users = key_of, is_users

    def name(self, place: ir.Expr) -> str:
        """Nothing for a temporary, or for a variable of our own headers."""
        root = ir.root_of(place) if isinstance(place, ir.Place) else None
        if not self._is_users or root is None:
            return ""
        if isinstance(root, ir.Var) and not root.last_line and root not in self.variables.function.parameters:
            return ""
        if isinstance(place, ir.Element):
            return f"{self.name(place.base)}[{self.variables.number(place.index)}]"
        return ir.name_of(place)

    def buffer_at(self, spot: Spot) -> Buffer | None:
        return None if isinstance(spot, ir.Var) else self.variables.buffer_of(spot[0])

    def copied_variable(self, expr: ir.Expr) -> ir.Place | None:
        """The local whose value this is, unchanged."""
        whole = expr
        while isinstance(expr, ir.Convert) and isinstance(expr.type, ir.Scalar):
            expr = expr.operand
        if not isinstance(expr, ir.Place) or (isinstance(expr, ir.Member) and expr.field.bits):
            return None
        if self.buffer_at(self.variables.locate(expr)):
            return None
        return expr if expr is whole or self.variables.number(expr) == self.variables.number(whole) else None

    def add(self, expr: ir.Expr, execution: Execution, into: list[Read]) -> None:
        try:
            if isinstance(expr, ir.Place):
                self.add_address(expr, execution)
                self._add_place(expr, execution, into)
            elif isinstance(expr, ir.AddressOf):
                self.add_address(expr.place, execution)
            elif isinstance(expr, ir.Select):
                self.add(expr.then if self.variables.number(expr.condition) else expr.otherwise, execution, into)
                self.add(expr.condition, execution, into)
            else:
                for operand in expr.operands():
                    self.add(operand, execution, execution.placement if isinstance(expr, ir.Offset) else into)
        except Unreadable:  # the run does not get that far, or else reports it
            pass

    def add_address(self, place: ir.Place, execution: Execution) -> None:
        for operand in place.operands():
            if isinstance(operand, ir.Place) and not isinstance(place, ir.Deref) and operand is place.operands()[0]:
                self.add_address(operand, execution)
            else:
                self.add(operand, execution, execution.placement)

    def _add_place(self, place: ir.Place, execution: Execution, into: list[Read]) -> None:
        spot, type = self.variables.locate(place), place.type
        if layout.is_compound(type):
            self._add_fields(spot, type, execution)
        elif buffer := self.buffer_at(spot):
            assert not isinstance(spot, ir.Var)
            if isinstance(type, ir.Scalar):
                field = place.field.name if isinstance(place, ir.Member) else ""
                into.append(self.expect(buffer, spot[1], type, field, self.operand(place, buffer, spot[1])))
        elif not (isinstance(place, ir.Member) and place.field.bits):
            maker, name = self.makers.get(spot), self.name(place)
            if maker and not maker.name:
                hand_on(maker, execution, into)
            elif isinstance(type, ir.Scalar) and (name or maker):
                name = name or (maker.name if maker and maker.statement else ir.name_of(place))
                into.append(VariableRead(name, type, self.variables.load(spot, type), maker))

    def _add_fields(self, spot: Spot, type: ir.Type, execution: Execution) -> None:
        """The parameters of a call, in a struct. Those that another line has set are worth naming."""
        if isinstance(spot, ir.Var) or self.buffer_at(spot):
            return
        for offset, leaf in layout.leaves(type)[:MOST_LEAVES]:
            field = spot[0], spot[1] + offset
            maker, value = self.makers.get(field), self.variables.load(field, leaf)
            if isinstance(value, Tensor):
                execution.operands.append(_tensor_operand("", value, maker, False))
            if maker is None:
                continue
            if not maker.name or (maker.statement and is_on_same_line(maker, execution)):
                hand_on(maker, execution, execution.placement)
            elif isinstance(leaf, ir.Scalar) and isinstance(value, int | float) and (value or maker.sources):
                execution.placement.append(
                    VariableRead(maker.name if maker.statement else field_path(type, offset), leaf, value, maker)
                )

    def expect(
        self, buffer: Buffer, offset: int, type: ir.Scalar, field: str, operand: NamedOperand | None = None
    ) -> MemoryRead:
        read = MemoryRead(self._key_of(buffer.memory), buffer, offset, dtype_of(type), operand=operand, member=field)
        read.may_be_index = self._is_users and not field
        self.loads.append(read)
        return read

    def operand(self, expr: ir.Expr, buffer: Buffer, start: int, is_written: bool = False) -> NamedOperand:
        """For a pointer, or for a place that one leads to. It is named after the variable that it is an offset from."""
        dtype = element_type(expr.type) or DTYPES["uint8"]
        while isinstance(expr, ir.Deref | ir.Element | ir.AddressOf | ir.Offset) and not _is_variable(expr):
            expr = expr.operands()[0]
        name, base = "", start
        if isinstance(expr, ir.Place) and element_type(expr.type) is dtype and (name := self.name(expr)):
            is_pointer = isinstance(expr.type, ir.Pointer)
            base = pointer_of(self.variables.value(expr) if is_pointer else self.variables.locate(expr))[1]
        return NamedOperand(name, buffer.memory, base, start, dtype, is_written)

    def add_arguments(self, call: ir.Intrinsic, execution: Execution) -> None:
        for parameter, expr in call.arguments.items():
            is_data = isinstance(expr.type, ir.Scalar) and parameter in _data_parameters(call)
            try:
                if isinstance(expr.type, ir.Handle | ir.Pointer) and not self._add_operand(call, parameter, execution):
                    continue
            except Unreadable:
                continue
            self.add(expr, execution, execution.sources if is_data else execution.placement)

    def _add_operand(self, call: ir.Intrinsic, parameter: str, execution: Execution) -> bool:
        """Whether it is a place in memory, or an offset into one."""
        expr = call.arguments[parameter]
        value, row = self.variables.value(expr), row_of(call.op)
        is_written = parameter.startswith("dst") or bool(row and parameter in row.writes)
        is_local = isinstance(expr, ir.Place) and not self.buffer_at(self.variables.locate(expr))
        maker = self.makers.get(self.variables.locate(expr)) if isinstance(expr, ir.Place) and is_local else None
        if isinstance(value, Register):
            name, is_written = ir.name_of(expr) or parameter, parameter in call.outputs
            execution.registers.append(RegisterOperand(name, value.node, element_type(expr.type), is_written, maker))
            return False
        if isinstance(value, Tensor):
            execution.operands.append(_tensor_operand(self.name(expr), value, maker, is_written))
        elif isinstance(expr.type, ir.Pointer) and (buffer := self.variables.buffer_of(pointer_of(value)[0])):
            execution.operands.append(self.operand(expr, buffer, value[1], is_written))
        return isinstance(value, Tensor | tuple)


def hand_on(maker: Execution, execution: Execution, into: list[Read]) -> None:
    into += maker.sources
    execution.placement += maker.placement
    execution.is_cut |= maker.is_cut and into is execution.sources


def is_on_same_line(first: Execution, second: Execution) -> bool:
    return first.stack[0].location[:2] == second.stack[0].location[:2]


def _is_variable(expr: ir.Expr) -> bool:
    """A pointer behind a reference is one too."""
    return isinstance(expr, ir.Place) and isinstance(expr.type, ir.Pointer)


def _tensor_operand(name: str, tensor: Tensor, maker: Execution | None, is_written: bool) -> NamedOperand:
    """A temporary, such as `x[8]`, goes by the tensor that it was cut from."""
    memory, base = tensor.buffer.memory, tensor.offset
    if not name and maker and maker.operands:
        whole = maker.operands[0]
        if whole.memory is memory and whole.dtype is tensor.dtype:
            name, base = whole.name, whole.base
    return NamedOperand(name, memory, base, tensor.offset, tensor.dtype, is_written)


def _data_parameters(call: ir.Intrinsic) -> frozenset[str]:
    """The numbers that go into its result. The others say where it works, and on how much."""
    if _data_parameters not in call.function.derived:
        types = {name: expr.type for name, expr in call.arguments.items()}
        is_arithmetic = call.result is not None and isinstance(call.result.type, ir.Scalar)
        is_arithmetic &= all(isinstance(type, ir.Scalar) for type in types.values())
        is_arithmetic &= call.op != "simt.Shuffle"  # its lane and width are an address
        row = row_of(call.op)
        named = {*_DATA_PARAMETERS, *(row.reads if row else ())}
        floats = {name for name, type in types.items() if isinstance(type, ir.Scalar) and type.kind == "float"}
        call.function.derived[_data_parameters] = frozenset(types if is_arithmetic else named | floats)
    parameters: frozenset[str] = call.function.derived[_data_parameters]
    return parameters


@cache
def field_path(type: ir.Type, offset: int) -> str:
    """Such as `shape[1].rows`, for the number at this offset in an object."""
    path = ""
    while layout.is_compound(type):
        if isinstance(type, ir.ArrayType):
            index, offset = divmod(offset, type.element.size or 1)
            path, type = f"{path}[{index}]", type.element
            continue
        assert isinstance(type, ir.Struct)
        field = next((each for each in type.named_fields() if 0 <= offset - each.offset < each.type.size), None)
        if field is None:
            break
        path, type, offset = f"{path}.{field.name}", field.type, offset - field.offset
    return path.removeprefix(".")

"""What the names of the source mean in one call, or outside any."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from ascinterp import ir
from ascinterp.cases.files import Data
from ascinterp.debug.chronicle import CallFrame, Strand
from ascinterp.debug.handles import handle_text
from ascinterp.debug.values import (
    Described,
    Elements,
    Fields,
    InMemory,
    InRegister,
    Inspected,
    InVariable,
    NumberValue,
    ObjectValue,
    PlaceReader,
    PointerTo,
)
from ascinterp.inspection.aside import run_trace, trace_so_far, twin_of, vf_state
from ascinterp.inspection.variables import FrameVariables, Spot, Unreadable, peek_memory
from ascinterp.interpreter.context import running
from ascinterp.interpreter.operations import element_type
from ascinterp.interpreter.vf.recording import Recording
from ascinterp.interpreter.vf.steps import PlanState
from ascinterp.machine.dtypes import DTYPES, Array, DType, dtype_of
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Buffer, Memory, Tensor
from ascinterp.machine.numbers import UninitValue
from ascinterp.ops.reg.recorder import Register
from ascinterp.ops.special import SpecialRegisters
from ascinterp.suggest import suggest

if TYPE_CHECKING:
    from ascinterp.interpreter.simt.block import ThreadBlock

THREAD_VARIABLES = ("threadIdx", "blockDim", "blockIdx", "gridDim")


class Previews:
    """A vector function only records its instructions. So they are run on a copy of UB, as far as they have come."""

    def __init__(self) -> None:
        self._latest: tuple[Recording, PlanState] | None = None

    def of(self, recording: Recording) -> PlanState:
        core, scalars = recording.core, recording.scalars()
        if core.pipes["V"].pending:
            awaited = core.pipes["V"].pending[0].channel
            raise Unreadable(
                f"pipe V has not come to this call: it waits for {awaited.name if awaited else 'its turn'}"
            )
        twin = self._latest[1].core if self._latest and self._latest[0] is recording else None
        state = vf_state(twin or twin_of(core), list(recording.buffers), scalars, core.state(SpecialRegisters).ar)
        if twin and self._latest:
            state.values, state.marks = self._latest[1].values, self._latest[1].marks
        else:
            ub = core.memory("UB")
            state.data[:], state.tags[0][:] = ub.data, 0 if ub.uninit_tags is None else ub.uninit_tags
        self._latest = recording, state
        run_trace(state, trace_so_far(recording))
        return state


class NameScope(PlaceReader):
    def __init__(
        self,
        machine: Machine,
        arrays: Mapping[str, Data],
        previews: Previews,
        strand: Strand | None = None,
        call: CallFrame | None = None,
    ) -> None:
        running.set(machine)  # pointers are made from numbers with its help
        self.machine, self.strand, self.call = machine, strand, call
        self._arrays, self._previews = arrays, previews
        self.recording = strand.innermost.recording if strand and strand.innermost else None

    # Names.

    def _enclosing(self) -> Iterator[CallFrame]:
        """The call, and those whose variables a scope or a lambda in them can name."""
        call = self.call
        while call:
            yield call
            if not (call.is_scope or "lambda" in call.function.qualifiers):
                return
            inner, call = call.function.location, call.caller
            while call and not _encloses(call.function, inner.file, inner.line):
                call = call.caller

    @cached_property
    def _visible(self) -> dict[str, tuple[FrameVariables, ir.Var]]:
        found: dict[str, tuple[FrameVariables, ir.Var]] = {}
        for call in reversed(list(self._enclosing())) if self.strand else ():
            assert self.strand and call.location
            variables, line = FrameVariables(self.strand.core, call.frame, self._peek), call.location.line
            for each in call.function.parameters:
                if call.is_scope:  # it has copies of some variables around it, and pointers to the others
                    is_named = each.name in found and found[each.name][1] is each
                else:
                    is_named = bool(each.name) and not (each.name == "this" and "lambda" in call.function.qualifiers)
                if is_named:
                    found[each.name] = variables, each
            declared = (
                each for each in variables.names if each.location and each.location.line <= line <= each.last_line
            )
            for each in sorted(declared, key=lambda each: each.location or ()):
                if variables.is_bound(each):
                    found[each.name] = variables, each
        return found

    def _variable(self, name: str) -> Inspected:
        variables, variable = self._visible[name]
        written = dict(
            zip(reversed(variables.function.parameters), reversed(variables.function.written_types), strict=False)
        )
        is_struct = isinstance(written.get(variable), ir.Struct)
        place: ir.Place = variable
        if isinstance(variable.type, ir.Pointer) and (variable.is_reference or is_struct):
            place = ir.Deref(variable.type.pointee, variable)
        return self.at(variables, variables.locate(place), place.type)

    def locals(self) -> Iterator[tuple[str, Inspected]]:
        for name in self._visible:
            try:
                yield name, self._variable(name)
            except Unreadable as error:
                yield name, Described(f"({error})")

    def _object(self) -> ObjectValue | None:
        this = self._variable("this").element(0) if "this" in self._visible else None
        return this if isinstance(this, ObjectValue) else None

    def _functions(self) -> list[ir.Function]:
        """Whose constants can be named. The innermost comes first."""
        calls = self.strand.calls() if self.strand else []
        return [call.function for call in chain(self._enclosing(), calls)]

    def find(self, name: str) -> Inspected:
        if name in self._visible:
            return self._variable(name)
        this = self._object()
        if member := this and this.field(name):
            return member
        for function in self._functions():
            if (constant := function.constants.get(name)) and isinstance(constant.type, ir.Scalar):
                return NumberValue(constant.type, constant.value)
            if (static := _statics(function).get(name)) and self.strand and self.call:
                variables = FrameVariables(self.strand.core, self.call.frame, self._peek)
                return self.at(variables, variables.locate(static), static.type)
        if name in THREAD_VARIABLES and self.strand and self.strand.place:
            return _thread_variable(name, *self.strand.place)
        if name in self.array_names():
            return self.array(name)
        raise Unreadable(f"there is no `{name}` here{suggest(name, self.names())}")

    def names(self) -> list[str]:
        this, functions = self._object(), self._functions()
        constants = (name for function in functions for name in (*function.constants, *_statics(function)))
        return [*{*self._visible, *(this.names() if this else ()), *constants, *self.array_names()}]

    def array_names(self) -> list[str]:
        return [*self._arrays] or [memory.whole.name for memory in self.machine.allocations]

    def array(self, name: str) -> Elements:
        """An argument of the launch."""
        data = self._arrays.get(name)
        for memory in self.machine.allocations:
            if memory.whole.name == name or (data and memory.data is data.raw):
                home = InMemory(memory.whole, 0, memory.data, memory.uninit_tags)
                return (
                    Elements(home, data.dtype, data.shape or (1,))
                    if data
                    else self.in_memory(memory.whole, 0, DTYPES["uint8"])
                )
        raise Unreadable(f"the launch has no array `{name}`{suggest(name, self.array_names())}")

    # Values.

    def _contents(self, memory: Memory) -> tuple[Array, Array | None]:
        if self.recording and memory is self.recording.core.memories.get("UB"):
            state = self._previews.of(self.recording)
            return state.data, state.tags[0]
        if memory.data.size < memory.size:
            raise Unreadable(f"{memory.owner} has ended, and its {memory.kind} is gone")
        return memory.data, memory.uninit_tags

    def _peek(self, memory: Memory, offset: int, size: int) -> tuple[bytes, int]:
        peek_memory(memory, offset, size)
        data, tags = self._contents(memory)
        part = slice(offset, offset + size)
        return data[part].tobytes(), 0 if tags is None else int(tags[part].max())

    def in_memory(self, buffer: Buffer, offset: int, dtype: DType, count: int | None = None) -> Elements:
        data, tags = self._contents(buffer.memory)
        dtype = DTYPES["uint8"] if dtype.kind == "other" else dtype
        room = (min(buffer.end, data.size) - offset) * 8 // dtype.bits if offset >= max(buffer.start, 0) else 0
        length = max(min(count or room, room), 0)
        return Elements(InMemory(buffer, offset, data, tags), dtype, (length,), is_open=True)

    def at(self, variables: FrameVariables, spot: Spot, type: ir.Type) -> Inspected:
        buffer = None if isinstance(spot, ir.Var) else variables.buffer_of(spot[0])
        if isinstance(type, ir.Struct | ir.ArrayType):
            assert not isinstance(spot, ir.Var)
            if buffer and isinstance(type, ir.ArrayType) and isinstance(type.element, ir.Scalar):
                return self.in_memory(buffer, spot[1], dtype_of(type.element), type.count)
            return ObjectValue(self, variables, spot, type)
        if not isinstance(type, ir.Scalar | ir.Pointer | ir.Handle):
            raise Unreadable(f"a `{type.name}` has no value")
        if buffer and not isinstance(spot, ir.Var) and isinstance(type, ir.Scalar) and not isinstance(type, ir.Enum):
            return self.in_memory(buffer, spot[1], dtype_of(type)).element(0)
        value = variables.load(spot, type)
        if isinstance(type, ir.Scalar):
            return NumberValue(type, value, None if buffer else InVariable(variables, spot))
        if isinstance(value, UninitValue):
            return Described("?", type.name)
        if isinstance(type, ir.Pointer):
            return self._pointer(variables, value, type.pointee)
        return self._handle(variables, spot, type, value)

    def _pointer(self, variables: FrameVariables, value: Any, pointee: ir.Type) -> Inspected:
        """A GM_ADDR that leads to an array of the case has that array's type."""
        buffer = getattr(value[0], "buffer", None)
        data = self._arrays.get(buffer.name) if buffer and not buffer.memory.owner and not value[1] else None
        if buffer and data and (pointee in (ir.UINT8, ir.VOID) or element_type(pointee) is data.dtype):
            return self.array(buffer.name)
        return PointerTo(self, variables, value, pointee)

    def _handle(self, variables: FrameVariables, spot: Spot, type: ir.Handle, value: Any) -> Inspected:
        if isinstance(value, Tensor):
            if not value.buffer.memory.size:
                return Described("a tensor without memory", type.name)
            count = None if isinstance(value.count, UninitValue) else max(value.count, 0)
            return self.in_memory(value.buffer, value.offset, value.dtype, count)
        if not isinstance(value, Register):
            return Described(handle_text(value, type.name), type.name)
        if not self.recording or value.owner is not self.recording.token:
            return Described("?", type.name)
        state, dtype = self._previews.of(self.recording), element_type(type)
        data, tags = state.values[value.node][0], state.marks[value.node]
        home = InRegister(variables, spot, value.node, 0, data, None if tags is None else tags[0])
        if dtype:
            return Elements(home, dtype, (data.size * 8 // dtype.bits,))
        bits = _lane_bits(self.recording, value)
        return Elements(home, DTYPES["bool"], (data.size // bits,), lane_bits=bits)


def _thread_variable(name: str, block: ThreadBlock, thread: int) -> Inspected:
    from ascinterp.interpreter.simt.together import COORDINATES

    find = COORDINATES[f"simt.{name[0].upper()}{name[1:]}"]
    axes = {axis: NumberValue(ir.UINT32, int(find(number, block, thread))) for number, axis in enumerate("xyz")}
    return Fields({**axes}, "dim3")


def _lane_bits(recording: Recording, mask: Register) -> int:
    """A mask has no type, so its lanes are those of the latest instruction that wrote or read it."""
    for instruction in reversed(recording.instructions):
        if instruction.opcode.dtype and mask.number in (*instruction.writes, *instruction.reads):
            return instruction.opcode.dtype.size
    return 1


def _encloses(function: ir.Function, file: str, line: int) -> bool:
    if function.location.file != file or "library" in function.qualifiers:
        return False
    return function.location.line <= line <= max(each.location.line for each in ir.walk(function.body))


@cache
def _statics(function: ir.Function) -> dict[str, ir.Global]:
    expressions = (expression for statement in ir.walk(function.body) for expression in statement.expressions())
    return {node.name: node for each in expressions for node in each.walk() if isinstance(node, ir.Global)}

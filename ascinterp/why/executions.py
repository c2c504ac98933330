"""Follows values through scalar code: each statement that runs becomes an Execution, linked to those that fed it."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from types import FrameType

from ascinterp import ir
from ascinterp.inspection.threads import who
from ascinterp.inspection.variables import FrameVariables, Spot, Unreadable, pointer_of
from ascinterp.interpreter import layout
from ascinterp.machine.core import Core
from ascinterp.machine.memory import Address, Memory
from ascinterp.machine.stack import Stack
from ascinterp.ops.reg.recorder import Register
from ascinterp.why.gathering import Gathering, field_path, is_on_same_line
from ascinterp.why.makers import Makers, ObjectMakers
from ascinterp.why.reads import Execution, MemoryKey, MemoryRead, Read, VariableRead

SHALLOW = 16  # a chain of executions as short as this is kept for as long as its result
MOST_READS = 8  # of one execution; a loop in our own headers could hand on any number


@dataclass(eq=False)
class TrackedCall:
    """A function that is running, and the statement that it is at."""

    frame: FrameType
    makers: Makers
    is_users: bool
    execution: Execution | None = None
    loads: list[MemoryRead] = field(default_factory=list)
    stores: dict[int, Execution] = field(default_factory=dict)  # of a struct's fields in memory, by offset
    arguments: list[Execution | None] = field(default_factory=list)
    returned: Execution | None = None  # by the function that it has called


class Tracker:
    def __init__(self, key_of: Callable[[Memory], MemoryKey], most_kept: int) -> None:
        self.thread_arguments: dict[Core, list[Execution | None]] = {}  # of the threads that each core is running
        self._key_of = key_of
        self._objects = ObjectMakers()
        self._deep: deque[Execution] = deque()
        self._most_kept = most_kept

    def start(self, calls: list[TrackedCall], core: Core, statement: ir.Stmt, stack: Stack, frame: FrameType) -> None:
        """`calls` are those of the code that is running, the innermost last."""
        variables = FrameVariables(core, frame)
        call = self._enter(calls, variables, stack, frame)
        call.execution = None
        if isinstance(statement, ir.Declare):
            call.makers.set(statement.variable, 0, None)
        if not isinstance(statement, ir.Assign | ir.Call | ir.Intrinsic | ir.Return):
            return
        gathering = Gathering(variables, call.makers, self._key_of, call.is_users)
        call.execution = execution = Execution(statement, stack, who(core))
        call.loads, call.stores, call.returned = gathering.loads, {}, None
        with suppress(Unreadable):
            if isinstance(statement, ir.Assign):
                self._assign(call, gathering, statement, execution)
            elif isinstance(statement, ir.Intrinsic):
                gathering.add_arguments(statement, execution)
                self._keep(execution)
            elif isinstance(statement, ir.Call):
                call.arguments = self._arguments(gathering, statement, execution)
            elif statement.value and len(calls) > 1:
                name = f"{stack[0].function}()" * call.is_users
                calls[-2].returned = self._maker(gathering, statement.value, name, execution, is_alias=True)

    def end(self, calls: list[TrackedCall], core: Core, statement: ir.Stmt, frame: FrameType) -> None:
        while calls[-1].frame is not frame:
            calls.pop()
        call = calls[-1]
        execution, call.execution = call.execution, None
        with suppress(Unreadable):
            if isinstance(statement, ir.Call) and statement.result:
                call.makers.set(
                    FrameVariables(core, frame).locate(statement.result), statement.result.type.size, call.returned
                )
            elif isinstance(statement, ir.Intrinsic) and execution:
                self._give_results(call, FrameVariables(core, frame), statement, execution)

    def _enter(
        self, calls: list[TrackedCall], variables: FrameVariables, stack: Stack, frame: FrameType
    ) -> TrackedCall:
        if calls and calls[-1].frame is frame:
            return calls[-1]
        if any(call.frame is frame for call in calls):  # a static variable's initialiser has returned
            while calls[-1].frame is not frame:
                calls.pop()
            return calls[-1]
        function = variables.function
        call = TrackedCall(frame, Makers(self._objects), "library" not in function.qualifiers)
        with suppress(Unreadable):
            if not calls and variables.core.thread and variables.core in self.thread_arguments:
                self._pass(call, variables, self.thread_arguments[variables.core])
            elif not calls:
                self._mark_arguments(call, variables, function, stack)
            elif calls[-1].execution and _is_call_of(calls[-1].execution.statement, function):
                self._pass(call, variables, calls[-1].arguments)
        calls.append(call)
        return call

    def _pass(self, call: TrackedCall, variables: FrameVariables, arguments: list[Execution | None]) -> None:
        for parameter, maker in zip(variables.function.parameters, arguments, strict=False):
            call.makers.set(variables.locate(parameter), parameter.type.size, maker)

    def _mark_arguments(self, call: TrackedCall, variables: FrameVariables, kernel: ir.Function, stack: Stack) -> None:
        for parameter, type in zip(kernel.parameters, kernel.written_types, strict=False):
            given = Execution(None, stack, "", name=parameter.name)
            if isinstance(type, ir.Struct):
                call.makers.set(pointer_of(variables.value(parameter)), type.size, given)
            elif isinstance(type, ir.Scalar):
                call.makers.set(variables.locate(parameter), type.size, given)

    def _arguments(self, gathering: Gathering, call: ir.Call, execution: Execution) -> list[Execution | None]:
        callee = call.callee.function if isinstance(call.callee, ir.FunctionRef) else None
        is_named = callee is not None and "library" not in callee.qualifiers
        names = [each.name * is_named for each in callee.parameters] if callee else [""] * len(call.arguments)
        return [
            self._maker(gathering, argument, name, Execution(call, execution.stack, execution.who), is_alias=True)
            for argument, name in zip(call.arguments, names, strict=False)
        ]

    def _maker(
        self, gathering: Gathering, value: ir.Expr, name: str, execution: Execution, is_alias: bool
    ) -> Execution | None:
        """Of a value that gets this name. A plain copy is a step only if the user's own line makes it."""
        if place := gathering.copied_variable(value):
            maker = gathering.makers.get(gathering.variables.locate(place))
            if not name or not isinstance(value.type, ir.Scalar):
                return maker
            if maker and maker.name and (is_alias or maker.name == name and is_on_same_line(maker, execution)):
                return maker
        execution.name = name if isinstance(value.type, ir.Scalar) else ""
        gathering.add(value, execution, execution.sources if isinstance(value.type, ir.Scalar) else execution.placement)
        return self._keep(execution)

    def _assign(self, call: TrackedCall, gathering: Gathering, statement: ir.Assign, execution: Execution) -> None:
        target, value = statement.target, statement.value
        spot = gathering.variables.locate(target)
        if layout.is_compound(target.type):
            self._copy(call, gathering, spot, statement, execution)
        elif buffer := gathering.buffer_at(spot):
            assert not isinstance(spot, ir.Var)
            execution.operands.append(gathering.operand(target, buffer, spot[1], is_written=True))
            gathering.add(value, execution, execution.sources)
            gathering.add_address(target, execution)
            self._keep(execution)
        elif not (isinstance(target, ir.Member) and target.field.bits):
            maker = self._maker(gathering, value, gathering.name(target), execution, is_alias=False)
            call.makers.set(spot, target.type.size, maker)

    def _copy(self, call: TrackedCall, gathering: Gathering, to: Spot, copy: ir.Assign, whole: Execution) -> None:
        """A struct or an array. Each number that enters or leaves memory is a step of its own."""
        assert not isinstance(to, ir.Var)
        type, is_stored = copy.target.type, bool(gathering.buffer_at(to))
        if not isinstance(copy.value, ir.Place):
            if not is_stored:
                call.makers.set(to, layout.data_size(type), None)
            return
        block, start = pointer_of(gathering.variables.locate(copy.value))
        buffer = gathering.variables.buffer_of(block)
        if not buffer and not is_stored:
            call.makers.copy(to, (block, start), layout.data_size(type))
            return
        for offset, leaf in layout.leaves(type):
            name, source = field_path(type, offset), (block, start + offset)
            execution = Execution(copy, whole.stack, whole.who, name=name * isinstance(leaf, ir.Scalar))
            if isinstance(leaf, ir.Scalar) and buffer:
                execution.sources.append(gathering.expect(buffer, start + offset, leaf, name))
            elif isinstance(leaf, ir.Scalar):
                value = gathering.variables.load(source, leaf)
                execution.sources.append(VariableRead(name, leaf, value, call.makers.get(source)))
            if is_stored:
                call.stores[to[1] + offset] = execution
            else:
                call.makers.set((to[0], to[1] + offset), leaf.size, execution)

    def _give_results(
        self, call: TrackedCall, variables: FrameVariables, done: ir.Intrinsic, execution: Execution
    ) -> None:
        outputs = [done.arguments[name] for name in done.outputs]
        for place in [done.result, *outputs] if done.result else outputs:
            if not isinstance(place, ir.Place) or layout.is_compound(place.type):
                continue
            spot = variables.locate(place)
            if not isinstance(spot, ir.Var) and variables.buffer_of(spot[0]):
                continue
            value = variables.load(spot, place.type)
            name = (place is done.result and done.target) or ir.name_of(place) or f"{done.name}()"
            if isinstance(value, Register):
                execution.results[value.node] = name
            is_number = isinstance(place.type, ir.Scalar) and not isinstance(value, Address)
            if is_number:
                execution.name = name
            is_step = is_number or isinstance(value, Register)
            call.makers.set(spot, place.type.size, execution if is_step else _as_address(execution))

    def _keep(self, execution: Execution) -> Execution:
        """The links of a long chain, such as a loop's counter, are dropped once it is old."""
        if len(execution.sources) > 1:
            execution.sources = _distinct(execution.sources)
            if len(execution.sources) > MOST_READS:
                del execution.sources[1 : 1 - MOST_READS]
                execution.is_cut = True
        if len(execution.placement) > 1:
            execution.placement = _distinct(execution.placement)[-MOST_READS:]
        reads = (*execution.sources, *execution.placement, *execution.registers)
        makers = (getattr(read, "maker", None) for read in reads)
        execution.depth = 1 + max((maker.depth for maker in makers if maker), default=0)
        if execution.depth > SHALLOW:
            self._deep.append(execution)
            if len(self._deep) > self._most_kept:
                old = self._deep.popleft()
                old.sources, old.placement, old.registers, old.is_cut = [], [], [], True
        return execution


def _is_call_of(statement: ir.Stmt | None, function: ir.Function) -> bool:
    if not isinstance(statement, ir.Call):
        return False
    return not isinstance(statement.callee, ir.FunctionRef) or statement.callee.function is function


def _as_address(execution: Execution) -> Execution:
    """A tensor or a pointer only hands on the numbers that placed it."""
    placement = execution.placement
    return Execution(None, execution.stack, "", placement=placement, operands=execution.operands[:1])


def _distinct(reads: list[Read]) -> list[Read]:
    """Of a variable, the latest value."""
    return list({(read.name, read.maker) if isinstance(read, VariableRead) else read: read for read in reads}.values())

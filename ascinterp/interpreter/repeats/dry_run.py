"""Runs the scalar code of one period again, for all later periods at once, without touching the machine.

It is the generated code itself, with other globals: an SDK call gives what the tape has. That holds for each period in
which the call has the same arguments, but for the place in GM that a copy uses.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextvars import copy_context
from types import FunctionType
from typing import Any, NoReturn, cast

from ascinterp.interpreter import arithmetic, limits, passing, pointers
from ascinterp.interpreter.context import GENERATED, running
from ascinterp.interpreter.repeats.loops import TileLoop
from ascinterp.interpreter.repeats.variables import Induction, Variables
from ascinterp.interpreter.repeats.varying import Horizon, NoRepeat, Varying, varies
from ascinterp.interpreter.vf.calls import call_vf, repeat_call
from ascinterp.machine.core import Core
from ascinterp.machine.machine import NEVER, Machine
from ascinterp.machine.memory import Tensor
from ascinterp.machine.numbers import UninitValue
from ascinterp.machine.stack import Stack

# The calls that change nothing but their own core's state, and issue work to its pipes.
_OWN_BUSINESS = ("allocator", "atomics", "copy", "copy_nd", "cube", "language", "mutex", "queue", "scalar", "special")
_OWN_BUSINESS += ("sync", "system", "tensor", "tpipe", "vector")
_COPIES = ("copy", "copy_nd")  # they do the same wherever in GM their tensor lies
# These only work out a tensor or an address from their arguments.
_ADDRESSING = ("Index", "SetGlobalBuffer", "At", "GetPhyAddr", "GetPointer", "ReinterpretCast", "GetSize")
_WITHOUT_EFFECTS = (
    *(
        arithmetic.wrapped,
        arithmetic.cast,
        arithmetic.divide,
        arithmetic.divisor,
        arithmetic.remainder,
        arithmetic.shift_count,
    ),
    *(arithmetic.to_float32, arithmetic.to_float, arithmetic.to_integer, arithmetic.divide_floats),
    *(pointers.move, pointers.retype, pointers.to_number, pointers.to_pointer, passing.target_of, passing.taken),
)


class _Done(Exception):
    pass


class _DryCore:
    """All of a core that scalar code may use here. It can report nothing."""

    tape = vf = windows = None

    def __init__(self, core: Core) -> None:
        self.kind, self.chip, self.state, self.memory, self.stack = (
            core.kind,
            core.chip,
            core.state,
            core.memory,
            core.stack,
        )
        self.fuel = NEVER
        self.first_looks: dict[object, int] = defaultdict(lambda: NEVER)
        self.passes: Counter[object] = Counter()


class DryRun:
    def __init__(self, core: Core, horizon: Horizon, calls: Sequence[tuple[Any, int]], first_operation: int) -> None:
        self._core, self._horizon = core, horizon
        self._dry_core = _DryCore(core)
        self._calls = iter(calls)
        self._next_operation = first_operation
        self._functions: dict[Callable[..., Any], Callable[..., Any]] = {}
        self._variables: Mapping[str, Any] = {}
        self.passes = self._dry_core.passes  # of one period
        self.tensors: dict[int, list[Tensor]] = {}  # by an operation's place on the tape: its GM tensor in each period

    def run(self, loop: TileLoop, frame: Stack | None, turns: int, before: Variables, induction: Induction) -> None:
        """Leaves the cells in disorder, and raises NoRepeat if no later period is sure to go as this one."""
        induction.start()
        variables = before.objects[0]
        code = self._stand_in_for(_as_function(loop))
        try:
            copy_context().run(self._run_apart, code, frame, turns, *variables)
        except _Done:
            variables[:] = [self._variables.get(name) for name in loop.carried]
        except Exception as error:  # what it lacks here, or a fault that the ordinary way will meet
            raise NoRepeat from error
        if next(self._calls, None):
            raise NoRepeat
        induction.finish()

    def _run_apart(self, code: Callable[..., Any], frame: Stack | None, turns: int, *variables: Any) -> NoReturn:
        running.set(cast(Machine, None))  # so that no slow path finds the machine
        code(self._dry_core, frame, turns, self, *variables)
        raise NoRepeat

    def look(self, core: Core, variables: Mapping[str, Any]) -> NoReturn:
        """The loop calls this when the period is over."""
        self._variables = variables
        raise _Done

    def _stand_in_for(self, function: Callable[..., Any]) -> Callable[..., Any]:
        if function not in self._functions:
            namespace = function.__globals__
            operations = namespace["OPERATIONS"]
            ours = {name: self._replaced(value, operations.get(name)) for name, value in namespace.items()}
            self._functions[function] = FunctionType(function.__code__, ours)
        return self._functions[function]

    def _replaced(self, value: Any, operation: str | None) -> Any:
        if operation:
            return lambda core, *arguments, **named: self._call(operation, value, arguments, named)
        if value.__class__ is not FunctionType:
            return value
        if value.__code__.co_filename == GENERATED:
            return lambda *arguments: self._stand_in_for(value)(*arguments)
        if value is call_vf:
            return self._call_vf
        if value is limits.judge:  # on the tape it found nothing
            return lambda core, staged, arguments: self._pin(list(arguments.values()))
        if value in _WITHOUT_EFFECTS:
            return lambda *arguments: self._lifted(value, arguments)
        return lambda *arguments: value(*map(self._horizon.pinned, arguments))

    def _lifted(self, function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
        return self._horizon.lifted(function, *arguments) if any(map(varies, arguments)) else function(*arguments)

    def _call(
        self, operation: str, function: Callable[..., Any], arguments: Sequence[Any], named: dict[str, Any]
    ) -> Any:
        result, issued = self._next_call()
        family, _, name = operation.partition(".")
        if family not in _OWN_BUSINESS:
            raise NoRepeat
        moving = [each for each in arguments if isinstance(each, Varying)]
        if moving and not named and family == "tensor" and name in _ADDRESSING:
            return self._horizon.lifted(function, self._dry_core, *arguments)
        if any(isinstance(each, UninitValue) for each in arguments):  # data could decide where its tag goes
            raise NoRepeat
        if family in _COPIES and (tensor := next(filter(_is_global_tensor, moving), None)) is not None:
            self.tensors.update(dict.fromkeys(issued, tensor.in_each_period()))
            arguments = list(arguments)
            del arguments[[each is tensor for each in arguments].index(True)]
        self._pin([*arguments, *named.values()])
        return result

    def _call_vf(self, core: Core, function: Any, code: Any, arguments: tuple[Any, ...]) -> None:
        replay, _ = self._next_call()
        if replay is None:  # its scalar code ran
            raise NoRepeat
        repeat_call(core, function, replay, arguments, self._horizon.pinned)

    def _next_call(self) -> tuple[Any, range]:
        """Its result, and the places of the operations that it issued."""
        result, end = next(self._calls)
        start, self._next_operation = self._next_operation, end
        return result, range(start, end)

    def _pin(self, value: Any) -> None:
        if isinstance(value, list | tuple):
            for part in value:
                self._pin(part)
        elif isinstance(value, Varying):
            self._horizon.pinned(value)


def _is_global_tensor(value: Varying) -> bool:
    first = value.in_each_period()[0]
    return isinstance(first, Tensor) and first.buffer.memory.kind == "GM"


def _as_function(loop: TileLoop) -> Callable[..., Any]:
    """The loop alone, with its countdown, its watcher and its variables as parameters."""
    if _as_function not in loop.derived:
        parameters = ", ".join(["core", "frame", loop.countdown, loop.watcher, *loop.carried])
        margin = loop.lines[0].removesuffix(loop.lines[0].lstrip())
        unpacking = [f"{margin}{name}_block, {name}_offset = {name}" for name in loop.unpacked]
        text = "\n".join([f"def turns({parameters}):", *unpacking, *loop.lines])
        made: dict[str, Any] = {}
        exec(compile(text, "<turns>", "exec"), loop.namespace, made)
        loop.derived[_as_function] = made["turns"]
    function: Callable[..., Any] = loop.derived[_as_function]
    return function

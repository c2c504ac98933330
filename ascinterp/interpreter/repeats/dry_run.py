"""Runs the scalar code of one period again, for all later periods at once, without touching the machine.

It is the generated code itself, with other globals: an SDK call gives what the tape has. That holds for each period in
which the call has the same arguments, but for the place in GM that a copy uses.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextvars import copy_context
from functools import partial
from types import FunctionType
from typing import Any, NoReturn, cast

from ascinterp import ir
from ascinterp.interpreter import arithmetic, limits, passing, pointers
from ascinterp.interpreter.context import GENERATED, running
from ascinterp.interpreter.repeats.loops import TileLoop
from ascinterp.interpreter.repeats.variables import CarriedCells, Induction
from ascinterp.interpreter.repeats.varying import NoRepeat, Varying, horizon_of, pinned
from ascinterp.interpreter.writer import VF_CALL
from ascinterp.machine.core import Core
from ascinterp.machine.machine import NEVER, Machine
from ascinterp.machine.memory import Tensor
from ascinterp.machine.numbers import UninitValue
from ascinterp.machine.stack import Stack

# The families whose calls change nothing but their own core's state, and issue work to its pipes.
_OWN_BUSINESS = (
    *("allocator", "atomics", "copy", "copy_nd", "cube", "language", "mutex", "queue", "scalar", "special"),
    *("sync", "system", "tensor", "tpipe", "vector"),
)
_COPIES = ("copy", "copy_nd")  # they do the same wherever in GM their tensor lies
# These only work out a tensor or a number from their arguments.
_ADDRESSING = ("Index", "SetGlobalBuffer", "At", "GetPhyAddr", "GetPointer", "ReinterpretCast", "GetSize")
_WITHOUT_EFFECTS = (
    *(arithmetic.wrapped, arithmetic.cast, arithmetic.shift_count),
    *(arithmetic.divide, arithmetic.divisor, arithmetic.remainder, arithmetic.divide_floats),
    *(arithmetic.to_float32, arithmetic.to_float, arithmetic.to_integer),
    *(pointers.move, pointers.retype, pointers.to_number, pointers.to_pointer, passing.target_of, passing.taken),
)
_PLAIN = frozenset({int, bool, float, str, Tensor, type(None)})


class _PeriodOver(Exception):
    pass


class DryRun:
    """Generated code gets this as its core, and as its loop's watcher. It can report nothing."""

    tape = vf = windows = None

    def __init__(self, core: Core, calls: Sequence[tuple[Any, int]], first_operation: int) -> None:
        self.kind, self.chip, self.state, self.memory = core.kind, core.chip, core.state, core.memory
        self.stack, self.fuel = core.stack, NEVER
        self.first_looks: dict[object, int] = defaultdict(lambda: NEVER)
        self.passes: Counter[object] = Counter()  # of one period
        self.tensors: dict[int, list[Tensor]] = {}  # by an operation's place on the tape: its GM tensor in each period
        self._calls = iter(calls)
        self._next_operation = first_operation
        self._variables: Mapping[str, Any] = {}

    def run(self, loop: TileLoop, frame: Stack | None, turns: int, before: CarriedCells, induction: Induction) -> None:
        """Leaves the cells in disorder, and raises NoRepeat if no later period is sure to go as this one."""
        induction.start()
        variables = before.objects[0]
        try:
            copy_context().run(self._run_apart, _as_function(loop), frame, turns, variables)
        except _PeriodOver:
            variables[:] = [self._variables.get(name) for name in loop.carried]
        except Exception as error:  # what it lacks here, or a fault that the ordinary way will meet
            raise NoRepeat from error
        if next(self._calls, None):
            raise NoRepeat
        induction.finish()

    def _run_apart(self, code: Callable[..., Any], frame: Stack | None, turns: int, variables: list[Any]) -> NoReturn:
        running.set(cast(Machine, None))  # so that no slow path finds the machine
        code(self, frame, turns, self, *variables)
        raise NoRepeat

    def look(self, core: object, variables: Mapping[str, Any]) -> NoReturn:
        self._variables = variables
        raise _PeriodOver

    def next_call(self) -> tuple[Any, range]:
        """Its result, and the places of the operations that it issued."""
        result, end = next(self._calls)
        start, self._next_operation = self._next_operation, end
        return result, range(start, end)


# What stands in for the functions that generated code calls.


def _any_call(core: DryRun, *arguments: Any, **named: Any) -> Any:
    for argument in (*arguments, *named.values()):
        if argument.__class__ not in _PLAIN:
            if isinstance(argument, UninitValue):  # data could decide where its tag goes
                raise NoRepeat
            _pin_all(argument)
    return core.next_call()[0]


def _copy(core: DryRun, *arguments: Any) -> None:
    moving = [place for place, each in enumerate(arguments) if isinstance(each, Varying) and _is_in_gm(each)]
    _pin_all([each for place, each in enumerate(arguments) if place not in moving[:1]])
    _, issued = core.next_call()
    if moving:
        core.tensors.update(dict.fromkeys(issued, arguments[moving[0]].in_each_period()))


def _addressing(function: Callable[..., Any], core: DryRun, *arguments: Any) -> Any:
    result, _ = core.next_call()
    horizon = horizon_of(arguments)
    return horizon.lifted(function, core, *arguments) if horizon else result


def _vector_function(core: DryRun, function: ir.Function, code: object, arguments: tuple[Any, ...]) -> None:
    from ascinterp.interpreter.vf.calls import repeat_call

    replay, _ = core.next_call()
    if replay is None:  # its scalar code ran
        raise NoRepeat
    repeat_call(cast(Core, core), function, replay, arguments, pinned)


def _judge(core: DryRun, staged: object, arguments: Mapping[str, Any]) -> None:
    """With the arguments on the tape, it found nothing."""
    _pin_all(list(arguments.values()))


def _refuse(*arguments: Any) -> NoReturn:
    raise NoRepeat


def _in_each_period(function: Callable[..., Any], *arguments: Any) -> Any:
    horizon = horizon_of(arguments)
    return horizon.lifted(function, *arguments) if horizon else function(*arguments)


def _in_first_period(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*map(pinned, arguments))


def _pin_all(value: Any) -> None:
    if isinstance(value, list | tuple):
        for part in value:
            if part.__class__ not in _PLAIN:
                _pin_all(part)
    elif isinstance(value, Varying):
        pinned(value)


def _is_in_gm(value: Varying) -> bool:
    first = value.in_each_period()[0]
    return isinstance(first, Tensor) and first.buffer.memory.kind == "GM"


def _dry_globals(real: dict[str, Any]) -> dict[str, Any]:
    operations, dry = real["OPERATIONS"], dict(real)
    for name, value in real.items():
        if name in operations:
            dry[name] = _for_operation(operations[name], value)
        elif name in real["LINKS"]:
            dry[name] = partial(_link, real, dry, name)
        elif value is limits.judge:
            dry[name] = _judge
        elif value.__class__ is FunctionType:
            dry[name] = partial(_in_each_period if value in _WITHOUT_EFFECTS else _in_first_period, value)
    return dry


def _for_operation(operation: str, function: Callable[..., Any]) -> Callable[..., Any]:
    family, _, name = operation.partition(".")
    if family == "tensor" and name in _ADDRESSING:
        return partial(_addressing, function)
    if family in _COPIES:
        return _copy
    if operation == VF_CALL:
        return _vector_function
    if family not in _OWN_BUSINESS:
        return _refuse
    return _any_call


def _link(real: dict[str, Any], dry: dict[str, Any], name: str, *arguments: Any) -> Any:
    """Stands for another generated function until its first call."""
    function = real[name]
    if function.__code__.co_filename != GENERATED:  # the tape never got there
        raise NoRepeat
    its_globals = function.__globals__
    if "DRY" not in its_globals:  # a copy of the code, since Python tunes code to its globals
        its_globals["DRY"] = FunctionType(function.__code__.replace(), _dry_globals(its_globals))
    dry[name] = its_globals["DRY"]
    return dry[name](*arguments)


def _as_function(loop: TileLoop) -> Callable[..., Any]:
    """The loop alone, with its countdown, its watcher and its variables as parameters."""
    if not loop.dry_code:
        parameters = ", ".join(["core", "frame", loop.countdown, loop.watcher, *loop.carried])
        margin = loop.lines[0].removesuffix(loop.lines[0].lstrip())
        unpacking = [f"{margin}{name}_block, {name}_offset = {name}" for name in loop.unpacked]
        namespace = _dry_globals(loop.namespace)
        exec(compile("\n".join([f"def turns({parameters}):", *unpacking, *loop.lines]), "<turns>", "exec"), namespace)
        loop.dry_code = namespace["turns"]
    return cast(Callable[..., Any], loop.dry_code)

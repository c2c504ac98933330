"""A call of a vector function: record its trace, or find it among those recorded before, and issue it to pipe V."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ascinterp import ir
from ascinterp.interpreter.vf.analysis import VfTrace
from ascinterp.interpreter.vf.keys import CallInputs, Cell, ReadTracker
from ascinterp.interpreter.vf.program import Scalars, VfPlan
from ascinterp.interpreter.vf.purity import purity_of
from ascinterp.interpreter.vf.recording import Recording
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType
from ascinterp.machine.machine import Machine
from ascinterp.machine.numbers import UninitValue
from ascinterp.ops.numerics.control import Control
from ascinterp.ops.reg.recorder import Parameter, encode

MAX_KEPT = 100_000  # nodes and calls; past it the cache starts again, so that memory stays bounded


class Replay(NamedTuple):
    """All that a call did, for a later one with the same description to repeat without running scalar code."""

    program: VfPlan
    scalars: Scalars
    parameters: dict[tuple[int, DType], int]  # where in the pool each data-only argument goes
    latest: dict[str, Scalars]  # the pool for the last of those arguments
    changes: Sequence[tuple[Cell, Any]] = ()
    origin: int = 0
    passes: Counter[object] | None = None  # its share of `Machine.passes`
    cells: Sequence[Cell] = ()  # those that it read


class Cache:
    """Shared by the cores of a launch, and by later launches of the kernel."""

    def __init__(self) -> None:
        # By the description of the arguments, then the cells of objects that were read, then what they held
        # and, for a trace that cannot be moved, its origin.
        self.replays: dict[Hashable, dict[tuple[Cell, ...], dict[Hashable, Replay]]] = {}
        self.programs: dict[Hashable, VfPlan] = {}
        self.size = 0

    def program(self, name: str, trace: VfTrace) -> VfPlan:
        """Calls that differ only in the values of scalar operands have one trace, and so one plan."""
        if self.size > MAX_KEPT:
            self.replays.clear()
            self.programs.clear()
            self.size = 0
        fresh = VfPlan(name, trace)
        program = self.programs.setdefault((name, trace.nodes, trace.instructions), fresh)
        self.size += len(trace.nodes) if program is fresh else 0
        return program

    def keep(self, key: Hashable, tracker: ReadTracker, replay: Replay, may_move: bool) -> None:
        changes, origin = tracker.changes(), tracker.inputs.origin or 0
        if changes is not None and not tracker.inputs.is_opaque:
            by_values = self.replays.setdefault(key, {}).setdefault(tuple(tracker.reads), {})
            place = None if may_move and replay.program.headroom >= 0 else origin
            kept = replay._replace(changes=changes, origin=origin, cells=tuple(tracker.reads))
            by_values[tuple(tracker.reads.values()), place] = kept
            self.size += 1 + len(tracker.reads)


def _cache(machine: Machine) -> Cache:
    cache: Cache = machine.kept.get(Cache) or machine.kept.setdefault(Cache, Cache())
    return cache


def call_vf(core: Core, function: ir.Function, code: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    if core.vf:  # a scope inside a function that another scope calls
        code(core, core.stack, *arguments)
        return
    machine, purity = core.machine, purity_of(function)
    inputs, shift, found = CallInputs(core.memory("UB").whole), 0, None
    if not purity.is_pure or machine.settings.reference or machine.settings.watch:
        program, scalars = _record(core, function, code, arguments, inputs)[0][:2]
    else:
        data, described = _data_only(purity.data_only, arguments) if purity.data_only else ((), arguments)
        key = (function, core.stack, core.state(Control).key, *map(inputs.describe, described))
        if found := _find(machine.state(_cache).replays.get(key), inputs):
            program, scalars, parameters, _, changes, origin, passes, _ = found
            if passes:
                core.passes.update(passes)
            if parameters:
                scalars = _with_arguments(found, arguments)
            shift = (inputs.origin or 0) - origin
            if changes:
                inputs.write(changes)
        else:
            tracker = ReadTracker(inputs)
            lent = [Parameter(i, value) if i in data else tracker.lend(value) for i, value in enumerate(arguments)]
            replay, recording = _record(core, function, code, lent, inputs)
            program, scalars = replay[:2]
            if recording.is_repeatable:
                may_move = not purity.sees_addresses and not recording.sees_addresses
                machine.state(_cache).keep(key, tracker, replay, may_move)
                if inputs.is_transient or scalars.tags is not None:
                    machine.kept.pop(Cache, None)
    core.pipes["V"].issue(program.run, list(inputs.buffers), scalars, shift)
    if core.tape:
        core.tape.note_call(found)


def repeat_call(
    core: Core, function: ir.Function, replay: Replay, arguments: Sequence[Any], fixed: Callable[[Any], Any]
) -> None:
    """What a call that was replayed does to scalar code's objects. Each value that it reads goes through `fixed`."""
    inputs = CallInputs(core.memory("UB").whole)
    for value in _data_only(purity_of(function).data_only, [*map(fixed, arguments)])[1]:
        inputs.describe(value)
    for number, offset in replay.cells:
        inputs.describe(fixed(inputs.objects[number][offset]))
    inputs.write(replay.changes)
    core.passes.update(replay.passes or ())


def _data_only(positions: Iterable[int], arguments: Sequence[Any]) -> tuple[Sequence[int], Sequence[Any]]:
    """The places of the arguments that no trace depends on, and the arguments without them."""
    data, others = [], list(arguments)
    for position in positions:
        if others[position].__class__ is not UninitValue:
            data.append(position)
            others[position] = None
    return data, others


def _find(candidates: dict[tuple[Cell, ...], dict[Hashable, Replay]] | None, inputs: CallInputs) -> Replay | None:
    for cells, by_values in candidates.items() if candidates else ():
        buffers, objects, origin = len(inputs.buffers), len(inputs.objects), inputs.origin
        values = inputs.read(cells) if cells else ()
        found = by_values.get((values, None))
        if not found or not 0 <= (inputs.origin or 0) - found.origin <= found.program.headroom:
            found = by_values.get((values, inputs.origin or 0))
        if found and not inputs.is_opaque:
            return found
        del inputs.objects[objects:]
        inputs.origin = origin
        while len(inputs.buffers) > buffers:
            inputs.buffers.popitem()
    return None


def _with_arguments(replay: Replay, arguments: Sequence[Any]) -> Scalars:
    numbers = repr([arguments[position] for position, _ in replay.parameters])  # which tells the zeroes apart
    if numbers not in replay.latest or "nan" in numbers:
        pool = bytearray(replay.scalars.pool)
        for (position, dtype), offset in replay.parameters.items():
            pool[offset : offset + dtype.size] = encode(arguments[position], dtype)
        replay.latest.clear()
        replay.latest[numbers] = Scalars(np.frombuffer(pool, np.uint8), *replay.scalars[1:])
    return replay.latest[numbers]


def _record(
    core: Core, function: ir.Function, code: Callable[..., Any], arguments: Sequence[Any], inputs: CallInputs
) -> tuple[Replay, Recording]:
    call, budget = core.stack, (core.steps, core.fuel)
    tape, core.tape = core.tape, None  # on it, the whole function is one call
    core.vf = recording = Recording(core, inputs.buffers)
    passes: Counter[object] | None = None
    if core.machine.settings.counts_lines:
        core.passes = passes = Counter()
    try:
        code(core, call, *arguments)
    finally:
        core.vf, core.passes = None, core.machine.passes
        if passes:
            core.passes.update(passes)
    core.stack, core.tape = call, tape
    core.steps, core.fuel = budget  # a replay runs no loop, and the limit must not depend on the executor
    program = core.machine.state(_cache).program(function.name, recording.finish())
    return Replay(program, recording.scalars(), recording.parameters, {}, passes=passes), recording

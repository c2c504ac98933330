"""Runs a trace as one operation of pipe V, and tells the checks what it touched."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ascinterp.interpreter.vf import hazards
from ascinterp.interpreter.vf.analysis import Analysis, Trace, Visit
from ascinterp.interpreter.vf.planner import plan
from ascinterp.interpreter.vf.steps import State, Step, one_by_one
from ascinterp.interpreter.vf.unrolling import Run, unroll
from ascinterp.machine.core import Core, Fault
from ascinterp.machine.dtypes import Array
from ascinterp.machine.events import Operand
from ascinterp.machine.memory import Buffer
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Scattered
from ascinterp.machine.stack import Stack
from ascinterp.machine.tags import is_defined, read_tags
from ascinterp.ops.reg.counter import OFFSET
from ascinterp.ops.reg.forms import Access, Counter
from ascinterp.ops.reg.recorder import COUNTER_BYTES, Shown
from ascinterp.ops.special import Special

RUNS_BEFORE_UNROLLING = 8  # by when it would have repaid its cost
MAX_UNROLLED = 2000  # steps


class Scalars(NamedTuple):
    """The numbers that one call hands to a trace, and what it asks to see."""

    pool: Array
    tags: Array | None
    watched: Sequence[tuple[Stack, list[Any]]]


class Program:
    """A trace and what has been worked out about it. Every core that issues the same trace shares this."""

    def __init__(self, name: str, trace: Trace) -> None:
        self.name = name
        self.trace = trace
        self.uses_counter = bool(trace.nodes) and isinstance(trace.nodes[-1].form, Counter)
        self.runs = 0
        self.indexed_have_met = False
        self._prepared: tuple[bytes, Run] | None = None  # for the latest scalar operands

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.trace)

    @cached_property
    def batched(self) -> list[Step]:
        return plan(self.analysis)

    @cached_property
    def stepwise(self) -> list[Step]:
        return one_by_one(self.trace)

    @cached_property
    def unrolled(self) -> Callable[[State], Run]:
        return unroll(self.batched)

    def _prepared_for(self, state: State) -> Run:
        operands = state.pool.tobytes()
        if not self._prepared or self._prepared[0] != operands:
            self._prepared = operands, self.unrolled(state)
        return self._prepared[1]

    def run(self, pipe: Pipe, buffers: Sequence[Buffer], scalars: Scalars) -> None:
        core, analysis = pipe.core, self.analysis
        call, machine = core.at, core.machine
        state = None if analysis.has_doubtful_fault(buffers) else self._try_without_data(core, buffers, scalars)
        if state is None:
            state = self._execute(core, buffers, scalars, is_exact=True)
            analysis = Analysis(self.trace, state.values, state.visits)
        for core.at, operands in scalars.watched:
            core.watch([_shown(state, each) if isinstance(each, Shown) else each for each in operands])
        if state.visits:
            self._announce_visits(pipe, state, analysis)
        stays_inside = self._announce(pipe, state, analysis, clears_tags=not state.marks)
        core.at = call
        if analysis.hazards and stays_inside:
            for at, hazard in list(analysis.hazards.items()):
                hazards.report(core, hazard, buffers)
                self.analysis.hazards.pop(at, None)  # said once, so it no longer calls for an exact run
        if state.counter is not None:
            core.state(Special).ar = state.counter
        for notify in machine.events.vector_function:
            notify(pipe, self.name, self.trace.instructions)

    def _try_without_data(self, core: Core, buffers: Sequence[Buffer], scalars: Scalars) -> State | None:
        """Runs on the analysis that holds for any data. Undoes that if a gather or scatter met another access."""
        analysis = self.analysis
        if not analysis.indexed or not analysis.indexed_may_meet(buffers):
            return self._execute(core, buffers, scalars)
        if self.indexed_have_met:
            return None
        memory = core.memory("UB")
        assert memory.tags is not None
        data, tags = memory.data.copy(), memory.tags.copy()
        state = self._execute(core, buffers, scalars)
        if not analysis.indexed_did_meet(buffers, state.visits):
            return state
        memory.data[:], memory.tags[:], self.indexed_have_met = data, tags, True
        return None

    def _execute(self, core: Core, buffers: Sequence[Buffer], scalars: Scalars, is_exact: bool = False) -> State:
        """An exact run keeps the value of every node."""
        state = State(core, buffers, scalars.pool, scalars.tags)
        if self.uses_counter:
            counter = np.array([core.state(Special).ar], OFFSET).view(np.uint8)
            state.pool = np.concatenate([counter, scalars.pool[COUNTER_BYTES:]])
        keeps_all = is_exact or scalars.watched
        is_stepwise = keeps_all or core.machine.settings.reference
        steps = self.stepwise if is_stepwise else self.batched
        if self._find_undefined(state) or keeps_all:
            state.run_tagged(steps)
        elif is_stepwise or self.runs < RUNS_BEFORE_UNROLLING or len(steps) > MAX_UNROLLED:
            state.run(steps)
        else:
            self._prepared_for(state)(state)
        self.runs += 1
        return state

    def _find_undefined(self, state: State) -> bool:
        """Whether tags have to be carried through this run. Gives an origin to each unwritten byte that it loads."""
        analysis, core = self.analysis, state.core
        for at, buffer, _, shape in analysis.exposed:
            if not is_defined(state.buffers[buffer].memory, shape.low, shape.high):
                region = shape.region(state.buffers[buffer])
                if region.get(state.tags[0]).any():
                    core.at = at
                    tags = read_tags(core, region)
                    assert tags is not None
                    if len(state.tags) == 1:
                        state.tags.append(state.tags[0].copy())
                    region.put(state.tags[1], tags)
                    # What lies outside the buffer is a fault of its own, if it is used.
                    state.tags[1][shape.low : region.buffer.start] = state.tags[1][region.buffer.end : shape.high] = 0
        for node in analysis.indexed:
            table = state.buffers[node.buffer]
            assert isinstance(node.form, Access)
            if not node.form.writes and not is_defined(table.memory, max(table.start, 0), table.end):
                return True
        return len(state.tags) > 1 or analysis.reads_undefined or state.pool_tags is not None

    def _announce(self, pipe: Pipe, state: State, analysis: Analysis, clears_tags: bool) -> bool:
        """Returns whether every access stayed in its buffer.

        One that strays but is still in UB has a known result, so the run goes on and outputs can be compared.
        """
        core, stays_inside = pipe.core, True
        for core.at, buffer, mode, shape in analysis.footprints:
            region = shape.region(state.buffers[buffer])
            try:
                pipe.touch(region, mode)
            except Fault as fault:
                if fault.finding.rule != "out-of-bounds" or shape.low < 0 or shape.high > state.data.size:
                    raise
                if stays_inside:
                    core.machine.report(fault.finding)
                stays_inside = False
            if clears_tags and mode == "write" and not is_defined(region.buffer.memory, shape.low, shape.high):
                region.put(state.tags[0], 0)
        return stays_inside

    def _announce_visits(self, pipe: Pipe, state: State, analysis: Analysis) -> None:
        """One region for each call site, in program order, whichever executor ran."""
        core, nodes = pipe.core, self.trace.nodes
        sites: dict[object, list[Visit]] = {}
        for visit in sorted(state.visits, key=lambda visit: visit.nodes[0]):
            form, _, at, buffer, _ = nodes[visit.nodes[0]]
            if visit.nodes[0] not in self.trace.spoilers and any(analysis.live[node] for node in visit.nodes):
                sites.setdefault((form, at, buffer), []).append(visit)
        for visits in sites.values():
            form, _, core.at, buffer, _ = nodes[visits[0].nodes[0]]
            assert isinstance(form, Access)
            doubt = max((v.doubts * analysis.live_lanes(v.nodes)).max() if v.doubts is not None else 0 for v in visits)
            if doubt:
                core.use_undefined(int(doubt), "an address")
            addresses = np.concatenate([v.addresses[v.active & analysis.live_lanes(v.nodes)] for v in visits])
            if (crooked := addresses[addresses & form.gate.size - 1 != 0]).size:
                message = f"{core.at[0].callee} needs addresses that are multiples of {form.gate.size} bytes"
                raise core.fault("misaligned", message, label=f"a lane's is UB {int(crooked.min()):#06x}")
            if addresses.size:
                region = Scattered(state.buffers[buffer], addresses, form.gate.size)
                pipe.touch(region, "write" if form.writes else "read")
        for node, address in state.collisions:
            core.report(
                "bad-argument",
                "two active lanes of a Scatter have the same index and different data, and either may win",
                severity="warning",
                at=nodes[node].at,
                label=f"both write UB {address:#06x}",
                help="make the indices distinct, or mask out the repeats",
            )


def _shown(state: State, register: Shown) -> Operand:
    name, node, dtype, step = register
    value, tags = state.values[node][0], state.marks[node]
    if dtype is None:
        return Operand(name, value[::step] != 0)
    return Operand(name, value.view(dtype.numpy), dtype, None if tags is None else tags[0])

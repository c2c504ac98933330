"""Runs a trace as one operation of pipe V, and tells the checks what it touched."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ascinterp.interpreter.vf import hazards
from ascinterp.interpreter.vf.analysis import Analysis, VfTrace, Visit
from ascinterp.interpreter.vf.planner import plan
from ascinterp.interpreter.vf.steps import PlanState, PlanStep, one_by_one
from ascinterp.interpreter.vf.unrolling import Bind, UnrolledRun, unroll
from ascinterp.machine.core import Fault
from ascinterp.machine.dtypes import Array
from ascinterp.machine.events import WatchedOperand
from ascinterp.machine.memory import Buffer
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Scattered
from ascinterp.machine.stack import Stack
from ascinterp.machine.tags import is_defined, read_tags, write_tags
from ascinterp.machine.tape import repeatable
from ascinterp.ops.reg.counter import OFFSET
from ascinterp.ops.reg.forms import Counter, RegAccess
from ascinterp.ops.reg.recorder import COUNTER_BYTES, Printout, Shown
from ascinterp.ops.special import SpecialRegisters

RUNS_BEFORE_UNROLLING = 8  # by when it would have repaid its cost
MAX_UNROLLED = 5000  # steps
MOST_RERUNS = 256  # on one core


class Scalars(NamedTuple):
    """The numbers that one call hands to a trace, and what it asks to see."""

    pool: Array
    tags: Array | None
    watched: Sequence[tuple[Stack, list[Any] | Printout]]


class Rerun(NamedTuple):
    """A run that met nothing undefined and left nothing to report. Until a tag is set, so will the same again."""

    run: UnrolledRun
    state: PlanState
    scalars: Scalars
    uninit_marks: int


class VfPlan:
    """A trace and what has been worked out about it. Every core that issues the same trace shares this."""

    def __init__(self, name: str, trace: VfTrace) -> None:
        self.name = name
        self.trace = trace
        self.uses_counter = bool(trace.nodes) and isinstance(trace.nodes[-1].form, Counter)
        self.runs = 0
        self.indexed_have_met = False
        self.derived: dict[object, Any] = {}
        self._prepared: tuple[bytes, Bind] | None = None  # for the latest scalar operands

    @cached_property
    def headroom(self) -> int:
        """How far up UB the trace can be moved whole, or -1. Buffer 0 is reached by bare numbers, which stay put."""
        trace = self.trace
        accesses = [node for node in trace.nodes if isinstance(node.form, RegAccess)]
        if any(node.buffer == 0 or node.offset < 0 or trace.is_dynamic(node) for node in accesses):
            return -1
        return trace.memory_size - max((node.offset + node.form.width for node in accesses), default=0)

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.trace)

    @cached_property
    def batched(self) -> list[PlanStep]:
        return plan(self.analysis)

    @cached_property
    def stepwise(self) -> list[PlanStep]:
        return one_by_one(self.trace)

    @cached_property
    def unrolled(self) -> Callable[[PlanState], Bind]:
        return unroll(self.batched)

    def _unrolled_for(self, state: PlanState) -> UnrolledRun:
        operands = state.pool.tobytes()
        if not self._prepared or self._prepared[0] != operands:
            self._prepared = operands, self.unrolled(state)
        return self._prepared[1](state.data)

    @repeatable
    def run(self, pipe: Pipe, buffers: Sequence[Buffer], scalars: Scalars, shift: int) -> None:
        """`shift` moves every address up, by at most `headroom`."""
        core, analysis, memory = pipe.core, self.analysis, buffers[0].memory
        call, rerun = core.stack, core.reruns.get((self, shift))
        is_doubtful = analysis.approximate and _has_doubt(pipe, analysis, buffers, shift)
        if rerun and rerun.scalars is scalars and rerun.uninit_marks == memory.uninit_marks and not is_doubtful:
            rerun.run(rerun.state)
            _announce(pipe, analysis, buffers, shift)
        else:
            self._run_with_care(pipe, buffers, scalars, shift, is_doubtful)
        core.stack = call
        for notify in core.machine.events.vector_function:
            notify(pipe, self.name, self.trace.instructions)

    def _run_with_care(
        self, pipe: Pipe, buffers: Sequence[Buffer], scalars: Scalars, shift: int, is_doubtful: bool
    ) -> None:
        core, analysis = pipe.core, self.analysis
        call, state = core.stack, PlanState(core, buffers, scalars.pool, scalars.tags, shift)
        if is_doubtful or not self._try_without_data(state, scalars):
            state = PlanState(core, buffers, scalars.pool, scalars.tags, shift)
            self._execute(state, keeps_all=True)
            analysis = Analysis(self.trace, state.values, state.visits)
        if state.marks:  # what it reports, or which tags it leaves, may depend on the data
            core.tape = None
        for core.stack, operands in scalars.watched:
            if isinstance(operands, Printout):
                core.machine.settings.print(operands.text(b"".join(state.values[n].tobytes() for n in operands.nodes)))
            else:
                core.watch([_shown(state, each) if isinstance(each, Shown) else each for each in operands])
        if state.visits:
            self._announce_visits(pipe, state, analysis)
        stays_inside = _announce(pipe, analysis, buffers, shift)
        if not state.marks:
            for _, buffer, mode, shape in analysis.footprints:
                if mode == "write":
                    write_tags(core, shape.region(buffers[buffer], shift), None)
        core.stack = call
        if analysis.hazards and stays_inside:
            for stack, hazard in list(analysis.hazards.items()):
                hazards.report(core, hazard, buffers, shift)
                self.analysis.hazards.pop(stack, None)  # said once, so it no longer calls for an exact run
        if state.counter is not None:
            core.state(SpecialRegisters).ar = state.counter
        elif state.unrolled and not state.visits and not analysis.hazards:
            if len(core.reruns) >= MOST_RERUNS:
                core.reruns.clear()
            core.reruns[self, shift] = Rerun(state.unrolled, state, scalars, state.memory.uninit_marks)

    def _try_without_data(self, state: PlanState, scalars: Scalars) -> bool:
        """Runs on the analysis that holds for any data. Undoes that if a gather or scatter met another access."""
        analysis = self.analysis
        if not analysis.indexed or not analysis.indexed_may_meet(state.buffers):
            self._execute(state, keeps_all=bool(scalars.watched))
            return True
        if not self.indexed_have_met:
            data, tags = state.data.copy(), state.tags[0].copy()
            self._execute(state, keeps_all=bool(scalars.watched))
            if analysis.indexed_did_meet(state.buffers, state.visits):
                state.data[:], state.tags[0][:], self.indexed_have_met = data, tags, True
                state.memory.mark_uninit()
        return not self.indexed_have_met

    def _execute(self, state: PlanState, keeps_all: bool) -> None:
        """With `keeps_all`, the state ends with the value and tags of every node."""
        if self.uses_counter:
            counter = np.array([state.core.state(SpecialRegisters).ar], OFFSET).view(np.uint8)
            state.pool = np.concatenate([counter, state.pool[COUNTER_BYTES:]])
        is_stepwise = keeps_all or state.core.machine.settings.reference
        steps = self.stepwise if is_stepwise else self.batched
        if self._find_undefined(state) or keeps_all:
            state.run_tagged(steps)
        elif is_stepwise or self.runs < RUNS_BEFORE_UNROLLING or len(steps) > MAX_UNROLLED:
            state.run(steps)
        else:
            state.unrolled = self._unrolled_for(state)
            state.unrolled(state)
        self.runs += 1

    def _find_undefined(self, state: PlanState) -> bool:
        """Whether tags have to be carried through this run. Gives an origin to each unwritten byte that it loads."""
        analysis, core, memory, shift = self.analysis, state.core, state.memory, state.shift
        shadow = None
        for stack, buffer, _, shape in analysis.exposed:
            if not is_defined(memory, shape.low + shift, shape.high + shift):
                core.stack, region = stack, shape.region(state.buffers[buffer], shift)
                assert memory.uninit_tags is not None
                if (tags := read_tags(core, region)) is not None:
                    shadow = memory.uninit_tags.copy() if shadow is None else shadow
                    region.put(shadow, tags)
                    # What lies outside the buffer is a fault of its own, if it is used.
                    shadow[region.low : region.buffer.start] = shadow[region.buffer.end : region.high] = 0
        if shadow is not None:
            state.tags.append(shadow[shift:])
            return True
        for node in analysis.indexed:
            table = state.buffers[node.buffer]
            assert isinstance(node.form, RegAccess)
            if not node.form.writes and not is_defined(memory, max(table.start, 0), table.end):
                return True
        return analysis.reads_undefined or state.pool_tags is not None

    def _announce_visits(self, pipe: Pipe, state: PlanState, analysis: Analysis) -> None:
        """One region for each call site, in program order, whichever executor ran."""
        core, nodes = pipe.core, self.trace.nodes
        sites: dict[object, list[Visit]] = {}
        for visit in sorted(state.visits, key=lambda visit: visit.nodes[0]):
            form, _, stack, buffer, _ = nodes[visit.nodes[0]]
            if visit.nodes[0] not in self.trace.spoilers and any(analysis.live[node] for node in visit.nodes):
                sites.setdefault((form, stack, buffer), []).append(visit)
        for visits in sites.values():
            form, _, core.stack, buffer, _ = nodes[visits[0].nodes[0]]
            assert isinstance(form, RegAccess)
            worst = max(
                (v.address_tags * analysis.live_lanes(v.nodes)).max() if v.address_tags is not None else 0
                for v in visits
            )
            if worst:
                core.use_undefined(int(worst), "an address")
            addresses = np.concatenate([v.addresses[v.active & analysis.live_lanes(v.nodes)] for v in visits])
            if (crooked := addresses[addresses & form.gate.size - 1 != 0]).size:
                message = f"{core.stack[0].callee} needs addresses that are multiples of {form.gate.size} bytes"
                core.stumble("misaligned", message, label=f"a lane's is UB {int(crooked.min()):#06x}")
            if addresses.size:
                region = Scattered(state.buffers[buffer], addresses, form.gate.size)
                pipe.touch(region, "write" if form.writes else "read")
        for node, address in state.collisions:
            core.report(
                "bad-argument",
                "two active lanes of a Scatter have the same index and different data, and either may win",
                stack=nodes[node].stack,
                label=f"both write UB {address:#06x}",
                help="make the indices distinct, or mask out the repeats",
            )


def _has_doubt(pipe: Pipe, analysis: Analysis, buffers: Sequence[Buffer], shift: int) -> bool:
    """Whether a finding would rest on bytes that a computed mask may leave dead."""
    return analysis.has_doubtful_fault(buffers, shift) or any(
        would_race(pipe, shape.region(buffers[buffer], shift))
        for _, buffer, mode, shape in analysis.footprints
        if mode == "read"
        for would_race in pipe.core.machine.events.would_race
    )


def _announce(pipe: Pipe, analysis: Analysis, buffers: Sequence[Buffer], shift: int) -> bool:
    """Returns whether every access stayed in its buffer.

    One that strays but is still in UB has a known result, so the run goes on and outputs can be compared.
    """
    core, stays_inside = pipe.core, True
    observers = core.machine.events.access
    for core.stack, buffer, mode, shape in analysis.footprints:
        region = shape.region(buffers[buffer], shift)
        try:
            for notify in observers:
                notify(pipe, region, mode)
        except Fault as fault:
            if fault.finding.rule != "out-of-bounds" or region.low < 0 or region.high > region.buffer.memory.size:
                raise
            if stays_inside:
                core.machine.report(fault.finding)
            stays_inside = False
    return stays_inside


def _shown(state: PlanState, register: Shown) -> WatchedOperand:
    name, node, dtype, step = register
    value, tags = state.values[node][0], state.marks[node]
    if dtype is None:
        return WatchedOperand(name, value[::step] != 0)
    return WatchedOperand(name, value.view(dtype.numpy), dtype, None if tags is None else tags[0])

"""One call of a vector function, kept so that any lane of any of its instructions can be followed."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ascinterp.inspection.aside import run_trace, twin_of, vf_state
from ascinterp.interpreter.vf.analysis import VfTrace
from ascinterp.interpreter.vf.program import Scalars
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Buffer
from ascinterp.machine.stack import Stack
from ascinterp.ops.reg.counter import OFFSET
from ascinterp.ops.reg.forms import RegAccess
from ascinterp.ops.special import SpecialRegisters
from ascinterp.why.reads import Execution, MemoryKey


class VfCall:
    trace: VfTrace
    buffers: list[Buffer]

    def __init__(self, core: Core, key: MemoryKey) -> None:
        self.core = core
        self.key = key  # of its UB
        self.time = -1  # at which pipe V ran it, if the journal has kept it
        self.makers: dict[int, Execution] = {}  # the first to put each node in a register
        self._ends: list[int] = []  # how many nodes there were after each execution that added any
        self._executions: list[Execution] = []

    def claim(self, nodes: int, execution: Execution) -> range:
        """The nodes that are new since the last claim are this execution's."""
        first = self._ends[-1] if self._ends else 0
        if nodes > first:
            self._ends.append(nodes)
            self._executions.append(execution)
        return range(first, nodes)

    def execution_at(self, node: int) -> Execution:
        stack: Stack = self.trace.nodes[node].stack
        position = bisect_right(self._ends, node)
        if position < len(self._ends) and self._executions[position].stack[0].location == stack[0].location:
            return self._executions[position]
        return Execution(stack[0].statement, stack, str(self.core))

    def capture(self, time: int, trace: VfTrace, buffers: list[Buffer], scalars: Scalars) -> None:
        """Keep what it starts from. Its values are worked out only if they are asked for."""
        self.time, self.trace, self.buffers, self._scalars = time, trace, buffers, scalars
        self._counter = self.core.state(SpecialRegisters).ar
        data = self.core.memory("UB").data
        self._before = [(low, data[low:high].copy()) for low, high in extents(trace, buffers)]

    @cached_property
    def values(self) -> list[Array]:
        """The bytes of each node, in one row."""
        state = vf_state(twin_of(self.core), self.buffers, self._scalars, self._counter)
        state.tags[0][:] = 0
        for low, data in self._before:
            state.data[low : low + data.size] = data
        run_trace(state, self.trace)
        return state.values

    def lanes(self, node: int) -> tuple[Array, Array]:
        """Of a load or a store: the address of each lane, and whether it is active."""
        form, inputs, _, _, start = self.trace.nodes[node]
        assert isinstance(form, RegAccess)
        offsets = (
            self.values[inputs[-1]].view(OFFSET)[0] if form.is_indexed else np.arange(0, form.width, form.gate.size)
        )
        if not (form.writes or form.is_indexed):
            return start + offsets, np.ones(offsets.size, bool)
        return start + offsets, form.gate.active(self.values[inputs[form.writes]])[0] != 0

    def stores(self, low: int, high: int, before: int | None = None) -> Iterator[int]:
        """The nodes that may write to a range of UB, the latest first."""
        nodes = self.trace.nodes
        for node in reversed(self._stores[: None if before is None else bisect_right(self._stores, before - 1)]):
            form, _, _, _, start = nodes[node]
            assert isinstance(form, RegAccess)
            if form.is_indexed or (start < high and low < start + form.width):
                yield node

    @cached_property
    def _stores(self) -> list[int]:
        forms = enumerate(node.form for node in self.trace.nodes)
        return [position for position, form in forms if isinstance(form, RegAccess) and form.writes]


def extents(trace: VfTrace, buffers: list[Buffer], only_writes: bool = False) -> list[tuple[int, int]]:
    """For each buffer, a range of UB that holds all that the trace may touch through it."""
    found: dict[int, tuple[int, int]] = {}
    for form, _, _, number, start in trace.nodes:
        if isinstance(form, RegAccess) and (form.writes or not only_writes):
            low, high = (buffers[number].start, buffers[number].end) if form.is_indexed else (start, start + form.width)
            earlier = found.get(number, (low, high))
            found[number] = min(earlier[0], low), max(earlier[1], high)
    return [(max(low, 0), min(high, trace.memory_size)) for low, high in found.values() if high > 0]

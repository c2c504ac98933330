"""The steps that both executors take. One step runs some nodes of one form at once, a row for each."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from ascinterp.interpreter.vf.analysis import VfTrace, Visit
from ascinterp.interpreter.vf.shapes import Bytes, Rows, rows_at
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Buffer
from ascinterp.machine.region import Scattered
from ascinterp.machine.tags import read_tags
from ascinterp.machine.undefined import UNWRITTEN
from ascinterp.ops.reg.counter import OFFSET
from ascinterp.ops.reg.forms import (
    BYTE,
    ComputeNode,
    ConstantNode,
    Counter,
    RegAccess,
    as_bytes,
    bytes_under,
    from_bits,
    unit,
    worst,
)

InputTags = Sequence[Array] | None  # the tags of each input, if any input has one
NOTHING = np.empty((1, 0), BYTE)


class Pick:
    """Takes an input's rows from the result of an earlier step: all of them, a slice, or those at an index."""

    def __init__(self, step: int, rows: slice | Array | None = None) -> None:
        self.step, self.steps, self.rows = step, (step,), rows

    def __call__(self, values: Any) -> Array:
        rows, value = self.rows, values[self.step]
        picked: Array = value if rows is None else value[rows] if type(rows) is slice else value.take(rows, axis=0)
        return picked


class Join:
    """Takes rows from several steps, and puts them in order."""

    def __init__(self, parts: Sequence[Pick], order: Array | None) -> None:
        self.parts, self.steps, self.order = parts, [part.step for part in parts], order

    def __call__(self, values: Any) -> Array:
        joined = np.concatenate([part(values) for part in self.parts])
        return joined if self.order is None else joined.take(self.order, axis=0)


Fetch = Pick | Join


class PlanState:
    """What steps read and write in one run. They see UB from `shift` on, and so touch that much higher addresses."""

    def __init__(
        self, core: Core, buffers: Sequence[Buffer], pool: Array, pool_tags: Array | None, shift: int = 0
    ) -> None:
        self.memory = memory = core.memory("UB")
        assert memory.uninit_tags is not None
        self.core = core
        self.buffers = buffers
        self.shift = shift
        self.data = memory.data[shift:]
        self.tags = [memory.uninit_tags[shift:]]  # stores write to all of these, and loads read the last
        self.pool = pool
        self.pool_tags = pool_tags
        self.values: list[Array] = []  # of each step
        self.marks: list[Array | None] = []
        self.visits: list[Visit] = []
        self.collisions: list[tuple[int, int]] = []  # a scatter's node, and an address that two of its lanes share
        self.counter: int | None = None
        self.unrolled: Callable[[PlanState], None] | None = None  # what ran, if the steps did not

    def run(self, steps: Sequence["PlanStep"]) -> None:
        """Run steps when nothing that they read is undefined. They leave tags alone."""
        values = self.values
        for step in steps:
            values.append(step.run(self, *[fetch(values) for fetch in step.inputs]))

    def run_tagged(self, steps: Sequence["PlanStep"]) -> None:
        values, marks = self.values, self.marks
        for step in steps:
            given = None
            for source in step.sources:
                if marks[source] is not None:
                    filled = {s: np.zeros_like(values[s]) if marks[s] is None else marks[s] for s in step.sources}
                    given = [fetch(filled) for fetch in step.inputs]
                    break
            value, tags = step.run_tagged(self, [fetch(values) for fetch in step.inputs], given)
            values.append(value)
            marks.append(tags if tags is not None and tags.any() else None)
        self.memory.mark_uninit()


class PlanStep:
    inputs: Sequence[Fetch] = ()
    sources: Sequence[int] = ()  # the steps that the inputs come from
    size = width = 0  # in a plan: its nodes, and the bytes of each

    def run(self, state: PlanState, *inputs: Array) -> Array:
        return self.run_tagged(state, inputs, None)[0]

    def run_tagged(self, state: PlanState, inputs: Sequence[Array], marks: InputTags) -> tuple[Array, Array | None]:
        raise NotImplementedError


class Pure(PlanStep):
    def __init__(self, form: ComputeNode) -> None:
        self.form = form

    def run(self, state: PlanState, *inputs: Array) -> Array:
        return self.form.compute(*inputs)  # type: ignore[no-any-return]

    def run_tagged(self, state: PlanState, inputs: Sequence[Array], marks: InputTags) -> tuple[Array, Array | None]:
        if marks and self.form.with_tags:
            return self.form.with_tags(inputs, marks)  # type: ignore[no-any-return]
        return self.form.compute(*inputs), self.form.tags(marks, inputs) if marks else None


class Fold(PlanStep):
    """Chains of `acc = f(acc, x)`, all of one length. Its input has the first term of each, then the second..."""

    def __init__(self, form: ComputeNode, chains: int) -> None:
        assert form.fold
        self.form, self.fold, self.shape = form, form.fold, (-1, chains, form.width)

    def run(self, state: PlanState, *inputs: Array) -> Array:
        return self.fold(inputs[0].reshape(self.shape))  # type: ignore[no-any-return]

    def run_tagged(self, state: PlanState, inputs: Sequence[Array], marks: InputTags) -> tuple[Array, Array | None]:
        if marks and (combine := self.form.with_tags):
            terms = zip(inputs[0].reshape(self.shape), marks[0].reshape(self.shape), strict=True)
            return reduce(lambda total, term: combine(*zip(total, term, strict=True)), terms)
        tags = marks[0].reshape(self.shape).max(axis=0) if marks else None
        return self.run(state, *inputs), None if tags is None else self.form.spread(tags, tags)


class Fixed(PlanStep):
    def __init__(self, trace: VfTrace, node: int, form: ConstantNode) -> None:
        self.form, self.stack = form, trace.nodes[node].stack

    def run(self, state: PlanState, *inputs: Array) -> Array:
        return self.form.value

    def run_tagged(self, state: PlanState, inputs: Sequence[Array], marks: InputTags) -> tuple[Array, Array | None]:
        value, what = self.form.value, self.form.what
        return value, np.full_like(value, state.core.machine.origins.tag(what, self.stack, False)) if what else None


class Pooled(PlanStep):
    def __init__(self, offsets: Sequence[int], width: int) -> None:
        self.rows = Rows(offsets, width)

    def run(self, state: PlanState, *inputs: Array) -> Array:
        return self.rows.get(state.pool)

    def run_tagged(self, state: PlanState, inputs: Sequence[Array], marks: InputTags) -> tuple[Array, Array | None]:
        return self.rows.get(state.pool), None if state.pool_tags is None else self.rows.get(state.pool_tags)


class Count(PlanStep):
    def run_tagged(self, state: PlanState, inputs: Sequence[Array], marks: InputTags) -> tuple[Array, Array | None]:
        state.counter = int(inputs[0].view(OFFSET)[0, 0])
        return NOTHING, None


class Load(PlanStep):
    def __init__(self, rows: Rows | Bytes) -> None:
        self.rows = rows
        self.copies = True  # a store may change these bytes while the value is in use

    def run(self, state: PlanState, *inputs: Array) -> Array:
        rows = self.rows.get(state.data)
        return rows.copy() if self.copies else rows

    def run_tagged(self, state: PlanState, inputs: Sequence[Array], marks: InputTags) -> tuple[Array, Array | None]:
        return self.run(state), self.rows.get(state.tags[-1]).copy()


class StoreStep(PlanStep):
    """Stores under one known mask, which lets the bytes in `written` through."""

    def __init__(self, offsets: Sequence[int], written: int, width: int, memory_size: int) -> None:
        first, end = (written & -written).bit_length() - 1, written.bit_length()
        self.columns: Any
        self.rows: Rows | Bytes
        if written.bit_count() == end - first:
            self.columns = slice(first, end)
            self.rows = rows_at([offset + first for offset in offsets], end - first, memory_size)
        else:
            self.columns = np.flatnonzero(from_bits(written, width))
            self.rows = Bytes(offsets, self.columns)

    def run(self, state: PlanState, *inputs: Array) -> Array:
        self.rows.put(state.data, inputs[0][:, self.columns])
        return NOTHING

    def run_tagged(self, state: PlanState, inputs: Sequence[Array], marks: InputTags) -> tuple[Array, Array | None]:
        for tags in state.tags:
            self.rows.put(tags, (marks[0] if marks else np.zeros_like(inputs[0]))[:, self.columns])
        return self.run(state, *inputs), None


class Dynamic(PlanStep):
    """Accesses whose mask or offsets are data. What they touch is noted, to be announced after the run."""

    def __init__(self, trace: VfTrace, nodes: tuple[int, ...], form: RegAccess) -> None:
        self.nodes, self.form, self.first = nodes, form, trace.nodes[nodes[0]]
        self.starts = np.array([[trace.nodes[node].offset] for node in nodes])
        self.lane, self.shift = unit(form.gate.size), form.gate.size.bit_length() - 1

    def _lanes(self, inputs: Sequence[Array]) -> tuple[Array, Array]:
        """The address of each lane, and whether it is active."""
        form = self.form
        offsets = inputs[-1].view(OFFSET) if form.is_indexed else np.arange(0, form.width, form.gate.size)
        return self.starts + offsets, form.gate.active(inputs[form.writes]) != 0

    def run(self, state: PlanState, *inputs: Array) -> Array:
        if self.form.writes:
            return super().run(state, *inputs)
        addresses, active = self._lanes(inputs)
        state.visits.append(Visit(self.nodes, addresses, active, None))
        return self._take(state.data, addresses, active)

    def _take(self, memory: Array, addresses: Array, active: Array) -> Array:
        lanes = memory.view(self.lane).take(addresses >> self.shift, mode="clip")
        return as_bytes(lanes if active.all() else np.where(active, lanes, np.zeros((), self.lane)))

    def run_tagged(self, state: PlanState, inputs: Sequence[Array], marks: InputTags) -> tuple[Array, Array | None]:
        form, gate = self.form, self.form.gate
        addresses, active = self._lanes(inputs)
        address_tags = worst(marks[-1], gate.lanes) * active if marks and form.is_indexed else None
        if address_tags is not None:
            active &= address_tags == 0
        state.visits.append(Visit(self.nodes, addresses, active, address_tags))
        unsure = gate.active(marks[form.writes]) if marks else None  # nobody knows whether these lanes are active
        if form.writes:
            self._scatter(state, addresses, active, inputs[0], marks[0] if marks else None, unsure)
            return NOTHING, None
        value, tags = self._gather(state, addresses, active)
        for lanes in (address_tags, unsure):
            if lanes is not None:
                tags = np.maximum(tags, lanes.repeat(gate.size, axis=1))
        return value, tags

    def _gather(self, state: PlanState, addresses: Array, active: Array) -> tuple[Array, Array]:
        size = self.form.gate.size
        value, tags = self._take(state.data, addresses, active), self._take(state.tags[-1], addresses, active)
        if tags.any():  # give an origin to what is read for the first time
            lanes = tags.reshape(*active.shape, size)
            fresh = (lanes == UNWRITTEN).any(axis=2) & (addresses >= 0) & (addresses <= state.data.size - size)
            if fresh.any():
                state.core.stack = self.first.stack
                found = read_tags(state.core, Scattered(state.buffers[self.first.buffer], addresses[fresh], size))
                lanes[fresh] = lanes[fresh] if found is None else found
        return value, tags

    def _scatter(
        self, state: PlanState, addresses: Array, active: Array, data: Array, tags: Array | None, unsure: Array | None
    ) -> None:
        size, buffer = self.form.gate.size, state.buffers[self.first.buffer]
        inside = (addresses >= buffer.start) & (addresses <= min(buffer.end, state.data.size) - size)
        chosen = active & inside
        index, lanes, memory = addresses[chosen] >> self.shift, data.view(self.lane)[chosen], state.data.view(self.lane)
        memory[index] = lanes
        if self.form.is_indexed and tags is None and (lost := memory[index] != lanes).any():
            state.collisions.append((self.nodes[0], int(index[lost][0]) * size))
        for shadow in state.tags:
            shadow.view(self.lane)[index] = 0 if tags is None else tags.view(self.lane)[chosen]
            if unsure is not None and (spoilt := inside & (unsure != 0)).any():
                shadow.reshape(-1, size)[addresses[spoilt] // size] = unsure[spoilt][:, None]


class Idle(PlanStep):
    def run_tagged(self, state: PlanState, inputs: Sequence[Array], marks: InputTags) -> tuple[Array, Array | None]:
        return NOTHING, None


def make_step(trace: VfTrace, nodes: Sequence[int]) -> PlanStep:
    """A step for nodes that have one form and, if they are stores under a known mask, one mask."""
    first = trace.nodes[nodes[0]]
    form = first.form
    if isinstance(form, ComputeNode):
        return Pure(form)
    if isinstance(form, ConstantNode):
        return Fixed(trace, nodes[0], form)
    if isinstance(form, Counter):
        return Count()
    offsets = [trace.nodes[node].offset for node in nodes]
    if not isinstance(form, RegAccess):
        return Pooled(offsets, form.width)
    if trace.is_dynamic(first):
        return Dynamic(trace, tuple(nodes), form)
    if not form.writes:
        return Load(rows_at(offsets, form.width, trace.memory_size))
    written = bytes_under(form.gate, trace.bounds[first.inputs[1]][0])
    return StoreStep(offsets, written, form.width, trace.memory_size) if written else Idle()


def one_by_one(trace: VfTrace, start: int = 0) -> list[PlanStep]:
    """The reference executor: every node from `start`, alone and in program order."""
    steps = []
    for position in range(start, len(trace.nodes)):
        step = make_step(trace, (position,))
        step.sources = trace.nodes[position].inputs
        step.inputs = [Pick(node) for node in step.sources]
        steps.append(step)
    return steps

"""Runs a plan on many copies of UB at once, for the turns of a loop that are done in bulk.

A value has three axes: the copy, the node and the byte. One that is the same in every copy has one place on the first.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ascinterp.interpreter.vf.program import VfPlan
from ascinterp.interpreter.vf.shapes import Bytes, Rows
from ascinterp.interpreter.vf.steps import Fetch, Fixed, Fold, Idle, Load, Pick, PlanStep, Pooled, Pure, StoreStep
from ascinterp.machine.dtypes import Array
from ascinterp.ops.reg.forms import BYTE, as_bytes

_StepRun = Callable[..., Array | None]


def stacked_plan(program: object) -> StackedPlan | None:
    """None unless every run touches the same bytes, and has nothing to report."""
    assert isinstance(program, VfPlan)
    if StackedPlan not in program.derived:
        is_plain = not program.analysis.reads_undefined and all(map(_is_plain, program.batched))
        program.derived[StackedPlan] = StackedPlan(program) if is_plain else None
    plan: StackedPlan | None = program.derived[StackedPlan]
    return None if program.analysis.hazards else plan


def _is_plain(step: PlanStep) -> bool:
    return isinstance(step, Pure | Fold | Fixed | Pooled | Idle | Load | StoreStep)


def _end_of(rows: Rows | Bytes) -> int:
    return int(rows.offsets.max() + rows.shape[1] if isinstance(rows, Rows) else rows.index.max() + 1)


class StackedPlan:
    def __init__(self, program: VfPlan) -> None:
        self.analysis, self._steps = program.analysis, program.batched
        places = [step.rows for step in self._steps if isinstance(step, Load | StoreStep)]
        self.end = min(max(map(_end_of, places), default=1), program.trace.memory_size)  # of its accesses
        last_uses = {source: number for number, step in enumerate(self._steps) for source in step.sources}
        self._spent: list[list[int]] = [[] for _ in self._steps]  # after each step, the values that nothing needs
        for source, number in last_uses.items():
            self._spent[number].append(source)

    def bind(self, copies: Array, pool: Array, shift: int) -> Callable[[], None]:
        """`copies` has a row for each copy of UB."""
        constants: dict[int, Array] = {}
        runs: list[tuple[int, _StepRun, Sequence[Fetch], list[int]]] = []
        for number, step in enumerate(self._steps):
            if isinstance(step, Fixed):
                constants[number] = step.form.value[None]
            elif isinstance(step, Pooled):
                constants[number] = step.rows.get(pool)[None]
            elif isinstance(step, Load | StoreStep):
                runs.append((number, _access(step, copies, shift), step.inputs, self._spent[number]))
            elif isinstance(step, Pure | Fold):
                compute = partial(_fold, step) if isinstance(step, Fold) else partial(_compute, step)
                if all(source in constants for source in step.sources):
                    constants[number] = compute(*[_fetch(fetch, constants) for fetch in step.inputs])
                else:
                    runs.append((number, compute, step.inputs, self._spent[number]))

        def run() -> None:
            values = dict(constants)
            for number, function, inputs, spent in runs:
                result = function(*[_fetch(fetch, values) for fetch in inputs])
                if result is not None:
                    values[number] = result
                for source in spent:
                    del values[source]

        return run


def _fetch(fetch: Fetch, values: dict[int, Array]) -> Array:
    if isinstance(fetch, Pick):
        rows, value = fetch.rows, values[fetch.step]
        return value if rows is None else value[:, rows] if isinstance(rows, slice) else value.take(rows, axis=1)
    parts = [_fetch(part, values) for part in fetch.parts]
    height = max(map(len, parts))
    joined = np.concatenate([part if len(part) == height else part.repeat(height, axis=0) for part in parts], axis=1)
    return joined if fetch.order is None else joined.take(fetch.order, axis=1)


def _compute(step: Pure, *inputs: Array) -> Array:
    form = step.form
    if form.typed:
        function, types = form.typed
        return as_bytes(function(*map(np.ndarray.view, inputs, types)))
    height = max(map(len, inputs))
    rows = []
    for value in inputs:
        if value.shape[:2] != (height, step.size) and not (form.broadcasts and value.shape[:2] == (1, 1)):
            value = np.ascontiguousarray(np.broadcast_to(value, (height, step.size, value.shape[2])))
        rows.append(value.reshape(-1, value.shape[2]))
    result: Array = form.compute(*rows)
    return result.reshape(height, step.size, -1)


def _fold(step: Fold, terms: Array) -> Array:
    height, (_, chains, width) = len(terms), step.shape
    by_term = np.ascontiguousarray(terms.reshape(height, -1, chains * width).swapaxes(0, 1))
    result: Array = step.fold(by_term.reshape(-1, height * chains, width))
    return result.reshape(height, chains, width)


def _access(step: Load | StoreStep, copies: Array, shift: int) -> _StepRun:
    rows, (height, size) = step.rows, copies.shape
    if isinstance(rows, Rows) and (rows.is_dense or rows.layout):
        shape, strides = (rows.shape, (rows.shape[1], 1)) if rows.is_dense else rows.layout or ((), ())
        view = np.ndarray((height, *shape), BYTE, copies.data, rows.start + shift, (size, *strides))
        if isinstance(step, StoreStep):
            return partial(_store_in_view, view, step.columns)
        if rows.is_view and not step.copies:
            return lambda: view
        return lambda: view.copy().reshape(height, *rows.shape)
    index = (rows.offsets[:, None] + np.arange(rows.shape[1]) if isinstance(rows, Rows) else rows.index) + shift
    if isinstance(step, Load):
        return lambda: copies.take(index, axis=1, mode="clip")
    return partial(_store_at_index, copies, index, step.columns)


def _store_in_view(view: Array, columns: slice, value: Array) -> None:
    view[...] = value[:, :, columns].reshape(len(value), *view.shape[1:])


def _store_at_index(copies: Array, index: Array, columns: slice | Array, value: Array) -> None:
    is_inside = (index >= 0) & (index < copies.shape[1])
    copies[:, index[is_inside]] = value[:, :, columns][:, is_inside]

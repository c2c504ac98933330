"""Writes a plan out as Python, for runs in which nothing is undefined.

A step on a tile takes NumPy about as long as a few Python calls. So arithmetic is called directly, on arrays that
keep their element type from step to step, and each line is put in the outermost of three nested functions that can
hold it: one for a call's scalar operands, one for a place in a core's UB, and one for each run.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ascinterp.interpreter.vf.shapes import Bytes, Rows
from ascinterp.interpreter.vf.steps import (
    Dynamic,
    Fetch,
    Fixed,
    Join,
    Load,
    Pick,
    PlanState,
    PlanStep,
    Pooled,
    Pure,
    StoreStep,
)
from ascinterp.machine.dtypes import Array
from ascinterp.ops.reg.forms import BYTE

UnrolledRun = Callable[[PlanState], None]
Bind = Callable[[Array], UnrolledRun]

PREPARE, BIND, RUN = range(3)
MOST_INTERLEAVED = 4  # parts; more are quicker to concatenate


def unroll(steps: Sequence[PlanStep]) -> Callable[[PlanState], Bind]:
    """Gives `prepare`, to be called as `prepare(state)(state.data)(state)`."""
    writer = _Writer(steps)
    for number in range(len(steps)):
        writer.write(number)
    heads = "def prepare(state):", " def bind(data):", "  def run(state):"
    lines = [line for head, body in zip(heads, writer.lines, strict=True) for line in (head, *body)]
    lines += "   pass", "  return run", " return bind"
    exec(compile("\n".join(lines), "<vector function>", "exec"), writer.names)
    prepare: Callable[[PlanState], Bind] = writer.names["prepare"]
    return prepare


class NamedArray(NamedTuple):
    name: str
    type: np.dtype[Any]
    stage: int  # where it is made. At BIND it is a view of UB, whose contents change


class _Writer:
    def __init__(self, steps: Sequence[PlanStep]) -> None:
        self.steps = steps
        self.names: dict[str, Any] = {"concatenate": np.concatenate, "empty": np.empty}
        self.lines: list[list[str]] = [[], [], []]
        self.values: dict[int, NamedArray] = {}
        self.views: dict[tuple[int, np.dtype[Any]], NamedArray] = {}
        self.users: list[list[int]] = [[] for _ in steps]
        for number, step in enumerate(steps):
            for source in step.sources:
                self.users[source].append(number)
        self.variables = 0

    def write(self, number: int) -> None:
        step = self.steps[number]
        if isinstance(step, Pure):
            self.values[number] = self._compute(number, step)
        elif isinstance(step, Load):
            self.values[number] = self._load(number, step)
        elif isinstance(step, StoreStep):
            if number not in self.values:
                self._store(step)
        else:
            inputs = "".join(f", {self._input(fetch, BYTE).name}" for fetch in step.inputs)
            stage = PREPARE if isinstance(step, Fixed | Pooled) else RUN
            self.values[number] = self._assign(stage, f"{self._name(step.run)}(state{inputs})", BYTE)

    def _compute(self, number: int, step: Pure) -> NamedArray:
        function, types = step.form.typed or (step.form.compute, [BYTE] * len(step.inputs))
        inputs = [self._input(fetch, type) for fetch, type in zip(step.inputs, types, strict=True)]
        stage = PREPARE if all(value.stage == PREPARE for value in inputs) else RUN
        arguments = [value.name for value in inputs]
        if stage == RUN and isinstance(function, np.ufunc):
            arguments = [self._quickest(value, step) for value in inputs]
            arguments += self._target(number, step, types[0])
        return self._assign(stage, f"{self._name(function)}({', '.join(arguments)})", types[0])

    def _quickest(self, value: NamedArray, step: PlanStep) -> str:
        """NumPy skips its general broadcasting if each operand is a single number or has the result's shape."""
        if value.stage != PREPARE:
            return value.name
        return self._assign(PREPARE, f"{self._name(_unbroadcast)}({value.name}, {step.size})", value.type).name

    def _target(self, number: int, step: Pure, type: np.dtype[Any]) -> list[str]:
        """Where a ufunc can put its result: straight into UB, or over an input that nothing else needs."""
        if self.users[number] == [number + 1]:
            store = self.steps[number + 1]
            if isinstance(store, StoreStep) and _is_whole(store.inputs[0]) and (place := self._place(store, type)):
                self.values[number + 1] = place
                return [place.name]
        for source in (fetch.steps[0] for fetch in step.inputs if _is_whole(fetch)):
            value, alike = self.values[source], self.steps[source].size == step.size
            is_spare = self.users[source] == [number] and self._is_fresh(source) and value.stage == RUN
            if is_spare and alike and value.type == type:
                return [value.name]
        return []

    def _is_fresh(self, number: int) -> bool:
        """Whether the step's result shares no memory with its inputs."""
        step = self.steps[number]
        return isinstance(step, Pure) and step.form.typed is not None

    def _load(self, number: int, step: Load) -> NamedArray:
        is_view = isinstance(step.rows, Rows) and step.rows.is_view
        rows = self._assign(BIND if is_view else RUN, f"{self._name(step.rows.get)}(data)", BYTE)
        if not step.copies:
            return rows
        users = self.users[number]
        meanwhile = (self.steps[each] for each in range(number, max(users, default=0)))
        if all(map(self._is_fresh, users)) and not any(isinstance(each, StoreStep | Dynamic) for each in meanwhile):
            return rows
        return self._assign(RUN, f"{rows.name}.copy()", BYTE)

    def _place(self, step: StoreStep, type: np.dtype[Any]) -> NamedArray | None:
        """The bytes that a store writes, if they are one array and it writes whole rows."""
        if not isinstance(step.rows, Rows) or not step.rows.is_view or step.rows.shape[1] != step.width:
            return None
        return self._assign(BIND, f"{self._name(step.rows.get)}(data).view({self._name(type)})", type)

    def _store(self, step: StoreStep) -> None:
        source = self._input(step.inputs[0], BYTE).name
        if not isinstance(step.rows, Rows) or step.rows.shape[1] != step.width:
            source += f"[:, {self._name(step.columns)}]"
        self._put(BIND, step.rows, "data", source)

    def _put(self, stage: int, rows: Rows | Bytes, memory: str, source: str) -> None:
        """`stage` is the one at which `memory` is known."""
        if not isinstance(rows, Rows) or not (rows.is_dense or rows.layout):
            self._line(RUN, f"{self._name(rows.put)}({memory}, {source})")
            return
        target = self._assign(stage, f"{self._name(rows.target)}({memory})", BYTE).name
        shaped = f"{source}.reshape({rows.layout[0]})" if rows.layout and len(rows.layout[0]) > 2 else source
        self._line(RUN, f"{target}[...] = {shaped}")

    def _input(self, fetch: Fetch, type: np.dtype[Any]) -> NamedArray:
        if isinstance(fetch, Join):
            return self._interleaved(fetch, type) or self._joined(fetch, type)
        whole = self._view(fetch.step, type)
        if fetch.rows is None:
            return whole
        if isinstance(fetch.rows, slice):
            return self._assign(whole.stage, f"{whole.name}[{self._name(fetch.rows)}]", type)
        return self._assign(whole.stage and RUN, self._take(whole.name, fetch.rows), type)

    def _joined(self, join: Join, type: np.dtype[Any]) -> NamedArray:
        parts = [self._input(part, type) for part in join.parts]
        stage = PREPARE if all(part.stage == PREPARE for part in parts) else RUN
        code = f"concatenate(({', '.join(part.name for part in parts)}))"
        return self._assign(stage, code if join.order is None else self._take(code, join.order), type)

    def _interleaved(self, join: Join, type: np.dtype[Any]) -> NamedArray | None:
        """Copies each of a few parts straight to its rows of an array that is made once."""
        if join.order is None or len(join.parts) > MOST_INTERLEAVED:
            return None
        width, start, parts = self.steps[join.steps[0]].width, 0, []
        for part in join.parts:
            size = np.arange(self.steps[part.step].size)[slice(None) if part.rows is None else part.rows].size
            places = np.flatnonzero((start <= join.order) & (join.order < start + size))
            if len(places) > size and self.values[part.step].stage != PREPARE:
                return None
            parts.append((part, places, join.order[places] - start))
            start += size
        rows = self._assign(PREPARE, f"empty(({len(join.order)}, {width}), 'u1')", BYTE).name
        memory = self._assign(PREPARE, f"{rows}.reshape(-1)", BYTE).name
        for part, places, order in parts:
            source = self._input(part, BYTE)
            if source.stage == PREPARE:
                self._line(PREPARE, f"{rows}[{self._name(places)}] = {self._take(source.name, order)}")
            else:
                self._put(PREPARE, Rows((places[order.argsort()] * width).tolist(), width), memory, source.name)
        return self._assign(PREPARE, f"{rows}.view({self._name(type)})", type)._replace(stage=RUN)

    def _take(self, code: str, rows: Array) -> str:
        return f"{code}.take({self._name(rows)}, 0)"

    def _view(self, step: int, type: np.dtype[Any]) -> NamedArray:
        value = self.values[step]
        if value.type != type and (step, type) not in self.views:
            self.views[step, type] = self._assign(value.stage, f"{value.name}.view({self._name(type)})", type)
        return self.views.get((step, type), value)

    def _name(self, value: object) -> str:
        name = f"n{len(self.names)}"
        self.names[name] = value
        return name

    def _assign(self, stage: int, code: str, type: np.dtype[Any]) -> NamedArray:
        self.variables += 1
        self._line(stage, f"v{self.variables} = {code}")
        return NamedArray(f"v{self.variables}", type, stage)

    def _line(self, stage: int, code: str) -> None:
        self.lines[stage].append(" " * (stage + 1) + code)


def _is_whole(fetch: Fetch) -> bool:
    return isinstance(fetch, Pick) and fetch.rows is None


def _unbroadcast(value: Array, rows: int) -> Array:
    if value.size == 1:
        return value.reshape(())
    return value.repeat(rows, axis=0) if len(value) < rows else value

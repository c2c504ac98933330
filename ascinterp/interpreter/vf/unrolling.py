"""Writes a plan out as one Python function, for runs in which nothing is undefined.

A step on a tile takes NumPy about as long as a few Python calls. So arithmetic is called directly, on arrays that
keep their element type from step to step, and what depends only on the scalar operands is computed beforehand.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ascinterp.interpreter.vf.steps import Fetch, Fixed, Pick, Pooled, Pure, State, Step
from ascinterp.ops.reg.forms import BYTE

Run = Callable[[State], None]


def unroll(steps: Sequence[Step]) -> Callable[[State], Run]:
    """Gives a function that takes a run's scalar operands from its state, and returns one for any such run."""
    writer = _Writer()
    for step in steps:
        writer.write(step)
    lines = ["def prepare(state):", *writer.before, "    def run(state):", *writer.during, "    return run"]
    exec(compile("\n".join(lines), "<vector function>", "exec"), writer.names)
    prepare: Callable[[State], Run] = writer.names["prepare"]
    return prepare


class _Writer:
    def __init__(self) -> None:
        self.names: dict[str, Any] = {}
        self.before: list[str] = []
        self.during = ["        pass"]
        self.is_fixed: list[bool] = []  # for each step, whether it runs beforehand
        self.views: dict[tuple[int, np.dtype[Any]], str] = {}

    def write(self, step: Step) -> None:
        number = len(self.is_fixed)
        self.is_fixed.append(isinstance(step, Fixed | Pooled | Pure) and all(self.is_fixed[s] for s in step.sources))
        if isinstance(step, Pure) and step.form.typed:
            function, types = step.form.typed
            inputs = [self._input(fetch, type) for fetch, type in zip(step.inputs, types, strict=True)]
            code, result = f"{self._name(function)}({', '.join(inputs)})", types[0]
        else:
            inputs = [self._input(fetch, BYTE) for fetch in step.inputs]
            call = f"{self._name(step.form.compute)}(" if isinstance(step, Pure) else f"{self._name(step.run)}(state, "
            code, result = f"{call}{', '.join(inputs)})", BYTE
        self.views[number, result] = self._assign(number, f"v{number}", code)

    def _name(self, value: object) -> str:
        name = f"n{len(self.names)}"
        self.names[name] = value
        return name

    def _assign(self, step: int, variable: str, code: str) -> str:
        if self.is_fixed[step]:
            self.before.append(f"    {variable} = {code}")
        else:
            self.during.append(f"        {variable} = {code}")
        return variable

    def _view(self, step: int, type: np.dtype[Any]) -> str:
        if (step, type) not in self.views:
            variable = f"v{step}_{len(self.views)}"
            self.views[step, type] = self._assign(step, variable, f"v{step}.view({self._name(type)})")
        return self.views[step, type]

    def _input(self, fetch: Fetch, type: np.dtype[Any]) -> str:
        if isinstance(fetch, Pick) and fetch.rows is None:
            return self._view(fetch.step, type)
        sources = ", ".join(f"{step}: {self._view(step, type)}" for step in fetch.steps)
        return f"{self._name(fetch)}({{{sources}}})"

"""The kernels of speed_scalar.asc, each with the same loop on Python lists."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

import ascinterp

TURNS, LOAD_STEP, STORE_STEP = 200_000, 7919, 4051


class ScalarCase(NamedTuple):
    name: str
    kernel: str
    size: int  # elements
    target: int | None = None


SCALAR_CASES = [
    ScalarCase("GetValue and SetValue in GM", "tensors_in_gm", TURNS, 30),
    ScalarCase("GetValue and SetValue in UB", "tensors_in_ub", 16384, 30),
    ScalarCase("pointers in GM", "pointers_in_gm", TURNS),
]


class ScalarWorkload:
    def __init__(self, case: ScalarCase, turns: int = TURNS) -> None:
        self.case, self._turns = case, turns
        self._x = np.random.default_rng(0).integers(0, 1 << 20, case.size, np.int32)
        self._y = np.zeros_like(self._x)
        self._lists = self._x.tolist(), self._y.tolist()
        self._program = ascinterp.load(Path(__file__).with_name("speed_scalar.asc"))

    def python(self) -> None:
        (x, y), size = self._lists, self.case.size
        for i in range(self._turns):
            y[i * STORE_STEP % size] = x[i * LOAD_STEP % size] + 1

    def launch(self) -> None:
        self._program.launch(self.case.kernel, self._x, self._y, self._turns, self.case.size, blocks=1)

    def check(self) -> None:
        assert self._y.tolist() == self._lists[1], self.case.name

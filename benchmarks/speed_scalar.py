"""The kernels of speed_scalar.asc, each with the same loop on Python lists."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ascinterp

TURNS, IN_UB = 200_000, 16384


def gather(x: list[int], y: list[int], turns: int, size: int) -> None:
    for i in range(turns):
        y[i] = x[i * 7919 % size] + 1


def scatter(x: list[int], y: list[int], turns: int, size: int) -> None:
    for i in range(turns):
        y[i * 7919 % size] = x[i] + 1


def gather_in_turns(x: list[int], y: list[int], turns: int, size: int) -> None:
    for i in range(turns):
        y[i % size] = x[i * 7919 % size] + 1


class ScalarCase(NamedTuple):
    name: str
    kernel: str
    loop: Callable[[list[int], list[int], int, int], None]
    target: int | None = None
    size: int | None = None  # elements; by default, one for each turn


SCALAR_CASES = [
    ScalarCase("GetValue and SetValue in GM, gather", "gather", gather, 30),
    ScalarCase("GetValue and SetValue in GM, scatter", "scatter", scatter, 30),
    ScalarCase("GetValue and SetValue in UB", "gather_in_ub", gather_in_turns, 30, IN_UB),
    ScalarCase("pointers in GM", "gather_by_pointers", gather),
]


class ScalarWorkload:
    def __init__(self, case: ScalarCase, turns: int = TURNS) -> None:
        self.case, self._sizes = case, (turns, case.size or turns)
        self._x = np.random.default_rng(0).integers(0, 100, self._sizes[1], np.int32)  # Python keeps these at hand
        self._y = np.zeros_like(self._x)
        self._lists = self._x.tolist(), self._y.tolist()
        self._program = ascinterp.load(Path(__file__).with_name("speed_scalar.asc"))

    def python(self) -> None:
        self.case.loop(*self._lists, *self._sizes)

    def launch(self) -> None:
        self._program.launch(self.case.kernel, self._x, self._y, *self._sizes, blocks=1)

    def check(self) -> None:
        assert self._y.tolist() == self._lists[1], self.case.name

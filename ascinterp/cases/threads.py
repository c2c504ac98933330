"""The grid, threads and dynamic UB that a case or a Python call gives a launch."""

import math
import operator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ascinterp import ir
from ascinterp.errors import UsageError
from ascinterp.machine.machine import Settings
from ascinterp.spec.simt_kernels import is_simt_kernel, may_be_simt_kernel

Dim3 = tuple[int, int, int]


class ThreadChoices(NamedTuple):
    grid: Dim3 | None = None
    threads: Dim3 | None = None
    dynamic_ub: int | None = None

    def blocks(self, given: Any) -> Any:
        """How many blocks to launch. `given` is what `blocks` says, or None."""
        if self.grid is None:
            return given
        if given not in (None, math.prod(self.grid)):
            raise UsageError(f"`grid` has {math.prod(self.grid)} blocks, but `blocks` is {given}: give only one")
        return math.prod(self.grid)

    def applied(self, settings: Settings, kernel: ir.Function, blocks: int) -> Settings:
        if self.threads is None:
            if self.grid or is_simt_kernel(kernel):
                why = "`grid` is for a pure SIMT kernel" if self.grid else f"`{kernel.name}` is a pure SIMT kernel"
                raise UsageError(f"{why}: say how many threads a block has, with `threads` or --threads")
            return replace(settings, dynamic_ub=self.dynamic_ub)
        if not may_be_simt_kernel(kernel):
            raise UsageError(f"`threads` is for a pure SIMT kernel, and `{kernel.name}` is not one")
        return replace(settings, grid=self.grid or (blocks, 1, 1), threads=self.threads, dynamic_ub=self.dynamic_ub)


def thread_choices(grid: Any, threads: Any, dynamic_ub: Any) -> ThreadChoices:
    """Each may be None."""
    if dynamic_ub is not None and not _is_count(dynamic_ub, 0):
        raise UsageError(f"`dynamic_ub` must be a whole number of bytes, not {dynamic_ub!r:.60}")
    size = None if dynamic_ub is None else operator.index(dynamic_ub)
    return ThreadChoices(_shape("grid", grid), _shape("threads", threads), size)


def _shape(name: str, given: Any) -> Dim3 | None:
    if given is None:
        return None
    lengths = list(given) if isinstance(given, list | tuple) else [given]
    if not 1 <= len(lengths) <= 3 or not all(_is_count(length, 1) for length in lengths):
        raise UsageError(f"`{name}` must be one to three whole numbers, for x, y and z, not {given!r:.60}")
    x, y, z, *_ = *map(operator.index, lengths), 1, 1
    return x, y, z


def _is_count(number: Any, least: int) -> bool:
    return isinstance(number, int | np.integer) and not isinstance(number, bool) and bool(least <= number < 1 << 32)

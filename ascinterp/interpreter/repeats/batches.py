"""Moves and computes the data of many periods, with no checks: each operation runs for a batch of periods at once.

Each period of a batch gets its own copy of the on-chip memories, as one row of an array. Where a period needs what the
one before it left on chip, a batch is one period, and the row is the memory itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import MethodType
from typing import TYPE_CHECKING, Any

import numpy as np

from ascinterp.interpreter.repeats.streams import GmStream
from ascinterp.interpreter.repeats.varying import NoRepeat
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Memory
from ascinterp.machine.pipe import BYTE, Pipe
from ascinterp.machine.region import Region, Scattered
from ascinterp.machine.stack import Stack
from ascinterp.machine.tape import TapedOperation

if TYPE_CHECKING:
    from ascinterp.interpreter.vf.stacked import StackedPlan

OPERAND_BYTES = 1 << 18  # of the largest operand of a batch, so that a few of them stay in the processor's cache
MOST_BYTES = 1 << 22  # of all the rows


class Batches:
    def __init__(self, core: Core, operations: Sequence[TapedOperation]) -> None:
        """Raises NoRepeat if it cannot run them. It changes nothing."""
        self._core, self._operations = core, operations
        uses = [use for operation in operations for use in _on_chip_uses(operation)]
        self._sizes: dict[Memory, int] = {}
        for region, _ in uses:
            memory = region.buffer.memory
            if memory.owner is not core:
                raise NoRepeat
            self._sizes[memory] = max(self._sizes.get(memory, 0), region.high + -region.high % 64)
        written = [access.region for operation in operations for access in operation.accesses if access.mode == "write"]
        if not uses or any(region.repeats_bytes() for region in written):  # NumPy might choose another last writer
            raise NoRepeat
        largest = max(region.pieces * region.length for region, _ in uses)
        self._height = min(OPERAND_BYTES // largest, MOST_BYTES // sum(self._sizes.values()))
        if self._height < 2 or self._is_carried(uses):
            self._height = 1

    def _is_carried(self, uses: Sequence[tuple[Region, str]]) -> bool:
        is_still_to_write = {memory: np.zeros(size, np.uint8) for memory, size in self._sizes.items()}
        for region, mode in uses:
            if mode == "write":
                region.put(is_still_to_write[region.buffer.memory], 1)
        for region, mode in uses:
            if mode == "write":
                region.put(is_still_to_write[region.buffer.memory], 0)
            elif mode == "read" and region.get(is_still_to_write[region.buffer.memory]).any():
                return True
        return False

    def run(self, streams: Sequence[GmStream], periods: int) -> None:
        height = min(self._height, periods)
        rows = {memory: memory.data[None, :size] for memory, size in self._sizes.items()}
        if height > 1:
            rows = {memory: self._copies(memory, row, height) for memory, row in rows.items()}
        in_gm = {stream.access.region: _views(stream) for stream in streams}
        steps: list[tuple[Stack, Callable[[], None]]] = []
        batch = _Batch(in_gm, 0)
        for first in range(0, periods, height):
            batch.first = first
            if not steps or periods - first < height:
                rows = {memory: each[: periods - first] for memory, each in rows.items()}
                steps = [(each.stack, step) for each in self._operations for step in self._steps(each, rows, batch)]
            for self._core.stack, step in steps:
                step()
        for memory, each in rows.items():
            memory.data[: each.shape[1]] = each[-1]

    def _copies(self, memory: Memory, row: Array, height: int) -> Array:
        """Fresh pages cost more than the copies, so the cores share these."""
        spare = self._core.machine.state(_spare_rows)
        if memory.kind not in spare or spare[memory.kind].size < height * row.size:
            spare[memory.kind] = np.empty(height * row.size, np.uint8)
        rows = spare[memory.kind][: height * row.size].reshape(height, -1)
        rows[...] = row
        return rows

    def _steps(self, operation: TapedOperation, rows: dict[Memory, Array], batch: _Batch) -> list[Callable[[], None]]:
        if plan := _plan_of(operation):
            buffers, scalars, shift = operation.arguments
            return [plan.bind(rows[buffers[0].memory], scalars.pool, shift)]
        height = len(next(iter(rows.values())))
        function = _BatchPipe.copy if operation.function is Pipe.copy else operation.function
        chosen = [slice(0, height)] if operation.batching == "stacked" else range(height)
        pipes = [_BatchPipe(self._core, rows, batch, each) for each in chosen]
        return [partial(function, pipe, *operation.arguments) for pipe in pipes]


def _spare_rows(machine: object) -> dict[str, Array]:
    return {}


def _plan_of(operation: TapedOperation) -> StackedPlan | None:
    """For a vector function, whose operation is a method of its plan."""
    if not isinstance(operation.function, MethodType):
        return None
    from ascinterp.interpreter.vf.stacked import stacked_plan  # a kernel without one starts sooner

    plan = stacked_plan(operation.function.__self__)
    if plan is None:
        raise NoRepeat
    return plan


def _on_chip_uses(operation: TapedOperation) -> Iterator[tuple[Region, str]]:
    """What it reads from before it, and what it writes. A vector function may also "pass over" dead bytes."""
    if plan := _plan_of(operation):
        buffers, _, shift = operation.arguments
        for _, buffer, _, shape in plan.analysis.exposed:
            yield shape.region(buffers[buffer], shift), "read"
        yield Region(buffers[0], plan.end + shift - 1, 1), "pass over"
    for access in operation.accesses:
        if access.buffer.memory.owner and not (plan and access.mode == "read"):
            yield access.region, access.mode


def _views(stream: GmStream) -> Array | list[Array]:
    """The bytes of each period."""
    views = [region.get(stream.memory.data) for region in stream.regions]
    return views[0] if stream.is_regular else views


class _Batch:
    def __init__(self, in_gm: dict[Region, Array | list[Array]], first: int) -> None:
        self.in_gm = in_gm
        self.first = first  # period


class _BatchPipe:
    """What an operation is given in place of its pipe: for one row, or for all of them as a first axis."""

    def __init__(self, core: Core, rows: dict[Memory, Array], batch: _Batch, chosen: int | slice) -> None:
        self.core, self._batch = core, batch
        self._rows, self._chosen = rows, chosen
        self._views: dict[object, Array] = {}

    def read(self, region: Region) -> tuple[Array, None]:
        if isinstance(region, Scattered):
            return self._rows[region.buffer.memory][self._chosen].take(region.index(), axis=-1), None
        return np.asarray(self._view(region)), None

    def write(self, region: Region, data: Array, tags: Array | None = None) -> None:
        """The tags are already as each period leaves them."""
        if data.dtype is not BYTE:
            data = np.ascontiguousarray(data).view(BYTE)
        if isinstance(region, Scattered):
            rows, index = self._rows[region.buffer.memory][self._chosen], region.index()
            rows[..., index] = data.reshape(*rows.shape[:-1], *index.shape)
        elif isinstance(view := self._view(region), list):
            for each, part in zip(view, data.reshape(len(view), *view[0].shape), strict=True):
                each[...] = part
        else:
            view[...] = data.reshape(view.shape)

    def copy(self, target: Region, source: Region) -> None:
        self.write(target, self.read(source)[0])

    def _view(self, region: Region) -> Any:
        chosen, first = self._chosen, self._batch.first
        if not region.buffer.memory.owner:
            periods = slice(first, first + chosen.stop) if isinstance(chosen, slice) else first + chosen
            return self._batch.in_gm[region][periods]
        key = region.buffer.memory, region.start, region.length, region.steps
        if key not in self._views:
            rows = self._rows[region.buffer.memory]
            steps = (len(rows), rows.shape[1]), *region.steps
            self._views[key] = Region(region.buffer, region.start, region.length, steps).get(rows.reshape(-1))[chosen]
        return self._views[key]

"""The writes to memory in one window of a run's time, each with what it takes to explain it."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.events import HostWrite
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region, Scattered
from ascinterp.machine.work import IssuedWork
from ascinterp.ops.reg.forms import RegAccess
from ascinterp.why.reads import Execution, MemoryKey, MemoryRead
from ascinterp.why.special import KeptRegister
from ascinterp.why.vf_calls import VfCall


class KeptRead(NamedTuple):
    key: MemoryKey
    region: Region
    data: Array
    operation: KeptOperation


@dataclass(eq=False)
class KeptOperation:
    """All that one call gave a pipe to do."""

    time: int
    pipe: Pipe
    execution: Execution
    states: dict[Any, Any] = field(default_factory=dict)  # of its core
    works: list[IssuedWork] = field(default_factory=list)
    reads: list[KeptRead] = field(default_factory=list)
    registers: list[KeptRegister] = field(default_factory=list)  # all that it may have used
    size: int = 0  # bytes that it read and wrote
    has_read: bool = False
    has_written: bool = False
    is_fed: bool = False  # by earlier operations, whose works and reads are now part of it


class Carriers:
    """A cube core's operations that wrote no memory. What they made goes to a later one that reads none.

    Matmul keeps its tile so, between its loads and its store.
    """

    def __init__(self) -> None:
        self._operations: list[KeptOperation] = []
        self._is_delivered = False

    def add(self, operation: KeptOperation) -> None:
        if operation.has_written:
            if self._operations and not (operation.has_read or operation.is_fed) and operation.pipe.name != "V":
                operation.works[:0] = (work for each in self._operations for work in each.works)
                operation.reads[:0] = (read for each in self._operations for read in each.reads)
                operation.size += sum(each.size for each in self._operations)
                operation.is_fed = self._is_delivered = True
        elif operation.pipe.core.kind == "cube" and operation not in self._operations[-1:]:
            if operation.has_read and self._is_delivered:
                self._operations, self._is_delivered = [], False
            self._operations.append(operation)


class VfStore(NamedTuple):
    call: VfCall
    node: int


@dataclass(eq=False, slots=True)
class KeptWrite:
    region: Region
    execution: Execution
    cause: KeptOperation | VfStore | HostWrite | None  # None for a store of scalar code
    time: int
    data: Array | None = None  # shaped as the region gives it
    undefined: Array | None = None  # the tags that it left, if any byte has one
    is_masked_off: bool = False  # these are the lanes that a store left alone

    def bytes_at(self, offset: int, size: int) -> bytes | None:
        return None if self.data is None else self.data.reshape(-1)[positions(self.region, offset, size)].tobytes()


class _Entry(NamedTuple):
    time: int
    low: int
    high: int
    what: KeptWrite | VfCall


class Journal:
    def __init__(self, window: range) -> None:
        self.window = window
        self._entries: dict[MemoryKey, list[_Entry]] = defaultdict(list)

    def add(self, key: MemoryKey, write: KeptWrite) -> None:
        self._entries[key].append(_Entry(write.time, write.region.low, write.region.high, write))

    def add_call(self, call: VfCall, low: int, high: int) -> None:
        self._entries[call.key].append(_Entry(call.time, low, high, call))

    def writes_before(self, read: MemoryRead, low: int, high: int) -> Iterator[KeptWrite]:
        """Those that may touch a range of the memory that is read, the latest first."""
        if read.call:
            yield from _stores(read.call, low, high, read.node)
        entries = self._entries.get(read.key, ())
        for position in reversed(range(bisect_left(entries, read.moment, key=lambda entry: entry.time))):
            _, start, end, what = entries[position]
            if start < high and low < end:
                yield from _stores(what, low, high) if isinstance(what, VfCall) else [what]


def _stores(call: VfCall, low: int, high: int, before: int | None = None) -> Iterator[KeptWrite]:
    for node in call.stores(low, high, before):
        form, inputs, _, number, _ = call.trace.nodes[node]
        assert isinstance(form, RegAccess)
        (addresses, active), execution = call.lanes(node), call.execution_at(node)
        data = call.values[inputs[0]].reshape(-1, form.gate.size)
        has_users_mask = not form.is_indexed and any(each.node == inputs[1] for each in execution.registers)
        if active.any():
            region = Scattered(call.buffers[number], addresses[active], form.gate.size)
            undefined = np.ones_like(data[active]) if node in call.trace.spoilers else None
            yield KeptWrite(region, execution, VfStore(call, node), call.time, data[active], undefined)
        if has_users_mask and not active.all():
            region = Scattered(call.buffers[number], addresses[~active], form.gate.size)
            yield KeptWrite(region, execution, VfStore(call, node), call.time, is_masked_off=True)


def covers(region: Region, offsets: Array) -> Array:
    if region.dense:
        return (offsets >= region.low) & (offsets < region.high)
    starts, ends = region.runs()
    run = np.minimum(np.searchsorted(ends, offsets, side="right"), len(ends) - 1)
    return np.asarray((starts[run] <= offsets) & (offsets < ends[run]))


def positions(region: Region, offset: int, size: int) -> list[int]:
    """Where some bytes that a region covers lie in its data. Of pieces that overlap, the last counts."""
    starts = region.starts()
    found = []
    for byte in range(offset, offset + size):
        piece = int(np.flatnonzero((starts <= byte) & (byte < starts + region.length))[-1])
        found.append(piece * region.length + byte - int(starts[piece]))
    return found

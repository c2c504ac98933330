"""Finds the elements that one result of an operation depends on, by running it again on changed bytes.

No operation has to describe itself. An element is named only if changing it was seen to change the result.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ascinterp.inspection.aside import twin_of
from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Memory
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region, Scattered
from ascinterp.why.journal import KeptOperation

BYTES_IN_A_UNIT = 16 << 10  # of effort: to move so many takes as long as the rest of a small operation
_UNREAD = 0x5A  # what on-chip bytes hold that the operation did not read
_NOISE = np.frombuffer(bytes(index * index * 73 % 251 for index in range(1, 252)), np.uint8)


class ElementSet(NamedTuple):
    """Some elements of one memory."""

    memory: Memory
    offsets: Array
    size: int

    def only(self, chosen: Any) -> "ElementSet":
        return self._replace(offsets=self.offsets[chosen].reshape(-1))


class _Result(NamedTuple):
    value: int
    scatters: list[Array]  # the addresses of each write that data steers


class Probe:
    """For some bytes that an operation wrote. It works only inside `running`."""

    def __init__(self, operation: KeptOperation, result: ElementSet, bits: int) -> None:
        self.effort = 0
        self._operation, self._bits = operation, bits or -1
        self._memory, self._part = result.memory, slice(int(result.offsets[0]), int(result.offsets[0]) + result.size)
        self._twin = twin_of(operation.pipe.core)
        for core in (self._twin, operation.pipe.core):  # an ended core has given them up
            core.states.update(operation.states)
        self._twin.machine.events.access.append(self._on_access)
        self._scatters: list[Array] = []
        self._lent: dict[Memory, dict[str, Any]] = {}
        self._usual: _Result | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        """An operation names its own memories, so those get other bytes for a while."""
        try:
            for memory in (self._memory, *(read.region.buffer.memory for read in self._operation.reads)):
                self._lend(memory)
            with np.errstate(all="ignore"):
                self._usual = self._run()
                yield
        finally:
            for memory, state in self._lent.items():
                vars(memory).update(state)

    def _lend(self, memory: Memory) -> None:
        if memory not in self._lent:
            self._lent[memory] = vars(memory).copy()
            memory.discard()
            memory.data = np.full(memory.size, _UNREAD, np.uint8) if memory.owner else np.zeros(memory.size, np.uint8)
            if memory.owner is self._operation.pipe.core:
                self._twin.memories[memory.kind] = memory

    def _on_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        memory = region.buffer.memory
        if region.low < 0 or region.high > memory.size:
            raise IndexError(region.high)
        self._lend(memory)
        if mode != "read" and isinstance(region, Scattered) and memory is self._memory:
            self._scatters.append(region.starts())

    def _restore(self) -> None:
        self._memory.data[self._part] = _UNREAD
        for _, region, data, _ in reversed(self._operation.reads):  # what was read first is what was there before
            region.put(region.buffer.memory.data, data)

    def _run(self, changed: ElementSet | None = None, data: Array | None = None) -> _Result | None:
        self.effort += 1 + self._operation.size // BYTES_IN_A_UNIT
        self._restore()
        if changed is not None and data is not None:
            changed.memory.data[changed.offsets[:, None] + np.arange(changed.size)] = data
        self._scatters = []
        for register in self._operation.registers:
            register.restore()
        try:
            for work in self._operation.works:
                work.run(self._twin.pipes[self._operation.pipe.name])
        except Exception:  # it refuses these bytes, perhaps for the sake of another element, which shows nothing
            return None
        for register in self._operation.registers:
            register.fetch()
        return _Result(int.from_bytes(self._memory.data[self._part].tobytes(), "little") & self._bits, self._scatters)

    def gives(self, data: bytes) -> bool:
        """Whether it does again what it did. If not, it has used something that was not kept."""
        return self._usual is not None and self._usual.value == int.from_bytes(data, "little") & self._bits

    def data_of(self, elements: ElementSet) -> Array:
        """As the operation read them, a row for each."""
        self._restore()
        return np.asarray(elements.memory.data[elements.offsets[:, None] + np.arange(elements.size)])

    def matters(self, elements: ElementSet, bits: int = 0) -> bool:
        """Whether the result depends on any of these; with `bits`, on just those of each."""
        if not elements.offsets.size:
            return False
        usual = self.data_of(elements)
        chosen = np.frombuffer(bits.to_bytes(elements.size, "little"), np.uint8) if bits else np.uint8(255)
        tried = {usual.tobytes()}
        for other in _others(usual):
            data = usual ^ (usual ^ other) & chosen
            if data.tobytes() not in tried:
                tried.add(data.tobytes())
                if self._differs(self._run(elements, data)):
                    return True
        return False

    def _differs(self, result: _Result | None) -> bool:
        if result is None or self._usual is None:
            return False
        for usual, now in zip(self._usual.scatters, result.scatters, strict=False):
            # Another lane could be steered here too, but that makes its index no source. Only our own lane's is.
            if usual.shape == now.shape and (usual != now).any():
                lanes = np.flatnonzero(usual == usual.max(initial=-1, where=usual <= self._part.start))
                return bool(lanes.size and usual[lanes[-1]] != now[lanes[-1]])
        return result.value != self._usual.value

    def first(self, elements: ElementSet) -> int | None:
        """The position of the first that matters, given that some do."""
        low, high = 0, elements.offsets.size
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self.matters(elements.only(slice(low, middle))) else (middle, high)
        return low if self.matters(elements.only([low])) else None

    def every(self, elements: ElementSet, most_effort: int) -> list[int] | None:
        """The positions of all that matter, unless that takes too long."""
        found, pending, limit = [], [(0, elements.offsets.size)], self.effort + most_effort
        while pending:
            low, high = pending.pop()
            if self.effort > limit:
                return None
            if not self.matters(elements.only(slice(low, high))):
                continue
            if high - low == 1:
                found.append(low)
            else:
                pending += [((low + high) // 2, high), (low, (low + high) // 2)]
        return found


def _others(usual: Array) -> Iterator[Array]:
    """Values to try: NaN or -1, zero, a near one that is as well aligned, two of great size, and any at all."""
    yield np.full_like(usual, 0xFF)
    yield np.zeros_like(usual)
    near = usual.copy()
    near[:, 0] ^= 0x20
    yield near
    for top in (0x7B, 0xFB, 0x80):
        large = np.full_like(usual, 0x7B)
        large[:, -1] = top
        yield large
    yield np.resize(_NOISE, usual.shape)

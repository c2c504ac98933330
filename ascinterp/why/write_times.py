"""What is known of a whole run's writes, in little room. It tells which window is worth a replay."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.memory import Buffer, Memory
from ascinterp.machine.region import Region
from ascinterp.why.journal import covers
from ascinterp.why.reads import MemoryKey, MemoryRead


class WriteTimes:
    def __init__(self) -> None:
        self.first: dict[MemoryKey, int] = {}
        self.last: dict[MemoryKey, int] = {}
        self.before: dict[MemoryRead, int] = {}  # of each watched read, the last write to its bytes
        self.allocations: dict[MemoryKey, Buffer] = {}  # in GM, as their latest launch names them
        self.types: dict[MemoryKey, DType] = {}  # as which the kernel uses them
        self._watched: dict[MemoryKey, list[MemoryRead]] = defaultdict(list)
        self._unwritten: dict[MemoryKey, bool | Array] = {}  # all, none, or a bit for each byte

    def add_allocation(self, key: MemoryKey, memory: Memory) -> None:
        """As a launch starts."""
        self.allocations[key], tags = memory.whole, memory.uninit_tags
        if key not in self.first:
            self._unwritten[key] = False if tags is None else bool(tags.all()) or np.packbits(tags != 0)

    def watch(self, reads: Sequence[MemoryRead]) -> None:
        for read in reads:
            self._watched[read.key].append(read)

    def add(self, key: MemoryKey, region: Region, time: int) -> None:
        self.first.setdefault(key, time)
        self.last[key] = time
        for read in self._watched.get(key, ()):
            is_near = time < read.moment and region.low < read.offset + read.dtype.size and read.offset < region.high
            if is_near and covers(region, read.offset + np.arange(read.dtype.size)).any():
                self.before[read] = time

    def was_given(self, read: MemoryRead) -> bool:
        """Whether these bytes held a value before any kernel wrote to them."""
        unwritten = self._unwritten.get(read.key, True)
        if isinstance(unwritten, bool):
            return not unwritten
        return not np.unpackbits(unwritten[read.offset // 8])[read.offset % 8]

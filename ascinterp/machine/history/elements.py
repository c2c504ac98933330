"""Lets one entry of an on-chip log stand for all that a line of scalar code has touched in a buffer."""

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.history.access import LogEntry
from ascinterp.machine.memory import Buffer
from ascinterp.machine.region import Region


class ElementLog(Region):
    """The line's latest access to each element. As a region, it only tells their span."""

    __slots__ = ("_buffers", "_first", "_times")

    def __init__(self, buffer: Buffer, size: int) -> None:
        super().__init__(buffer, 0, size)
        self.low, self.high, self.dense = buffer.end, buffer.start, False
        self._first = max(buffer.start, 0) // size
        count = min(buffer.end, buffer.memory.size) // size - self._first
        self._times = np.zeros((3, count), np.int64)  # the number, the place in program order, and the visit
        self._buffers = np.empty(count, object)  # a queue lends the same bytes as one buffer after another

    def add(self, buffer: Buffer, offsets: Array, times: Array) -> None:
        """The offsets are distinct and in order."""
        index = offsets // self.length - self._first
        self._times[:, index] = times
        self._buffers[index] = buffer
        self.low, self.high = min(self.low, offsets.item(0)), max(self.high, offsets.item(-1) + self.length)

    def newest_within(self, region: Region, entry: LogEntry) -> LogEntry | None:
        """The access that touched the region last. `entry` is one that stands for them all."""
        size, numbers = self.length, self._times[0]
        starts, ends = region.runs()
        edges = np.zeros(numbers.size + 1, np.int64)
        np.add.at(edges, np.clip(starts // size - self._first, 0, numbers.size), 1)
        np.add.at(edges, np.clip(-(-ends // size) - self._first, 0, numbers.size), -1)
        inside = np.where(edges[:-1].cumsum() > 0, numbers, 0)
        index = int(inside.argmax())
        if not inside[index]:
            return None
        number, program_order, visit = self._times[:, index].tolist()
        own = Region(self._buffers[index], (self._first + index) * size, size)
        return own, number, entry[2], entry[3], program_order, visit, entry[6]

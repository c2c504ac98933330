"""The bytes that one operand of one operation covers."""

from __future__ import annotations

import math

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Buffer


class Region:
    """Pieces of `length` bytes, from `start` in a buffer's memory.

    `steps` gives (count, stride in bytes) for each dimension, outermost first; data then has the shape
    (*counts, length). With no steps there is one piece. No count or length may be zero.
    """

    __slots__ = ("buffer", "dense", "high", "length", "low", "start", "steps")

    def __init__(self, buffer: Buffer, start: int, length: int, steps: tuple[tuple[int, int], ...] = ()) -> None:
        self.buffer = buffer
        self.start = start
        self.length = length
        self.steps = steps
        self.low = start
        self.high = start + length
        self.dense = True  # every byte from low to high is covered
        if steps:
            for count, stride in reversed(steps):
                if count > 1 and abs(stride) > self.high - self.low:
                    self.dense = False
                if stride < 0:
                    self.low += (count - 1) * stride
                else:
                    self.high += (count - 1) * stride

    @property
    def pieces(self) -> int:
        return math.prod(count for count, _ in self.steps)

    def repeats_bytes(self) -> bool:
        """Whether some of its pieces overlap."""
        return self.pieces > 1 and bool((np.diff(np.sort(self.starts())) < self.length).any())

    def get(self, memory: Array) -> Array:
        """The region's bytes in `memory` (data or tags). May be a view: copy it to keep it."""
        if not self.steps:
            return memory[self.start : self.high]
        if len(self.steps) == 1:
            count, stride = self.steps[0]
            return np.ndarray((count, self.length), np.uint8, memory, self.start, (stride, 1))
        counts, strides = zip(*self.steps, strict=True)
        return np.ndarray((*counts, self.length), np.uint8, memory, self.start, (*strides, 1))

    def put(self, memory: Array, values: Array | int) -> None:
        if self.steps:
            view = self.get(memory)
            view[...] = values if isinstance(values, int) else values.reshape(view.shape)
        else:
            memory[self.start : self.high] = values if isinstance(values, int) else values.reshape(-1)

    def starts(self) -> Array:
        """The offset of each piece, in order."""
        offsets = np.array(self.start, np.int64)
        for count, stride in self.steps:
            offsets = offsets[..., None] + np.arange(count) * stride
        return offsets.reshape(-1)

    def runs(self) -> tuple[Array, Array]:
        """The starts and ends of the covered ranges, sorted and merged."""
        if self.dense:
            return np.array([self.low]), np.array([self.high])
        starts = np.sort(self.starts())
        ends = starts + self.length
        gap = starts[1:] > ends[:-1]
        return starts[np.append(True, gap)], ends[np.append(gap, True)]

    def overlap(self, other: Region) -> tuple[int, int] | None:
        """The first range of bytes that both cover, given that they are in one memory."""
        low, high = max(self.low, other.low), min(self.high, other.high)
        if low >= high:
            return None
        if self.dense and other.dense:
            return low, high
        (starts, ends), (other_starts, other_ends) = self.runs(), other.runs()
        after = np.minimum(np.searchsorted(other_ends, starts, side="right"), len(other_ends) - 1)
        lows, highs = np.maximum(starts, other_starts[after]), np.minimum(ends, other_ends[after])
        hits = np.flatnonzero(lows < highs)
        return (int(lows[hits[0]]), int(highs[hits[0]])) if hits.size else None


class Scattered(Region):
    """Pieces of `length` bytes at any offsets, as for a gather or a masked store. Data is (*offsets.shape, length)."""

    __slots__ = ("offsets",)

    def __init__(self, buffer: Buffer, offsets: Array, length: int) -> None:
        super().__init__(buffer, int(offsets.min()), length)
        self.offsets = offsets.astype(np.int64, copy=False)
        self.high = int(offsets.max()) + length
        self.dense = self.high - self.low == length

    @property
    def pieces(self) -> int:
        return self.offsets.size

    def index(self) -> Array:
        """The offset of each byte."""
        return self.offsets[..., None] + np.arange(self.length)

    def get(self, memory: Array) -> Array:
        return np.asarray(memory[self.index()])

    def put(self, memory: Array, values: Array | int) -> None:
        index = self.index()
        memory[index] = values if isinstance(values, int) else values.reshape(index.shape)

    def starts(self) -> Array:
        return self.offsets.reshape(-1)

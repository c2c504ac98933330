"""The bytes that threads touch, each its own piece."""

from __future__ import annotations

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Buffer
from ascinterp.machine.region import Scattered
from ascinterp.machine.threads.shape import ThreadShape

WORDS = {size: np.dtype(f"uint{8 * size}") for size in (1, 2, 4, 8)}
REGION_WEIGHT = 64  # a region itself takes about the room of so many pieces
_FEWEST_IN_LARGE = 1 << 13  # pieces


def words_of(memory: Array, size: int) -> Array:
    """Bytes as unsigned numbers of this size."""
    return memory[: memory.size - memory.size % size].view(WORDS[size])


class ThreadRegion(Scattered):
    """A piece for each of some threads, which are given by their numbers in a call of this shape."""

    __slots__ = ("edges", "shape", "threads")

    def __init__(
        self,
        buffer: Buffer,
        offsets: Array,
        length: int,
        threads: Array,
        shape: ThreadShape,
        extremes: tuple[int, int] | None = None,
    ) -> None:
        """`extremes` are the least and the greatest offset, if the caller knows them."""
        least, greatest = extremes or (int(offsets.min()), int(offsets.max()))
        self.buffer, self.offsets, self.length, self.threads, self.shape = buffer, offsets, length, threads, shape
        self.start = self.low = least
        self.high = greatest + length
        self.steps = ()
        self.dense = least == greatest
        self.edges = least if self.dense else int(np.bitwise_or.reduce(offsets))  # its lowest bit is their alignment

    @property
    def is_in_words(self) -> bool:
        return self.length in WORDS and not self.edges % self.length

    def part(self, chosen: Array | slice) -> ThreadRegion:
        return ThreadRegion(self.buffer, self.offsets[chosen], self.length, self.threads[chosen], self.shape)

    def who(self, low: int) -> str:
        """The thread whose piece is nearest to this byte."""
        nearest = np.abs(2 * (self.offsets - low) + self.length - 1).argmin()
        return self.shape.name(self.threads.item(nearest))

    def put(self, memory: Array, values: Array | int) -> None:
        if not isinstance(values, int):
            super().put(memory, values)
        elif self.dense:
            memory[self.low : self.high] = values
        elif self.is_in_words:
            word = int.from_bytes(bytes([values]) * self.length, "little")
            words_of(memory, self.length)[self.offsets // self.length] = word
        else:
            super().put(memory, values)


class GatheredRegions:
    """All that one statement of a call has touched in one buffer. Its room is bounded by the buffer's size."""

    def __init__(self, first: ThreadRegion) -> None:
        self._large: list[ThreadRegion] = []
        self._small: list[ThreadRegion] = []
        self._large_pieces = self._small_pieces = 0
        self.add(first)

    def add(self, region: ThreadRegion) -> None:
        self._small.append(region)
        self._small_pieces += region.offsets.size + REGION_WEIGHT
        if self._small_pieces < _FEWEST_IN_LARGE:
            return
        self._large.append(_joined(self._small))
        self._large_pieces += self._large[-1].offsets.size + REGION_WEIGHT
        self._small, self._small_pieces = [], 0
        if self._large_pieces > 2 * region.buffer.size // region.length + _FEWEST_IN_LARGE:
            self._large = [_without_repeats(_joined(self._large))]
            self._large_pieces = self._large[0].offsets.size

    def regions(self) -> list[ThreadRegion]:
        regions = [*map(_without_repeats, [*self._large, _joined(self._small)] if self._small else self._large)]
        for region in regions:
            region.dense = region.dense or _fills_its_span(region)
        return regions


def _joined(parts: list[ThreadRegion]) -> ThreadRegion:
    first = parts[0]
    if len(parts) == 1:
        return first
    offsets = np.concatenate([part.offsets for part in parts])
    threads = np.concatenate([part.threads for part in parts], dtype=np.int16, casting="unsafe")
    extremes = min(part.low for part in parts), max(part.high for part in parts) - first.length
    return ThreadRegion(first.buffer, offsets, first.length, threads, first.shape, extremes)


def _without_repeats(region: ThreadRegion) -> ThreadRegion:
    """Only where the pieces are so many for their span that some must repeat."""
    edges = region.edges | region.length
    step = edges & -edges
    cells = (region.high - region.low) // step
    if region.offsets.size <= cells:
        return region
    owners = np.full(cells, -1, np.int16)
    owners[(region.offsets - region.low) // step] = region.threads
    touched = np.flatnonzero(owners >= 0)
    extremes = region.low, region.high - region.length
    offsets = touched * step + region.low
    return ThreadRegion(region.buffer, offsets, region.length, owners[touched], region.shape, extremes)


def _fills_its_span(region: ThreadRegion) -> bool:
    if not region.is_in_words or region.offsets.size * region.length != region.high - region.low:
        return False
    is_touched = np.zeros(region.offsets.size, bool)
    is_touched[(region.offsets - region.low) // region.length] = True
    return bool(is_touched.all())

"""Sets of UB bytes, and quick ways to read, write and announce them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Buffer
from ascinterp.machine.region import Region, Scattered
from ascinterp.ops.reg.forms import BYTE

LINE = 256
WHOLE_LINE = (1 << LINE) - 1

ShapeSteps = tuple[tuple[int, int], ...]
Lines = Mapping[int, int]  # for each 256-byte line of UB, a bit for each byte in the set


def lines_of(offset: int, bits: int) -> Iterator[tuple[int, int]]:
    line, shift = divmod(offset, LINE)
    bits <<= shift
    while bits:
        if bits & WHOLE_LINE:
            yield line, bits & WHOLE_LINE
        line, bits = line + 1, bits >> LINE


def lattice(offsets: Array) -> ShapeSteps | None:
    """The (count, stride) of nested loops, outermost first, that visit these offsets in order, if there are any."""
    steps: list[tuple[int, int]] = []
    while len(offsets) > 1:
        gaps = offsets[1:] - offsets[:-1]
        count = int((gaps != gaps[0]).argmax()) + 1 if (gaps != gaps[0]).any() else len(offsets)
        if len(offsets) % count:
            return None
        grid = offsets.reshape(-1, count)
        if (grid[:, 1:] - grid[:, :-1] != gaps[0]).any():
            return None
        steps.insert(0, (count, int(gaps[0])))
        offsets = grid[:, 0]
    return tuple(steps)


class RegionShape(NamedTuple):
    """A Region that is not yet tied to one core's buffer."""

    low: int
    high: int
    length: int
    steps: ShapeSteps | None
    starts: Array

    def region(self, buffer: Buffer, shift: int = 0) -> Region:
        if self.steps is None:
            return Scattered(buffer, self.starts + shift, self.length)
        return Region(buffer, self.low + shift, self.length, self.steps)


def shapes_of(lines: Lines) -> list[RegionShape]:
    """A set of bytes as few shapes: one for each length of run."""
    starts: list[int] = []
    ends: list[int] = []
    for line, bits in sorted(lines.items()):
        while bits:
            lowest = bits & -bits
            carried = bits + lowest  # clears the lowest run of ones, and sets the bit after it
            start, end = line * LINE + lowest.bit_length() - 1, line * LINE + (carried & -carried).bit_length() - 1
            if ends and ends[-1] == start:
                ends[-1] = end
            else:
                starts.append(start)
                ends.append(end)
            bits &= carried
    by_length: dict[int, list[int]] = {}
    for start, end in zip(starts, ends, strict=True):
        by_length.setdefault(end - start, []).append(start)
    return [
        RegionShape(found[0], found[-1] + length, length, lattice(np.array(found)), np.array(found))
        for length, found in by_length.items()
    ]


class Rows:
    """Rows of `width` bytes at these offsets in a memory. They lie inside it."""

    def __init__(self, offsets: Sequence[int], width: int) -> None:
        self.shape = len(offsets), width
        self.offsets = np.array(offsets)
        self.start = offsets[0]
        steps = lattice(self.offsets)
        self.is_dense = steps in ((), ((len(offsets), width),))
        self.is_view = self.is_dense or bool(steps and len(steps) == 1 and abs(steps[0][1]) >= width)  # of `get`
        self.end = self.start + len(offsets) * width
        self.layout = steps and ((*(count for count, _ in steps), width), (*(stride for _, stride in steps), 1))

    def _view(self, memory: Array) -> Array:
        if self.layout:
            return np.ndarray(self.layout[0], BYTE, memory.data, self.start, self.layout[1])
        return np.ndarray((memory.size - self.shape[1] + 1, self.shape[1]), BYTE, memory.data, 0, (1, 1))

    def target(self, memory: Array) -> Array:
        """A view to assign to, with an axis for each loop of the lattice. There must be one."""
        return self.get(memory) if self.is_dense else self._view(memory)

    def get(self, memory: Array) -> Array:
        """Perhaps a view."""
        if self.is_dense:
            return memory[self.start : self.end].reshape(self.shape)
        view = self._view(memory)
        rows = view.reshape(self.shape) if self.layout else view[self.offsets]
        # NumPy lays a result out as its inputs are, so with rows that overlap it might not go row by row.
        return np.ascontiguousarray(rows) if abs(rows.strides[0]) < self.shape[1] else rows

    def put(self, memory: Array, rows: Array) -> None:
        if self.is_dense:
            memory[self.start : self.end].reshape(self.shape)[...] = rows
        elif self.layout:
            self._view(memory)[...] = rows.reshape(self.layout[0])
        else:
            self._view(memory)[self.offsets] = rows


class Bytes:
    """Chosen columns of rows at these offsets. What lies outside the memory reads as anything and is not written."""

    def __init__(self, offsets: Sequence[int], columns: Array) -> None:
        self.index = np.array(offsets)[:, None] + columns

    def get(self, memory: Array) -> Array:
        return np.asarray(memory.take(self.index, mode="clip"))

    def put(self, memory: Array, rows: Array) -> None:
        inside = (self.index >= 0) & (self.index < memory.size)
        memory[self.index[inside]] = rows[inside]


def rows_at(offsets: Sequence[int], width: int, size: int) -> Rows | Bytes:
    """`size` is the memory's."""
    if min(offsets) >= 0 and max(offsets) + width <= size:
        return Rows(offsets, width)
    return Bytes(offsets, np.arange(width))

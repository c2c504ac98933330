"""A small number for each byte of a GM allocation.

One cell stands for a granule of bytes, which shrinks only as far as the accesses' edges demand. A kernel that
moves whole tiles needs one cell a tile.
"""

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.region import Region, Scattered

PART = 1 << 20  # cells to index with at once, since NumPy widens an index to 64 bits


class Shadow:
    def __init__(self, size: int) -> None:
        self.size = size
        self.granule = 1 << size.bit_length()
        self.cells: Array = np.zeros(1, np.uint16)

    def select(self, region: Region) -> tuple[Array, slice | Array]:
        """An array and an index into it, which together give the region's cells."""
        if region.dense:
            return self.cells_of(region.low, region.high)
        if isinstance(region, Scattered):
            granule = self._fit(int(np.bitwise_or.reduce(region.offsets, axis=None)) | region.length)
            return self.cells, region.offsets.reshape(-1, 1) // granule + np.arange(region.length // granule)
        steps = [step for step in region.steps if step[0] > 1]
        edges = region.start | region.length
        for _, stride in steps:
            edges |= stride
        granule, size = self._fit(edges), self.cells.itemsize
        shape = (*(count for count, _ in steps), region.length // granule)
        strides = (*(stride // granule * size for _, stride in steps), size)
        return np.ndarray(shape, self.cells.dtype, self.cells.data, region.start // granule * size, strides), slice(
            None
        )

    def cells_of(self, low: int, high: int) -> tuple[Array, slice]:
        granule = self._fit(low if high >= self.size else low | high)
        return self.cells, slice(low // granule, -(-high // granule))

    def first_range(self, region: Region, value: int) -> tuple[int, int]:
        """The first bytes of the region whose cells hold the value."""
        for low, high in zip(*(edges.tolist() for edges in region.runs()), strict=True):
            cells, index = self.cells_of(low, high)
            hits = np.append(cells[index] == value, False)
            if hits.any():
                first = int(hits.argmax())
                end = first + int(hits[first:].argmin())
                return low + first * self.granule, min(high, low + end * self.granule)
        return region.low, region.high

    def renumber(self, count: int) -> Array:
        """Close the gaps in the numbers below `count`, and give which of them were in use."""
        is_held = np.zeros(count, bool)
        for part in self._parts():
            is_held[part] = True
        self.replace(np.cumsum(is_held) - 1)
        return is_held

    def replace(self, numbers: Array) -> None:
        """Each cell that holds n comes to hold `numbers[n]`."""
        numbers = numbers.astype(self.cells.dtype)
        for part in self._parts():
            part[:] = numbers[part]

    def _parts(self) -> list[Array]:
        return np.array_split(self.cells, self.cells.size // PART + 1)

    def _fit(self, edges: int) -> int:
        if edges % self.granule:
            granule = edges & -edges
            self.cells = np.repeat(self.cells, self.granule // granule)[: -(-self.size // granule)]
            self.granule = granule
        return self.granule


def distinct(cells: Array) -> list[int]:
    """The values that occur, in order. Usually there is one."""
    if cells.size == 1:
        return [cells.item()]
    if cells.size <= 64:
        return sorted(set(cells.reshape(-1).tolist()))
    cells = cells.reshape(-1)
    changes = cells[1:][cells[1:] != cells[:-1]]
    return sorted({cells.item(0), *changes.tolist()})

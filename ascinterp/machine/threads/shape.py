"""Which threads a call has, and what each is called."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

MOST_LANES = 1 << 14  # arrays of this length make the cost of a NumPy call small, and still fit the processor's cache


class ThreadShape(NamedTuple):
    """Threads are numbered from 0, along x first. Where a call runs several blocks at once, one follows the other."""

    extents: tuple[int, int, int]
    first_block: int
    blocks: int

    @property
    def block_size(self) -> int:
        return prod(self.extents)

    @property
    def threads(self) -> int:
        return self.block_size * self.blocks

    def block_of(self, thread: int) -> int:
        return self.first_block + thread // self.block_size

    def name(self, thread: int) -> str:
        """By its threadIdx."""
        (width, height, depth), thread = self.extents, thread % self.block_size
        if height == depth == 1:
            return f"thread {thread}"
        index = thread % width, thread // width % height, thread // (width * height)
        return f"thread {index[: 2 if depth == 1 else 3]}"

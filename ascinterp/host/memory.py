"""The program's ACL allocations. Device memory lives here, at addresses that the program cannot touch."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from ascinterp.findings import Related
from ascinterp.host.rewrite import Site
from ascinterp.host.stop import Stop
from ascinterp.machine.dtypes import Array
from ascinterp.machine.machine import GM_BASE
from ascinterp.machine.undefined import UNWRITTEN

MAX_DEVICE_BYTES = 64 << 30  # live at once; untouched pages cost nothing
MAX_TRACKED_BYTES = 256 << 20  # a larger allocation counts as written, since its tags would cost as much again

_GAP = 64 << 20  # between allocations, so that a stray pointer lands in none


@dataclass(eq=False)
class Block:
    base: int
    size: int
    made: Site
    data: Array | None = None  # None for host memory, and once freed
    tags: Array | None = None  # as in machine.Memory; None when every byte is written
    freed: Site | None = None

    @property
    def name(self) -> str:
        return self.made.variable or "memory"

    @property
    def history(self) -> tuple[Related, ...]:
        made = Related(self.made.location, f"allocated here, with {self.size} bytes")
        return (Related(self.freed.location, "freed here"), made) if self.freed else (made,)

    def mark_written(self, start: int, end: int) -> None:
        if end - start == self.size:
            self.tags = None
        elif self.tags is not None:
            self.tags[start:end] = 0

    def copy_tags(self, start: int, source: "Block", source_start: int, size: int) -> None:
        """Unwritten bytes stay so when they are copied, unless they land in a block that is no longer tracked."""
        if source.tags is None:
            self.mark_written(start, start + size)
        elif self.tags is not None:
            self.tags[start : start + size] = source.tags[source_start : source_start + size]

    def check(self, address: int, size: int, verb: str, site: Site) -> int:
        """The offset of a range that must lie inside the block."""
        if self.freed:
            message = f"{site.word} would {verb} `{self.name}` after it was freed"
            raise Stop("use-after-free", message, site.location, related=self.history)
        start = address - self.base
        if start + size > self.size:
            message = f"{site.word} would {verb} bytes {start}..{start + size} of `{self.name}`, which has {self.size}"
            raise Stop("out-of-bounds", message, site.location, related=self.history)
        return start


class DeviceMemory:
    """Addresses are never reused, so a pointer to freed memory stays recognisable."""

    def __init__(self) -> None:
        self.live: dict[int, Block] = {}
        self._blocks: list[Block] = []
        self._next = GM_BASE
        self._used = 0

    def allocate(self, size: int, site: Site) -> Block:
        try:
            if self._used + size > MAX_DEVICE_BYTES:
                raise MemoryError
            data = np.zeros(size, np.uint8)
        except MemoryError:
            message = f"cannot hold another {size:,} bytes of device memory ({self._used:,} are in use)"
            raise Stop("limit", message, site.location) from None
        tags = np.full(size, UNWRITTEN, np.uint8) if size <= MAX_TRACKED_BYTES else None
        block = self.live[self._next] = Block(self._next, size, site, data, tags)
        self._blocks.append(block)
        self._next += (size // _GAP + 2) * _GAP
        self._used += size
        return block

    def free(self, block: Block, site: Site) -> None:
        del self.live[block.base]
        self._used -= block.size
        block.data = block.tags = None
        block.freed = site

    def find(self, address: int) -> Block | None:
        """The block that an address is in or beyond, freed or not; None for a host address."""
        if not GM_BASE <= address < self._next:
            return None
        return self._blocks[bisect_right(self._blocks, address, key=lambda block: block.base) - 1]


class PinnedMemory:
    """What aclrtMallocHost gave out. The bytes are in the program; only their bounds are here."""

    def __init__(self) -> None:
        self.live: dict[int, Block] = {}

    def find(self, address: int) -> Block | None:
        if address in self.live:
            return self.live[address]
        return next((block for block in self.live.values() if 0 <= address - block.base < block.size), None)

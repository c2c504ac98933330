"""The program's ACL allocations. Device memory lives here, at addresses that the program cannot touch."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from ascinterp.findings import Related
from ascinterp.host.rewrite import HostSite
from ascinterp.host.stop import Stop
from ascinterp.machine.dtypes import Array
from ascinterp.machine.events import HostWrite
from ascinterp.machine.machine import GM_BASE
from ascinterp.machine.undefined import UNWRITTEN

MAX_DEVICE_BYTES = 64 << 30  # live at once; untouched pages cost nothing
MAX_TAGGED_BYTES = 256 << 20  # tags cost as much as the allocation, in each launch

_GAP = 64 << 20  # between allocations, so that a stray pointer lands in none


@dataclass(eq=False)
class AclMemory:
    base: int
    size: int
    made: HostSite
    data: Array | None = None  # None for host memory, and once freed
    tags: Array | None = None  # as in machine.Memory; None when every byte is written
    written: Array | None = None  # 1 for each written byte, in place of tags where those would cost too much
    is_fresh: bool = True  # no earlier allocation of the program can have left data in it
    freed: HostSite | None = None
    given_unwritten: HostSite | None = None  # the latest copy into it of host bytes that nothing wrote

    @property
    def name(self) -> str:
        return self.made.variable or "memory"

    @property
    def history(self) -> tuple[Related, ...]:
        made = Related(self.made.location, f"allocated here, with {self.size} bytes")
        return (Related(self.freed.location, "freed here"), made) if self.freed else (made,)

    def start_unwritten(self) -> None:
        if self.size <= MAX_TAGGED_BYTES:
            self.tags = np.full(self.size, UNWRITTEN, np.uint8)
        else:
            self.written = np.zeros(self.size, np.uint8)

    def unwritten(self, start: int, end: int) -> Array | None:
        """Which of these bytes nothing wrote; None if all are written."""
        if self.tags is not None and self.tags[start:end].any():
            return np.asarray(self.tags[start:end] != 0)
        if self.written is not None and not self.written[start:end].all():
            return np.asarray(self.written[start:end] == 0)
        return None

    @property
    def may_pass_for_zeroed(self) -> bool:
        """The SDK's examples write part of a fresh allocation, and then expect zeros in the rest."""
        if self.tags is not None:
            return self.is_fresh and not self.tags.all()
        return self.is_fresh and self.written is not None and bool(self.written.any())

    def mark_copied(self, start: int, end: int, unwritten: Array | None) -> None:
        """Bytes that were unwritten at their source stay so."""
        if unwritten is None and end - start == self.size:
            self.tags = self.written = None
        elif unwritten is not None and self.tags is None and self.written is None:
            self.start_unwritten()
            self.mark_copied(0, start, None)
            self.mark_copied(end, self.size, None)
        if self.tags is not None:
            self.tags[start:end] = 0 if unwritten is None else unwritten * np.uint8(UNWRITTEN)
        elif self.written is not None:
            self.written[start:end] = 1 if unwritten is None else ~unwritten

    def check(self, address: int, size: int, verb: str, site: HostSite) -> int:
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
        self.live: dict[int, AclMemory] = {}
        self.host_writes: list[HostWrite] = []  # since the last launch
        self._blocks: list[AclMemory] = []
        self._next = GM_BASE
        self._used = 0
        self._has_freed = False

    def allocate(self, size: int, site: HostSite) -> AclMemory:
        try:
            if self._used + size > MAX_DEVICE_BYTES:
                raise MemoryError
            data = np.zeros(size, np.uint8)
        except MemoryError:
            message = f"cannot hold another {size:,} bytes of device memory ({self._used:,} are in use)"
            raise Stop("limit", message, site.location) from None
        block = self.live[self._next] = AclMemory(self._next, size, site, data, is_fresh=not self._has_freed)
        block.start_unwritten()
        self._blocks.append(block)
        self._next += (size // _GAP + 2) * _GAP
        self._used += size
        return block

    def free(self, block: AclMemory, site: HostSite) -> None:
        del self.live[block.base]
        self._used -= block.size
        self._has_freed = True
        block.data = block.tags = block.written = None
        block.freed = site

    def find(self, address: int) -> AclMemory | None:
        """The block that an address is in or beyond, freed or not; None for a host address."""
        if not GM_BASE <= address < self._next:
            return None
        return self._blocks[bisect_right(self._blocks, address, key=lambda block: block.base) - 1]

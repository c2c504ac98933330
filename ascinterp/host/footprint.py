"""The bytes of the program's device memory that one launch reads and writes."""

import numpy as np

from ascinterp.findings import Finding
from ascinterp.host.memory import MAX_TAGGED_BYTES, AclMemory
from ascinterp.host.rewrite import HostSite
from ascinterp.host.streams import StreamUse
from ascinterp.machine.dtypes import Array
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Memory
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region


class _Touched:
    """A set of bytes. It is one span for as long as it can be."""

    def __init__(self, region: Region) -> None:
        self.low = self.high = region.low
        self.mask: Array | None = None  # untouched pages of it cost nothing

    def add(self, region: Region) -> None:
        if self.mask is None and not (region.dense and region.low <= self.high and self.low <= region.high):
            self.mask = np.zeros(region.buffer.memory.size, np.uint8)
            self.mask[self.low : self.high] = 1
        if self.mask is not None:
            region.put(self.mask, 1)
        self.low, self.high = min(self.low, region.low), max(self.high, region.high)

    def as_use(self, block: AclMemory, writes: bool) -> StreamUse:
        bits = None if self.mask is None else self.mask[self.low : self.high]
        holes = b"" if bits is None or bits.all() else np.packbits(bits).tobytes()
        return StreamUse(block, self.low, self.high, writes, holes)


class LaunchFootprint(Observer):
    """It also carries what is still unwritten from launch to launch."""

    can_skip_repeats = True

    def __init__(self, blocks: dict[int, AclMemory], site: HostSite) -> None:
        self.blocks = blocks
        self.site = site
        self.findings: list[Finding] = []
        self._touched: dict[tuple[Memory, str], _Touched] = {}

    def on_start(self, machine: Machine) -> None:
        for memory in machine.allocations:
            block = self.blocks.get(memory.base)
            if block and block.tags is not None and memory.uninit_tags is not None:
                memory.uninit_tags[:] = block.tags

    def on_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        memory = region.buffer.memory
        if memory.owner is not None or memory.base not in self.blocks:
            return
        if (memory, mode) not in self._touched:
            self._touched[memory, mode] = _Touched(region)
        self._touched[memory, mode].add(region)
        block = self.blocks[memory.base]
        if block.written is None:
            return
        if mode == "write":
            region.put(block.written, 1)
        elif not self.findings and not region.get(block.written).all():
            message = (
                f"the kernel loads bytes of `{block.name}` that nothing wrote, "
                f"and such bytes are followed only in allocations of up to {MAX_TAGGED_BYTES >> 20} MiB"
            )
            help = "write all of it first, with aclrtMemset say, or allocate less"
            self.findings.append(Finding("limit", "note", message, self.site.location, help=help))

    on_repeated_access = on_access

    def would_object(self, pipe: Pipe, region: Region, mode: str) -> bool:
        block = None if region.buffer.memory.owner else self.blocks.get(region.buffer.memory.base)
        return bool(mode == "read" and block and block.written is not None and not region.get(block.written).all())

    def finish(self, machine: Machine) -> list[StreamUse]:
        for memory in machine.allocations:
            if memory.uninit_tags is not None and memory.base in self.blocks:
                self.blocks[memory.base].tags = memory.uninit_tags if memory.uninit_tags.any() else None
        return [
            touched.as_use(self.blocks[memory.base], writes=mode != "read")
            for (memory, mode), touched in self._touched.items()
        ]

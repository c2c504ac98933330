"""What aclrtMallocHost gave out. The bytes are in the program; only their bounds are here.

Pages that an asynchronous copy may still be using are protected, so that the host cannot touch them unnoticed.
"""

import mmap

from ascinterp.host.memory import AclMemory
from ascinterp.host.process import Process
from ascinterp.host.rewrite import HostSite
from ascinterp.host.streams import Streams, StreamUse

_NO_ACCESS = 0


class PinnedMemory:
    def __init__(self, process: Process, streams: Streams) -> None:
        self.process = process
        self.streams = streams
        self.live: dict[int, AclMemory] = {}
        self._guarded: dict[AclMemory, list[tuple[StreamUse, HostSite]]] = {}
        self._opened: set[AclMemory] = set()
        self._waits_seen = 0

    def find(self, address: int) -> AclMemory | None:
        if address in self.live:
            return self.live[address]
        return next((block for block in self.live.values() if 0 <= address - block.base < block.size), None)

    def open(self, block: AclMemory) -> None:
        """Lift the protection until `guard`, since our own copies go through the program too."""
        self._opened.add(block)
        if self._guarded.pop(block, None):
            self.process.protect(block.base, block.size, mmap.PROT_READ | mmap.PROT_WRITE)

    def guard(self) -> None:
        """Call it before the program goes on."""
        if self._waits_seen != self.streams.host_waits:
            self._waits_seen = self.streams.host_waits
            for block in list(self._guarded):
                self.open(block)
        while self._opened:
            block = self._opened.pop()
            if self.live.get(block.base) is block and (uses := self.streams.unfinished(block)):
                self._guarded[block] = uses
                for use, _ in sorted(uses, key=lambda entry: entry[0].writes):
                    self._protect(use)

    def _protect(self, use: StreamUse) -> None:
        """Only pages that hold no other bytes of the block."""
        start = use.start + -use.start % mmap.PAGESIZE
        end = use.end if use.end == use.block.size else use.end - use.end % mmap.PAGESIZE
        if start < end:
            self.process.protect(use.block.base + start, end - start, _NO_ACCESS if use.writes else mmap.PROT_READ)

    def copy_at(self, address: int) -> tuple[StreamUse, HostSite] | None:
        """The unfinished copy that covers an address."""
        block = self.find(address)
        copies = self._guarded.get(block, []) if block else []
        return next(((use, site) for use, site in copies if use.start <= address - use.block.base < use.end), None)

"""Copies and fills that host code asks for, within and between its memory and the device's."""

from dataclasses import dataclass

import numpy as np

from ascinterp.host.memory import DeviceMemory, PinnedMemory
from ascinterp.host.process import Process
from ascinterp.host.rewrite import Site
from ascinterp.host.stop import Refused
from ascinterp.host.streams import HOST, Access, Streams

_CHUNK = 16 << 20


@dataclass
class Transfers:
    """`room` is the size that the caller claims for the destination."""

    process: Process
    device: DeviceMemory
    pinned: PinnedMemory
    streams: Streams
    site: Site

    def copy_rows(self, target: int, pitch: int, source: int, step: int, width: int, rows: int, stream: int) -> None:
        if not 0 < width <= min(pitch, step):
            raise Refused(f"a row of {width} bytes does not fit the pitches of {pitch} and {step}")
        for row in range(rows):
            self.copy(target + row * pitch, width, source + row * step, width, stream)

    def _access(self, address: int, size: int, writes: bool) -> Access | None:
        """Check one side of a copy. None if it is host memory. The address decides, as in ACL, and not the kind."""
        if address == 0:
            raise Refused(f"the {'destination' if writes else 'source'} is null")
        block = self.device.find(address) or self.pinned.find(address)
        if block is None:
            return None
        start = block.check(address, size, "write" if writes else "read", self.site)
        return None if block.data is None else Access(block, start, start + size, writes)

    def copy(self, target: int, room: int, source: int, size: int, stream: int) -> None:
        if size > room:
            raise Refused(f"it is asked for {size} bytes, but told that the destination holds {room}")
        if size == 0:
            return
        read, write = self._access(source, size, writes=False), self._access(target, size, writes=True)
        if stream != HOST and not all(self.device.find(at) or self.pinned.find(at) for at in (source, target)):
            # With ordinary host memory, an asynchronous copy returns only when it is done.
            self.streams.synchronize(stream)
            stream = HOST
        self.streams.issue(stream, [access for access in (read, write) if access], self.site)
        if read and write:
            _bytes(write)[:] = _bytes(read)
            write.block.copy_tags(write.start, read.block, read.start, size)
        elif write:
            self.process.read_into(source, _bytes(write))
            write.block.mark_written(write.start, write.end)
        elif read:
            self.process.write(target, _bytes(read))
        else:
            for done in range(0, size, _CHUNK):
                self.process.write(target + done, self.process.read(source + done, min(_CHUNK, size - done)))

    def fill(self, target: int, room: int, value: int, size: int, stream: int) -> None:
        if size > room:
            raise Refused(f"it is asked for {size} bytes, but told that the destination holds {room}")
        if write := self._access(target, size, writes=True):
            self.streams.issue(stream, [write], self.site)
            np.asarray(_bytes(write)).fill(value & 0xFF)
            write.block.mark_written(write.start, write.end)
        else:
            for done in range(0, size, _CHUNK):
                self.process.write(target + done, bytes([value & 0xFF]) * min(_CHUNK, size - done))


def _bytes(access: Access) -> memoryview:
    assert access.block.data is not None
    return access.block.data[access.start : access.end].data

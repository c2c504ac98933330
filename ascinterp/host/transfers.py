"""Copies and fills that host code asks for, within and between its memory and the device's."""

from dataclasses import dataclass

from ascinterp.findings import Finding, Location
from ascinterp.host.memory import DeviceMemory
from ascinterp.host.pinned import PinnedMemory
from ascinterp.host.poison import find_poison, poisoned
from ascinterp.host.process import Process
from ascinterp.host.rewrite import HostSite
from ascinterp.host.stop import Refused
from ascinterp.host.streams import HOST, Streams, StreamUse
from ascinterp.machine.dtypes import Array
from ascinterp.machine.events import HostWrite

_CHUNK = 16 << 20


@dataclass
class Transfers:
    """`room` is the size that the caller claims for the destination."""

    process: Process
    device: DeviceMemory
    pinned: PinnedMemory
    streams: Streams
    site: HostSite

    def copy_rows(self, target: int, pitch: int, source: int, step: int, width: int, rows: int, stream: int) -> None:
        if not 0 < width <= min(pitch, step):
            reason = f"a row of {width} bytes does not fit the pitches of {pitch} and {step}"
            raise Refused(reason, loses_data=width * rows > 0)
        for row in range(rows):
            self.copy(target + row * pitch, width, source + row * step, width, stream)

    def _access(self, address: int, size: int, writes: bool) -> StreamUse | None:
        """Check one side of a copy. None if the memory is not ACL's. As in ACL, the address decides."""
        if address == 0:
            raise Refused(f"the {'destination' if writes else 'source'} is null", loses_data=size > 0)
        block = self.device.find(address) or self.pinned.find(address)
        if block is None:
            return None
        start = block.check(address, size, "write" if writes else "read", self.site)
        if block.data is None:
            self.pinned.open(block)
        return StreamUse(block, start, start + size, writes)

    def copy(self, target: int, room: int, source: int, size: int, stream: int) -> None:
        if size > room:
            raise Refused(f"it is asked for {size} bytes, but told that the destination holds {room}", loses_data=True)
        if size == 0:
            return
        read, write = self._access(source, size, writes=False), self._access(target, size, writes=True)
        if stream != HOST and not (read and write):
            # With ordinary host memory, an asynchronous copy returns only when it is done.
            self.streams.synchronize(stream)
            stream = HOST
        self.streams.issue(stream, [access for access in (read, write) if access], self.site)
        read, write = _on_device(read), _on_device(write)
        if write:
            self._note(write, read)
        if read and write:
            _bytes(write)[:] = _bytes(read)
            write.block.mark_copied(write.start, write.end, read.block.unwritten(read.start, read.end))
        elif write:
            self._to_device(write, source)
        elif read:
            self._to_host(target, read)
        else:
            for done in range(0, size, _CHUNK):
                self.process.write(target + done, self.process.read(source + done, min(_CHUNK, size - done)))

    def _note(self, write: StreamUse, read: StreamUse | None = None) -> None:
        source = (read.block.base, read.start) if read else None
        line = Location(self.site.file, self.site.line, 1)  # to find the column would read the file
        written = HostWrite(write.block.base, write.start, write.end, self.site.word, line, source)
        self.device.host_writes.append(written)

    def _to_device(self, write: StreamUse, source: int) -> None:
        self.process.read_into(source, _bytes(write).data)
        unwritten = find_poison(_bytes(write), source)
        write.block.mark_copied(write.start, write.end, unwritten)
        if unwritten is not None:
            write.block.given_unwritten = self.site

    def _to_host(self, target: int, read: StreamUse) -> None:
        data = _bytes(read)
        if (unwritten := read.block.unwritten(read.start, read.end)) is not None:
            if not read.block.may_pass_for_zeroed:
                data = poisoned(data, unwritten, target)
            self.streams.report(self._unwritten_copy(read, unwritten))
        self.process.write(target, data.data)

    def _unwritten_copy(self, read: StreamUse, unwritten: Array) -> Finding:
        first = read.start + int(unwritten.argmax())
        count = f"{int(unwritten.sum()):,} of the {unwritten.size:,} bytes"
        return Finding(
            "uninitialized",
            "error",
            f"nothing wrote {count} that {self.site.word} copies from `{read.block.name}`; the first is byte {first}",
            self.site.location,
            related=read.block.history,
            help="a chip may give stale data there: write those bytes, clear them with aclrtMemset, or leave them out",
            exemption="unwritten-copied-to-host",
            buffers=(read.block.name,),
        )

    def fill(self, target: int, room: int, value: int, size: int, stream: int) -> None:
        if size > room:
            raise Refused(f"it is asked for {size} bytes, but told that the destination holds {room}", loses_data=True)
        if write := self._access(target, size, writes=True):
            self.streams.issue(stream, [write], self.site)
        if write := _on_device(write):
            self._note(write)
            _bytes(write).fill(value & 0xFF)
            write.block.mark_copied(write.start, write.end, None)
        else:
            for done in range(0, size, _CHUNK):
                self.process.write(target + done, bytes([value & 0xFF]) * min(_CHUNK, size - done))


def _on_device(access: StreamUse | None) -> StreamUse | None:
    return access if access and access.block.data is not None else None


def _bytes(access: StreamUse) -> Array:
    assert access.block.data is not None
    return access.block.data[access.start : access.end]

"""Loads and stores that scalar code makes in GM and on-chip memory.

`access_path` is "pointer", "tensor" (which the compiler's auto-sync can see) or "bypass" (which skips the data cache).
Values go straight to memory: what the cache would delay or lose is reported by the checks instead.
"""

import numpy as np

from ascinterp.machine.auto_sync import is_by_reference
from ascinterp.machine.core import Core
from ascinterp.machine.memory import Buffer, SizedView
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tags import is_defined, read_tags, write_tags
from ascinterp.machine.window_records import record_windows
from ascinterp.spec.chips import CACHE_LINE_BYTES


def load(core: Core, buffer: Buffer, offset: int, size: int, access_path: str = "pointer") -> tuple[bytes, int]:
    """The bytes at `offset` in the buffer's memory, and their worst tag."""
    if core.vf and core.vf.intercepts(buffer):
        loaded: tuple[bytes, int] = core.vf.load_scalar(buffer, offset, size)
        return loaded
    region = Region(buffer, offset, size)
    pipe = _announce(core, region, "read", access_path)
    memory = buffer.memory
    if pipe.polled is None:
        data = memory.data[offset : offset + size].tobytes()
    else:
        data, pipe.polled = pipe.polled.tobytes(), None
    if is_defined(memory, offset, offset + size):
        return data, 0
    tags = read_tags(core, region)
    return data, 0 if tags is None else int(tags.max())


def tags_of(core: Core, buffer: Buffer, offset: int, size: int) -> list[int]:
    """Of each byte that was just loaded. None inside a vector function, whose stores may not have been made yet."""
    tags = None if core.vf else read_tags(core, Region(buffer, offset, size))
    return [] if tags is None else [int(tag) for tag in tags.flat]


def store(core: Core, buffer: Buffer, offset: int, data: bytes, tag: int = 0, access_path: str = "pointer") -> None:
    if core.vf and core.vf.intercepts(buffer):
        core.vf.store_scalar(buffer, offset, data, tag)
        return
    region = Region(buffer, offset, len(data))
    _announce(core, region, "write", access_path)
    memory = buffer.memory
    memory.data.data[offset : region.high] = data
    if tag:
        core.close_windows()  # they may take all their bytes for defined
        write_tags(core, region, np.full(len(data), tag, np.uint8))
    elif memory.tag_bytes is not None:
        memory.tag_bytes[offset : region.high] = bytes(len(data))


def lend(core: Core, buffer: Buffer, offset: int) -> None:
    """A tensor gives an element by reference. The access will come as through a pointer, but auto-sync sees it."""
    core.recent_references.append((buffer.memory, offset))


def clean(core: Core, buffer: Buffer | None = None, offset: int = 0) -> None:
    """Write back and drop the cache line that holds `offset`; without a buffer, every line."""
    core.pipes["S"].issue(_clean, buffer, offset)


def _clean(pipe: Pipe, buffer: Buffer | None, offset: int) -> None:
    pipe.core.machine.history.clean(pipe, (buffer.memory, offset // CACHE_LINE_BYTES) if buffer else None)


def path_of_pointer(core: Core, buffer: Buffer, offset: int) -> str:
    is_lent = core.recent_references and (buffer.memory, offset) in core.recent_references
    return "tensor" if is_lent and is_by_reference(core.stack[0]) else "pointer"


def _announce(core: Core, region: Region, mode: str, access_path: str) -> Pipe:
    if access_path == "pointer":
        access_path = path_of_pointer(core, region.buffer, region.low)
    if core.windows:
        record_windows(core)
    if access_path == "tensor" and core.auto_sync:
        core.settle()  # the access may depend on a queued operation
    pipe = core.pipes["S"]
    published = pipe.published
    pipe.access_in_scalar_code(region, mode, access_path)
    if core.windows and (pipe.published != published or core.poller or _is_past_view(region)):
        core.close_windows()  # what they took for granted may have changed
    return pipe


def _is_past_view(region: Region) -> bool:
    return isinstance(region.buffer, SizedView) and region.high > region.buffer.high

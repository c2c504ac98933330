"""Loads and stores that scalar code makes in GM and on-chip memory."""

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.memory import Buffer
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region


def load(core: Core, buffer: Buffer, offset: int, size: int) -> tuple[bytes, int]:
    """The bytes at `offset` in the buffer's memory, and their worst tag."""
    loaded: list[tuple[bytes, int]] = []

    def read(pipe: Pipe) -> None:
        data, tags = pipe.read(Region(buffer, offset, size))
        loaded.append((data.tobytes(), 0 if tags is None else int(tags.max())))

    core.pipes["S"].issue(read)
    return loaded[0]


def store(core: Core, buffer: Buffer, offset: int, data: bytes, tag: int = 0) -> None:
    tags = np.full(len(data), tag, np.uint8) if tag else None
    core.pipes["S"].issue(Pipe.write, Region(buffer, offset, len(data)), np.frombuffer(data, np.uint8), tags)

"""Memories, the buffers in them, and the addresses and tensors that point there."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ascinterp.machine.changed import ChangedInt
from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.stack import Stack
from ascinterp.machine.undefined import UNWRITTEN

if TYPE_CHECKING:
    from ascinterp.machine.core import Core


class Memory:
    """One GM allocation, or one of a core's own memories."""

    def __init__(self, kind: str, data: Array, name: str, base: int, unwritten: bool, owner: Core | None) -> None:
        self.kind = kind  # "GM", "UB", "L1", "L0A"...
        self.data = data  # bytes
        self.size = data.size
        self.base = base  # the address of the first byte; 0 on chip
        self.owner = owner
        # One tag per byte (see undefined.py), or None where every byte is defined.
        self.tag_bytes = bytearray([UNWRITTEN]) * data.size if unwritten else None
        self.uninit_tags = None if self.tag_bytes is None else np.frombuffer(self.tag_bytes, np.uint8)
        self.defined: dict[int, int] = {}  # some long ranges in which every tag is 0: the end, by the start
        self.uninit_marks = 0
        self.is_workspace = False  # then only the kernel reads it, and it may hold what nothing wrote
        self.whole = Buffer(self, name, 0, data.size)
        self.buffers: dict[tuple[int, int], Buffer] = {}  # the latest over each range, for maps in reports
        self.parts: list[Buffer] = []  # if there are any, maps show these instead
        self.top = 0  # bytes that `__ubuf__` arrays have taken; allocators start above them

    def keep_tags(self) -> None:
        """From now on, if it started with every byte defined."""
        if self.tag_bytes is None:
            self.tag_bytes = bytearray(self.size)
            self.uninit_tags = np.frombuffer(self.tag_bytes, np.uint8)

    def mark_uninit(self) -> None:
        """To be called by whoever sets a tag to anything but 0."""
        self.defined.clear()
        self.uninit_marks += 1

    def discard(self) -> None:
        """Give the bytes back now. A memory and its buffers refer to each other, so they would linger."""
        self.data, self.uninit_tags, self.tag_bytes = np.empty(0, np.uint8), None, None

    def place(self, name: str, start: int, size: int, stack: Stack) -> Buffer:
        buffer = self.buffers[start, size] = Buffer(self, name, start, start + size, stack)
        return buffer


class Buffer:
    """A named range of a memory. An access through one of its addresses must stay inside it."""

    __slots__ = ("stack", "end", "freed_after", "freed_at", "memory", "name", "owner", "part", "start", "views")

    def __init__(self, memory: Memory, name: str, start: int, end: int, stack: Stack | None = None) -> None:
        self.memory = memory
        self.name = name
        self.start = start
        self.end = end
        self.stack = stack  # where it was made
        self.freed_at: Stack | None = None
        self.freed_after = 0  # operations issued up to here may still use it
        self.owner: Any = None  # the queue slot that lent it, if one did
        self.part: Buffer | None = None  # for a member cut from a larger tensor, the bytes up to the next member
        self.views: dict[tuple[int, int], SizedView] | None = None  # by their ranges

    @property
    def whole(self) -> Buffer:
        return self

    @property
    def named(self) -> Buffer:
        """The bytes that its name stands for in a report. Its bounds may be wider."""
        return self.whole.part or self

    @property
    def size(self) -> int:
        return self.end - self.start

    def free(self, core: Core) -> None:
        self.freed_at, self.freed_after = core.stack, core.issued


class SizedView(Buffer):
    """A buffer as a tensor sees it that was given a size of its own. Its bounds and its life stay the buffer's."""

    __slots__ = ("_whole", "high", "label", "low", "made_at")

    def __init__(self, whole: Buffer, low: int, high: int, label: str, made_at: Stack) -> None:
        self._whole = whole
        self.memory, self.name, self.stack = whole.memory, whole.name, whole.stack
        self.start, self.end = whole.start, whole.end
        self.low, self.high = low, high
        self.label = label
        self.made_at = made_at

    @property
    def whole(self) -> Buffer:
        return self._whole

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)


class Address(int):
    """A pointer's numeric value. It keeps its buffer through addition and through masks that change nothing."""

    buffer: Buffer

    @staticmethod
    def of(buffer: Buffer, offset: int) -> Address:
        address = Address(buffer.memory.base + offset)
        address.buffer = buffer
        return address

    @property
    def offset(self) -> int:
        """Bytes from the start of the memory."""
        return int(self) - self.buffer.memory.base

    def __add__(self, other: int) -> Any:
        if not isinstance(other, int):
            return NotImplemented
        if other.__class__ is not int:
            if isinstance(other, Address):
                return int(self) + int(other)
            if isinstance(other, ChangedInt):
                other.becomes_offset(self.buffer, self.offset + int(other))
        return Address.of(self.buffer, self.offset + other)

    __radd__ = __add__

    def __sub__(self, other: int) -> Any:
        return int(self) - int(other) if isinstance(other, Address) else self + -other

    def __and__(self, other: int) -> Any:
        value = int(self) & other
        return self if type(value) is int and value == self else value


class Tensor:
    """A LocalTensor or GlobalTensor. Never changed in place, since C++ copies of it share this object."""

    __slots__ = ("buffer", "count", "dtype", "offset")

    def __init__(self, buffer: Buffer, offset: int, count: int, dtype: DType) -> None:
        self.buffer = buffer
        self.offset = offset  # bytes from the start of the memory
        self.count = count  # what GetSize returns; the bounds are the buffer's
        self.dtype = dtype

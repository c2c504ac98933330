"""Sends the loads and stores of generated scalar code to the threads' memory, in the name of one thread."""

from __future__ import annotations

from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.interpreter import objects
from ascinterp.interpreter.context import here
from ascinterp.interpreter.pointers import BufferView, PointerValue
from ascinterp.interpreter.simt.access import AccessKind
from ascinterp.interpreter.simt.block import ThreadBlock
from ascinterp.machine.memory import Buffer
from ascinterp.machine.region import Region
from ascinterp.machine.threads.region import WORDS, ThreadRegion
from ascinterp.machine.threads.stepping import thread_observers


class ScalarAccess:
    """It stands in `core.vf`, where a vector function's recorder otherwise does."""

    watched = None
    sees_addresses = False

    def __init__(self, block: ThreadBlock) -> None:
        self.block = block
        self.thread = 0
        self.position: tuple[int, ...] = ()  # of the call that the thread is making; see one_by_one.py
        self._kind: AccessKind | None = None  # of the access under way, unless that is a plain one

    def enter(self, thread: int) -> None:
        self.block.memory.name_thread(thread)
        self.thread = thread

    def intercepts(self, buffer: Buffer) -> bool:
        return True

    def load_scalar(self, buffer: Buffer, offset: int, size: int) -> tuple[bytes, int]:
        role = self.block.role_of_load(buffer, bool(self._kind and self._kind.is_volatile))
        data, tags = self.block.memory.load(self._aligned(buffer, offset, size), role)
        self._announce(buffer, offset, size, "read")
        return data.tobytes(), 0 if tags is None else int(tags[0])

    def store_scalar(self, buffer: Buffer, offset: int, data: bytes, tag: int) -> None:
        words = np.frombuffer(data, WORDS.get(len(data), np.uint8))
        tags = np.array([tag], np.uint8) if tag else None
        role = "volatile" if self._kind and self._kind.is_volatile else ""
        self.block.memory.store(self._aligned(buffer, offset, len(data)), words, tags, role)  # type: ignore[arg-type]
        self._announce(buffer, offset, len(data), "write")

    def _announce(self, buffer: Buffer, offset: int, size: int, mode: str) -> None:
        core = self.block.core
        for observer in core.machine.state(thread_observers):
            observer.on_thread_access(core, Region(buffer, offset, size), mode)

    def load(self, pointer: PointerValue, kind: AccessKind) -> Any:
        self._kind = kind
        value = pointer[0][pointer[1]]
        self._kind = None
        return value

    def store(self, value: Any, pointer: PointerValue, kind: AccessKind) -> None:
        self._kind = kind
        pointer[0][pointer[1]] = value
        self._kind = None

    def copy(self, target: PointerValue, source: PointerValue, kinds: tuple[AccessKind, AccessKind]) -> None:
        type = kinds[0].type
        for (view, offset), kind in zip((source, target), reversed(kinds), strict=True):
            if isinstance(view, BufferView) and isinstance(type, ir.Struct):
                here()
                self.block.memory.check_alignment(self._region(view.buffer, int(offset), type.size), kind.alignment)
        self._kind = AccessKind(type, any(kind.is_volatile for kind in kinds), 1)
        objects.copy(*target, *source, type)
        self._kind = None

    def _region(self, buffer: Buffer, offset: int, size: int) -> ThreadRegion:
        return ThreadRegion(
            buffer, np.array([offset]), size, np.array([self.thread]), self.block.shape, (offset, offset)
        )

    def _aligned(self, buffer: Buffer, offset: int, size: int) -> ThreadRegion:
        region = self._region(buffer, offset, size)
        self.block.memory.check_alignment(region, self._kind.alignment if self._kind else size)
        return region

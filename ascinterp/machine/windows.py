"""A short way for the loads and stores of a scalar loop.

Once a line has made a few accesses to a buffer the ordinary way, it gets a window on the bytes where its next ones can
give no finding and need no order. Those only move their number and log their offset. That holds until the core does
anything else, so before that, `Core.close_windows` gives the log to the history.
"""

from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from ascinterp import ir
from ascinterp.machine.history.cache import DataCache
from ascinterp.machine.memory import Buffer, SizedView
from ascinterp.machine.numbers import UninitValue, from_bytes, to_bytes
from ascinterp.machine.region import Region
from ascinterp.machine.stack import RunSite
from ascinterp.machine.tags import is_defined

if TYPE_CHECKING:
    from ascinterp.machine.core import Core

FIRST_VISIT = 8  # of a line, at which it gets a window
LONGEST_PAUSE = 4096  # visits
FEWEST_WORTH_IT = 8  # accesses through a window
PAGE_BYTES = 512  # where the whole buffer is not clear, it is examined in such pieces
WINDOW_BITS = 8  # an entry of the log is an offset, and the window's number in these low bits

_INTEGER_CODES = {1: "b", 2: "h", 4: "i", 8: "q"}
_OTHER_CODES = {ir.BOOL: "?", ir.FLOAT16: "e", ir.FLOAT32: "f", ir.FLOAT64: "d"}


class WindowLog:
    """One core's accesses through windows that the history has not seen yet, in order."""

    def __init__(self, core: Core) -> None:
        self.entries: list[int] = []
        self.windows: list[ScalarWindow] = []
        self.next_visits: dict[RunSite, int] = defaultdict(lambda: FIRST_VISIT)
        self._pauses: dict[RunSite, int] = defaultdict(int)

    def close(self, core: Core) -> None:
        """The entries have been recorded. A line whose window did not pay waits longer for its next."""
        for window in self.windows:
            site = window.stack[0]
            is_wasted = window.uses < FEWEST_WORTH_IT
            self._pauses[site] = min(4 * self._pauses[site] + FIRST_VISIT, LONGEST_PAUSE) if is_wasted else 0
            self.next_visits[site] = core.pipes["S"].visits[site] + self._pauses[site]
        self.windows.clear()
        core.windows.clear()


def offer_window(core: Core, key: Hashable, buffer: Buffer, type: ir.Type | None, mode: str, access_path: str) -> None:
    """To be called after an ordinary access. A window, if there is one, is then `core.windows[key]`."""
    pipe, log = core.pipes["S"], core.state(WindowLog)
    if pipe.visit < log.next_visits[core.stack[0]] or key in core.windows or core.vf or not isinstance(type, ir.Scalar):
        return
    if pipe.stack is core.stack and len(log.windows) >> WINDOW_BITS == 0 and _may_open(core, buffer, mode, access_path):
        core.windows[key] = ScalarWindow(core, buffer, type, mode, access_path)
    else:
        log.next_visits[core.stack[0]] = 2 * pipe.visit + FIRST_VISIT


def _may_open(core: Core, buffer: Buffer, mode: str, access_path: str) -> bool:
    machine, memory = core.machine, buffer.memory
    if not machine.takes_short_cuts or core.poller or buffer.freed_at or not core.is_idle():
        return False
    if memory.owner:
        return memory.owner is core
    polling = machine.history.polling
    if memory in machine.history.mailboxes.memories:
        return False
    return polling.is_ruled_out if mode == "write" else not polling.site_of(core.stack, core.pipes["S"], access_path)


class ScalarWindow:
    """For one call's loads, or its stores, of one type in one buffer."""

    def __init__(self, core: Core, buffer: Buffer, type: ir.Scalar, mode: str, access_path: str) -> None:
        self.stack, self.buffer, self.size, self.mode, self.access_path = (
            core.stack,
            buffer,
            type.size,
            mode,
            access_path,
        )
        self.uses = 0  # that have been recorded
        self._core, self._pipe, self._type = core, core.pipes["S"], type
        log, memory = core.state(WindowLog), buffer.memory
        self._number, self._log = len(log.windows), log.entries.append
        log.windows.append(self)

        self._start, self._end = max(buffer.start, 0), min(buffer.end, memory.size)
        if isinstance(buffer, SizedView):
            self._start, self._end = max(buffer.low, self._start), min(buffer.high, self._end)
        self._pages: dict[int, bool] = {}  # whether each is clear
        self._low, self._high = 0, -1  # the first and last offset that are known to be clear
        if self._start < self._end and self._is_clear(self._start, self._end):
            self._low, self._high = self._start, self._end - type.size

        self._data, self._zeroes = memory.data.data, bytes(type.size)
        self._tags = None if is_defined(memory, self._start, self._end) else memory.tag_bytes
        code = _struct_code(type)
        self._unpack = struct.Struct(f"<{code}").unpack_from if code else self._unpack_slowly
        self._pack = struct.Struct(f"<{code}").pack_into if code else self._pack_slowly

    def load(self, offset: int) -> Any:
        """None if this one must go the ordinary way."""
        pipe, stack = self._pipe, self._core.stack
        if not (self._low <= offset <= self._high or self._reaches(offset)) or stack is pipe.stack:
            return None
        if self._tags and not self._tags.startswith(self._zeroes, offset):
            return None
        pipe.stack = stack
        self._log(offset << WINDOW_BITS | self._number)
        value = self._unpack(self._data, offset)[0]
        return value if value == value else self._unpack_slowly(self._data, offset)[0]  # a NaN keeps its bits

    def store(self, offset: int, value: Any) -> bool:
        """False if this one must go the ordinary way."""
        pipe, stack = self._pipe, self._core.stack
        if not (self._low <= offset <= self._high or self._reaches(offset)) or stack is pipe.stack:
            return False
        if isinstance(value, UninitValue):
            return False
        pipe.stack = stack
        self._log(offset << WINDOW_BITS | self._number)
        try:
            (self._pack if value == value else self._pack_slowly)(self._data, offset, value)
        except struct.error:  # a number that is held with the other sign
            self._pack_slowly(self._data, offset, value)
        if self._tags:
            self._tags[offset : offset + self.size] = self._zeroes
        return True

    def _unpack_slowly(self, data: memoryview, offset: int) -> tuple[Any, ...]:
        return (from_bytes(self._type, bytes(data[offset : offset + self.size])),)

    def _pack_slowly(self, data: memoryview, offset: int, value: Any) -> None:
        data[offset : offset + self.size] = to_bytes(self._type, value)

    def _reaches(self, offset: int) -> bool:
        page = offset // PAGE_BYTES
        low, high = max(page * PAGE_BYTES, self._start), min((page + 1) * PAGE_BYTES, self._end)
        if not low <= offset <= high - self.size:
            return False
        if page not in self._pages:
            self._pages[page] = self._is_clear(low, high)
        if self._pages[page]:
            self._low, self._high = low, high - self.size
        return self._pages[page]

    def _is_clear(self, low: int, high: int) -> bool:
        """The core's own accesses since then cannot change the answer."""
        pipe, machine, memory = self._pipe, self._core.machine, self.buffer.memory
        region = Region(self.buffer, low, high - low)
        if any(would_object(pipe, region, self.mode) for would_object in machine.events.would_object):
            return False
        if memory.owner:
            return not machine.history.on_chip[memory].has_unordered(pipe, region, self.mode)
        return self._core.state(DataCache).is_clear(pipe, region, self.mode, machine.history.gm[memory])


def _struct_code(type: ir.Scalar) -> str:
    if type.kind in ("int", "uint"):
        code = _INTEGER_CODES.get(type.size, "")
        return code if type.kind == "int" else code.upper()
    return _OTHER_CODES.get(type, "")

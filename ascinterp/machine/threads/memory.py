"""Loads, stores and atomics of one call's threads, in GM and UB.

Each is checked at once for its bounds and against other threads. To the rest of the machine the call is one
operation of pipe V, so all that a statement touched is announced in bulk, when the call ends.
"""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.memory import Buffer, Memory
from ascinterp.machine.stack import Stack
from ascinterp.machine.tags import write_tags
from ascinterp.machine.threads.cache import ThreadCache
from ascinterp.machine.threads.history import ThreadHistory
from ascinterp.machine.threads.order import Role, ThreadOrder
from ascinterp.machine.threads.region import GatheredRegions, ThreadRegion, words_of
from ascinterp.machine.threads.shape import ThreadShape
from ascinterp.machine.undefined import UNWRITTEN

if TYPE_CHECKING:
    from ascinterp.machine.machine import Machine
    from ascinterp.machine.pipe import Pipe


_Statement = tuple[Role, Stack, Buffer, int, str]  # with the length of its pieces, and its mode
USES_CACHE = "threads touch their data cache"  # explains the warning that a buffer reaches into it


class GlobalThreadHistories(dict[Memory, ThreadHistory]):
    def __init__(self, machine: Machine) -> None:
        super().__init__()


class ThreadMemory:
    """Data is unsigned words of the pieces' length, or rows of bytes for any other length. Tags are one to a piece."""

    def __init__(self, pipe: Pipe, shape: ThreadShape, cache_start: int) -> None:
        self.pipe, self.core, self.shape = pipe, pipe.core, shape
        self.order = ThreadOrder(pipe, shape)
        self.moved: Counter[tuple[str, str]] = Counter()  # bytes, by the kind of memory and the mode
        self.changes = 0  # stores so far, and atomics that changed something
        self.looked_at: list[ThreadRegion] | None = None  # while a wait wants to know what its loop reads
        self.drops_cache = False  # some thread has called asc_dcci_single or asc_dcci_entire
        self._cache_start = cache_start  # in UB
        self._in_gm = self.core.machine.state(GlobalThreadHistories)
        self._on_chip: dict[Memory, ThreadHistory] = {}
        self._touched: dict[_Statement, GatheredRegions] = {}

    def name_thread(self, thread: int) -> None:
        """Findings from now on are about this thread."""
        self.core.thread, self.core.block = self.shape.name(thread), self.shape.block_of(thread)

    def name_no_thread(self) -> None:
        self.core.thread, self.core.block = "", self.shape.first_block

    def is_in_bounds(self, region: ThreadRegion) -> bool:
        buffer = region.buffer
        end = min(buffer.end, self._cache_start if buffer.memory.owner else buffer.memory.size)
        return region.low >= max(buffer.start, 0) and region.high <= end and not buffer.freed_at

    def check_alignment(self, region: ThreadRegion, alignment: int) -> None:
        memory = region.buffer.memory
        if (region.edges | memory.base) % alignment == 0:
            return
        is_off = (region.offsets + memory.base) % alignment != 0
        if is_off.any():
            at = int(is_off.argmax())
            self.name_thread(region.threads.item(at))
            where = f"byte {region.offsets.item(at) - region.buffer.start:,} of `{region.buffer.name}`"
            message = f"{self.core.thread} accesses {where}, which is not aligned to {alignment} bytes"
            help = "use a narrower type, or move the address to a multiple of the type's alignment"
            self.core.stumble("misaligned", message, help=help, buffers=[region.buffer.name])

    def load(self, region: ThreadRegion, role: Role = "") -> tuple[Array, Array | None]:
        self.note_load(region, role)
        return self.peek(region)

    def note_load(self, region: ThreadRegion, role: Role) -> None:
        history = self._reach(region, "read", role)
        if role == "poll":
            history.poll(self.order, region)
        else:
            self._record(history, region, "read", role)

    def store(self, region: ThreadRegion, data: Array, tags: Array | None, role: Role = "") -> None:
        history = self._reach(region, "write", role)
        self._record(history, region, "write", role, data)
        self.put(region, data, tags)

    def start_atomic(self, region: ThreadRegion, role: Role) -> None:
        """The caller then does the update with `peek` and `put`."""
        history = self._reach(region, "atomic", role)
        history.update(self.order, region, role)
        self._record(history, region, "atomic", role)

    def peek(self, region: ThreadRegion) -> tuple[Array, Array | None]:
        memory, size = region.buffer.memory, region.length
        if not region.is_in_words:
            data = region.get(memory.data)
            return words_of(data.reshape(-1), size) if size in (2, 4, 8) else data, self._tags(region)
        index = region.offsets >> size.bit_length() - 1
        data = words_of(memory.data, size).take(index)
        if memory.uninit_tags is None or not np.count_nonzero(words_of(memory.uninit_tags, size).take(index)):
            return data, None
        return data, self._tags(region)

    def put(self, region: ThreadRegion, data: Array, tags: Array | None) -> None:
        memory, size = region.buffer.memory, region.length
        self.changes += 1
        if region.is_in_words:
            index = region.offsets >> size.bit_length() - 1
            words_of(memory.data, size)[index] = data
            if tags is None:
                if memory.uninit_tags is not None:
                    words_of(memory.uninit_tags, size)[index] = 0
                return
        else:
            region.put(memory.data, data.view(np.uint8))
        if tags is not None:
            self.name_thread(region.threads.item(int(tags.argmax())))
        write_tags(self.core, region, None if tags is None else np.repeat(tags, size))

    def finish(self, is_cut_short: bool = False) -> None:
        """Writes go first, since what a statement read may be what a later one wrote in an earlier turn."""
        core, call = self.core, self.core.stack
        self.name_no_thread()
        touched = [(key, region) for key, gathered in self._touched.items() for region in gathered.regions()]
        if not self.order.is_whole_kernel:
            self._use_cache(touched)
        for (role, core.stack, _, _, mode), region in sorted(touched, key=lambda each: each[0][-1] != "write"):
            if role != "poll":
                self.pipe.touch(region, mode)
            elif not is_cut_short and core.machine.history.would_race(self.pipe, region):
                raise core.fault("unsupported", "a thread's wait for what a pipe or scalar code writes is not modelled")
        core.stack = call
        if not self.order.is_whole_kernel:
            self._lose_cached_part()
        self.order.finish()

    def _use_cache(self, touched: list[tuple[_Statement, ThreadRegion]]) -> None:
        cache = self.core.state(ThreadCache)
        if self.drops_cache:
            cache.invalidate()
        for (role, self.core.stack, buffer, _, mode), region in touched:
            if mode == "read" and not role and not buffer.memory.owner:
                cache.load(self.pipe, region)

    def _reach(self, region: ThreadRegion, mode: str, role: Role) -> ThreadHistory:
        buffer = region.buffer
        memory = buffer.memory
        if not self.is_in_bounds(region):
            self._announce_strays(region, mode)
            if memory.owner and region.high > self._cache_start:
                self._report_use_of_cache(region)
        elif mode != "read" and not memory.owner:  # an array may be read-only
            for notify in self.core.machine.events.reach:
                notify(self.pipe, region, mode)
        self.moved[memory.kind, mode] += region.offsets.size * region.length
        if self.looked_at is not None and mode != "write":
            self.looked_at.append(region)
        key = role, self.core.stack, buffer, region.length, mode
        if gathered := self._touched.get(key):
            gathered.add(region)
        else:
            self._touched[key] = GatheredRegions(region)
        histories = self._on_chip if memory.owner else self._in_gm
        return histories.get(memory) or histories.setdefault(memory, ThreadHistory(memory))

    def _announce_strays(self, region: ThreadRegion, mode: str) -> None:
        """The first thread that leaves its buffer, and the first that leaves the memory, which ends any run."""
        buffer = region.buffer
        for start, end in ((buffer.start, buffer.end), (0, buffer.memory.size)):
            at = int(((region.offsets < start) | (region.offsets + region.length > end)).argmax())
            self.name_thread(region.threads.item(at))
            for notify in self.core.machine.events.reach:
                notify(self.pipe, region.part(slice(at, at + 1)), mode)

    def _report_use_of_cache(self, region: ThreadRegion) -> None:
        core, start = self.core, self._cache_start
        self.name_thread(region.threads.item(int((region.offsets + region.length > start).argmax())))
        core.machine.ledger.explain(USES_CACHE)
        message = f"{core.thread} uses `{region.buffer.name}` past byte {start:,} of UB, where its data cache may lie"
        help = "keep what threads use lower in UB, and state its size in the launch as its dynamic UB"
        core.stumble("ub-overflow", message, help=help, buffers=[region.buffer.name])
        self._cache_start = region.buffer.memory.size

    def _lose_cached_part(self) -> None:
        memory, start = self.core.memories.get("UB"), self._cache_start
        if memory and memory.uninit_tags is not None and not memory.uninit_tags[start:].all():
            what = f"UB past byte {start:,}, which was the threads' data cache"
            memory.uninit_tags[start:] = self.core.machine.origins.tag(what, self.core.stack, False)
            memory.mark_uninit()

    def _record(
        self, history: ThreadHistory, region: ThreadRegion, mode: str, role: Role, data: Array | None = None
    ) -> None:
        history.record(self.order, region, self.order.stamp(self.core.stack, region.buffer, mode, role), mode, data)

    def _tags(self, region: ThreadRegion) -> Array | None:
        """A thread reads just the elements that it wants, so none of them counts as padding."""
        memory = region.buffer.memory
        if memory.uninit_tags is None:
            return None
        tags: Array = region.get(memory.uninit_tags).max(axis=1)
        if (is_unwritten := tags == UNWRITTEN).any():
            what = f"`{region.buffer.name}` ({memory.kind} {region.offsets.item(int(is_unwritten.argmax())):#06x})"
            tags[is_unwritten] = self.core.machine.origins.tag(what, self.core.stack, False, region.buffer)
        return tags if tags.any() else None

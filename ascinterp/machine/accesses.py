"""Records each access, gives it the order that no line asks for, and announces the conflicts that remain."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

from ascinterp.machine.auto_sync import is_auto_synced
from ascinterp.machine.clocks import merged
from ascinterp.machine.consumers import is_consumed, is_result_used
from ascinterp.machine.history.access import Conflict, MemoryAccess
from ascinterp.machine.history.cache import CacheLine, DataCache, Stale, store_in_same_line
from ascinterp.machine.history.gm import GlobalHistories, GlobalHistory
from ascinterp.machine.history.on_chip import LocalHistory
from ascinterp.machine.mailboxes import Mailboxes
from ascinterp.machine.memory import Memory
from ascinterp.machine.polling import LARGEST_FLAG, LARGEST_POLL, Polling
from ascinterp.machine.region import Region
from ascinterp.machine.threads.region import ThreadRegion
from ascinterp.spec.chips import CACHE_LINE_BYTES

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.machine import Machine
    from ascinterp.machine.pipe import Pipe


class AccessHistory:
    def __init__(self, machine: Machine) -> None:
        self.on_chip: dict[Memory, LocalHistory] = defaultdict(LocalHistory)
        self.gm = GlobalHistories()
        self.polling = Polling(machine)
        self.mailboxes = Mailboxes()
        self._machine = machine
        self._is_consumed = cache(is_consumed)
        self._is_result_used = cache(is_result_used)

    def record(self, pipe: Pipe, region: Region, mode: str) -> None:
        memory = region.buffer.memory
        if pipe.core.tape:
            pipe.core.tape.note_access(pipe, region, mode)
        if memory.owner:
            if conflicts := self.on_chip[memory].record(pipe, region, mode):
                self._resolve(MemoryAccess(pipe, region, mode), conflicts)
            if poller := pipe.core.poller:
                poller.touch_on_chip(pipe, region, mode)
        elif region.__class__ is ThreadRegion:
            self._by_threads(pipe, region, mode)
        elif memory in self.mailboxes.memories and self.mailboxes.takes(pipe, region, mode):
            return
        elif not pipe.access_path:
            self._past_cache(pipe, region, mode)
        elif mode == "read":
            self._cached_load(pipe, region)
        else:
            self._cached_store(pipe, region)

    def is_plain_copy(self, access: MemoryAccess) -> bool:
        """Whether the like of it, anywhere in its allocation, needs only its record in `gm`, unless it is a flag."""
        region, memory, polling = access.region, access.buffer.memory, self.polling
        if type(region) is not Region or memory in self.mailboxes.memories:
            return False
        if access.mode == "write":
            return not self.gm[memory].has_cached_stores
        may_look = self._may_look(access.pipe, memory, region.high - region.low)
        return not may_look or not polling.site_of(access.stack, access.pipe, "")

    def may_be_flag(self, region: Region) -> bool:
        """Whether a loop might wait for a write of this size. None does for one that replaces unwritten bytes."""
        return region.high - region.low <= LARGEST_FLAG and not self.polling.is_ruled_out

    def _may_look(self, pipe: Pipe, memory: Memory, size: int) -> bool:
        """Only scalar code can look at a copy. Until it runs, or a flag is written, there is nothing to watch."""
        return size <= LARGEST_POLL and bool(pipe.core.pipes["S"].count or memory in self.polling.logs)

    def clean(self, pipe: Pipe, line: CacheLine | None) -> None:
        """The scalar unit writes back and drops one line of its data cache, or all of them."""
        if line:
            self.mailboxes.note_clean(pipe.core, line)
        for memory, number in pipe.core.state(DataCache).clean(line):
            self.gm[memory].write_back(pipe, number * CACHE_LINE_BYTES, (number + 1) * CACHE_LINE_BYTES)
            if log := self.polling.logs.get(memory):
                log.write_back(pipe, number)

    def would_race(self, pipe: Pipe, region: Region) -> bool:
        """Whether threads that read these bytes now would race with anything but threads. Nothing is recorded."""
        memory = region.buffer.memory
        if memory.owner:
            return self.on_chip[memory].has_unordered(pipe, region, "read")
        return bool(self.gm[memory].rivals(MemoryAccess(pipe, region, "read")))

    def _by_threads(self, pipe: Pipe, region: Region, mode: str) -> None:
        """Threads have a history of their own for each other."""
        if mode == "read" and self._machine.settings.threads:  # nothing else runs, and only writes are asked after
            return
        history, access = self.gm[region.buffer.memory], MemoryAccess(pipe, region, mode)
        conflicts = history.rivals(access)
        if not (conflicts and self._resolve(access, conflicts)):
            self._check_shared_line(access, history)
        history.list_for_threads(access)

    def _check_shared_line(self, access: MemoryAccess, history: GlobalHistory) -> None:
        may_be_undone = access.mode != "read" and history.has_cached_stores
        if may_be_undone and (store := store_in_same_line(access.pipe, access.region, history)):
            for notify in self._machine.events.shared_line:
                notify(access, store, None)

    def _follow_atomics(self, pipe: Pipe, region: Region) -> None:
        """A scalar atomic whose result is used tells its core which updates came first."""
        writes = self.gm[region.buffer.memory].writes(region.low, region.high)
        others = [write for write in writes if write.pipe.core is not pipe.core and not write.is_before(pipe)]
        if signals := [write.clock_at_write for write in others if write.clock_at_write]:
            pipe.order_after(merged(signals, signals[-1].pipe, signals[-1].stack), signals)

    def forget(self, core: Core) -> None:
        for memory in core.memories.values():
            self.on_chip.pop(memory, None)

    def finish(self) -> None:
        for access, conflict in self.polling.unexplained():
            for notify in self._machine.events.late_conflict:
                notify(access, conflict)

    def _past_cache(self, pipe: Pipe, region: Region, mode: str) -> None:
        history = self.gm[region.buffer.memory]
        size = region.high - region.low
        access = MemoryAccess(pipe, region, mode)
        is_update = mode == "atomic" and pipe.incoming is not None  # an atomic without data only looks
        if is_update and pipe.index == 0 and self._is_result_used(access.stack[0]):
            self._follow_atomics(pipe, region)
        if mode == "read":
            if self._may_look(pipe, history.memory, size):
                pipe.polled = self.polling.note_read(pipe, region)
        elif size <= LARGEST_FLAG:
            if is_update and size <= CACHE_LINE_BYTES:
                access.clock_at_write = pipe.current_signal()
            if (mode == "write" or is_update) and not self.polling.is_ruled_out:
                access.is_flag = self.polling.note_write(access, region)
        conflicts = history.record(access, region, pipe.polled is not None and self.polling.is_held(access))
        if conflicts and self._resolve(access, conflicts):
            return
        if history.has_cached_stores:
            self._check_shared_line(access, history)

    def _cached_load(self, pipe: Pipe, region: Region) -> None:
        history, cache = self.gm[region.buffer.memory], pipe.core.state(DataCache)
        if cache.was_cleaned or history.memory in self.polling.logs:
            pipe.polled = self.polling.note_read(pipe, region)
        if conflicts := history.record(cache.access(pipe, region, "read"), region):
            self._resolve(MemoryAccess(pipe, region, "read"), conflicts)  # which may decide what a fetch finds
        stale = cache.load(pipe, region, history)
        if stale and stale.write.is_before(pipe):
            for notify in self._machine.events.stale_load:
                notify(MemoryAccess(pipe, region, "read"), stale)

    def _cached_store(self, pipe: Pipe, region: Region) -> None:
        history, cache = self.gm[region.buffer.memory], pipe.core.state(DataCache)
        shared = cache.access(pipe, region, "write")
        shared.is_flag = not self.polling.is_ruled_out and self.polling.note_write(shared, region)
        conflicts = history.record(shared, region)
        if conflicts:
            access = MemoryAccess(pipe, region, "write")
            access.is_flag = shared.is_flag
            conflicts = self._resolve(access, conflicts)
        stale = cache.store(pipe, region, history)
        if stale and not conflicts:
            self._undo_with_line(MemoryAccess(pipe, region, "write"), stale)

    def _undo_with_line(self, store: MemoryAccess, stale: Stale) -> None:
        fetched_at = stale.fetched_at if stale.write.is_before(store.pipe) else None
        for notify in self._machine.events.shared_line:
            notify(store, stale.write, fetched_at)

    def _resolve(self, access: MemoryAccess, conflicts: list[Conflict]) -> list[Conflict]:
        """Gives those that are races, once it has announced them."""
        pipe = access.pipe
        pipe.core.tape = None
        conflicts.sort(key=lambda conflict: -conflict.other.program_order)
        for other, _, _ in conflicts:
            if is_auto_synced(access, other) and not other.is_before(pipe):
                pipe.order_after(other.pipe.current_signal())
        races = [
            conflict
            for conflict in conflicts
            if not conflict.other.is_before(pipe) and not self._has_fed(conflict.other, access)
            if not self.polling.holds(access, conflict) and not conflict.other.was_seen_before(pipe)
        ]
        if races:
            for notify in self._machine.events.conflicts:
                notify(access, races)
        return races

    def _has_fed(self, load: MemoryAccess, later: MemoryAccess) -> bool:
        is_load = load.pipe.index == 0 and load.mode == "read" and load.pipe.core is later.pipe.core
        return is_load and load.program_order < later.program_order and self._is_consumed(load.stack, later.issued_at)

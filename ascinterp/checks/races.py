"""Two accesses race if they share a byte, one of them writes, and neither happens before the other.

The verdict comes from the order that the kernel guarantees, so one schedule stands for all. What it can miss: a
race on a path that this input does not take, and one hidden by a race that is already reported.
"""

from bisect import bisect_left
from collections import defaultdict

import numpy as np

from ascinterp.checks import polling, race_reports
from ascinterp.checks.access import DIRTY, Access, Conflict
from ascinterp.checks.cache import DataCache, store_in_same_line
from ascinterp.checks.counters import unawaited
from ascinterp.checks.flags import FlagCheck, FlagUse
from ascinterp.checks.global_history import GlobalHistories
from ascinterp.checks.hangs import left_waiting
from ascinterp.checks.local_history import LocalHistory
from ascinterp.checks.uninitialized import raced
from ascinterp.machine.clocks import Signal
from ascinterp.machine.core import Core
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Memory
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.stack import Site
from ascinterp.spec.chips import BLOCK_BYTES


class Races(Observer):
    def __init__(self, flags: FlagCheck) -> None:
        self._flags = flags
        self._local: dict[Memory, LocalHistory] = defaultdict(LocalHistory)
        self._copies: dict[Core, polling.Copy] = {}
        self._reported: set[object] = set()
        self._load_barriers: dict[Core, list[int]] = {}  # the place in program order of each PipeBarrier<PIPE_MTE1>
        # Copies of bytes that other cores are updating atomically. Whether anything uses them shows only at the end.
        self._peeks: dict[tuple[Core, Site], tuple[Access, Conflict]] = {}
        self._unread: set[tuple[Core, Site]] = set()

    def on_start(self, machine: Machine) -> None:
        self._global = machine.state(GlobalHistories)

    def on_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        memory = region.buffer.memory
        if memory.owner:
            conflicts = self._local[memory].record(pipe, region, mode)
            if self._copies and pipe.core in self._copies:
                self._judge_copy(pipe, region)
        elif pipe.via:
            conflicts = self._through_cache(pipe, region, mode)
        else:
            conflicts = self._past_cache(pipe, region, mode)
        if conflicts:
            self._resolve(Access(pipe, region.buffer, mode), region, conflicts)

    def on_arrive(self, pipe: Pipe, signal: Signal) -> None:
        self._global.folder.note_sent(signal)

    def on_barrier(self, pipe: Pipe) -> None:
        if pipe.name == "MTE1" and pipe.core.at[0].callee in ("PipeBarrier", "pipe_barrier"):  # not a load's own
            serial = pipe.pending[0].serial if pipe.pending else pipe.core.issued
            self._load_barriers.setdefault(pipe.core, []).append(serial)

    def would_race(self, pipe: Pipe, region: Region) -> bool:
        return self._local[region.buffer.memory].has_unordered_write(pipe, region)

    def on_clean(self, pipe: Pipe, memory: Memory | None, line: int) -> None:
        pipe.core.state(DataCache).clean(pipe, memory, line)

    def on_core_end(self, core: Core) -> None:
        if all(sibling.ended for sibling in core.group):
            for sibling in core.group:
                for memory in sibling.memories.values():
                    if history := self._local.pop(memory, None):
                        self._unread.update((sibling, site) for site in history.unread_copies())

    def on_finish(self, machine: Machine) -> None:
        for core in list(self._copies):
            self._drop_copy(core)
        if used := [race for copy, race in self._peeks.items() if copy not in self._unread]:
            for access, conflict in used:
                self._report(access, conflict)
        elif self._peeks:
            machine.report(race_reports.unused_copy(*next(iter(self._peeks.values()))))

    # GM.

    def _past_cache(self, pipe: Pipe, region: Region, mode: str) -> list[Conflict]:
        history = self._global[region.buffer.memory]
        access = Access(pipe, region.buffer, mode)
        if region.high - region.low > polling.LARGEST_COPY and not history.has_cached_stores:  # no flag in GM
            return history.record(access, region)
        if mode != "read" and region.high - region.low <= polling.LARGEST_FLAG:
            access.knew = pipe.known.copy(), pipe.remote
        if pipe.index == 0 and mode != "write":
            access.polls = access.at[0].in_while
            if access.polls or mode == "atomic":
                polling.hear(pipe, history, region, only_atomics=not access.polls)
        conflicts = history.record(access, region)
        if mode == "read" and pipe.index and access.at[0].in_while and region.high - region.low <= polling.LARGEST_COPY:
            self._drop_copy(pipe.core)
            across = [conflict for conflict in conflicts if conflict.other.pipe.core is not pipe.core]
            self._copies[pipe.core] = polling.Copy(access, history, region, across)
            return [conflict for conflict in conflicts if conflict not in across]
        if mode != "read" and history.has_cached_stores and not conflicts:
            self._share_line(pipe, region, store_in_same_line(pipe, region, history))
        return conflicts

    def _through_cache(self, pipe: Pipe, region: Region, mode: str) -> list[Conflict]:
        history = self._global[region.buffer.memory]
        cache = pipe.core.state(DataCache)
        access = cache.access(pipe, region.buffer, mode)
        if mode != "read":
            neighbour = cache.store(pipe, region, history)
            conflicts = history.record(access, region)
            if neighbour and not conflicts:
                self._share_line(pipe, region, neighbour)
            return conflicts
        if cache.was_cleaned and access.at[0].in_while:
            access.polls = True
            polling.hear(pipe, history, region)
        conflicts = history.record(access, region)
        if conflicts:  # auto-sync may order them, and so decide what the line holds when it is fetched
            self._resolve(Access(pipe, region.buffer, mode), region, conflicts)
        stale = cache.load(pipe, region, history)
        if stale and stale.write.is_before(pipe) and self._is_new(frozenset((access.at[0], stale.write.at[0]))):
            pipe.core.machine.report(race_reports.stale_load(Access(pipe, region.buffer, mode), region, stale))
        return []

    def _judge_copy(self, pipe: Pipe, region: Region) -> None:
        is_polling = self._copies[pipe.core].is_polling(pipe, region)
        if is_polling:
            del self._copies[pipe.core]
        elif is_polling is False:
            self._drop_copy(pipe.core)

    def _drop_copy(self, core: Core) -> None:
        """It was not polling, so its races stand."""
        if copy := self._copies.pop(core, None):
            for conflict in copy.conflicts:
                self._report(copy.access, conflict)

    def _share_line(self, pipe: Pipe, region: Region, other: Access | None) -> None:
        memory = region.buffer.memory
        if other and self._is_new(("line", memory)):
            finding = race_reports.shared_line(Access(pipe, region.buffer, "write"), region, other)
            pipe.core.machine.report(finding, symptom=raced(memory))

    # What becomes of a conflict.

    def _resolve(self, access: Access, region: Region, conflicts: list[Conflict]) -> None:
        """Blame the nearest conflict, then go on as if its fix were in place, which often settles the rest."""
        pipe, memory = access.pipe, access.buffer.memory
        conflicts.sort(key=lambda conflict: (conflict.other.pipe is pipe, -conflict.other.serial))
        conflicts.sort(key=lambda conflict: conflict.other.pipe.core is not pipe.core)
        conflicts.sort(key=lambda conflict: not _is_auto_synced(access, conflict.other))
        for conflict in conflicts:
            other = conflict.other
            is_across = other.pipe.core is not pipe.core
            if other.is_before(pipe) or (is_across and other.polls):
                continue
            if _is_harmless(access, region, conflict):
                if self._is_new(("harmless", access.at[0], other.at[0])):
                    pipe.core.machine.report(race_reports.same_values(access, conflict), symptom=raced(memory))
                continue
            if is_across and (copy := _copy_beside_atomic(access, other)):
                self._peeks.setdefault((copy.pipe.core, copy.at[0]), (access, conflict))
            elif not is_across and self._is_fill_behind_load_barrier(access, other):
                pipe.core.machine.report(race_reports.fill_on_other_pipe(access, conflict))
            elif not _is_auto_synced(access, other):
                self._report(access, conflict)
            if other.number != DIRTY and (memory.owner or not is_across):
                pipe.follow(other.pipe.signal())

    def _is_fill_behind_load_barrier(self, one: Access, other: Access) -> bool:
        """The manual puts a Fill of L1 on MTE2, while the vendor's examples order it as if it were on MTE1."""
        fill, load = (one, other) if one.serial < other.serial else (other, one)
        if (fill.pipe.name, load.pipe.name) != ("MTE2", "MTE1") or fill.at[0].callee not in ("Fill", "InitConstValue"):
            return False
        barriers = self._load_barriers.get(fill.pipe.core, [])
        return bisect_left(barriers, fill.serial) < bisect_left(barriers, load.serial)

    def _report(self, access: Access, conflict: Conflict) -> None:
        other, core, memory = conflict.other, access.pipe.core, access.buffer.memory
        is_across = other.pipe.core is not core
        if is_across or other.number == DIRTY or other.serial > access.serial:
            core.machine.ledger.explain(raced(memory))
        if is_across:
            core.machine.ledger.explain(unawaited(core), unawaited(other.pipe.core))
        flag = self._unawaited_flag(access, other)
        if flag:
            was_reported, flag.is_reported = flag.is_reported, True
            access.pipe.follow(flag.channel.signals[-1])
            if was_reported:
                return
        keys = [frozenset((access.at[0].location, other.at[0].location)), *([memory] if is_across else [])]
        if all([self._is_new(key) for key in keys]):  # noqa: C419 - each key is to be remembered
            symptom = left_waiting(core) if is_across else None
            core.machine.report(race_reports.race(access, conflict, flag), symptom=symptom)

    def _unawaited_flag(self, access: Access, other: Access) -> FlagUse | None:
        """A flag that is set, and would have ordered the two if the later one had waited for it."""
        flags = [
            flag
            for flag in self._flags.of(access.pipe.core)
            if flag.channel.signals and flag.channel.signals[-1].covers(other.pipe, other.number)
            if flag.is_reported or flag.event.endswith(f"_{access.pipe.name}")
        ]
        return max(flags, key=lambda flag: flag.is_reported, default=None)

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._reported
        self._reported.add(key)
        return is_new


def _is_harmless(access: Access, region: Region, conflict: Conflict) -> bool:
    """Whether two copies write the same values, so that their order cannot matter.

    In GM that must be a fill, an overlapped tail or the whole array: one tile stored twice means a missing offset.
    """
    other, low, high = conflict
    memory, incoming = region.buffer.memory, access.pipe.incoming
    if incoming is None or not access.mode == other.mode == "write" or access.pipe.name != other.pipe.name:
        return False
    if access.pipe.name in ("S", "V", "M"):
        return False
    offsets = (region.starts()[:, None] + np.arange(region.length)).reshape(-1)
    shared = (low <= offsets) & (offsets < high)
    values = incoming.reshape(-1)[shared]
    if not np.array_equal(values, memory.data[offsets[shared]]):
        return False
    is_tail = high - low < min(BLOCK_BYTES, region.length)
    is_fill = values.size > 8 and np.array_equal(values[8:], values[:-8])
    return bool(memory.owner) or is_tail or is_fill or high - low == memory.size


def _copy_beside_atomic(one: Access, other: Access) -> Access | None:
    copy, update = (one, other) if one.mode == "read" else (other, one)
    return copy if copy.pipe.name == "MTE2" and update.mode == "atomic" else None


def _is_auto_synced(access: Access, other: Access) -> bool:
    """Whether the compiler puts a flag between the two: it does so around scalar accesses through tensors."""
    core = access.pipe.core
    in_order = other.pipe.core is core and other.serial < access.serial and other.number != DIRTY
    return core.auto_sync and in_order and "tensor" in (access.via, other.via)

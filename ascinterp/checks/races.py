"""Two accesses race if they share a byte, one of them writes, and neither happens before the other.

The verdict comes from the order that the kernel guarantees, so one schedule stands for all. What it can miss: a
race on a path that this input does not take, and one hidden by a race that is already reported.
"""

from bisect import bisect_left

import numpy as np

from ascinterp.checks import race_reports
from ascinterp.checks.counters import unawaited
from ascinterp.checks.flags import FlagBalance, FlagCheck
from ascinterp.checks.hangs import left_waiting
from ascinterp.checks.uninitialized import raced
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array
from ascinterp.machine.events import Observer
from ascinterp.machine.history.access import DIRTY, Conflict, MemoryAccess
from ascinterp.machine.history.cache import Stale
from ascinterp.machine.machine import Machine
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.stack import RunSite, Stack, are_one_library_call, users_call
from ascinterp.machine.tags import has_tags
from ascinterp.spec.chips import BLOCK_BYTES


class Races(Observer):
    can_skip_repeats = True

    def __init__(self, flags: FlagCheck) -> None:
        self._flags = flags
        self._reported: set[object] = set()
        self._load_barriers: dict[Core, list[int]] = {}  # the place in program order of each PipeBarrier<PIPE_MTE1>
        # Copies of bytes that other cores are updating atomically. Whether anything uses them shows only at the end.
        self._peeks: dict[tuple[Core, RunSite], tuple[MemoryAccess, Conflict]] = {}
        self._unread: set[tuple[Core, RunSite]] = set()

    def on_conflicts(self, access: MemoryAccess, conflicts: list[Conflict]) -> None:
        """Blame the nearest conflict, then go on as if its fix were in place, which often settles the rest."""
        pipe, memory = access.pipe, access.buffer.memory

        def distance(conflict: Conflict) -> tuple[bool, bool, int]:
            other = conflict.other
            return other.pipe.core is not pipe.core, other.pipe is pipe, -other.program_order

        for conflict in sorted(conflicts, key=distance):
            other = conflict.other
            if other.is_before(pipe):
                continue
            if _is_harmless(access, other):
                if self._is_new(("harmless", access.stack[0], other.stack[0])):
                    pipe.core.machine.report(race_reports.same_values(access, conflict), symptom=raced(memory))
                continue
            if other.mode == "read" and _is_same_fill(access):
                if self._is_new(("same fill", access.stack[0], other.stack[0])):
                    pipe.core.machine.report(race_reports.same_fill(access, conflict), symptom=raced(memory))
                continue
            if not _follows_a_use_after_free(access, other):
                self._judge(access, conflict)
            if other.number != DIRTY and (memory.owner or other.pipe.core is pipe.core):
                pipe.assume_ordered(other.pipe.current_signal())

    def on_late_conflict(self, access: MemoryAccess, conflict: Conflict) -> None:
        cores = frozenset((access.pipe.core, conflict.other.pipe.core))
        if cores not in self._reported:  # a wait that is none also leaves unordered what it was to guard
            self._judge(access, conflict)

    def on_stale_load(self, load: MemoryAccess, stale: Stale) -> None:
        if self._is_new(frozenset((load.stack[0], stale.write.stack[0]))):
            load.pipe.core.machine.report(race_reports.stale_load(load, stale))

    def on_shared_line(self, write: MemoryAccess, other: MemoryAccess, fetched_at: Stack | None) -> None:
        memory = write.buffer.memory
        if self._is_new(("line", memory)):
            write.pipe.core.machine.report(race_reports.shared_line(write, other, fetched_at), symptom=raced(memory))

    def on_barrier(self, pipe: Pipe) -> None:
        if pipe.name == "MTE1" and pipe.core.stack[0].operation == "sync.PipeBarrier":  # not a load's own
            program_order = pipe.pending[0].program_order if pipe.pending else pipe.core.issued
            self._load_barriers.setdefault(pipe.core, []).append(program_order)

    def would_race(self, pipe: Pipe, region: Region) -> bool:
        return pipe.core.machine.history.on_chip[region.buffer.memory].has_unordered(pipe, region, "read")

    def on_core_end(self, core: Core) -> None:
        if all(sibling.ended for sibling in core.group):
            for sibling in core.group:
                for memory in sibling.memories.values():
                    if history := core.machine.history.on_chip.get(memory):
                        self._unread.update((sibling, site) for site in history.unread_copies())

    def on_finish(self, machine: Machine) -> None:
        if used := [race for copy, race in self._peeks.items() if copy not in self._unread]:
            for access, conflict in used:
                self._report(access, conflict)
        elif self._peeks:
            machine.report(race_reports.unused_copy(*next(iter(self._peeks.values()))))

    def _judge(self, access: MemoryAccess, conflict: Conflict) -> None:
        other = conflict.other
        is_across = other.pipe.core is not access.pipe.core
        if is_across and (copy := _copy_beside_atomic(access, other)):
            self._peeks.setdefault((copy.pipe.core, copy.stack[0]), (access, conflict))
        elif not is_across and self._is_fill_behind_load_barrier(access, other):
            access.pipe.core.machine.report(race_reports.fill_on_other_pipe(access, conflict))
        else:
            self._report(access, conflict)

    def _is_fill_behind_load_barrier(self, one: MemoryAccess, other: MemoryAccess) -> bool:
        """The manual puts a Fill of L1 on MTE2, while the vendor's examples order it as if it were on MTE1."""
        fill, load = (one, other) if one.program_order < other.program_order else (other, one)
        if (fill.pipe.name, load.pipe.name) != ("MTE2", "MTE1") or fill.stack[0].operation != "cube.Fill":
            return False
        barriers = self._load_barriers.get(fill.pipe.core, [])
        return bisect_left(barriers, fill.program_order) < bisect_left(barriers, load.program_order)

    def _report(self, access: MemoryAccess, conflict: Conflict) -> None:
        other, core, memory = conflict.other, access.pipe.core, access.buffer.memory
        is_across = other.pipe.core is not core
        if is_across or other.number == DIRTY or other.program_order > access.program_order:
            core.machine.ledger.explain(raced(memory))
        if is_across:
            core.machine.ledger.explain(unawaited(core), unawaited(other.pipe.core))
            self._reported.add(frozenset((core, other.pipe.core)))
        flag = self._unawaited_flag(access, other)
        if flag:
            was_reported, flag.is_reported = flag.is_reported, True
            access.pipe.assume_ordered(flag.channel.signals[-1])
            if was_reported:
                return
        calls = frozenset(users_call(each.stack)[0].location for each in (access, other))
        is_inner = are_one_library_call(access.stack, other.stack)  # that note must not hide a race between two calls
        keys = [(calls, is_inner), *([memory] if is_across else [])]
        if all([self._is_new(key) for key in keys]):  # noqa: C419 - each key is to be remembered
            symptom = left_waiting(core) if is_across else None
            core.machine.report(race_reports.race(access, conflict, flag), symptom=symptom)

    def _unawaited_flag(self, access: MemoryAccess, other: MemoryAccess) -> FlagBalance | None:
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


def _follows_a_use_after_free(access: MemoryAccess, other: MemoryAccess) -> bool:
    """A run that goes past one then finds that the queue's next producer does not wait for it."""
    went_past = access.pipe.core.machine.went_past
    return any(("use-after-free", each.stack[0].location) in went_past for each in (access, other))


def _is_harmless(access: MemoryAccess, other: MemoryAccess) -> bool:
    """Whether two copies write the same values, so that their order cannot matter.

    In GM that must be a fill, an overlapped tail or the whole array: one tile stored twice means a missing offset.
    """
    region, memory, incoming = access.region, access.buffer.memory, access.pipe.incoming
    if incoming is None or not access.mode == other.mode == "write" or access.pipe.name != other.pipe.name:
        return False
    if access.pipe.name in ("S", "V", "M"):
        return False
    offsets = (region.starts()[:, None] + np.arange(region.length)).reshape(-1)
    shared = _covers(other.region, offsets)
    values = incoming.reshape(-1)[shared]
    if not np.array_equal(values, memory.data[offsets[shared]]):
        return False
    is_tail = shared.reshape(-1, region.length).sum(axis=1).max() < min(BLOCK_BYTES, region.length)
    is_fill = values.size > 8 and np.array_equal(values[8:], values[:-8])
    return bool(memory.owner or is_tail or is_fill or values.size == memory.size)


def _is_same_fill(access: MemoryAccess) -> bool:
    """Whether a Duplicate is about to leave every byte as it is."""
    region, incoming = access.region, access.pipe.incoming
    if incoming is None or access.stack[0].operation != "vector.Duplicate":
        return False
    memory = access.buffer.memory
    is_defined = memory.uninit_tags is None or not has_tags(region)
    return is_defined and np.array_equal(incoming.reshape(-1), region.get(memory.data).reshape(-1))


def _covers(region: Region, offsets: Array) -> Array:
    starts, ends = region.runs()
    return np.searchsorted(starts, offsets, side="right") > np.searchsorted(ends, offsets, side="right")


def _copy_beside_atomic(one: MemoryAccess, other: MemoryAccess) -> MemoryAccess | None:
    copy, update = (one, other) if one.mode == "read" else (other, one)
    return copy if copy.pipe.name == "MTE2" and update.mode == "atomic" else None

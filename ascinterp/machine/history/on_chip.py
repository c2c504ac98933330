"""Recent accesses to one on-chip memory.

The memory falls into zones that no access has straddled, which in most kernels are its buffers. In a zone, each pipe
keeps a log of its reads and one of its writes. A search goes from the newest entry back and stops at the first that
is ordered: in a correct kernel, usually the newest itself.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING

from ascinterp.machine.dtypes import Array
from ascinterp.machine.history.access import Conflict, LogEntry, MemoryAccess
from ascinterp.machine.history.elements import ElementLog
from ascinterp.machine.memory import Buffer
from ascinterp.machine.region import Region, Scattered
from ascinterp.machine.stack import RunSite
from ascinterp.spec.chips import BLOCK_BYTES

if TYPE_CHECKING:
    from ascinterp.machine.pipe import Pipe

FIRST_LIMIT = 32  # small, so that entries die before Python's collector has to look at them

_by_number = attrgetter("number")


class LogRun:
    """Accesses by one line with no signal between them, so that they are ordered all or none."""

    __slots__ = ("entries", "high", "low", "number")

    def __init__(self, entry: LogEntry) -> None:
        self.number = entry[1]
        self.low, self.high = entry[0].low, entry[0].high
        self.entries = [entry]


class AccessLog:
    __slots__ = ("core", "index", "limit", "mode", "newest", "number", "open", "pipe", "runs", "size")

    def __init__(self, pipe: Pipe, mode: str, newest: LogEntry) -> None:
        self.pipe, self.core, self.index = pipe, pipe.core, pipe.index
        self.mode = mode
        self.newest, self.number = newest, newest[1]
        self.runs: list[LogRun] = []  # the entries before it
        self.open: dict[RunSite, LogRun] = {}
        self.size = 0
        self.limit = FIRST_LIMIT

    def search(self, pipe: Pipe, region: Region) -> Conflict | None:
        """The newest entry that races with the pipe's access."""
        clock, low, high = pipe.clock_for(self.pipe), region.low, region.high
        if self.number <= clock:
            return None
        found = self._among([self.newest], pipe, region, None)
        for run in reversed(self.runs):
            if run.number <= clock or (found and found.other.number == self.number):
                break
            if run.low < high and low < run.high:
                found = self._among(run.entries, pipe, region, found)
        return found

    def _among(self, entries: list[LogEntry], pipe: Pipe, region: Region, found: Conflict | None) -> Conflict | None:
        """Gives `found` unless one of these races and is newer."""
        low, high, newest = region.low, region.high, found.other.number if found else 0
        for entry in reversed(entries):
            other = entry[0]
            if entry[1] <= newest:
                break
            if other.low >= high or low >= other.high:
                continue
            own = other.newest_within(region, entry) if isinstance(other, ElementLog) else entry
            if own and own[1] > newest and (shared := region.overlap(own[0])):
                access = MemoryAccess.recall(self.pipe, self.mode, own)
                if not access.is_before(pipe):
                    found, newest = Conflict(access, *shared), access.number
        return found

    def every_run(self) -> list[LogRun]:
        return [*self.runs, LogRun(self.newest)]

    def keep_newest(self) -> None:
        region, _, stack = self.newest[:3]
        run = self.open.get(stack[0])
        if run and run.number > self.pipe.published:
            run.entries.append(self.newest)
            if region.low < run.low:
                run.low = region.low
            if region.high > run.high:
                run.high = region.high
        else:
            run = self.open[stack[0]] = LogRun(self.newest)
            self.runs.append(run)
        self.size += 1
        if self.size > self.limit:
            self._shrink()

    def absorb(self, others: list[AccessLog]) -> None:
        """Take in the same pipe's older logs from other zones."""
        for other in others:
            self.runs += other.every_run()
            self.size += other.size + 1
        self.runs.sort(key=_by_number)

    def _shrink(self) -> None:
        """Keep the newest access to each region: whatever races with an older one races with that too."""
        newest: dict[object, LogEntry] = {}
        for run in self.runs:
            for entry in run.entries:
                region = entry[0]
                shape = (region.low, region.high) if region.dense else shape_of(region)
                if newest.setdefault(shape, entry)[1] <= entry[1]:
                    newest[shape] = entry
        kept = set(map(id, newest.values()))
        for run in self.runs:
            run.entries = [entry for entry in run.entries if id(entry) in kept]
        self.runs = [run for run in self.runs if run.entries]
        self.open = {site: run for site, run in self.open.items() if run.entries}
        self.size = len(kept)
        self.limit = 2 * self.size + FIRST_LIMIT


def shape_of(region: Region) -> object:
    if isinstance(region, ElementLog):
        return region
    if isinstance(region, Scattered):
        return region.length, region.offsets.tobytes()
    return region.start, region.length, region.steps


class Zone:
    __slots__ = ("high", "logs", "readers", "writers", "writes")

    def __init__(self, high: int) -> None:
        self.high = high
        self.readers: dict[Pipe, AccessLog] = {}
        self.writers: dict[Pipe, AccessLog] = {}
        self.logs: list[AccessLog] = []
        self.writes: list[AccessLog] = []

    def add(self, log: AccessLog) -> None:
        self.logs.append(log)
        if log.mode == "read":
            self.readers[log.pipe] = log
        else:
            self.writers[log.pipe] = log
            self.writes.append(log)


class LocalHistory:
    def __init__(self) -> None:
        self._starts: list[int] = []
        self._zones = [Zone(0)]  # each lies one place after its start, behind one that holds nothing
        self._elements: dict[object, ElementLog] = {}

    def record(self, pipe: Pipe, region: Region, mode: str) -> list[Conflict]:
        """Add an access, and give those that it races with."""
        low, high, core, clock = region.low, region.high, pipe.core, pipe.clock
        zone = self._zones[bisect_right(self._starts, low)]
        if high > zone.high:
            zone = self._cover(low - low % BLOCK_BYTES, high + -high % BLOCK_BYTES)
        if mode == "read":
            rivals, own = zone.writes, zone.readers.get(pipe)
        else:
            rivals, own = zone.logs, zone.writers.get(pipe)
        conflicts = []
        for log in rivals:
            if (log.number > clock[log.index] or log.core is not core) and (conflict := log.search(pipe, region)):
                conflicts.append(conflict)
        entry = region, pipe.count, core.stack, pipe.stack, pipe.program_order, pipe.visit, pipe.access_path
        if own is None:
            zone.add(AccessLog(pipe, mode, entry))
            return conflicts
        # An access stands for an earlier one that it follows and covers.
        last = own.newest[0]
        if own.number > clock[own.index] or last.low < low or last.high > high or not region.dense:
            own.keep_newest()
        own.newest, own.number = entry, pipe.count
        return conflicts

    def record_elements(
        self, pipe: Pipe, buffer: Buffer, size: int, mode: str, access_path: str, offsets: Array, times: Array
    ) -> None:
        """Add many accesses by the present line of scalar code, which race with nothing. See `ElementLog.add`."""
        stack = pipe.core.stack
        key = stack, buffer.start, buffer.end, size, mode, access_path
        elements = self._elements.get(key) or self._elements.setdefault(key, ElementLog(buffer, size))
        elements.add(buffer, offsets, times)
        entry = elements, int(times[0].max()), stack, stack, 0, 0, access_path
        low, high = elements.low, elements.high
        zone = self._cover(low - low % BLOCK_BYTES, high + -high % BLOCK_BYTES)
        if own := (zone.readers if mode == "read" else zone.writers).get(pipe):
            own.keep_newest()
            own.newest, own.number = entry, entry[1]
        else:
            zone.add(AccessLog(pipe, mode, entry))

    def has_unordered(self, pipe: Pipe, region: Region, mode: str) -> bool:
        """Whether the access would race. Nothing is recorded."""
        zones = self._zones[bisect_right(self._starts, region.low) : bisect_left(self._starts, region.high) + 1]
        return any(log.search(pipe, region) for zone in zones for log in (zone.writes if mode == "read" else zone.logs))

    def renumber(self, pipe: Pipe, start: int, step: int, later: Callable[[LogEntry], LogEntry]) -> None:
        """The pipe's accesses after its operation `start` come to stand for their repeats, `step` operations later."""
        for log in (log for zone in self._zones for log in zone.logs if log.pipe is pipe and log.number > start):
            log.newest, log.number = later(log.newest), log.number + step
            for run in log.runs:
                run.entries = [later(entry) if entry[1] > start else entry for entry in run.entries]
                if run.number > start:
                    run.number += step

    def unread_copies(self) -> set[RunSite]:
        """The copies from GM whose target nothing has read, at any time."""
        is_read: dict[RunSite, bool] = {}
        for zone in self._zones:
            reads = [run for log in zone.readers.values() for run in log.every_run()]
            for copy in (run for log in zone.writes if log.pipe.name == "MTE2" for run in log.every_run()):
                site = copy.entries[0][2][0]
                is_read[site] = is_read.get(site) or any(r.low < copy.high and copy.low < r.high for r in reads)
        return {site for site, found in is_read.items() if not found}

    def _cover(self, low: int, high: int) -> Zone:
        """Make one zone of these bytes and of every zone that has any of them."""
        starts, zones = self._starts, self._zones
        first, end = bisect_right(starts, low), bisect_left(starts, high) + 1
        if zones[first].high <= low:
            first += 1
        else:
            low = starts[first - 1]
        parts, zone = zones[first:end], Zone(max(high, zones[end - 1].high))
        alike: dict[tuple[Pipe, str], list[AccessLog]] = {}
        for part in parts:
            for log in part.logs:
                alike.setdefault((log.pipe, log.mode), []).append(log)
        for logs in alike.values():
            *older, newest = sorted(logs, key=_by_number)
            if older:
                newest.absorb(older)
            zone.add(newest)
        starts[first - 1 : end - 1], zones[first:end] = [low], [zone]
        return zone

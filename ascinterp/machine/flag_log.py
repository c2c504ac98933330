"""The values that flags in GM have had, so that a core can be shown the oldest that it could still see."""

from __future__ import annotations

from collections import defaultdict
from operator import attrgetter
from typing import TYPE_CHECKING

from ascinterp.machine.clocks import Signal
from ascinterp.machine.dtypes import Array
from ascinterp.machine.history.access import FlagSighting, MemoryAccess
from ascinterp.machine.memory import Memory
from ascinterp.machine.region import Region
from ascinterp.spec.chips import CACHE_LINE_BYTES

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.pipe import Pipe

MOST_RIVALS = 256  # later updates of a counter among which to look for one that could have come first


class FlagWrite:
    __slots__ = ("access", "before", "core", "index", "region", "seen", "signal")

    def __init__(self, access: MemoryAccess, region: Region, index: int, seen: int) -> None:
        self.access = access
        self.core = access.pipe.core
        self.region = region
        self.index = index  # its place among the writes to this memory
        self.seen = seen  # how many writes to these bytes its core had seen
        self.before = region.get(region.buffer.memory.data).copy()
        self.signal: Signal | None = None  # what whoever waits for it learns; none while it is in the data cache

    def show(self, core: Core) -> None:
        if self.access.pipe.index:  # scalar code is in order, so its signal covers the write itself
            sightings = self.access.sightings = self.access.sightings or {}
            sightings[core] = FlagSighting(core.issued, core.pipes["S"].mark())

    def is_known_to(self, pipe: Pipe) -> bool:
        if self.core is pipe.core:
            return True
        if self.access.pipe.index:
            return pipe.is_after(self.access.pipe, self.access.number)
        return bool(self.signal and pipe.is_after(self.signal.pipe, self.signal.clock[0]))


class Versions:
    """The writes to one set of bytes, oldest first."""

    __slots__ = ("owed", "region", "shown", "writes")

    def __init__(self, region: Region) -> None:
        self.region = region
        self.writes: list[FlagWrite] = []
        self.shown: dict[Core, int] = {}  # how many of them each core sees
        self.owed: dict[Core, list[int]] = {}  # the places of those that it sees, but is not yet ordered after

    def next_for(self, pipe: Pipe) -> FlagWrite | None:
        """The first write that the pipe's core need not have seen yet."""
        core, writes = pipe.core, self.writes
        count = self.shown.get(core, 0)
        while count < len(writes) and writes[count].is_known_to(pipe):
            count += 1
        self.shown[core] = count
        return writes[count] if count < len(writes) else None

    def ready_for(self, pipe: Pipe) -> list[FlagWrite]:
        """The writes that the core may be shown next: one, or a run of atomic updates by different cores."""
        self.next_for(pipe)
        ready: dict[Core, FlagWrite] = {}
        for index in range(self.shown[pipe.core], len(self.writes)):
            write = self.writes[index]
            is_count = write.access.mode == "atomic" and write.core not in ready
            if not write.signal or (ready and not is_count):
                break
            ready[write.core] = write
            if not is_count:
                break
        return list(ready.values())

    def show_next(self, core: Core) -> None:
        place = self.shown[core]
        self.shown[core] += 1
        self.writes[place].show(core)
        self.owed.setdefault(core, []).append(place)

    def settle(self, pipe: Pipe) -> list[FlagWrite]:
        """The writes just shown that the value proves to have happened.

        A count does not say who has counted: it proves an update only once no other could stand in for it.
        """
        core = pipe.core
        later = range(self.shown[core], min(self.shown[core] + MOST_RIVALS, len(self.writes)))
        rivals = [place for place in later if self.writes[place].access.mode == "atomic"]
        rivals = [place for place in rivals if not self.writes[place].is_known_to(pipe)]
        proven, self.owed[core] = self.owed[core], []
        for place in proven:
            if any(self._could_replace(rival, place) for rival in rivals):
                self.owed[core].append(place)
        doubtful = set(self.owed[core])
        return [self.writes[place] for place in proven if place not in doubtful]

    def value(self, count: int) -> bytes:
        """The bytes after so many writes."""
        if count < len(self.writes):
            return self.writes[count].before.tobytes()
        return self.region.get(self.region.buffer.memory.data).tobytes()

    def _could_replace(self, rival: int, place: int) -> bool:
        other, write = self.writes[rival], self.writes[place]
        is_free = write.access.mode == "atomic" and other.core is not write.core and other.seen <= place
        return is_free and self._step(rival) == self._step(place)

    def _step(self, place: int) -> int:
        return int.from_bytes(self.value(place + 1), "little") - int.from_bytes(self.value(place), "little")


class FlagLog:
    """For one GM allocation."""

    def __init__(self, memory: Memory) -> None:
        self.changes = 0  # writes and write-backs so far
        self._memory = memory
        self._by_shape: dict[object, Versions] = {}
        self._by_line: dict[int, list[Versions]] = defaultdict(list)
        self._cached: dict[tuple[Core, int], list[FlagWrite]] = defaultdict(list)

    def add(self, access: MemoryAccess, region: Region) -> None:
        """To be called just before the write takes effect."""
        pipe = access.pipe
        shape = region.start, region.length, region.steps
        versions = self._by_shape.get(shape)
        if not versions:
            versions = self._by_shape[shape] = Versions(region)
            for line in _lines(region):
                self._by_line[line].append(versions)
        self.changes += 1
        versions.next_for(pipe)
        write = FlagWrite(access, region, self.changes, versions.shown[pipe.core])
        versions.writes.append(write)
        if pipe.access_path:
            self._cached[pipe.core, region.low // CACHE_LINE_BYTES].append(write)
        else:
            write.signal = pipe.signal_of_write()

    def write_back(self, pipe: Pipe, line: int) -> None:
        self.changes += 1
        signal = pipe.current_signal()
        for write in self._cached.pop((pipe.core, line), ()):
            write.signal = signal

    def within(self, region: Region) -> list[Versions]:
        near = dict.fromkeys(versions for line in _lines(region) for versions in self._by_line.get(line, ()))
        return [versions for versions in near if versions.region.overlap(region)]

    def oldest(self, pipe: Pipe, region: Region) -> Array:
        """The region's bytes, without the writes that the pipe's core need not have seen."""
        unseen = [write for versions in self.within(region) if (write := versions.next_for(pipe))]
        unseen.sort(key=attrgetter("index"), reverse=True)
        data = self._memory.data
        present = [write.region.get(data).copy() for write in unseen]
        for write in unseen:
            write.region.put(data, write.before)
        old = region.get(data).copy()
        for write, values in zip(unseen, present, strict=True):
            write.region.put(data, values)
        return old


def _lines(region: Region) -> range:
    return range(region.low // CACHE_LINE_BYTES, (region.high - 1) // CACHE_LINE_BYTES + 1)

"""For each byte of a GM allocation: its last write, and the reads and atomic updates since.

Accesses that cannot meet are only listed: reads of an allocation that nothing has written, and writes that each have
bytes of their own in one that nothing has read. So plain inputs and outputs cost next to nothing.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from copy import copy
from typing import TYPE_CHECKING

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.history.access import DIRTY, Conflict, MemoryAccess
from ascinterp.machine.history.merging import member_in, merge
from ascinterp.machine.history.shadow import Shadow, distinct
from ascinterp.machine.memory import Memory
from ascinterp.machine.region import Region
from ascinterp.machine.stack import Stack
from ascinterp.machine.threads.region import ThreadRegion

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.pipe import Pipe

State = tuple[MemoryAccess | None, tuple[MemoryAccess, ...]]
UNTOUCHED: State = None, ()

MOST_LISTED = 1 << 15
BYTES_PER_LISTED = 2048  # a large allocation may list more, which adds a quarter to its size
SPARE_STATES = 1 << 12
MOST_APART = 1 << 14  # states; past it, old accesses are merged
FEW_STATES, MOST_EXAMINED = 64, 1 << 16  # states and cells, to look through for a scalar loop
PIECES_PER_LISTED = 64  # they take as much room as one access
MOST_NARROW = 1 << 15  # one access can double the states, and cells start with 16 bits


class GlobalHistory:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.is_written = False
        self.has_cached_stores = False
        self._shadow = Shadow(memory.size)
        self._states = [UNTOUCHED]  # what the shadow's numbers stand for
        self._numbers = {UNTOUCHED: 0}
        self._limit = SPARE_STATES
        self._listed: deque[tuple[Region, MemoryAccess] | Iterator[MemoryAccess]] = deque()
        self._by_threads: list[MemoryAccess] = []  # they come after those, and wait until something else needs them
        self._listed_pieces = 0  # of the listed accesses that stand for many
        self._most_listed = max(MOST_LISTED, memory.size // BYTES_PER_LISTED)
        # While every access is a listed write: where the ranges that they span start and end, in order.
        self._edges: list[int] | None = []

    def record(self, access: MemoryAccess, region: Region, is_poll: bool = False) -> list[Conflict]:
        """Add an access, and give those that it races with. For a poll, those leave out other cores' flags."""
        if access.mode == "read" and not self.is_written:
            self._edges = None
        elif access.mode == "write" and self._claim(region.low, region.high):
            self.is_written = True
        else:
            self._enter_listed()
            self.is_written = True
            return self._enter(access, region, is_poll)
        self._listed.append((region, access))
        if len(self._listed) >= self._most_listed:
            self._enter_listed()
        return []

    def list_for_threads(self, access: MemoryAccess) -> None:
        self._edges = None
        self._by_threads.append(access)
        self.is_written |= access.mode != "read"

    def rivals(self, access: MemoryAccess) -> list[Conflict]:
        """What an access by SIMT threads races with, other threads aside."""
        if access.mode == "read" and not self.is_written:
            return []
        self._enter_own()
        if len(self._states) == 1:
            return []
        cells, index = self._shadow.select(access.region)
        conflicts: dict[MemoryAccess, Conflict | None] = {}
        for number in distinct(cells[index]):
            writer, sharers = self._states[number]
            for other in (writer, *(each for each in sharers if each.mode != access.mode)):
                is_rival = other and other.region.__class__ is not ThreadRegion and other not in conflicts
                if other and is_rival and not other.is_before(access.pipe):
                    conflicts[other] = self._conflict(access.pipe, access.region, other, number)
        return [conflict for conflict in conflicts.values() if conflict]

    def is_all_before(self, pipe: Pipe, region: Region, mode: str) -> bool:
        """Whether a read or a write by any later operation of the pipe would race with nothing that is recorded."""
        if mode == "read" and not self.is_written:
            return True
        if mode == "write" and self._unclaimed_place(region.low, region.high) is not None:
            return True
        self._enter_listed()
        cells, index = self._shadow.select(region)
        for number in distinct(cells[index]):
            writer, sharers = self._states[number]
            rivals = [writer, *(other for other in sharers if mode == "write" or other.mode != mode)]
            if not all(pipe.is_after(other.pipe, other.number) for other in rivals if other):
                return False
        return True

    def has_only(self, is_harmless: Callable[[MemoryAccess], bool], low: int, high: int) -> bool:
        """Whether every access that these bytes remember is harmless."""
        self._enter_listed()

        def are_harmless(state: State) -> bool:
            return (not state[0] or is_harmless(state[0])) and all(map(is_harmless, state[1]))

        if len(self._states) <= FEW_STATES and all(map(are_harmless, self._states)):
            return True
        granule = self._shadow.granule  # no need to split cells for a look
        cells = self._shadow.cells[low // granule : -(-high // granule)]
        return cells.size <= MOST_EXAMINED and all(are_harmless(self._states[number]) for number in distinct(cells))

    def record_many(self, access: MemoryAccess, region: Region) -> None:
        """Add many scalar accesses that share a record, and race with nothing."""
        self.record(access, region)
        self._listed_pieces += region.pieces
        if self._listed_pieces > self._most_listed * PIECES_PER_LISTED:
            self._enter_listed()

    def record_later(self, accesses: Iterator[MemoryAccess], written: tuple[int, int] | None) -> None:
        """Add accesses that race with nothing. They are made only if needed. `written` spans those that write."""
        if not written or not self._claim(*written):
            self._edges = None
        self.is_written |= bool(written)
        self._listed.append(accesses)

    def _unclaimed_place(self, low: int, high: int) -> int | None:
        """Where among the edges these bytes go, if they are certainly untouched."""
        edges = self._edges
        if edges is None:
            return None
        place = bisect_right(edges, low)
        return None if place % 2 or (place < len(edges) and edges[place] < high) else place

    def _claim(self, low: int, high: int) -> bool:
        """Whether these bytes were certainly untouched."""
        edges, place = self._edges, self._unclaimed_place(low, high)
        if edges is None or place is None:
            return False
        if place and edges[place - 1] == low:
            edges[place - 1] = high
        else:
            edges[place:place] = low, high
        return True

    def writes(self, low: int, high: int) -> list[MemoryAccess]:
        """The writes and atomic updates that made these bytes what they are."""
        high = min(high, self.memory.size)
        if not self.is_written or low >= high:
            return []
        return self.writes_to(Region(self.memory.whole, low, high - low))

    def writes_to(self, region: Region) -> list[MemoryAccess]:
        self._enter_listed()
        cells, index = self._shadow.select(region)
        found = []
        for number in distinct(cells[index]):
            writer, sharers = self._states[number]
            if writer:
                found.append(writer)
            found += [access for access in sharers if access.mode == "atomic"]
        for place, access in enumerate(found):
            if access.members:
                found[place] = member_in(access, region)
        return found

    def write_back(self, pipe: Pipe, low: int, high: int) -> None:
        """The stores that a scalar unit had in its cache become writes by its current operation."""
        self._enter_listed()
        self._make_room()
        cells, index = self._shadow.cells_of(low, min(high, self.memory.size))
        view = cells[index]
        for number in distinct(view):
            writer, sharers = self._states[number]
            if writer and writer.pipe is pipe and writer.number == DIRTY:
                writer = copy(writer)
                writer.number = pipe.count
                view[view == number] = self._number((writer, sharers))

    def last_writers(self, offsets: Array) -> tuple[Array, list[tuple[Core, Stack]]]:
        """Who last wrote each of these bytes: an index into a table of cores and calls, or -1 where nothing did."""
        self._enter_listed()
        table: dict[object, int] = {}
        writers: list[tuple[Core, Stack]] = []
        ids = np.full(len(self._states), -1)
        for number, (writer, sharers) in enumerate(self._states):
            writer = next((access for access in reversed(sharers) if access.mode == "atomic"), writer)
            if writer:
                ids[number] = table.setdefault((writer.pipe.core, writer.stack), len(writers))
                if len(table) > len(writers):
                    writers.append((writer.pipe.core, writer.stack))
        return ids[self._shadow.cells[offsets // self._shadow.granule]], writers

    def _enter_listed(self) -> None:
        self._edges = None
        self._enter_own()
        if self._by_threads:
            for access in self._by_threads:
                self._enter(access, access.region)
            self._by_threads.clear()

    def _enter_own(self) -> None:
        """Those of pipes, and not of threads."""
        self._listed_pieces = 0
        while self._listed:
            listed = self._listed.popleft()
            if isinstance(listed, tuple):
                self._enter(listed[1], listed[0])
            else:
                for access in listed:
                    self._enter(access, access.region)

    def _enter(self, access: MemoryAccess, region: Region, is_poll: bool = False) -> list[Conflict]:
        if len(self._states) > self._limit or len(self._states) >= MOST_NARROW:
            self._make_room()
        pipe, mode = access.pipe, access.mode
        cells, index = self._shadow.select(region)
        view = cells[index]
        old = distinct(view)
        if mode == "write" and len(old) == 1 and self._states[old[0]] == UNTOUCHED:  # an output's usual case
            cells[index] = self._number((access, ()))
            return []
        conflicts: dict[MemoryAccess, Conflict | None] = {}
        new = []
        for number in old:
            writer, sharers = self._states[number]
            rivals = sharers if mode == "write" else [other for other in sharers if other.mode != mode]
            for other in (writer, *rivals) if writer else rivals:
                if is_poll and other.is_flag and other.pipe.core is not pipe.core:
                    continue
                if not other.is_before(pipe) and other not in conflicts:
                    conflicts[other] = self._conflict(pipe, region, other, number)
            if mode != "write":
                # Whatever races with an older access of this pipe and mode races with the new one too.
                others = [other for other in sharers if other.pipe is not pipe or other.mode != mode]
                new.append(self._number((writer, (*others, access))))
        if mode == "write":
            cells[index] = self._number((access, ()))
        else:
            cells[index] = new[0] if len(new) == 1 else np.array(new)[np.searchsorted(old, view)]
        return [conflict for conflict in conflicts.values() if conflict]

    def _conflict(self, pipe: Pipe, region: Region, other: MemoryAccess, state: int) -> Conflict | None:
        if not other.members:
            return Conflict(other, *self._shadow.first_range(region, state))
        member = member_in(other, region)
        shared = member.region.overlap(region)
        return Conflict(member, *shared) if shared and not member.is_before(pipe) else None

    def _number(self, state: State) -> int:
        number = self._numbers.setdefault(state, len(self._states))
        if number == len(self._states):
            self._states.append(state)
        return number

    def _make_room(self) -> None:
        """Forget the states that no cell holds, and widen the cells if the next access could overflow them."""
        shadow = self._shadow
        if len(self._states) > self._limit:
            is_held = shadow.renumber(len(self._states))
            self._states = [state for state, held in zip(self._states, is_held.tolist(), strict=True) if held]
            if len(self._states) > MOST_APART:
                self._merge()
            self._numbers = {state: number for number, state in enumerate(self._states)}
            self._limit = 2 * len(self._states) + max(SPARE_STATES, shadow.cells.size >> 10)
        if len(self._states) >= MOST_NARROW and shadow.cells.itemsize == 2:
            shadow.cells = shadow.cells.astype(np.uint32)

    def _merge(self) -> None:
        held = dict.fromkeys(access for writer, sharers in self._states for access in (writer, *sharers) if access)
        stand_in = merge(held).get
        numbers: dict[State, int] = {}
        new = [
            numbers.setdefault((w and stand_in(w, w), tuple(stand_in(s, s) for s in sharers)), len(numbers))
            for w, sharers in self._states
        ]
        self._shadow.replace(np.array(new))
        self._states = list(numbers)


class GlobalHistories(dict[Memory, GlobalHistory]):
    def __missing__(self, memory: Memory) -> GlobalHistory:
        return self.setdefault(memory, GlobalHistory(memory))
